//! What to render, apart from the scene and the plugins.

use aalab_scene::{ColourSpace, Config, Integrator, Scene};
use serde::{Deserialize, Serialize};

/// The switches of one render.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    pub width: u32,
    pub height: u32,
    pub integrator: Integrator,
    /// Bounces after the eye ray.
    pub depth: u32,
    pub shadows: bool,
    pub reflection: bool,
    pub refraction: bool,
    pub depth_of_field: bool,
    pub lights: Lights,
    /// Shows each normal as a colour, in place of shading.
    pub normals_only: bool,
    pub footprints: Footprints,
    /// Seeds the dimensions that the sampler does not serve.
    pub seed: u64,
    /// This and the fields below are left out at their defaults, since stored truths and baselines
    /// go by the hash of the rest.
    #[serde(default, skip_serializing_if = "Shift::is_none")]
    pub shift: Shift,
    /// Footprints are scaled by two to this power.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub mip_bias: f32,
    /// Gives each sample the footprint of a whole pixel, whatever the count.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub pixel_footprints: bool,
    /// Takes every sample at mid-shutter, so that nothing is blurred by its motion.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub instantaneous: bool,
    #[serde(default, skip_serializing_if = "Pass::is_light")]
    pub pass: Pass,
    /// If present, the lamps' shadows are read from maps.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shadow_maps: Option<ShadowMapping>,
}

/// How shadow maps are made and read.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ShadowMapping {
    /// Texels across a map. With none, the lamps cast no shadows.
    pub resolution: u32,
    /// As a multiple of the least that keeps a plane from shadowing itself.
    pub bias: f32,
    /// The radius of the disc that reads are spread over, in texels.
    pub jitter: f32,
}

impl Default for ShadowMapping {
    fn default() -> Self {
        // A disc one texel wide hides the texels, much as a GPU's bilinear comparison does.
        Self { resolution: 1024, bias: 1.0, jitter: 0.5 }
    }
}

/// What a render's pixels hold. All but the first are linear, and the same under every integrator.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Pass {
    /// The picture.
    #[default]
    Light,
    /// Unlit, and after alpha. A miss is 0.
    BaseColour,
    /// The shading normal in the world, of the first surface that is at least half opaque.
    Normal,
    /// The share that surfaces with alpha cover, as a grey.
    Coverage,
    /// The specular term of the lamps' direct light, after shadows.
    Highlights,
}

impl Pass {
    fn is_light(&self) -> bool {
        *self == Self::Light
    }
}

fn is_zero(number: &f32) -> bool {
    *number == 0.0
}

/// How far the pixel grid is moved over the scene, in pixels, right and down.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Shift(pub [f32; 2]);

impl Shift {
    fn is_none(&self) -> bool {
        *self == Self::default()
    }
}

/// Which of the scene's lights shine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Lights {
    All,
    Directional,
}

/// How the extent of a sample on a texture is found.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Footprints {
    Differentials,
    Cones,
}

impl Settings {
    /// The settings of a scene that comes with no config.
    pub fn for_scene(scene: &Scene, width: u32, height: u32) -> Self {
        Self {
            width,
            height,
            integrator: scene.integrator,
            depth: scene.depth.unwrap_or(match scene.integrator {
                // Each lens takes two.
                Integrator::Light2d => 16,
                _ => 4,
            }),
            shadows: true,
            reflection: true,
            refraction: true,
            // The course's scenes may carry a lens that only a config switches on.
            depth_of_field: scene.integrator != Integrator::Whitted,
            lights: Lights::All,
            normals_only: false,
            footprints: Footprints::Differentials,
            seed: 0,
            shift: Shift::default(),
            mip_bias: 0.0,
            pixel_footprints: false,
            instantaneous: false,
            pass: Pass::Light,
            shadow_maps: None,
        }
    }

    /// These settings with a config's switches. Its size is left to the caller.
    pub fn configured(self, config: &Config) -> Self {
        Self {
            depth: config.maximum_recursive_depth,
            shadows: config.shadows,
            reflection: config.reflect,
            refraction: config.refract,
            depth_of_field: config.depth_of_field,
            normals_only: config.only_render_normals,
            ..self
        }
    }

    /// The side of a sample's footprint in pixels, as a formula.
    pub fn footprint_rule(&self) -> String {
        let side = if self.mip_bias == 0.0 { "1".into() } else { format!("2^{}", self.mip_bias) };
        if self.pixel_footprints { side } else { side + "/sqrt(spp)" }
    }

    /// Whether paths leave the lights, and no ray leaves the camera.
    pub fn is_light_2d(&self) -> bool {
        self.integrator_of_pass() == Integrator::Light2d && !self.normals_only
    }

    /// The columns and rows of pixels that the sampler is asked for, apart from a kernel's margin.
    ///
    /// A path of light crosses hundreds of pixels, and costs as much as many camera rays. Its columns
    /// are all kept, since a gap between neighbouring rays shows sooner than one between wavelengths.
    pub fn sampled_pixels(&self) -> [u32; 2] {
        const PIXELS_PER_PATH: u32 = 64;
        [self.width, self.height.div_ceil(if self.is_light_2d() { PIXELS_PER_PATH } else { 1 })]
    }

    /// The integrator that renders the pass.
    pub(crate) fn integrator_of_pass(&self) -> Integrator {
        if self.pass.is_light() { self.integrator } else { Integrator::Direct }
    }

    /// The space in which textures are filtered and frames are kept.
    pub fn colour_space(&self) -> ColourSpace {
        match self.integrator_of_pass() {
            Integrator::Whitted => ColourSpace::Stored,
            Integrator::Path | Integrator::Direct | Integrator::Light2d => ColourSpace::Linear,
        }
    }
}
