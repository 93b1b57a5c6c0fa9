//! `aalab merge`.

use std::path::PathBuf;

use aalab_engine::{class, matrix, own_input};
use anyhow::ensure;

use crate::exit::Outcome;
use crate::summary;

/// Join the shards of a run, or of a class, into one result
#[derive(clap::Args)]
#[command(after_help = "\
Every part must be there, and all must come from the same command, files and build of aalab.

Example:
  aalab run --shard 1/2 --out parts/1
  aalab run --shard 2/2 --out parts/2
  aalab merge parts/* --out reports/latest")]
pub struct Arguments {
    /// The --out folder of each shard
    #[arg(value_name = "DIR", required = true)]
    parts: Vec<PathBuf>,
    /// The folder for the whole
    #[arg(long, short, value_name = "DIR")]
    out: PathBuf,
    /// Open the report in the browser
    #[arg(long)]
    open: bool,
}

pub fn run(Arguments { parts, out, open }: Arguments) -> anyhow::Result<Outcome> {
    for part in &parts {
        ensure!(part.is_dir(), "{} is not a folder", part.display());
        own_input::refuse(part, &out, "choose another --out")?;
    }
    if parts.iter().any(|part| class::holds_grades(part)) {
        return Ok(summary::of_class(&class::merge(&parts, &out)?, &out, open));
    }
    let results = matrix::merge(&parts, &out)?;
    summary::of_run(&results);
    if results.run.machines.len() > 1 {
        log::warn!(
            "the parts were timed on different machines, so their times are not ranked together"
        );
    }
    summary::announce(&out, open);
    Ok(Outcome::failed_if(results.has_failed()))
}
