//! `aalab points`.

use aalab_engine::catalogue::Catalogue;
use aalab_engine::points::ListPoints;
use aalab_loader::PluginKind;
use anstream::println;
use anyhow::Result;

use crate::exit::Outcome;
use crate::flags::{PluginFolders, WorkerFlags, parse_pixel, parse_size};

/// Print where a sampler puts one pixel's samples
#[derive(clap::Args)]
#[command(
    after_help = "A sampler that shares or adapts is shown a flat picture, or one edge with \
--edge. It lists the rays that pass through the pixel, or with --weights all that count towards it.

Examples:
  aalab points sobol --spp 16
  aalab points stratified --spp 4 --seed 7 --json
  aalab points adaptive-recursive --edge --weights"
)]
pub struct Arguments {
    sampler: String,
    /// Samples per pixel to ask for
    #[arg(long, value_name = "N", default_value_t = 4,
          value_parser = clap::value_parser!(u32).range(1..=i64::from(aalab_scene::limits::SPP)))]
    spp: u32,
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// The pixel, from the top left
    #[arg(long, value_name = "X,Y", default_value = "0,0", value_parser = parse_pixel)]
    pixel: (u32, u32),
    /// The size of the image that the pixel is in
    #[arg(long, value_name = "WxH", default_value = "400x300", value_parser = parse_size)]
    size: (u32, u32),
    /// The pair of dimensions: 0 film, 1 lens, 2 time, then four for each bounce
    #[arg(long, value_name = "N", default_value_t = 0, value_parser = clap::value_parser!(u32).range(..=1024))]
    pair: u32,
    /// Put an edge through the pixel, for an adaptive sampler to find
    #[arg(long)]
    edge: bool,
    /// Give [x, y, weight] for each sample that counts towards the pixel, inside it or not
    #[arg(long)]
    weights: bool,
    /// Print [[x, y], ...], each in [0, 1)
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    folders: PluginFolders,
    #[command(flatten)]
    workers: WorkerFlags,
}

pub fn run(arguments: Arguments) -> Result<Outcome> {
    let Arguments { spp, seed, pixel, size, pair, edge, weights, json, .. } = arguments;
    let pool = arguments.workers.pool();
    let catalogue = Catalogue::discover(&arguments.folders.folders, &pool)?;
    let sampler = catalogue.resolve(PluginKind::Sampler, &arguments.sampler)?;
    let points = ListPoints { sampler, spp, seed, pixel, size, pair, edge, weights }.list(&pool)?;
    let rows: Vec<_> = points.iter().map(|point| &point[..if weights { 3 } else { 2 }]).collect();
    if json {
        println!("{}", serde_json::to_string(&rows)?);
    } else {
        for row in rows {
            println!("{}", row.iter().map(f32::to_string).collect::<Vec<_>>().join("\t"));
        }
    }
    Ok(Outcome::Passed)
}
