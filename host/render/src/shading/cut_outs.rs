//! Takes rays through surfaces with alpha.
//!
//! The rays that meet such a surface have its alpha looked up together. Those that pass are traced
//! on from there, until none is left, however many layers that takes.

use super::points::{Points, Wanted};
use super::{RayQueue, Rays};
use crate::lanes::*;
use crate::methods::Fault;
use crate::trace::*;

/// What stops a ray.
#[derive(Clone, Copy)]
pub enum Rule<'a> {
    /// Any opacity.
    Any,
    /// An opacity of a half or more.
    Mostly,
    /// Each surface, with its opacity as the chance.
    Random,
    /// Only a surface that lets no light through, within these distances. The others dim the ray.
    Shadow(&'a Columns<f32>),
}

#[derive(Clone, Copy)]
pub struct Walk<'a> {
    pub rule: Rule<'a>,
    pub bounce: u32,
    /// Walks whose results are multiplied need different keys, so that their chances are independent.
    pub key: u32,
    pub coherent: bool,
}

/// The rays that are still on their way.
#[derive(Default)]
struct Layer {
    queue: RayQueue,
    hits: Columns<HitRecord>,
    /// Each ray's row in the wave that it came from.
    rows: Columns<u32>,
}

impl Layer {
    fn clear(&mut self) {
        self.queue.clear();
        (self.hits.len, self.rows.len) = (0, 0);
    }

    /// Becomes those of `rays` that have met a surface with alpha. Without `rows`, they are a whole wave.
    fn collect(
        &mut self,
        setup: &Setup,
        rays: Rays,
        hits: &Columns<HitRecord>,
        rows: Option<&Columns<u32>>,
    ) {
        self.clear();
        dispatch!(simd => self.collect_packets(simd, setup, rays, hits, rows));
    }

    #[inline(always)]
    fn collect_packets<S: Simd>(
        &mut self,
        simd: S,
        setup: &Setup,
        rays: Rays,
        hits: &Columns<HitRecord>,
        rows: Option<&Columns<u32>>,
    ) {
        let geometry = &setup.world.geometry;
        let mark =
            |object, part| u32::from(geometry.shape_at(object as u32, part as u32).has_cut_outs);
        for row in packets::<S>(rays.rays.len) {
            let hit = hits.load(simd, row);
            let found = hit.found() & Mask::first(simd, rays.rays.len - row);
            if !found.any() {
                continue;
            }
            let marks = gather(found, [hit.object, hit.part], mark);
            let is_cut_out = found & marks.eq(1);
            if is_cut_out.any() {
                self.queue.push(setup, is_cut_out, rays.rays.load(simd, row), rays, row);
                self.hits.push(is_cut_out, hit);
                let origins = match rows {
                    Some(rows) => rows.load(simd, row),
                    None => Int::counting(simd, row),
                };
                self.rows.push(is_cut_out, origins);
            }
        }
    }
}

#[derive(Default)]
pub struct CutOuts {
    /// Rays at a surface with alpha.
    met: Layer,
    /// Those of them that go on.
    passed: Layer,
    opacities: Columns<f32>,
    /// 1 for each ray of `met` that goes on.
    passes: Columns<u32>,
    distances: Columns<f32>,
    samples: Samples,
    random: Columns<[f32; 2]>,
}

impl CutOuts {
    /// Finds the surface that stops each ray. Its share is that surface's opacity or, for a shadow
    /// ray, the light that the surfaces before it let through.
    #[expect(clippy::too_many_arguments, reason = "each is borrowed from a different owner")]
    pub fn trace(
        &mut self,
        setup: &Setup,
        context: &mut Context,
        points: &mut Points,
        rays: Rays,
        walk: Walk,
        hits: &mut Columns<HitRecord>,
        shares: &mut Columns<f32>,
    ) -> Result<(), Fault> {
        let distances =
            if let Rule::Shadow(distances) = walk.rule { Some(distances) } else { None };
        trace_wave(setup, &mut context.stacks, rays.rays, distances, walk.coherent, hits);
        shares.fields.0[..rays.rays.len].fill(1.0);
        if !setup.world.geometry.has_cut_outs {
            return Ok(());
        }
        self.met.collect(setup, rays, hits, None);
        let mut key = walk.key;
        while self.met.rows.len > 0 {
            key = mix(key.wrapping_add(0x9e37_79b9));
            self.test_alpha(setup, context, points, Walk { key, ..walk }, shares)?;
            dispatch!(simd => self.send_on(simd, setup));

            let Layer { queue, hits: next_hits, rows } = &mut self.passed;
            let origins = &rows.fields.0[..rows.len];
            if let Some(distances) = distances {
                for (distance, &origin) in self.distances.fields.0.iter_mut().zip(origins) {
                    *distance = distances.row(origin as usize);
                }
            }
            let distances = distances.and(Some(&self.distances));
            trace_wave(
                setup,
                &mut context.stacks,
                &queue.rays,
                distances,
                walk.coherent,
                next_hits,
            );
            for (row, &origin) in origins.iter().enumerate() {
                hits.set_row(origin as usize, next_hits.row(row));
            }
            self.met.collect(setup, queue.view(), next_hits, Some(rows));
        }
        Ok(())
    }

    /// Decides which rays of `met` go on, and updates their shares.
    fn test_alpha(
        &mut self,
        setup: &Setup,
        context: &mut Context,
        points: &mut Points,
        Walk { rule, bounce, key, .. }: Walk,
        shares: &mut Columns<f32>,
    ) -> Result<(), Fault> {
        let (rays, count) = (self.met.queue.view(), self.met.rows.len);
        points.find(
            setup,
            context,
            rays,
            &self.met.hits,
            Wanted::Opacity,
            Purpose::Unserved { key },
        )?;
        dispatch!(simd => store_opacities(simd, points, count, &mut self.opacities));
        if let Rule::Random = rule {
            self.samples.select(&context.samples, &rays.samples.0[..count]);
            let purpose = Purpose::Unserved { key: !key };
            self.samples.draw(setup, purpose, &mut context.stopwatch, &mut self.random)?;
        }
        for row in 0..count {
            let opacity = self.opacities.row(row);
            let share = &mut shares.fields.0[self.met.rows.row(row) as usize];
            let passes = match rule {
                Rule::Any => {
                    *share = if opacity > 0.0 { opacity } else { 1.0 };
                    opacity == 0.0
                }
                Rule::Mostly => opacity < 0.5,
                Rule::Random => self.random.fields[0].0[row] >= opacity,
                Rule::Shadow(_) => {
                    *share *= 1.0 - opacity;
                    opacity < 1.0
                }
            };
            self.passes.fields.0[row] = passes.into();
        }
        if let Some(explained) = &mut context.explained_hits
            && !matches!(rule, Rule::Shadow(_))
        {
            let passed = |row| (self.passes.row(row) == 1).then_some(0.0);
            explained.extend(points.explain(setup, rays, &self.met.hits, bounce, passed));
        }
        Ok(())
    }

    #[inline(always)]
    fn send_on<S: Simd>(&mut self, simd: S, setup: &Setup) {
        let Self { met, passed, passes, .. } = self;
        passed.clear();
        for row in packets::<S>(met.rows.len) {
            let goes_on = passes.load(simd, row).eq(1) & Mask::first(simd, met.rows.len - row);
            let ray = met.queue.rays.load(simd, row).past(&met.hits.load(simd, row));
            passed.queue.push(setup, goes_on, ray, met.queue.view(), row);
            passed.rows.push(goes_on, met.rows.load(simd, row));
        }
    }
}

#[inline(always)]
fn store_opacities<S: Simd>(simd: S, points: &Points, count: usize, opacities: &mut Columns<f32>) {
    for row in packets::<S>(count) {
        opacities.store(simd, row, points.opacity(simd, row));
    }
}

/// The nearest hits or, with `distances`, those that cast shadows.
#[inline(never)]
fn trace_wave(
    setup: &Setup,
    stacks: &mut Stacks,
    rays: &Columns<RayRecord>,
    distances: Option<&Columns<f32>>,
    coherent: bool,
    hits: &mut Columns<HitRecord>,
) {
    let geometry = &setup.world.geometry;
    dispatch!(simd => match distances {
        Some(distances) => geometry.blockers_in_wave(simd, stacks, rays, distances, coherent, hits),
        None => geometry.nearest_in_wave(simd, stacks, rays, coherent, hits),
    });
}
