//! The report of `aalab rank`. It has the pages of a run's, with no scene, board or plugin in them.

mod order;
mod tables;

use aalab_results::{ComparedAs, PictureRanking, Run, Shown};
pub use order::settle;
use serde_json::{Value, json};
pub use tables::terminal_summary;
pub(crate) use tables::{csv, markdown};

use crate::focus::{Focus, focus};

pub(crate) fn run(PictureRanking { run, .. }: &PictureRanking) -> Run {
    let (version, command) = (run.version.clone(), run.command.clone());
    let (width, height, started) = (run.width, run.height, run.started);
    Run { version, command, started, width, height, ..Run::default() }
}

pub(crate) fn first_focus(ranking: &PictureRanking) -> Focus {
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
