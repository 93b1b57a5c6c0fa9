//! One method in the window: what it shows, and what it renders next.

use std::time::{Duration, Instant};

use aalab_worker::{Pool, Worker};
use tempfile::TempPath;

use super::job::{Drawn, RenderStep, Shot, Sight, Step};
use super::lineup::{Choice, Lineup};
use super::renderer::{Refusal, Renderer};
use crate::loaded_scene::{SceneFacts, SceneSource};
use crate::plugin_set::PluginSet;

/// How long one side waits for the other, so that both show the same moment.
const PATIENCE: Duration = Duration::from_millis(500);
/// How long a job may keep other plugins waiting, before its worker is taken to hang.
const HANG: Duration = Duration::from_secs(3);
/// The frames that a temporal method gathers once the camera is still.
const SETTLING_FRAMES: u32 = 32;

/// What all renders of one window have in common.
pub struct Stage {
    pub source: SceneSource,
    pub facts: SceneFacts,
    pub pool: Pool,
    pub spp: u32,
}

impl Stage {
    /// With one thread, so that it can be copied for each plugin. The last copy starts the others.
    pub fn worker(pool: &Pool) -> Worker {
        pool.worker_with(1)
    }
}

/// A step that is being rendered.
struct Pending {
    shot: Shot,
    step: Step,
    since: Instant,
    /// When another shot was first wanted, and when other plugins were.
    outdated: Option<Instant>,
    replaced: Option<Instant>,
    /// Dropping it calls the step off.
    ticket: Option<TempPath>,
}

/// A step that has been rendered.
pub struct Done {
    pub shot: Shot,
    pub step: Step,
    pub drawn: Drawn,
    /// Whether a finer step was refused.
    is_last: bool,
}

struct Failure {
    reason: String,
    /// Those that failed, if they could be found.
    plugin_set: Option<Box<PluginSet>>,
}

pub struct Side {
    pub choice: Choice,
    pub shows_mip_levels: bool,
    pub shown: Option<Done>,
    /// The plugins, unless they give no picture.
    plugin_set: Result<PluginSet, Failure>,
    renderer: Renderer,
    pending: Option<Pending>,
    /// A picture that waits for the other side's.
    arrived: Option<Done>,
}

impl Side {
    pub fn new(choice: Choice, worker: Worker, lineup: &Lineup, stage: &Stage) -> Self {
        let mut side = Self {
            choice,
            shows_mip_levels: false,
            shown: None,
            plugin_set: Err(Failure { reason: String::new(), plugin_set: None }),
            renderer: Renderer::start(worker),
            pending: None,
            arrived: None,
        };
        side.take_plugins(lineup, stage);
        side
    }

    /// Takes the chosen plugins as they now are, and says whether they are new. Those that have failed
    /// are not run again as they were.
    pub fn take_plugins(&mut self, lineup: &Lineup, stage: &Stage) -> bool {
        let known = self.plugin_set.as_ref().map_or_else(|old| old.plugin_set.as_deref(), Some);
        match lineup.plugin_set(&self.choice, stage.spp) {
            Ok(found) if known == Some(&found) => false,
            Ok(found) => {
                self.plugin_set = Ok(found);
                true
            }
            Err(error) => {
                self.fail(format!("{error:#}"), None);
                false
            }
        }
    }

    /// Runs failed plugins again.
    pub fn retry(&mut self) {
        if let Some(failed) = self.plugin_set.as_mut().err().and_then(|old| old.plugin_set.take()) {
            self.plugin_set = Ok(*failed);
        }
    }

    fn fail(&mut self, reason: String, plugin_set: Option<PluginSet>) {
        if self.failure() != Some(&reason) {
            log::warn!("{reason}");
        }
        self.plugin_set = Err(Failure { reason, plugin_set: plugin_set.map(Box::new) });
        (self.shown, self.arrived) = (None, None);
    }

    pub fn failure(&self) -> Option<&String> {
        self.plugin_set.as_ref().err().map(|failure| &failure.reason)
    }

    fn runs(&self, shot: &Shot) -> bool {
        self.plugin_set.as_ref().is_ok_and(|own| *own == shot.plugin_set)
    }

    /// What it should show, unless it has failed.
    pub fn shot(&self, sight: Sight, still_spp: u32) -> Option<Shot> {
        let (plugin_set, shows_mip_levels) =
            (self.plugin_set.as_ref().ok()?.clone(), self.shows_mip_levels);
        Some(Shot { sight, plugin_set, still_spp, shows_mip_levels })
    }

    /// Takes the worker's answer, if there is one, and stops work that is no longer `wanted`.
    pub fn collect(&mut self, wanted: Option<&Shot>, stage: &Stage) {
        let Some(mut pending) = self.pending.take() else { return };
        let is_current = self.runs(&pending.shot);
        match self.renderer.answer() {
            Some(_) if !is_current => {}
            Some(Ok(drawn)) => {
                let Pending { shot, step, .. } = pending;
                self.arrived = Some(Done { shot, step, drawn, is_last: false });
            }
            Some(Err(Refusal { is_harmless: true, .. })) if pending.step.spp > stage.spp => {
                let was_declined = pending.outdated.is_none();
                self.shown.iter_mut().for_each(|shown| shown.is_last = was_declined);
            }
            Some(Err(Refusal { reason, .. })) => self.fail(reason, Some(pending.shot.plugin_set)),
            None => {
                if wanted != Some(&pending.shot) {
                    pending.outdated.get_or_insert_with(Instant::now);
                    pending.ticket = None;
                }
                pending.replaced =
                    (!is_current).then(|| pending.replaced.unwrap_or(Instant::now()));
                if pending.replaced.is_some_and(|since| since.elapsed() > HANG) {
                    self.renderer = Renderer::start(Stage::worker(&stage.pool));
                } else {
                    self.pending = Some(pending);
                }
            }
        }
    }

    /// Whether the other side should wait for this one.
    pub fn is_awaited(&self) -> bool {
        let since = self.pending.as_ref().and_then(|pending| match pending.step.number {
            0 => Some(pending.since),
            _ => pending.outdated,
        });
        since.is_some_and(|since| since.elapsed() < PATIENCE)
    }

    /// Shows the picture that has arrived, and gives its step.
    pub fn present(&mut self) -> Option<Step> {
        self.shown = Some(self.arrived.take()?);
        self.shown.as_ref().map(|shown| shown.step)
    }

    /// Starts the next step of `wanted` if the worker is free. Only a still picture is refined.
    pub fn advance(&mut self, wanted: Shot, is_still: bool, stage: &Stage) -> Option<Step> {
        let step = match &self.shown {
            _ if self.pending.is_some() => None,
            Some(shown) if shown.shot == wanted => {
                shown.next_step().filter(|step| is_still || step.spp == stage.spp)
            }
            _ => Some(Step { number: 0, spp: stage.spp }),
        }?;
        // Without a ticket it is still rendered, and only cannot be called off.
        let ticket = (step.spp > stage.spp).then(|| tempfile::NamedTempFile::with_prefix("aalab-"));
        let ticket = ticket.and_then(Result::ok).map(|file| file.into_temp_path());
        let job = RenderStep {
            source: stage.source.clone(),
            threads: stage.pool.threads(),
            shot: wanted.clone(),
            step,
            ticket: ticket.as_deref().map(Into::into),
        };
        self.renderer.send(job, stage.pool.limits(stage.facts.pixels(&wanted.sight.settings)));
        let since = Instant::now();
        self.pending =
            Some(Pending { shot: wanted, step, since, outdated: None, replaced: None, ticket });
        Some(step)
    }

    pub fn is_busy(&self) -> bool {
        self.pending.is_some()
    }

    /// Whether the picture is that of the plugins named beside it.
    pub fn is_current(&self) -> bool {
        self.shown.as_ref().is_some_and(|shown| self.runs(&shown.shot))
    }

    /// The whole seconds that the step under way has taken.
    pub fn busy_seconds(&self) -> u64 {
        self.pending.as_ref().map_or(0, |pending| pending.since.elapsed().as_secs())
    }
}

impl Done {
    fn next_step(&self) -> Option<Step> {
        let Self { shot, step, drawn, is_last } = self;
        let spp = match shot.plugin_set.temporal {
            _ if *is_last || shot.shows_mip_levels => None,
            Some(_) => (step.number < SETTLING_FRAMES).then_some(step.spp),
            None => finer_count(step.spp, drawn.real_spp, shot.still_spp),
        };
        spp.map(|spp| Step { number: step.number + 1, spp })
    }
}

/// The count after one that was `asked` for and came out as `real`. Each step starts anew, since most
/// patterns are made for one count. With four times the rays, that costs a third more in all.
fn finer_count(asked: u32, real: u32, most: u32) -> Option<u32> {
    let counts = std::iter::successors(Some(asked), |&spp| (spp < most).then(|| most.min(4 * spp)));
    // A sampler that gave less than was asked has reached its own limit.
    counts.skip(1).find(|&spp| spp > real).filter(|_| real >= asked)
}

#[test]
fn a_still_picture_is_refined_up_to_the_limit_or_the_samplers_own() {
    let steps = |real: fn(u32) -> u32, most| {
        Vec::from_iter(std::iter::successors(Some(1), |&spp| finer_count(spp, real(spp), most)))
    };
    assert_eq!(steps(|spp| spp, 64), [1, 4, 16, 64]);
    assert_eq!(steps(|spp| spp, 20), [1, 4, 16, 20]);
    assert_eq!(steps(|spp| spp, 1), [1]);
    assert_eq!(steps(|spp| spp.max(5), 64), [1, 16, 64]);
    assert_eq!(steps(|spp| spp.min(8), 1024), [1, 4, 16]);
}
