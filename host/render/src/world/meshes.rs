//! Triangle meshes, and the hierarchies over their triangles.
//!
//! A model is often cut into one mesh for each material, and those overlap. A ray would have to walk
//! each of them, so meshes that always stand together share a hierarchy.

use std::collections::HashSet;
use std::sync::{Arc, Mutex};

use aalab_scene::Mesh;
use glam::{DAffine3, DMat3, DVec2, DVec3, Vec2, Vec3};

use super::bvh::{Item, WIDTH};
use super::{Bounds, Bvh, Form, Object};

#[derive(Debug)]
pub struct TriangleMesh {
    pub source: Arc<Mesh>,
    /// Of the triangles that have an area.
    pub bounds: Bounds,
    /// Those that start with this mesh. They are kept here so that every pose of a scene shares them.
    groups: Mutex<Vec<Arc<MeshGroup>>>,
}

impl TriangleMesh {
    pub fn new(source: &Arc<Mesh>) -> Self {
        let (source, groups) = (source.clone(), Mutex::default());
        let mut mesh = Self { source, bounds: Bounds::EMPTY, groups };
        mesh.bounds = mesh.with_area().fold(Bounds::EMPTY, |all, (_, own)| all.union(bounds(own)));
        mesh
    }

    #[inline(always)]
    pub fn corners(&self, part: usize) -> [Vec3; 3] {
        let (positions, [a, b, c]) = (&self.source.positions, self.source.triangles[part]);
        [positions[a as usize], positions[b as usize], positions[c as usize]]
    }

    fn with_area(&self) -> impl Iterator<Item = (u32, [Vec3; 3])> {
        let all = (0..self.source.triangles.len()).map(|part| (part as u32, self.corners(part)));
        all.filter(|&(_, corners)| long_normal(corners).length_squared().is_normal())
    }

    /// The triangles that have an area, without repeats, which would shine twice if emissive. With
    /// `single_sided`, one that faces the other way is no repeat.
    pub fn distinct(&self, single_sided: bool) -> impl Iterator<Item = u32> {
        let mut seen = HashSet::new();
        self.with_area().filter_map(move |(part, corners)| {
            let mut key @ [a, b, c] = corners.map(|corner| corner.to_array().map(f32::to_bits));
            let winding = (a < b) ^ (b < c) ^ (c < a);
            key.sort_unstable();
            seen.insert((key, winding && single_sided)).then_some(part)
        })
    }

    /// The way into a triangle's own space, in which a point is (u, v, height over the plane).
    /// Without UVs, a triangle spans the texture's lower left half.
    pub fn exact_chart(&self, part: usize) -> DAffine3 {
        let [a, b, c] = self.corners(part).map(Vec3::as_dvec3);
        let uvs = match &self.source.uvs[..] {
            [] => [Vec2::ZERO, Vec2::X, Vec2::Y],
            uvs => self.source.triangles[part].map(|index| uvs[index as usize]),
        };
        let [uv_a, uv_b, uv_c] = uvs.map(DVec2::from);
        let normal = long_normal(self.corners(part)).normalize();
        let to_uv =
            DMat3::from_cols((uv_b - uv_a).extend(0.0), (uv_c - uv_a).extend(0.0), DVec3::Z);
        let linear = to_uv * DMat3::from_cols(b - a, c - a, normal).inverse();
        DAffine3::from_mat3_translation(linear, uv_a.extend(0.0) - linear * a)
    }
}

/// Towards the side from which the corners run anticlockwise. In single precision, a sliver's normal
/// would be far enough off to put hits outside their error bound.
#[inline(always)]
pub fn long_normal([a, b, c]: [Vec3; 3]) -> DVec3 {
    (b.as_dvec3() - a.as_dvec3()).cross(c.as_dvec3() - a.as_dvec3())
}

fn bounds([a, b, c]: [Vec3; 3]) -> Bounds {
    Bounds { min: a.min(b).min(c), max: a.max(b).max(c) }
}

/// Up to eight triangles, in five cache lines.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(64))]
pub struct Leaf {
    /// By corner, axis and triangle. Where there is no triangle they are NaN, which no ray meets.
    pub corners: [[[f32; WIDTH]; 3]; 3],
    /// Triangles are numbered through the meshes of their group. `u32::MAX` stands for none.
    pub numbers: [u32; WIDTH],
}

impl Leaf {
    #[inline(always)]
    pub fn triangle(&self, slot: usize) -> [Vec3; 3] {
        let corner = |[x, y, z]: &[[f32; WIDTH]; 3]| Vec3::new(x[slot], y[slot], z[slot]);
        [corner(&self.corners[0]), corner(&self.corners[1]), corner(&self.corners[2])]
    }
}

/// Meshes in one space, under one hierarchy.
#[derive(Debug)]
pub struct MeshGroup {
    meshes: Vec<u32>,
    /// The number of each mesh's first triangle.
    pub starts: Vec<u32>,
    pub bvh: Bvh,
    pub leaves: Vec<Leaf>,
}

impl MeshGroup {
    fn shared(all: &[TriangleMesh], meshes: Vec<u32>) -> Arc<Self> {
        let mut known = all[meshes[0] as usize].groups.lock().expect("no panic holds the lock");
        let index = known.iter().position(|group| group.meshes == meshes).unwrap_or_else(|| {
            known.push(Arc::new(Self::new(all, meshes)));
            known.len() - 1
        });
        known[index].clone()
    }

    fn new(all: &[TriangleMesh], meshes: Vec<u32>) -> Self {
        let (mut starts, mut items, mut start) = (Vec::new(), Vec::new(), 0);
        for mesh in meshes.iter().map(|&mesh| &all[mesh as usize]) {
            items.reserve(mesh.source.triangles.len());
            items.extend(mesh.with_area().map(|(part, own)| Item::new(bounds(own), start + part)));
            starts.push(start);
            start += mesh.source.triangles.len() as u32;
        }
        let (bvh, leaves) = Bvh::of_triangles(items);
        let mut group = Self { meshes, starts, bvh, leaves: Vec::new() };
        group.leaves = leaves.into_iter().map(|numbers| group.leaf(all, numbers)).collect();
        group
    }

    fn leaf(&self, all: &[TriangleMesh], numbers: [u32; WIDTH]) -> Leaf {
        let mut corners = [[[f32::NAN; WIDTH]; 3]; 3];
        for (slot, &number) in numbers.iter().enumerate().filter(|(_, at)| **at != u32::MAX) {
            let (member, part) = self.locate(number);
            let own = all[self.meshes[member as usize] as usize].corners(part as usize);
            for (axes, corner) in corners.iter_mut().zip(own) {
                [axes[0][slot], axes[1][slot], axes[2][slot]] = corner.to_array();
            }
        }
        Leaf { corners, numbers }
    }

    /// Which of the group's meshes a triangle is in, and which of that mesh's triangles it is.
    #[inline(always)]
    pub fn locate(&self, number: u32) -> (u32, u32) {
        let member = self.starts.partition_point(|&start| start <= number) - 1;
        (member as u32, number - self.starts[member])
    }
}

/// A group in the world. Its meshes are the objects from `first` on, which have one transform.
#[derive(Debug)]
pub struct PlacedGroup {
    pub first: u32,
    pub group: Arc<MeshGroup>,
}

/// Every mesh in the world.
#[derive(Debug, Default)]
pub struct PlacedGroups {
    pub placed: Vec<PlacedGroup>,
    pub bvh: Bvh,
    /// The leaves of all the groups, counted once for each place.
    pub leaves: usize,
}

impl PlacedGroups {
    /// `bounds` are those of the objects.
    pub fn new(meshes: &[TriangleMesh], objects: &[Object], bounds: &[Bounds]) -> Self {
        let mesh = |object: &Object| match object.form {
            Form::Mesh(mesh) => Some(mesh),
            _ => None,
        };
        // Two meshes join only if they are neighbours wherever either stands, so each is held once.
        let beside = |index: usize, other: usize| {
            let place = |object: &Object| (object.transform, object.rig);
            mesh(objects.get(other).filter(|other| place(other) == place(&objects[index]))?)
        };
        let mut neighbours: Vec<Option<[Option<u32>; 2]>> = vec![None; meshes.len()];
        for (index, object) in objects.iter().enumerate() {
            let Some(own) = mesh(object) else { continue };
            let here = [index.wrapping_sub(1), index + 1].map(|other| beside(index, other));
            for (always, here) in neighbours[own as usize].get_or_insert(here).iter_mut().zip(here)
            {
                *always = always.filter(|&always| Some(always) == here);
            }
        }
        let joins = |first: &Object, second: &Object| {
            let of = |object, side: usize| neighbours[mesh(object)? as usize]?[side];
            of(first, 1).is_some() && of(second, 0).is_some()
        };
        let (mut placed, mut items, mut first) = (Vec::new(), Vec::new(), 0);
        for run in objects.chunk_by(joins) {
            if mesh(&run[0]).is_some() {
                let all = bounds[first..][..run.len()].iter().copied();
                items.push(Item::new(all.fold(Bounds::EMPTY, Bounds::union), placed.len() as u32));
                let group = MeshGroup::shared(meshes, run.iter().filter_map(mesh).collect());
                placed.push(PlacedGroup { first: first as u32, group });
            }
            first += run.len();
        }
        let leaves = placed.iter().map(|placed| placed.group.leaves.len()).sum();
        Self { placed, bvh: Bvh::of_objects(items), leaves }
    }
}
