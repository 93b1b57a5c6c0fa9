//! One Sobol sequence dealt out to the pixels along a scrambled Z curve.
//!
//! Each aligned block of pixels then holds a net between them, so their errors cancel.

use aalab_plugin_api::{
    Arguments, Description, PointSampler, Property, Result, SampleIds, SamplerSettings, abi, export,
};
use aalab_sampling::{Key, fill, nested_shuffle, owen_sobol};

/// Tiles of 64 x 64 pixels have a sequence each. That covers pixels outside the image, and leaves
/// 20 bits of the index for a pixel's own samples.
const TILE_LEVELS: u32 = 6;

struct ZSobol {
    spp: u32,
    seed: u64,
}

impl PointSampler for ZSobol {
    const DESCRIPTION: Description = Description {
        technique: "zsobol",
        properties: &[
            Property::Strata,
            Property::NRooks,
            Property::Net,
            Property::Evenness,
            Property::Progressive,
            Property::Uniformity,
            Property::BlueNoise,
        ],
        source: "Ahmed and Wonka, Screen-Space Blue-Noise Diffusion of Monte Carlo Sampling Error \
                 via Hierarchical Ordering of Pixels, 2020",
        weakness: "A single pixel's error is no lower than with sobol, and the gain is lost where \
                   neighbouring pixels see different things.",
        ..Description::new(
            "zsobol",
            "Sobol whose error is blue noise over the image; the count rounds up to a power of two",
        )
    };

    fn new(settings: &SamplerSettings, _: &Arguments) -> Result<Self> {
        Ok(Self { spp: settings.spp.next_power_of_two(), seed: settings.seed })
    }

    fn spp(&self) -> u32 {
        self.spp
    }

    fn pairs(&self) -> u32 {
        abi::ALL_PAIRS
    }

    fn sample(&self, pair: u32, ids: &SampleIds, x: &mut [f32], y: &mut [f32]) {
        let (key, sample_bits) = (Key::new(self.seed, pair), self.spp.ilog2());
        fill!(ids, x, y, |id| {
            let tile = key.at(id.pixel_x >> TILE_LEVELS, id.pixel_y >> TILE_LEVELS);
            let (column, row) =
                (id.pixel_x as u32 % (1 << TILE_LEVELS), id.pixel_y as u32 % (1 << TILE_LEVELS));
            let rank = rank_in_tile(column, row, tile);
            let own = nested_shuffle(id.index, tile.child(block_label(column, row, 0)))
                & ((1 << sample_bits) - 1);
            owen_sobol((rank << sample_bits) | own, tile)
        });
    }
}

/// A pixel's place along a Z curve that visits the quarters of each block in a random order.
#[inline(always)]
fn rank_in_tile(x: u32, y: u32, key: Key) -> u32 {
    let mut rank = 0;
    for level in 0..TILE_LEVELS {
        let random = key.bits(block_label(x, y, level + 1));
        rank |= quarter_order((x >> level) & 1, (y >> level) & 1, random) << (2 * level);
    }
    rank
}

/// Tells apart a tile's blocks of every size. Small labels are left for the sequence's scramble.
#[inline(always)]
fn block_label(x: u32, y: u32, level: u32) -> u32 {
    ((level + 1) << 16) | ((y >> level) << 8) | (x >> level)
}

/// The 24 orders of four things are the invertible affine maps on two bits.
#[inline(always)]
fn quarter_order(x: u32, y: u32, random: u32) -> u32 {
    let first = 1 + (((random >> 16) * 3) >> 16);
    let second = first + 1 + (random & 1);
    let second = if second > 3 { second - 3 } else { second };
    (x.wrapping_neg() & first) ^ (y.wrapping_neg() & second) ^ ((random >> 1) & 3)
}

export!(sampler: ZSobol);
