//! A render's CPU time, by who spent it.

use std::time::{Duration, Instant};

use crate::{Timing, cpu_time};

/// Splits a thread's CPU time between the sampler, the filter and tracing.
///
/// Reading the CPU clock costs a system call, too much for each batch. So calls are timed by the
/// wall clock, and each lap's CPU time is shared out in those proportions.
#[derive(Default)]
pub struct Stopwatch {
    sampler: Duration,
    filter: Duration,
    start: Option<(Instant, f64)>,
}

impl Stopwatch {
    pub fn start(&mut self) {
        *self =
            Self { start: Some((Instant::now(), cpu_time::thread_seconds())), ..Self::default() };
    }

    pub fn sampler<T>(&mut self, call: impl FnOnce() -> T) -> T {
        timed(&mut self.sampler, call)
    }

    pub fn filter<T>(&mut self, call: impl FnOnce() -> T) -> T {
        timed(&mut self.filter, call)
    }

    /// The time since `start`.
    pub fn lap(&self) -> Timing {
        let Some((wall, cpu)) = self.start else { return Timing::default() };
        let (cpu, wall) = (cpu_time::thread_seconds() - cpu, wall.elapsed().as_secs_f64());
        let share = |part: Duration| cpu * part.as_secs_f64() / wall.max(1e-9);
        let (sampler, filter) = (share(self.sampler), share(self.filter));
        Timing { sampler, filter, tracing: cpu - sampler - filter }
    }
}

fn timed<T>(total: &mut Duration, call: impl FnOnce() -> T) -> T {
    let start = Instant::now();
    let result = call();
    *total += start.elapsed();
    result
}
