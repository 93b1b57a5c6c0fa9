//! What a user should know of a scene before it is traced in the plane.

use aalab_scene::Scene;
use glam::Vec3;

use crate::light_2d::{check_view, edges, plane_height, shines_in_plane};
use crate::methods::Fault;
use crate::trace::{CameraRays, refractive_index};
use crate::truth::converge;
use crate::{Settings, Shift, World};

/// The longer side and the count of the render that shows how much light is in view.
const PROBE_SIDE: u32 = 64;
const PROBE_SPP: u32 = 64;

/// What the 2D light tracer leaves out of a scene, or why it cannot trace it.
pub fn light_2d_notices(
    world: &World,
    scene: &Scene,
    settings: &Settings,
) -> Result<Vec<&'static str>, Fault> {
    check_view(world, &scene.camera, settings)?;
    let scale = PROBE_SIDE as f32 / settings.width.max(settings.height) as f32;
    let [width, height] =
        [settings.width, settings.height].map(|side| (side as f32 * scale).ceil() as u32);
    let shift = Shift(settings.shift.0.map(|pixels| pixels * scale));
    let small = Settings { width, height, shift, ..*settings };
    let probe = converge(world, &scene.camera, scene, &small, None, PROBE_SPP, 0)?;

    let white = probe.pixels.iter().filter(|pixel| pixel.iter().all(|value| *value >= 1.0));
    let edges = edges(world)?;
    let mut materials = edges.iter().map(|edge| &world.materials[edge.material]);
    let mut lamps = world.lamps.iter().filter(|lamp| lamp.shines(settings.lights));
    let is_off_plane = |position: Vec3| {
        (f64::from(position.z) - plane_height(world)).abs() > 1e-5 * f64::from(position.length())
    };
    let Settings { shadows, refraction, .. } = *settings;
    let notices = [
        (
            probe.pixels.iter().all(|pixel| *pixel == [0.0; 3]),
            "no light is in view, so the picture is black; the camera must look at a lit part of the \
             plane z = 0",
        ),
        (
            2 * white.count() > probe.pixels.len(),
            "most of the picture is brighter than white, which hides its error; dim the lights",
        ),
        (edges.is_empty(), "no shape cuts the plane z = 0, so the light meets nothing"),
        (
            lamps.clone().any(|lamp| lamp.position.is_some_and(is_off_plane)),
            "a light that lies off the plane is moved along z onto it",
        ),
        (!lamps.all(shines_in_plane), "a light that points out of the plane is left out"),
        (
            (world.coefficients.transparent <= 0.0 || !refraction)
                && materials.clone().any(|material| material.transparent != Vec3::ZERO),
            "glass is opaque, since transparentCoeff is 0 or refraction is off",
        ),
        (
            materials.clone().any(|it| it.transparent != Vec3::ZERO && refractive_index(it) == 1.0),
            "glass with no ior, or one of 1, bends nothing and so does not show",
        ),
        (materials.any(|material| material.has_cut_outs()), "surfaces with alpha are solid"),
        (world.sky.is_some() || world.fog.is_some(), "the sky and fog are left out"),
        (
            world.moves || scene.camera.motion != glam::DVec3::ZERO,
            "nothing is blurred by its motion",
        ),
        (CameraRays::has_lens(&scene.camera, settings), "the camera's aperture is left out"),
        (!shadows, "shadows cannot be switched off"),
    ];
    Ok(notices.into_iter().filter(|(applies, _)| *applies).map(|(_, text)| text).collect())
}
