//! Rankings, and the static report that shows them.
//!
//! Everything here is a function of a run's [`Results`]. The crate knows nothing of rendering and
//! touches no file: its caller writes what [`files`] returns beside `results.json`.

mod assets;
mod cell_table;
mod failures;
mod focus;
mod page;
pub mod ranking;
mod summary;
pub mod text;
mod wording;

use aalab_results::Results;
pub use assets::STYLESHEET;
pub use ranking::Rankings;
pub use summary::{markdown_summary, terminal_summary};

/// The report's files by relative path: `index.html`, `cells.csv`, `summary.md`, `assets/*` and
/// `data/*`.
pub fn files(results: &Results) -> Vec<(String, Vec<u8>)> {
    let rankings = Rankings::new(results);
    let mut files = vec![
        ("index.html".to_owned(), page::index(results, &rankings).into_bytes()),
        ("cells.csv".to_owned(), cell_table::csv(results)),
        ("summary.md".to_owned(), summary::markdown(results, &rankings).into_bytes()),
    ];
    files.extend(page::data_scripts(results, &rankings));
    files.extend(assets::files());
    files
}
