//! Whether two methods differ by more than chance, by a paired test on batches of pixels.

use std::collections::BTreeSet;

use aalab_results::{Measurement, Method, PluginKind, RankBy, Reading, SceneRecord};

use super::{LEAST_LOSS, overall};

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
    // How much of a change in a loss reaches the mean over the scenes.
    let share =
        |loss: f64| if rank_by == RankBy::Visible { loss / (loss + LEAST_LOSS) } else { 1.0 };
    let loss = |reading: &Reading| reading.on_scene.figures.get(rank_by).unwrap_or_default();
    let variance = |(first, second): (&&Reading, &&Reading)| {
        Some(first.paired_variance(second, rank_by)? * share(loss(second)).powi(2))
    };
    let total: f64 = first.iter().zip(second).filter_map(variance).sum();
    let total = total / share(overall(second.iter().map(|own| loss(own)), rank_by)).powi(2);
    // These two are roots of what the batches add up.
    let power = if matches!(rank_by, RankBy::Visible | RankBy::Rmse) { 0.5 } else { 1.0 };
    (T_95 * power * total.sqrt() / first.len() as f64).max(LEAST_MARGIN)
}

/// Of the margins between neighbours, among `count` entries that are in order.
pub(super) fn median_margin(count: usize, margin: impl Fn(usize, usize) -> f64) -> f64 {
    let mut margins: Vec<_> = (1..count).map(|place| margin(place - 1, place)).collect();
    margins.sort_by(f64::total_cmp);
    margins.get(margins.len() / 2).copied().unwrap_or(f64::INFINITY)
}

/// Whether a method has no randomness. Only a split tries a second seed, so `None` without one.
pub(super) fn is_fixed(readings: &[&Reading]) -> Option<bool> {
    let mut tried =
        readings.iter().filter(|reading| reading.on_scene.figures.split.is_some()).peekable();
    tried.peek().is_some().then(|| tried.all(|reading| reading.is_fixed))
}

/// The plugins that showed no randomness on these scenes, on any board. Few pairs are split, so this
/// is how the others are known to have none.
pub(super) fn fixed_plugins<'a>(
    entrants: &'a [Measurement],
    scenes: &[&SceneRecord],
) -> BTreeSet<(PluginKind, &'a str)> {
    let (mut fixed, mut random) = (BTreeSet::new(), BTreeSet::new());
    for Measurement { scene, method, reading, .. } in entrants {
        let scene = scenes.iter().find(|own| own.name == *scene);
        let tried =
            reading.as_ref().ok().filter(|reading| reading.on_scene.figures.split.is_some());
        let Some((scene, reading)) = scene.zip(tried) else { continue };
        let used: Vec<_> = used_plugins(method, scene.textured).collect();
        if reading.is_fixed {
            fixed.extend(used);
        } else if used.len() == 1 {
            random.extend(used);
        }
    }
    &fixed - &random
}

/// With no texture, a method's filter takes no part.
pub(super) fn used_plugins(
    method: &Method,
    is_textured: bool,
) -> impl Iterator<Item = (PluginKind, &str)> {
    method.plugins().filter(move |(kind, _)| is_textured || *kind != PluginKind::Filter)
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
