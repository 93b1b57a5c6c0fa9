//! Traces the lamps' shadow maps, before a picture's first camera ray.

use rayon::prelude::*;

use super::{Blending, RayQueue, Shader, Step};
use crate::lanes::*;
use crate::methods::Fault;
use crate::trace::*;
use crate::{Pass, Timing};

/// Gives the setup the shadow maps that its settings ask for, and says how long they took.
pub fn trace_shadow_maps(setup: &mut Setup) -> Result<Timing, Fault> {
    let (settings, mut timing) = (setup.settings, Timing::default());
    let is_lit = matches!(settings.pass, Pass::Light | Pass::Highlights) && !settings.normals_only;
    let Some(mapping) = settings.shadow_maps.filter(|_| settings.shadows && is_lit) else {
        return Ok(timing);
    };
    let casters = casters(setup.world, setup.camera.position).filter(|_| mapping.resolution > 0);
    let mut maps = Vec::new();
    for (index, lamp) in setup.world.lamps.iter().enumerate() {
        let Some(casters) = casters.filter(|_| lamp.shines(settings.lights)) else {
            maps.push(None);
            continue;
        };
        let mut map = ShadowMap::new(LightView::new(lamp, casters, setup.world), mapping);
        let mut distances = std::mem::take(&mut map.distances);
        let tiles = distances.par_chunks_mut(WAVE).enumerate().map_init(
            || TileTracer::new(setup),
            |tracer, (tile, distances)| tracer.trace(setup, &map, [index, tile], distances),
        );
        for tile in tiles.collect::<Vec<_>>() {
            timing += tile?;
        }
        map.distances = distances;
        maps.push(Some(map));
    }
    setup.shadow_maps = maps;
    Ok(timing)
}

struct TileTracer {
    context: Context,
    shader: Shader,
    queue: RayQueue,
    hits: Columns<HitRecord>,
}

impl TileTracer {
    fn new(setup: &Setup) -> Self {
        let (context, queue, hits) = Default::default();
        Self { context, shader: Shader::new(setup), queue, hits }
    }

    fn trace(
        &mut self,
        setup: &Setup,
        map: &ShadowMap,
        [lamp, tile]: [usize; 2],
        distances: &mut [f32],
    ) -> Result<Timing, Fault> {
        let Self { context, shader, queue, hits } = self;
        context.stopwatch.start();
        dispatch!(simd => start(simd, setup, map, tile, queue));
        if setup.world.geometry.has_cut_outs {
            // Each texel makes its own random choices, as a sample does.
            let samples = &mut context.samples;
            samples.len = WAVE;
            samples.pixel_x.fill(tile as i32);
            samples.pixel_y.fill(-1 - lamp as i32);
            samples.index.iter_mut().zip(0..).for_each(|(index, row)| *index = row);
        }
        // A blended surface stops its share of the texels, so jittered reads average to its shadow.
        let step = Step { bounce: 0, blending: Blending::Random, coherent: true };
        shader.find_hits(setup, context, queue.view(), step, hits)?;
        for (distance, found) in distances.iter_mut().zip(&hits.fields.distance.0) {
            *distance = found + map.view.near;
        }
        Ok(context.stopwatch.lap())
    }
}

#[inline(always)]
fn start<S: Simd>(simd: S, setup: &Setup, map: &ShadowMap, tile: usize, queue: &mut RayQueue) {
    queue.rays.len = WAVE;
    for row in packets::<S>(WAVE) {
        let ray = map.rays(simd, tile, row);
        queue.rays.store(simd, row, ray);
        queue.samples.store(simd, row, Int::counting(simd, row));
        if setup.footprints && setup.world.geometry.has_cut_outs {
            queue.differentials.store(simd, row, map.view.differentials(ray.direction, map.texel));
        }
    }
}
