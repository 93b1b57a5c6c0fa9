//! The sequences of a run with `--frames`: their references, their jobs and their files.

mod lineup;
mod plan;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use aalab_results::{
    CellKey, Machine, MeasuredSequence, Motion, MovingScene, Results, Sequence, SequenceKey,
};
use aalab_store::Cache;
use aalab_worker::{Worker, platform};
use anyhow::{Context, Result};
pub(super) use plan::MotionPlan;
use plan::PlannedSequence;

use super::plan::PlannedScene;
use super::publish::{copy_image, file_stem};
use super::{Matrix, contracts};
use crate::Progress;
use crate::catalogue::PluginRef;
use crate::failure::{self, PluginFailure};
use crate::sequence::{ReferenceRecord, RenderReference, SequenceRecord, WARM_UP};
use crate::truth::CACHE_VANISHED;

const SEQUENCES: &str = "sequences";

/// A sequence's job holds pictures that come to this many times what a cell's does.
const MEMORY_FACTOR: u64 = 4;

/// A run's sequences, with their files in the report.
#[derive(Default)]
pub(super) struct Played {
    motion: Motion,
    machines: Vec<Machine>,
    cached: usize,
}

impl Played {
    /// Gives how many of the sequences came from the cache.
    pub fn add_to(self, results: &mut Results) -> usize {
        results.motion = Some(self.motion);
        results.run.machines.extend(self.machines);
        self.cached
    }
}

/// A measured sequence, where it was timed, and whether it came from the cache.
type Outcome = Result<(MeasuredSequence, Machine, bool), PluginFailure>;

pub(super) struct Sequences<'a> {
    pub matrix: &'a Matrix<'a>,
    pub plan: &'a MotionPlan,
    pub progress: &'a dyn Progress,
}

impl Sequences<'_> {
    pub fn play(&self) -> Result<Played> {
        let (frames, scenes) = (self.plan.frames, self.prepare_references()?);
        let motion = Motion { frames, warm_up: WARM_UP, scenes, sequences: Vec::new() };
        let mut played = Played { motion, ..Played::default() };
        let planned = &self.plan.sequences;
        let outcomes = self.each(
            "sequences",
            planned,
            |own| own.scene,
            |worker, own| self.measure(worker, own),
        )?;
        for (planned, outcome) in planned.iter().zip(outcomes) {
            let (key, command) = (planned.key.clone(), self.command(planned));
            let mut sequence = Sequence { key, command, ..Sequence::default() };
            match outcome {
                Ok((mut measured, machine, was_cached)) => {
                    measured.reading.on_scene.command = Some(sequence.command.clone());
                    sequence.measured = Some(measured);
                    played.machines.push(machine);
                    played.cached += usize::from(was_cached);
                }
                Err(failure) => {
                    let check = contracts::command(self.matrix, &failure);
                    sequence.command = check.unwrap_or(sequence.command);
                    sequence.status = failure.status();
                    (sequence.reason, sequence.blamed) = (Some(failure.reason), failure.blamed);
                    sequence.log = Some(failure.log).filter(|log| !log.is_empty());
                }
            }
            played.motion.sequences.push(sequence);
        }
        Ok(played)
    }

    /// Works through the items on all workers, and starts none after an error that ends the run.
    fn each<Item: Sync, Output: Send>(
        &self,
        what: &'static str,
        items: &[Item],
        scene_of: fn(&Item) -> usize,
        work: impl Fn(&mut Worker, &Item) -> Result<Output> + Sync,
    ) -> Result<Vec<Output>> {
        self.progress.begin(what, items.len());
        let is_abandoned = AtomicBool::new(false);
        let scene_of = |item: &&Item| scene_of(item);
        let outputs = self.matrix.map(items.iter().collect(), scene_of, |worker, item| {
            let output = (!is_abandoned.load(Relaxed)).then(|| work(worker, item))?;
            is_abandoned.fetch_or(output.is_err(), Relaxed);
            self.progress.advance(1);
            Some(output)
        });
        outputs.into_iter().flatten().collect()
    }

    /// The scenes that this run or shard has sequences of.
    fn prepare_references(&self) -> Result<Vec<MovingScene>> {
        let scenes: BTreeSet<_> = self.plan.sequences.iter().map(|own| own.scene).collect();
        let frames_of = |scene| (0..self.plan.frames).map(move |frame| (scene, frame));
        let frames: Vec<_> = scenes.into_iter().flat_map(frames_of).collect();
        let records = self.each(
            "reference frames",
            &frames,
            |frame| frame.0,
            |worker, &(scene, frame)| self.reference(worker, scene, frame),
        )?;
        let mut scenes = BTreeMap::new();
        for ((index, frame), record) in frames.into_iter().zip(records) {
            let scene = &self.matrix.plan.scenes[index];
            let moving = scenes.entry(index).or_insert_with(|| MovingScene {
                name: scene.name.clone(),
                hash: scene.hash_in_motion(),
                frame_rate: scene.facts.frame_rate,
                textured: scene.facts.is_textured,
                reference: self.plan.references[index].kind,
                reference_spp: record.spp,
                reference_noise: record.noise,
                images: Vec::new(),
            });
            let stem = file_stem(&[&scene.name, "reference", &format!("{frame:04}")]);
            let path = copy_image(&self.matrix.output, &stem, "png", record.image)?;
            moving.images.push(path.context(CACHE_VANISHED)?);
        }
        Ok(scenes.into_values().collect())
    }

    fn reference(&self, worker: &mut Worker, scene: usize, frame: u32) -> Result<ReferenceRecord> {
        let (references, scene) = (&self.plan.references[scene], &self.matrix.plan.scenes[scene]);
        if let Some(record) = references.cached(frame)? {
            return Ok(record);
        }
        let job = RenderReference { references: references.clone(), frame };
        let made = match references.pixel_kernel.as_ref().map(PluginRef::subject) {
            Some(kernel) => failure::require(worker, &job, self.limits(scene), &kernel),
            None => failure::without_plugins(worker, &job, "the renderer"),
        };
        made.with_context(|| format!("no reference for frame {frame} of {}", scene.name))
    }

    fn limits(&self, scene: &PlannedScene) -> aalab_worker::Limits {
        self.matrix.spec.pool.limits(MEMORY_FACTOR * scene.facts.pixels(&scene.settings))
    }

    /// The outer error is one that ends the run.
    fn measure(&self, worker: &mut Worker, planned: &PlannedSequence) -> Result<Outcome> {
        let Matrix { spec, plan, isolator, .. } = self.matrix;
        let job = match self.plan.job(plan, planned) {
            Ok(job) => job,
            Err(failure) => return Ok(Err(failure)),
        };
        let (cache, key, scene) = (Cache::shared()?, job.key(), &plan.scenes[planned.scene]);
        if !spec.fresh
            && let Some(record) = cache.get::<SequenceRecord>(SEQUENCES, key)
            && let Some(measured) = self.publish(&planned.key, &record)?
        {
            return Ok(Ok((measured, record.machine, true)));
        }
        Ok(match isolator.attempt(worker, &job, self.limits(scene), &scene.name)? {
            Ok(record) => {
                cache.put(SEQUENCES, key, &record)?;
                let measured = self.publish(&planned.key, &record)?.context(CACHE_VANISHED)?;
                Ok((measured, record.machine, false))
            }
            Err(failure) => Err(failure),
        })
    }

    /// Puts a sequence's files into the report and fills in their paths. `None` if one is lost.
    fn publish(
        &self,
        SequenceKey { scene, method, spp }: &SequenceKey,
        record: &SequenceRecord,
    ) -> Result<Option<MeasuredSequence>> {
        let names = [&**scene].into_iter().chain(method.plugins().map(|(_, name)| name));
        let stem = file_stem(&names.collect::<Vec<_>>());
        let copy = |role: &str, digest| {
            copy_image(&self.matrix.output, &format!("{stem}_{spp}spp_{role}"), "png", digest)
        };
        let frames = record.images.iter().enumerate();
        let images = frames.map(|(frame, digest)| copy(&format!("{frame:04}"), *digest));
        let images = images.collect::<Result<Option<Vec<_>>>>()?;
        Ok(images.zip(copy("flicker", record.flicker_map)?).map(|(images, flicker_map)| {
            let mut measured = MeasuredSequence { images, flicker_map, ..record.measured.clone() };
            measured.reading.on_scene.image =
                Some(measured.images[measured.images.len() / 2].clone());
            measured
        }))
    }

    /// The command of the cell with these plugins, and the flags that make it move.
    fn command(&self, PlannedSequence { scene, key }: &PlannedSequence) -> String {
        let (Matrix { spec, plan, .. }, method) = (self.matrix, key.method.clone());
        let cell = CellKey {
            scene: key.scene.clone(),
            sampler: method.sampler.unwrap_or_default(),
            filter: method.filter.unwrap_or_else(|| plan.filters[0].name.clone()),
            post: method.post,
            spp: key.spp,
        };
        let still = (spec.cell_command)(&cell, &plan.scenes[*scene].argument);
        let temporal = method
            .temporal
            .map(|name| format!(" --temporal {} --warm-up {WARM_UP}", platform::quote(&name)));
        let (temporal, frames) = (temporal.unwrap_or_default(), self.plan.frames);
        format!("{still}{temporal} --frames {frames} --out frames")
    }
}
