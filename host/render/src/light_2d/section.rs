//! The plane's edges in a hierarchy, and the nearest of them along a ray.
//!
//! Edges are tested in double precision, so that a ray can start very near the one that it leaves.

use fearless_simd::f32x8;
use fearless_simd::prelude::*;
use glam::DVec2;

use super::outlines::{self, Edge};
use crate::World;
use crate::lanes::bits;
use crate::methods::Fault;
use crate::world::{Bounds, Bvh, Child, Item, WIDTH};

pub struct Section {
    pub edges: Vec<Edge>,
    bvh: Bvh,
    leaves: Vec<Leaf>,
}

/// Up to eight edges, by end and then by edge. One that is missing has no length.
struct Leaf {
    x: [[f64; WIDTH]; 2],
    y: [[f64; WIDTH]; 2],
    edges: [u32; WIDTH],
}

#[derive(Clone, Copy)]
pub struct Hit {
    pub distance: f64,
    pub edge: usize,
    /// From the edge's first end at 0 to its second at 1.
    pub along: f64,
}

/// The boxes that a walk has still to visit, each with the distance at which the ray enters it.
pub type Stack = Vec<(Child, f32)>;

impl Section {
    pub fn new(world: &World) -> Result<Self, Fault> {
        let edges = outlines::edges(world)?;
        let around = |edge: &Edge| {
            edge.ends
                .iter()
                .fold(Bounds::EMPTY, |all, end| all.including(end.as_vec2().extend(0.0)))
        };
        let bounds = edges.iter().map(around).fold(Bounds::EMPTY, Bounds::union);
        // The builder weighs boxes by their area. That of a tall one goes with its perimeter, as does
        // the chance that a ray in the plane meets it.
        let tall = |own: Bounds| own.including(own.min.with_z(bounds.size()));
        let items = (0..).zip(&edges).map(|(id, edge)| Item::new(tall(around(edge)), id));
        let (bvh, leaves) = Bvh::of_triangles(items.collect());
        let leaf = |ids: [u32; WIDTH]| {
            let ends = ids.map(|id| edges.get(id as usize).map_or([DVec2::ZERO; 2], |it| it.ends));
            let of = |axis: usize| [0, 1].map(|end| ends.map(|ends| ends[end][axis]));
            Leaf { x: of(0), y: of(1), edges: ids }
        };
        let leaves = leaves.into_iter().map(leaf).collect();
        Ok(Self { edges, bvh, leaves })
    }

    /// The nearest hit beyond `near`. The direction has unit length.
    #[inline(always)]
    pub fn hit<S: Simd>(
        &self,
        simd: S,
        [origin, direction]: [DVec2; 2],
        near: f64,
        stack: &mut Stack,
    ) -> Option<Hit> {
        /// Covers the rounding of distances in the boxes' single precision.
        const LATE: f32 = 1.0 + 1e-5;
        if self.edges.is_empty() {
            return None;
        }
        let (from, towards) = (origin.as_vec2(), direction.as_vec2());
        let inverse = towards.abs().max(glam::Vec2::splat(1e-18)).copysign(towards).recip();
        let (mut nearest, mut far) = (None::<Hit>, f32::MAX);
        stack.clear();
        // The nearest child of a node is next, and does not go through the stack.
        let mut next = Some((Child::new(Child::NODE, 0), 0.0));
        while let Some((child, entry)) = next.take().or_else(|| stack.pop()) {
            if entry > far {
                continue;
            }
            if child.kind() == Child::TRIANGLES {
                self.leaves[child.index()].hit([origin, direction], near, &mut nearest);
                far = nearest.map_or(far, |hit| hit.distance as f32 * LATE);
                continue;
            }
            let node = &self.bvh.nodes[child.index()];
            let (mut enter, mut exit) = (f32x8::splat(simd, 0.0), f32x8::splat(simd, far));
            for axis in 0..2 {
                let middle =
                    (f32x8::from_slice(simd, &node.centre[axis]) - from[axis]) * inverse[axis];
                let half = f32x8::from_slice(simd, &node.half[axis]) * inverse[axis].abs();
                (enter, exit) = (enter.max(middle - half), exit.min(middle + half));
            }
            for slot in bits(enter.simd_le(exit * LATE).to_bitmask()) {
                let own = (Child(node.children[slot]), enter.as_slice()[slot]);
                match next {
                    Some(other) if other.1 <= own.1 => stack.push(own),
                    _ => stack.extend(next.replace(own)),
                }
            }
        }
        nearest
    }
}

impl Leaf {
    /// An edge is crossed if its ends lie on either side of the ray. Two edges agree on the side of
    /// an end that they share, so no ray passes between them.
    #[inline(always)]
    fn hit(&self, [origin, direction]: [DVec2; 2], near: f64, nearest: &mut Option<Hit>) {
        let (mut sides, mut crossed) = ([[0.0; WIDTH]; 2], 0);
        for (sides, (x, y)) in sides.iter_mut().zip(self.x.iter().zip(&self.y)) {
            for slot in 0..WIDTH {
                sides[slot] =
                    direction.x * (y[slot] - origin.y) - direction.y * (x[slot] - origin.x);
            }
        }
        for (slot, (first, second)) in sides[0].iter().zip(&sides[1]).enumerate() {
            crossed |= u8::from((*first > 0.0) != (*second > 0.0)) << slot;
        }
        for slot in bits(crossed.into()) {
            let along = sides[0][slot] / (sides[0][slot] - sides[1][slot]);
            let end = |end: usize| DVec2::new(self.x[end][slot], self.y[end][slot]);
            let distance = (end(0).lerp(end(1), along) - origin).dot(direction);
            if distance > near && nearest.is_none_or(|hit| distance < hit.distance) {
                *nearest = Some(Hit { distance, edge: self.edges[slot] as usize, along });
            }
        }
    }
}
