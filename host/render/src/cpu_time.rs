//! The clock that all reported times come from.

use std::cell::Cell;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

/// Windows adds to a thread's CPU time only at each tick of its timer, and so do some sandboxes.
const LONGEST_TICK: f64 = 1.0 / 64.0;

thread_local! {
    static CHARGED: Cell<Charged> = Cell::default();
}

/// What another process has done for this thread, such as Python for a plugin.
#[derive(Clone, Copy, Default)]
pub struct Charged {
    pub seconds: f64,
    /// How long this thread waited for it, by the wall clock.
    pub waited: Duration,
}

/// Adds another process's work to this thread's time.
pub fn charge(seconds: f64, waited: Duration) {
    let before = CHARGED.get();
    CHARGED.set(Charged { seconds: before.seconds + seconds, waited: before.waited + waited });
}

impl Charged {
    /// All that this thread has been charged.
    pub fn now() -> Self {
        CHARGED.get()
    }

    pub fn since(earlier: Self) -> Self {
        let Self { seconds, waited } = Self::now();
        Self { seconds: seconds - earlier.seconds, waited: waited - earlier.waited }
    }
}

/// The CPU seconds that this thread has used or been charged, counted from any moment.
pub fn thread_seconds() -> f64 {
    own_seconds() + Charged::now().seconds
}

fn own_seconds() -> f64 {
    static IS_COARSE: LazyLock<bool> = LazyLock::new(|| is_coarse(system_seconds));
    thread_local! {
        static LAST: Cell<Option<Reading>> = const { Cell::new(None) };
    }
    if !*IS_COARSE {
        return system_seconds();
    }
    let now = Reading { wall: Instant::now(), system: system_seconds(), refined: 0.0 };
    let now = LAST.get().map_or(now, |last| last.followed_by(now));
    LAST.set(Some(now));
    now.refined
}

fn system_seconds() -> f64 {
    ::cpu_time::ThreadTime::now().as_duration().as_secs_f64()
}

/// Whether a clock mostly stands still while this thread works.
fn is_coarse(clock: impl Fn() -> f64) -> bool {
    let stands_still = |_: &u32| {
        let (before, start) = (clock(), Instant::now());
        while start.elapsed() < Duration::from_micros(10) {}
        clock() == before
    };
    (0..5).filter(stands_still).count() > 2
}

#[derive(Clone, Copy)]
struct Reading {
    wall: Instant,
    system: f64,
    refined: f64,
}

impl Reading {
    /// Most calls are far shorter than a tick, so the wall clock times them. The coarse clock caps
    /// that, so a wait for other programs adds two ticks at most.
    fn followed_by(self, next: Self) -> Self {
        let most = (next.system - self.system).max(0.0) + LONGEST_TICK;
        Self { refined: self.refined + (next.wall - self.wall).as_secs_f64().min(most), ..next }
    }
}
