//! Which of the surfaces that a ray meets is its hit.

use crate::ShapeKind;
use crate::lanes::{Int, Mask, Real, Simd, Vector};
use crate::trace::departure::ROUNDING;
use crate::trace::ray::{FROM_EYE, INWARDS};
use crate::trace::solids::{self, FACE_EXIT};
use crate::trace::{Hit, Ray};
use crate::world::{Geometry, Leaf, Object, PlacedGroup, long_normal};

/// A search for the nearest hit. With `SHADOW`, a hit on an object without cut-outs retires its lane.
pub struct Search<'a, S: Simd, const SHADOW: bool> {
    pub geometry: &'a Geometry,
    pub hit: Hit<S>,
    pub active: Mask<S>,
    /// The part of a distance's rounding that comes of the ray's origin, and so stays for a near hit.
    slack: Real<S>,
}

impl<'a, S: Simd, const SHADOW: bool> Search<'a, S, SHADOW> {
    /// Goes on from the best hit so far.
    #[inline(always)]
    pub fn new(geometry: &'a Geometry, ray: &Ray<S>, hit: Hit<S>, active: Mask<S>) -> Self {
        Self { geometry, hit, active, slack: ray.origin.abs().max_element() * ROUNDING }
    }

    /// The distance beyond which no box matters.
    #[inline(always)]
    pub fn far(&self) -> Real<S> {
        self.hit.distance + self.slack
    }

    /// `ray` is in the space that holds the solid, which is `part` of the object at `index`.
    #[inline(always)]
    pub fn solid(&mut self, kind: ShapeKind, solid: &Object, ray: &Ray<S>, index: u32, part: u32) {
        let (own, source_part) = (ray.source.object.eq(index), ray.source.part & !FROM_EYE);
        let possible = self.active & !(own & source_part.eq(part));
        if !possible.any() {
            return;
        }
        let local = ray.transformed(&solid.transform);
        let (span, crosses) = solids::span(kind, local.origin, local.direction);
        let within = own & source_part.eq(part | INWARDS);
        let met = possible & (crosses | within);
        if !met.any() {
            return;
        }
        let mut near = Real::splat(ray.time.simd(), 0.0);
        if self.geometry.has_cut_outs {
            near = self.near(ray, index, own & (source_part & !INWARDS).lt(part + 1));
        }
        let inside = within | span.enter.le(near);
        // A ray within its solid meets the wall even if rounding has put its origin beyond it.
        let exit = within.select(span.exit.only(crosses).max(f32::MIN_POSITIVE), span.exit);
        let distance = inside.select(exit, span.enter);
        let face = inside.select(span.exit_face, span.enter_face);
        self.offer(met & distance.gt(near), solid, distance, index, part, face);
    }

    /// For rays that pass within the edges of a leaf's triangle. `ray` is in the mesh's space.
    #[inline(always)]
    pub fn triangle(
        &mut self,
        within: Mask<S>,
        placed: &PlacedGroup,
        leaf: &Leaf,
        slot: usize,
        ray: &Ray<S>,
    ) {
        let (simd, corners) = (ray.time.simd(), leaf.triangle(slot));
        let (member, part) = placed.group.locate(leaf.numbers[slot]);
        let index = placed.first + member;
        let own = ray.source.object.eq(index) & (ray.source.part & !(INWARDS | FROM_EYE)).eq(part);
        let mut met = within & !own;
        if !met.any() {
            return;
        }
        let normal = long_normal(corners);
        let normal = Vector::splat(simd, (normal * normal.abs().element_sum().recip()).as_vec3());
        let approach = ray.direction.dot(normal);
        let distance = (Vector::splat(simd, corners[0]) - ray.origin).dot(normal) / approach;
        let (object, from_behind) = (&self.geometry.top.objects[index as usize], approach.gt(0.0));
        if !SHADOW && object.single_sided {
            met = met & !(from_behind & ray.source.part.has(FROM_EYE));
        }
        let mut near = Real::splat(simd, 0.0);
        if self.geometry.has_cut_outs {
            // A ray down an edge meets two triangles, and must not pass their surface twice.
            near = self.near(ray, index, Mask::splat(simd, false));
        }
        let face = from_behind.select(FACE_EXIT, Int::splat(simd, 0));
        self.offer(met & distance.gt(near), object, distance, index, part, face);
    }

    /// The distance after which hits on an object count, for a ray that may have gone past a cut-out.
    /// What ties with the cut-out counts if it is later in the scene, or `later` in the same object.
    #[inline(always)]
    fn near(&self, ray: &Ray<S>, index: u32, later: Mask<S>) -> Real<S> {
        let (passed, later) = (ray.source.distance, later | ray.source.object.lt(index));
        self.past_ties(passed, !later).max(0.0).only(passed.gt(0.0))
    }

    /// Moves a distance by the width of a tie: outwards where the mask holds, and inwards elsewhere.
    #[inline(always)]
    fn past_ties(&self, distance: Real<S>, outwards: Mask<S>) -> Real<S> {
        let margin = distance.mul_add(ROUNDING, self.slack);
        distance + outwards.select(margin, -margin)
    }

    #[inline(always)]
    fn offer(
        &mut self,
        met: Mask<S>,
        shape: &Object,
        distance: Real<S>,
        object: u32,
        part: u32,
        face: Int<S>,
    ) {
        let (hit, simd) = (self.hit, distance.simd());
        if SHADOW && !self.geometry.has_cut_outs {
            let blocked = met & distance.lt(hit.distance);
            self.hit.object = blocked.select(object, hit.object);
            self.active = self.active & !blocked;
            return;
        }
        // Ties go to the earlier shape in the scene, whatever the rounding and the order of the walk.
        let earlier = Int::splat(simd, object).lt(hit.object)
            | (hit.object.eq(object) & Int::splat(simd, part).lt(hit.part));
        let better = met & distance.lt(self.past_ties(hit.distance, earlier));
        self.hit = Hit {
            distance: better.select(distance, hit.distance),
            object: better.select(object, hit.object),
            part: better.select(part, hit.part),
            face: better.select(face, hit.face),
        };
        if SHADOW && !shape.has_cut_outs {
            self.active = self.active & !better;
        }
    }
}
