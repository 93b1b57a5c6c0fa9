//! A plugin's trials as the technique that it claims, run in a worker and cached.

use std::path::PathBuf;

use aalab_grade::{Case, Cause, Finding, Judgement, ModelScene, Policy};
use aalab_store::{Cache, Digest};
use aalab_testbench::PluginUnderTest;
use aalab_testbench::technique::{Trial, expected, render_case};
use aalab_worker::{Job, Limits, Worker};
use anyhow::{Context, Result};
use image::RgbImage;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use crate::catalogue::PluginRef;
use crate::failure::{FailureKind, JobResult, PluginFailure};
use crate::loaded_scene::SceneSource;
use crate::{bundle, failure, host};

const TRIALS: &str = "trials";

/// A plugin with the technique that it is graded as.
#[derive(Clone, Serialize, Deserialize)]
pub struct Claim {
    pub plugin_ref: PluginRef,
    pub technique: String,
}

/// What came of a plugin's trials.
pub struct Trials {
    /// The technique's expected image, which the first trial is against.
    pub expected: RgbImage,
    pub trials: Vec<Trial>,
    /// What the plugin printed, if it failed before its trials could end.
    pub failure_log: Option<String>,
}

impl Claim {
    /// The error says why the plugin goes ungraded.
    pub fn new(plugin_ref: &PluginRef, technique: Option<&str>) -> Result<Self, String> {
        let Some(claim) = technique else {
            return Err("it claims no technique, so it has no expected image".to_owned());
        };
        let technique = claim.trim().to_lowercase();
        if expected::of(plugin_ref.kind, &technique).is_some() {
            return Ok(Self { plugin_ref: plugin_ref.clone(), technique });
        }
        let known: Vec<_> = expected::techniques(plugin_ref.kind).collect();
        let hint = (!known.is_empty()).then(|| format!("; there is one for {}", known.join(", ")));
        let kind = plugin_ref.kind;
        Err(format!("the {kind} `{claim}` has no expected image{}", hint.unwrap_or_default()))
    }

    pub fn run_trials(
        &self,
        policy: Policy,
        worker: &mut Worker,
        limits: Limits,
    ) -> Result<Trials> {
        let reference = self.expected();
        let expected = reference.load(&bundle::references()?).map_err(anyhow::Error::msg).context(
            "an expected image in references/ cannot be read; `cargo xtask bless --only expected` makes them",
        )?;
        let stored = ByteBuf::from(expected.to_vec());
        let job = RunTrials { claim: self.clone(), policy, stored };
        let (cache, key) = (Cache::shared()?, Digest::of(&(host::digest()?, &job)));
        if let Some(trials) = cache.get(TRIALS, key) {
            return Ok(Trials { expected, trials, failure_log: None });
        }
        Ok(match failure::attempt_twice(worker, &job, limits)? {
            Ok(trials) => {
                cache.put(TRIALS, key, &trials)?;
                Trials { expected, trials, failure_log: None }
            }
            Err(failure) => {
                let failure_log = Some(failure.log.clone());
                Trials {
                    expected,
                    trials: vec![reference.trial(judge_failure(&self.plugin_ref, failure))],
                    failure_log,
                }
            }
        })
    }

    /// The plugin's image of a course's case, or else the verdict and the log.
    pub fn render(
        &self,
        scene: PathBuf,
        case: &Case,
        worker: &mut Worker,
        limits: Limits,
    ) -> Result<Result<RgbImage, (Judgement, String)>> {
        let source = SceneSource {
            textures: case.is_textured(),
            course_meshes: true,
            ..SceneSource::new(scene)
        };
        let job = RenderCase { claim: self.clone(), source, case: *case };
        let (width, height) = case.size();
        Ok(match failure::attempt_twice(worker, &job, limits)? {
            Ok(bytes) => Ok(RgbImage::from_raw(width, height, bytes.into_vec())
                .context("a worker sent a picture of the wrong size")?),
            Err(failure) => Err((judge_failure(&self.plugin_ref, failure.clone()), failure.log)),
        })
    }

    fn expected(&self) -> &'static expected::Expected {
        expected::of(self.plugin_ref.kind, &self.technique).expect("the claim was checked")
    }
}

/// The verdict on a plugin whose job failed.
pub fn judge_failure(plugin_ref: &PluginRef, failure: PluginFailure) -> Judgement {
    let PluginFailure { kind, reason, .. } = failure.about(&plugin_ref.subject());
    let cause = match kind {
        FailureKind::Unsupported => return Judgement::ungraded(reason),
        FailureKind::Failed | FailureKind::Invalid => Cause::Invalid,
        FailureKind::Crashed | FailureKind::Flooded => Cause::Crashed,
        FailureKind::Timeout => Cause::Timeout,
        FailureKind::Memory => Cause::Memory,
    };
    Judgement::fail(Finding::new(cause, reason))
}

#[derive(Serialize, Deserialize)]
pub struct RunTrials {
    claim: Claim,
    policy: Policy,
    /// The expected image's pixels.
    stored: ByteBuf,
}

impl Job for RunTrials {
    type Output = JobResult<Vec<Trial>>;

    fn run(self) -> Self::Output {
        let (expected, (width, height)) = (self.claim.expected(), expected::SIZE);
        let stored = RgbImage::from_raw(width, height, self.stored.into_vec())
            .expect("its size was checked on loading");
        let Claim { plugin_ref, technique } = &self.claim;
        let plugins = plugin_ref.load()?;
        let plugin = PluginUnderTest::new(&plugins, &plugin_ref.spec);
        let (model, case) = expected.set_up();
        let first = match render_case(plugin, &model, &case) {
            Ok(image) => aalab_worker::untimed(|| expected.judge(image, &stored, self.policy)),
            Err(fault) => expected.trial(fault.into()),
        };
        let mut trials = vec![first];
        trials.extend(expected.direct_trials(plugin, technique, self.policy));
        Trial::share_findings(&mut trials);
        Ok(trials)
    }
}

#[derive(Serialize, Deserialize)]
pub struct RenderCase {
    claim: Claim,
    source: SceneSource,
    case: Case,
}

impl Job for RenderCase {
    type Output = JobResult<ByteBuf>;

    fn run(self) -> Self::Output {
        let build = || Ok::<_, anyhow::Error>(ModelScene::new(&self.source.load()?)?);
        let model = aalab_worker::keep(Digest::of(&self.source), || aalab_worker::untimed(build))?;
        let plugins = self.claim.plugin_ref.load()?;
        let plugin = PluginUnderTest::new(&plugins, &self.claim.plugin_ref.spec);
        Ok(render_case(plugin, &model, &self.case)?.into_raw().into())
    }
}
