//! A graded class as files: for people, for a gradebook, for CI and for Gradescope.

mod class_page;
mod gradescope;
mod junit;
pub mod pictures;
mod student_page;
mod table;

use std::collections::BTreeMap;

use aalab_results::{Charge, CriterionScore, Fault, GradedCase, Grades, Submission};
use base64::Engine;

use crate::gradebook::{Canvas, SLIP};

/// The file that all the others are made from.
pub const GRADES_FILE: &str = "grades.json";
pub const CANVAS_FILE: &str = "canvas.csv";

/// Files by their paths in the output folder.
pub type Files = BTreeMap<String, Vec<u8>>;

/// The files of the class as a whole.
pub fn class_files(grades: &Grades, canvas: Option<&Canvas>) -> Files {
    let mut files = Files::from([
        (GRADES_FILE.to_owned(), json(grades)),
        ("grades.csv".to_owned(), table::csv(grades)),
        ("junit.xml".to_owned(), junit::xml(grades)),
        ("index.html".to_owned(), class_page::render(grades, canvas)),
    ]);
    files.extend(canvas.map(|canvas| (CANVAS_FILE.to_owned(), canvas.csv.clone())));
    files
}

/// One submission's page and results. Only the rubric is taken from `grades`.
pub fn submission_files(
    grades: &Grades,
    submission: &Submission,
    pictures: &Files,
    is_alone: bool,
) -> Files {
    let (folder, results) =
        (folder_of(&submission.name), json(&gradescope::results(grades, submission, pictures)));
    let mut files = Files::from([(
        format!("{folder}/index.html"),
        student_page::render(grades, submission, pictures),
    )]);
    // An autograder grades one submission, and wants its file at the top.
    files.extend(is_alone.then(|| ("results.json".to_owned(), results.clone())));
    files.insert(format!("{folder}/results.json"), results);
    files
}

/// Where the picture of one case's fault goes.
pub fn evidence_path(submission: &str, case: &str) -> String {
    format!("{}/{}.png", folder_of(submission), file_name(case))
}

fn folder_of(submission: &str) -> String {
    format!("submissions/{}", file_name(submission))
}

/// A name that is safe in a link and on any file system, and is still its own where case is ignored.
fn file_name(name: &str) -> String {
    let is_plain = |letter: char| matches!(letter, 'a'..='z' | '0'..='9' | '_' | '-');
    let plain: String = name
        .to_lowercase()
        .chars()
        .map(|letter| if is_plain(letter) { letter } else { '-' })
        .take(64)
        .collect();
    let device = plain.trim_end_matches(|letter: char| letter.is_ascii_digit());
    if plain == name && !matches!(device, "con" | "prn" | "aux" | "nul" | "com" | "lpt") {
        return plain;
    }
    format!("{plain}-{:.8}", blake3::hash(name.as_bytes()).to_hex())
}

fn json(value: &impl serde::Serialize) -> Vec<u8> {
    (serde_json::to_string_pretty(value).expect("grades have only string keys") + "\n").into_bytes()
}

fn data_address(png: &[u8]) -> String {
    format!("data:image/png;base64,{}", base64::engine::general_purpose::STANDARD.encode(png))
}

/// The first cause of each failed case, and the cause of each fault, each once.
fn causes(submission: &Submission) -> Vec<&str> {
    let of_cases = submission.cases.iter().filter_map(|case| case.causes.first());
    let mut causes = Vec::new();
    for cause in of_cases.chain(submission.faults.iter().map(|fault| &fault.cause)) {
        if !causes.contains(&cause.as_str()) {
            causes.push(cause);
        }
    }
    causes
}

pub fn main_causes(submission: &Submission) -> String {
    causes(submission).join(", ")
}

/// What an assistant must know before the score is final: its notices, and why points wait.
pub fn notes(submission: &Submission) -> Vec<String> {
    let waiting = submission.faults.iter().filter(|fault| is_waiting(submission, fault));
    let reasons = waiting.map(|fault| format!("To review ({}): {}", fault.cause, fault.message));
    submission.record.notices.iter().cloned().chain(reasons).collect()
}

/// Whether a fault has points at stake that nobody has decided.
fn is_waiting(submission: &Submission, fault: &Fault) -> bool {
    let mut at_stake = fault.charges.iter().filter(|charge| charge.to_review > 0.0);
    at_stake.any(|charge| submission.record.points_for(&charged(fault, charge)).is_none())
}

/// The criterion that a decision on this charge names.
fn charged(fault: &Fault, charge: &Charge) -> String {
    charge.criterion.clone().unwrap_or_else(|| format!("{SLIP}{}", fault.cause))
}

/// A criterion's class in the pages' style.
fn mark(criterion: &CriterionScore) -> &'static str {
    if criterion.to_review > 0.0 { "review" } else { criterion.verdict.as_str() }
}

/// A case's word, and its class in the pages' style.
fn case_mark(submission: &Submission, case: &GradedCase) -> &'static str {
    if case.needs_review && submission.to_review > 0.0 { "review" } else { case.verdict.as_str() }
}
