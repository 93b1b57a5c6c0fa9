//! `aalab check`.

use aalab_engine::catalogue::Catalogue;
use aalab_engine::check::{self, CheckResult, Verdict};
use anstream::println;
use anyhow::Result;
use clap::builder::styling::{AnsiColor, Style};

use crate::exit::Outcome;
use crate::flags::{PluginFolders, WorkerFlags};
use crate::terminal::{RED, YELLOW, printable};

const GREEN: Style = AnsiColor::Green.on_default();

/// Test that plugins keep the contract of aalab.h
#[derive(clap::Args)]
#[command(after_help = "Examples:
  aalab check ewa:max-anisotropy=4
  aalab check target/release/libmine.so
  aalab check --all")]
pub struct Arguments {
    /// A plugin, or a library or .py file of them
    #[arg(value_name = "ID | LIBRARY", required_unless_present = "all")]
    subjects: Vec<String>,
    /// Check every plugin that there is
    #[arg(long, conflicts_with = "subjects")]
    all: bool,
    /// Print [{"plugin", "check", "verdict", "reason", "log"}]
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    folders: PluginFolders,
    #[command(flatten)]
    workers: WorkerFlags,
}

pub fn run(arguments: Arguments) -> Result<Outcome> {
    let Arguments { subjects, all, json, folders, workers } = arguments;
    let catalogue = Catalogue::discover(&folders.folders, &workers.pool())?;
    let results = check::run(&catalogue, (!all).then_some(&subjects), &workers.pool())?;
    if json {
        println!("{}", serde_json::to_string(&results)?);
    } else {
        print(&results);
    }
    Ok(Outcome::failed_if(results.iter().any(|result| result.verdict == Verdict::Fail)))
}

fn print(results: &[CheckResult]) {
    let plugins: Vec<_> = results.chunk_by(|a, b| a.plugin == b.plugin).collect();
    for group in &plugins {
        let passed = group.iter().filter(|result| result.verdict == Verdict::Pass).count();
        println!("{}: passed {passed} of {} checks run", printable(&group[0].plugin), group.len());
        for CheckResult { check, verdict, reason, log, .. } in *group {
            match verdict {
                Verdict::Pass if plugins.len() > 1 => continue,
                Verdict::Pass => println!("  {GREEN}pass{GREEN:#}  {check}"),
                Verdict::Unsupported => println!("  {YELLOW}skip{YELLOW:#}  {check}"),
                Verdict::Fail => println!("  {RED}FAIL{RED:#}  {check}"),
            }
            let log = if *verdict == Verdict::Fail { log.as_str() } else { "" };
            reason
                .lines()
                .chain(log.lines())
                .for_each(|line| println!("        {}", printable(line)));
        }
    }
}
