//! Shapes in two levels: objects in the world, and the prototypes and meshes that some stand for.

use std::collections::HashSet;
use std::sync::Arc;

use aalab_scene::Mesh;
use glam::{DAffine3, DMat3, DVec2, DVec3, Mat3, Vec2, Vec3};

use super::{Bounds, Bvh, Transform};
use crate::ShapeKind;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    /// A convex analytic shape.
    Solid(ShapeKind),
    Mesh(u32),
    /// A copy of a prototype, which holds solids only.
    Instance(u32),
}

#[derive(Clone, Copy, Debug)]
pub struct Object {
    pub transform: Transform,
    pub form: Form,
    pub material: u32,
}

/// Objects stay in the scene's order, because the earlier of two coincident surfaces wins.
#[derive(Debug, Default)]
pub struct ObjectSet {
    pub objects: Vec<Object>,
    /// The places, in the scene's order, of objects with no area. They may have some in another pose.
    pub left_out: Vec<u32>,
    pub bvh: Bvh,
}

#[derive(Debug, Default)]
pub struct Geometry {
    pub top: ObjectSet,
    pub prototypes: Vec<ObjectSet>,
    /// Shared by every pose of a world.
    pub meshes: Arc<[TriangleMesh]>,
    /// The greatest [`Bvh::depth`] of them all.
    pub depth: usize,
    /// In the order of their objects.
    pub vast: Vec<Vast>,
    /// The greatest [`Vast::radius`].
    pub vast_radius: f32,
}

impl Geometry {
    /// Whether any shape moves while the shutter is open.
    pub fn moves(&self) -> bool {
        let mut objects = self.prototypes.iter().chain([&self.top]).flat_map(|set| &set.objects);
        objects.any(|object| object.transform.moves())
    }
}

/// A textured object so much larger than its distance from the eye, such as a floor, that single
/// precision in its own space is too coarse for the pixels nearby.
#[derive(Clone, Copy, Debug)]
pub struct Vast {
    pub object: u32,
    /// The distance from the eye within which that is so.
    pub radius: f32,
    pub to_local: DAffine3,
}

impl Vast {
    /// Beyond this share of an object's size, rounding in its space is under 1e-4 radians of view.
    const NEARBY: f32 = 1.0 / 1024.0;

    pub fn of(object: u32, bounds: &Bounds, placement: &DAffine3) -> Option<Self> {
        let radius = bounds.size() * Self::NEARBY;
        if bounds.min.max(-bounds.max).max_element() >= radius {
            return None;
        }
        Some(Self { object, radius, to_local: Transform::exact_inverse(placement)? })
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Triangle {
    pub corners: [Vec3; 3],
    /// Of unit length, towards the side from which the corners run anticlockwise.
    pub normal: Vec3,
}

/// A triangle's own space, in which a point is (u, v, height over the plane).
#[derive(Clone, Copy, Debug)]
pub struct Chart {
    pub linear: Mat3,
    pub offset: Vec3,
    /// The size of the terms that make up a height, which bounds its rounding error.
    pub magnitude: f32,
}

#[derive(Debug)]
pub struct TriangleMesh {
    pub triangles: Vec<Triangle>,
    pub charts: Vec<Chart>,
    /// By triangle; empty if the mesh has none.
    uvs: Vec<[Vec2; 3]>,
    pub bvh: Bvh,
}

impl TriangleMesh {
    /// Leaves out triangles with no area, and repeats, which would shine twice if emissive.
    pub fn new(mesh: &Mesh) -> Self {
        let (mut triangles, mut charts, mut bounds) = (Vec::new(), Vec::new(), Vec::new());
        let mut all_uvs = Vec::new();
        let mut seen = HashSet::with_capacity(mesh.triangles.len());
        for indices in &mesh.triangles {
            let [a, b, c] = indices.map(|index| mesh.positions[index as usize]);
            let mut corners = [a, b, c].map(|corner| corner.to_array().map(f32::to_bits));
            corners.sort_unstable();
            if !seen.insert(corners) {
                continue;
            }
            let has_uvs = !mesh.uvs.is_empty();
            let uvs = has_uvs.then(|| indices.map(|index| mesh.uvs[index as usize]));
            let Some(exact) = exact_chart([a, b, c], uvs) else { continue };
            let (linear, offset) = (exact.matrix3.as_mat3(), exact.translation.as_vec3());
            if linear.is_finite() && offset.is_finite() {
                let normal = linear.row(2);
                let magnitude = normal.abs().dot(a.abs().max(b.abs()).max(c.abs()));
                triangles.push(Triangle { corners: [a, b, c], normal });
                charts.push(Chart { linear, offset, magnitude });
                all_uvs.extend(uvs);
                bounds.push([a, b, c].into_iter().fold(Bounds::EMPTY, Bounds::including));
            }
        }
        Self { triangles, charts, uvs: all_uvs, bvh: Bvh::new(&bounds) }
    }

    /// A triangle's [`Chart`] before it is rounded.
    pub fn exact_chart(&self, triangle: usize) -> DAffine3 {
        exact_chart(self.triangles[triangle].corners, self.uvs.get(triangle).copied())
            .expect("triangles with no area were left out")
    }
}

/// Without UVs, a triangle spans the texture's lower left half.
fn exact_chart(corners: [Vec3; 3], uvs: Option<[Vec2; 3]>) -> Option<DAffine3> {
    let [a, b, c] = corners.map(Vec3::as_dvec3);
    let [uv_a, uv_b, uv_c] = uvs.unwrap_or([Vec2::ZERO, Vec2::X, Vec2::Y]).map(DVec2::from);
    let normal = (b - a).cross(c - a).try_normalize()?;
    let to_uv = DMat3::from_cols((uv_b - uv_a).extend(0.0), (uv_c - uv_a).extend(0.0), DVec3::Z);
    let linear = to_uv * DMat3::from_cols(b - a, c - a, normal).inverse();
    Some(DAffine3::from_mat3_translation(linear, uv_a.extend(0.0) - linear * a))
}
