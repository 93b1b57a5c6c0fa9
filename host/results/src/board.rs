//! The rankings of a run: one board for each question. `docs/ranking.md` states the method.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{BestSharpness, FilterDetail, PluginKind};

/// The question that a board answers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum BoardId {
    Filters,
    Magnification,
    EdgeSamplers,
    TextureSamplers,
    PathSamplers,
    LightSamplers,
    PixelKernels,
    Pairs,
    Motion,
}

/// What entries can be ranked by.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum RankBy {
    #[default]
    Visible,
    Rmse,
    Ssim,
    Flip,
}

impl RankBy {
    pub const ALL: [Self; 4] = [Self::Visible, Self::Rmse, Self::Ssim, Self::Flip];
}

/// What a board's errors are taken against.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Reference {
    Ideal,
    Truth,
}

/// What a board holds equal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Cost {
    Rays,
    Time,
}

/// One ranking. Every entry was measured on the same pixels of the same scenes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Board {
    pub id: BoardId,
    /// The count of the run that it belongs to. Filters and kernels stand the same at every count.
    pub spp: u32,
    pub reference: Reference,
    /// What `rank` and the order of `entries` follow.
    pub rank_by: RankBy,
    pub cost: Cost,
    /// What an entry may spend, in rays per pixel or seconds. Converged pictures and sequences have none.
    pub budget: Option<f64>,
    pub scenes: Vec<String>,
    /// Best first.
    pub entries: Vec<Entry>,
    /// Those that no count brings within the budget, best first. Their ranks are 0.
    pub over_budget: Vec<Entry>,
    pub unranked: Vec<Unranked>,
    /// The pairs again, within a budget of time. Times from several machines give none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub equal_time: Option<Box<Board>>,
}

/// What a board ranks: one plugin, or several together.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Method {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sampler: Option<String>,
    /// A pair has none if no scene has a texture.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub filter: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kernel: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub post: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub temporal: Option<String>,
}

impl Method {
    /// In the order in which they run.
    pub fn plugins(&self) -> impl Iterator<Item = (PluginKind, &str)> {
        use PluginKind::*;
        let names = [&self.sampler, &self.filter, &self.kernel, &self.temporal, &self.post];
        let slots = [Sampler, Filter, Kernel, Temporal, Post].into_iter().zip(names);
        slots.filter_map(|(kind, name)| Some((kind, name.as_deref()?)))
    }
}

impl fmt::Display for Method {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(&self.plugins().map(|(_, name)| name).collect::<Vec<_>>().join(" + "))
    }
}

/// One method on a board. Its figures are geometric means over the scenes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub name: String,
    #[serde(flatten)]
    pub method: Method,
    /// From 1. Tied entries share the rank of the first of them.
    pub rank: usize,
    pub tied: bool,
    #[serde(flatten)]
    pub figures: Figures,
    /// Its place by each measure that the board has.
    pub places: BTreeMap<RankBy, Place>,
    pub rays_per_pixel: f64,
    pub render_s: f64,
    /// Whether, on some scene, its figures lie between those of two counts.
    pub interpolated: bool,
    /// Whether one of its plugins has the verdict `fail`.
    pub failed: bool,
    /// Whether no other entry has both less blur, and less aliasing and noise or, in motion, less flicker.
    pub on_front: bool,
    /// On the board of filters, by the two measures that are errors.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub best_sharpness: BTreeMap<RankBy, BestSharpness>,
    /// In the order of the board's scenes.
    pub scenes: Vec<EntryOnScene>,
}

/// Where an entry stands by one measure.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Place {
    pub value: f64,
    pub rank: usize,
    pub tied: bool,
    /// Half the 95% interval of the logarithm of its error over the leader's.
    pub margin: f64,
}

/// How far pictures are from a reference, in display values from 0 to 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Figures {
    /// `error`, weighted by the eye's contrast sensitivity. Release 0.1.0 did not measure it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub visible_error: Option<f64>,
    /// The RMS error before quantising.
    pub error: f64,
    pub ssim: f64,
    pub flip: f64,
    #[serde(flatten)]
    pub split: Option<Split>,
    #[serde(flatten)]
    pub in_motion: Option<InMotion>,
}

impl Figures {
    pub fn get(&self, rank_by: RankBy) -> Option<f64> {
        match rank_by {
            RankBy::Visible => self.visible_error,
            RankBy::Rmse => Some(self.error),
            RankBy::Ssim => Some(self.ssim),
            RankBy::Flip => Some(self.flip),
        }
    }
}

/// What only a sequence has, in display values from 0 to 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct InMotion {
    /// The RMS change from frame to frame that the reference does not have, as the eye weighs it.
    pub flicker: f64,
    /// The RMS error that is the scene as it was in earlier frames, as the eye weighs it.
    pub ghosting: f64,
}

/// The parts of an error. Their squares add up to its square.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Split {
    /// What stays the same under every shift and seed.
    pub blur: f64,
    /// What changes with the shift of the pixel grid.
    pub aliasing: f64,
    /// What changes with the seed alone.
    pub noise: f64,
}

impl Split {
    /// The split of `error` whose squares are in the proportions of `squares`.
    pub fn of(error: f64, squares: [f64; 3]) -> Self {
        let total = squares.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        let [blur, aliasing, noise] = squares.map(|square| error * (square / total).sqrt());
        Self { blur, aliasing, noise }
    }

    pub fn squares(&self) -> [f64; 3] {
        [self.blur, self.aliasing, self.noise].map(|part| part * part)
    }
}

/// One method on one scene.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct EntryOnScene {
    #[serde(flatten)]
    pub figures: Figures,
    /// The count that was asked of the sampler. It is lowered or raised to meet a budget of rays.
    pub spp: u32,
    pub rays_per_pixel: f64,
    pub render_s: f64,
    /// The unshifted render. A pair whose count was lowered has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub image: Option<String>,
    /// From [`crate::images::error_tiles`], on the board's pixels. A pair's cell has its own.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub error_tiles: String,
    /// Renders `image` alone; quoted for a shell. A pair's cell has its own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub command: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub filter_detail: Option<FilterDetail>,
}

/// A method that lacks a scene. A mean over the others would flatter or wrong it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Unranked {
    pub name: String,
    #[serde(flatten)]
    pub method: Method,
    pub reason: String,
}
