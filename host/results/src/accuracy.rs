//! A cell's error before quantising, with its uncertainty and its split into bias and variance.

use serde::{Deserialize, Serialize};

/// The error of a cell against ground truth, on display values from 0 to 1.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Accuracy {
    /// The root of the mean squared error over pixels, channels and seeds.
    pub rmse: f64,
    /// The standard error of `rmse` squared.
    pub mse_standard_error: f64,
    /// Each seed's own RMSE, if there are several.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub seed_rmse: Vec<f64>,
    /// The part of `rmse` squared that no number of seeds would average away: blur, aliasing and
    /// the truth's own noise. Needs two seeds.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bias_squared: Option<f64>,
    /// The rest of `rmse` squared: noise.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub variance: Option<f64>,
}

/// Gathers the renders of one cell, seed by seed.
pub struct AccuracyMeter<'a> {
    truth: &'a [[f32; 3]],
    minified: Option<&'a [bool]>,
    seeds: usize,
    /// Each pixel's error, summed over seeds. Empty when only one seed is expected.
    error_sums: Vec<[f32; 3]>,
    /// For all pixels, then for the minified ones; one entry a seed.
    moments: [Vec<Moments>; 2],
}

/// Sums over pixels of the squared error and of its square.
#[derive(Clone, Copy, Default)]
struct Moments {
    second: f64,
    fourth: f64,
}

impl<'a> AccuracyMeter<'a> {
    /// `truth` holds display values, `minified` marks the pixels by which filters are ranked, and
    /// `seeds` is the number of renders to come.
    pub fn new(truth: &'a [[f32; 3]], minified: Option<&'a [bool]>, seeds: usize) -> Self {
        let error_sums = vec![[0.0; 3]; if seeds > 1 { truth.len() } else { 0 }];
        Self { truth, minified, seeds, error_sums, moments: Default::default() }
    }

    /// Adds one seed's render, as display values.
    pub fn add(&mut self, render: &[[f32; 3]]) {
        assert_eq!(render.len(), self.truth.len(), "a render has the size of its truth");
        let errors = render
            .iter()
            .zip(self.truth)
            .map(|(pixel, truth)| [pixel[0] - truth[0], pixel[1] - truth[1], pixel[2] - truth[2]]);
        let moments = self.sum(errors.clone());
        for (seeds, moments) in self.moments.iter_mut().zip(moments) {
            seeds.push(moments);
        }
        for (sum, error) in self.error_sums.iter_mut().zip(errors) {
            *sum = [sum[0] + error[0], sum[1] + error[1], sum[2] + error[2]];
        }
    }

    /// The accuracy on all pixels, and on the minified ones if there are any.
    pub fn finish(self) -> (Accuracy, Option<Accuracy>) {
        assert_eq!(self.moments[0].len(), self.seeds, "every seed is added");
        let of_sums = self.sum(self.error_sums.iter().copied());
        let minified = self.minified.map_or(0, |mask| mask.iter().filter(|&&set| set).count());
        (
            summarise(&self.moments[0], of_sums[0].second, self.truth.len()),
            (minified > 0).then(|| summarise(&self.moments[1], of_sums[1].second, minified)),
        )
    }

    fn sum(&self, errors: impl Iterator<Item = [f32; 3]>) -> [Moments; 2] {
        let [mut all, mut minified] = [Moments::default(); 2];
        let mask = self.minified.unwrap_or_default();
        for (index, [red, green, blue]) in errors.enumerate() {
            let squared = f64::from(red * red + green * green + blue * blue) * (1.0 / 3.0);
            all.second += squared;
            all.fourth += squared * squared;
            if mask.get(index) == Some(&true) {
                minified.second += squared;
                minified.fourth += squared * squared;
            }
        }
        [all, minified]
    }
}

fn summarise(seeds: &[Moments], squared_error_sums: f64, pixels: usize) -> Accuracy {
    let (count, pixels) = (seeds.len() as f64, pixels as f64);
    let each: Vec<f64> = seeds.iter().map(|seed| seed.second / pixels).collect();
    let mse = each.iter().sum::<f64>() / count;
    // For independent pixels with normal errors, Var(e^2) = 2/3 E[e^4]. This needs no second seed.
    let fourth = seeds.iter().map(|seed| seed.fourth).sum::<f64>() / count;
    let from_pixels = (2.0 / 3.0 * fourth / count).sqrt() / pixels;
    if seeds.len() == 1 {
        return Accuracy {
            rmse: mse.sqrt(),
            mse_standard_error: from_pixels,
            ..Default::default()
        };
    }
    // Seeds also reveal errors that pixels share, but a few of them can agree by luck.
    let spread = each.iter().map(|seed| (seed - mse).powi(2)).sum::<f64>() / (count - 1.0);
    let mse_of_mean_image = squared_error_sums / (count * count * pixels);
    let variance = ((mse - mse_of_mean_image) * count / (count - 1.0)).clamp(0.0, mse);
    Accuracy {
        rmse: mse.sqrt(),
        mse_standard_error: (spread / count).sqrt().max(from_pixels),
        seed_rmse: each.iter().map(|seed| seed.sqrt()).collect(),
        bias_squared: Some(mse - variance),
        variance: Some(variance),
    }
}
