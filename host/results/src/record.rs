//! What a gradebook keeps of a submission beside the grader's verdicts.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{CriterionScore, Points};

/// Its fields stand among those of the submission.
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
