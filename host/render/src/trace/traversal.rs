//! Finds what a packet of rays meets.

use glam::Vec3;

use super::departure::ROUNDING;
use super::solids::{self, FACE_EXIT};
use crate::ShapeKind;
use crate::lanes::{Int, Mask, Matrix, Real, Simd, Vector, outlined, record, vector};
use crate::world::{Bvh, Form, Geometry, Node, ObjectSet, Transform, TriangleMesh};

const NOTHING: u32 = u32::MAX;
/// In [`Source::part`]: the ray starts into its solid, not away from it.
const INWARDS: u32 = 1 << 31;

record! {
    /// The surface that a ray starts on.
    ///
    /// A ray cannot meet a convex solid or a triangle again after leaving it, and on the way in meets
    /// only the far side. Knowing the source therefore rules out false self-hits at any scale.
    pub struct Source, SourceRecord {
        pub object: u32,
        pub part: u32,
    }
}

impl<S: Simd> Source<S> {
    #[inline(always)]
    pub fn nothing(simd: S) -> Self {
        Self { object: Int::splat(simd, NOTHING), part: Int::splat(simd, 0) }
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
    #[inline(always)]
    fn transformed(&self, transform: &Transform) -> Self {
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
        Source { object: self.object, part }
    }
}

/// Room for the nodes still to visit on each of the two levels.
#[derive(Default)]
pub struct Stacks(Vec<u32>);

impl Stacks {
    /// A stack that could grow during a walk would put a call in its loop, and so push the rays out
    /// of their registers.
    #[inline(always)]
    fn of_depth(&mut self, depth: usize) -> (&mut [u32], &mut [u32]) {
        if self.0.len() < 2 * depth {
            self.grow(2 * depth);
        }
        self.0.split_at_mut(depth)
    }

    #[cold]
    #[inline(never)]
    fn grow(&mut self, len: usize) {
        self.0.resize(len, 0);
    }
}

impl Geometry {
    /// The first surface along each ray.
    #[inline(always)]
    pub(crate) fn nearest<S: Simd>(
        &self,
        stacks: &mut Stacks,
        ray: &Ray<S>,
        active: Mask<S>,
    ) -> Hit<S> {
        let far = Real::splat(ray.time.simd(), f32::MAX);
        outlined!(far.simd(), Search::<S, false>::run(self, stacks, ray, far, active).hit)
    }

    /// The active lanes with nothing in the way of a light at `distance`.
    #[inline(always)]
    pub(crate) fn unblocked<S: Simd>(
        &self,
        stacks: &mut Stacks,
        ray: &Ray<S>,
        distance: Real<S>,
        active: Mask<S>,
    ) -> Mask<S> {
        let far = ray.short_of(distance);
        outlined!(far.simd(), Search::<S, true>::run(self, stacks, ray, far, active).active)
    }
}

/// A search for the nearest hit or, with `ANY`, for any at all, which retires its lane.
struct Search<S: Simd, const ANY: bool> {
    hit: Hit<S>,
    active: Mask<S>,
    /// The part of a distance's rounding that comes of the ray's origin, and so stays for a near hit.
    slack: Real<S>,
}

impl<S: Simd, const ANY: bool> Search<S, ANY> {
    #[inline(always)]
    fn run(
        geometry: &Geometry,
        stacks: &mut Stacks,
        ray: &Ray<S>,
        far: Real<S>,
        active: Mask<S>,
    ) -> Self {
        let (outer, inner) = stacks.of_depth(geometry.depth);
        let Source { object, part } = Source::nothing(far.simd());
        let slack = ray.origin.abs().max_element() * ROUNDING;
        let hit = Hit { distance: far, object, part, face: part };
        let mut search = Self { hit, active, slack };
        let mut walk = Walk::new(&geometry.top.bvh, outer, ray, active);
        while let Some(items) = walk.next_leaf(&search) {
            for &index in items {
                let object = &geometry.top.objects[index as usize];
                match object.form {
                    Form::Solid(kind) => search.solid(kind, &object.transform, ray, index, 0),
                    Form::Mesh(mesh) => {
                        let local = ray.transformed(&object.transform);
                        search.mesh(&geometry.meshes[mesh as usize], inner, &local, index);
                    }
                    Form::Instance(set) => {
                        let local = ray.transformed(&object.transform);
                        search.instance(&geometry.prototypes[set as usize], inner, &local, index);
                    }
                }
            }
        }
        search
    }

    #[inline(always)]
    fn instance(&mut self, set: &ObjectSet, stack: &mut [u32], ray: &Ray<S>, object: u32) {
        let mut walk = Walk::new(&set.bvh, stack, ray, self.active);
        while let Some(items) = walk.next_leaf(self) {
            for &part in items {
                let solid = &set.objects[part as usize];
                if let Form::Solid(kind) = solid.form {
                    self.solid(kind, &solid.transform, ray, object, part);
                }
            }
        }
    }

    #[inline(always)]
    fn solid(
        &mut self,
        kind: ShapeKind,
        transform: &Transform,
        ray: &Ray<S>,
        object: u32,
        part: u32,
    ) {
        let own = ray.source.object.eq(object);
        let possible = self.active & !(own & ray.source.part.eq(part));
        if !possible.any() {
            return;
        }
        let local = ray.transformed(transform);
        let (span, crosses) = solids::span(kind, local.origin, local.direction);
        let within = own & ray.source.part.eq(part | INWARDS);
        let met = possible & (crosses | within);
        if !met.any() {
            return;
        }
        let inside = within | span.enter.le(0.0);
        // A ray within its solid meets the wall even if rounding has put its origin beyond it.
        let exit = within.select(span.exit.only(crosses).max(f32::MIN_POSITIVE), span.exit);
        let face = inside.select(span.exit_face, span.enter_face);
        self.offer(met, inside.select(exit, span.enter), object, part, face);
    }

    /// Looks along the ray, and asks on which side of each edge it passes. Triangles that share an
    /// edge work out the same products for it, so no ray slips between them (Woop, Benthin and
    /// Wald, "Watertight Ray/Triangle Intersection", 2013). Fusing those products would spoil that.
    #[inline(always)]
    fn mesh(&mut self, mesh: &TriangleMesh, stack: &mut [u32], ray: &Ray<S>, object: u32) {
        let simd = ray.time.simd();
        // Any two directions at right angles to the ray will do.
        let ahead = ray.direction * ray.direction.abs().max_element().safe_recip();
        let zero = Real::splat(simd, 0.0);
        let across = (ahead.x.abs().gt(ahead.z.abs()))
            .select(vector(-ahead.y, ahead.x, zero), vector(zero, -ahead.z, ahead.y));
        let up = ahead.cross(across);
        let mut walk = Walk::new(&mesh.bvh, stack, ray, self.active);
        while let Some(items) = walk.next_leaf(self) {
            for &part in items {
                let triangle = &mesh.triangles[part as usize];
                let a = Vector::splat(simd, triangle.corners[0]) - ray.origin;
                let b = Vector::splat(simd, triangle.corners[1]) - ray.origin;
                let c = Vector::splat(simd, triangle.corners[2]) - ray.origin;
                let (ax, bx, cx) = (a.dot(across), b.dot(across), c.dot(across));
                let (ay, by, cy) = (a.dot(up), b.dot(up), c.dot(up));
                let (u, v, w) = (bx * cy - by * cx, cx * ay - cy * ax, ax * by - ay * bx);
                let (least, most) = (u.min(v).min(w), u.max(v).max(w));
                // Both hold for a triangle that is seen edge on.
                let within = self.active & (least.ge(0.0) ^ most.le(0.0));
                if !within.any() {
                    continue;
                }
                let normal = Vector::splat(simd, triangle.normal);
                let approach = ray.direction.dot(normal);
                let own = ray.source.object.eq(object) & (ray.source.part & !INWARDS).eq(part);
                let face = approach.gt(0.0).select(FACE_EXIT, Int::splat(simd, 0));
                self.offer(within & !own, a.dot(normal) / approach, object, part, face);
            }
        }
    }

    #[inline(always)]
    fn offer(&mut self, met: Mask<S>, distance: Real<S>, object: u32, part: u32, face: Int<S>) {
        let (hit, met) = (&mut self.hit, met & distance.gt(0.0));
        if ANY {
            self.active = self.active & !(met & distance.lt(hit.distance));
            return;
        }
        // Ties go to the earlier shape in the scene, whatever the rounding and the order of the walk.
        let simd = distance.simd();
        let earlier = Int::splat(simd, object).lt(hit.object)
            | (hit.object.eq(object) & Int::splat(simd, part).lt(hit.part));
        let margin = hit.distance.mul_add(ROUNDING, self.slack);
        let better = met & distance.lt(hit.distance + earlier.select(margin, -margin));
        *hit = Hit {
            distance: better.select(distance, hit.distance),
            object: better.select(object, hit.object),
            part: better.select(part, hit.part),
            face: better.select(face, hit.face),
        };
    }
}

/// Visits the leaves that any ray of a packet passes, nearest first for its leading ray.
struct Walk<'a, S: Simd> {
    nodes: &'a [Node],
    items: &'a [u32],
    stack: &'a mut [u32],
    /// The number of nodes on the stack.
    pending: usize,
    /// The reciprocals of the direction.
    inverse: Vector<S>,
    /// The distances to the three planes through the origin of the boxes' space.
    to_zero: Vector<S>,
    /// One bit per axis.
    backwards: u32,
}

impl<'a, S: Simd> Walk<'a, S> {
    #[inline(always)]
    fn new(bvh: &'a Bvh, stack: &'a mut [u32], ray: &Ray<S>, active: Mask<S>) -> Self {
        let (mut pending, mut backwards) = (0, 0);
        if !bvh.nodes.is_empty() && active.any() {
            (stack[0], pending) = (0, 1);
            let (Vector { x, y, z }, leader) = (ray.direction, active.first_lane());
            backwards = u32::from(x.lt(0.0).holds(leader))
                | u32::from(y.lt(0.0).holds(leader)) << 1
                | u32::from(z.lt(0.0).holds(leader)) << 2;
        }
        // The bound keeps products with any coordinate finite.
        let mut inverse = ray.direction.to_array();
        for part in &mut inverse {
            *part = 1.0 / part.abs().max(1e-20).copysign(*part);
        }
        let inverse = vector(inverse[0], inverse[1], inverse[2]);
        let to_zero = -ray.origin.times(inverse);
        Self { nodes: &bvh.nodes, items: &bvh.items, stack, pending, inverse, to_zero, backwards }
    }

    #[inline(always)]
    fn pop(&mut self) -> Option<u32> {
        self.pending = self.pending.checked_sub(1)?;
        Some(self.stack[self.pending])
    }

    #[inline(always)]
    fn next_leaf<const ANY: bool>(&mut self, search: &Search<S, ANY>) -> Option<&'a [u32]> {
        if ANY && !search.active.any() {
            return None;
        }
        let mut index = self.pop()?;
        let (inverse, widths) = (self.inverse, self.inverse.abs());
        let far = if ANY { search.hit.distance } else { search.hit.distance + search.slack };
        loop {
            let node = &self.nodes[index as usize];
            let x = inverse.x.mul_add(node.centre.x, self.to_zero.x);
            let y = inverse.y.mul_add(node.centre.y, self.to_zero.y);
            let z = inverse.z.mul_add(node.centre.z, self.to_zero.z);
            let (back, half) = (-widths, node.half);
            let enter = (back.x.mul_add(half.x, x).max(back.y.mul_add(half.y, y)))
                .max(back.z.mul_add(half.z, z).max(0.0));
            let exit = (widths.x.mul_add(half.x, x).min(widths.y.mul_add(half.y, y)))
                .min(widths.z.mul_add(half.z, z).min(far));
            // The factor covers the rounding of distances from a far origin, and ties.
            let passes = enter.le(exit * 1.000_002);
            if !(passes & search.active).any() {
                index = self.pop()?;
            } else if node.count > 0 {
                return Some(&self.items[node.first as usize..][..usize::from(node.count)]);
            } else {
                let second_first = (self.backwards >> node.axis & 1) ^ u32::from(node.descending);
                self.stack[self.pending] = node.first + 1 - second_first;
                self.pending += 1;
                index = node.first + second_first;
            }
        }
    }
}
