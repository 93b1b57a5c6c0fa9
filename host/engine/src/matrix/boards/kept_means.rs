//! The job that finds how much of a scene's cut-outs and highlights one filter keeps.

use aalab_render::{Extras, Pass, Picture, Settings, Shift};
use aalab_results::KeptMean;
use aalab_store::{Cache, Digest};
use aalab_worker::Job;
use serde::{Deserialize, Serialize};

use super::method::Readings;
use crate::failure::JobResult;
use crate::loaded_scene::{LoadedScene, SceneSource};
use crate::matrix::target::TargetKey;
use crate::plugin_set::PluginSet;
use crate::truth;

const MEANS: &str = "means";

/// Only the mean of all pixels is wanted, so a few samples in each come to millions.
const TRUTH_SPP: u32 = 16;

/// A truth below this is too faint for a ratio to mean anything.
const LEAST_MEAN: f64 = 1e-5;

/// A mean that rests on fewer pixels is mostly a matter of where the rays fall.
const LEAST_PIXELS: f64 = 100.0;

/// A filter is rendered under as many shifts as bring that many rays to the pixels that count.
const WANTED_RAYS: f64 = 3200.0;

/// The steps of the R2 sequence, which spreads any number of shifts evenly.
const SHIFT_STEPS: [f32; 2] = [0.754_877_7, 0.569_840_3];

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Truth {
    mean: f64,
    /// How many pixels it rests on: Kish's effective sample size, with their values as weights.
    pixels: f64,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct MeasureKeptMeans {
    pub source: SceneSource,
    pub settings: Settings,
    pub target: TargetKey,
    pub plugin_set: PluginSet,
}

impl MeasureKeptMeans {
    pub fn key(&self) -> Digest {
        Digest::of(&(MEANS, self.target, self.settings, &self.plugin_set))
    }

    fn truth(&self, loaded: &LoadedScene, pass: Pass) -> JobResult<Truth> {
        let (cache, key) = (Cache::shared()?, Digest::of(&(self.target, pass)));
        if let Some(truth) = cache.get(MEANS, key) {
            return Ok(truth);
        }
        let settings = Settings { pass, ..truth::settings_of(self.settings) };
        let picture = truth::render(loaded, &settings, None, TRUTH_SPP)?.picture;
        let [mean, square] = [1, 2].map(|power| mean_power(&picture, power));
        let share = mean * mean / square.max(f64::MIN_POSITIVE);
        let truth = Truth { mean, pixels: share * picture.pixels.len() as f64 };
        cache.put(MEANS, key, &truth)?;
        Ok(truth)
    }

    fn kept(&self, loaded: &LoadedScene, pass: Pass, truth: Truth) -> JobResult<KeptMean> {
        let (shifts, mut sum) = ((WANTED_RAYS / truth.pixels).ceil() as u32, 0.0);
        for index in 0..shifts {
            let shift = Shift(SHIFT_STEPS.map(|step| (0.5 + step * index as f32).fract() - 0.5));
            let seed = self.settings.seed.wrapping_add(index.into());
            let settings = Settings { pass, shift, seed, ..self.settings };
            let rendered = self.plugin_set.render(loaded, &settings, Extras::default())?;
            sum += mean_power(&rendered.frame.picture, 1);
        }
        Ok(KeptMean { mean: sum / f64::from(shifts), truth: truth.mean })
    }
}

impl Job for MeasureKeptMeans {
    type Output = JobResult<Readings>;

    fn run(self) -> Self::Output {
        let loaded = LoadedScene::open(&self.source)?;
        let truth =
            |pass, is_present: bool| is_present.then(|| self.truth(&loaded, pass)).transpose();
        // Both come before the filter is loaded, since every filter's job reads them.
        let coverage = truth(Pass::Coverage, loaded.scene.has_alpha_maps())?;
        let highlight = truth(Pass::Highlights, loaded.scene.has_normal_maps())?;
        let kept = |pass, truth: Option<Truth>| {
            let truth =
                truth.filter(|truth| truth.mean > LEAST_MEAN && truth.pixels >= LEAST_PIXELS);
            truth.map(|truth| self.kept(&loaded, pass, truth)).transpose()
        };
        Ok(Readings {
            coverage: kept(Pass::Coverage, coverage)?,
            highlight: kept(Pass::Highlights, highlight)?,
            ..Readings::default()
        })
    }
}

fn mean_power(picture: &Picture, power: i32) -> f64 {
    let values = picture.pixels.as_flattened();
    values.iter().map(|&value| f64::from(value).powi(power)).sum::<f64>() / values.len() as f64
}
