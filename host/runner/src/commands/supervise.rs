//! The hidden subcommand that watches a submitted program.

use crate::exit::Outcome;

/// Run and watch a program for the aalab that started this process
#[derive(clap::Args)]
#[command(hide = true)]
pub struct Arguments {}

pub fn run(_: Arguments) -> anyhow::Result<Outcome> {
    aalab_engine::class::supervise()?;
    Ok(Outcome::Passed)
}
