//! The sampler of the renderer's own passes.

use crate::methods::{Fault, PointSampler, SampleIds};

/// Stands for `spp` samples, all at the pixel's centre and the middle of the shutter.
pub struct Centres {
    pub spp: u32,
}

impl PointSampler for Centres {
    fn spp(&self) -> u32 {
        self.spp
    }

    fn pairs(&self) -> u32 {
        u32::MAX
    }

    fn sample(&self, _: u32, _: SampleIds, x: &mut [f32], y: &mut [f32]) -> Result<(), Fault> {
        x.fill(0.5);
        y.fill(0.5);
        Ok(())
    }
}
