//! The one scene that `render` or `view` is given: a scene file, a model, a config or a bundled name.

use std::path::Path;

use aalab_scene::Config;
use aalab_store::has_extension;
use aalab_worker::Worker;
use anyhow::Result;

use crate::loaded_scene::{OpenScene, SceneFacts, SceneSource};
use crate::{Overrides, failure, scene_list};

/// The config that `input` is, if it is one.
pub fn config(input: &Path) -> Result<Option<Config>> {
    let config = has_extension(input, "ini").then(|| Config::load(input)).transpose()?;
    config.iter().flat_map(|config| &config.notices).for_each(|notice| log::warn!("{notice}"));
    Ok(config)
}

pub fn source(input: &Path, config: Option<&Config>, overrides: &Overrides) -> Result<SceneSource> {
    let mut source = overrides.source(match config {
        Some(config) => config.find_scene()?,
        None => scene_list::file_or_bundled(input)?,
    });
    source.textures &= config.is_none_or(|config| config.texture);
    source.course_meshes = config.is_some();
    Ok(source)
}

/// Opens the scene in `worker`, and passes on what its reader noticed.
pub fn open(source: &SceneSource, worker: &mut Worker) -> Result<SceneFacts> {
    let reader = format!("reading {}:", source.path.display());
    let facts = failure::without_plugins(worker, &OpenScene(source.clone()), &reader)?;
    facts.notices.iter().for_each(|notice| log::warn!("{notice}"));
    Ok(facts)
}
