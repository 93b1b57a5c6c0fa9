//! A sweep as one board saw it, and the value that is best there.

use std::collections::BTreeMap;

use aalab_results::{Board, Entry, RankBy, Sweep, SweepLine, SweepPoint};
use serde::Serialize;

use super::wording::{measure, value};

/// Each point is named as the board's entry is.
#[derive(Clone, Debug, Serialize)]
pub struct RankedSweep {
    #[serde(flatten)]
    pub sweep: Sweep,
    /// The best value in a sentence, by each measure that the board has.
    pub answers: BTreeMap<RankBy, String>,
}

impl RankedSweep {
    /// `None` unless the board ranks two values of one line. Where its entries are several plugins
    /// each, the partners are those of the best entry with one of the sweep's.
    pub fn new(sweep: &Sweep, board: &Board) -> Option<Self> {
        let has = |entry: &Entry, point: &SweepPoint| {
            entry.method.plugins().any(|plugin| plugin == (sweep.kind, &point.name))
        };
        let points = || sweep.lines.iter().flat_map(|line| &line.points);
        let leader = board.entries.iter().find(|entry| points().any(|point| has(entry, point)))?;
        let partners = |entry| partners_of(entry, sweep);
        let ranked = |point: &SweepPoint| {
            let mut entries = board.entries.iter().filter(|entry| has(entry, point));
            let entry = entries.find(|entry| partners(entry) == partners(leader))?;
            Some(SweepPoint { name: entry.name.clone(), ..point.clone() })
        };
        let line = |line: &SweepLine| SweepLine {
            others: line.others.clone(),
            points: line.points.iter().filter_map(ranked).collect(),
        };
        let lines = sweep.lines.iter().map(line).filter(|line| line.points.len() > 1).collect();
        let sweep = Sweep { lines, ..sweep.clone() };
        let with = partners_of(leader, &sweep).join(" and ");
        let answer = |rank_by| Some((rank_by, answer(&sweep, &with, board, rank_by)?));
        let answers: BTreeMap<_, _> = RankBy::ALL.into_iter().filter_map(answer).collect();
        (!answers.is_empty()).then_some(Self { sweep, answers })
    }
}

fn partners_of<'a>(entry: &'a Entry, sweep: &Sweep) -> Vec<&'a str> {
    entry.method.plugins().filter(|(kind, _)| *kind != sweep.kind).map(|(_, name)| name).collect()
}

fn answer(sweep: &Sweep, partners: &str, board: &Board, rank_by: RankBy) -> Option<String> {
    let place = |point: &SweepPoint| {
        board.entries.iter().find(|entry| entry.name == point.name)?.places.get(&rank_by).copied()
    };
    let placed = sweep.lines.iter().flat_map(|line| {
        line.points.iter().filter_map(move |point| Some((line, point, place(point)?)))
    });
    let (line, best, won) =
        placed.min_by(|a, b| rank_by.loss(a.2.value).total_cmp(&rank_by.loss(b.2.value)))?;
    let Sweep { id, parameter, .. } = sweep;
    let mut sentence = [id.as_str(), &line.others].join(":").trim_end_matches(':').to_owned();
    if !partners.is_empty() {
        sentence += &format!(" with {partners}");
    }
    let is_level = |point: &&SweepPoint| place(point).is_some_and(|place| place.rank == won.rank);
    let level: Vec<&str> = line.points.iter().filter(is_level).map(|point| &*point.value).collect();
    let figure = format!("{} {}", measure(rank_by), value(rank_by, won.value));
    if level.len() == line.points.len() {
        return Some(format!("{sentence} does as well at every {parameter}, with {figure}."));
    }
    sentence += &format!(" is best at {parameter}={}, with {figure}", level.join(" or "));
    match line.points.iter().find(|point| point.is_default) {
        Some(default) if level.contains(&&*default.value) => {}
        Some(default) => {
            let usual = value(rank_by, place(default)?.value);
            sentence += &format!(" against {usual} at the default of {}", default.value);
        }
        None => {}
    }
    let is_at_end = [line.points.first(), line.points.last()].contains(&Some(best));
    if is_at_end && level.len() == 1 && line.points.len() > 2 && best.value.parse::<f64>().is_ok() {
        sentence += "; the sweep ends there";
    }
    Some(sentence + ".")
}
