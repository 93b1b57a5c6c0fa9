//! The parent's side of one worker process: starting it, watching its limits and ending it.

use std::io::{self, Read};
use std::process::{ChildStdin, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::time::{Duration, Instant};

use crate::job::{Limits, MEGABYTE, WorkerError, WorkerErrorKind};
use crate::log::CappedLog;
use crate::platform::{self, ProcessTree};
use crate::wire;

const CHECK_INTERVAL: Duration = Duration::from_millis(40);
/// How long to wait for the rest of a log that a plugin may have closed, or handed to a child.
const LOG_PATIENCE: Duration = Duration::from_secs(2);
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
        let process = Self { tree: Some(tree), jobs, events, is_log_closed: false };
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

    /// Gives back the process with the reply and the log, unless the job was the end of it.
    pub fn run(
        mut self,
        kind: &str,
        job: &[u8],
        limits: Limits,
    ) -> Result<(Self, Vec<u8>, String), WorkerError> {
        // A failed write means that the worker is dead, which the wait below finds out.
        let _ = wire::send(&mut self.jobs, wire::KIND, kind.as_bytes())
            .and_then(|()| wire::send(&mut self.jobs, wire::PAYLOAD, job));
        let mut log = CappedLog::default();
        let kind = match self.wait(limits, &mut log) {
            Ok(reply) => return Ok((self, reply, log.into_text())),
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
        let reason = match (kind, status) {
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
            (_, Some(Ok(status))) => platform::describe_exit(status),
            _ => "ended its worker".into(),
        };
        Err(WorkerError { kind, reason, log: log.into_text() })
    }

    fn wait(&mut self, limits: Limits, log: &mut CappedLog) -> Result<Vec<u8>, WorkerErrorKind> {
        let (mut reply, mut is_log_whole) = (None, false);
        // `None` while the clock is stopped.
        let mut silence = Some(Duration::ZERO);
        let mut checked = Instant::now();
        loop {
            match self.events.recv_timeout(CHECK_INTERVAL) {
                Ok(Event::Frame(wire::UNTIMED, _)) => silence = None,
                Ok(Event::Frame(tag, bytes)) => {
                    silence = Some(Duration::ZERO);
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
            let has_waited = silence.is_some_and(|time| time > LOG_PATIENCE);
            if let Some(reply) = reply.take_if(|_| is_log_whole || self.is_log_closed || has_waited)
            {
                return Ok(reply);
            }
            if checked.elapsed() >= CHECK_INTERVAL {
                // A long gap means that this process was suspended, which is not the plugin's fault.
                silence = silence.map(|time| time + checked.elapsed().min(4 * CHECK_INTERVAL));
                checked = Instant::now();
                if reply.is_none() && silence.is_some_and(|time| time > limits.time) {
                    return Err(WorkerErrorKind::Timeout);
                }
                if self.tree.as_ref().and_then(ProcessTree::resident_bytes) > Some(limits.memory) {
                    return Err(WorkerErrorKind::Memory);
                }
            }
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if let Some(tree) = self.tree.take() {
            let _ = tree.end();
        }
    }
}

fn forward_log(mut pipe: impl Read, sender: &SyncSender<Event>) {
    let mut buffer = [0; 16384];
    while let Ok(length @ 1..) = pipe.read(&mut buffer)
        && sender.send(Event::Printed(buffer[..length].to_vec())).is_ok()
    {}
    let _ = sender.send(Event::LogClosed);
}
