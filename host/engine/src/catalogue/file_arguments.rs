//! The files that users give to plugins' parameters.
//!
//! The main process reads each into the cache, and workers know it by its hash. So results follow
//! its content, and a save in mid-run is harmless.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use aalab_loader::Spec;
use aalab_store::{Cache, Digest, MEGABYTE};
use anyhow::{Context, Result, bail};

use super::watched;

const COPIES: &str = "arguments";
const EXTENSION: &str = "bin";
/// Every worker holds a copy, and so does the plugin.
const MOST_BYTES: u64 = 256 * MEGABYTE;

/// Each name that has a file, as typed and in canonical form, with the same name for any folder.
static FULL_NAMES: Mutex<BTreeMap<String, String>> = Mutex::new(BTreeMap::new());

/// Copies a spec's files into the cache, and gives their hashes. `typed` is what it was read from.
pub(super) fn store(spec: &Spec, typed: &str) -> Result<Vec<Digest>> {
    let (mut digests, mut full) = (Vec::new(), spec.clone());
    for argument in full.files_mut() {
        let path = full_path(&argument.text)?;
        watched::add(&path, watched::stamp(&path));
        let (name, id, text) = (&argument.name, &spec.id, &argument.text);
        let bytes =
            read(&path).with_context(|| format!("`{name}` of `{id}`: cannot read {text}"))?;
        digests.push(Cache::shared()?.put_file(COPIES, EXTENSION, &bytes)?);
        argument.text = path.to_string_lossy().into_owned();
    }
    if !digests.is_empty() {
        let names = [typed.to_owned(), spec.to_string()].map(|name| (name, full.to_string()));
        FULL_NAMES.lock().expect("nothing panics under this lock").extend(names);
    }
    Ok(digests)
}

/// The content that [`store`] gave this hash, unless the cache has lost it.
pub(super) fn load(cache: &Cache, digest: Digest) -> Option<Arc<[u8]>> {
    cache.get_file(COPIES, EXTENSION, digest).map(Arc::from)
}

/// A word of a command, made to work in any folder if it is a plugin's name that has a file.
pub fn with_full_paths(word: String) -> String {
    FULL_NAMES.lock().expect("nothing panics under this lock").get(&word).cloned().unwrap_or(word)
}

/// No shell expands a `~` in the middle of a word.
fn full_path(text: &str) -> Result<PathBuf> {
    Ok(match (Path::new(text).strip_prefix("~"), std::env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => std::path::absolute(text)?,
    })
}

fn read(path: &Path) -> Result<Vec<u8>> {
    let metadata = match path.metadata() {
        Err(_) if is_cut_at_comma(path) => bail!("write a comma in a path as %2C"),
        metadata => metadata?,
    };
    if !metadata.is_file() {
        bail!("it is not a file");
    } else if metadata.len() > MOST_BYTES {
        bail!("it is past the limit of {} MB", MOST_BYTES / MEGABYTE);
    }
    Ok(std::fs::read(path)?)
}

/// Whether a name in its folder goes on from this one with a comma, at which a list was split.
fn is_cut_at_comma(path: &Path) -> bool {
    let start = format!("{},", path.file_name().unwrap_or_default().display());
    let entries = path.parent().and_then(|folder| folder.read_dir().ok()).into_iter().flatten();
    entries.flatten().any(|entry| entry.file_name().to_string_lossy().starts_with(&start))
}
