//! `aalab rank`.

use std::path::PathBuf;

use aalab_engine::rank::{Counts, GivenCosts, RankSpec, parse_seconds, rank};
use aalab_results::PictureMeasure;
use anyhow::Context;

use super::run::own_command;
use crate::exit::Outcome;
use crate::flags::choices;
use crate::summary;
use crate::terminal::Terminal;

/// Rank any renderer's pictures against a reference, in a report
#[derive(clap::Args)]
#[command(after_help = "\
Each picture is scored as `aalab compare` does. Counts and times give a plot of convergence. They
come from the flags, else from a CSV beside the pictures with the columns file, spp and time, else
from names such as cbox_64spp_1.5s.exr.

Examples:
  aalab rank --reference truth.png taa.png smaa.png --open
  aalab rank --reference ref.exr mitsuba/*.exr pbrt/*.exr --out cbox
  aalab rank --reference ref.exr a.exr b.exr c.exr --spp 4,16,64 --time 0.3,1.1,4.2")]
pub struct Arguments {
    /// The pictures, or folders of them
    #[arg(value_name = "IMAGE", required = true)]
    pictures: Vec<PathBuf>,
    /// The picture to score them against
    #[arg(long, short, value_name = "FILE")]
    reference: PathBuf,
    /// The folder for index.html, results.json and the images
    #[arg(long, short, value_name = "DIR", default_value = "reports/rank")]
    out: PathBuf,
    /// Samples per pixel, in the order of the pictures; `names` takes the last number in each name
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    spp: Vec<String>,
    /// Render times, in the order of the pictures; in seconds, or such as 250ms
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = parse_seconds)]
    time: Vec<f64>,
    /// The curve of each picture, or one for all [default: its name without count and time]
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    series: Vec<String>,
    /// A CSV of counts, times and series [default: those beside the pictures]
    #[arg(long, value_name = "FILE")]
    table: Option<PathBuf>,
    /// Read no CSV beside the pictures
    #[arg(long, conflicts_with = "table")]
    no_table: bool,
    /// What the ranks follow [default: rmse, or flip if the files are of different kinds]
    #[arg(long, value_name = "MEASURE")]
    rank_by: Option<MeasureFlag>,
    /// Open the report in the browser
    #[arg(long)]
    open: bool,
}

choices!(MeasureFlag for PictureMeasure {
    /// The RMS error; of linear light for EXRs
    Rmse,
    /// The squared error relative to the reference, for floats
    Relmse,
    /// Mean HDR-FLIP, for floats
    #[value(alias = "hdr_flip")]
    HdrFlip,
    /// Structural similarity
    Ssim,
    /// Mean FLIP, in 8 bits
    Flip,
});

pub fn run(arguments: Arguments) -> anyhow::Result<Outcome> {
    let Arguments { pictures, reference, out, spp, time, series, table, .. } = arguments;
    let count = |text: &String| {
        let count = text.trim().parse().ok().filter(|count| *count > 0);
        count.with_context(|| format!("--spp takes counts above zero or `names`, not {text:?}"))
    };
    let counts = match spp == ["names"] {
        true => Counts::InNames,
        false => Counts::Listed(spp.iter().map(count).collect::<Result<_, _>>()?),
    };
    let finds_tables = !arguments.no_table;
    let costs = GivenCosts { counts, seconds: time, series, table, finds_tables };
    let rank_by = arguments.rank_by.map(Into::into);
    let spec = RankSpec { reference, pictures, costs, rank_by, out, command: own_command() };
    summary::of_ranking(&rank(&spec, &Terminal)?);
    summary::announce(&spec.out, arguments.open);
    Ok(Outcome::Passed)
}
