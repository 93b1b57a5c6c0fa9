//! `aalab new-plugin`.

use std::env::consts::{DLL_EXTENSION, DLL_PREFIX};
use std::path::PathBuf;

use aalab_engine::catalogue::Catalogue;
use aalab_scaffold::{Kind, Language, NewPlugin, Setting, parse_id};
use aalab_worker::Pool;
use aalab_worker::platform::quote;
use anstream::println;
use anyhow::{Result, ensure};
use clap::builder::PossibleValuesParser;

use crate::exit::Outcome;

/// Start a plugin of your own, in a folder that builds with no checkout of aalab
#[derive(clap::Args)]
#[command(after_help = "Examples:
  aalab new-plugin sharp --kind filter
  aalab new-plugin spiral --kind sampler --lang c
  aalab new-plugin quick --kind post --lang python")]
pub struct Arguments {
    /// Lower-case letters, digits and hyphens
    #[arg(value_parser = parse_id)]
    id: String,
    #[arg(long, ignore_case = true, value_parser = PossibleValuesParser::new(Kind::NAMES))]
    kind: String,
    #[arg(long = "lang", ignore_case = true, default_value = "rust",
          value_parser = PossibleValuesParser::new(Language::NAMES))]
    language: String,
    /// The folder to create [default: the id]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

pub fn run(Arguments { id, kind, language, out }: Arguments) -> Result<Outcome> {
    let plugin = NewPlugin::new(id, &kind, &language)?;
    let id = &plugin.id;
    let catalogue = Catalogue::discover(&[], &Pool::default())?;
    ensure!(catalogue.find(id).is_none(), "a bundled plugin has the id `{id}`; choose another");
    let folder = out.unwrap_or_else(|| id.into());
    plugin.write(&folder, Setting::Alone)?;

    let (build, library) = match plugin.language {
        Language::Rust => {
            let name = format!("{DLL_PREFIX}aalab_plugin_{}", id.replace('-', "_"));
            (Some("cargo build --release".into()), format!("target/release/{name}.{DLL_EXTENSION}"))
        }
        Language::C => {
            let library = format!("{id}.{DLL_EXTENSION}");
            (Some(format!("cc -O2 -shared -fPIC {id}.c -o {library} -lm")), library)
        }
        Language::Python => (None, plugin.source_file()),
    };
    println!("Wrote {}, which works as it is. Next:", folder.join(plugin.source_file()).display());
    println!("  cd {}", quote(&folder.to_string_lossy()));
    build.inspect(|build| println!("  {build}"));
    println!("  aalab check {library}");
    println!("  aalab run --plugins {library}{}", plugin.run_flags());
    Ok(Outcome::Passed)
}
