//! How fast moving pictures reach the screen.

use std::time::Instant;

/// The weight of the newest frame in the time on the screen, which would otherwise be a blur.
const SMOOTHING: f64 = 0.15;

#[derive(Default)]
pub struct Pace {
    /// When the frame under way was asked for.
    begun: Option<Instant>,
    frames: u32,
    recent_seconds: Option<f64>,
    /// When the first frame came, and the last. The first has loaded the plugins, so is not timed.
    span: Option<(Instant, Instant)>,
    cpu_seconds: f64,
}

impl Pace {
    pub(super) fn begin_frame(&mut self, now: Instant) {
        self.begun = Some(now);
    }

    /// The last frames were another method's, and the one under way is loading its plugins.
    pub(super) fn forget(&mut self) {
        (self.begun, self.recent_seconds) = (None, None);
    }

    pub(super) fn add_frame(&mut self, now: Instant, cpu_seconds: f64) {
        if let Some(seconds) = self.begun.take().map(|begun| (now - begun).as_secs_f64()) {
            // After a leap, as at a resize, the old time must not linger.
            let alike = self.recent_seconds.filter(|old| (0.25..4.0).contains(&(old / seconds)));
            self.recent_seconds =
                Some(alike.map_or(seconds, |old| old + SMOOTHING * (seconds - old)));
        }
        self.cpu_seconds += if self.frames > 0 { cpu_seconds } else { 0.0 };
        self.frames = self.frames.saturating_add(1);
        self.span = Some((self.span.map_or(now, |(first, _)| first), now));
    }

    /// How many have been shown.
    pub fn frames(&self) -> u32 {
        self.frames
    }

    /// From asking for a frame to having it, over the last few. Pauses do not count.
    pub(super) fn frame_seconds(&self) -> Option<f64> {
        self.recent_seconds
    }

    /// The seconds from one frame to the next, and the CPU seconds of a frame's render, over all
    /// frames but the first.
    pub fn means(&self) -> Option<(f64, f64)> {
        let (first, last) = self.span.filter(|_| self.frames > 1)?;
        let count = f64::from(self.frames - 1);
        Some(((last - first).as_secs_f64() / count, self.cpu_seconds / count))
    }
}

#[test]
fn the_frame_that_loads_the_plugins_is_not_timed() {
    let (mut pace, start) = (Pace::default(), Instant::now());
    let at = |seconds| start + std::time::Duration::from_secs_f64(seconds);
    for (begun, done, cpu_seconds) in [(0.0, 9.0, 7.0), (9.0, 9.25, 0.5), (9.25, 9.5, 0.25)] {
        pace.begin_frame(at(begun));
        pace.add_frame(at(done), cpu_seconds);
    }
    assert_eq!((pace.frame_seconds(), pace.means()), (Some(0.25), Some((0.25, 0.375))));
}
