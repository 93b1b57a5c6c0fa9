//! Splitting work between machines, and joining it again.

use std::path::Path;

use aalab_results::Shard;
use aalab_store::{Digest, stays_inside};
use anyhow::{Context, Result, ensure};

/// The indices of a shard's items, in order. Every shard must be given the same costs.
pub fn select(shard: Shard, costs: &[f64]) -> Vec<usize> {
    partition(shard.count, costs).swap_remove(shard.index as usize - 1)
}

/// Gives each item, costliest first, to the part with the least cost so far (Graham 1969).
pub fn partition(count: u32, costs: &[f64]) -> Vec<Vec<usize>> {
    let mut order: Vec<usize> = (0..costs.len()).collect();
    // Items of equal cost are shuffled. Taken in turn, all cells of a slow sampler could fall to one part.
    order.sort_by_cached_key(|item| Digest::of(&(*item as u64)));
    order.sort_by(|a, b| costs[*b].total_cmp(&costs[*a]));
    let mut parts = vec![(0.0_f64, Vec::new()); count as usize];
    for item in order {
        let lightest = parts.iter_mut().min_by(|a, b| a.0.total_cmp(&b.0));
        let (load, items) = lightest.expect("there is at least one shard");
        *load += costs[item];
        items.push(item);
    }
    parts.iter_mut().for_each(|(_, items)| items.sort_unstable());
    parts.into_iter().map(|(_, items)| items).collect()
}

/// The output of one shard, on its way to being merged.
pub struct Part<'a, T> {
    pub folder: &'a Path,
    /// `None` for an output that was not sharded, which is the one part of itself.
    pub shard: Option<Shard>,
    /// Equal in the parts of one whole.
    pub whole: Option<String>,
    pub content: T,
}

/// Puts parts in order, and refuses them unless they make one whole. `mismatch` ends the sentence
/// "A and B are...".
pub fn sort_and_check<T>(parts: &mut [Part<T>], mismatch: &str) -> Result<()> {
    let shard_of = |part: &Part<T>| part.shard.unwrap_or(Shard { index: 1, count: 1 });
    parts.sort_by_key(|part| shard_of(part).index);
    for [a, b] in parts.array_windows() {
        let (first, second) = (a.folder.display(), b.folder.display());
        let (Shard { index, count }, other) = (shard_of(a), shard_of(b));
        ensure!(a.whole.is_some() && a.whole == b.whole, "{first} and {second} are {mismatch}");
        ensure!(
            count == other.count,
            "{first} is part {index} of {count}, but {second} is part {} of {}",
            other.index,
            other.count
        );
        ensure!(index != other.index, "{first} and {second} are both part {index} of {count}");
    }
    let count = parts.first().map_or(0, |part| shard_of(part).count);
    let is_missing = |index: &u32| parts.iter().all(|part| shard_of(part).index != *index);
    let missing: Vec<_> =
        (1..=count).filter(is_missing).take(20).map(|index| format!("{index}/{count}")).collect();
    ensure!(missing.is_empty(), "these parts are missing: {}", missing.join(", "));
    Ok(())
}

/// Reads a file that the output in `folder` names. That output may come from anyone, and must not
/// pull other files of this machine into a report.
pub fn read_named_file(folder: &Path, name: &str) -> Result<Vec<u8>> {
    let path = folder.join(name);
    let is_inside = || Some(path.canonicalize().ok()?.starts_with(folder.canonicalize().ok()?));
    ensure!(
        stays_inside(name) && is_inside() != Some(false),
        "the results in {} name {name:?}, which is outside that folder",
        folder.display()
    );
    std::fs::read(&path).with_context(|| format!("cannot read {}", path.display()))
}

#[test]
fn shards_cover_each_item_once_and_balance_their_costs() {
    let costs: Vec<f64> = (0..100).map(|item| f64::from(1 + item * 37 % 50)).collect();
    for count in [1, 3, 7, 200] {
        let parts: Vec<_> =
            (1..=count).map(|index| select(Shard { index, count }, &costs)).collect();
        let mut all = parts.concat();
        all.sort_unstable();
        assert_eq!(all, (0..100).collect::<Vec<_>>());
        let fair = costs.iter().sum::<f64>() / f64::from(count);
        for part in parts {
            assert!(part.iter().map(|item| costs[*item]).sum::<f64>() <= (1.02 * fair).max(50.0));
        }
    }
}

#[test]
fn a_cost_that_recurs_unannounced_is_spread_too() {
    for part in partition(16, &[1.0; 1600]) {
        let slow = part.iter().filter(|item| *item % 16 == 0).count();
        assert!(part.len() == 100 && slow < 20, "{slow} of the 100 slow items are in one part");
    }
}
