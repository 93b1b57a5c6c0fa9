//! `grades.csv`.

use aalab_report::text::spreadsheet_text;
use aalab_results::{Grades, Student, Verdict};

use crate::gradebook::{self, EXTRA_CREDIT};

/// One row a submission. A criterion with no case, or that a person has yet to grade, is empty.
/// Scripts count columns, so a new one goes at the right.
pub fn csv(grades: &Grades) -> Vec<u8> {
    let criteria = grades.submissions.iter().take(1).flat_map(|submission| &submission.criteria);
    let by_person = || grades.left_to_a_person.iter().map(|item| &*item.name);
    let headings = (["name", "score", "out_of"].into_iter())
        .chain(criteria.map(|criterion| &*criterion.name))
        .chain(["deductions", "failed_cases", "causes"])
        .chain(by_person())
        .chain([
            "to_review",
            "extra_credit",
            "total",
            "total_out_of",
            "id",
            "email",
            "notes",
            "comments",
        ]);
    let mut writer = csv::WriterBuilder::new().flexible(true).from_writer(Vec::new());
    writer.write_record(headings.map(spreadsheet_text)).expect("memory can be written");
    for submission in &grades.submissions {
        let record = &submission.record;
        let decided = |name| record.points_for(name).map(|it| it.to_string()).unwrap_or_default();
        let listed = |texts: Vec<String>| spreadsheet_text(&texts.join("; "));
        let of_students = |part: fn(&Student) -> &String| {
            listed(record.students.iter().map(part).cloned().collect())
        };
        let mut row = vec![
            spreadsheet_text(&submission.name),
            submission.score.to_string(),
            submission.out_of.to_string(),
        ];
        row.extend(submission.criteria.iter().map(|criterion| match criterion.verdict {
            Verdict::Ungraded if criterion.earned == 0.0 => String::new(),
            _ => criterion.earned.to_string(),
        }));
        row.extend([
            gradebook::deducted(submission).to_string(),
            submission.count(Verdict::Fail).to_string(),
            spreadsheet_text(&super::main_causes(submission)),
        ]);
        row.extend(by_person().map(decided));
        row.extend([
            submission.to_review.to_string(),
            decided(EXTRA_CREDIT),
            record.total.to_string(),
            record.total_out_of.to_string(),
            of_students(|student| &student.id),
            of_students(|student| &student.email),
            listed(super::notes(submission)),
            listed(gradebook::comments(submission).collect()),
        ]);
        writer.write_record(row).expect("memory can be written");
    }
    aalab_report::text::for_spreadsheets(writer.into_inner().expect("memory can be written"))
}
