//! Rebuilds the plugins whenever one is saved, beside an `aalab` that watches for the results.

use std::io::{self, PipeWriter};
use std::path::PathBuf;
use std::process::{Command, ExitCode};
use std::time::{Duration, SystemTime};

use aalab_builder::{checkout, files_under};
use anyhow::Result;

use crate::build;

/// Rebuild saved plugins until standard input ends
#[derive(clap::Args)]
#[command(hide = true)]
pub struct Arguments {}

/// Starts the watcher. It ends when the last holder of the pipe does, however that comes about.
pub fn start() -> Result<PipeWriter> {
    let (reader, writer) = io::pipe()?;
    Command::new(std::env::current_exe()?).arg("watch").stdin(reader).spawn()?;
    Ok(writer)
}

pub fn run(_: Arguments) -> Result<ExitCode> {
    let input = std::thread::spawn(|| io::copy(&mut io::stdin(), &mut io::sink()));
    // Starting with nothing known catches what was saved during the first build.
    let mut known = None;
    while !input.is_finished() {
        let sources = sources();
        if sources != known {
            known = sources;
            if let Err(error) = build::plugins() {
                eprintln!("error: {error:#}");
            }
        }
        std::thread::sleep(Duration::from_millis(250));
    }
    Ok(ExitCode::SUCCESS)
}

/// Gives nothing if a file vanished meanwhile, as happens while an editor saves.
fn sources() -> Option<Vec<(PathBuf, SystemTime)>> {
    let mut files = files_under(&checkout().join("plugins")).ok()?;
    files.extend(files_under(&checkout().join("plugin-api")).ok()?);
    let dated = |path: PathBuf| Some((path.clone(), path.metadata().ok()?.modified().ok()?));
    files.into_iter().map(dated).collect()
}
