//! One scene rendered with one sampler, texture filter and sample count.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Accuracy, Figures, Method, PluginKind, Verdict};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    #[default]
    Ok,
    /// A plugin declined the work, which is no fault.
    Unsupported,
    /// A plugin broke its contract.
    Invalid,
    Crashed,
    Timeout,
}

impl Status {
    /// Whether a plugin misbehaved.
    pub fn is_fault(self) -> bool {
        !matches!(self, Self::Ok | Self::Unsupported)
    }

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Ok => "ok",
            Self::Unsupported => "unsupported",
            Self::Invalid => "invalid",
            Self::Crashed => "crashed",
            Self::Timeout => "timeout",
        }
    }
}

/// What tells the cells of a run apart. Plugins are named as in [`crate::Plugin::name`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct CellKey {
    pub scene: String,
    pub sampler: String,
    pub filter: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub post: Option<String>,
    /// The requested samples per pixel.
    pub spp: u32,
}

impl CellKey {
    /// Its plugins, as the board of pairs names them.
    pub fn method(&self) -> Method {
        let (sampler, filter) = (Some(self.sampler.clone()), Some(self.filter.clone()));
        Method { sampler, filter, post: self.post.clone(), ..Method::default() }
    }

    /// The cell's plugins, each with its place in the render.
    pub fn plugins(&self) -> impl Iterator<Item = (PluginKind, &str)> {
        let post = self.post.as_deref().map(|post| (PluginKind::Post, post));
        [(PluginKind::Sampler, &*self.sampler), (PluginKind::Filter, &*self.filter)]
            .into_iter()
            .chain(post)
    }
}

impl fmt::Display for CellKey {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.scene)?;
        self.plugins().try_for_each(|(_, name)| write!(formatter, ", {name}"))?;
        write!(formatter, ", {} spp", self.spp)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Cell {
    #[serde(flatten)]
    pub key: CellKey,
    pub status: Status,
    pub verdict: Verdict,
    /// Present exactly when the status is `ok`.
    #[serde(flatten)]
    pub measured: Option<Measured>,
    /// Why the status is not `ok`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// The name of the plugin that was shown to be at fault.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub blamed: Option<String>,
    /// What the plugins printed, capped.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub log: Option<String>,
    /// Renders this cell alone; quoted for a shell.
    pub command: String,
}

/// The figures and images of a cell. Images and the metrics on them are those of the first seed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Measured {
    /// The count that the sampler said it would use.
    pub real_spp: u32,
    /// Camera rays really traced, over pixels.
    pub rays_per_pixel: f64,
    /// The CPU seconds of one render alone: the sum of `time` without `prepare_s`.
    pub render_s: f64,
    pub time: TimeSplit,
    /// What the prepared texture filter holds.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub memory_bytes: Option<u64>,
    /// The [`crate::Machine::id`] on which the times were taken.
    pub machine: String,
    /// Whether the sampler's own weights took the place of the pixel kernel.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub own_weights: bool,

    #[serde(flatten)]
    pub scores: Scores,

    /// The error before quantising, over all pixels and seeds.
    pub accuracy: Accuracy,
    /// The same on minified pixels, if there are any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub minified: Option<Accuracy>,
    /// Against the ideal picture, on the pixels of the board of pairs. A path-traced scene has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub against_ideal: Option<Figures>,

    pub image: String,
    pub diff: String,
    pub truth: String,
    /// A script of its pixel values, which only release 0.1.0 wrote.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub pixels: String,
    /// The result of [`crate::images::error_tiles`].
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub error_tiles: String,
    /// For samplers that spend rays unevenly.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ray_map: Option<RayMap>,
}

/// How far one 8-bit image is from another. [`crate::METRICS`] describes each field.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Scores {
    pub ssim: f64,
    /// `None` for identical images.
    pub psnr: Option<f64>,
    pub rmse: f64,
    pub flip: f64,
    pub max_error: f64,
    pub within2: f64,
    pub image_compare: f64,
}

/// CPU seconds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TimeSplit {
    pub sampler_s: f64,
    pub tracing_s: f64,
    pub filter_s: f64,
    pub post_s: f64,
    /// Spent once before rendering, on pyramids and tables.
    pub prepare_s: f64,
}

/// A picture of the rays spent on each pixel, from [`crate::images::ray_map_png`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RayMap {
    pub image: String,
    /// The count at the top of its linear scale.
    pub max: f32,
}
