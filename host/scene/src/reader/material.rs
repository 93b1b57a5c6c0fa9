//! The material of a primitive in a scene file.

use glam::{Affine2, DVec2, Vec2, Vec3};

use super::{NOT_NEGATIVE, RADIANCE, Reader, SHARE, SIGNED_COLOUR, keys};
use crate::json::{Json, Node};
use crate::pattern::{self, Pattern};
use crate::texture::{Layers, REPEAT};
use crate::{
    Alpha, Map, Maps, Material, Principled, Role, SceneError, Texture, TextureUse, UvSet, Wrap,
    limits,
};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum AlphaMode {
    Opaque,
    Mask,
    Blend,
}

pub(crate) const ALPHA_MODES: &[(&str, AlphaMode)] =
    &[("opaque", AlphaMode::Opaque), ("mask", AlphaMode::Mask), ("blend", AlphaMode::Blend)];
pub(crate) const WRAPS: &[(&str, Wrap)] =
    &[("repeat", Wrap::Repeat), ("clamp", Wrap::Clamp), ("mirror", Wrap::Mirror)];

/// The keys that give a surface a GGX coat.
const PRINCIPLED: [&str; 6] =
    ["baseColor", "metallic", "roughness", "baseColorMap", "metallicRoughnessMap", "normalMap"];

impl Reader {
    pub(super) fn material(&mut self, node: &Node) -> Result<Material, SceneError> {
        let colour = |key| node.colour_at(key, SIGNED_COLOUR);
        let diffuse = colour("diffuse")?.unwrap_or(Vec3::ONE);
        let texture = self.texture_use(node)?;
        let default_blend = if node.get("texturePattern").is_some() { 1.0 } else { 0.0 };
        let blend = node.number_at("blend", SIGNED_COLOUR)?.unwrap_or(default_blend);
        if texture.is_some() && blend == 0.0 {
            self.notice(node, "the texture does not show, because blend is 0".to_owned());
        }
        let (alpha, alpha_map) = self.alpha(node)?;
        let mut map = |key, role| self.map(node, key, role, |layers| Some(layers.colour));
        let maps = Maps {
            base_colour: map("baseColorMap", Role::Colour)?,
            alpha: alpha_map,
            metallic_roughness: map("metallicRoughnessMap", Role::Data)?,
            normal: map("normalMap", Role::Data)?,
            emissive: map("emissiveMap", Role::Colour)?,
            occlusion: map("occlusionMap", Role::Data)?,
        };
        // A map multiplies its value, so by default it is taken as it is.
        let emissive = if maps.emissive.is_some() { Vec3::ONE } else { Vec3::ZERO };
        let (metallic, roughness) =
            if maps.metallic_roughness.is_some() { (1.0, 1.0) } else { (0.0, 0.5) };
        let principled = Principled {
            base_colour: (node.colour_at("baseColor", SHARE)?)
                .unwrap_or(diffuse.clamp(Vec3::ZERO, Vec3::ONE)),
            metallic: node.number_at("metallic", SHARE)?.unwrap_or(metallic),
            roughness: node.number_at("roughness", SHARE)?.unwrap_or(roughness),
        };
        Ok(Material {
            ambient: colour("ambient")?.unwrap_or_default(),
            diffuse,
            specular: colour("specular")?.unwrap_or_default(),
            reflective: colour("reflective")?.unwrap_or_default(),
            transparent: colour("transparent")?.unwrap_or_default(),
            shininess: node.number_at("shininess", NOT_NEGATIVE)?.unwrap_or(0.0),
            ior: node.number_at("ior", 0.0..=1000.0)?.unwrap_or(0.0),
            blend: if texture.is_some() { blend } else { 0.0 },
            texture,
            emissive: node.colour_at("emissive", RADIANCE)?.unwrap_or(emissive),
            principled: PRINCIPLED.iter().any(|key| node.get(key).is_some()).then_some(principled),
            abbe: node.number_at("abbe", 1.0..=1000.0)?,
            maps,
            alpha,
            unlit: node.optional("unlit", Node::boolean)?.unwrap_or(false),
            ..Material::default()
        })
    }

    fn texture_use(&mut self, node: &Node) -> Result<Option<TextureUse>, SceneError> {
        let (file, pattern) = (node.get("textureFile"), node.get("texturePattern"));
        if let (Some(_), Some(map)) = (file.or(pattern), node.get("baseColorMap")) {
            return Err(map.error("give baseColorMap, or textureFile or texturePattern, not both"));
        }
        let (texture, value) = match (file, pattern) {
            (Some(_), Some(pattern)) => {
                return Err(pattern.error("give textureFile or texturePattern, not both"));
            }
            _ if !self.options.textures => return Ok(None),
            (Some(file), None) if !file.text()?.trim().is_empty() => {
                (self.assets.named_image(&file)?.colour, file)
            }
            (None, Some(value)) => (self.pattern(&value)?, value),
            _ => return Ok(None),
        };
        let repeats = |key| node.number_at(key, SIGNED_COLOUR).map(|value| value.unwrap_or(1.0));
        Ok(Some(TextureUse {
            index: self.assets.add_texture(texture).map_err(|cause| value.error(cause))?,
            repeats: Vec2::new(repeats("textureU")?, repeats("textureV")?),
        }))
    }

    fn alpha(&mut self, node: &Node) -> Result<(Alpha, Option<Map>), SceneError> {
        let factor = node.number_at("alpha", SHARE)?.unwrap_or(1.0);
        let cutoff = node.number_at("alphaCutoff", SHARE)?;
        let has_map = node.get("alphaMap").is_some();
        let alpha = match node.optional("alphaMode", |value| value.choice(ALPHA_MODES))? {
            Some(AlphaMode::Opaque) => return Ok((Alpha::Opaque, None)),
            Some(AlphaMode::Blend) => Alpha::Blend { factor },
            None if cutoff.is_none() && factor < 1.0 => Alpha::Blend { factor },
            None if cutoff.is_none() && !has_map => return Ok((Alpha::Opaque, None)),
            Some(AlphaMode::Mask) | None => Alpha::Mask { factor, cutoff: cutoff.unwrap_or(0.5) },
        };
        let map = match has_map {
            true => self.map(node, "alphaMap", Role::Alpha, |layers| Some(layers.mask()))?,
            false => self.map(node, "baseColorMap", Role::Alpha, |layers| layers.alpha)?,
        };
        Ok((if map.is_some() { alpha } else { alpha.if_uniform() }, map))
    }

    /// The map at `key`: a file's name, or an object. `layer` chooses its texture.
    fn map(
        &mut self,
        material: &Node,
        key: &str,
        role: Role,
        layer: fn(Layers) -> Option<Texture>,
    ) -> Result<Option<Map>, SceneError> {
        let Some(node) = material.get(key).filter(|_| self.options.textures) else {
            return Ok(None);
        };
        let is_name = matches!(node.json, Json::Text(_));
        if !is_name {
            self.check_keys(&node, keys::MAP)?;
        }
        let wrap = node.optional("wrap", |value| value.choice(WRAPS))?;
        let wrap = wrap.map_or(REPEAT, |wrap| [wrap; 2]);
        let layers = match (node.get("file"), node.get("pattern")) {
            _ if is_name => self.assets.named_image(&node)?,
            (Some(file), None) => self.assets.named_image(&file)?,
            (None, Some(_)) if wrap != REPEAT => {
                return Err(node.error("a pattern always repeats; wrap is for files"));
            }
            (None, Some(pattern)) => {
                let colour = self.pattern(&pattern)?;
                Layers { alpha: (key == "alphaMap").then(|| colour.clone()), colour }
            }
            _ => return Err(node.error("give one of file and pattern")),
        };
        let strength = match (key, node.get("strength")) {
            (_, None) => 1.0,
            ("normalMap", Some(value)) => value.number(SIGNED_COLOUR)?,
            ("occlusionMap", Some(value)) => value.number(SHARE)?,
            (_, Some(value)) => {
                return Err(value.error("only normalMap and occlusionMap have a strength"));
            }
        };
        let pair = |key| node.optional(key, |value| value.numbers(SIGNED_COLOUR).map(DVec2::from));
        let repeats = pair("repeats")?.unwrap_or(DVec2::ONE).as_vec2();
        let offset = pair("offset")?.unwrap_or_default().as_vec2();
        let Some(texture) = layer(layers) else { return Ok(None) };
        let texture = self.assets.add_texture(texture.used_as(role, wrap));
        Ok(Some(Map {
            texture: texture.map_err(|cause| node.error(cause))?,
            uv_set: UvSet::First,
            transform: Affine2::from_translation(offset) * Affine2::from_scale(repeats),
            strength: strength as f32,
        }))
    }

    fn pattern(&mut self, node: &Node) -> Result<Texture, SceneError> {
        self.check_keys(node, keys::PATTERN)?;
        let figure = node.require("type")?.choice(pattern::FIGURES)?;
        let colours = node.optional("colors", |list| {
            let colours = list.items()?;
            if !(2..=pattern::MOST_COLOURS).contains(&colours.len()) {
                return Err(list.expected(&format!("2 to {} colours", pattern::MOST_COLOURS)));
            }
            colours.map(|colour| colour.colour(SHARE)).collect()
        })?;
        let size = node.optional("size", |value| value.whole_number(8..=limits::PATTERN_SIDE))?;
        let size = size.unwrap_or(256);
        let largest_count = figure.largest_count(size);
        let count = node.optional("count", |value| value.whole_number(1..=largest_count))?;
        Ok(Texture::from_pattern(Pattern::new(
            figure,
            colours.unwrap_or_else(|| vec![Vec3::ZERO, Vec3::ONE]),
            size,
            count.unwrap_or(largest_count.min(8)),
            node.number_at("width", 0.01..=1.0)?,
        )))
    }
}
