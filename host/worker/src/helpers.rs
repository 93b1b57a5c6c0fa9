//! Processes that run a plugin's code for a worker, such as Python's.

use std::sync::{Mutex, OnceLock};

use crate::{reply, wire};

/// Those that the main process has been told of during this job.
static IN_USE: Mutex<Vec<u32>> = Mutex::new(Vec::new());
static END: OnceLock<fn()> = OnceLock::new();

/// Says that the job is about to call this process. The job's clock starts again, and the process
/// counts towards its limits.
pub fn call_helper(process: u32) {
    if let Ok(mut in_use) = IN_USE.lock()
        && !in_use.contains(&process)
    {
        in_use.push(process);
        reply::send(wire::HELPER, &process.to_le_bytes());
    }
    reply::progress();
}

/// Has `end` called before this worker or a copy of it ends of its own accord. Otherwise a helper
/// is left to an `init` that may never reap it.
pub fn end_helpers_with(end: fn()) {
    END.get_or_init(|| end);
}

pub(crate) fn begin_job() {
    IN_USE.lock().expect("nothing panics under this lock").clear();
}

pub(crate) fn end() {
    END.get().inspect(|end| end());
}
