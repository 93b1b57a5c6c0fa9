//! Error against time, as measured.

use std::collections::{BTreeMap, BTreeSet};

use aalab_results::{Board, Entry, Method, RankBy};
use serde::Serialize;

/// One pair at one sample count. Its figures are geometric means over the scenes of the pairs.
#[derive(Clone, Debug, Serialize)]
pub struct ParetoPoint {
    pub name: String,
    #[serde(flatten)]
    pub method: Method,
    pub spp: u32,
    pub render_s: f64,
    pub values: BTreeMap<RankBy, f64>,
    /// The measures by which nothing else is both as fast and as good.
    pub on_front: BTreeSet<RankBy>,
}

pub(super) fn points(boards: &[Board]) -> Vec<ParetoPoint> {
    let timed = boards.iter().filter(|board| board.equal_time.is_some());
    let both = timed.flat_map(|board| board.equal_time.as_deref().into_iter().chain([board]));
    let mut by_count = BTreeMap::<(&Method, u32), &Entry>::new();
    for board in both {
        for entry in board.entries.iter().chain(&board.over_budget) {
            // One whose count was lowered for a scene is no cell of the run.
            if entry.scenes.iter().all(|scene| scene.image.is_some()) {
                by_count.insert((&entry.method, entry.scenes[0].spp), entry);
            }
        }
    }
    let point = |((method, spp), entry): ((&Method, u32), &Entry)| ParetoPoint {
        name: entry.name.clone(),
        method: method.clone(),
        spp,
        render_s: entry.render_s,
        values: entry.places.iter().map(|(rank_by, place)| (*rank_by, place.value)).collect(),
        on_front: BTreeSet::new(),
    };
    let mut points: Vec<_> = by_count.into_iter().map(point).collect();
    points.sort_by(|a, b| a.render_s.total_cmp(&b.render_s));
    let mut least = BTreeMap::new();
    for point in &mut points {
        for (&rank_by, &value) in &point.values {
            let least = least.entry(rank_by).or_insert(f64::INFINITY);
            if rank_by.loss(value) < *least {
                *least = rank_by.loss(value);
                point.on_front.insert(rank_by);
            }
        }
    }
    points
}
