//! Separable filtering, one output row at a time so that the work stays in the first-level cache.

use fearless_simd::{f32x16, prelude::*};

/// Values in a vector, and in a cache line. Each row has this many spare on both sides.
const LANES: usize = 16;
const MAX_RADIUS: usize = 10;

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
        // An odd number of cache lines keeps the rows out of each other's cache sets.
        self.stride = ((width.div_ceil(LANES) + 2) | 1) * LANES;
        (self.width, self.height) = (width, height);
        self.values.resize(self.stride * height + 2 * LANES, 0.0);
        let address = self.values.as_ptr().addr() / size_of::<f32>();
        self.start = address.wrapping_neg() % LANES + LANES;
    }

    #[inline(always)]
    pub fn row(&self, y: usize) -> &[f32] {
        &self.values[self.start + y * self.stride..][..self.width]
    }

    #[inline(always)]
    pub fn row_mut(&mut self, y: usize) -> &mut [f32] {
        &mut self.values[self.start + y * self.stride..][..self.width]
    }

    #[inline(always)]
    pub fn first_rows_mut<const COUNT: usize>(&mut self) -> [&mut [f32]; COUNT] {
        let mut rows = self.values[self.start..].chunks_exact_mut(self.stride);
        std::array::from_fn(|_| &mut rows.next().expect("enough rows")[..self.width])
    }

    /// Starts to load a row, which need not exist. A reference is too large to stay in the cache.
    #[inline(always)]
    pub fn prefetch_row(&self, y: usize) {
        let first = self.values.as_ptr().wrapping_add(self.start + y * self.stride);
        (0..self.width).step_by(LANES).for_each(|x| aalab_simd::prefetch(first.wrapping_add(x)));
    }

    pub fn rows(&self) -> impl Iterator<Item = &[f32]> {
        (0..self.height).map(|y| self.row(y))
    }

    pub fn mean(&self) -> f64 {
        self.rows().map(row_sum).sum::<f64>() / (self.width * self.height) as f64
    }
}

/// The weights of a filter that is even or odd about its centre, from there outwards.
pub struct Taps([f32; MAX_RADIUS + 1]);

impl Taps {
    /// Samples `weight`, then scales the positive weights to sum to 1 and the negative ones to -1.
    pub fn normalised(radius: usize, weight: impl Fn(f64) -> f64) -> Self {
        assert!(radius <= MAX_RADIUS);
        let all = (0..=2 * radius).map(|tap| weight(tap as f64 - radius as f64));
        let positive: f64 = all.clone().map(|weight| weight.max(0.0)).sum();
        let negative: f64 = all.map(|weight| -weight.min(0.0)).sum();
        let scaled = |weight: f64| (weight / if weight < 0.0 { negative } else { positive }) as f32;
        Self(std::array::from_fn(
            |tap| if tap <= radius { scaled(weight(tap as f64)) } else { 0.0 },
        ))
    }

    pub fn gaussian(radius: usize, sigma: f64) -> Self {
        Self::normalised(radius, |x| gaussian(x, sigma))
    }
}

pub fn gaussian(x: f64, sigma: f64) -> f64 {
    (-x * x / (2.0 * sigma * sigma)).exp()
}

/// `COUNT` filters of one input, which share their loads. The last `ODD` of them are odd.
pub struct Filters<const RADIUS: usize, const COUNT: usize = 1, const ODD: usize = 0>(
    pub [Taps; COUNT],
);

impl<const RADIUS: usize, const COUNT: usize, const ODD: usize> Filters<RADIUS, COUNT, ODD> {
    /// Filters down the columns around row `y` of an image of `height` rows, into the rows of
    /// `output` from `first`. Edges repeat their pixel.
    ///
    /// `input` holds the whole image, or else its latest rows, each at its number modulo a height
    /// that is a power of two.
    #[inline(always)]
    pub fn down<S: Simd>(
        &self,
        simd: S,
        input: &Plane,
        (y, height): (usize, usize),
        (output, first): (&mut Plane, usize),
    ) {
        let mask = if input.height < height { input.height - 1 } else { usize::MAX };
        let mut starts = [[0; 2]; MAX_RADIUS + 1];
        for (tap, starts) in starts[..=RADIUS].iter_mut().enumerate() {
            let (above, below) = (y.saturating_sub(tap) & mask, (y + tap).min(height - 1) & mask);
            *starts = [input.start + above * input.stride, input.start + below * input.stride];
        }
        self.apply(simd, &input.values, &starts, (output, first));
        for row in first..first + COUNT {
            let start = output.start + row * output.stride;
            let end = start + output.width;
            let (left, right) = (output.values[start], output.values[end - 1]);
            output.values[start - LANES..][..LANES].fill(left);
            output.values[end..][..LANES].fill(right);
        }
    }

    /// Filters along a row that [`Self::down`] wrote, into the rows of `output` from `first`.
    #[inline(always)]
    pub fn across<S: Simd>(&self, simd: S, input: (&Plane, usize), output: (&mut Plane, usize)) {
        let mut starts = [[0; 2]; MAX_RADIUS + 1];
        for (tap, starts) in starts[..=RADIUS].iter_mut().enumerate() {
            *starts = [LANES - tap, LANES + tap];
        }
        let (plane, row) = input;
        self.apply(
            simd,
            &plane.values[plane.start + row * plane.stride - LANES..],
            &starts,
            output,
        );
    }

    /// `starts` holds, for each distance from the centre, where the two rows start in `values`.
    #[inline(always)]
    fn apply<S: Simd>(
        &self,
        simd: S,
        values: &[f32],
        starts: &[[usize; 2]; MAX_RADIUS + 1],
        (output, first): (&mut Plane, usize),
    ) {
        let length = output.width.next_multiple_of(LANES);
        for [before, after] in &starts[..=RADIUS] {
            assert!(before.max(after) + length <= values.len());
        }
        let rows = &mut output.values[output.start + first * output.stride..];
        for x in (0..length).step_by(LANES) {
            let mut sums = [f32x16::splat(simd, 0.0); COUNT];
            for tap in (0..RADIUS + 1).rev() {
                let [before, after] = [starts[tap][0] + x, starts[tap][1] + x];
                // SAFETY: `x + LANES <= length`, and each start was checked above. A check for
                // each load would take as long as the sums.
                let (before, after) = unsafe {
                    (
                        f32x16::from_slice(simd, values.get_unchecked(before..before + LANES)),
                        f32x16::from_slice(simd, values.get_unchecked(after..after + LANES)),
                    )
                };
                let even = if tap == 0 { after } else { after + before };
                for (index, sum) in sums.iter_mut().enumerate() {
                    let pair = if index + ODD < COUNT { even } else { after - before };
                    *sum += pair * self.0[index].0[tap];
                }
            }
            for (index, sum) in sums.iter().enumerate() {
                sum.store_slice(&mut rows[index * output.stride + x..][..LANES]);
            }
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
