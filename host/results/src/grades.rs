//! The stored form of a graded class: `grades.json`.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::Verdict;

/// The `format` of a `grades.json` that this release writes, and the newest that it reads.
pub const GRADES_FORMAT: u32 = 1;

/// A class, or one shard of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Grades {
    pub format: u32,
    /// The rubric's name.
    pub rubric: String,
    /// The rubric's items that a person grades.
    pub left_to_a_person: Vec<Points>,
    /// Present until the shards are merged.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shard: Option<ClassShard>,
    /// In order of name.
    pub submissions: Vec<Submission>,
}

/// Which part of which class a file holds.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ClassShard {
    /// Counted from 1.
    pub index: u32,
    pub count: u32,
    /// A hash of the rubric, the cases and every submission's name, equal in all parts.
    pub class: String,
}

/// A named number of points.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Points {
    pub name: String,
    pub points: f64,
}

/// One folder of images, library or program.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Submission {
    pub name: String,
    /// What the criteria earned, less the deductions, and never below zero.
    pub score: f64,
    /// The points that wait for a person, which are not in `score`: the sum of the criteria's.
    #[serde(default)]
    pub to_review: f64,
    /// The points of the criteria that the course has a case for.
    pub out_of: f64,
    pub criteria: Vec<CriterionScore>,
    /// Slips that belong to no criterion, each charged once and named by its cause.
    pub deductions: Vec<Points>,
    /// The fewest causes that account for the failed cases, and whatever waits for review.
    #[serde(default)]
    pub faults: Vec<Fault>,
    pub cases: Vec<GradedCase>,
    #[serde(flatten)]
    pub record: Record,
}

/// One line of the rubric.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CriterionScore {
    pub name: String,
    pub points: f64,
    pub earned: f64,
    /// The points that are neither earned nor lost until a person decides.
    #[serde(default)]
    pub to_review: f64,
    /// `ungraded` where no case shows the technique.
    pub verdict: Verdict,
    /// Why points were lost, or wait.
    pub detail: String,
    /// The names of the cases that are its evidence.
    #[serde(default)]
    pub cases: Vec<String>,
}

/// One cause, with all the cases that it accounts for.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Fault {
    pub cause: String,
    pub message: String,
    /// Their names, the clearest first.
    pub cases: Vec<String>,
    /// Empty where it costs nothing.
    pub charges: Vec<Charge>,
}

/// What one fault takes from one criterion.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Charge {
    /// Absent for a slip, which is one of the submission's `deductions`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub criterion: Option<String>,
    /// Lost.
    pub points: f64,
    /// At stake until a person decides.
    pub to_review: f64,
}

/// One image or direct test of one submission.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct GradedCase {
    pub name: String,
    pub verdict: Verdict,
    /// Likeliest first; empty unless the case failed.
    pub causes: Vec<String>,
    /// The causes in words, or a remark on a case that did not fail.
    pub message: String,
    /// The image that was judged, relative to the submission.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    /// Whether it may be left out at no cost.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub optional: bool,
    /// Whether points wait for a person to look at it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub needs_review: bool,
    /// The region that shows the fault best: left, top, width and height, in pixels.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub focus: Option<[u32; 4]>,
    /// A PNG that shows the fault.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub evidence: Option<String>,
    /// What a program or plugin printed before it failed.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub log: String,
}

impl Submission {
    /// How many of its cases have this verdict.
    pub fn count(&self, verdict: Verdict) -> usize {
        self.cases.iter().filter(|case| case.verdict == verdict).count()
    }
}

/// What a gradebook keeps beside the grader's verdicts. Its fields stand among the submission's.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    /// The score with the points that a person gave, extra credit included.
    pub total: f64,
    /// `out_of` with the criteria that are left to a person.
    pub total_out_of: f64,
    /// As a Gradescope export names them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub students: Vec<Student>,
    /// Sentences about the submission as a whole, such as why its points wait for review.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notices: Vec<String>,
    /// What a build printed before it failed.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub build_log: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub decisions: Vec<Decision>,
    /// The points before the decisions, so that one can be taken back.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub undecided: Option<Undecided>,
    /// By the case's name.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub pictures: BTreeMap<String, Pictures>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Student {
    pub name: String,
    pub id: String,
    pub email: String,
}

/// One row of a decisions file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Decision {
    pub criterion: String,
    /// With none, it is only a comment.
    pub points: Option<f64>,
    pub comment: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Undecided {
    pub criteria: Vec<CriterionScore>,
    pub deductions: Vec<Points>,
}

/// The paths of a case's whole images.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pictures {
    pub width: u32,
    pub height: u32,
    pub submitted: String,
    pub reference: String,
    pub difference: String,
}

impl Pictures {
    pub fn paths(&self) -> [&String; 3] {
        [&self.submitted, &self.reference, &self.difference]
    }
}

impl Record {
    pub fn decision(&self, criterion: &str) -> Option<&Decision> {
        self.decisions.iter().find(|decision| decision.criterion == criterion)
    }

    pub fn points_for(&self, criterion: &str) -> Option<f64> {
        self.decision(criterion)?.points
    }
}
