//! Lights.

use super::{ANY, Reader, SIGNED_COLOUR, keys};
use crate::json::Node;
use crate::{Falloff, Light, LightKind, SceneError};

#[derive(Clone, Copy)]
pub(crate) enum LightType {
    Directional,
    Point,
    Spot,
}

pub(crate) const TYPES: &[(&str, LightType)] = &[
    ("directional", LightType::Directional),
    ("point", LightType::Point),
    ("spot", LightType::Spot),
];

impl Reader {
    pub(super) fn light(&mut self, node: &Node) -> Result<Option<Light>, SceneError> {
        let Some(light_type) = self.type_of(node, TYPES)? else {
            self.left_out_light = true;
            return Ok(None);
        };
        self.check_keys(node, keys::LIGHT)?;
        let colour = node.require("color")?.colour(SIGNED_COLOUR)?;
        let direction = || node.require("direction")?.direction();
        let attenuation = || node.require("attenuationCoeff")?.colour(ANY);
        let radians =
            |key| node.require(key)?.number(0.0..=360.0).map(|angle| angle.to_radians() as f32);
        let kind = match light_type {
            LightType::Directional => LightKind::Directional { direction: direction()? },
            LightType::Point => LightKind::Point { attenuation: attenuation()? },
            LightType::Spot => LightKind::Spot {
                direction: direction()?,
                attenuation: attenuation()?,
                angle: radians("angle")?,
                penumbra: radians("penumbra")?,
            },
        };
        Ok(Some(Light { colour, kind, falloff: Falloff::Course }))
    }
}
