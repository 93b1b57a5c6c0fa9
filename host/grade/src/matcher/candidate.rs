//! One hypothesis's values at the probes, as ranges that allow for arithmetic that is not ours.

use serde::{Deserialize, Serialize};

use super::hypotheses::{Hypothesis, Meaning};
use super::noise::NoiseModel;
use super::probes::{Bounced, direct};
use super::ranges::Ranges;
use crate::model::{Colour, ModelScene, Pattern, Sampling, Texturing};
use crate::{Case, Cause};

/// Levels by which a right pixel may differ: one from rounding, and two from byte-sized mip levels.
pub const TOLERANCE: u8 = 3;
/// How far single precision moves a ray, in pixels, and a look-up, as a share of its coordinates.
const FILM_ERROR: f32 = 0.002;
const UV_ERROR: f32 = 4e-7;
/// How far a right mip level may be from ours. Mistakes get enough to leave no gap between them.
const LEVEL_ERROR: f32 = 0.2;
const MISTAKEN_LEVEL_ERROR: f32 = 0.26;

/// Directions in which to move rays and look-ups by their errors, each with a sign for the level's.
const NUDGES: [([f32; 2], f32); 4] =
    [([1.0, 1.0], 1.0), ([-1.0, -1.0], -1.0), ([1.0, -1.0], 0.0), ([-1.0, 1.0], 0.0)];

/// The least and the most of each probe's colour so far.
struct Extremes(Vec<[Colour; 2]>);

impl Extremes {
    fn new(count: usize) -> Self {
        Self(vec![[[f32::MAX; 3], [f32::MIN; 3]]; count])
    }

    fn include(&mut self, colours: &[Colour]) {
        for ([least, most], colour) in self.0.iter_mut().zip(colours) {
            for channel in 0..3 {
                least[channel] = least[channel].min(colour[channel]);
                most[channel] = most[channel].max(colour[channel]);
            }
        }
    }

    fn ranges(&self, added: impl Fn(usize) -> Bounced) -> Ranges {
        Ranges::from_fn(self.0.len(), |probe, channel| {
            let [low, high] =
                [0, 1].map(|end| (self.0[probe][end][channel] + added(probe)[end][channel]) as u8);
            [low.saturating_sub(TOLERANCE), high.saturating_add(TOLERANCE)]
        })
    }
}

#[derive(Serialize, Deserialize)]
pub struct Candidate {
    pub meaning: Meaning,
    /// For the first so many probes.
    pub ranges: Ranges,
    /// The same with no allowance for arithmetic, and with reflections as we trace them. A right
    /// image may miss much of it, so it only says which of two candidates an image is nearer to.
    /// A random sampler has none.
    pub exact: Option<Ranges>,
    /// For a random sampler, unless too few pixels show its noise.
    pub noise: Option<NoiseModel>,
    pub is_random: bool,
}

impl Candidate {
    pub fn render(
        model: &ModelScene,
        case: &Case,
        hypothesis: Hypothesis,
        pixels: &[[u16; 2]],
        bounced: &[Bounced],
    ) -> Self {
        let Hypothesis { sampling, texturings, meaning } = hypothesis;
        if sampling.is_random() {
            let (ranges, noise) =
                render_random(model, case, (sampling, &texturings), pixels, bounced);
            return Self { meaning, ranges, exact: None, noise, is_random: true };
        }
        let settings = direct(case);
        let (mut extremes, mut exact) = (Extremes::new(pixels.len()), Extremes::new(pixels.len()));
        let mirrored: Vec<_> =
            (0..pixels.len()).filter(|probe| bounced[*probe] != [[0.0; 3]; 2]).collect();
        let mirrored_pixels: Vec<_> = mirrored.iter().map(|probe| pixels[*probe]).collect();
        let level_error =
            if meaning.level_bias.is_some() { MISTAKEN_LEVEL_ERROR } else { LEVEL_ERROR };
        for (index, &texturing) in texturings.iter().enumerate() {
            let mut colours = model.pixels(&settings, (sampling, texturing), 0, pixels);
            extremes.include(&colours);
            let whole = model.pixels(&case.settings, (sampling, texturing), 0, &mirrored_pixels);
            mirrored.iter().zip(whole).for_each(|(probe, colour)| colours[*probe] = colour);
            exact.include(&colours);
            // The others of several texturings add their own level only, or their span grows too wide.
            let nudges = match (index, meaning.findings.is_empty()) {
                (0, true) => &NUDGES[..],
                (0, false) => &NUDGES[..2],
                _ => &[],
            };
            for &(direction, coarser) in nudges {
                let sampling = sampling.shifted(direction.map(|sign| sign * FILM_ERROR));
                let texturing = Texturing {
                    rounding_error: direction.map(|sign| sign * UV_ERROR),
                    bias: texturing.bias + coarser * level_error,
                    ..texturing
                };
                extremes.include(&model.pixels(&settings, (sampling, texturing), 0, pixels));
            }
        }
        let (ranges, exact) =
            (extremes.ranges(|probe| bounced[probe]), exact.ranges(|_| [[0.0; 3]; 2]));
        Self { meaning, ranges, exact: Some(exact), noise: None, is_random: false }
    }

    pub fn is_another_filter(&self) -> bool {
        self.meaning.findings.first().is_some_and(|first| first.causes[0] == Cause::WrongFilter)
    }

    pub fn is_right(&self) -> bool {
        self.meaning.findings.is_empty()
    }
}

/// The ranges and the noise of a random sampler. What the other texturings change is an unknown
/// addition to the first, as bounced light is, so the noise is still tested where they agree.
fn render_random(
    model: &ModelScene,
    case: &Case,
    (sampling, texturings): (Sampling, &[Texturing]),
    pixels: &[[u16; 2]],
    bounced: &[Bounced],
) -> (Ranges, Option<NoiseModel>) {
    let (settings, mut added) = (direct(case), bounced.to_vec());
    if texturings.len() > 1 {
        let grid = Sampling::new(Pattern::Grid, sampling.count).shifted(sampling.shift);
        let render = |texturing: &Texturing| model.pixels(&settings, (grid, *texturing), 0, pixels);
        let (first, mut span) = (render(&texturings[0]), Extremes::new(pixels.len()));
        texturings.iter().for_each(|texturing| span.include(&render(texturing)));
        for ((added, span), first) in added.iter_mut().zip(span.0).zip(first) {
            *added = [0, 1].map(|end| {
                [0, 1, 2].map(|channel| added[end][channel] + span[end][channel] - first[channel])
            });
        }
    }
    let (bounds, noise) =
        NoiseModel::measure(model, &settings, (sampling, texturings[0]), pixels, &added);
    let mut extremes = Extremes::new(pixels.len());
    bounds.iter().for_each(|colours| extremes.include(colours));
    (extremes.ranges(|probe| added[probe]), noise)
}
