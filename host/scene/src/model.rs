//! A scene after reading: defaults filled in, names resolved to indices, angles in radians.

mod animation;

use std::path::PathBuf;
use std::sync::Arc;

pub use animation::*;
use glam::{DAffine3, DVec3, Vec2, Vec3, Vec4};
use serde::{Deserialize, Serialize};

use crate::{Alpha, Maps, Notice, Texture};

/// Everything that a scene file and its assets describe.
#[derive(Clone, Debug)]
pub struct Scene {
    /// What the scene is for, in its author's words; empty if the file does not say.
    pub description: String,
    pub coefficients: Coefficients,
    pub camera: Camera,
    pub root: Group,
    /// A template refers only to templates before it.
    pub templates: Vec<Group>,
    pub materials: Vec<Material>,
    pub meshes: Vec<Arc<Mesh>>,
    /// The textures that materials use, each once. Empty when textures are switched off.
    pub textures: Vec<Texture>,
    pub integrator: Integrator,
    /// The number of bounces that the scene asks for, if it does.
    pub depth: Option<u32>,
    pub sky: Option<Sky>,
    pub fog: Option<Fog>,
    pub animation: Animation,
    /// Changes with anything that can change the picture, and not with paths, layout or encoding.
    pub content_hash: [u8; 32],
    /// The scene file, then each asset that was read.
    pub files: Vec<PathBuf>,
    /// What the reader passed over, for the user to see.
    pub notices: Vec<Notice>,
}

impl Scene {
    pub fn has_alpha_maps(&self) -> bool {
        self.materials.iter().any(|material| material.maps.alpha.is_some())
    }

    pub fn has_normal_maps(&self) -> bool {
        self.materials.iter().any(|material| material.maps.normal.is_some())
    }
}

/// How light is carried through a scene.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Integrator {
    /// The course's model: Phong, mirrors and glass, clamped at each bounce, with no gamma.
    #[default]
    Whitted,
    /// Physically based, in linear light.
    Path,
    /// The direct lighting of a game, in linear light.
    Direct,
    /// Paths from the lights within the plane z = 0, drawn as lines, in linear light.
    #[serde(rename = "light-2d")]
    Light2d,
}

impl Integrator {
    /// Whether its error is noise, to be taken against the truth and not the ideal picture.
    pub fn traces_paths(self) -> bool {
        matches!(self, Self::Path | Self::Light2d)
    }
}

/// The course's global weights ka, kd, ks and kt.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Coefficients {
    pub ambient: f32,
    pub diffuse: f32,
    pub specular: f32,
    pub transparent: f32,
}

/// A thin-lens camera. `forward`, `right` and `up` are orthonormal.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    pub position: DVec3,
    pub forward: DVec3,
    pub right: DVec3,
    pub up: DVec3,
    /// The full vertical angle, between 0 and pi.
    pub height_angle: f64,
    /// The full height of an orthographic view. Its rays leave the plane through `position` along
    /// `forward`, and `height_angle` and the lens do not count.
    pub orthographic_height: Option<f64>,
    /// The lens radius; 0 is a pinhole.
    pub aperture: f64,
    /// The distance to the plane in focus; 0 where the scene gives none, which means a pinhole.
    pub focal_length: f64,
    /// How far the camera travels while the shutter is open.
    pub motion: DVec3,
}

/// A node of the scene graph. Children with no primitive or light below them are left out.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Group {
    /// From this group to its parent. It may be singular, as under a zero scale.
    pub transform: DAffine3,
    /// How far the group travels while the shutter is open, in its parent's space.
    pub motion: DVec3,
    /// Takes the place of `transform` in the frames of a sequence.
    pub animation: Option<Arc<GroupAnimation>>,
    pub lights: Vec<Light>,
    pub primitives: Vec<Primitive>,
    pub children: Vec<Child>,
}

/// What hangs under a group.
#[derive(Clone, Debug, PartialEq)]
pub enum Child {
    Group(Group),
    /// An index into [`Scene::templates`].
    Template(usize),
}

/// A light at its group's origin.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Light {
    pub colour: Vec3,
    pub kind: LightKind,
    pub falloff: Falloff,
}

/// How a point or spot light fades with distance, and towards a spot's rim.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Falloff {
    /// By the attenuation coefficients, never above 1, with a smoothstep over the penumbra.
    #[default]
    Course,
    /// As `KHR_lights_punctual` has it, whatever the coefficients: `clamp(1 - (d / range)^4) / d^2`
    /// in world units. A spot is weighted by the square of a ramp in the cosine, which is 0 at
    /// `angle` and 1 at `angle - penumbra`.
    InverseSquare { range: Option<f32> },
}

/// Directions are the way that light travels, and have unit length.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LightKind {
    Directional { direction: DVec3 },
    Point { attenuation: Vec3 },
    Spot { direction: DVec3, attenuation: Vec3, angle: f32, penumbra: f32 },
}

/// A shape with an index into [`Scene::materials`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Primitive {
    pub shape: Shape,
    pub material: usize,
}

/// The analytic shapes fill the cube from -0.5 to 0.5.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Cube,
    Sphere,
    Cylinder,
    Cone,
    /// An index into [`Scene::meshes`].
    Mesh(usize),
}

/// Indexed triangles, whose corners run anticlockwise seen from the front in the mesh's own space.
/// Each list of attributes has one entry per position, or none.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mesh {
    /// What `positions` are measured from. It is zero unless the mesh lies far from its own origin.
    pub origin: DVec3,
    pub positions: Vec<Vec3>,
    /// With v upwards.
    pub uvs: Vec<Vec2>,
    /// Read by maps of [`UvSet::Second`](crate::UvSet::Second). There are none without `uvs`.
    pub second_uvs: Vec<Vec2>,
    /// Of unit length. Without them, shading is flat.
    pub normals: Vec<Vec3>,
    /// A normal map's x, of unit length. Its y is `normal.cross(xyz) * w`, where w is 1 or -1.
    /// There are none without `normals`; x and y then follow the map's uv set over each triangle.
    pub tangents: Vec<Vec4>,
    /// Linear, from 0 to 1. They multiply the base colour and its alpha.
    pub colours: Vec<Vec4>,
    pub triangles: Vec<[u32; 3]>,
}

/// A surface as the file gives it, before the global coefficients.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Material {
    pub ambient: Vec3,
    pub diffuse: Vec3,
    pub specular: Vec3,
    pub reflective: Vec3,
    pub transparent: Vec3,
    pub shininess: f32,
    /// The index of refraction; 0 where the file gives none.
    pub ior: f32,
    /// The texture's share of the diffuse or base colour.
    pub blend: f32,
    /// The course's texture. A material has this or `maps.base_colour`, never both.
    pub texture: Option<TextureUse>,
    /// Radiance, from both sides.
    pub emissive: Vec3,
    /// Present where the file has `baseColor`, `metallic` or `roughness`.
    pub principled: Option<Principled>,
    /// The Abbe number of glass that disperses light.
    pub abbe: Option<f32>,
    /// A material with a base colour, metallic-roughness or normal map is `principled`.
    pub maps: Maps,
    pub alpha: Alpha,
    /// When off, the back of a triangle is not seen. Only glTF materials switch it off.
    pub double_sided: bool,
    /// Shows the base colour as it is, whatever the light.
    pub unlit: bool,
    /// Whether it is shaded by glTF's own formulas, on triangles that are wound as glTF demands.
    pub from_gltf: bool,
}

impl Material {
    /// Whether some rays pass through it, by its alpha.
    pub fn has_cut_outs(&self) -> bool {
        self.alpha != Alpha::Opaque
    }
}

impl Default for Material {
    /// White and matte, as a primitive with no keys is.
    fn default() -> Self {
        Self {
            ambient: Vec3::ZERO,
            diffuse: Vec3::ONE,
            specular: Vec3::ZERO,
            reflective: Vec3::ZERO,
            transparent: Vec3::ZERO,
            shininess: 0.0,
            ior: 0.0,
            blend: 0.0,
            texture: None,
            emissive: Vec3::ZERO,
            principled: None,
            abbe: None,
            maps: Maps::default(),
            alpha: Alpha::Opaque,
            double_sided: true,
            unlit: false,
            from_gltf: false,
        }
    }
}

/// A Disney-style surface. Every value lies between 0 and 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Principled {
    pub base_colour: Vec3,
    pub metallic: f32,
    pub roughness: f32,
}

/// An index into [`Scene::textures`], and how often it repeats along u and v.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TextureUse {
    pub index: usize,
    pub repeats: Vec2,
}

/// The colour of rays that leave the scene, by their height.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sky {
    pub zenith: Vec3,
    pub horizon: Vec3,
    pub ground: Vec3,
}

/// A uniform medium.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fog {
    /// Extinction per unit of length.
    pub density: f32,
    /// The share of extinction that scatters.
    pub albedo: Vec3,
    /// The Henyey-Greenstein mean cosine, strictly between -1 and 1.
    pub anisotropy: f32,
}
