//! A render that a cell and a board both need, made once.

use std::rc::Rc;

use aalab_render::{Extras, Settings};
use aalab_store::Digest;

use crate::failure::JobResult;
use crate::loaded_scene::{LoadedScene, SceneSource};
use crate::plugin_set::{PluginSet, Rendered};

/// The unshifted picture of the run's first seed. The process that has these plugins keeps it, so a
/// job that follows with the same ones finds it there. For jobs only.
pub fn first_render(
    source: &SceneSource,
    loaded: &LoadedScene,
    settings: &Settings,
    plugin_set: &PluginSet,
) -> JobResult<Rc<Rendered>> {
    plugin_set.load(loaded, settings)?;
    let extras = Extras { ray_counts: true, ..Extras::default() };
    aalab_worker::keep(Digest::of(&(source, settings, plugin_set)), || {
        plugin_set.render(loaded, settings, extras)
    })
}
