//! The assistant's week: exports, regrades, decisions and Canvas.

use std::fs;

use serde_json::Value;

use super::{class, digest, hand_in_flipped, hand_in_right, text};
use crate::fixtures::contents;
use crate::support::Scratch;

const ENGINEERING: &str = "\"Software engineering, efficiency and stability\"";

/// As Ruby's YAML library writes it.
const METADATA: &str = "---
submission_1:
  :submitters:
  - :name: Ada Núñez
    :sid: '0071'
    :email: an@example.edu
  :created_at: &1 2026-10-01 23:10:02.581 Z
  :score: 0.0
  :results:
    output: |-
      :name: not a name
  :history:
  - :created_at: *1
    :submitters:
    - :name: Somebody Else
submission_2:
  :submitters:
  - :name: Bo Li
    :sid:
    :email: bli@example.edu
  - :name: Cy O'Neil
    :sid: 73
    :email: cy@example.edu
submission_3:
  :submitters:
  - :name: Ada Núñez
    :sid: '74'
    :email: an2@example.edu
";

const CANVAS: &str = "Student,ID,SIS User ID,SIS Login ID,Section,Antialias Algo (8),Project 5: Antialias (9),Current Score
,,,,,,Manual Posting,
    Points Possible,,,,,5.00,31.00,(read only)
\"Núñez, Ada\",11,71,an,S01,5.00,,100
\"Li, Bo\",12,72,bli,S01,4.00,,80
\"O'Neil, Cy\",13,73,cyo,S02,,,
\"Núñez, Ada\",14,74,an2,S02,,,
";

fn each(scratch: &Scratch, key: &str) -> Vec<Value> {
    let grades = scratch.json("grades/grades.json");
    grades["submissions"].as_array().unwrap().iter().map(|it| it[key].clone()).collect()
}

fn with_export() -> Scratch {
    let scratch = class();
    scratch.write("export/assignment_5_export/submission_metadata.yml", METADATA);
    hand_in_right(&scratch, "export/assignment_5_export/submission_1/project");
    hand_in_flipped(&scratch, "export/assignment_5_export/submission_2");
    hand_in_right(&scratch, "export/assignment_5_export/submission_3");
    scratch
}

#[test]
fn a_gradescope_export_is_taken_as_it_is() {
    let scratch = with_export();
    let expected = [
        "Ada Núñez (an2@example.edu) 11 pass ungraded pass",
        "Ada Núñez (an@example.edu) 11 pass ungraded pass",
        "Bo Li & Cy O'Neil 8 flip ungraded flip",
    ];
    let inner = "export/assignment_5_export";
    let globbed =
        ["1", "2", "3", "metadata.yml"].map(|it| format!("{inner}/submission_{it}")).join(" ");
    for given in ["export", inner, &globbed] {
        scratch
            .aalab(&format!("grade --course course --images {given} --fresh --out grades"))
            .exits(1);
        assert_eq!(digest(&scratch, "grades"), expected);
    }
    scratch
        .aalab(&format!("grade --course course --images {inner}/submission_1 --out grades"))
        .exits(0);
    assert_eq!(digest(&scratch, "grades"), expected);
}

#[test]
fn classroom_clones_are_students_but_a_students_own_clones_are_not() {
    let scratch = class();
    for repository in ["clones/p5-octo-li", "clones/p5-cyo", "dee/glm", "dee/scenefiles"] {
        scratch.write(&format!("{repository}/.git/HEAD"), "");
    }
    ["clones/p5-octo-li", "dee/out"].iter().for_each(|folder| hand_in_right(&scratch, folder));
    scratch.write("clones/notes.txt", "");
    scratch.write("canvas.csv", CANVAS);
    scratch.write("classroom.csv", "\"identifier\",\"github_username\",\"github_id\",\"name\"\n\"Bo Li\",\"Octo-Li\",\"1\",\"\"\n");
    scratch.aalab("grade --course course --images dee --out dee-grades").exits(0).says("11 / 11");
    scratch
        .aalab("grade --course course --images clones --roster canvas.csv --roster classroom.csv --out grades")
        .exits(1);
    assert_eq!(each(&scratch, "name"), ["p5-cyo", "p5-octo-li"]);
    let rows = "\"Li, Bo\",12,72,bli,S01,11\n\"O'Neil, Cy\",13,73,cyo,S02,0\n";
    assert!(text(&scratch, "grades/canvas.csv").ends_with(rows));
}

#[test]
fn a_regrade_keeps_the_others_and_the_decisions() {
    let scratch = class();
    ["bob/out", "cy/out"].iter().for_each(|folder| hand_in_flipped(&scratch, folder));
    scratch.write(
        "decisions.csv",
        format!("submission,criterion,points,comment\nbob/out,{ENGINEERING},17.5,\n"),
    );
    scratch.aalab("grade --course course --images ada bob/out cy/out --decisions decisions.csv --out grades").exits(1);
    let others = || {
        let mut files = contents(&scratch.path("grades/submissions"));
        files.retain(|path, _| !path.to_string_lossy().contains("bob-out"));
        files
    };
    let before = others();
    hand_in_right(&scratch, "bob/out");
    scratch.aalab("grade --course course --images bob/out --out grades").exits(0).says("2 other");
    assert_eq!(each(&scratch, "name"), ["ada", "bob/out", "cy/out"]);
    assert_eq!(each(&scratch, "total"), [11.0, 28.5, 8.0]);
    assert!(others() == before);

    scratch.write(
        "quiz.json",
        r#"{"name": "Quiz", "criteria": [{"name": "G", "points": 1, "technique": "grid"}]}"#,
    );
    let quiz = "grade --course course --images ada --rubric quiz.json --out grades";
    scratch.aalab(quiz).exits(2).says("another rubric");
    assert!(others() == before);
    scratch.aalab(&format!("{quiz} --fresh")).exits(0);
    assert_eq!(each(&scratch, "name"), ["ada"]);
}

#[test]
fn decisions_reach_every_output_and_can_be_taken_back() {
    let scratch = class();
    hand_in_flipped(&scratch, "bob");
    scratch.aalab("grade --course course --images ada bob --out grades").exits(1);
    let undecided = contents(&scratch.path("grades"));
    let decide = |rows: &str| {
        scratch.write("decisions.csv", format!("submission,criterion,points,comment\n{rows}"));
        scratch.aalab("grade --decisions decisions.csv --out grades")
    };
    decide(&format!(
        "bob,Regular grid sampling,4,<i>Close\nbob,Slip: flip,1,\nbob,{ENGINEERING},18,\nbob,extra credit,2.5,\nbob,,,=See me\n"
    ))
    .exits(1);
    assert_eq!(
        (each(&scratch, "score"), each(&scratch, "total")),
        (vec![11.0.into(), 9.0.into()], vec![11.0.into(), 29.5.into()])
    );
    assert!(
        text(&scratch, "grades/grades.csv")
            .contains("\nbob,9,11,4,,6,,,,,,1,2,flip,18,0,2.5,29.5,31,")
    );
    let results = scratch.json("grades/submissions/bob/results.json");
    let tests =
        results["tests"].as_array().unwrap().iter().filter_map(|test| test["score"].as_f64());
    assert_eq!((results["score"].as_f64(), tests.sum()), (Some(29.5), 29.5));
    for file in [
        "grades.csv",
        "junit.xml",
        "index.html",
        "submissions/bob/index.html",
        "submissions/bob/results.json",
    ] {
        let written = text(&scratch, &format!("grades/{file}"));
        assert!(["29.5", "Close", "=See me"].iter().all(|part| written.contains(part)), "{file}");
        assert!(!file.ends_with("html") || !written.contains("<i>"));
    }
    for (rows, message) in [
        (
            "bbo,Mip level,1,",
            "decisions.csv:2: there is no submission \"bbo\"; the nearest is \"bob\"",
        ),
        ("bob,Mip levle,1,", "the nearest is \"Mip level\""),
        ("\n\nbob,Mip level,21,", "decisions.csv:4: Mip level takes 0 to 20 points"),
        ("bob,Mip level,1,\nbob,Mip level,2,", "an earlier row"),
        ("bob,Mip level,7,5,typed with a decimal comma", "more cells than headings"),
        ("bob,Mip level,1,\"open\nada,Mip level,2,", "a quote is not closed"),
        ("bob,,3,", "no criterion"),
    ] {
        decide(rows).exits(2).says(message);
    }
    // A second grader's file leaves the first one's decisions alone.
    decide("bob,Extra credit,3,").exits(1).says("keeps an earlier decision on Slip: flip");
    assert_eq!(each(&scratch, "total"), [11.0, 30.0]);
    let criteria = ["Regular grid sampling", "Slip: flip", ENGINEERING, "Extra credit", "Comment"];
    decide(&criteria.map(|criterion| format!("bob,{criterion},,\n")).concat()).exits(1);
    assert!(contents(&scratch.path("grades")) == undecided);
}

#[test]
fn decisions_read_alike_however_they_were_saved() {
    let scratch = class();
    scratch.aalab("grade --course course --images ada --out grades").exits(0);
    let clean =
        format!("submission,criterion,points,comment\nada,{ENGINEERING},7.5,\"Neat, café\"\n");
    let files = [
        format!("\u{feff}Decisions;;;\r\n\r\nSubmission;Criterion;Points;Comment\r\n Ada ;{ENGINEERING};7,5;Neat, café\r\n;;;\r\n").into_bytes(),
        format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        clean.replace('"', "").into_bytes(),
        clean.into_bytes(),
    ];
    for file in files {
        scratch.write("decisions.csv", file);
        scratch.aalab("grade --decisions decisions.csv --out grades").exits(0);
        assert_eq!(each(&scratch, "total"), [18.5]);
        assert_eq!(each(&scratch, "decisions")[0][0]["comment"], "Neat, café");
    }
}

/// The form is the one that `GradebookImporter` in canvas-lms reads.
#[test]
fn canvas_gets_only_final_scores() {
    let scratch = with_export();
    scratch.write("canvas.csv", CANVAS);
    // Its points wait for review, since it stands among the course's files.
    let third = "export/assignment_5_export/submission_3";
    fs::remove_dir_all(scratch.path(third)).unwrap();
    hand_in_right(&scratch, &format!("{third}/scenefiles/antialias/required_outputs"));
    scratch
        .aalab("grade --course course --images export --roster canvas.csv --out grades")
        .exits(1)
        .says("6 points wait for review");
    let start = "Student,ID,SIS User ID,SIS Login ID,Section,";
    let expected = format!(
        "{start}\"Project 5: Antialias, automatic part\"\n    Points Possible,,,,,11\n\
         \"Núñez, Ada\",11,71,an,S01,11\n\"Li, Bo\",12,72,bli,S01,8\n\"O'Neil, Cy\",13,73,cyo,S02,8\n"
    );
    assert_eq!(text(&scratch, "grades/canvas.csv"), expected);

    let ada = "Ada Núñez (an2@example.edu)";
    let rows = format!(
        "submission,criterion,points\n{ada},Stratified sampling,6\n{ada},{ENGINEERING},20\n"
    );
    scratch.write("decisions.csv", rows);
    scratch.aalab("grade --decisions decisions.csv --out grades").exits(1).says("no points yet");
    let expected = format!(
        "{start}Project 5: Antialias (9)\n    Points Possible,,,,,31\n\"Núñez, Ada\",14,74,an2,S02,26\n"
    );
    assert_eq!(text(&scratch, "grades/canvas.csv"), expected);
    scratch
        .aalab("grade --roster canvas.csv --assignment Quiz --out grades")
        .exits(2)
        .says("Antialias Algo (8)");
    scratch.aalab("grade --roster decisions.csv --out grades").exits(2).says("not a Canvas");
}

#[test]
fn a_students_page_is_one_file_that_leads_to_nobody_else() {
    let scratch = class();
    hand_in_flipped(&scratch, "bob");
    fs::rename(scratch.path("ada"), scratch.path("classmate")).unwrap();
    scratch.aalab("grade --course course --images classmate bob --out grades").exits(1);
    let page = text(&scratch, "grades/submissions/bob/index.html");
    let addresses = page.split("href=\"").skip(1).chain(page.split("src=\"").skip(1));
    assert!(addresses.clone().all(|it| it.starts_with('#') || it.starts_with("data:")));
    assert_eq!(addresses.filter(|it| it.starts_with("data:image/png")).count(), 6);
    assert!(!page.contains("classmate") && !page.contains(scratch.path("").to_str().unwrap()));
    assert_eq!(page.matches("<section class=\"card\"").count(), 1);
}
