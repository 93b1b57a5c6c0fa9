//! From verdicts to points.
//!
//! A submission's findings become the fewest causes that account for them, and each cause is charged
//! once. What no image settles is neither earned nor lost: it waits for review.

mod causes;
mod ledger;
#[cfg(test)]
mod tests;

use aalab_results::{GradedCase, Submission, Verdict};
use ledger::Ledger;

use crate::{Cause, Judgement, Rubric, Technique};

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
    /// Whether it has a verdict, or should have had one.
    fn is_due(&self) -> bool {
        self.judgement.verdict != Verdict::Ungraded || self.has(Cause::NotRun)
    }

    fn has(&self, cause: Cause) -> bool {
        self.judgement.findings.iter().any(|finding| finding.causes[0] == cause)
    }
}

/// Adds up one submission.
pub fn score(rubric: &Rubric, name: String, mut outcomes: Vec<Outcome>) -> Submission {
    let counts = counted(rubric, &outcomes);
    for (outcome, _) in outcomes.iter_mut().zip(&counts).filter(|(_, counts)| !**counts) {
        if outcome.judgement.verdict == Verdict::Fail {
            outcome.judgement.add_note("optional, so it costs nothing");
        }
    }
    causes::settle_rivals(&mut outcomes);
    let mut ledger = Ledger::new(rubric, &outcomes, &counts);
    let faults: Vec<_> =
        causes::group(&outcomes).iter().map(|group| ledger.charge(group)).collect();
    let Ledger { deductions, waiting, .. } = &ledger;
    let case = |(index, outcome): (usize, &Outcome)| GradedCase {
        name: outcome.name.clone(),
        verdict: outcome.judgement.verdict,
        causes: outcome.judgement.causes(),
        message: outcome.judgement.message(),
        optional: outcome.is_optional,
        needs_review: waiting.contains(&index),
        focus: outcome.judgement.focus,
        evidence: outcome.evidence.clone(),
        log: outcome.log.clone(),
        ..GradedCase::default()
    };
    let criteria = ledger.criteria();
    let earned = total(criteria.iter().map(|criterion| criterion.earned));
    let deducted = total(deductions.iter().map(|deduction| deduction.points));
    let charges = faults.iter().flat_map(|fault| &fault.charges);
    let slips_held =
        charges.filter(|charge| charge.criterion.is_none()).map(|charge| charge.to_review);
    // A slip in doubt can win back no more than it took.
    let slips_held = (total(slips_held) + (earned - deducted).min(0.0)).max(0.0);
    Submission {
        name,
        score: to_hundredths((earned - deducted).max(0.0)),
        to_review: total(criteria.iter().map(|criterion| criterion.to_review).chain([slips_held])),
        out_of: ledger.out_of(),
        criteria,
        deductions: deductions.clone(),
        faults,
        cases: outcomes.iter().enumerate().map(case).collect(),
        ..Submission::default()
    }
}

/// Whether each outcome bears on the points. An optional case does only where it is the one
/// evidence of a technique, or where the rubric names it.
fn counted(rubric: &Rubric, outcomes: &[Outcome]) -> Vec<bool> {
    let required = outcomes.iter().filter(|outcome| !outcome.is_optional && outcome.is_due());
    let shown: Vec<_> = required.flat_map(|outcome| &outcome.shows).collect();
    let is_sole = |technique: &Technique| rubric.grades(*technique) && !shown.contains(&technique);
    let is_named =
        |outcome: &Outcome| rubric.criteria.iter().any(|criterion| criterion.names(&outcome.name));
    let counts = |outcome: &Outcome| {
        !outcome.is_optional || outcome.shows.iter().any(is_sole) || is_named(outcome)
    };
    outcomes.iter().map(counts).collect()
}

fn total(points: impl Iterator<Item = f64>) -> f64 {
    to_hundredths(points.sum())
}

/// Never -0.
pub(crate) fn to_hundredths(points: f64) -> f64 {
    (100.0 * points).round() / 100.0 + 0.0
}
