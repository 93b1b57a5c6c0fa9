//! A job, its limits, and the ways in which its worker can be lost.

use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;

pub const MEGABYTE: u64 = 1 << 20;

/// Work for a worker.
pub trait Job: Serialize + DeserializeOwned {
    /// What comes back. Errors that the job foresees belong in it, as in `Result<T, String>`.
    type Output: Serialize + DeserializeOwned;

    /// Runs in the worker, whose rayon pool has the threads that it was given.
    fn run(self) -> Self::Output;
}

/// What a job may use.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// How long it may go on without ending or calling [`crate::progress`].
    pub time: Duration,
    /// Bytes that the worker may occupy.
    pub memory: u64,
}

impl Limits {
    /// For jobs that run no plugin.
    pub const NONE: Self = Self { time: Duration::MAX, memory: u64::MAX };
}

/// Why a job gave no output.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{reason}")]
pub struct WorkerError {
    pub kind: WorkerErrorKind,
    /// The rest of a sentence whose subject is what the job ran, as in "aborted (SIGABRT)".
    pub reason: String,
    /// The start and the end of what the job printed.
    pub log: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WorkerErrorKind {
    /// The process ended, with whatever status.
    Crashed,
    Timeout,
    Memory,
    /// It printed more than any log should hold.
    Flooded,
    /// The machine denied it memory that a sound plugin may need, even with no other job running.
    ShortOfMemory,
    /// The job never reached a worker or its plugins, so no plugin is at fault.
    NotStarted,
}
