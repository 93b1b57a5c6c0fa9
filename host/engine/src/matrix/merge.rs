//! Reports from stored results: joining the shards of a run, and making its pages anew.

use std::path::{Path, PathBuf};

use aalab_results::{Plugin, Results, Verdict};
use anyhow::{Context, Result};

use super::publish;
use crate::shard;
use crate::shard::Part;

/// Joins the shards in `folders` into one report in `out`.
pub fn merge(folders: &[PathBuf], out: &Path) -> Result<Results> {
    let mut parts = Vec::new();
    for folder in folders {
        let content = publish::read(folder)?;
        let (shard, whole) = (content.run.shard, Some(content.run.id.clone()));
        parts.push(Part { folder, shard, whole, content });
    }
    let mismatch =
        "parts of different runs: their scenes, flags, plugin libraries or builds of aalab differ";
    shard::sort_and_check(&mut parts, mismatch)?;

    let output = publish::open(out)?;
    for part in &parts {
        publish::copy_files(part.content.files(), part.folder, &output)?;
    }
    let mut parts = parts.into_iter().map(|part| part.content);
    let mut results = parts.next().context("there is nothing to merge")?;
    results.run.shard = None;
    for part in parts {
        results.run.started = results.run.started.min(part.run.started);
        results.run.machines.extend(part.run.machines);
        results.scenes.extend(part.scenes);
        results.cells.extend(part.cells);
        results.kept_means.extend(part.kept_means);
        results.shadow_maps.extend(part.shadow_maps);
        if let Some((all, own)) = results.measurements.as_mut().zip(part.measurements) {
            all.entrants.extend(own.entrants);
            all.yardsticks.extend(own.yardsticks);
        }
        results.motion.iter_mut().zip(part.motion).for_each(|(all, own)| all.absorb(own));
        results.regressions.extend(part.regressions);
        results
            .plugins
            .iter_mut()
            .zip(part.plugins)
            .for_each(|(plugin, other)| absorb(plugin, other));
        for broken in part.broken_libraries {
            if results.broken_libraries.iter().all(|known| known.name != broken.name) {
                results.broken_libraries.push(broken);
            }
        }
    }
    results.regressions.sort();
    publish::settle(&mut results);
    if let Some(measurements) = results.measurements.take() {
        results.boards = aalab_report::ranking::boards(&results, &measurements);
    }
    publish::write(&results, output)?;
    Ok(results)
}

/// Makes the pages of the run in `folder` anew, there or in a whole copy in `out`.
pub fn rebuild(results: &Results, folder: &Path, out: &Path) -> Result<()> {
    if let Some(output) = publish::open_in_place(folder, out)? {
        let pages = aalab_report::files(results, |path| shard::read_named_file(folder, path).ok());
        return publish::write_pages(pages, output);
    }
    let output = publish::open(out)?;
    publish::copy_files(results.files(), folder, &output)?;
    publish::write(results, output)
}

/// A plugin fails if it failed in any part, and has its figures from the part that made them.
fn absorb(plugin: &mut Plugin, mut other: Plugin) {
    if other.verdict == Verdict::Fail && plugin.verdict != Verdict::Fail {
        std::mem::swap(plugin, &mut other);
    }
    plugin.sampler_analysis = plugin.sampler_analysis.take().or(other.sampler_analysis);
    plugin.filter_analysis = plugin.filter_analysis.take().or(other.filter_analysis);
    plugin.analysis_failure = plugin.analysis_failure.take().or(other.analysis_failure);
}
