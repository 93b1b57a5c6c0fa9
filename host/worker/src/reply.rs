//! What a running job tells the main process.

use std::fs::File;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, OnceLock};
use std::time::{Duration, Instant};

use crate::{platform, wire};

const PROGRESS_INTERVAL: Duration = Duration::from_millis(100);

/// The pipe to the main process, and when it last carried progress. Unset outside a worker.
static REPLIES: OnceLock<Mutex<(File, Instant)>> = OnceLock::new();
/// The id of the process that may write to it.
static WRITER: AtomicU32 = AtomicU32::new(0);

pub(crate) fn open(pipe: File) {
    WRITER.store(std::process::id(), Relaxed);
    REPLIES.get_or_init(|| Mutex::new((pipe, Instant::now())));
}

/// Says that the job now runs in this copy of the worker.
pub(crate) fn move_here() {
    WRITER.store(std::process::id(), Relaxed);
    send(wire::MOVED, &std::process::id().to_le_bytes());
}

/// A plugin that forks may return twice, and a second answer would be taken for the next job's.
pub(crate) fn end_if_stray() {
    if REPLIES.get().is_some() && WRITER.load(Relaxed) != std::process::id() {
        platform::end_own_process();
    }
}

pub(crate) fn send(tag: u8, bytes: &[u8]) {
    end_if_stray();
    if let Some(Ok(mut replies)) = REPLIES.get().map(Mutex::lock)
        && wire::send(&mut replies.0, tag, bytes).is_err()
    {
        platform::end_own_tree();
    }
}

/// Starts the job's clock again. It is cheap enough to call for every batch, from any thread.
pub fn progress() {
    if let Some(Ok(mut replies)) = REPLIES.get().map(Mutex::try_lock)
        && replies.1.elapsed() > PROGRESS_INTERVAL
    {
        end_if_stray();
        replies.1 = Instant::now();
        let _ = wire::send(&mut replies.0, wire::PROGRESS, &[]);
    }
}

/// Says how much of the job is done, from 0 to 1. See [`crate::Worker::send_shares_to`].
pub fn report_share(share: f32) {
    send(wire::SHARE, &share.to_le_bytes());
}

/// Stops the job's clock during work that runs no plugin, such as building a large scene.
pub fn untimed<T>(work: impl FnOnce() -> T) -> T {
    send(wire::UNTIMED, &[]);
    let result = work();
    send(wire::PROGRESS, &[]);
    result
}

/// Makes the job end as [`crate::WorkerErrorKind::NotStarted`], whatever it goes on to return.
pub fn give_up(reason: &str) {
    send(wire::GAVE_UP, reason.as_bytes());
}
