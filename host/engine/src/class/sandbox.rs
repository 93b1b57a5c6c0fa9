//! Where submitted code runs, and how the machine's trouble is told from the student's.

use std::path::{Path, PathBuf};
use std::sync::{Arc, RwLock};
use std::time::{Duration, Instant};

use aalab_grade::course::{CourseCase, staff_lookalikes};
use aalab_grade::{Cause, Finding, Judgement};
use aalab_sandbox::{Access, Confinement, Ending, Folder, Limits, Report, Run, Scratch, User};
use aalab_store::{Cache, MEGABYTE};
use aalab_worker::{Prepare, platform};
use anyhow::{Context, Result, anyhow, ensure};

use super::GradeSpec;
use super::submissions::Entry;
use crate::bundle;

/// A folder that holds one of these is a project's, and not one in which a program merely lies.
const PROJECT_FILES: [&str; 5] =
    ["CMakeCache.txt", "CMakeLists.txt", "Makefile", "build.ninja", ".git"];

/// How far submitted code is trusted.
#[derive(Clone, Debug, Default)]
pub struct Trust {
    /// Runs it with all the user's rights.
    pub unconfined: bool,
    /// Runs it as this user, which is enough where the system cannot confine it.
    pub user: Option<String>,
    /// More that it may read.
    pub readable: Vec<PathBuf>,
}

pub struct Sandbox<'a> {
    spec: &'a GradeSpec,
    cases: &'a [CourseCase],
    scratch: Scratch,
    confines: bool,
    user: Option<User>,
    /// The course, the cache, the grades and every submission.
    private: Vec<PathBuf>,
    /// A run holds it for reading, and for writing when it must have the machine to itself.
    machine: RwLock<()>,
    has_company: bool,
    deadline: Option<Instant>,
}

/// One build or run, and what to make of it.
pub trait Attempt {
    type Product;
    /// "the program" or "the build".
    const SUBJECT: &'static str;
    /// Whether a product counts that was whole when its maker crashed.
    const SURVIVES_A_CRASH: bool;

    /// Fills the folder, and says what to run in it.
    fn set_up(&self, folder: &Path) -> Result<Run>;
    /// What it made, or else what is wrong if it ended well.
    fn collect(&self, folder: Folder) -> Result<Self::Product, Finding>;
    /// The room on the disk that a sound run needs.
    fn needed_bytes(&self) -> u64;
}

pub struct Attempted<T> {
    /// Or else the verdict.
    pub product: Result<T, Judgement>,
    /// How it ended, if it left its product although it then crashed.
    pub remark: String,
    pub log: String,
}

impl<'a> Sandbox<'a> {
    /// `entries` are those of the whole class.
    pub fn new(
        spec: &'a GradeSpec,
        cases: &'a [CourseCase],
        entries: &[Entry],
        deadline: Option<Instant>,
    ) -> Result<Self> {
        let Trust { unconfined, user, readable } = &spec.trust;
        let user = user.as_deref().map(User::named).transpose().map_err(anyhow::Error::msg)?;
        for path in readable {
            ensure!(path.exists(), "there is no {} for --allow-read", path.display());
        }
        let confines = match aalab_sandbox::check_support() {
            _ if *unconfined || spec.pool.in_process => false,
            Ok(()) => true,
            Err(_) if user.is_some() => false,
            Err(reason) => {
                return Err(anyhow!(
                    "submitted code cannot be confined here: {reason}. --unconfined runs it with all \
                     your rights, so that it can read the staff's images and your files"
                ));
            }
        };
        let scratch = Scratch::new().context("cannot make a scratch folder")?;
        let mut private =
            vec![spec.out.clone(), scratch.root().into(), Cache::shared()?.folder().into()];
        private.extend(spec.course.iter().chain(&spec.decisions).chain(&spec.roster).cloned());
        private.extend(bundle::checkout().map(|checkout| checkout.join("references")));
        // Several links may lead to one program, which is then nobody's own.
        let roots = entries.iter().map(|entry| entry.root.clone());
        private.extend(roots.filter(|root| !(root.is_symlink() && root.is_file())));
        let has_company = entries.len() > 1 && spec.pool.threads() > 1;
        Ok(Self {
            spec,
            cases,
            scratch,
            confines,
            user,
            private,
            machine: RwLock::new(()),
            has_company,
            deadline,
        })
    }

    /// What a submission's code may read before any of its own files are added.
    pub fn access(&self, entry: &Entry) -> Access {
        let mut private = self.private.clone();
        if let Some(own) = private.iter().rposition(|path| *path == entry.root) {
            private.remove(own);
        }
        let mut access = Access::new(private);
        self.spec.trust.readable.iter().for_each(|path| access.read_own(path, &[]));
        self.spec.build.iter().for_each(|build| access.read_paths_in(&build.command));
        access
    }

    /// Adds a program or library, the code that it names, and its project's folder if it has one.
    pub fn allow_own(&self, access: &mut Access, entry: &Entry, file: &Path) {
        let is_project =
            |folder: &&Path| PROJECT_FILES.iter().any(|name| folder.join(name).exists());
        let folder =
            Some(&*entry.root).filter(|root| root.is_dir()).or(file.parent().filter(is_project));
        if let Some(folder) = folder.filter(|folder| !access.is_shared(folder)) {
            access.read_own(folder, &self.staff_lookalikes(folder));
        }
        // The program may be a link to what it must not read.
        if file.is_file() && !file.is_symlink() {
            access.read_own(file, &[]);
        } else if file.is_file() {
            access.read(file);
        }
        access.read_code_named_by(file);
    }

    pub fn staff_lookalikes(&self, folder: &Path) -> Vec<PathBuf> {
        let lookalikes = |course: &PathBuf| staff_lookalikes(folder, course, self.cases);
        self.spec.course.iter().flat_map(lookalikes).collect()
    }

    pub fn is_output(&self, path: &Path) -> bool {
        path.is_dir() && path.canonicalize().ok() == self.spec.out.canonicalize().ok()
    }

    pub fn confinement(&self, access: Access) -> Confinement {
        Confinement::new(self.confines.then_some(access), self.user)
    }

    /// What makes a worker start confined, if it is to.
    pub fn for_worker(&self, mut access: Access) -> Result<Option<Prepare>> {
        if !self.confines {
            return Ok(None);
        }
        access.read_own(&platform::own_executable()?, &[]);
        let folder = self.scratch.folder().context("cannot make a scratch folder")?;
        // The worker must find the cache where this process does, whatever else is moved.
        let cache = Cache::shared()?.folder().parent().context("the cache has no root")?.to_owned();
        let confinement = self.confinement(access);
        Ok(Some(Arc::new(move |command| {
            confinement.apply(command.env("AALAB_CACHE", &cache), folder.path())
        })))
    }

    pub fn limits(&self, time: Duration, memory: u64, disk: u64) -> Limits {
        let time_left =
            self.deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()));
        Limits { time, time_left, memory, disk }
    }

    fn is_late(&self) -> bool {
        self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }

    /// A neighbour may fill the disk or the memory, and the victim then fails in any way at all. So
    /// a run that fails within its own limits is tried again alone.
    pub fn attempt<A: Attempt>(&self, attempt: &A) -> Result<Attempted<A::Product>> {
        let mut tried = {
            let _shared = self.machine.read();
            self.try_once(attempt)
        };
        let is_settled = tried.as_ref().is_ok_and(|(product, report, _)| {
            let is_own_doing =
                !matches!(report.ending, Ending::Succeeded | Ending::Failed(_) | Ending::Cut);
            is_own_doing || (product.is_ok() && report.ending != Ending::Cut)
        });
        if self.has_company && !is_settled && !self.is_late() {
            drop(tried);
            let _alone = self.machine.write();
            tried = self.try_once(attempt);
        }
        let (product, report, limits) = tried?;
        self.conclude(attempt, product, report, limits)
    }

    fn try_once<A: Attempt>(
        &self,
        attempt: &A,
    ) -> Result<(Result<A::Product, Finding>, Report, Limits)> {
        let root = self.scratch.root().display();
        let folder =
            self.scratch.folder().with_context(|| format!("cannot make a folder in {root}"))?;
        let run = attempt.set_up(folder.path());
        let run = run.with_context(|| {
            format!("cannot fill a scratch folder in {root} (TMPDIR names another disk)")
        })?;
        let limits = run.limits;
        let report =
            self.scratch.execute(run).with_context(|| format!("cannot start {}", A::SUBJECT))?;
        Ok((attempt.collect(folder), report, limits))
    }

    fn conclude<A: Attempt>(
        &self,
        attempt: &A,
        product: Result<A::Product, Finding>,
        report: Report,
        limits: Limits,
    ) -> Result<Attempted<A::Product>> {
        let (subject, needed) = (A::SUBJECT, attempt.needed_bytes());
        let fail = |cause, what: String| {
            Err(Judgement::fail(
                Finding::new(cause, format!("{subject} {what}")).also(Cause::Missing),
            ))
        };
        let mut remark = String::new();
        let product = match (report.ending, product) {
            (Ending::Time, _) => fail(
                Cause::Timeout,
                format!("did not finish in {:.1} s", limits.time.as_secs_f64()),
            ),
            (Ending::Memory, _) => fail(
                Cause::Memory,
                format!("took more than {} MB of memory", limits.memory / MEGABYTE),
            ),
            (Ending::Disk, _) => fail(
                Cause::Crashed,
                format!("wrote more than {} MB of files", limits.disk / MEGABYTE),
            ),
            (Ending::Processes, _) => {
                fail(Cause::Crashed, "started processes without end".to_owned())
            }
            (Ending::Cut, _) if self.is_late() => Err(out_of_time()),
            (Ending::Cut, _) => {
                Err(Judgement::not_run(format!("the machine was too busy to finish {subject}")))
            }
            (Ending::Succeeded, Ok(product)) => Ok(product),
            (Ending::Failed(how), Ok(product)) if A::SURVIVES_A_CRASH => {
                remark = format!("{subject} {how}");
                Ok(product)
            }
            _ if report.least_free_bytes < needed => {
                ensure!(
                    report.written_bytes >= needed,
                    "the disk of {} is full; make room, or name another folder with TMPDIR",
                    self.scratch.root().display()
                );
                let written = report.written_bytes / MEGABYTE;
                Err(Judgement::not_run(format!(
                    "the grader's disk was full once {subject} had written {written} MB"
                )))
            }
            (Ending::Failed(how), _) => fail(Cause::Crashed, how),
            (Ending::Succeeded, Err(finding)) => Err(Judgement::fail(finding)),
        };
        Ok(Attempted { product, remark, log: report.log })
    }
}

pub fn out_of_time() -> Judgement {
    Judgement::not_run("the time for grading ran out before this case was done")
}
