//! The pixels at which a case is judged.

use aalab_render::{Settings, ShapeKind};
use rand::RngExt;
use rand::seq::SliceRandom;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::Case;
use crate::model::{Colour, Levels, ModelScene, Sampling, Texturing, random_stream};

/// Probes spread over the image, and probes on its edges and fine detail, at up to 4 samples each.
const SPREAD: f32 = 16_384.0;
const DETAILED: f32 = 12_288.0;
/// The step between neighbours, in levels, that counts as detail.
const DETAIL_STEP: u8 = 12;
/// How far, in pixels, another renderer's ray offset may move a shadow or a reflection.
const DRIFT: f32 = 1.5;

/// In random order, so that the first few are a fair sample of them all.
#[derive(Serialize, Deserialize)]
pub struct Probes {
    pub pixels: Vec<[u16; 2]>,
    /// The shape whose texture each one sees directly. Filled in for mipmapped cases only.
    pub shapes: Vec<Option<ShapeKind>>,
}

/// The least and the most that reflection and refraction may add to a probe.
pub type Bounced = [Colour; 2];

/// The settings under which only the first surface counts. Candidates are rendered so.
pub fn direct(case: &Case) -> Settings {
    Settings { depth: 0, ..case.settings }
}

impl Probes {
    pub fn choose(model: &ModelScene, case: &Case, texturing: Texturing) -> Self {
        let unshadowed = Settings { shadows: false, ..direct(case) };
        // The choice rests on a render of our own: the noise of a reference must not steer it.
        // Noise is not tested in reflections, so a random sampler's case does not seek their detail.
        let depth = if case.sampling.is_random() { 0 } else { case.settings.depth };
        let sketch = model.render(&Settings { depth, ..unshadowed }, Sampling::CENTRE, texturing);
        let (width, height) = case.size();
        let has_detail = |x: u32, y: u32| {
            let neighbours =
                [(x.saturating_sub(1), y), (x + 1, y), (x, y.saturating_sub(1)), (x, y + 1)];
            neighbours.iter().filter_map(|&(x, y)| sketch.get_pixel_checked(x, y)).any(|other| {
                other
                    .0
                    .iter()
                    .zip(sketch[(x, y)].0)
                    .any(|(other, own)| other.abs_diff(own) >= DETAIL_STEP)
            })
        };
        let all = || (0..height).flat_map(|y| (0..width).map(move |x| (x, y)));
        let detail: Vec<bool> = all().map(|(x, y)| has_detail(x, y)).collect();
        let thrift = (4.0 / case.sampling.count as f32).sqrt().min(1.0);
        // Mipmapping shows all over a texture, and has many more candidates to render.
        let thrift = if case.filtering.has_mips() { thrift.min(0.5) } else { thrift };
        let spread_chance = thrift * SPREAD / detail.len() as f32;
        let detail_chance =
            thrift * DETAILED / detail.iter().filter(|detail| **detail).count().max(1) as f32;
        let mut random = random_stream(1);
        let mut pixels: Vec<[u16; 2]> = (all().zip(detail))
            .filter(|(_, detail)| {
                random.random::<f32>() < spread_chance + f32::from(*detail) * detail_chance
            })
            .map(|((x, y), _)| [x as u16, y as u16])
            .collect();
        if case.settings.shadows {
            let mut on_edge = on_shadow_edges(model, case, &pixels).into_iter();
            pixels.retain(|_| on_edge.next() == Some(false));
        }
        pixels.shuffle(&mut random);
        let mut shapes = Vec::new();
        if case.filtering.has_mips() {
            let map = aalab_render::footprint_map(
                &model.world,
                &model.camera,
                &unshadowed,
                case.sampling.count,
            );
            let shape =
                |&[x, y]: &[u16; 2]| map.shape[usize::from(y) * width as usize + usize::from(x)];
            shapes = pixels.iter().map(shape).collect();
        }
        Self { pixels, shapes }
    }

    /// Brackets the light that arrives after a bounce.
    ///
    /// Ray offsets move a reflection, and its mip level rests on differentials that a course may not
    /// ask for, so anything that is seen nearby, at any level, is right.
    pub fn bounced_light(
        &self,
        model: &ModelScene,
        case: &Case,
        texturing: Texturing,
    ) -> Vec<Bounced> {
        if !model.has_bounces || case.settings.depth == 0 {
            return vec![[[0.0; 3]; 2]; self.pixels.len()];
        }
        let sharp = Texturing { levels: Levels::Fixed(0), ..texturing };
        let mut corrections: Vec<_> = (ring(0.4).chain(ring(0.8 * DRIFT)))
            .map(|shift| (Sampling::CENTRE.shifted(shift), sharp))
            .collect();
        let sides = model.images.iter().map(|image| image.width.max(image.height));
        let last_level = sides.max().filter(|_| case.filtering.has_mips()).map_or(0, u32::ilog2);
        for level in 0..=last_level {
            let fixed = Texturing { levels: Levels::Fixed(level), ..texturing };
            corrections
                .extend(fixed.with_either_offset().map(|texturing| (Sampling::CENTRE, texturing)));
        }
        let bracket = |pixels: &[[u16; 2]]| {
            let mut brackets = vec![[[f32::MAX; 3], [f32::MIN; 3]]; pixels.len()];
            for &correction in &corrections {
                let [whole, first] = [case.settings, direct(case)]
                    .map(|settings| model.pixels(&settings, correction, 0, pixels));
                for ([least, most], (whole, first)) in
                    brackets.iter_mut().zip(whole.iter().zip(&first))
                {
                    for channel in 0..3 {
                        least[channel] = least[channel].min(whole[channel] - first[channel]);
                        most[channel] = most[channel].max(whole[channel] - first[channel]);
                    }
                }
            }
            // So few renders miss the extremes of a fine texture, so each range is widened.
            for [least, most] in &mut brackets {
                for channel in 0..3 {
                    let margin = 0.3 * (most[channel] - least[channel]);
                    least[channel] = (least[channel] - margin).max(least[channel].min(0.0));
                    most[channel] += margin;
                }
            }
            brackets
        };
        self.pixels.par_chunks(2048).flat_map_iter(bracket).collect()
    }
}

/// Which of `pixels` have the edge of a shadow nearby. Its place depends on a renderer's ray
/// offset, so it says nothing sure about a sampler.
fn on_shadow_edges(model: &ModelScene, case: &Case, pixels: &[[u16; 2]]) -> Vec<bool> {
    let grey = Texturing { flat: Some(0.5), ..Texturing::NEAREST };
    let test = |pixels: &[[u16; 2]]| {
        let correction = |shift| {
            [true, false].map(|shadows| {
                let settings = Settings { shadows, ..direct(case) };
                model.pixels(&settings, (Sampling::CENTRE.shifted(shift), grey), 0, pixels)
            })
        };
        let corrections: Vec<_> = ring(DRIFT).chain([[0.0; 2]]).map(correction).collect();
        let gap = |a: Colour, b: Colour| {
            (0..3).map(|channel| (a[channel] - b[channel]).abs()).fold(0.0, f32::max)
        };
        // Two points look alike in full light, so they lie on one surface, yet differ in shadow.
        let straddle =
            |probe: usize, [a, a_lit]: &[Vec<Colour>; 2], [b, b_lit]: &[Vec<Colour>; 2]| {
                let unshadowed = gap(a_lit[probe], b_lit[probe]);
                unshadowed < 8.0 && gap(a[probe], b[probe]) > unshadowed + 2.0
            };
        let on_edge = |probe| {
            corrections
                .iter()
                .enumerate()
                .any(|(index, a)| corrections[..index].iter().any(|b| straddle(probe, a, b)))
        };
        (0..pixels.len()).map(on_edge).collect::<Vec<_>>()
    };
    pixels.par_chunks(2048).flat_map_iter(test).collect()
}

/// Eight points on a circle, none on an axis.
fn ring(radius: f32) -> impl Iterator<Item = [f32; 2]> {
    (0..8).map(move |step| {
        let (sine, cosine) = ((step as f32 + 0.3) * std::f32::consts::FRAC_PI_4).sin_cos();
        [radius * cosine, radius * sine]
    })
}
