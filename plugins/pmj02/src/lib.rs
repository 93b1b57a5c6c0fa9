//! Progressive multi-jittered (0,2) sequences, from tables.
//!
//! The tables grow by the method of Helmer, Christensen and Kensler, Stochastic Generation of
//! (t, s) Sample Sequences, 2021. Each pixel and pair picks one, reorders it and shifts its digits.

use aalab_plugin_api::{
    Arguments, Description, PointSampler, Property, Result, SampleIds, SamplerSettings, abi, export,
};
use aalab_sampling::{Key, Table, fill, nested_shuffle, unit};

/// Short sequences come in as many versions as fit in this many points.
const TABLE_POINTS: u32 = 4096;
const FEWEST_SEQUENCES: u32 = 4;

struct Pmj02 {
    settings: SamplerSettings,
    /// Each axis holds whole sequences one after another, as 32-bit fractions.
    axes: [Vec<u32>; 2],
}

impl PointSampler for Pmj02 {
    const DESCRIPTION: Description = Description {
        technique: "pmj02",
        properties: &[
            Property::Strata,
            Property::NRooks,
            Property::Net,
            Property::Evenness,
            Property::Progressive,
            Property::Uniformity,
        ],
        source: "Christensen, Kensler and Kilpatrick, Progressive Multi-Jittered Sample \
                 Sequences, 2018",
        weakness: "Needs tables, yet converges no faster than Owen-scrambled Sobol. At its best \
                   only when the count is a power of two.",
        ..Description::new("pmj02", "Progressive multi-jittered (0,2) sequences")
    };

    fn new(settings: &SamplerSettings, _: &Arguments) -> Result<Self> {
        let length = settings.spp.next_power_of_two();
        let axes = [0, 1].map(|axis| {
            let key = Key::new(settings.seed, abi::ALL_PAIRS).child(axis);
            let mut table = vec![0; TABLE_POINTS.max(FEWEST_SEQUENCES * length) as usize];
            for (sequence, number) in table.chunks_exact_mut(length as usize).zip(0..) {
                grow(sequence, axis, key.child(number));
            }
            table
        });
        Ok(Self { settings: *settings, axes })
    }

    fn spp(&self) -> u32 {
        self.settings.spp
    }

    fn pairs(&self) -> u32 {
        abi::ALL_PAIRS
    }

    fn sample(&self, pair: u32, ids: &SampleIds, x: &mut [f32], y: &mut [f32]) {
        let key = Key::new(self.settings.seed, pair);
        let last = (self.axes[0].len() - 1) as u32;
        let [across, down] = self.axes.each_ref().map(|axis| Table::new(axis));
        fill!(ids, x, y, |id| {
            let pixel = key.pixel(id);
            // The shuffled index's high bits are the same for a whole pixel, and pick its sequence.
            let entry = nested_shuffle(id.index, pixel.child(2)) & last;
            [unit(across.get(entry) ^ pixel.bits(0)), unit(down.get(entry) ^ pixel.bits(1))]
        });
    }
}

/// Doubles one coordinate of a sequence until it is full. Each new point lands at random in the
/// empty half of an earlier point's stratum.
fn grow(sequence: &mut [u32], axis: u32, key: Key) {
    sequence[0] = key.bits(0);
    for level in 0..sequence.len().ilog2() {
        let (known, half) = (1 << level, 1 << (31 - level));
        let partner = ((stirling_row(level + axis) >> axis) as usize) & (known - 1);
        for index in 0..known {
            let stratum = (sequence[index ^ partner] ^ half) & !(half - 1);
            sequence[known + index] = stratum | (key.bits((known + index) as u32) & (half - 1));
        }
    }
}

/// Bit k is the parity of the Stirling number of the second kind S(n, k). Two consecutive rows
/// pair old points with new ones so that every elementary interval is filled once.
fn stirling_row(n: u32) -> u32 {
    (0..n).fold(1, |row, _| (row & 0xaaaa_aaaa) ^ (row << 1))
}

export!(sampler: Pmj02);
