//! The figures of a shared or adaptive scheme, from running it on pictures with known answers.

use aalab_loader::RegionRun;
use aalab_render::methods::{Fault, Region, RegionSampler, Sampler};
use aalab_results::{Pattern, SamplerAnalysis};

use super::convergence::{Integrand, Trials, curve};
use super::{pattern_point, with_instance};
use crate::PluginUnderTest;

const COUNTS: [u32; 4] = [16, 64, 256, 1024];
const SEEDS: u64 = 2;
const SIDE: u32 = 8;
const BATCH: usize = 4096;

/// What a scheme made of a grey picture.
pub struct Resolved {
    /// Of every ray, in order.
    pub positions: Vec<[f32; 2]>,
    /// Row by row.
    pub pixels: Vec<f64>,
}

pub fn analyse(plugin: PluginUnderTest) -> Result<SamplerAnalysis, Fault> {
    let mut analysis = SamplerAnalysis::default();
    for spp in [1, 4] {
        analysis
            .patterns
            .extend(run(plugin, spp, 0, disc)?.map(|resolved| pattern(spp, &resolved)));
    }
    analysis.patterns.dedup_by(|a, b| a.points == b.points);
    for integrand in Integrand::ALL {
        let mut trials = [Trials::default(); COUNTS.len()];
        for (spp, trials) in COUNTS.into_iter().zip(&mut trials) {
            for seed in 0..SEEDS {
                let tiled = |position: [f32; 2]| integrand.value(position.map(mirrored));
                let Some(resolved) = run(plugin, spp, seed, tiled)? else { continue };
                let rays = resolved.positions.len() as f64 / f64::from(SIDE * SIDE);
                let errors = resolved.pixels.iter().map(|pixel| pixel - integrand.integral());
                errors.for_each(|error| trials.add(error, rays));
            }
        }
        analysis.convergence.push(curve(integrand, 1, trials.into_iter()));
    }
    analysis.note = format!(
        "This scheme shares samples or adapts to the picture, and places film positions only, so it has \
         no spectra, discrepancy or further dimensions. The patterns show where it sends rays around a white disc. For \
         convergence, each of {SIDE} x {SIDE} pixels holds the integrand, mirrored from one to \
         the next, and the count is the rays really traced."
    );
    Ok(analysis)
}

/// Folds the plane onto the unit square without a jump, so that a shared sample means the same to
/// both of its pixels.
fn mirrored(along: f32) -> f32 {
    1.0 - (along.rem_euclid(2.0) - 1.0).abs()
}

fn disc([x, y]: [f32; 2]) -> f64 {
    f64::from(x.hypot(y) < 0.8 * SIDE as f32)
}

fn pattern(spp: u32, resolved: &Resolved) -> Pattern {
    let rays = resolved.positions.len() as f32 / (SIDE * SIDE) as f32;
    let in_view = |point: &[f32; 2]| point.iter().all(|along| (0.0..=SIDE as f32).contains(along));
    Pattern {
        label: format!("The edge of a disc at {spp} spp: {rays:.1} rays per pixel"),
        pixels: SIDE,
        points: resolved.positions.iter().copied().filter(in_view).map(pattern_point).collect(),
    }
}

fn run(
    plugin: PluginUnderTest,
    spp: u32,
    seed: u64,
    picture: impl Fn([f32; 2]) -> f64,
) -> Result<Option<Resolved>, Fault> {
    with_instance(plugin, spp, seed, |sampler| {
        let Sampler::Region(sampler) = sampler else { return Ok(None) };
        resolve_region(sampler, Region { x: 0, y: 0, width: SIDE, height: SIDE }, picture).map(Some)
    })
}

/// Runs a scheme on a grey picture, given as a function of the position in the region.
pub fn resolve_region(
    sampler: &dyn RegionSampler,
    region: Region,
    picture: impl Fn([f32; 2]) -> f64,
) -> Result<Resolved, Fault> {
    let run = RegionRun::record(sampler, region, BATCH, |position| picture(position) as f32)?;
    Ok(Resolved { pixels: run.pixels(region), positions: run.positions })
}
