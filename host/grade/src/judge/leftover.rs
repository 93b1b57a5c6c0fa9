//! What no edit accounts for: whether anyone could see it, and which techniques it puts in doubt.

use std::f32::consts::FRAC_PI_4;

use glam::{Vec2, Vec3};
use image::RgbImage;

use super::meaning::name;
use super::probes::{Probe, colour};
use super::search::{Fit, Search};
use crate::model::program::{REGIONS, place};
use crate::model::solid::SHAPES;
use crate::model::tracer::Estimate;
use crate::{Cause, Finding, Technique};

/// A colour is wrong if it is this many levels from all that lie within `REACH` pixels.
const MARGIN: f32 = 10.0;
const REACH: u32 = 2;
/// The epsilon in a shape's bounds, and the soft edge of a shadow as a share of the image's height.
const EPSILON: f32 = 0.012;
const PENUMBRA: f32 = 0.01;
const FEWEST_WRONG: usize = 6;
/// The share of a texture at which a right filter may miss, on texels' and levels' borders.
const FILTER_MISSES: f32 = 0.06;

/// The span of some colours.
struct Span([Vec3; 2]);

impl Span {
    const EMPTY: Self = Self([Vec3::MAX, Vec3::MIN]);

    /// Takes in colours until it comes within `margin` of `wanted`, and says whether it did.
    fn reaches(
        mut self,
        mut colours: impl Iterator<Item = Vec3>,
        wanted: Vec3,
        margin: f32,
    ) -> bool {
        colours.any(|colour| {
            self.0 = [self.0[0].min(colour), self.0[1].max(colour)];
            (self.0[0] - wanted).max(wanted - self.0[1]).max_element() <= margin
        })
    }
}

/// Whether the reference has the colour around `pixel`.
pub fn is_near(reference: &RgbImage, [x, y]: [u32; 2], observed: Vec3) -> bool {
    let around = |at: u32| at.saturating_sub(REACH)..=at + REACH;
    let pixels =
        around(y).flat_map(|y| around(x).filter_map(move |x| reference.get_pixel_checked(x, y)));
    Span::EMPTY.reaches(pixels.map(|pixel| colour(*pixel)), observed, MARGIN)
}

pub struct Leftover<'a> {
    search: &'a Search<'a>,
    fit: &'a Fit,
    /// The probes whose colour is nowhere near, in the model or in the reference. Outlines that an
    /// epsilon moved, look-ups a texel off and post-filters leave none.
    pub wrong: Vec<usize>,
    /// The probes at which the image is the reference's, or need not be.
    is_excused: Vec<bool>,
}

impl<'a> Leftover<'a> {
    pub fn new(search: &'a Search, fit: &'a Fit, reference: &RgbImage) -> Self {
        let tracer = search.tracer(&fit.edits);
        let source = |probe: &Probe| tracer.unedited_pixel(probe.pixel);
        // An image that was shifted after it was made has no true content along one border.
        let is_border = |probe: &Probe| {
            tracer.program.shift != Vec2::ZERO
                && tracer.program.magnification.abs() == Vec2::ONE
                && source(probe).is_none()
        };
        let resized = [-EPSILON, EPSILON].map(|epsilon| {
            let mut tracer = search.tracer(&fit.edits);
            tracer.program.outline.sizes =
                tracer.program.outline.sizes.map(|size| size + 2.0 * epsilon);
            tracer
        });
        let penumbra = PENUMBRA * search.brief.case.settings.height as f32;
        let is_wrong = |index: &usize| {
            let (probe, estimate) = (&search.probes[*index], &fit.estimates[*index]);
            let margin = MARGIN + 2.0 * estimate.deviation;
            let centre = Vec2::from(probe.pixel.map(|at| at as f32 + 0.5));
            let ring = |step: u32| {
                (1 + step / 8 * (REACH - 1)) as f32
                    * Vec2::from_angle((step as f32 + 0.3) * FRAC_PI_4)
            };
            let around = (0..16).map(|step| tracer.stored(tracer.sample(centre + ring(step))));
            let moved = resized.iter().map(|tracer| tracer.stored(tracer.sample(centre)));
            let beside = (0..8).map(|step| (centre + penumbra * ring(step)).as_uvec2());
            let beside = beside
                .filter(|_| tracer.program.shadows)
                .map(|at| tracer.pixel(at.into(), probe.observed));
            let across_shadow = beside.filter(|other| {
                other.surface == estimate.surface && other.has_shadow != estimate.has_shadow
            });
            let around = moved.chain(around).chain(across_shadow.map(|other| other.colour));
            probe.error(estimate) > margin
                && !is_border(probe)
                && !source(probe).is_some_and(|pixel| is_near(reference, pixel, probe.observed))
                && !Span([estimate.colour; 2]).reaches(around, probe.observed, margin)
        };
        let is_excused = |probe: &Probe| {
            is_border(probe)
                || source(probe).is_some_and(|pixel| {
                    (colour(reference[pixel.into()]) - probe.observed).abs().max_element() <= 5.0
                })
        };
        let wrong = (0..search.probes.len()).filter(is_wrong).collect();
        Self { search, fit, wrong, is_excused: search.probes.iter().map(is_excused).collect() }
    }

    fn area(&self, holds: impl Fn(&Probe, &Estimate) -> bool) -> f32 {
        let pairs = self
            .wrong
            .iter()
            .map(|probe| (&self.search.probes[*probe], &self.fit.estimates[*probe]));
        pairs.filter(|(probe, estimate)| holds(probe, estimate)).map(|(probe, _)| probe.area).sum()
    }

    pub fn is_visible(&self, least_area: f32) -> bool {
        self.wrong.len() >= FEWEST_WRONG && self.area(|_, _| true) > least_area
    }

    /// The likeliest kind of fault, from where the wrong pixels lie.
    pub fn suspicion(&self) -> Finding {
        let all = self.area(|_, _| true);
        let share = |holds: &dyn Fn(&Probe, &Estimate) -> bool| self.area(holds) / all;
        let (width, height) = self.search.brief.case.size();
        let extent =
            format!("{:.1}% of the image", (100.0 * all / (width * height) as f32).max(0.1));
        let is_on = |shape| {
            move |_: &Probe, estimate: &Estimate| {
                estimate.surface.is_some_and(|seen| seen.0 == shape)
            }
        };
        let shapes = &self.search.brief.shapes;
        let on: Vec<_> =
            shapes.iter().copied().filter(|shape| share(&is_on(*shape)) > 0.1).collect();
        let names = on.iter().map(|shape| name(*shape)).collect::<Vec<_>>().join(" and the ");
        let place = if on.is_empty() { String::new() } else { format!(", on the {names}") };
        // A texture that is out of place keeps its mean colour.
        let errors = self
            .wrong
            .iter()
            .map(|probe| self.search.probes[*probe].observed - self.fit.estimates[*probe].colour);
        let (signed, unsigned) = errors
            .fold((Vec3::ZERO, Vec3::ZERO), |sums, error| (sums.0 + error, sums.1 + error.abs()));
        let is_balanced = signed.abs().element_sum() < 0.5 * unsigned.element_sum();
        let is_outside = share(&|_, estimate| estimate.surface.is_none()) > 0.05;
        let (cause, message, suspects) = match () {
            () if !is_outside
                && is_balanced
                && share(&|_, estimate| estimate.has_texture) > 0.9 =>
            {
                (
                    Cause::TextureCoordinates,
                    format!(
                        "the texture is out of place in {extent}{place}, as from wrong uv coordinates"
                    ),
                    vec![Technique::TextureMapping],
                )
            }
            () if share(&|_, estimate| estimate.is_mirror) > 0.9 && self.has_plain_surfaces() => (
                Cause::Reflection,
                format!("reflections are wrong in {extent}{place}"),
                vec![Technique::Reflection],
            ),
            () => {
                use Technique::*;
                let is_black = |probe: &Probe, _: &Estimate| probe.observed == Vec3::ZERO;
                let is_outline_wrong = is_outside || share(&is_black) > 0.05;
                let is_suspect = |technique: &Technique| match technique {
                    Camera | Transforms => is_outline_wrong,
                    Cube | Sphere | Cylinder | Cone | Mesh => {
                        is_outside
                            || on.iter().any(|shape| Technique::of_shape(*shape) == *technique)
                    }
                    Reflection | Refraction => share(&|_, estimate| estimate.is_mirror) > 0.1,
                    TextureMapping => share(&|_, estimate| estimate.has_texture) > 0.1,
                    other => !other.is_antialiasing(),
                };
                let suspects = Technique::all()
                    .filter(|one| self.search.brief.has(*one))
                    .filter(is_suspect)
                    .collect();
                (
                    Cause::Unknown,
                    format!("{extent} is wrong{place}, in a way that matches no known mistake"),
                    suspects,
                )
            }
        };
        Finding::new(cause, message).blaming(suspects).doubtful()
    }

    /// Whether a fair part of the picture is lit and shows no reflection.
    fn has_plain_surfaces(&self) -> bool {
        let is_plain = |estimate: &&Estimate| {
            !estimate.is_mirror && estimate.colour.max_element() > 2.0 * MARGIN
        };
        10 * self.fit.estimates.iter().filter(is_plain).count() > self.fit.estimates.len()
    }

    /// The share of the textures that the filter has wrong, if it is more than a right filter may.
    /// Regions whose shading is wrong are set aside or, if they are most, held to their own brightness.
    pub fn filter_misses(&self) -> Option<f32> {
        let (probes, estimates) = (self.search.probes, &self.fit.estimates);
        let mut regions = vec![Vec::new(); SHAPES * REGIONS * REGIONS];
        for (index, estimate) in
            estimates.iter().enumerate().filter(|(_, estimate)| estimate.is_textured)
        {
            regions[place(estimate.surface?.0, probes[index].pixel, self.search.brief.case.size())]
                .push(index);
        }
        // The area and the missed area, where the shading is right and where it is not.
        let mut tallies = [[0.0; 2]; 2];
        for region in regions {
            let wrong =
                region.iter().filter(|probe| self.wrong.binary_search(probe).is_ok()).count();
            let is_aside = 8 * wrong > region.len();
            let sum = |colour: &dyn Fn(usize) -> Vec3| {
                region.iter().map(|probe| colour(*probe)).sum::<Vec3>() + 1.0
            };
            let gain = match is_aside {
                true => {
                    sum(&|probe| probes[probe].observed) / sum(&|probe| estimates[probe].colour)
                }
                false => Vec3::ONE,
            };
            for &index in &region {
                let (probe, estimate) = (&probes[index], &estimates[index]);
                let error = probe.error(&Estimate { colour: gain * estimate.colour, ..*estimate });
                let is_missed =
                    error > MARGIN + 3.0 * estimate.deviation && !self.is_excused[index];
                let [area, missed] = &mut tallies[usize::from(is_aside)];
                (*area, *missed) =
                    (*area + probe.area, *missed + probe.area * f32::from(is_missed));
            }
        }
        let is_mostly_aside = tallies[1][0] > 3.0 * tallies[0][0];
        let [area, missed] = tallies[usize::from(is_mostly_aside)];
        let allowed = if is_mostly_aside { 3.0 * FILTER_MISSES } else { FILTER_MISSES };
        (missed > allowed * area).then(|| missed / area)
    }
}
