//! Programs with several faults at once. Each must lose its own criteria and slips, and no others.

use std::fs;
use std::path::Path;

use aalab_grade::Technique;
use aalab_results::{Grades, Submission};
use serde_json::json;

use crate::course::{Course, aalab, fresh_folder, grade, save};
use crate::solutions::name_of;
use crate::student::Edit::{self, *};
use crate::student::Student;

/// A program, and the criteria and slips that it loses points on.
type Row = (&'static [Edit], &'static [&'static str]);

const GRID: &str = "Regular grid sampling";
const RANDOM: &str = "Random sampling";
const STRATIFIED: &str = "Stratified sampling";

const ANTIALIAS: &[Row] = &[
    (&[FlipsWithHeightLessOne, NoJitter], &["shift", STRATIFIED]),
    (&[ShortShadowRays, IgnoresStrata], &["shadows", STRATIFIED]),
    (&[WidthAngleTimesAspect, DoubledFootprint], &["aspect", "Mip level"]),
    (&[KernelOffCentre, IgnoresSupersampling], &["Image downsampling", GRID, RANDOM, STRATIFIED]),
    (&[TruncatesPositions, DimTexture], &["texture-blend", GRID, RANDOM, STRATIFIED]),
    (
        &[FlipsWithHeightLessOne, ShortShadowRays, DimTexture],
        &["shift", "shadows", "texture-blend"],
    ),
    (
        &[Gamma, NoBlend, OneNumberForBothAxes],
        &["gamma", "Trilinear filtering", RANDOM, STRATIFIED],
    ),
    (&[NoInterpolation, AddsOneToColumn, NoJitter], &["shift", "Bilinear filtering", STRATIFIED]),
    // The grader has no model of a vignette, so it may only ask a person about it.
    (&[Vignette, NoJitter], &[STRATIFIED]),
    (&[Vignette, FlipsWithHeightLessOne], &["shift"]),
];

/// Under a rubric with a criterion for each technique, which has the technique's name.
const SHADING: &[Row] = &[
    (&[], &[]),
    (&[Rounds, LargeOffset, OffsetAlongNormal, ClampsEachSampleOnly], &[]),
    (&[WidthAngleTimesAspect], &["camera"]),
    (&[Vignette], &[]),
    (&[WidthAngleTimesAspect, LinearSpot], &["camera", "spot-lights"]),
    (&[HalfVector, ShortShadowRays], &["specular", "shadows"]),
    (&[UnweightedReflection, NoAttenuation], &["reflection", "attenuation"]),
    (&[DirectionalAsPoint, RepeatsLostOnCylinder], &["directional-lights", "texture-mapping"]),
    (&[NoSpecular, DimTexture, RowsFromBottom], &["specular", "texture-mapping", "camera"]),
    (&[FlippedConeNormals, NoAttenuation, LinearSpot], &["cone", "attenuation", "spot-lights"]),
];

fn grade_programs(course: &Course, rubric: &Path, rows: &[Row]) -> Grades {
    let class = fresh_folder(&format!("{}-combined", course.name));
    let folders: Vec<_> = rows.iter().map(|(edits, _)| class.join(name_of(edits))).collect();
    for case in &course.cases {
        let scene = case.load_scene(&course.folder).unwrap();
        for ((edits, _), folder) in rows.iter().zip(&folders) {
            fs::create_dir_all(folder).unwrap();
            save(&Student::new(edits, &case.config, &scene).render().unwrap(), folder, &case.name);
        }
    }
    let mut command = aalab();
    command.args(["grade", "--course"]).arg(&course.folder).arg("--rubric").arg(rubric);
    grade(
        command.arg("--images").args(folders),
        &fresh_folder(&format!("{}-combined-grades", course.name)),
    )
}

/// The criteria and slips on which points were lost, as opposed to waiting for review.
fn losses(submission: &Submission) -> Vec<&str> {
    let charges = submission
        .faults
        .iter()
        .flat_map(|fault| fault.charges.iter().map(move |charge| (fault, charge)));
    let lost = charges.filter(|(_, charge)| charge.points > 0.0);
    let mut names: Vec<_> =
        lost.map(|(fault, charge)| &**charge.criterion.as_ref().unwrap_or(&fault.cause)).collect();
    names.sort_unstable();
    names.dedup();
    names
}

fn assert_losses(grades: &Grades, rows: &[Row]) {
    let mut wrong = Vec::new();
    for (edits, expected) in rows {
        let submission = grades.submissions.iter().find(|one| one.name == name_of(edits)).unwrap();
        let mut expected = expected.to_vec();
        expected.sort_unstable();
        if losses(submission) != expected
            || (submission.to_review > 0.0) != edits.contains(&Vignette)
        {
            wrong.push(format!(
                "{} should lose {expected:?}, but has {:?}",
                submission.name, submission.faults
            ));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn each_of_several_faults_costs_only_its_own_antialiasing() {
    assert_losses(&grade_programs(Course::own(), Path::new("antialias"), ANTIALIAS), ANTIALIAS);
}

#[test]
fn each_of_several_faults_costs_only_its_own_shading() {
    let shading = Technique::NAMES.iter().skip_while(|(name, _)| *name != "camera");
    let criteria: Vec<_> =
        shading.map(|(name, _)| json!({"name": name, "points": 10, "technique": name})).collect();
    let rubric = fresh_folder("shading-rubric").join("rubric.json");
    fs::write(&rubric, json!({"format": 2, "name": "Shading", "criteria": criteria}).to_string())
        .unwrap();
    assert_losses(&grade_programs(&Course::shading(), &rubric, SHADING), SHADING);
}
