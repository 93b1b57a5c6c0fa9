//! A mean over a picture in parts, whose spread says how sure it is.

use aalab_results::BATCHES;

/// Pixels are dealt to the batches in squares of this side, beyond which their noise is hardly alike.
pub const BLOCK: usize = 8;

/// A mean counts only if it is this many standard errors from none.
const LEAST_SIGNIFICANCE: f64 = 2.0;

/// A mean over a picture, as the part that each batch of pixels adds to it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Batches(pub(crate) [f64; BATCHES]);

impl Batches {
    pub fn total(&self) -> f64 {
        self.0.iter().sum()
    }

    pub fn shares(&self) -> [f32; BATCHES] {
        let total = self.total();
        self.0.map(|part| if total > 0.0 { (part / total) as f32 } else { 0.0 })
    }

    /// Every row and column of blocks meets all the batches, so each is a fair sample of the picture.
    pub(crate) fn add_block(&mut self, column: usize, y: usize, sum: f32) {
        self.0[(column + 5 * (y / BLOCK)) % BATCHES] += f64::from(sum);
    }

    pub(crate) fn add_products(&mut self, y: usize, first: &[f32], second: &[f32]) {
        for (x, (first, second)) in
            first.chunks(3 * BLOCK).zip(second.chunks(3 * BLOCK)).enumerate()
        {
            // Separate sums let the compiler use vectors.
            let mut lanes = [0.0; 4];
            let ((first, first_rest), (second, second_rest)) =
                (first.as_chunks::<4>(), second.as_chunks::<4>());
            for (first, second) in first.iter().zip(second) {
                (0..4).for_each(|lane| lanes[lane] += first[lane] * second[lane]);
            }
            let rest: f32 = first_rest.iter().zip(second_rest).map(|(a, b)| a * b).sum();
            self.add_block(x, y, (lanes[0] + lanes[2]) + (lanes[1] + lanes[3]) + rest);
        }
    }

    pub(crate) fn add(&mut self, other: &Self) {
        self.0.iter_mut().zip(other.0).for_each(|(own, other)| *own += other);
    }

    /// Whether the total is above `floor` by more than the spread of the batches leaves in doubt.
    pub(crate) fn is_above(&self, floor: f64) -> bool {
        let batches = BATCHES as f64;
        let spread: f64 = self.0.iter().map(|part| (part - self.total() / batches).powi(2)).sum();
        self.total() - floor > LEAST_SIGNIFICANCE * (spread * batches / (batches - 1.0)).sqrt()
    }

    pub(crate) fn over(self, count: usize) -> Self {
        Self(self.0.map(|part| part / count.max(1) as f64))
    }
}
