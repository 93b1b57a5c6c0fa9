//! `aalab plugins`.

use aalab_engine::PluginFailure;
use aalab_engine::catalogue::Catalogue;
use aalab_loader::{PluginInfo, PluginKind};
use anstream::println;
use anyhow::Result;
use clap::builder::styling::Style;
use serde::Serialize;

use crate::exit::Outcome;
use crate::flags::{PluginFolders, WorkerFlags};
use crate::terminal::{self, printable};

const BOLD: Style = Style::new().bold();

/// List the plugins, or describe some with their parameters
#[derive(clap::Args)]
#[command(after_help = "Examples:
  aalab plugins
  aalab plugins ewa sobol
  aalab plugins --plugins build --json")]
pub struct Arguments {
    /// Describe these in full
    #[arg(value_name = "ID")]
    ids: Vec<String>,
    /// Print [{"id", "kind", "path", ...}]
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    folders: PluginFolders,
    #[command(flatten)]
    workers: WorkerFlags,
}

#[derive(Serialize)]
struct Entry<'a> {
    #[serde(flatten)]
    info: &'a PluginInfo,
    kind: PluginKind,
    path: String,
}

pub fn run(arguments: Arguments) -> Result<Outcome> {
    let Arguments { ids, json, folders, workers } = arguments;
    let catalogue = Catalogue::discover(&folders.folders, &workers.pool())?;
    let wanted = ids.iter().map(|id| catalogue.require(id)).collect::<Result<Vec<_>>>()?;
    let entries: Vec<_> = (catalogue.plugins().into_iter())
        .filter(|(info, _)| wanted.is_empty() || wanted.contains(info))
        .map(|(info, library)| {
            let path = std::path::absolute(&library.path)?.display().to_string();
            Ok(Entry { info, kind: info.kind(), path })
        })
        .collect::<Result<_>>()?;
    if json {
        println!("{}", serde_json::to_string(&entries)?);
    } else if ids.is_empty() {
        list(&entries);
    } else {
        entries.iter().for_each(describe);
    }
    let broken = if ids.is_empty() { &catalogue.broken[..] } else { &[] };
    broken.iter().map(PluginFailure::from).for_each(terminal::error);
    Ok(Outcome::failed_if(!broken.is_empty()))
}

fn list(entries: &[Entry]) {
    let width = entries.iter().map(|entry| entry.info.id.len()).max().unwrap_or_default();
    for group in entries.chunk_by(|a, b| a.kind == b.kind) {
        println!("{BOLD}{}{BOLD:#}", group[0].kind);
        for Entry { info, .. } in group {
            println!("  {:width$}  {}", info.id, info.summary);
        }
    }
    println!("\n`aalab plugins ID` shows a plugin's parameters, source and weakness.");
}

fn describe(Entry { info, kind, path }: &Entry) {
    println!("{BOLD}{}{BOLD:#} ({kind}): {}", info.id, info.summary);
    let claims = Some(info.properties.join(", ")).filter(|claims| !claims.is_empty());
    let facts = [
        ("Graded as", &info.technique),
        ("Claims", &claims),
        ("Source", &info.source),
        ("Bad at", &info.weakness),
    ];
    for (label, text) in facts {
        if let Some(text) = text {
            println!("  {label:<10} {text}");
        }
    }
    println!("  {:<10} {}", "Library", printable(path));
    for parameter in &info.parameters {
        println!(
            "  {BOLD}:{}={}{BOLD:#}  ({})",
            parameter.name, parameter.default, parameter.domain
        );
        println!("      {}", parameter.summary);
    }
    println!();
}
