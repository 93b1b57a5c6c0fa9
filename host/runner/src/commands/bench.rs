//! `aalab bench`.

use std::path::PathBuf;

use aalab_engine::catalogue::Catalogue;
use aalab_engine::filter_bench::{self, Figures};
use aalab_store::MEGABYTE;
use anstream::println;
use anyhow::Result;

use crate::exit::Outcome;
use crate::flags::{PluginFolders, WorkerFlags};
use crate::terminal;

/// Time plugins on a fixed workload
#[derive(clap::Args)]
pub struct Arguments {
    #[command(subcommand)]
    benchmark: Benchmark,
}

#[derive(clap::Subcommand)]
enum Benchmark {
    Filters(Filters),
}

/// Time texture filters on a ground plane, on one thread, and score them against the ideal picture
///
/// The ideal picture takes some seconds for each new texture, on all threads, and is then cached.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  aalab bench filters --texture bricks.jpg
  aalab bench filters --texture bricks.jpg --filter trilinear,ewa:max-anisotropy=8 --json")]
struct Filters {
    /// The image that tiles the plane
    #[arg(long, value_name = "FILE")]
    texture: PathBuf,
    /// Filters, separated by commas [default: all]
    #[arg(long = "filter", value_name = "LIST", value_delimiter = ',')]
    filters: Vec<String>,
    /// Print JSON instead of a table
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    plugins: PluginFolders,
    #[command(flatten)]
    workers: WorkerFlags,
}

pub fn run(Arguments { benchmark: Benchmark::Filters(arguments) }: Arguments) -> Result<Outcome> {
    let Filters { texture, filters, json, plugins, workers } = arguments;
    let catalogue = Catalogue::discover(&plugins.folders, &workers.pool())?;
    let (rows, failures) = filter_bench::run(&texture, &filters, &catalogue, &workers.pool())?;
    if json {
        println!("{}", serde_json::to_string_pretty(&rows)?);
    } else {
        print_table(&rows);
    }
    failures.iter().for_each(terminal::error);
    Ok(Outcome::failed_if(!failures.is_empty()))
}

fn print_table(rows: &[Figures]) {
    let width = rows.iter().map(|row| row.filter.len()).fold("filter".len(), usize::max);
    println!(
        "{:width$}  ns per look-up     error    visible  RMSE to a box  prepare ms  memory MB",
        "filter"
    );
    for row in rows {
        println!(
            "{:width$}  {:14.1}  {:8.5}  {:9.7}  {:13.5}  {:10.1}  {:9.1}",
            terminal::printable(&row.filter),
            row.ns_per_lookup,
            row.error,
            row.visible_error,
            row.rmse,
            row.prepare_s * 1e3,
            row.memory_bytes as f64 / MEGABYTE as f64
        );
    }
}
