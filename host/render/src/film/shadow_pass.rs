//! Traces the lamps' shadow maps, before a picture's first camera ray.

use aalab_scene::Camera;
use glam::Vec3;
use rayon::prelude::*;

use super::visibility::through_centres;
use crate::cpu_time::thread_seconds;
use crate::lanes::*;
use crate::methods::Fault;
use crate::shading::{Blending, RayQueue, Shader, Step};
use crate::trace::*;
use crate::world::Lamp;
use crate::{Pass, Settings, Shift, Timing};

/// The longer side of the small picture that cascades are fitted to.
const PROBE_SIDE: f32 = 48.0;

/// Gives the setup the shadow maps that its settings ask for, and says how long they took.
pub fn trace_shadow_maps(setup: &mut Setup, camera: &Camera) -> Result<Timing, Fault> {
    let (world, settings) = (setup.world, setup.settings);
    let is_lit = matches!(settings.pass, Pass::Light | Pass::Highlights) && !settings.normals_only;
    let Some(mapping) = settings.shadow_maps.filter(|_| settings.shadows && is_lit) else {
        return Ok(Timing::default());
    };
    let start = thread_seconds();
    let hull = (mapping.resolution > 0).then(|| Hull::of(world, setup.camera.position)).flatten();
    let seen = hull.as_ref().map(|_| seen_points(setup, camera)).unwrap_or_default();
    let fit = |lamp: &Lamp| match hull.as_ref().filter(|_| lamp.shines(settings.lights)) {
        None => LampShadows::None,
        Some(_) if lamp.moves() && !settings.instantaneous => LampShadows::Rays,
        Some(hull) => {
            LampShadows::Map(ShadowMap::new(LightView::new(lamp, hull, world), mapping, &seen))
        }
    };
    let mut maps: Vec<_> = world.lamps.iter().map(fit).collect();
    if !settings.instantaneous {
        setup.swept = Swept::of(&world.geometry);
    }
    let mut timing = Timing { tracing: thread_seconds() - start, ..Timing::default() };

    let mapped = maps.iter_mut().filter_map(|lamp| match lamp {
        LampShadows::Map(map) => Some(map),
        _ => None,
    });
    let grids = mapped.flat_map(|ShadowMap { view, cascades, .. }| {
        cascades.iter_mut().map(|cascade| (&*view, cascade))
    });
    for (number, (view, cascade)) in grids.enumerate() {
        let mut distances = std::mem::take(&mut cascade.distances);
        let grid = Grid { setup, view, cascade, number };
        let tiles = distances.par_chunks_mut(WAVE).enumerate().map_init(
            || Scratch::new(setup),
            |scratch, (tile, distances)| grid.trace(scratch, tile, distances),
        );
        for tile in tiles.collect::<Vec<_>>() {
            timing += tile?;
        }
        cascade.distances = distances;
    }
    setup.shadow_maps = maps;
    Ok(timing)
}

/// As [`ShadowMap::new`] takes them. They are the same under any shift and seed, and so are the maps.
fn seen_points(Setup { world, settings, .. }: &Setup, camera: &Camera) -> Vec<(Vec3, f32)> {
    let scale = PROBE_SIDE / settings.width.max(settings.height) as f32;
    let [width, height] =
        [settings.width, settings.height].map(|side| (side as f32 * scale).ceil() as u32);
    let small = Settings { width, height, shift: Shift::default(), seed: 0, ..**settings };
    let mut hits = Vec::new();
    through_centres(world, camera, &small, |context| {
        let own = (0..context.samples.len).map(|row| context.first_hits.row(row));
        hits.extend(own.filter(|first| first.hit.found()));
    });
    hits.sort_by(|a, b| a.hit.distance.total_cmp(&b.hit.distance));
    let side = CameraRays::pixel_side(camera, &small) as f32 * PROBE_SIDE;
    let seen = |first: &FirstHitRecord| {
        let growth = if camera.orthographic_height.is_some() { 1.0 } else { first.hit.distance };
        (first.origin + first.direction * first.hit.distance, side * growth)
    };
    hits.iter().map(seen).collect()
}

/// One thread's working state.
struct Scratch {
    context: Context,
    shader: Shader,
    queue: RayQueue,
    hits: Columns<HitRecord>,
}

impl Scratch {
    fn new(setup: &Setup) -> Self {
        let (context, queue, hits) = Default::default();
        Self { context, shader: Shader::new(setup), queue, hits }
    }
}

/// A cascade that is being traced.
struct Grid<'a> {
    setup: &'a Setup<'a>,
    view: &'a LightView,
    cascade: &'a Cascade,
    /// Among those of all the lamps.
    number: usize,
}

impl Grid<'_> {
    fn trace(
        &self,
        scratch: &mut Scratch,
        tile: usize,
        distances: &mut [f32],
    ) -> Result<Timing, Fault> {
        let Scratch { context, shader, queue, hits } = scratch;
        context.stopwatch.start();
        dispatch!(simd => self.start(simd, tile, queue));
        if self.setup.world.geometry.has_cut_outs {
            // Each texel makes its own random choices, as a sample does.
            let samples = &mut context.samples;
            samples.len = WAVE;
            samples.pixel_x.fill(tile as i32);
            samples.pixel_y.fill(-1 - self.number as i32);
            samples.index.iter_mut().zip(0..).for_each(|(index, row)| *index = row);
        }
        // A blended surface stops its share of the texels, so jittered reads average to its shadow.
        let step = Step { bounce: 0, blending: Blending::Random, coherent: true };
        shader.find_hits(self.setup, context, queue.view(), step, hits)?;
        for (distance, found) in distances.iter_mut().zip(&hits.fields.distance.0) {
            *distance = found + self.view.near;
        }
        Ok(context.stopwatch.lap())
    }

    #[inline(always)]
    fn start<S: Simd>(&self, simd: S, tile: usize, queue: &mut RayQueue) {
        let Self { setup, view, cascade, .. } = self;
        queue.rays.len = WAVE;
        for row in packets::<S>(WAVE) {
            let ray = view.ray(cascade.centres(simd, tile, row));
            queue.rays.store(simd, row, ray);
            queue.samples.store(simd, row, Int::counting(simd, row));
            if setup.footprints && setup.world.geometry.has_cut_outs {
                queue.differentials.store(
                    simd,
                    row,
                    view.differentials(ray.direction, cascade.texel),
                );
            }
        }
    }
}
