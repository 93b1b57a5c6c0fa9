//! The figures of a point sampler, all from its film positions.

use aalab_render::methods::{Fault, SampleIds, Sampler};
use aalab_results::{Pattern, SamplerAnalysis};

use super::convergence::{Integrand, Trials, curve};
use super::{discrepancy, pattern_point, spectrum, with_instance};
use crate::PluginUnderTest;
use crate::analysis::rounded;

const COUNTS: [u32; 5] = [16, 64, 256, 1024, 4096];
const SPECTRUM_COUNT: u32 = 64;
/// Discrepancy takes time in the square of the count.
const MOST_FOR_DISCREPANCY: usize = 1200;
/// Some samplers vary with the seed but hardly between pixels, so trials take several of each.
const SEEDS: u64 = 8;
const BLOCK_SIDE: u32 = 6;
/// A sampler that answers with far more samples than were asked for is treated as declining.
const GREATEST_EXCESS: u32 = 16;

/// The points of a square block of pixels, pixel by pixel.
struct Block {
    side: u32,
    spp: usize,
    points: Vec<[f32; 2]>,
}

impl Block {
    fn draw(
        plugin: PluginUnderTest,
        spp: u32,
        seed: u64,
        side: u32,
    ) -> Result<Option<Self>, Fault> {
        with_instance(plugin, spp, seed, |sampler| {
            let Sampler::Point(sampler) = sampler else { return Ok(None) };
            if sampler.spp() > GREATEST_EXCESS * spp {
                return Ok(None);
            }
            let index: Vec<u32> = (0..sampler.spp()).collect();
            let (mut x, mut y) = (vec![0.0; index.len()], vec![0.0; index.len()]);
            let mut points = Vec::with_capacity(index.len() * (side * side) as usize);
            for pixel in 0..side * side {
                let [column, row] =
                    [pixel % side, pixel / side].map(|n| vec![n as i32; index.len()]);
                let ids = SampleIds { pixel_x: &column, pixel_y: &row, index: &index };
                sampler.sample(0, ids, &mut x, &mut y)?;
                points.extend(x.iter().zip(&y).map(|(&x, &y)| [x, y]));
            }
            Ok(Some(Self { side, spp: index.len(), points }))
        })
    }

    fn pixels(&self) -> impl Iterator<Item = &[[f32; 2]]> {
        self.points.chunks_exact(self.spp)
    }

    fn pattern(&self) -> Pattern {
        let Self { side, spp, .. } = *self;
        let placed = self.pixels().zip(0..).flat_map(|(points, pixel): (_, u32)| {
            let corner = [pixel % side, pixel / side].map(|along| along as f32);
            points
                .iter()
                .map(move |point| pattern_point([corner[0] + point[0], corner[1] + point[1]]))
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

pub fn analyse(plugin: PluginUnderTest) -> Result<SamplerAnalysis, Fault> {
    let mut analysis = SamplerAnalysis::default();
    for (spp, side) in [(4, 4), (16, 1), (256, 1)] {
        analysis.patterns.extend(Block::draw(plugin, spp, 0, side)?.as_ref().map(Block::pattern));
    }
    analysis.patterns.dedup_by(|a, b| a.label == b.label);
    let mut trials = [[Trials::default(); COUNTS.len()]; 2];
    for (position, spp) in COUNTS.into_iter().enumerate() {
        let mut blocks = Vec::new();
        for seed in 0..SEEDS {
            blocks.extend(Block::draw(plugin, spp, seed, BLOCK_SIDE)?);
        }
        let Some(count) = blocks.first().map(|block| block.spp) else { continue };
        blocks.retain(|block| block.spp == count);
        let sets: Vec<&[[f32; 2]]> = blocks.iter().flat_map(Block::pixels).collect();
        for (integrand, trials) in Integrand::ALL.into_iter().zip(&mut trials) {
            for points in &sets {
                let sum: f64 = points.iter().map(|&point| integrand.value(point)).sum();
                trials[position].add(integrand, sum / count as f64, count as f64);
            }
        }
        if spp == SPECTRUM_COUNT {
            analysis.spectrum = Some(spectrum::spectrum(&sets));
        }
        if count <= MOST_FOR_DISCREPANCY {
            // A stride that shares no factor with the block's side visits varied pixels.
            let some = sets.iter().step_by(if count <= 256 { 5 } else { 37 });
            let mean = some.clone().map(|points| discrepancy::l2_star(points)).sum::<f64>()
                / some.len() as f64;
            analysis.discrepancy.push([count as f64, rounded(mean, 4)]);
        }
    }
    analysis.discrepancy.dedup_by_key(|point| point[0]);
    let curves = Integrand::ALL.into_iter().zip(trials);
    analysis.convergence =
        curves.map(|(integrand, trials)| curve(integrand, trials.into_iter())).collect();
    analysis.note = format!(
        "Film positions only. Each error is the RMS over {} pixels under each of {SEEDS} seeds. \
         A pattern that is the same in every pixel has one error at each count, not a spread, so \
         its curve can zigzag and its slope is partly luck.",
        BLOCK_SIDE * BLOCK_SIDE
    );
    Ok(analysis)
}
