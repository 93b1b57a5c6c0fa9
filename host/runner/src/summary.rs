//! What the commands that write pages print at their end.

use std::path::Path;
use std::process::Stdio;

use aalab_grade::export;
use aalab_results::{Grades, PictureRanking, Results, Submission, Verdict};
use aalab_worker::platform;
use anstream::println;

use crate::exit::Outcome;
use crate::terminal::printable;

pub fn of_run(results: &Results) {
    println!("{}\n", aalab_report::terminal_summary(results).trim_end());
}

pub fn of_ranking(ranking: &PictureRanking) {
    println!("{}\n", aalab_report::ranked::terminal_summary(ranking).trim_end());
}

/// Prints the class's table, says where its page is, and tells whether any case failed.
pub fn of_class(grades: &Grades, folder: &Path, should_open: bool) -> Outcome {
    print_table(&grades.submissions);
    announce(folder, should_open);
    let has_failed = |submission: &Submission| submission.count(Verdict::Fail) > 0;
    Outcome::failed_if(grades.submissions.iter().any(has_failed))
}

/// Says where the report is, and opens it if asked to.
pub fn announce(folder: &Path, should_open: bool) {
    announce_page(&folder.join("index.html"), should_open);
}

pub fn announce_page(page: &Path, should_open: bool) {
    println!("Report: {}", printable(&page.display().to_string()));
    if should_open {
        let mut opener =
            platform::opener(std::path::absolute(page).unwrap_or(page.to_owned()).as_os_str());
        if let Err(error) =
            opener.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()
        {
            log::warn!("cannot open the report with {}: {error}", opener.get_program().display());
        }
    }
}

fn print_table(submissions: &[Submission]) {
    let one_line = |text: &str| printable(text).replace(['\n', '\t'], " ");
    let longest = submissions.iter().map(|submission| submission.name.chars().count()).max();
    let width = longest.unwrap_or(0).clamp(10, 40);
    println!(
        "{:width$}  {:>11}  to review  total  pass  fail  ungraded  causes",
        "submission", "score"
    );
    for submission in submissions {
        let [pass, fail, ungraded] =
            [Verdict::Pass, Verdict::Fail, Verdict::Ungraded].map(|kind| submission.count(kind));
        let score = format!("{} / {}", submission.score, submission.out_of);
        let (name, causes) = (one_line(&submission.name), export::main_causes(submission));
        let (to_review, total) = (submission.to_review, submission.record.total);
        let line = format!(
            "{name:width$}  {score:>11}  {to_review:9}  {total:5}  {pass:4}  {fail:4}  {ungraded:8}  {causes}"
        );
        println!("{}", line.trim_end());
    }
    for submission in submissions {
        for notice in &submission.record.notices {
            println!("  {}: {}", one_line(&submission.name), one_line(notice));
        }
    }
    // A student who grades their own work wants the reasons at once.
    if let [submission] = submissions {
        submission.record.build_log.lines().for_each(|line| println!("  {}", one_line(line)));
        let none_passed = submission.count(Verdict::Pass) == 0;
        for case in &submission.cases {
            if case.verdict == Verdict::Fail || none_passed {
                println!("  {}: {}", one_line(&case.name), one_line(&case.message));
            }
        }
    }
}
