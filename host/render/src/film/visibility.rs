//! What camera rays meet, with no shading.

use aalab_scene::{Camera, Scene};

use super::{Tracer, sample_waves, tiles};
use crate::inspect::Centres;
use crate::lanes::*;
use crate::methods::{Fault, Methods, Needs, Sampler};
use crate::trace::{Context, Hit, HitRecord, Setup};
use crate::world::Geometry;
use crate::{Settings, World};

/// Says by a sample's row whether its ray goes on past a hit on a cut-out.
pub type GoesPast<'a> = &'a dyn Fn(usize, HitRecord) -> bool;

/// Fills the context's first hits from the geometry alone. Without `goes_past`, cut-outs are solid.
pub fn find_first_hits(
    setup: &Setup,
    context: &mut Context,
    goes_past: Option<GoesPast>,
) -> Result<(), Fault> {
    context.draw_camera(setup, false)?;
    dispatch!(simd => in_packets(simd, setup, context, goes_past));
    Ok(())
}

#[inline(always)]
fn in_packets<S: Simd>(simd: S, setup: &Setup, context: &mut Context, goes_past: Option<GoesPast>) {
    let (count, geometry) = (context.samples.len, &setup.world.geometry);
    for row in packets::<S>(count) {
        let (mut ray, _) = context.camera_ray(simd, setup, row);
        let mut active = Mask::first(simd, count - row);
        let mut hit = Hit::nothing(ray.time);
        while active.any() {
            hit = active.select(geometry.nearest(&mut context.stacks, &ray, active), hit);
            let Some(goes_past) = goes_past else { break };
            let mut going = [0; MAX_LANES];
            for lane in (0..lane_count::<S>()).filter(|&lane| active.holds(lane)) {
                let own = HitRecord::lane(&hit, lane);
                going[lane] = u32::from(geometry.is_cut_out(own) && goes_past(row + lane, own));
            }
            (ray, active) = (ray.past(&hit), Int::load(simd, &going).eq(1));
        }
        context.note_first_hits(setup, row, &ray, &hit);
    }
}

impl Geometry {
    #[inline(always)]
    pub(super) fn is_cut_out(&self, hit: HitRecord) -> bool {
        self.has_cut_outs && hit.found() && self.shape_at(hit.object, hit.part).has_cut_outs
    }
}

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
