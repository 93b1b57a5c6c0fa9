//! What a user changes in how a scene is read and rendered.

use std::path::{Path, PathBuf};

use aalab_render::{Footprints, Lights, Settings, ShadowMapping};
use aalab_scene::{Integrator, limits};
use anyhow::{Result, ensure};

use crate::loaded_scene::{SceneFacts, SceneSource};

/// The default resolution in a scene with cut-outs, whose shadows have many times the outline.
const CUT_OUT_SHADOW_RESOLUTION: u32 = 2048;

/// The fields of a [`ShadowMapping`] that were given.
#[derive(Clone, Copy, Debug, Default)]
pub struct ShadowMapOverrides {
    pub resolution: Option<u32>,
    pub bias: Option<f32>,
    pub jitter: Option<f32>,
}

/// The default changes nothing.
#[derive(Clone, Debug, Default)]
pub struct Overrides {
    pub pixel_kernel: Option<String>,
    pub integrator: Option<Integrator>,
    pub depth: Option<u32>,
    pub no_shadows: bool,
    pub shadow_maps: Option<ShadowMapOverrides>,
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

    /// `settings` and `facts` are those of the scene at `path`.
    pub(crate) fn apply(
        &self,
        settings: Settings,
        facts: &SceneFacts,
        path: &Path,
    ) -> Result<Settings> {
        let settings = Settings {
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
        };
        Ok(Settings { shadow_maps: self.shadow_maps_for(&settings, facts, path)?, ..settings })
    }

    fn shadow_maps_for(
        &self,
        settings: &Settings,
        facts: &SceneFacts,
        path: &Path,
    ) -> Result<Option<ShadowMapping>> {
        let Some(given) = self.shadow_maps else { return Ok(None) };
        let (scene, lamps) = (path.display(), facts.lamps as u64);
        let causes = [
            (settings.is_light_2d(), "light-2d follows the light itself"),
            (lamps == 0, "it has no directional, point or spot light"),
            (!settings.shadows, "its config switches shadows off"),
        ];
        if let Some((_, cause)) = causes.iter().find(|(applies, _)| *applies) {
            log::warn!("{scene} gets no shadow map, as {cause}");
            return Ok(None);
        }
        let (usual, most) =
            (ShadowMapping::default(), (limits::SHADOW_TEXELS / lamps).isqrt() as u32);
        let suited =
            if facts.has_alpha_maps { CUT_OUT_SHADOW_RESOLUTION } else { usual.resolution };
        let resolution = given.resolution.unwrap_or(suited.min(most).max(usual.resolution));
        ensure!(
            resolution <= most,
            "{scene}: shadow maps for {lamps} lamps are past the limit of {} texels; give \
             --shadow-resolution {most} or less",
            limits::SHADOW_TEXELS,
        );
        let (bias, jitter) =
            (given.bias.unwrap_or(usual.bias), given.jitter.unwrap_or(usual.jitter));
        Ok(Some(ShadowMapping { resolution, bias, jitter }))
    }

    /// The kernel to load. The film is a box already, so that one needs no plugin.
    pub(crate) fn kernel(&self) -> Option<&str> {
        self.pixel_kernel.as_deref().filter(|text| !text.trim().eq_ignore_ascii_case("box"))
    }
}
