//! How far a reference has come, from the job that renders it to the user.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use aalab_worker::Worker;

use crate::Progress;

const INTERVAL: Duration = Duration::from_millis(200);

/// Runs `render` in a job, and tells the main process what share of its `samples` have been drawn.
pub fn report<T>(samples: u64, render: impl FnOnce() -> T) -> T {
    let (running, finished) = mpsc::channel::<()>();
    let start = aalab_render::reference_samples();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            while finished.recv_timeout(INTERVAL) == Err(RecvTimeoutError::Timeout) {
                let drawn = aalab_render::reference_samples() - start;
                aalab_worker::report_share(drawn as f32 / samples as f32);
            }
        });
        let _running = running;
        render()
    })
}

/// Shows what the job that `work` runs reports, as a count up to `spp`.
pub fn show<T>(
    progress: &dyn Progress,
    what: &'static str,
    spp: u32,
    worker: &mut Worker,
    work: impl FnOnce(&mut Worker) -> T,
) -> T {
    let (sender, shares) = mpsc::channel();
    worker.send_shares_to(Some(sender));
    progress.begin(what, spp as usize);
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let mut shown = 0;
            for share in shares {
                let done = ((share * spp as f32) as u32).clamp(shown, spp - 1);
                progress.advance((done - std::mem::replace(&mut shown, done)) as usize);
            }
            progress.advance((spp - shown) as usize);
        });
        let output = work(worker);
        worker.send_shares_to(None);
        output
    })
}
