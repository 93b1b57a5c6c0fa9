//! Rays and their hits.

use glam::Vec3;

use super::solids::FACE_EXIT;
use crate::lanes::{Int, Mask, Matrix, Real, Simd, Vector, record};
use crate::world::Transform;

pub(super) const NOTHING: u32 = u32::MAX;
/// In [`Source::part`]: the ray starts into its solid, not away from it.
pub(super) const INWARDS: u32 = 1 << 31;
/// In [`Source::part`]: the ray comes from the camera, and so passes the back of a single-sided mesh.
pub(super) const FROM_EYE: u32 = 1 << 30;

record! {
    /// The surface that a ray starts on, or that it last went past.
    ///
    /// A ray cannot meet a convex solid or a triangle again after leaving it, and on the way in meets
    /// only the far side. Knowing the source therefore rules out false self-hits at any scale.
    pub struct Source, SourceRecord {
        pub object: u32,
        pub part: u32,
        /// How far along the ray the surface is. It is zero except after [`Ray::past`].
        pub distance: f32,
    }
}

impl<S: Simd> Source<S> {
    /// The source of a camera ray.
    #[inline(always)]
    pub fn nothing(simd: S) -> Self {
        let (object, part) = (Int::splat(simd, NOTHING), Int::splat(simd, FROM_EYE));
        Self { object, part, distance: Real::splat(simd, 0.0) }
    }

    /// The source of a ray from a lamp, which both sides of a mesh stop.
    #[inline(always)]
    pub fn lamp(simd: S) -> Self {
        Self { part: Int::splat(simd, 0), ..Self::nothing(simd) }
    }
}

record! {
    pub struct Ray, RayRecord {
        pub origin: Vec3,
        /// Of unit length in the world.
        pub direction: Vec3,
        /// From 0 to 1 over the shutter.
        pub time: f32,
        pub source: SourceRecord,
    }
}

impl<S: Simd> Ray<S> {
    /// The same ray, but it meets only what comes after `hit`, which must be on a cut-out.
    #[inline(always)]
    pub fn past(&self, hit: &Hit<S>) -> Self {
        let Source { object, part, .. } = hit.source(Mask::splat(self.time.simd(), true));
        // A tie may be a little nearer than the last hit. Going back could make a circle of ties.
        let distance = hit.distance.max(self.source.distance);
        let part = part | (self.source.part & FROM_EYE);
        Self { source: Source { object, part, distance }, ..*self }
    }

    #[inline(always)]
    pub(super) fn transformed(&self, transform: &Transform) -> Self {
        let simd = self.time.simd();
        let linear = Matrix::splat(simd, &transform.linear);
        let mut origin = self.origin - Vector::splat(simd, transform.origin);
        if transform.moves() {
            origin = origin.along(Vector::splat(simd, transform.motion), -self.time);
        }
        Self { origin: linear.apply(origin), direction: linear.apply(self.direction), ..*self }
    }
}

record! {
    pub struct Hit, HitRecord {
        pub distance: f32,
        pub object: u32,
        /// The triangle, or the solid within an instance.
        pub part: u32,
        pub face: u32,
    }
}

impl HitRecord {
    pub fn found(&self) -> bool {
        self.object != NOTHING
    }
}

impl<S: Simd> Hit<S> {
    /// No surface within `distance`.
    #[inline(always)]
    pub fn nothing(distance: Real<S>) -> Self {
        let (object, zero) = (Int::splat(distance.simd(), NOTHING), Int::splat(distance.simd(), 0));
        Self { distance, object, part: zero, face: zero }
    }

    #[inline(always)]
    pub fn found(&self) -> Mask<S> {
        !self.object.eq(NOTHING)
    }

    /// Whether the ray came from within the solid, or from behind the triangle.
    #[inline(always)]
    pub fn is_exit(&self) -> Mask<S> {
        self.face.has(FACE_EXIT)
    }

    /// Ends the ray at `distance`, on no surface, where the mask holds.
    #[inline(always)]
    pub fn cut_short(self, mask: Mask<S>, distance: Real<S>) -> Self {
        Self {
            distance: mask.select(distance, self.distance),
            object: mask.select(NOTHING, self.object),
            ..self
        }
    }

    /// The source of a ray that leaves this hit, crossing the surface where `through` holds.
    #[inline(always)]
    pub fn source(&self, through: Mask<S>) -> Source<S> {
        let part = (self.is_exit() ^ through).select(self.part | INWARDS, self.part);
        Source { object: self.object, part, distance: Real::splat(part.simd(), 0.0) }
    }
}
