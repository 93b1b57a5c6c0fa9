//! One cell's job. It renders, scores and encodes in the worker, so no pixels pass between processes.

use aalab_metrics::Reference;
use aalab_render::{Extras, Settings};
use aalab_results::{AccuracyMeter, Machine, Measured, RayMap, Reading, TimeSplit, images};
use aalab_store::{Cache, Digest, OutputFolder};
use aalab_worker::Job;
use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::first_render::first_render;
use super::publish::{CACHE_VANISHED, copy_image};
use super::target::{Target, TargetKey};
use crate::failure::{JobError, JobResult};
use crate::loaded_scene::{LoadedScene, SceneSource};
use crate::plugin_set::{PluginSet, Rendered};
use crate::truth::pixel_classes::Pixels;
use crate::truth::{GroundTruth, IMAGES};
use crate::{host, picture_file};

#[derive(Clone, Serialize, Deserialize)]
pub struct RenderCell {
    pub source: SceneSource,
    pub settings: Settings,
    pub plugin_set: PluginSet,
    pub seeds: u32,
    pub truth: Digest,
    pub target: TargetKey,
}

/// A cell as it is cached. Its files are in the cache under their own hashes.
#[derive(Serialize, Deserialize)]
pub struct CellRecord {
    /// With no paths yet.
    measured: Measured,
    pub machine: Machine,
    /// Of the first seed, for the board of pairs.
    pub reading: Reading,
    image: Digest,
    diff: Digest,
    ray_map: Option<(Digest, f32)>,
}

/// A truth in the forms that scoring needs, kept for all the cells of its scene.
struct ScoringTruth {
    display: Vec<[f32; 3]>,
    minified: Vec<bool>,
    reference: Reference,
    machine: Machine,
}

impl RenderCell {
    /// The hash of all that the cell depends on. The truth's key covers the host and the scene.
    pub fn key(&self) -> Digest {
        Digest::of(&(self.truth, self.target, self.settings, &self.plugin_set, self.seeds))
    }

    fn scoring_truth(&self) -> Result<ScoringTruth> {
        let truth = GroundTruth::read(self.truth, &self.settings).context(CACHE_VANISHED)?;
        Ok(ScoringTruth {
            display: truth.picture.display(),
            reference: Reference::new(picture_file::to_rgb(&truth.picture))?,
            minified: truth.minified,
            machine: host::machine(),
        })
    }
}

impl Job for RenderCell {
    type Output = JobResult<CellRecord>;

    fn run(self) -> Self::Output {
        let loaded = LoadedScene::open(&self.source)?;
        let scoring_truth =
            aalab_worker::keep(self.truth, || aalab_worker::untimed(|| self.scoring_truth()))?;
        let target = Target::open(self.target, &self.settings)?;
        let mut meter = AccuracyMeter::new(
            &scoring_truth.display,
            Some(&scoring_truth.minified),
            self.seeds as usize,
        );
        let mut render = |index: u32| {
            let settings =
                Settings { seed: self.settings.seed.wrapping_add(index.into()), ..self.settings };
            let rendered = match index {
                0 => first_render(&self.source, &loaded, &settings, &self.plugin_set)?,
                _ => self.plugin_set.render(&loaded, &settings, Extras::default())?.into(),
            };
            let display = rendered.frame.picture.display();
            meter.add(&display);
            aalab_worker::progress();
            Ok::<_, JobError>((rendered, display))
        };
        let first = render(0)?;
        let mut record =
            aalab_worker::untimed(|| score(&first.0, &first.1, &scoring_truth, &target))?;
        let (measured, seeds) = (&mut record.measured, f64::from(self.seeds));
        for rendered in std::iter::once(Ok(first)).chain((1..self.seeds).map(render)) {
            let Rendered { frame, post_seconds, .. } = &*rendered?.0;
            measured.rays_per_pixel += frame.rays as f64;
            measured.time.sampler_s += frame.timing.sampler / seeds;
            measured.time.tracing_s += frame.timing.tracing / seeds;
            measured.time.filter_s += frame.timing.filter / seeds;
            measured.time.post_s += post_seconds / seeds;
        }
        measured.rays_per_pixel /= seeds * scoring_truth.display.len() as f64;
        let TimeSplit { sampler_s, tracing_s, filter_s, post_s, .. } = measured.time;
        measured.render_s = sampler_s + tracing_s + filter_s + post_s;
        let (accuracy, minified) = meter.finish();
        (measured.accuracy, measured.minified) = (accuracy, minified);
        let Reading { on_scene, spent, .. } = &mut record.reading;
        (on_scene.spp, on_scene.rays_per_pixel, on_scene.render_s) =
            (self.plugin_set.spp, measured.rays_per_pixel, measured.render_s);
        *spent =
            Reading::spending(measured.own_weights, measured.real_spp, measured.rays_per_pixel);
        measured.against_ideal =
            matches!(self.target, TargetKey::Ideal(_)).then_some(on_scene.figures);
        Ok(record)
    }
}

/// The images and the 8-bit metrics, which are those of the first seed.
fn score(
    Rendered { frame, facts, .. }: &Rendered,
    display: &[[f32; 3]],
    scoring_truth: &ScoringTruth,
    target: &Target,
) -> Result<CellRecord> {
    let (rgb, truth) = (picture_file::to_rgb(&frame.picture), scoring_truth.reference.image());
    let (width, height) = rgb.dimensions();
    let (scores, reading) =
        target.score_with_truth(Pixels::OfPairs, display, &rgb, &scoring_truth.reference)?;
    let cache = Cache::shared()?;
    let ray_map = frame.ray_counts.as_ref().filter(|_| facts.own_weights).map(|counts| {
        let (png, max) = images::ray_map_png(width, height, counts);
        cache.put_file(IMAGES, "png", &png).map(|digest| (digest, max))
    });
    Ok(CellRecord {
        measured: Measured {
            real_spp: facts.real_spp,
            time: TimeSplit { prepare_s: facts.prepare_seconds, ..TimeSplit::default() },
            memory_bytes: Some(facts.memory_bytes).filter(|bytes| *bytes > 0),
            machine: scoring_truth.machine.id.clone(),
            own_weights: facts.own_weights,
            scores,
            error_tiles: images::error_tiles(width, height, &rgb, truth),
            ..Measured::default()
        },
        machine: scoring_truth.machine.clone(),
        reading,
        image: cache.put_file(IMAGES, "png", &images::compact_png(width, height, &rgb))?,
        diff: cache.put_file(IMAGES, "png", &images::diff_png(width, height, &rgb, truth))?,
        ray_map: ray_map.transpose()?,
    })
}

impl CellRecord {
    /// Puts its files into the report and fills in their paths. `None` if the cache has lost one.
    pub fn publish(&self, output: &OutputFolder, stem: &str) -> Result<Option<Measured>> {
        let copy = |role: &str, extension, digest| {
            copy_image(output, &format!("{stem}{role}"), extension, digest)
        };
        let ray_map = self.ray_map.map(|(digest, max)| {
            Ok::<_, anyhow::Error>(copy("_rays", "png", digest)?.map(|image| RayMap { image, max }))
        });
        let copies = (copy("", "png", self.image)?, copy("_diff", "png", self.diff)?);
        Ok(match (copies, ray_map.transpose()?) {
            ((Some(image), Some(diff)), ray_map @ (None | Some(Some(_)))) => {
                Some(Measured { image, diff, ray_map: ray_map.flatten(), ..self.measured.clone() })
            }
            _ => None,
        })
    }
}
