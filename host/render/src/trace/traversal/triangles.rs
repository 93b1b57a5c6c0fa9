//! Whether a ray passes within a triangle's edges: a packet against one triangle, and one ray
//! against eight.
//!
//! The test looks along the ray, and asks on which side of each edge it passes. Triangles that share
//! an edge work out the same products for it, so no ray slips between them (Woop, Benthin and Wald,
//! "Watertight Ray/Triangle Intersection", 2013). Fusing those products would spoil that.

use fearless_simd::mask32x8;
use fearless_simd::prelude::*;
use glam::Vec3;

use crate::lanes::{Mask, Real, Vector, eight, eights, record, vector};
use crate::trace::Ray;
use crate::world::Leaf;

record! {
    /// A ray's origin, and two directions at right angles to it.
    pub struct View, ViewRecord {
        pub origin: Vec3,
        across: Vec3,
        up: Vec3,
    }
}

#[inline(always)]
fn within<S: Simd, V: SimdFloat<S, Element = f32>>(
    [origin, across, up]: [[V; 3]; 3],
    corners: [[V; 3]; 3],
) -> V::Mask {
    let mut seen = [[origin[0]; 2]; 3];
    for (seen, corner) in seen.iter_mut().zip(corners) {
        let (x, y, z) = (corner[0] - origin[0], corner[1] - origin[1], corner[2] - origin[2]);
        seen[0] = x.mul_add(across[0], y.mul_add(across[1], z * across[2]));
        seen[1] = x.mul_add(up[0], y.mul_add(up[1], z * up[2]));
    }
    let [[ax, ay], [bx, by], [cx, cy]] = seen;
    let (u, v, w) = (bx * cy - by * cx, cx * ay - cy * ax, ax * by - ay * bx);
    // Both hold for a triangle that is seen edge on.
    u.min(v).min(w).simd_ge(0.0) ^ u.max(v).max(w).simd_le(0.0)
}

impl<S: Simd> View<S> {
    #[inline(always)]
    pub fn new(ray: &Ray<S>) -> Self {
        let ahead = ray.direction * ray.direction.abs().max_element().safe_recip();
        let zero = Real::splat(ray.time.simd(), 0.0);
        let across = (ahead.x.abs().gt(ahead.z.abs()))
            .select(vector(-ahead.y, ahead.x, zero), vector(zero, -ahead.z, ahead.y));
        Self { origin: ray.origin, across, up: ahead.cross(across) }
    }

    #[inline(always)]
    pub fn within(&self, [a, b, c]: [Vec3; 3]) -> Mask<S> {
        let simd = self.origin.simd();
        let (a, b, c) = (Vector::splat(simd, a), Vector::splat(simd, b), Vector::splat(simd, c));
        let view = [self.origin.raw(), self.across.raw(), self.up.raw()];
        Mask(within(view, [a.raw(), b.raw(), c.raw()]))
    }
}

impl ViewRecord {
    #[inline(always)]
    pub fn within<S: Simd>(&self, simd: S, leaf: &Leaf) -> mask32x8<S> {
        let view = [eight(simd, self.origin), eight(simd, self.across), eight(simd, self.up)];
        let [a, b, c] = &leaf.corners;
        within(view, [eights(simd, a), eights(simd, b), eights(simd, c)])
    }
}
