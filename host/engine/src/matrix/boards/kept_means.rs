//! The job that finds how much of a scene's cut-outs and highlights one filter keeps.

use aalab_render::{Extras, Pass, Picture, Settings};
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

    fn truth(&self, loaded: &LoadedScene, pass: Pass) -> JobResult<f64> {
        let (cache, key) = (Cache::shared()?, Digest::of(&(self.target, pass)));
        if let Some(mean) = cache.get(MEANS, key) {
            return Ok(mean);
        }
        let settings = Settings { pass, ..truth::settings_of(self.settings) };
        let mean = mean(&truth::render(loaded, &settings, None, TRUTH_SPP)?.picture);
        cache.put(MEANS, key, &mean)?;
        Ok(mean)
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
        let kept = |pass, truth: Option<f64>| -> JobResult<_> {
            let Some(truth) = truth.filter(|truth| *truth > LEAST_MEAN) else { return Ok(None) };
            let settings = Settings { pass, ..self.settings };
            let rendered = self.plugin_set.render(&loaded, &settings, Extras::default())?;
            Ok(Some(KeptMean { mean: mean(&rendered.frame.picture), truth }))
        };
        Ok(Readings {
            coverage: kept(Pass::Coverage, coverage)?,
            highlight: kept(Pass::Highlights, highlight)?,
            ..Readings::default()
        })
    }
}

fn mean(picture: &Picture) -> f64 {
    let values = picture.pixels.as_flattened();
    values.iter().copied().map(f64::from).sum::<f64>() / values.len() as f64
}
