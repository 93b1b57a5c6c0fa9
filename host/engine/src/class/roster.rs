//! The submissions of a class, by name.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

/// One folder, library or program.
pub struct Entry {
    pub name: String,
    pub path: PathBuf,
}

/// Each submission once, in order of name. Namesakes get as many of their folders as tell them apart.
pub fn roster(paths: &[PathBuf]) -> Result<Vec<Entry>> {
    if let Some(first) = paths.first().filter(|_| !paths.iter().any(|path| path.exists())) {
        bail!("there is no {}", first.display());
    }
    let mut whole = BTreeSet::new();
    for path in paths {
        if !path.exists() {
            log::warn!("there is no {}, so it is graded as missing", path.display());
        }
        // A link keeps its own name, but `..` has none.
        let absolute = std::path::absolute(path)?;
        whole.insert(match absolute.file_name() {
            Some(_) => absolute.components().collect(),
            None => absolute.canonicalize().unwrap_or(absolute),
        });
    }
    let mut depths = vec![1; whole.len()];
    loop {
        let names: Vec<_> = whole.iter().zip(&depths).map(|(path, n)| tail(path, *n)).collect();
        let mut counts = HashMap::<&str, usize>::new();
        names.iter().for_each(|name| *counts.entry(name).or_default() += 1);
        let mut is_settled = true;
        for ((path, name), depth) in whole.iter().zip(&names).zip(&mut depths) {
            if counts[&**name] > 1 {
                if *depth > path.components().count() {
                    bail!("two submissions are both named {name}; rename one");
                }
                (*depth, is_settled) = (*depth + 1, false);
            }
        }
        if is_settled {
            let mut entries: Vec<_> =
                names.into_iter().zip(whole).map(|(name, path)| Entry { name, path }).collect();
            entries.sort_by(|a, b| a.name.cmp(&b.name));
            return Ok(entries);
        }
    }
}

fn tail(path: &Path, depth: usize) -> String {
    let parts: Vec<_> = path.iter().map(|part| part.to_string_lossy()).collect();
    parts[parts.len().saturating_sub(depth)..].join("/")
}
