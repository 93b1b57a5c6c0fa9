//! How a scene that is traced in the plane is checked, and how its errors are compared.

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

/// How many times the spread between batches of pixels understates that between seeds. A line's noise
/// is the same in each square of `side` pixels that it crosses, and it crosses about half the picture.
pub fn noise_correlation(settings: &Settings, side: usize) -> f32 {
    let squares = settings.width.max(settings.height) as f32 / (2 * side) as f32;
    if settings.is_light_2d() { squares.max(1.0).sqrt() } else { 1.0 }
}
