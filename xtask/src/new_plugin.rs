//! `cargo xtask new-plugin`.

use std::process::ExitCode;

use aalab_builder::{checkout, declared_plugins, plugin_folders};
use aalab_scaffold::{Kind, Language, NewPlugin, Setting, parse_id};
use anyhow::{Result, ensure};
use clap::builder::PossibleValuesParser;

/// Write a working plugin in plugins/ID/; no other file needs an edit
#[derive(clap::Args)]
pub struct Arguments {
    /// Lower-case letters, digits and hyphens
    #[arg(value_parser = parse_id)]
    id: String,
    #[arg(long, ignore_case = true, value_parser = PossibleValuesParser::new(Kind::NAMES))]
    kind: String,
    #[arg(long = "lang", ignore_case = true, default_value = "rust",
          value_parser = PossibleValuesParser::new(Language::NAMES))]
    language: String,
}

pub fn run(Arguments { id, kind, language }: Arguments) -> Result<ExitCode> {
    let plugin = NewPlugin::new(id, &kind, &language)?;
    let id = &plugin.id;
    for folder in plugin_folders(checkout())? {
        let is_taken = declared_plugins(&folder).iter().any(|declared| declared.id == *id);
        ensure!(!is_taken, "{} has the id `{id}` already; choose another", folder.display());
    }
    plugin.write(&checkout().join("plugins").join(id), Setting::Checkout)?;
    println!("Wrote plugins/{id}/{}, which works as it is. Next:", plugin.source_file());
    println!("  cargo xtask render-all{}", plugin.run_flags());
    println!("  target/release/aalab check {id}");
    Ok(ExitCode::SUCCESS)
}
