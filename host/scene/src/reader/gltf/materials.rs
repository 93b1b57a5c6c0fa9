//! Metallic-roughness materials and their maps.

use std::collections::{BTreeSet, HashMap};

use glam::{Affine2, Mat2, Vec2, Vec3, Vec4, Vec4Swizzles};
use gltf::json;
use gltf::json::extensions::texture::TextureTransform;
use gltf::json::material::AlphaMode;
use gltf::json::texture::{self, WrappingMode};
use serde::Deserialize;
use serde_json::Value;

use super::document::Document;
use super::images::{self, RESIZE_HINT};
use crate::reader::assets::Assets;
use crate::texture::{Layers, REPEAT};
use crate::{Alpha, Map, Maps, Material, Principled, Role, SceneError, UvSet, Wrap, limits};

/// A material, and what it needs of a mesh.
#[derive(Clone)]
pub(super) struct Surface {
    pub material: Material,
    /// The `TEXCOORD_n` behind each [`UvSet`] that it reads.
    pub tex_coords: Vec<u32>,
}

impl Surface {
    /// Of a material from a scene file.
    pub fn given(material: Material) -> Self {
        let is_textured = material.texture.is_some() || !material.maps.is_empty();
        Self { material, tex_coords: is_textured.then_some(0).into_iter().collect() }
    }
}

/// The materials at `wanted`, where `None` is glTF's default material.
pub(super) fn read(
    document: &Document,
    wanted: BTreeSet<Option<usize>>,
    textures: bool,
    assets: &mut Assets,
) -> Result<HashMap<Option<usize>, Surface>, SceneError> {
    let default = json::Material::default();
    let mut materials = Vec::new();
    for index in wanted {
        let material = index.map_or(&default, |index| &document.root.materials[index]);
        let key = format!("materials[{}]", index.unwrap_or_default());
        let slots = match textures {
            true => slots(material)
                .map_err(|error| document.error(&key, format!("KHR_texture_transform: {error}")))?,
            false => Default::default(),
        };
        materials.push((index, material, key, slots));
    }
    let slots = materials.iter().flat_map(|(.., slots)| slots).flatten();
    let wanted = slots.filter_map(|slot| images::of_texture(document, slot.texture)).collect();
    let images = &images::decode(document, wanted, assets)?;
    let surface = |(index, material, key, slots)| {
        let reader = MaterialReader { document, images, assets, key, tex_coords: Vec::new() };
        Ok((index, reader.surface(material, slots)?))
    };
    materials.into_iter().map(surface).collect()
}

/// A material's reference to a texture.
struct Slot {
    texture: usize,
    tex_coord: u32,
    transform: Option<TextureTransform>,
    strength: f32,
}

/// Base colour, normal, metallic-roughness, emissive and occlusion, of those that can show.
type Slots = [Option<Slot>; 5];

fn slots(material: &json::Material) -> serde_json::Result<Slots> {
    let plain = |info: &Option<texture::Info>| {
        info.as_ref().map(|info| Slot {
            texture: info.index.value(),
            tex_coord: info.tex_coord,
            transform: info.extensions.as_ref().and_then(|known| known.texture_transform.clone()),
            strength: 1.0,
        })
    };
    let pbr = &material.pbr_metallic_roughness;
    if is_unlit(material) {
        return Ok([plain(&pbr.base_color_texture), None, None, None, None]);
    }
    // The crate does not look for the transform of a normal or occlusion map.
    let weighted = |index: json::Index<_>,
                    tex_coord,
                    others: Option<&serde_json::Map<String, Value>>,
                    strength| {
        let transform = others.and_then(|others| others.get("KHR_texture_transform"));
        let transform = transform.map(TextureTransform::deserialize).transpose()?;
        Ok(Slot { texture: index.value(), tex_coord, transform, strength })
    };
    let normal = material.normal_texture.as_ref().map(|map| {
        let others = map.extensions.as_ref().map(|known| &known.others);
        weighted(map.index, map.tex_coord, others, bounded(map.scale))
    });
    let occlusion = material.occlusion_texture.as_ref().map(|map| {
        let others = map.extensions.as_ref().map(|known| &known.others);
        weighted(map.index, map.tex_coord, others, map.strength.0.clamp(0.0, 1.0))
    });
    Ok([
        plain(&pbr.base_color_texture),
        normal.transpose()?,
        plain(&pbr.metallic_roughness_texture),
        plain(&material.emissive_texture).filter(|_| emissive(material) != Vec3::ZERO),
        occlusion.transpose()?,
    ])
}

fn is_unlit(material: &json::Material) -> bool {
    material.extensions.as_ref().is_some_and(|known| known.unlit.is_some())
}

fn emissive(material: &json::Material) -> Vec3 {
    let strength = material.extensions.as_ref().and_then(|known| known.emissive_strength.as_ref());
    let strength = strength.map_or(1.0, |strength| bounded(strength.emissive_strength.0).max(0.0));
    Vec3::from(material.emissive_factor.0).map(|share| bounded(bounded(share).max(0.0) * strength))
}

fn bounded(number: f32) -> f32 {
    number.clamp(-limits::COLOUR as f32, limits::COLOUR as f32)
}

struct MaterialReader<'a> {
    document: &'a Document<'a>,
    images: &'a HashMap<usize, Layers>,
    assets: &'a mut Assets,
    key: String,
    tex_coords: Vec<u32>,
}

impl MaterialReader<'_> {
    fn surface(mut self, material: &json::Material, slots: Slots) -> Result<Surface, SceneError> {
        let pbr = &material.pbr_metallic_roughness;
        let base = Vec4::from(pbr.base_color_factor.0).clamp(Vec4::ZERO, Vec4::ONE);
        let alpha = match material.alpha_mode.unwrap() {
            AlphaMode::Opaque => Alpha::Opaque,
            AlphaMode::Mask => Alpha::Mask {
                factor: base.w,
                cutoff: material.alpha_cutoff.unwrap_or_default().0.clamp(0.0, 2.0),
            },
            AlphaMode::Blend => Alpha::Blend { factor: base.w },
        };
        let [base_colour, normal, metallic_roughness, emissive_map, occlusion] =
            slots.each_ref().map(Option::as_ref);
        let maps = Maps {
            base_colour: self.map(base_colour, Role::Colour)?,
            alpha: self.map(base_colour.filter(|_| alpha != Alpha::Opaque), Role::Alpha)?,
            normal: self.map(normal, Role::Data)?,
            metallic_roughness: self.map(metallic_roughness, Role::Data)?,
            emissive: self.map(emissive_map, Role::Colour)?,
            occlusion: self.map(occlusion, Role::Data)?,
        };
        let unlit = is_unlit(material);
        // Without its map, a surface would glow all over.
        let is_dark = unlit || material.emissive_texture.is_some() && maps.emissive.is_none();
        let material = Material {
            diffuse: base.xyz(),
            emissive: if is_dark { Vec3::ZERO } else { emissive(material) },
            principled: Some(Principled {
                base_colour: base.xyz(),
                metallic: pbr.metallic_factor.0.clamp(0.0, 1.0),
                roughness: pbr.roughness_factor.0.clamp(0.0, 1.0),
            }),
            maps,
            alpha,
            double_sided: material.double_sided,
            unlit,
            from_gltf: true,
            ..Material::default()
        };
        Ok(Surface { material, tex_coords: self.tex_coords })
    }

    fn map(&mut self, slot: Option<&Slot>, role: Role) -> Result<Option<Map>, SceneError> {
        let (document, Some(slot)) = (self.document, slot) else { return Ok(None) };
        let Some(image) = images::of_texture(document, slot.texture) else {
            let key = format!("textures[{}]", slot.texture);
            document.notice(
                self.assets,
                &key,
                "leaving out textures that have no PNG, JPEG or WebP image",
            );
            return Ok(None);
        };
        let Layers { colour, alpha } = &self.images[&image];
        let Some(layer) = (if role == Role::Alpha { alpha.as_ref() } else { Some(colour) }) else {
            return Ok(None);
        };
        let tex_coord = slot.transform.as_ref().and_then(|transform| transform.tex_coord);
        let Some(uv_set) = self.uv_set(tex_coord.unwrap_or(slot.tex_coord)) else {
            document.notice(
                self.assets,
                &self.key,
                "leaving out maps that need a third set of texture coordinates",
            );
            return Ok(None);
        };
        let sampler = document.root.textures[slot.texture].sampler;
        let sampler = sampler.map(|sampler| &document.root.samplers[sampler.value()]);
        let wrap = sampler.map_or(REPEAT, |sampler| {
            [sampler.wrap_s, sampler.wrap_t].map(|mode| match mode.unwrap() {
                WrappingMode::Repeat => Wrap::Repeat,
                WrappingMode::ClampToEdge => Wrap::Clamp,
                WrappingMode::MirroredRepeat => Wrap::Mirror,
            })
        });
        let texture = (self.assets.add_texture(layer.used_as(role, wrap)))
            .map_err(|cause| document.error(&self.key, format!("{cause}; {RESIZE_HINT}")))?;
        let transform = slot.transform.as_ref().map_or(Affine2::IDENTITY, uv_transform);
        Ok(Some(Map { texture, uv_set, transform, strength: slot.strength }))
    }

    fn uv_set(&mut self, tex_coord: u32) -> Option<UvSet> {
        if self.tex_coords.len() < 2 && !self.tex_coords.contains(&tex_coord) {
            self.tex_coords.push(tex_coord);
        }
        let index = self.tex_coords.iter().position(|&known| known == tex_coord)?;
        Some([UvSet::First, UvSet::Second][index])
    }
}

/// `KHR_texture_transform`, whose v runs downwards, for a v that runs upwards.
fn uv_transform(transform: &TextureTransform) -> Affine2 {
    let (sine, cosine) = libm::sincosf(bounded(transform.rotation.0));
    let rotation = Mat2::from_cols_array(&[cosine, -sine, sine, cosine]);
    let [scale, offset] =
        [transform.scale.0, transform.offset.0].map(|pair| Vec2::from(pair).map(bounded));
    let flip = Affine2::from_cols(Vec2::X, Vec2::NEG_Y, Vec2::Y);
    flip * Affine2::from_mat2_translation(rotation * Mat2::from_diagonal(scale), offset) * flip
}
