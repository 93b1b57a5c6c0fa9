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
    /// For a ray that met a surface after `distance`. `normal` is the geometric one and faces the
    /// ray, and `magnitude` is the size of the shape's own terms along it.
    ///
    /// The origin steps back along the ray, through space that is known to be free. A step along
    /// the normal could cross the other wall of a sharp corner.
    #[inline(always)]
    pub fn new(ray: &Ray<S>, distance: Real<S>, normal: Vector<S>, magnitude: Real<S>) -> Self {
        let lengths = distance.mul_add(3.0, ray.origin.abs().max_element() + magnitude);
        let clearance = lengths * ROUNDING;
        let back = clearance / ray.direction.dot(normal).abs().max(1e-9);
        Self { origin: ray.origin.along(ray.direction, (distance - back).max(0.0)), clearance }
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
