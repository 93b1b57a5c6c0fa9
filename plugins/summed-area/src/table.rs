//! The table of running sums.

use aalab_plugin_api::{Result, Texture};
use aalab_texturing::table_with_capacity;
use fearless_simd::f64x4;
use fearless_simd::prelude::*;

use crate::spans::{Axis, Spans};

/// Doubles, because in floats the sums of a large texture lose whole levels of a byte. Aligned, so
/// that no entry straddles two cache lines.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
struct Sum([f64; 4]);

/// Entry (x, y) is the sum of the texels left of column x and above row y.
pub struct Table {
    sums: Vec<Sum>,
    pub axes: [Axis; 2],
    /// No mean lies outside the texels' own range, whatever the rounding.
    range: [[f64; 4]; 2],
}

impl Table {
    pub fn new(texture: &Texture) -> Result<Self> {
        let image = &texture.image;
        let (width, height) = (image.width as usize, image.height as usize);
        let mut sums = table_with_capacity((width + 1) * (height + 1));
        let mut above = vec![Sum::default(); width + 1];
        sums.extend_from_slice(&above);
        let [mut lowest, mut highest] = [[f32::MAX; 4], [f32::MIN; 4]];
        texture.for_each_row(|row| {
            let mut left = [0.0; 4];
            for (sum, texel) in above[1..].iter_mut().zip(row) {
                for (channel, &value) in texel.iter().enumerate() {
                    left[channel] += f64::from(value);
                    sum.0[channel] += left[channel];
                    lowest[channel] = lowest[channel].min(value);
                    highest[channel] = highest[channel].max(value);
                }
            }
            sums.extend_from_slice(&above);
        })?;
        let axes = [
            Axis { texels: width, wrap: image.wrap[0] },
            Axis { texels: height, wrap: image.wrap[1] },
        ];
        Ok(Self { sums, axes, range: [lowest, highest].map(|limit| limit.map(f64::from)) })
    }

    pub fn memory_bytes(&self) -> usize {
        size_of_val(self.sums.as_slice())
    }

    /// The mean over the rectangle at one place of a block.
    #[inline(always)]
    pub fn mean<S: Simd>(&self, simd: S, [columns, rows]: &[Spans; 2], place: usize) -> [f32; 3] {
        let mut sum = f64x4::splat(simd, 0.0);
        for end in &rows.ends {
            let row = end.index[place] as usize;
            sum = self.across(simd, row, columns, place).mul_add(end.weights[0][place], sum);
            sum = self.across(simd, row + 1, columns, place).mul_add(end.weights[1][place], sum);
        }
        if rows.wholes[place] != 0.0 {
            let last = self.axes[1].texels;
            sum = self.across(simd, last, columns, place).mul_add(rows.wholes[place], sum);
        }
        let mean = sum.max(self.range[0]).min(self.range[1]);
        [mean[0] as f32, mean[1] as f32, mean[2] as f32]
    }

    /// The mean over a span of the sums of the columns above `row`.
    #[inline(always)]
    fn across<S: Simd>(&self, simd: S, row: usize, columns: &Spans, place: usize) -> f64x4<S> {
        let last = self.axes[0].texels;
        let row = &self.sums[row * (last + 1)..][..last + 1];
        let mut sum = f64x4::splat(simd, 0.0);
        for end in &columns.ends {
            let column = end.index[place] as usize;
            sum = f64x4::load_array(simd, row[column].0).mul_add(end.weights[0][place], sum);
            sum = f64x4::load_array(simd, row[column + 1].0).mul_add(end.weights[1][place], sum);
        }
        if columns.wholes[place] != 0.0 {
            sum = f64x4::load_array(simd, row[last].0).mul_add(columns.wholes[place], sum);
        }
        sum
    }
}
