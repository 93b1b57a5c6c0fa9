//! The mean periodogram of point sets, at the whole frequencies of the unit square.

use std::f32::consts::TAU;

use aalab_results::{Field, Spectrum};

use crate::analysis::rounded;

/// In cycles per pixel.
const HIGHEST: usize = 24;
const SIDE: usize = 2 * HIGHEST + 1;

/// All sets have the same size, and there is at least one.
pub fn spectrum(sets: &[&[[f32; 2]]]) -> Spectrum {
    // Power is the same at opposite frequencies, so only the lower half is summed.
    let mut half = [[0.0; SIDE]; HIGHEST + 1];
    for points in sets {
        add_periodogram(points, &mut half);
    }
    let samples = sets[0].len();
    let lower: Vec<f64> = half
        .as_flattened()
        .iter()
        .map(|&sum| f64::from(sum) / (samples * sets.len()) as f64)
        .collect();
    let power: Vec<f64> = lower[SIDE..].iter().rev().chain(&lower).copied().collect();
    let shown = |&value: &f64| rounded((value * 1e3).round() / 1e3, 3) as f32;
    Spectrum {
        samples: samples as u32,
        radial: radial_means(&power),
        power: Field {
            side: SIDE as u32,
            extent: SIDE as f32 / 2.0,
            values: power.iter().map(shown).collect(),
        },
    }
}

fn add_periodogram(points: &[[f32; 2]], power: &mut [[f32; SIDE]; HIGHEST + 1]) {
    let mut sums = [[[0.0f32; SIDE]; 2]; HIGHEST + 1];
    for point in points {
        let [across, down] = point.map(harmonics);
        let at = |column: usize| across[column.abs_diff(HIGHEST)];
        let cosines: [f32; SIDE] = std::array::from_fn(|column| at(column).0);
        let sines: [f32; SIDE] =
            std::array::from_fn(
                |column| if column < HIGHEST { -at(column).1 } else { at(column).1 },
            );
        for ([real, imaginary], (cosine, sine)) in sums.iter_mut().zip(down) {
            for column in 0..SIDE {
                real[column] += cosines[column] * cosine - sines[column] * sine;
                imaginary[column] += cosines[column] * sine + sines[column] * cosine;
            }
        }
    }
    for (row, [real, imaginary]) in power.iter_mut().zip(&sums) {
        for column in 0..SIDE {
            row[column] += real[column].powi(2) + imaginary[column].powi(2);
        }
    }
}

/// The cosine and sine of each multiple of a fraction of a turn.
fn harmonics(turns: f32) -> [(f32, f32); HIGHEST + 1] {
    let (sine, cosine) = (TAU * turns).sin_cos();
    let mut multiples = [(1.0, 0.0); HIGHEST + 1];
    for multiple in 1..=HIGHEST {
        let (real, imaginary) = multiples[multiple - 1];
        multiples[multiple] = (real * cosine - imaginary * sine, real * sine + imaginary * cosine);
    }
    multiples
}

/// Over rings one cycle wide. The peak at zero, which every set has, is left out.
fn radial_means(power: &[f64]) -> Vec<[f64; 2]> {
    let mut rings = [(0.0, 0.0); HIGHEST + 1];
    for (cell, value) in power.iter().enumerate() {
        let [x, y] = [cell % SIDE, cell / SIDE].map(|along| along.abs_diff(HIGHEST) as f64);
        if let Some((sum, cells)) = rings.get_mut(x.hypot(y).round() as usize) {
            *sum += value;
            *cells += 1.0;
        }
    }
    (1..=HIGHEST).map(|ring| [ring as f64, rounded(rings[ring].0 / rings[ring].1, 3)]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lattice_has_power_only_on_its_dual() {
        let points: Vec<[f32; 2]> =
            (0..7).map(|i| [i as f32 / 7.0, (2 * i % 7) as f32 / 7.0]).collect();
        for (cell, power) in spectrum(&[&points]).power.values.into_iter().enumerate() {
            let [x, y] = [cell % SIDE, cell / SIDE].map(|along| along as i32 - HIGHEST as i32);
            assert_eq!(power, if (x + 2 * y) % 7 == 0 { 7.0 } else { 0.0 }, "at ({x}, {y})");
        }
    }
}
