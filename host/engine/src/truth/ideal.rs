//! The ideal picture: the scene with everything above the pixel grid's Nyquist limit removed.

use std::f64::consts::PI;
use std::path::PathBuf;

use aalab_render::{Moment, Picture, Settings, Supersampling, Truth};
use aalab_results::images;
use aalab_scene::ColourSpace;
use aalab_store::{Cache, Digest};
use aalab_worker::{Job, Worker};
use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::pixel_classes::{self, PixelClass, Shares};
use super::store::{Record, Store};
use super::{IMAGES, progress, settings_of};
use crate::failure::JobResult;
use crate::loaded_scene::{LoadedScene, SceneSource};
use crate::{Progress, failure, host};

const IDEAL: &str = "ideal";

/// With a quadratic spline, less than 1% of what folds at this rate lands below the Nyquist limit.
const FACTOR: u32 = 3;

/// The cut rings at the borders of what it is given, so it is given this many more pixels of scene.
const MARGIN: u32 = 16;

/// The samples per pixel of an ideal picture that is not stored.
pub const SPP: u32 = 576;

/// Makes one scene's ideal picture ready for scoring, in the cache.
#[derive(Serialize, Deserialize)]
pub(crate) struct PrepareIdeal {
    source: SceneSource,
    settings: Settings,
    spp: u32,
    stored: Option<(PathBuf, Record)>,
    /// Of the floats in the cache.
    pub key: Digest,
}

/// What the report says and shows of an ideal picture.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct IdealSummary {
    pub shares: Shares,
    pub image: Digest,
}

/// What boards are scored against.
pub struct Ideal {
    /// Not clamped, since it rings at hard edges.
    pub picture: Picture,
    pub classes: Vec<PixelClass>,
}

impl PrepareIdeal {
    /// `source` has its `expected_hash`. `truth_spp` is what the truth must have, of which the
    /// ideal picture takes the same share as by default.
    pub fn new(
        source: &SceneSource,
        settings: Settings,
        truth_spp: u32,
        store: &Store,
    ) -> Result<Self> {
        let (hash, settings) =
            (source.expected_hash.expect("the scene was read"), settings_of(settings));
        let spp = (u64::from(truth_spp) * u64::from(SPP) / u64::from(super::LEAST_SPP)) as u32;
        let stored = store.find(hash, &settings).filter(|(_, record)| record.spp >= spp);
        let origin = stored.as_ref().map(|(_, record)| record.image_blake3).ok_or(spp);
        let key = Digest::of(&(host::digest()?, hash, settings, origin));
        Ok(Self { source: source.clone(), settings, spp, stored, key })
    }

    /// Its summary, from the cache if that holds all of it whole.
    pub fn make(
        &self,
        worker: &mut Worker,
        scene_name: &str,
        progress: &dyn Progress,
    ) -> Result<IdealSummary> {
        let cache = Cache::shared()?;
        let cached = cache.get(IDEAL, Digest::of(&self.key)).filter(|summary: &IdealSummary| {
            cache.get_bytes(IDEAL, self.key).is_some()
                && cache.get_file(IMAGES, "png", summary.image).is_some()
        });
        if let Some(summary) = cached {
            return Ok(summary);
        }
        let make = |worker: &mut Worker| failure::without_plugins(worker, self, "the renderer");
        if self.stored.is_some() {
            make(worker)
        } else {
            log::info!("Rendering the ideal picture of {scene_name}");
            progress::show(progress, "samples a pixel of the ideal picture", self.spp, worker, make)
        }
        .with_context(|| format!("no ideal picture for {}", self.source.path.display()))
    }

    pub fn picture(&self, loaded: &LoadedScene) -> Result<Picture> {
        Ok(match &self.stored {
            Some((path, record)) => record.load(path)?.picture,
            None => render(loaded, &self.settings, self.spp).picture,
        })
    }
}

impl Job for PrepareIdeal {
    type Output = JobResult<IdealSummary>;

    fn run(self) -> Self::Output {
        let (cache, loaded) = (Cache::shared()?, LoadedScene::open(&self.source)?);
        let (picture, classes) =
            (self.picture(&loaded)?, pixel_classes::of(&loaded, &self.settings));
        let codes: Vec<u8> = classes.iter().map(|class| *class as u8).collect();
        cache.put_bytes(
            IDEAL,
            self.key,
            &[&codes, bytemuck::cast_slice(&picture.pixels)].concat(),
        )?;
        let png = images::compact_png(picture.width, picture.height, &picture.to_bytes());
        let summary = IdealSummary {
            shares: Shares::of(&classes),
            image: cache.put_file(IMAGES, "png", &png)?,
        };
        cache.put(IDEAL, Digest::of(&self.key), &summary)?;
        Ok(summary)
    }
}

impl Ideal {
    /// The picture that [`PrepareIdeal`] left in the cache.
    pub fn read(key: Digest, settings: &Settings) -> Option<Self> {
        let bytes = Cache::shared().ok()?.get_bytes(IDEAL, key)?;
        let (codes, floats) =
            bytes.split_at_checked(settings.width as usize * settings.height as usize)?;
        let classes = codes.iter().map(|code| PixelClass::ALL.get(usize::from(*code)).copied());
        Some(Self {
            picture: super::picture_of(floats, settings),
            classes: classes.collect::<Option<_>>()?,
        })
    }
}

/// Renders an ideal picture on this worker's threads, in two halves as the truth is.
pub(crate) fn render(loaded: &LoadedScene, settings: &Settings, spp: u32) -> Truth {
    render_at(loaded, loaded.still(), settings, spp)
}

/// The same, of a moment in the scene's move.
pub(crate) fn render_at(
    loaded: &LoadedScene,
    moment: Moment,
    settings: &Settings,
    spp: u32,
) -> Truth {
    let each = spp.div_ceil(2 * FACTOR * FACTOR);
    let half = |seed| {
        let cut =
            Supersampling { factor: FACTOR, margin: MARGIN, spp: each, is_smooth: true, seed };
        let mut fine = aalab_render::supersampled(moment, &loaded.scene, settings, cut);
        // A highlight far brighter than the screen's white would ring across the whole picture.
        if fine.space == ColourSpace::Linear {
            fine.pixels.as_flattened_mut().iter_mut().for_each(|value| *value = value.min(1.0));
        }
        let size = [fine.width as usize, fine.height as usize];
        let whole =
            aalab_aliasing::band_limit(&fine.pixels, size, FACTOR as usize, spline_response);
        let (margin, width) = (MARGIN as usize, settings.width as usize);
        let rows =
            whole.chunks_exact(width + 2 * margin).skip(margin).take(settings.height as usize);
        let pixels = rows.flat_map(|row| &row[margin..][..width]).copied().collect();
        Picture { width: settings.width, height: settings.height, space: fine.space, pixels }
    };
    let spp = 2 * each * FACTOR * FACTOR;
    let [width, height] =
        [settings.width, settings.height].map(|side| u64::from(side + 2 * MARGIN));
    Truth::of_halves(progress::report(u64::from(spp) * width * height, || [half(0), half(1)]), spp)
}

/// An ideal picture in display values. The sRGB curve is so steep at black that ringing below it
/// would outweigh every other error, so linear light is clamped.
pub fn display_of(ideal: Picture) -> Vec<[f32; 3]> {
    match ideal.space {
        ColourSpace::Stored => ideal.pixels,
        ColourSpace::Linear => ideal.display(),
    }
}

fn spline_response(cycles_per_pixel: f64) -> f64 {
    let angle = PI * cycles_per_pixel;
    if angle == 0.0 { 1.0 } else { (angle.sin() / angle).powi(3) }
}
