//! A plugin's failure, on each side of the process boundary: a job ends with a [`JobError`], and the
//! main process knows every way of failing as a [`PluginFailure`].

use std::fmt;

use aalab_render::methods::{Fault, FaultKind};
use aalab_results::{BrokenLibrary, Status};
use aalab_worker::{Job, Limits, Worker, WorkerError, WorkerErrorKind};
use anyhow::{Result, anyhow, bail};
use serde::{Deserialize, Serialize};

const SHORT_OF_MEMORY: &str = "this machine is short of memory, even for one worker; allow aalab more, \
                               or use smaller textures, meshes or pictures";

/// Why a job that ran to its end has no result.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum JobError {
    /// The user's files, or the disk.
    Input(String),
    Plugin(Fault),
}

pub type JobResult<T> = Result<T, JobError>;

impl From<Fault> for JobError {
    fn from(fault: Fault) -> Self {
        Self::Plugin(fault)
    }
}

impl From<anyhow::Error> for JobError {
    fn from(error: anyhow::Error) -> Self {
        Self::Input(format!("{error:#}"))
    }
}

/// Why a plugin gave no result.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PluginFailure {
    pub kind: FailureKind,
    /// The plugin at fault, once that is known.
    pub blamed: Option<String>,
    /// Until [`Self::about`] names the plugin, it has no subject: "aborted (SIGABRT)".
    pub reason: String,
    /// The start and the end of what the plugin printed.
    pub log: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum FailureKind {
    /// A call declined the work, which is no fault.
    Unsupported,
    /// A call reported an error.
    Failed,
    /// A call's output broke the contract, or the library did not build or load.
    Invalid,
    Crashed,
    Timeout,
    Memory,
    /// It printed more than any log should hold.
    Flooded,
}

impl PluginFailure {
    /// Whether the worker did not survive, in which case nothing says which plugin is to blame.
    pub fn ended_worker(&self) -> bool {
        use FailureKind::{Crashed, Flooded, Memory, Timeout};
        matches!(self.kind, Crashed | Timeout | Memory | Flooded)
    }

    /// As a cell stores it.
    pub fn status(&self) -> Status {
        match self.kind {
            FailureKind::Unsupported => Status::Unsupported,
            FailureKind::Invalid | FailureKind::Flooded => Status::Invalid,
            FailureKind::Failed | FailureKind::Crashed | FailureKind::Memory => Status::Crashed,
            FailureKind::Timeout => Status::Timeout,
        }
    }

    /// Makes the reason a whole sentence. `subject` names all that the job ran.
    pub(crate) fn about(self, subject: &str) -> Self {
        let reason = match &self.blamed {
            Some(id) => format!("`{id}`: {}", self.reason),
            None => format!("{subject} {}", self.reason),
        };
        Self { reason, ..self }
    }

    pub(crate) fn invalid(reason: String) -> Self {
        Self { kind: FailureKind::Invalid, blamed: None, reason, log: String::new() }
    }
}

impl From<&BrokenLibrary> for PluginFailure {
    fn from(BrokenLibrary { name, reason, log, .. }: &BrokenLibrary) -> Self {
        Self { log: log.clone(), ..Self::invalid(format!("{name} {reason}")) }
    }
}

impl fmt::Display for PluginFailure {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(format!("{}\n{}", self.reason, self.log).trim_end())
    }
}

impl std::error::Error for PluginFailure {}

/// Runs a job. The outer error is one that no plugin caused, such as a full disk.
pub fn attempt<T>(
    worker: &mut Worker,
    job: &impl Job<Output = JobResult<T>>,
    limits: Limits,
) -> Result<Result<T, PluginFailure>> {
    Ok(Err(match worker.run(job, limits) {
        Ok(Ok(output)) => return Ok(Ok(output)),
        Ok(Err(JobError::Input(message))) => bail!(message),
        Ok(Err(JobError::Plugin(fault)))
            if fault.kind == FaultKind::Failed
                && ["memory", "alloc"].iter().any(|word| fault.message.contains(word))
                && aalab_worker::is_memory_capped(limits) =>
        {
            bail!("{SHORT_OF_MEMORY} ({fault})")
        }
        Ok(Err(JobError::Plugin(Fault { plugin, kind, message }))) => {
            let kind = match kind {
                FaultKind::Unsupported => FailureKind::Unsupported,
                FaultKind::Failed => FailureKind::Failed,
                FaultKind::Invalid => FailureKind::Invalid,
            };
            PluginFailure { kind, blamed: Some(plugin), reason: message, log: worker.log().into() }
        }
        Err(WorkerError { kind, reason, log }) => {
            let kind = match kind {
                WorkerErrorKind::NotStarted => bail!(reason),
                WorkerErrorKind::ShortOfMemory => bail!(SHORT_OF_MEMORY),
                WorkerErrorKind::Crashed => FailureKind::Crashed,
                WorkerErrorKind::Timeout => FailureKind::Timeout,
                WorkerErrorKind::Memory => FailureKind::Memory,
                WorkerErrorKind::Flooded => FailureKind::Flooded,
            };
            PluginFailure { kind, blamed: None, reason, log }
        }
    }))
}

/// As [`attempt`], with a second try in a new process if the worker dies, since the plugin's
/// earlier jobs may be the cause. A hang is not waited for twice.
pub fn attempt_twice<T>(
    worker: &mut Worker,
    job: &impl Job<Output = JobResult<T>>,
    limits: Limits,
) -> Result<Result<T, PluginFailure>> {
    match attempt(worker, job, limits)? {
        Err(failure) if failure.ended_worker() && failure.kind != FailureKind::Timeout => {
            attempt(worker, job, limits)
        }
        result => Ok(result),
    }
}

/// Runs a job whose failure ends the command. `subject` names the plugins that it runs.
pub fn require<T>(
    worker: &mut Worker,
    job: &impl Job<Output = JobResult<T>>,
    limits: Limits,
    subject: &str,
) -> Result<T> {
    Ok(attempt(worker, job, limits)?.map_err(|failure| failure.about(subject))?)
}

/// Runs a job that has no plugin in it, and so no limits and nobody to blame.
pub fn without_plugins<T>(
    worker: &mut Worker,
    job: &impl Job<Output = JobResult<T>>,
    subject: &str,
) -> Result<T> {
    attempt(worker, job, Limits::NONE)?.map_err(|failure| anyhow!("{}", failure.about(subject)))
}
