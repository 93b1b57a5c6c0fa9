//! Texture coordinates in double precision, for hits near the eye on a [`Vast`] object.

use std::f64::consts::{PI, TAU};

use glam::{DAffine3, DVec2, DVec3, Vec3};

use crate::ShapeKind;
use crate::world::{Form, Geometry, Vast};

/// One lane of a surface.
pub(super) struct Spot {
    pub object: u32,
    pub part: u32,
    pub position: Vec3,
    pub time: f32,
    pub kind: ShapeKind,
    /// The directions of u and v in the shape's space, if its face is flat.
    pub axes: Option<[Vec3; 2]>,
}

impl Geometry {
    /// The layouts of [`Surface::coordinates`](super::Surface::coordinates), or `None` where that
    /// is precise enough.
    pub(super) fn exact_uv(&self, spot: &Spot) -> Option<DVec2> {
        let index = self.vast.binary_search_by_key(&spot.object, |vast| vast.object).ok()?;
        let vast = &self.vast[index];
        if spot.position.abs().max_element() >= vast.radius {
            return None;
        }
        let p = self.exact_local(vast, spot);
        let turns = || (-p.z.atan2(p.x) / TAU).rem_euclid(1.0);
        Some(match (spot.kind, spot.axes) {
            (ShapeKind::Mesh, _) => p.truncate(),
            (_, Some(axes)) => DVec2::from(axes.map(|axis| axis.as_dvec3().dot(p))) + 0.5,
            (ShapeKind::Sphere, None) => DVec2::new(turns(), p.y.atan2(p.x.hypot(p.z)) / PI + 0.5),
            (_, None) => DVec2::new(turns(), p.y + 0.5),
        })
    }

    fn exact_local(&self, vast: &Vast, spot: &Spot) -> DVec3 {
        let object = &self.top.objects[spot.object as usize];
        let undo = |to_local: DAffine3, motion: Vec3, point: DVec3| {
            to_local.transform_point3(point - motion.as_dvec3() * f64::from(spot.time))
        };
        let point = undo(vast.to_local, object.transform.motion, spot.position.as_dvec3());
        match object.form {
            Form::Solid(_) => point,
            Form::Mesh(mesh) => {
                self.meshes[mesh as usize].exact_chart(spot.part as usize).transform_point3(point)
            }
            Form::Instance(set) => {
                let inner = &self.prototypes[set as usize].objects[spot.part as usize].transform;
                undo(inner.placement().inverse(), inner.motion, point)
            }
        }
    }
}
