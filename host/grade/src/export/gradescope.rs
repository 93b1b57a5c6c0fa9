//! Gradescope's `results.json`, as its Autograder Specifications give it.

use aalab_results::{CriterionScore, GradedCase, Grades, Submission, Verdict};
use askama::Template;
use serde_json::{Value, json};

use super::Files;
use crate::gradebook::{self, COMMENT, EXTRA_CREDIT, SLIP};

/// A case with its picture. All other output is plain text, since it quotes what programs print.
#[derive(Template)]
#[template(
    ext = "html",
    source = r#"<p>{{ text }}</p><p><img src="{{ picture|safe }}" alt="The fault"></p><p>{{ caption }}</p>
{%- if !log.is_empty() %}<pre>{{ log }}</pre>{% endif %}"#
)]
struct Illustrated<'a> {
    text: &'a str,
    picture: String,
    caption: &'a str,
    log: &'a str,
}

/// Criteria, deductions and decisions carry the points; the cases follow with their messages.
pub fn results(grades: &Grades, submission: &Submission, pictures: &Files) -> Value {
    let record = &submission.record;
    let comment = |name: &str| record.decision(name).map_or("", |decision| &decision.comment);
    let mut tests = Vec::new();
    if !record.build_log.is_empty() {
        tests.push(test("Build", Verdict::Fail, &record.build_log, None));
    }
    tests.extend(submission.criteria.iter().map(|criterion| criterion_test(submission, criterion)));
    for slip in &submission.deductions {
        let name = format!("{SLIP}{}", slip.name);
        let is_waiting = gradebook::waiting(submission, slip) > 0.0;
        let state = if is_waiting { "Not certain, so a person decides." } else { "Charged once." };
        let output = format!("{state}\n{}", comment(&name));
        tests.push(test(&name, Verdict::Fail, &output, Some((0.0 - slip.points, 0.0))));
    }
    let mut lines =
        vec![format!("{}: {} of {} points.", grades.rubric, submission.score, submission.out_of)];
    if submission.to_review > 0.0 {
        lines.push(format!(
            "This score is not final: {} more points wait for review.",
            submission.to_review
        ));
    }
    for item in &grades.left_to_a_person {
        match record.points_for(&item.name) {
            Some(points) => tests.push(test(
                &item.name,
                Verdict::Ungraded,
                comment(&item.name),
                Some((points, item.points)),
            )),
            None => {
                lines.push(format!("Graded by a person: {} ({} points).", item.name, item.points))
            }
        }
    }
    let is_listed = tests.iter().any(|test| test["name"] == EXTRA_CREDIT);
    if let Some(points) = record.points_for(EXTRA_CREDIT).filter(|_| !is_listed) {
        tests.push(test(
            EXTRA_CREDIT,
            Verdict::Ungraded,
            comment(EXTRA_CREDIT),
            Some((points, 0.0)),
        ));
    }
    tests.extend(submission.cases.iter().map(|case| case_test(case, pictures)));
    lines.extend(super::notes(submission));
    lines.push(comment(COMMENT).to_owned());
    json!({ "score": record.total, "output": lines.join("\n").trim(), "output_format": "text", "tests": tests })
}

fn test(name: &str, verdict: Verdict, output: &str, points: Option<(f64, f64)>) -> Value {
    let mut test = json!({ "name": name, "name_format": "text", "output": output.trim(), "output_format": "text" });
    if verdict != Verdict::Ungraded {
        test["status"] = json!(if verdict == Verdict::Pass { "passed" } else { "failed" });
    }
    if let Some((score, most)) = points {
        (test["score"], test["max_score"]) = (json!(score), json!(most));
    }
    test
}

fn criterion_test(submission: &Submission, criterion: &CriterionScore) -> Value {
    let mut lines = vec![criterion.detail.clone()];
    let mut verdict = criterion.verdict;
    let has_points = verdict != Verdict::Ungraded || criterion.earned + criterion.to_review > 0.0;
    if criterion.to_review > 0.0 {
        lines.push(format!("{} points wait for review.", criterion.to_review));
        verdict = Verdict::Ungraded;
    }
    if let Some(decision) = submission.record.decision(&criterion.name) {
        lines
            .extend(decision.points.map(|_| "These points were set by the course's staff.".into()));
        lines.push(decision.comment.clone());
    }
    test(
        &criterion.name,
        verdict,
        &lines.join("\n"),
        has_points.then_some((criterion.earned, criterion.points)),
    )
}

fn case_test(case: &GradedCase, pictures: &Files) -> Value {
    let Some(png) = case.evidence.as_ref().and_then(|path| pictures.get(path)) else {
        return test(&case.name, case.verdict, &format!("{}\n{}", case.message, case.log), None);
    };
    let (picture, caption) = (super::data_address(png), super::pictures::EVIDENCE_CAPTION);
    let output = Illustrated { text: &case.message, picture, caption, log: &case.log };
    let mut test = test(&case.name, case.verdict, &output.to_string(), None);
    test["output_format"] = json!("html");
    test
}
