//! Grading a class. It goes case by case, so that one case's comparison renders are in memory at a
//! time and serve every submission.

mod case;
mod library;
mod program;
mod publish;
mod roster;

use std::path::Path;
use std::path::PathBuf;
use std::time::Duration;

use aalab_grade::course::{self, CourseCase, Handed};
use aalab_grade::{Case, Cause, Finding, Judgement, Outcome, Rubric, export};
use aalab_results::Shard;
use aalab_results::{ClassShard, GRADES_FORMAT, Grades, Verdict};
use aalab_store::{Digest, OutputFolder};
use aalab_worker::{Limits, Pool, Worker};
use anyhow::{Result, ensure};
use case::{CaseMatcher, Gradable};
use library::SubmittedLibrary;
use program::ProgramFiles;
pub(crate) use program::RunProgram;
pub use publish::{holds_grades, merge};
use roster::Entry;

use crate::catalogue::Catalogue;
use crate::claim::Claim;
use crate::{Progress, host, shard};

/// The default time for one whole image: this much, and so much more for each camera ray.
const TIME_FOR_A_CASE: Duration = Duration::from_secs(30);
const MICROSECONDS_FOR_A_RAY: u64 = 10;

/// What grading is asked to do.
pub struct GradeSpec {
    /// Plugins can be graded without one.
    pub course: Option<PathBuf>,
    pub kind: SubmissionKind,
    pub submissions: Vec<PathBuf>,
    /// The default is that of the CS1230 Antialias project.
    pub rubric: Option<PathBuf>,
    pub out: PathBuf,
    pub shard: Option<Shard>,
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

/// Where a submission's images come from.
enum Source {
    /// One for each of the course's cases.
    Images(Vec<Option<Handed>>),
    Plugins(Vec<Claim>),
    Program,
}

/// One submission, as far as it has been graded.
struct Gradesheet {
    entry: Entry,
    source: Source,
    outcomes: Vec<Outcome>,
}

struct Grader<'a> {
    spec: &'a GradeSpec,
    rubric: Rubric,
    output: OutputFolder,
}

/// Grades a class, and writes its tables and pages.
pub fn grade(spec: &GradeSpec, progress: &dyn Progress) -> Result<Grades> {
    if let Some(course) = &spec.course {
        ensure!(course.is_dir(), "the course {} is not a folder", course.display());
    }
    let rubric = spec.rubric.as_deref().map_or(Ok(Rubric::antialias()), Rubric::load)?;
    let cases = match &spec.course {
        Some(course) => course::cases(course, &rubric).map_err(anyhow::Error::msg)?,
        None => Vec::new(),
    };
    let mut entries = roster::roster(&spec.submissions)?;
    let names = Digest::of(&entries.iter().map(|entry| &entry.name).collect::<Vec<_>>());
    if let Some(shard) = spec.shard {
        let (chosen, mut index) = (shard::select(shard, &vec![1.0; entries.len()]), 0..);
        entries.retain(|_| index.next().is_some_and(|index| chosen.binary_search(&index).is_ok()));
    }
    // The pool may be there already, which is as good.
    let _ = rayon::ThreadPoolBuilder::new().num_threads(spec.pool.threads()).build_global();
    let grader = Grader { spec, rubric, output: publish::open(&spec.out)? };
    let mut sheets = grader.collect(entries, &cases)?;
    let hashes = match &spec.course {
        Some(course) => grader.grade_cases(course, &cases, &mut sheets, progress)?,
        None => Vec::new(),
    };

    let Grader { rubric, output, .. } = grader;
    let limits = (spec.pool.timeout, spec.pool.memory_limit);
    let class = Digest::of(&(host::digest()?, &rubric, hashes, names, limits)).to_string();
    let score = |sheet: Gradesheet| aalab_grade::score(&rubric, sheet.entry.name, sheet.outcomes);
    let grades = Grades {
        format: GRADES_FORMAT,
        submissions: sheets.into_iter().map(score).collect(),
        shard: spec.shard.map(|shard| ClassShard { index: shard.index, count: shard.count, class }),
        rubric: rubric.name,
        left_to_a_person: rubric.left_to_a_person,
    };
    publish::write(&grades, output)?;
    Ok(grades)
}

impl Grader<'_> {
    /// Finds each folder's images, or puts each library's plugins to their trials.
    fn collect(&self, entries: Vec<Entry>, cases: &[CourseCase]) -> Result<Vec<Gradesheet>> {
        let GradeSpec { kind, pool, .. } = self.spec;
        let catalogue = (*kind == SubmissionKind::Plugins)
            .then(|| Catalogue::discover(&[], pool))
            .transpose()?;
        let sheets = pool.map(entries, |worker, entry| {
            let mut sheet = Gradesheet { entry, source: Source::Program, outcomes: Vec::new() };
            let path = &sheet.entry.path;
            if let Some(catalogue) = &catalogue {
                let SubmittedLibrary { claims, outcomes } =
                    SubmittedLibrary::run_trials(path, catalogue, self.rubric.policy, worker, pool)?;
                sheet.source = Source::Plugins(claims);
                for outcome in outcomes {
                    self.record(&mut sheet, outcome)?;
                }
            } else if *kind == SubmissionKind::Images {
                let found = course::find_images(path, cases);
                if found.iter().flatten().any(|handed| handed.is_staff_copy) {
                    log::warn!(
                        "the only images in {} are in a copy of the course's scenefiles/; check that they are the student's",
                        sheet.entry.name
                    );
                }
                sheet.source = Source::Images(found);
            }
            Ok(sheet)
        });
        sheets.into_iter().collect()
    }

    /// Returns the hash of each case that could be graded.
    fn grade_cases(
        &self,
        course: &Path,
        cases: &[CourseCase],
        sheets: &mut [Gradesheet],
        progress: &dyn Progress,
    ) -> Result<Vec<Digest>> {
        progress.begin("cases", cases.len());
        let (mut hashes, mut broken) = (Vec::new(), Vec::new());
        for (index, listed) in cases.iter().enumerate() {
            let opened = Gradable::open(course, listed).unwrap_or_else(|error| {
                log::warn!("{} is not graded: {error:#}", listed.name);
                Err(broken.push_mut(format!("{error:#}")).clone())
            });
            match opened {
                Ok(gradable) => {
                    hashes.push(gradable.hash);
                    self.grade_case(course, (index, listed), gradable, sheets)?;
                }
                Err(reason) => sheets.iter_mut().for_each(|sheet| {
                    let (name, judgement) = (listed.name.clone(), Judgement::ungraded(&reason));
                    sheet.outcomes.push(Outcome { name, judgement, ..Outcome::default() });
                }),
            }
            progress.advance(1);
        }
        ensure!(!hashes.is_empty() || broken.is_empty(), "no case can be graded: {}", broken[0]);
        Ok(hashes)
    }

    fn grade_case(
        &self,
        course: &Path,
        (index, listed): (usize, &CourseCase),
        gradable: Gradable,
        sheets: &mut [Gradesheet],
    ) -> Result<()> {
        let (case, scene) = (gradable.case, gradable.scene_path.clone());
        let has_image = |sheet: &Gradesheet| match &sheet.source {
            Source::Images(found) => found[index].is_some(),
            Source::Plugins(claims) => {
                claims.iter().any(|claim| case.tests_claim(&claim.technique))
            }
            Source::Program => true,
        };
        let case_matcher = sheets
            .iter()
            .any(has_image)
            .then(|| gradable.prepare(self.rubric.policy))
            .transpose()?;
        if let Some(departure) = case_matcher.as_ref().and_then(|made| made.matcher.departure()) {
            log::warn!(
                "the course's image {} departs from its config ({departure}), so images like either pass",
                listed.name
            );
        }
        let files = (self.spec.kind == SubmissionKind::Program)
            .then(|| ProgramFiles::new(course, listed))
            .transpose()?;
        let limits = self.limits(&case);

        let grade = |worker: &mut Worker, sheet: &mut Gradesheet| {
            let mut outcome = Outcome {
                name: listed.name.clone(),
                shows: case.shows(),
                is_optional: listed.is_optional,
                judgement: Judgement::ungraded(
                    "none of its working plugins is tested by this case",
                ),
                ..Outcome::default()
            };
            let judge = |image: Result<_, Finding>| match (image, &case_matcher) {
                (Ok(image), Some(case_matcher)) => case_matcher.judge(&image),
                (Ok(_), None) => unreachable!("there is a matcher if anyone has an image"),
                (Err(finding), _) => Judgement::fail(finding),
            };
            match (&sheet.source, &files, &case_matcher) {
                (Source::Images(found), ..) => {
                    outcome.judgement = judge(match &found[index] {
                        Some(handed) => course::read_image(&handed.path, Some(case.size())),
                        None => Err(Finding::new(
                            Cause::Missing,
                            format!("there is no {}.png", listed.name),
                        )),
                    });
                }
                (Source::Program, Some(files), _) => {
                    let ran = files.run(&sheet.entry.path, case.size(), worker, limits)?;
                    (outcome.judgement, outcome.log) = (judge(ran.image), ran.log);
                    outcome.judgement.add_note(&ran.remark);
                }
                (Source::Plugins(claims), _, Some(case_matcher)) => {
                    let test = PluginCase { scene: &scene, case: &case, case_matcher, limits };
                    test.judge(claims, worker, &mut outcome)?;
                }
                _ => {}
            }
            self.record(sheet, outcome)
        };
        self.spec.pool.map(sheets.iter_mut().collect(), grade).into_iter().collect()
    }

    fn limits(&self, case: &Case) -> Limits {
        let (pool, (width, height)) = (&self.spec.pool, case.size());
        let time = TIME_FOR_A_CASE + Duration::from_micros(MICROSECONDS_FOR_A_RAY * case.rays());
        Limits {
            time: pool.timeout.unwrap_or(time),
            ..pool.limits(u64::from(width) * u64::from(height))
        }
    }

    /// Writes the picture of a fault at once, so that a class's pictures are never all in memory.
    fn record(&self, sheet: &mut Gradesheet, mut outcome: Outcome) -> Result<()> {
        if let Some(png) = outcome.judgement.evidence.take() {
            let path = export::evidence_path(&sheet.entry.name, &outcome.name);
            self.output.write(&path, &png)?;
            outcome.evidence = Some(path);
        }
        if outcome.judgement.verdict != Verdict::Fail {
            outcome.log.clear();
        }
        sheet.outcomes.push(outcome);
        Ok(())
    }
}

/// One of the course's cases, as a test of plugins.
struct PluginCase<'a> {
    scene: &'a Path,
    case: &'a Case,
    case_matcher: &'a CaseMatcher,
    limits: Limits,
}

impl PluginCase<'_> {
    /// Tries each plugin that the case asks for, with the model as its partner. A failure stands.
    fn judge(&self, claims: &[Claim], worker: &mut Worker, outcome: &mut Outcome) -> Result<()> {
        worker.restart();
        outcome.shows.clear();
        for claim in claims.iter().filter(|one| self.case.tests_claim(&one.technique)) {
            let shows = self.case.shows_of(claim.plugin_ref.kind);
            (outcome.judgement, outcome.log) =
                match claim.render(self.scene.to_owned(), self.case, worker, self.limits)? {
                    Ok(image) => (self.case_matcher.judge(&image), worker.log().to_owned()),
                    Err(judged) => judged,
                };
            if outcome.judgement.verdict == Verdict::Fail {
                outcome.shows = shows;
                break;
            }
            outcome.shows.extend(shows);
        }
        Ok(())
    }
}
