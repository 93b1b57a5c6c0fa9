//! One submission as far as it has been graded, and from there to its points and pictures.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use aalab_grade::course::{CourseCase, Handed, read_image};
use aalab_grade::export::{self, Files, pictures};
use aalab_grade::{Outcome, Rubric, gradebook};
use aalab_results::{Submission, Verdict};
use anyhow::Result;
use image::RgbImage;

use super::source::Source;
use super::spool::{Spool, Spooled};
use super::submissions::Entry;

pub struct Gradesheet<'a> {
    pub entry: &'a Entry,
    pub source: Source,
    outcomes: Vec<Outcome>,
    /// By the case's name: the file that was judged, as the student knows it.
    judged_files: BTreeMap<String, String>,
    pub kept: Kept,
}

/// The pictures that a submission's page may need.
#[derive(Default)]
pub struct Kept {
    /// By their paths in the output.
    evidence: Vec<(String, Spooled)>,
    /// By the case's name.
    images: BTreeMap<String, Image>,
}

enum Image {
    File(PathBuf),
    Drawn(Spooled),
}

impl<'a> Gradesheet<'a> {
    pub fn new(entry: &'a Entry, source: Source) -> Self {
        Self {
            entry,
            source,
            outcomes: Vec::new(),
            judged_files: BTreeMap::new(),
            kept: Kept::default(),
        }
    }

    pub fn record(&mut self, mut outcome: Outcome, spool: &Spool) -> Result<()> {
        if let Some(png) = outcome.judgement.evidence.take() {
            let path = export::evidence_path(&self.entry.name, &outcome.name);
            self.kept.evidence.push((path.clone(), spool.put(&png)?));
            outcome.evidence = Some(path);
        }
        if outcome.judgement.verdict == Verdict::Pass {
            outcome.log.clear();
        }
        self.outcomes.push(outcome);
        Ok(())
    }

    /// Notes which of the submission's files is a case's image.
    pub fn keep_file(&mut self, case: &str, relative: &Path) {
        self.name_file(case, relative);
        self.kept.images.insert(case.to_owned(), Image::File(self.entry.path.join(relative)));
    }

    pub fn name_file(&mut self, case: &str, relative: &Path) {
        let parts: Vec<_> = relative.iter().map(|part| part.to_string_lossy()).collect();
        self.judged_files.insert(case.to_owned(), parts.join("/"));
    }

    /// Keeps the image that a submission's code drew, unless it passed.
    pub fn keep_drawn(&mut self, outcome: &Outcome, image: RgbImage, spool: &Spool) -> Result<()> {
        if outcome.judgement.verdict != Verdict::Pass {
            let spooled = spool.put(&pictures::png(&image.into()))?;
            self.kept.images.insert(outcome.name.clone(), Image::Drawn(spooled));
        }
        Ok(())
    }

    pub fn score(mut self, rubric: &Rubric, cases: &[CourseCase]) -> (Submission, Kept) {
        // A plugin's trials come first, and the course's cases in their order.
        let place =
            |it: &Outcome| cases.iter().position(|case| case.name == it.name && !it.is_trial);
        self.outcomes.sort_by_cached_key(place);
        let mut submission = aalab_grade::score(rubric, self.entry.name.clone(), self.outcomes);
        for case in &mut submission.cases {
            case.file = self.judged_files.remove(&case.name);
        }
        submission.record.students = self.entry.students.clone();
        match self.source {
            Source::Images(found) => remark_on_course_files(&mut submission, &found),
            Source::Unbuilt(judgement, log) => {
                submission.record.notices.push(format!("Not built: {}.", judgement.message()));
                submission.record.build_log = log;
            }
            _ => {}
        }
        (submission, self.kept)
    }
}

fn remark_on_course_files(submission: &mut Submission, found: &[Handed]) {
    let has = |is: fn(&Handed) -> bool| found.iter().any(is);
    let notice = if has(|it| matches!(it, Handed::Doubtful(_))) {
        gradebook::hold(submission, "the images may be the staff's");
        "Its only images are in a copy of the course's files. They differ from the staff's present \
         ones, so a person must say whose they are."
    } else if has(|it| matches!(it, Handed::CourseFile(_)))
        && !has(|it| matches!(it, Handed::Own(_)))
    {
        "Its only images are the staff's, in a copy of the course's files. They earn nothing."
    } else {
        return;
    };
    submission.record.notices.push(notice.to_owned());
}

impl Kept {
    /// The submission's pictures, which it is made to name. `reference_of` takes a case's name.
    pub fn files(
        &self,
        submission: &mut Submission,
        spool: &Spool,
        reference_of: impl Fn(&str) -> Option<PathBuf>,
    ) -> Result<Files> {
        let evidence = self.evidence.iter().map(|(path, it)| Ok((path.clone(), spool.get(*it)?)));
        let mut files = evidence.collect::<Result<Files>>()?;
        pictures::add(submission, &mut files, |case| {
            let image = self.images.get(case)?;
            let reference = read_image(&reference_of(case)?, None).ok()?;
            let image = match image {
                Image::File(path) => read_image(path, Some(reference.dimensions())).ok()?,
                Image::Drawn(it) => {
                    image::load_from_memory(&spool.get(*it).ok()?).ok()?.into_rgb8()
                }
            };
            Some([image, reference])
        });
        Ok(files)
    }
}
