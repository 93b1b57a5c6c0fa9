//! A render's CPU time, by who spent it.

use std::time::{Duration, Instant};

use crate::Timing;
use crate::cpu_time::{self, Charged};

/// Splits a thread's CPU time between the sampler, the filter and tracing.
///
/// Reading the CPU clock costs a system call, too much for each batch. So calls are timed by the
/// wall clock, and each lap's CPU time is shared out in those proportions. What a call is charged for
/// another process is known exactly, and so stays out of that.
#[derive(Default)]
pub struct Stopwatch {
    sampler: Part,
    filter: Part,
    start: Option<(Instant, f64, Charged)>,
}

#[derive(Clone, Copy, Default)]
struct Part {
    wall: Duration,
    charged_seconds: f64,
}

impl Stopwatch {
    pub fn start(&mut self) {
        *self = Self {
            start: Some((Instant::now(), cpu_time::thread_seconds(), Charged::now())),
            ..Self::default()
        };
    }

    pub fn sampler<T>(&mut self, call: impl FnOnce() -> T) -> T {
        timed(&mut self.sampler, call)
    }

    pub fn filter<T>(&mut self, call: impl FnOnce() -> T) -> T {
        timed(&mut self.filter, call)
    }

    /// The time since `start`.
    pub fn lap(&self) -> Timing {
        let Some((wall, cpu, charged)) = self.start else { return Timing::default() };
        let (cpu, charged) = (cpu_time::thread_seconds() - cpu, Charged::since(charged));
        let wall = wall.elapsed().saturating_sub(charged.waited).as_secs_f64().max(1e-9);
        let share = |part: Part| {
            (cpu - charged.seconds) * part.wall.as_secs_f64() / wall + part.charged_seconds
        };
        let (sampler, filter) = (share(self.sampler), share(self.filter));
        Timing { sampler, filter, tracing: cpu - sampler - filter }
    }
}

fn timed<T>(total: &mut Part, call: impl FnOnce() -> T) -> T {
    let (start, charged) = (Instant::now(), Charged::now());
    let result = call();
    let charged = Charged::since(charged);
    total.wall += start.elapsed().saturating_sub(charged.waited);
    total.charged_seconds += charged.seconds;
    result
}
