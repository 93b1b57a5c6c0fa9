//! A course's configs and images.

mod canonical;
mod handed;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use aalab_scene::{Config, LoadOptions, Scene, SceneError, limits};
use image::{DynamicImage, ImageDecoder, ImageReader, RgbImage};
use walkdir::WalkDir;

pub use canonical::Setting;
pub use handed::{Handed, find_images, staff_lookalikes};

use crate::matcher::wrong_size;
use crate::{Cause, Finding, Rubric};

/// One config of the course, with the staff's image for it.
#[derive(Clone, Debug)]
pub struct CourseCase {
    /// The reference's name without `.png`, or the config's where there is none.
    pub name: String,
    /// Its `scene` is a path under the course's folder.
    pub config: Config,
    /// From the course's folder.
    pub reference: Option<PathBuf>,
    pub is_optional: bool,
    /// Every image of the course that has this case's name, from the course's folder.
    pub staff_images: Vec<PathBuf>,
    /// The config's text, for the keys that `config` does not know.
    text: String,
}

impl CourseCase {
    /// The scene under `course`, whatever the working directory holds.
    pub fn scene_path(&self, course: &Path) -> Result<PathBuf, SceneError> {
        let in_course = course.join(&self.config.scene);
        if in_course.is_file() { Ok(in_course) } else { self.config.find_scene() }
    }

    pub fn load_scene(&self, course: &Path) -> Result<Scene, SceneError> {
        let textures = self.config.texture && !self.config.only_render_normals;
        Scene::load(
            &self.scene_path(course)?,
            &LoadOptions { textures, ignore_unknown: false, course_meshes: true },
        )
    }

    /// The scene and its assets. A program may read textures that the config has switched off.
    pub fn scene_files(&self, course: &Path) -> Result<Vec<PathBuf>, SceneError> {
        let options = LoadOptions { textures: true, ignore_unknown: false, course_meshes: true };
        let scene = Scene::load(&self.scene_path(course)?, &options);
        Ok(scene.or_else(|_| self.load_scene(course))?.files)
    }

    /// The names that an image of this case may have, in lower case, likeliest first.
    fn stems(&self) -> impl Iterator<Item = String> {
        let paths = [self.reference.as_ref(), self.config.output.as_ref(), Some(&self.config.file)];
        paths.into_iter().flatten().map(|path| stem(path).to_lowercase())
    }
}

/// The cases of the assignment that `rubric` is for, in order of name.
pub fn cases(course: &Path, rubric: &Rubric) -> Result<Vec<CourseCase>, String> {
    cases_with(course, rubric, &[])
}

/// As [`cases`], with `settings` in every config. A config that cannot be read gives a notice.
pub fn cases_with(
    course: &Path,
    rubric: &Rubric,
    settings: &[Setting],
) -> Result<Vec<CourseCase>, String> {
    let [own, all] =
        [&rubric.configs, Path::new("template_inis")].map(|folder| course.join(folder));
    let configs = files_under(if own.is_dir() { &own } else { &all }, "ini", Links::Follow);
    let images = Images::in_folder(&course.join("scenefiles"), Links::Follow);
    let (mut cases, mut strays) = (Vec::<CourseCase>::new(), Vec::new());
    for path in &configs {
        let (config, text) = match canonical::load(path) {
            Ok(loaded) => canonical::change(loaded, settings)?,
            Err(error) => {
                strays.push(error.to_string());
                continue;
            }
        };
        let named = |path: &PathBuf| images.by_stem.get(&stem(path).to_lowercase());
        // A config that was copied from another may still have that one's output.
        let is_free = |output: &&PathBuf| {
            let taken = configs.iter().map(|path| stem(path));
            let mut taken = taken.chain(cases.iter().map(|case| case.name.clone()));
            !taken.any(|name| name.eq_ignore_ascii_case(&stem(output)))
        };
        let namesakes =
            named(&config.file).or_else(|| named(config.output.as_ref().filter(is_free)?));
        let namesakes = namesakes.into_iter().flatten();
        let staff_images: Vec<_> =
            namesakes.map(|path| Path::new("scenefiles").join(path)).collect();
        // Two assignments may each have an image of this name.
        let relative = config.file.strip_prefix(course).unwrap_or(&config.file);
        let nearness = |image: &&PathBuf| {
            (shared_folders(image, relative), shared_folders(image, &config.scene))
        };
        let reference = staff_images.iter().rev().max_by_key(nearness).cloned();
        let is_optional = |path: &PathBuf| {
            path.iter().any(|part| {
                rubric.optional_folders.iter().any(|folder| part.eq_ignore_ascii_case(folder))
            })
        };
        let case = CourseCase {
            name: stem(reference.as_ref().unwrap_or(&config.file)),
            is_optional: reference.as_ref().is_some_and(is_optional),
            reference,
            staff_images,
            config,
            text,
        };
        add_case(&mut cases, case)?;
    }
    match strays.first() {
        Some(stray) if cases.is_empty() => return Err(stray.clone()),
        None if cases.is_empty() => {
            return Err(format!(
                "{} has no configs: a course's folder holds template_inis/ and scenefiles/",
                course.display()
            ));
        }
        _ => strays.iter().for_each(|stray| log::warn!("a config is passed over: {stray}")),
    }
    cases.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(cases)
}

/// Of two configs for one case, the one in a folder such as `old/` or `backup/` is passed over.
fn add_case(cases: &mut Vec<CourseCase>, mut case: CourseCase) -> Result<(), String> {
    let Some(twin) = cases.iter_mut().find(|twin| twin.name == case.name) else {
        cases.push(case);
        return Ok(());
    };
    let rank = |case: &CourseCase| {
        let file = &case.config.file;
        let nearness = case.reference.as_ref().map(|image| shared_folders(image, file));
        (nearness, std::cmp::Reverse(file.components().count()))
    };
    if rank(&case) > rank(twin) {
        std::mem::swap(twin, &mut case);
    }
    let [first, second] = [&twin.config.file, &case.config.file].map(|path| path.display());
    let name = &case.name;
    let is_tie = rank(&case) == rank(twin) && case.text != twin.text && case.reference.is_some();
    if is_tie || case.reference != twin.reference {
        return Err(format!(
            "{first} and {second} are both the case {name}; rename one, or narrow the rubric's \"configs\""
        ));
    }
    log::warn!("a config is passed over: {second}, since {first} is the case {name}");
    Ok(())
}

/// The PNGs at any depth of a folder.
struct Images {
    /// From the folder, by lower-case name.
    by_stem: HashMap<String, Vec<PathBuf>>,
}

impl Images {
    fn in_folder(folder: &Path, links: Links) -> Self {
        let mut by_stem: HashMap<_, Vec<_>> = HashMap::new();
        for path in files_under(folder, "png", links) {
            let relative = path.strip_prefix(folder).expect("found under the folder");
            by_stem.entry(stem(&path).to_lowercase()).or_default().push(relative.to_owned());
        }
        Self { by_stem }
    }
}

/// Reads an image and drops its alpha. One that is not of `size` is refused before it is decoded.
pub fn read_image(path: &Path, size: Option<(u32, u32)>) -> Result<RgbImage, Finding> {
    let unreadable = |error: &dyn std::fmt::Display| {
        Finding::new(Cause::Missing, format!("the file is not a readable image ({error})"))
            .also(Cause::Unreadable)
    };
    let reader = ImageReader::open(path)
        .and_then(ImageReader::with_guessed_format)
        .map_err(|error| unreadable(&error))?;
    let decoder = reader.into_decoder().map_err(|error| unreadable(&error))?;
    let (width, height) = decoder.dimensions();
    if let Some(size) = size.filter(|size| *size != (width, height)) {
        return Err(wrong_size((width, height), size));
    }
    limits::check_image_size(width, height).map_err(|error| unreadable(&error))?;
    Ok(DynamicImage::from_decoder(decoder).map_err(|error| unreadable(&error))?.into_rgb8())
}

/// What a search does at a link to a folder. In a submission, one could lead to a classmate's work.
#[derive(Clone, Copy, PartialEq)]
enum Links {
    Follow,
    Skip,
}

/// The files with an extension, in order of path. Hidden ones, as in `.git`, are left out.
fn files_under(folder: &Path, extension: &str, links: Links) -> Vec<PathBuf> {
    let walk =
        WalkDir::new(folder).follow_links(links == Links::Follow).sort_by_file_name().into_iter();
    let visible = walk.filter_entry(|entry| {
        entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
    });
    let is_wanted = |path: &PathBuf| {
        path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
            && path.is_file()
    };
    visible.flatten().map(walkdir::DirEntry::into_path).filter(is_wanted).collect()
}

fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// How many of the folders on the way to `first` have a name that `second` has on its way.
fn shared_folders(first: &Path, second: &Path) -> usize {
    let [first, second] = [first, second].map(|path| path.parent().unwrap_or(path));
    first.iter().filter(|folder| second.iter().any(|other| other == *folder)).count()
}
