//! Judges the images of students' own renderers.
//!
//! Real programs have several faults, of an open set, so no list of whole renders can hold them. A
//! [`Judge`] instead edits a model of a right program until the model makes the image, fitting
//! whatever is continuous. Each edit must then win a vote of the pixels that it changes, the
//! sampler is read from the coverage of silhouettes, and whatever is left and can be seen goes to a
//! person.

mod brief;
mod candidates;
mod explanation;
mod leftover;
mod meaning;
mod mirrors;
mod probes;
mod quirks;
mod registration;
mod sampler;
mod search;
mod vote;
mod witnesses;

use std::sync::OnceLock;

use aalab_results::Verdict;
use aalab_scene::Scene;
use brief::Brief;
use explanation::Inquiry;
use image::RgbImage;
use probes::{Comparison, Probe};
use search::{Search, with};

use crate::matcher::{is_flat, wrong_size};
use crate::model::program::{Edit, Quirk};
use crate::model::tracer::TracedScene;
use crate::{Case, Cause, Finding, Judgement, Likeness, Policy, Technique, evidence};

/// The probes of an image with one ray a pixel. One with more has fewer.
const PROBES: f32 = 2400.0;

/// All that is needed to judge any number of images of one case, from any number of threads.
pub struct Judge {
    case: Case,
    policy: Policy,
    reference: RgbImage,
    /// `None` for a scene that is too large to model, whose images are held to the reference alone.
    scene: Option<TracedScene>,
    shown: Vec<Technique>,
    standard: OnceLock<Standard>,
}

/// What the model makes of the reference itself.
struct Standard {
    brief: Brief,
    edits: Vec<Edit>,
    shows_sampler: bool,
    departure: String,
}

impl Judge {
    pub fn new(scene: Scene, case: Case, reference: RgbImage) -> Self {
        let (scene, policy) = (TracedScene::new(scene), Policy::default());
        let mut shown = case.shows();
        if let Some(scene) = &scene {
            shown.extend(Brief::new(scene, case, policy).shown(scene, &reference));
        }
        Self { case, policy, reference, scene, shown, standard: OnceLock::new() }
    }

    pub fn with_policy(self, policy: Policy) -> Self {
        Self { policy, standard: OnceLock::new(), ..self }
    }

    /// The techniques that a right image is evidence of.
    pub fn shows(&self) -> &[Technique] {
        &self.shown
    }

    /// How the reference departs from its config, if it does. Images like either pass.
    pub fn departure(&self) -> Option<&str> {
        Some(&*self.standard(self.scene.as_ref()?).departure).filter(|words| !words.is_empty())
    }

    fn probes(&self, comparison: &Comparison, image: &RgbImage) -> Vec<Probe> {
        let thrift = (self.case.sampling.count.min(9) as f32).powf(-0.4);
        comparison.probes(image, (thrift * PROBES) as usize)
    }

    fn standard(&self, scene: &TracedScene) -> &Standard {
        self.standard.get_or_init(|| {
            let (reference, mut brief) =
                (&self.reference, Brief::new(scene, self.case, self.policy));
            let comparison = Comparison::new(reference, reference);
            let probes = &self.probes(&comparison, reference);
            // No config says whether point lights are asked for yet, so the reference does.
            let (unlit, mut start, mut shown) =
                (Edit::Quirk(Quirk::NoPointLights), Vec::new(), Vec::new());
            if brief.has(Technique::PointLights) {
                let search = Search { brief: &brief, scene, probes };
                let loss = |edits| search.fit(edits).losses.iter().sum::<f32>();
                let gain = loss(Vec::new()) - loss(vec![unlit.clone()]);
                if let Some(finding) = brief.meaning(&unlit).err().filter(|_| gain > -3.0) {
                    shown.extend((gain > 100.0).then(|| finding.message.clone()));
                    brief.departures.push(finding.message);
                    start.push(unlit);
                }
            }
            let search = Search { brief: &brief, scene, probes };
            let found = self.inquiry(search, reference, &comparison, None).explain(&start);
            let faults = found.findings.into_iter().filter(|finding| !finding.is_doubtful);
            shown.extend(faults.map(|finding| finding.message));
            brief.departures.extend(shown.iter().cloned());
            let mut edits = with(&found.fit.edits, &start);
            edits.retain(|edit| brief.meaning(edit).is_ok() && !matches!(edit, Edit::Sampling(_)));
            Standard {
                brief,
                edits,
                shows_sampler: found.shows_sampler,
                departure: shown.join("; "),
            }
        })
    }

    fn inquiry<'a>(
        &'a self,
        search: Search<'a>,
        image: &'a RgbImage,
        comparison: &Comparison,
        shows_sampler: Option<bool>,
    ) -> Inquiry<'a> {
        let (reference, visible_area) = (&self.reference, comparison.visible_area());
        Inquiry { search, image, reference, visible_area, shows_sampler }
    }

    pub fn judge(&self, image: &RgbImage) -> Judgement {
        if image.dimensions() != self.case.size() {
            return Judgement::fail(wrong_size(image.dimensions(), self.case.size()));
        }
        let comparison = Comparison::new(image, &self.reference);
        let mut judgement = Judgement::pass("");
        if *image == self.reference {
            judgement.likeness = Likeness::Identical(comparison.lit());
        }
        if comparison.is_alike() && !self.case.sampling.is_random() {
            return judgement;
        }
        let probes = self.probes(&comparison, image);
        let gaps = match &self.scene {
            Some(scene) => self.by_model(scene, image, (&comparison, &probes), &mut judgement),
            None => self.by_reference(&comparison, &probes, &mut judgement),
        };
        if !judgement.findings.is_empty() {
            let pixels: Vec<_> =
                probes.iter().map(|probe| probe.pixel.map(|at| at as u16)).collect();
            judgement.verdict = Verdict::Fail;
            judgement.focus = Some(evidence::focus(image, &self.reference, &pixels, &gaps));
            judgement.evidence = Some(evidence::picture(image, &self.reference, &pixels, &gaps));
        }
        judgement
    }

    /// Adds the findings to `judgement`, and returns how wrong each probe is.
    fn by_model(
        &self,
        scene: &TracedScene,
        image: &RgbImage,
        (comparison, probes): (&Comparison, &[Probe]),
        judgement: &mut Judgement,
    ) -> Vec<u8> {
        let Standard { brief, edits, shows_sampler, .. } = self.standard(scene);
        let inquiry =
            self.inquiry(Search { brief, scene, probes }, image, comparison, Some(*shows_sampler));
        let search = &inquiry.search;
        if is_flat(image) && !is_flat(&self.reference) {
            let blank = Finding::new(Cause::Blank, "the image is blank: it is all one colour");
            judgement.findings.push(Finding { rivals: inquiry.causes_of_blank(), ..blank });
            return vec![0; probes.len()];
        }
        let mut found = inquiry.explain(edits);
        found.findings.retain(|finding| {
            !brief.departures.contains(&finding.message) && !comparison.is_alike()
        });
        let is_noisy = self.case.sampling.is_random()
            && !brief.departures.iter().any(|words| words.contains("where the config asks for"));
        if is_noisy && witnesses::has_noise_of(&self.reference, search, &found.fit) {
            judgement.add_copy_sign("it has the same random noise as the staff's image");
        }
        found.notes.dedup();
        found.notes.iter().for_each(|note| judgement.add_note(note));
        if found.findings.is_empty() {
            if self.case.sampling.is_random()
                && !found.shows_sampler
                && self.policy.grades_antialiasing
            {
                judgement
                    .add_note("there is too little noise here to tell this sampler from a grid");
            }
            return Vec::new();
        }
        if found.findings.iter().all(|finding| !finding.is_doubtful) {
            judgement.add_note("otherwise matches");
        }
        judgement.findings = found.findings;
        let mut harmless = found.fit.edits;
        harmless.retain(|edit| brief.meaning(edit).is_ok());
        let gap = |(probe, right): (&Probe, _)| {
            if probe.matches(right) { 0 } else { probe.error(right) as u8 }
        };
        probes.iter().zip(&search.fit(harmless).estimates).map(gap).collect()
    }

    fn by_reference(
        &self,
        comparison: &Comparison,
        probes: &[Probe],
        judgement: &mut Judgement,
    ) -> Vec<u8> {
        let is_wrong =
            |probe: &&Probe| !leftover::is_near(&self.reference, probe.pixel, probe.observed);
        if probes.iter().filter(is_wrong).map(|probe| probe.area).sum::<f32>()
            > comparison.visible_area()
        {
            let message = "it differs from the reference, and the scene is too large to say why";
            judgement.findings.push(Finding::new(Cause::Unknown, message));
        }
        probes.iter().map(|probe| u8::MAX * u8::from(is_wrong(&probe))).collect()
    }
}
