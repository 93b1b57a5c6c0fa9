//! Rankings, and the static report that shows them.
//!
//! Everything here is a function of a run's [`Results`] and its images. The crate knows nothing of
//! rendering and touches no file: its caller reads the images, and writes what it returns.

mod assets;
mod cell_table;
mod contents;
mod failures;
mod focus;
mod frames;
mod kept_means;
mod page;
mod pictures;
pub mod ranked;
pub mod ranking;
mod shadow_maps;
mod showcase;
mod single;
mod summary;
pub mod text;

use aalab_results::{PictureRanking, Results};
use contents::Contents;
pub use ranking::Rankings;
pub use single::{SINGLE_FILE_BYTES, is_single_file};
pub use summary::{markdown_summary, terminal_summary};

/// The files that go beside `results.json`, by relative path: `index.html`, `cells.csv`,
/// `summary.md`, `assets/*`, `data/*` and `pixels/*`. `read_image` is given paths from the results.
pub fn files(
    results: &Results,
    read_image: impl Fn(&str) -> Option<Vec<u8>>,
) -> Vec<(String, Vec<u8>)> {
    let rankings = Rankings::new(results);
    let mut files = page::folder(&Contents::new(results, &rankings), read_image);
    files.extend([
        ("cells.csv".to_owned(), cell_table::csv(results)),
        ("summary.md".to_owned(), summary::markdown(results, &rankings).into_bytes()),
    ]);
    files
}

/// The whole report as one page of at most `most_bytes`, unless its figures alone take more.
pub fn single_file(
    results: &Results,
    most_bytes: usize,
    read_image: impl Fn(&str) -> anyhow::Result<Vec<u8>>,
) -> anyhow::Result<String> {
    single::file(&Contents::new(results, &Rankings::new(results)), most_bytes, read_image)
}

/// As [`files`], for `aalab rank`.
pub fn ranking_files(
    ranking: &PictureRanking,
    read_image: impl Fn(&str) -> Option<Vec<u8>>,
) -> Vec<(String, Vec<u8>)> {
    let mut files = with_contents(ranking, |contents| page::folder(contents, read_image));
    files.extend([
        ("cells.csv".to_owned(), ranked::csv(ranking)),
        ("summary.md".to_owned(), ranked::markdown(ranking).into_bytes()),
    ]);
    files
}

/// As [`single_file`], for `aalab rank`.
pub fn ranking_single_file(
    ranking: &PictureRanking,
    most_bytes: usize,
    read_image: impl Fn(&str) -> anyhow::Result<Vec<u8>>,
) -> anyhow::Result<String> {
    with_contents(ranking, |contents| single::file(contents, most_bytes, read_image))
}

fn with_contents<T>(ranking: &PictureRanking, make: impl FnOnce(&Contents) -> T) -> T {
    let results = Results { run: ranked::run(ranking), ..Results::default() };
    let rankings = Rankings::new(&results);
    make(&Contents { ranked: Some(ranking), ..Contents::new(&results, &rankings) })
}
