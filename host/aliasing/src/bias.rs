//! The steady error of a path-traced picture.

use crate::{Batches, Pixel};

/// Finds bias in linear light, before any clamp.
///
/// A screen clamps and bends noisy values, which darkens their mean. That comes of the noise and
/// goes with it, so it must not be taken for blur.
pub struct BiasMeter<'a> {
    pub width: usize,
    /// In linear light.
    pub truth: &'a [Pixel],
    /// The display value's derivative by linear light, at each of the truth's values.
    pub slopes: &'a [Pixel],
    /// The truth's own RMS error, in display values.
    pub truth_noise: f64,
}

impl BiasMeter<'_> {
    /// The squared bias in display values, from two linear renders that differ only in their seed.
    /// Their noises are independent, so the mean product of their errors leaves only what they share.
    pub fn squared(&self, renders: [&[Pixel]; 2]) -> f64 {
        let [first, second] = renders.map(|render| {
            let pairs = render.as_flattened().iter().zip(self.truth.as_flattened());
            let errors = pairs.zip(self.slopes.as_flattened());
            errors.map(|((own, wanted), slope)| slope * (own - wanted)).collect::<Vec<f32>>()
        });
        let mut products = Batches::default();
        let rows = first.chunks_exact(3 * self.width).zip(second.chunks_exact(3 * self.width));
        rows.enumerate().for_each(|(y, (first, second))| products.add_products(y, first, second));
        let (products, floor) = (products.over(first.len()), self.truth_noise.powi(2));
        // Fireflies make the estimate wild.
        if products.is_above(floor) { products.total() - floor } else { 0.0 }
    }
}
