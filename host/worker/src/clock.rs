//! How long a job has been silent, leaving out the time that other programs took from it.

use std::time::Duration;

use crate::platform::Schedule;

#[derive(Default)]
pub struct Clock {
    pub wall: Duration,
    start: Option<Schedule>,
}

impl Clock {
    /// Adds the time that has `passed`, and says whether the job has run or slept for over `limit`.
    pub fn is_past(
        &mut self,
        limit: Duration,
        passed: Duration,
        schedule: impl Fn() -> Schedule,
    ) -> bool {
        self.wall += passed;
        let start = *self.start.get_or_insert_with(&schedule);
        self.wall > limit && {
            let Schedule { running, queued } = schedule();
            // Many threads that spin also queue behind each other.
            self.wall.saturating_sub(queued.saturating_sub(start.queued)) > limit
                || running.saturating_sub(start.running) > limit
        }
    }
}

#[test]
fn a_wait_for_a_core_is_not_counted() {
    let tenths = |count: u64| Duration::from_millis(100 * count);
    // Asleep, alone on a core, on a fifth of a core, and as eight threads on one core.
    for (running, queued, late_after) in [(0, 0, 4), (10, 0, 4), (2, 8, 12), (10, 70, 5)] {
        let mut clock = Clock::default();
        let is_late = |second: &u64| {
            let schedule =
                Schedule { running: tenths(running * second), queued: tenths(queued * second) };
            clock.is_past(tenths(30), tenths(10), || schedule)
        };
        assert_eq!((1..99).find(is_late), Some(late_after));
    }
}
