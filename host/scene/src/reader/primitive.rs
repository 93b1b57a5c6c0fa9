//! Primitives and their materials.

use glam::{Vec2, Vec3};

use super::{NOT_NEGATIVE, RADIANCE, Reader, SHARE, SIGNED_COLOUR, keys};
use crate::json::Node;
use crate::pattern::{self, Pattern};
use crate::{Material, Primitive, Principled, SceneError, Shape, TextureUse, hash, limits};

/// A mesh has no shape until its file is read.
pub(crate) const TYPES: &[(&str, Option<Shape>)] = &[
    ("cube", Some(Shape::Cube)),
    ("sphere", Some(Shape::Sphere)),
    ("cylinder", Some(Shape::Cylinder)),
    ("cone", Some(Shape::Cone)),
    ("mesh", None),
];

impl Reader<'_> {
    pub(super) fn primitive(&mut self, node: &Node) -> Result<Option<Primitive>, SceneError> {
        let Some(shape) = self.type_of(node, TYPES)? else { return Ok(None) };
        self.check_keys(node, keys::PRIMITIVE)?;
        let shape = match shape {
            Some(shape) => shape,
            None => Shape::Mesh(self.assets.mesh(&node.require("meshFile")?)?),
        };
        let material = self.material(node)?;
        if let (Shape::Mesh(mesh), Some(_)) = (shape, material.texture)
            && self.assets.meshes[mesh].uvs.is_empty()
        {
            self.notice(node, "the mesh has a texture but no texture coordinates".to_owned());
        }
        let index = self.material_indices.entry(hash::material_words(&material));
        let material = *index.or_insert_with(|| {
            self.materials.push(material);
            self.materials.len() - 1
        });
        Ok(Some(Primitive { shape, material }))
    }

    fn material(&mut self, node: &Node) -> Result<Material, SceneError> {
        let colour = |key| node.colour_at(key, SIGNED_COLOUR);
        let diffuse = colour("diffuse")?.unwrap_or(Vec3::ONE);
        let texture = self.texture_use(node)?;
        let default_blend = if node.get("texturePattern").is_some() { 1.0 } else { 0.0 };
        let blend = node.number_at("blend", SIGNED_COLOUR)?.unwrap_or(default_blend);
        if texture.is_some() && blend == 0.0 {
            self.notice(node, "the texture does not show, because blend is 0".to_owned());
        }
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
            emissive: node.colour_at("emissive", RADIANCE)?.unwrap_or_default(),
            principled: principled(node, diffuse)?,
            abbe: node.number_at("abbe", 1.0..=1000.0)?,
            ..Material::default()
        })
    }

    fn texture_use(&mut self, node: &Node) -> Result<Option<TextureUse>, SceneError> {
        let index = match (node.get("textureFile"), node.get("texturePattern")) {
            (Some(_), Some(pattern)) => {
                return Err(pattern.error("give textureFile or texturePattern, not both"));
            }
            _ if !self.options.textures => return Ok(None),
            (Some(file), None) if !file.text()?.trim().is_empty() => self.assets.texture(&file)?,
            (None, Some(value)) => {
                let pattern = self.pattern(&value)?;
                self.assets.pattern(pattern, &value)?
            }
            _ => return Ok(None),
        };
        let repeats = |key| node.number_at(key, SIGNED_COLOUR).map(|value| value.unwrap_or(1.0));
        Ok(Some(TextureUse {
            index,
            repeats: Vec2::new(repeats("textureU")?, repeats("textureV")?),
        }))
    }

    fn pattern(&mut self, node: &Node) -> Result<Pattern, SceneError> {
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
        Ok(Pattern::new(
            figure,
            colours.unwrap_or_else(|| vec![Vec3::ZERO, Vec3::ONE]),
            size,
            count.unwrap_or(largest_count.min(8)),
            node.number_at("width", 0.01..=1.0)?,
        ))
    }
}

fn principled(node: &Node, diffuse: Vec3) -> Result<Option<Principled>, SceneError> {
    let base_colour = node.colour_at("baseColor", SHARE)?;
    let metallic = node.number_at("metallic", SHARE)?;
    let roughness = node.number_at("roughness", SHARE)?;
    let is_principled = base_colour.is_some() || metallic.is_some() || roughness.is_some();
    Ok(is_principled.then(|| Principled {
        base_colour: base_colour.unwrap_or(diffuse.clamp(Vec3::ZERO, Vec3::ONE)),
        metallic: metallic.unwrap_or(0.0),
        roughness: roughness.unwrap_or(0.5),
    }))
}
