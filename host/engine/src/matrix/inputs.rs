//! Waiting for a change in the files that a run reads.

use std::collections::BTreeSet;
use std::path::PathBuf;

use aalab_store::{Digest, has_extension};
use walkdir::WalkDir;

use super::spec::RunSpec;
use crate::catalogue::{self, is_library, is_plugin_script};
use crate::scene_list;

/// A run's scenes, assets and plugin libraries, as they were at one moment.
pub struct Inputs<'a> {
    spec: &'a RunSpec,
    files: BTreeSet<PathBuf>,
    seen: Digest,
}

impl<'a> Inputs<'a> {
    pub fn now(spec: &'a RunSpec) -> Self {
        catalogue::forget_watched_files();
        let files = scene_files(spec);
        Self { spec, seen: state(spec, &files), files }
    }

    pub fn wait_for_change(self) {
        catalogue::wait_for_change(self.seen, || state(self.spec, &self.files));
    }
}

/// The scenes and their assets, with those that were looked for in vain.
fn scene_files(spec: &RunSpec) -> BTreeSet<PathBuf> {
    let mut files: BTreeSet<_> =
        spec.scenes.iter().filter(|path| !path.is_dir()).cloned().collect();
    for scene in scene_list::expand(&spec.scenes).unwrap_or_default() {
        files.insert(scene.path.clone());
        files.extend(
            spec.overrides
                .source(scene.path)
                .load()
                .map_or_else(|error| error.assets, |scene| scene.files),
        );
    }
    files
}

/// Changes when any file that the run reads does, and when a scene or a library comes or goes.
fn state(spec: &RunSpec, files: &BTreeSet<PathBuf>) -> Digest {
    let under = |folder, depth| {
        let entries = WalkDir::new(folder).max_depth(depth).sort_by_file_name();
        entries.into_iter().flatten().map(walkdir::DirEntry::into_path)
    };
    let out = spec.out.canonicalize().ok();
    let is_input = |path: &PathBuf| {
        out.as_ref().is_none_or(|out| !path.canonicalize().is_ok_and(|path| path.starts_with(out)))
    };
    let is_scene =
        |path: &PathBuf| ["json", "gltf", "glb"].iter().any(|end| has_extension(path, end));
    let scenes = spec.scenes.iter().flat_map(|folder| under(folder, usize::MAX));
    let scenes = scenes.filter(|path| is_scene(path) && is_input(path));
    let own = spec.plugin_folders.iter().flat_map(|folder| under(folder, 1));
    let own = own.filter(|path| {
        is_library(path)
            || is_plugin_script(path)
            || spec.plugin_folders.contains(path) && path.is_file()
    });
    catalogue::plugins_state(scenes.chain(own).chain(files.clone()))
}
