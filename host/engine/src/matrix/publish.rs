//! From results to the report's folder.

use std::path::{Path, PathBuf};

use aalab_results::{Cell, PluginKind, Results, Status, Verdict};
use aalab_store::{Cache, Digest, OutputFolder};
use anyhow::{Context, Result, ensure};

use crate::shard;
pub use crate::truth::CACHE_VANISHED;
use crate::truth::IMAGES;

pub const RESULTS: &str = "results.json";
pub const PAGES: [&str; 4] = [RESULTS, "index.html", "cells.csv", "summary.md"];

/// Opens the folder, and refuses at once if another's file has the name of one of the report's.
pub fn open(folder: &Path) -> Result<OutputFolder> {
    let output = OutputFolder::open(folder, "report")?;
    for name in PAGES {
        output.check(name)?;
    }
    Ok(output)
}

/// Opens `out` to have its pages made anew, if it is the report's own `folder`.
pub fn open_in_place(folder: &Path, out: &Path) -> Result<Option<OutputFolder>> {
    if out.canonicalize().ok() != Some(folder.canonicalize().context("cannot find the folder")?) {
        return Ok(None);
    }
    let mut output = OutputFolder::open(out, "report")?;
    output.keep_previous();
    Ok(Some(output))
}

/// The path and the text of a `results.json`, or of the one in a folder.
pub fn read_text(path: &Path) -> Result<(PathBuf, String)> {
    let file = if path.is_dir() { path.join(RESULTS) } else { path.to_owned() };
    let bytes = std::fs::read(&file).with_context(|| format!("cannot read {}", file.display()))?;
    Ok((file, encoding_rs::UTF_8.decode(&bytes).0.into_owned()))
}

/// Reads a `results.json`, or the one in a folder.
pub fn read(path: &Path) -> Result<Results> {
    let (file, text) = read_text(path)?;
    Results::from_json(&text)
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

/// It holds the content's hash, so no run changes a file that the previous report shows.
pub fn image_path(stem: &str, extension: &str, digest: Digest) -> String {
    format!("images/{stem}_{digest:.10}.{extension}")
}

/// Copies a file from the cache into the report and gives its path, or `None` if it is lost.
pub fn copy_image(
    output: &OutputFolder,
    stem: &str,
    extension: &str,
    digest: Digest,
) -> Result<Option<String>> {
    let path = image_path(stem, extension, digest);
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

/// Brings these images from `folder` into `output`.
pub fn copy_files<'a>(
    names: impl IntoIterator<Item = &'a str>,
    folder: &Path,
    output: &OutputFolder,
) -> Result<()> {
    for name in names {
        let bytes = shard::read_named_file(folder, name)?;
        let digest = Digest::of_bytes(&bytes);
        let is_whole = hash_in_name(name).is_none_or(|hash| digest.to_string().starts_with(hash));
        ensure!(is_whole, "{} is damaged", folder.join(name).display());
        output.write_hashed(name, &bytes, digest)?;
    }
    Ok(())
}

/// Puts everything in its fixed order, and gives each cell the verdict of its sampler and filter.
pub fn settle(results: &mut Results) {
    let Results { run, scenes, plugins, cells, kept_means, shadow_maps, motion, .. } = results;
    shadow_maps.sort_by(|a, b| (&a.scene, a.spp).cmp(&(&b.scene, b.spp)));
    kept_means.sort_by(|a, b| (&a.scene, &a.filter).cmp(&(&b.scene, &b.filter)));
    motion.iter_mut().for_each(aalab_results::Motion::settle);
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
