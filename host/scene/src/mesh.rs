//! What the readers of mesh files share: a mesh's origin, and the attributes that a file lacks.

use std::collections::HashMap;

use bevy_mikktspace::{Geometry, Ops, TangentSpace};
use glam::{Affine2, DVec3, Vec2, Vec3, Vec4};

use crate::{Mesh, UvSet, limits};

/// A mesh more than this many of its sizes from its origin is measured from its own centre, so that
/// single precision holds its shape.
const OFF_CENTRE: f64 = 16.0;

/// The point to measure a mesh with these vertices from.
pub(crate) fn origin(points: impl Iterator<Item = DVec3>) -> Result<DVec3, String> {
    let (low, high) = points.fold((DVec3::INFINITY, DVec3::NEG_INFINITY), |(low, high), point| {
        (low.min(point), high.max(point))
    });
    let (centre, size) = (low.midpoint(high), (high - low).max_element());
    let remoteness = centre.abs().max_element() / size;
    if size > 0.0 && size < limits::LEAST_SIZE {
        Err(format!("the mesh spans less than the limit of {:e} units", limits::LEAST_SIZE))
    } else if size > 0.0 && remoteness > limits::REMOTENESS {
        let limit = limits::REMOTENESS;
        Err(format!("the mesh lies past the limit of {limit:e} times its own size from its origin"))
    } else {
        Ok(if remoteness > OFF_CENTRE { centre } else { DVec3::ZERO })
    }
}

/// Of unit length, or zero where `vector` has no direction.
pub(crate) fn direction(vector: DVec3) -> Vec3 {
    vector.normalize_or_zero().as_vec3()
}

impl Mesh {
    /// Towards a triangle's front, and as long as twice its area.
    pub(crate) fn area_vector(&self, corners: [u32; 3]) -> DVec3 {
        let [a, b, c] = corners.map(|corner| self.positions[corner as usize].as_dvec3());
        (b - a).cross(c - a)
    }

    /// Replaces each normal that is zero by the mean of the triangles around its vertex.
    pub(crate) fn fill_normals(&mut self) {
        if !self.normals.contains(&Vec3::ZERO) {
            return;
        }
        let mut sums = vec![DVec3::ZERO; self.normals.len()];
        for &corners in &self.triangles {
            let area = self.area_vector(corners);
            corners.iter().for_each(|&corner| sums[corner as usize] += area);
        }
        for (normal, sum) in self.normals.iter_mut().zip(sums) {
            if *normal == Vec3::ZERO {
                *normal = sum.normalize_or(DVec3::Y).as_vec3();
            }
        }
    }

    /// Whether a normal map needs [`Self::add_tangents`].
    pub(crate) fn lacks_tangents(&self) -> bool {
        self.tangents.is_empty() && !self.normals.is_empty() && !self.uvs.is_empty()
    }

    /// Adds the tangents of MikkTSpace, which glTF prescribes and most bakers use. A vertex whose
    /// triangles disagree, as along a mirrored seam, is split.
    pub(crate) fn add_tangents(&mut self, uv_set: UvSet, transform: Affine2) {
        let uvs = if uv_set == UvSet::First { &self.uvs } else { &self.second_uvs };
        let tangents = vec![[Vec4::W; 3]; self.triangles.len()];
        let mut corners = Corners { mesh: self, uvs, transform, tangents };
        bevy_mikktspace::generate_tangents(&mut corners).expect("its error has no cases");
        let by_corner = corners.tangents;

        // No tangent is zero, so zero marks a vertex that has none yet.
        self.tangents = vec![Vec4::ZERO; self.positions.len()];
        let mut copies = HashMap::new();
        for (index, tangent) in by_corner.into_flattened().into_iter().enumerate() {
            let vertex = self.triangles[index / 3][index % 3] as usize;
            let along = tangent.truncate().try_normalize();
            let along = along.unwrap_or_else(|| self.normals[vertex].any_orthonormal_vector());
            let tangent = along.extend(tangent.w);
            if self.tangents[vertex] == Vec4::ZERO {
                self.tangents[vertex] = tangent;
            } else if self.tangents[vertex] != tangent {
                let copy = copies.entry((vertex, tangent.to_array().map(f32::to_bits)));
                let copy = *copy.or_insert_with(|| self.copy_vertex(vertex, tangent));
                self.triangles[index / 3][index % 3] = copy;
            }
        }
        self.tangents.iter_mut().filter(|unused| **unused == Vec4::ZERO).for_each(|unused| {
            *unused = Vec4::X + Vec4::W;
        });
    }

    fn copy_vertex(&mut self, vertex: usize, tangent: Vec4) -> u32 {
        fn copy<T: Copy>(values: &mut Vec<T>, vertex: usize) {
            values.extend(values.get(vertex).copied());
        }
        let Self { positions, uvs, second_uvs, normals, tangents, colours, .. } = self;
        copy(positions, vertex);
        copy(uvs, vertex);
        copy(second_uvs, vertex);
        copy(normals, vertex);
        copy(colours, vertex);
        tangents.push(tangent);
        positions.len() as u32 - 1
    }
}

/// A mesh as MikkTSpace sees it.
struct Corners<'a> {
    mesh: &'a Mesh,
    uvs: &'a [Vec2],
    transform: Affine2,
    tangents: Vec<[Vec4; 3]>,
}

/// libm gives the same bits on every system, and the tangents are part of the scene's hash.
struct Libm;

impl Ops for Libm {
    fn sqrt(x: f32) -> f32 {
        x.sqrt()
    }

    fn acos(x: f32) -> f32 {
        libm::acosf(x)
    }
}

impl Geometry<Libm> for Corners<'_> {
    fn num_faces(&self) -> usize {
        self.tangents.len()
    }

    fn num_vertices_of_face(&self, _: usize) -> usize {
        3
    }

    fn position(&self, face: usize, corner: usize) -> [f32; 3] {
        self.mesh.positions[self.mesh.triangles[face][corner] as usize].into()
    }

    fn normal(&self, face: usize, corner: usize) -> [f32; 3] {
        self.mesh.normals[self.mesh.triangles[face][corner] as usize].into()
    }

    fn tex_coord(&self, face: usize, corner: usize) -> [f32; 2] {
        self.transform.transform_point2(self.uvs[self.mesh.triangles[face][corner] as usize]).into()
    }

    fn set_tangent(&mut self, space: Option<TangentSpace>, face: usize, corner: usize) {
        if let Some(space) = space {
            self.tangents[face][corner] = space.tangent_encoded().into();
        }
    }
}
