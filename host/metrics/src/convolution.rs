//! Separable filtering, one output row at a time so that the work stays in the first-level cache.

use aalab_simd::{Level, dispatch};
use fearless_simd::{f32x16, prelude::*};

/// Values filtered in one step. Rows are padded to a multiple of it.
const BLOCK: usize = 64;
/// Values in a vector, and in a cache line.
const LANES: usize = 16;
const MAX_RADIUS: usize = 10;
const MAX_TAPS: usize = 2 * MAX_RADIUS + 1;

/// One channel of an image.
#[derive(Default)]
pub struct Plane {
    pub width: usize,
    pub height: usize,
    stride: usize,
    /// Where the first row starts: on a cache line, so that no load of a row straddles two.
    start: usize,
    values: Vec<f32>,
}

impl Plane {
    pub fn new(width: usize, height: usize) -> Self {
        let mut plane = Self::default();
        plane.resize(width, height);
        plane
    }

    /// Changes the size, leaving the values unspecified.
    pub fn resize(&mut self, width: usize, height: usize) {
        // The extra cache line keeps the rows of a 512-wide image out of each other's cache sets.
        self.stride = width.next_multiple_of(BLOCK) + LANES;
        (self.width, self.height) = (width, height);
        self.values.resize(self.stride * height + LANES, 0.0);
        self.start = (self.values.as_ptr().addr() / size_of::<f32>()).wrapping_neg() % LANES;
    }

    #[inline(always)]
    pub fn row(&self, y: usize) -> &[f32] {
        &self.values[self.start + y * self.stride..][..self.width]
    }

    #[inline(always)]
    pub fn row_mut(&mut self, y: usize) -> &mut [f32] {
        &mut self.values[self.start + y * self.stride..][..self.width]
    }

    pub fn first_rows_mut<const COUNT: usize>(&mut self) -> [&mut [f32]; COUNT] {
        let mut rows = self.values[self.start..].chunks_exact_mut(self.stride);
        std::array::from_fn(|_| &mut rows.next().expect("enough rows")[..self.width])
    }

    pub fn rows(&self) -> impl Iterator<Item = &[f32]> {
        (0..self.height).map(|y| self.row(y))
    }

    pub fn mean(&self) -> f64 {
        self.rows().map(row_sum).sum::<f64>() / (self.width * self.height) as f64
    }
}

/// The weights of a one-dimensional filter, from `-radius` to `radius`.
pub struct Taps(Vec<f32>);

impl Taps {
    /// Samples `weight`, then scales the positive weights to sum to 1 and the negative ones to -1.
    pub fn normalised(radius: usize, weight: impl Fn(f64) -> f64) -> Self {
        assert!(radius <= MAX_RADIUS);
        let weights: Vec<f64> =
            (0..=2 * radius).map(|tap| weight(tap as f64 - radius as f64)).collect();
        let positive: f64 = weights.iter().map(|weight| weight.max(0.0)).sum();
        let negative: f64 = weights.iter().map(|weight| -weight.min(0.0)).sum();
        let scaled =
            |&weight: &f64| (weight / if weight < 0.0 { negative } else { positive }) as f32;
        Self(weights.iter().map(scaled).collect())
    }

    pub fn gaussian(radius: usize, sigma: f64) -> Self {
        Self::normalised(radius, |x| gaussian(x, sigma))
    }

    pub fn radius(&self) -> usize {
        self.0.len() / 2
    }
}

pub fn gaussian(x: f64, sigma: f64) -> f64 {
    (-x * x / (2.0 * sigma * sigma)).exp()
}

/// Filters down the columns of a plane, then along the resulting row. Edges repeat their pixel.
pub struct RowFilter {
    level: Level,
    width: usize,
    columns: Vec<f32>,
}

impl RowFilter {
    pub fn new(width: usize) -> Self {
        let columns = vec![0.0; width.next_multiple_of(BLOCK) + 2 * MAX_RADIUS];
        Self { level: aalab_simd::level(), width, columns }
    }

    /// A buffer for [`Self::across`]; only its first `width` values have a meaning.
    pub fn output_row(&self) -> Vec<f32> {
        vec![0.0; self.width.next_multiple_of(BLOCK)]
    }

    pub fn down(&mut self, plane: &Plane, y: usize, taps: &Taps) -> &Self {
        let sources: [&[f32]; MAX_TAPS] = std::array::from_fn(|tap| {
            let row = (y + tap).saturating_sub(taps.radius()).min(plane.height - 1);
            &plane.values[plane.start + row * plane.stride..]
        });
        let output = &mut self.columns[MAX_RADIUS..][..self.width.next_multiple_of(BLOCK)];
        dispatch!(self.level, simd => weighted_sum(simd, &sources, &taps.0, output));
        let (first, last) = (output[0], output[self.width - 1]);
        self.columns[..MAX_RADIUS].fill(first);
        self.columns[MAX_RADIUS + self.width..].fill(last);
        self
    }

    pub fn across(&self, taps: &Taps, output: &mut [f32]) {
        let sources: [&[f32]; MAX_TAPS] =
            std::array::from_fn(|tap| &self.columns[MAX_RADIUS - taps.radius() + tap..]);
        dispatch!(self.level, simd => weighted_sum(simd, &sources, &taps.0, output));
    }
}

#[inline(always)]
fn weighted_sum<S: Simd>(simd: S, sources: &[&[f32]], weights: &[f32], output: &mut [f32]) {
    for (index, block) in output.chunks_exact_mut(BLOCK).enumerate() {
        // Four independent sums hide the latency of each addition.
        let mut sums = [f32x16::splat(simd, 0.0); BLOCK / LANES];
        for (source, &weight) in sources.iter().zip(weights) {
            let values = &source[index * BLOCK..(index + 1) * BLOCK];
            for (sum, values) in sums.iter_mut().zip(values.chunks_exact(LANES)) {
                *sum += f32x16::from_slice(simd, values) * weight;
            }
        }
        for (sum, output) in sums.iter().zip(block.chunks_exact_mut(LANES)) {
            sum.store_slice(output);
        }
    }
}

/// The sum of a row, in a fixed order that vectorises.
#[inline(always)]
pub fn row_sum(values: &[f32]) -> f64 {
    let (blocks, rest) = values.as_chunks::<8>();
    let mut lanes = [0.0_f64; 8];
    for block in blocks {
        for (lane, &value) in lanes.iter_mut().zip(block) {
            *lane += f64::from(value);
        }
    }
    lanes.iter().sum::<f64>() + rest.iter().copied().map(f64::from).sum::<f64>()
}
