//! The measurements behind the boards. `docs/ranking.md` states the method.

mod coverage;
mod filter_detail;
mod kept_means;
mod kernel;
mod method;
mod tasks;

use std::collections::{BTreeMap, HashMap};
use std::sync::Mutex;

use aalab_render::Settings;
use aalab_results::{
    BoardId, Cell, CellKey, KeptMeans, Measurement, Measurements, Method, Reading, Results, Split,
    Yardstick,
};
use aalab_store::{Cache, Digest};
use aalab_worker::{Job, Worker};
use anyhow::{Context, Result};
use coverage::Coverage;
pub(crate) use kept_means::MeasureKeptMeans;
pub(crate) use kernel::MeasureKernel;
pub(crate) use method::MeasureMethod;
use method::{Purpose, Readings};
use tasks::{Planner, Plugins, Task, Work};

use super::Matrix;
use super::plan::{PlannedPlugin, Render};
use super::publish::{CACHE_VANISHED, copy_image, file_stem};
use crate::Progress;
use crate::failure::{self, FailureKind, JobResult, PluginFailure};
use crate::plugin_set::PluginSet;
use crate::truth::IMAGES;
use crate::truth::pixel_classes::Shares;

const READINGS: &str = "readings";

/// This many of the best pairs at equal rays get their error split, and the best at equal time.
const SPLIT_PAIRS: usize = 1;

/// A board's job holds pictures that come to this many times what a cell's does.
const MEMORY_FACTOR: u64 = 4;

/// The readings of a task, or why there are none.
type Outcome = Result<Readings, String>;

/// One of the run's renders: its cells, and its reading as a pair.
pub(super) struct RenderedCells<'a> {
    pub render: Render,
    pub cells: Vec<Cell>,
    pub reading: Option<&'a Reading>,
}

pub(super) struct Boards<'a> {
    matrix: &'a Matrix<'a>,
    coverage: Coverage,
    progress: &'a dyn Progress,
    /// Plugins that are not to be run again, each with what it did.
    barred: Mutex<BTreeMap<String, String>>,
    /// By the key of their job, so that none runs twice.
    outcomes: Mutex<HashMap<Digest, Outcome>>,
}

impl<'a> Boards<'a> {
    pub fn new(
        matrix: &'a Matrix<'a>,
        shares: &BTreeMap<usize, Shares>,
        progress: &'a dyn Progress,
    ) -> Self {
        let coverage = Coverage::new(&matrix.plan, shares, matrix.spec.split_scenes);
        Self { matrix, coverage, progress, barred: Mutex::default(), outcomes: Mutex::default() }
    }

    /// Runs the tasks that have the plugins of a cell which this worker has just rendered. They find
    /// its picture and its prepared textures still there. [`Self::add_to`] takes their outcomes.
    pub fn follow_cell(
        &self,
        worker: &mut Worker,
        render: Render,
        reading: &Reading,
    ) -> Result<()> {
        let (planner, plan) = (self.planner(render), &self.matrix.plan);
        // Another shard may have the sampler's task.
        let sampler = planner.sampler_from_cell().filter(|_| self.matrix.spec.shard.is_none());
        let method = plan.key(&render, &plan.filters_of(&render)[0]).method();
        let tasks = sampler.into_iter().chain(planner.lowered_pair(method, reading));
        for task in tasks.filter_map(|task| self.wanted(task)) {
            let _ = self.run(worker, &task)?;
        }
        Ok(())
    }

    /// Gives the results their boards or, in a shard, its part of the measurements.
    pub fn add_to(&self, results: &mut Results, renders: &[RenderedCells]) -> Result<()> {
        let cells = renders.iter().flat_map(|render| &render.cells);
        let blamed =
            cells.filter_map(|cell| Some((cell.blamed.clone()?, cell.status.as_str().to_owned())));
        self.barred.lock().expect("nothing panics under this lock").extend(blamed);
        let mut measurements = self.measure(renders, &mut results.kept_means)?;
        if results.run.shard.is_some() {
            results.measurements = Some(measurements);
            return Ok(());
        }
        results.boards = aalab_report::ranking::boards(results, &measurements);
        self.split_best_pairs(results, renders, &mut measurements.entrants)?;
        results.boards = aalab_report::ranking::boards(results, &measurements);
        Ok(())
    }

    fn planner(&self, render: Render) -> Planner<'_> {
        Planner { plan: &self.matrix.plan, render, coverage: &self.coverage }
    }

    fn is_wanted(&self, id: BoardId) -> bool {
        let wanted = &self.matrix.spec.boards;
        id == BoardId::Pairs || wanted.is_empty() || wanted.contains(&id)
    }

    /// The task with only the boards that were asked for, if it serves any.
    fn wanted<'t>(&self, mut task: Task<'t>) -> Option<Task<'t>> {
        task.boards.retain(|(id, _)| self.is_wanted(*id));
        let serves = match task.work {
            Work::KeptMeans(_) => self.is_wanted(BoardId::Filters),
            _ => !task.boards.is_empty(),
        };
        serves.then_some(task)
    }

    fn measure(
        &self,
        renders: &[RenderedCells],
        kept_means: &mut Vec<KeptMeans>,
    ) -> Result<Measurements> {
        let (mut all, mut tasks) = (Measurements::default(), Vec::new());
        for RenderedCells { render, cells, reading } in renders {
            let planner = self.planner(*render);
            tasks.extend(planner.tasks());
            if self.coverage.counts(BoardId::Pairs, render.scene) {
                all.entrants.extend(cells.iter().map(|cell| as_pair(cell, *reading)));
                let finished = cells.iter().filter(|cell| cell.measured.is_some());
                tasks.extend(
                    finished
                        .filter_map(|cell| planner.lowered_pair(cell.key.method(), (*reading)?)),
                );
            }
        }
        if self.is_wanted(BoardId::Filters) {
            self.coverage.explain_missing_filters(&self.matrix.plan);
        }
        let tasks = tasks.into_iter().filter_map(|task| self.wanted(task)).collect();
        for (task, outcome) in self.run_all("board renders", tasks)? {
            let scene = &self.matrix.plan.scenes[task.scene].name;
            if let (Ok(Readings { coverage, highlight, .. }), Some(filter)) =
                (&outcome, &task.method.filter)
                && coverage.or(*highlight).is_some()
            {
                let (scene, filter) = (scene.clone(), filter.clone());
                kept_means.push(KeptMeans {
                    scene,
                    filter,
                    coverage: *coverage,
                    highlight: *highlight,
                });
            }
            let outcome = outcome.map(|found| found.readings);
            if let Work::Render { purpose: Purpose::Yardstick, spp, .. } = task.work {
                all.yardsticks.extend(outcome.into_iter().flatten().map(|reading| Yardstick {
                    scene: scene.clone(),
                    spp,
                    render_s: reading.on_scene.render_s,
                    machine: reading.machine,
                }));
                continue;
            }
            all.entrants.extend(task.boards.iter().enumerate().map(|(index, (board, _))| {
                Measurement {
                    board: *board,
                    scene: scene.clone(),
                    method: task.method.clone(),
                    spp: task.run_spp,
                    reading: outcome
                        .as_ref()
                        .map(|readings| readings[index].clone())
                        .map_err(String::clone),
                }
            }));
        }
        Ok(all)
    }

    /// A pair keeps the error of its cell, by which it was ranked, and takes the parts' proportions.
    fn split_best_pairs(
        &self,
        results: &Results,
        renders: &[RenderedCells],
        entrants: &mut [Measurement],
    ) -> Result<()> {
        let mut tasks = Vec::new();
        for board in results.boards.iter().filter(|board| board.id == BoardId::Pairs) {
            let in_time = board.equal_time.iter().flat_map(|board| board.entries.first());
            for entry in board.entries.iter().take(SPLIT_PAIRS).chain(in_time) {
                for (scene, on_scene) in board.scenes.iter().zip(&entry.scenes) {
                    let is_own = |cell: &&Cell| {
                        let filter = entry.method.filter.clone().or(Some(cell.key.filter.clone()));
                        cell.key.scene == *scene
                            && cell.key.method() == Method { filter, ..entry.method.clone() }
                    };
                    let found = renders.iter().find_map(|render| {
                        let finished = render.cells.iter().filter(|cell| cell.measured.is_some());
                        finished.clone().find(is_own).map(|cell| (render.render, cell.key.method()))
                    });
                    tasks.extend(found.map(|(render, method)| {
                        self.planner(render).pair(method, on_scene.spp, Purpose::AsAsked)
                    }));
                }
            }
        }
        tasks.retain(|task| task.is_split);
        for (task, outcome) in self.run_all("best pairs", tasks)? {
            let outcome = outcome.map(|found| found.readings);
            let Ok([Reading { on_scene: split, is_fixed: was_fixed, .. }]) = outcome.as_deref()
            else {
                continue;
            };
            let scene = &self.matrix.plan.scenes[task.scene].name;
            let own = entrants.iter_mut().filter(|entrant| {
                entrant.board == BoardId::Pairs
                    && entrant.scene == *scene
                    && entrant.method == task.method
            });
            for Reading { on_scene, is_fixed, .. } in own.flat_map(|entrant| &mut entrant.reading) {
                if on_scene.spp == split.spp {
                    let error = on_scene.figures.error;
                    *is_fixed = *was_fixed;
                    on_scene.figures.split =
                        split.figures.split.map(|split| Split::of(error, split.squares()));
                }
            }
        }
        Ok(())
    }

    fn run_all<'t>(
        &self,
        title: &'static str,
        mut tasks: Vec<Task<'t>>,
    ) -> Result<Vec<(Task<'t>, Outcome)>> {
        tasks.sort_by_cached_key(Task::place);
        self.progress.begin(title, tasks.len());
        let scene_of = |task: &Task| task.scene;
        let outcomes = self.matrix.map(tasks, scene_of, |worker, task| {
            let outcome = self.run(worker, &task)?;
            self.progress.advance(1);
            Ok((task, outcome))
        });
        outcomes.into_iter().collect()
    }

    fn run(&self, worker: &mut Worker, task: &Task) -> Result<Outcome> {
        let (plan, scene) = (&self.matrix.plan, &self.matrix.plan.scenes[task.scene]);
        let shadow_maps = scene.settings.shadow_maps.filter(|_| !task.needs_shadow_rays());
        let settings = Settings { shadow_maps, ..scene.settings };
        let (source, target) = (scene.source.clone(), scene.target());
        let found = match task.work {
            Work::Kernel(kernel) => match self.usable(kernel) {
                Ok(kernel) => {
                    let job = MeasureKernel { source, settings, target, kernel };
                    self.attempt(worker, task, job.key(), &job)?
                }
                Err(cause) => Err(cause),
            },
            Work::KeptMeans(plugins) => match self.plugin_set(plugins, 1) {
                Ok(plugin_set) => {
                    let job = MeasureKeptMeans { source, settings, target, plugin_set };
                    self.attempt(worker, task, job.key(), &job)?
                }
                Err(cause) => Err(cause),
            },
            Work::Render { plugins, spp, purpose } => match self.plugin_set(plugins, spp) {
                Ok(plugin_set) => {
                    let pixels = task.boards.iter().map(|(_, pixels)| *pixels).collect();
                    let job = MeasureMethod {
                        source,
                        settings,
                        target,
                        plugin_set,
                        pixels,
                        purpose,
                        is_split: task.is_split,
                    };
                    self.attempt(worker, task, job.key(), &job)?
                }
                Err(cause) => Err(cause),
            },
        };
        let Ok(mut found) = found else { return Ok(found) };
        // A pair has its cell's picture, unless its count was lowered.
        let is_lowered = matches!(task.work, Work::Render { purpose: Purpose::Lowered(_), .. });
        let Some(image) = found.image.filter(|_| is_lowered || task.boards[0].0 != BoardId::Pairs)
        else {
            return Ok(Ok(found));
        };
        // The name is that of a cell with these plugins, so that one picture is stored once.
        let (stem, command) = match task.work {
            Work::Kernel(kernel) => (file_stem(&[&scene.name, &kernel.name, "converged"]), None),
            Work::Render { plugins, .. } | Work::KeptMeans(plugins) => {
                let Plugins { sampler, filter, post, has_pixel_kernel } = plugins;
                let spp = found.readings[0].on_scene.spp;
                let key = CellKey {
                    scene: scene.name.clone(),
                    sampler: sampler.name.clone(),
                    filter: filter.unwrap_or(&plan.filters[0]).name.clone(),
                    post: post.map(|post| post.name.clone()),
                    spp,
                };
                let is_as_cell = has_pixel_kernel || plan.pixel_kernel.is_none();
                let command = (is_as_cell && settings == scene.settings)
                    .then(|| (self.matrix.spec.cell_command)(&key, &scene.argument));
                (scene.file_stem([Some(sampler), filter, post], spp), command)
            }
        };
        let path = copy_image(&self.matrix.output, &stem, "png", image)?.context(CACHE_VANISHED)?;
        for Reading { on_scene, .. } in &mut found.readings {
            (on_scene.image, on_scene.command) = (Some(path.clone()), command.clone());
        }
        Ok(Ok(found))
    }

    fn plugin_set(&self, plugins: Plugins, spp: u32) -> Result<PluginSet, String> {
        Ok(PluginSet {
            sampler: self.usable(plugins.sampler)?,
            filter: plugins.filter.map(|filter| self.usable(filter)).transpose()?,
            pixel_kernel: self
                .matrix
                .plan
                .pixel_kernel
                .clone()
                .filter(|_| plugins.has_pixel_kernel),
            temporal: None,
            post: plugins.post.map(|post| self.usable(post)).transpose()?,
            spp,
        })
    }

    fn usable(&self, plugin: &PlannedPlugin) -> Result<crate::catalogue::PluginRef, String> {
        match self.barred.lock().expect("nothing panics under this lock").get(&plugin.name) {
            Some(cause) => Err(cause.clone()),
            None => {
                plugin.loaded().cloned().map_err(|failure| failure.status().as_str().to_owned())
            }
        }
    }

    /// A job's readings, from the cache if it has them and their picture.
    fn attempt(
        &self,
        worker: &mut Worker,
        task: &Task,
        key: Digest,
        job: &impl Job<Output = JobResult<Readings>>,
    ) -> Result<Result<Readings, String>> {
        let (cache, Matrix { spec, plan, .. }) = (Cache::shared()?, self.matrix);
        let is_whole = |found: &Readings| {
            found.image.is_none_or(|image| cache.get_file(IMAGES, "png", image).is_some())
        };
        let outcomes = || self.outcomes.lock().expect("nothing panics under this lock");
        if let Some(outcome) = outcomes().get(&key) {
            return Ok(outcome.clone());
        }
        if let Some(found) = cache.get(READINGS, key).filter(|found| !spec.fresh && is_whole(found))
        {
            return Ok(Ok(found));
        }
        let scene = &plan.scenes[task.scene];
        let limits = spec.pool.limits(MEMORY_FACTOR * scene.facts.pixels(&scene.settings));
        let outcome = match failure::attempt_twice(worker, job, limits)? {
            Ok(found) => cache.put(READINGS, key, &found).map(|()| Ok(found))?,
            Err(failure) => Err(self.note(task, &scene.name, &failure)),
        };
        outcomes().insert(key, outcome.clone());
        Ok(outcome)
    }

    /// Tells of a failure, and gives the word for it.
    fn note(&self, task: &Task, scene: &str, failure: &PluginFailure) -> String {
        let status = failure.status();
        if status.is_fault() && task.method != Method::default() {
            log::warn!(
                "{} is not ranked, since on {scene} a render for a board failed: {}",
                task.method,
                failure.reason
            );
        }
        // Meeting a hang again would take seconds on each scene.
        if matches!(failure.kind, FailureKind::Timeout | FailureKind::Memory) {
            let mut barred = self.barred.lock().expect("nothing panics under this lock");
            barred.insert(task.method.to_string(), status.as_str().to_owned());
        }
        status.as_str().to_owned()
    }
}

/// A cell as an entrant on the board of pairs.
fn as_pair(cell: &Cell, reading: Option<&Reading>) -> Measurement {
    let reading = cell.measured.as_ref().zip(reading).map(|(measured, reading)| {
        let mut reading = reading.clone();
        reading.on_scene.image = Some(measured.image.clone());
        reading
    });
    Measurement {
        board: BoardId::Pairs,
        scene: cell.key.scene.clone(),
        method: cell.key.method(),
        spp: Some(cell.key.spp),
        reading: reading.ok_or_else(|| cell.status.as_str().to_owned()),
    }
}
