//! Roberts's R2 sequence: equal steps round the torus, from a random start in each pixel.

use aalab_plugin_api::{
    Arguments, Description, PointSampler, Property, Result, SampleIds, SamplerSettings, abi, export,
};
use aalab_sampling::{Key, Shuffle, fill, unit};

/// The real root of x^3 = x + 1.
const PLASTIC: f64 = 1.324_717_957_244_746;
const ONE: f64 = (1u64 << 32) as f64;
/// In fixed point, where wrapping is free and late points lose no precision.
const STEP: [u32; 2] = [(ONE / PLASTIC) as u32, (ONE / (PLASTIC * PLASTIC)) as u32];

struct R2(SamplerSettings);

impl PointSampler for R2 {
    const DESCRIPTION: Description = Description {
        technique: "r2",
        properties: &[Property::Evenness, Property::Progressive, Property::Uniformity],
        source: "Roberts, The Unreasonable Effectiveness of Quasirandom Sequences, 2018",
        weakness: "Nearly a lattice, so detail at a few angles and frequencies aliases strongly. \
                   It gains less than Sobol on smooth integrands.",
        ..Description::new("r2", "The additive recurrence on the plastic number, randomly shifted")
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
        let (key, shuffle) = (Key::new(self.0.seed, pair), Shuffle::new(self.0.spp));
        if pair == abi::PAIR_FILM {
            fill!(ids, x, y, |id| point(id.index, key.pixel(id)));
        } else {
            fill!(ids, x, y, |id| {
                let pixel = key.pixel(id);
                point(shuffle.apply(id.index, pixel.child(2)), pixel)
            });
        }
    }
}

#[inline(always)]
fn point(index: u32, pixel: Key) -> [f32; 2] {
    [
        unit(index.wrapping_mul(STEP[0]).wrapping_add(pixel.bits(0))),
        unit(index.wrapping_mul(STEP[1]).wrapping_add(pixel.bits(1))),
    ]
}

export!(sampler: R2);
