//! Pictures in place of the render. Those of mip level, anisotropy and rays per pixel are drawn here.

use aalab_render::{Extras, Picture, Settings};
use serde::{Deserialize, Serialize};

use super::legend::{self, Scale};
use crate::failure::{JobError, JobResult};
use crate::loaded_scene::LoadedScene;
use crate::plugin_set::PluginSet;

/// Twice the limit that graphics hardware has, and the top of the scale.
const MOST_ANISOTROPY: f32 = 32.0;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum View {
    MipLevel,
    Anisotropy,
    Rays,
    Ideal,
}

impl View {
    pub fn name(self) -> &'static str {
        match self {
            Self::MipLevel => "mip-level",
            Self::Anisotropy => "anisotropy",
            Self::Rays => "rays",
            Self::Ideal => "ideal",
        }
    }

    /// The map with its legend, and a line on the range of its values.
    pub(super) fn draw(
        self,
        loaded: &LoadedScene,
        settings: &Settings,
        plugin_set: &PluginSet,
    ) -> JobResult<(Picture, String)> {
        let footprints = || {
            let ((), facts) = plugin_set.with_methods(loaded, settings, |_| Ok(()))?;
            let map = || {
                aalab_render::footprint_map(
                    &loaded.world,
                    &loaded.scene.camera,
                    settings,
                    facts.shading_spp,
                )
            };
            Ok::<_, JobError>(aalab_worker::untimed(map))
        };
        let (values, scale): (Vec<_>, _) = match self {
            Self::Ideal => unreachable!("it needs no plugin, and has a job of its own"),
            Self::MipLevel => {
                let sizes = loaded.scene.textures.iter().map(|texture| texture.size());
                let top = sizes.map(|(width, height)| width.max(height).ilog2()).max().unwrap_or(0);
                let clamp = |level: Option<f32>| Some(level?.clamp(0.0, top as f32));
                (
                    footprints()?.level.into_iter().map(clamp).collect(),
                    Scale::whole("mip level", top),
                )
            }
            Self::Anisotropy => {
                let map = footprints()?;
                let ratios =
                    map.level.iter().zip(map.anisotropy).map(|(level, ratio)| level.map(|_| ratio));
                (ratios.collect(), Scale::doubling("anisotropy", MOST_ANISOTROPY))
            }
            Self::Rays => {
                let extras = Extras { ray_counts: true, ..Extras::default() };
                let counts = plugin_set
                    .render(loaded, settings, extras)?
                    .frame
                    .ray_counts
                    .unwrap_or_default();
                let top = counts.iter().copied().fold(1.0, f32::max).ceil() as u32;
                (counts.into_iter().map(Some).collect(), Scale::whole("rays per pixel", top))
            }
        };
        let present = || values.iter().flatten().copied();
        let summary = match present().reduce(f32::min).zip(present().reduce(f32::max)) {
            Some((least, most)) => format!("{} from {least:.2} to {most:.2}", scale.title),
            None => "no pixel shows a texture".into(),
        };
        Ok((aalab_worker::untimed(|| legend::draw(settings.width, &values, &scale)), summary))
    }
}
