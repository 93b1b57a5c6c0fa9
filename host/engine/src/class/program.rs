//! Runs a submitted program on one config, as the course does, in a scratch folder.

use std::fs;
use std::path::{Component, Path, PathBuf};

use aalab_grade::course::{CourseCase, read_image};
use aalab_grade::{Cause, Finding};
use aalab_sandbox::{Access, Folder, Run};
use aalab_store::{MEGABYTE, stays_inside};
use aalab_worker::Limits;
use anyhow::Result;
use image::RgbImage;

use super::sandbox::{Attempt, Sandbox};

const DISK_LIMIT: u64 = 1024 * MEGABYTE;

/// A submission's program, with all that it may read besides a case's files.
pub struct Program {
    pub path: PathBuf,
    pub access: Access,
    /// Holds the program, if it was built here.
    pub _built: Option<Folder>,
}

/// What a program finds in its folder: the config, the scene and its assets. The staff's images
/// are left out, and the rest are copies, so that no accident can harm the course's folder.
pub struct ProgramFiles {
    config: (PathBuf, String),
    /// Each file's place in the scratch folder, and its original.
    copies: Vec<(PathBuf, PathBuf)>,
    /// Files that the scene names from outside its tree, which are read where they are.
    outside: Vec<PathBuf>,
    pub output: PathBuf,
    size: (u32, u32),
}

impl ProgramFiles {
    /// `size` is that of a right image.
    pub fn new(course: &Path, case: &CourseCase, size: (u32, u32)) -> Result<Self> {
        let config = &case.config;
        let inside =
            |path: &Path| Some(tidy(path)).filter(|it| stays_inside(&it.to_string_lossy()));
        let output = config.output.as_deref().and_then(inside).unwrap_or("output.png".into());
        let scene = tidy(&std::path::absolute(case.scene_path(course)?)?);
        let root =
            inside(&config.scene).and_then(|it| scene.ancestors().nth(it.components().count()));
        let place = |file: &Path| Some(file.strip_prefix(root?).ok()?.to_owned());
        let (mut copies, mut outside) = (Vec::new(), Vec::new());
        for file in case.scene_files(course)? {
            match place(&tidy(&std::path::absolute(&file)?)) {
                Some(place) => copies.push((place, file)),
                None => outside.push(file),
            }
        }
        let text = case.canonical_config(&place(&scene).unwrap_or(scene.clone()), &output, size);
        let place =
            config.file.strip_prefix(course).ok().and_then(inside).unwrap_or("config.ini".into());
        Ok(Self { config: (place, text), copies, outside, output, size })
    }

    /// The scene and its assets, where the course has them.
    pub fn originals(&self) -> impl Iterator<Item = &PathBuf> {
        self.copies.iter().map(|(_, original)| original).chain(&self.outside)
    }
}

pub struct ProgramRun<'a> {
    pub sandbox: &'a Sandbox<'a>,
    pub program: &'a Program,
    pub files: &'a ProgramFiles,
    pub limits: Limits,
}

impl Attempt for ProgramRun<'_> {
    type Product = RgbImage;
    const SUBJECT: &'static str = "the program";
    const SURVIVES_A_CRASH: bool = true;

    fn set_up(&self, folder: &Path) -> Result<Run> {
        let ProgramFiles { config, copies, outside, output, .. } = self.files;
        let make_room = |place: &Path| {
            let path = folder.join(place);
            fs::create_dir_all(path.parent().unwrap_or(folder)).map(|()| path)
        };
        for (place, original) in copies {
            // Unlike a copy of the file, this leaves behind permissions that another user lacks.
            std::io::copy(
                &mut fs::File::open(original)?,
                &mut fs::File::create(make_room(place)?)?,
            )?;
        }
        make_room(output)?;
        fs::write(make_room(&config.0)?, &config.1)?;
        let mut access = self.program.access.clone();
        outside.iter().for_each(|file| access.read_own(file, &[]));
        Ok(Run {
            program: self.program.path.clone().into(),
            arguments: vec![config.0.clone().into()],
            folder: folder.into(),
            limits: self.sandbox.limits(self.limits.time, self.limits.memory, DISK_LIMIT),
            confinement: self.sandbox.confinement(access),
        })
    }

    fn collect(&self, folder: Folder) -> Result<RgbImage, Finding> {
        let Some(file) = folder.own_file(&self.files.output) else {
            let message = format!(
                "the program exited with status 0 and wrote no {}",
                self.files.output.display()
            );
            return Err(Finding::new(Cause::Missing, message));
        };
        read_image(&file, Some(self.files.size))
    }

    fn needed_bytes(&self) -> u64 {
        let (width, height) = self.files.size;
        4 * u64::from(width) * u64::from(height) + MEGABYTE
    }
}

/// A path without its `.` and `..` parts, as far as they cancel.
pub fn tidy(path: &Path) -> PathBuf {
    let mut tidied = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if tidied.file_name().is_some() => _ = tidied.pop(),
            _ => tidied.push(part),
        }
    }
    tidied
}
