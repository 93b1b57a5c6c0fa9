//! The edits that are worth trying on a case, and how each one's amounts may be moved.

use std::mem::discriminant;

use aalab_render::ShapeKind;

use super::Brief;
use super::quirks::FAMILIES;
use crate::Technique;
use crate::case::Filtering;
use crate::model::program::{Edit, Normals, Program, Quirk, Shapes, Term};
use crate::model::solid::{Face, Flaw, SIDE};
use crate::model::{
    Edges, Levels, Pattern, Placement, Prefilter, PyramidOptions, Sampling, Weights,
};

/// The samples of a config that does not give their number.
const DEFAULT_SAMPLES: u32 = 64;

/// The amounts of an edit, the first step by which to move them, and their least and most.
pub struct Amounts<'a> {
    pub values: &'a mut [f32],
    pub step: f32,
    pub range: [f32; 2],
}

impl Edit {
    /// Whether the two set the same thing, so that one replaces the other.
    pub fn displaces(&self, other: &Self) -> bool {
        use Edit::*;
        match (self, other) {
            (Quirk(a), Quirk(b)) => a == b,
            (Flaw(a, _), Flaw(b, _)) | (Size(a, _), Size(b, _)) => a == b,
            (Weight(a, x, _), Weight(b, y, _)) => (a, x) == (b, y),
            (LightWeight(a, _), LightWeight(b, _)) => a == b,
            (Uv(a, x, _), Uv(b, y, _)) => (a, x) == (b, y),
            _ => discriminant(self) == discriminant(other) && self.shapes() == other.shapes(),
        }
    }

    /// The one kind of shape that it is confined to, if any.
    pub fn shapes(&self) -> Shapes {
        use Edit::*;
        match *self {
            Normals(shapes, _) | Weight(_, shapes, _) | Uv(shapes, ..) | Turn(shapes, _) => shapes,
            Repeats(shapes, _) | UvScale(shapes, _) | Bias(shapes, _) => shapes,
            _ => None,
        }
    }

    /// Whether it has so much freedom that it is tried only after the others.
    pub fn is_free(&self) -> bool {
        matches!(self, Self::Quirk(Quirk::LeakingShadows | Quirk::StrayShadows))
    }

    pub fn amounts(&mut self, width: u32) -> Option<Amounts<'_>> {
        let one = std::slice::from_mut;
        let (values, step, range): (&mut [f32], _, _) = match self {
            Self::Shift(by) => (by, 0.25, [-1e3, 1e3]),
            Self::Aspect(factor) | Self::Zoom(factor) => {
                (one(factor), 2.0 / width as f32, [0.05, 20.0])
            }
            Self::Gamma(power) => (one(power), 0.1, [0.1, 10.0]),
            Self::Size(_, size) => (one(size), 0.04, [0.1, 4.0]),
            Self::Weight(_, _, factor)
            | Self::LightWeight(_, factor)
            | Self::Brightness(factor) => {
                let step = 0.16 * factor.max(0.5);
                (one(factor), step, [0.0, 20.0])
            }
            Self::Shininess(factor) | Self::ConeSlope(factor) | Self::SpotWidth(factor) => {
                let step = 0.2 * factor.abs().max(0.1);
                (one(factor), step, [-8.0, 20.0])
            }
            Self::Margin(margin) => (one(margin), 0.002, [0.0, 0.012]),
            Self::Offset(_, distance) => {
                let step = 0.4 * *distance;
                (one(distance), step, [1e-5, 0.05])
            }
            Self::Blur(blur) => (&mut blur[..1], 0.16, [0.0, 1.0]),
            Self::Turn(_, turn) => (one(turn), 0.01, [-1.0, 1.0]),
            Self::Bias(_, bias) => (one(bias), 0.25, [-12.0, 12.0]),
            Self::LevelScale(factor) => (one(factor), 0.04, [0.1, 4.0]),
            _ => return None,
        };
        Some(Amounts { values, step, range })
    }
}

impl Brief {
    /// Every edit that could mend a miss on one of `surfaces`, in a picture that `program` made.
    pub fn candidates(&self, program: &Program, surfaces: &[(ShapeKind, Face)]) -> Vec<Edit> {
        let mut kinds: Vec<_> = surfaces.iter().map(|surface| surface.0).collect();
        kinds.dedup();
        let each: Vec<Shapes> =
            std::iter::once(None).chain(kinds.iter().copied().map(Some)).collect();
        let mut edits = Vec::new();
        self.add_views(&mut edits);
        for (technique, rows) in FAMILIES {
            let is_present = technique.is_none_or(|technique| self.has(technique));
            edits.extend(rows.iter().filter(|_| is_present).map(|row| Edit::Quirk(row.0)));
        }
        edits.retain(|edit| !edit.is_free());
        // With shadows off, stray ones would stand in for all the right ones.
        let is_stray = program.has(Quirk::StrayShadows);
        edits.retain(|edit| !(is_stray && *edit == Edit::Quirk(Quirk::ShadowsSwitched)));
        self.add_geometry(&mut edits, &each);
        self.add_lighting(&mut edits, &each);
        if self.has(Technique::TextureMapping) {
            add_mappings(&mut edits, &each, surfaces);
            self.add_filters(&mut edits, program, &each);
        }
        let counts: &[u32] = match self.case.sampling.count {
            17.. => &[1, 4],
            // Under mipmapping more samples change little, and each makes every later step dearer.
            _ if self.case.filtering.has_mips() => &[1, 4, 16],
            _ => &[1, 4, 9, 16, DEFAULT_SAMPLES],
        };
        let grids = counts.iter().map(|count| Sampling::new(Pattern::Grid, *count));
        edits.extend(grids.filter(|grid| *grid != self.case.sampling).map(Edit::Sampling));
        edits
    }

    fn add_views(&self, edits: &mut Vec<Edit>) {
        let steps = [-1.0, -0.5, 0.0, 0.5, 1.0];
        let shifts = steps.iter().flat_map(|y| steps.map(|x| [x, *y]));
        edits.extend(shifts.filter(|by| *by != [0.0; 2]).map(Edit::Shift));
        if self.case.sampler().is_some() {
            let half = 0.5 / self.case.sampling.side() as f32;
            edits.extend([[half, half], [half, -half], [-half, -half]].map(Edit::Shift));
        }
        edits.extend([[false, true], [true, false], [true, true]].map(Edit::Flip));
        let (width, height) = self.case.size();
        let (aspect, half) = (width as f32 / height as f32, self.height_angle / 2.0);
        let aspects = [self.aspect_of_multiplied_angle(), aspect, aspect * aspect];
        edits.extend(aspects.into_iter().filter(|factor| *factor > 0.0).map(Edit::Aspect));
        let halves =
            [half, (2.0 * half).tan(), 2.0 * half.tan(), 0.5 * half.tan(), half.tan() / aspect];
        let zooms = halves.map(|mistaken| half.tan() / mistaken);
        edits.extend(zooms.into_iter().filter(|factor| *factor > 0.0).map(Edit::Zoom));
        edits.extend([0.45, 0.7, 1.4, 2.2].map(Edit::Gamma));
        edits.extend([0.3, 0.55, 0.8, 1.25, 2.0].map(Edit::Brightness));
    }

    fn add_geometry(&self, edits: &mut Vec<Edit>, each: &[Shapes]) {
        if self.has(Technique::Transforms) && self.is_small {
            edits.extend(Placement::ALL[1..].iter().copied().map(Edit::Placement));
        }
        for &shape in &self.shapes {
            edits.extend([Flaw::Absent, Flaw::FarSide].map(|flaw| Edit::Flaw(shape, flaw)));
            if matches!(shape, ShapeKind::Cylinder | ShapeKind::Cone) {
                edits.extend([Flaw::NoCaps, Flaw::Endless].map(|flaw| Edit::Flaw(shape, flaw)));
            }
            if shape != ShapeKind::Mesh {
                edits.extend([0.5, 0.9, 1.1, 1.41, 2.0].map(|size| Edit::Size(shape, size)));
            }
        }
        edits.extend([0.001, 0.005, 0.01].map(Edit::Margin));
        edits.push(Edit::Normals(None, Normals::Outwards));
        for &shapes in each {
            use Normals::*;
            let mistakes = [Flipped, Untransformed, ByModelMatrix, Unnormalised, CapsFlipped];
            edits.extend(mistakes.map(|mistake| Edit::Normals(shapes, mistake)));
        }
        if each.contains(&Some(ShapeKind::Cone)) {
            edits.extend([-1.0, 0.0, 0.5, 2.0, 4.0].map(Edit::ConeSlope));
        }
    }

    fn add_lighting(&self, edits: &mut Vec<Edit>, each: &[Shapes]) {
        let mut weigh = |term, shapes| {
            edits.extend([0.0, 0.5, 1.4, 2.0].map(|factor| Edit::Weight(term, shapes, factor)));
        };
        let terms = [
            (Technique::Ambient, Term::Ambient),
            (Technique::Diffuse, Term::Diffuse),
            (Technique::Specular, Term::Specular),
            (Technique::TextureMapping, Term::Texture),
            (Technique::TextureMapping, Term::UnderTexture),
            (Technique::Reflection, Term::Reflection),
            (Technique::Refraction, Term::Refraction),
        ];
        terms.iter().filter(|term| self.has(term.0)).for_each(|term| weigh(term.1, None));
        each.iter().for_each(|shapes| weigh(Term::Lights, *shapes));
        if self.has(Technique::TextureMapping) {
            edits.extend(each[1..].iter().map(|shapes| Edit::Weight(Term::Texture, *shapes, 0.0)));
        }
        for light in (0..self.lights.len()).take(12) {
            edits.extend([0.0, 1.6].map(|factor| Edit::LightWeight(light, factor)));
        }
        if self.has(Technique::Specular) {
            edits.extend([0.04, 0.25, 0.5, 2.0, 4.0].map(Edit::Shininess));
        }
        if self.has(Technique::SpotLights) {
            edits.extend([0.5, 0.8, 1.3, 2.0].map(Edit::SpotWidth));
        }
        if !self.has(Technique::Shadows) {
            edits.push(Edit::Quirk(Quirk::ShadowsSwitched));
        }
        let depth = self.case.settings.depth;
        if self.has(Technique::Reflection) {
            edits.extend((0..depth.min(4)).chain([depth + 1]).map(Edit::Depth));
        } else if self.has_mirrors {
            edits.extend([1, 4].map(Edit::Depth));
        }
        if self.has(Technique::Shadows) || self.has(Technique::Reflection) {
            edits.extend([1e-4, 1e-3, 1e-2].map(|distance| Edit::Offset(true, distance)));
            edits.extend([1e-4, 1e-2].map(|distance| Edit::Offset(false, distance)));
        }
    }

    fn add_filters(&self, edits: &mut Vec<Edit>, program: &Program, each: &[Shapes]) {
        let (filtering, texturing) = (self.case.filtering, &program.texturing);
        let offsets: &[f32] = match texturing.weights {
            Weights::None => &[-1.0, -0.5, 0.0, 0.5, 1.0],
            _ => &[0.0, 0.5, 1.0],
        };
        for &down in offsets {
            let is_usual = |across: &&f32| {
                **across == down || **across * down == 0.0 || texturing.weights != Weights::None
            };
            edits.extend(
                offsets.iter().filter(is_usual).map(|across| Edit::TexelOffset([*across, down])),
            );
        }
        let weights: &[Weights] = match filtering {
            Filtering::Nearest | Filtering::MipNearest => &[Weights::Bilinear],
            _ => &[
                Weights::None,
                Weights::Swapped,
                Weights::Transposed,
                Weights::AcrossOnly,
                Weights::DownOnly,
            ],
        };
        edits.extend(weights.iter().copied().map(Edit::Weights));
        let levels =
            [Levels::Fixed(0), Levels::Nearer, Levels::Coarser, Levels::Finer, Levels::Blend];

        let backwards = (filtering == Filtering::Trilinear).then_some(Levels::BackwardsBlend);
        let usual = crate::matcher::hypotheses::usual_texturing(filtering).levels;
        let levels = levels.into_iter().chain(backwards).filter(|levels| *levels != usual);
        edits.extend(levels.map(Edit::Levels));
        if !texturing.needs_pyramid() {
            return;
        }
        let now = texturing.pyramid;
        let pyramids = (Edges::ALL.map(|edges| PyramidOptions { edges, ..now }).into_iter())
            .chain(
                self.has_odd_texture.then_some(PyramidOptions { round_up: !now.round_up, ..now }),
            )
            .chain([PyramidOptions { prefilter: Prefilter::Box, edges: Edges::Drop, ..now }]);
        edits.extend(pyramids.map(Edit::Pyramid));
        if filtering.has_mips() {
            edits.extend((1..self.last_level.min(8)).map(Edit::Coarsest));
            edits.extend([std::f32::consts::LN_2, 0.5, 2.0].map(Edit::LevelScale));
            edits.extend([-4.0, -3.0, 3.0, 4.0].map(|bias| Edit::Bias(None, bias)));
            for &shapes in if self.shapes.len() > 1 { each } else { &each[..1] } {
                edits
                    .extend([-2.0, -1.0, -0.4, 0.4, 1.0, 2.0].map(|bias| Edit::Bias(shapes, bias)));
            }
        }
    }

    /// Many samples where one is asked for, in a picture that is also shifted. Alone, the samples
    /// make a fine texture no less grey than a coarse mip level does.
    pub fn supersampled_shifts(&self) -> impl Iterator<Item = Vec<Edit>> {
        let is_tried = self.case.sampler().is_none()
            && self.case.is_textured()
            && !self.case.filtering.has_mips()
            && self.policy.grades_antialiasing;
        let many = Edit::Sampling(Sampling::new(Pattern::Grid, DEFAULT_SAMPLES));
        let shifts = [[0.0, -1.0], [0.0, 1.0], [-0.5, -0.5], [0.5, 0.5]]
            .into_iter()
            .filter(move |_| is_tried);
        shifts.map(move |by| vec![many.clone(), Edit::Shift(by)])
    }

    /// Edits that help only together.
    pub fn pairs(&self, program: &Program, singles: &[Edit]) -> Vec<Vec<Edit>> {
        let mut pairs = Vec::new();
        let offsets = [0.0, 0.5].map(|by| Edit::TexelOffset([by; 2]));
        // A shift that was fitted first may have taken up an offset of the texels.
        let round_shift = (2.0 * program.shift).round() / 2.0;
        let is_odd = round_shift.distance(program.shift) > 0.05;
        let shift = is_odd.then_some(Edit::Shift(round_shift.into()));
        for edit in singles.iter().chain(&shift) {
            let partners: &[Edit] = match edit {
                Edit::Weights(_) => &offsets,
                Edit::Shift(_) if Some(edit) == shift.as_ref() => &offsets,
                Edit::Quirk(Quirk::UnclampedSpecular) => {
                    &[Edit::Shininess(0.25), Edit::Shininess(0.5)]
                }
                Edit::Normals(None, Normals::Flipped) => &[Edit::Offset(true, 1e-3)],
                _ => &[],
            };
            pairs.extend(partners.iter().map(|partner| vec![partner.clone(), edit.clone()]));
        }
        pairs
    }

    /// The other kernels. Each costs a pyramid, so they are tried only where the usual ones fail.
    pub fn rarer_pyramids(&self, program: &Program) -> Vec<Edit> {
        use Prefilter::*;
        let now = program.texturing.pyramid;
        let others = [RepeatedTriangle, CentreTexel, CornerTexel, CornerTriangle, NarrowTriangle];
        let prefilters = Prefilter::GOOD.into_iter().chain(others);
        prefilters.map(|prefilter| Edit::Pyramid(PyramidOptions { prefilter, ..now })).collect()
    }
}

fn add_mappings(edits: &mut Vec<Edit>, each: &[Shapes], surfaces: &[(ShapeKind, Face)]) {
    let faces =
        surfaces.iter().filter(|(shape, _)| !matches!(shape, ShapeKind::Sphere | ShapeKind::Mesh));
    let faces = faces.map(|&(shape, face)| (Some(shape), Some(face)));
    for (shapes, face) in each.iter().map(|shapes| (*shapes, None)).chain(faces) {
        edits.extend(
            (1..8).map(|bits| Edit::Uv(shapes, face, [4, 2, 1].map(|bit| bits & bit != 0))),
        );
    }
    for &shapes in each {
        edits.extend([0.0, -1.0, 2.0].map(|power| Edit::Repeats(shapes, power)));
        let scales = [[0.5, 0.5], [2.0, 2.0], [0.5, 1.0], [2.0, 1.0], [1.0, 0.5], [1.0, 2.0]];
        edits.extend(scales.map(|scale| Edit::UvScale(shapes, scale)));
        if surfaces
            .iter()
            .any(|&(shape, face)| face == SIDE && shapes.is_none_or(|one| one == shape))
        {
            edits.extend([-0.25, 0.25, 0.5].map(|turn| Edit::Turn(shapes, turn)));
        }
    }
}
