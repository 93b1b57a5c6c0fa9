//! What a shadow map must cover.

use glam::{DAffine3, Vec3};

use crate::world::{Bounds, Form, Object, World};

/// A map is fitted to the meshes' vertices if they have at most this many, and else to their boxes.
const MOST_VERTICES: usize = 1 << 17;

/// Points whose convex hull holds the shapes that every shadow is cast from or falls on.
pub struct Hull {
    pub points: Vec<Vec3>,
    pub bounds: Bounds,
}

impl Hull {
    /// At mid-shutter, or `None` if there can be no shadow.
    ///
    /// It leaves out the largest shape if that cannot shadow itself, as a floor cannot. Every shadow
    /// then involves one of the others, and no texel is spent on bare ground.
    pub fn of(world: &World, eye: Vec3) -> Option<Self> {
        let geometry = &world.geometry;
        let placement = |object: &Object| {
            let drift = object.transform.motion.as_dvec3() / 2.0;
            DAffine3::from_translation(drift) * object.transform.placement()
        };
        let size = |object: &Object| {
            geometry.bounds_of(object.form).transformed(&placement(object)).size()
        };
        let cannot_shadow_itself = |object: &Object| {
            let Bounds { min, max } = geometry.bounds_of(object.form);
            let eye = object.transform.linear * (eye - object.transform.origin);
            match object.form {
                Form::Solid(_) => !object.has_cut_outs && eye.clamp(min, max) != eye,
                Form::Mesh(_) => (max - min).min_element() <= 1e-6 * (max - min).max_element(),
                Form::Instance(_) => false,
            }
        };
        let mut objects: Vec<&Object> = geometry.top.objects.iter().collect();
        let sizes = objects.iter().map(|object| size(object)).enumerate();
        let (largest, _) = sizes.max_by(|a, b| a.1.total_cmp(&b.1))?;
        // In fog, a shadow needs no second shape to fall on.
        if world.fog.is_none() && cannot_shadow_itself(objects[largest]) {
            objects.swap_remove(largest);
        }

        let vertices = |object: &Object| match object.form {
            Form::Mesh(mesh) => &geometry.meshes[mesh as usize].source.positions[..],
            _ => &[],
        };
        let are_few = objects.iter().map(|it| vertices(it).len()).sum::<usize>() <= MOST_VERTICES;
        let mut points = Vec::new();
        for object in objects {
            let (bounds, placement) = (geometry.bounds_of(object.form), placement(object));
            let own = Some(vertices(object)).filter(|own| are_few && !own.is_empty());
            // A vertex that no triangle uses may lie anywhere.
            let placed = |point: &Vec3| {
                placement.transform_point3(point.clamp(bounds.min, bounds.max).into()).as_vec3()
            };
            points.extend(own.unwrap_or(&corners(bounds)).iter().map(placed));
        }
        let bounds = points.iter().fold(Bounds::EMPTY, |bounds, point| bounds.including(*point));
        (!points.is_empty() && bounds.size() > 0.0).then_some(Self { points, bounds })
    }
}

fn corners(Bounds { min, max }: Bounds) -> [Vec3; 8] {
    std::array::from_fn(|bits| {
        Vec3::select(glam::BVec3::from([1, 2, 4].map(|bit| bits & bit != 0)), max, min)
    })
}
