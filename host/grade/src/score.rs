//! From verdicts to points.
//!
//! A fault costs once, however many cases it fails. One that is traced to a technique costs that
//! technique's criterion, and any other named slip costs the rubric's `slipPoints`. A case that
//! shows nothing, being missing or wrong for an unknown reason, costs its share of the criteria
//! that it would have shown. An optional case costs nothing, since it could have been left out.

use aalab_results::{CriterionScore, GradedCase, Points, Submission, Verdict};

use crate::{Cause, Finding, Judgement, Rubric, Technique};

/// One case of one submission.
#[derive(Clone, Debug, Default)]
pub struct Outcome {
    pub name: String,
    /// The techniques that a pass is evidence of.
    pub shows: Vec<Technique>,
    pub is_optional: bool,
    /// Whether it tests a plugin itself, so that what it finds holds for every scene.
    pub is_trial: bool,
    pub judgement: Judgement,
    /// Where the judgement's picture was written.
    pub evidence: Option<String>,
    pub log: String,
}

impl Outcome {
    fn is_graded(&self) -> bool {
        self.judgement.verdict != Verdict::Ungraded
    }

    fn blame_on(&self, technique: Technique) -> Option<&Finding> {
        self.judgement.findings.iter().find(|finding| finding.blames.contains(&technique))
    }
}

/// Adds up one submission.
pub fn score(rubric: &Rubric, name: String, mut outcomes: Vec<Outcome>) -> Submission {
    let required = outcomes.iter().filter(|outcome| !outcome.is_optional && outcome.is_graded());
    let shown: Vec<Technique> = required.flat_map(|outcome| outcome.shows.clone()).collect();
    // An optional case counts only where it is the one evidence of a technique.
    let counts = |outcome: &Outcome| {
        !outcome.is_optional || outcome.shows.iter().any(|technique| !shown.contains(technique))
    };
    for outcome in outcomes.iter_mut().filter(|outcome| !counts(outcome)) {
        if outcome.judgement.verdict == Verdict::Fail {
            outcome.judgement.add_note("optional, so it costs nothing");
        }
    }
    let counted: Vec<_> = outcomes.iter().filter(|one| one.is_graded() && counts(one)).collect();
    let findings = || counted.iter().flat_map(|outcome| &outcome.judgement.findings);
    let blamed: Vec<Technique> = findings().flat_map(|finding| finding.blames.clone()).collect();
    let criteria: Vec<_> = rubric
        .criteria
        .iter()
        .map(|(points, technique)| score_criterion(points, *technique, &counted, &blamed))
        .collect();
    let mut deductions: Vec<Points> = Vec::new();
    for slip in findings()
        .filter(|finding| finding.blames.is_empty() && !finding.causes[0].hides_the_work())
    {
        let name = slip.causes[0].name();
        if deductions.iter().all(|deduction| deduction.name != name) {
            deductions.push(Points { name, points: rubric.slip_points });
        }
    }
    let sum = |points: &mut dyn Iterator<Item = f64>| points.fold(0.0, |sum, points| sum + points);
    let earned = sum(&mut criteria.iter().map(|criterion| criterion.earned));
    let deducted = sum(&mut deductions.iter().map(|deduction| deduction.points));
    let judged = criteria.iter().filter(|criterion| criterion.verdict != Verdict::Ungraded);
    let case = |Outcome { name, judgement, evidence, log, .. }| GradedCase {
        name,
        verdict: judgement.verdict,
        causes: judgement.causes(),
        message: judgement.message(),
        evidence,
        log,
        ..GradedCase::default()
    };
    Submission {
        name,
        score: to_hundredths((earned - deducted).max(0.0)),
        out_of: to_hundredths(sum(&mut judged.map(|criterion| criterion.points))),
        criteria,
        deductions,
        cases: outcomes.into_iter().map(case).collect(),
        ..Submission::default()
    }
}

fn score_criterion(
    Points { name, points }: &Points,
    technique: Technique,
    outcomes: &[&Outcome],
    blamed: &[Technique],
) -> CriterionScore {
    let scored = |verdict, share: f64, detail| CriterionScore {
        name: name.clone(),
        points: *points,
        earned: to_hundredths(points * share),
        verdict,
        detail,
        ..CriterionScore::default()
    };
    let cases: Vec<_> = outcomes.iter().filter(|one| one.shows.contains(&technique)).collect();
    let blames = || outcomes.iter().filter_map(|one| Some((one, one.blame_on(technique)?)));
    let blame = blames().next().map(|(_, finding)| finding.message.clone());
    // A renderer works out the mip level for each kind of shape apart, and may have some right.
    // An image with no mipmapping says nothing against the levels that other images show.
    let may_be_partly_right = blames().all(|(outcome, finding)| {
        !outcome.is_trial
            && (technique == Technique::MipLevel || finding.causes.contains(&Cause::NoMipmapping))
    });
    if let Some(message) = blame.clone().filter(|_| !may_be_partly_right) {
        return scored(Verdict::Fail, 0.0, message);
    }
    if cases.is_empty() {
        return scored(Verdict::Ungraded, 0.0, "no case shows this".to_owned());
    }
    let is_lost = |outcome: &&&&Outcome| {
        // A fault that is paid for elsewhere is the likeliest reason for an unknown one here.
        let is_paid_for = blame.is_none() && outcome.shows.iter().any(|one| blamed.contains(one));
        let mut causes = outcome.judgement.findings.iter().map(|finding| finding.causes[0]);
        outcome.blame_on(technique).is_some()
            || causes
                .any(|cause| cause.hides_the_work() && !(cause == Cause::Unknown && is_paid_for))
    };
    match cases.iter().filter(is_lost).count() {
        0 => scored(Verdict::Pass, 1.0, String::new()),
        lost => {
            // Other cases may fail on other shapes, so the reason is given as one case's.
            let reason =
                blames().next().map_or("no usable evidence".to_owned(), |(case, finding)| {
                    format!("in {}, {}", case.name, finding.message)
                });
            let all = aalab_report::text::count(cases.len(), "case");
            let share = 1.0 - lost as f64 / cases.len() as f64;
            scored(Verdict::Fail, share, format!("{lost} of {all} lost: {reason}"))
        }
    }
}

fn to_hundredths(points: f64) -> f64 {
    (100.0 * points).round() / 100.0
}
