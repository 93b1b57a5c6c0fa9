//! The way that the camera has come.

use std::collections::VecDeque;

use super::viewpoint::Viewpoint;
use crate::render::MOST_FRAMES;

/// A longer pause is cut to this many seconds.
const LONGEST_PAUSE: f64 = 0.5;

/// Viewpoints with their times, at most one for each frame of the scene.
pub struct Flight {
    frame_rate: f64,
    keyframes: VecDeque<(f64, Viewpoint)>,
    /// The seconds flown, and those of the pause since.
    clock: f64,
    pause: f64,
}

impl Flight {
    pub fn new(frame_rate: f64) -> Self {
        Self { frame_rate, keyframes: VecDeque::new(), clock: 0.0, pause: 0.0 }
    }

    /// Notes what the camera did in the last `seconds`.
    pub fn add(&mut self, from: Viewpoint, to: Viewpoint, seconds: f64) {
        if from == to {
            self.pause += seconds;
            return;
        }
        let pause = std::mem::take(&mut self.pause).min(LONGEST_PAUSE);
        if self.keyframes.is_empty() || pause > 0.0 {
            self.clock += pause;
            self.push(from);
        }
        // Keyframes must be at different times, even on a coarse clock.
        self.clock += seconds.max(1e-4);
        self.push(to);
        let start = self.clock - f64::from(MOST_FRAMES - 2) / self.frame_rate;
        while self.keyframes.pop_front_if(|(time, _)| *time < start).is_some() {}
    }

    /// The last keyframe gives way to this one while it is within a frame of the one before.
    fn push(&mut self, viewpoint: Viewpoint) {
        if let Some(before) = self.keyframes.len().checked_sub(2)
            && self.clock - self.keyframes[before].0 < self.frame_rate.recip()
        {
            self.keyframes.pop_back();
        }
        self.keyframes.push_back((self.clock, viewpoint));
    }

    /// From time 0. There are none if the camera has not moved.
    pub fn keyframes(&self) -> Vec<(f64, Viewpoint)> {
        let start = self.keyframes.front().map_or(0.0, |(time, _)| *time);
        self.keyframes.iter().map(|&(time, viewpoint)| (time - start, viewpoint)).collect()
    }

    /// How many frames show all of it.
    pub fn frames(&self) -> u32 {
        let seconds = self.keyframes.front().map_or(0.0, |(start, _)| self.clock - start);
        (seconds * self.frame_rate).ceil() as u32 + 1
    }

    pub fn clear(&mut self) {
        *self = Self::new(self.frame_rate);
    }
}

#[cfg(test)]
mod tests {
    use glam::DVec3;

    use super::*;

    /// Flies along x for `ticks` of 1/256 s, from `x` at `speed`.
    fn fly(flight: &mut Flight, x: f64, speed: f64, ticks: u32) {
        let at = |tick: u32| Viewpoint::at(DVec3::X * (x + speed * f64::from(tick) / 256.0));
        (0..ticks).for_each(|tick| flight.add(at(tick), at(tick + 1), 1.0 / 256.0));
    }

    #[test]
    fn a_flight_keeps_its_pace_and_loses_its_long_pauses() {
        let mut flight = Flight::new(30.0);
        fly(&mut flight, 0.0, 0.0, 999);
        assert!(flight.keyframes().is_empty());
        for (x, speed, ticks) in [(0.0, 1.0, 256), (1.0, 0.0, 999), (1.0, 1.0, 256), (2.0, 0.0, 9)]
        {
            fly(&mut flight, x, speed, ticks);
        }
        let keyframes = flight.keyframes();
        for (time, viewpoint) in &keyframes {
            assert_eq!(viewpoint.position.x, time.min(1.0) + (time - 1.5).max(0.0), "at {time}");
        }
        assert!(keyframes.is_sorted_by(|a, b| a.0 < b.0) && keyframes.len() < 70);
        assert_eq!((keyframes[keyframes.len() - 1].0, flight.frames()), (2.5, 76));
    }

    #[test]
    fn of_a_long_flight_the_end_is_kept_that_can_be_rendered() {
        let mut flight = Flight::new(1000.0);
        fly(&mut flight, 0.0, 1.0, 20 * 256);
        assert!((MOST_FRAMES - 10..=MOST_FRAMES).contains(&flight.frames()));
        assert_eq!(flight.keyframes().last().unwrap().1.position.x, 20.0);
    }
}
