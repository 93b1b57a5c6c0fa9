//! Finds the fewest edits with which the model makes an image.
//!
//! Each round races every candidate on a few of the pixels that are still missed, then the best on
//! more, fits the amounts of the very best, and keeps one if it pays for its own description.

use std::sync::Arc;

use aalab_render::ShapeKind;

use super::Brief;
use super::probes::Probe;
use crate::Technique;
use crate::model::Levels;
use crate::model::program::{Edit, Quirk, REGIONS, place};
use crate::model::solid::SHAPES;
use crate::model::tracer::{Estimate, TracedScene, Tracer};

const MOST_ROUNDS: usize = 10;
/// Fewer probes than this cannot tell a mistake from chance.
pub const FEWEST_TELLING: usize = 12;
/// The missed probes of a race's first heat, and the missed and the other probes of its second.
const FIRST_HEAT: usize = 40;
const SECOND_HEAT: usize = 96;
const SEMI_FINALISTS: usize = 24;
const FINALISTS: usize = 4;
/// An amount's step is halved this often.
const HALVINGS: u32 = 4;
/// What an edit must gain, in nats: one that costs the student nothing, and a fault.
const HARMLESS_COST: f32 = 5.0;
const FAULT_COST: f32 = 12.0;

/// Some edits, and how well they account for each probe.
#[derive(Clone)]
pub struct Fit {
    pub edits: Vec<Edit>,
    pub estimates: Vec<Estimate>,
    pub losses: Vec<f32>,
    /// The losses and the edits' own costs.
    pub cost: f32,
}

pub struct Search<'a> {
    pub brief: &'a Brief,
    pub scene: &'a TracedScene,
    pub probes: &'a [Probe],
}

/// Probes that stand for all of them, each with its weight.
type Heat = Vec<(usize, f32)>;

/// `edits` with `added` in place of whatever they displace.
pub fn with(edits: &[Edit], added: &[Edit]) -> Vec<Edit> {
    let kept = edits.iter().filter(|edit| !added.iter().any(|new| new.displaces(edit)));
    kept.chain(added).cloned().collect()
}

pub fn without(edits: &[Edit], index: usize) -> Vec<Edit> {
    [&edits[..index], &edits[index + 1..]].concat()
}

impl<'a> Search<'a> {
    pub fn tracer(&self, edits: &[Edit]) -> Tracer<'a> {
        self.scene.tracer(self.brief.program(edits), self.brief.case.size())
    }

    pub fn fit(&self, edits: Vec<Edit>) -> Fit {
        let tracer = self.tracer(&edits);
        let estimates: Vec<_> =
            self.probes.iter().map(|probe| tracer.pixel(probe.pixel, probe.observed)).collect();
        let losses: Vec<_> = self
            .probes
            .iter()
            .zip(&estimates)
            .map(|(probe, estimate)| probe.loss(estimate))
            .collect();
        let cost = losses.iter().sum::<f32>() + self.cost_of(&edits);
        Fit { edits, estimates, losses, cost }
    }

    fn cost_of(&self, edits: &[Edit]) -> f32 {
        let cost = |edit: &Edit| {
            let base = if self.brief.meaning(edit).is_ok() { HARMLESS_COST } else { FAULT_COST };
            match edit {
                Edit::BiasByPlace(biases) => {
                    base + 4.0 * biases.iter().filter(|bias| **bias != 0.0).count() as f32
                }
                _ if edit.is_free() => 3.0 * base,
                // A mistake with a name is likelier than an amount that happens to fit.
                Edit::Quirk(_) | Edit::Levels(_) => base - 1.0,
                Edit::LightWeight(..) => base + 2.0,
                _ => base + f32::from(edit.shapes().is_some()),
            }
        };
        edits.iter().map(cost).sum()
    }

    pub fn missed(&self, fit: &Fit) -> Vec<usize> {
        (0..self.probes.len())
            .filter(|probe| !self.probes[*probe].matches(&fit.estimates[*probe]))
            .collect()
    }

    /// Whether too little is missed for any edit to show.
    pub fn is_settled(&self, fit: &Fit) -> bool {
        self.missed(fit).len() < FEWEST_TELLING
    }

    /// What `edits` gain over `fit` on each probe of a heat.
    fn gains(&self, fit: &Fit, edits: &[Edit], heat: &[(usize, f32)]) -> impl Iterator<Item = f32> {
        let tracer = self.tracer(edits);
        heat.iter().map(move |&(index, weight)| {
            let probe = &self.probes[index];
            weight * (fit.losses[index] - probe.loss(&tracer.pixel(probe.pixel, probe.observed)))
        })
    }

    /// A heat that is half missed probes. It is smaller where a pixel has many samples.
    fn heat(&self, fit: &Fit, missed: &[usize]) -> Heat {
        let others: Vec<_> =
            (0..self.probes.len()).filter(|probe| missed.binary_search(probe).is_err()).collect();
        let samples = self.tracer(&fit.edits).traced_sampling().count;
        let size = if samples > 4 { SECOND_HEAT / 2 } else { SECOND_HEAT };
        let part = |probes: &[usize]| {
            let taken = &probes[..size.min(probes.len())];
            taken
                .iter()
                .map(|probe| (*probe, probes.len() as f32 / taken.len() as f32))
                .collect::<Heat>()
        };
        [part(missed), part(&others)].concat()
    }

    /// Moves the amounts of the edits from `first` on for as long as that gains, and returns the gain.
    fn refine(&self, fit: &Fit, edits: &mut Vec<Edit>, first: usize, heat: &Heat) -> f32 {
        let width = self.brief.case.settings.width;
        let mut best: f32 = self.gains(fit, edits, heat).sum();
        for halvings in 0..=HALVINGS {
            for index in first..edits.len() {
                let count = edits[index].amounts(width).map_or(0, |amounts| amounts.values.len());
                for (axis, sign) in (0..count).flat_map(|axis| [(axis, 1.0), (axis, -1.0)]) {
                    let before = best;
                    for _ in 0..8 {
                        let mut moved = edits.clone();
                        let amounts = moved[index].amounts(width).expect("it had amounts");
                        let step = sign * amounts.step / (1 << halvings) as f32;
                        let [least, most] = amounts.range;
                        amounts.values[axis] = (amounts.values[axis] + step).clamp(least, most);
                        let gain = self.gains(fit, &moved, heat).sum();
                        if gain <= best + 0.5 {
                            break;
                        }
                        (best, *edits) = (gain, moved);
                    }
                    if best > before && count == 1 {
                        break;
                    }
                }
            }
        }
        best
    }

    /// The best few ways to add one of `candidates` to `fit`, best first. Each candidate is a few
    /// edits that only help together.
    pub fn race(&self, fit: &Fit, candidates: &[Vec<Edit>]) -> Vec<Vec<Edit>> {
        let missed = self.missed(fit);
        let heat = self.heat(fit, &missed);
        let first = &heat[..FIRST_HEAT.min(missed.len())];
        let best_first = |runners: &mut Vec<(f32, &Vec<Edit>, Vec<Edit>)>| {
            runners.retain(|runner| runner.0 > 0.0);
            runners.sort_by(|a, b| b.0.total_cmp(&a.0));
        };
        let mut runners = Vec::new();
        for added in
            candidates.iter().filter(|added| !added.iter().all(|edit| fit.edits.contains(edit)))
        {
            let edits = with(&fit.edits, added);
            // A harm to a pixel that is missed already says little.
            let gain = self.gains(fit, &edits, first).map(|gain| gain.max(0.5 * gain)).sum();
            runners.push((gain, added, edits));
        }
        best_first(&mut runners);
        // So that one edit's many amounts do not crowd out the other edits.
        keep_best_of_each(&mut runners, 3);
        runners.truncate(SEMI_FINALISTS);
        for (gain, _, edits) in &mut runners {
            *gain = self.gains(fit, edits, &heat).sum::<f32>() - self.cost_of(edits)
                + self.cost_of(&fit.edits)
                + FAULT_COST;
        }
        best_first(&mut runners);
        keep_best_of_each(&mut runners, 1);
        runners.truncate(FINALISTS);
        let leading = runners.first().map_or(0.0, |runner| runner.0);
        runners.retain(|runner| runner.0 > 0.2 * leading);
        for (gain, added, edits) in &mut runners {
            let first = edits.len() - added.len();
            *gain = self.refine(fit, edits, first, &heat) - self.cost_of(edits)
                + self.cost_of(&fit.edits);
        }
        best_first(&mut runners);
        runners.into_iter().map(|runner| runner.2).collect()
    }

    /// Every edit that could mend what `fit` misses.
    pub fn candidates(&self, fit: &Fit) -> Vec<Vec<Edit>> {
        let missed = self.missed(fit);
        let mut surfaces: Vec<_> = missed
            .iter()
            .take(FIRST_HEAT)
            .filter_map(|probe| fit.estimates[*probe].surface)
            .collect();
        surfaces.sort_by_key(|&(shape, face)| (shape as u8, face));
        surfaces.dedup();
        let program = self.brief.program(&fit.edits);
        let mut edits = self.brief.candidates(&program, &surfaces);
        let textured = missed.iter().filter(|probe| fit.estimates[**probe].is_textured).count();
        if program.texturing.needs_pyramid()
            && 25 * textured > self.probes.len()
            && self.brief.has(Technique::MipLevel)
        {
            edits.extend(self.brief.rarer_pyramids(&program));
        }
        let has_texture = missed.iter().filter(|probe| fit.estimates[**probe].has_texture).count();
        if has_texture < FEWEST_TELLING {
            use Edit::*;
            edits.retain(|edit| {
                !matches!(
                    edit,
                    Uv(..) | Turn(..) | Repeats(..) | UvScale(..) | Levels(_) | TexelOffset(_)
                )
            });
        }
        let pairs = self.brief.pairs(&program, &edits);
        edits.into_iter().map(|edit| vec![edit]).chain(pairs).collect()
    }

    /// Adds edits for as long as one pays. `proposals` join the first round.
    pub fn descend(&self, mut fit: Fit, mut proposals: Vec<Vec<Edit>>) -> Fit {
        for _ in 0..MOST_ROUNDS {
            if self.is_settled(&fit) {
                break;
            }
            let mut candidates = self.candidates(&fit);
            candidates.append(&mut proposals);
            // What scattered misses are left must not buy one edit after another.
            let enough = fit.cost - 0.01 * fit.cost;
            let tried =
                self.race(&fit, &candidates).into_iter().take(2).map(|edits| self.fit(edits));
            let Some(better) = tried.into_iter().find(|tried| tried.cost < enough) else { break };
            fit = self.polish(better);
        }
        fit
    }

    /// Fits all the amounts together, and drops each edit that the others have made needless.
    pub fn polish(&self, mut fit: Fit) -> Fit {
        if fit.edits.len() < 2 {
            return fit;
        }
        let (heat, mut edits) = (self.heat(&fit, &self.missed(&fit)), fit.edits.clone());
        if self.refine(&fit, &mut edits, 0, &heat) > 2.0 {
            fit = cheaper(fit, self.fit(edits));
        }
        for index in (0..fit.edits.len()).rev() {
            let fewer = without(&fit.edits, index);
            if self.gains(&fit, &fewer, &heat).sum::<f32>() > -4.0 * FAULT_COST {
                fit = cheaper(fit, self.fit(fewer));
            }
        }
        fit
    }

    /// The better fits that have one more edit, last, of those that can account for much by chance.
    pub fn with_free_edit(&self, fit: &Fit) -> Vec<Fit> {
        let mut candidates = Vec::new();
        if self.tracer(&fit.edits).program.shadows {
            candidates.extend([Quirk::LeakingShadows, Quirk::StrayShadows].map(Edit::Quirk));
        }
        let missed = self.missed(fit);
        if 25 * missed.len() > self.probes.len()
            && self.tracer(&fit.edits).traced_sampling().count == 1
        {
            candidates.extend([[0.5, 1e3], [1.0, 1e3], [0.6, 15.0], [0.6, 40.0]].map(Edit::Blur));
        }
        // A coarse level is a grey that is half right for any texture that is out of place.
        candidates
            .extend((1..=self.brief.last_level).map(|level| Edit::Levels(Levels::Fixed(level))));
        let candidates: Vec<_> = candidates.into_iter().map(|edit| vec![edit]).collect();
        let mut tried = self.race(fit, &candidates);
        tried.extend(self.bias_by_place(fit, &missed));
        tried
            .into_iter()
            .map(|edits| self.fit(edits))
            .filter(|tried| tried.cost < fit.cost)
            .collect()
    }

    /// `fit` with one mip bias in place of several, or of a map of them, if that costs less. A search
    /// that starts with a bias on every shape can only add others that cancel it.
    pub fn with_one_bias(&self, fit: Fit) -> Fit {
        let is_bias = |edit: &Edit| matches!(edit, Edit::Bias(..) | Edit::BiasByPlace(_));
        let (biases, others): (Vec<_>, Vec<_>) = fit.edits.iter().cloned().partition(is_bias);
        if matches!(biases[..], [] | [Edit::Bias(..)]) {
            return fit;
        }
        let program = self.brief.program(&fit.edits);
        let alone = |&shape: &ShapeKind| {
            let own = place(shape, [0, 0], self.brief.case.size());
            let by_place =
                program.bias_by_place.iter().flat_map(|all| &all[own..][..REGIONS.pow(2)]);
            let mut amounts: Vec<f32> = by_place.copied().filter(|bias| *bias != 0.0).collect();
            amounts.sort_by(f32::total_cmp);
            let median = amounts.get(amounts.len() / 2).copied().unwrap_or_default();
            let bias = program.biases[shape as usize] + median;
            (bias != 0.0).then(|| self.fit(with(&others, &[Edit::Bias(Some(shape), bias)])))
        };
        self.brief.shapes.iter().filter_map(alone).fold(fit, cheaper)
    }

    /// `fit`'s edits with the best mip bias for each shape in each region, in place of its own biases.
    fn bias_by_place(&self, fit: &Fit, missed: &[usize]) -> Option<Vec<Edit>> {
        let is_textured = |probe: &usize| fit.estimates[*probe].is_textured;
        let is_single =
            !self.brief.case.sampling.is_random() && self.brief.has(Technique::MipLevel);
        if !is_single || 25 * missed.iter().copied().filter(is_textured).count() < self.probes.len()
        {
            return None;
        }
        let is_bias = |edit: &Edit| {
            matches!(edit, Edit::Bias(..) | Edit::LevelScale(_) | Edit::BiasByPlace(_))
        };
        let edits: Vec<_> = fit.edits.iter().filter(|edit| !is_bias(edit)).cloned().collect();
        let heat: Heat =
            (0..self.probes.len()).filter(is_textured).map(|probe| (probe, 1.0)).collect();
        let mut best = vec![(f32::MIN, 0.0); SHAPES * REGIONS * REGIONS];
        let amounts = [0.25, 0.5, 0.75, 1.0, 1.25, 1.5, 2.0, 2.5, 3.0, 4.0];
        for bias in [0.0].into_iter().chain(amounts.into_iter().flat_map(|bias| [bias, -bias])) {
            let mut sums = vec![if bias == 0.0 { 4.0 } else { 0.0 }; best.len()];
            let biased = with(&edits, &[Edit::Bias(None, bias)]);
            for (&(probe, _), gain) in heat.iter().zip(self.gains(fit, &biased, &heat)) {
                let (shape, _) = fit.estimates[probe].surface?;
                sums[place(shape, self.probes[probe].pixel, self.brief.case.size())] += gain;
            }
            best.iter_mut()
                .zip(sums)
                .filter(|(best, sum)| *sum > best.0)
                .for_each(|(best, sum)| *best = (sum, bias));
        }
        let biases: Arc<[f32]> = best.into_iter().map(|(_, bias)| bias).collect();
        Some(with(&edits, &[Edit::BiasByPlace(biases)]))
    }
}

pub fn cheaper(first: Fit, second: Fit) -> Fit {
    if second.cost < first.cost { second } else { first }
}

/// Keeps the first `most` runners that set any one thing.
fn keep_best_of_each(runners: &mut Vec<(f32, &Vec<Edit>, Vec<Edit>)>, most: usize) {
    let mut kept: Vec<&Vec<Edit>> = Vec::new();
    runners.retain(|&(_, added, _)| {
        let is_alike = |other: &&&Vec<Edit>| {
            other.len() == added.len() && other.iter().zip(added).all(|(a, b)| a.displaces(b))
        };
        let is_kept = kept.iter().filter(is_alike).count() < most;
        kept.push(added);
        is_kept
    });
}
