//! Two Sobol dimensions, scrambled and reordered afresh for each pixel and pair.

use aalab_plugin_api::{
    Arguments, Description, Parameter, PointSampler, Property, Result, SampleIds, SamplerSettings,
    abi, export,
};
use aalab_sampling::{Key, fill, nested_shuffle, owen_sobol, reversed_sobol, unit};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Scramble {
    Owen,
    Xor,
    None,
}

struct Sobol {
    settings: SamplerSettings,
    scramble: Scramble,
}

impl PointSampler for Sobol {
    const DESCRIPTION: Description = Description {
        technique: "sobol",
        properties: &[
            Property::Strata,
            Property::NRooks,
            Property::Net,
            Property::Evenness,
            Property::Progressive,
            Property::Uniformity,
        ],
        source: "Burley, Practical Hash-based Owen Scrambling, 2020",
        weakness: "At its best only when the count is a power of two. At an edge it gains little \
                   on stratified.",
        parameters: &[Parameter::choice(
            "scramble",
            "xor is a digital shift; none is the bare sequence, on the film only",
            &["owen", "xor", "none"],
        )],
        ..Description::new("sobol", "The Sobol (0,2)-sequence with Owen scrambling")
    };

    fn new(settings: &SamplerSettings, arguments: &Arguments) -> Result<Self> {
        let scramble = match arguments.text("scramble") {
            "owen" => Scramble::Owen,
            "xor" => Scramble::Xor,
            _ => Scramble::None,
        };
        Ok(Self { settings: *settings, scramble })
    }

    fn spp(&self) -> u32 {
        self.settings.spp
    }

    fn pairs(&self) -> u32 {
        if self.scramble == Scramble::None { 1 } else { abi::ALL_PAIRS }
    }

    fn sample(&self, pair: u32, ids: &SampleIds, x: &mut [f32], y: &mut [f32]) {
        let key = Key::new(self.settings.seed, pair);
        match self.scramble {
            Scramble::Owen if pair == abi::PAIR_FILM => {
                fill!(ids, x, y, |id| owen_sobol(id.index, key.pixel(id)));
            }
            Scramble::Owen => fill!(ids, x, y, |id| {
                let pixel = key.pixel(id);
                owen_sobol(nested_shuffle(id.index, pixel.child(2)), pixel)
            }),
            Scramble::Xor => fill!(ids, x, y, |id| {
                let pixel = key.pixel(id);
                shifted(nested_shuffle(id.index, pixel.child(2)), [pixel.bits(0), pixel.bits(1)])
            }),
            Scramble::None => fill!(ids, x, y, |id| shifted(id.index, [0, 0])),
        }
    }
}

#[inline(always)]
fn shifted(index: u32, shift: [u32; 2]) -> [f32; 2] {
    let [x, y] = reversed_sobol(index);
    [unit(x.reverse_bits() ^ shift[0]), unit(y.reverse_bits() ^ shift[1])]
}

export!(sampler: Sobol);
