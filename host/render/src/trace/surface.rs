//! The surface at a hit: its normal, its texture coordinates, and how both change along it.

use std::f32::consts::{FRAC_1_PI, TAU};

use aalab_scene::{Mesh, UvSet};
use glam::{DVec2, Mat3, Vec2, Vec3};

use super::solids::{FACE_EXIT, FACE_X_OR_SIDE, FACE_Y, FACE_Z};
use super::vast::Spot;
use super::vertices::xyz;
use super::{Departure, Hit, Ray};
use crate::ShapeKind;
use crate::lanes::{Gatherer, Int, Mask, Matrix, Real, Simd, Vector, record, vector};
use crate::world::{Form, Geometry};

pub const KINDS: [ShapeKind; 5] =
    [ShapeKind::Cube, ShapeKind::Sphere, ShapeKind::Cylinder, ShapeKind::Cone, ShapeKind::Mesh];

/// Squared distances from a pole count as at least this, which keeps du finite there.
const POLE: f32 = 1e-14;

/// From this many of its own sizes away, the rounding of a hit's distance tilts a curved shape's
/// normal by enough to show in its reflections.
const FAR: f32 = 64.0;

#[derive(Clone, Copy)]
pub struct Surface<S: Simd> {
    pub position: Vector<S>,
    /// The geometric normal: of unit length, and on the side that the ray came from.
    pub normal: Vector<S>,
    pub departure: Departure<S>,
    pub material: Int<S>,
    /// An index into [`KINDS`].
    pub kind: Int<S>,
    /// From world directions to the shape's own space.
    pub to_local: Matrix<S>,
    /// The position in that space. On a triangle it is measured from the first corner.
    pub local: Vector<S>,
    /// From a triangle's first corner to the others, in that space.
    pub edges: [Vector<S>; 2],
    /// Outwards, of any length.
    local_normal: Vector<S>,
    /// The diagonal derivative of `local_normal` by `local`, scaled as `normal` was.
    bend: Vector<S>,
    curved: Mask<S>,
}

/// Two coordinates on a surface, and their gradients in the shape's space.
#[derive(Clone, Copy)]
pub struct Coordinates<S: Simd> {
    pub uv: [Real<S>; 2],
    pub gradients: [Vector<S>; 2],
}

record! {
    /// The shape that a hit lies on, and the way from the world into its own space.
    struct Shape, ShapeRecord {
        to_local: Mat3,
        /// In the world. It is subtracted before the matrix is applied.
        origin: Vec3,
        /// In the shape's space, as `motion` is. It is added after the matrix.
        offset: Vec3,
        motion: Vec3,
        kind: u32,
        material: u32,
    }
}

impl Geometry {
    #[inline(always)]
    fn shape(&self, object: usize, part: usize) -> ShapeRecord {
        let object = &self.top.objects[object];
        let outer = &object.transform;
        let (linear, offset, drift, kind, material) = match object.form {
            Form::Solid(kind) => (outer.linear, Vec3::ZERO, Vec3::ZERO, kind, object.material),
            Form::Mesh(_) => {
                (outer.linear, Vec3::ZERO, Vec3::ZERO, ShapeKind::Mesh, object.material)
            }
            Form::Instance(set) => {
                let solid = &self.prototypes[set as usize].objects[part];
                let Form::Solid(kind) = solid.form else { unreachable!("prototypes hold solids") };
                let inner = &solid.transform;
                let (offset, drift) = (inner.linear * -inner.origin, inner.linear * inner.motion);
                (inner.linear * outer.linear, offset, drift, kind, solid.material)
            }
        };
        let motion = if outer.moves() { drift + linear * outer.motion } else { drift };
        let (origin, kind) = (outer.origin, kind as u32);
        ShapeRecord { to_local: linear, origin, offset, motion, kind, material }
    }
}

/// The last packet's squared length of a normal, and its reciprocal root. On a flat face the next
/// packet has the same, and need not wait for a root and a division.
struct LastNormal<S: Simd> {
    square: Real<S>,
    shrink: Real<S>,
}

impl<S: Simd> LastNormal<S> {
    #[inline(always)]
    fn shrink(&mut self, normal: Vector<S>, found: Mask<S>) -> Real<S> {
        let square = normal.dot(normal);
        if (found & !square.eq(self.square)).any() {
            *self = Self { square, shrink: square.sqrt().safe_recip() };
        }
        self.shrink
    }
}

/// Finds the surfaces of one packet after another.
pub struct Surfaces<'a, S: Simd> {
    geometry: &'a Geometry,
    shapes: Gatherer<S, ShapeRecord>,
    last_normal: LastNormal<S>,
}

impl<'a, S: Simd> Surfaces<'a, S> {
    #[inline(always)]
    pub fn new(simd: S, geometry: &'a Geometry) -> Self {
        let one = Real::splat(simd, 1.0);
        Self {
            geometry,
            shapes: Gatherer::new(simd),
            last_normal: LastNormal { square: one, shrink: one },
        }
    }

    /// The surface in the lanes where `found` holds, of which there must be one.
    #[inline(always)]
    pub fn at(&mut self, ray: &Ray<S>, hit: &Hit<S>, found: Mask<S>) -> Surface<S> {
        let geometry = self.geometry;
        // Only within an instance does the part choose the shape.
        let part = if geometry.prototypes.is_empty() { hit.object } else { hit.part };
        let shape = self.shapes.gather(
            found,
            [hit.object, part],
            #[inline(always)]
            |object, part| geometry.shape(object, part),
        );
        Surface::new(geometry, shape, &mut self.last_normal, ray, hit, found)
    }
}

impl<S: Simd> Surface<S> {
    #[inline(always)]
    fn new(
        geometry: &Geometry,
        &Shape { to_local, origin, offset, motion, kind, material }: &Shape<S>,
        last_normal: &mut LastNormal<S>,
        ray: &Ray<S>,
        hit: &Hit<S>,
        found: Mask<S>,
    ) -> Self {
        let simd = ray.time.simd();
        let distance = hit.distance.only(found);
        let position = ray.origin.along(ray.direction, distance);
        let relative = position - origin;
        let mut local = (to_local.apply(relative) + offset).along(motion, -ray.time);

        let face = hit.face & !FACE_EXIT;
        let is_mesh = kind.eq(ShapeKind::Mesh as u32);
        let curved = face.eq(FACE_X_OR_SIDE) & !is_mesh & !kind.eq(ShapeKind::Cube as u32);
        // A flat face's sign comes from the ray's heading. In a thin shape, the position is too
        // coarse to tell opposite faces apart.
        let heading = to_local.apply(ray.direction);
        let outwards = hit.is_exit().select(heading, -heading);
        let one = Real::splat(simd, 1.0);
        let flat = vector(
            one.copysign(outwards.x).only(face.eq(FACE_X_OR_SIDE)),
            one.copysign(outwards.y).only(face.eq(FACE_Y)),
            one.copysign(outwards.z).only(face.eq(FACE_Z)),
        );
        let (mut local_normal, mut bend_y) = (flat, Real::splat(simd, 0.0));
        if (curved & found).any() {
            let is_cone = kind.eq(ShapeKind::Cone as u32);
            bend_y = is_cone.select(-0.25, one.only(kind.eq(ShapeKind::Sphere as u32)));
            let height = is_cone.select(((0.5 - local.y) * 0.25).max(1e-9), local.y * bend_y);
            let mut gradient = vector(local.x, height, local.z);
            let pace = heading.abs().max_element();
            let tiny = curved & ((distance + ray.origin.abs().max_element()) * pace).gt(FAR);
            if tiny.any() {
                // One step of Newton's method along the ray takes the distance's error out of the normal.
                let vertical =
                    is_cone.select((local.y - 0.5) * height, local.y.mul_add(height, -0.25));
                let level = local.x.square() + local.z.square() + vertical;
                let step = -0.5 * level * gradient.dot(heading).safe_recip();
                // A grazing ray has no nearby root to go to.
                let step = step.only(tiny & (step * pace).abs().lt(0.01));
                gradient = gradient.along(vector(heading.x, heading.y * bend_y, heading.z), step);
            }
            local_normal = curved.select(gradient, flat);
        }

        // The size of the terms that make up a height over a triangle, which bounds its rounding.
        let mut magnitude = Real::splat(simd, 0.0);
        let mut edges = [Vector::zero(simd); 2];
        if (is_mesh & found).any() {
            let corners = geometry.attribute(hit, found, |mesh| &mesh.positions, [[0.0; 3]; 3]).0;
            let (a, b, c) = (xyz(corners[0]), xyz(corners[1]), xyz(corners[2]));
            (local, edges) = (local - a, [b - a, c - a]);
            let cross = edges[0].cross(edges[1]);
            let largest = cross.abs().max_element();
            // Rounding may leave a sliver no normal. It then faces the ray.
            let across = largest.gt(1e-37).select(cross * (1.0 / largest), outwards);
            local_normal = is_mesh.select(across, local_normal);
            let (a, b, c) = (a.abs(), b.abs(), c.abs());
            let farthest =
                vector(a.x.max(b.x).max(c.x), a.y.max(b.y).max(c.y), a.z.max(b.z).max(c.z));
            magnitude = local_normal.abs().dot(farthest);
        }

        let long_normal = to_local.apply_transposed(local_normal);
        let scale =
            last_normal.shrink(long_normal, found).copysign(-long_normal.dot(ray.direction));
        let bend = (vector(one, bend_y, one) * scale).only(curved);
        let normal = long_normal * scale;
        // A solid has no neighbouring triangles to clear, and the ray's source keeps it from meeting
        // itself. A smaller bound then keeps shadows in place on a huge one.
        let share = is_mesh.select(1.0, Real::splat(simd, 0.25));
        let magnitude = long_normal.abs().dot(relative.abs()).mul_add(share, magnitude);
        let departure = Departure::new(ray, distance, long_normal, scale.abs(), magnitude);
        Self {
            position,
            normal,
            departure,
            material,
            kind,
            to_local,
            local,
            edges,
            local_normal,
            bend,
            curved,
        }
    }

    #[inline(always)]
    pub fn is_mesh(&self) -> Mask<S> {
        self.kind.eq(ShapeKind::Mesh as u32)
    }

    pub fn kind(&self, lane: usize) -> ShapeKind {
        KINDS[self.kind.lane(lane) as usize]
    }

    /// The lanes for which [`Surface::exact_uv`] may have an answer.
    #[inline(always)]
    pub fn is_near_eye(&self, geometry: &Geometry, hit: &Hit<S>) -> Mask<S> {
        hit.found() & self.position.abs().max_element().lt(geometry.vast_radius)
    }

    /// One lane's first coordinates in double precision, if single is too coarse for them.
    #[inline(always)]
    pub fn exact_uv(
        &self,
        geometry: &Geometry,
        ray: &Ray<S>,
        hit: &Hit<S>,
        gradients: &[Vector<S>; 2],
        lane: usize,
    ) -> Option<DVec2> {
        geometry.exact_uv(&Spot {
            object: hit.object.lane(lane),
            part: hit.part.lane(lane),
            position: self.position.lane(lane),
            time: ray.time.lane(lane),
            kind: self.kind(lane),
            axes: (!self.curved.holds(lane)).then(|| gradients.map(|axis| axis.lane(lane))),
        })
    }

    /// A step along the surface, in the shape's own space.
    #[inline(always)]
    pub fn local_step(&self, step: Vector<S>) -> Vector<S> {
        self.to_local.apply(step)
    }

    /// The exact change of the unit normal over a step along the surface.
    #[inline(always)]
    pub fn normal_change(&self, step: Vector<S>) -> Vector<S> {
        self.to_local.apply_transposed(self.bend.times(self.local_step(step))).across(self.normal)
    }

    /// The barycentric weights of a triangle's second and third corners. They are zero on a solid.
    #[inline(always)]
    pub fn weights(&self) -> Coordinates<S> {
        let ([first, second], normal) = (self.edges, self.local_normal);
        let area = first.cross(second).dot(normal);
        let scale = (1.0 / area).only(area.abs().gt(1e-37));
        let gradients = [second.cross(normal) * scale, normal.cross(first) * scale];
        Coordinates { uv: [gradients[0].dot(self.local), gradients[1].dot(self.local)], gradients }
    }

    /// Texture coordinates before tiling, with v upwards.
    #[inline(always)]
    pub fn coordinates(&self, geometry: &Geometry, hit: &Hit<S>, set: UvSet) -> Coordinates<S> {
        /// A triangle with no uvs spans the texture's lower left half.
        const HALF: [[f32; 2]; 3] = [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0]];
        fn uvs(mesh: &Mesh, set: UvSet) -> &[Vec2] {
            if set == UvSet::First { &mesh.uvs } else { &mesh.second_uvs }
        }
        let (mut result, on_mesh) = (self.layout(), self.is_mesh() & hit.found());
        if on_mesh.any() {
            let corners = geometry.attribute(hit, on_mesh, |mesh| uvs(mesh, set), HALF);
            let (weights, [a, b, c]) = (self.weights(), corners.0);
            result.uv = on_mesh.select(corners.at(weights.uv), result.uv);
            for axis in 0..2 {
                let [second, third] = weights.gradients;
                let gradient = (second * (b[axis] - a[axis])).along(third, c[axis] - a[axis]);
                result.gradients[axis] = on_mesh.select(gradient, result.gradients[axis]);
            }
        }
        result
    }

    /// The course's layouts on solids. The gradients are analytic, so they are smooth across the seam.
    #[inline(always)]
    fn layout(&self) -> Coordinates<S> {
        let (p, n) = (self.local, self.local_normal);
        let zero = Real::splat(p.simd(), 0.0);
        // On a flat face, the unit normal picks the two axes.
        let mut along_u = vector(n.y.abs() + n.z, zero, -n.x);
        let mut along_v = vector(zero, 1.0 - n.y.abs(), -n.y);
        let (mut u, mut v) = (0.5 + along_u.dot(p), 0.5 + along_v.dot(p));
        if self.curved.any() {
            let ring_squared = (p.x.square() + p.z.square()).max(POLE);
            let turns = -p.z.atan2(p.x) * (1.0 / TAU);
            u = self.curved.select(turns - turns.floor(), u);
            along_u =
                self.curved.select(vector(p.z, zero, -p.x) * (1.0 / (ring_squared * TAU)), along_u);
            v = self.curved.select(0.5 + p.y, v);
            along_v = self.curved.select(Vector::splat(p.simd(), Vec3::Y), along_v);
            let sphere = self.kind.eq(ShapeKind::Sphere as u32);
            if sphere.any() {
                let ring = ring_squared.sqrt();
                v = sphere.select(p.y.atan2(ring).mul_add(FRAC_1_PI, 0.5), v);
                along_v = sphere.select(vector(zero, FRAC_1_PI / ring, zero), along_v);
            }
        }
        Coordinates { uv: [u, v], gradients: [along_u, along_v] }
    }
}
