//! Which of a submission's files is its image for each case.
//!
//! A student's repository holds a copy of the course's folder, staff images and all, and often old
//! renders in a build folder.

use std::cmp::Reverse;
use std::fs;
use std::path::{Path, PathBuf};

use super::{CourseCase, Images, Links, files_under, shared_folders, stem};

/// What a submission has for one case. Paths are from its folder.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Handed {
    Nothing,
    /// Only the staff's image, in a copy of the course's files.
    CourseFile(PathBuf),
    /// An image in a copy of the course's files that is not the staff's present one. It may be the
    /// student's, or an earlier one of the staff's.
    Doubtful(PathBuf),
    Own(PathBuf),
}

/// What `folder` has for each of `cases`. `is_foreign` tells a link to a classmate's file.
pub fn find_images(
    folder: &Path,
    course: &Path,
    cases: &[CourseCase],
    is_foreign: impl Fn(&Path) -> bool,
) -> Vec<Handed> {
    let images = Images::in_folder(folder, Links::Skip);
    let is_taken = |stem: &str, by: &CourseCase| {
        cases.iter().any(|case| case.name != by.name && case.name.eq_ignore_ascii_case(stem))
    };
    let find = |case: &CourseCase| {
        let stems = case.stems().filter(|stem| !is_taken(stem, case));
        let mut paths: Vec<_> =
            stems.filter_map(|stem| images.by_stem.get(&stem)).flatten().collect();
        paths.retain(|path| !is_foreign(&folder.join(path)));
        paths.sort_by_key(|path| Reverse(likelihood(path, case)));
        let found = paths.into_iter().map(|path| classify(folder, path, course, case));
        let rank = |handed: &Handed| match handed {
            Handed::Own(_) => 0,
            Handed::Doubtful(_) => 1,
            _ => 2,
        };
        found.min_by_key(rank).unwrap_or(Handed::Nothing)
    };
    let mut found: Vec<_> = cases.iter().map(find).collect();
    // Whoever keeps images of their own elsewhere did not draw over the course's.
    if found.iter().any(|handed| matches!(handed, Handed::Own(_))) {
        for handed in &mut found {
            if let Handed::Doubtful(path) = handed {
                *handed = Handed::CourseFile(std::mem::take(path));
            }
        }
    }
    found
}

/// The config's own output path comes first, then the same path the fewest folders down.
fn likelihood(path: &Path, case: &CourseCase) -> impl Ord + use<> {
    let lower = |path: &Path| PathBuf::from(path.to_string_lossy().to_lowercase());
    let (path, output) = (lower(path), lower(case.config.output.as_deref().unwrap_or("".as_ref())));
    let output: PathBuf = output.iter().filter(|part| *part != ".").collect();
    let is_output = case.config.output.is_some() && path.ends_with(&output);
    (is_output, shared_folders(&output, &path), Reverse(path.components().count()))
}

fn classify(folder: &Path, path: &Path, course: &Path, case: &CourseCase) -> Handed {
    let mut handed = Handed::Own(path.to_owned());
    if case.config.output.as_deref() == Some(path) && !case.staff_images.contains(&path.into()) {
        return handed;
    }
    for staff_image in &case.staff_images {
        // The course's top folder may have any name, as in `scenefiles-main`.
        let place: PathBuf = staff_image.iter().skip(1).collect();
        let scene: PathBuf = case.config.scene.iter().skip(1).collect();
        let top =
            path.ancestors().nth(place.components().count()).filter(|_| path.ends_with(&place));
        let is_among_scenes = top.is_some_and(|top| {
            top.ends_with("scenefiles") || folder.join(top).join(&scene).is_file()
        });
        let is_in_like_folder = path.iter().nth_back(1) == staff_image.iter().nth_back(1);
        if (is_among_scenes || is_in_like_folder)
            && have_same_bytes(&folder.join(path), &course.join(staff_image))
        {
            return Handed::CourseFile(path.to_owned());
        }
        if is_among_scenes {
            handed = Handed::Doubtful(path.to_owned());
        }
    }
    handed
}

fn have_same_bytes(first: &Path, second: &Path) -> bool {
    let length = |path: &Path| Some(path.metadata().ok()?.len());
    length(first) == length(second) && fs::read(first).ok() == fs::read(second).ok()
}

/// The PNGs in `folder` that have a case's name or a staff image's bytes, which a program is not
/// to read.
pub fn staff_lookalikes(folder: &Path, course: &Path, cases: &[CourseCase]) -> Vec<PathBuf> {
    let is_lookalike = |path: &PathBuf| {
        let name = stem(path).to_lowercase();
        cases.iter().any(|case| {
            case.stems().any(|stem| stem == name)
                || case.staff_images.iter().any(|image| have_same_bytes(path, &course.join(image)))
        })
    };
    files_under(folder, "png", Links::Skip).into_iter().filter(is_lookalike).collect()
}
