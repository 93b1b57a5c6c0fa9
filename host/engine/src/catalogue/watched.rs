//! The files that plugins were found to depend on, for `--watch`: modules, data and file arguments.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard};

use aalab_store::Digest;
use aalab_worker::platform;

/// Stands for a file's state, even if that is to be missing.
pub(super) type Stamp = Option<Digest>;

/// With each file's stamp when it was first read.
fn files() -> MutexGuard<'static, BTreeMap<PathBuf, Stamp>> {
    static FILES: Mutex<BTreeMap<PathBuf, Stamp>> = Mutex::new(BTreeMap::new());
    FILES.lock().expect("nothing panics under this lock")
}

pub(super) fn stamp(path: &Path) -> Stamp {
    Some(Digest::of(&platform::file_stamp(&path.metadata().ok()?)))
}

pub(super) fn add(path: &Path, stamp: Stamp) {
    files().entry(path.to_owned()).or_insert(stamp);
}

/// Call it before each run.
pub fn forget_watched_files() {
    files().clear();
}

/// The stamps of those that have changed since they were read.
pub fn changed_watched_files() -> Vec<Stamp> {
    let changed = |(path, seen): (&PathBuf, &Stamp)| Some(stamp(path)).filter(|now| now != seen);
    files().iter().filter_map(changed).collect()
}
