//! The class's page, on which an assistant also records decisions.

use aalab_results::{Grades, Submission, Verdict};
use askama::Template;
use serde_json::{Value, json};

use super::{case_mark, causes, folder_of, main_causes, mark, notes};
use crate::gradebook::{self, COMMENT, Canvas, EXTRA_CREDIT, SLIP};

const SCRIPT: &str = include_str!("../../templates/class.js");

#[derive(Template)]
#[template(path = "class.html")]
struct ClassPage<'a> {
    grades: &'a Grades,
    canvas: Option<&'a Canvas>,
}

pub fn render(grades: &Grades, canvas: Option<&Canvas>) -> Vec<u8> {
    ClassPage { grades, canvas }.to_string().into_bytes()
}

impl ClassPage<'_> {
    fn median(&self) -> f64 {
        let mut scores: Vec<_> = self.grades.submissions.iter().map(|it| it.score).collect();
        scores.sort_by(f64::total_cmp);
        let middle = |upper: &f64| (upper + scores[(scores.len() - 1) / 2]) / 2.0;
        crate::score::to_hundredths(scores.get(scores.len() / 2).map_or(0.0, middle))
    }

    fn clean(&self) -> usize {
        let is_clean =
            |it: &&Submission| it.count(Verdict::Fail) == 0 && it.count(Verdict::Pass) > 0;
        self.grades.submissions.iter().filter(is_clean).count()
    }

    fn waiting(&self) -> usize {
        self.grades.submissions.iter().filter(|submission| submission.to_review > 0.0).count()
    }

    /// Each cause with the number of submissions that have it, commonest first.
    fn common_causes(&self) -> Vec<(&str, usize)> {
        let mut all: Vec<_> = self.grades.submissions.iter().flat_map(causes).collect();
        all.sort_unstable();
        let mut counts: Vec<_> =
            all.chunk_by(PartialEq::eq).map(|same| (same[0], same.len())).collect();
        counts.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
        counts
    }

    /// The `Row`s of `class.js`.
    fn rows(&self) -> String {
        let row = |submission: &Submission| {
            json!({
                "name": submission.name,
                "page": format!("{}/index.html", folder_of(&submission.name)),
                "waits": submission.to_review > 0.0,
                "lines": self.lines(submission),
            })
        };
        Value::from_iter(self.grades.submissions.iter().map(row)).to_string()
    }

    /// All that can be decided for a submission, with what the grader gave.
    fn lines(&self, submission: &Submission) -> Vec<Value> {
        let record = &submission.record;
        let line = |kind: &str, name: &str, most: Option<f64>, graded: f64, to_review: f64| {
            let decision = record.decision(name);
            json!({
                "kind": kind, "name": name, "most": most, "graded": graded, "toReview": to_review,
                "points": record.points_for(name).map(|it| it.to_string()).unwrap_or_default(),
                "comment": decision.map_or("", |decision| &decision.comment),
            })
        };
        let (criteria, slips) = match &record.undecided {
            Some(undecided) => (&undecided.criteria, &undecided.deductions),
            None => (&submission.criteria, &submission.deductions),
        };
        let mut lines: Vec<_> = criteria
            .iter()
            .map(|it| line("criterion", &it.name, Some(it.points), it.earned, it.to_review))
            .collect();
        lines.extend(slips.iter().map(|it| {
            line(
                "slip",
                &format!("{SLIP}{}", it.name),
                None,
                it.points,
                gradebook::at_stake(submission, it),
            )
        }));
        lines.extend(
            self.grades
                .left_to_a_person
                .iter()
                .map(|it| line("person", &it.name, Some(it.points), 0.0, 0.0)),
        );
        for (kind, name) in [("extra", EXTRA_CREDIT), ("comment", COMMENT)] {
            if lines.iter().all(|line| line["name"] != name) {
                lines.push(line(kind, name, None, 0.0, 0.0));
            }
        }
        lines
    }
}
