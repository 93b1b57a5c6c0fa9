//! Where each filter would stand at its best sharpness.

use aalab_results::{AtMipBias, BestSharpness, Board, Entry, RankBy};

use super::overall;
use super::wording::{measure, value};

/// A figure under a bias is scaled from unshifted renders, which is good to within this.
const MARGIN: f64 = 0.02;

/// Gives every entry its best mip bias, if any has a choice of them.
pub(super) fn place(entries: &mut [Entry]) {
    if entries.iter().all(|entry| biased(entry).iter().any(|scene| scene.is_empty())) {
        return;
    }
    for rank_by in [RankBy::Visible, RankBy::Rmse] {
        let best: Vec<_> = entries.iter().map(|entry| best_of(entry, rank_by)).collect();
        for (entry, &(mip_bias, value)) in entries.iter_mut().zip(&best) {
            let better = best.iter().filter(|(_, other)| (value / other).ln() > MARGIN);
            let sharpness = BestSharpness { mip_bias, value, rank: 1 + better.count() };
            entry.best_sharpness.insert(rank_by, sharpness);
        }
    }
}

/// Its figures under each bias, on each scene.
fn biased(entry: &Entry) -> Vec<&[AtMipBias]> {
    let details = entry.scenes.iter().map(|scene| scene.filter_detail.as_ref());
    details.map(|detail| detail.map_or(&[][..], |detail| &detail.by_mip_bias)).collect()
}

/// One bias serves all scenes, as it would in a renderer.
fn best_of(entry: &Entry, rank_by: RankBy) -> (f32, f64) {
    let scenes = biased(entry);
    let figure = |at: &AtMipBias| if rank_by == RankBy::Rmse { at.error } else { at.visible_error };
    let count = scenes.iter().map(|scene| scene.len()).min().unwrap_or(0);
    let tried = (0..count).map(|step| {
        let figures = scenes.iter().map(|scene| figure(&scene[step]));
        (scenes[0][step].mip_bias, overall(figures, rank_by))
    });
    let own = (0.0, entry.figures.get(rank_by).unwrap_or_default());
    let best = tried.min_by(|a, b| a.1.total_cmp(&b.1));
    best.filter(|best| (own.1 / best.1).ln() > MARGIN).unwrap_or(own)
}

/// Who leads then, and who gains most.
pub(super) fn remark(board: &Board, rank_by: RankBy) -> Option<String> {
    let entries = board.entries.iter().filter_map(|entry| {
        Some((entry, entry.figures.get(rank_by)?, *entry.best_sharpness.get(&rank_by)?))
    });
    let (leader, ..) = entries.clone().min_by(|a, b| a.2.value.total_cmp(&b.2.value))?;
    let gainers = entries.filter(|(.., best)| best.mip_bias != 0.0);
    // That a bias undoes the user's own settings is no news, so filters at their defaults come first.
    let is_default = |entry: &Entry| !entry.name.contains(':');
    let (gainer, usual, best) = gainers.max_by(|a, b| {
        let by_gain = (a.1 / a.2.value).total_cmp(&(b.1 / b.2.value));
        is_default(a.0).cmp(&is_default(b.0)).then(by_gain)
    })?;
    let gain = format!(
        "a mip bias of {} takes the {} of {} from {} to {}",
        best.mip_bias,
        measure(rank_by),
        gainer.name,
        value(rank_by, usual),
        value(rank_by, best.value)
    );
    Some(match board.entries.len() {
        1 => format!("At its best sharpness, {gain}."),
        _ => format!("With each at its best sharpness {} leads, and {gain}.", leader.name),
    })
}
