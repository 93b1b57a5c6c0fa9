//! The sum of pictures that are each shifted back by a fraction of a pixel, kept as a spectrum.

use std::f32::consts::TAU;
use std::sync::Arc;

use aalab_simd::dispatch;
use rustfft::num_complex::Complex32;
use rustfft::{Fft, FftPlanner};

use crate::{Pixel, Size};

/// Columns are gathered this many at a time: one cache line of each row.
const STRIP: usize = 8;

/// The Fourier transform of pictures of one size.
pub struct Transform {
    size: Size,
    /// Along a row, and down a column.
    plans: [Arc<dyn Fft<f32>>; 2],
}

impl Transform {
    pub fn new(size: Size) -> Self {
        let mut planner = FftPlanner::new();
        Self { size, plans: size.map(|side| planner.plan_fft_forward(side)) }
    }
}

pub(crate) struct ShiftedSum<'a> {
    transform: &'a Transform,
    /// Column by column: red with green as its imaginary part, and then blue.
    sums: [Vec<Complex32>; 2],
    rows: Vec<Complex32>,
}

impl<'a> ShiftedSum<'a> {
    pub fn new(transform: &'a Transform) -> Self {
        let zeros = || vec![Complex32::ZERO; transform.size[0] * transform.size[1]];
        Self { transform, sums: [zeros(), zeros()], rows: zeros() }
    }

    /// Adds a picture that a grid saw under `shift`. It must fade out at its borders, which wrap.
    pub fn add(&mut self, pixels: &[Pixel], shift: [f32; 2]) {
        let Transform { size: [width, height], plans: [across, down] } = self.transform;
        let (turns_across, turns_down) = (turns(*width, shift[0]), turns(*height, shift[1]));
        let mut strip = vec![Complex32::ZERO; STRIP * height];
        let room = across.get_inplace_scratch_len().max(down.get_inplace_scratch_len());
        let mut scratch = vec![Complex32::ZERO; room];
        for (plane, sums) in self.sums.iter_mut().enumerate() {
            for (value, &[red, green, blue]) in self.rows.iter_mut().zip(pixels) {
                *value = if plane == 0 { Complex32::new(red, green) } else { blue.into() };
            }
            across.process_with_scratch(&mut self.rows, &mut scratch);
            for (sums, left) in sums.chunks_mut(STRIP * height).zip((0..).step_by(STRIP)) {
                let (strip, count) = (&mut strip[..sums.len()], sums.len() / height);
                for (y, row) in self.rows.chunks_exact(*width).enumerate() {
                    for (x, value) in row[left..left + count].iter().enumerate() {
                        strip[x * height + y] = *value;
                    }
                }
                down.process_with_scratch(strip, &mut scratch);
                let columns = sums.chunks_exact_mut(*height).zip(strip.chunks_exact(*height));
                for ((sums, column), turn) in columns.zip(&turns_across[left..]) {
                    dispatch!(_ => add_turned(sums, column, &turns_down, *turn));
                }
            }
        }
    }

    /// The sum of the squares of all its values, by Parseval's theorem.
    pub fn energy(&self) -> f64 {
        let squares = self.sums.iter().flatten().map(|value| f64::from(value.norm_sqr()));
        squares.sum::<f64>() / self.rows.len() as f64
    }
}

#[inline(always)]
fn add_turned(sums: &mut [Complex32], values: &[Complex32], turns: &[Complex32], turn: Complex32) {
    for ((sum, value), own) in sums.iter_mut().zip(values).zip(turns) {
        *sum += value * own * turn;
    }
}

/// What undoes a shift, for each bin of a transform.
fn turns(bins: usize, shift: f32) -> Vec<Complex32> {
    let frequency = |bin: usize| bin as f32 / bins as f32 - f32::from(2 * bin > bins);
    (0..bins).map(|bin| Complex32::cis(-TAU * frequency(bin) * shift)).collect()
}
