//! A pixel kernel's converged picture, from one that has many more pixels.

use aalab_simd::dispatch;

use crate::{Pixel, Size};

/// Fine pixels to a pixel, each way. It is odd, so that a pixel's centre is that of a fine pixel.
pub const SUPERSAMPLING: usize = 5;

/// Shifts in fine pixels. They form a lattice, whose mean cancels the grid's lowest harmonics.
pub const WHOLE_SHIFTS: [[i32; 2]; SUPERSAMPLING] = [[0, 0], [1, 2], [2, -1], [-2, 1], [-1, -2]];

/// Points at which a kernel is evaluated in each fine pixel.
const STEPS: usize = 16;

/// A kernel's weights on fine pixels, from `-reach` to `reach`. They add up to 1.
pub struct Taps(Vec<f32>);

impl Taps {
    /// The distances, in pixels, at which [`Taps::new`] needs the weight of a kernel of this radius.
    pub fn distances(radius: f32) -> Vec<f32> {
        let count = STEPS * (2 * (radius * SUPERSAMPLING as f32 + 0.5).ceil() as usize + 1);
        let distance =
            |step: usize| (step as f32 + 0.5 - count as f32 / 2.0) / (STEPS * SUPERSAMPLING) as f32;
        (0..count).map(distance).collect()
    }

    /// `None` if the weights have no positive sum.
    ///
    /// A fine pixel holds only the scene's mean. Its slope is taken from its neighbours and weighted
    /// by the kernel's first moment there, or a smooth kernel would blur more than it does.
    pub fn new(weights: &[f32]) -> Option<Self> {
        let cells = weights.as_chunks::<STEPS>().0;
        let moment = |cell: Option<&[f32; STEPS]>| -> f32 {
            let steps = cell.into_iter().flatten().enumerate();
            steps.map(|(step, weight)| weight * ((step as f32 + 0.5) / STEPS as f32 - 0.5)).sum()
        };
        let tap = |index: usize| {
            let (before, after) = (cells.get(index.wrapping_sub(1)), cells.get(index + 1));
            cells[index].iter().sum::<f32>() + (moment(before) - moment(after)) / 2.0
        };
        let total: f32 = (0..cells.len()).map(tap).sum();
        (total > 0.0).then(|| Self((0..cells.len()).map(|index| tap(index) / total).collect()))
    }

    /// The picture of `size` under a shift in fine pixels, clamped as a screen shows it.
    pub fn apply(
        &self,
        fine: &[Pixel],
        [width, height]: Size,
        [right, down]: [i32; 2],
    ) -> Vec<Pixel> {
        let (fine_width, reach) = (SUPERSAMPLING * width, self.0.len() / 2);
        let first = |pixel: usize, shift: i32| {
            (SUPERSAMPLING * pixel + SUPERSAMPLING / 2) as isize + shift as isize - reach as isize
        };
        let inside = |index: isize, side: usize| {
            index.clamp(0, (SUPERSAMPLING * side) as isize - 1) as usize
        };
        let (mut line, mut pixels) =
            (vec![[0.0; 3]; fine_width], Vec::with_capacity(width * height));
        for y in 0..height {
            line.fill([0.0; 3]);
            for (index, &weight) in (first(y, down)..).zip(&self.0) {
                let row = fine[inside(index, height) * fine_width..][..fine_width].as_flattened();
                dispatch!(_ => add_scaled(line.as_flattened_mut(), row, weight));
            }
            pixels.extend((0..width).map(|x| {
                let mut sum = [0.0_f32; 3];
                for (index, &weight) in (first(x, right)..).zip(&self.0) {
                    add_scaled(&mut sum, &line[inside(index, width)], weight);
                }
                sum.map(|value| value.clamp(0.0, 1.0))
            }));
        }
        pixels
    }
}

#[inline(always)]
pub(crate) fn add_scaled(sums: &mut [f32], values: &[f32], weight: f32) {
    sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += weight * value);
}
