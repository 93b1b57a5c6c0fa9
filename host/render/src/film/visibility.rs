//! What the centres of a picture's pixels see, with no shading.

use aalab_scene::{Camera, Scene};

use super::coverage::find_first_hits;
use super::{Centres, Tracer, sample_waves, tiles};
use crate::methods::{Methods, Needs, Sampler};
use crate::trace::{Context, Setup};
use crate::{Settings, World};

/// Hands `gather` each wave of rays through the pixels' centres, with its first hits.
pub fn through_centres(
    world: &World,
    camera: &Camera,
    settings: &Settings,
    mut gather: impl FnMut(&Context),
) {
    let sampler = Sampler::Point(&Centres { spp: 1 });
    let methods = Methods { sampler, textures: &[], needs: Needs::NONE, pixel_kernel: None };
    let setup = Setup::for_visibility(world, camera, settings, &methods);
    let mut tracer = Tracer::new(&setup);
    for region in tiles(&setup, 0) {
        let traced = sample_waves(&setup, &mut tracer, region, 1, |tracer, _| {
            find_first_hits(&setup, &mut tracer.context, None)?;
            gather(&tracer.context);
            Ok(())
        });
        traced.expect("no plugin takes part");
    }
}

/// How far off the nearer things in view are: the first quartile of their depths, or 0 if there is
/// nothing. It is rounded to a few bits, so that all machines agree on it.
pub fn subject_distance(world: &World, scene: &Scene) -> f64 {
    let (camera, settings) = (&scene.camera, Settings::for_scene(scene, 32, 24));
    let mut depths = Vec::new();
    through_centres(world, camera, &settings, |context| {
        let hits = (0..context.samples.len).map(|row| context.first_hits.row(row));
        let hits = hits.filter(|first| first.hit.found());
        depths.extend(
            hits.map(|first| first.hit.distance * first.direction.dot(camera.forward.as_vec3())),
        );
    });
    depths.sort_by(f32::total_cmp);
    // The steps are offset, since round distances are common and must not lie on one's edge.
    let round = |&depth: &f32| ((4.0 * f64::from(depth).log2() + 0.4).floor() / 4.0).exp2();
    depths.get(depths.len() / 4).map_or(0.0, round)
}
