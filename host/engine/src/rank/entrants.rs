//! The files to rank, each with a name of its own.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use aalab_store::has_extension;
use anyhow::{Context, Result, ensure};

/// The page of a ranking holds every picture's figures and crop at once.
const MOST_PICTURES: usize = 1000;
const EXTENSIONS: [&str; 8] = ["png", "exr", "jpg", "jpeg", "bmp", "tga", "webp", "gif"];

#[derive(Default)]
pub struct Entrant {
    /// As the user gave it.
    pub path: PathBuf,
    /// Absolute, with the links among its folders followed.
    pub place: PathBuf,
    pub name: String,
    /// Its path from the folder that holds all the pictures, without the extension.
    pub long_name: String,
    pub is_reference: bool,
    pub spp: Option<u32>,
    pub seconds: Option<f64>,
    pub series: Option<String>,
}

/// The reference, and the pictures in the order given.
pub fn list(reference: &Path, given: &[PathBuf]) -> Result<(Entrant, Vec<Entrant>)> {
    let reference = entrant(reference.to_owned())?;
    let real_reference = reference.path.canonicalize().ok();
    let is_reference = |path: &Path| path.canonicalize().ok() == real_reference;
    let (mut entrants, mut seen) = (Vec::new(), HashSet::new());
    for path in given {
        let mut paths = vec![path.clone()];
        if path.is_dir() {
            paths = files_in(path, &EXTENSIONS)?;
            paths.retain(|path| !is_reference(path));
            ensure!(!paths.is_empty(), "the folder {} holds no picture to rank", path.display());
        }
        for path in paths {
            let entrant = Entrant { is_reference: is_reference(&path), ..entrant(path)? };
            if !seen.insert(entrant.place.clone()) {
                log::warn!("{} is named twice, and is ranked once", entrant.path.display());
                continue;
            }
            if entrant.is_reference {
                log::warn!("{} is the reference, so it gets no rank", entrant.path.display());
            }
            entrants.push(entrant);
            ensure!(
                entrants.len() <= MOST_PICTURES,
                "at most {MOST_PICTURES} pictures can be ranked"
            );
        }
    }
    ensure!(entrants.iter().any(|it| !it.is_reference), "there is no picture but the reference");
    name_apart(&mut entrants);
    Ok((reference, entrants))
}

/// The first few, for a notice.
pub fn some_names<'a>(names: impl ExactSizeIterator<Item = &'a str>) -> String {
    let rest = names.len().saturating_sub(5);
    let first = names.take(5).collect::<Vec<_>>().join(", ");
    if rest > 0 { format!("{first} and {rest} more") } else { first }
}

/// In the order of their names. Hidden files, such as those that macOS adds, are left out.
pub fn files_in(folder: &Path, extensions: &[&str]) -> Result<Vec<PathBuf>> {
    let entries = folder.read_dir().with_context(|| format!("cannot read {}", folder.display()))?;
    let shown =
        entries.flatten().filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
    let mut paths: Vec<PathBuf> = shown.map(|entry| entry.path()).collect();
    paths.retain(|path| path.is_file() && extensions.iter().any(|it| has_extension(path, it)));
    paths.sort();
    Ok(paths)
}

fn entrant(path: PathBuf) -> Result<Entrant> {
    let cannot_read = || format!("cannot read {}", path.display());
    ensure!(!path.metadata().with_context(cannot_read)?.is_dir(), "{} is a folder", path.display());
    let absolute = std::path::absolute(&path).with_context(cannot_read)?;
    let folder = absolute.parent().unwrap_or(&absolute).canonicalize().with_context(cannot_read)?;
    let place = folder.join(absolute.file_name().unwrap_or_default());
    let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    Ok(Entrant { path, place, long_name: name.clone(), name, ..Entrant::default() })
}

/// The deepest folder that holds all but the reference.
pub fn common_folder(entrants: &[Entrant]) -> PathBuf {
    let places = || entrants.iter().filter(|it| !it.is_reference).map(|entrant| &entrant.place);
    let mut folders = places().take(1).flat_map(|place| place.ancestors().skip(1));
    let common = folders.find(|folder| places().all(|place| place.starts_with(folder)));
    common.map(Path::to_owned).unwrap_or_default()
}

/// Equal names get their folders, then their extensions, and at last a number.
fn name_apart(entrants: &mut [Entrant]) {
    let common = common_folder(entrants);
    for entrant in entrants.iter_mut() {
        let folders = entrant.place.strip_prefix(&common).ok().and_then(Path::parent);
        let parts = folders.into_iter().flatten().map(|part| part.to_string_lossy() + "/");
        entrant.long_name = parts.collect::<String>() + &entrant.name;
    }
    let longer: [fn(&Entrant, usize) -> String; 3] = [
        |entrant, _| entrant.long_name.clone(),
        |entrant, _| {
            format!("{}.{}", entrant.name, entrant.path.extension().unwrap_or_default().display())
        },
        |entrant, index| format!("{} ({})", entrant.name, index + 1),
    ];
    for rename in longer {
        let mut uses = HashMap::<String, usize>::new();
        entrants.iter().for_each(|entrant| *uses.entry(entrant.name.clone()).or_default() += 1);
        for (index, entrant) in entrants.iter_mut().enumerate() {
            if uses[&entrant.name] > 1 {
                entrant.name = rename(entrant, index);
            }
        }
    }
}
