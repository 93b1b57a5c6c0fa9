//! Takes a class through the course. It goes case by case, so that one case's comparison renders are
//! in memory at a time and serve every submission.

use std::path::Path;
use std::time::{Duration, Instant};

use aalab_grade::course::{self, CourseCase, Handed};
use aalab_grade::{Case, Cause, Finding, Judgement, Outcome, Rubric};
use aalab_store::Digest;
use aalab_worker::{Limits, Worker};
use anyhow::{Result, bail};

use super::GradeSpec;
use super::case::{CaseMatcher, Gradable};
use super::library::PluginCase;
use super::program::{ProgramFiles, ProgramRun};
use super::sandbox::{self, Sandbox};
use super::sheet::Gradesheet;
use super::source::{self, Preparer, Source};
use super::spool::Spool;
use super::submissions::Entry;
use crate::Progress;

/// The default time for one whole image: this much, and so much more for each camera ray.
const TIME_FOR_A_CASE: Duration = Duration::from_secs(30);
const MICROSECONDS_FOR_A_RAY: u64 = 10;

pub struct Grader<'a> {
    pub spec: &'a GradeSpec,
    pub rubric: &'a Rubric,
    pub cases: &'a [CourseCase],
    /// Absent when the submissions are images.
    pub sandbox: Option<&'a Sandbox<'a>>,
    pub spool: &'a Spool,
    pub deadline: Option<Instant>,
    pub progress: &'a dyn Progress,
}

/// One case, ready for every submission.
struct Task<'a> {
    index: usize,
    listed: &'a CourseCase,
    case: Case,
    scene: &'a Path,
    /// Absent if nobody has an image, or no time is left.
    matcher: Option<CaseMatcher>,
    files: Option<ProgramFiles>,
}

impl<'a> Grader<'a> {
    /// `chosen` are those of `entries` that are to be graded.
    pub fn collect(
        &self,
        chosen: Vec<&'a Entry>,
        entries: &[Entry],
    ) -> Result<Vec<Gradesheet<'a>>> {
        let preparer =
            self.sandbox.map(|it| Preparer::new(self.spec, it, self.rubric.policy)).transpose()?;
        self.progress.begin("submissions", chosen.len());
        let sheets = self.spec.pool.map(chosen, |worker, entry| {
            let (source, outcomes) = match &preparer {
                Some(preparer) => preparer.prepare(entry, worker)?,
                None => (source::images(entry, entries, self.spec, self.cases), Vec::new()),
            };
            let mut sheet = Gradesheet::new(entry, source);
            outcomes.into_iter().try_for_each(|outcome| sheet.record(outcome, self.spool))?;
            self.progress.advance(1);
            Ok(sheet)
        });
        let sheets = sheets.into_iter().collect::<Result<Vec<_>>>()?;
        source::check_some_built(sheets.iter().map(|sheet| &sheet.source))?;
        Ok(sheets)
    }

    /// Returns the hash of each case that could be graded.
    pub fn grade_cases(&self, course: &Path, sheets: &mut [Gradesheet]) -> Result<Vec<Digest>> {
        self.progress.begin("cases", self.cases.len());
        let mut order: Vec<_> = self.cases.iter().enumerate().collect();
        if self.deadline.is_some() {
            order.sort_by_key(|(_, listed)| (listed.is_optional, listed.config.spp()));
        }
        let (mut hashes, mut broken, mut unfit) = (Vec::new(), Vec::new(), Vec::new());
        for (index, listed) in order {
            let opened = Gradable::open(course, listed).unwrap_or_else(|error| {
                log::warn!("{} is not graded: {error:#}", listed.name);
                Err(broken.push_mut(format!("{error:#}")).clone())
            });
            match opened {
                Ok(gradable) => {
                    hashes.push(gradable.hash);
                    self.grade_case(course, (index, listed), gradable, sheets)?;
                }
                Err(reason) => {
                    for sheet in &mut *sheets {
                        let (name, judgement) = (listed.name.clone(), Judgement::ungraded(&reason));
                        sheet.record(
                            Outcome { name, judgement, ..Outcome::default() },
                            self.spool,
                        )?;
                    }
                    unfit.push(format!("{}: {reason}", listed.name));
                }
            }
            self.progress.advance(1);
        }
        match broken.iter().chain(&unfit).next() {
            Some(reason) if hashes.is_empty() => bail!("no case can be graded: {reason}"),
            _ => Ok(hashes),
        }
    }

    fn grade_case(
        &self,
        course: &Path,
        (index, listed): (usize, &CourseCase),
        gradable: Gradable,
        sheets: &mut [Gradesheet],
    ) -> Result<()> {
        let (case, scene, shows) =
            (gradable.case, gradable.scene_path.clone(), gradable.shows.clone());
        let has_image = |sheet: &Gradesheet| match &sheet.source {
            Source::Images(found) => matches!(found[index], Handed::Own(_) | Handed::Doubtful(_)),
            Source::Plugins { claims, .. } => {
                claims.iter().any(|it| case.tests_claim(&it.technique))
            }
            Source::Program(_) => true,
            Source::Unbuilt(..) => false,
        };
        let is_late = self.deadline.is_some_and(|deadline| Instant::now() >= deadline);
        let is_needed = !is_late && sheets.iter().any(has_image);
        let matcher = is_needed.then(|| gradable.prepare(self.rubric.policy)).transpose()?;
        if let Some(departure) = matcher.as_ref().and_then(|made| made.matcher.departure()) {
            log::warn!(
                "the course's image {} departs from its config ({departure}), so images like either pass",
                listed.name
            );
        }
        let files =
            self.sandbox.map(|_| ProgramFiles::new(course, listed, case.size())).transpose()?;
        let task = Task { index, listed, case, scene: &scene, matcher, files };
        let grade = |worker: &mut Worker, sheet: &mut Gradesheet| {
            let mut outcome = Outcome {
                name: listed.name.clone(),
                shows: shows.clone(),
                is_optional: listed.is_optional,
                ..Outcome::default()
            };
            let is_library = self.spec.kind == super::SubmissionKind::Plugins;
            match &task.matcher {
                _ if !has_image(sheet) && is_library => {
                    outcome.shows.clear();
                    outcome.judgement =
                        Judgement::ungraded("none of its working plugins is tested by this case");
                }
                _ if !has_image(sheet) => outcome.judgement = task.absence(&sheet.source),
                None => outcome.judgement = sandbox::out_of_time(),
                Some(matcher) => self.judge(&task, matcher, worker, sheet, &mut outcome)?,
            }
            sheet.record(outcome, self.spool)
        };
        self.spec.pool.map(sheets.iter_mut().collect(), grade).into_iter().collect()
    }

    fn judge(
        &self,
        task: &Task,
        matcher: &CaseMatcher,
        worker: &mut Worker,
        sheet: &mut Gradesheet,
        outcome: &mut Outcome,
    ) -> Result<()> {
        let limits = self.limits(&task.case);
        let drawn = match (&sheet.source, self.sandbox.zip(task.files.as_ref())) {
            (Source::Images(found), _) => {
                if let Handed::Own(file) | Handed::Doubtful(file) = found[task.index].clone() {
                    let image =
                        course::read_image(&sheet.entry.path.join(&file), Some(task.case.size()));
                    outcome.judgement =
                        image.map_or_else(Judgement::fail, |image| matcher.judge_file(&image));
                    sheet.keep_file(&outcome.name, &file);
                }
                None
            }
            (Source::Program(program), Some((sandbox, files))) => {
                let ran = sandbox.attempt(&ProgramRun { sandbox, program, files, limits })?;
                outcome.log = ran.log;
                outcome.judgement =
                    ran.product.as_ref().map_or_else(Judgement::clone, |it| matcher.judge(it));
                outcome.judgement.add_note(&ran.remark);
                ran.product.ok().inspect(|_| sheet.name_file(&outcome.name, &files.output))
            }
            (Source::Plugins { claims, access, .. }, Some((sandbox, files))) => {
                let mut access = access.clone();
                files.originals().for_each(|file| access.read_own(file, &[]));
                worker.prepare_with(sandbox.for_worker(access)?);
                outcome.shows.clear();
                let test = PluginCase {
                    scene: task.scene,
                    case: &task.case,
                    case_matcher: matcher,
                    limits,
                };
                let judged = test.judge(claims, worker, outcome);
                worker.restart();
                judged?
            }
            _ => unreachable!("only code that was built has an image, and it has a sandbox"),
        };
        drawn.map_or(Ok(()), |image| sheet.keep_drawn(outcome, image, self.spool))
    }

    fn limits(&self, case: &Case) -> Limits {
        let (pool, (width, height)) = (&self.spec.pool, case.size());
        let time = TIME_FOR_A_CASE + Duration::from_micros(MICROSECONDS_FOR_A_RAY * case.rays());
        Limits {
            time: pool.timeout.unwrap_or(time),
            ..pool.limits(u64::from(width) * u64::from(height))
        }
    }
}

impl Task<'_> {
    /// The verdict on a submission that has no image for this case.
    fn absence(&self, source: &Source) -> Judgement {
        let message = match source {
            Source::Unbuilt(judgement, _) => return judgement.clone(),
            _ if self.listed.is_optional => {
                return Judgement::ungraded("optional, and not handed in");
            }
            Source::Images(found) if let Handed::CourseFile(file) = &found[self.index] => {
                format!(
                    "there is no {}.png of the student's: {} is one of the course's own files",
                    self.listed.name,
                    file.display()
                )
            }
            _ => format!("there is no {}.png", self.listed.name),
        };
        Judgement::fail(Finding::new(Cause::Missing, message))
    }
}
