//! Box tests: a packet against one box, and one ray or a whole beam against eight.

use fearless_simd::f32x8;
use fearless_simd::prelude::*;
use glam::{Vec3, Vec3A};

use crate::lanes::{Mask, Real, Vector, eight, eights, record, vector};
use crate::trace::Ray;
use crate::world::{Bounds, Leaf, Node};

/// A ray passes a box if it enters before this many times its exit. That covers the rounding of
/// distances from a far origin, and ties.
pub const LATE: f32 = 1.000_002;

/// No part of a direction counts as less than this, which keeps products with coordinates finite.
const LEAST_SLOPE: f32 = 1e-20;

record! {
    /// A ray in the form that box tests need.
    pub struct Slabs, SlabsRecord {
        /// The reciprocals of the direction.
        pub inverse: Vec3,
        /// Their magnitudes.
        widths: Vec3,
        /// The distances to the three planes through the origin of the boxes' space.
        pub to_zero: Vec3,
    }
}

/// Where lines enter and leave boxes, in vectors of any width.
#[inline(always)]
fn interval<S: Simd, V: SimdFloat<S, Element = f32>>(
    [inverse, widths, to_zero]: [[V; 3]; 3],
    centre: [V; 3],
    half: [V; 3],
    far: V,
) -> (V, V) {
    let (mut enter, mut exit) = (half, half);
    for axis in 0..3 {
        let middle = inverse[axis].mul_add(centre[axis], to_zero[axis]);
        enter[axis] = (-widths[axis]).mul_add(half[axis], middle);
        exit[axis] = widths[axis].mul_add(half[axis], middle);
    }
    (enter[0].max(enter[1]).max(enter[2].max(0.0)), exit[0].min(exit[1]).min(exit[2].min(far)))
}

impl<S: Simd> Slabs<S> {
    #[inline(always)]
    pub fn new(ray: &Ray<S>) -> Self {
        let mut inverse = ray.direction.to_array();
        for part in &mut inverse {
            *part = 1.0 / part.abs().max(LEAST_SLOPE).copysign(*part);
        }
        let inverse = vector(inverse[0], inverse[1], inverse[2]);
        Self { inverse, widths: inverse.abs(), to_zero: -ray.origin.times(inverse) }
    }

    /// The lanes that pass one child's box before `far`.
    #[inline(always)]
    pub fn pass(&self, node: &Node, slot: usize, far: Real<S>) -> Mask<S> {
        let (centre, half) = node.child_box(slot);
        let centre = Vector::splat(far.simd(), centre).raw();
        let half = Vector::splat(far.simd(), half).raw();
        let slabs = [self.inverse.raw(), self.widths.raw(), self.to_zero.raw()];
        let (enter, exit) = interval(slabs, centre, half, far.0);
        Mask(enter.simd_le(exit * LATE))
    }
}

impl SlabsRecord {
    #[inline(always)]
    fn splat<S: Simd>(&self, simd: S) -> [[f32x8<S>; 3]; 3] {
        [eight(simd, self.inverse), eight(simd, self.widths), eight(simd, self.to_zero)]
    }

    /// Where the ray enters and leaves each of a node's boxes, between its origin and `far`.
    #[inline(always)]
    pub fn intervals<S: Simd>(&self, simd: S, node: &Node, far: f32) -> (f32x8<S>, f32x8<S>) {
        let (centre, half) = (eights(simd, &node.centre), eights(simd, &node.half));
        interval(self.splat(simd), centre, half, f32x8::splat(simd, far))
    }
}

/// A cone that holds all the rays of a packet or a wave. A box that it misses needs no test of each ray.
pub struct Beam {
    /// No ray enters a box before this one does.
    first: SlabsRecord,
    /// No ray leaves a box after this one does.
    last: SlabsRecord,
}

impl Beam {
    /// A beam that spreads more than this, as a share of its length, would rule out few boxes.
    const WIDEST: f32 = 0.25;
    /// Rounds a spread or a radius up.
    const UP: f32 = 1.0 + 8.0 * f32::EPSILON;

    /// Around the ray in lane `leader`. It also passes boxes that lie within `margin` of a ray.
    #[inline(always)]
    pub fn new<S: Simd>(ray: &Ray<S>, active: Mask<S>, leader: usize, margin: f32) -> Option<Self> {
        let simd = ray.time.simd();
        let (origin, direction) = (ray.origin.lane(leader), ray.direction.lane(leader));
        let turns = (ray.direction - Vector::splat(simd, direction)).abs().max_element();
        let offsets = (ray.origin - Vector::splat(simd, origin)).abs().max_element();
        let radius = Vec3A::splat(offsets.only(active).greatest() + margin);
        let spread = Vec3A::splat(turns.only(active).greatest());
        Self::around([origin.into(), radius], [direction.into(), spread])
    }

    /// Around the rays whose origins and directions, of any length, lie within these.
    #[inline]
    pub fn between(ranges: [Bounds; 2]) -> Option<Self> {
        let [origins, directions] = ranges.map(|Bounds { min, max }| {
            let middle = min.midpoint(max);
            [middle, (max - middle).max(middle - min)].map(Vec3A::from)
        });
        Self::around(origins, directions).filter(|_| (origins[0] + directions[0]).is_finite())
    }

    /// Around the rays whose origins and directions are so near to these, on each axis.
    #[inline(always)]
    fn around([origin, radius]: [Vec3A; 2], [direction, spread]: [Vec3A; 2]) -> Option<Self> {
        let (spread, slopes) = (spread * Self::UP, direction.abs());
        if spread.max_element() > Self::WIDEST * slopes.max_element() {
            return None;
        }
        let radius = radius * Self::UP + origin.abs() * (Self::UP - 1.0);
        let signs = Vec3A::ONE.copysign(direction);
        let edge = |slopes: Vec3A, origin: Vec3A| {
            let widths = 1.0 / slopes.max(Vec3A::splat(LEAST_SLOPE));
            [widths * signs, widths, -origin * widths * signs]
        };
        let first = edge(slopes + spread, origin + signs * radius);
        let [inverse, widths, to_zero] = edge(slopes - spread, origin - signs * radius);
        // Along an axis on which some rays go each way, the beam never leaves.
        let both_ways = slopes.cmplt(spread);
        let or = |value, other: f32| Vec3A::select(both_ways, Vec3A::splat(other), value);
        let last = [or(inverse, 0.0), or(widths, 0.0), or(to_zero, f32::MAX)];
        let record = |[inverse, widths, to_zero]: [Vec3A; 3]| SlabsRecord {
            inverse: inverse.into(),
            widths: widths.into(),
            to_zero: to_zero.into(),
        };
        Some(Self { first: record(first), last: record(last) })
    }

    #[inline(always)]
    fn passes<S: Simd>(&self, simd: S, centre: [f32x8<S>; 3], half: [f32x8<S>; 3]) -> u8 {
        let far = f32x8::splat(simd, f32::MAX);
        let (enter, _) = interval(self.first.splat(simd), centre, half, far);
        let (_, exit) = interval(self.last.splat(simd), centre, half, far);
        enter.simd_le(exit * (LATE * LATE)).to_bitmask() as u8
    }

    /// A bit for each child that some ray may pass.
    #[inline(always)]
    pub fn children<S: Simd>(&self, simd: S, node: &Node) -> u8 {
        self.passes(simd, eights(simd, &node.centre), eights(simd, &node.half))
    }

    /// A bit for each triangle whose box some ray may pass.
    #[inline(always)]
    pub fn triangles<S: Simd>(&self, simd: S, leaf: &Leaf) -> u8 {
        let [a, b, c] = &leaf.corners;
        let (a, b, c) = (eights(simd, a), eights(simd, b), eights(simd, c));
        let (mut centre, mut half) = (a, a);
        for axis in 0..3 {
            let (min, max) = (a[axis].min(b[axis]).min(c[axis]), a[axis].max(b[axis]).max(c[axis]));
            (centre[axis], half[axis]) = ((max + min) * 0.5, (max - min) * 0.5);
        }
        self.passes(simd, centre, half)
    }
}
