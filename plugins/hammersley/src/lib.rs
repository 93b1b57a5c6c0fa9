//! The Hammersley set: even steps across, and the base-2 radical inverse down.

use aalab_plugin_api::{
    Arguments, Description, Parameter, PointSampler, Property, Result, SampleIds, SamplerSettings,
    abi, export,
};
use aalab_sampling::{Key, Shuffle, Strata, fill, nested_shuffle, scrambled_unit, unit};

struct Hammersley {
    settings: SamplerSettings,
    scrambled: bool,
}

impl PointSampler for Hammersley {
    const DESCRIPTION: Description = Description {
        technique: "hammersley",
        properties: &[
            Property::Strata,
            Property::NRooks,
            Property::Net,
            Property::Evenness,
            Property::Uniformity,
        ],
        source: "Hammersley, Monte Carlo Methods for Solving Multivariable Problems, 1960",
        weakness: "Not progressive: the count must be known first, and a prefix covers only a \
                   strip of the pixel.",
        parameters: &[Parameter::choice(
            "scramble",
            "none is the bare set, on the film only",
            &["owen", "none"],
        )],
        ..Description::new("hammersley", "Even steps against a scrambled radical inverse")
    };

    fn new(settings: &SamplerSettings, arguments: &Arguments) -> Result<Self> {
        Ok(Self { settings: *settings, scrambled: arguments.text("scramble") == "owen" })
    }

    fn spp(&self) -> u32 {
        self.settings.spp
    }

    fn pairs(&self) -> u32 {
        if self.scrambled { abi::ALL_PAIRS } else { 1 }
    }

    fn sample(&self, pair: u32, ids: &SampleIds, x: &mut [f32], y: &mut [f32]) {
        let (key, count) = (Key::new(self.settings.seed, pair), self.settings.spp);
        let (strata, shuffle) = (Strata::new(count), Shuffle::new(count));
        // The even steps have as many binary digits to scramble as the count has factors of two.
        let digits = (1 << count.trailing_zeros()) - 1;
        if !self.scrambled {
            fill!(ids, x, y, |id| [id.index as f32 / count as f32, unit(id.index.reverse_bits())]);
        } else if pair == abi::PAIR_FILM {
            fill!(ids, x, y, |id| point(strata, digits, id.index, key.pixel(id)));
        } else {
            fill!(ids, x, y, |id| {
                let pixel = key.pixel(id);
                point(strata, digits, shuffle.apply(id.index, pixel.child(2)), pixel)
            });
        }
    }
}

#[inline(always)]
fn point(strata: Strata, digits: u32, index: u32, pixel: Key) -> [f32; 2] {
    let step = (index & !digits) | (nested_shuffle(index, pixel.child(3)) & digits);
    let jitter = unit(pixel.child(0).bits(index));
    [strata.place(step as i32 as f32, jitter), scrambled_unit(index, pixel.child(1))]
}

export!(sampler: Hammersley);
