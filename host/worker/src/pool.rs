//! The parent's handles on its workers.

use std::collections::BTreeMap;
use std::io;
use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::mpsc::Sender;
use std::time::Duration;

use crate::job::{Job, Limits, MEGABYTE, WorkerError, WorkerErrorKind};
use crate::process::{Caller, Process};
use crate::queue::Queue;
use crate::shortage::Turn;
use crate::wire::Request;

/// How many workers there are, and what each may use. `None` asks for the default.
#[derive(Clone, Copy, Debug, Default)]
pub struct Pool {
    /// In all workers together.
    pub threads: Option<u16>,
    pub timeout: Option<Duration>,
    /// In megabytes.
    pub memory_limit: Option<u32>,
    /// Runs jobs in this process, with no limits.
    pub in_process: bool,
}

impl Pool {
    pub fn threads(&self) -> usize {
        let cores = || std::thread::available_parallelism().map_or(1, usize::from);
        self.threads.map_or_else(cores, usize::from)
    }

    /// The limits of a job whose pictures and textures have this many pixels together.
    pub fn limits(&self, pixels: u64) -> Limits {
        let time = Duration::from_secs(15) + Duration::from_micros(5 * pixels);
        let memory = 2048 * MEGABYTE + 256 * pixels;
        Limits {
            time: self.timeout.unwrap_or(time),
            memory: self.memory_limit.map_or(memory, |limit| u64::from(limit) * MEGABYTE),
        }
    }

    /// One worker that has all the threads.
    pub fn worker(&self) -> Worker {
        self.worker_with(self.threads())
    }

    pub fn worker_with(&self, threads: usize) -> Worker {
        Worker {
            threads,
            in_process: self.in_process,
            process: None,
            prepare: None,
            caller: Caller::default(),
            log: String::new(),
        }
    }

    /// Calls `work` on each item, on as many workers as there are threads, and gives the results in
    /// order. A worker mostly gets neighbouring items, so what it keeps from one serves the next.
    pub fn map<Item: Send, Output: Send>(
        &self,
        items: Vec<Item>,
        work: impl Fn(&mut Worker, Item) -> Output + Sync,
    ) -> Vec<Output> {
        let count = if self.in_process { 1 } else { self.threads() }.min(items.len());
        let queue = Queue::new(items, count);
        let drain = |number: usize| {
            let mut worker = self.worker_with((self.threads() + number) / count);
            let items = std::iter::from_fn(|| queue.take(number));
            items.map(|(index, item)| (index, work(&mut worker, item))).collect::<Vec<_>>()
        };
        let mut results: Vec<_> = std::thread::scope(|scope| {
            let threads: Vec<_> =
                (0..count).map(|number| scope.spawn(move || drain(number))).collect();
            let join = |thread: std::thread::ScopedJoinHandle<Vec<_>>| {
                thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            };
            threads.into_iter().flat_map(join).collect()
        });
        results.sort_by_key(|(index, _)| *index);
        results.into_iter().map(|(_, result)| result).collect()
    }

    /// As [`Self::map`], but no more workers than `most` gives for an item are alive while it runs.
    pub fn map_within<Item: Send, Output: Send>(
        &self,
        items: Vec<Item>,
        most: impl Fn(&Item) -> usize,
        work: impl Fn(&mut Worker, Item) -> Output + Sync,
    ) -> Vec<Output> {
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for (index, item) in items.into_iter().enumerate() {
            groups.entry(most(&item).clamp(1, self.threads())).or_default().push((index, item));
        }
        let mut results = BTreeMap::new();
        for (most, group) in groups {
            // A worker with several threads cannot fork, and would read its scene for every job.
            let threads = if group.len() > most { u16::try_from(most).ok() } else { self.threads };
            let pool = Self { threads, ..*self };
            results.extend(pool.map(group, |worker, (index, item)| (index, work(worker, item))));
        }
        results.into_values().collect()
    }
}

/// Changes the command that starts a worker, such as to confine it.
pub type Prepare = Arc<dyn Fn(&mut Command) -> io::Result<()> + Send + Sync>;

/// A handle on one worker. The process starts with the first job, and ends with the handle.
pub struct Worker {
    threads: usize,
    in_process: bool,
    process: Option<Process>,
    prepare: Option<Prepare>,
    caller: Caller,
    log: String,
}

impl Worker {
    /// Runs a job and waits for its output.
    pub fn run<J: Job>(&mut self, job: &J, limits: Limits) -> Result<J::Output, WorkerError> {
        let not_started = |error: &dyn std::fmt::Display| WorkerError {
            kind: WorkerErrorKind::NotStarted,
            reason: format!("cannot start a worker: {error}"),
            log: String::new(),
        };
        let encoded = rmp_serde::to_vec_named(job).map_err(|error| not_started(&error))?;
        if self.in_process {
            let _ = rayon::ThreadPoolBuilder::new().num_threads(self.threads).build_global();
            let job: J = rmp_serde::from_slice(&encoded).map_err(|error| not_started(&error))?;
            return Ok(job.run());
        }
        let request = Request { kind: std::any::type_name::<J>().into(), job: encoded.into() };
        let (process, reply, log) = loop {
            let turn = Turn::take(|| self.restart());
            let process = match self.process.take() {
                Some(process) => process,
                None => Process::start(self.threads, self.prepare.as_deref())
                    .map_err(|error| not_started(&error))?,
            };
            match process.run(&request, limits, &turn, &self.caller) {
                Err(error) if error.kind == WorkerErrorKind::ShortOfMemory && turn.make_room() => {}
                outcome => break outcome?,
            }
        };
        let output = rmp_serde::from_slice(&reply).map_err(|error| WorkerError {
            kind: WorkerErrorKind::Crashed,
            reason: format!("garbled the worker's reply ({error})"),
            log: log.clone(),
        })?;
        (self.process, self.log) = (process, log);
        Ok(output)
    }

    /// Ends the process. Each later one starts from a command that `prepare` has changed.
    pub fn prepare_with(&mut self, prepare: Option<Prepare>) {
        (self.process, self.prepare) = (None, prepare);
    }

    /// Passes on what later jobs give to [`crate::report_share`].
    pub fn send_shares_to(&mut self, shares: Option<Sender<f32>>) {
        self.caller.shares = shares;
    }

    /// Once another thread sets this, a job under way ends as if its time had run out.
    pub fn give_up_switch(&self) -> Arc<AtomicBool> {
        self.caller.has_given_up.clone()
    }

    /// What the last job that gave an output printed.
    pub fn log(&self) -> &str {
        &self.log
    }

    /// Ends the process, so that the next job meets nothing that even its own plugins left in memory.
    pub fn restart(&mut self) {
        self.process = None;
    }
}

#[test]
fn an_item_meets_no_more_workers_than_it_allows() {
    let pool = Pool { threads: Some(4), ..Pool::default() };
    let allowed = |item: &usize| [4, 1, 2][item % 3];
    let results = pool.map_within((0..24).collect(), allowed, |worker, item| {
        assert_eq!(worker.threads, 1);
        // So that one worker does not take every item before the others have started.
        std::thread::sleep(Duration::from_millis(5));
        (item, std::thread::current().id())
    });
    assert!(results.iter().map(|(item, _)| *item).eq(0..24));
    for kind in 0..3 {
        let workers = results.iter().skip(kind).step_by(3).map(|(_, worker)| worker);
        assert!(workers.collect::<std::collections::HashSet<_>>().len() <= allowed(&kind));
    }
}
