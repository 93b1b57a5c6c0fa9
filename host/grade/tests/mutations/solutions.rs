//! The student's renderer with each edit, graded by its images.

use std::fs;

use aalab_grade::course::CourseCase;
use aalab_results::{GradedCase, Grades};
use aalab_scene::{ColourSpace, Config, Scene};

use crate::course::{Course, fresh_folder, save};
use crate::student::Edit::{self, *};
use crate::student::Student;
use crate::tally::Tally;

/// Which configs an edit bears on.
type Scope = fn(&Config) -> bool;
const ALL: Scope = |_| true;
const SUPERSAMPLED: Scope = |config| config.spp() > 1;
const GRID: Scope = |config| SUPERSAMPLED(config) && config.sampler() == "grid";
const RANDOM: Scope = |config| config.sampler() == "random";
const STRATIFIED: Scope = |config| config.sampler() == "stratified";
const JITTERED: Scope = |config| config.sampler() != "grid";
const BILINEAR: Scope = |config| !config.mipmapping && !SUPERSAMPLED(config);
const MIPMAPPED: Scope = |config| config.mipmapping;
const ONE_LEVEL: Scope = |config| config.mipmapping && config.texture_filter == "bilinear";
const TRILINEAR: Scope = |config| config.texture_filter == "trilinear";

const CORRECT: &[(&[Edit], Scope)] = &[
    (&[], ALL),
    (&[Rounds], ALL),
    (&[OtherGenerator], JITTERED),
    (&[FloatLevels], MIPMAPPED),
    (&[WrappingLevels], MIPMAPPED),
    (&[ClampedLevels], MIPMAPPED),
    (&[LevelsFromPrevious, FloatLevels], MIPMAPPED),
    (&[NearestLevel], ONE_LEVEL),
    (&[NoHalfTexel], ALL),
    (&[OffsetAlongNormal], ALL),
    (&[LargeOffset], ALL),
    (&[LargeOffset, OffsetAlongNormal], ALL),
    (&[ClampsEachSampleOnly], ALL),
    (&[ClampsEachPixelOnly], SUPERSAMPLED),
    (&[TruncatesEachSample], SUPERSAMPLED),
    (&[Rounds, OtherGenerator, FloatLevels, WrappingLevels, NearestLevel, NoHalfTexel], ALL),
];

const FAULTY: &[(Edit, Scope, &str)] = &[
    (FlipsWithHeightLessOne, ALL, "shift"),
    (AddsOneToColumn, ALL, "shift"),
    (AimsAtCorner, ALL, "shift"),
    (RowsFromBottom, ALL, "flip"),
    (LeftHanded, ALL, "flip"),
    (Gamma, ALL, "gamma"),
    (SquareRoot, ALL, "gamma"),
    (BlueFirst, ALL, "channel-order"),
    (SwapsWidthAndHeight, BILINEAR, "size"),
    (NeverHits, ALL, "blank"),
    (NeverSaves, BILINEAR, "missing"),
    (DividesByOneMore, SUPERSAMPLED, "brightness"),
    (IgnoresSupersampling, SUPERSAMPLED, "no-antialiasing"),
    (OffsetsLeftOut, SUPERSAMPLED, "no-antialiasing"),
    (GridAtCellCorners, GRID, "wrong-sampler"),
    (NoJitter, STRATIFIED, "wrong-sampler"),
    (IgnoresStrata, STRATIFIED, "wrong-sampler"),
    (AlwaysStratified, |config| GRID(config) || RANDOM(config), "wrong-sampler"),
    (OneVerticalJitter, STRATIFIED, "wrong-sampler"),
    (OneJitterForAllCells, STRATIFIED, "wrong-sampler"),
    (ReseedsEachPixel, JITTERED, "wrong-sampler"),
    (OneNumberForBothAxes, RANDOM, "wrong-sampler"),
    (JitterInFirstCell, STRATIFIED, "wrong-sampler"),
    (TruncatesPositions, SUPERSAMPLED, "wrong-sampler"),
    (CountTakenForSide, |config| SUPERSAMPLED(config) && !config.mipmapping, "wrong-sampler"),
    (NoInterpolation, BILINEAR, "wrong-filter"),
    (SwappedTexelWeights, BILINEAR, "wrong-filter"),
    (InterpolatesAcrossOnly, BILINEAR, "wrong-filter"),
    (NoMipmapping, MIPMAPPED, "wrong-filter"),
    (DoubledFootprint, MIPMAPPED, "mip-level"),
    (HalvedFootprint, TRILINEAR, "mip-level"),
    (NaturalLogarithm, MIPMAPPED, "mip-level"),
    (ShorterDerivative, MIPMAPPED, "mip-level"),
    (RepeatsLeftOut, MIPMAPPED, "mip-level"),
    (ConeFootprintDoubled, MIPMAPPED, "mip-level"),
    (SampleCountLeftOut, |config| GRID(config) && config.mipmapping, "mip-level"),
    (FinerLevel, ONE_LEVEL, "mip-level"),
    (NoBlend, TRILINEAR, "wrong-filter"),
    (SwappedLevelWeights, TRILINEAR, "wrong-filter"),
    (ShortChain, MIPMAPPED, "mip-level"),
    (SkipsTexels, MIPMAPPED, "downsampling"),
    (KernelDoesNotWiden, MIPMAPPED, "downsampling"),
    (KernelOffCentre, MIPMAPPED, "downsampling"),
];

/// Has each solution render the cases in its scope, or `most` of them, and grades the class.
fn grade_solutions(course: &Course, most: usize) -> Grades {
    let class = fresh_folder(&format!("{}-solutions", course.name));
    let scenes: Vec<_> =
        course.cases.iter().map(|case| case.load_scene(&course.folder).unwrap()).collect();
    let hand_in = |edits: &[Edit], scope: Scope, most: usize| {
        let folder = class.join(name_of(edits));
        fs::create_dir(&folder).unwrap();
        // The student's renderer would take minutes over a case of many samples.
        let is_chosen = |(case, scene): &(&CourseCase, &Scene)| {
            let is_hidden =
                edits.iter().any(|edit| matches!(edit, SkipsTexels | KernelDoesNotWiden))
                    && !has_fine_detail(scene);
            scope(&case.config) && case.config.spp() <= 16 && !is_hidden
        };
        let chosen: Vec<_> = course.cases.iter().zip(&scenes).filter(is_chosen).collect();
        let count = most.min(chosen.len());
        let spread = (0..count).map(|step| chosen[step * chosen.len() / count]);
        let render = |(case, scene): (&CourseCase, _)| {
            if let Some(image) = Student::new(edits, &case.config, scene).render() {
                save(&image, &folder, &case.name);
            }
            case.name.clone()
        };
        (name_of(edits), spread.map(render).collect::<Vec<_>>())
    };
    let most_of = |edits: &[Edit]| if edits.is_empty() { usize::MAX } else { most };
    let correct: Vec<_> =
        CORRECT.iter().map(|&(edits, scope)| hand_in(edits, scope, most_of(edits))).collect();
    let faulty: Vec<_> =
        FAULTY.iter().map(|&(edit, scope, _)| hand_in(&[edit], scope, most)).collect();

    let grades = course.grade_images(&class);
    let cases_of = |(name, handed): &(String, Vec<String>)| -> Vec<&GradedCase> {
        let submission = grades.submissions.iter().find(|one| one.name == *name).unwrap();
        submission.cases.iter().filter(|case| handed.contains(&case.name)).collect()
    };
    let mut tally = Tally::default();
    correct.iter().for_each(|solution| tally.correct(&solution.0, &cases_of(solution)));
    for (solution, (_, _, cause)) in faulty.iter().zip(FAULTY) {
        tally.faulty(&solution.0, cause, &cases_of(solution));
    }
    tally.assert_good(&format!("Renderers on the {} course", course.name));
    grades
}

/// Picking texels from a checkerboard gives the levels that averaging them does, up to the last few.
fn has_fine_detail(scene: &Scene) -> bool {
    scene.textures.iter().any(|texture| {
        let image = texture.image(ColourSpace::Stored);
        image.texels.chunks_exact(2).any(|pair| pair[0] != pair[1])
    })
}

pub fn name_of(edits: &[Edit]) -> String {
    let names: Vec<_> = edits.iter().map(|edit| format!("{edit:?}")).collect();
    if edits.is_empty() { "Plain".to_owned() } else { names.join("-") }
}

#[test]
fn another_renderer_is_judged_rightly_on_our_own_course() {
    let grades = grade_solutions(Course::own(), usize::MAX);
    let of = |name: &str| grades.submissions.iter().find(|one| one.name == name).unwrap();
    let says = |name: &str, case: &str| {
        &*of(name).cases.iter().find(|one| one.name == case).unwrap().message
    };
    assert_eq!((of("Plain").score, of("Plain").out_of), (80.0, 80.0));
    // Every case fails, and the slip costs its 3 points once.
    assert_eq!(of("FlipsWithHeightLessOne").count(aalab_results::Verdict::Fail), 8);
    assert_eq!(of("FlipsWithHeightLessOne").score, 77.0);
    assert_eq!(
        says("FlipsWithHeightLessOne", "shapes_trilinear"),
        "one row too high; otherwise matches"
    );
    // Downsampling, mip generation, mip level and trilinear filtering.
    let earned = |name| of(name).criteria[4..].iter().map(|one| one.earned).collect::<Vec<_>>();
    assert_eq!(earned("DoubledFootprint"), [25.0, 5.0, 0.0, 5.0]);
    assert_eq!(earned("KernelOffCentre"), [0.0, 5.0, 20.0, 5.0]);
    assert_eq!(earned("NoMipmapping"), [0.0; 4]);
    let on_the_cone = says("ConeFootprintDoubled", "shapes_trilinear");
    assert!(
        on_the_cone.starts_with("mip level about 1 too coarse, only on the cone"),
        "{on_the_cone}"
    );
}

#[test]
#[ignore = "needs the course's data"]
fn another_renderer_is_judged_rightly_on_cs1230() {
    let most = std::env::var("AALAB_CASES_EACH").map_or(2, |count| count.parse().unwrap());
    grade_solutions(&Course::cs1230(), most);
}

#[test]
fn random_samplers_raise_no_false_alarm_and_are_told_apart() {
    let seeds = std::env::var("AALAB_SEEDS").map_or(20, |count| count.parse().unwrap());
    let (course, class) = (Course::own(), fresh_folder("seeds"));
    let is_chosen = |case: &&CourseCase| JITTERED(&case.config) && !case.config.mipmapping;
    let jittered: Vec<_> = course.cases.iter().filter(is_chosen).collect();
    let scene = jittered[0].load_scene(&course.folder).unwrap();
    for seed in 1..=seeds {
        let folders = ["right", "swapped"].map(|kind| class.join(format!("{kind}-{seed}")));
        folders.iter().for_each(|folder| fs::create_dir(folder).unwrap());
        for (case, other) in jittered.iter().zip(jittered.iter().rev()) {
            let image = Student::new(&[Seed(seed)], &case.config, &scene).render().unwrap();
            save(&image, &folders[0], &case.name);
            save(&image, &folders[1], &other.name);
        }
    }
    let mut tally = Tally::default();
    for submission in &course.grade_images(&class).submissions {
        let is_jittered = |case: &&GradedCase| jittered.iter().any(|one| one.name == case.name);
        for case in submission.cases.iter().filter(is_jittered) {
            match submission.name.starts_with("right") {
                true => tally.correct(&submission.name, &[case]),
                false => tally.faulty(&submission.name, "wrong-sampler", &[case]),
            }
        }
    }
    tally.assert_good("Random and stratified images");
}
