//! Which sequences a run or a shard renders, worked out and checked before anything is written.

use std::collections::BTreeSet;

use aalab_loader::PluginKind;
use aalab_results::{Method, Reference, SequenceKey, Shard};
use aalab_scene::limits;
use aalab_store::Digest;
use anyhow::{Result, ensure};

use super::lineup::{self, Names};
use crate::catalogue::Catalogue;
use crate::failure::PluginFailure;
use crate::matrix::plan::{Plan, PlannedPlugin, PlannedScene, planned_plugins};
use crate::matrix::spec::{MotionSpec, RunSpec};
use crate::plugin_set::PluginSet;
use crate::sequence::{MeasureSequence, References};
use crate::{shard, truth};

/// Each is a file of the report.
const MOST_FRAMES_IN_ALL: usize = 100_000;

/// The samples per pixel of a reference frame, for each [`truth::LEAST_SPP`] of `--truth-spp`.
const IDEAL_SPP: u32 = 144;
const TRUTH_SPP: u32 = 256;

/// A reference frame takes at least this many times the samples of any sequence.
const REFERENCE_MARGIN: u32 = 16;

/// Scoring and encoding a frame cost about as much as tracing this many samples per pixel.
const SCORING_COST: f64 = 4.0;

pub struct MotionPlan {
    pub frames: u32,
    /// In the order of the plan's scenes.
    pub references: Vec<References>,
    /// Those of this shard, by scene and then by filter, so that neighbours share their set-up.
    pub sequences: Vec<PlannedSequence>,
}

#[derive(Clone)]
pub struct PlannedSequence {
    /// An index into the plan's scenes.
    pub scene: usize,
    pub key: SequenceKey,
}

impl MotionPlan {
    /// `None` without `--frames`. It adds to `plan` the plugins that only sequences use.
    pub fn new(spec: &RunSpec, plan: &mut Plan, catalogue: &Catalogue) -> Result<Option<Self>> {
        let Some(motion) = &spec.motion else { return Ok(None) };
        plan.in_motion = own_plugins(motion, plan, catalogue)?;
        let methods = methods(motion, plan);
        let of_scene = |(scene, planned): (usize, &PlannedScene)| {
            let key = |(method, spp): &(Method, u32)| {
                let filter = method.filter.clone().filter(|_| planned.facts.is_textured);
                (filter.clone(), Method { filter, ..method.clone() }, *spp)
            };
            let distinct: BTreeSet<_> = methods.iter().map(key).collect();
            let sequence = |(_, method, spp)| PlannedSequence {
                scene,
                key: SequenceKey { scene: planned.name.clone(), method, spp },
            };
            distinct.into_iter().map(sequence).collect::<Vec<_>>()
        };
        let by_scene: Vec<_> = plan.scenes.iter().enumerate().map(of_scene).collect();
        let count = by_scene.iter().map(Vec::len).sum::<usize>();
        let frames = count.saturating_mul(motion.frames as usize);
        ensure!(
            frames <= MOST_FRAMES_IN_ALL,
            "this run's {count} sequences have {frames} frames, past the limit of {MOST_FRAMES_IN_ALL}; give it fewer frames, scenes or plugins"
        );

        let references = plan.scenes.iter().map(|scene| references_of(scene, plan, spec.truth_spp));
        let references = references.collect::<Result<Vec<_>>>()?;
        let keys: Vec<_> = references.iter().map(|references| references.key).collect();
        let plugins: Vec<_> =
            plan.in_motion.iter().map(|own| own.plugin_ref.as_ref().ok()).collect();
        plan.id = Digest::of(&(plan.id, motion.frames, &methods, plugins, keys));
        let sequences = match spec.shard {
            Some(shard) => share(&by_scene, &references, shard),
            None => by_scene.concat(),
        };
        Ok(Some(Self { frames: motion.frames, references, sequences }))
    }

    /// The job for a sequence, unless one of its plugins did not build, load or pass its checks.
    pub fn job(
        &self,
        plan: &Plan,
        PlannedSequence { scene, key }: &PlannedSequence,
    ) -> Result<MeasureSequence, PluginFailure> {
        let loaded = |kind, name: &Option<String>| {
            let is_it = |own: &&PlannedPlugin| own.kind == kind && Some(&own.name) == name.as_ref();
            plan.plugins().find(is_it).map(|own| own.loaded().cloned()).transpose()
        };
        let (method, planned) = (&key.method, &plan.scenes[*scene]);
        Ok(MeasureSequence {
            references: self.references[*scene].clone(),
            settings: planned.settings,
            plugin_set: PluginSet {
                sampler: loaded(PluginKind::Sampler, &method.sampler)?.expect("it was planned"),
                filter: loaded(PluginKind::Filter, &method.filter)?,
                pixel_kernel: plan.pixel_kernel.clone(),
                post: loaded(PluginKind::Post, &method.post)?,
                temporal: loaded(PluginKind::Temporal, &method.temporal)?,
                spp: key.spp,
            },
            frames: self.frames,
            frame_rate: planned.facts.frame_rate,
        })
    }
}

/// The temporal methods, and the line-up's post-processes unless the run has its own.
fn own_plugins(
    MotionSpec { temporals, is_lineup, .. }: &MotionSpec,
    plan: &Plan,
    catalogue: &Catalogue,
) -> Result<Vec<PlannedPlugin>> {
    let mut plugins = Vec::new();
    if *is_lineup && plan.posts.is_empty() {
        let names = lineup::POSTS.map(String::from);
        plugins.extend(planned_plugins(catalogue, PluginKind::Post, &names)?);
    }
    if *is_lineup || !temporals.is_empty() {
        plugins.extend(planned_plugins(catalogue, PluginKind::Temporal, temporals)?);
    }
    Ok(plugins)
}

/// Each with its count.
fn methods(motion: &MotionSpec, plan: &Plan) -> Vec<(Method, u32)> {
    let of = |kind| plan.plugins().filter(move |own| own.kind == kind).map(|own| &*own.name);
    let names = Names {
        samplers: of(PluginKind::Sampler).collect(),
        filters: of(PluginKind::Filter).collect(),
        posts: of(PluginKind::Post).collect(),
        temporals: of(PluginKind::Temporal).collect(),
    };
    if motion.is_lineup { names.lineup(&plan.spp) } else { names.combinations(&plan.spp) }
}

fn references_of(scene: &PlannedScene, plan: &Plan, truth_spp: Option<u32>) -> Result<References> {
    let (kind, usual) = match scene.ideal {
        Some(_) => (Reference::Ideal, IDEAL_SPP),
        None => (Reference::Truth, TRUTH_SPP),
    };
    let asked = usual * truth_spp.unwrap_or(truth::LEAST_SPP) / truth::LEAST_SPP;
    let spp = asked.max(REFERENCE_MARGIN * plan.spp.last().unwrap_or(&1)).min(limits::SPP);
    let (source, kernel) = ((&scene.source, scene.facts.sequence_hash), plan.pixel_kernel.as_ref());
    References::new(source, scene.settings, kind, kernel, spp)
}

/// One shard's sequences. Every shard that has part of a scene renders all its references, so a
/// scene is cut only as far as its sequences outweigh a shard's share.
fn share(
    by_scene: &[Vec<PlannedSequence>],
    references: &[References],
    shard: Shard,
) -> Vec<PlannedSequence> {
    let cost = |sequence: &PlannedSequence| SCORING_COST + f64::from(sequence.key.spp);
    let fair = by_scene.iter().flatten().map(cost).sum::<f64>() / f64::from(shard.count);
    let (mut batches, mut totals) = (Vec::new(), Vec::new());
    for (sequences, references) in by_scene.iter().zip(references) {
        let costs: Vec<_> = sequences.iter().map(cost).collect();
        let count = (costs.iter().sum::<f64>() / fair).round() as u32;
        for batch in shard::partition(count.clamp(1, shard.count), &costs) {
            totals.push(f64::from(references.spp) + batch.iter().map(|at| costs[*at]).sum::<f64>());
            batches.push(batch.into_iter().map(|at| &sequences[at]));
        }
    }
    let own = shard::select(shard, &totals).into_iter();
    own.flat_map(|batch| batches[batch].clone()).cloned().collect()
}
