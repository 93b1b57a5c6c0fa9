//! What users stored with a release opens whole. `released/VERSION` holds files that the release
//! wrote. They are never edited or made again.

use std::fs;

use serde_json::Value;
use walkdir::WalkDir;

use crate::support::{Scratch, checkout};

fn stored_by(version: &str) -> Scratch {
    let (scratch, root) = (Scratch::new(), checkout().join("host/runner/tests/cli/released"));
    let root = root.join(version);
    for entry in WalkDir::new(&root).into_iter().map(Result::unwrap) {
        if entry.file_type().is_file() {
            let relative = entry.path().strip_prefix(&root).unwrap().to_str().unwrap();
            scratch.write(relative, fs::read(entry.path()).unwrap());
        }
    }
    scratch
}

/// Asserts that `new` has every value of `old` in the same place. It may have more.
#[track_caller]
fn assert_keeps(old: &Value, new: &Value, place: &str) {
    match (old, new) {
        (Value::Object(old), Value::Object(_)) => {
            old.iter()
                .for_each(|(key, old)| assert_keeps(old, &new[key], &format!("{place}.{key}")));
        }
        (Value::Array(old), Value::Array(new)) if old.len() == new.len() => {
            for (index, (old, new)) in old.iter().zip(new).enumerate() {
                assert_keeps(old, new, &format!("{place}[{index}]"));
            }
        }
        _ => assert_eq!(old, new, "{place}"),
    }
}

/// Asserts that each line of the file `new` starts with that line of `old`.
#[track_caller]
fn assert_keeps_columns(scratch: &Scratch, old: &str, new: &str) {
    let [old, new] = [old, new].map(|path| fs::read_to_string(scratch.path(path)).unwrap());
    assert_eq!(old.lines().count(), new.lines().count());
    old.lines().zip(new.lines()).for_each(|(old, new)| assert!(new.starts_with(old), "{new}"));
}

#[test]
fn a_results_folder_is_rebuilt_with_every_field_and_image() {
    let scratch = stored_by("0.1.0");
    scratch.aalab("report run --out copy").exits(0).says("adaptive-variance");
    assert_keeps(&scratch.json("run/results.json"), &scratch.json("copy/results.json"), "");
    assert_keeps_columns(&scratch, "run/cells.csv", "copy/cells.csv");
    for image in fs::read_dir(scratch.path("run/images")).unwrap().map(Result::unwrap) {
        let copy = scratch.path("copy/images").join(image.file_name());
        assert_eq!(fs::read(image.path()).unwrap(), fs::read(copy).unwrap());
    }
    // The folder's list of its own files is read too, or its pages would be in the way.
    scratch.aalab("report run").exits(0);
    assert!(scratch.path("run/assets/report.js").is_file());
}

#[test]
fn a_results_folder_serves_as_a_baseline() {
    let scratch = stored_by("0.1.0");
    let run = "run checker-floor --sampler grid --filter bilinear --post edge-blend --size 16x12 \
               --seeds 2 --no-analysis --baseline run --out new";
    scratch.aalab(run).exits(0).says("this run has 2 of the baseline's 4 cells");
}

#[test]
fn the_shards_of_a_run_merge() {
    let scratch = stored_by("0.1.0");
    scratch.aalab("merge run-shard-1 run-shard-2 --out whole").exits(0);
    let cells = |folder: &str| scratch.json(&format!("{folder}/results.json"))["cells"].take();
    let mut parts = ["run-shard-1", "run-shard-2"].map(|part| cells(part)[0].take());
    parts.sort_by_key(|cell| cell["scene"].to_string());
    assert_keeps(&Value::from(parts), &cells("whole"), "cells");
}

#[test]
fn the_shards_of_a_class_merge_as_the_release_merged_them() {
    let scratch = stored_by("0.1.0");
    scratch.aalab("merge grades-shard-1 grades-shard-2 --out whole").exits(1);
    let grades = scratch.json("whole/grades.json");
    assert_keeps(&scratch.json("grades/grades.json"), &grades, "");
    assert_keeps_columns(&scratch, "grades/grades.csv", "whole/grades.csv");
    let evidence = grades["submissions"][1]["cases"][0]["evidence"].as_str().unwrap();
    assert!(scratch.path("whole").join(evidence).is_file());
}

#[test]
fn a_rubric_gives_the_scores_that_it_gave() {
    let scratch = stored_by("0.1.0");
    scratch
        .aalab("grade --course course --images ada bo cy --rubric rubric.json --out new")
        .exits(1);
    let [old, new] = ["grades", "new"].map(|folder| scratch.json(&format!("{folder}/grades.json")));
    assert_keeps(&old["left_to_a_person"], &new["left_to_a_person"], "left_to_a_person");
    for index in 0..3 {
        for key in ["name", "score", "out_of"] {
            assert_keeps(&old["submissions"][index][key], &new["submissions"][index][key], key);
        }
    }
}
