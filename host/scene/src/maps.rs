//! The texture maps of a material, and its alpha. They mean what they mean in glTF 2.0.

use glam::Affine2;

/// Each map multiplies the material's own value.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Maps {
    pub base_colour: Option<Map>,
    /// Grey. An opaque material has none.
    pub alpha: Option<Map>,
    /// Roughness in green, and metalness in blue.
    pub metallic_roughness: Option<Map>,
    /// A texel `t` is the tangent-space normal `(2t - 1) * (strength, strength, 1)`, normalised.
    pub normal: Option<Map>,
    pub emissive: Option<Map>,
    /// A texel's red `r` lets `1 + strength * (r - 1)` of the indirect light through.
    pub occlusion: Option<Map>,
}

impl Maps {
    /// Every slot, in the order of the fields.
    pub fn slots(&self) -> [Option<Map>; 6] {
        let Self { base_colour, alpha, metallic_roughness, normal, emissive, occlusion } = *self;
        [base_colour, alpha, metallic_roughness, normal, emissive, occlusion]
    }

    pub fn is_empty(&self) -> bool {
        self.slots().iter().all(Option::is_none)
    }
}

/// One use of a texture.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Map {
    /// An index into [`Scene::textures`](crate::Scene::textures).
    pub texture: usize,
    pub uv_set: UvSet,
    /// From the surface's uv to the texture's, both with v upwards. It may be singular.
    pub transform: Affine2,
    /// Of a normal or occlusion map; 1 for the others.
    pub strength: f32,
}

/// Which of a mesh's texture coordinates a map reads. A mesh that is given a map has its set.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum UvSet {
    #[default]
    First,
    Second,
}

/// How much of a ray a surface stops. Its alpha is `factor` times the alpha map and vertex alpha.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Alpha {
    #[default]
    Opaque,
    /// All of it where alpha is at least `cutoff`, and none elsewhere.
    Mask { factor: f32, cutoff: f32 },
    /// The share that alpha gives.
    Blend { factor: f32 },
}

impl Alpha {
    /// The same for a surface with no alpha map or vertex alpha, and opaque if it stops every ray.
    pub(crate) fn if_uniform(self) -> Self {
        match self {
            Self::Mask { factor, cutoff } if factor >= cutoff => Self::Opaque,
            Self::Blend { factor: 1.0 } => Self::Opaque,
            _ => self,
        }
    }
}
