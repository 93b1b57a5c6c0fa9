//! `aalab cache`.

use aalab_store::{Cache, MEGABYTE};
use anstream::println;

use crate::exit::Outcome;

/// Show what the cache holds, or clear it
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  aalab cache\n  aalab cache clear")]
pub struct Arguments {
    #[arg(value_enum, default_value = "show")]
    action: Action,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Action {
    /// Print the folder, and the size of each kind of entry
    Show,
    /// Remove every entry, and no other file
    Clear,
}

pub fn run(arguments: Arguments) -> anyhow::Result<Outcome> {
    let cache = Cache::shared()?;
    let megabytes = |bytes: u64| bytes as f64 / MEGABYTE as f64;
    match arguments.action {
        Action::Show => {
            println!("{}", cache.folder().display());
            let usage = cache.usage();
            for (kind, (count, bytes)) in &usage {
                println!("  {kind:<14} {count:>7} entries {:>9.1} MB", megabytes(*bytes));
            }
            let total = usage.values().map(|(_, bytes)| bytes).sum();
            println!("{:.1} MB of at most {:.0} MB", megabytes(total), megabytes(cache.limit()));
        }
        Action::Clear => {
            println!(
                "Removed {:.1} MB from {}",
                megabytes(cache.clear()?),
                cache.folder().display()
            );
        }
    }
    Ok(Outcome::Passed)
}
