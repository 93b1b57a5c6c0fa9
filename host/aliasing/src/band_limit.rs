//! Resampling that keeps every frequency below the Nyquist limit and removes the rest.

use std::f64::consts::PI;

use rustfft::FftPlanner;
use rustfft::num_complex::Complex32;

use crate::{Pixel, Size};

/// The picture with `factor` times fewer pixels each way, and nothing above their Nyquist limit.
///
/// `response` is the gain with which `fine` was made, by cycles per fine pixel. It is divided out.
pub fn band_limit(
    fine: &[Pixel],
    size: Size,
    factor: usize,
    response: fn(f64) -> f64,
) -> Vec<Pixel> {
    let [width, height] = size.map(|side| side / factor);
    let rows = resample_and_turn(fine, size[0], width, 0.0, response);
    resample_and_turn(&rows, size[1], height, 0.0, response)
}

/// A band-limited picture as a pixel grid sees it that is moved right and down by `shift`.
pub fn shifted(pixels: &[Pixel], [width, height]: Size, [right, down]: [f32; 2]) -> Vec<Pixel> {
    let rows = resample_and_turn(pixels, width, width, right.into(), |_| 1.0);
    resample_and_turn(&rows, height, height, down.into(), |_| 1.0)
}

/// Resamples rows of `from` pixels to `to`, and returns them as columns. A row is followed by its
/// mirror image, as in a cosine transform, so that its ends meet without a jump.
fn resample_and_turn(
    pixels: &[Pixel],
    from: usize,
    to: usize,
    shift: f64,
    response: fn(f64) -> f64,
) -> Vec<Pixel> {
    let mut planner = FftPlanner::new();
    let (forward, inverse) = (planner.plan_fft_forward(2 * from), planner.plan_fft_inverse(2 * to));
    // Where the first new pixel's centre lies, in old pixels from the first old centre.
    let first = (0.5 + shift) * from as f64 / to as f64 - 0.5;
    let gain = |bin: usize| {
        let frequency = bin as f64 / (2 * from) as f64;
        let size = 1.0 / (response(frequency) * (2 * from) as f64);
        Complex32::from_polar(size as f32, (2.0 * PI * frequency * first) as f32)
    };
    let gains: Vec<_> = (0..to).map(gain).collect();
    let zeros = |count| vec![Complex32::ZERO; count];
    let (mut old, mut new) = (zeros(2 * from), zeros(2 * to));
    let mut scratch =
        zeros(forward.get_inplace_scratch_len().max(inverse.get_inplace_scratch_len()));
    let rows = pixels.len() / from;
    let mut columns = vec![[0.0; 3]; to * rows];
    for (y, row) in pixels.chunks_exact(from).enumerate() {
        // Two real channels travel as one complex signal.
        for (real, imaginary) in [(0, 1), (2, 2)] {
            for (x, pixel) in row.iter().enumerate() {
                old[x] = Complex32::new(pixel[real], pixel[imaginary]);
                old[2 * from - 1 - x] = old[x];
            }
            forward.process_with_scratch(&mut old, &mut scratch);
            (new[0], new[to]) = (old[0] * gains[0], Complex32::ZERO);
            for (bin, gain) in gains.iter().enumerate().skip(1) {
                (new[bin], new[2 * to - bin]) =
                    (old[bin] * gain, old[2 * from - bin] * gain.conj());
            }
            inverse.process_with_scratch(&mut new, &mut scratch);
            for (pixel, value) in columns[y..].iter_mut().step_by(rows).zip(&new) {
                (pixel[real], pixel[imaginary]) = (value.re, value.im);
            }
        }
    }
    columns
}
