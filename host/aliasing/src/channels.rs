//! The filters in space of the eye's two channels, by which a sequence is judged.
//!
//! The sustained one is band-pass: a narrow Gaussian, the centre, less a wide one, the surround
//! (Enroth-Cugell and Robson 1966).

use aalab_simd::dispatch;

use crate::supersampled::add_scaled;
use crate::visible::luma;
use crate::{Pixel, Size};

/// Standard deviations in pixels, at 38 pixels a degree.
const CENTRE: f32 = 0.7;
const SURROUND: f32 = 4.0;

/// The eye resolves less of what changes. This is FLIP's achromatic filter (Andersson et al. 2020).
const TRANSIENT: f32 = 1.03;

/// The surround is so smooth that it is taken on rows this far apart, and interpolated.
const SURROUND_STEP: usize = 4;

/// How much of an even error the surround takes away.
const INHIBITION: f32 = 0.95;

/// What is added to the brightness in Weber's law, which fails in the dark. In display values.
const DARK_LIGHT: f32 = 0.3;

/// The square of an error's weight by Weber's law: the eye judges it against the brightness around
/// it. Mid-grey weighs 1.
fn squared_weight(luma: f32) -> f32 {
    ((0.5 + DARK_LIGHT) / (luma.max(0.0) + DARK_LIGHT)).powi(2)
}

/// Each channel's [`squared_weight`]. `reference` is in display values.
pub(crate) fn squared_sensitivity(reference: &[Pixel], size: Size) -> Vec<f32> {
    // The second channel shows how much of the blur fell outside the picture.
    let lumas: Vec<Pixel> = reference.iter().map(|pixel| [luma(pixel), 1.0, 0.0]).collect();
    let weight = |&[luma, inside, _]: &Pixel| squared_weight(luma / inside);
    let mut squares = Vec::with_capacity(lumas.len());
    for_centre_rows(lumas.as_flattened(), size, |_, row| {
        squares.extend(row.as_chunks().0.iter().map(|pixel| [weight(pixel); 3]));
    });
    squares.into_flattened()
}

/// Hands each row of the centre's response to `take`. `values` holds interleaved RGB.
fn for_centre_rows(values: &[f32], size: Size, mut take: impl FnMut(usize, &mut [f32])) {
    let mut centre = Gaussian::<3>::new(CENTRE, size);
    (0..size[1]).for_each(|y| take(y, centre.row(values, y)));
}

/// The same, less the surround's.
pub(crate) fn for_band_pass_rows(values: &[f32], size: Size, mut take: impl FnMut(usize, &[f32])) {
    let mut surround = Gaussian::<10>::new(SURROUND, size);
    let mut below = surround.row(values, 0).to_vec();
    let mut above = below.clone();
    for_centre_rows(values, size, |y, row| {
        if y % SURROUND_STEP == 0 {
            std::mem::swap(&mut above, &mut below);
            below.copy_from_slice(surround.row(values, y + SURROUND_STEP));
        }
        let of_below = INHIBITION * (y % SURROUND_STEP) as f32 / SURROUND_STEP as f32;
        dispatch!(_ => {
            add_scaled(row, &above, of_below - INHIBITION);
            add_scaled(row, &below, -of_below);
        });
        take(y, row);
    });
}

/// The same for the transient channel, which has no surround.
pub(crate) fn for_low_pass_rows(values: &[f32], size: Size, mut take: impl FnMut(&[f32])) {
    let mut blur = Gaussian::<4>::new(TRANSIENT, size);
    (0..size[1]).for_each(|y| take(blur.row(values, y)));
}

/// A blur that reads `TAPS - 1` pixels on each side. Beyond the picture it reads zero.
struct Gaussian<const TAPS: usize> {
    /// From the middle outwards.
    weights: [f32; TAPS],
    height: usize,
    blank: Vec<f32>,
    /// A row after the blur down the columns, between margins of zeros.
    padded: Vec<f32>,
    blurred: Vec<f32>,
}

impl<const TAPS: usize> Gaussian<TAPS> {
    fn new(sigma: f32, [width, height]: Size) -> Self {
        let bell: [f32; TAPS] =
            std::array::from_fn(|tap| (-0.5 * (tap as f32 / sigma).powi(2)).exp());
        let total = 2.0 * bell.iter().sum::<f32>() - bell[0];
        let [blank, padded, blurred] = [0, 2 * TAPS, 0].map(|more| vec![0.0; 3 * (width + more)]);
        Self { weights: bell.map(|weight| weight / total), height, blank, padded, blurred }
    }

    fn row(&mut self, values: &[f32], y: usize) -> &mut [f32] {
        let Self { weights, height, blank, padded, blurred } = self;
        let (length, margin) = (blank.len(), 3 * TAPS);
        let row = |y: usize| if y < *height { &values[y * length..][..length] } else { &blank[..] };
        let down = std::array::from_fn(|tap| [row(y.wrapping_sub(tap)), row(y + tap)]);
        dispatch!(_ => mix(down, *weights, &mut padded[margin..][..length]));
        let across =
            std::array::from_fn(|tap| [&padded[margin - 3 * tap..], &padded[margin + 3 * tap..]]);
        dispatch!(_ => mix(across, *weights, blurred));
        blurred
    }
}

/// `rows` holds the two rows at each distance from the middle.
#[inline(always)]
fn mix<const TAPS: usize>(mut rows: [[&[f32]; 2]; TAPS], weights: [f32; TAPS], mixed: &mut [f32]) {
    // Rows of one length need no bounds checks.
    for row in rows.as_flattened_mut() {
        *row = &row[..mixed.len()];
    }
    for x in 0..mixed.len() {
        let mut sum = weights[0] * rows[0][0][x];
        for tap in 1..TAPS {
            sum += weights[tap] * (rows[tap][0][x] + rows[tap][1][x]);
        }
        mixed[x] = sum;
    }
}
