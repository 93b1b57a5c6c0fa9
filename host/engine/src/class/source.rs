//! Gets each submission ready for the cases: finds its images, builds it, or tries its plugins.

use std::path::{Path, PathBuf};

use aalab_grade::course::{self, CourseCase, Handed};
use aalab_grade::{Cause, Finding, Judgement, Outcome, Policy};
use aalab_results::Verdict;
use aalab_sandbox::{Access, Folder};
use aalab_worker::Worker;
use anyhow::{Result, ensure};

use super::build::{Build, BuildRun, project_in};
use super::library::SubmittedLibrary;
use super::program::Program;
use super::sandbox::Sandbox;
use super::submissions::Entry;
use super::{GradeSpec, SubmissionKind};
use crate::catalogue::{Catalogue, files_to_load};
use crate::claim::Claim;

/// With this many submissions and none built, the command or the machine is at fault.
const FEWEST_FOR_A_PATTERN: usize = 3;

/// Where a submission's images come from.
pub enum Source {
    /// One for each of the course's cases.
    Images(Vec<Handed>),
    Plugins {
        claims: Vec<Claim>,
        access: Access,
        _built: Option<Folder>,
    },
    Program(Program),
    /// The verdict of every case, and the build's log.
    Unbuilt(Judgement, String),
}

/// `entries` are those of the whole class.
pub fn images(entry: &Entry, entries: &[Entry], spec: &GradeSpec, cases: &[CourseCase]) -> Source {
    let real = |path: &Path| path.canonicalize().unwrap_or(path.to_owned());
    let (own, out) = (real(&entry.path), real(&spec.out));
    // The grades may lie in the submission's folder, and a link may lead to a classmate's.
    let is_foreign = |path: &Path| {
        let file = real(path);
        let is_classmates = || entries.iter().any(|other| file.starts_with(real(&other.path)));
        (file.starts_with(&out) && !own.starts_with(&out))
            || (!file.starts_with(&own) && is_classmates())
    };
    let course = spec.course.as_deref().unwrap_or(Path::new(""));
    Source::Images(course::find_images(&entry.path, course, cases, is_foreign))
}

/// Prepares submissions that are code.
pub struct Preparer<'a> {
    spec: &'a GradeSpec,
    sandbox: &'a Sandbox<'a>,
    policy: Policy,
    /// The bundled plugins, whose kernels a submitted one may use, with the files that load them.
    bundled: Option<(Catalogue, Vec<PathBuf>)>,
}

impl<'a> Preparer<'a> {
    pub fn new(spec: &'a GradeSpec, sandbox: &'a Sandbox<'a>, policy: Policy) -> Result<Self> {
        let mut bundled = None;
        if spec.kind == SubmissionKind::Plugins {
            let (catalogue, mut files) = (Catalogue::discover(&[], &spec.pool)?, Vec::new());
            for (info, library) in catalogue.plugins() {
                if info.kind() == aalab_loader::PluginKind::Kernel {
                    files.extend(files_to_load(&library.path)?);
                }
            }
            bundled = Some((catalogue, files));
        }
        Ok(Self { spec, sandbox, policy, bundled })
    }

    /// Plugins come with the outcomes of their trials.
    pub fn prepare(&self, entry: &Entry, worker: &mut Worker) -> Result<(Source, Vec<Outcome>)> {
        let mut access = self.sandbox.access(entry);
        let (path, built) = match &self.spec.build {
            None => {
                let path = self
                    .spec
                    .executable
                    .as_ref()
                    .map_or(entry.path.clone(), |it| entry.path.join(it));
                self.sandbox.allow_own(&mut access, entry, &path);
                (path, None)
            }
            Some(build) => match self.build(entry, build, &access)? {
                Ok((folder, path)) => {
                    access.read_own(folder.path(), &[]);
                    access.read_code_named_by(&path);
                    (path, Some(folder))
                }
                Err((judgement, log)) => {
                    let absent =
                        || SubmittedLibrary::absent(judgement.clone(), String::new()).outcomes;
                    let outcomes = self.bundled.iter().flat_map(|_| absent()).collect();
                    return Ok((Source::Unbuilt(judgement, log), outcomes));
                }
            },
        };
        let Some((catalogue, kernels)) = &self.bundled else {
            return Ok((Source::Program(Program { path, access, _built: built }), Vec::new()));
        };
        // A library that cannot be read is reported as it is loaded.
        for file in files_to_load(&path).unwrap_or_default().iter().chain(kernels) {
            match file.ends_with("lock") {
                true => access.write(file),
                false => access.read_own(file, &[]),
            }
        }
        worker.prepare_with(self.sandbox.for_worker(access.clone())?);
        let tried =
            SubmittedLibrary::run_trials(&path, catalogue, self.policy, worker, &self.spec.pool);
        worker.restart();
        let SubmittedLibrary { claims, outcomes } = tried?;
        Ok((Source::Plugins { claims, access, _built: built }, outcomes))
    }

    /// The folder with the product in it, or else the verdict and the log.
    fn build(
        &self,
        entry: &Entry,
        build: &Build,
        access: &Access,
    ) -> Result<Result<(Folder, PathBuf), (Judgement, String)>> {
        let built = self.sandbox.attempt(&BuildRun {
            sandbox: self.sandbox,
            build,
            access,
            source: &project_in(&entry.path),
            product: self.spec.executable.as_deref(),
            makes_library: self.bundled.is_some(),
        })?;
        Ok(built.product.map_err(|judgement| match judgement.verdict {
            Verdict::Fail => {
                let finding = Finding::new(Cause::Build, judgement.message()).also(Cause::Missing);
                (Judgement::fail(finding), built.log)
            }
            _ => (judgement, built.log),
        }))
    }
}

pub fn check_some_built<'a>(sources: impl Iterator<Item = &'a Source>) -> Result<()> {
    let failure = |source: &'a Source| match source {
        Source::Unbuilt(judgement, log) if judgement.verdict == Verdict::Fail => {
            Some((judgement, log))
        }
        _ => None,
    };
    let failures: Vec<_> = sources.map(failure).collect::<Option<_>>().unwrap_or_default();
    ensure!(
        failures.len() < FEWEST_FOR_A_PATTERN,
        "no submission builds, so check the command and its tools (--allow-read adds a folder that \
         they need). For the first, {}:\n{}",
        failures[0].0.message(),
        failures[0].1
    );
    Ok(())
}
