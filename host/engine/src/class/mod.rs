//! Grading a class.

pub mod autograder;
mod build;
mod case;
mod grader;
mod gradescope_export;
mod library;
mod program;
mod publish;
mod sandbox;
mod sheet;
mod source;
mod spool;
mod submissions;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use aalab_grade::Rubric;
use aalab_grade::course::{self, CourseCase, Setting};
use aalab_grade::gradebook::{Decisions, Roster};
use aalab_results::{ClassShard, GRADES_FORMAT, Grades, Points, Shard, Submission};
pub use aalab_sandbox::supervise;
use aalab_store::Digest;
use aalab_worker::Pool;
use anyhow::{Context, Result, ensure};
pub use build::Build;
use grader::Grader;
pub use publish::{holds_grades, merge};
use sandbox::Sandbox;
pub use sandbox::Trust;
use spool::Spool;
use submissions::Entry;

use crate::{Progress, host, shard};

/// What grading is asked to do.
pub struct GradeSpec {
    /// Plugins can be graded without one.
    pub course: Option<PathBuf>,
    pub kind: SubmissionKind,
    /// With none, the grades in `out` are written again with `decisions` and `roster`.
    pub submissions: Vec<PathBuf>,
    pub build: Option<Build>,
    /// The program or library in each submission's folder.
    pub executable: Option<PathBuf>,
    /// A bundled rubric's name, or a file. The default is that of the CS1230 Antialias project.
    pub rubric: Option<PathBuf>,
    pub settings: Vec<Setting>,
    pub decisions: Vec<PathBuf>,
    pub roster: Vec<PathBuf>,
    /// Its title in Canvas.
    pub assignment: Option<String>,
    pub out: PathBuf,
    /// Forgets the grades that `out` holds.
    pub fresh: bool,
    pub shard: Option<Shard>,
    /// By the clock. The points of cases that are not done by then wait for review.
    pub deadline: Option<Duration>,
    pub trust: Trust,
    /// Its limits hold for one whole case.
    pub pool: Pool,
}

/// What each submission is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SubmissionKind {
    Images,
    Plugins,
    Program,
}

impl GradeSpec {
    fn takes_folders(&self) -> bool {
        self.kind == SubmissionKind::Images || self.build.is_some() || self.executable.is_some()
    }

    /// The roster that is given, or else the one that the earlier grades were written with.
    fn load_roster(&self) -> Result<Option<Roster>> {
        let mut roster = match self.roster.is_empty() {
            true => publish::earlier_roster(&self.out).filter(|_| !self.fresh),
            false => Some(Roster::load(&self.roster).map_err(anyhow::Error::msg)?),
        };
        if let Some(assignment) = &self.assignment {
            roster.as_mut().context("--assignment needs --roster")?.assignment =
                Some(assignment.clone());
        }
        roster.iter().try_for_each(Roster::check).map_err(anyhow::Error::msg)?;
        Ok(roster)
    }

    /// `criteria` is any submission, for the names and points of the rubric's.
    fn load_decisions(
        &self,
        names: &[&str],
        criteria: &Submission,
        by_person: &[Points],
    ) -> Result<Option<Decisions>> {
        let criteria = [&points_of(criteria), by_person].concat();
        let load =
            || Decisions::load(&self.decisions, names, &criteria).map_err(anyhow::Error::msg);
        (!self.decisions.is_empty()).then(load).transpose()
    }
}

fn points_of(submission: &Submission) -> Vec<Points> {
    submission
        .criteria
        .iter()
        .map(|it| Points { name: it.name.clone(), points: it.points })
        .collect()
}

fn load_course(
    course: Option<&Path>,
    rubric: Option<&Path>,
    settings: &[Setting],
) -> Result<(Rubric, Vec<CourseCase>)> {
    let rubric = rubric.map_or(Ok(Rubric::antialias()), Rubric::named_or_load)?;
    let Some(course) = course else { return Ok((rubric, Vec::new())) };
    ensure!(course.is_dir(), "the course {} is not a folder", course.display());
    let cases = course::cases_with(course, &rubric, settings).map_err(anyhow::Error::msg)?;
    Ok((rubric, cases))
}

/// Grades submissions into the class that `out` holds, and writes its tables and pages. Returns the
/// grades of those submissions alone.
pub fn grade(spec: &GradeSpec, progress: &dyn Progress) -> Result<Grades> {
    let deadline = spec.deadline.map(|time| Instant::now() + time);
    // The pool may be there already, which is as good.
    let _ = rayon::ThreadPoolBuilder::new().num_threads(spec.pool.threads()).build_global();
    if spec.submissions.is_empty() {
        return write_again(spec);
    }
    let (rubric, cases) =
        load_course(spec.course.as_deref(), spec.rubric.as_deref(), &spec.settings)?;
    let output = publish::open(&spec.out)?;
    let roster = spec.load_roster()?;
    let earlier =
        if spec.fresh || spec.shard.is_some() { None } else { publish::earlier(&spec.out)? };
    let mut names: Vec<_> =
        earlier.iter().flat_map(|it| &it.submissions).map(|it| &*it.name).collect();
    let entries = submissions::list(spec, &names)?;
    names.extend(entries.iter().map(|entry| &*entry.name));
    names.sort_unstable();
    names.dedup();
    let blank = aalab_grade::score(&rubric, String::new(), Vec::new());
    let decisions = spec.load_decisions(&names, &blank, &rubric.left_to_a_person)?;
    let earlier =
        earlier.map(|it| check_rubric(it, &rubric, &blank, &entries, &spec.out)).transpose()?;

    let has_code = spec.kind != SubmissionKind::Images;
    let sandbox = has_code.then(|| Sandbox::new(spec, &cases, &entries, deadline)).transpose()?;
    let spool = Spool::new(&spec.out)?;
    let grader = Grader {
        spec,
        rubric: &rubric,
        cases: &cases,
        sandbox: sandbox.as_ref(),
        spool: &spool,
        deadline,
        progress,
    };
    let chosen = match spec.shard {
        Some(shard) => shard::select(shard, &vec![1.0; entries.len()])
            .into_iter()
            .map(|it| &entries[it])
            .collect(),
        None => entries.iter().collect(),
    };
    let mut sheets = grader.collect(chosen, &entries)?;
    let hashes =
        spec.course.as_ref().map(|course| grader.grade_cases(course, &mut sheets)).transpose()?;

    let (mut class, mut kept) = (BTreeMap::new(), BTreeMap::new());
    class.extend(earlier.into_iter().flatten().map(|it| (it.name.clone(), it)));
    for (mut submission, pictures) in sheets.into_iter().map(|sheet| sheet.score(&rubric, &cases)) {
        if let Some(before) = class.remove(&submission.name) {
            submission.record.decisions = before.record.decisions;
        }
        kept.insert(submission.name.clone(), pictures);
        class.insert(submission.name.clone(), submission);
    }
    let names: Vec<_> = entries.iter().map(|entry| &entry.name).collect();
    let terms = (spec.pool.timeout, spec.pool.memory_limit, &spec.settings, &spec.build);
    let whole = Digest::of(&(host::digest()?, &rubric, hashes, names, terms)).to_string();
    let mut grades = Grades {
        format: GRADES_FORMAT,
        submissions: class.into_values().collect(),
        shard: spec.shard.map(|shard| ClassShard {
            index: shard.index,
            count: shard.count,
            class: whole,
        }),
        rubric: rubric.name.clone(),
        left_to_a_person: rubric.left_to_a_person.clone(),
    };
    decisions.into_iter().for_each(|it| it.record_in(&mut grades));
    let reference_of = |name: &str| {
        let case = cases.iter().find(|case| case.name == name)?;
        Some(spec.course.as_ref()?.join(case.reference.as_ref()?))
    };
    publish::write(&mut grades, roster.as_ref(), output, |submission| {
        match kept.get(&submission.name) {
            Some(pictures) => pictures.files(submission, &spool, reference_of),
            None => Ok(publish::remaining_pictures(&spec.out, submission)),
        }
    })?;
    let others = grades.submissions.extract_if(.., |it| !kept.contains_key(&it.name)).count();
    if others > 0 {
        let others = aalab_report::text::count(others, "other submission");
        log::warn!(
            "{} keeps the earlier grades of {others}; --fresh drops them",
            spec.out.display()
        );
    }
    Ok(grades)
}

/// The earlier submissions, if they were graded by this rubric. If not, none may be lost.
fn check_rubric(
    earlier: Grades,
    rubric: &Rubric,
    blank: &Submission,
    entries: &[Entry],
    out: &Path,
) -> Result<Vec<Submission>> {
    let has_criteria = |it: &Submission| points_of(it) == points_of(blank);
    if earlier.rubric == rubric.name
        && earlier.left_to_a_person == rubric.left_to_a_person
        && earlier.submissions.iter().all(has_criteria)
    {
        return Ok(earlier.submissions);
    }
    let is_replaced = |it: &Submission| {
        it.record.decisions.is_empty() && entries.iter().any(|entry| entry.name == it.name)
    };
    ensure!(
        earlier.submissions.iter().all(is_replaced),
        "{} holds grades or decisions under another rubric ({}); choose another --out, or drop them with --fresh",
        out.display(),
        earlier.rubric
    );
    Ok(Vec::new())
}

/// Applies decisions and a roster to the grades that are there.
fn write_again(spec: &GradeSpec) -> Result<Grades> {
    ensure!(
        holds_grades(&spec.out),
        "{} holds no grades yet; give the submissions too",
        spec.out.display()
    );
    let output = publish::open(&spec.out)?;
    let mut grades = publish::read(&spec.out)?;
    let names: Vec<_> = grades.submissions.iter().map(|it| &*it.name).collect();
    let first = grades.submissions.first().context("these grades have no submission")?;
    let decisions = spec.load_decisions(&names, first, &grades.left_to_a_person)?;
    decisions.into_iter().for_each(|it| it.record_in(&mut grades));
    let pictures =
        |submission: &mut Submission| Ok(publish::remaining_pictures(&spec.out, submission));
    publish::write(&mut grades, spec.load_roster()?.as_ref(), output, pictures)?;
    Ok(grades)
}
