//! Structural similarity: Wang, Bovik, Sheikh and Simoncelli 2004, equation 13.
//!
//! The mean is over the pixels whose whole window lies inside the image, as in the authors' code
//! and scikit-image. Along an axis shorter than 11 pixels the window is cut to fit.

use aalab_simd::dispatch;
use image::RgbImage;

use crate::convolution::{Filters, Plane, Taps, row_sum};
use crate::pixels;

const RADIUS: usize = 5;
pub const SIGMA: f64 = 1.5;
pub const K1: f64 = 0.01;
pub const K2: f64 = 0.03;
const C1: f32 = (K1 as f32 * 255.0) * (K1 as f32 * 255.0);
const C2: f32 = (K2 as f32 * 255.0) * (K2 as f32 * 255.0);
/// Taken off every value before it is squared, to keep digits in the variances.
const CENTRE: f32 = 128.0;
/// A power of two above the window's height.
const KEPT_ROWS: usize = 16;

/// The window's radius along a side of `size` pixels.
pub fn radius(size: usize) -> usize {
    RADIUS.min((size - 1) / 2)
}

/// The reference's local mean (less `CENTRE`) and variance. Its rows are in the order of their use,
/// which lets the processor fetch them ahead.
pub struct Prepared(Plane);

impl Prepared {
    /// That of the mean. The variance's is the next.
    fn row_of(y: usize, channel: usize) -> usize {
        2 * (3 * y + channel)
    }

    pub fn new(image: &RgbImage) -> Self {
        let mut moments =
            Plane::new(image.width() as usize, Self::row_of(image.height() as usize, 0));
        for_local_means(image, &[], |y, channel, local| {
            let (row, means) = (Self::row_of(y, channel), local.row(0));
            moments.row_mut(row).copy_from_slice(means);
            let outputs = moments.row_mut(row + 1).iter_mut();
            for ((variance, mean), square) in outputs.zip(means).zip(local.row(1)) {
                *variance = square - mean * mean;
            }
        });
        Self(moments)
    }
}

/// Each pixel's 1 - SSIM against each reference.
pub fn fill_maps(references: &[(&RgbImage, &Prepared)], test: &RgbImage, maps: &mut [Plane]) {
    maps.iter_mut().for_each(|map| map.resize(test.width() as usize, test.height() as usize));
    let images: Vec<&RgbImage> = references.iter().map(|reference| reference.0).collect();
    for_local_means(test, &images, |y, channel, local| {
        for (index, ((_, prepared), map)) in references.iter().zip(&mut *maps).enumerate() {
            let (Prepared(moments), output) = (prepared, map.row_mut(y));
            let row = Prepared::row_of(y, channel);
            if channel == 0 {
                output.fill(0.0);
            }
            let test = [local.row(0), local.row(1), local.row(2 + index)];
            dispatch!(_ => add_dissimilarity(moments.row(row), moments.row(row + 1), test, output));
            (row + 2..row + 4).for_each(|next| moments.prefetch_row(next));
        }
    });
}

/// Mean SSIM, from a map of 1 - SSIM.
pub fn mean(map: &Plane) -> f64 {
    let [columns, rows] = [map.width, map.height].map(|size| radius(size)..size - radius(size));
    let count = columns.len() * rows.len();
    1.0 - rows.map(|y| row_sum(&map.row(y)[columns.clone()])).sum::<f64>() / count as f64
}

/// Calls `visit` for each row and channel, with rows that hold the windowed means of `image`, of
/// its square, and of its squared difference from each of `others`.
fn for_local_means(
    image: &RgbImage,
    others: &[&RgbImage],
    mut visit: impl FnMut(usize, usize, &Plane),
) {
    let (width, height) = (image.width() as usize, image.height() as usize);
    let window = [width, height].map(|size| Filters([Taps::gaussian(radius(size), SIGMA)]));
    let terms = 2 + others.len();
    let mut latest: [Vec<Plane>; 3] =
        [(); 3].map(|()| (0..terms).map(|_| Plane::new(width, KEPT_ROWS)).collect());
    let mut scratch = [(); 2].map(|()| Plane::new(width, terms));
    for newest in 0..height + RADIUS {
        if newest < height {
            add_row(image, others, newest, &mut latest);
        }
        let Some(y) = newest.checked_sub(RADIUS) else { continue };
        for (channel, planes) in latest.iter().enumerate() {
            filter_row(&window, planes, (y, height), &mut scratch);
            visit(y, channel, &scratch[1]);
        }
    }
}

/// Puts row `y` of each term of each channel among the latest rows.
fn add_row(image: &RgbImage, others: &[&RgbImage], y: usize, latest: &mut [Vec<Plane>; 3]) {
    let (span, slot) =
        (y * image.width() as usize..(y + 1) * image.width() as usize, y % KEPT_ROWS);
    let own = &pixels(image)[span.clone()];
    let [red, green, blue] = latest.each_mut().map(|planes| planes[0].row_mut(slot));
    dispatch!(_ => split_row(own, red, green, blue));
    for (index, other) in others.iter().enumerate() {
        let [red, green, blue] = latest.each_mut().map(|planes| planes[2 + index].row_mut(slot));
        let theirs = &pixels(other)[span.clone()];
        dispatch!(_ => split_row(theirs, red, green, blue));
    }
    for planes in latest {
        let [values, squares, differences @ ..] = &mut planes[..] else { unreachable!() };
        let (values, squares) = (values.row(slot), squares.row_mut(slot));
        dispatch!(_ => {
            for (square, value) in squares.iter_mut().zip(values) {
                *square = value * value;
            }
            for plane in differences {
                for (other, value) in plane.row_mut(slot).iter_mut().zip(values) {
                    *other = (value - *other) * (value - *other);
                }
            }
        });
    }
}

#[inline(always)]
fn split_row(pixels: &[[u8; 3]], red: &mut [f32], green: &mut [f32], blue: &mut [f32]) {
    for (pixel, ((red, green), blue)) in pixels.iter().zip(red.iter_mut().zip(green).zip(blue)) {
        *red = f32::from(pixel[0]) - CENTRE;
        *green = f32::from(pixel[1]) - CENTRE;
        *blue = f32::from(pixel[2]) - CENTRE;
    }
}

fn filter_row(
    [across, down]: &[Filters<RADIUS>; 2],
    planes: &[Plane],
    place: (usize, usize),
    [columns, means]: &mut [Plane; 2],
) {
    dispatch!(simd => {
        for (row, plane) in planes.iter().enumerate() {
            down.down(simd, plane, place, (columns, row));
        }
        for row in 0..planes.len() {
            across.across(simd, (columns, row), (means, row));
        }
    });
}

/// Twice the covariance is the sum of the variances less the variance of the difference. Written
/// so, single precision loses nothing where the images agree, and equal images score exactly 1.
#[inline(always)]
fn add_dissimilarity(means: &[f32], variances: &[f32], test: [&[f32]; 3], output: &mut [f32]) {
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
