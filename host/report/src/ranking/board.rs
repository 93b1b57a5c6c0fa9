//! One leaderboard.

use std::collections::BTreeSet;

use aalab_results::{Cell, Verdict};
use serde::Serialize;

use super::comparison::{Comparison, Ranked};
use super::curve::{self, Cost, Score};
use super::{Method, MethodKey};

/// The budget of time is this much more than the median, since a cell's time is no more exact.
pub const SLACK: f64 = 1.15;

/// Methods in order of error, all judged on the same cells and within the same budget.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Board {
    /// The scenes behind it.
    pub scenes: Vec<String>,
    /// What each entry may spend, in rays per pixel or seconds.
    pub budget: f64,
    pub entries: Vec<Entry>,
    /// Those that spent more at every count that was run, as they were measured, least error first.
    pub over_budget: Vec<Entry>,
    /// The `--spp` that would bring those within the budget, if a lower count is left to try.
    pub fitting_spp: Option<String>,
    pub unranked: Vec<Unranked>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Entry {
    pub method: Method,
    /// From 1, or 0 if over budget. Tied entries share the rank of the first of them.
    pub rank: usize,
    pub tied: bool,
    #[serde(flatten)]
    pub score: Score,
    /// Whether every one of its cells has the verdict `fail`.
    pub failed: bool,
}

/// A method that lacks a scene. A mean over the others would flatter or wrong it.
#[derive(Clone, Debug, Serialize)]
pub struct Unranked {
    pub method: Method,
    pub reason: String,
}

impl Board {
    pub(super) fn new(comparison: &Comparison, cost: Cost) -> Self {
        let names = comparison.scenes.iter().map(|scene| scene.record.name.clone());
        let mut board = Self { scenes: names.collect(), ..Self::default() };
        let mut curves = Vec::new();
        for (key, cells) in &comparison.methods {
            match comparison.curve(key) {
                curve if curve.is_empty() => {
                    board.unranked.push(Unranked::new(*key, cells, board.scenes.len()));
                }
                curve => curves.push((*key, curve)),
            }
        }
        let Some(budget) = budget(comparison, &curves, cost) else { return board };
        let mut counts = BTreeSet::new();
        for (key, curve) in &curves {
            let entry = |score| Entry {
                method: (*key).into(),
                rank: 0,
                tied: false,
                score,
                failed: comparison.methods[key].iter().all(|cell| cell.verdict == Verdict::Fail),
            };
            if let Some(best) = curve::best_within(curve, cost, budget) {
                // A pair is a recommendation, so it must be a cell that can be opened and rerun.
                let may_interpolate = comparison.ranked != Ranked::Pairs;
                let between = curve::interpolate(curve, best, cost, budget);
                board
                    .entries
                    .push(entry(between.filter(|_| may_interpolate).unwrap_or(best.clone())));
            } else {
                let least = curve.iter().min_by_key(|score| score.spp).unwrap_or(&curve[0]);
                let fitting = (f64::from(least.spp) * budget / cost.of(least)).max(1.0) as u32;
                counts.extend((least.spp > 1).then(|| 1 << fitting.ilog2()));
                board.over_budget.push(entry(curve[0].clone()));
            }
        }
        board.budget = budget;
        board.fitting_spp = counts.first().map(|count: &u32| format!("{count},{}", comparison.spp));
        board.over_budget.sort_by(|a, b| a.score.error.total_cmp(&b.score.error));
        board.assign_ranks();
        board
    }

    /// An entry ties only if it is level with every entry of the rank above. Otherwise one wide
    /// margin, or a chain of narrow ones, would tie entries that plainly differ.
    fn assign_ranks(&mut self) {
        self.entries.sort_by(|a, b| a.score.error.total_cmp(&b.score.error));
        let mut first = 0;
        for index in 0..self.entries.len() {
            let entry = &self.entries[index];
            if !self.entries[first..index].iter().all(|above| above.is_level_with(entry)) {
                first = index;
            }
            self.entries[index].rank = first + 1;
            if first < index {
                self.entries[first].tied = true;
                self.entries[index].tied = true;
            }
        }
    }

    /// The entries that share first place.
    pub fn winners(&self) -> &[Entry] {
        &self.entries[..self.entries.partition_point(|entry| entry.rank == 1)]
    }

    pub fn median(&self) -> Option<&Entry> {
        self.entries.get(self.entries.len() / 2)
    }

    /// The least error of any entry on each scene.
    pub fn least_scene_errors(&self) -> Vec<f64> {
        let errors =
            |scene: usize| self.entries.iter().map(move |entry| entry.score.scene_errors[scene]);
        (0..self.scenes.len()).map(|scene| errors(scene).fold(f64::INFINITY, f64::min)).collect()
    }
}

/// The rays of a sampler that does as it is asked, which a wide pixel kernel makes more than the
/// count. For time, or with no such sampler, a little more than the median.
fn budget(comparison: &Comparison, curves: &[(MethodKey, Vec<Score>)], cost: Cost) -> Option<f64> {
    let obedient =
        curves.iter().filter(|(key, _)| cost == Cost::Rays && comparison.follows_request(key));
    let mut costs: Vec<f64> = curves.iter().map(|(_, curve)| cost.of(&curve[0])).collect();
    costs.sort_by(f64::total_cmp);
    let median = costs.get(costs.len() / 2)?;
    let least = obedient.map(|(_, curve)| curve[0].rays_per_pixel).min_by(f64::total_cmp);
    Some(least.unwrap_or(SLACK * median))
}

impl Entry {
    fn is_level_with(&self, other: &Self) -> bool {
        let [own, other] = [&self.score, &other.score];
        (own.error / other.error).ln().abs() <= own.margin.hypot(other.margin)
    }

    /// `3`, or `=3` in a tie.
    pub fn place(&self) -> String {
        format!("{}{}", if self.tied { "=" } else { "" }, self.rank)
    }
}

impl Unranked {
    fn new(key: MethodKey, cells: &[&Cell], scenes: usize) -> Self {
        let finished = cells.iter().filter(|cell| cell.measured.is_some());
        let finished = finished.map(|cell| &cell.key.scene).collect::<BTreeSet<_>>().len();
        let unfinished = cells.iter().filter(|cell| cell.measured.is_none());
        let status = unfinished.map(|cell| cell.status).max_by_key(|status| status.is_fault());
        let status = status.map_or("not run", |status| status.as_str());
        let reason = match finished {
            0 => status.to_owned(),
            _ if finished == scenes => format!("{status} with the partners of the others"),
            _ => format!("{status} on {} of {scenes} scenes", scenes - finished),
        };
        Self { method: key.into(), reason }
    }
}
