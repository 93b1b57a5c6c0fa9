//! Names the fault of an image that is not right.

use std::collections::HashMap;

use aalab_render::ShapeKind;
use image::RgbImage;

use super::candidate::Candidate;
use super::correction::ImageCorrection;
use super::hypotheses::Meaning;
use super::ranges::Ranges;
use super::vote::{is_faintly_rather, is_rather};
use super::{Fit, MISS_LIMIT, Matcher};
use crate::{Cause, Finding};

/// The probes on which each correction is tried before it is read in full.
const SCREENING_PROBES: usize = 1024;
const VIEWS_READ_IN_FULL: usize = 6;
/// A partial explanation is named if it leaves at most this share of the misses.
const LEFT_UNEXPLAINED: f32 = 0.3;
/// Added to an explanation's share of misses for each fault in it, so that the simpler one wins.
const COST_OF_A_FAULT: f32 = 0.004;
/// The image is cut into this many parts each way to look for a mip level that errs by place.
const REGIONS: u32 = 8;

const EXACT: &str = "otherwise matches";
const PARTIAL: &str = "that explains most of the difference";

impl Matcher {
    /// The findings, likeliest first, and how well they account for the image. `shift` is one that
    /// the image is known to have.
    pub(super) fn diagnose(
        &self,
        image: &RgbImage,
        plain: &Ranges,
        shift: Option<ImageCorrection>,
    ) -> (Vec<Finding>, &'static str) {
        let corrections = match shift {
            Some(correction) => vec![(correction, correction.read(image, &self.probes.pixels))],
            None => self.promising_views(image, plain),
        };
        let exact = corrections.iter().filter_map(|(correction, observed)| {
            let Fit { candidate, cost, .. } = match self.right_answer(observed) {
                Some(right) => self.fit(observed, right),
                None => self.exact_mistake(observed)?,
            };
            let findings = combine(*correction, &candidate.meaning.findings);
            let cost = cost + COST_OF_A_FAULT * findings.len() as f32;
            Some((
                findings,
                cost,
                candidate.meaning.level_bias.is_some() && *correction == ImageCorrection::Plain,
            ))
        });
        if let Some((findings, _, is_level_alone)) = exact.min_by(|a, b| a.1.total_cmp(&b.1)) {
            // The wording for each shape is the more useful, where it can be had.
            let by_shape = if is_level_alone { self.level_by_region(plain) } else { None };
            return (by_shape.map_or(findings, |finding| vec![finding]), EXACT);
        }
        if let Some(finding) = shift.and_then(ImageCorrection::finding) {
            return (vec![finding], PARTIAL);
        }

        // A slip over the whole image is named if undoing it helps a lot, whatever else is wrong.
        let least_misses = |observed: &Ranges| self.closest_sharp(observed).misses;
        let undone = (corrections.iter().skip(1))
            .map(|(correction, observed)| (correction, observed, least_misses(observed)))
            .min_by(|a, b| a.2.total_cmp(&b.2))
            .filter(|(.., misses)| *misses < 0.5 * least_misses(plain) && *misses < 0.3);
        let (correction, observed) = undone
            .map_or((ImageCorrection::Plain, plain), |(correction, observed, _)| {
                (*correction, observed)
            });
        match self.partial_findings(observed) {
            Some(findings) => (combine(correction, &findings), PARTIAL),
            None => {
                let percent = (100.0 * self.closest_right(observed).1).min(100.0);
                let message = format!(
                    "{percent:.1}% of the judged pixels are wrong in a way that matches no known mistake"
                );
                (combine(correction, &[Finding::new(Cause::Unknown, message)]), "")
            }
        }
    }

    /// The plain correction, then the few slips whose undoing brings the image nearest to a candidate.
    fn promising_views(&self, image: &RgbImage, plain: &Ranges) -> Vec<(ImageCorrection, Ranges)> {
        let pixels = &self.probes.pixels;
        let screen = |correction: ImageCorrection| {
            let observed = correction.read(image, &pixels[..SCREENING_PROBES.min(pixels.len())]);
            (correction, self.closest_sharp(&observed).cost)
        };
        let shifts = ImageCorrection::shifts(image, pixels, self.usual());
        let mut slips: Vec<_> = shifts
            .into_iter()
            .chain(ImageCorrection::slips(plain, self.usual()))
            .map(screen)
            .collect();
        slips.sort_by(|a, b| a.1.total_cmp(&b.1));
        let best = slips
            .into_iter()
            .take(VIEWS_READ_IN_FULL)
            .map(|(correction, _)| (correction, correction.read(image, pixels)));
        std::iter::once((ImageCorrection::Plain, plain.clone())).chain(best).collect()
    }

    /// The candidate that `observed` misses least, but for those so loose that many images fit.
    fn closest_sharp(&self, observed: &Ranges) -> Fit<'_> {
        let is_sharp = |candidate: &&Candidate| {
            candidate.is_right() || !(candidate.is_random || candidate.meaning.is_broad)
        };
        self.closest(observed, self.candidates.iter().filter(is_sharp))
    }

    /// The mistake that `observed` is.
    pub(super) fn exact_mistake(&self, observed: &Ranges) -> Option<Fit<'_>> {
        let right = self.closest_sharp_right(observed);
        let right_gaps = observed.gaps(&right.ranges);
        let fits = self.sharp_mistakes().filter_map(|mistake| {
            let gaps = observed.gaps(&mistake.ranges);
            let misses = self.miss_share(&gaps);
            if misses > MISS_LIMIT {
                return None;
            }
            let distance = match &mistake.noise {
                Some(noise) => noise.distance(observed),
                None if mistake.is_random => return None,
                // Within a random sampler's ranges, only a close match speaks for a fixed pattern.
                None if right.is_random => f32::from(misses > 0.25 * MISS_LIMIT) * 0.99,
                None if misses < 0.7 * self.miss_share(&right_gaps[..gaps.len()]) => 0.0,
                None if is_rather(observed, mistake, right) => 0.0,
                None if mistake.is_another_filter()
                    && is_faintly_rather(observed, mistake, right, &self.is_mirrored) =>
                {
                    0.0
                }
                // A mistake that does not show in this case explains nothing.
                None => return None,
            };
            if distance > 1.0 || self.has_wrong_patch(&gaps) {
                return None;
            }
            let fit = self.fit(observed, mistake);
            // Under noise, a level that is far too fine fits an image with no mipmapping as well.
            let is_vague = mistake.is_random && mistake.meaning.level_bias.is_some();
            Some(Fit {
                cost: fit.cost + MISS_LIMIT * (distance + 0.5 * f32::from(is_vague)),
                ..fit
            })
        });
        let with_faults =
            |fit: &Fit| fit.cost + COST_OF_A_FAULT * fit.candidate.meaning.findings.len() as f32;
        fits.min_by(|a, b| with_faults(a).total_cmp(&with_faults(b)))
    }

    /// A family of mistakes that holds `observed`, or a mistake that comes near it.
    fn partial_findings(&self, observed: &Ranges) -> Option<Vec<Finding>> {
        let (right, misses) = self.closest_right(observed);
        let share = |candidate: &Candidate| self.miss_share(&observed.gaps(&candidate.ranges));
        let Fit { candidate: nearest, misses: left, .. } = self.closest_sharp(observed);
        let near =
            (left <= LEFT_UNEXPLAINED * misses && !nearest.is_right()).then_some(&nearest.meaning);
        let is_level = |meaning: &Meaning| meaning.findings[0].causes[0] == Cause::MipLevel;
        if let Some(meaning) = near.filter(|meaning| !is_level(meaning) && !right.is_random) {
            return Some(meaning.findings.clone());
        }
        if let Some(finding) = self.level_by_region(observed) {
            return Some(vec![finding]);
        }
        let holds =
            |candidate: &&Candidate| share(candidate) <= MISS_LIMIT.min(LEFT_UNEXPLAINED * misses);
        let is_broad = |one: &&Candidate| one.meaning.is_broad && !one.is_right();
        if let Some(broad) = self.candidates.iter().filter(is_broad).find(holds) {
            return Some(broad.meaning.findings.clone());
        }
        // One jittered ray can give whatever lies within a pixel, and so can any sampler.
        let Some(sampler) = self.case.sampler() else {
            return near.map(|meaning| meaning.findings.clone());
        };
        let least = self
            .candidates
            .iter()
            .filter(|candidate| candidate.is_random)
            .map(share)
            .fold(misses, f32::min);
        let complaint = match &right.noise {
            Some(noise) if least <= MISS_LIMIT && noise.distance(observed) > 1.0 => {
                noise.complaint(observed)
            }
            None if least <= MISS_LIMIT.min(LEFT_UNEXPLAINED * misses) => {
                "the colours are right, but edges are not covered in the right shares"
            }
            _ => return near.map(|meaning| meaning.findings.clone()),
        };
        let message = format!("does not look like {}: {complaint}", self.case.sampling.describe());
        Some(vec![Finding::new(Cause::WrongSampler, message).blaming([sampler])])
    }

    /// Explains `observed` by a mip level that errs by its own amount on each shape in each region.
    fn level_by_region(&self, observed: &Ranges) -> Option<Finding> {
        let biased = self
            .candidates
            .iter()
            .filter_map(|candidate| Some((candidate, candidate.meaning.level_bias?)));
        let count = biased.clone().next()?.0.ranges.len();
        let (width, height) = self.case.size();
        let mut regions: HashMap<_, Vec<usize>> = HashMap::new();
        for (probe, (&[x, y], shape)) in
            self.probes.pixels.iter().zip(&self.probes.shapes).take(count).enumerate()
        {
            regions
                .entry((*shape, u32::from(x) * REGIONS / width, u32::from(y) * REGIONS / height))
                .or_default()
                .push(probe);
        }
        let options: Vec<_> = (std::iter::once((self.closest_right(observed).0, 0.0))
            .chain(biased))
        .map(|(candidate, bias)| (observed.gaps(&candidate.ranges), bias))
        .collect();
        let mut tallies: HashMap<Option<ShapeKind>, Tally> = HashMap::new();
        for ((shape, ..), probes) in &regions {
            let misses = |gaps: &[u8]| probes.iter().filter(|probe| gaps[**probe] > 0).count();
            let (after, bias) = options
                .iter()
                .map(|(gaps, bias)| (misses(gaps), *bias))
                .min_by_key(|option| option.0)?;
            let (before, tally) = (misses(&options[0].0), tallies.entry(*shape).or_default());
            tally.probes += probes.len();
            tally.left += after;
            tally.mended.extend(std::iter::repeat_n(bias, before - after));
        }
        let mended: usize = tallies.values().map(|tally| tally.mended.len()).sum();
        let left: usize = tallies.values().map(|tally| tally.left).sum();
        if mended < super::FEWEST_TELLING || left as f32 > LEFT_UNEXPLAINED * (mended + left) as f32
        {
            return None;
        }
        let mut biases: Vec<f32> =
            tallies.values().flat_map(|tally| &tally.mended).copied().collect();
        biases.sort_by(f32::total_cmp);
        let [low, median, high] = [1, 5, 9].map(|tenths| biases[biases.len() * tenths / 10]);
        let mut finding = match high - low {
            ..=1.0 => Finding::level_bias(median),
            _ => Finding::wrong_level(format!(
                "mip level off by {low:+} to {high:+}, depending on the place (+ is too coarse)"
            )),
        };
        let names = |is_wrong: bool| {
            let chosen = tallies.iter().filter(|(_, tally)| {
                tally.probes >= 50 && (30 * tally.mended.len() > tally.probes) == is_wrong
            });
            let mut names: Vec<_> = chosen
                .filter_map(|(shape, _)| Some(format!("{:?}", (*shape)?).to_lowercase()))
                .collect();
            names.sort();
            names
        };
        match (names(true).join(" and the "), names(false).is_empty()) {
            (wrong, _) if wrong.is_empty() => {}
            (wrong, true) => finding.message += &format!(", on the {wrong}"),
            (wrong, false) => finding.message += &format!(", only on the {wrong}"),
        }
        Some(finding)
    }
}

/// What a change of mip level does for the probes on one kind of shape.
#[derive(Default)]
struct Tally {
    probes: usize,
    left: usize,
    /// For each miss that went away, the bias that did it.
    mended: Vec<f32>,
}

fn combine(correction: ImageCorrection, findings: &[Finding]) -> Vec<Finding> {
    // A whole-pixel shift on top of a half-pixel one is just another half-pixel shift.
    let is_half_shift = findings.iter().any(|finding| finding.causes[0] == Cause::Shift);
    let slip =
        correction.finding().filter(|slip| !(is_half_shift && slip.causes[0] == Cause::Shift));
    slip.into_iter().chain(findings.iter().cloned()).collect()
}
