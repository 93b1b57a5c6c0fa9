//! `aalab compare`.

use std::path::PathBuf;

use aalab_engine::compare::{compare, maps_of};
use aalab_results::{Shown, Unit};
use anstream::println;
use serde::Serializer;

use crate::exit::Outcome;

/// Score one picture against another
#[derive(clap::Args)]
#[command(after_help = "\
Two EXR files, or two of 16 bits, are compared as floats, and also get relMSE and HDR-FLIP. Any
other pair is taken to 8 bits, with values from 0 to 1. Alpha is not compared.

Examples:
  aalab compare staff.png mine.png
  aalab compare staff.png mine.png --json --maps maps
  aalab compare converged.exr noisy.exr")]
pub struct Arguments {
    reference: PathBuf,
    test: PathBuf,
    /// Print the scores as JSON
    #[arg(long)]
    json: bool,
    /// Also write error.png, ssim.png, flip.png and, for floats, hdr_flip.png into this folder
    #[arg(long, value_name = "DIR")]
    maps: Option<PathBuf>,
}

pub fn run(Arguments { reference, test, json, maps }: Arguments) -> anyhow::Result<Outcome> {
    let comparison = compare(&reference, &test, maps.as_deref())?;
    let rows = comparison.metrics();
    if json {
        let mut text = Vec::new();
        serde_json::Serializer::new(&mut text)
            .collect_map(rows.into_iter().map(|(shown, value)| (shown.key, value)))?;
        println!("{}", String::from_utf8_lossy(&text));
        return Ok(Outcome::Passed);
    }
    let is_of_floats = comparison.hdr_flip.is_some();
    for (Shown { key, label, unit, .. }, value) in rows {
        let unit = if is_of_floats && unit == Unit::Level { Unit::Mean } else { unit };
        let is_clipped = is_of_floats && matches!(key, "flip" | "block_ssim_luma");
        let remark = if is_clipped { " (clipped to 8 bits)" } else { "" };
        let missing = if unit == Unit::Decibels { "infinite" } else { "none" };
        let value = value.map_or(missing.into(), |value| in_words(value, unit));
        println!("{label:14} {value}{remark}");
    }
    for (name, kind) in maps_of(&comparison).filter(|_| maps.is_some()) {
        let legend = kind.legend();
        println!("{name}: {}, from black to yellow: {}", legend.title, legend.labels.join(", "));
    }
    Ok(Outcome::Passed)
}

fn in_words(value: f64, unit: Unit) -> String {
    match unit {
        Unit::Decibels => format!("{value:.2} dB"),
        Unit::Level => format!("{value:.6} ({:.0} of 255)", 255.0 * value),
        Unit::Share => format!("{:.3}% of pixels", 100.0 * value),
        // Floats can differ by less than six decimals show.
        Unit::Mean if value > 0.0 && value < 1e-6 => format!("{value:.2e}"),
        Unit::Mean | Unit::Count | Unit::Seconds => format!("{value:.6}"),
    }
}
