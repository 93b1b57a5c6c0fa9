//! One run of a program, and the process that watches it.
//!
//! A supervisor reads one line of JSON and answers with one. Its input closes however aalab ends,
//! and it then ends the program and removes the scratch folder.

use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use aalab_worker::CappedLog;
use aalab_worker::platform::{self, ProcessTree};
use serde::{Deserialize, Serialize};

use crate::{Confinement, folder, system};

const CHECK_INTERVAL: Duration = Duration::from_millis(10);
/// Measuring reads a file for every process of the machine.
const MEASURE_INTERVAL: Duration = Duration::from_millis(75);
/// How long to wait for the end of a log, which on some systems a stray child can hold open.
const LOG_PATIENCE: Duration = Duration::from_secs(2);
const MOST_PROCESSES: usize = 1024;
/// A program that is neither served nor asleep for this many times its limit has stalled.
const STALL_FACTOR: u32 = 100;
const SHORTEST_STALL: Duration = Duration::from_secs(300);

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Limits {
    /// CPU time plus time asleep. Waiting for a processor is not counted.
    pub time: Duration,
    /// By the clock. Past it the run is [`Ending::Cut`].
    pub time_left: Option<Duration>,
    pub memory: u64,
    /// Bytes that it may add to its folder.
    pub disk: u64,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Run {
    pub program: OsString,
    pub arguments: Vec<OsString>,
    /// Its working directory, and the only one that it may write in.
    pub folder: OsString,
    pub limits: Limits,
    pub confinement: Confinement,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Ending {
    Succeeded,
    /// How, as the rest of a sentence about the program.
    Failed(String),
    Time,
    Memory,
    Disk,
    Processes,
    /// It was stopped within its limits, since no time was left or the machine did not serve it.
    Cut,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Report {
    pub ending: Ending,
    /// The start and the end of what it printed.
    pub log: String,
    /// The least room that its disk was seen to have.
    pub least_free_bytes: u64,
    /// The most that it was seen to have added to its folder.
    pub written_bytes: u64,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Request {
    pub root: OsString,
    /// With none, the supervisor only waits to remove `root`.
    pub run: Option<Run>,
}

impl Run {
    pub(crate) fn execute(self, root: &Path) -> io::Result<Report> {
        let mut supervisor = start(&Request { root: root.into(), run: Some(self) })?;
        let _open_input = supervisor.stdin.take();
        let output = supervisor.wait_with_output()?;
        match serde_json::from_slice::<Result<Report, String>>(&output.stdout) {
            Ok(answer) => answer.map_err(io::Error::other),
            Err(_) => Ok(Report {
                ending: Ending::Failed(platform::describe_exit(output.status)),
                log: String::new(),
                least_free_bytes: u64::MAX,
                written_bytes: 0,
            }),
        }
    }
}

pub(crate) fn start(request: &Request) -> io::Result<Child> {
    let mut command = platform::own_command()?;
    command.arg("supervise").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    // In a group of its own, it survives Ctrl-C and can clean up.
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    #[cfg(windows)]
    std::os::windows::process::CommandExt::creation_flags(&mut command, 0x200);
    let mut child = command.spawn()?;
    let line = serde_json::to_string(request)? + "\n";
    child.stdin.as_mut().expect("it is piped").write_all(line.as_bytes())?;
    Ok(child)
}

/// Makes this process a supervisor.
pub fn supervise() -> io::Result<()> {
    let mut line = String::new();
    io::stdin().read_line(&mut line)?;
    let Request { root, run } = serde_json::from_str(&line)?;
    let (reading, abandoned) = mpsc::channel::<()>();
    std::thread::spawn(move || {
        let _reading = reading;
        io::stdin().read_exact(&mut [0])
    });
    match run {
        None => _ = abandoned.recv(),
        Some(run) => {
            let answer = run.watch(&abandoned).map_err(|error| error.to_string());
            let line = serde_json::to_string(&answer)? + "\n";
            if io::stdout().write_all(line.as_bytes()).is_ok()
                && !has_closed(&abandoned, Duration::ZERO)
            {
                return Ok(());
            }
        }
    }
    folder::remove(Path::new(&root));
    Ok(())
}

fn has_closed(channel: &Receiver<()>, patience: Duration) -> bool {
    channel.recv_timeout(patience) == Err(RecvTimeoutError::Disconnected)
}

impl Run {
    fn watch(&self, abandoned: &Receiver<()>) -> io::Result<Report> {
        let folder = Path::new(&self.folder);
        system::become_supervisor(self.limits.disk.saturating_add(1 << 20));
        let mut meter = Meter::new(folder, self.limits);
        let (mut printed, pipe) = io::pipe()?;
        let mut command = Command::new(&self.program);
        command.args(&self.arguments).current_dir(folder).env("AALAB_CACHE", folder.join(".cache"));
        command.stdin(Stdio::null()).stdout(pipe.try_clone()?).stderr(pipe);
        self.confinement.apply(&mut command, folder)?;
        let spawned = ProcessTree::spawn(&mut command);
        drop(command);
        let mut tree = match spawned {
            Ok(tree) => tree,
            Err(error) if is_shortage(&error) => return Err(error),
            Err(error) => {
                let ending = Ending::Failed(format!("cannot be run: {error}"));
                return Ok(meter.report(ending, String::new()));
            }
        };
        let log = Arc::new(Mutex::new(CappedLog::default()));
        let ((reading, log_ended), shared) = (mpsc::channel::<()>(), log.clone());
        let reader = std::thread::Builder::new().spawn(move || {
            let (_reading, mut buffer) = (reading, [0; 16384]);
            while let Ok(length @ 1..) = printed.read(&mut buffer) {
                shared.lock().expect("logging does not panic").push(&buffer[..length]);
            }
        });
        let ending = reader.and_then(|_| meter.wait(&mut tree.child, abandoned));
        let _ = tree.end();
        system::end_descendants();
        has_closed(&log_ended, LOG_PATIENCE);
        let log = std::mem::take(&mut *log.lock().expect("logging does not panic"));
        Ok(meter.report(ending?, log.into_text()))
    }
}

/// Whether the machine is out of processes or memory.
fn is_shortage(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::WouldBlock | io::ErrorKind::OutOfMemory)
}

/// Holds a run to its limits.
struct Meter<'a> {
    folder: &'a Path,
    limits: Limits,
    started: Instant,
    measured: Instant,
    cpu: Duration,
    asleep: Duration,
    first_bytes: u64,
    written_bytes: u64,
    least_free_bytes: u64,
}

impl<'a> Meter<'a> {
    fn new(folder: &'a Path, limits: Limits) -> Self {
        Self {
            folder,
            limits,
            first_bytes: folder::bytes_in(folder),
            started: Instant::now(),
            measured: Instant::now(),
            cpu: Duration::ZERO,
            asleep: Duration::ZERO,
            written_bytes: 0,
            least_free_bytes: u64::MAX,
        }
    }

    fn wait(&mut self, child: &mut Child, abandoned: &Receiver<()>) -> io::Result<Ending> {
        loop {
            match child.try_wait()? {
                Some(status) if status.success() => return Ok(Ending::Succeeded),
                Some(status) => return Ok(Ending::Failed(platform::describe_exit(status))),
                None if has_closed(abandoned, CHECK_INTERVAL) => return Ok(Ending::Cut),
                None if self.measured.elapsed() < MEASURE_INTERVAL => {}
                None => match self.measure() {
                    Some(ending) => return Ok(ending),
                    None => self.measured = Instant::now(),
                },
            }
        }
    }

    fn measure(&mut self) -> Option<Ending> {
        let (usage, limits, elapsed) = (system::usage(), self.limits, self.started.elapsed());
        if !usage.is_awake {
            // A long gap means that this process was suspended or starved too.
            let gap = self.measured.elapsed().min(2 * MEASURE_INTERVAL);
            self.asleep += gap.saturating_sub(usage.cpu.saturating_sub(self.cpu));
        }
        self.cpu = self.cpu.max(usage.cpu);
        self.measure_disk();
        let stall = limits.time.saturating_mul(STALL_FACTOR).max(SHORTEST_STALL);
        let endings = [
            // A program on many threads uses CPU time faster than the clock, and has the clock's.
            ((self.cpu + self.asleep).min(elapsed) > limits.time, Ending::Time),
            (usage.memory > limits.memory, Ending::Memory),
            (self.written_bytes > limits.disk, Ending::Disk),
            (usage.processes > MOST_PROCESSES, Ending::Processes),
            (elapsed > limits.time_left.unwrap_or(stall).min(stall), Ending::Cut),
        ];
        endings.into_iter().find(|(is_met, _)| *is_met).map(|(_, ending)| ending)
    }

    fn measure_disk(&mut self) {
        let written = folder::bytes_in(self.folder).saturating_sub(self.first_bytes);
        self.written_bytes = self.written_bytes.max(written);
        let free = folder::free_bytes(self.folder).unwrap_or(u64::MAX);
        self.least_free_bytes = self.least_free_bytes.min(free);
    }

    fn report(mut self, mut ending: Ending, log: String) -> Report {
        self.measure_disk();
        // The kernel's bound on one file may have ended it between two measurements.
        if matches!(ending, Ending::Failed(_)) && self.written_bytes > self.limits.disk {
            ending = Ending::Disk;
        }
        let Self { least_free_bytes, written_bytes, .. } = self;
        Report { ending, log, least_free_bytes, written_bytes }
    }
}
