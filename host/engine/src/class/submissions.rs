//! The submissions of a class, by name: given one by one, as a Gradescope export, or as a folder of
//! GitHub Classroom's clones.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::path::{Path, PathBuf};

use aalab_results::Student;
use aalab_store::has_extension;
use anyhow::{Result, bail, ensure};

use super::GradeSpec;
use super::gradescope_export::{Export, METADATA};

const ARCHIVES: [&str; 5] = ["zip", "tar", "gz", "tgz", "7z"];
const DOCUMENTS: [&str; 11] =
    ["txt", "md", "pdf", "csv", "xlsx", "json", "yml", "yaml", "html", "log", "png"];

/// One folder, library or program.
pub struct Entry {
    pub name: String,
    pub path: PathBuf,
    /// All that is this student's: `path`, or the folder above it that gives the name.
    pub root: PathBuf,
    pub students: Vec<Student>,
}

/// Each submission once, in order of name. `known` are the names in the class's earlier grades.
pub fn list(spec: &GradeSpec, known: &[&str]) -> Result<Vec<Entry>> {
    let given = &spec.submissions;
    if let Some(first) = given.first().filter(|_| !given.iter().any(|path| path.exists())) {
        bail!("there is no {}", first.display());
    }
    let mut paths = Vec::new();
    for path in given {
        match spec.takes_folders().then(|| members(path, given.len() == 1)).transpose()?.flatten() {
            Some(members) => paths.extend(members),
            None => paths.push(path.clone()),
        }
    }
    let is_alone = paths.len() == 1;
    let mut whole = BTreeSet::new();
    for path in paths {
        if let Some(reason) = why_stray(&path, spec, is_alone) {
            log::warn!("{} is passed over: {reason}", path.display());
            continue;
        }
        if !path.exists() {
            log::warn!("there is no {}, so it is graded as missing", path.display());
        }
        // A link keeps its own name, but `..` has none.
        let absolute = std::path::absolute(path)?;
        whole.insert(match absolute.file_name() {
            Some(_) => absolute.components().collect(),
            None => absolute.canonicalize().unwrap_or(absolute),
        });
    }
    ensure!(given.is_empty() || !whole.is_empty(), "none of the paths given is a submission");
    let mut entries = name(whole, known)?;
    entries.sort_by(|a, b| a.name.cmp(&b.name));
    if let Some([twin, _]) = entries.array_windows().find(|[a, b]| a.name == b.name) {
        bail!("two submissions are both named {}; give one of them", twin.name);
    }
    Ok(entries)
}

/// A folder's entries in order, without those that a system or an archiver adds.
pub fn visible(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut paths: Vec<_> = entries.map(|entry| entry.path()).filter(|it| !is_litter(it)).collect();
    paths.sort();
    paths
}

fn is_litter(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default();
    name.as_encoded_bytes().starts_with(b".") || name == "__MACOSX"
}

/// The submissions in a folder, if it holds a class.
fn members(folder: &Path, is_only: bool) -> Result<Option<Vec<PathBuf>>> {
    let mut inner = visible(folder);
    inner.retain(|path| path.is_dir());
    if let Some(export) = Export::read(folder)? {
        let listed = export.folders().map(|name| folder.join(name));
        return Ok(Some(
            inner.into_iter().chain(listed).collect::<BTreeSet<_>>().into_iter().collect(),
        ));
    }
    // The archive unpacks into a folder of its own.
    if let [export] = &inner[..]
        && export.join(METADATA).is_file()
    {
        return members(export, is_only);
    }
    let is_clone = |folder: &Path| folder.join(".git").exists();
    let clones: Vec<_> = inner.iter().filter(|folder| is_clone(folder)).collect();
    let assignment = |path: &Path| Some(path.file_name()?.to_str()?.split_once('-')?.0.to_owned());
    // A student's folder may hold clones too, of the course's scenes and of libraries.
    let are_alike = clones.len() > 1
        && ((is_only && clones.len() == inner.len())
            || clones
                .iter()
                .all(|it| assignment(it).is_some() && assignment(it) == assignment(clones[0])));
    // `gh classroom clone` gives the folder such a name.
    let is_named =
        folder.file_name().is_some_and(|name| name.as_encoded_bytes().ends_with(b"-submissions"));
    Ok((!is_clone(folder) && !inner.is_empty() && (are_alike || is_named)).then_some(inner))
}

fn why_stray(path: &Path, spec: &GradeSpec, is_alone: bool) -> Option<&'static str> {
    let is =
        |other: &Path| path.canonicalize().is_ok_and(|it| other.canonicalize().ok() == Some(it));
    let has_any = |extensions: &[&str]| extensions.iter().any(|it| has_extension(path, it));
    if is(&spec.out) {
        Some("it is the output folder")
    } else if !is_alone && spec.course.as_deref().is_some_and(is) {
        Some("it is the course")
    } else if !is_alone && is_litter(path) {
        Some("it is hidden")
    } else if !path.is_file() {
        None
    } else if has_any(&ARCHIVES) {
        Some("it is an archive; unpack it if it is a submission")
    } else if spec.takes_folders() {
        Some("it is not a folder")
    } else {
        has_any(&DOCUMENTS).then_some("it is a document")
    }
}

fn name(paths: BTreeSet<PathBuf>, known: &[&str]) -> Result<Vec<Entry>> {
    let (mut entries, mut unnamed) = (Vec::new(), Vec::new());
    let mut exports = HashMap::new();
    for path in paths {
        let root =
            path.ancestors().find(|it| it.parent().is_some_and(|top| top.join(METADATA).is_file()));
        let mut named = None;
        if let Some((root, top)) = root.and_then(|root| Some((root, root.parent()?))) {
            if !exports.contains_key(top) {
                exports.insert(top.to_owned(), Export::read(top)?);
            }
            let found = exports[top].as_ref().and_then(|export| export.submitters(&tail(root, 1)));
            named = found.map(|(name, students)| (name, students, root.to_owned()));
        }
        match named {
            Some((name, students, root)) => entries.push(Entry { name, path, root, students }),
            None => unnamed.push(path),
        }
    }
    for (depth, path) in depths(&unnamed, known)?.into_iter().zip(unnamed) {
        let root = path.ancestors().nth(depth - 1).unwrap_or(&path).to_owned();
        entries.push(Entry { name: tail(&path, depth), path, root, students: Vec::new() });
    }
    Ok(entries)
}

/// How many parts of each path make its name. Namesakes get as many as tell them apart, from each
/// other and from those in the earlier grades.
fn depths(paths: &[PathBuf], known: &[&str]) -> Result<Vec<usize>> {
    let first_depth = |path: &PathBuf| {
        let namesakes = known.iter().map(Path::new).filter(|it| it.file_name() == path.file_name());
        let own = namesakes.map(|name| (path.ends_with(name), name.components().count())).max();
        own.map_or(1, |(_, depth)| depth)
    };
    let mut depths: Vec<_> = paths.iter().map(first_depth).collect();
    loop {
        let names: Vec<_> = paths.iter().zip(&depths).map(|(path, n)| tail(path, *n)).collect();
        let mut counts = HashMap::<&str, usize>::new();
        names.iter().for_each(|name| *counts.entry(name).or_default() += 1);
        let mut is_settled = true;
        for ((path, name), depth) in paths.iter().zip(&names).zip(&mut depths) {
            if counts[&**name] > 1 {
                if *depth > path.components().count() {
                    bail!("two submissions are both named {name}; rename one");
                }
                (*depth, is_settled) = (*depth + 1, false);
            }
        }
        if is_settled {
            return Ok(depths);
        }
    }
}

fn tail(path: &Path, depth: usize) -> String {
    let parts: Vec<_> = path.iter().map(|part| part.to_string_lossy()).collect();
    parts[parts.len().saturating_sub(depth)..].join("/")
}
