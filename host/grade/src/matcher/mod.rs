//! The comparison renders of one case, and the verdict on an image.

mod candidate;
pub(crate) mod correction;
mod diagnosis;
pub mod hypotheses;
mod noise;
mod probes;
mod ranges;
mod vote;

use std::collections::HashMap;

use aalab_results::Verdict;
use candidate::{Candidate, TOLERANCE};
use correction::ImageCorrection;
use hypotheses::{Hypothesis, Meaning};
use image::RgbImage;
use probes::Probes;
use ranges::{Ranges, count_misses};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use vote::{is_faintly_rather, is_rather};

use crate::model::ModelScene;
use crate::{Case, Cause, Finding, Judgement, evidence};

/// The share of lit probes that a right image may miss: those on a seam, a silhouette or a texel's
/// border, which go either way with the arithmetic.
const MISS_LIMIT: f32 = 0.02;
/// Fewer probes than this cannot tell a mistake from a right answer.
const FEWEST_TELLING: usize = 16;
/// Mistakes in mipmapping show all over a texture, so fewer probes serve for them. Under a
/// random sampler, whose probes are dear, a third as many do.
const MIP_MISTAKE_PROBES: usize = 6144;
/// A square of this side fails the image if most of its probes are off by more than `GROSS_ERROR`.
const PATCH_SIDE: u16 = 32;
const GROSS_ERROR: u8 = 24;
/// How much a miss of a candidate's exact render counts beside a miss of its ranges.
const EXACT_WEIGHT: f32 = 0.1;
/// What a random sampler is taken to miss of an exact render, so that a fixed pattern that fits wins.
const RANDOM_MISSES: f32 = 0.3;
/// An image that misses less of an exact render than this is not searched for a shift.
const SURELY_IN_PLACE: f32 = 0.03;

/// The choices that a rubric may make about what is right.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Policy {
    pub accepts_box_prefilter: bool,
    /// Whether the assignment is about antialiasing. If not, any that is left on costs nothing.
    pub grades_antialiasing: bool,
}

impl Default for Policy {
    fn default() -> Self {
        Self { accepts_box_prefilter: true, grades_antialiasing: true }
    }
}

/// All that is needed to judge any number of images of one case, with no more rendering.
#[derive(Serialize, Deserialize)]
pub struct Matcher {
    case: Case,
    probes: Probes,
    /// Whether each probe sees anything after a bounce.
    is_mirrored: Vec<bool>,
    /// The course's own solution comes first.
    candidates: Vec<Candidate>,
    /// The share of the probes that are not black.
    lit_share: f32,
    /// How the reference image departs from its config, if it does.
    departure: Option<String>,
}

impl Matcher {
    /// Renders the right answers and the likely mistakes.
    pub fn prepare(model: &ModelScene, case: &Case, policy: Policy) -> Self {
        let hypotheses =
            [hypotheses::right(model, case, policy), hypotheses::wrong(model, case, policy)];
        Self::from_hypotheses(model, case, hypotheses.concat())
    }

    /// Only the commonest right answers, to pass an image cheaply. One that this does not pass may
    /// yet be right, and it knows no mistakes.
    pub fn prepare_common(model: &ModelScene, case: &Case, policy: Policy) -> Self {
        let mut hypotheses = hypotheses::right(model, case, policy);
        hypotheses.retain(Hypothesis::is_common);
        Self::from_hypotheses(model, case, hypotheses)
    }

    fn from_hypotheses(model: &ModelScene, case: &Case, hypotheses: Vec<Hypothesis>) -> Self {
        let usual = hypotheses::usual_texturing(case.filtering);
        let probes = Probes::choose(model, case, usual);
        let bounced = probes.bounced_light(model, case, usual);
        let render = |hypothesis: Hypothesis| {
            let is_mistake = !hypothesis.meaning.findings.is_empty();
            let is_dear = hypothesis.sampling.is_random() && hypothesis.sampling == case.sampling;
            let count = if is_mistake && hypothesis.texturings[0].needs_pyramid() {
                MIP_MISTAKE_PROBES / if is_dear { 3 } else { 1 }
            } else {
                usize::MAX
            };
            Candidate::render(
                model,
                case,
                hypothesis,
                &probes.pixels[..count.min(probes.pixels.len())],
                &bounced,
            )
        };
        // Hypotheses that share pyramids go together, so that only a few pyramids are in memory.
        let mut groups: HashMap<_, Vec<_>> = HashMap::new();
        for (index, hypothesis) in hypotheses.into_iter().enumerate() {
            let key = (hypothesis.texturings[0].pyramid, hypothesis.texturings.len());
            groups.entry(key).or_default().push((index, hypothesis));
        }
        let mut rendered = Vec::new();
        for group in groups.into_values() {
            let group = group.into_par_iter().with_max_len(1);
            rendered.par_extend(group.map(|(index, hypothesis)| (index, render(hypothesis))));
            model.forget_pyramids();
        }
        rendered.sort_by_key(|(index, _)| *index);
        let candidates: Vec<_> = rendered.into_iter().map(|(_, candidate)| candidate).collect();
        let usual = &candidates[0].ranges;
        let lit = count_misses(&usual.gaps(&Ranges::from_fn(usual.len(), |_, _| [0, 0])));
        let lit_share = (lit as f32 / usual.len().max(1) as f32).max(0.05);
        let is_mirrored = bounced.iter().map(|light| *light != [[0.0; 3]; 2]).collect();
        Self { case: *case, probes, is_mirrored, candidates, lit_share, departure: None }
    }

    /// Makes the staff's image right, and images like it, even where it contradicts its config.
    pub fn admit(mut self, reference: &RgbImage) -> Self {
        let observed = ImageCorrection::Plain.read(reference, &self.probes.pixels);
        if self.right_answer(&observed).is_some() {
            return self;
        }
        let note = "matches the reference, which departs from its config".to_owned();
        let mut departure = "it matches no render of its config".to_owned();
        if let Some(Fit { candidate: mistake, .. }) = self.exact_mistake(&observed) {
            let findings = mistake.meaning.findings.clone();
            departure =
                findings.iter().map(|finding| &*finding.message).collect::<Vec<_>>().join("; ");
            for candidate in self
                .candidates
                .iter_mut()
                .filter(|candidate| candidate.meaning.findings == findings)
            {
                candidate.meaning = Meaning { note: note.clone(), ..Meaning::default() };
            }
        }
        if self.right_answer(&observed).is_none() {
            // If only its noise is odd, then to allow for noise would let any sampler through.
            let is_odd_noise =
                self.case.sampling.is_random() && self.closest_right(&observed).1 <= MISS_LIMIT;
            let usual = &self.candidates[0].ranges;
            let ranges = Ranges::from_fn(observed.len(), |probe, channel| {
                let ([value, _], [low, high]) =
                    (observed.get(probe, channel), usual.get(probe, channel));
                let reach = if is_odd_noise {
                    1
                } else {
                    (high - low).saturating_sub(TOLERANCE).max(TOLERANCE)
                };
                [value.saturating_sub(reach), value.saturating_add(reach)]
            });
            let meaning = Meaning { note, ..Meaning::default() };
            let exact = Some(Ranges::from_fn(observed.len(), |probe, channel| {
                let [value, _] = observed.get(probe, channel);
                [value.saturating_sub(TOLERANCE), value.saturating_add(TOLERANCE)]
            }));
            self.candidates.push(Candidate {
                meaning,
                ranges,
                exact,
                noise: None,
                is_random: false,
            });
        }
        self.departure = Some(departure);
        self
    }

    /// How the image given to [`Self::admit`] departs from its config, if it does.
    pub fn departure(&self) -> Option<&str> {
        self.departure.as_deref()
    }

    /// The verdict on `image`. `reference` serves only for the picture of a fault.
    pub fn judge(&self, image: &RgbImage, reference: &RgbImage) -> Judgement {
        if image.dimensions() != self.case.size() {
            return Judgement::fail(wrong_size(image.dimensions(), self.case.size()));
        }
        let observed = ImageCorrection::Plain.read(image, &self.probes.pixels);
        if is_flat(image) && !is_flat(reference) {
            return Judgement::fail(Finding::new(Cause::Blank, "the image is all one colour"));
        }
        let right = self.right_answer(&observed);
        let hidden_shift = right.and_then(|right| self.hidden_shift(image, &observed, right));
        if let Some(right) = right.filter(|_| hidden_shift.is_none()) {
            let is_untested = right.is_random && right.noise.is_none();
            return Judgement::pass(if is_untested {
                "there is too little noise here to tell this sampler from a grid"
            } else {
                &right.meaning.note
            });
        }
        let (findings, note) = self.diagnose(image, &observed, hidden_shift);
        let (closest, misses) = self.closest_right(&observed);
        let exact = closest.exact.as_ref().filter(|_| misses <= MISS_LIMIT);
        let gaps = observed.gaps(exact.unwrap_or(&closest.ranges));
        let evidence = Some(evidence::picture(image, reference, &self.probes.pixels, &gaps));
        Judgement { verdict: Verdict::Fail, findings, evidence, ..Judgement::pass(note) }
    }

    pub fn passes(&self, image: &RgbImage) -> bool {
        self.right_answer(&ImageCorrection::Plain.read(image, &self.probes.pixels)).is_some()
    }

    /// Whether `image` is so near a right answer that no mistake could account for it better.
    pub fn is_beyond_doubt(&self, image: &RgbImage) -> bool {
        let observed = ImageCorrection::Plain.read(image, &self.probes.pixels);
        let right = self.right_answer(&observed);
        right.is_some_and(|right| right.is_random || self.exact_misses(&observed, right) <= 0.005)
    }

    /// The nearest of the right candidates that `observed` is.
    fn right_answer(&self, observed: &Ranges) -> Option<&Candidate> {
        let mut rights: Vec<_> = (self.candidates.iter().filter(|candidate| candidate.is_right()))
            .map(|right| (right, observed.gaps(&right.ranges)))
            .filter(|(_, gaps)| self.miss_share(gaps) <= MISS_LIMIT)
            .collect();
        // Where two fit alike, the earlier is the likelier, and needs no note.
        rights.sort_by_cached_key(|(right, _)| {
            (right.meaning.is_broad, (20.0 * self.exact_misses(observed, right)) as u32)
        });
        let holds = |(right, gaps): &(&Candidate, Vec<u8>)| {
            right.noise.as_ref().is_none_or(|noise| noise.distance(observed) <= 1.0)
                && !self.has_wrong_patch(gaps)
                && !self.sharp_mistakes().any(|mistake| is_rather(observed, mistake, right))
                && !self.is_plainly_another_filter(observed, right)
        };
        rights.into_iter().find(holds).map(|(right, _)| right)
    }

    /// A blend of two levels can lie as near to one level as a right image does, and both lie
    /// within the span of the good prefilters.
    fn is_plainly_another_filter(&self, observed: &Ranges, fits: &Candidate) -> bool {
        let right = self.closest_sharp_right(observed);
        let misses = self.exact_misses(observed, right);
        self.sharp_mistakes().filter(|mistake| mistake.is_another_filter()).any(|mistake| {
            let left = self.exact_misses(observed, mistake);
            left < misses && is_faintly_rather(observed, mistake, right, &self.is_mirrored)
                || fits.meaning.is_broad
                    && left < 0.5 * misses
                    && is_rather(observed, mistake, right)
        })
    }

    /// A shift of an image that `right` would pass. Reflections have ranges wide enough to hide one.
    fn hidden_shift(
        &self,
        image: &RgbImage,
        observed: &Ranges,
        right: &Candidate,
    ) -> Option<ImageCorrection> {
        if right.is_random || self.exact_misses(observed, right) <= SURELY_IN_PLACE {
            return None;
        }
        let least_misses = |observed: &Ranges| {
            let rights = self.candidates.iter().filter(|candidate| candidate.is_right());
            rights.map(|right| self.exact_misses(observed, right)).fold(f32::MAX, f32::min)
        };
        let shift = *ImageCorrection::shifts(image, &self.probes.pixels, self.usual()).first()?;
        (least_misses(&shift.read(image, &self.probes.pixels)) < 0.5 * least_misses(observed))
            .then_some(shift)
    }

    /// The values of the course's own solution, as closely as they are known.
    fn usual(&self) -> &Ranges {
        self.candidates[0].exact.as_ref().unwrap_or(&self.candidates[0].ranges)
    }

    fn exact_misses(&self, observed: &Ranges, candidate: &Candidate) -> f32 {
        let exact = candidate.exact.as_ref();
        exact.map_or(RANDOM_MISSES, |exact| self.miss_share(&observed.gaps(exact)))
    }

    /// The one of `candidates` that `observed` is nearest to.
    fn closest<'a>(
        &self,
        observed: &Ranges,
        candidates: impl Iterator<Item = &'a Candidate>,
    ) -> Fit<'a> {
        let fit = |candidate| self.fit(observed, candidate);
        candidates.map(fit).min_by(Fit::by_cost).expect("every case has a right answer")
    }

    fn fit<'a>(&self, observed: &Ranges, candidate: &'a Candidate) -> Fit<'a> {
        let misses = self.miss_share(&observed.gaps(&candidate.ranges));
        Fit {
            candidate,
            misses,
            cost: misses + EXACT_WEIGHT * self.exact_misses(observed, candidate),
        }
    }

    /// The right candidate that `observed` is nearest to, and the share of its ranges that it misses.
    fn closest_right(&self, observed: &Ranges) -> (&Candidate, f32) {
        let fit = self.closest(observed, self.candidates.iter().filter(|one| one.is_right()));
        (fit.candidate, fit.misses)
    }

    fn closest_sharp_right(&self, observed: &Ranges) -> &Candidate {
        let sharp = self.candidates.iter().filter(|one| one.is_right() && !one.meaning.is_broad);
        self.closest(observed, sharp).candidate
    }

    fn sharp_mistakes(&self) -> impl Iterator<Item = &Candidate> {
        self.candidates
            .iter()
            .filter(|candidate| !candidate.is_right() && !candidate.meaning.is_broad)
    }

    /// Misses as a share of the lit probes, since a black background is no evidence.
    fn miss_share(&self, gaps: &[u8]) -> f32 {
        count_misses(gaps) as f32 / (self.lit_share * gaps.len().max(1) as f32)
    }

    fn has_wrong_patch(&self, gaps: &[u8]) -> bool {
        let columns = self.case.settings.width.div_ceil(PATCH_SIDE.into()) as usize;
        let rows = self.case.settings.height.div_ceil(PATCH_SIDE.into()) as usize;
        let mut patches = vec![(0, 0); columns * rows];
        for (&[x, y], &gap) in self.probes.pixels.iter().zip(gaps) {
            let (probes, wrong) =
                &mut patches[usize::from(y / PATCH_SIDE) * columns + usize::from(x / PATCH_SIDE)];
            *probes += 1;
            *wrong += u32::from(gap > GROSS_ERROR);
        }
        patches.iter().any(|&(probes, wrong)| wrong >= 8 && 2 * wrong > probes)
    }
}

/// How well a candidate accounts for an image.
#[derive(Clone, Copy)]
struct Fit<'a> {
    candidate: &'a Candidate,
    /// The share of its ranges that the image misses.
    misses: f32,
    /// Less is better.
    cost: f32,
}

impl Fit<'_> {
    fn by_cost(&self, other: &Self) -> std::cmp::Ordering {
        self.cost.total_cmp(&other.cost)
    }
}

pub(crate) fn wrong_size(found: (u32, u32), wanted: (u32, u32)) -> Finding {
    Finding::new(
        Cause::Size,
        format!("the image is {}x{}, not {}x{}", found.0, found.1, wanted.0, wanted.1),
    )
}

pub(crate) fn is_flat(image: &RgbImage) -> bool {
    let first = image[(0, 0)].0;
    image
        .pixels()
        .all(|pixel| pixel.0.iter().zip(first).all(|(value, first)| value.abs_diff(first) <= 1))
}
