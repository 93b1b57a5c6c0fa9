//! How a ray changes from one sample to the next (Igehy, "Tracing Ray Differentials", 1999).
//!
//! A ray cone (Akenine-Möller et al., "Texture Level of Detail Strategies for Real-Time Ray
//! Tracing", 2019) is the round special case, so it is kept in the same form.

use glam::Vec3;

use super::Surface;
use crate::lanes::{Real, Simd, Vector, record};

record! {
    /// The change of a ray's origin and direction, for a step along each of the film's axes.
    pub struct Differentials, DifferentialsRecord {
        pub origin: [Vec3; 2],
        pub direction: [Vec3; 2],
    }
}

record! {
    /// A footprint on a surface.
    pub struct Patch, PatchRecord {
        /// Its two edges, in the tangent plane.
        pub steps: [Vec3; 2],
        /// The change of the normal along each.
        pub tilts: [Vec3; 2],
    }
}

impl<S: Simd> Differentials<S> {
    /// A cone of some width at its origin, which widens by `spread` per unit of length.
    #[inline(always)]
    pub fn cone(direction: Vector<S>, width: Real<S>, spread: Real<S>) -> Self {
        let [a, b] = direction.tangents();
        Self { origin: [a * width, b * width], direction: [a * spread, b * spread] }
    }

    /// The width and spread of the cone that is the mean of the two axes.
    #[inline(always)]
    pub fn as_cone(&self, direction: Vector<S>) -> (Real<S>, Real<S>) {
        let (a, b) = (self.origin[0].across(direction), self.origin[1].across(direction));
        let spread = self.direction[0].dot(a.normalised()) + self.direction[1].dot(b.normalised());
        ((a.length() + b.length()) * 0.5, spread * 0.5)
    }

    #[inline(always)]
    pub fn rounded(&self, direction: Vector<S>) -> Self {
        let (width, spread) = self.as_cone(direction);
        Self::cone(direction, width, spread)
    }

    /// Carries the differentials over a distance.
    #[inline(always)]
    pub fn advanced(mut self, distance: Real<S>) -> Self {
        for axis in 0..2 {
            self.origin[axis] = self.origin[axis].along(self.direction[axis], distance);
        }
        self
    }

    /// Carries them to a surface, and onto its tangent plane, which gives the footprint's edges.
    #[inline(always)]
    pub fn meet(self, incoming: Vector<S>, distance: Real<S>, normal: Vector<S>) -> [Vector<S>; 2] {
        let slant = -1.0 / incoming.dot(normal).min(-1e-7);
        let mut steps = self.advanced(distance).origin;
        for step in &mut steps {
            *step = step.along(incoming, step.dot(normal) * slant);
        }
        steps
    }
}

impl<S: Simd> Patch<S> {
    #[inline(always)]
    pub fn new(surface: &Surface<S>, steps: [Vector<S>; 2]) -> Self {
        Self { steps, tilts: [surface.normal_change(steps[0]), surface.normal_change(steps[1])] }
    }

    /// The differentials of the ray that leaves as `ratio * incoming + lift * normal`.
    ///
    /// A mirror has ratio 1. Glass has the index before the surface over the index after it.
    #[inline(always)]
    pub fn leave(
        &self,
        arriving: &Differentials<S>,
        [incoming, outgoing]: [Vector<S>; 2],
        normal: Vector<S>,
        ratio: Real<S>,
    ) -> Differentials<S> {
        let (before, after) = (incoming.dot(normal), outgoing.dot(normal));
        let lift = after - ratio * before;
        // Snell's law, after^2 = 1 - ratio^2 (1 - before^2), holds for the mirror too.
        let lift_rate = ratio.square() * before * after.safe_recip() - ratio;
        let mut direction = arriving.direction;
        for (turn, tilt) in direction.iter_mut().zip(self.tilts) {
            let before_change = turn.dot(normal) + incoming.dot(tilt);
            *turn = (*turn * ratio).along(tilt, lift).along(normal, lift_rate * before_change);
        }
        Differentials { origin: self.steps, direction }
    }
}
