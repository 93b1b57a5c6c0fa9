//! Whether two methods differ by more than chance, by a paired test on batches of pixels.

use aalab_results::{RankBy, Reading};

/// Student's t for a two-sided 95% interval, at one degree of freedom fewer than there are batches.
const T_95: f64 = 2.131;

/// Losses this close tie whatever the test says, since instruction sets round differently.
pub(super) const LEAST_MARGIN: f64 = 1e-3;

/// Half the 95% interval of the logarithm of the ratio of two methods' losses. Each has one reading
/// for each scene.
///
/// Both see the same reference on the same pixels, so its noise and the scene's own unevenness
/// cancel in each batch. What is left varies from batch to batch as it would from seed to seed.
pub(super) fn margin(first: &[&Reading], second: &[&Reading], rank_by: RankBy) -> f64 {
    if is_fixed(first) && is_fixed(second) {
        return LEAST_MARGIN;
    }
    let variance = |(first, second): (&&Reading, &&Reading)| first.paired_variance(second, rank_by);
    let total: f64 = first.iter().zip(second).filter_map(variance).sum();
    // These two are roots of what the batches add up.
    let power = if matches!(rank_by, RankBy::Visible | RankBy::Rmse) { 0.5 } else { 1.0 };
    (T_95 * power * total.sqrt() / first.len() as f64).max(LEAST_MARGIN)
}

/// Whether a method has no randomness. Only a split tries a second seed.
fn is_fixed(readings: &[&Reading]) -> bool {
    let mut tried =
        readings.iter().filter(|reading| reading.on_scene.figures.split.is_some()).peekable();
    tried.peek().is_some() && tried.all(|reading| reading.is_fixed)
}

/// The ranks of `count` entries that are in order, from 1.
///
/// An entry ties only if it is level with every entry of the rank above. Otherwise one wide margin,
/// or a chain of narrow ones, would tie entries that plainly differ.
pub(super) fn ranks(count: usize, are_level: impl Fn(usize, usize) -> bool) -> Vec<usize> {
    let mut first = 0;
    let rank = |index| {
        if !(first..index).all(|above| are_level(above, index)) {
            first = index;
        }
        first + 1
    };
    (0..count).map(rank).collect()
}
