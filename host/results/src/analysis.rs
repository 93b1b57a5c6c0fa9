//! What a sampler or texture filter does on its own, apart from any scene.

use serde::{Deserialize, Serialize};

/// Values on a square centred on the origin, row 0 on top. Keep to a few significant digits.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Field {
    /// `values` holds `side * side` numbers.
    pub side: u32,
    /// The distance from the centre to an edge.
    pub extent: f32,
    pub values: Vec<f32>,
}

/// A labelled line through `[x, y]` points.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Curve {
    pub label: String,
    pub points: Vec<[f64; 2]>,
}

/// Parts that do not apply, such as the spectrum of an adaptive scheme, stay empty.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SamplerAnalysis {
    pub patterns: Vec<Pattern>,
    pub spectrum: Option<Spectrum>,
    /// `[samples, L2-star discrepancy]`, averaged over pixels.
    pub discrepancy: Vec<[f64; 2]>,
    pub convergence: Vec<Convergence>,
    /// Anything that a reader needs in order to interpret the figures.
    pub note: String,
}

/// The film positions in a square block of pixels.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Pattern {
    /// Such as `64 samples in one pixel`.
    pub label: String,
    /// The side of the block.
    pub pixels: u32,
    /// In pixels from the block's top left corner.
    pub points: Vec<[f32; 2]>,
}

/// The expected periodogram of one pixel's points. White noise has power 1.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Spectrum {
    pub samples: u32,
    /// Its extent is in cycles per pixel.
    pub power: Field,
    /// `[cycles per pixel, mean power]`.
    pub radial: Vec<[f64; 2]>,
}

/// How the error of an integral falls with the number of samples.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Convergence {
    /// The same for every sampler, so that they can be drawn together.
    pub integrand: String,
    /// `[samples really taken, RMSE]`.
    pub points: Vec<[f64; 2]>,
    /// Of the least-squares line through log RMSE against log samples.
    pub slope: Option<f64>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FilterAnalysis {
    /// One for each angle and eccentricity.
    pub footprints: Vec<Footprint>,
    /// `[cycles per pixel, gain]`, such as one head-on and one along each axis of a slanted view.
    pub frequency_response: Vec<Curve>,
    pub cost: Option<FilterCost>,
    /// Anything that a reader needs in order to interpret the figures.
    pub note: String,
}

/// The weight that one look-up gives to each texel.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Footprint {
    /// Of the major axis, from +x towards +y, which points down.
    pub angle_degrees: f32,
    /// The major axis over the minor.
    pub eccentricity: f32,
    /// The two sides of the pixel's parallelogram, in texels.
    pub axes: [[f32; 2]; 2],
    /// Centred on the look-up; its extent is in texels. Weights may be negative.
    pub weights: Field,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FilterCost {
    /// The texture and look-ups that were timed, in words.
    pub workload: String,
    pub ns_per_lookup: f64,
    pub prepare_s: f64,
    pub memory_bytes: Option<u64>,
    /// The [`crate::Machine::id`] on which the times were taken.
    pub machine: String,
}
