//! From results to the report's folder.

use std::path::Path;

use aalab_results::{Cell, PluginKind, Results, Status, Verdict};
use aalab_store::{Cache, Digest, OutputFolder};
use anyhow::{Context, Result};

use crate::truth::IMAGES;

pub const CACHE_VANISHED: &str = "the cache was removed or damaged during the run; run again";
pub const RESULTS: &str = "results.json";

/// Opens the folder, and refuses at once if another's file has the name of one of the report's.
pub fn open(folder: &Path) -> Result<OutputFolder> {
    let output = OutputFolder::open(folder, "report")?;
    for name in [RESULTS, "index.html", "cells.csv", "summary.md"] {
        output.check(name)?;
    }
    Ok(output)
}

/// Reads a `results.json`, or the one in a folder.
pub fn read(path: &Path) -> Result<Results> {
    let file = if path.is_dir() { path.join(RESULTS) } else { path.to_owned() };
    let bytes = std::fs::read(&file).with_context(|| format!("cannot read {}", file.display()))?;
    Results::from_json(&encoding_rs::UTF_8.decode(&bytes).0)
        .with_context(|| format!("{} is not the results of a run", file.display()))
}

/// Users' names, joined into one that is safe on any file system and in any address.
pub fn file_stem(parts: &[&str]) -> String {
    let plain = |letter: char| {
        if letter.is_ascii_alphanumeric() || letter == '_' {
            letter.to_ascii_lowercase()
        } else {
            '-'
        }
    };
    let parts: Vec<String> =
        parts.iter().map(|part| part.chars().take(28).map(plain).collect()).collect();
    parts.join("_")
}

/// Copies a file from the cache into the report and gives its path, or `None` if it is lost.
/// The path holds the content's hash, so no run changes a file that the previous report shows.
pub fn copy_image(
    output: &OutputFolder,
    stem: &str,
    extension: &str,
    digest: Digest,
) -> Result<Option<String>> {
    let path = format!("images/{stem}_{digest:.10}.{extension}");
    if !output.adopt(&path, digest) {
        let Some(bytes) = Cache::shared()?.get_file(IMAGES, extension, digest) else {
            return Ok(None);
        };
        output.write_hashed(&path, &bytes, digest)?;
    }
    Ok(Some(path))
}

/// The start of the content's hash in a path that [`copy_image`] made.
pub fn hash_in_name(path: &str) -> Option<&str> {
    let (_, hash) = path.strip_prefix("images/")?.rsplit_once('.')?.0.rsplit_once('_')?;
    (hash.len() == 10 && hash.bytes().all(|digit| digit.is_ascii_hexdigit())).then_some(hash)
}

/// Puts everything in its fixed order, and gives each cell the verdict of its sampler and filter.
pub fn settle(results: &mut Results) {
    let Results { run, scenes, plugins, cells, kept_means, .. } = results;
    kept_means.sort_by(|a, b| (&a.scene, &a.filter).cmp(&(&b.scene, &b.filter)));
    run.machines.sort_by(|a, b| a.id.cmp(&b.id));
    run.machines.dedup();
    scenes.sort_by(|a, b| a.name.cmp(&b.name));
    scenes.dedup_by(|a, b| a.name == b.name);
    let place = |kind, name: &str| {
        plugins.iter().position(|plugin| plugin.kind == kind && plugin.name == name)
    };
    cells.sort_by_cached_key(|Cell { key, .. }| {
        let places: Vec<_> = key.plugins().map(|(kind, name)| place(kind, name)).collect();
        (key.scene.clone(), places, key.spp)
    });
    let verdict_of =
        |kind, name| place(kind, name).map_or(Verdict::Ungraded, |at| plugins[at].verdict);
    for cell in cells {
        let sampler = verdict_of(PluginKind::Sampler, &cell.key.sampler);
        let filter = verdict_of(PluginKind::Filter, &cell.key.filter);
        cell.verdict = match cell.status {
            Status::Ok => sampler.and(filter),
            Status::Unsupported => sampler.and(filter).and(Verdict::Ungraded),
            _ => Verdict::Fail,
        };
    }
}

/// Adds `results.json` and the pages to the images that `output` has, and puts them all in place.
pub fn write(results: &Results, output: OutputFolder) -> Result<()> {
    output.write(RESULTS, results.to_json().as_bytes())?;
    let pages = aalab_report::files(results, |path| output.read(path));
    write_pages(pages, output)
}

pub fn write_pages(pages: Vec<(String, Vec<u8>)>, output: OutputFolder) -> Result<()> {
    for (path, bytes) in pages {
        output.write(&path, &bytes)?;
    }
    output.commit()
}
