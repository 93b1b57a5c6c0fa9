//! `aalab report`.

use std::path::{Path, PathBuf};

use aalab_engine::matrix;

use super::run::DEFAULT_OUT;
use crate::exit::Outcome;
use crate::summary;

/// Rebuild a report's pages from its results.json, with no rendering
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  aalab report --open\n  aalab report old/results.json --out rebuilt"
)]
pub struct Arguments {
    /// A run's folder, or its results.json
    #[arg(value_name = "DIR | results.json", default_value = DEFAULT_OUT)]
    input: PathBuf,
    /// Write a copy of the whole report here [default: in place]
    #[arg(long, short, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Open the report in the browser
    #[arg(long)]
    open: bool,
}

pub fn run(Arguments { input, out, open }: Arguments) -> anyhow::Result<Outcome> {
    let results = matrix::read(&input)?;
    let parent = input.parent().filter(|parent| !parent.as_os_str().is_empty());
    let folder = if input.is_dir() { &input } else { parent.unwrap_or(Path::new(".")) };
    let out = out.as_deref().unwrap_or(folder);
    matrix::rebuild(&results, folder, out)?;
    summary::of_run(&results);
    summary::announce(out, open);
    Ok(Outcome::Passed)
}
