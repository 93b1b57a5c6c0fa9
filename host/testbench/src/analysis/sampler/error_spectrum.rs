//! The mean periodogram of the pixels' errors. Blue noise has little power near its centre.

use std::array::from_fn;
use std::f32::consts::TAU;

use aalab_results::{Field, Spectrum};

use super::spectrum::radial_means;
use crate::analysis::rounded;

/// The side of the tiles whose periodograms are averaged.
const TILE: usize = 32;
const HIGHEST: usize = TILE / 2;
const SIDE: usize = TILE + 1;
/// Errors that vary by less than this differ only in rounding.
const LEAST_DEVIATION: f64 = 1e-6;

type Tile = [[f32; TILE]; TILE];

/// Each image holds `side` rows of `side` errors, where that is a multiple of the tile's.
pub fn error_spectrum(images: &[Vec<f64>], side: usize, samples: u32) -> Option<Spectrum> {
    let turns: [Tile; 2] = [f32::cos, f32::sin].map(|wave| {
        let steps: [f32; TILE] = from_fn(|step| wave(TAU * step as f32 / TILE as f32));
        from_fn(|frequency| from_fn(|place| steps[frequency * place % TILE]))
    });
    let (mut sums, mut tiles) = ([[0.0; TILE]; TILE], 0);
    for errors in images {
        let mean = errors.iter().sum::<f64>() / errors.len() as f64;
        for corner in 0..(side / TILE).pow(2) {
            let [left, top] = [corner % (side / TILE), corner / (side / TILE)].map(|at| at * TILE);
            let tile =
                from_fn(|y| from_fn(|x| (errors[(top + y) * side + left + x] - mean) as f32));
            let rows = transform(&turns, &[tile, [[0.0; TILE]; TILE]]);
            let [real, imaginary] = transform(&turns, &rows);
            let values = real.as_flattened().iter().zip(imaginary.as_flattened());
            for (sum, (real, imaginary)) in sums.as_flattened_mut().iter_mut().zip(values) {
                *sum += f64::from(real * real + imaginary * imaginary);
            }
            tiles += 1;
        }
    }
    let mean = sums.as_flattened().iter().sum::<f64>() / (TILE * TILE) as f64;
    if mean <= (tiles * TILE * TILE) as f64 * LEAST_DEVIATION.powi(2) {
        return None;
    }
    let at = |cell: usize| sums[(cell / SIDE + HIGHEST) % TILE][(cell % SIDE + HIGHEST) % TILE];
    let power: Vec<f64> = (0..SIDE * SIDE).map(|cell| at(cell) / mean).collect();
    let shown = |&value: &f64| rounded((value * 100.0).round() / 100.0, 2) as f32;
    Some(Spectrum {
        samples,
        radial: radial_means(&power, HIGHEST, 1.0 / TILE as f64),
        power: Field {
            side: SIDE as u32,
            extent: SIDE as f32 / (2 * TILE) as f32,
            values: power.iter().map(shown).collect(),
        },
    })
}

/// The Fourier transform of each column, as a row.
fn transform([cosines, sines]: &[Tile; 2], [real, imaginary]: &[Tile; 2]) -> [Tile; 2] {
    let mut result = [[[0.0; TILE]; TILE]; 2];
    for column in 0..TILE {
        for y in 0..TILE {
            let (real, imaginary) = (real[y][column], imaginary[y][column]);
            for bin in 0..TILE {
                result[0][column][bin] += real * cosines[y][bin] + imaginary * sines[y][bin];
                result[1][column][bin] += imaginary * cosines[y][bin] - real * sines[y][bin];
            }
        }
    }
    result
}

#[test]
fn a_wave_has_power_only_at_its_frequency() {
    let wave = |at: i32| (TAU * (3 * (at % 64) + 5 * (at / 64)) as f32 / 32.0).sin();
    let errors = (0..64 * 64).map(|at| f64::from(0.3 + wave(at))).collect();
    for (cell, power) in error_spectrum(&[errors], 64, 1).unwrap().power.values.iter().enumerate() {
        let frequency = [cell % SIDE, cell / SIDE].map(|along| along as i32 - HIGHEST as i32);
        // Half of 32 * 32, to two digits.
        assert_eq!(*power, if [[3, 5], [-3, -5]].contains(&frequency) { 510.0 } else { 0.0 });
    }
    assert_eq!(error_spectrum(&[vec![0.3; 64 * 64]], 64, 1), None);
}
