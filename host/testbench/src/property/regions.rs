//! Properties of a region sampler, run on colours that are a function of the film position.

use aalab_grade::{Cause, Finding, Judgement};
use aalab_loader::RegionRun;
use aalab_plugin_api::SamplerSettings;
use aalab_render::methods::{Fault, Region, Sampler};

use crate::PluginUnderTest;

const SIDE: u32 = 16;
const PIXELS: f32 = (SIDE * SIDE) as f32;
const BATCH: usize = 1024;

/// What a sampler did with one region.
pub struct Spending {
    pub rays_per_pixel: f32,
    pub taps_per_pixel: f32,
}

/// `None` for a point sampler.
pub fn run(
    plugin: PluginUnderTest,
    spp: u32,
    shade: impl Fn(f32, f32) -> f32,
) -> Result<Option<Spending>, Fault> {
    let sampler =
        plugin.sampler(SamplerSettings { spp, width: SIDE, height: SIDE, seed: 1, frame: 0 })?;
    let Sampler::Region(sampler) = sampler.as_method() else { return Ok(None) };
    let region = Region { x: 0, y: 0, width: SIDE, height: SIDE };
    let run = RegionRun::record(sampler, region, BATCH, |[x, y]| shade(x, y))?;
    let rays = run.positions.len();
    let taps = run.weights.iter().filter(|(_, _, weight)| *weight != 0.0).count();
    Ok(Some(Spending {
        rays_per_pixel: rays as f32 / PIXELS,
        taps_per_pixel: taps as f32 / PIXELS,
    }))
}

pub fn verdict(passes: bool, measured: String, wanted: &str) -> Judgement {
    if passes {
        Judgement::pass(measured)
    } else {
        Judgement::fail(Finding::new(Cause::WrongSampler, format!("{measured}; {wanted}")))
    }
}

/// Clearly more taps than rays.
pub fn sharing(plugin: PluginUnderTest) -> Result<Judgement, Fault> {
    let Spending { rays_per_pixel, taps_per_pixel } =
        run(plugin, 4, |_, _| 0.5)?.expect("only a region sampler can claim it");
    let measured = format!("{taps_per_pixel:.1} taps a pixel from {rays_per_pixel:.1} rays");
    let wanted = "a sampler that shares uses a ray in several pixels";
    Ok(verdict(taps_per_pixel > 1.2 * rays_per_pixel, measured, wanted))
}

/// More rays for detail than for a flat colour.
pub fn adaptivity(plugin: PluginUnderTest) -> Result<Judgement, Fault> {
    let wanted = "an adaptive sampler spends more where the colour varies";
    let stripes = |x: f32, y: f32| f32::from((0.61 * x + 0.37 * y).rem_euclid(1.0) < 0.5);
    let (Some(flat), Some(detailed)) = (run(plugin, 16, |_, _| 0.5)?, run(plugin, 16, stripes)?)
    else {
        return Ok(verdict(false, "a point sampler cannot see colours".to_owned(), wanted));
    };
    let (flat, detailed) = (flat.rays_per_pixel, detailed.rays_per_pixel);
    let measured = format!("{flat:.1} rays a pixel on a flat colour, and {detailed:.1} on stripes");
    Ok(verdict(detailed > 1.2 * flat, measured, wanted))
}
