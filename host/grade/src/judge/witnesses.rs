//! The pixels whose values show where a sampler put its samples.
//!
//! On a silhouette, a pixel is a mix of the colours on its two sides, in the share of the samples
//! that fell on each. Those colours are read from the student's own image, so no fault in shading or
//! texturing moves the share.

use std::collections::BTreeMap;

use glam::{IVec2, Vec2, Vec3, vec2};
use image::RgbImage;

use super::probes::colour;
use super::search::{Fit, Search};
use crate::model::program::Quirk;
use crate::model::tracer::Tracer;

/// Lines of the image are searched for silhouettes at every so many pixels.
const STRIDE: usize = 6;
/// About this many rows are searched, and columns as closely.
const ROWS: u32 = 256;
/// The least step, in levels, between an edge's two sides.
const CONTRAST: f32 = 24.0;
/// The side of a pixel's table, which has cells centred on the samples of a 2x2 grid.
const TABLE: usize = 14;
const MOST_TABLES: usize = 600;

/// What a sample is worth at each point of a pixel, from 0 to 1.
enum Field {
    /// 1 where the dot product with `normal` is below `offset`.
    Edge {
        normal: Vec2,
        offset: f32,
    },
    Table(Vec<f32>),
}

pub struct Witness {
    field: Field,
    pub observed: f32,
    /// The standard deviation of `observed` about the mean of the samples.
    pub noise: f32,
}

impl Witness {
    /// `at` is in pixels from the pixel's centre.
    pub fn value(&self, at: Vec2) -> f32 {
        match &self.field {
            Field::Edge { normal, offset } => f32::from(normal.dot(at) < *offset),
            Field::Table(values) => {
                let cell = |at: f32| (((at + 0.5) * TABLE as f32) as usize).min(TABLE - 1);
                values[cell(at.y) * TABLE + cell(at.x)]
            }
        }
    }

    /// By how much it has more of the first side than an edge that is moved by `moved` covers.
    fn excess(&self, moved: impl Fn(Vec2) -> f32) -> (f32, Vec2) {
        let Field::Edge { normal, offset } = self.field else { return (0.0, Vec2::ZERO) };
        // The distribution of a sum of two uniform variables.
        let (a, b) = (normal.x.abs().max(1e-2), normal.y.abs().max(1e-2));
        let ramp = |by: f32| (offset + moved(normal) + by).max(0.0).powi(2);
        let (sum, difference) = ((a + b) / 2.0, (a - b) / 2.0);
        let covered =
            (ramp(sum) - ramp(difference) - ramp(-difference) + ramp(-sum)) / (2.0 * a * b);
        (self.observed - covered.clamp(0.0, 1.0), normal)
    }

    fn move_edge(&mut self, moved: impl Fn(Vec2) -> f32) {
        if let Field::Edge { normal, offset } = &mut self.field {
            *offset += moved(*normal);
        }
    }
}

/// The pixels on and beside silhouettes that are straight, and plain on both sides.
pub fn on_silhouettes(tracer: &Tracer, image: &RgbImage) -> Vec<Witness> {
    let linear = linear_values(tracer);
    let read = |at: IVec2| {
        let pixel = image.get_pixel_checked(at.x as u32, at.y as u32)?;
        Some(Vec3::from(pixel.0.map(|byte| linear[usize::from(byte)])))
    };
    let surface = |at: Vec2| tracer.first_hit(at).map(|hit| (hit.solid, hit.face));
    let mut stretches: BTreeMap<_, Vec<Witness>> = BTreeMap::new();
    let size = [image.width(), image.height()];
    for (axis, along) in [IVec2::X, IVec2::Y].into_iter().enumerate() {
        let across = IVec2::ONE - along;
        let point = |place: f32, line: f32| along.as_vec2() * place + across.as_vec2() * line;
        for line in (0..size[1 - axis]).step_by((size[1] / ROWS).max(1) as usize) {
            let middle = line as f32 + 0.5;
            let places = (0..size[axis]).step_by(STRIDE).map(|place| place as f32);
            let seen: Vec<_> = places.map(|place| (place, surface(point(place, middle)))).collect();
            for pair in seen.windows(2).filter(|pair| pair[0].1 != pair[1].1) {
                let crossing = |line: f32, [mut from, mut to]: [f32; 2]| {
                    for _ in 0..10 {
                        let half = (from + to) / 2.0;
                        *if surface(point(half, line)) == pair[0].1 {
                            &mut from
                        } else {
                            &mut to
                        } = half;
                    }
                    from
                };
                let place = crossing(middle, [pair[0].0, pair[1].0]);
                let [above, below] =
                    [-0.5, 0.5].map(|by| crossing(middle + by, [place - 1.0, place + 1.0]));
                let sides = [-3.5, 3.5].map(|by| surface(point(place + by, middle)));
                // An edge that runs more along the line than across it is left to the other axis.
                let is_straight =
                    (above + below - 2.0 * place).abs() < 0.05 && (below - above).abs() <= 1.0;
                if !is_straight
                    || sides != [pair[0].1, pair[1].1]
                    || !is_plain(|by| tracer.sample(point(place + by, middle)))
                {
                    continue;
                }
                let pixel = along * place as i32 + across * line as i32;
                let colours: Option<Vec<_>> =
                    (-3..=3).map(|step| read(pixel + step * along)).collect();
                let normal = point(1.0, above - below).normalize();
                let offset = |step: f32| normal.dot(point(place - place.floor() - 0.5 - step, 0.0));
                let found = colours
                    .into_iter()
                    .flat_map(|colours| edge_witnesses(&colours, normal, offset));
                stretches.entry((sides, pixel.x / 128, pixel.y / 128)).or_default().extend(found);
            }
        }
    }
    aligned(stretches.into_values().collect())
}

/// Whether the model has each side's colour right up to the edge. A curved mirror's rim has not.
fn is_plain(colour_at: impl Fn(f32) -> Vec3) -> bool {
    let [first, second] = [-2.0, 2.0].map(&colour_at);
    let allowed = (0.1 * first.distance(second)).max(0.012);
    let holds =
        |by: f32| colour_at(-by).distance(first).max(colour_at(by).distance(second)) <= allowed;
    holds(0.15) && holds(0.7)
}

/// `colours` cross an edge, which lies in the middle one.
fn edge_witnesses(colours: &[Vec3], normal: Vec2, offset: impl Fn(f32) -> f32) -> Vec<Witness> {
    // A channel at its most may have been clamped after the samples were averaged.
    let usable =
        Vec3::select(colours[1].max(colours[5]).cmplt(Vec3::splat(254.0)), Vec3::ONE, Vec3::ZERO);
    let (first, second) = (usable * colours[1], usable * colours[5]);
    let contrast = first.distance(second);
    let roughness =
        (usable * colours[0]).distance(first).max((usable * colours[6]).distance(second));
    if contrast < CONTRAST || roughness > 0.06 * contrast {
        return Vec::new();
    }
    let witness = |step: i32| {
        let (found, offset) = (usable * colours[(3 + step) as usize], offset(step as f32));
        let observed = (found - second).dot(first - second) / contrast.powi(2);
        let is_mix = found.distance(second.lerp(first, observed)) < 3.0 + 0.1 * contrast;
        let noise = 0.015 + (1.0 + 1.5 * roughness) / contrast;
        (is_mix && offset.abs() < 0.8).then_some(Witness {
            field: Field::Edge { normal, offset },
            observed,
            noise,
        })
    };
    (-1..=1).filter_map(witness).collect()
}

/// Moves the edges to where the image has them: all by one shift, then each stretch that is still off.
fn aligned(mut stretches: Vec<Vec<Witness>>) -> Vec<Witness> {
    let mut shift = Vec2::ZERO;
    for _ in 0..6 {
        let (mut pull, mut weight) = (Vec2::ZERO, Vec2::splat(20.0));
        for (excess, normal) in
            stretches.iter().flatten().map(|one| one.excess(|normal| normal.dot(shift)))
        {
            (pull, weight) = (pull + excess * normal, weight + normal * normal);
        }
        shift += pull / weight;
    }
    for stretch in &mut stretches {
        stretch.iter_mut().for_each(|witness| witness.move_edge(|normal| normal.dot(shift)));
        let excesses = |by: f32| stretch.iter().map(move |witness| witness.excess(|_| by).0);
        let count = stretch.len() as f32;
        let mean = |by: f32| excesses(by).sum::<f32>() / count;
        let squares = excesses(0.0).map(|excess| excess * excess).sum::<f32>() / count;
        let standard_error = ((squares - mean(0.0).powi(2)).max(0.0) / count).sqrt();
        if count >= 8.0 && mean(0.0).abs() > 0.04 + 3.0 * standard_error {
            let by = (0..6).fold(0.0, |by, _| by + mean(by));
            stretch.iter_mut().for_each(|witness| witness.move_edge(|_| by));
        }
    }
    stretches.into_iter().flatten().collect()
}

/// For each byte, the value from 0 to 255 that the program would store so.
fn linear_values(tracer: &Tracer) -> [f32; 256] {
    let program = &tracer.program;
    let is_curved =
        program.gamma != 1.0 || program.has(Quirk::SrgbEncoded) || program.has(Quirk::SrgbDecoded);
    std::array::from_fn(|byte| {
        let is_below = |value: f32| tracer.stored(Vec3::splat(value / 255.0)).x < byte as f32;
        let raise = |value: f32, bit: i32| {
            Some(value + 2_f32.powi(bit)).filter(|higher| is_below(*higher)).unwrap_or(value)
        };
        if is_curved { (-4..8).rev().fold(0.0, raise) } else { byte as f32 }
    })
}

/// Pixels with detail in them, each with the model's colours all over it. They serve a picture with
/// few plain silhouettes, but only where the model has the student's colours right.
pub fn on_detail(search: &Search, fit: &Fit) -> Vec<Witness> {
    let tracer = search.tracer(&fit.edits);
    let probes = search.probes.iter().zip(&fit.estimates).filter(|(_, estimate)| {
        // Shadows' edges and reflections differ between right renderers.
        !(estimate.is_mirror || estimate.has_shadow)
    });
    let witness = |(probe, _): (&super::probes::Probe, _)| {
        let corner = vec2(probe.pixel[0] as f32, probe.pixel[1] as f32);
        let table = |side: usize| -> Vec<Vec3> {
            let cell = |index: usize| {
                (vec2((index % side) as f32, (index / side) as f32) + 0.5) / side as f32
            };
            (0..side * side)
                .map(|index| tracer.stored(tracer.sample(corner + cell(index))))
                .collect()
        };
        let range = |colours: &[Vec3]| {
            let least = colours.iter().fold(Vec3::MAX, |least, colour| least.min(*colour));
            (least, colours.iter().fold(Vec3::MIN, |most, colour| most.max(*colour)) - least)
        };
        let colours = (range(&table(3)).1.max_element() >= 1.5 * CONTRAST).then(|| table(TABLE))?;
        let (least, spans) = range(&colours);
        let channel = spans.max_position();
        let scaled = |colour: Vec3| (colour - least)[channel] / spans[channel];
        let field = Field::Table(colours.into_iter().map(scaled).collect());
        Some(Witness {
            field,
            observed: scaled(probe.observed + 0.25),
            noise: 0.025 + 1.5 / spans[channel],
        })
    };
    probes.filter_map(witness).take(MOST_TABLES).collect()
}

/// Whether the image has the reference's own noise, even if it was moved or its tones were changed.
pub fn has_noise_of(reference: &RgbImage, search: &Search, fit: &Fit) -> bool {
    let tracer = search.tracer(&fit.edits);
    let noisy =
        search.probes.iter().zip(&fit.estimates).filter(|(_, estimate)| estimate.deviation >= 6.0);
    let (mut count, mut same) = (0, 0);
    for (probe, _) in noisy {
        let Some(source) = tracer.unedited_pixel(probe.pixel) else { continue };
        let expected = tracer.stored(colour(reference[source.into()]) / 255.0);
        count += 1;
        same += usize::from((expected - probe.observed).abs().max_element() <= 2.5);
    }
    // Two runs of four stratified samples agree on an edge about 6 times in 10.
    count >= 40 && 100 * same >= 93 * count
}
