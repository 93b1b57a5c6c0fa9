//! The crops beside a board's answer: what its ranking looks like in pixels.

use std::collections::BTreeMap;

use aalab_results::{Board, BoardId, Entry, RankBy, Reference, Split};
use serde::Serialize;

/// The leader, and those that fail in the plainest ways, on one scene.
#[derive(Serialize)]
pub struct Showcase<'a> {
    /// An index into the board's scenes.
    pub scene: usize,
    pub panels: BTreeMap<RankBy, Vec<Panel<'a>>>,
}

#[derive(Serialize)]
pub struct Panel<'a> {
    role: &'static str,
    name: &'a str,
    #[serde(skip)]
    pub image: &'a str,
}

/// How many stand beside the reference.
const PANELS: usize = 3;

/// A part of the error must be this many times the leader's to be worth showing as a failing.
const PLAINLY_MORE: f64 = 1.2;

impl<'a> Showcase<'a> {
    /// The scene is the one on which the median entry is furthest behind the leader, so that there
    /// is most to see.
    pub fn new(board: &'a Board) -> Option<Self> {
        let leader = board.entries.first()?;
        let gap = |scene: usize| {
            let loss = |entry: &Entry| loss(entry, scene, board.rank_by);
            let mut losses: Vec<f64> = board.entries.iter().map(loss).collect();
            losses.sort_by(f64::total_cmp);
            losses[losses.len() / 2] - loss(leader)
        };
        let scene = (0..board.scenes.len()).max_by(|a, b| gap(*a).total_cmp(&gap(*b)))?;
        let measures = leader.places.keys();
        let panels = measures.map(|&rank_by| (rank_by, panels(board, scene, rank_by))).collect();
        Some(Self { scene, panels })
    }
}

fn loss(entry: &Entry, scene: usize, rank_by: RankBy) -> f64 {
    rank_by.loss(entry.scenes[scene].figures.get(rank_by).unwrap_or_default())
}

fn panels(board: &Board, scene: usize, rank_by: RankBy) -> Vec<Panel<'_>> {
    let overall = |entry: &Entry| rank_by.loss(entry.figures.get(rank_by).unwrap_or_default());
    let mut ranked: Vec<&Entry> = board.entries.iter().collect();
    ranked.sort_by(|a, b| overall(a).total_cmp(&overall(b)));
    let leader = ranked[0];
    ranked.retain(|entry| entry.scenes[scene].image.is_some());

    // Only the leading pairs have a split, and the worst of those is no example of a failing.
    // Up close, blocks count as blur, which would be a puzzling name for them.
    let is_split = board.id != BoardId::Magnification
        && ranked.iter().all(|entry| entry.scenes[scene].figures.split.is_some());
    let most = |role, part: fn(Split) -> f64| {
        let amount = |entry: &Entry| entry.scenes[scene].figures.split.map_or(0.0, part);
        let worst = ranked.iter().copied().max_by(|a, b| amount(a).total_cmp(&amount(b)))?;
        let is_plain = is_split && amount(worst) > PLAINLY_MORE * amount(leader);
        is_plain.then(|| (amount(worst), role, worst))
    };
    let steady = if board.reference == Reference::Ideal { "Most blur" } else { "Most bias" };
    let failings = [
        most(steady, |split| split.blur),
        most("Most aliasing", |split| split.aliasing),
        most("Most noise", |split| split.noise),
    ];
    let mut failings: Vec<_> = failings.into_iter().flatten().collect();
    failings.sort_by(|a, b| b.0.total_cmp(&a.0));

    let others = [("Median", ranked.get(ranked.len() / 2)), ("Last", ranked.last())];
    let first = ranked.first().map(|&entry| ("Best", entry));
    let candidates = (first.into_iter())
        .chain(failings.into_iter().map(|(_, role, entry)| (role, entry)))
        .chain(others.into_iter().filter_map(|(role, entry)| Some((role, *entry?))));
    let mut panels: Vec<Panel> = Vec::new();
    for (role, entry) in candidates {
        let is_new = panels.len() < PANELS && panels.iter().all(|panel| panel.name != entry.name);
        let image = entry.scenes[scene].image.as_deref().filter(|_| is_new);
        panels.extend(image.map(|image| Panel { role, name: &entry.name, image }));
    }
    panels
}
