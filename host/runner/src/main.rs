//! The `aalab` program. It turns flags into the specs of `aalab_engine`, and prints what comes back.

mod cli;
mod commands;
mod exit;
mod flags;
mod summary;
mod terminal;
mod window;

use aalab_engine::bundle::{self, Tree};
use aalab_store::Cache;

/// Empty without the feature `bundle`.
static TREES: &[Tree] = include!(concat!(env!("OUT_DIR"), "/bundle.rs"));

fn main() -> std::process::ExitCode {
    terminal::set_up();
    bundle::carry(TREES);
    let result = cli::run();
    Cache::trim_shared();
    exit::report(result)
}
