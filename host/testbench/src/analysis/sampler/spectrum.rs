//! The mean periodogram of point sets, at the whole frequencies of the unit square.

use std::f32::consts::TAU;

use aalab_results::{Field, Spectrum};
use aalab_simd::dispatch;

use crate::analysis::rounded;

/// In cycles per pixel.
const HIGHEST: usize = 24;
const SIDE: usize = 2 * HIGHEST + 1;

/// Harmonics are worked out in runs of this many.
const LANES: usize = (HIGHEST + 1).next_power_of_two();

/// Each set is its x and its y. All have the same size, and there is at least one.
pub fn spectrum(sets: &[[&[f32]; 2]]) -> Spectrum {
    // Power is the same at opposite frequencies, so only the lower half is summed.
    let mut half = [[0.0; SIDE]; HIGHEST + 1];
    for [x, y] in sets {
        let [across, down]: [Vec<_>; 2] =
            [x, y].map(|along| along.iter().map(|&turns| harmonics(turns)).collect());
        dispatch!(_ => add_periodogram(&across, &down, &mut half));
    }
    let samples = sets[0][0].len();
    let lower: Vec<f64> = half
        .as_flattened()
        .iter()
        .map(|&sum| f64::from(sum) / (samples * sets.len()) as f64)
        .collect();
    let power: Vec<f64> = lower[SIDE..].iter().rev().chain(&lower).copied().collect();
    let shown = |&value: &f64| rounded((value * 1e3).round() / 1e3, 3) as f32;
    Spectrum {
        samples: samples as u32,
        radial: radial_means(&power, HIGHEST, 1.0),
        power: Field {
            side: SIDE as u32,
            extent: SIDE as f32 / 2.0,
            values: power.iter().map(shown).collect(),
        },
    }
}

/// The cosines and the sines of the multiples of an angle.
type Harmonics = [[f32; LANES]; 2];

/// Four sums of products give the power at a frequency and at its mirror image.
#[inline(always)]
fn add_periodogram(
    across: &[Harmonics],
    down: &[Harmonics],
    power: &mut [[f32; SIDE]; HIGHEST + 1],
) {
    for (frequency, row) in power.iter_mut().enumerate() {
        let mut sums = [[0.0; 2 * LANES]; 2];
        for (across, down) in across.iter().zip(down) {
            for (sums, down) in sums.iter_mut().zip(down) {
                for (sum, across) in sums.iter_mut().zip(across.as_flattened()) {
                    *sum += across * down[frequency];
                }
            }
        }
        for column in 0..=HIGHEST {
            let (cos_cos, sin_cos) = (sums[0][column], sums[0][LANES + column]);
            let (cos_sin, sin_sin) = (sums[1][column], sums[1][LANES + column]);
            row[HIGHEST + column] += (cos_cos - sin_sin).powi(2) + (cos_sin + sin_cos).powi(2);
            if column > 0 {
                row[HIGHEST - column] += (cos_cos + sin_sin).powi(2) + (cos_sin - sin_cos).powi(2);
            }
        }
    }
}

/// Of a fraction of a turn. Each step doubles the number that are known.
fn harmonics(turns: f32) -> Harmonics {
    let (mut sine, mut cosine) = (TAU * turns).sin_cos();
    let (mut cosines, mut sines) = ([1.0; LANES], [0.0; LANES]);
    for step in 0..LANES.ilog2() {
        let known = 1 << step;
        for low in 0..known {
            cosines[known + low] = cosines[low] * cosine - sines[low] * sine;
            sines[known + low] = cosines[low] * sine + sines[low] * cosine;
        }
        (sine, cosine) = (2.0 * sine * cosine, cosine * cosine - sine * sine);
    }
    [cosines, sines]
}

/// Over rings one cell wide, of a square that reaches `highest` cells from its centre. A cell is
/// `step` cycles per pixel. The centre is left out.
pub fn radial_means(power: &[f64], highest: usize, step: f64) -> Vec<[f64; 2]> {
    let (mut rings, side) = (vec![(0.0, 0.0); highest + 1], 2 * highest + 1);
    for (cell, value) in power.iter().enumerate() {
        let [x, y] = [cell % side, cell / side].map(|along| along.abs_diff(highest) as f64);
        if let Some((sum, cells)) = rings.get_mut(x.hypot(y).round() as usize) {
            *sum += value;
            *cells += 1.0;
        }
    }
    let mean = |ring: usize| [ring as f64 * step, rounded(rings[ring].0 / rings[ring].1, 3)];
    (1..=highest).map(mean).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lattice_has_power_only_on_its_dual() {
        let [x, y] = [1, 2].map(|step| [0, 1, 2, 3, 4, 5, 6].map(|i| (step * i % 7) as f32 / 7.0));
        for (cell, power) in spectrum(&[[&x, &y]]).power.values.into_iter().enumerate() {
            let [x, y] = [cell % SIDE, cell / SIDE].map(|along| along as i32 - HIGHEST as i32);
            assert_eq!(power, if (x + 2 * y) % 7 == 0 { 7.0 } else { 0.0 }, "at ({x}, {y})");
        }
    }
}
