//! Tests of a plugin's own output, with no renderer in between.
//!
//! Each asks only for what every correct version of the technique has.

mod mips;
mod points;
mod regions;
mod responses;

use aalab_grade::Filtering;
use aalab_grade::{Judgement, Policy};
use aalab_render::methods::Fault;

use crate::PluginUnderTest;
use crate::property::filters::{Directions, anisotropy};
use crate::property::regions::adaptivity;

/// A test's name and result.
pub type Tested = (&'static str, Result<Judgement, Fault>);

pub fn tests(plugin: PluginUnderTest, technique: &str, policy: Policy) -> Vec<Tested> {
    use responses::{cubic_shape, lanczos_shape, mean_of_texels};
    match technique {
        "nearest" => vec![("texels", mips::interpolation(plugin, Filtering::Nearest))],
        "bilinear" => vec![("weights", mips::interpolation(plugin, Filtering::Bilinear))],
        "mip-bilinear" => mips::tests(plugin, Filtering::MipBilinear, policy),
        "trilinear" => mips::tests(plugin, Filtering::Trilinear, policy),
        "bicubic" => vec![("kernel", cubic_shape(plugin))],
        "lanczos" => vec![("kernel", lanczos_shape(plugin))],
        "anisotropic" | "ewa" | "footprint" => {
            vec![("anisotropy", anisotropy(plugin, Directions::Any))]
        }
        "ripmap" | "summed-area" => {
            vec![("anisotropy", anisotropy(plugin, Directions::AlongAxes))]
        }
        "stochastic" => vec![("mean", mean_of_texels(plugin))],
        "quincunx" => vec![("sharing", regions::quincunx(plugin))],
        "adaptive-variance" | "adaptive-recursive" => {
            vec![("adaptation", adaptivity(plugin))]
        }
        _ => points::tests(plugin, technique),
    }
}
