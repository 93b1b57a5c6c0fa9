//! Ground truth: read from `references/truth` where it is stored, and otherwise rendered and cached.

pub(crate) mod ideal;
pub(crate) mod pixel_classes;
mod progress;
pub(crate) mod store;
mod unfilterable;

use std::path::PathBuf;

use aalab_render::methods::Kernel;
use aalab_render::{Footprints, Moment, Picture, Settings, Truth};
use aalab_results::images;
use aalab_store::{Cache, Digest};
use aalab_worker::{Job, Limits, Worker};
use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::catalogue::PluginRef;
use crate::failure::JobResult;
use crate::loaded_scene::{LoadedScene, SceneSource};
use crate::watchdog::Watchdog;
use crate::{Progress, failure, host};

pub const LEAST_SPP: u32 = aalab_results::CONVERGED_SPP;
/// Of a draft, which is too noisy to part methods that are close.
pub const DRAFT_SPP: u32 = 64;
/// The cache's kind for every file that a report shows.
pub const IMAGES: &str = "images";
pub const CACHE_VANISHED: &str = "the cache was removed or damaged during the run; run again";
const TRUTH: &str = "truth";

/// The settings as far as they bear on ground truth, which has its own seed, no footprints and
/// no shadow maps.
pub fn settings_of(settings: Settings) -> Settings {
    let footprints = Footprints::Differentials;
    Settings {
        seed: 0,
        footprints,
        mip_bias: 0.0,
        pixel_footprints: false,
        shadow_maps: None,
        ..settings
    }
}

/// Makes one scene's truth ready for scoring, in the cache.
#[derive(Serialize, Deserialize)]
pub(crate) struct PrepareTruth {
    source: SceneSource,
    settings: Settings,
    pixel_kernel: Option<PluginRef>,
    spp: u32,
    stored: Option<(PathBuf, store::Record)>,
    /// Of the floats in the cache.
    pub key: Digest,
}

/// What the report says and shows of a truth.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TruthSummary {
    pub spp: u32,
    pub noise: f64,
    pub minified_share: f64,
    pub image: Digest,
}

/// What cells are scored against.
pub struct GroundTruth {
    pub picture: Picture,
    /// The pixels whose centre ray meets a texture with more than one texel to the pixel.
    pub minified: Vec<bool>,
    spp: u32,
    pub noise: f64,
}

impl PrepareTruth {
    /// `source` has its `expected_hash`. A stored truth serves if it has at least `spp`.
    pub fn new(
        source: &SceneSource,
        settings: Settings,
        pixel_kernel: Option<PluginRef>,
        spp: u32,
        store: &store::Store,
    ) -> Result<Self> {
        let (hash, settings) =
            (source.expected_hash.expect("the scene was read"), settings_of(settings));
        let stored = store
            .find(hash, &settings)
            .filter(|(_, record)| record.spp >= spp && pixel_kernel.is_none());
        let origin = stored.as_ref().map(|(_, record)| record.image_blake3).ok_or(spp);
        let key = Digest::of(&(host::digest()?, hash, settings, &pixel_kernel, origin));
        Ok(Self { source: source.clone(), settings, pixel_kernel, spp, stored, key })
    }

    /// The samples per pixel that it takes to make, unless it is stored.
    pub fn spp_to_render(&self) -> Option<u32> {
        self.stored.is_none().then_some(self.spp)
    }

    /// Its summary, if the cache holds all of it whole.
    pub fn cached(&self) -> Result<Option<TruthSummary>> {
        let cache = Cache::shared()?;
        Ok(cache.get(TRUTH, Digest::of(&self.key)).filter(|summary: &TruthSummary| {
            cache.get_bytes(TRUTH, self.key).is_some()
                && cache.get_file(IMAGES, "png", summary.image).is_some()
        }))
    }

    pub fn make(
        &self,
        worker: &mut Worker,
        limits: Limits,
        progress: &dyn Progress,
    ) -> Result<TruthSummary> {
        let subject = self.pixel_kernel.as_ref().map_or("the renderer".into(), PluginRef::subject);
        let make = |worker: &mut Worker| failure::require(worker, self, limits, &subject);
        match self.spp_to_render() {
            Some(spp) => {
                progress::show(progress, "samples a pixel of ground truth", spp, worker, make)
            }
            None => make(worker),
        }
        .with_context(|| format!("no ground truth for {}", self.source.path.display()))
    }

    fn compute(&self) -> JobResult<GroundTruth> {
        let loaded = LoadedScene::open(&self.source)?;
        let Truth { picture, spp, noise } = match &self.stored {
            Some((path, record)) => record.load(path)?,
            None => render(&loaded, &self.settings, self.pixel_kernel.as_ref(), self.spp)?,
        };
        let levels = aalab_worker::untimed(|| {
            aalab_render::footprint_map(&loaded.world, &loaded.scene.camera, &self.settings, 1)
                .level
        });
        let minified = levels.into_iter().map(|level| level > Some(0.0)).collect();
        Ok(GroundTruth { picture, minified, spp, noise })
    }
}

impl Job for PrepareTruth {
    type Output = JobResult<TruthSummary>;

    fn run(self) -> Self::Output {
        let cache = Cache::shared()?;
        let truth = match GroundTruth::read(self.key, &self.settings) {
            Some(truth) => truth,
            None => self.compute()?,
        };
        aalab_worker::untimed(|| {
            cache.put_bytes(TRUTH, self.key, &truth.to_bytes())?;
            let (Settings { width, height, .. }, rgb) = (self.settings, truth.picture.to_bytes());
            let minified = truth.minified.iter().filter(|is_minified| **is_minified).count();
            let summary = TruthSummary {
                spp: truth.spp,
                noise: truth.noise,
                minified_share: minified as f64 / truth.minified.len() as f64,
                image: cache.put_file(IMAGES, "png", &images::render_png(width, height, &rgb))?,
            };
            cache.put(TRUTH, Digest::of(&self.key), &summary)?;
            Ok(summary)
        })
    }
}

/// Renders a truth on this worker's threads. For jobs only.
pub(crate) fn render(
    loaded: &LoadedScene,
    settings: &Settings,
    kernel: Option<&PluginRef>,
    spp: u32,
) -> JobResult<Truth> {
    render_at(loaded, loaded.still(), settings, kernel, spp)
}

/// The same, of a moment in the scene's move.
pub(crate) fn render_at(
    loaded: &LoadedScene,
    Moment { world, camera }: Moment,
    settings: &Settings,
    kernel: Option<&PluginRef>,
    spp: u32,
) -> JobResult<Truth> {
    let kernel = kernel.map(|kernel| kernel.load()?.kernel(&kernel.spec)).transpose()?;
    let watchdog = Watchdog::default();
    let kernel = kernel.as_ref().map(|kernel| watchdog.over(kernel as &dyn Kernel));
    let kernel = kernel.as_ref().map(|kernel| kernel as &dyn Kernel);
    let render = || aalab_render::truth(world, camera, &loaded.scene, settings, kernel, spp);
    let samples = u64::from(spp) * settings.sampled_pixels().map(u64::from).iter().product::<u64>();
    Ok(watchdog.during(|| progress::report(samples, render))?)
}

impl GroundTruth {
    /// The truth that [`PrepareTruth`] left in the cache.
    pub fn read(key: Digest, settings: &Settings) -> Option<Self> {
        let bytes = Cache::shared().ok()?.get_bytes(TRUTH, key)?;
        let (spp, rest) = bytes.split_first_chunk()?;
        let (noise, rest) = rest.split_first_chunk()?;
        let (minified, pixels) =
            rest.split_at_checked(settings.width as usize * settings.height as usize)?;
        Some(Self {
            picture: picture_of(pixels, settings),
            minified: minified.iter().map(|byte| *byte != 0).collect(),
            spp: u32::from_le_bytes(*spp),
            noise: f64::from_le_bytes(*noise),
        })
    }

    fn to_bytes(&self) -> Vec<u8> {
        let (minified, pixels) =
            (bytemuck::cast_slice(&self.minified), bytemuck::cast_slice(&self.picture.pixels));
        [&self.spp.to_le_bytes()[..], &self.noise.to_le_bytes(), minified, pixels].concat()
    }
}

/// A picture from its floats as the cache holds them.
fn picture_of(floats: &[u8], settings: &Settings) -> Picture {
    let pixels = floats.chunks_exact(size_of::<[f32; 3]>()).map(bytemuck::pod_read_unaligned);
    let Settings { width, height, .. } = *settings;
    Picture { width, height, space: settings.colour_space(), pixels: pixels.collect() }
}
