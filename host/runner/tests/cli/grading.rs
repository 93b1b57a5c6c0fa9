//! `aalab grade` as a teaching assistant uses it. Whether its verdicts are right is the business of
//! the mutation suite in `host/grade`.

#[cfg(target_os = "linux")]
mod code;
mod gradebook;

use std::fs;

use serde_json::{Value, json};

use crate::fixtures::{contents, picture};
use crate::support::{Scratch, bundled_scene};

const STAFF: &str = "course/scenefiles/antialias/required_outputs";
/// What it takes to run submitted code on this system.
const TRUST: &str = if cfg!(target_os = "linux") { "" } else { "--unconfined" };

/// A course with images for `grid` and `strat` and none for `rand`, and `ada`, who has them right.
fn class() -> Scratch {
    let scratch = Scratch::new();
    let scene = "scenefiles/antialias/required/edges.json";
    scratch.write(&format!("course/{scene}"), fs::read(bundled_scene("grading/edges")).unwrap());
    for (name, pattern) in [("grid", "grid"), ("strat", "stratified"), ("rand", "random")] {
        let config = format!("course/template_inis/antialias/{name}.ini");
        let text = format!(
            "[IO]\nscene = {scene}\noutput = student_outputs/{name}.png\n\
             [Canvas]\nwidth = 64\nheight = 48\n[Feature]\nsuper-sample = true\n\
             [Settings]\nsuper-sampler-pattern = {pattern}\nsamples-per-pixel = 4\n"
        );
        scratch.write(&config, text);
        if name != "rand" {
            scratch.aalab(&format!("{config} --out {STAFF}/{name}.png")).exits(0);
            scratch.aalab(&format!("{config} --seed 7 --out ada/deep/down/{name}.png")).exits(0);
        }
    }
    scratch
}

/// Each submission's name and score, then the first cause or else the verdict of each case.
fn digest(scratch: &Scratch, folder: &str) -> Vec<String> {
    let line = |submission: &Value| {
        let word = |case: &Value| {
            case["causes"][0].as_str().or(case["verdict"].as_str()).unwrap().to_owned()
        };
        let words: Vec<_> = submission["cases"].as_array().unwrap().iter().map(word).collect();
        let (name, score) =
            (submission["name"].as_str().unwrap(), submission["score"].as_f64().unwrap());
        format!("{name} {score} {}", words.join(" "))
    };
    let grades = scratch.json(&format!("{folder}/grades.json"));
    grades["submissions"].as_array().unwrap().iter().map(line).collect()
}

fn copy(scratch: &Scratch, from: &str, to: &str) {
    scratch.write(to, fs::read(scratch.path(from)).unwrap());
}

/// Gives `folder` the images of `ada`.
fn hand_in_right(scratch: &Scratch, folder: &str) {
    for name in ["grid", "strat"] {
        copy(scratch, &format!("ada/deep/down/{name}.png"), &format!("{folder}/{name}.png"));
    }
}

fn text(scratch: &Scratch, path: &str) -> String {
    fs::read_to_string(scratch.path(path)).unwrap()
}

fn hand_in_flipped(scratch: &Scratch, folder: &str) {
    fs::create_dir_all(scratch.path(folder)).unwrap();
    for name in ["grid", "strat"] {
        let image =
            image::imageops::flip_vertical(&picture(scratch, &format!("ada/deep/down/{name}.png")));
        image.save(scratch.path(folder).join(format!("{name}.png"))).unwrap();
    }
}

#[test]
fn one_bad_submission_never_stops_the_rest() {
    let scratch = class();
    scratch.aalab("grade --course course --images ada --out grades").exits(0).says("11 / 11");
    let grid = fs::read(scratch.path(format!("{STAFF}/grid.png"))).unwrap();
    scratch.write("cut/GRID.PNG", &grid);
    scratch.write("cut/strat.png", &grid[..200]);
    scratch.write("notes.txt", "not a folder");
    // A repository holds the course's own images, which are not the student's work.
    scratch.write("repo/scenefiles/antialias/required_outputs/grid.png", &grid);
    scratch.write("repo/student_outputs/strat.png", &grid[..200]);
    hand_in_flipped(&scratch, "x/out");
    hand_in_flipped(&scratch, "y/out");
    scratch
        .aalab("grade --course course --images ada ada/ cut gone notes.txt repo x/out y/out --out grades")
        .exits(1)
        .says("there is no gone")
        .says("notes.txt is passed over");
    let expected = [
        "ada 11 pass ungraded pass",
        "cut 5 pass ungraded missing",
        "gone 0 missing ungraded missing",
        "repo 0 missing ungraded missing",
        "x/out 8 flip ungraded flip",
        "y/out 8 flip ungraded flip",
    ];
    assert_eq!(digest(&scratch, "grades"), expected);
}

#[test]
fn a_config_with_another_ones_output_does_not_take_its_image() {
    let scratch = class();
    let config = fs::read(scratch.path("course/template_inis/antialias/strat.ini")).unwrap();
    scratch.write("course/template_inis/antialias/copy.ini", config);
    scratch.aalab("grade --course course --images ada --out grades").exits(0);
    assert_eq!(digest(&scratch, "grades"), ["ada 11 ungraded pass ungraded pass"]);
}

#[test]
fn bad_input_leaves_earlier_grades_whole() {
    let scratch = class();
    scratch.aalab("grade --course course --images ada --out grades").exits(0);
    let before = contents(&scratch.path("grades"));
    scratch.write("typo.json", r#"{"name": "A", "criteria": [{"name": "Grid", "point": 5}]}"#);
    let refuses = |line: &str, text: &str| {
        scratch.aalab(&format!("grade {line} --out grades")).exits(2).says(text);
    };
    refuses("--images ada", "--course");
    refuses("--course ada --images ada", "has no configs");
    refuses("--course course --images nobody", "there is no nobody");
    refuses("--course course --images ada --rubric typo.json", "\"points\"");
    scratch.write("blank.json", r#"{"name": "A", "criteria": [{"name": " ", "points": 5}]}"#);
    refuses("--course course --images ada --rubric blank.json", "criteria[0].name");
    scratch.write("course/scenefiles/antialias/required/edges.json", "{");
    refuses("--course course --images ada", "edges.json");
    assert!(contents(&scratch.path("grades")) == before);
}

#[test]
fn a_rubric_sets_the_points_and_an_optional_case_costs_nothing() {
    let scratch = class();
    let rubric = json!({
        "name": "Quiz", "slipPoints": 0.5, "optionalFolders": ["extra"],
        "criteria": [
            {"name": "Grid", "points": 2, "technique": "grid"},
            {"name": "Strata", "points": 1.5, "technique": "stratified"},
            {"name": "Style", "points": 9},
        ],
    });
    scratch.write("quiz.json", rubric.to_string());
    let copy = |from: &str, to| copy(&scratch, from, to);
    copy("course/template_inis/antialias/grid.ini", "course/template_inis/antialias/more.ini");
    copy(&format!("{STAFF}/grid.png"), "course/scenefiles/extra/more.png");
    hand_in_flipped(&scratch, "bob");
    scratch
        .aalab("grade --course course --images ada bob --rubric quiz.json --out grades")
        .exits(1);
    scratch.aalab("grade --course course --images ada --rubric quiz.json --out alone").exits(0);
    let expected = ["ada 3.5 pass ungraded ungraded pass", "bob 3 flip ungraded ungraded flip"];
    assert_eq!(digest(&scratch, "grades"), expected);
}

#[cfg(unix)]
#[test]
fn names_stay_text_in_every_export() {
    let scratch = class();
    hand_in_flipped(&scratch, "=1+1");
    hand_in_flipped(&scratch, "<b>\"&");
    scratch.aalab("grade --course course --images =1+1 <b>\"& --out grades").exits(1);
    let read = |name: &str| fs::read_to_string(scratch.path("grades").join(name)).unwrap();
    assert!(read("grades.csv").contains("\n'=1+1,8,11,5,,6,"), "{}", read("grades.csv"));
    assert!(read("grades.csv").contains("\n\"<b>\"\"&\",8,"));
    assert!(read("junit.xml").contains("name=\"&lt;b&gt;&quot;&amp;\""));
    let files = contents(&scratch.path("grades"));
    let pages = files.iter().filter(|(path, _)| path.ends_with("index.html"));
    let pages: Vec<_> = pages.map(|(_, bytes)| String::from_utf8_lossy(bytes)).collect();
    assert!(pages.len() == 3 && pages.iter().all(|page| !page.contains("<b>")));
}

/// The keys and values are those of Gradescope's Autograder Specifications, "Output format".
#[test]
fn one_submission_gets_gradescopes_results_at_the_top() {
    let scratch = class();
    hand_in_flipped(&scratch, "bob");
    scratch.aalab("grade --course course --images bob --out grades").exits(1).says("upside down");
    let results = scratch.json("grades/results.json");
    let tests = results["tests"].as_array().unwrap();
    let has_only = |object: &Value, keys: &[&str]| {
        object.as_object().unwrap().iter().all(|(key, value)| {
            keys.contains(&&**key)
                && match &**key {
                    "score" | "max_score" => value.is_number(),
                    "status" => value == "passed" || value == "failed",
                    "name_format" | "output_format" => value == "text" || value == "html",
                    _ => key == "tests" || value.is_string(),
                }
        })
    };
    assert!(has_only(&results, &["score", "output", "output_format", "tests"]));
    let keys = ["score", "max_score", "status", "name", "name_format", "output", "output_format"];
    assert!(tests.iter().all(|test| has_only(test, &keys)));
    let grid = tests.iter().find(|test| test["name"] == "grid").unwrap();
    assert!(grid["output"].as_str().unwrap().contains("<img src=\"data:image/png;base64,iVBOR"));
    let total = |key: &str| tests.iter().filter_map(|test| test[key].as_f64()).sum::<f64>();
    assert_eq!(
        (results["score"].as_f64(), total("score"), total("max_score")),
        (Some(8.0), 8.0, 11.0)
    );
}

#[test]
fn merged_shards_are_the_whole_class() {
    let scratch = class();
    hand_in_flipped(&scratch, "bob");
    let grade = "grade --course course --images ada bob";
    scratch.aalab(&format!("{grade} --out whole")).exits(1);
    for (index, status) in [(1, 0), (2, 1), (3, 0)] {
        scratch.aalab(&format!("{grade} --shard {index}/3 --out {index}")).exits(status);
    }
    scratch.aalab("merge 3 1 2 --out merged").exits(1);
    assert!(
        contents(&scratch.path("merged"))
            .into_values()
            .eq(contents(&scratch.path("whole")).into_values())
    );
    scratch.aalab("merge 1 3 --out merged").exits(2).says("missing: 2/3");
    scratch.aalab("merge 1 1 2 3 --out merged").exits(2).says("both part 1");
    scratch.aalab("grade --course course --images ada --shard 2/3 --out other").exits(0);
    scratch.aalab("merge 1 other 3 --out merged").exits(2).says("not parts of one class");
}

fn bundled_library(scratch: &Scratch, id: &str) -> Vec<u8> {
    let listed = scratch.aalab("plugins --json").exits(0).json();
    let plugin = listed.as_array().unwrap().iter().find(|plugin| plugin["id"] == id).unwrap();
    fs::read(plugin["path"].as_str().unwrap()).unwrap()
}

#[test]
fn a_file_that_is_no_library_fails_alone() {
    let scratch = Scratch::new();
    scratch.write("a.so", bundled_library(&scratch, "grid"));
    scratch.write("b.so", "text");
    scratch.aalab(&format!("grade --plugin a.so b.so {TRUST} --out grades")).exits(1);
    assert_eq!(digest(&scratch, "grades"), ["a.so 5 pass pass", "b.so 0 invalid"]);
}

#[test]
fn a_rubric_can_refuse_a_box_prefilter() {
    let scratch = Scratch::new();
    scratch.write("a.so", bundled_library(&scratch, "trilinear"));
    for (accepts, status, score) in [(true, 0, "25 / 25"), (false, 1, " 0 / 25")] {
        let criteria = [json!({"name": "Levels", "points": 25, "technique": "downsampling"})];
        let rubric = json!({"name": "Quiz", "acceptBoxPrefilter": accepts, "criteria": criteria});
        scratch.write("quiz.json", rubric.to_string());
        let line = format!("grade --plugin a.so --rubric quiz.json {TRUST} --out grades");
        scratch.aalab(&line).exits(status).says(score);
    }
}

#[test]
fn the_expected_images_are_what_the_model_renders() {
    Scratch::new().aalab("bless --only expected --check").exits(0);
}

#[test]
fn the_courses_own_files_earn_nothing_whatever_their_folder_is_called() {
    let scratch = class();
    for (path, bytes) in contents(&scratch.path("course/scenefiles")) {
        let path = path.strip_prefix(scratch.path("course/scenefiles")).unwrap_or(&path);
        for folder in ["stencil/scenefiles", "zipped/deep/scenefiles-main", "older/scenes"] {
            scratch.write(&format!("{folder}/{}", path.display()), &bytes);
        }
    }
    // Whether the student or the staff drew this one, no program can tell.
    copy(&scratch, "ada/deep/down/strat.png", "older/scenes/antialias/required_outputs/strat.png");
    scratch.aalab("grade --course course --images older stencil zipped --out grades").exits(1);
    let expected = [
        "older 0 missing ungraded pass",
        "stencil 0 missing ungraded missing",
        "zipped 0 missing ungraded missing",
    ];
    assert_eq!(digest(&scratch, "grades"), expected);
    assert_eq!(scratch.json("grades/grades.json")["submissions"][0]["to_review"], 6.0);
    for file in ["grades.csv", "index.html", "submissions/zipped/index.html"] {
        assert!(text(&scratch, &format!("grades/{file}")).contains("They earn nothing"), "{file}");
    }
}

#[test]
fn the_image_at_the_configs_output_is_the_one_judged() {
    let scratch = class();
    hand_in_right(&scratch, "cy/student_outputs");
    hand_in_flipped(&scratch, "cy/build/student_outputs");
    hand_in_flipped(&scratch, "cy");
    scratch.aalab("grade --course course --images cy --out grades").exits(0);
    let grades = scratch.json("grades/grades.json");
    assert_eq!(grades["submissions"][0]["cases"][0]["file"], "student_outputs/grid.png");
}

#[test]
fn a_stray_config_stops_nothing_but_a_course_needs_a_case() {
    let scratch = class();
    let configs = "course/template_inis/antialias";
    scratch.write(&format!("{configs}/desktop.ini"), "[.ShellClassInfo]\nIconIndex=0\n");
    let old = text(&scratch, &format!("{configs}/grid.ini")).replace("= 4", "= 9");
    scratch.write(&format!("{configs}/old/grid.ini"), old);
    let grade = "grade --course course --images ada --out grades";
    scratch.aalab(grade).exits(0).says("desktop.ini").says("old");
    assert_eq!(digest(&scratch, "grades"), ["ada 11 pass ungraded pass"]);
    fs::remove_dir_all(scratch.path(STAFF)).unwrap();
    scratch.aalab(grade).exits(2).says("no case can be graded");
}
