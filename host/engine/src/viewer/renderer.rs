//! A worker behind a thread of its own, so that the window never waits for a plugin.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{self, Receiver, Sender};

use aalab_worker::{Limits, Worker};

use super::job::{Drawn, RenderStep};
use crate::failure::{self, FailureKind};

/// Why a step has no picture.
pub struct Refusal {
    /// For the user, with what the plugins printed.
    pub reason: String,
    /// Whether a plugin declined the work, or the step was called off.
    pub is_harmless: bool,
}

/// It runs one job at a time, and wakes the thread that made it with each answer. Dropping it ends
/// the worker, even one that hangs.
pub struct Renderer {
    jobs: Sender<(RenderStep, Limits)>,
    answers: Receiver<Result<Drawn, Refusal>>,
    give_up: Arc<AtomicBool>,
}

impl Renderer {
    pub fn start(mut worker: Worker) -> Self {
        let (jobs, queue) = mpsc::channel::<(RenderStep, Limits)>();
        let (outbox, answers) = mpsc::channel();
        let (give_up, caller) = (worker.give_up_switch(), std::thread::current());
        std::thread::spawn(move || {
            // The plugins that the worker can no longer be rid of.
            let mut tied_to = None;
            for (job, limits) in queue {
                if tied_to.take_if(|tied| *tied != job.shot.plugin_set).is_some() {
                    worker.restart();
                }
                let answer = run(&mut worker, &job, limits);
                match &answer {
                    Ok(drawn) if drawn.is_tied => tied_to = Some(job.shot.plugin_set),
                    // It may have been tied before it failed.
                    Err(refusal) if job.step.number == 0 || !refusal.is_harmless => {
                        worker.restart();
                    }
                    _ => {}
                }
                let _ = outbox.send(answer);
                caller.unpark();
            }
        });
        Self { jobs, answers, give_up }
    }

    pub fn send(&self, job: RenderStep, limits: Limits) {
        self.jobs.send((job, limits)).expect("the thread lives as long as this handle");
    }

    pub fn answer(&self) -> Option<Result<Drawn, Refusal>> {
        self.answers.try_recv().ok()
    }
}

impl Drop for Renderer {
    fn drop(&mut self) {
        self.give_up.store(true, Relaxed);
    }
}

fn run(worker: &mut Worker, job: &RenderStep, limits: Limits) -> Result<Drawn, Refusal> {
    match failure::attempt(worker, job, limits) {
        Ok(Ok(drawn)) => {
            if !worker.log().is_empty() {
                log::info!("{}", worker.log().trim_end());
            }
            Ok(drawn)
        }
        Ok(Err(failure)) => Err(Refusal {
            is_harmless: failure.kind == FailureKind::Unsupported,
            reason: failure.about(&job.shot.plugin_set.subject()).to_string(),
        }),
        Err(error) => Err(Refusal { reason: format!("{error:#}"), is_harmless: false }),
    }
}
