//! Tests a plugin on the properties that it claims, whatever its technique.

mod block;
pub(crate) mod filters;
mod kernels;
mod pairs;
pub(crate) mod points;
mod posts;
pub(crate) mod regions;
mod temporals;

use aalab_grade::Judgement;
use aalab_loader::Interface;
use aalab_plugin_api::Property;
use aalab_render::methods::Fault;
use aalab_results::Verdict;
use filters::Directions;
use points::at_counts;
use serde::{Deserialize, Serialize};

use crate::PluginUnderTest;

type Test = fn(PluginUnderTest) -> Result<Judgement, Fault>;

/// Squares that are powers of two, at which every kind of stratification can hold.
const NET_COUNTS: &[u32] = &[4, 16, 64];

/// `None` if plugins of this interface cannot have the property.
fn test_of(property: Property, interface: Interface) -> Option<Test> {
    use Interface::{Filter, Kernel, PointSampler, Post, RegionSampler, Temporal};
    use Property::*;
    Some(match (interface, property) {
        (PointSampler, Strata) => |it| at_counts(it, NET_COUNTS, points::one_in_each_cell),
        (PointSampler, NRooks) => |it| at_counts(it, NET_COUNTS, points::one_in_each_line),
        (PointSampler, Net) => |it| at_counts(it, NET_COUNTS, points::net),
        (PointSampler, Evenness) => |it| at_counts(it, &[64, 16], points::even),
        (PointSampler, Progressive) => |it| at_counts(it, &[64], points::progressive),
        (PointSampler, Uniformity) => |it| at_counts(it, &[16], points::uniform),
        (PointSampler, Spacing) => |it| at_counts(it, &[4, 16], points::spaced),
        (PointSampler, BlueNoise) => |it| at_counts(it, &[1, 4], points::blue_noise),
        (RegionSampler, Sharing) => regions::sharing,
        (RegionSampler, Adaptivity) => regions::adaptivity,
        (Filter, Interpolation) => filters::interpolation,
        (Filter, Prefiltering) => filters::prefiltering,
        (Filter, Anisotropy) => |it| filters::anisotropy(it, Directions::Any),
        (Filter, AxialAnisotropy) => |it| filters::anisotropy(it, Directions::AlongAxes),
        (Filter, SharpCutoff) => filters::sharp_cutoff,
        (Filter, Seamless) => filters::seamless,
        (Filter, NoOvershoot) => filters::no_overshoot,
        (Kernel, Interpolation) => kernels::interpolation,
        (Kernel, NoOvershoot) => kernels::no_overshoot,
        (Kernel, PartitionOfUnity) => kernels::partition_of_unity,
        (Post, Denoising) => posts::denoising,
        (Post, EdgeSmoothing) => posts::edge_smoothing,
        (Post, DepthOfField) => posts::depth_of_field,
        (Post, MotionBlur) => posts::motion_blur,
        (Temporal, Accumulation) => temporals::accumulation,
        (Temporal, Reprojection) => temporals::reprojection,
        (Temporal, NoGhosting) => temporals::no_ghosting,
        _ => return None,
    })
}

/// The names of the properties that plugins of an interface can claim.
pub fn names(interface: Interface) -> impl Iterator<Item = &'static str> {
    let applies = move |property: &&Property| test_of(**property, interface).is_some();
    Property::ALL.iter().filter(applies).map(|property| property.name())
}

/// Judges a plugin on one property, whether it claims it or not.
pub fn judge(plugin: PluginUnderTest, name: &str) -> Judgement {
    let interface = plugin.info.interface;
    let property = Property::ALL.iter().find(|property| property.name() == name);
    if let Some(test) = property.and_then(|&property| test_of(property, interface)) {
        return test(plugin).unwrap_or_else(Judgement::from);
    }
    let known = names(interface).collect::<Vec<_>>().join(", ");
    Judgement::ungraded(format!(
        "there is no such property for this kind of plugin; it can claim {known}"
    ))
}

/// What one test found.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Tested {
    pub name: String,
    /// Otherwise it is asked of every plugin of the kind.
    pub is_claimed: bool,
    pub judgement: Judgement,
}

/// Tests all that the plugin claims, and a point sampler on the independence of its pairs.
pub fn test_all(plugin: PluginUnderTest) -> Vec<Tested> {
    let claimed = plugin.info.properties.iter().map(|name| Tested {
        name: name.clone(),
        is_claimed: true,
        judgement: judge(plugin, name),
    });
    let independence = match plugin.info.interface {
        Interface::PointSampler => pairs::independence(plugin).transpose(),
        _ => None,
    };
    let independence = independence.map(|result| Tested {
        name: "independent-pairs".to_owned(),
        is_claimed: false,
        judgement: result.unwrap_or_else(Judgement::from),
    });
    claimed.chain(independence).collect()
}

/// A plugin's verdict, given that on its technique if it has one. It passes if it claims something,
/// and all that it claims is shown to hold.
pub fn verdict_of(tests: &[Tested], technique: Option<Verdict>) -> Verdict {
    let counts = |test: &&Tested| test.is_claimed || test.judgement.verdict == Verdict::Fail;
    let verdicts = tests.iter().filter(counts).map(|test| test.judgement.verdict);
    verdicts.chain(technique).reduce(Verdict::and).unwrap_or_default()
}
