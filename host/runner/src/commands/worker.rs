//! The hidden subcommand that a worker process runs.

use crate::exit::Outcome;

/// Serve jobs to the aalab that started this process
#[derive(clap::Args)]
#[command(hide = true)]
pub struct Arguments {
    threads: usize,
}

pub fn run(arguments: Arguments) -> anyhow::Result<Outcome> {
    aalab_engine::serve(arguments.threads)?;
    Ok(Outcome::Passed)
}
