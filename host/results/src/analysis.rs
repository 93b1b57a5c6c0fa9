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
    /// One pixel's points in each leading dimension that the sampler serves, in 1024ths.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub dimensions: Vec<Vec<u16>>,
    /// Of the error of one integral from pixel to pixel, over its own mean. There is none if every
    /// pixel has the same error.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error_spectrum: Option<Spectrum>,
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

/// The expected periodogram of one pixel's points, or of the pixels' errors. White noise has power 1.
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

/// The slope of the least-squares line through the logarithms of `[cost, error]`. Costs that span
/// less than a doubling give none.
pub fn fitted_slope(points: &[[f64; 2]]) -> Option<f64> {
    let positive = points.iter().filter(|point| point[0] > 0.0 && point[1] > 0.0);
    let logs: Vec<[f64; 2]> = positive.map(|point| point.map(f64::log2)).collect();
    let least = logs.iter().map(|point| point[0]).fold(f64::INFINITY, f64::min);
    if !logs.iter().any(|point| point[0] - least >= 1.0 - 1e-9) {
        return None;
    }
    let middle = logs.iter().map(|point| point[0]).sum::<f64>() / logs.len() as f64;
    let moment = |axis: usize| logs.iter().map(|p| (p[0] - middle) * p[axis]).sum::<f64>();
    Some(moment(1) / moment(0))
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

#[test]
fn the_slope_of_a_power_law_is_its_exponent() {
    let points = [16.0, 64.0, 4096.0].map(|count: f64| [count, 3.0 * count.powf(-0.75)]);
    assert!((fitted_slope(&points).unwrap() + 0.75).abs() < 1e-12);
    assert_eq!(fitted_slope(&points[..1]), None);
    assert_eq!(fitted_slope(&[[2.0, 0.1], [2.1, 0.3]]), None);
}
