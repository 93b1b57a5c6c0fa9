//! What the camera rays of a wave meet, with no shading.

use crate::lanes::*;
use crate::methods::Fault;
use crate::trace::{Context, Hit, HitRecord, Setup};
use crate::world::Geometry;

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
