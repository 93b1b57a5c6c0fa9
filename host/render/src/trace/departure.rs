//! Where rays start that leave a surface, and where shadow rays end.
//!
//! A hit's position is rounded, so it may lie behind its surface, where a neighbouring triangle or a
//! flush shape would shadow it. Ignoring near hits would cure that, but lets light through corners.
//! So every hit counts, and rays start a bound on the rounding error away from the surface.

use glam::Vec3;

use super::Ray;
use crate::lanes::{Mask, Real, Simd, Vector, record};

/// A bound on the error of a hit, as a share of the lengths that went into it: eight roundings.
pub(super) const ROUNDING: f32 = 4.0 * f32::EPSILON;

record! {
    pub struct Departure, DepartureRecord {
        /// For rays that stay on the side that the last one came from.
        pub origin: Vec3,
        /// The height of `origin` over the surface.
        clearance: f32,
    }
}

impl<S: Simd> Departure<S> {
    /// For a ray that met a surface after `distance`. `normal` is the geometric one, and may have
    /// any length, whose reciprocal is `shrink`. `magnitude` is the size of the shape's own terms in
    /// a dot product with that normal.
    ///
    /// The origin steps back along the ray, through space that is known to be free. A step along
    /// the normal could cross the other wall of a sharp corner.
    #[inline(always)]
    pub fn new(
        ray: &Ray<S>,
        distance: Real<S>,
        normal: Vector<S>,
        shrink: Real<S>,
        magnitude: Real<S>,
    ) -> Self {
        // Going without the unit normal lets this division overlap the one that makes it.
        let (weights, slope) = (normal.abs(), ray.direction.dot(normal).abs());
        let lengths = distance.mul_add(2.0, ray.origin.abs().max_element());
        let height = lengths.mul_add(weights.x + weights.y + weights.z, magnitude) * ROUNDING;
        let onward = (distance - height / slope.max(1e-30)).max(0.0);
        Self { origin: ray.origin.along(ray.direction, onward), clearance: height * shrink }
    }

    /// The origin of a ray that crosses the surface where `through` holds.
    #[inline(always)]
    pub fn origin_for(&self, normal: Vector<S>, through: Mask<S>) -> Vector<S> {
        through.select(self.origin.along(normal, self.clearance * -2.0), self.origin)
    }
}

impl<S: Simd> Ray<S> {
    /// The length of a shadow ray to a light, such that a surface on which the light lies casts no
    /// shadow. The margin is wide, because the ray may meet that surface at a slant.
    #[inline(always)]
    pub fn short_of(&self, distance: Real<S>) -> Real<S> {
        const MARGIN: f32 = 16.0 * ROUNDING;
        self.origin.abs().max_element().mul_add(-MARGIN, distance * (1.0 - MARGIN))
    }
}
