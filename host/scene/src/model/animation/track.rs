//! One quantity over time, interpolated as in glTF 2.0, appendix C.

use std::ops::{Add, Mul};

use glam::{DQuat, DVec3, DVec4};

use crate::digest::Digest;
use crate::limits;

/// How a track passes from one keyframe to the next.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Interpolation {
    /// Each value holds until the next keyframe.
    Step,
    #[default]
    Linear,
    /// A Hermite spline. Each keyframe has its slope before, its value, and its slope after.
    CubicSpline,
}

/// What a track can hold.
pub trait Keyed: Copy + Add<Output = Self> + Mul<f64, Output = Self> {
    /// Its numbers, padded with zeros.
    fn parts(self) -> DVec4;

    fn between(self, next: Self, share: f64) -> Self {
        // This form leaves a value that does not change exactly as it is.
        self + (next + self * -1.0) * share
    }
}

impl Keyed for f64 {
    fn parts(self) -> DVec4 {
        DVec4::X * self
    }
}

impl Keyed for DVec3 {
    fn parts(self) -> DVec4 {
        self.extend(0.0)
    }
}

impl Keyed for DQuat {
    fn parts(self) -> DVec4 {
        self.into()
    }

    fn between(self, next: Self, share: f64) -> Self {
        unit_rotation(self).slerp(unit_rotation(next), share)
    }
}

/// Files round their quaternions, and a spline leaves the unit sphere.
pub(super) fn unit_rotation(rotation: DQuat) -> DQuat {
    DQuat::from_vec4(DVec4::from(rotation).normalize_or(DVec4::W))
}

/// Values at rising times. The first holds before them, and the last after.
#[derive(Clone, Debug, PartialEq)]
pub struct Track<T> {
    interpolation: Interpolation,
    times: Vec<f64>,
    values: Vec<T>,
}

impl<T: Keyed> Track<T> {
    /// `times` are in seconds. The error is a cause, ready for a message.
    pub fn new(
        interpolation: Interpolation,
        times: Vec<f64>,
        values: Vec<T>,
    ) -> Result<Self, &'static str> {
        let per_keyframe = if interpolation == Interpolation::CubicSpline { 3 } else { 1 };
        let is_in_range = |number: f64| number.abs() <= limits::COORDINATE;
        let numbers = values.iter().flat_map(|value| value.parts().to_array());
        if times.is_empty() {
            Err("the animation has no keyframes")
        } else if values.len() != per_keyframe * times.len() {
            Err("the animation's values do not match its times in number")
        } else if !numbers.chain(times.iter().copied()).all(is_in_range) {
            Err("the animation has a number that is not finite, or too large")
        } else if !times.is_sorted() {
            Err("the animation's times do not rise")
        } else {
            Ok(Self { interpolation, times, values })
        }
    }

    pub fn constant(value: T) -> Self {
        Self { interpolation: Interpolation::Step, times: vec![0.0], values: vec![value] }
    }

    pub fn at(&self, seconds: f64) -> T {
        self.blended_at(seconds, T::between)
    }

    /// The value at a time, with `between` as the linear interpolation.
    pub(super) fn blended_at(&self, seconds: f64, between: impl Fn(T, T, f64) -> T) -> T {
        // Files keep times in single precision, and a step must not come a frame late for that.
        let reached = seconds + seconds.abs() * f64::from(f32::EPSILON);
        let next = self.times.partition_point(|&time| time <= reached);
        if next == 0 || next == self.times.len() {
            return self.value(next.saturating_sub(1));
        }
        let last = next - 1;
        let span = self.times[next] - self.times[last];
        let t = ((seconds - self.times[last]) / span).max(0.0);
        match self.interpolation {
            Interpolation::Step => self.value(last),
            Interpolation::Linear => between(self.value(last), self.value(next), t),
            Interpolation::CubicSpline => {
                let (start, rest) = (self.value(last), 1.0 - t);
                start
                    + (self.value(next) + start * -1.0) * (t * t * (3.0 - 2.0 * t))
                    + self.values[3 * last + 2] * (span * t * rest * rest)
                    + self.values[3 * next] * (-span * t * t * rest)
            }
        }
    }

    fn value(&self, keyframe: usize) -> T {
        match self.interpolation {
            Interpolation::CubicSpline => self.values[3 * keyframe + 1],
            _ => self.values[keyframe],
        }
    }

    /// A bound on `norm` of the value at any time.
    pub(super) fn most(&self, norm: impl Fn(T) -> f64) -> f64 {
        let keyframes = (0..self.times.len()).map(|keyframe| norm(self.value(keyframe)));
        let mut overshoot: f64 = 0.0;
        if self.interpolation == Interpolation::CubicSpline {
            for (last, times) in self.times.windows(2).enumerate() {
                let slopes = norm(self.values[3 * last + 2]) + norm(self.values[3 * last + 3]);
                // Hermite's weights for the slopes peak at 4/27.
                overshoot = overshoot.max(slopes * (times[1] - times[0]) * 4.0 / 27.0);
            }
        }
        keyframes.fold(0.0, f64::max) + overshoot
    }

    pub(super) fn hash(&self, digest: &mut Digest) {
        digest.words(&[self.interpolation as u32]);
        digest.list(&self.times, |digest, &time| digest.vectors(&[DVec3::splat(time)]));
        for parts in self.values.iter().map(|value| value.parts()) {
            digest.vectors(&[parts.truncate(), DVec3::splat(parts.w)]);
        }
    }
}
