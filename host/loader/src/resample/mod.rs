//! Resizes an image by any ratio with a separable kernel: along rows first, then down columns.
//!
//! Sums are kept in `f64`, so that a level made from thousands of texels keeps a constant exactly
//! and truncation to bytes does not depend on rounding error. One RGBA texel fills an AVX register.

mod taps;

use std::ops::Range;

pub use aalab_plugin_api::Precision;
use aalab_plugin_api::Wrap;
use aalab_render::methods::{Fault, Kernel};
use aalab_scene::Image;
use aalab_simd::dispatch;
use fearless_simd::{Simd, f64x4, prelude::*};
use taps::Taps;

/// The output is made in strips of this many columns, so that little is held between the passes.
const STRIP: usize = 256;

/// The size to resample to, and how.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Options {
    pub width: u32,
    pub height: u32,
    /// Along x, then y. With `None`, taps beyond the edge are dropped and the rest renormalised.
    pub wrap: [Option<Wrap>; 2],
    pub precision: Precision,
}

/// Filters all four channels alike; premultiply first to honour alpha.
pub fn resample(image: &Image, kernel: &dyn Kernel, options: &Options) -> Result<Image, Fault> {
    let Options { width, height, wrap, precision } = *options;
    let across = Taps::new(kernel, image.width, width, wrap[0])?;
    let down = Taps::new(kernel, image.height, height, wrap[1])?;
    let mut texels = vec![[0.0; 4]; across.outputs() * down.outputs()];
    for left in (0..across.outputs()).step_by(STRIP) {
        let strip = left..across.outputs().min(left + STRIP);
        let output = texels.chunks_exact_mut(across.outputs()).map(|row| &mut row[strip.clone()]);
        dispatch!(simd => {
            let rows = filter_rows(simd, image, strip.clone(), &across, precision);
            filter_columns(&rows, strip.len(), &down, precision, output)
        });
    }
    Ok(Image { width, height, texels })
}

/// The sizes of the mip levels after level 0, down to 1x1. Odd sizes round down.
pub fn level_sizes(width: u32, height: u32) -> impl Iterator<Item = (u32, u32)> {
    (1..=width.max(height).ilog2())
        .map(move |level| ((width >> level).max(1), (height >> level).max(1)))
}

#[inline(always)]
fn filter_rows<S: Simd>(
    simd: S,
    image: &Image,
    strip: Range<usize>,
    taps: &Taps,
    precision: Precision,
) -> Vec<[f32; 4]> {
    let mut output = vec![[0.0; 4]; strip.len() * image.height as usize];
    let rows = image.texels.chunks_exact(image.width as usize);
    for (row, output) in rows.zip(output.chunks_exact_mut(strip.len())) {
        for (x, output) in strip.clone().zip(output) {
            // Four sums in turn hide the latency of addition.
            let mut sums = [f64x4::splat(simd, 0.0); 4];
            for (first, weights) in taps.runs(x) {
                let (texel_groups, last_texels) = row[first..][..weights.len()].as_chunks::<4>();
                let (weight_groups, last_weights) = weights.as_chunks::<4>();
                for (texels, weights) in texel_groups.iter().zip(weight_groups) {
                    for lane in 0..4 {
                        sums[lane] += widen(simd, texels[lane]) * weights[lane];
                    }
                }
                for (&texel, &weight) in last_texels.iter().zip(last_weights) {
                    sums[0] += widen(simd, texel) * weight;
                }
            }
            *output = narrow(((sums[0] + sums[1]) + (sums[2] + sums[3])).into(), precision);
        }
    }
    output
}

#[inline(always)]
fn filter_columns<'a>(
    texels: &[[f32; 4]],
    width: usize,
    taps: &Taps,
    precision: Precision,
    output_rows: impl Iterator<Item = &'a mut [[f32; 4]]>,
) {
    let mut sums = vec![[0.0_f64; 4]; width];
    for (y, output) in output_rows.enumerate() {
        sums.fill([0.0; 4]);
        for (first, weights) in taps.runs(y) {
            for (row, weight) in texels[first * width..].chunks_exact(width).zip(weights) {
                for (sum, &value) in sums.as_flattened_mut().iter_mut().zip(row.as_flattened()) {
                    *sum += weight * f64::from(value);
                }
            }
        }
        for (output, &sum) in output.iter_mut().zip(&sums) {
            *output = narrow(sum, precision);
        }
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
