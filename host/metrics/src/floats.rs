//! Scores of floating-point images, from their own numbers: nothing is clipped or rounded.

use std::array::from_fn;

use aalab_simd::dispatch;
use image::Rgb32FImage;

use crate::convolution::{Plane, gaussian};
use crate::pixel_error::{PixelErrors, float_rmse};
use crate::{float_pixels, ssim};

/// Keeps the relative error of dark pixels finite (Rousselle, Knaus and Zwicker 2011).
const DARK: f64 = 0.01;

/// As [`crate::pixel_errors`], with a peak of 1. `map` receives each pixel's largest error.
pub fn pixel_errors(reference: &Rgb32FImage, test: &Rgb32FImage, map: &mut Plane) -> PixelErrors {
    // Two levels, and the rounding error of two bytes that were stored as floats.
    const TWO_LEVELS: f32 = 2.0001 / 255.0;
    let width = test.width() as usize;
    map.resize(width, test.height() as usize);
    let (reference, test) = (float_pixels(reference), float_pixels(test));
    let (mut largest, mut close) = (0.0_f32, 0_u64);
    for (y, (reference, test)) in reference.chunks(width).zip(test.chunks(width)).enumerate() {
        for ((reference, test), error) in reference.iter().zip(test).zip(map.row_mut(y)) {
            let [red, green, blue] = from_fn(|channel| (test[channel] - reference[channel]).abs());
            *error = red.max(green).max(blue);
            largest = largest.max(*error);
            close += u64::from(*error <= TWO_LEVELS);
        }
    }
    let rmse = float_rmse(reference, test, None).expect("the images have pixels");
    PixelErrors {
        rmse,
        psnr: (rmse > 0.0).then(|| 20.0 * rmse.recip().log10()),
        max_error: largest.into(),
        within2: close as f64 / test.len() as f64,
    }
}

/// The mean over pixels and channels of the squared error, relative to the reference's square.
pub fn relmse(reference: &Rgb32FImage, test: &Rgb32FImage) -> f64 {
    let [reference, test] = [reference, test].map(|image| float_pixels(image).as_flattened());
    let relative = |(&reference, &test): (&f32, &f32)| {
        let (reference, test) = (f64::from(reference), f64::from(test));
        (test - reference).powi(2) / (reference * reference + DARK)
    };
    reference.iter().zip(test).map(relative).sum::<f64>() / test.len() as f64
}

/// Mean SSIM for a dynamic range of 1, with the window of [`ssim`]. `map` receives 1 - SSIM.
///
/// It sums in double precision: around a bright light, single precision has no digits left for
/// the variance.
pub fn ssim(reference: &Rgb32FImage, test: &Rgb32FImage, map: &mut Plane) -> f64 {
    let (width, height) = (test.width() as usize, test.height() as usize);
    let (across, down) = (window(width), window(height));
    let (margin_x, margin_y) = (across.len() / 2, down.len() / 2);
    let [reference, test] = [reference, test].map(|image| float_pixels(image).as_flattened());
    let (level, row) = (aalab_simd::level(), 3 * width);
    let mut columns: Moments = from_fn(|_| vec![0.0; row + 6 * margin_x]);
    let mut moments: Moments = from_fn(|_| vec![0.0; row]);
    let (mut dissimilarities, mut sum) = (vec![0.0; width], 0.0);
    map.resize(width, height);
    for y in 0..height {
        columns.iter_mut().for_each(|column| column.fill(0.0));
        for (tap, &weight) in down.iter().enumerate() {
            let start = (y + tap).saturating_sub(margin_y).min(height - 1) * row;
            let (reference, test) = (&reference[start..][..row], &test[start..][..row]);
            let sums = columns.each_mut().map(|column| &mut column[3 * margin_x..][..row]);
            dispatch!(level, _ => add_moments(reference, test, weight, sums));
        }
        for (column, moment) in columns.iter_mut().zip(&mut moments) {
            repeat_edges(column.as_chunks_mut().0, margin_x);
            dispatch!(level, _ => filter_across(column, &across, moment));
        }
        dispatch!(level, _ => dissimilarity_row(&moments, &mut dissimilarities));
        map.row_mut(y).iter_mut().zip(&dissimilarities).for_each(|(to, from)| *to = *from as f32);
        if (margin_y..height - margin_y).contains(&y) {
            sum += dissimilarities[margin_x..width - margin_x].iter().sum::<f64>();
        }
    }
    1.0 - sum / ((width - 2 * margin_x) * (height - 2 * margin_y)) as f64
}

/// Rows of the weighted means of `a + b`, `a - b` and their squares, with channels interleaved.
type Moments = [Vec<f64>; 4];

fn window(side: usize) -> Vec<f64> {
    let radius = ssim::radius(side);
    let weights = (0..=2 * radius).map(|tap| gaussian(tap as f64 - radius as f64, ssim::SIGMA));
    let total: f64 = weights.clone().sum();
    weights.map(|weight| weight / total).collect()
}

#[inline(always)]
fn add_moments(reference: &[f32], test: &[f32], weight: f64, sums: [&mut [f64]; 4]) {
    let [sums, differences, sum_squares, difference_squares] = sums;
    let outputs =
        sums.iter_mut().zip(differences).zip(sum_squares.iter_mut().zip(difference_squares));
    for ((&a, &b), (means, squares)) in reference.iter().zip(test).zip(outputs) {
        let (sum, difference) = (f64::from(a) + f64::from(b), f64::from(a) - f64::from(b));
        *means.0 += weight * sum;
        *means.1 += weight * difference;
        *squares.0 += weight * sum * sum;
        *squares.1 += weight * difference * difference;
    }
}

fn repeat_edges(pixels: &mut [[f64; 3]], margin: usize) {
    let end = pixels.len() - margin;
    let (first, last) = (pixels[margin], pixels[end - 1]);
    pixels[..margin].fill(first);
    pixels[end..].fill(last);
}

#[inline(always)]
fn filter_across(padded: &[f64], weights: &[f64], output: &mut [f64]) {
    output.fill(0.0);
    for (tap, weight) in weights.iter().enumerate() {
        for (output, value) in output.iter_mut().zip(&padded[3 * tap..]) {
            *output += weight * value;
        }
    }
}

/// Both of SSIM's factors have the form `(s - d + 2c) / (s + d + 2c)`, where `s` and `d` are the
/// squared means, or the variances, of the images' sum and difference.
#[inline(always)]
fn dissimilarity_row(
    [sums, differences, sum_squares, difference_squares]: &Moments,
    output: &mut [f64],
) {
    let factor = |s: f64, d: f64, k: f64| (s - d + 2.0 * k * k) / (s + d + 2.0 * k * k);
    let similarity = |index: usize| {
        let (sum, difference) = (sums[index].powi(2), differences[index].powi(2));
        let variances = (sum_squares[index] - sum, difference_squares[index] - difference);
        factor(sum, difference, ssim::K1)
            * factor(variances.0.max(0.0), variances.1.max(0.0), ssim::K2)
    };
    for (x, output) in output.iter_mut().enumerate() {
        *output = 1.0 - (similarity(3 * x) + similarity(3 * x + 1) + similarity(3 * x + 2)) / 3.0;
    }
}
