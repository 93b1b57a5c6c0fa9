//! `aalab compare`.

use std::path::PathBuf;

use aalab_engine::compare::{MAPS, compare};
use aalab_results::{METRICS, Shown, Source, Unit};
use anstream::println;
use serde::Serializer;

use crate::exit::Outcome;

/// Score one picture against another
#[derive(clap::Args)]
#[command(after_help = "\
Both pictures are taken to 8 bits, and alpha is dropped. Values run from 0 to 1.

Examples:
  aalab compare staff.png mine.png
  aalab compare staff.png mine.png --json --maps maps")]
pub struct Arguments {
    reference: PathBuf,
    test: PathBuf,
    /// Print the scores as JSON
    #[arg(long)]
    json: bool,
    /// Also write error.png, ssim.png and flip.png into this folder
    #[arg(long, value_name = "DIR")]
    maps: Option<PathBuf>,
}

pub fn run(Arguments { reference, test, json, maps }: Arguments) -> anyhow::Result<Outcome> {
    let scores = compare(&reference, &test, maps.as_deref())?;
    let rows = METRICS.iter().filter_map(|metric| match metric.source {
        Source::Scores { json_key, read } => Some((json_key, metric.shown?, read(&scores))),
        Source::Cell(_) => None,
    });
    if json {
        let mut text = Vec::new();
        serde_json::Serializer::new(&mut text)
            .collect_map(rows.map(|(key, _, value)| (key, value)))?;
        println!("{}", String::from_utf8_lossy(&text));
        return Ok(Outcome::Passed);
    }
    for (_, Shown { label, unit, .. }, value) in rows {
        println!("{label:14} {}", value.map_or("infinite".into(), |value| in_words(value, unit)));
    }
    for (name, kind) in MAPS.iter().filter(|_| maps.is_some()) {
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
        Unit::Mean | Unit::Count | Unit::Seconds => format!("{value:.6}"),
    }
}
