//! From each method's readings to its entry and its places.

use std::collections::BTreeMap;

use aalab_results::{
    Board, BoardId, Entry, Figures, InMotion, Method, Place, RankBy, Reading, Results, Split,
    Verdict,
};

use super::{LEAST_LOSS, geometric_mean, mean, overall, sharpness, ties};

/// Keeps a clock that did not tick from swallowing a geometric mean.
pub(super) const LEAST_SECONDS: f64 = 1e-6;

/// A method with one reading for each of a board's scenes.
pub(super) struct Contender<'a> {
    pub method: &'a Method,
    pub readings: Vec<&'a Reading>,
    /// Whether it has no randomness.
    pub is_fixed: bool,
}

impl Contender<'_> {
    pub fn seconds(&self) -> f64 {
        geometric_mean(self.readings.iter().map(|reading| reading.on_scene.render_s), LEAST_SECONDS)
    }

    pub fn loss(&self, rank_by: RankBy) -> Option<f64> {
        let values = self.readings.iter().map(|reading| reading.on_scene.figures.get(rank_by));
        let losses: Option<Vec<_>> = values.map(|value| Some(rank_by.loss(value?))).collect();
        Some(overall(losses?.into_iter(), rank_by))
    }

    fn figures(&self) -> Figures {
        let value = |rank_by: RankBy| self.loss(rank_by).map(|loss| rank_by.loss(loss));
        let always = |rank_by| value(rank_by).expect("every reading has it");
        let error = always(RankBy::Rmse);
        // The mean of each part's share, over the scenes that have a split, so that the parts add up.
        let splits = self.readings.iter().filter_map(|reading| reading.on_scene.figures.split);
        let shares: Vec<_> =
            splits.map(|split| Split::of(1.0, split.squares()).squares()).collect();
        let share = |part: usize| mean(shares.iter().map(|shares| shares[part]));
        let split = (!shares.is_empty()).then(|| Split::of(error, [0, 1, 2].map(share)));
        Figures {
            visible_error: value(RankBy::Visible),
            error,
            ssim: always(RankBy::Ssim),
            flip: always(RankBy::Flip),
            split,
            in_motion: self.in_motion(error),
        }
    }

    /// Each takes its mean share of the error, since one scene with none would zero a geometric mean.
    fn in_motion(&self, error: f64) -> Option<InMotion> {
        let figures = self.readings.iter().map(|reading| reading.on_scene.figures);
        let all: Vec<_> =
            figures.map(|own| Some((own.in_motion?, own.error))).collect::<Option<_>>()?;
        let part = |of: fn(&InMotion) -> f64| {
            let shares = all.iter().map(|(own, error)| (of(own) / error.max(LEAST_LOSS)).powi(2));
            error * mean(shares).sqrt()
        };
        Some(InMotion { flicker: part(|own| own.flicker), ghosting: part(|own| own.ghosting) })
    }

    /// Its entry, with no rank yet.
    fn entry(&self, results: &Results) -> Entry {
        let figures = self.figures();
        let place = |rank_by| {
            Some((
                rank_by,
                Place { value: figures.get(rank_by)?, rank: 0, tied: false, margin: 0.0 },
            ))
        };
        let mut plugins =
            self.method.plugins().filter_map(|(kind, name)| results.plugin(kind, name));
        let scenes: Vec<_> = self.readings.iter().map(|reading| reading.on_scene.clone()).collect();
        Entry {
            name: self.method.to_string(),
            method: self.method.clone(),
            rank: 0,
            tied: false,
            figures,
            places: RankBy::ALL.into_iter().filter_map(place).collect(),
            rays_per_pixel: mean(scenes.iter().map(|scene| scene.rays_per_pixel)),
            render_s: self.seconds(),
            interpolated: self.readings.iter().any(|reading| reading.interpolated),
            failed: plugins.any(|plugin| plugin.verdict == Verdict::Fail),
            on_front: false,
            best_sharpness: BTreeMap::new(),
            scenes,
        }
    }
}

/// Enters those within the budget and those over it on an empty board.
pub(super) fn fill(board: &mut Board, within: &[Contender], over: &[Contender], results: &Results) {
    [board.entries, board.over_budget] =
        [within, over].map(|all| all.iter().map(|contender| contender.entry(results)).collect());
    for rank_by in RankBy::ALL {
        place(&mut board.entries, within, rank_by, board.id);
    }
    mark_front(&mut board.entries);
    sharpness::place(&mut board.entries);
    reorder(board, board.rank_by);
}

fn place(entries: &mut [Entry], contenders: &[Contender], rank_by: RankBy, id: BoardId) {
    let losses = contenders.iter().map(|contender| contender.loss(rank_by));
    let Some(losses) = losses.collect::<Option<Vec<f64>>>() else { return };
    let mut order: Vec<usize> = (0..losses.len()).collect();
    order.sort_by(|a, b| losses[*a].total_cmp(&losses[*b]));
    let own_margin = |a: usize, b: usize| {
        let [first, second] = [a, b].map(|place| &contenders[order[place]]);
        match first.is_fixed && second.is_fixed {
            true => ties::LEAST_MARGIN,
            false => ties::margin(&first.readings, &second.readings, rank_by),
        }
    };
    // In two dimensions the batches are scaled up, and with them whatever two methods do differently
    // from place to place. All have much the same noise there, so the usual margin is the truer one.
    let widest = match id {
        BoardId::LightSamplers => ties::median_margin(order.len(), own_margin),
        _ => f64::INFINITY,
    };
    let margin = |a: usize, b: usize| own_margin(a, b).min(widest);
    let are_level = |a: usize, b: usize| (losses[order[b]] / losses[order[a]]).ln() <= margin(a, b);
    let ranks = ties::ranks(order.len(), are_level);
    for (index, &rank) in ranks.iter().enumerate() {
        let tied = rank != index + 1 || ranks.get(index + 1) == Some(&rank);
        let margin = if index == 0 { 0.0 } else { margin(0, index) };
        let place = entries[order[index]].places.entry(rank_by);
        place.and_modify(|place| *place = Place { rank, tied, margin, ..*place });
    }
}

fn mark_front(entries: &mut [Entry]) {
    let point = |entry: &Entry| {
        let (split, flicker) =
            (entry.figures.split?, entry.figures.in_motion.map(|own| own.flicker));
        Some((split.blur, flicker.unwrap_or(split.aliasing.hypot(split.noise))))
    };
    let points: Vec<_> = entries.iter().filter_map(point).collect();
    for entry in entries {
        entry.on_front = point(entry).is_some_and(|own| {
            !points.iter().any(|other| other.0 <= own.0 && other.1 <= own.1 && *other != own)
        });
    }
}

/// Puts a board in the order of another measure, if it has that one.
pub fn reorder(board: &mut Board, rank_by: RankBy) {
    let lists = [&mut board.entries, &mut board.over_budget];
    if !lists.iter().flat_map(|list| list.iter()).all(|entry| entry.places.contains_key(&rank_by)) {
        return;
    }
    for entries in lists {
        let loss = |entry: &Entry| rank_by.loss(entry.places[&rank_by].value);
        entries.sort_by(|a, b| loss(a).total_cmp(&loss(b)).then_with(|| a.method.cmp(&b.method)));
        for entry in entries {
            Place { rank: entry.rank, tied: entry.tied, .. } = entry.places[&rank_by];
        }
    }
    board.rank_by = rank_by;
    board.equal_time.iter_mut().for_each(|board| reorder(board, rank_by));
}
