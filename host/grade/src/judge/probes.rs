//! The pixels at which one image is judged.

use glam::Vec3;
use image::{Rgb, RgbImage};
use rand::RngExt;
use rand::seq::SliceRandom;

use crate::evidence::gap;
use crate::model::random_stream;
use crate::model::tracer::Estimate;

/// Levels by which rounding and byte-sized mip levels move a right pixel.
pub const ROUNDING: u8 = 2;
/// A pixel that is no brighter than this in both images is background.
const DARK: u8 = 3;
/// The step to a neighbour, in levels, that counts as detail.
const DETAIL: u8 = 12;
/// The shares of the probes that go anywhere, to lit pixels, to detail and to differences.
const SHARES: [f32; 4] = [0.05, 0.35, 0.25, 0.35];

#[derive(Clone, Copy)]
pub struct Probe {
    pub pixel: [u32; 2],
    pub observed: Vec3,
    /// How many pixels it stands for.
    pub area: f32,
}

impl Probe {
    /// The levels between the image and an estimate. Bytes may be rounded or truncated.
    pub fn error(&self, estimate: &Estimate) -> f32 {
        (self.observed + 0.25 - estimate.colour).abs().max_element()
    }

    /// The negative log-likelihood under a Cauchy distribution, whose long tail sets aside a pixel
    /// that is wrong for another reason.
    pub fn loss(&self, estimate: &Estimate) -> f32 {
        let spread = 1.0 + (estimate.deviation / 1.5).powi(2);
        let error = (self.error(estimate).min(100.0) - 1.0).max(0.0) / 1.5;
        (spread.sqrt() * (1.0 + error * error / spread)).ln()
    }

    pub fn matches(&self, estimate: &Estimate) -> bool {
        self.error(estimate) <= 3.5 + 2.0 * estimate.deviation
    }
}

pub fn colour(pixel: Rgb<u8>) -> Vec3 {
    pixel.0.map(f32::from).into()
}

/// An image beside the reference, pixel by pixel.
pub struct Comparison {
    /// For each pixel, a bit for each of [`SHARES`].
    kinds: Vec<u8>,
    counts: [u32; 4],
}

impl Comparison {
    pub fn new(image: &RgbImage, reference: &RgbImage) -> Self {
        let (found, right) = (image.as_chunks::<3>().0, reference.as_chunks::<3>().0);
        let (width, mut counts) = (image.width() as usize, [0; 4]);
        let kind = |(index, (own, right)): (usize, (&[u8; 3], &[u8; 3]))| {
            let [own, right] = [Rgb(*own), Rgb(*right)];
            let is_lit = gap(own, Rgb([0; 3])).max(gap(right, Rgb([0; 3]))) > DARK;
            let step = |by: usize| found.get(index + by).map_or(0, |next| gap(own, Rgb(*next)));
            let has_detail = step(1).max(step(width)) >= DETAIL;
            let kinds = [true, is_lit, has_detail, gap(own, right) > ROUNDING];
            (0..4).for_each(|bit| counts[bit] += u32::from(kinds[bit]));
            (0..4).map(|bit| u8::from(kinds[bit]) << bit).sum()
        };
        Self { kinds: found.iter().zip(right).enumerate().map(kind).collect(), counts }
    }

    pub fn lit(&self) -> u32 {
        self.counts[1]
    }

    /// Whether so few pixels differ that they can only be those that go either way with the arithmetic.
    pub fn is_alike(&self) -> bool {
        500 * u64::from(self.counts[3]) <= u64::from(self.lit())
    }

    /// The number of pixels that a difference must cover to be seen.
    pub fn visible_area(&self) -> f32 {
        4e-4 * self.counts[0] as f32 + 2e-3 * self.lit() as f32
    }

    /// About `count` probes in random order, so that the first few are a fair sample of them all.
    pub fn probes(&self, image: &RgbImage, count: usize) -> Vec<Probe> {
        let chances: [f32; 16] = std::array::from_fn(|kind| {
            let pools = (0..4).filter(|bit| kind >> bit & 1 == 1);
            let chance = |bit: usize| SHARES[bit] * count as f32 / self.counts[bit].max(1) as f32;
            pools.map(chance).sum::<f32>().min(1.0)
        });
        let (mut random, mut probes) = (random_stream(1), Vec::new());
        // One probe for each whole unit of chance, at a random place within the unit.
        let (mut passed, mut next) = (0.0, random.random::<f64>());
        for (index, kind) in (0..).zip(&self.kinds) {
            let chance = chances[usize::from(*kind)];
            passed += f64::from(chance);
            if passed > next {
                let (x, y) = (index % image.width(), index / image.width());
                let observed = colour(image[(x, y)]);
                probes.push(Probe { pixel: [x, y], observed, area: chance.recip() });
                next = probes.len() as f64 + random.random::<f64>();
            }
        }
        probes.shuffle(&mut random);
        probes
    }
}
