//! What the board of filters knows of a filter beyond its figures.

use serde::{Deserialize, Serialize};

/// One filter on the board's pixels of one scene.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FilterDetail {
    /// By the mip level of the footprint's longer side, in whole levels.
    pub by_level: Vec<ErrorBin>,
    /// By the ratio of the footprint's axes, in octaves.
    pub by_anisotropy: Vec<ErrorBin>,
    /// Empty for a filter that ignores footprints.
    pub by_mip_bias: Vec<AtMipBias>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ErrorBin {
    /// The least value in the bin.
    pub from: u32,
    pub pixels: u32,
    /// The RMS error of the unshifted picture.
    pub error: f32,
}

/// A filter's figures when every footprint is scaled by 2 to the power of `mip_bias`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct AtMipBias {
    pub mip_bias: f32,
    pub visible_error: f64,
    pub error: f64,
}

/// Where a filter stands, by one measure, when every filter has the one mip bias that serves it best.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct BestSharpness {
    pub mip_bias: f32,
    pub value: f64,
    pub rank: usize,
}

/// How much of a scene's cut-outs and highlights one filter keeps, with one centred ray a pixel.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct KeptMeans {
    pub scene: String,
    pub filter: String,
    /// The share of the picture that surfaces with alpha cover.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub coverage: Option<KeptMean>,
    /// The lamps' highlights in linear light, in a scene with normal maps.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub highlight: Option<KeptMean>,
}

/// A mean over the whole picture.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct KeptMean {
    pub mean: f64,
    pub truth: f64,
}
