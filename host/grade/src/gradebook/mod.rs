//! What a person adds to the grader's points, and the way into a course's gradebook.

mod canvas;
mod decisions;
mod roster;
pub mod sheet;

use aalab_results::{Decision, Grades, Points, Submission, Undecided, Verdict};
pub use canvas::Canvas;
pub use decisions::Decisions;
pub use roster::Roster;

use crate::score::to_hundredths;

/// The criterion of a decision that adds points beyond the rubric's, or takes them for lateness.
pub const EXTRA_CREDIT: &str = "Extra credit";
/// The criterion of a remark on the whole submission.
pub const COMMENT: &str = "Comment";
/// With a cause after it, the criterion of a decision on what that slip costs.
pub const SLIP: &str = "Slip: ";

/// Makes each submission's points those of the grader with its present decisions.
pub fn add_up(grades: &mut Grades) {
    for submission in &mut grades.submissions {
        let record = &mut submission.record;
        let has_changed = record.undecided.is_some() || !record.decisions.is_empty();
        if let Some(Undecided { criteria, deductions }) = record.undecided.take() {
            (submission.criteria, submission.deductions) = (criteria, deductions);
        }
        if !record.decisions.is_empty() {
            let (criteria, deductions) =
                (submission.criteria.clone(), submission.deductions.clone());
            record.undecided = Some(Undecided { criteria, deductions });
        }
        for criterion in &mut submission.criteria {
            if let Some(points) = record.points_for(&criterion.name) {
                (criterion.earned, criterion.to_review) = (points, 0.0);
                criterion.verdict =
                    if points < criterion.points { Verdict::Fail } else { Verdict::Pass };
            }
        }
        for slip in &mut submission.deductions {
            slip.points = record.points_for(&format!("{SLIP}{}", slip.name)).unwrap_or(slip.points);
        }
        if has_changed {
            add_criteria(submission);
        }
        let items = grades.left_to_a_person.iter();
        let names = items.clone().map(|item| &*item.name);
        let is_own = |name: &&str| submission.criteria.iter().all(|it| it.name != *name);
        let names: std::collections::BTreeSet<_> =
            names.chain([EXTRA_CREDIT]).filter(is_own).collect();
        let given = sum(names.into_iter().filter_map(|name| submission.record.points_for(name)));
        submission.record.total = to_hundredths((submission.score + given).max(0.0));
        submission.record.total_out_of =
            to_hundredths(submission.out_of + sum(items.map(|item| item.points)));
    }
}

/// Makes all that a submission earned wait for a person.
pub fn hold(submission: &mut Submission, reason: &str) {
    for criterion in submission.criteria.iter_mut().filter(|criterion| criterion.earned > 0.0) {
        criterion.to_review =
            to_hundredths(criterion.to_review + std::mem::take(&mut criterion.earned));
        criterion.detail =
            format!("{reason}; {}", criterion.detail).trim_end_matches("; ").to_owned();
    }
    add_criteria(submission);
}

fn add_criteria(submission: &mut Submission) {
    let earned = sum(submission.criteria.iter().map(|criterion| criterion.earned));
    submission.score = to_hundredths((earned - deducted(submission)).max(0.0));
    let slips = submission.deductions.iter().map(|slip| waiting(submission, slip));
    let open = sum(submission.criteria.iter().map(|it| it.to_review).chain(slips));
    submission.to_review = to_hundredths(open.min(submission.out_of));
}

/// The part of a slip's cost that the grader left to review.
pub(crate) fn at_stake(submission: &Submission, slip: &Points) -> f64 {
    let faults = submission.faults.iter().filter(|fault| fault.cause == slip.name);
    let charges = faults.flat_map(|fault| &fault.charges).filter(|it| it.criterion.is_none());
    sum(charges.map(|charge| charge.to_review))
}

/// The part of a slip's cost that still waits for a person.
pub(crate) fn waiting(submission: &Submission, slip: &Points) -> f64 {
    let is_decided = submission.record.points_for(&format!("{SLIP}{}", slip.name)).is_some();
    if is_decided { 0.0 } else { at_stake(submission, slip) }
}

pub(crate) fn deducted(submission: &Submission) -> f64 {
    to_hundredths(sum(submission.deductions.iter().map(|slip| slip.points)))
}

/// The criteria that are left to a person, and have no points yet.
pub(crate) fn undecided_items<'a>(grades: &'a Grades, submission: &Submission) -> Vec<&'a str> {
    let names = grades.left_to_a_person.iter().map(|item| item.name.as_str());
    names.filter(|name| submission.record.points_for(name).is_none()).collect()
}

/// Each comment after the name of its criterion.
pub(crate) fn comments(submission: &Submission) -> impl Iterator<Item = String> {
    let decisions = submission.record.decisions.iter().filter(|it| !it.comment.is_empty());
    decisions.map(|Decision { criterion, comment, .. }| match criterion.as_str() {
        COMMENT => comment.clone(),
        _ => format!("{criterion}: {comment}"),
    })
}

/// Unlike `Iterator::sum`, it gives 0 for nothing and not -0.
fn sum(points: impl Iterator<Item = f64>) -> f64 {
    points.fold(0.0, |sum, points| sum + points)
}

#[cfg(test)]
mod tests {
    use aalab_results::{Charge, CriterionScore, Fault};

    use super::*;

    /// 6 of 10, with 4 waiting, then 5 of 5, less a slip of 3. A person gives 20 more.
    fn class() -> Grades {
        let criterion = |name: &str, points, earned, to_review| CriterionScore {
            name: name.into(),
            points,
            earned,
            to_review,
            ..CriterionScore::default()
        };
        let submission = Submission {
            score: 8.0,
            to_review: 4.0,
            out_of: 15.0,
            criteria: vec![criterion("A", 10.0, 6.0, 4.0), criterion("B", 5.0, 5.0, 0.0)],
            deductions: vec![Points { name: "flip".into(), points: 3.0 }],
            ..Submission::default()
        };
        let left_to_a_person = vec![Points { name: "Style".into(), points: 20.0 }];
        Grades {
            format: 1,
            rubric: "Quiz".into(),
            left_to_a_person,
            shard: None,
            submissions: vec![submission],
        }
    }

    fn decide(grades: &mut Grades, decisions: &[(&str, f64)]) -> [f64; 4] {
        let decision = |(criterion, points): &(&str, f64)| Decision {
            criterion: (*criterion).into(),
            points: Some(*points),
            comment: String::new(),
        };
        grades.submissions[0].record.decisions = decisions.iter().map(decision).collect();
        add_up(grades);
        let it = &grades.submissions[0];
        [it.score, it.to_review, it.record.total, it.record.total_out_of]
    }

    #[test]
    fn decisions_add_up_and_can_be_taken_back() {
        let grades = &mut class();
        assert_eq!(decide(grades, &[]), [8.0, 4.0, 8.0, 35.0]);
        let before = grades.clone();
        assert_eq!(decide(grades, &[("A", 9.1), ("Style", 17.2)]), [11.1, 0.0, 28.3, 35.0]);
        assert_eq!(
            decide(grades, &[("Slip: flip", 0.0), (EXTRA_CREDIT, 2.0)]),
            [11.0, 4.0, 13.0, 35.0]
        );
        assert_eq!(
            decide(grades, &[("A", 0.0), ("B", 1.0), (EXTRA_CREDIT, -9.0)]),
            [0.0, 0.0, 0.0, 35.0]
        );
        decide(grades, &[]);
        assert_eq!(*grades, before);
    }

    #[test]
    fn a_slip_waits_until_it_is_decided() {
        let grades = &mut class();
        let charges = vec![Charge { criterion: None, points: 0.0, to_review: 3.0 }];
        grades.submissions[0].faults.push(Fault {
            cause: "flip".into(),
            charges,
            ..Fault::default()
        });
        assert_eq!(decide(grades, &[("A", 10.0)]), [12.0, 3.0, 12.0, 35.0]);
        assert_eq!(decide(grades, &[("A", 10.0), ("Slip: flip", 1.0)]), [14.0, 0.0, 14.0, 35.0]);
    }

    #[test]
    fn held_points_are_not_in_the_score() {
        let grades = &mut class();
        hold(&mut grades.submissions[0], "why");
        assert_eq!(decide(grades, &[]), [0.0, 15.0, 0.0, 35.0]);
        assert_eq!(decide(grades, &[("B", 5.0)]), [2.0, 10.0, 2.0, 35.0]);
    }
}
