//! Worker processes, in which all plugin code runs.
//!
//! A worker is this same program under a hidden subcommand, which hands [`serve`] the kinds of job
//! that there are. It lives for many jobs, and is started again after one that it did not survive.
//! No job meets memory that a plugin other than its own has touched: see [`branch()`].
//! Workers contain accidents; they are no sandbox.

mod branch;
mod clock;
mod helpers;
mod job;
mod log;
mod memory;
pub mod platform;
mod pool;
mod process;
mod queue;
mod reply;
mod serve;
mod shortage;
mod wire;

pub use branch::{branch, plugins_in_process, stay};
pub use helpers::{call_helper, end_helpers_with};
pub use job::{Job, Limits, WorkerError, WorkerErrorKind};
pub use log::CappedLog;
pub use memory::available_memory;
pub use pool::{Pool, Prepare, Worker};
pub use reply::{give_up, progress, report_share, untimed};
pub use serve::{Handler, handler, keep, serve};
pub use shortage::is_memory_capped;
