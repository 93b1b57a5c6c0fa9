//! The figures of a point sampler.

use aalab_render::methods::{Fault, PointSampler, SampleIds, Sampler};
use aalab_results::{Pattern, SamplerAnalysis};

use super::convergence::{Integrand, Trials, Values, curve};
use super::error_spectrum::error_spectrum;
use super::{IMAGE_SIDE, discrepancy, pattern_point, spectrum, with_instance};
use crate::PluginUnderTest;
use crate::analysis::rounded;
use crate::noise::noise;

const COUNTS: [u32; 5] = [16, 64, 256, 1024, 4096];
const SPECTRUM_COUNT: u32 = 64;
/// Blue noise matters at low counts.
const ERROR_SPECTRUM_COUNT: u32 = 4;
const PROJECTION_COUNT: u32 = 256;
/// Through the first bounce's scattering.
const PROJECTED_PAIRS: u32 = 6;
/// Discrepancy takes time in the square of the count.
const MOST_FOR_DISCREPANCY: usize = 1200;
/// Some samplers vary with the seed but hardly between pixels, so trials take several of each.
const SEEDS: u64 = 8;
const BLOCK_SIDE: u32 = 6;
/// The pairs of dimensions of each integral. Those beyond the film take fewer pixels and samples.
const PAIRS: [usize; 3] = [1, 2, 4];
const PIXELS_BEYOND_FILM: u32 = 12;
const MOST_BEYOND_FILM: u32 = 1024;
/// A sampler that answers with far more samples than were asked for is treated as declining.
const GREATEST_EXCESS: u32 = 16;
/// The most samples that one call asks for.
const BATCH: usize = 4096;

/// One pair of dimensions of the first pixels of a square block, pixel by pixel.
struct Block {
    side: u32,
    spp: usize,
    x: Vec<f32>,
    y: Vec<f32>,
}

impl Block {
    fn draw(sampler: &dyn PointSampler, pair: u32, side: u32, pixels: u32) -> Result<Self, Fault> {
        let spp = sampler.spp() as usize;
        let (mut columns, mut rows, mut indices) = (Vec::new(), Vec::new(), Vec::new());
        let [mut x, mut y] = [(); 2].map(|()| vec![0.0; pixels as usize * spp]);
        let (mut pixels, length) = (0..pixels, (BATCH / spp).max(1) * spp);
        for (x, y) in x.chunks_mut(length).zip(y.chunks_mut(length)) {
            columns.clear();
            rows.clear();
            indices.clear();
            for pixel in pixels.by_ref().take(x.len() / spp) {
                columns.resize(columns.len() + spp, (pixel % side) as i32);
                rows.resize(columns.len(), (pixel / side) as i32);
                indices.extend(0..spp as u32);
            }
            let ids = SampleIds { pixel_x: &columns, pixel_y: &rows, index: &indices };
            sampler.sample(pair, ids, x, y)?;
        }
        Ok(Self { side, spp, x, y })
    }

    fn film(sampler: &dyn PointSampler, side: u32) -> Result<Self, Fault> {
        Self::draw(sampler, 0, side, side * side)
    }

    fn pixels(&self) -> impl Iterator<Item = [&[f32]; 2]> {
        self.x.chunks(self.spp).zip(self.y.chunks(self.spp)).map(|(x, y)| [x, y])
    }

    fn values(&self) -> Values {
        let mut values = Values::new(self.x.len());
        values.add_pair(&self.x, &self.y);
        values
    }

    fn pattern(&self) -> Pattern {
        let Self { side, spp, .. } = *self;
        let placed = self.pixels().zip(0..).flat_map(|([x, y], pixel): (_, u32)| {
            let corner = [pixel % side, pixel / side].map(|along| along as f32);
            x.iter().zip(y).map(move |(x, y)| pattern_point([corner[0] + x, corner[1] + y]))
        });
        let place = if side == 1 {
            "one pixel".to_owned()
        } else {
            format!("each of {side} x {side} pixels")
        };
        Pattern {
            label: format!("{spp} samples in {place}"),
            pixels: side,
            points: placed.collect(),
        }
    }
}

/// Hands `measure` the instance of each seed. A sampler may build large tables for each, so all
/// that is wanted of a count is taken in one visit.
fn for_seeds(
    plugin: PluginUnderTest,
    spp: u32,
    mut measure: impl FnMut(u64, &dyn PointSampler) -> Result<(), Fault>,
) -> Result<(), Fault> {
    let mut first_count = None;
    for seed in 0..SEEDS {
        with_instance(plugin, spp, seed, |sampler| match sampler {
            Sampler::Point(sampler)
                if sampler.spp() <= GREATEST_EXCESS * spp
                    && sampler.spp() == *first_count.get_or_insert(sampler.spp()) =>
            {
                measure(seed, sampler).map(Some)
            }
            _ => Ok(None),
        })?;
    }
    Ok(())
}

pub fn analyse(plugin: PluginUnderTest) -> Result<SamplerAnalysis, Fault> {
    let mut analysis = SamplerAnalysis::default();
    add_error_spectrum(plugin, &mut analysis)?;
    let mut trials = [[[Trials::default(); 2]; PAIRS.len()]; COUNTS.len()];
    for (spp, trials) in COUNTS.into_iter().zip(&mut trials) {
        let mut blocks = Vec::new();
        for_seeds(plugin, spp, |seed, sampler| {
            if seed == 0 && [COUNTS[0], PROJECTION_COUNT].contains(&spp) {
                analysis.patterns.push(Block::film(sampler, 1)?.pattern());
            }
            if seed == 0 && spp == PROJECTION_COUNT {
                analysis.dimensions = dimensions(sampler)?;
            }
            let block = Block::film(sampler, BLOCK_SIDE)?;
            let integrals = if spp <= MOST_BEYOND_FILM { PAIRS.len() } else { 1 };
            integrate(sampler, seed, &block, &mut trials[..integrals])?;
            blocks.extend((block.spp <= MOST_FOR_DISCREPANCY).then_some(block));
            Ok(())
        })?;
        let Some(count) = blocks.first().map(|block| block.spp) else { continue };
        let sets: Vec<[&[f32]; 2]> = blocks.iter().flat_map(Block::pixels).collect();
        if spp == SPECTRUM_COUNT {
            analysis.spectrum = Some(spectrum::spectrum(&sets));
        }
        // A stride that shares no factor with the block's side visits varied pixels.
        let some = sets.iter().step_by(if count <= 256 { 5 } else { 37 });
        let total: f64 = some.clone().map(|[x, y]| discrepancy::l2_star(x, y)).sum();
        analysis.discrepancy.push([count as f64, rounded(total / some.len() as f64, 4)]);
    }
    analysis.patterns.dedup_by(|a, b| a.label == b.label);
    analysis.discrepancy.dedup_by_key(|point| point[0]);
    for (size, pairs) in PAIRS.into_iter().enumerate() {
        for (kind, integrand) in Integrand::ALL.into_iter().enumerate() {
            let counts = trials.iter().map(|count| count[size][kind]);
            analysis.convergence.push(curve(integrand, pairs, counts));
        }
    }
    analysis.note = format!(
        "Each error is the RMS over {} pixels under each of {SEEDS} seeds, or over \
         {PIXELS_BEYOND_FILM} pixels in 4 and 8 dimensions. Dimensions that the sampler does not \
         serve are random, as in a render. A pattern that is the same in every pixel has one error \
         at each count, not a spread, so its curve can zigzag and its slope is partly luck.",
        BLOCK_SIDE * BLOCK_SIDE
    );
    Ok(analysis)
}

/// Also adds the pattern of that count.
fn add_error_spectrum(
    plugin: PluginUnderTest,
    analysis: &mut SamplerAnalysis,
) -> Result<(), Fault> {
    let (mut images, mut samples) = (Vec::new(), 0);
    for_seeds(plugin, ERROR_SPECTRUM_COUNT, |seed, sampler| {
        if seed == 0 {
            analysis.patterns.push(Block::film(sampler, 4)?.pattern());
        }
        let block = Block::film(sampler, IMAGE_SIDE)?;
        let error = |[estimate, _]: [f64; 2]| estimate - Integrand::Gaussian.integral();
        images.push(block.values().estimates(block.spp).map(error).collect());
        samples = sampler.spp();
        Ok(())
    })?;
    analysis.error_spectrum = error_spectrum(&images, IMAGE_SIDE as usize, samples);
    Ok(())
}

/// Adds a trial for each pixel of `film`, to the integrals of as many of [`PAIRS`] as `trials` has.
fn integrate(
    sampler: &dyn PointSampler,
    seed: u64,
    film: &Block,
    trials: &mut [[Trials; 2]],
) -> Result<(), Fault> {
    let (mut values, mut known) = (film.values(), 1);
    for (pairs, trials) in PAIRS.into_iter().zip(trials) {
        for pair in known..pairs {
            if pair < sampler.pairs() as usize {
                let Block { x, y, .. } =
                    Block::draw(sampler, pair as u32, film.side, PIXELS_BEYOND_FILM)?;
                values.add_pair(&x, &y);
            } else {
                let [x, y]: [Vec<f32>; 2] = [0, 1].map(|axis| {
                    let stream = 2 * (seed as usize * PAIRS[2] + pair) + axis;
                    let (length, first) = (PIXELS_BEYOND_FILM as usize * film.spp, film.x.len());
                    (first..first + length).map(|index| noise(index, stream)).collect()
                });
                values.add_pair(&x, &y);
            }
        }
        known = pairs;
        let integrals = Integrand::ALL.map(|integrand| integrand.integral_over(pairs));
        for estimates in values.estimates(film.spp) {
            for (kind, trials) in trials.iter_mut().enumerate() {
                trials.add(estimates[kind] - integrals[kind], film.spp as f64);
            }
        }
    }
    Ok(())
}

fn dimensions(sampler: &dyn PointSampler) -> Result<Vec<Vec<u16>>, Fault> {
    let mut dimensions = Vec::new();
    for pair in 0..sampler.pairs().clamp(1, PROJECTED_PAIRS) {
        let Block { x, y, .. } = Block::draw(sampler, pair, 1, 1)?;
        let stored = |along: Vec<f32>| along.iter().map(|value| (1024.0 * value) as u16).collect();
        dimensions.extend([x, y].map(stored));
    }
    Ok(dimensions)
}
