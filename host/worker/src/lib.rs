//! Worker processes, in which all plugin code runs.
//!
//! A worker is this same program under a hidden subcommand, which hands [`serve`] the kinds of job
//! that there are. It lives for many jobs, and is started again after one that it did not survive.
//! Workers contain accidents; they are no sandbox.

mod job;
mod log;
pub mod platform;
mod pool;
mod process;
mod queue;
mod serve;
mod wire;

pub use job::{Job, Limits, WorkerError, WorkerErrorKind};
pub use log::CappedLog;
pub use pool::{Pool, Prepare, Worker};
pub use serve::{Handler, handler, keep, progress, serve, untimed};
