//! Packs a course, a rubric and aalab itself as a Gradescope autograder.

use std::collections::BTreeMap;
use std::fs;
use std::io::{Cursor, Write};
use std::path::{Path, PathBuf};

use aalab_grade::course::Setting;
use aalab_worker::platform;
use anyhow::{Context, Result, ensure};
use zip::write::SimpleFileOptions;

const SETUP: &str = include_str!("setup.sh");
const RUN: &str = include_str!("run_autograder.sh");

pub struct AutograderSpec {
    pub course: PathBuf,
    pub rubric: Option<PathBuf>,
    /// With none, the students' images are graded.
    pub build: Option<String>,
    pub executable: Option<String>,
    pub settings: Vec<Setting>,
    /// For `apt-get`.
    pub packages: Vec<String>,
    /// The limits that the assignment has on Gradescope.
    pub minutes: u32,
    pub megabytes: u32,
    /// An aalab for x86-64 Linux. The default is this one.
    pub aalab: Option<PathBuf>,
    pub out: PathBuf,
}

/// Writes the archive, and returns the number of its cases.
pub fn pack(spec: &AutograderSpec) -> Result<usize> {
    let (_, cases) =
        super::load_course(Some(&spec.course), spec.rubric.as_deref(), &spec.settings)?;
    let read =
        |path: &Path| fs::read(path).with_context(|| format!("cannot read {}", path.display()));
    let aalab = read(&spec.aalab.clone().map_or_else(platform::own_executable, Ok)?)?;
    // Bytes 18 and 19 of an ELF file name its machine.
    ensure!(
        aalab.starts_with(b"\x7fELF") && aalab.get(18..20) == Some(&[62, 0]),
        "Gradescope runs x86-64 Linux; name an aalab that was built for it with --aalab"
    );
    let mut files = BTreeMap::from([
        ("setup.sh".to_owned(), SETUP.replace("\r\n", "\n").into_bytes()),
        ("run_autograder".to_owned(), RUN.replace("\r\n", "\n").into_bytes()),
        ("settings.sh".to_owned(), settings(spec).into_bytes()),
        // Submitted code can reach nothing in the course's folder, so it cannot render with aalab.
        ("course/aalab".to_owned(), aalab),
    ]);
    if let Some(rubric) = spec.rubric.as_ref().filter(|rubric| rubric.is_file()) {
        files.insert("rubric.json".to_owned(), read(rubric)?);
    }
    let (course, mut count) = (super::program::tidy(&std::path::absolute(&spec.course)?), 0);
    for case in &cases {
        if super::case::Gradable::open(&spec.course, case)?.is_err() {
            continue;
        }
        let mut paths = case.scene_files(&spec.course)?;
        paths.extend(case.staff_images.iter().map(|image| spec.course.join(image)));
        for path in paths.into_iter().chain([case.config.file.clone()]) {
            let whole = super::program::tidy(&std::path::absolute(&path)?);
            let place = whole
                .strip_prefix(&course)
                .with_context(|| format!("{} is outside the course's folder", path.display()))?;
            let parts: Vec<_> = place.iter().map(|part| part.to_string_lossy()).collect();
            files.insert(format!("course/{}", parts.join("/")), read(&path)?);
        }
        count += 1;
    }
    ensure!(count > 0, "no case of {} can be graded", spec.course.display());
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (path, bytes) in files {
        archive.start_file(path, SimpleFileOptions::default().unix_permissions(0o755))?;
        archive.write_all(&bytes)?;
    }
    aalab_store::write_file(&spec.out, archive.finish()?.get_ref())?;
    Ok(count)
}

/// The variables that the two scripts read.
fn settings(spec: &AutograderSpec) -> String {
    let mut arguments = vec!["--images=submission".to_owned()];
    if let Some(build) = &spec.build {
        arguments =
            vec!["--program=submission".into(), format!("--build={build}"), "--user=nobody".into()];
        // The rest of the container's memory is for aalab.
        arguments.push(format!("--memory-limit={}", spec.megabytes * 2 / 3));
        arguments.extend(spec.executable.iter().map(|path| format!("--executable={path}")));
    }
    arguments.extend(spec.settings.iter().map(|setting| format!("--set={setting}")));
    arguments.extend(spec.rubric.iter().map(|rubric| match rubric.is_file() {
        true => "--rubric=source/rubric.json".to_owned(),
        false => format!("--rubric={}", rubric.display()),
    }));
    // The shell is Linux's, whatever system this is.
    let quoted = |words: &[String]| {
        words
            .iter()
            .map(|word| format!("'{}'", word.replace('\'', r"'\''")))
            .collect::<Vec<_>>()
            .join(" ")
    };
    format!(
        "packages=({})\narguments=({})\nseconds={}\n",
        quoted(&spec.packages),
        quoted(&arguments),
        60 * spec.minutes
    )
}
