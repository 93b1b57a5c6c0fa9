//! An error as the eye sees it.

use aalab_simd::dispatch;

use crate::Size;
use crate::supersampled::add_scaled;

/// The achromatic filter of FLIP (Andersson et al. 2020, section 3.1) at 67 pixels a degree.
const SIGMA: f32 = 1.03;
const RADIUS: usize = 3;
const TAPS: usize = 2 * RADIUS + 1;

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
