//! The part of a camera that changes in flight, in a form that travels to a worker.

use aalab_scene::Camera;
use glam::DVec3;
use serde::{Deserialize, Serialize};

/// `forward` and `up` are orthonormal. The fields are those of [`Camera`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Viewpoint {
    #[serde(with = "vector")]
    pub position: DVec3,
    #[serde(with = "vector")]
    pub forward: DVec3,
    #[serde(with = "vector")]
    pub up: DVec3,
    pub height_angle: f64,
    pub focal_length: f64,
    pub orthographic_height: Option<f64>,
}

impl Viewpoint {
    pub fn of(camera: &Camera) -> Self {
        let Camera { position, forward, up, height_angle, focal_length, .. } = *camera;
        let orthographic_height = camera.orthographic_height;
        Self { position, forward, up, height_angle, focal_length, orthographic_height }
    }

    pub fn right(&self) -> DVec3 {
        self.forward.cross(self.up)
    }

    /// `still` gives the aperture and the shutter's motion.
    pub fn camera(&self, still: &Camera) -> Camera {
        let Self { position, forward, up, height_angle, focal_length, orthographic_height } = *self;
        let placed = Camera { position, forward, right: self.right(), up, ..*still };
        Camera { height_angle, focal_length, orthographic_height, ..placed }
    }

    /// At `position`, level, and looking along -z with a right angle of view.
    #[cfg(test)]
    pub fn at(position: DVec3) -> Self {
        Self {
            position,
            forward: DVec3::NEG_Z,
            up: DVec3::Y,
            height_angle: std::f64::consts::FRAC_PI_2,
            focal_length: 0.0,
            orthographic_height: None,
        }
    }
}

mod vector {
    use glam::DVec3;
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    pub fn serialize<S: Serializer>(vector: &DVec3, serializer: S) -> Result<S::Ok, S::Error> {
        vector.to_array().serialize(serializer)
    }

    pub fn deserialize<'a, D: Deserializer<'a>>(deserializer: D) -> Result<DVec3, D::Error> {
        <[f64; 3]>::deserialize(deserializer).map(DVec3::from)
    }
}
