//! From one image to its findings: the search, then the tests of all that it found.

use image::RgbImage;

use super::leftover::Leftover;
use super::mirrors;
use super::registration;
use super::sampler::{self, FEWEST_WITNESSES, Sampler};
use super::search::{FEWEST_TELLING, Fit, Search, cheaper, with, without};
use super::vote::Vote;
use super::witnesses;
use crate::case::Filtering;
use crate::model::program::Edit;
use crate::model::{Levels, Pattern, Sampling};
use crate::{Cause, Finding, Technique};

/// Another fault is a rival if it leaves no more than this share of the gain, and so many nats.
const RIVAL_SLACK: [f32; 2] = [0.02, 6.0];

/// One image, and all that is known of its case.
pub struct Inquiry<'a> {
    pub search: Search<'a>,
    pub image: &'a RgbImage,
    pub reference: &'a RgbImage,
    pub visible_area: f32,
    /// Whether the reference's edges show its sampler, once that is known. If they do, an image whose
    /// edges do not is in doubt; if not, this case is no test of a sampler's noise.
    pub shows_sampler: Option<bool>,
}

pub struct Explanation {
    pub fit: Fit,
    pub findings: Vec<Finding>,
    pub notes: Vec<&'static str>,
    pub shows_sampler: bool,
}

impl Inquiry<'_> {
    /// `start` are edits that a right image may well have.
    pub fn explain(&self, start: &[Edit]) -> Explanation {
        let search = &self.search;
        let mut fit = search.fit(start.to_vec());
        if !start.is_empty() && !search.is_settled(&fit) {
            fit = cheaper(fit, search.fit(Vec::new()));
        }
        let is_far = 10 * search.missed(&fit).len() > search.probes.len();
        let proposals =
            is_far.then(|| registration::proposals(self.image, self.reference, search.probes));
        let mut proposals = proposals.unwrap_or_default();
        proposals.extend(search.brief.supersampled_shifts().filter(|_| is_far));
        fit = self.upheld(search.descend(fit, proposals));
        for _ in 0..2 {
            let Some(freer) =
                (!search.is_settled(&fit)).then(|| self.with_free_edit(&fit)).flatten()
            else {
                break;
            };
            fit = self.upheld(search.descend(search.polish(freer), Vec::new()));
        }
        fit = search.with_one_bias(fit);
        let sampler = self.sampler(&fit);
        let known = match &sampler {
            Sampler::Right => Some(search.brief.case.sampling),
            Sampler::Wrong(_, sampling) => Some(*sampling),
            Sampler::Unclear => None,
        };
        if let Some(sampling) =
            known.filter(|known| *known != search.tracer(&fit.edits).program.sampling)
        {
            let resampled =
                search.polish(search.fit(with(&fit.edits, &[Edit::Sampling(sampling)])));
            fit = self.upheld(resampled);
        }
        self.conclude(fit, sampler)
    }

    /// An edit with much freedom is kept only if it wins its vote outright.
    fn with_free_edit(&self, fit: &Fit) -> Option<Fit> {
        let wins = |tried: &Fit| {
            let edit = tried.edits.last().expect("an edit was added");
            Vote::new(&self.search, edit, tried, fit).is_decisive()
        };
        self.search.with_free_edit(fit).into_iter().filter(wins).reduce(cheaper)
    }

    fn vote(&self, fit: &Fit, index: usize) -> (Vote, Fit) {
        let plain = self.search.fit(without(&fit.edits, index));
        (Vote::new(&self.search, &fit.edits[index], fit, &plain), plain)
    }

    /// `fit` without the faults that lose their votes.
    fn upheld(&self, mut fit: Fit) -> Fit {
        for index in (0..fit.edits.len()).rev() {
            let edit = &fit.edits[index];
            // Only the test of samplers brings in a random one, which no single pixel can confirm.
            let is_random = matches!(edit, Edit::Sampling(sampling) if sampling.is_random());
            if self.search.brief.meaning(edit).is_err() && !is_random {
                let (vote, plain) = self.vote(&fit, index);
                if !vote.is_likely() {
                    fit = plain;
                }
            }
        }
        fit
    }

    fn sampler(&self, fit: &Fit) -> Sampler {
        let (search, case) = (&self.search, &self.search.brief.case);
        let is_asked = case.sampler().is_some();
        // An image that should have one ray a pixel may be jittered, if the model misses much of it.
        if !search.brief.policy.grades_antialiasing
            || is_asked && self.shows_sampler == Some(false)
            || !is_asked && 20 * search.missed(fit).len() < search.probes.len()
        {
            return Sampler::Unclear;
        }
        let mut witnesses = witnesses::on_silhouettes(&search.tracer(&fit.edits), self.image);
        let is_short =
            witnesses.len() < 8 * FEWEST_WITNESSES && is_asked && case.sampling.count <= 16;
        let uses_detail =
            is_short && !Leftover::new(search, fit, self.reference).is_visible(self.visible_area);
        if uses_detail {
            witnesses.extend(witnesses::on_detail(search, fit));
        }
        match sampler::identify(case, &witnesses) {
            Sampler::Wrong(..) if self.shows_sampler.is_none() => Sampler::Unclear,
            // In a texture's detail, a fault in mipmapping can pass for noise.
            Sampler::Wrong(finding, sampling) if uses_detail && case.filtering.has_mips() => {
                Sampler::Wrong(finding.doubtful(), sampling)
            }
            Sampler::Wrong(finding, sampling) if is_asked || sampling.pattern != Pattern::Grid => {
                Sampler::Wrong(finding, sampling)
            }
            Sampler::Right if is_asked => Sampler::Right,
            _ => Sampler::Unclear,
        }
    }

    fn conclude(&self, mut fit: Fit, sampler: Sampler) -> Explanation {
        let (search, brief) = (&self.search, self.search.brief);
        let (mut findings, mut notes) = (Vec::new(), Vec::new());
        let is_tested = !matches!(sampler, Sampler::Unclear);
        let (mut index, mut swaps) = (0, 0);
        let mut unseen = self.unseen(&fit);
        while let Some(edit) = fit.edits.get(index) {
            match brief.meaning(edit) {
                _ if is_tested && matches!(edit, Edit::Sampling(_)) => {}
                Ok(note) => notes.push(note),
                Err(_) if unseen.contains(edit) => {}
                Err(finding) => match self.tested(&fit, index, finding, swaps < 2) {
                    Ok(finding) => findings.extend(finding),
                    Err(better) => {
                        (fit, index, swaps) =
                            (self.upheld(search.descend(*better, Vec::new())), 0, swaps + 1);
                        (findings, notes, unseen) = (Vec::new(), Vec::new(), self.unseen(&fit));
                        continue;
                    }
                },
            }
            index += 1;
        }
        if let Sampler::Wrong(finding, _) = &sampler {
            findings.push(finding.clone());
        }
        self.fold_shift_into_sampler(&fit, &mut findings, is_tested);

        let leftover = Leftover::new(search, &fit, self.reference);
        let is_visible = leftover.is_visible(self.visible_area);
        // Weights that leave a visible difference may only be making up for one another.
        let is_weight = |edit: &&Edit| {
            matches!(
                edit,
                Edit::Weight(..) | Edit::LightWeight(..) | Edit::Brightness(_) | Edit::Gamma(_)
            )
        };
        let weights: Vec<_> = fit
            .edits
            .iter()
            .filter(is_weight)
            .filter_map(|edit| brief.meaning(edit).err())
            .collect();
        for finding in findings.iter_mut().filter(|_| is_visible && weights.len() > 1) {
            finding.is_doubtful |= weights.iter().any(|weight| weight.message == finding.message);
        }
        findings.extend(is_visible.then(|| leftover.suspicion()));
        let is_blamed = |technique: &Technique| {
            findings.iter().any(|finding| finding.blames.contains(technique))
        };
        let unproven = brief.case.sampler().filter(|sampler| !is_tested && !is_blamed(sampler));
        let mut filters = brief.case.shows_of(aalab_results::PluginKind::Filter);
        filters.retain(|_| brief.policy.grades_antialiasing);
        if let Some(share) = leftover.filter_misses().filter(|_| !filters.is_empty()) {
            let message = format!(
                "{:.0}% of the texture is filtered in a way that matches no right one and no known mistake",
                100.0 * share
            );
            // A mistake in the filter that leaves so much unexplained may only resemble the real one.
            for finding in &mut findings {
                finding.is_doubtful |=
                    matches!(finding.causes[0], Cause::WrongFilter | Cause::Downsampling);
            }
            findings.push(Finding::new(Cause::Unknown, message).blaming(filters).blaming(unproven));
        } else if unproven.is_some()
            && self.shows_sampler == Some(true)
            && !brief.case.filtering.has_mips()
        {
            let message = "its edges are not covered as by any known sampler, right or wrong";
            findings.push(Finding::new(Cause::Unknown, message).blaming(unproven));
        }
        if findings.is_empty() {
            findings.extend(self.faint_filter(&fit));
        }
        findings.sort_by_key(|finding| finding.is_doubtful);
        Explanation { fit, findings, notes, shows_sampler: is_tested }
    }

    /// In a dim scene, one mip level and a blend of two differ by less than the search asks of a
    /// miss. The image must then be the nearer to the other filter almost wherever they differ,
    /// outside of mirrors. Those have a stricter test, since any level is right in them.
    fn faint_filter(&self, fit: &Fit) -> Option<Finding> {
        let (search, case) = (&self.search, &self.search.brief.case);
        let levels = match case.filtering {
            _ if case.sampling.is_random() => return None,
            Filtering::Trilinear => Levels::Coarser,
            Filtering::MipBilinear => Levels::Blend,
            _ => return None,
        };
        let other = Edit::Levels(levels);
        let edits = with(&fit.edits, std::slice::from_ref(&other));
        let tracer = search.tracer(&edits);
        let (mut telling, mut siding, mut against) = (0, 0, 0);
        for (probe, estimate) in search.probes.iter().zip(&fit.estimates) {
            if estimate.is_mirror || !estimate.is_textured {
                continue;
            }
            let mistaken = tracer.pixel(probe.pixel, probe.observed);
            if (mistaken.colour - estimate.colour).abs().max_element() >= 2.0 {
                telling += 1;
                let (wrong, right) = (probe.error(&mistaken), probe.error(estimate));
                siding += usize::from(wrong <= 2.5 && wrong + 0.75 < right);
                against += usize::from(right <= 2.5 && right + 0.75 < wrong);
            }
        }
        let is_won = siding >= 2 * FEWEST_TELLING && 2 * siding > telling && siding > 4 * against;
        let finding = search.brief.meaning(&other).err();
        finding.filter(|_| is_won || mirrors::are_filtered_with(search, fit, levels))
    }

    /// The edits that move outlines by no more than an epsilon in a shape's bounds could, and no more
    /// than anyone would see. A mistake that has a name is not among them.
    fn unseen(&self, fit: &Fit) -> Vec<Edit> {
        let brief = self.search.brief;
        let is_slight = |edit: &Edit| match *edit {
            Edit::Aspect(factor) => !brief.is_multiplied_angle(factor),
            Edit::Zoom(_) | Edit::Size(..) => true,
            Edit::Shift(by) => {
                !brief.policy.grades_antialiasing
                    && by.iter().any(|by| (by - by.round()).abs() > 0.1)
            }
            _ => false,
        };
        if !fit.edits.iter().any(|edit| is_slight(edit) && brief.meaning(edit).is_err()) {
            return Vec::new();
        }
        let is_resized = fit
            .edits
            .iter()
            .any(|edit| matches!(edit, Edit::Zoom(_)) && brief.meaning(edit).is_err());
        let (slight, rest) = fit
            .edits
            .iter()
            .cloned()
            .partition(|edit| is_slight(edit) || is_resized && matches!(edit, Edit::Shift(_)));
        let plain = self.search.fit(rest);
        let leftover = Leftover::new(&self.search, &plain, self.reference);
        if leftover.is_visible(self.visible_area) || leftover.filter_misses().is_some() {
            Vec::new()
        } else {
            slight
        }
    }

    /// The finding of edit `index` with its rivals, or nothing if nobody could see it. The error is
    /// a better fit that turned up without it.
    fn tested(
        &self,
        fit: &Fit,
        index: usize,
        mut finding: Finding,
        may_swap: bool,
    ) -> Result<Option<Finding>, Box<Fit>> {
        let (search, brief, edit) = (&self.search, self.search.brief, &fit.edits[index]);
        let (vote, plain) = self.vote(fit, index);
        // Antialiasing is all in fine detail, and a view that is off shows on every edge.
        let is_fine = matches!(edit, Edit::Sampling(_) | Edit::Weights(_) | Edit::Levels(_))
            && brief.policy.grades_antialiasing
            || brief.displacement(edit).is_some()
            || finding.blames.iter().any(|technique| technique.is_antialiasing());
        // Free shadows can follow an edge that an offset moved, which nobody would see.
        let is_unseen = || {
            edit.is_free()
                && !Leftover::new(search, &plain, self.reference).is_visible(self.visible_area)
        };
        if !is_fine && vote.visible <= self.visible_area || is_unseen() {
            return Ok(None);
        }
        if finding.blames.is_empty()
            && matches!(finding.causes[0], Cause::Normals | Cause::Intersection)
        {
            finding.blames.extend(vote.shapes.iter().copied().map(Technique::of_shape));
        }
        finding.is_doubtful |= !vote.is_decisive();
        let is_unmistakable =
            !matches!(edit, Edit::Zoom(_)) && brief.displacement(edit) > Some(0.9);
        if is_unmistakable || edit.is_free() {
            return Ok(Some(finding));
        }
        let is_other = |edit: &Edit| match brief.meaning(edit) {
            Ok(_) => true,
            Err(other) => other.causes[0] != finding.causes[0] || other.blames != finding.blames,
        };
        let mut candidates = search.candidates(&plain);
        candidates.retain(|added| added.iter().all(|other| is_other(other) && other != edit));
        let slack = RIVAL_SLACK[0] * (plain.cost - fit.cost) + RIVAL_SLACK[1];
        for other in search.race(&plain, &candidates).into_iter().map(|edits| search.fit(edits)) {
            let rival = brief.meaning(other.edits.last().expect("an edit was added"));
            match rival {
                _ if other.cost > fit.cost + slack => break,
                // What a right program could have made is never a fault.
                Ok(_) if may_swap => return Err(Box::new(other)),
                _ if other.cost < fit.cost - slack && may_swap => return Err(Box::new(other)),
                // A level that is far too fine is no mipmapping, which is the plainer account.
                Err(rival)
                    if may_swap
                        && finding.causes[0] == Cause::MipLevel
                        && rival.causes.contains(&Cause::NoMipmapping) =>
                {
                    return Err(Box::new(other));
                }
                Ok(_) => return Ok(None),
                Err(rival)
                    if rival.causes[0] == Cause::MipLevel
                        && finding.causes.contains(&Cause::NoMipmapping) => {}
                Err(rival) => finding.rivals.push(rival),
            }
        }
        Ok(Some(finding))
    }

    /// A sampler that is wrong may also be off centre within its pixel, which is no second fault.
    fn fold_shift_into_sampler(&self, fit: &Fit, findings: &mut Vec<Finding>, is_tested: bool) {
        let program = self.search.tracer(&fit.edits).program;
        let is_within = program.shift.abs().max_element() < 0.75;
        // Where the edges do not show the sampler, other cases must say whose fault the shift is.
        let sampler = self.search.brief.case.sampler().filter(|_| is_within && !is_tested);
        let off_centre = |sampler| {
            Finding::new(Cause::WrongSampler, "the samples are not centred on their pixel")
                .blaming([sampler])
        };
        for shift in findings.iter_mut().filter(|finding| finding.causes[0] == Cause::Shift) {
            shift.rivals.extend(sampler.map(off_centre));
        }
        let is_sampler = |finding: &&mut Finding| {
            matches!(finding.causes[0], Cause::WrongSampler | Cause::NoAntialiasing)
                && !finding.blames.is_empty()
                && !finding.causes.contains(&Cause::Shift)
        };
        let Some(sampler) = findings.iter_mut().find(is_sampler).filter(|_| is_within) else {
            return;
        };
        if program.sampling == Sampling::CENTRE && program.shift.abs().min_element() > 0.35 {
            sampler.message += "; the rays go through the pixel's corner, as when sample positions are truncated to integers";
        }
        findings.retain(|finding| !finding.causes.contains(&Cause::Shift));
    }

    /// The faults that would each leave the image blank.
    pub fn causes_of_blank(&self) -> Vec<Finding> {
        let search = &self.search;
        let fit = search.fit(Vec::new());
        let missed = search.missed(&fit);
        let is_blank = |added: &Vec<Edit>| {
            let tracer = search.tracer(added);
            missed
                .iter()
                .take(200)
                .map(|probe| &search.probes[*probe])
                .all(|probe| probe.matches(&tracer.pixel(probe.pixel, probe.observed)))
        };
        let blanks = search.candidates(&fit).into_iter().filter(is_blank);
        blanks.filter_map(|added| search.brief.meaning(added.last()?).err()).collect()
    }
}
