//! A report's folder as one file.

use std::io::ErrorKind;
use std::path::Path;

use aalab_report::{SINGLE_FILE_BYTES, is_single_file, ranking_single_file, single_file};
use aalab_results::{PictureRanking, Results};
use anyhow::{Context, Result, ensure};

use crate::shard::read_named_file;

/// Writes the run in `folder` to `file`, and gives its size. It replaces only an earlier such file.
pub fn write(results: &Results, folder: &Path, file: &Path) -> Result<usize> {
    write_page(file, || {
        single_file(results, SINGLE_FILE_BYTES, |path| read_named_file(folder, path))
    })
}

/// As [`write`], for the report of `aalab rank`.
pub fn write_ranking(ranking: &PictureRanking, folder: &Path, file: &Path) -> Result<usize> {
    let read_image = |path: &str| read_named_file(folder, path);
    write_page(file, || ranking_single_file(ranking, SINGLE_FILE_BYTES, read_image))
}

fn write_page(file: &Path, make: impl FnOnce() -> Result<String>) -> Result<usize> {
    let is_page =
        ["html", "htm"].iter().any(|extension| aalab_store::has_extension(file, extension));
    ensure!(is_page, "{} must end in .html, or a browser would not open it", file.display());
    match std::fs::read(file) {
        Err(error) if error.kind() == ErrorKind::NotFound => {}
        read => ensure!(
            is_single_file(&read.with_context(|| format!("cannot write {}", file.display()))?),
            "{} is in the way, and is not a single-file report; move it, or choose another name",
            file.display()
        ),
    }
    let page = make()?;
    aalab_store::write_file(file, page.as_bytes())?;
    Ok(page.len())
}
