//! Where the bundled plugins, scenes and references are.
//!
//! A checkout's build finds its plugins beside the executable and the rest in the checkout, so an
//! edit shows at once. With the feature `bundle` the program carries them all, and unpacks them into
//! the cache. Either way they are plain files, and load exactly as a user's own do.

use std::collections::BTreeMap;
use std::env::consts::DLL_EXTENSION;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock};

use aalab_loader::PluginKind;
use aalab_store::Cache;
use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

/// A folder that the program carries.
pub struct Tree {
    pub name: &'static str,
    /// Of every file's path and content.
    pub hash: &'static str,
    /// Each path starts with `name`.
    pub files: &'static [(&'static str, &'static [u8])],
}

static TREES: OnceLock<&[Tree]> = OnceLock::new();

/// Says which folders the program carries. With none, the checkout's are used.
pub fn carry(trees: &'static [Tree]) {
    TREES.get_or_init(|| trees);
}

fn trees() -> &'static [Tree] {
    TREES.get().copied().unwrap_or_default()
}

/// The outcome of building `plugins/`.
#[derive(Debug, Default)]
pub struct BundledPlugins {
    /// In order of name.
    pub libraries: Vec<PathBuf>,
    pub failures: Vec<BuildFailure>,
}

/// A folder under `plugins/` that did not compile. `cargo xtask build` reproduces it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct BuildFailure {
    /// The folder's name.
    pub name: String,
    /// As far as its source tells; empty if that is in doubt.
    pub plugins: Vec<Unbuilt>,
    /// The compiler's messages.
    pub log: String,
}

/// A plugin that a folder would have given.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Unbuilt {
    pub id: String,
    pub kind: PluginKind,
}

/// The checkout that this program works from, unless it carries its own files.
pub fn checkout() -> Option<&'static Path> {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).filter(|_| trees().is_empty())
}

/// The bundled `scenefiles/` folder: scenes, textures and rubrics.
pub fn scenefiles() -> Result<PathBuf> {
    folder("scenefiles")
}

/// The bundled `references/` folder.
pub fn references() -> Result<PathBuf> {
    folder("references")
}

pub fn plugins() -> Result<BundledPlugins> {
    let folder = match checkout() {
        Some(_) => std::env::current_exe()?.canonicalize()?.with_file_name("plugins"),
        None => folder("plugins")?,
    };
    let entries = fs::read_dir(&folder).with_context(|| {
        format!("cannot list the plugins in {}; `cargo xtask build` makes them", folder.display())
    })?;
    let mut paths = entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.sort();
    let mut bundled = BundledPlugins::default();
    for path in paths {
        if path.extension().is_some_and(|extension| extension == DLL_EXTENSION) {
            bundled.libraries.push(path);
        } else if path.to_string_lossy().ends_with(".failed.json") {
            let record = serde_json::from_slice(&fs::read(&path)?);
            bundled
                .failures
                .push(record.with_context(|| format!("cannot read {}", path.display()))?);
        }
    }
    Ok(bundled)
}

fn folder(name: &str) -> Result<PathBuf> {
    static UNPACKED: Mutex<BTreeMap<&str, PathBuf>> = Mutex::new(BTreeMap::new());
    let Some(tree) = trees().iter().find(|tree| tree.name == name) else {
        return Ok(checkout().context("this aalab was built with no files")?.join(name));
    };
    let mut unpacked = UNPACKED.lock().expect("unpacking does not panic");
    // Between the runs of `--watch`, the cache may have been trimmed.
    if let Some(folder) = unpacked.get(tree.name).filter(|folder| folder.exists()) {
        return Ok(folder.clone());
    }
    let folder = Cache::shared()?.put_tree(tree.hash, tree.files)?.join(tree.name);
    unpacked.insert(tree.name, folder.clone());
    Ok(folder)
}
