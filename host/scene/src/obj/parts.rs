//! From an OBJ's faces, which index each attribute apart, to meshes that index whole vertices.

use std::collections::HashMap;
use std::ops::Range;

use glam::{DVec3, Vec2, Vec3};

use crate::{Mesh, mesh};

/// The index of a uv or normal that a corner does not have.
pub(super) const NONE: u32 = u32::MAX;

/// A file's lists, and each triangle's indices into them.
#[derive(Default)]
pub(super) struct Faces {
    pub positions: Vec<DVec3>,
    pub uvs: Vec<Vec2>,
    /// Of unit length, or zero if unusable.
    pub normals: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
    /// These two stop at the last triangle that has any, so a file with none pays nothing.
    pub uv_indices: Vec<[u32; 3]>,
    pub normal_indices: Vec<[u32; 3]>,
}

impl Faces {
    /// Each corner is the index of a position, a uv and a normal.
    #[inline]
    pub fn push(&mut self, corners: [[u32; 3]; 3]) {
        for (list, attribute) in [(&mut self.uv_indices, 1), (&mut self.normal_indices, 2)] {
            let indices = corners.map(|corner| corner[attribute]);
            if indices != [NONE; 3] {
                list.resize(self.triangles.len(), [NONE; 3]);
                list.push(indices);
            }
        }
        self.triangles.push(corners.map(|[position, ..]| position));
    }

    /// One mesh for each list of runs of triangles. They share an origin, so their edges meet.
    pub fn into_meshes(mut self, parts: &[Vec<Range<usize>>]) -> Result<Vec<Mesh>, String> {
        let used = self.triangles.as_flattened().iter();
        let origin = mesh::origin(used.map(|&at| self.positions[at as usize]))?;
        let positions: Vec<_> = (std::mem::take(&mut self.positions).into_iter())
            .map(|position| (position - origin).as_vec3())
            .collect();
        let is_bare = |list: &[[u32; 3]]| list.as_flattened().iter().all(|&index| index == NONE);
        if parts.len() == 1 && is_bare(&self.uv_indices) && is_bare(&self.normal_indices) {
            let mut mesh = Mesh { origin, positions, triangles: self.triangles, ..Mesh::default() };
            mesh.positions.shrink_to_fit();
            mesh.triangles.shrink_to_fit();
            return Ok(vec![mesh]);
        }
        let mut first_vertices = vec![NONE; positions.len()];
        let part =
            |runs: &Vec<_>| Mesh { origin, ..self.part(runs, &positions, &mut first_vertices) };
        Ok(parts.iter().map(part).collect())
    }

    /// Splits positions where they have several uvs or normals, as along a seam. `first_vertices`
    /// is [`NONE`] for every position, before and after.
    fn part(&self, runs: &[Range<usize>], positions: &[Vec3], first_vertices: &mut [u32]) -> Mesh {
        let triangles = || runs.iter().cloned().flatten();
        let indices = |list: &[[u32; 3]], at: usize| list.get(at).copied().unwrap_or([NONE; 3]);
        let has = |list| triangles().any(|at| indices(list, at) != [NONE; 3]);
        let (has_uvs, has_normals) = (has(&self.uv_indices), has(&self.normal_indices));
        let mut mesh = Mesh::default();
        mesh.triangles.reserve_exact(runs.iter().map(Range::len).sum());
        let (mut corners, mut later_vertices) = (Vec::<[u32; 3]>::new(), HashMap::new());
        for at in triangles() {
            let (uvs, normals) = (indices(&self.uv_indices, at), indices(&self.normal_indices, at));
            mesh.triangles.push([0, 1, 2].map(|index| {
                // A corner with no normal is shared with no other triangle, and so stays flat.
                let is_flat = has_normals && normals[index] == NONE;
                let normal = if is_flat { NONE - 1 - at as u32 } else { normals[index] };
                let corner = [self.triangles[at][index], uvs[index], normal];
                let (first, next) = (&mut first_vertices[corner[0] as usize], corners.len() as u32);
                if *first == NONE {
                    *first = next;
                } else if corners[*first as usize] == corner {
                    return *first;
                } else if let vertex = *later_vertices.entry(corner).or_insert(next)
                    && vertex != next
                {
                    return vertex;
                }
                corners.push(corner);
                next
            }));
        }
        corners.iter().for_each(|corner| first_vertices[corner[0] as usize] = NONE);
        fn gather<T: Copy + Default>(list: &[T], corners: &[[u32; 3]], attribute: usize) -> Vec<T> {
            let value = |corner: &[u32; 3]| list.get(corner[attribute] as usize).copied();
            corners.iter().map(|corner| value(corner).unwrap_or_default()).collect()
        }
        mesh.positions = gather(positions, &corners, 0);
        if has_uvs {
            mesh.uvs = gather(&self.uvs, &corners, 1);
        }
        if has_normals {
            mesh.normals = gather(&self.normals, &corners, 2);
            mesh.fill_normals();
        }
        mesh
    }
}
