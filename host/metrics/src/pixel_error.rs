//! Errors that look at one pixel at a time.

use aalab_simd::dispatch;
use image::{ImageBuffer, Pixel, RgbImage};

use crate::convolution::Plane;
use crate::{MetricError, pixel_rows, pixels};

/// The cheap part of [`crate::Scores`].
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct PixelErrors {
    pub rmse: f64,
    pub psnr: Option<f64>,
    pub max_error: f64,
    pub within2: f64,
}

/// RMSE, PSNR, the largest error and `within2`, exactly, from integer sums.
pub fn pixel_errors(reference: &RgbImage, test: &RgbImage) -> Result<PixelErrors, MetricError> {
    check_sizes(reference, test)?;
    let level = aalab_simd::level();
    let (mut squares, mut largest, mut close) = (0_u64, 0, 0_u64);
    for (reference, test) in pixels(reference).chunks(RUN).zip(pixels(test).chunks(RUN)) {
        let run = dispatch!(level, _ => run_sums(reference, test));
        squares += u64::from(run.0);
        largest = run.1.max(largest);
        close += u64::from(run.2);
    }
    let count = pixels(test).len() as f64;
    let rmse = (squares as f64 / (3.0 * count)).sqrt() / 255.0;
    Ok(PixelErrors {
        rmse,
        psnr: (squares > 0).then(|| 20.0 * rmse.recip().log10()),
        max_error: f64::from(largest) / 255.0,
        within2: close as f64 / count,
    })
}

/// Few enough pixels for their squared errors to fit in 32 bits.
const RUN: usize = 16_384;

#[inline(always)]
fn run_sums(reference: &[[u8; 3]], test: &[[u8; 3]]) -> (u32, u32, u32) {
    let (mut squares, mut largest, mut close) = (0, 0, 0);
    for (reference, test) in reference.iter().zip(test) {
        let [red, green, blue] = channel_errors(reference, test);
        let worst = red.max(green).max(blue);
        squares += red * red + green * green + blue * blue;
        largest = worst.max(largest);
        close += u32::from(worst <= 2);
    }
    (squares, largest, close)
}

#[inline(always)]
fn channel_errors(first: &[u8; 3], second: &[u8; 3]) -> [u32; 3] {
    [
        first[0].abs_diff(second[0]).into(),
        first[1].abs_diff(second[1]).into(),
        first[2].abs_diff(second[2]).into(),
    ]
}

/// RMSE of float pixels over all channels: of every pixel, or of those where `mask` is true.
/// `None` when that leaves no pixel.
///
/// # Panics
/// If the slices differ in length.
pub fn float_rmse(reference: &[[f32; 3]], test: &[[f32; 3]], mask: Option<&[bool]>) -> Option<f64> {
    assert_eq!(reference.len(), test.len(), "the images differ in size");
    assert!(mask.is_none_or(|mask| mask.len() == test.len()), "the mask differs in size");
    let (mut sum, mut count) = (0.0, 0_u64);
    for (index, (reference, test)) in reference.iter().zip(test).enumerate() {
        if mask.is_none_or(|mask| mask[index]) {
            let square =
                |channel: usize| (f64::from(reference[channel]) - f64::from(test[channel])).powi(2);
            sum += square(0) + square(1) + square(2);
            count += 3;
        }
    }
    (count > 0).then(|| (sum / count as f64).sqrt())
}

pub fn check_sizes<P: Pixel>(
    reference: &ImageBuffer<P, Vec<P::Subpixel>>,
    test: &ImageBuffer<P, Vec<P::Subpixel>>,
) -> Result<(), MetricError> {
    if reference.dimensions() != test.dimensions() {
        return Err(MetricError::SizesDiffer {
            reference: reference.dimensions(),
            test: test.dimensions(),
        });
    }
    if test.width() == 0 || test.height() == 0 { Err(MetricError::Empty) } else { Ok(()) }
}

/// Fills `map` with each pixel's largest channel error.
pub fn fill_map(reference: &RgbImage, test: &RgbImage, map: &mut Plane) {
    map.resize(test.width() as usize, test.height() as usize);
    let level = aalab_simd::level();
    for (y, (reference, test)) in pixel_rows(reference).zip(pixel_rows(test)).enumerate() {
        dispatch!(level, _ => map_row(reference, test, map.row_mut(y)));
    }
}

#[inline(always)]
fn map_row(reference: &[[u8; 3]], test: &[[u8; 3]], output: &mut [f32]) {
    for ((reference, test), error) in reference.iter().zip(test).zip(output) {
        let [red, green, blue] = channel_errors(reference, test);
        *error = red.max(green).max(blue) as f32 * (1.0 / 255.0);
    }
}
