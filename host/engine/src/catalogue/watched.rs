//! Noticing a change in the plugins, or in the files that they were found to depend on: modules, data
//! and file arguments.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard};
use std::time::Duration;

use aalab_store::Digest;
use aalab_worker::platform;

use crate::bundle;

/// Files are polled, which works on shared and network folders too, where events do not arrive.
const INTERVAL: Duration = Duration::from_millis(300);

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

/// Changes when any of these libraries and scripts does, or a bundled one, or a file that they read.
pub fn plugins_state(own: impl IntoIterator<Item = PathBuf>) -> Digest {
    let bundled = bundle::plugins().unwrap_or_default();
    let stamped = |path: PathBuf| Some((stamp(&path)?, path.to_string_lossy().into_owned()));
    let stamps: Vec<_> = own.into_iter().chain(bundled.libraries).filter_map(stamped).collect();
    Digest::of(&(stamps, bundled.failures, changed_watched_files()))
}

/// Returns once `state` has come to rest at something other than `seen`.
pub fn wait_for_change(seen: Digest, state: impl Fn() -> Digest) {
    let mut last = seen;
    loop {
        std::thread::sleep(INTERVAL);
        let now = state();
        // Two equal looks in a row mean that the editor or the linker has finished.
        if std::mem::replace(&mut last, now) == now && now != seen {
            return;
        }
    }
}
