//! `aalab report --single`.

use std::fs;

use crate::support::{Scratch, checkout};

#[test]
fn it_replaces_only_an_earlier_single_file() {
    let scratch = Scratch::new();
    let released = checkout().join("host/runner/tests/cli/released/0.1.0/run");
    let single = |file| scratch.run(["report", released.to_str().unwrap(), "--single", file]);
    single("to send/one.html").exits(0).says("one.html");
    single("to send/one.html").exits(0);
    let page = fs::read_to_string(scratch.path("to send/one.html")).unwrap();
    assert!(page.contains("checker-floor_truth_") && !page.contains("assets/report.js"));

    scratch.write("mine.html", "my notes");
    single("mine.html").exits(2).says("mine.html is in the way");
    assert_eq!(fs::read_to_string(scratch.path("mine.html")).unwrap(), "my notes");
    single("reports").exits(2).says("must end in .html");
}
