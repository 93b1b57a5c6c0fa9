//! The error of a still picture, as the eye sees it.
//!
//! The error in luma is cut into octaves by a Laplacian pyramid (Burt and Adelson 1983). Each is
//! weighed by the eye's contrast sensitivity, is masked by the contrast that the picture and its
//! reference both have there (Daly 1993), and passes through the eye's response to contrast (Naka and
//! Rushton 1966). `docs/ranking.md` says how the constants were chosen.

use aalab_simd::dispatch;

use crate::batches::BLOCK;
use crate::supersampled::add_scaled;
use crate::{Batches, Pixel, Size};

/// Of each octave from the finest, at 38 pixels a degree.
const SENSITIVITIES: [f32; 5] = [0.125, 1.0, 2.0, 2.0, 0.5];

/// The weighed RMS contrast at which masking sets in.
const MASKING_CONTRAST: f32 = 0.035;

/// The weighed RMS error that gives half the full response. A fainter one is hardly seen, and a
/// stronger one is plain however strong it is.
const SEMISATURATION: f32 = 0.012;

/// The weights of the squares of a block's mean error: in luma, red less luma, and blue less luma.
/// The eye resolves little of colour, and the octaves leave out an even change.
const MEAN_WEIGHTS: [f32; 3] = [0.01, 0.02, 0.02];

/// By Rec. 709.
#[inline(always)]
pub(crate) fn luma(&[red, green, blue]: &Pixel) -> f32 {
    0.2126 * red + 0.7152 * green + 0.0722 * blue
}

/// Adds the squares of the visible error, summed over the pixels. Both are in display values.
pub(crate) fn add_squares(errors: &[Pixel], reference: &[Pixel], size: Size, sums: &mut Batches) {
    let mut planes = [errors, reference].map(|pixels| Plane::of_luma(pixels, size));
    let side = batch_side(size);
    for (level, sensitivity) in SENSITIVITIES.into_iter().enumerate() {
        let (blocks, coarser) = dispatch!(_ => octave(&planes));
        let (columns, area) = (planes[0].size[0].div_ceil(BLOCK), (1 << (2 * level)) as f32);
        let across = (side / (BLOCK << level)).max(1);
        let mut add = |index: usize, seen: f32| {
            let [column, row] = [index % columns / across, index / columns / across];
            sums.add_block(column, row * BLOCK, area * blocks[index].pixels * seen * seen);
        };
        for (index, block) in blocks.iter().enumerate() {
            add(index, block.seen(sensitivity, level > 0));
        }
        if level == 0 {
            // This has no ceiling, so a picture of the wrong colour is worse than any moire.
            for (index, square) in squares_of_means(errors, size).into_iter().enumerate() {
                add(index, square / (blocks[index].pixels.powi(2) * SEMISATURATION));
            }
        }
        planes = coarser;
    }
}

/// The side of the squares in which the visible error is dealt to the batches. The same noise shows in
/// neighbouring octaves, so a square holds whole blocks of the three finest, if that leaves 64 squares.
pub fn batch_side([width, height]: Size) -> usize {
    [4 * BLOCK, 2 * BLOCK]
        .into_iter()
        .find(|side| 64 * side * side <= width * height)
        .unwrap_or(BLOCK)
}

/// For each block, the weighed squares of its summed errors.
fn squares_of_means(errors: &[Pixel], [width, _]: Size) -> Vec<f32> {
    let (mut squares, mut columns) = (Vec::new(), vec![[0.0; 3]; width]);
    for rows in errors.chunks(BLOCK * width) {
        columns.fill([0.0; 3]);
        dispatch!(_ => for row in rows.chunks(width) {
            add_scaled(columns.as_flattened_mut(), row.as_flattened(), 1.0);
        });
        squares.extend(columns.chunks(BLOCK).map(|block| {
            let sum: Pixel = std::array::from_fn(|at| block.iter().map(|pixel| pixel[at]).sum());
            let parts = [luma(&sum), sum[0] - luma(&sum), sum[2] - luma(&sum)];
            parts.iter().zip(MEAN_WEIGHTS).map(|(part, weight)| weight * part * part).sum::<f32>()
        }));
    }
    squares
}

/// Sums over a square of one level's pixels.
struct Block {
    pixels: f32,
    /// Of the squares of the octave in each.
    error: f32,
    reference: f32,
    /// Of the products of the two.
    product: f32,
}

impl Block {
    /// The response to the error, scaled so that it tends to [`SEMISATURATION`].
    fn seen(&self, sensitivity: f32, is_coarse: bool) -> f32 {
        let Self { pixels, error, reference, product } = *self;
        // The part of the error that only weakens the reference is lost detail (Li et al. 2011).
        // In the coarser octaves it counts twice.
        let is_lost = is_coarse && product < 0.0;
        let lost = if is_lost { (product * product / reference).min(error) } else { 0.0 };
        let (gain, picture) =
            (sensitivity * sensitivity / pixels, reference + 2.0 * product + error);
        let masking = 1.0 + gain * reference.min(picture) / MASKING_CONTRAST.powi(2);
        let square = gain * (error + lost) / (masking * masking.sqrt());
        SEMISATURATION / (1.0 + SEMISATURATION.powi(2) / square)
    }
}

/// The finest octave of an error and its reference, block by block, and what is left of the two.
#[inline(always)]
fn octave(planes: &[Plane; 2]) -> (Vec<Block>, [Plane; 2]) {
    let [width, height] = planes[0].size;
    let size = [width.div_ceil(2), height.div_ceil(2)];
    let mut coarser =
        [(); 2].map(|()| Plane { size, values: Vec::with_capacity(size[0] * size[1]) });
    let (mut blocks, mut padded) = (Vec::new(), vec![0.0; width + 4]);
    let [mut smooth_error, mut smooth_reference] = [(); 2].map(|()| vec![0.0; width]);
    for top in (0..height).step_by(BLOCK) {
        let [mut error, mut reference, mut product] = [(); 3].map(|()| vec![0.0; width]);
        let rows = top..height.min(top + BLOCK);
        for y in rows.clone() {
            planes[0].blur_row(y, &mut padded, &mut smooth_error);
            planes[1].blur_row(y, &mut padded, &mut smooth_reference);
            let (errors, references) = (planes[0].row(y), planes[1].row(y));
            let sums = error.iter_mut().zip(&mut reference).zip(&mut product);
            let values =
                errors.iter().zip(&smooth_error).zip(references.iter().zip(&smooth_reference));
            for (((error, reference), product), (of_error, of_reference)) in sums.zip(values) {
                let (off, wanted) = (of_error.0 - of_error.1, of_reference.0 - of_reference.1);
                *error += off * off;
                *reference += wanted * wanted;
                *product += wanted * off;
            }
            if y % 2 == 0 {
                coarser[0].values.extend(smooth_error.iter().step_by(2));
                coarser[1].values.extend(smooth_reference.iter().step_by(2));
            }
        }
        for left in (0..width).step_by(BLOCK) {
            let columns = left..width.min(left + BLOCK);
            let sum = |values: &[f32]| values[columns.clone()].iter().sum();
            blocks.push(Block {
                pixels: (rows.len() * columns.len()) as f32,
                error: sum(&error),
                reference: sum(&reference),
                product: sum(&product),
            });
        }
    }
    (blocks, coarser)
}

struct Plane {
    size: Size,
    values: Vec<f32>,
}

impl Plane {
    fn of_luma(pixels: &[Pixel], size: Size) -> Self {
        let mut values = vec![0.0; pixels.len()];
        dispatch!(_ => for (value, pixel) in values.iter_mut().zip(pixels) {
            *value = luma(pixel);
        });
        Self { size, values }
    }

    #[inline(always)]
    fn row(&self, y: usize) -> &[f32] {
        &self.values[y.min(self.size[1] - 1) * self.size[0]..][..self.size[0]]
    }

    /// One row under a 5x5 binomial filter. Edges repeat their pixel, so they add no contrast.
    #[inline(always)]
    fn blur_row(&self, y: usize, padded: &mut [f32], blurred: &mut [f32]) {
        let width = blurred.len();
        let rows = [0, 1, 2, 3, 4].map(|tap| self.row((y + tap).saturating_sub(2)));
        binomial(rows, &mut padded[2..][..width]);
        let (first, last) = (padded[2], padded[width + 1]);
        padded[..2].fill(first);
        padded[width + 2..].fill(last);
        binomial([0, 1, 2, 3, 4].map(|tap| &padded[tap..]), blurred);
    }
}

#[inline(always)]
fn binomial([a, b, c, d, e]: [&[f32]; 5], mixed: &mut [f32]) {
    // Rows of one length need no bounds checks.
    let width = mixed.len();
    let (a, b, c, d, e) = (&a[..width], &b[..width], &c[..width], &d[..width], &e[..width]);
    for x in 0..width {
        mixed[x] = (a[x] + e[x] + 4.0 * (b[x] + d[x]) + 6.0 * c[x]) / 16.0;
    }
}
