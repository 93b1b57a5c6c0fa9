//! The arithmetic of points. Every expected figure is worked out in its comment.

use std::path::Path;

use Technique::*;
use aalab_results::Verdict;

use super::*;
use crate::{Finding, Likeness};

/// Grid 6, mip level 20, shapes 16 over two techniques, shadows 12; a slip costs 3.
const RUBRIC: &str = r#"{"format": 2, "name": "Quiz", "criteria": [
    {"name": "Grid", "points": 6, "technique": "grid"},
    {"name": "Level", "points": 20, "technique": "mip-level"},
    {"name": "Shapes", "points": 16, "techniques": ["cube", "cone"]},
    {"name": "Shadows", "points": 12, "technique": "shadows"},
    {"name": "Unseen", "points": 7, "technique": "random"}
]}"#;
const SHOWS: [&[Technique]; 4] = [
    &[Grid, Cube, Shadows],
    &[Grid, MipLevel, Cube, Shadows],
    &[MipLevel, Cube, Shadows],
    &[Cone, Cube],
];

fn outcomes(findings: [&[Finding]; 4]) -> Vec<Outcome> {
    let outcome = |(index, findings): (usize, &[Finding])| Outcome {
        name: format!("case_{index}"),
        shows: SHOWS[index].into(),
        judgement: Judgement {
            verdict: if findings.is_empty() { Verdict::Pass } else { Verdict::Fail },
            findings: findings.into(),
            ..Judgement::default()
        },
        ..Outcome::default()
    };
    findings.into_iter().enumerate().map(outcome).collect()
}

/// Also checks that every point is earned, waiting or charged to one fault.
fn scored_by(rubric: &str, outcomes: Vec<Outcome>) -> Submission {
    let rubric = Rubric::parse(rubric, Path::new("quiz.json")).unwrap();
    let submission = score(&rubric, "ada".to_owned(), outcomes);
    let charges = || submission.faults.iter().flat_map(|fault| &fault.charges);
    let (lost, held) =
        (total(charges().map(|one| one.points)), total(charges().map(|one| one.to_review)));
    if submission.score > 0.0 {
        assert!(
            (submission.score + lost + held - submission.out_of).abs() < 0.025,
            "{submission:#?}"
        );
        assert!((submission.to_review - held).abs() < 0.025, "{submission:#?}");
    }
    submission
}

fn points(findings: [&[Finding]; 4]) -> [f64; 2] {
    let submission = scored_by(RUBRIC, outcomes(findings));
    assert_eq!(submission.out_of, 54.0);
    [submission.score, submission.to_review]
}

fn fault(cause: Cause, blames: &[Technique]) -> [Finding; 1] {
    [Finding::new(cause, "why").blaming(blames.iter().copied())]
}

#[test]
fn out_of_is_the_same_for_all_work_and_none() {
    assert_eq!(points([&[]; 4]), [54.0, 0.0]);
    assert_eq!(points([&fault(Cause::Missing, &[]); 4]), [0.0, 0.0]);
}

#[test]
fn a_slip_costs_once_and_never_goes_below_zero() {
    let shift = fault(Cause::Shift, &[Camera]);
    assert_eq!(points([&shift; 4]), [51.0, 0.0]);
    let missing = fault(Cause::Missing, &[]);
    let slips = [Cause::Shift, Cause::Flip, Cause::Gamma, Cause::Aspect]
        .map(|cause| Finding::new(cause, ""));
    // The last case alone earns the cone's 8 and a quarter of the cube's 8, less 4 slips of 3.
    assert_eq!(points([&missing, &missing, &missing, &slips]), [0.0, 0.0]);
}

#[test]
fn a_wrong_sampler_costs_its_criterion_and_a_wrong_level_its_share() {
    assert_eq!(points([&fault(Cause::WrongSampler, &[Grid]), &[], &[], &[]]), [48.0, 0.0]);
    // One of the level's two cases.
    assert_eq!(points([&[], &[], &fault(Cause::MipLevel, &[MipLevel]), &[]]), [44.0, 0.0]);
}

#[test]
fn wrong_shading_keeps_partial_credit_and_absent_shading_none() {
    let wrong = fault(Cause::Shadows, &[Shadows]);
    // Half of 12; then half of a third of 12, which is raised to a slip's 3.
    assert_eq!(points([&wrong, &wrong, &wrong, &[]]), [48.0, 0.0]);
    assert_eq!(points([&wrong, &[], &[], &[]]), [51.0, 0.0]);
    let absent = wrong.map(|finding| finding.absence(true));
    assert_eq!(points([&absent, &absent, &absent, &[]]), [42.0, 0.0]);
}

#[test]
fn a_missing_case_costs_its_share_of_all_and_a_blank_one_of_its_subject() {
    // The cone's 8, and a quarter of the cube's 8.
    assert_eq!(points([&[], &[], &[], &fault(Cause::Missing, &[])]), [44.0, 0.0]);
    assert_eq!(points([&[], &[], &[], &fault(Cause::Blank, &[])]), [46.0, 0.0]);
}

#[test]
fn what_is_unknown_waits_and_is_not_lost() {
    // Half of the level's 20; the same case still earns the grid.
    let unknown = fault(Cause::Unknown, &[MipLevel]);
    let submission = scored_by(RUBRIC, outcomes([&[], &unknown, &[], &[]]));
    assert_eq!([submission.score, submission.to_review], [44.0, 10.0]);
    let waiting: Vec<_> = submission.cases.iter().map(|case| case.needs_review).collect();
    assert_eq!(waiting, [false, true, false, false]);
    // Shading that the rubric has no line for puts one slip at stake.
    let unknown = fault(Cause::Unknown, &[Specular]);
    assert_eq!(points([&unknown; 4]), [51.0, 3.0]);
}

#[test]
fn a_proven_fault_accounts_for_an_unknown_one() {
    let unknown = fault(Cause::Unknown, &[Grid, MipLevel]);
    let submission =
        scored_by(RUBRIC, outcomes([&fault(Cause::WrongSampler, &[Grid]), &unknown, &[], &[]]));
    assert_eq!([submission.score, submission.to_review], [48.0, 0.0]);
    assert_eq!(submission.faults.len(), 1);
    assert_eq!(submission.faults[0].cases, ["case_0", "case_1"]);
}

#[test]
fn the_rival_that_accounts_for_most_cases_is_charged() {
    let [shadows] = fault(Cause::Shadows, &[Shadows]);
    let either =
        fault(Cause::Normals, &[Cube]).map(|one| Finding { rivals: vec![shadows.clone()], ..one });
    let blank =
        fault(Cause::Blank, &[]).map(|one| Finding { rivals: vec![shadows.clone()], ..one });
    let submission = scored_by(RUBRIC, outcomes([&either, &[shadows], &blank, &[]]));
    // Half of the shadows' 12, and nothing else.
    assert_eq!([submission.score, submission.to_review], [48.0, 0.0]);
    assert_eq!(submission.cases[0].causes, ["shadows", "normals"]);
    // With nothing to choose by, the least that it could cost waits.
    assert_eq!(points([&either, &[], &[], &[]]), [51.0, 3.0]);
}

#[test]
fn an_optional_case_costs_nothing_and_one_that_was_not_run_waits() {
    let mut all = outcomes([&[], &fault(Cause::WrongSampler, &[Grid]), &[], &[]]);
    all[1].is_optional = true;
    assert_eq!(scored_by(RUBRIC, all.clone()).score, 54.0);
    all[3].judgement = Judgement::not_run("no time");
    // The cone's 8, and a third of the cube's 8.
    let submission = scored_by(RUBRIC, all);
    assert_eq!([submission.score, submission.to_review], [43.33, 10.67]);
}

#[test]
fn copies_keep_their_verdicts_and_their_points_wait() {
    let mut all = outcomes([&[]; 4]);
    all.iter_mut().for_each(|outcome| outcome.judgement.likeness = Likeness::Identical(1000));
    assert_eq!(scored_by(RUBRIC, all.clone()).score, 54.0);
    let mut noisy = all.clone();
    noisy[0].judgement.add_copy_sign("the same noise");
    all.iter_mut().for_each(|outcome| outcome.judgement.likeness = Likeness::Identical(500_000));
    for copies in [noisy, all] {
        let submission = scored_by(RUBRIC, copies);
        assert_eq!([submission.score, submission.to_review], [0.0, 54.0]);
        assert_eq!(submission.count(Verdict::Pass), 4);
        assert!(submission.criteria[0].detail.contains("copied"));
    }
}

#[test]
fn a_criterion_may_name_its_cases() {
    let rubric = r#"{"format": 2, "name": "Other", "criteria": [
        {"name": "First", "points": 10, "cases": ["CASE_0", "*_1"]},
        {"name": "Last", "points": 8, "cases": ["case_2", "c*3"]}
    ]}"#;
    let wrong = fault(Cause::Refraction, &[Refraction]);
    let points = |findings| {
        let submission = scored_by(rubric, outcomes(findings));
        [submission.score, submission.to_review]
    };
    // Half of the first criterion; a slip where the fault is in both; half of each waits.
    assert_eq!(points([&wrong, &[], &[], &[]]), [13.0, 0.0]);
    assert_eq!(points([&wrong, &[], &wrong, &[]]), [15.0, 0.0]);
    let unknown = fault(Cause::Unknown, &[Diffuse]);
    assert_eq!(points([&unknown, &[], &unknown, &[]]), [9.0, 9.0]);
}

#[test]
fn a_rubric_that_would_charge_twice_or_says_too_much_is_refused() {
    let refusal = |criteria: &str| {
        let text = format!(r#"{{"name": "A", "criteria": [{criteria}]}}"#);
        Rubric::parse(&text, Path::new("a.json")).unwrap_err().to_string()
    };
    let twice = r#"{"name": "A", "points": 1, "techniques": ["cube", "cube"]}"#;
    assert!(refusal(twice).contains("cost twice"));
    let both = r#"{"name": "A", "points": 1, "technique": "cube", "cases": ["a"]}"#;
    assert!(refusal(both).contains("only one of"));
    assert!(refusal(r#"{"name": "A", "points": 1, "cases": []}"#).contains("at least one"));
}

#[test]
fn the_bundled_rubrics_give_80_and_leave_20_to_a_person() {
    for name in ["antialias", "intersect", "illuminate"] {
        let rubric = Rubric::named_or_load(Path::new(name)).unwrap();
        assert_eq!(total(rubric.criteria.iter().map(|criterion| criterion.points.points)), 80.0);
        assert_eq!(rubric.left_to_a_person[0].points, 20.0);
    }
}
