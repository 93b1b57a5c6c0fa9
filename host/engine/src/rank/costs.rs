//! Each picture's count, time and series: from flags, else from a table, else from its name.

use std::collections::btree_map::Entry as Slot;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::entrants::{Entrant, common_folder, files_in, some_names};
use super::name_tags::Name;
use super::table::{Entry, Table};

/// What the command line says. A list is empty, or has one value for all or one for each picture.
pub struct GivenCosts {
    pub counts: Counts,
    pub seconds: Vec<f64>,
    pub series: Vec<String>,
    pub table: Option<PathBuf>,
    /// Whether to look beside the pictures, if no table is named.
    pub finds_tables: bool,
}

pub enum Counts {
    Listed(Vec<u32>),
    /// The last number in each name.
    InNames,
}

pub fn assign(given: &GivenCosts, reference: &mut Entrant, entrants: &mut [Entrant]) -> Result<()> {
    for entrant in entrants.iter_mut().chain([&mut *reference]) {
        let name = Name::read(&entrant.long_name);
        (entrant.spp, entrant.seconds) = (name.spp, name.seconds);
    }
    let mut ranked: Vec<&mut Entrant> = Vec::new();
    let common = common_folder(entrants);
    for entrant in entrants {
        if entrant.is_reference {
            (entrant.spp, entrant.seconds) = (None, None);
        } else {
            ranked.push(entrant);
        }
    }
    ranked.push(reference);
    apply_tables(given, &common, &mut ranked)?;
    ranked.pop();
    apply_flags(given, &mut ranked)?;
    let without = ranked.iter().filter(|it| it.spp.is_none() && it.seconds.is_none());
    let without: Vec<&str> = without.map(|entrant| &*entrant.name).collect();
    let numbers: BTreeSet<_> =
        ranked.iter().map(|it| Name::read(&it.long_name).last_number()).collect();
    if without.len() < ranked.len() && !without.is_empty() {
        log::warn!("{}: on no curve, for want of a count or time", some_names(without.into_iter()));
    } else if !without.is_empty() && numbers.len() > 2 && !numbers.contains(&None) {
        log::warn!(
            "if the numbers in these names are sample counts, `--spp names` draws convergence"
        );
    }
    ranked.retain(|entrant| entrant.spp.is_some() || entrant.seconds.is_some());
    name_series(&mut ranked);
    Ok(())
}

/// The last of `entrants` is the reference.
fn apply_tables(given: &GivenCosts, common: &Path, entrants: &mut [&mut Entrant]) -> Result<()> {
    let mut paths = Vec::from_iter(given.table.clone());
    if given.table.is_none() && given.finds_tables {
        let pictures = entrants[..entrants.len() - 1].iter();
        let folders: BTreeSet<&Path> =
            pictures.filter_map(|entrant| entrant.place.parent()).chain([common]).collect();
        paths.extend(folders.into_iter().flat_map(|it| files_in(it, &["csv", "tsv"])).flatten());
        // A report's own table is of an earlier ranking.
        paths.retain(|path| {
            !(path.ends_with("cells.csv") && path.with_file_name(".aalab").is_dir())
        });
    }
    let mut found = BTreeMap::<usize, (Entry, String)>::new();
    for path in &paths {
        let is_named = given.table.is_some();
        // A table that was only found speaks of the pictures in and under its own folder.
        let is_covered = |at: &usize| {
            is_named || path.parent().is_some_and(|folder| entrants[*at].place.starts_with(folder))
        };
        let covered: Vec<usize> = (0..entrants.len()).filter(is_covered).collect();
        let table = Table::read(path).and_then(|table| {
            table.with_context(|| {
                format!(
                    "{} has no header with the columns `file`, and `spp` or `time`",
                    path.display()
                )
            })
        });
        let table = match table {
            Err(error) if !is_named => {
                log::warn!("no counts or times are taken from this table: {error}");
                continue;
            }
            table => table?,
        };
        let entries =
            table.entries(&covered.iter().map(|at| &*entrants[*at]).collect::<Vec<_>>())?;
        ensure!(!is_named || !entries.is_empty(), "{} names none of the pictures", path.display());
        if !is_named && !entries.is_empty() {
            log::info!("Counts and times are from {}", path.display());
        }
        for (index, entry, line) in entries {
            match found.entry(covered[index]) {
                Slot::Vacant(slot) => drop(slot.insert((entry, line))),
                Slot::Occupied(slot) => ensure!(
                    slot.get().0 == entry,
                    "{} and {line} say different things of {}; keep one, or choose a --table",
                    slot.get().1,
                    entrants[*slot.key()].name
                ),
            }
        }
    }
    for (index, (Entry { spp, seconds, series }, line)) in found {
        let entrant = &mut *entrants[index];
        if let Some((listed, named)) = spp.zip(entrant.spp).filter(|(a, b)| a != b) {
            log::warn!(
                "{line} gives {} {listed} spp, in place of its name's {named}",
                entrant.name
            );
        }
        (entrant.spp, entrant.seconds) = (spp.or(entrant.spp), seconds.or(entrant.seconds));
        entrant.series = series;
    }
    Ok(())
}

fn apply_flags(given: &GivenCosts, entrants: &mut [&mut Entrant]) -> Result<()> {
    let total = entrants.len();
    let tagged = |entrant: &Entrant| {
        let name = Name::read(&entrant.long_name);
        name.spp.or(name.last_number())
    };
    let counts = match &given.counts {
        Counts::Listed(counts) => for_each("--spp", counts, total)?,
        Counts::InNames => {
            let count = |entrant: &&mut Entrant| {
                let count = tagged(entrant).filter(|count| *count > 0);
                count.with_context(|| format!("the name {} holds no count", entrant.name))
            };
            entrants.iter().map(count).collect::<Result<_>>()?
        }
    };
    // A shell puts 16 before 4, so a list in rising order is easily paired with the wrong files.
    let in_names: Vec<Option<u32>> = entrants.iter().map(|entrant| tagged(entrant)).collect();
    let is_shuffled = in_names.iter().copied().collect::<BTreeSet<_>>()
        == counts.iter().copied().map(Some).collect();
    for ((entrant, count), named) in entrants.iter_mut().zip(counts).zip(in_names) {
        ensure!(
            !is_shuffled || named == Some(count),
            "--spp gives {count} to {}; lists follow the order of the files, and `--spp names` \
             takes each count from its name",
            entrant.name
        );
        entrant.spp = Some(count);
    }
    let seconds = for_each("--time", &given.seconds, total)?;
    entrants.iter_mut().zip(seconds).for_each(|(entrant, seconds)| entrant.seconds = Some(seconds));
    let series = for_each("--series", &given.series, total)?;
    entrants.iter_mut().zip(series).for_each(|(entrant, series)| entrant.series = Some(series));
    Ok(())
}

fn for_each<T: Clone>(flag: &str, values: &[T], total: usize) -> Result<Vec<T>> {
    let count = values.len();
    ensure!(count <= 1 || count == total, "{flag} has {count} values for {total} pictures");
    Ok(values.iter().cycle().take(total).cloned().collect())
}

/// Pictures whose names differ only in count, time and seed are one series.
fn name_series(entrants: &mut [&mut Entrant]) {
    let mut open: Vec<&mut Entrant> =
        entrants.iter_mut().map(|it| &mut **it).filter(|it| it.series.is_none()).collect();
    let extension = |entrant: &Entrant| entrant.path.extension().map(|it| it.to_ascii_lowercase());
    let is_one_format = open.iter().all(|entrant| extension(entrant) == extension(open[0]));
    let names = |drops_all: bool| -> Vec<String> {
        let series = |entrant: &&mut Entrant| {
            let is_dropped = |digits: &str| drops_all || digits.parse().ok() == entrant.spp;
            let series = Name::read(&entrant.long_name).series(is_dropped);
            match extension(entrant).filter(|_| !is_one_format) {
                Some(extension) => format!("{series}.{}", extension.display()),
                None => series,
            }
        };
        open.iter().map(series).collect()
    };
    let joins_some =
        |names: &Vec<String>| names.iter().collect::<BTreeSet<_>>().len() < names.len();
    let counts: BTreeSet<u32> = open.iter().filter_map(|entrant| entrant.spp).collect();
    let mut series = names(false);
    // Names such as `img1` and `img2` say nothing, but a count of its own for each suggests a sweep.
    if !joins_some(&series) && counts.len() == open.len() && open.len() > 2 {
        series = names(true);
        if !joins_some(&series) {
            log::warn!("these pictures are drawn as one curve; --series can part them");
            series.fill(String::new());
        }
    }
    for (entrant, series) in open.iter_mut().zip(series) {
        entrant.series = Some(if series.is_empty() { "pictures".into() } else { series });
    }
}
