//! An error as the eye sees it.

use aalab_simd::dispatch;

use crate::supersampled::add_scaled;
use crate::{Pixel, Size};

/// The achromatic filter of FLIP (Andersson et al. 2020, section 3.1) at 67 pixels a degree.
const SIGMA: f32 = 1.03;
const RADIUS: usize = 3;
const TAPS: usize = 2 * RADIUS + 1;

/// Rec. 709's weights of red, green and blue.
const LUMA: Pixel = [0.2126, 0.7152, 0.0722];

/// What a screen's glow and the light of a room add to black, in display values.
const GLARE: f32 = 0.15;

/// The square of each channel's weight, by Weber's law: the eye judges an error against the
/// brightness around it. Mid-grey weighs 1. `reference` is in display values.
pub(crate) fn squared_sensitivity(reference: &[Pixel], size: Size) -> Vec<f32> {
    // The second channel shows how much of the blur fell outside the picture.
    let with_one = |pixel: &Pixel| [(0..3).map(|at| LUMA[at] * pixel[at]).sum(), 1.0, 0.0];
    let mut around: Vec<f32> = reference.iter().flat_map(with_one).collect();
    for _ in 0..2 {
        let sharper = std::mem::take(&mut around);
        for_rows(&sharper, size, |_, row| around.extend_from_slice(row));
    }
    let weight = |&[luma, inside, _]: &Pixel| (0.5 + GLARE) / ((luma / inside).max(0.0) + GLARE);
    around.as_chunks().0.iter().flat_map(|pixel| [weight(pixel).powi(2); 3]).collect()
}

/// Hands each row of the weighted error to `take`. `errors` holds interleaved RGB.
pub(crate) fn for_rows(errors: &[f32], [width, height]: Size, mut take: impl FnMut(usize, &[f32])) {
    let bell: [f32; TAPS] =
        std::array::from_fn(|tap| (-0.5 * ((tap as f32 - RADIUS as f32) / SIGMA).powi(2)).exp());
    let weights = bell.map(|weight| weight / bell.iter().sum::<f32>());
    let length = 3 * width;
    let (blank, mut seen) = (vec![0.0; length], vec![0.0; length]);
    let mut padded = vec![0.0; length + 6 * RADIUS];
    for y in 0..height {
        let row = |tap: usize| {
            let y = (y + tap).checked_sub(RADIUS).filter(|y| *y < height);
            y.map_or(&blank[..], |y| &errors[y * length..][..length])
        };
        let middle = &mut padded[3 * RADIUS..][..length];
        dispatch!(_ => mix(std::array::from_fn(row), weights, middle));
        dispatch!(_ => mix(std::array::from_fn(|tap| &padded[3 * tap..]), weights, &mut seen));
        take(y, &seen);
    }
}

#[inline(always)]
fn mix(rows: [&[f32]; TAPS], weights: [f32; TAPS], mixed: &mut [f32]) {
    mixed.fill(0.0);
    for (row, weight) in rows.into_iter().zip(weights) {
        add_scaled(mixed, row, weight);
    }
}
