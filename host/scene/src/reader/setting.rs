//! `globalData` and `cameraData`.

use glam::Vec3;

use super::{NOT_NEGATIVE, RADIANCE, Reader, SHARE, SIGNED_COLOUR, keys, unit};
use crate::json::Node;
use crate::{Camera, Coefficients, Fog, SceneError, Sky};

pub(super) const HEIGHT_ANGLE: std::ops::RangeInclusive<f64> = 1e-6..=179.999;

impl Reader {
    pub(super) fn global_data(
        &mut self,
        node: &Node,
    ) -> Result<(Coefficients, Option<Sky>, Option<Fog>), SceneError> {
        self.check_keys(node, keys::GLOBAL_DATA)?;
        let coefficients = Coefficients {
            ambient: node.require("ambientCoeff")?.number(SIGNED_COLOUR)? as f32,
            diffuse: node.require("diffuseCoeff")?.number(SIGNED_COLOUR)? as f32,
            specular: node.require("specularCoeff")?.number(SIGNED_COLOUR)? as f32,
            transparent: node.number_at("transparentCoeff", SIGNED_COLOUR)?.unwrap_or(0.0),
        };
        let sky = node.optional("sky", |sky| self.sky(sky))?;
        let fog = node.optional("fog", |fog| self.fog(fog))?;
        Ok((coefficients, sky, fog.filter(|fog| fog.density > 0.0)))
    }

    fn sky(&mut self, node: &Node) -> Result<Sky, SceneError> {
        self.check_keys(node, keys::SKY)?;
        let zenith = node.require("zenith")?.colour(RADIANCE)?;
        let horizon = node.colour_at("horizon", RADIANCE)?.unwrap_or(zenith);
        let ground = node.colour_at("ground", RADIANCE)?.unwrap_or(horizon);
        Ok(Sky { zenith, horizon, ground })
    }

    fn fog(&mut self, node: &Node) -> Result<Fog, SceneError> {
        self.check_keys(node, keys::FOG)?;
        Ok(Fog {
            density: node.require("density")?.number(NOT_NEGATIVE)? as f32,
            albedo: node.colour_at("albedo", SHARE)?.unwrap_or(Vec3::ONE),
            anisotropy: node.number_at("anisotropy", -0.999..=0.999)?.unwrap_or(0.0),
        })
    }

    pub(super) fn camera(&mut self, node: &Node) -> Result<Camera, SceneError> {
        self.check_keys(node, keys::CAMERA)?;
        let position = node.require("position")?.vector()?;
        let forward = match (node.get("look"), node.get("focus")) {
            (Some(look), None) => look.direction()?,
            (None, Some(focus)) => unit(focus.vector()? - position)
                .ok_or_else(|| focus.error("the camera cannot focus on its own position"))?,
            (Some(_), Some(focus)) => return Err(focus.error("give look or focus, not both")),
            (None, None) => return Err(node.error("\"look\" or \"focus\" is missing")),
        };
        let up = node.require("up")?;
        let across = forward.cross(up.direction()?);
        if across.length() < 1e-9 {
            return Err(up.error("up lies along the line of sight, so the picture has no top"));
        }
        let right = across.normalize();
        let height_angle = node.require("heightAngle")?.number(HEIGHT_ANGLE)?.to_radians();
        let length = |key| node.optional(key, |value| value.number(NOT_NEGATIVE));
        Ok(Camera {
            position,
            forward,
            right,
            up: right.cross(forward),
            height_angle,
            orthographic_height: None,
            aperture: length("aperture")?.unwrap_or(0.0),
            focal_length: length("focalLength")?.unwrap_or(0.0),
            motion: node.optional("motion", Node::vector)?.unwrap_or_default(),
        })
    }
}
