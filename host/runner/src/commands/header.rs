//! `aalab header`.

use std::path::PathBuf;

use aalab_scaffold::HEADER;

use crate::exit::Outcome;

/// Print aalab.h, which is all that a C or C++ plugin needs
#[derive(clap::Args)]
#[command(after_help = "Example:\n  aalab header --out aalab.h")]
pub struct Arguments {
    /// Write it to this file instead
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

pub fn run(Arguments { out }: Arguments) -> anyhow::Result<Outcome> {
    match out {
        Some(path) => aalab_store::write_file(&path, HEADER.as_bytes())?,
        None => anstream::print!("{HEADER}"),
    }
    Ok(Outcome::Passed)
}
