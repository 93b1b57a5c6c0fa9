//! The report of `aalab rank`. It has the pages of a run's, with no scene, board or plugin in them.

mod order;
mod tables;

use aalab_results::{ComparedAs, PictureRanking, Results, Run, Shown};
pub use order::settle;
use serde_json::{Value, json};
pub use tables::terminal_summary;
pub(crate) use tables::{csv, markdown};

use crate::contents::Contents;
use crate::focus::{Focus, focus};
use crate::pictures::Picture;
use crate::{Rankings, page, single};

/// As [`crate::files`].
pub fn files(
    ranking: &PictureRanking,
    read_image: impl Fn(&str) -> Option<Vec<u8>>,
) -> Vec<(String, Vec<u8>)> {
    let mut files = with_contents(ranking, |contents| page::folder(contents, read_image));
    files.extend([
        ("cells.csv".to_owned(), csv(ranking)),
        ("summary.md".to_owned(), markdown(ranking).into_bytes()),
    ]);
    files
}

/// As [`crate::single_file`].
pub fn single_file(
    ranking: &PictureRanking,
    most_bytes: usize,
    read_image: impl Fn(&str) -> anyhow::Result<Vec<u8>>,
) -> anyhow::Result<String> {
    with_contents(ranking, |contents| single::file(contents, most_bytes, read_image))
}

fn with_contents<T>(ranking: &PictureRanking, make: impl FnOnce(&Contents) -> T) -> T {
    let results = Results { run: run(ranking), ..Results::default() };
    let rankings = Rankings::new(&results);
    make(&Contents { ranked: Some(ranking), ..Contents::new(&results, &rankings) })
}

fn run(PictureRanking { run, .. }: &PictureRanking) -> Run {
    let (version, command) = (run.version.clone(), run.command.clone());
    let (width, height, started) = (run.width, run.height, run.started);
    Run { version, command, started, width, height, ..Run::default() }
}

fn first_focus(ranking: &PictureRanking) -> Focus {
    focus(&run(ranking), ranking.entrants().map(|cell| &*cell.error_tiles))
}

/// What the pages read: `Ranking` in `pages/model/ranking.ts`.
pub(crate) fn outline(ranking: &PictureRanking) -> Value {
    json!({
        "reference": ranking.reference,
        "cells": ranking.cells,
        "convergence": ranking.convergence,
        "rank_by": ranking.run.rank_by,
        "measures": ranking.measures(),
        "metrics": metrics(ranking),
        "compared_as": ranking.compared_as(),
        "conditions": tables::conditions(ranking),
        "focus": first_focus(ranking),
    })
}

/// Those that any cell has, in the order of a page.
fn metrics(ranking: &PictureRanking) -> Vec<Shown> {
    let of_each = ranking.cells.iter().map(|cell| cell.comparison.metrics());
    let fullest = of_each.max_by_key(Vec::len).unwrap_or_default();
    let worded = |(shown, _): (Shown, _)| match (shown.key, ranking.compared_as()) {
        (_, Some(ComparedAs::Bytes)) => shown,
        ("rmse", Some(ComparedAs::Linear)) => {
            Shown { label: "Linear RMSE", help: "Root mean squared error, unclipped", ..shown }
        }
        ("rmse", _) => Shown { help: "Root mean squared error", ..shown },
        ("flip", _) => Shown { help: "LDR-FLIP of the pictures clipped to 8 bits", ..shown },
        _ => shown,
    };
    let mut metrics: Vec<Shown> = fullest.into_iter().map(worded).collect();
    metrics.sort_by_key(|shown| shown.place);
    metrics
}

/// The 8-bit pictures come first, since every view needs them.
pub(crate) fn pictures(ranking: &PictureRanking) -> Vec<Picture<'_>> {
    let focus = Some(first_focus(ranking));
    let files = [&ranking.reference].into_iter().chain(ranking.cells.iter().map(|it| &it.picture));
    let floats = files.clone().flat_map(|file| &file.floats);
    let maps = ranking.cells.iter().flat_map(|cell| &cell.hdr_flip_map);
    (files.map(|file| Picture::render(&file.image, focus)))
        .chain(floats.map(|floats| Picture::floats(&floats.image, focus)))
        .chain(maps.map(|map| Picture::map(map, focus)))
        .collect()
}
