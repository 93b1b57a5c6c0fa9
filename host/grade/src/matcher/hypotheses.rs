//! The right ways to render a case, and the likely wrong ones.

use serde::{Deserialize, Serialize};

use super::Policy;
use crate::case::Filtering;
use crate::model::{
    Edges, Levels, Measure, ModelScene, Pattern, Prefilter, PyramidOptions, Sampling, Texturing,
    Weights,
};
use crate::{Case, Cause, Finding, Technique};

/// What it means for an image to match a hypothesis.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Meaning {
    /// Empty for a right one.
    pub findings: Vec<Finding>,
    pub note: String,
    /// It spans a whole family of solutions, so it is named only when nothing sharper fits.
    pub is_broad: bool,
    /// How much too coarse its mip level is, if that is its only fault.
    pub level_bias: Option<f32>,
}

/// One solution. Where it has several texturings, anything between them matches.
#[derive(Clone)]
pub struct Hypothesis {
    pub sampling: Sampling,
    pub texturings: Vec<Texturing>,
    pub meaning: Meaning,
}

impl Hypothesis {
    pub fn is_common(&self) -> bool {
        let is_common = |texturing: &Texturing| {
            COMMON_PYRAMIDS.contains(&texturing.pyramid)
                && texturing.measure == Measure::LongerDerivative
        };
        self.texturings.iter().all(is_common)
    }
}

/// The texturing of the course's own solution.
pub fn usual_texturing(filtering: Filtering) -> Texturing {
    match filtering {
        Filtering::Untextured | Filtering::Nearest => Texturing::NEAREST,
        Filtering::MipNearest => Texturing { levels: Levels::Coarser, ..Texturing::NEAREST },
        Filtering::Bilinear => Texturing::BILINEAR,
        Filtering::MipBilinear => Texturing { levels: Levels::Coarser, ..Texturing::BILINEAR },
        Filtering::Trilinear => Texturing { levels: Levels::Blend, ..Texturing::BILINEAR },
    }
}

/// The texturings that differ in how they read a pyramid, and are all right.
pub fn right_lookups(filtering: Filtering) -> Vec<Texturing> {
    let usual = usual_texturing(filtering);
    let with_levels = |levels| Texturing { levels, ..usual };
    match filtering {
        Filtering::Untextured | Filtering::Nearest => vec![usual],
        Filtering::MipNearest => {
            [Levels::Coarser, Levels::Nearer, Levels::Fixed(0)].map(with_levels).into()
        }
        Filtering::Bilinear | Filtering::Trilinear => usual.with_either_offset().into(),
        Filtering::MipBilinear => {
            [usual, with_levels(Levels::Nearer)].map(Texturing::with_either_offset).concat()
        }
    }
}

/// The right hypotheses, the course's own first.
pub fn right(model: &ModelScene, case: &Case, policy: Policy) -> Vec<Hypothesis> {
    let mut list = List { case, hypotheses: Vec::new() };
    let lookups = right_lookups(case.filtering);
    if !case.filtering.has_mips() {
        lookups.iter().for_each(|lookup| _ = list.add(*lookup, []));
    } else {
        let is_odd = |size: u32| !size.is_power_of_two();
        let has_odd_sizes =
            model.images.iter().any(|image| is_odd(image.width) || is_odd(image.height));
        for round_up in [false, true].into_iter().filter(|round_up| has_odd_sizes || !round_up) {
            list.add_pyramids(&lookups, round_up, policy);
        }
    }
    // A course lets any count round up to a square.
    let square = Sampling { count: case.sampling.side().pow(2), ..case.sampling };
    if square != case.sampling {
        let rounded = list
            .hypotheses
            .clone()
            .into_iter()
            .map(|hypothesis| Hypothesis { sampling: square, ..hypothesis });
        list.hypotheses.extend(rounded);
    }
    list.hypotheses
}

/// The likely mistakes, single ones first.
pub fn wrong(model: &ModelScene, case: &Case, policy: Policy) -> Vec<Hypothesis> {
    let mut list = List { case, hypotheses: Vec::new() };
    match case.filtering {
        Filtering::Untextured | Filtering::MipNearest => {}
        Filtering::Nearest => {
            let finding = Finding::new(
                Cause::WrongFilter,
                "bilinear filtering where the config asks for nearest",
            );
            for texturing in Texturing::BILINEAR.with_either_offset() {
                list.add(texturing, [finding.clone()]);
            }
        }
        Filtering::Bilinear => list.add_bilinear_mistakes(),
        Filtering::MipBilinear | Filtering::Trilinear => {
            list.add_mip_filter_mistakes();
            list.add_level_mistakes(model);
            list.add_downsampling_mistakes(policy);
        }
    }
    for (sampling, finding) in wrong_samplings(case) {
        for texturing in common_texturings(case.filtering) {
            list.add(texturing, [finding.clone()]).sampling = sampling;
            // Rays that all go through the centre still have the footprints of many.
            if case.filtering.has_mips() && sampling == Sampling::CENTRE {
                let bias = -0.5 * (case.sampling.count as f32).log2();
                list.add(Texturing { bias, ..texturing }, [finding.clone()]).sampling = sampling;
            }
        }
        if case.filtering == Filtering::Bilinear && !sampling.is_random() {
            list.add(Texturing::NEAREST, [finding, no_interpolation()]).sampling = sampling;
        }
    }
    list.hypotheses
}

/// The pyramids that most solutions have, with which each mistake is tried.
const COMMON_PYRAMIDS: [PyramidOptions; 3] = [
    PyramidOptions::new(Prefilter::Triangle, Edges::Drop),
    PyramidOptions::new(Prefilter::Triangle, Edges::Wrap),
    PyramidOptions::new(Prefilter::Box, Edges::Drop),
];

fn with_common_pyramids(lookups: &[Texturing]) -> Vec<Texturing> {
    let with = |pyramid| lookups.iter().map(move |lookup| Texturing { pyramid, ..*lookup });
    COMMON_PYRAMIDS.into_iter().flat_map(with).collect()
}

fn common_texturings(filtering: Filtering) -> Vec<Texturing> {
    let lookups = right_lookups(filtering);
    if filtering.has_mips() { with_common_pyramids(&lookups) } else { lookups }
}

pub fn no_interpolation() -> Finding {
    Finding::new(Cause::WrongFilter, "the nearest texel is taken, with no bilinear interpolation")
        .blaming([Technique::Bilinear])
}

pub fn box_prefilter() -> Finding {
    Finding::new(
        Cause::Downsampling,
        "the mip levels are box-filtered, and the rubric asks for a triangle or better",
    )
    .blaming([Technique::Downsampling])
}

pub(crate) fn wrong_sampling(case: &Case, sampling: Sampling) -> Finding {
    let asked = case.sampling;
    let message = format!(
        "looks like {}, where the config asks for {}",
        sampling.describe(),
        asked.describe()
    );
    let finding = match sampling.count {
        1 if asked.count > 1 => {
            Finding::new(Cause::NoAntialiasing, format!("no antialiasing: {message}"))
        }
        _ if asked == Sampling::CENTRE => {
            let message =
                format!("supersampling is on although the config switches it off: {message}");
            Finding::new(Cause::WrongSampler, message).also(Cause::SampleCount)
        }
        _ if sampling.pattern == asked.pattern => {
            Finding::new(Cause::WrongSampler, message).also(Cause::SampleCount)
        }
        _ => Finding::new(Cause::WrongSampler, message),
    };
    finding.blaming(case.sampler())
}

pub(crate) fn wrong_weights(weights: Weights) -> Finding {
    let message = match weights {
        Weights::Transposed => "the bilinear weights across and down are exchanged",
        Weights::AcrossOnly => "texels are interpolated across, but not down",
        Weights::DownOnly => "texels are interpolated down, but not across",
        _ => "each texel gets the bilinear weight of its neighbour",
    };
    Finding::new(Cause::WrongFilter, message).blaming([Technique::Bilinear])
}

pub(crate) fn wrong_prefilter(prefilter: Prefilter) -> Finding {
    let message = match prefilter {
        Prefilter::Box => return box_prefilter(),
        Prefilter::NarrowTriangle => "the downsampling filter does not widen with the scale",
        Prefilter::CornerTriangle => {
            "the downsampling filter is off centre, so coarser levels drift"
        }
        _ => "the mip levels pick single texels, with no prefilter",
    };
    Finding::new(Cause::Downsampling, message).blaming([Technique::Downsampling])
}

fn wrong_samplings(case: &Case) -> Vec<(Sampling, Finding)> {
    let asked = case.sampling;
    let mut mistakes = Vec::new();
    let mut add = |pattern, count| {
        let sampling = Sampling::new(pattern, count);
        let is_right = sampling == asked
            || (sampling.count == 1
                && asked.count == 1
                && sampling.is_random()
                && asked.is_random());
        if is_right || mistakes.iter().any(|(known, _)| *known == sampling) {
            return;
        }
        mistakes.push((sampling, wrong_sampling(case, sampling)));
    };
    add(Pattern::Grid, 1);
    // Jitter is tried under plain filters only, since its statistics are dear.
    if asked.count > 1 || !case.filtering.has_mips() {
        add(Pattern::Stratified, 1);
    }
    if asked.count > 1 {
        [Pattern::Grid, Pattern::Stratified, Pattern::Random]
            .into_iter()
            .for_each(|pattern| add(pattern, asked.count));
    }
    if asked.count > 4 {
        add(asked.pattern, asked.count / 4);
    }
    if asked == Sampling::CENTRE || asked.count <= 9 && !case.filtering.has_mips() {
        add(asked.pattern, (asked.count * asked.count).max(4));
    }
    if asked.count > 1 && !asked.is_random() {
        let step = 0.5 / asked.side() as f32;
        let finding = Finding::new(
            Cause::WrongSampler,
            "the samples lie at the corners of the grid's cells, not at their centres",
        );
        for shift in [[-step, -step], [-step, step], [step, step]] {
            mistakes.push((
                asked.shifted(shift),
                finding.clone().also(Cause::Shift).blaming(case.sampler()),
            ));
        }
    }
    // With the whole-pixel shifts that are tried on every image, these reach every half pixel.
    let axes = if asked.is_random() { 1 } else { 3 };
    for shift in [[-0.5, -0.5], [-0.5, 0.0], [0.0, -0.5]].into_iter().take(axes) {
        let message = "half a pixel off, as when rays aim at a pixel's corner and not its centre";
        mistakes.push((asked.shifted(shift), Finding::new(Cause::Shift, message)));
    }
    mistakes
}

struct List<'a> {
    case: &'a Case,
    hypotheses: Vec<Hypothesis>,
}

impl List<'_> {
    fn add(
        &mut self,
        texturing: Texturing,
        findings: impl IntoIterator<Item = Finding>,
    ) -> &mut Hypothesis {
        let meaning = Meaning { findings: findings.into_iter().collect(), ..Meaning::default() };
        self.hypotheses.push_mut(Hypothesis {
            sampling: self.case.sampling,
            texturings: vec![texturing],
            meaning,
        })
    }

    fn add_broad(&mut self, texturings: Vec<Texturing>, finding: Finding) {
        let hypothesis = self.add(texturings[0], [finding]);
        hypothesis.texturings = texturings;
        hypothesis.meaning.is_broad = true;
    }

    fn add_pyramids(&mut self, lookups: &[Texturing], round_up: bool, policy: Policy) {
        let with = |lookup: &Texturing, prefilter, edges| Texturing {
            pyramid: PyramidOptions { prefilter, edges, round_up },
            ..*lookup
        };
        let each = || {
            Edges::ALL
                .into_iter()
                .flat_map(|edges| lookups.iter().map(move |lookup| (lookup, edges)))
        };
        for measure in [Measure::LongerDerivative, Measure::MajorAxis] {
            for (lookup, edges) in each() {
                self.add(Texturing { measure, ..with(lookup, Prefilter::Triangle, edges) }, []);
            }
        }
        for lookup in lookups.iter().filter(|_| policy.accepts_box_prefilter) {
            self.add(with(lookup, Prefilter::Box, Edges::Drop), []).meaning.note =
                "the mip levels are box-filtered".to_owned();
        }
        for (lookup, edges) in each() {
            let hypothesis = self.add(*lookup, []);
            hypothesis.texturings =
                Prefilter::GOOD.map(|prefilter| with(lookup, prefilter, edges)).into();
            hypothesis.meaning.is_broad = true;
            hypothesis.meaning.note =
                "the mip levels come from another kernel than the triangle".to_owned();
        }
    }

    fn add_bilinear_mistakes(&mut self) {
        self.add(Texturing::NEAREST, [no_interpolation()]);
        self.add(Texturing { offset: [-0.5; 2], ..Texturing::NEAREST }, [no_interpolation()]);
        if self.case.sampling.is_random() {
            return;
        }
        for weights in
            [Weights::Swapped, Weights::Transposed, Weights::AcrossOnly, Weights::DownOnly]
        {
            let finding = wrong_weights(weights);
            for texturing in (Texturing { weights, ..Texturing::BILINEAR }).with_either_offset() {
                self.add(texturing, [finding.clone()]);
            }
        }
        let finding =
            Finding::new(Cause::WrongFilter, "mipmapping where the config has it switched off");
        for levels in [Levels::Blend, Levels::Coarser, Levels::Nearer] {
            for texturing in with_common_pyramids(
                &Texturing { levels, ..Texturing::BILINEAR }.with_either_offset(),
            ) {
                self.add(texturing, [finding.clone()]);
            }
        }
        let around = [-1.0, 0.0, 1.0]
            .map(|y| [-1.0, 0.0, 1.0].map(|x| Texturing { offset: [x, y], ..Texturing::NEAREST }));
        let message = "each pixel mixes texels from the right place, but not with bilinear weights";
        self.add_broad(
            around.concat(),
            Finding::new(Cause::WrongFilter, message).blaming([Technique::Bilinear]),
        );
    }

    fn add_mip_filter_mistakes(&mut self) {
        let filtering = self.case.filtering;
        let no_mips = Finding::no_mipmapping(filtering.techniques());
        for texturing in Texturing::BILINEAR.with_either_offset() {
            self.add(texturing, [no_mips.clone()]);
        }
        self.add(Texturing::NEAREST, [no_mips, no_interpolation()]);
        for texturing in
            common_texturings(filtering).into_iter().filter(|texturing| texturing.offset[0] == 0.0)
        {
            self.add(Texturing { weights: Weights::None, ..texturing }, [no_interpolation()]);
        }
        let wrong_filter = |message| Finding::new(Cause::WrongFilter, message);
        for usual in common_texturings(Filtering::Trilinear) {
            let with = |levels, bias| Texturing { levels, bias, ..usual };
            if filtering == Filtering::MipBilinear {
                self.add(
                    usual,
                    [wrong_filter("two mip levels are blended, where the config asks for one")],
                );
                continue;
            }
            let in_blend = |message| wrong_filter(message).blaming([Technique::Trilinear]);
            for bias in [0.0, -0.5, -1.0] {
                self.add(
                    with(Levels::Coarser, bias),
                    [in_blend("one mip level is used, where trilinear filtering blends two")],
                );
            }
            self.add(
                with(Levels::BackwardsBlend, 0.0),
                [in_blend("the weights of the two mip levels are swapped").also(Cause::MipLevel)],
            );
            let both = vec![with(Levels::Coarser, -1.0), with(Levels::Coarser, 0.0)];
            self.add_broad(
                both,
                in_blend("the right two mip levels are blended with the wrong weights")
                    .also(Cause::MipLevel),
            );
        }
    }

    fn add_level_mistakes(&mut self, model: &ModelScene) {
        let usual = usual_texturing(self.case.filtering);
        let is_blended = usual.levels == Levels::Blend;
        let lookups = if self.case.sampling.is_random() {
            usual.with_either_offset().into()
        } else {
            with_common_pyramids(&usual.with_either_offset())
        };
        for half_levels in (1..=8).flat_map(|steps| [steps, -steps]) {
            let bias = half_levels as f32 / 2.0;
            // Half a level below the coarser of two levels is the nearer one, which is right.
            let amount = match bias {
                _ if is_blended => bias,
                0.0.. => bias.ceil(),
                _ => (bias + 0.5).floor(),
            };
            for lookup in lookups.iter().filter(|_| amount != 0.0) {
                self.add(Texturing { bias, ..*lookup }, [Finding::level_bias(amount)])
                    .meaning
                    .level_bias = Some(amount);
            }
        }
        let sides = model.images.iter().map(|image| image.width.max(image.height));
        for coarsest in 1..sides.max().map_or(0, u32::ilog2).min(8) {
            for lookup in common_texturings(self.case.filtering) {
                self.add(Texturing { coarsest, ..lookup }, [Finding::short_chain(coarsest)]);
            }
        }
    }

    fn add_downsampling_mistakes(&mut self, policy: Policy) {
        use Prefilter::{Box, CentreTexel, CornerTexel, CornerTriangle, NarrowTriangle};
        let refused = (!policy.accepts_box_prefilter).then_some(Box);
        for prefilter in
            [CentreTexel, CornerTexel, NarrowTriangle, CornerTriangle].into_iter().chain(refused)
        {
            let finding = wrong_prefilter(prefilter);
            for lookup in right_lookups(self.case.filtering) {
                self.add(
                    Texturing { pyramid: PyramidOptions::new(prefilter, Edges::Drop), ..lookup },
                    [finding.clone()],
                );
            }
        }
    }
}
