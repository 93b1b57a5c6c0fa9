//! What a user changes in how a scene is read and rendered.

use std::path::PathBuf;

use aalab_render::{Footprints, Lights, Settings};
use aalab_scene::Integrator;

use crate::loaded_scene::SceneSource;

/// The default changes nothing.
#[derive(Clone, Debug, Default)]
pub struct Overrides {
    pub pixel_kernel: Option<String>,
    pub integrator: Option<Integrator>,
    pub depth: Option<u32>,
    pub no_shadows: bool,
    pub no_textures: bool,
    pub lights: Option<Lights>,
    pub footprints: Option<Footprints>,
    pub mip_bias: Option<f32>,
    pub pixel_footprints: bool,
    pub depth_of_field: bool,
    pub seed: Option<u64>,
    pub ignore_unknown: bool,
}

impl Overrides {
    pub(crate) fn source(&self, path: PathBuf) -> SceneSource {
        SceneSource {
            textures: !self.no_textures,
            ignore_unknown: self.ignore_unknown,
            ..SceneSource::new(path)
        }
    }

    pub(crate) fn apply(&self, settings: Settings) -> Settings {
        Settings {
            integrator: self.integrator.unwrap_or(settings.integrator),
            lights: self.lights.unwrap_or(settings.lights),
            footprints: self.footprints.unwrap_or(settings.footprints),
            mip_bias: self.mip_bias.unwrap_or(settings.mip_bias),
            pixel_footprints: settings.pixel_footprints || self.pixel_footprints,
            depth: self.depth.unwrap_or(settings.depth),
            shadows: settings.shadows && !self.no_shadows,
            depth_of_field: settings.depth_of_field || self.depth_of_field,
            seed: self.seed.unwrap_or(settings.seed),
            ..settings
        }
    }

    /// The kernel to load. The film is a box already, so that one needs no plugin.
    pub(crate) fn kernel(&self) -> Option<&str> {
        self.pixel_kernel.as_deref().filter(|text| !text.trim().eq_ignore_ascii_case("box"))
    }
}
