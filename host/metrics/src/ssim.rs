//! Structural similarity: Wang, Bovik, Sheikh and Simoncelli 2004, equation 13.
//!
//! The mean is over the pixels whose whole window lies inside the image, as in the authors' code
//! and scikit-image. Along an axis shorter than 11 pixels the window is cut to fit.

use aalab_simd::dispatch;
use image::RgbImage;

use crate::convolution::{Plane, RowFilter, Taps, row_sum};
use crate::pixel_rows;

const RADIUS: usize = 5;
pub const SIGMA: f64 = 1.5;
pub const K1: f64 = 0.01;
pub const K2: f64 = 0.03;
const C1: f32 = (K1 as f32 * 255.0) * (K1 as f32 * 255.0);
const C2: f32 = (K2 as f32 * 255.0) * (K2 as f32 * 255.0);
/// Taken off every value before it is squared, to keep digits in the variances.
const CENTRE: f32 = 128.0;

/// The window's radius along a side of `size` pixels.
pub fn radius(size: usize) -> usize {
    RADIUS.min((size - 1) / 2)
}

/// The reference's local mean (less `CENTRE`) and variance, per channel.
pub struct Prepared {
    across: Taps,
    down: Taps,
    moments: [[Plane; 2]; 3],
}

impl Prepared {
    pub fn new(image: &RgbImage, planes: &mut [Plane; 3]) -> Self {
        let (width, height) = (image.width() as usize, image.height() as usize);
        let [across, down] = [width, height].map(|size| Taps::gaussian(radius(size), SIGMA));
        let mut filter = RowFilter::new(width);
        let (mut means, mut squares) = (filter.output_row(), filter.output_row());
        let moments = [0, 1, 2].map(|channel| {
            split(image, image, channel, planes);
            let (mut mean, mut variance) = (Plane::new(width, height), Plane::new(width, height));
            for y in 0..height {
                filter.down(&planes[0], y, &down).across(&across, &mut means);
                filter.down(&planes[1], y, &down).across(&across, &mut squares);
                mean.row_mut(y).copy_from_slice(&means[..width]);
                for ((variance, mean), square) in
                    variance.row_mut(y).iter_mut().zip(&means).zip(&squares)
                {
                    *variance = square - mean * mean;
                }
            }
            [mean, variance]
        });
        Self { across, down, moments }
    }

    /// Mean SSIM. `map` receives 1 - SSIM for each pixel.
    pub fn compare(
        &self,
        reference: &RgbImage,
        test: &RgbImage,
        planes: &mut [Plane; 3],
        map: &mut Plane,
    ) -> f64 {
        let (width, height) = (test.width() as usize, test.height() as usize);
        let level = aalab_simd::level();
        let mut filter = RowFilter::new(width);
        let mut filtered = [(); 3].map(|()| filter.output_row());
        map.resize(width, height);
        for (channel, [mean, variance]) in self.moments.iter().enumerate() {
            split(reference, test, channel, planes);
            for y in 0..height {
                for (plane, row) in planes.iter().zip(&mut filtered) {
                    filter.down(plane, y, &self.down).across(&self.across, row);
                }
                let output = map.row_mut(y);
                if channel == 0 {
                    output.fill(0.0);
                }
                dispatch!(level, _ => add_dissimilarity(mean.row(y), variance.row(y), &filtered, output));
            }
        }
        let columns = self.across.radius()..width - self.across.radius();
        let rows = self.down.radius()..height - self.down.radius();
        let count = columns.len() * rows.len();
        1.0 - rows.map(|y| row_sum(&map.row(y)[columns.clone()])).sum::<f64>() / count as f64
    }
}

/// Fills `planes` with one channel of `test`, its square, and its squared difference.
fn split(reference: &RgbImage, test: &RgbImage, channel: usize, planes: &mut [Plane; 3]) {
    for plane in planes.iter_mut() {
        plane.resize(test.width() as usize, test.height() as usize);
    }
    let level = aalab_simd::level();
    let [values, squares, differences] = planes;
    for (y, (reference, test)) in pixel_rows(reference).zip(pixel_rows(test)).enumerate() {
        let (values, squares, differences) =
            (values.row_mut(y), squares.row_mut(y), differences.row_mut(y));
        dispatch!(level, _ => match channel {
            0 => split_row::<0>(reference, test, values, squares, differences),
            1 => split_row::<1>(reference, test, values, squares, differences),
            _ => split_row::<2>(reference, test, values, squares, differences),
        });
    }
}

#[inline(always)]
fn split_row<const CHANNEL: usize>(
    reference: &[[u8; 3]],
    test: &[[u8; 3]],
    values: &mut [f32],
    squares: &mut [f32],
    differences: &mut [f32],
) {
    let outputs = values.iter_mut().zip(squares).zip(differences);
    for ((reference, test), ((value, square), squared_difference)) in
        reference.iter().zip(test).zip(outputs)
    {
        let difference = f32::from(test[CHANNEL]) - f32::from(reference[CHANNEL]);
        *value = f32::from(test[CHANNEL]) - CENTRE;
        *square = *value * *value;
        *squared_difference = difference * difference;
    }
}

/// Twice the covariance is the sum of the variances less the variance of the difference. Written
/// so, single precision loses nothing where the images agree, and equal images score exactly 1.
#[inline(always)]
fn add_dissimilarity(means: &[f32], variances: &[f32], test: &[Vec<f32>; 3], output: &mut [f32]) {
    let width = output.len();
    let (means, variances) = (&means[..width], &variances[..width]);
    let (test_means, squares, differences) =
        (&test[0][..width], &test[1][..width], &test[2][..width]);
    for x in 0..width {
        let (first, second) = (means[x] + CENTRE, test_means[x] + CENTRE);
        let gap = (means[x] - test_means[x]) * (means[x] - test_means[x]);
        let luminance = first * first + second * second + C1;
        let contrast = variances[x] + (squares[x] - test_means[x] * test_means[x]) + C2;
        let similarity =
            (luminance - gap) * (contrast - (differences[x] - gap)) / (luminance * contrast);
        output[x] += (1.0 - similarity) * (1.0 / 3.0);
    }
}
