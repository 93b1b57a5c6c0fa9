//! What a config asks for, which is all that decides how its image is judged.

use aalab_render::{Settings, ShapeKind};
use aalab_results::PluginKind;
use aalab_scene::{Config, Scene};
use serde::{Deserialize, Serialize};

use crate::model::{Pattern, Sampling};

/// A piece of work that a rubric can give points for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Technique {
    Grid,
    Random,
    Stratified,
    Bilinear,
    Downsampling,
    MipGeneration,
    MipLevel,
    Trilinear,
    Camera,
    Transforms,
    Cube,
    Sphere,
    Cylinder,
    Cone,
    Mesh,
    Ambient,
    Diffuse,
    Specular,
    DirectionalLights,
    PointLights,
    SpotLights,
    Attenuation,
    Shadows,
    Reflection,
    Refraction,
    TextureMapping,
}

impl Technique {
    /// Each technique, by its name in a rubric.
    pub const NAMES: [(&str, Self); 26] = [
        ("grid", Self::Grid),
        ("random", Self::Random),
        ("stratified", Self::Stratified),
        ("bilinear", Self::Bilinear),
        ("downsampling", Self::Downsampling),
        ("mip-generation", Self::MipGeneration),
        ("mip-level", Self::MipLevel),
        ("trilinear", Self::Trilinear),
        ("camera", Self::Camera),
        ("transforms", Self::Transforms),
        ("cube", Self::Cube),
        ("sphere", Self::Sphere),
        ("cylinder", Self::Cylinder),
        ("cone", Self::Cone),
        ("mesh", Self::Mesh),
        ("ambient", Self::Ambient),
        ("diffuse", Self::Diffuse),
        ("specular", Self::Specular),
        ("directional-lights", Self::DirectionalLights),
        ("point-lights", Self::PointLights),
        ("spot-lights", Self::SpotLights),
        ("attenuation", Self::Attenuation),
        ("shadows", Self::Shadows),
        ("reflection", Self::Reflection),
        ("refraction", Self::Refraction),
        ("texture-mapping", Self::TextureMapping),
    ];
    pub const MIPMAPPING: [Self; 3] = [Self::Downsampling, Self::MipGeneration, Self::MipLevel];

    pub fn all() -> impl Iterator<Item = Self> {
        Self::NAMES.into_iter().map(|(_, technique)| technique)
    }

    pub(crate) fn of_shape(shape: ShapeKind) -> Self {
        match shape {
            ShapeKind::Cube => Self::Cube,
            ShapeKind::Sphere => Self::Sphere,
            ShapeKind::Cylinder => Self::Cylinder,
            ShapeKind::Cone => Self::Cone,
            ShapeKind::Mesh => Self::Mesh,
        }
    }

    /// Whether it is a sampler or part of a texture filter, as opposed to geometry or shading.
    pub(crate) fn is_antialiasing(self) -> bool {
        self as u8 <= Self::Trilinear as u8
    }
}

/// The texture filter of a case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Filtering {
    Untextured,
    Nearest,
    MipNearest,
    Bilinear,
    MipBilinear,
    Trilinear,
}

impl Filtering {
    pub fn has_mips(self) -> bool {
        matches!(self, Self::MipNearest | Self::MipBilinear | Self::Trilinear)
    }

    pub fn techniques(self) -> Vec<Technique> {
        match self {
            Self::Untextured | Self::Nearest => Vec::new(),
            Self::Bilinear => vec![Technique::Bilinear],
            Self::MipNearest | Self::MipBilinear => Technique::MIPMAPPING.into(),
            Self::Trilinear => [&Technique::MIPMAPPING[..], &[Technique::Trilinear]].concat(),
        }
    }
}

/// The settings, sampler and texture filter of one image.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Case {
    pub settings: Settings,
    pub sampling: Sampling,
    pub filtering: Filtering,
}

impl Case {
    /// Reads a config. The error says why its image has no one right answer.
    pub fn from_config(config: &Config, scene: &Scene, size: (u32, u32)) -> Result<Self, String> {
        let unknown = |name: &str| format!("the grader has no model of `{name}`");
        if config.post_process {
            return Err(unknown("post-process"));
        }
        if config.depth_of_field && scene.camera.aperture > 0.0 {
            return Err(unknown("depthoffield"));
        }
        if scene.integrator != aalab_scene::Integrator::Whitted {
            return Err(unknown("integrator"));
        }
        let pattern = match config.sampler() {
            "grid" => Pattern::Grid,
            "random" => Pattern::Random,
            "stratified" => Pattern::Stratified,
            other => return Err(unknown(other)),
        };
        let filtering = match (config.texture_filter.as_str(), config.mipmapping) {
            _ if scene.textures.is_empty() || config.only_render_normals => Filtering::Untextured,
            ("nearest", false) => Filtering::Nearest,
            ("nearest", true) => Filtering::MipNearest,
            ("bilinear", false) => Filtering::Bilinear,
            ("bilinear", true) | ("mip-bilinear", _) => Filtering::MipBilinear,
            ("trilinear", _) => Filtering::Trilinear,
            (other, _) => return Err(unknown(other)),
        };
        let settings = Settings::for_scene(scene, size.0, size.1).configured(config);
        Ok(Self { settings, sampling: Sampling::new(pattern, config.spp()), filtering })
    }

    pub fn size(&self) -> (u32, u32) {
        (self.settings.width, self.settings.height)
    }

    /// The camera rays of the whole image.
    pub fn rays(&self) -> u64 {
        u64::from(self.settings.width)
            * u64::from(self.settings.height)
            * u64::from(self.sampling.count)
    }

    /// The sampler that the case puts to the test, if it has more than the one centre ray.
    pub fn sampler(&self) -> Option<Technique> {
        match self.sampling.pattern {
            Pattern::Grid if self.sampling.count == 1 => None,
            Pattern::Grid => Some(Technique::Grid),
            Pattern::Random => Some(Technique::Random),
            Pattern::Stratified => Some(Technique::Stratified),
        }
    }

    /// The antialiasing techniques that a right image is evidence of. Supersampling hides plain
    /// interpolation.
    pub fn shows(&self) -> Vec<Technique> {
        let mut techniques = self.filtering.techniques();
        if let Some(sampler) = self.sampler() {
            techniques.retain(|technique| *technique != Technique::Bilinear);
            techniques.push(sampler);
        }
        techniques
    }

    /// Those of [`Self::shows`] that are the work of a plugin of this kind.
    pub fn shows_of(&self, kind: PluginKind) -> Vec<Technique> {
        let mut techniques = self.shows();
        techniques
            .retain(|shown| (Some(*shown) == self.sampler()) == (kind == PluginKind::Sampler));
        techniques
    }

    pub fn is_textured(&self) -> bool {
        self.filtering != Filtering::Untextured
    }

    /// Whether a plugin that claims `technique` is what this case asks for and shows.
    pub fn tests_claim(&self, technique: &str) -> bool {
        match technique {
            "grid" => self.sampler() == Some(Technique::Grid),
            "random" => self.sampler() == Some(Technique::Random),
            "stratified" => self.sampler() == Some(Technique::Stratified),
            "nearest" => self.filtering == Filtering::Nearest && self.sampler().is_none(),
            "bilinear" => self.filtering == Filtering::Bilinear && self.sampler().is_none(),
            "mip-bilinear" => self.filtering == Filtering::MipBilinear,
            "trilinear" => self.filtering == Filtering::Trilinear,
            _ => false,
        }
    }
}
