//! `--baseline` for sequences.

use std::collections::BTreeMap;
use std::path::Path;

use aalab_results::{Figures, Motion, RankBy, Sequence};
use anyhow::{Result, ensure};

use super::{FLOOR, STANDARD_ERRORS, TOLERANCE};
use crate::matrix::plan::Plan;

/// Refuses a baseline whose sequences could not be compared with this run's.
pub fn check(
    earlier: Option<&Motion>,
    path: &Path,
    plan: &Plan,
    frames: Option<u32>,
) -> Result<()> {
    let shown = path.display();
    let (Some(earlier), Some(now)) = (earlier, frames) else {
        if earlier.is_some() {
            log::warn!("this run has no --frames, so the baseline's sequences check nothing");
        }
        return Ok(());
    };
    let then = earlier.frames;
    ensure!(
        then == now,
        "the baseline {shown} has --frames {then}, and this run has --frames {now}"
    );
    for scene in &plan.scenes {
        let then = earlier.scenes.iter().find(|then| then.name == scene.name);
        ensure!(
            then.is_none_or(|then| then.hash == scene.hash_in_motion()),
            "the scene {} moves otherwise than in the baseline {shown}; make a new baseline",
            scene.name
        );
    }
    Ok(())
}

/// One sentence for each sequence that is worse.
pub fn regressions(earlier: Option<&Motion>, now: Option<&Motion>) -> Vec<String> {
    let measured = earlier.iter().flat_map(|motion| &motion.sequences);
    let measured = measured.filter(|then| then.measured.is_some());
    let earlier: BTreeMap<_, _> = measured.map(|then| (&then.key, then)).collect();
    let all = now.map_or(&[][..], |motion| &motion.sequences);
    let pairs: Vec<_> = all.iter().filter_map(|now| Some((*earlier.get(&now.key)?, now))).collect();
    if pairs.len() < all.len() {
        log::warn!(
            "the baseline checks only {} of this run's {} sequences",
            pairs.len(),
            all.len()
        );
    }
    let sentence =
        |(then, now): (_, &Sequence)| Some(format!("{}: {}", now.key, worsening(then, now)?));
    pairs.into_iter().filter_map(sentence).collect()
}

fn worsening(before: &Sequence, after: &Sequence) -> Option<String> {
    let then = &before.measured.as_ref()?.reading;
    let Some(now) = after.measured.as_ref().map(|measured| &measured.reading) else {
        return Some(format!("the status went from ok to {}", after.status.as_str()));
    };
    // Other random numbers are no regression. The batches' shares vary as the whole would by chance.
    let chance = match then.is_fixed && now.is_fixed {
        true => 0.0,
        false => STANDARD_ERRORS * then.paired_variance(now, RankBy::Visible)?.sqrt() / 2.0,
    };
    let rise = |what: &str, read: fn(&Figures) -> Option<f64>| {
        let (then, now) = (read(&then.on_scene.figures)?, read(&now.on_scene.figures)?);
        (now > then * (1.0 + TOLERANCE.max(chance)) + FLOOR)
            .then(|| format!("{what} rose from {then:.5} to {now:.5}"))
    };
    rise("flicker", |figures| Some(figures.in_motion?.flicker))
        .or_else(|| rise("visible error", |figures| figures.visible_error))
        .or_else(|| rise("RMSE", |figures| Some(figures.error)))
}
