//! The cubics of Mitchell and Netravali, "Reconstruction Filters in Computer Graphics", 1988.

use fearless_simd::prelude::*;

use crate::{Interpolator, maths};

/// A cubic through the four nearest texels.
#[derive(Clone, Copy, Debug)]
pub struct Cubic {
    /// The kernel at a distance below 1, constant term first.
    inner: [f32; 4],
    /// The kernel at a distance from 1 to 2.
    outer: [f32; 4],
}

impl Cubic {
    /// More of `b` blurs, and more of `c` rings. 0 and 0.5 give the Catmull-Rom spline.
    pub fn new(b: f32, c: f32) -> Self {
        let inner = [6.0 - 2.0 * b, 0.0, -18.0 + 12.0 * b + 6.0 * c, 12.0 - 9.0 * b - 6.0 * c];
        let outer = [8.0 * b + 24.0 * c, -12.0 * b - 48.0 * c, 6.0 * b + 30.0 * c, -b - 6.0 * c];
        Self {
            inner: inner.map(|coefficient| coefficient / 6.0),
            outer: outer.map(|coefficient| coefficient / 6.0),
        }
    }
}

impl Interpolator<4> for Cubic {
    fn radius(&self) -> u16 {
        2
    }

    #[inline(always)]
    fn weights<S: Simd>(&self, share: S::f32s) -> [S::f32s; 4] {
        let left = maths::polynomial::<S>(share + 1.0, &self.outer);
        let inner_left = maths::polynomial::<S>(share, &self.inner);
        let inner_right = maths::polynomial::<S>(-share + 1.0, &self.inner);
        // Every cubic of the family sums to 1.
        [left, inner_left, inner_right, -(left + inner_left + inner_right) + 1.0]
    }
}
