//! The loader against real libraries. Plugins that misbehave are in the runner's tests.

mod callbacks;
mod frozen;
mod frozen_sequences;
mod header;
mod post;
mod resampling;
mod specs;

use std::path::{Path, PathBuf};

use aalab_builder::{native, staged_library};
use aalab_loader::{Library, PluginKind, Plugins, Spec};

/// The bundled plugins from these folders.
fn bundled(folders: &[&str]) -> Plugins {
    let mut plugins = Plugins::default();
    folders.iter().for_each(|name| plugins.add(Library::load(&staged_library(name)).unwrap()));
    plugins
}

fn spec(plugins: &Plugins, kind: PluginKind, text: &str) -> Spec {
    Spec::parse(text, kind, &plugins.infos()).unwrap()
}

fn scratch(name: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("loader").join(name);
    std::fs::create_dir_all(&folder).unwrap();
    folder
}

fn compile(name: &str, source: PathBuf, include: &Path, flags: &[&str]) -> PathBuf {
    let job =
        native::Job { sources: &[source], include, flags, scratch: &scratch(name), target: None };
    native::build_library(&job).unwrap_or_else(|log| panic!("{log}"))
}
