//! The point that a viewer's camera turns about.

use aalab_scene::Scene;

use crate::{World, subject_distance};

/// How far ahead of the scene's camera that point lies. It is level with the middle of a model that
/// stands wholly in front, and otherwise with the nearer things in view. It is always above 0.
pub fn orbit_distance(world: &World, scene: &Scene) -> f64 {
    let (bounds, forward) = (world.geometry.bounds(), scene.camera.forward.as_vec3());
    let middle = f64::from((bounds.min + bounds.max).dot(forward) / 2.0);
    let half_depth = f64::from((bounds.max - bounds.min).dot(forward.abs()) / 2.0);
    let model = if middle > half_depth { middle } else { 0.0 };
    let choices = [model, subject_distance(world, scene), bounds.size().into()];
    choices.into_iter().find(|distance| distance.is_finite() && *distance > 0.0).unwrap_or(1.0)
}
