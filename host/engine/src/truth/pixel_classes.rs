//! What each pixel of a scene shows, which decides the boards that it counts for.

use aalab_render::Settings;
use aalab_results::MOSTLY_MAGNIFIED;
use aalab_scene::Integrator;
use aalab_worker::Job;
use serde::{Deserialize, Serialize};

use super::unfilterable;
use crate::failure::JobResult;
use crate::loaded_scene::{LoadedScene, SceneSource};

/// Pixels this near the frame count for nothing: a shift brings in scene that no reference holds.
const BORDER: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PixelClass {
    Border,
    /// Wholly inside one surface, with more than one texel to the pixel.
    Minified,
    /// Wholly inside one surface, with a magnified pattern.
    MagnifiedPattern,
    /// Magnified, but at an edge or from an image file. No function lies behind a file's texels, so
    /// its references interpolate them and would favour the filter that does the same.
    OtherMagnified,
    Other,
}

impl PixelClass {
    pub const ALL: [Self; 5] =
        [Self::Border, Self::Minified, Self::MagnifiedPattern, Self::OtherMagnified, Self::Other];

    pub fn is_magnified(self) -> bool {
        matches!(self, Self::MagnifiedPattern | Self::OtherMagnified)
    }
}

/// The pixels that a board counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Pixels {
    All,
    Minified,
    Magnified,
    /// All but the magnified ones, where what the texels lose is the same for every sampler.
    Unmagnified,
    /// The same, or all in a scene that is mostly magnified.
    OfPairs,
}

impl Pixels {
    /// Whether each pixel is one of these.
    pub fn flags(self, classes: &[PixelClass]) -> impl Iterator<Item = bool> {
        let is_close_up = self == Self::OfPairs && Shares::of(classes).magnified > MOSTLY_MAGNIFIED;
        classes.iter().map(move |&class| match self {
            _ if class == PixelClass::Border => false,
            Self::All => true,
            Self::Minified => class == PixelClass::Minified,
            Self::Magnified => class == PixelClass::MagnifiedPattern,
            Self::Unmagnified | Self::OfPairs => is_close_up || !class.is_magnified(),
        })
    }
}

/// Shares of the pixels inside the border.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Shares {
    pub minified: f64,
    pub magnified_pattern: f64,
    pub magnified: f64,
}

impl Shares {
    pub fn of(classes: &[PixelClass]) -> Self {
        let count = |is_in: fn(PixelClass) -> bool| {
            classes.iter().filter(|class| is_in(**class)).count() as f64
        };
        let all = count(|class| class != PixelClass::Border);
        Self {
            minified: count(|class| class == PixelClass::Minified) / all,
            magnified_pattern: count(|class| class == PixelClass::MagnifiedPattern) / all,
            magnified: count(PixelClass::is_magnified) / all,
        }
    }
}

/// Finds the shares of a scene that a shard has no cell of, and so no ideal picture.
#[derive(Serialize, Deserialize)]
pub struct ClassifyPixels(pub SceneSource, pub Settings);

impl Job for ClassifyPixels {
    type Output = JobResult<Shares>;

    fn run(self) -> Self::Output {
        Ok(Shares::of(&of(&*LoadedScene::open(&self.0)?, &super::settings_of(self.1))))
    }
}

/// The pixels at each end of a side that count for nothing.
pub fn border(side: usize) -> usize {
    BORDER.min(side / 8)
}

pub fn of(loaded: &LoadedScene, settings: &Settings) -> Vec<PixelClass> {
    let LoadedScene { scene, world } = loaded;
    let (width, height) = (settings.width as usize, settings.height as usize);
    let footprints = aalab_render::footprint_map(world, &scene.camera, settings, 1);
    let [edges, clipped] = match (scene.textures.is_empty(), settings.integrator) {
        (true, _) => Default::default(),
        (_, Integrator::Whitted) => {
            [unfilterable::edges(loaded, settings), unfilterable::clipped(loaded, settings)]
        }
        _ => [unfilterable::edges(loaded, settings), vec![false; width * height]],
    };
    let class = |pixel: usize| {
        let (x, y) = (pixel % width, pixel / width);
        let is_framed = |place: usize, side: usize| place.min(side - 1 - place) >= border(side);
        if !is_framed(x, width) || !is_framed(y, height) {
            return PixelClass::Border;
        }
        let Some((level, texture)) = footprints.level[pixel].zip(footprints.texture[pixel]) else {
            return PixelClass::Other;
        };
        // One more pixel around each edge covers the shifts, and the ideal picture's first lobe.
        let around = |place: usize, side: usize| place.saturating_sub(1)..(place + 2).min(side);
        let mut near = around(y, height).flat_map(|y| around(x, width).map(move |x| y * width + x));
        let is_inside = near.all(|near| !edges[near] && footprints.texture[near] == Some(texture));
        match (level > 0.0, is_inside && !clipped[pixel]) {
            (true, true) => PixelClass::Minified,
            (true, false) => PixelClass::Other,
            (false, true) if scene.textures[texture].pattern().is_some() => {
                PixelClass::MagnifiedPattern
            }
            (false, _) => PixelClass::OtherMagnified,
        }
    };
    (0..width * height).map(class).collect()
}
