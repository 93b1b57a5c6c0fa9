//! A sampler of either interface.

use aalab_render::methods;

use super::{PointSampler, RegionSampler};

/// An instance of either kind of sampler.
pub enum Sampler {
    Point(PointSampler),
    Region(RegionSampler),
}

impl Sampler {
    /// The sampler as the renderer takes it.
    pub fn as_method(&self) -> methods::Sampler<'_> {
        match self {
            Self::Point(sampler) => methods::Sampler::Point(sampler),
            Self::Region(sampler) => methods::Sampler::Region(sampler),
        }
    }

    /// The samples per pixel that it really uses; nominal for a region sampler.
    pub fn spp(&self) -> u32 {
        match self {
            Self::Point(sampler) => sampler.instance.spp,
            Self::Region(sampler) => sampler.instance.spp,
        }
    }
}
