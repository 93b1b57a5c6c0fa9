//! `junit.xml`: a suite for each submission, and a test for each case.

use aalab_results::{GradedCase, Grades, Verdict};
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

pub fn xml(grades: &Grades) -> Vec<u8> {
    let mut report = Report::new(text(&grades.rubric));
    for submission in &grades.submissions {
        let mut suite = TestSuite::new(text(&submission.name));
        suite.add_property(("score", &*submission.score.to_string()));
        suite.add_property(("out_of", &*submission.out_of.to_string()));
        suite.add_property(("to_review", &*submission.to_review.to_string()));
        suite.add_property(("total", &*submission.record.total.to_string()));
        suite.add_property(("total_out_of", &*submission.record.total_out_of.to_string()));
        for note in
            super::notes(submission).into_iter().chain(crate::gradebook::comments(submission))
        {
            suite.add_property(("note", &*text(&note)));
        }
        for case in &submission.cases {
            let mut test = TestCase::new(text(&case.name), status(case));
            test.set_classname(text(&submission.name));
            if !case.log.is_empty() {
                test.set_system_out(text(&case.log));
            }
            suite.add_test_case(test);
        }
        report.add_test_suite(suite);
    }
    report.to_string().expect("memory can be written").into_bytes()
}

fn status(case: &GradedCase) -> TestCaseStatus {
    let mut status = match case.verdict {
        Verdict::Pass => return TestCaseStatus::success(),
        Verdict::Fail => TestCaseStatus::non_success(NonSuccessKind::Failure),
        Verdict::Ungraded => TestCaseStatus::skipped(),
    };
    status.set_message(text(&case.message));
    if let Some(cause) = case.causes.first() {
        status.set_type(text(cause));
    }
    status
}

/// The library removes control characters, but not these two, which XML also forbids.
fn text(text: &str) -> String {
    text.replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}
