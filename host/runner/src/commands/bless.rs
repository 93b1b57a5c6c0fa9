//! The hidden subcommand behind `cargo xtask bless`, the only writer of `references/`.

use aalab_engine::bless::{self, BlessSpec};
use anstream::println;
use anyhow::Result;

use crate::exit::Outcome;
use crate::flags::WorkerFlags;

/// Rewrite references/: the ground truth and the expected images
#[derive(clap::Args)]
#[command(hide = true)]
pub struct Arguments {
    /// Only the ground truth of these bundled scenes
    #[arg(value_name = "SCENE")]
    scenes: Vec<String>,
    /// Only one kind of reference
    #[arg(long, value_enum)]
    only: Option<Reference>,
    /// Only the references that are missing or stale
    #[arg(long)]
    stale: bool,
    /// Write nothing, and exit with 1 if any reference is missing or stale
    #[arg(long)]
    check: bool,
    #[command(flatten)]
    workers: WorkerFlags,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Reference {
    Truth,
    Expected,
}

pub fn run(arguments: Arguments) -> Result<Outcome> {
    let Arguments { scenes, only, stale, check, workers } = arguments;
    let (truth, expected) = (only != Some(Reference::Expected), only != Some(Reference::Truth));
    let pool = workers.pool();
    let stale = bless::run(&BlessSpec { scenes, truth, expected, stale, check, pool })?;
    if stale > 0 {
        println!("If the change is meant, run `cargo xtask bless --stale`.");
    }
    Ok(Outcome::failed_if(stale > 0))
}
