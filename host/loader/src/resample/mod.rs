//! Resizes an image by any ratio with a separable kernel: along rows first, then down columns.
//!
//! Sums are kept in `f64`, so that a level made from thousands of texels keeps a constant exactly
//! and truncation to bytes does not depend on rounding error. One RGBA texel fills an AVX register.
//!
//! The source passes through once, in bands of rows, and each output row leaves as soon as its last
//! tap has come. So neither image need be in memory.

mod taps;

pub use aalab_plugin_api::Precision;
use aalab_plugin_api::Wrap;
use aalab_render::methods::{Fault, Kernel};
use aalab_scene::Rows;
use aalab_simd::dispatch;
use fearless_simd::{Simd, f64x4, prelude::*};
use taps::Taps;

/// The rows that are filtered together. They share each weight, and hide the latency of addition.
pub const BAND: usize = 4;

/// The size to resample to, and how.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Options {
    pub width: u32,
    pub height: u32,
    /// Along x, then y. With `None`, taps beyond the edge are dropped and the rest renormalised.
    pub wrap: [Option<Wrap>; 2],
    pub precision: Precision,
}

/// One resampling under way. It filters all four channels alike; premultiply first to honour alpha.
pub struct Resampler {
    source_width: usize,
    precision: Precision,
    across: Taps,
    /// For each band that is still to come, the output rows that it adds to.
    bands: std::vec::IntoIter<Vec<Share>>,
    /// The band after the first pass.
    filtered: [Vec<[f32; 4]>; BAND],
    /// For each output row. It is empty before the row's first tap and after its last.
    sums: Vec<Vec<[f64; 4]>>,
    spare_sums: Vec<Vec<[f64; 4]>>,
    finished: Vec<[f32; 4]>,
}

/// What one band adds to one output row.
#[derive(Clone)]
struct Share {
    y: usize,
    weights: [f64; BAND],
    is_last: bool,
}

impl Resampler {
    /// For a source of this width and height.
    pub fn new(source: (u32, u32), kernel: &dyn Kernel, options: &Options) -> Result<Self, Fault> {
        let Options { width, height, wrap, precision } = *options;
        let across = Taps::new(kernel, source.0, width, wrap[0])?;
        let down = Taps::new(kernel, source.1, height, wrap[1])?;
        let row = vec![[0.0; 4]; width as usize];
        Ok(Self {
            source_width: source.0 as usize,
            precision,
            across,
            bands: shares_by_band(&down, source.1 as usize).into_iter(),
            filtered: std::array::from_fn(|_| row.clone()),
            sums: vec![Vec::new(); height as usize],
            spare_sums: Vec::new(),
            finished: row,
        })
    }

    /// Takes the source's next [`BAND`] rows, or all that are left. `deliver` gets the output rows
    /// that they complete, each with its number. Where edges wrap, those come out of order.
    pub fn push(&mut self, band: &[[f32; 4]], deliver: &mut dyn FnMut(usize, &[[f32; 4]])) {
        let shares = self.bands.next().expect("the source has no more rows");
        let (width, precision) = (self.source_width, self.precision);
        // The rows that a short band lacks have no weight, so any will do.
        let rows = std::array::from_fn(|y| band.chunks(width).nth(y).unwrap_or(&band[..width]));
        dispatch!(simd => filter_rows(simd, rows, &self.across, precision, &mut self.filtered));
        for Share { y, weights, is_last } in shares {
            let sums = &mut self.sums[y];
            if sums.is_empty() {
                *sums =
                    self.spare_sums.pop().unwrap_or_else(|| vec![[0.0; 4]; self.finished.len()]);
            }
            dispatch!(simd => {
                add_rows(simd, &self.filtered, weights, sums);
                if is_last {
                    for (texel, sum) in self.finished.iter_mut().zip(sums.iter_mut()) {
                        *texel = narrow(std::mem::take(sum), precision);
                    }
                }
            });
            if is_last {
                self.spare_sums.push(std::mem::take(sums));
                deliver(y, &self.finished);
            }
        }
    }
}

fn shares_by_band(down: &Taps, source_height: usize) -> Vec<Vec<Share>> {
    let mut bands = vec![Vec::<Share>::new(); source_height.div_ceil(BAND)];
    for y in 0..down.outputs() {
        let mut last_band = 0;
        for (row, &weight) in down.runs(y).flat_map(|(first, weights)| (first..).zip(weights)) {
            last_band = row / BAND;
            let shares = &mut bands[last_band];
            if shares.last().is_none_or(|share| share.y != y) {
                shares.push(Share { y, weights: [0.0; BAND], is_last: false });
            }
            shares.last_mut().expect("it was just added").weights[row % BAND] = weight;
        }
        bands[last_band].last_mut().expect("every output has a tap").is_last = true;
    }
    bands
}

/// Passes all of `source` through a [`Resampler`].
pub fn resample_rows(
    source: &Rows,
    kernel: &dyn Kernel,
    options: &Options,
    mut deliver: impl FnMut(usize, &[[f32; 4]]),
) -> Result<(), Fault> {
    let mut resampler = Resampler::new((source.width, source.height), kernel, options)?;
    source.for_each_band(BAND, |band| resampler.push(band, &mut deliver));
    Ok(())
}

/// The sizes of the mip levels after level 0, down to 1x1. Odd sizes round down.
pub fn level_sizes(width: u32, height: u32) -> impl Iterator<Item = (u32, u32)> {
    (1..=width.max(height).ilog2())
        .map(move |level| ((width >> level).max(1), (height >> level).max(1)))
}

#[inline(always)]
fn filter_rows<S: Simd>(
    simd: S,
    rows: [&[[f32; 4]]; BAND],
    taps: &Taps,
    precision: Precision,
    outputs: &mut [Vec<[f32; 4]>; BAND],
) {
    // Slices of one known length need one check of bounds among them.
    let rows = rows.map(|row| &row[..rows[0].len()]);
    let mut outputs = outputs.each_mut().map(|row| &mut row[..taps.outputs()]);
    for x in 0..taps.outputs() {
        let mut sums = [f64x4::splat(simd, 0.0); BAND];
        for (first, weights) in taps.runs(x) {
            let runs = rows.map(|row| &row[first..][..weights.len()]);
            for (tap, &weight) in weights.iter().enumerate() {
                for (sum, run) in sums.iter_mut().zip(runs) {
                    *sum = widen(simd, run[tap]).mul_add(weight, *sum);
                }
            }
        }
        for (output, sum) in outputs.iter_mut().zip(sums) {
            output[x] = narrow(sum.into(), precision);
        }
    }
}

#[inline(always)]
fn add_rows<S: Simd>(
    simd: S,
    rows: &[Vec<[f32; 4]>; BAND],
    weights: [f64; BAND],
    sums: &mut [[f64; 4]],
) {
    let rows = rows.each_ref().map(|row| &row[..sums.len()]);
    for (x, sum) in sums.iter_mut().enumerate() {
        let mut total: f64x4<S> = (*sum).simd_into(simd);
        for (row, weight) in rows.iter().zip(weights) {
            total = widen(simd, row[x]).mul_add(weight, total);
        }
        *sum = total.into();
    }
}

#[inline(always)]
fn widen<S: Simd>(simd: S, [r, g, b, a]: [f32; 4]) -> f64x4<S> {
    [f64::from(r), f64::from(g), f64::from(b), f64::from(a)].simd_into(simd)
}

#[inline(always)]
fn narrow(sum: [f64; 4], precision: Precision) -> [f32; 4] {
    /// A byte over 255 is off by up to 1.5e-5 levels as an `f32`, which must not cost a level.
    const SLACK: f64 = 5e-5;
    let mut texel = [0.0; 4];
    for (channel, value) in texel.iter_mut().zip(sum) {
        *channel = match precision {
            Precision::Float => value as f32,
            Precision::TruncatedBytes => {
                (255.0 * value + SLACK).floor().clamp(0.0, 255.0) as f32 / 255.0
            }
        };
    }
    texel
}
