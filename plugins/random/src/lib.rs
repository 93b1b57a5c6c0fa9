//! Independent uniform points: the baseline that every other sampler should beat.

use aalab_plugin_api::{
    Arguments, Description, PointSampler, Property, Result, SampleIds, SamplerSettings, abi, export,
};
use aalab_sampling::{Key, fill};

struct Random(SamplerSettings);

impl PointSampler for Random {
    const DESCRIPTION: Description = Description {
        technique: "random",
        properties: &[Property::Uniformity],
        source: "Cook, Stochastic Sampling in Computer Graphics, 1986",
        weakness: "Points clump and leave holes, so halving the error takes four times the rays.",
        ..Description::new("random", "Independent uniform points")
    };

    fn new(settings: &SamplerSettings, _: &Arguments) -> Result<Self> {
        Ok(Self(*settings))
    }

    fn spp(&self) -> u32 {
        self.0.spp
    }

    fn pairs(&self) -> u32 {
        abi::ALL_PAIRS
    }

    fn sample(&self, pair: u32, ids: &SampleIds, x: &mut [f32], y: &mut [f32]) {
        let key = Key::new(self.0.seed, pair);
        fill!(ids, x, y, |id| key.pixel(id).point(id.index));
    }
}

export!(sampler: Random);
