//! Pictures in place of the render. All but the ideal picture are drawn here.

use aalab_render::{Extras, FootprintMap, Pass, Picture, Settings};
use aalab_scene::{ColourSpace, Scene};
use serde::{Deserialize, Serialize};

use super::legend::{self, Scale};
use crate::failure::{JobError, JobResult};
use crate::loaded_scene::LoadedScene;
use crate::picture_file::Format;
use crate::plugin_set::PluginSet;
use crate::truth::pixel_classes::{self, PixelClass, Pixels};

/// Twice the limit that graphics hardware has, and the top of the scale.
const MOST_ANISOTROPY: f32 = 32.0;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum View {
    MipLevel,
    Anisotropy,
    Rays,
    Ideal,
    BaseColour,
    Normal,
    BoardPixels,
}

impl View {
    pub fn name(self) -> &'static str {
        match self {
            Self::MipLevel => "mip-level",
            Self::Anisotropy => "anisotropy",
            Self::Rays => "rays",
            Self::Ideal => "ideal",
            Self::BaseColour => "base-colour",
            Self::Normal => "normal",
            Self::BoardPixels => "board-pixels",
        }
    }

    /// The picture, with a legend if it is a map, and a line about it.
    pub(super) fn draw(
        self,
        loaded: &LoadedScene,
        settings: &Settings,
        plugin_set: &PluginSet,
        format: Format,
    ) -> JobResult<(Picture, String)> {
        let pass = |pass| {
            let rendered = plugin_set.render(
                loaded,
                &Settings { pass, normals_only: false, ..*settings },
                Extras::default(),
            );
            rendered.map(|rendered| rendered.frame.picture)
        };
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
            Self::BaseColour => return Ok((pass(Pass::BaseColour)?, "the base colour".into())),
            Self::Normal if format == Format::Exr => {
                return Ok((pass(Pass::Normal)?, "shading normals".into()));
            }
            Self::Normal => {
                // Bytes hold no negative numbers. Half a level makes their truncation round.
                let mut picture = Picture { space: ColourSpace::Stored, ..pass(Pass::Normal)? };
                for value in picture.pixels.as_flattened_mut() {
                    *value = (*value + 1.0) / 2.0 + 0.5 / 255.0;
                }
                return Ok((picture, "shading normals, from -1 at black to 1 at white".into()));
            }
            Self::BoardPixels => {
                return Ok(aalab_worker::untimed(|| board_pixels(loaded, settings)));
            }
            Self::MipLevel => mip_levels(&loaded.scene, footprints()?),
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

/// One channel for the pixels of each kind of board, and a line about them.
fn board_pixels(loaded: &LoadedScene, settings: &Settings) -> (Picture, String) {
    let Settings { width, height, .. } = *settings;
    let classes = match settings.integrator.traces_paths() {
        true => vec![PixelClass::Other; width as usize * height as usize],
        false => pixel_classes::of(loaded, &crate::truth::settings_of(*settings)),
    };
    let mut pixels = vec![[0.0; 3]; classes.len()];
    let channels = [Pixels::Minified, Pixels::Magnified, Pixels::Unmagnified];
    for (channel, counted) in channels.into_iter().enumerate() {
        for (pixel, is_in) in pixels.iter_mut().zip(counted.flags(&classes)) {
            pixel[channel] = f32::from(is_in);
        }
    }
    let inside = classes.iter().filter(|class| **class != PixelClass::Border).count();
    let [red, green, blue] = [0, 1, 2].map(|channel| {
        100.0 * pixels.iter().filter(|pixel| pixel[channel] > 0.0).count() as f64 / inside as f64
    });
    let summary = format!(
        "{red:.1}% of the pixels count for filters (red), {green:.1}% for magnification (green) \
         and {blue:.1}% for samplers (blue)"
    );
    (Picture { width, height, space: ColourSpace::Stored, pixels }, summary)
}

/// Each pixel's level among those that the scene's textures have, and their scale.
pub(crate) fn mip_levels(scene: &Scene, map: FootprintMap) -> (Vec<Option<f32>>, Scale) {
    let sizes = scene.textures.iter().map(|texture| texture.size());
    let top = sizes.map(|(width, height)| width.max(height).ilog2()).max().unwrap_or(0);
    let clamp = |level: Option<f32>| Some(level?.clamp(0.0, top as f32));
    (map.level.into_iter().map(clamp).collect(), Scale::whole("mip level", top))
}
