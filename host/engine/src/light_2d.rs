//! What is settled before a scene is traced in the plane.

use aalab_render::{Settings, World, light_2d_notices};
use aalab_scene::Integrator;
use anyhow::{Context, Result, anyhow};

use crate::loaded_scene::{SceneFacts, SceneSource};

/// Under the 2D light tracer, refuses a scene with no light and tells what is left out of any other.
/// It drops the textures, so that no filter is prepared or ranked where none is called.
pub fn settle(source: &mut SceneSource, facts: &mut SceneFacts, settings: &Settings) -> Result<()> {
    if settings.integrator != Integrator::Light2d {
        return Ok(());
    }
    source.textures = false;
    let (scene, path) = (source.load()?, source.path.display());
    let world = World::new(&scene).with_context(|| path.to_string())?;
    let notices = light_2d_notices(&world, &scene, settings);
    let mut notices =
        notices.map_err(|fault| anyhow!("{path}: under light-2d, {}", fault.message))?;
    if facts.is_textured {
        notices.push("no texture is read and no filter applies; surfaces keep their own colour");
    }
    notices.iter().for_each(|notice| log::warn!("{path}: under light-2d, {notice}"));
    *facts = SceneFacts::of(&scene);
    Ok(())
}
