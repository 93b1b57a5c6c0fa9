//! A submission's page: one file, which holds its pictures and leads nowhere else.

use aalab_results::{Charge, Fault, GradedCase, Grades, Submission, Verdict};
use askama::Template;

use super::pictures::{EVIDENCE_CAPTION, WHITE_DIFFERENCE};
use super::{Files, case_mark, data_address, is_waiting, mark};
use crate::gradebook::{self, COMMENT, EXTRA_CREDIT, SLIP};

const SCRIPT: &str = include_str!("../../templates/viewer.js");

#[derive(Template)]
#[template(path = "submission.html")]
struct StudentPage<'a> {
    grades: &'a Grades,
    submission: &'a Submission,
    files: &'a Files,
    faults: Vec<Fault>,
}

/// A case's whole images, which the page holds once and shows by their ids.
struct Figure<'a> {
    id: usize,
    width: u32,
    height: u32,
    /// The crop: left, top, width and height.
    focus: [u32; 4],
    images: [(&'static str, &'a [u8]); 3],
}

impl Figure<'_> {
    /// Whether the crop is wider than its panel, so that drawing it unsmoothed would alias.
    fn is_shrunk(&self) -> bool {
        self.focus[2] > 200
    }
}

pub fn render(grades: &Grades, submission: &Submission, files: &Files) -> Vec<u8> {
    StudentPage { grades, submission, files, faults: faults(submission) }.to_string().into_bytes()
}

/// The submission's faults, then the failed cases that none accounts for, by their first cause.
fn faults(submission: &Submission) -> Vec<Fault> {
    let (mut faults, listed) = (submission.faults.clone(), submission.faults.len());
    for case in submission.cases.iter().filter(|case| case.verdict == Verdict::Fail) {
        if faults.iter().any(|fault| fault.cases.contains(&case.name)) {
            continue;
        }
        let cause = case.causes.first().cloned().unwrap_or_default();
        match faults[listed..].iter_mut().find(|fault| fault.cause == cause) {
            Some(fault) => fault.cases.push(case.name.clone()),
            None => faults.push(Fault {
                cause,
                message: case.message.clone(),
                cases: vec![case.name.clone()],
                charges: Vec::new(),
            }),
        }
    }
    faults
}

impl StudentPage<'_> {
    fn cases_of(&self, fault: &Fault) -> Vec<&GradedCase> {
        let find = |name: &String| self.submission.cases.iter().find(|case| case.name == *name);
        fault.cases.iter().filter_map(find).collect()
    }

    /// The faults that take from a criterion, by their places on the page.
    fn charging(&self, criterion: &str) -> Vec<(usize, &Fault)> {
        let takes = |fault: &Fault| {
            fault.charges.iter().any(|it| it.criterion.as_deref() == Some(criterion))
        };
        self.faults.iter().enumerate().filter(|(_, fault)| takes(fault)).collect()
    }

    fn fault_of(&self, case: &GradedCase) -> Option<usize> {
        self.faults.iter().position(|fault| fault.cases.contains(&case.name))
    }

    fn slip_fault(&self, cause: &str) -> Option<usize> {
        self.faults.iter().position(|fault| fault.cause == cause)
    }

    fn cost(&self, fault: &Fault, charge: &Charge) -> String {
        let name = super::charged(fault, charge);
        let parts = [
            (charge.points > 0.0).then(|| format!("−{}", charge.points)),
            (charge.to_review > 0.0).then(|| format!("{} to review", charge.to_review)),
        ];
        let parts: Vec<_> = parts.into_iter().flatten().collect();
        match self.submission.record.points_for(&name) {
            Some(_) => format!("{name}: set by the course's staff"),
            None if parts.is_empty() => format!("{name}: no cost"),
            None => format!("{name}: {}", parts.join(", ")),
        }
    }

    /// The criteria that a case is evidence of.
    fn criteria_of(&self, case: &GradedCase) -> String {
        let criteria = self.submission.criteria.iter().filter(|it| it.cases.contains(&case.name));
        criteria.map(|criterion| criterion.name.as_str()).collect::<Vec<_>>().join(", ")
    }

    fn comment(&self, criterion: &str) -> &str {
        self.submission.record.decision(criterion).map_or("", |decision| &decision.comment)
    }

    fn slip_comment(&self, cause: &str) -> &str {
        self.comment(&format!("{SLIP}{cause}"))
    }

    fn general_comment(&self) -> &str {
        self.comment(COMMENT)
    }

    /// Extra credit, unless the rubric has a criterion of that name.
    fn extra_credit(&self) -> Option<&aalab_results::Decision> {
        let by_person = self.grades.left_to_a_person.iter().map(|item| &item.name);
        let mut names = self.submission.criteria.iter().map(|it| &it.name).chain(by_person);
        self.submission
            .record
            .decision(EXTRA_CREDIT)
            .filter(|_| names.all(|name| name != EXTRA_CREDIT))
    }

    /// The total is out of the criteria that have been graded so far.
    fn graded_out_of(&self) -> f64 {
        let undecided = gradebook::undecided_items(self.grades, self.submission);
        let items =
            self.grades.left_to_a_person.iter().filter(|item| !undecided.contains(&&*item.name));
        crate::score::to_hundredths(
            items.fold(self.submission.out_of, |sum, item| sum + item.points),
        )
    }

    fn evidence(&self, case: &GradedCase) -> Option<String> {
        Some(data_address(self.files.get(case.evidence.as_ref()?)?))
    }

    fn figure(&self, case: &GradedCase) -> Option<Figure<'_>> {
        let pictures = self.submission.record.pictures.get(&case.name)?;
        let [submitted, reference, difference] = pictures.paths().map(|path| self.files.get(path));
        Some(Figure {
            id: self.submission.cases.iter().position(|other| other.name == case.name)?,
            width: pictures.width,
            height: pictures.height,
            focus: case.focus.unwrap_or([0, 0, pictures.width, pictures.height]),
            images: [
                ("submitted", submitted?),
                ("reference", reference?),
                ("difference", difference?),
            ],
        })
    }

    fn figures(&self) -> Vec<Figure<'_>> {
        self.submission.cases.iter().filter_map(|case| self.figure(case)).collect()
    }
}
