//! The run in a page of text: Markdown for CI, and plain lines for a terminal.

use std::collections::BTreeSet;
use std::fmt::Write;

use aalab_results::{Board, BoardId, CONVERGED_SPP, Cost, Entry, RankBy, Results, Status};
use askama::Template;

use crate::failures::{Failure, failures, tally};
use crate::ranking::{Rankings, wording};
use crate::text::{self, duration, figure, one_line};
use crate::{kept_means, shadow_maps};

/// A summary lists this many failures, and counts the rest.
const MOST_FAILURES: usize = 20;

/// It lists this many of each kind of pair: ranked, over budget and unranked.
const MOST_PAIRS: usize = 5;

#[derive(Template)]
#[template(path = "summary.md", escape = "none")]
struct Markdown<'a> {
    results: &'a Results,
    rankings: &'a Rankings,
    failures: Vec<Failure<'a>>,
}

/// One line of a board's table.
struct Row {
    place: String,
    name: String,
    /// Under [`headings`].
    figures: Vec<String>,
    notes: String,
}

/// The text of `summary.md`.
pub fn markdown_summary(results: &Results) -> String {
    markdown(results, &Rankings::new(results))
}

pub(crate) fn markdown(results: &Results, rankings: &Rankings) -> String {
    let summary = Markdown { results, rankings, failures: failures(results) };
    summary.render().expect("formatting into a string cannot fail")
}

/// The boards, the answers and the failures of a run, with no colour codes.
pub fn terminal_summary(results: &Results) -> String {
    let mut out = String::new();
    write_terminal(&mut out, results).expect("formatting into a string cannot fail");
    out
}

/// The answers come last, where they stay on the screen.
fn write_terminal(out: &mut String, results: &Results) -> std::fmt::Result {
    let rankings = Rankings::new(results);
    for standings in rankings.headline() {
        writeln!(out, "{}\n{}\n", standings.title, standings.conditions)?;
        write_board(out, &standings.board)?;
    }
    for standings in rankings.headline() {
        writeln!(out, "{}\n  {}", standings.question, one_line(standings.answer()))?;
        for remark in standings.remarks() {
            writeln!(out, "  {}", one_line(remark))?;
        }
    }
    for sentence in findings(results) {
        writeln!(out, "{}", one_line(&sentence))?;
    }
    for notice in notices(results) {
        writeln!(out, "{notice}")?;
    }
    let skipped = results.cells.iter().filter(|cell| cell.status == Status::Unsupported);
    let reasons: BTreeSet<&str> = skipped.filter_map(|cell| cell.reason.as_deref()).collect();
    for reason in reasons.into_iter().take(MOST_FAILURES) {
        writeln!(out, "Unsupported: {}", one_line(reason))?;
    }
    if !out.is_empty() {
        writeln!(out)?;
    }
    let failures = failures(results);
    for failure in failures.iter().take(MOST_FAILURES) {
        let Failure { subject, outcome, reason, command, log, .. } = failure;
        let reason = reason.lines().next().map(|line| format!(": {line}")).unwrap_or_default();
        writeln!(out, "{}", one_line(&format!("FAILED {subject} {outcome}{reason}")))?;
        // Of all that a plugin printed, only a Python traceback is worth the screen.
        let starts_traceback =
            |line: &&str| line.starts_with("Traceback (") || line.starts_with("  File \"");
        for line in log.lines().skip_while(|line| !starts_traceback(line)) {
            writeln!(out, "       {}", one_line(line))?;
        }
        if !command.is_empty() {
            writeln!(out, "       {}", one_line(command))?;
        }
    }
    if failures.len() > MOST_FAILURES {
        writeln!(out, "The report lists {} more.", failures.len() - MOST_FAILURES)?;
    }
    writeln!(out, "{}", tally(results))
}

fn write_board(out: &mut String, board: &Board) -> std::fmt::Result {
    let figures = headings(board).into_iter().map(str::to_owned).collect();
    let heading = Row { place: "#".into(), name: String::new(), figures, notes: String::new() };
    let rows: Vec<Row> = std::iter::once(heading).chain(rows(board)).collect();
    let names = rows.iter().map(|row| row.name.chars().count()).max().unwrap_or(0).min(60);
    let width = |column: usize| {
        rows.iter().filter_map(|row| row.figures.get(column)).map(String::len).fold(8, usize::max)
    };
    let widths: Vec<_> = (0..rows[0].figures.len()).map(width).collect();
    for Row { place, name, figures, notes } in rows {
        let padded =
            figures.iter().zip(&widths).map(|(figure, width)| format!(" {figure:>width$}"));
        let figures: String = padded.collect();
        let line = format!("  {place:>3}  {:<names$}{figures}  {notes}", one_line(&name));
        writeln!(out, "{}", line.trim_end())?;
    }
    writeln!(out)
}

/// What was measured beside the boards, a sentence or two each.
fn findings(results: &Results) -> Vec<String> {
    let shadows = results.shadow_maps.iter().map(shadow_maps::sentence);
    kept_means::sentences(&results.kept_means).into_iter().chain(shadows).collect()
}

/// Why boards that a reader would look for are missing, or are not to be trusted.
fn notices(results: &Results) -> impl Iterator<Item = &'static str> {
    let missing = if results.run.shard.is_some() {
        Some("A shard ranks nothing; `aalab merge` makes the boards.")
    } else if results.run.machines.len() > 1 {
        Some("Times come from different machines, so they are not ranked.")
    } else {
        None
    };
    missing.into_iter().chain(draft_notice(results))
}

pub(crate) fn draft_notice(results: &Results) -> Option<&'static str> {
    results.scenes.iter().any(|scene| scene.truth_spp < CONVERGED_SPP).then_some(
        "The references are drafts, whose noise adds to every error. Run without `--draft` for figures to quote.",
    )
}

fn headings(board: &Board) -> Vec<&'static str> {
    let ranked_by = match board.rank_by {
        RankBy::Visible => Some("visible"),
        RankBy::Rmse => None,
        other => Some(wording::measure(other)),
    };
    let parts = match board.id {
        BoardId::Motion => ["blur", "flicker", "ghosting"],
        _ => ["blur", "aliasing", "noise"],
    };
    let costs = ["rays/px", "time"].into_iter().filter(|_| has_costs(board));
    ranked_by.into_iter().chain(["error"]).chain(parts).chain(costs).collect()
}

/// Kernels are all applied to one shared render.
fn has_costs(board: &Board) -> bool {
    board.id != BoardId::PixelKernels
}

/// The ranked entries, then those over budget, then those with no figures.
fn rows(board: &Board) -> Vec<Row> {
    let most = if board.id == BoardId::Pairs { MOST_PAIRS } else { usize::MAX };
    let entries = board.entries.iter().take(most).chain(board.over_budget.iter().take(most));
    let unranked = board.unranked.iter().take(most).map(|entry| Row {
        place: "-".into(),
        name: entry.name.clone(),
        figures: vec![String::new(); headings(board).len()],
        notes: entry.reason.clone(),
    });
    entries.map(|entry| row(board, entry)).chain(unranked).collect()
}

fn row(board: &Board, entry: &Entry) -> Row {
    let Entry { figures, .. } = entry;
    let ranked_by = figures.get(board.rank_by).filter(|_| board.rank_by != RankBy::Rmse);
    let split = figures.split.map(|split| match figures.in_motion {
        Some(in_motion) => [split.blur, in_motion.flicker, in_motion.ghosting],
        None => [split.blur, split.aliasing, split.noise],
    });
    let part = |part: f64| if part == 0.0 { "0".to_owned() } else { format!("{part:.4}") };
    let costs = [figure(entry.rays_per_pixel), duration(entry.render_s)];
    let spp = entry.scenes[0].spp;
    let notes = [
        (entry.rank == 0).then(|| "over budget".to_owned()),
        (board.cost == Cost::Time && spp != board.spp).then(|| format!("at {spp} spp")),
        entry.interpolated.then(|| "interpolated".to_owned()),
        (entry.best_sharpness.get(&board.rank_by).filter(|best| best.mip_bias != 0.0)).map(
            |best| {
                let value = wording::value(board.rank_by, best.value);
                format!("{value} at mip bias {}, rank {}", best.mip_bias, best.rank)
            },
        ),
        entry.failed.then(|| "verdict: fail".to_owned()),
    ];
    Row {
        place: wording::place(entry),
        name: entry.name.clone(),
        figures: (ranked_by.map(|value| wording::value(board.rank_by, value)).into_iter())
            .chain([part(figures.error)])
            .chain(split.map(|split| split.map(part)).unwrap_or_default())
            .chain(costs.into_iter().filter(|_| has_costs(board)))
            .collect(),
        notes: notes.into_iter().flatten().collect::<Vec<_>>().join("; "),
    }
}

/// A sentence that holds users' names, for a Markdown table. Nothing in it is markup or a mention.
fn markdown_text(sentence: &str) -> String {
    let is_plain = |letter: char| letter.is_alphanumeric() || "+-.,;:=%()".contains(letter);
    let word = |word: &str| match word.chars().all(is_plain) && !word.contains("www.") {
        true => word.to_owned(),
        false => text::code_span(word),
    };
    one_line(sentence).split(' ').map(word).collect::<Vec<_>>().join(" ")
}
