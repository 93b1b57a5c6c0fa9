//! `run --frames`: sequences, their references and the motion board.

use std::fs;

use serde_json::Value;

#[cfg(unix)]
use crate::faulty::WALL;
use crate::fixtures::*;
#[cfg(unix)]
use crate::support::Scratch;

const QUICK: &str = "--size 32x24 --no-analysis --boards motion";
const CAMERA: &str = r#""heightAngle": 45"#;

fn board(results: &Value) -> &Value {
    results["boards"].as_array().unwrap().iter().rfind(|board| board["id"] == "motion").unwrap()
}

fn entry<'a>(results: &'a Value, name: &str) -> &'a Value {
    let mut entries = board(results)["entries"].as_array().unwrap().iter();
    entries.find(|entry| entry["name"] == name).unwrap_or_else(|| panic!("no entry {name}"))
}

fn sequences(results: &Value) -> &[Value] {
    results["motion"]["sequences"].as_array().unwrap()
}

/// Builds the template of a temporal method in C with these replacements, in a folder of its name.
#[cfg(unix)]
fn c_temporal(scratch: &Scratch, id: &str, edits: &[(&str, &str)]) {
    let _ = fs::remove_dir_all(scratch.path(id));
    scratch.aalab(&format!("new-plugin {id} --kind temporal --lang c")).exits(0);
    let path = format!("{id}/{id}.c");
    let source = fs::read_to_string(scratch.path(&path)).unwrap();
    scratch.write(&path, edits.iter().fold(source, |text, (old, new)| edited(&text, old, new)));
    let mut compiler = std::process::Command::new("cc");
    compiler.args(format!("-shared -fPIC {id}.c -o {id}.so -lm").split_whitespace());
    crate::support::Finished::of(compiler.current_dir(scratch.path(id))).exits(0);
}

#[test]
fn a_still_scene_has_no_flicker_and_a_moving_one_has() {
    let scratch = room();
    scratch
        .write("scenes/still.json", edited(SCENE, CAMERA, r#""heightAngle": 45, "keyframes": []"#));
    let flags = format!("--frames 3 --sampler grid,random --filter nearest --spp 1 {QUICK}");
    for (scene, moves) in [("still", false), ("room", true)] {
        let run = scratch.aalab(&format!("run scenes/{scene}.json {flags} --out {scene}")).exits(0);
        run.says("Which method when things move?").says("flicker").says("2 sequences of 3 frames");
        let results = scratch.json(&format!("{scene}/results.json"));
        assert_eq!(results["cells"].as_array().unwrap().len(), 2);
        for (name, is_random) in [("grid + nearest", false), ("random + nearest", true)] {
            let figure = |field: &str| entry(&results, name)[field].as_f64().unwrap();
            assert_eq!((figure("flicker") > 0.0, figure("noise") > 0.0), (moves, is_random));
            let parts = ["blur", "aliasing", "noise"].map(|part| figure(part).powi(2));
            assert!((parts.iter().sum::<f64>().sqrt() / figure("error") - 1.0).abs() < 1e-6);
        }
    }
}

#[test]
fn a_sequence_is_what_its_command_renders_and_a_longer_run_keeps_its_references() {
    let scratch = room();
    let run =
        format!("run scenes --sampler sobol --filter trilinear --temporal taa {QUICK} --out run");
    scratch.aalab(&format!("{run} --frames 2")).exits(0).says("2 rendered, 0 cached");
    let short = scratch.json("run/results.json");
    scratch.aalab(&format!("{run} --frames 2")).exits(0).says("frames: 0 rendered, 2 cached");

    let sequence = sequences(&short).iter().find(|own| own["temporal"] == "taa").unwrap();
    scratch.run(sequence["command"].as_str().unwrap().split_whitespace().skip(1)).exits(0);
    for (number, image) in (0..).zip(sequence["measured"]["images"].as_array().unwrap()) {
        let alone = picture(&scratch, &format!("frames/frame_{number:04}.png"));
        assert!(alone == picture(&scratch, &format!("run/{}", image.as_str().unwrap())));
    }

    let references = || contents(&scratch.path("cache/aalab-1/reference-frames")).len();
    let before = references();
    scratch.aalab(&format!("{run} --frames 3")).exits(0);
    assert!(before > 0 && 2 * references() == 3 * before, "{before}");
    // What the cache has lost is made again.
    let whole = contents(&scratch.path("run/images"));
    for folder in ["cache/aalab-1/images", "run"] {
        fs::remove_dir_all(scratch.path(folder)).unwrap();
    }
    scratch.aalab(&format!("{run} --frames 3")).exits(0).says("frames: 2 rendered");
    assert!(contents(&scratch.path("run/images")) == whole);
}

#[test]
fn with_no_sampler_the_usual_methods_stand_on_one_board() {
    let scratch = room();
    scratch.write("scenes/plain.json", edited(SCENE, "maps/tiles.png", ""));
    let run = format!("run scenes --frames 2 --filter bilinear,ewa {QUICK} --out run");
    scratch.aalab(&run).exits(0).says("only the usual combinations");
    let results = scratch.json("run/results.json");
    for (name, rays) in [
        ("grid + ewa at 1 spp", 1.0),
        ("grid + bilinear + fxaa at 1 spp", 1.0),
        ("grid + bilinear + smaa at 1 spp", 1.0),
        ("grid + bilinear + taa at 1 spp", 1.0),
        ("grid + bilinear at 4 spp", 4.0),
        ("msaa + bilinear at 4 spp", 4.0),
    ] {
        let entry = entry(&results, name);
        assert_eq!(entry["rays_per_pixel"], rays, "{name}");
        assert_eq!(entry["scenes"].as_array().unwrap().len(), 2, "{name}");
    }
    assert!(fs::read_to_string(scratch.path("run/summary.md")).unwrap().contains("| flicker |"));
}

#[test]
fn merged_shards_have_the_sequences_and_the_board_of_one_run() {
    let scratch = room();
    scratch.write("scenes/plain.json", edited(SCENE, "maps/tiles.png", ""));
    let run = format!("run scenes --sampler grid,random --filter nearest,trilinear {QUICK}");
    scratch.aalab(&format!("{run} --frames 2 --out whole")).exits(0);
    for index in 1..=3 {
        scratch.aalab(&format!("{run} --frames 2 --shard {index}/3 --out {index}")).exits(0);
        assert!((1..6).contains(&sequences(&scratch.json(&format!("{index}/results.json"))).len()));
    }
    scratch.aalab("merge 3 1 2 --out merged").exits(0);
    assert_eq!(untimed_results(&scratch, "merged"), untimed_results(&scratch, "whole"));
    scratch.aalab(&format!("{run} --frames 3 --shard 3/3 --out 3")).exits(0);
    scratch.aalab("merge 1 2 3 --out merged").exits(2).says("different runs");
}

#[cfg(unix)]
#[test]
fn a_method_that_crashes_in_a_late_frame_fails_only_its_own_sequences() {
    let scratch = room();
    let crash = "if (frame->age > 16 && width == 32) abort();\n    for (size_t pixel = 0;";
    c_temporal(&scratch, "late", &[("for (size_t pixel = 0;", crash)]);
    let flags = "--frames 3 --sampler grid --filter nearest --plugins late --temporal late,taa";
    let run = scratch.aalab(&format!("run scenes {flags} {QUICK} --out run"));
    run.exits(1).says("FAILED late crashed in 1 sequence");
    let results = scratch.json("run/results.json");
    assert_eq!(board(&results)["entries"].as_array().unwrap().len(), 2);
    assert_eq!(board(&results)["unranked"][0]["name"], "grid + nearest + late");
    assert!(results["cells"].as_array().unwrap().iter().all(|cell| cell["verdict"] == "pass"));
}

#[cfg(unix)]
#[test]
fn a_method_that_lags_ghosts_and_a_baseline_catches_one_that_has_come_to_flicker() {
    let scratch = Scratch::new();
    let moving = r#""heightAngle": 30, "keyframes": [{"time": 1, "position": [0.2, 0, 1]}]"#;
    scratch.write("wall.json", edited(WALL, r#""heightAngle": 30"#, moving));
    let run = "run wall.json --sampler grid --filter nearest --spp 1 --plugins mine --temporal mine \
               --size 64x48 --no-analysis --boards motion";
    // It claims nothing, and does not follow the motion vectors.
    let build = |blend: &str| {
        let edits = [
            (r#".properties = AALAB_TEXT("accumulation"),"#, ""),
            (" + motion[pixel]", ""),
            (".default_number = 0.1", &format!(".default_number = {blend}")),
        ];
        c_temporal(&scratch, "mine", &edits);
    };
    build("0.5");
    scratch.aalab(&format!("{run} --frames 6 --out before")).exits(0);
    let results = scratch.json("before/results.json");
    let ghosting = |name| entry(&results, name)["ghosting"].as_f64().unwrap();
    assert!(ghosting("grid + nearest + mine") > 0.01 && ghosting("grid + nearest") == 0.0);

    let checked = format!("{run} --baseline before --out after");
    scratch.aalab(&format!("{checked} --frames 6")).exits(0);
    scratch.aalab(&format!("{checked} --frames 5")).exits(2).says("has --frames 6");
    build("1");
    let worse = scratch.aalab(&format!("{checked} --frames 6")).exits(1);
    worse.says("wall in motion, grid + nearest + mine, 1 spp: flicker rose");
}

#[test]
fn frames_past_the_limits_are_refused_before_anything_is_written() {
    let scratch = room();
    for (flags, cause) in [
        ("--frames 1", "2..=1024"),
        ("--frames 1025", "2..=1024"),
        ("--temporal taa", "--frames"),
        ("--boards filters,motion", "--frames"),
        ("--frames 2 --temporal fxaa", "fxaa"),
        ("--frames 1024 --sampler grid,sobol --spp 1,4,9,16,25", "past the limit of 100000"),
    ] {
        scratch.aalab(&format!("run scenes {flags} --out run")).exits(2).says(cause);
        assert!(!scratch.path("run").exists(), "{flags}");
    }
}

#[test]
fn a_still_scene_does_not_hide_the_flicker_of_a_moving_one() {
    let scratch = room();
    scratch
        .write("scenes/still.json", edited(SCENE, CAMERA, r#""heightAngle": 45, "keyframes": []"#));
    let flags = format!("--frames 3 --sampler grid --filter nearest --spp 1 {QUICK}");
    scratch.aalab(&format!("run scenes {flags} --out run")).exits(0);
    let results = scratch.json("run/results.json");
    let share = |of: &Value| of["flicker"].as_f64().unwrap() / of["error"].as_f64().unwrap();
    let entry = entry(&results, "grid + nearest");
    assert!((share(entry) * 2_f64.sqrt() / share(&entry["scenes"][0]) - 1.0).abs() < 1e-6);
}
