//! The parent's side of one worker process: starting it, watching its limits and ending it.

use std::collections::BTreeSet;
use std::io::{self, Read};
use std::process::{ChildStdin, Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender, SyncSender};
use std::time::{Duration, Instant};

use crate::clock::Clock;
use crate::job::{Limits, MEGABYTE, WorkerError, WorkerErrorKind};
use crate::log::CappedLog;
use crate::platform::{self, ProcessTree};
use crate::shortage::{Death, Turn};
use crate::wire::{self, Request};

const CHECK_INTERVAL: Duration = Duration::from_millis(40);
/// How long to wait for the rest of a log that a plugin may have closed, or handed to a child.
const LOG_PATIENCE: Duration = Duration::from_secs(2);
/// How long an idle worker may take to end its copies and itself.
const END_PATIENCE: Duration = Duration::from_secs(1);
const FLOOD_BYTES: u64 = MEGABYTE;

enum Event {
    Frame(u8, Vec<u8>),
    Printed(Vec<u8>),
    RepliesClosed,
    LogClosed,
}

pub struct Process {
    /// Absent only once the process has been ended.
    tree: Option<ProcessTree>,
    jobs: ChildStdin,
    events: Receiver<Event>,
    is_log_closed: bool,
    /// Whether it has said that it takes no further job.
    is_spent: bool,
    /// The machine's count when it started.
    oom_kills: u64,
}

/// What passes between a job under way and the caller's other threads.
#[derive(Default)]
pub struct Caller {
    pub shares: Option<Sender<f32>>,
    pub has_given_up: Arc<AtomicBool>,
}

/// What comes of a job besides its output.
#[derive(Default)]
struct Observed {
    log: CappedLog,
    peak_bytes: u64,
    gave_up: Option<String>,
}

impl Process {
    pub fn start(
        threads: usize,
        prepare: Option<&(impl Fn(&mut Command) -> io::Result<()> + ?Sized)>,
    ) -> io::Result<Self> {
        let mut command = platform::own_command()?;
        command.arg("worker").arg(threads.to_string());
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        prepare.map_or(Ok(()), |prepare| prepare(&mut command))?;
        let mut tree = ProcessTree::spawn(&mut command)?;
        let child = &mut tree.child;
        let (Some(jobs), Some(mut replies), Some(log)) =
            (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            unreachable!("all three streams are piped");
        };
        // The bound holds back a worker that prints while nobody is listening.
        let (sender, events) = mpsc::sync_channel(16);
        let process = Self {
            tree: Some(tree),
            jobs,
            events,
            is_log_closed: false,
            is_spent: false,
            oom_kills: platform::oom_kills(),
        };
        let log_sender = sender.clone();
        std::thread::Builder::new().spawn(move || forward_log(log, &log_sender))?;
        std::thread::Builder::new().spawn(move || {
            while let Ok((tag, bytes)) = wire::receive(&mut replies)
                && sender.send(Event::Frame(tag, bytes)).is_ok()
            {}
            let _ = sender.send(Event::RepliesClosed);
        })?;
        Ok(process)
    }

    /// Gives the reply and the log, and gives back the process if it takes another job.
    pub fn run(
        mut self,
        request: &Request,
        limits: Limits,
        turn: &Turn,
        caller: &Caller,
    ) -> Result<(Option<Self>, Vec<u8>, String), WorkerError> {
        // A failed write means that the worker is dead, which the wait below finds out.
        let _ = request.send(&mut self.jobs);
        let mut observed = Observed::default();
        let outcome = self.wait(limits, caller, &mut observed);
        let Observed { mut log, peak_bytes, gave_up } = observed;
        let kind = match outcome {
            Ok(reply) => return Ok(((!self.is_spent).then_some(self), reply, log.into_text())),
            Err(kind) => kind,
        };
        let status = self.tree.take().map(ProcessTree::end);
        let deadline = Instant::now() + LOG_PATIENCE;
        while !self.is_log_closed && Instant::now() < deadline {
            match self.events.recv_timeout(LOG_PATIENCE) {
                Ok(Event::Printed(bytes)) => log.push(&bytes),
                Ok(Event::LogClosed) | Err(_) => break,
                Ok(_) => {}
            }
        }
        let (log, status) = (log.into_text(), status.and_then(Result::ok));
        let was_sacrificed =
            status.is_some_and(platform::was_killed) && platform::oom_kills() > self.oom_kills;
        let is_short = kind == WorkerErrorKind::Crashed
            && Death { log: &log, peak_bytes, was_sacrificed, was_alone: turn.is_alone }
                .is_from_shortage(limits);
        let kind = if is_short { WorkerErrorKind::ShortOfMemory } else { kind };
        let reason = match (kind, status) {
            (WorkerErrorKind::NotStarted, _) => gave_up.unwrap_or_default(),
            (WorkerErrorKind::ShortOfMemory, _) => "was denied the memory that it needed".into(),
            (WorkerErrorKind::Timeout, _) => {
                format!("gave no answer within {:.3} s", limits.time.as_secs_f64())
                    .replace(".000 s", " s")
            }
            (WorkerErrorKind::Memory, _) => {
                format!("took more than {} MB of memory", limits.memory / MEGABYTE)
            }
            (WorkerErrorKind::Flooded, _) => {
                format!("flooded its output with more than {} MB", FLOOD_BYTES / MEGABYTE)
            }
            (_, Some(status)) => platform::describe_exit(status),
            _ => "ended its worker".into(),
        };
        Err(WorkerError { kind, reason, log })
    }

    fn wait(
        &mut self,
        limits: Limits,
        Caller { shares, has_given_up }: &Caller,
        observed: &mut Observed,
    ) -> Result<Vec<u8>, WorkerErrorKind> {
        let Observed { log, peak_bytes, gave_up } = observed;
        // The copy of the worker that has the job, if one does.
        let mut copy = None;
        let mut helpers = BTreeSet::<u32>::new();
        let (mut reply, mut is_log_whole) = (None, false);
        // `None` while it is stopped.
        let mut clock = Some(Clock::default());
        let mut checked = Instant::now();
        loop {
            match self.events.recv_timeout(CHECK_INTERVAL) {
                Ok(Event::Frame(wire::UNTIMED, _)) => clock = None,
                Ok(Event::Frame(wire::MOVED, id)) => {
                    copy = id.try_into().ok().map(u32::from_le_bytes);
                    clock = clock.map(|_| Clock::default());
                }
                Ok(Event::Frame(wire::HELPER, id)) => {
                    helpers.extend(id.try_into().map(u32::from_le_bytes));
                    clock = clock.map(|_| Clock::default());
                }
                Ok(Event::Frame(wire::SPENT, _)) => self.is_spent = true,
                Ok(Event::Frame(wire::SHARE, share)) => {
                    if let Some((shares, share)) = shares.as_ref().zip(share.try_into().ok()) {
                        let _ = shares.send(f32::from_le_bytes(share));
                    }
                }
                Ok(Event::Frame(wire::GAVE_UP, reason)) => {
                    *gave_up = Some(String::from_utf8_lossy(&reason).into_owned());
                    return Err(WorkerErrorKind::NotStarted);
                }
                Ok(Event::Frame(tag, bytes)) => {
                    clock = Some(Clock::default());
                    reply = reply.or((tag == wire::PAYLOAD).then_some(bytes));
                }
                Ok(Event::Printed(bytes)) => {
                    for (index, part) in bytes.split(|byte| *byte == wire::END_OF_LOG).enumerate() {
                        is_log_whole |= index > 0;
                        log.push(part);
                    }
                }
                Ok(Event::LogClosed) => self.is_log_closed = true,
                Ok(Event::RepliesClosed) | Err(RecvTimeoutError::Disconnected) => {
                    return Err(WorkerErrorKind::Crashed);
                }
                Err(RecvTimeoutError::Timeout) => {}
            }
            if log.total_bytes > FLOOD_BYTES {
                return Err(WorkerErrorKind::Flooded);
            }
            let has_waited = clock.as_ref().is_some_and(|clock| clock.wall > LOG_PATIENCE);
            if let Some(reply) = reply.take_if(|_| is_log_whole || self.is_log_closed || has_waited)
            {
                return Ok(reply);
            }
            if checked.elapsed() >= CHECK_INTERVAL {
                // A long gap means that this process was suspended, which is not the plugin's fault.
                let passed = checked.elapsed().min(4 * CHECK_INTERVAL);
                checked = Instant::now();
                let tree = self.tree.as_mut().expect("the process has not been ended");
                // A child of a plugin's may hold the pipes open.
                if tree.has_ended() {
                    return Err(WorkerErrorKind::Crashed);
                }
                let processes = helpers.iter().copied().chain([copy.unwrap_or(tree.child.id())]);
                let schedule = || platform::schedule_of(processes.clone());
                let is_late = clock
                    .as_mut()
                    .is_some_and(|clock| clock.is_past(limits.time, passed, schedule));
                if reply.is_none() && (is_late || has_given_up.load(Relaxed)) {
                    return Err(WorkerErrorKind::Timeout);
                }
                let bytes = copy.map_or_else(|| tree.resident_bytes(), platform::resident_bytes_of);
                let of_helpers = helpers.iter().copied().filter_map(platform::resident_bytes_of);
                *peak_bytes = of_helpers.chain(bytes).sum::<u64>().max(*peak_bytes);
                if *peak_bytes > limits.memory {
                    return Err(WorkerErrorKind::Memory);
                }
            }
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let Some(mut tree) = self.tree.take() else { return };
        // Left to itself, it reaps its copies, and they have let go of the cache before we go on.
        let (is_asked, start) = (Request::default().send(&mut self.jobs).is_ok(), Instant::now());
        while is_asked && !tree.has_ended() && start.elapsed() < END_PATIENCE {
            if let Ok(Event::RepliesClosed) | Err(RecvTimeoutError::Disconnected) =
                self.events.recv_timeout(CHECK_INTERVAL)
            {
                break;
            }
        }
        let _ = tree.end();
    }
}

fn forward_log(mut pipe: impl Read, sender: &SyncSender<Event>) {
    let mut buffer = [0; 16384];
    while let Ok(length @ 1..) = pipe.read(&mut buffer)
        && sender.send(Event::Printed(buffer[..length].to_vec())).is_ok()
    {}
    let _ = sender.send(Event::LogClosed);
}
