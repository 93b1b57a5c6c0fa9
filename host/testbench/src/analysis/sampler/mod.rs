//! A sampler's patterns, spectra, discrepancy and convergence.

mod convergence;
mod discrepancy;
mod error_spectrum;
mod point;
mod region;
mod spectrum;

use aalab_loader::SamplerSettings;
use aalab_render::methods::{Fault, FaultKind, Sampler};
use aalab_results::SamplerAnalysis;
pub use convergence::Integrand;
pub use region::{Resolved, resolve_region};

use crate::PluginUnderTest;

/// The side of the image that samplers are told of. Every figure comes from its top left corner.
const IMAGE_SIDE: u32 = 64;

/// Counts that the sampler declines are left out. Any other fault ends the analysis.
pub fn analyse_sampler(plugin: PluginUnderTest) -> Result<SamplerAnalysis, Fault> {
    let mut refusal = None;
    for spp in [4, 16, 1, 64] {
        match create(plugin, spp, 0) {
            Ok(instance) => {
                return match instance.as_method() {
                    Sampler::Point(_) => point::analyse(plugin),
                    Sampler::Region(_) => region::analyse(plugin),
                };
            }
            Err(fault) if fault.kind == FaultKind::Unsupported => refusal = Some(fault),
            Err(fault) => return Err(fault),
        }
    }
    Err(refusal.expect("every count was declined"))
}

fn create(plugin: PluginUnderTest, spp: u32, seed: u64) -> Result<aalab_loader::Sampler, Fault> {
    plugin.sampler(SamplerSettings { spp, width: IMAGE_SIDE, height: IMAGE_SIDE, seed, frame: 0 })
}

/// Hands a fresh instance to `measure`. Gives `None` where the sampler declines.
fn with_instance<T>(
    plugin: PluginUnderTest,
    spp: u32,
    seed: u64,
    measure: impl FnOnce(Sampler) -> Result<Option<T>, Fault>,
) -> Result<Option<T>, Fault> {
    match create(plugin, spp, seed).and_then(|instance| measure(instance.as_method())) {
        Err(fault) if fault.kind == FaultKind::Unsupported => Ok(None),
        outcome => outcome,
    }
}

fn pattern_point(point: [f32; 2]) -> [f32; 2] {
    point.map(|along| (along * 1e3).round() / 1e3)
}
