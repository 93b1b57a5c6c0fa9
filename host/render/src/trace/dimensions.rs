//! The numbers that drive each sample: from the sampler where it serves them, hashed otherwise.

use aalab_plugin_api::abi::{PAIR_FILM, PAIR_FIRST_BOUNCE, PAIR_LENS, PAIR_TIME, PAIRS_PER_BOUNCE};

use super::{Setup, Stopwatch};
use crate::lanes::{Columns, WAVE, dispatch};
use crate::methods::{Fault, SampleIds, Sampler};

/// Pairs from this one on are always hashed.
const UNSERVED: u32 = 1 << 31;

/// What a pair of dimensions is for. The numbering is part of the plugin ABI.
#[derive(Clone, Copy)]
pub enum Purpose {
    Film,
    Lens,
    TimeAndWavelength,
    Texture {
        bounce: u32,
    },
    Light {
        bounce: u32,
    },
    Scattering {
        bounce: u32,
    },
    DistanceAndRoulette {
        bounce: u32,
    },
    /// A choice with no pair of its own, as at one of the many cut-outs along a ray. No sampler
    /// serves it, and different keys give independent numbers.
    Unserved {
        key: u32,
    },
}

impl Purpose {
    fn pair(self) -> u32 {
        let of_bounce = |bounce, place| PAIR_FIRST_BOUNCE + PAIRS_PER_BOUNCE * bounce + place;
        match self {
            Self::Film => PAIR_FILM,
            Self::Lens => PAIR_LENS,
            Self::TimeAndWavelength => PAIR_TIME,
            Self::Texture { bounce } => of_bounce(bounce, 0),
            Self::Light { bounce } => of_bounce(bounce, 1),
            Self::Scattering { bounce } => of_bounce(bounce, 2),
            Self::DistanceAndRoulette { bounce } => of_bounce(bounce, 3),
            Self::Unserved { key } => key | UNSERVED,
        }
    }
}

/// The identities of a wave's samples.
pub struct Samples {
    pub pixel_x: Vec<i32>,
    pub pixel_y: Vec<i32>,
    pub index: Vec<u32>,
    pub len: usize,
}

impl Default for Samples {
    fn default() -> Self {
        // Twice a wave, so that a short run of samples can be written as one whole vector.
        let room = 2 * WAVE;
        Self { pixel_x: vec![0; room], pixel_y: vec![0; room], index: vec![0; room], len: 0 }
    }
}

impl Samples {
    /// Becomes the samples at `rows` of `all`.
    pub fn select(&mut self, all: &Self, rows: &[u32]) {
        self.len = rows.len();
        for (slot, row) in rows.iter().map(|&row| row as usize).enumerate() {
            self.pixel_x[slot] = all.pixel_x[row];
            self.pixel_y[slot] = all.pixel_y[row];
            self.index[slot] = all.index[row];
        }
    }

    pub fn draw(
        &self,
        setup: &Setup,
        purpose: Purpose,
        stopwatch: &mut Stopwatch,
        points: &mut Columns<[f32; 2]>,
    ) -> Result<(), Fault> {
        let (pair, [x, y]) = (purpose.pair(), points.slices_mut(self.len));
        let ids = SampleIds {
            pixel_x: &self.pixel_x[..self.len],
            pixel_y: &self.pixel_y[..self.len],
            index: &self.index[..self.len],
        };
        match setup.methods.sampler {
            Sampler::Point(sampler) if pair < sampler.pairs().clamp(1, UNSERVED) => {
                stopwatch.sampler(|| sampler.sample(pair, ids, x, y))
            }
            _ => {
                let seed = setup.settings.seed;
                let key = mix(mix(mix(pair ^ 0x7061_6464) ^ seed as u32) ^ (seed >> 32) as u32);
                dispatch!(_ => pad(key, ids, x, y));
                Ok(())
            }
        }
    }
}

#[inline(always)]
fn pad(key: u32, ids: SampleIds, x: &mut [f32], y: &mut [f32]) {
    let samples = ids.pixel_x.iter().zip(ids.pixel_y).zip(ids.index);
    for (((&pixel_x, &pixel_y), &index), (x, y)) in samples.zip(x.iter_mut().zip(y)) {
        let pixel = mix(mix(key ^ pixel_x as u32).wrapping_add(pixel_y as u32));
        let bits = mix(pixel ^ mix(index.wrapping_add(key)));
        (*x, *y) = (unit_float(bits), unit_float(mix(bits.wrapping_add(pixel))));
    }
}

/// A 32-bit bijective hash, with the constants of MurmurHash3's finaliser.
#[inline(always)]
pub fn mix(mut bits: u32) -> u32 {
    bits = (bits ^ bits >> 16).wrapping_mul(0x85eb_ca6b);
    bits = (bits ^ bits >> 13).wrapping_mul(0xc2b2_ae35);
    bits ^ bits >> 16
}

/// The top 24 bits as a number in [0, 1).
#[inline(always)]
pub fn unit_float(bits: u32) -> f32 {
    (bits >> 8) as i32 as f32 / 16_777_216.0
}
