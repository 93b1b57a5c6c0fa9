//! Shapes in two levels: objects in the world, and the prototypes and meshes that some stand for.

use std::sync::Arc;

use glam::DAffine3;

use super::{Bounds, Bvh, Form, Object, PlacedGroups, Transform, TriangleMesh};

/// Objects stay in the scene's order, because the earlier of two coincident surfaces wins.
#[derive(Debug, Default)]
pub struct ObjectSet {
    pub objects: Vec<Object>,
    /// The places, in the scene's order, of objects with no area. They may have some in another pose.
    pub left_out: Vec<u32>,
    /// Over all but the meshes.
    pub bvh: Bvh,
}

#[derive(Debug, Default)]
pub struct Geometry {
    pub top: ObjectSet,
    pub prototypes: Vec<ObjectSet>,
    /// Shared by every pose of a world.
    pub meshes: Arc<[TriangleMesh]>,
    pub groups: PlacedGroups,
    /// Whether any object has them.
    pub has_cut_outs: bool,
    /// The greatest [`Bvh::depth`] of them all.
    pub depth: usize,
    /// In the order of their objects.
    pub vast: Vec<Vast>,
    /// The greatest [`Vast::radius`].
    pub vast_radius: f32,
}

impl Geometry {
    pub fn bounds(&self) -> Bounds {
        self.top.bvh.bounds.union(self.groups.bvh.bounds)
    }

    /// In the form's own space.
    pub fn bounds_of(&self, form: Form) -> Bounds {
        match form {
            Form::Solid(_) => Bounds::UNIT,
            Form::Mesh(mesh) => self.meshes[mesh as usize].bounds,
            Form::Instance(set) => self.prototypes[set as usize].bvh.bounds,
        }
    }

    /// The solid or mesh that a hit names.
    #[inline]
    pub fn shape_at(&self, object: u32, part: u32) -> &Object {
        let object = &self.top.objects[object as usize];
        match object.form {
            Form::Instance(set) => &self.prototypes[set as usize].objects[part as usize],
            _ => object,
        }
    }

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
