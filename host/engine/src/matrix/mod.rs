//! A run: plan the cells, get their truth, render and score them, judge the plugins, and publish.

mod baseline;
mod boards;
mod cell;
mod contracts;
mod fault_isolator;
mod first_render;
mod inputs;
mod merge;
mod motion;
mod plan;
mod plugin_analysis;
mod plugin_verdicts;
pub(crate) mod publish;
mod shadow_maps;
mod spec;
mod target;
mod worker_counts;

use std::collections::BTreeMap;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::SystemTime;

use aalab_render::Footprints;
use aalab_results::{
    Cell, ImageFiles, Machine, Measured, Reading, Results, Run, SceneGroup, SceneRecord,
};
use aalab_scene::Integrator;
use aalab_store::{Cache, OutputFolder};
use aalab_worker::Worker;
use anyhow::{Context, Result};
use baseline::Baseline;
use boards::{Boards, RenderedCells};
pub(crate) use boards::{MeasureKeptMeans, MeasureKernel, MeasureMethod};
use cell::CellRecord;
pub(crate) use cell::RenderCell;
use fault_isolator::FaultIsolator;
pub use inputs::Inputs;
pub use merge::{merge, rebuild};
use motion::{MotionPlan, Sequences};
use plan::{Plan, Render};
pub(crate) use plugin_analysis::Analyse;
pub use publish::read;
use publish::{CACHE_VANISHED, copy_image, file_stem};
pub(crate) use shadow_maps::CompareShadows;
pub use spec::RunSpec;

use crate::Progress;
use crate::catalogue::Catalogue;
use crate::failure::{self, PluginFailure};
use crate::truth::pixel_classes::{ClassifyPixels, Shares};

pub const DEFAULT_SIZE: (u32, u32) = (400, 300);
const CELLS: &str = "cells";

/// What came of one [`Render`].
enum Finished {
    Scored {
        measured: Box<Measured>,
        reading: Box<Reading>,
        machine: Machine,
        was_cached: bool,
    },
    Unscored(PluginFailure),
    /// Its scene has no cells.
    Skipped,
}

/// What every step of a run works from.
struct Matrix<'a> {
    spec: &'a RunSpec,
    plan: Plan,
    isolator: FaultIsolator,
    output: OutputFolder,
    /// The most that may hold each scene at once.
    worker_counts: Vec<usize>,
}

/// A run whose report has been written.
pub struct FinishedRun {
    pub results: Results,
    /// How many cells were rendered, and how many came from the cache.
    pub rendered: usize,
    pub cached: usize,
    pub cached_sequences: usize,
}

pub fn run(spec: &RunSpec, progress: &dyn Progress) -> Result<FinishedRun> {
    let started = SystemTime::now();
    let catalogue = Catalogue::discover(&spec.plugin_folders, &spec.pool)?;
    let mut plan = Plan::new(spec, &catalogue)?;
    let motion = MotionPlan::new(spec, &mut plan, &catalogue)?;
    let header = header(spec, &plan, started);
    let frames = spec.motion.as_ref().map(|motion| motion.frames);
    let baseline = spec
        .baseline
        .as_deref()
        .map(|path| Baseline::load(path, &spec.out, &header, &plan, frames));
    let baseline = baseline.transpose()?;
    let output = publish::open(&spec.out)?;
    plugin_verdicts::check_contracts(&mut plan, spec, &catalogue, progress)?;
    let worker_counts = worker_counts::by_scene(&plan, &spec.pool);
    let matrix =
        Matrix { spec, isolator: FaultIsolator::new(&catalogue), plan, output, worker_counts };

    let (scenes, shares) = matrix.prepare_references(progress)?;
    let boards = Boards::new(&matrix, &shares, progress);
    let finished = matrix.render_all(&boards, progress)?;
    let play = |plan| Sequences { matrix: &matrix, plan, progress }.play();
    let played = motion.as_ref().map(play).transpose()?;
    let mut results = Results {
        run: header,
        plugins: plugin_verdicts::of_all(&matrix, &catalogue, progress)?,
        broken_libraries: catalogue.broken.clone(),
        sweeps: matrix.plan.sweeps(),
        shadow_maps: matrix.compare_shadows(progress)?,
        ..Results::default()
    };
    let (mut counts, mut renders) = ([0; 2], Vec::new());
    for (render, finished) in matrix.plan.renders.iter().zip(&finished) {
        let cells = matrix.cells(render, finished, &scenes[&render.scene]);
        let mut pair = None;
        if let Finished::Scored { reading, machine, was_cached, .. } = finished {
            pair = Some(&**reading);
            counts[usize::from(*was_cached)] +=
                cells.iter().filter(|cell| cell.measured.is_some()).count();
            if !results.run.machines.contains(machine) {
                results.run.machines.push(machine.clone());
            }
        }
        results.cells.extend(cells.iter().cloned());
        renders.push(RenderedCells { render: *render, cells, reading: pair });
    }
    results.scenes = scenes.into_values().collect();
    let cached_sequences = played.map_or(0, |played| played.add_to(&mut results));
    publish::settle(&mut results);
    boards.add_to(&mut results, &renders)?;
    results.regressions =
        baseline.map(|baseline| baseline.regressions(&results)).unwrap_or_default();

    publish::write(&results, matrix.output)?;
    let [rendered, cached] = counts;
    Ok(FinishedRun { results, rendered, cached, cached_sequences })
}

fn header(spec: &RunSpec, plan: &Plan, started: SystemTime) -> Run {
    let settings = plan.scenes[0].settings;
    let variable = |name| std::env::var(name).ok();
    let github = || {
        let (server, repository) = (variable("GITHUB_SERVER_URL")?, variable("GITHUB_REPOSITORY")?);
        Some(format!("{server}/{repository}/actions/runs/{}", variable("GITHUB_RUN_ID")?))
    };
    Run {
        version: env!("CARGO_PKG_VERSION").into(),
        id: plan.id.to_string(),
        shard: spec.shard,
        command: spec.command.clone(),
        started: started.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_secs(),
        ci_url: github().or_else(|| variable("CI_JOB_URL")),
        width: settings.width,
        height: settings.height,
        spp: plan.spp.clone(),
        seeds: spec.seeds,
        pixel_kernel: plan.pixel_kernel.as_ref().map_or("box".into(), ToString::to_string),
        footprints: match settings.footprints {
            Footprints::Differentials => "differentials".into(),
            Footprints::Cones => "cones".into(),
        },
        footprint_rule: settings.footprint_rule(),
        machines: Vec::new(),
        rank_by: spec.rank_by,
    }
}

impl Matrix<'_> {
    /// As [`aalab_worker::Pool::map`], for items that each open the scene that `scene_of` gives.
    fn map<Item: Send, Output: Send>(
        &self,
        items: Vec<Item>,
        scene_of: impl Fn(&Item) -> usize,
        work: impl Fn(&mut Worker, Item) -> Output + Sync,
    ) -> Vec<Output> {
        self.spec.pool.map_within(items, |item| self.worker_counts[scene_of(item)], work)
    }

    /// The scenes that this run or shard has cells of, by their place in the plan, and what the
    /// pixels show in those that have an ideal picture.
    fn prepare_references(
        &self,
        progress: &dyn Progress,
    ) -> Result<(BTreeMap<usize, SceneRecord>, BTreeMap<usize, Shares>)> {
        let mut indices: Vec<usize> = self.plan.renders.iter().map(|render| render.scene).collect();
        indices.dedup();
        let pool = &self.spec.pool;
        let mut worker = pool.worker();
        let mut shares = BTreeMap::new();
        let record = |index: usize| {
            let scene = &self.plan.scenes[index];
            let summary = match scene.truth.cached()? {
                Some(summary) => summary,
                None => {
                    if let Some(spp) = scene.truth.spp_to_render() {
                        log::info!("Rendering the ground truth of {} at {spp} spp", scene.name);
                    }
                    let limits = pool.limits(scene.facts.pixels(&scene.settings));
                    scene.truth.make(&mut worker, limits, progress)?
                }
            };
            let ideal = scene
                .ideal
                .as_ref()
                .map(|ideal| ideal.make(&mut worker, &scene.name, progress))
                .transpose()?;
            shares.extend(ideal.as_ref().map(|ideal| (index, ideal.shares)));
            let copy = |role, digest| -> Result<ImageFiles> {
                let image =
                    copy_image(&self.output, &file_stem(&[&scene.name, role]), "png", digest)?;
                Ok(ImageFiles { image: image.context(CACHE_VANISHED)?, ..ImageFiles::default() })
            };
            let record = SceneRecord {
                name: scene.name.clone(),
                description: scene.facts.description.clone(),
                hash: scene.hash.to_string(),
                group: match scene.settings.integrator {
                    Integrator::Whitted | Integrator::Direct => SceneGroup::Texture,
                    Integrator::Path | Integrator::Light2d => SceneGroup::Path,
                },
                textured: scene.facts.is_textured,
                minified_share: summary.minified_share,
                truth: copy("truth", summary.image)?,
                truth_spp: summary.spp,
                truth_noise: summary.noise,
                magnified_share: ideal.as_ref().map_or(0.0, |ideal| ideal.shares.magnified),
                ideal: ideal.map(|ideal| copy("ideal", ideal.image)).transpose()?,
            };
            Ok((index, record))
        };
        let scenes = indices.into_iter().map(record).collect::<Result<_>>()?;
        // Every shard must choose the same scenes for each board.
        for (index, scene) in self.plan.scenes.iter().enumerate() {
            if scene.ideal.is_some() && scene.facts.is_textured && !shares.contains_key(&index) {
                let job = ClassifyPixels(scene.source.clone(), scene.settings);
                shares.insert(index, failure::without_plugins(&mut worker, &job, "the renderer")?);
            }
        }
        Ok((scenes, shares))
    }

    fn render_all(&self, boards: &Boards, progress: &dyn Progress) -> Result<Vec<Finished>> {
        let renders = &self.plan.renders;
        let cells = renders.iter().map(|render| self.plan.filters_of(render).len()).sum();
        progress.begin("cells", cells);
        let is_abandoned = AtomicBool::new(false);
        let scene_of = |render: &&Render| render.scene;
        let finished = self.map(renders.iter().collect(), scene_of, |worker, render| {
            if is_abandoned.load(Relaxed) {
                return None;
            }
            if !self.plan.scenes[render.scene].has_cells {
                return Some(Ok(Finished::Skipped));
            }
            let finished = self.render(worker, render).and_then(|finished| {
                if let Finished::Scored { reading, was_cached: false, .. } = &finished {
                    boards.follow_cell(worker, *render, reading)?;
                }
                Ok(finished)
            });
            is_abandoned.fetch_or(finished.is_err(), Relaxed);
            progress.advance(self.plan.filters_of(render).len());
            Some(finished)
        });
        finished.into_iter().flatten().collect()
    }

    fn render(&self, worker: &mut Worker, render: &Render) -> Result<Finished> {
        let job = match self.plan.job(render, self.spec.seeds) {
            Ok(job) => job,
            Err(failure) => return Ok(Finished::Unscored(failure)),
        };
        let (cache, key, stem) = (Cache::shared()?, job.key(), self.plan.file_stem(render));
        let scored = |record: CellRecord, was_cached| -> Result<Option<Finished>> {
            let measured = record.publish(&self.output, &stem)?.map(Box::new);
            Ok(measured.map(|measured| Finished::Scored {
                measured,
                reading: Box::new(record.reading),
                machine: record.machine,
                was_cached,
            }))
        };
        if !self.spec.fresh
            && let Some(record) = cache.get(CELLS, key)
            && let Some(finished) = scored(record, true)?
        {
            return Ok(finished);
        }
        let scene = &self.plan.scenes[render.scene];
        let limits = self.spec.pool.limits(scene.facts.pixels(&scene.settings));
        match self.isolator.attempt(worker, &job, limits, &scene.name)? {
            Ok(record) => {
                cache.put(CELLS, key, &record)?;
                scored(record, false)?.context(CACHE_VANISHED)
            }
            Err(failure) => Ok(Finished::Unscored(failure)),
        }
    }

    /// The cells that share one render. Their verdicts are left to [`publish::settle`].
    fn cells(&self, render: &Render, finished: &Finished, scene: &SceneRecord) -> Vec<Cell> {
        let plan = &self.plan;
        let cell = |filter: &plan::PlannedPlugin| {
            let key = plan.key(render, filter);
            let command = (self.spec.cell_command)(&key, &plan.scenes[render.scene].argument);
            let mut cell = Cell { key, command, ..Cell::default() };
            match (filter.loaded().as_ref(), finished) {
                (Err(failure), _) | (_, Finished::Unscored(failure)) => {
                    cell.status = failure.status();
                    cell.reason = Some(failure.reason.clone());
                    cell.blamed = failure.blamed.clone();
                    cell.log = Some(failure.log.clone()).filter(|log| !log.is_empty());
                    cell.command = contracts::command(self, failure).unwrap_or(cell.command);
                }
                (_, Finished::Skipped) => unreachable!("no filter's cell shows it"),
                (_, Finished::Scored { measured, .. }) => {
                    cell.measured =
                        Some(Measured { truth: scene.truth.image.clone(), ..(**measured).clone() });
                }
            }
            cell
        };
        plan.filters_of(render).iter().map(cell).collect()
    }
}
