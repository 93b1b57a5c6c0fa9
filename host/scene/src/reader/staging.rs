//! A view and a light for a model that comes with none.

use std::sync::Arc;

use glam::{DVec3, Vec3};

use crate::{
    Camera, Child, Coefficients, Falloff, Group, Light, LightKind, Mesh, Scene, Shape, Sky,
};

pub(super) const COEFFICIENTS: Coefficients =
    Coefficients { ambient: 1.0, diffuse: 1.0, specular: 1.0, transparent: 1.0 };

/// The tangent of half the vertical angle of view, which is 33 degrees.
const HALF_HEIGHT: f64 = 0.3;
/// The picture's shape is not known yet, so the view is fitted to the default one.
const ASPECT: f64 = 4.0 / 3.0;
/// The share of the picture's width or height that the model fills.
const FILL: f64 = 0.88;

/// Adds a sky, and a sun unless the scene has lights. Together they bring a white surface that faces
/// the sun to about 1.
pub(super) fn light(Scene { root, camera, sky, .. }: &mut Scene, has_lights: bool) {
    let brightness = if has_lights { 0.15 } else { 1.0 };
    if !has_lights {
        // From above the viewer's left shoulder, so that the side in view is lit and shows its shape.
        let direction = (camera.forward * 0.6 + camera.right * 0.55 - camera.up * 0.7).normalize();
        root.lights.push(Light {
            colour: Vec3::new(0.78, 0.72, 0.62),
            kind: LightKind::Directional { direction },
            falloff: Falloff::Course,
        });
    }
    *sky = Some(Sky {
        zenith: Vec3::new(0.24, 0.32, 0.48) * brightness,
        horizon: Vec3::new(0.48, 0.52, 0.56) * brightness,
        ground: Vec3::new(0.2, 0.19, 0.18) * brightness,
    });
}

/// Looks at everything from the front, which is +z in glTF, and a little from the right and above.
pub(super) fn camera(root: &Group, templates: &[Group], meshes: &[Arc<Mesh>]) -> Camera {
    let points = Outliner::new(meshes, templates).group(root);
    let (low, high) = bounds(points.iter().copied());
    let size = high - low;
    // A flat thing is turned towards the viewer.
    let is_thin = size
        .cmplt(DVec3::splat(0.1 * (size.element_sum() - size.max_element() - size.min_element())));
    let back = match <[bool; 3]>::from(is_thin) {
        [true, ..] => DVec3::new(1.0, 0.3, -0.45),
        [_, true, _] => DVec3::new(0.35, 0.9, 1.0),
        _ => DVec3::new(0.45, 0.3, 1.0),
    };
    let forward = -back.normalize();
    let right = forward.cross(DVec3::Y).normalize();
    let up = right.cross(forward);
    // Each pair of the view's opposite sides is pushed in until both touch the model.
    let fit = |axis: DVec3, slope: f64| {
        let reach = |sign: f64| {
            let offsets =
                points.iter().map(|point| sign * point.dot(axis) - slope * point.dot(forward));
            offsets.reduce(f64::max).unwrap_or(1.0)
        };
        ((reach(1.0) - reach(-1.0)) / 2.0, (reach(1.0) + reach(-1.0)) / (2.0 * slope))
    };
    let (across, first) = fit(right, HALF_HEIGHT * ASPECT * FILL);
    let (above, second) = fit(up, HALF_HEIGHT * FILL);
    Camera {
        position: right * across + up * above - forward * first.max(second),
        forward,
        right,
        up,
        height_angle: 2.0 * libm::atan(HALF_HEIGHT),
        orthographic_height: None,
        aperture: 0.0,
        focal_length: 0.0,
        motion: DVec3::ZERO,
    }
}

fn bounds(points: impl Iterator<Item = DVec3>) -> (DVec3, DVec3) {
    points.fold((DVec3::INFINITY, DVec3::NEG_INFINITY), |(low, high), point| {
        (low.min(point), high.max(point))
    })
}

/// Finds a few points that outline a group: its farthest along each of a fixed set of axes. So
/// templates are not expanded, and the outline of a ball falls short by under 5%.
struct Outliner {
    axes: Vec<DVec3>,
    meshes: Vec<Vec<DVec3>>,
    templates: Vec<Vec<DVec3>>,
}

impl Outliner {
    fn new(meshes: &[Arc<Mesh>], templates: &[Group]) -> Self {
        let grid = (63..125)
            .map(|cell| DVec3::from([cell % 5, cell / 5 % 5, cell / 25].map(f64::from)) - 2.0);
        let axes = grid.filter(|axis| axis.abs().max_element() == 2.0).collect();
        let mut outliner = Self { axes, meshes: Vec::new(), templates: Vec::new() };
        for mesh in meshes {
            let mut is_used = vec![false; mesh.positions.len()];
            mesh.triangles
                .as_flattened()
                .iter()
                .for_each(|&corner| is_used[corner as usize] = true);
            let used = mesh.positions.iter().zip(is_used).filter(|(_, is_used)| *is_used);
            let outline = outliner.farthest(used.map(|(point, _)| mesh.origin + point.as_dvec3()));
            outliner.meshes.push(outline);
        }
        for template in templates {
            let outline = outliner.group(template);
            outliner.templates.push(outline);
        }
        outliner
    }

    fn group(&self, group: &Group) -> Vec<DVec3> {
        let cube = (0..8)
            .map(|corner| DVec3::from([1, 2, 4].map(|bit| f64::from(corner & bit != 0) - 0.5)));
        let mut points = Vec::new();
        let mut add = |more: &[DVec3]| {
            points.extend_from_slice(more);
            if points.len() > 1 << 16 {
                points = self.farthest(points.iter().copied());
            }
        };
        for primitive in &group.primitives {
            match primitive.shape {
                Shape::Mesh(mesh) => add(&self.meshes[mesh]),
                _ => add(&cube.clone().collect::<Vec<_>>()),
            }
        }
        for child in &group.children {
            match child {
                Child::Group(group) => add(&self.group(group)),
                Child::Template(index) => add(&self.templates[*index]),
            }
        }
        let placed = points.iter().map(|&point| group.transform.transform_point3(point));
        if points.len() > 8 * self.axes.len() { self.farthest(placed) } else { placed.collect() }
    }

    fn farthest(&self, mut points: impl Iterator<Item = DVec3>) -> Vec<DVec3> {
        let Some(first) = points.next() else { return Vec::new() };
        let mut ends: Vec<_> =
            self.axes.iter().map(|axis| [(first.dot(*axis), first); 2]).collect();
        for point in points {
            for (axis, [low, high]) in self.axes.iter().zip(&mut ends) {
                let along = point.dot(*axis);
                if along < low.0 {
                    *low = (along, point);
                } else if along > high.0 {
                    *high = (along, point);
                }
            }
        }
        let mut points: Vec<_> =
            ends.into_flattened().into_iter().map(|(_, point)| point).collect();
        points.sort_unstable_by_key(|point| point.to_array().map(f64::to_bits));
        points.dedup();
        points
    }
}
