//! From the scenes that a user names to scene files.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use aalab_store::has_extension;
use anyhow::{Context, Result, bail, ensure};
use serde::de::IgnoredAny;
use walkdir::WalkDir;

use crate::bundle;

pub struct NamedScene {
    /// The file's stem, after as many of its folders as make it unique.
    pub name: String,
    pub path: PathBuf,
    /// Names the scene in a command, from any working directory.
    pub argument: String,
}

/// The bundled scenes of the default matrix, by name. Those in subfolders serve other ends.
pub fn bundled() -> Result<BTreeMap<String, PathBuf>> {
    let files = scenes_under(&bundle::scenefiles()?, 1)?;
    Ok(files.into_iter().map(|path| (stem(&path), path)).collect())
}

/// The file at `input`, or failing that the bundled scene of that name.
pub fn file_or_bundled(input: &Path) -> Result<PathBuf> {
    let is_bare_name = input.extension().is_none() && input.components().count() == 1;
    if input.is_file() || !is_bare_name {
        return Ok(input.to_owned());
    }
    let (name, scenes) = (stem(input), bundled()?);
    scenes.get(&name).cloned().with_context(|| {
        let names: Vec<_> = scenes.keys().map(String::as_str).collect();
        format!("{name} is neither a scene file nor a bundled scene ({})", names.join(", "))
    })
}

/// Each scene once, in order of name. No input means the bundled scenes.
pub fn expand(inputs: &[PathBuf]) -> Result<Vec<NamedScene>> {
    let mut files = Vec::new();
    for input in inputs {
        if input.is_dir() {
            files.extend(scenes_under(input, usize::MAX)?);
        } else if has_extension(input, "ini") {
            bail!(
                "{} is a config; `aalab render` takes those, and `aalab run` takes scenes",
                input.display()
            );
        } else {
            files.push(file_or_bundled(input)?);
        }
    }
    let home = bundle::scenefiles()?;
    if inputs.is_empty() {
        files = bundled()?.into_values().collect();
    }
    let mut seen = BTreeSet::new();
    files.retain(|path| seen.insert(path.canonicalize().unwrap_or_else(|_| path.clone())));
    let absolute = files.iter().map(std::path::absolute).collect::<Result<Vec<_>, _>>()?;
    let named = files.into_iter().zip(unique_names(&absolute)).zip(&absolute);
    let mut scenes: Vec<_> = named
        .map(|((path, name), absolute)| {
            let is_bundled = absolute.parent() == Some(home.as_path());
            let argument = if is_bundled { stem(&path) } else { absolute.to_string_lossy().into() };
            NamedScene { name, path, argument }
        })
        .collect();
    scenes.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(scenes)
}

fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

fn scenes_under(folder: &Path, depth: usize) -> Result<Vec<PathBuf>> {
    let is_visible = |entry: &walkdir::DirEntry| {
        entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
    };
    let (mut files, mut models) = (Vec::new(), Vec::new());
    let entries = WalkDir::new(folder).max_depth(depth).sort_by_file_name();
    for entry in entries.into_iter().filter_entry(is_visible) {
        let path = entry.with_context(|| format!("cannot list {}", folder.display()))?.into_path();
        if has_extension(&path, "json") && !path.is_dir() && !is_other_json(&path) {
            files.push(path);
        } else if (has_extension(&path, "gltf") || has_extension(&path, "glb")) && !path.is_dir() {
            models.push(path);
        }
    }
    // Beside scene files, models are those scenes' assets.
    let files = if files.is_empty() { models } else { files };
    ensure!(!files.is_empty(), "there is no scene file under {}", folder.display());
    Ok(files)
}

/// Whether a file is sound JSON of some other kind. A broken file may be a scene, and is reported.
fn is_other_json(path: &Path) -> bool {
    let Ok(text) = aalab_scene::read_text(path) else { return false };
    match serde_json::from_str::<BTreeMap<String, IgnoredAny>>(&text) {
        Ok(keys) => {
            let places_model = keys.contains_key("groups") && text.contains("\"meshFile\"");
            !keys.contains_key("cameraData") && !keys.contains_key("globalData") && !places_model
        }
        Err(_) => serde_json::from_str::<IgnoredAny>(&text).is_ok(),
    }
}

fn unique_names(paths: &[PathBuf]) -> Vec<String> {
    let name = |path: &Path, folders: usize| {
        let parents = path.iter().rev().skip(1).take(folders);
        let is_exhausted = folders >= path.iter().count();
        let last = if is_exhausted { path.file_name() } else { path.file_stem() };
        let last = last.unwrap_or_default().to_string_lossy().into_owned();
        parents.fold(last, |name, folder| format!("{}/{name}", folder.to_string_lossy()))
    };
    let mut names: Vec<_> = paths.iter().map(|path| name(path, 0)).collect();
    for folders in 1..=paths.iter().map(|path| path.iter().count()).max().unwrap_or(0) {
        let mut uses = BTreeMap::<String, usize>::new();
        names.iter().for_each(|name| *uses.entry(name.clone()).or_default() += 1);
        for (path, shared) in paths.iter().zip(&mut names).filter(|(_, name)| uses[*name] > 1) {
            *shared = name(path, folders);
        }
    }
    names
}

#[test]
fn scenes_that_share_a_name_are_told_apart_by_their_folders() {
    let paths = ["a/x/cube.json", "b/x/cube.json", "b/y/cube.json", "b/y/cone.json"];
    assert_eq!(unique_names(&paths.map(PathBuf::from)), ["a/x/cube", "b/x/cube", "y/cube", "cone"]);
    let names = unique_names(&["a/cube.json", "a/cube.JSON"].map(PathBuf::from));
    assert_ne!(names[0], names[1]);
}
