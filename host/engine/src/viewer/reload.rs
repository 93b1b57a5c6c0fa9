//! Finds the plugins anew whenever one is saved or rebuilt.

use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver};

use aalab_worker::Pool;
use anyhow::Result;

use crate::catalogue::{self, Catalogue};

/// Gives the catalogue as it is now, and then again after each change.
pub fn catalogues(folders: Vec<PathBuf>, pool: Pool) -> Receiver<Result<Catalogue>> {
    let (sender, catalogues) = mpsc::channel();
    std::thread::spawn(move || {
        let own = |folder: &PathBuf| catalogue::libraries_in(folder).unwrap_or_default();
        let state = || catalogue::plugins_state(folders.iter().flat_map(own));
        loop {
            catalogue::forget_watched_files();
            // Taken first, so that a file saved during the search starts another.
            let seen = state();
            if sender.send(Catalogue::discover(&folders, &pool)).is_err() {
                return;
            }
            catalogue::wait_for_change(seen, state);
        }
    });
    catalogues
}
