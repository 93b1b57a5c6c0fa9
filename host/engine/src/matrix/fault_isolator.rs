//! Finds out whose fault a failed cell is.
//!
//! A crash or a hang does not say who caused it. So each plugin of the cell is tried in a new
//! process with partners that are shown to work on that scene, and only what fails again is blamed.

use std::sync::{Mutex, MutexGuard};

use aalab_loader::PluginKind;
use aalab_store::Digest;
use aalab_worker::{Job, Limits, Worker};
use anyhow::{Context, Result};

use super::cell::{CellRecord, RenderCell};
use crate::catalogue::{Catalogue, PluginRef};
use crate::failure;
use crate::failure::{FailureKind, JobResult, PluginFailure};
use crate::loaded_scene::SceneSource;
use crate::plugin_set::PluginSet;
use crate::sequence::{MeasureSequence, SequenceRecord};

/// Simple samplers and filters. There are spares, since the plugin being edited may be one of them.
const PARTNERS: [(&str, &str); 3] =
    [("grid", "nearest"), ("random", "bilinear"), ("stratified", "trilinear")];

/// A job that can be tried again with other plugins.
pub trait Isolable: Job<Output = JobResult<Self::Record>> {
    type Record;

    fn plugin_set(&self) -> &PluginSet;
    fn with(&self, plugin_set: PluginSet) -> Self;
    /// Its scene's file, and the key of what it is scored against.
    fn scene(&self) -> (&SceneSource, Digest);
}

impl Isolable for RenderCell {
    type Record = CellRecord;

    fn plugin_set(&self) -> &PluginSet {
        &self.plugin_set
    }

    fn with(&self, plugin_set: PluginSet) -> Self {
        Self { plugin_set, ..self.clone() }
    }

    fn scene(&self) -> (&SceneSource, Digest) {
        (&self.source, self.truth)
    }
}

impl Isolable for MeasureSequence {
    type Record = SequenceRecord;

    fn plugin_set(&self) -> &PluginSet {
        &self.plugin_set
    }

    fn with(&self, plugin_set: PluginSet) -> Self {
        Self { plugin_set, ..self.clone() }
    }

    fn scene(&self) -> (&SceneSource, Digest) {
        (&self.references.source, self.references.key)
    }
}

/// What came of trying a job once.
enum Attempt<Record> {
    Scored(Record),
    /// A call returned and was found wanting, so the plugin is known.
    Reported(PluginRef, PluginFailure),
    /// The process did not survive.
    Died(PluginFailure),
}

/// A fault that has been seen twice. It applies to cells that have all of `plugins`.
#[derive(Clone)]
struct KnownFailure {
    plugins: Vec<PluginRef>,
    /// Set when the scene is at fault, and no plugin.
    only_scene: Option<Digest>,
    scene_name: String,
    failure: PluginFailure,
}

pub struct FaultIsolator {
    partners: Vec<(PluginRef, PluginRef)>,
    known_failures: Mutex<Vec<KnownFailure>>,
    /// Held while a failure is isolated, so that workers that meet the same one isolate it once.
    isolating: Mutex<()>,
}

impl FaultIsolator {
    pub fn new(catalogue: &Catalogue) -> Self {
        let resolve = |(sampler, filter)| {
            Some((
                catalogue.resolve(PluginKind::Sampler, sampler).ok()?,
                catalogue.resolve(PluginKind::Filter, filter).ok()?,
            ))
        };
        let partners = PARTNERS.into_iter().filter_map(resolve).collect();
        Self { partners, known_failures: Mutex::default(), isolating: Mutex::default() }
    }

    /// What this plugin alone was shown to do wrong.
    pub fn failure_of(&self, plugin: &PluginRef) -> Option<String> {
        let known_failures = self.known_failures();
        let known =
            known_failures.iter().find(|known| known.plugins == std::slice::from_ref(plugin))?;
        Some(format!("on {}, {}", known.scene_name, known.failure.reason))
    }

    /// Renders a cell or a sequence. The outer error is one that ends the run, such as a full disk.
    pub fn attempt<J: Isolable>(
        &self,
        worker: &mut Worker,
        job: &J,
        limits: Limits,
        scene_name: &str,
    ) -> Result<Result<J::Record, PluginFailure>> {
        if let Some(KnownFailure { failure, scene_name, .. }) =
            self.known(job, |found| is_costly(&found.failure))
        {
            let reason = format!("not tried, since on {scene_name} {}", failure.reason);
            return Ok(Err(PluginFailure { reason, ..failure }));
        }
        let first = match try_once(worker, job, limits)? {
            Attempt::Scored(record) => return Ok(Ok(record)),
            Attempt::Reported(_, failure) if !failure.status().is_fault() => {
                return Ok(Err(failure));
            }
            first => first,
        };
        let _isolating = self.isolating.lock().expect("isolating does not panic");
        let (Attempt::Reported(_, failure) | Attempt::Died(failure)) = &first else {
            unreachable!()
        };
        let is_the_same = |found: &KnownFailure| match &first {
            Attempt::Reported(plugin, _) => found.plugins == std::slice::from_ref(plugin),
            _ => {
                found.failure.status() == failure.status()
                    && found.failure.reason.ends_with(&failure.reason)
            }
        };
        if let Some(found) = self.known(job, is_the_same) {
            return Ok(Err(match first {
                Attempt::Died(failure) => PluginFailure { log: failure.log, ..found.failure },
                _ => failure.clone(),
            }));
        }
        let isolated = self.isolate(worker, job, limits, matches!(first, Attempt::Died(_)))?;
        worker.restart();
        Ok(match isolated {
            Ok(record) => {
                let names: Vec<_> = job.plugin_set().parts().map(ToString::to_string).collect();
                log::warn!(
                    "{} on {scene_name} failed once and worked in a new process: {}",
                    names.join(" with "),
                    failure.reason
                );
                Ok(record)
            }
            Err(known) if !known.failure.status().is_fault() => Err(known.failure),
            Err(known) => {
                log::warn!("on {scene_name}, {}", known.failure.reason);
                self.known_failures()
                    .push(KnownFailure { scene_name: scene_name.to_owned(), ..known.clone() });
                Err(known.failure)
            }
        })
    }

    fn isolate<J: Isolable>(
        &self,
        worker: &mut Worker,
        job: &J,
        limits: Limits,
        has_died: bool,
    ) -> Result<Result<J::Record, KnownFailure>> {
        let mut afresh = |plugin_set: &PluginSet| {
            worker.restart();
            try_once(worker, &job.with(plugin_set.clone()), limits)
        };
        let known_failure = |plugins: Vec<PluginRef>, failure| {
            let only_scene = plugins.is_empty().then_some(job.scene().1);
            Ok(Err(KnownFailure { plugins, only_scene, scene_name: String::new(), failure }))
        };
        let (mut control, mut control_deaths) = (None, 0);
        for plugin_set in self.controls(job).into_iter().filter(|_| has_died) {
            match afresh(&plugin_set)? {
                Attempt::Scored(_) => {
                    control = Some(plugin_set);
                    break;
                }
                Attempt::Died(_) => control_deaths += 1,
                Attempt::Reported(..) => {}
            }
        }
        for suspect in job.plugin_set().parts() {
            if let Some(control) = &control
                && control.parts().all(|partner| partner != suspect)
                && let Attempt::Died(failure) = afresh(&with(control, suspect))?
            {
                let blamed = Some(suspect.to_string());
                return known_failure(
                    vec![suspect.clone()],
                    PluginFailure { blamed, ..failure.about(&suspect.subject()) },
                );
            }
        }
        match afresh(job.plugin_set())? {
            Attempt::Scored(record) => Ok(Ok(record)),
            Attempt::Reported(plugin, failure) => known_failure(vec![plugin], failure),
            Attempt::Died(failure) if control.is_none() && control_deaths > 1 => {
                let reason = format!("the renderer, whichever plugins it used, {}", failure.reason);
                known_failure(Vec::new(), PluginFailure { reason, ..failure })
            }
            Attempt::Died(failure) => {
                let subjects: Vec<_> = job.plugin_set().parts().map(PluginRef::subject).collect();
                let reason =
                    format!("only together, {} {}", subjects.join(" and "), failure.reason);
                known_failure(
                    job.plugin_set().parts().cloned().collect(),
                    PluginFailure { reason, ..failure },
                )
            }
        }
    }

    /// Simple plugins to try the suspects with, with those that share no plugin with the cell first.
    fn controls(&self, job: &impl Isolable) -> Vec<PluginSet> {
        let control = |(sampler, filter): &(PluginRef, PluginRef)| PluginSet {
            sampler: sampler.clone(),
            filter: job.plugin_set().filter.as_ref().map(|_| filter.clone()),
            pixel_kernel: None,
            temporal: None,
            post: None,
            spp: job.plugin_set().spp,
        };
        let mut controls: Vec<_> = self.partners.iter().map(control).collect();
        controls
            .retain(|control| control.parts().all(|partner| self.failure_of(partner).is_none()));
        controls.sort_by_key(|control| {
            control.parts().any(|partner| job.plugin_set().parts().any(|part| part == partner))
        });
        controls
    }

    fn known(
        &self,
        job: &impl Isolable,
        condition: impl Fn(&KnownFailure) -> bool,
    ) -> Option<KnownFailure> {
        let applies = |known: &&KnownFailure| {
            known.only_scene.is_none_or(|scene| scene == job.scene().1)
                && known
                    .plugins
                    .iter()
                    .all(|plugin| job.plugin_set().parts().any(|part| part == plugin))
                && condition(known)
        };
        self.known_failures().iter().find(applies).cloned()
    }

    fn known_failures(&self) -> MutexGuard<'_, Vec<KnownFailure>> {
        self.known_failures.lock().expect("nothing panics under this lock")
    }
}

/// `control` with `suspect` in the place that is its own.
fn with(control: &PluginSet, suspect: &PluginRef) -> PluginSet {
    let (mut plugin_set, suspect) = (control.clone(), suspect.clone());
    match suspect.kind {
        PluginKind::Sampler => plugin_set.sampler = suspect,
        PluginKind::Filter => plugin_set.filter = Some(suspect),
        PluginKind::Kernel => plugin_set.pixel_kernel = Some(suspect),
        PluginKind::Post => plugin_set.post = Some(suspect),
        PluginKind::Temporal => plugin_set.temporal = Some(suspect),
    }
    plugin_set
}

fn try_once<J: Isolable>(
    worker: &mut Worker,
    job: &J,
    limits: Limits,
) -> Result<Attempt<J::Record>> {
    let context = || format!("{}, {}", job.scene().0.path.display(), job.plugin_set().subject());
    let failure = match failure::attempt(worker, job, limits).with_context(context)? {
        Ok(record) => return Ok(Attempt::Scored(record)),
        Err(failure) => failure,
    };
    let Some(id) = &failure.blamed else { return Ok(Attempt::Died(failure)) };
    let holds_id = |part: &&PluginRef| part.spec.plugin_ids().any(|own| own == id);
    // The renderer's own checks name no plugin. They look only at what a sampler wrote.
    let named = job.plugin_set().parts().find(holds_id);
    let plugin = named.unwrap_or(&job.plugin_set().sampler);
    let reason = match plugin.spec.kernels().any(|kernel| kernel.id == *id) {
        // An integrator has declined.
        _ if named.is_none() && !failure.status().is_fault() => format!("{id}: {}", failure.reason),
        true => format!("the kernel `{id}` of {}: {}", plugin.subject(), failure.reason),
        false => format!("{}: {}", plugin.subject(), failure.reason),
    };
    let blamed = failure.status().is_fault().then(|| plugin.to_string());
    Ok(Attempt::Reported(plugin.clone(), PluginFailure { reason, blamed, ..failure }))
}

/// Whether meeting a failure again would take seconds, as a hang does.
fn is_costly(failure: &PluginFailure) -> bool {
    matches!(failure.kind, FailureKind::Timeout | FailureKind::Memory)
}
