//! The one scene that `render` or `view` is given: a scene file, a model, a config or a bundled name.

use std::path::Path;

use aalab_render::Settings;
use aalab_scene::Config;
use aalab_store::has_extension;
use aalab_worker::Worker;
use anyhow::Result;

use crate::loaded_scene::{OpenScene, SceneFacts, SceneSource};
use crate::{Overrides, failure, light_2d, scene_list};

/// The config that `input` is, if it is one.
pub fn config(input: &Path) -> Result<Option<Config>> {
    let config = has_extension(input, "ini").then(|| Config::load(input)).transpose()?;
    config.iter().flat_map(|config| &config.notices).for_each(|notice| log::warn!("{notice}"));
    Ok(config)
}

/// Opens the scene in `worker`, and chooses its settings. The size is the first there is of `size`,
/// the config's and `default_size`.
pub fn open(
    input: &Path,
    config: Option<&Config>,
    overrides: &Overrides,
    (size, default_size): (Option<(u32, u32)>, (u32, u32)),
    worker: &mut Worker,
) -> Result<(SceneSource, Settings, SceneFacts)> {
    let mut source = overrides.source(match config {
        Some(config) => config.find_scene()?,
        None => scene_list::file_or_bundled(input)?,
    });
    source.textures &= config.is_none_or(|config| config.texture);
    source.course_meshes = config.is_some();
    let reader = format!("reading {}:", source.path.display());
    let mut facts = failure::without_plugins(worker, &OpenScene(source.clone()), &reader)?;
    facts.notices.iter().for_each(|notice| log::warn!("{notice}"));

    let bare =
        facts.settings(size.or(config.and_then(|config| config.size)).unwrap_or(default_size));
    let settings = config.map_or(bare, |config| bare.configured(config));
    let settings = overrides.apply(settings, &facts, &source.path)?;
    light_2d::settle(&mut source, &mut facts, &settings)?;
    Ok((source, settings, facts))
}
