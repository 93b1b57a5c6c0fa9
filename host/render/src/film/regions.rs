//! Traces a tile with a shared or adaptive sampler, in rounds.

use glam::Vec3;

use super::{TILE, Tracer};
use crate::ExplainedHit;
use crate::display::encode;
use crate::lanes::{Columns, WAVE, dispatch};
use crate::methods::{Fault, Region, RegionSampler};
use crate::trace::{FirstHitRecord, GuideRecord, Samples, Setup, mix};

/// The side of a region in pixels. The host and the sampler both hold all of a region's samples
/// until it ends, so regions shrink as the count grows.
pub fn side(spp: u32) -> u32 {
    const MOST_SAMPLES: u32 = 1 << 16;
    (MOST_SAMPLES / spp.max(1)).isqrt().clamp(1, TILE)
}

/// Every sample of a region, and how they make up its pixels.
#[derive(Default)]
pub struct TracedRegion {
    /// In pixels from the region's corner.
    pub positions: Vec<[f32; 2]>,
    pub colours: Vec<[f32; 3]>,
    /// Empty unless the setup wants guides.
    pub guides: Vec<GuideRecord>,
    /// Empty unless it wants planes.
    pub first_hits: Vec<FirstHitRecord>,
    /// Each hit with its sample, if the tracer is asked to explain them.
    pub explained_hits: Vec<(usize, ExplainedHit)>,
    /// By pixel. A ray on or past the region's edge counts for the nearest pixel inside.
    pub rays: Vec<u32>,
    /// Sample, pixel and weight.
    pub weights: Vec<(u32, u32, f32)>,
}

pub fn sample_region(
    setup: &Setup,
    tracer: &mut Tracer,
    sampler: &dyn RegionSampler,
    region: Region,
) -> Result<TracedRegion, Fault> {
    let mut state = tracer.context.stopwatch.sampler(|| sampler.begin(region))?;
    // Most samplers spend a few times their count. Growing would copy all that came before.
    let usual = 3 * region.area() * sampler.spp() as usize;
    let mut traced = TracedRegion {
        positions: Vec::with_capacity(usual),
        colours: Vec::with_capacity(usual),
        rays: vec![0; region.area()],
        ..TracedRegion::default()
    };
    let mut shown = Columns::<Vec3>::default();
    loop {
        let context = &mut tracer.context;
        let [x, y] = context.film.slices_mut(WAVE);
        let count = context.stopwatch.sampler(|| state.request(x, y))?;
        if count == 0 {
            break;
        }
        let first = traced.positions.len();
        traced.positions.extend(x.iter().zip(&*y).take(count).map(|(&x, &y)| [x, y]));
        dispatch!(_ => identify(region, &mut x[..count], &mut y[..count], &mut context.samples));
        dispatch!(_ => count_rays(region, &context.samples, &mut traced.rays));
        tracer.trace()?;

        let context = &mut tracer.context;
        let [red, green, blue] = context.colours.slices(count);
        traced.colours.extend(red.iter().zip(green).zip(blue).map(|((&r, &g), &b)| [r, g, b]));
        if setup.guides {
            traced.guides.extend((0..count).map(|row| context.guides.row(row)));
        }
        if setup.planes {
            traced.first_hits.extend((0..count).map(|row| context.first_hits.row(row)));
        }
        let explained_hits =
            context.explained_hits.iter_mut().flat_map(|explained_hits| explained_hits.drain(..));
        traced.explained_hits.extend(explained_hits.map(|(row, hit)| (first + row, hit)));
        let space = setup.settings.colour_space();
        for (shown, colours) in
            shown.slices_mut(count).into_iter().zip(context.colours.slices(count))
        {
            shown.copy_from_slice(colours);
            encode(space, shown);
        }
        context.stopwatch.sampler(|| state.deliver(shown.slices(count)))?;
    }
    traced.weights.reserve(3 * traced.colours.len());
    let (mut sample, mut pixel, mut weight) = ([0; WAVE], [0; WAVE], [0.0; WAVE]);
    loop {
        let stopwatch = &mut tracer.context.stopwatch;
        let count = stopwatch.sampler(|| state.weights(&mut sample, &mut pixel, &mut weight))?;
        if count == 0 {
            return Ok(traced);
        }
        let triples = sample[..count].iter().zip(&pixel).zip(&weight);
        traced.weights.extend(triples.map(|((sample, pixel), weight)| (*sample, *pixel, *weight)));
    }
}

/// Turns positions in a region into pixels, and positions within those.
#[inline(always)]
fn identify(region: Region, x: &mut [f32], y: &mut [f32], samples: &mut Samples) {
    samples.len = x.len();
    let axes =
        [(&mut *x, &mut samples.pixel_x, region.x), (&mut *y, &mut samples.pixel_y, region.y)];
    for (positions, pixels, corner) in axes {
        for (position, pixel) in positions.iter_mut().zip(pixels) {
            let whole = position.floor();
            (*position, *pixel) = (*position - whole, corner + aalab_simd::nearest(whole));
        }
    }
    // Later dimensions hang on the position alone, so two tiles agree on a shared corner.
    for (index, (x, y)) in samples.index.iter_mut().zip(x.iter().zip(&*y)) {
        *index = mix(x.to_bits()) ^ y.to_bits();
    }
}

#[inline(always)]
fn count_rays(region: Region, samples: &Samples, rays: &mut [u32]) {
    let (mut pixels, width, height) = ([0; WAVE], region.width as i32, region.height as i32);
    let pixels = &mut pixels[..samples.len];
    for (pixel, (x, y)) in pixels.iter_mut().zip(samples.pixel_x.iter().zip(&samples.pixel_y)) {
        *pixel =
            (y - region.y).min(height - 1).max(0) * width + (x - region.x).min(width - 1).max(0);
    }
    pixels.iter().for_each(|pixel| rays[*pixel as usize] += 1);
}
