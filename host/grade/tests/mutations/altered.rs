//! The staff's images as they are, altered, and under one another's names.

use std::fs;

use aalab_grade::course::CourseCase;
use aalab_results::Verdict;
use image::imageops::{self, FilterType};
use image::{Rgb, RgbImage};

use crate::course::{Course, fresh_folder, save};
use crate::tally::Tally;

type Alteration = (&'static str, &'static str, fn(&RgbImage) -> RgbImage);

const ALTERATIONS: [Alteration; 10] = [
    ("rolled-down", "shift", |image| moved(image, [0, 1], |at, size| at.rem_euclid(size))),
    ("up-with-black", "shift", |image| moved(image, [0, -1], |at, _| at)),
    ("aslant", "shift", |image| moved(image, [2, -3], |at, size| at.clamp(0, size - 1))),
    ("far-right", "shift", |image| moved(image, [9, 0], |at, size| at.rem_euclid(size))),
    ("upside-down", "flip", imageops::flip_vertical),
    ("mirrored", "flip", imageops::flip_horizontal),
    ("encoded", "gamma", |image| raised(image, 1.0 / 2.2)),
    ("darkened", "gamma", |image| raised(image, 1.8)),
    ("halved", "size", |image| {
        imageops::resize(image, image.width() / 2, image.height() / 2, FilterType::Nearest)
    }),
    ("grey", "blank", |image| RgbImage::from_pixel(image.width(), image.height(), Rgb([128; 3]))),
];

fn moved(image: &RgbImage, [right, down]: [i32; 2], bound: fn(i32, i32) -> i32) -> RgbImage {
    let (width, height) = image.dimensions();
    RgbImage::from_fn(width, height, |x, y| {
        let (x, y) = (bound(x as i32 - right, width as i32), bound(y as i32 - down, height as i32));
        image.get_pixel_checked(x as u32, y as u32).copied().unwrap_or(Rgb([0; 3]))
    })
}

fn raised(image: &RgbImage, power: f32) -> RgbImage {
    let table: Vec<_> =
        (0..256).map(|byte| (255.0 * (byte as f32 / 255.0).powf(power)).round() as u8).collect();
    let mut raised = image.clone();
    raised.iter_mut().for_each(|byte| *byte = table[usize::from(*byte)]);
    raised
}

/// The cause of handing in `other`'s image for `case`, if they differ in one technique alone.
fn mix_up(case: &CourseCase, other: &CourseCase) -> Option<&'static str> {
    let [sampler, others_sampler] =
        [case, other].map(|case| (case.config.sampler(), case.config.spp()));
    let [filter, others_filter] = [case, other].map(|case| case.config.filter());
    match (sampler == others_sampler, filter == others_filter) {
        _ if case.config.scene != other.config.scene => None,
        (true, false) => Some("wrong-filter"),
        (false, true) if others_sampler.1 == 1 => Some("no-antialiasing"),
        (false, true) => Some("wrong-sampler"),
        _ => None,
    }
}

/// Each image counts on its own here, so every altered one must fail.
fn grade_alterations(course: &Course) {
    let class = fresh_folder(&format!("{}-altered", course.name));
    let mut expectations = Vec::new();
    let mut hand_in =
        |name: &str, case: &CourseCase, image: &RgbImage, cause: Option<&'static str>| {
            fs::create_dir_all(class.join(name)).unwrap();
            save(image, &class.join(name), &case.name);
            expectations.push((name.to_owned(), case.name.clone(), cause));
        };
    for source in &course.cases {
        let image = image::open(course.folder.join(source.reference.as_ref().unwrap()))
            .unwrap()
            .into_rgb8();
        hand_in("staff", source, &image, None);
        for (name, cause, alter) in ALTERATIONS {
            hand_in(name, source, &alter(&image), Some(cause));
        }
        for case in &course.cases {
            if let Some(cause) = mix_up(case, source) {
                hand_in(&format!("from-{}", source.name), case, &image, Some(cause));
            }
        }
    }
    let grades = course.grade_images(&class);
    let of = |name: &str| grades.submissions.iter().find(|one| one.name == name).unwrap();
    let mut tally = Tally::default();
    for (name, case, cause) in expectations {
        let graded = [of(&name).cases.iter().find(|one| one.name == case).unwrap()];
        match cause {
            Some(cause) => tally.faulty(&format!("{name}/{case}"), cause, &graded),
            None => tally.correct(&name, &graded),
        }
    }
    tally.assert_good(&format!("Altered images of the {} course", course.name));
    // They are right, but their random noise shows that they are copies.
    assert_eq!((of("staff").score, of("staff").to_review, of("staff").out_of), (0.0, 80.0, 80.0));
    assert_eq!(of("staff").count(Verdict::Pass), course.cases.len());
    for slip in ["rolled-down", "upside-down", "encoded"] {
        let (score, to_review) = (of(slip).score, of(slip).to_review);
        assert!(
            (score + to_review - 77.0).abs() < 0.05,
            "{slip} costs 3 points once: {:?}",
            of(slip).faults
        );
        assert!(to_review > 0.0, "{slip} is still a copy");
    }
}

#[test]
fn altered_images_of_our_own_course_are_named() {
    grade_alterations(Course::own());
}

#[test]
#[ignore = "needs the course's data"]
fn altered_images_of_cs1230_are_named() {
    grade_alterations(&Course::cs1230());
}
