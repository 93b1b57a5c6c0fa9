//! `aalab header`.

use std::path::PathBuf;

use aalab_scaffold::{HEADER, PYTHON_MODULE};

use crate::exit::Outcome;

/// Print aalab.h, which is all that a C or C++ plugin needs, or Python's aalab.py
#[derive(clap::Args)]
#[command(after_help = "Examples:
  aalab header --out aalab.h
  aalab header --lang python --out aalab.py")]
pub struct Arguments {
    /// Python's module is for editors and type checkers; a plugin runs without the file
    #[arg(long = "lang", ignore_case = true, default_value = "c", value_parser = ["c", "python"])]
    language: String,
    /// Write it to this file instead
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

pub fn run(Arguments { language, out }: Arguments) -> anyhow::Result<Outcome> {
    let text = if language.eq_ignore_ascii_case("c") { HEADER } else { PYTHON_MODULE };
    match out {
        Some(path) => aalab_store::write_file(&path, text.as_bytes())?,
        None => anstream::print!("{text}"),
    }
    Ok(Outcome::Passed)
}
