//! What went wrong in a run, one entry for each cause rather than for each cell.

use std::collections::BTreeMap;

use aalab_results::{Cell, Plugin, Results, Sequence, Verdict};

use crate::text::count;

#[derive(Default)]
pub struct Failure<'a> {
    /// The plugin or library at fault.
    pub subject: String,
    /// What happened to it, in a few words.
    pub outcome: String,
    pub reason: &'a str,
    pub log: &'a str,
    pub command: &'a str,
    /// The first cell that it spoiled.
    pub cell: Option<&'a Cell>,
    /// The plugin whose page has the evidence.
    pub plugin: Option<&'a Plugin>,
}

pub fn failures(results: &Results) -> Vec<Failure<'_>> {
    let libraries = results.broken_libraries.iter().map(|library| Failure {
        subject: library.name.clone(),
        outcome: "could not be used".to_owned(),
        reason: &library.reason,
        log: &library.log,
        command: &library.command,
        ..Failure::default()
    });
    let spoiled: Vec<Failure> = spoiled_cells(results).chain(spoiled_sequences(results)).collect();
    // A plugin that was never checked has failed by its spoiled cells, which are listed already.
    let is_listed = |plugin: &Plugin| {
        plugin.checks.is_empty() && spoiled.iter().any(|failure| failure.subject == plugin.name)
    };
    let failed_plugins: Vec<&Plugin> = (results.plugins.iter())
        .filter(|plugin| plugin.verdict == Verdict::Fail && !is_listed(plugin))
        .collect();
    let verdicts = failed_plugins.into_iter().map(|plugin| Failure {
        subject: plugin.name.clone(),
        outcome: "failed its checks".to_owned(),
        reason: plugin.reasons.first().map_or("", String::as_str),
        plugin: Some(plugin),
        ..Failure::default()
    });
    let regressions = results.regressions.iter().map(|sentence| Failure {
        subject: "baseline".to_owned(),
        outcome: "quality regressed".to_owned(),
        reason: sentence,
        ..Failure::default()
    });
    libraries.chain(spoiled).chain(verdicts).chain(regressions).collect()
}

fn spoiled_cells(results: &Results) -> impl Iterator<Item = Failure<'_>> {
    let mut by_cause = BTreeMap::<(String, &str), Vec<&Cell>>::new();
    for cell in results.cells.iter().filter(|cell| cell.status.is_fault()) {
        let pair = || format!("{} + {}", cell.key.sampler, cell.key.filter);
        let subject = cell.blamed.clone().unwrap_or_else(pair);
        by_cause.entry((subject, cell.status.as_str())).or_default().push(cell);
    }
    by_cause.into_iter().map(|((subject, status), cells)| Failure {
        subject,
        outcome: format!("{status} in {}", count(cells.len(), "cell")),
        reason: cells[0].reason.as_deref().unwrap_or_default(),
        log: cells[0].log.as_deref().unwrap_or_default(),
        command: &cells[0].command,
        cell: Some(cells[0]),
        plugin: None,
    })
}

fn spoiled_sequences(results: &Results) -> impl Iterator<Item = Failure<'_>> {
    let mut by_cause = BTreeMap::<(String, &str), Vec<&Sequence>>::new();
    for sequence in results.sequences().iter().filter(|sequence| sequence.status.is_fault()) {
        let subject = sequence.blamed.clone().unwrap_or_else(|| sequence.key.method.to_string());
        by_cause.entry((subject, sequence.status.as_str())).or_default().push(sequence);
    }
    by_cause.into_iter().map(|((subject, status), sequences)| Failure {
        subject,
        outcome: format!("{status} in {}", count(sequences.len(), "sequence")),
        reason: sequences[0].reason.as_deref().unwrap_or_default(),
        log: sequences[0].log.as_deref().unwrap_or_default(),
        command: &sequences[0].command,
        ..Failure::default()
    })
}

/// Such as `96 cells: 80 pass, 8 fail, 6 ungraded, 2 crashed`. Each cell counts once.
pub fn tally(results: &Results) -> String {
    let outcome = |cell: &Cell| match cell.measured {
        Some(_) => cell.verdict.as_str(),
        None => cell.status.as_str(),
    };
    let outcomes = ["pass", "fail", "ungraded", "unsupported", "invalid", "crashed", "timeout"];
    let parts: Vec<String> = (outcomes.iter())
        .map(|&name| (results.cells.iter().filter(|cell| outcome(cell) == name).count(), name))
        .filter(|(number, _)| *number > 0)
        .map(|(number, name)| format!("{number} {name}"))
        .collect();
    let total = count(results.cells.len(), "cell");
    if parts.is_empty() { total } else { format!("{total}: {}", parts.join(", ")) }
}
