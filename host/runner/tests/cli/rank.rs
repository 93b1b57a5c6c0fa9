//! `aalab rank`, on flat pictures whose errors are known.

use std::fs;

use image::{DynamicImage, Rgba, Rgba32FImage};
use serde_json::{Value, json};

use crate::support::Scratch;

/// An EXR keeps the colour as it is, and a PNG takes it to bytes.
fn save(scratch: &Scratch, name: &str, size: [u32; 2], colour: [f32; 4]) {
    let image = DynamicImage::from(Rgba32FImage::from_pixel(size[0], size[1], Rgba(colour)));
    let image = match (name.ends_with(".exr"), colour[3] < 1.0) {
        (true, _) => image,
        (false, true) => image.to_rgba8().into(),
        (false, false) => image.to_rgb8().into(),
    };
    image.save(scratch.write(name, "")).unwrap();
}

fn flat(scratch: &Scratch, name: &str, value: f32) {
    save(scratch, name, [16, 12], [value, value, value, 1.0]);
}

/// With `ref.exr`, and pictures that are off by these errors.
fn with_errors(pictures: &[(&str, f32)]) -> Scratch {
    let scratch = Scratch::new();
    flat(&scratch, "ref.exr", 2.0);
    pictures.iter().for_each(|(name, error)| flat(&scratch, name, 2.0 + error));
    scratch
}

/// One field of every cell, best first.
fn column(scratch: &Scratch, field: &str) -> Value {
    let results = scratch.json("out/results.json");
    results["cells"].as_array().unwrap().iter().map(|cell| cell[field].clone()).collect()
}

fn slope(scratch: &Scratch, series: &str, measure: &str, against: &str) -> f64 {
    let results = scratch.json("out/results.json");
    let is_wanted = |fit: &&Value| {
        fit["series"] == series && fit["measure"] == measure && fit["against"] == against
    };
    let fit = results["convergence"].as_array().unwrap().iter().find(is_wanted).unwrap();
    (fit["slope"].as_f64().unwrap() * 1e6).round() / 1e6
}

const RANK: &str = "rank --reference ref.exr --out out";
const SWEEP: [(&str, f32); 3] = [("a.exr", 1.0), ("b.exr", 0.5), ("c.exr", 0.25)];

#[test]
fn cells_have_the_metrics_of_compare() {
    for extension in ["exr", "png"] {
        let scratch = Scratch::new();
        for (name, value) in [("ref", 0.4), ("far", 0.8), ("near", 0.6), ("twin", 0.6)] {
            flat(&scratch, &format!("{name}.{extension}"), value);
        }
        let line = "rank --reference ref.X far.X near.X twin.X ref.X --out out";
        scratch.aalab(&line.replace('X', extension)).exits(0).says("is the reference");
        assert_eq!(column(&scratch, "name"), json!(["near", "twin", "far", "ref"]));
        assert_eq!(column(&scratch, "rank"), json!([1, 1, 3, null]));
        let compared = scratch.aalab(&"compare ref.X far.X --json".replace('X', extension)).json();
        assert_eq!(compared.get("hdr_flip").is_some(), extension == "exr");
        for (metric, value) in compared.as_object().unwrap() {
            assert_eq!(column(&scratch, metric)[2], *value, "{metric}");
        }
    }
}

#[test]
fn names_give_counts_times_and_series() {
    let scratch = with_errors(&[
        ("pt/box_4spp_1s.exr", 1.0),
        ("pt/box_16spp_2s.exr", 0.5),
        ("pt/box_64spp_4s.exr", 0.25),
        ("qmc/box_4spp_1s.exr", 0.75),
        ("qmc/box_32spp_500ms.exr", 0.09375),
    ]);
    scratch.aalab(&format!("{RANK} pt qmc")).exits(0).says("slope -0.50");
    let names =
        ["box_32spp_500ms", "box_64spp_4s", "box_16spp_2s", "qmc/box_4spp_1s", "pt/box_4spp_1s"];
    assert_eq!(column(&scratch, "name"), json!(names));
    assert_eq!(slope(&scratch, "pt/box", "rmse", "spp"), -0.5);
    assert_eq!(slope(&scratch, "pt/box", "relmse", "spp"), -1.0);
    assert_eq!(slope(&scratch, "pt/box", "rmse", "seconds"), -1.0);
    assert_eq!(slope(&scratch, "qmc/box", "rmse", "spp"), -1.0);
    assert_eq!(column(&scratch, "efficiency")[1], 4.0);
}

#[test]
fn seeds_of_one_count_make_one_point() {
    let pictures = [("4spp_seed1.exr", 1.0), ("4spp_seed2.exr", 7.0), ("16spp_seed1.exr", 2.5)];
    let scratch = with_errors(&pictures);
    scratch.aalab(&format!("{RANK} .")).exits(0);
    let points = &scratch.json("out/results.json")["convergence"][0]["points"];
    assert_eq!(*points, json!([[4.0, 5.0], [16.0, 2.5]]));
}

#[test]
fn a_table_reads_the_same_however_it_was_saved() {
    let scratch = with_errors(&SWEEP);
    for table in [
        "file,spp,time\na.exr,64,0.5\nb.exr,256,2\nc.exr,1024,8.125\n",
        "\u{feff}Renders\r\nName;Samples;Time (s)\r\na;64;0,5\r\nb;256;2\r\nc;1.024;8,125\r\nTotal;;\r\n",
        "spp\tImage\ttime_ms\n64\t.\\a.exr\t500\n256\tB.EXR\t2000\n1,024\t./c.exr\t8125\n",
        "file,spp,render time,load time\na,64,500ms,1\nb,256,0:02,1\nc,\"1,024\",8.125 s,1\n",
    ] {
        scratch.write("times.csv", table);
        scratch.aalab(&format!("{RANK} a.exr b.exr c.exr")).exits(0).says("times.csv");
        assert_eq!(column(&scratch, "spp"), json!([1024, 256, 64]), "{table}");
        assert_eq!(column(&scratch, "seconds"), json!([8.125, 2.0, 0.5]), "{table}");
        assert_eq!(slope(&scratch, "pictures", "rmse", "spp"), -0.5);
    }
    for (table, message) in [
        ("file;time\na;1,250\n", "times.csv:2: 1,250 could be 1.250 or 1250"),
        ("file,spp\na,4\nb,lots\n", "times.csv:3: \"lots\" is not a count"),
        ("file,time\na,1,5\n", "more cells than the header"),
        ("file,spp\na,4\na.exr,8\n", "say different things of a"),
        ("file,cpu time,gpu time\na,1,2\n", "are times"),
        ("file,spp\nother,4\n", "names none of the pictures"),
        ("a,4\n", "has no header"),
    ] {
        scratch.write("times.csv", table);
        scratch.aalab(&format!("{RANK} a.exr b.exr --table times.csv")).exits(2).says(message);
    }
}

#[test]
fn flags_follow_the_order_of_the_files_or_are_refused() {
    let scratch = with_errors(&[("r_4.exr", 1.0), ("r_16.exr", 0.5), ("r_64.exr", 0.25)]);
    let rank = |flags: &str| scratch.aalab(&format!("{RANK} r_16.exr r_4.exr r_64.exr {flags}"));
    rank("").exits(0).says("--spp names");
    rank("--spp 4,16,64").exits(2).says("--spp gives 4 to r_16");
    rank("--time 1,2").exits(2).says("2 values for 3 pictures");
    for counts in ["16,4,64", "names"] {
        rank(&format!("--spp {counts} --time 2,500ms,8")).exits(0);
        assert_eq!(["spp", "seconds"].map(|cost| slope(&scratch, "r", "rmse", cost)), [-0.5; 2]);
    }
}

#[test]
fn every_bad_picture_is_named_and_the_last_report_stays() {
    let scratch = with_errors(&[("a.exr", 1.0), ("nan.exr", f32::NAN)]);
    save(&scratch, "small.exr", [8, 12], [1.0; 4]);
    scratch.aalab(&format!("{RANK} a.exr")).exits(0);
    (scratch.aalab(&format!("{RANK} a.exr nan.exr small.exr")).exits(2))
        .says("nan.exr: pixel (0, 0) is NaN")
        .says("small.exr is 8x12, but the reference ref.exr is 16x12");
    scratch.aalab(&format!("{RANK} gone.exr")).exits(2).says("cannot read gone.exr");
    assert_eq!(column(&scratch, "name"), json!(["a"]));
}

#[test]
fn files_of_different_kinds_are_ranked_only_by_flip() {
    let scratch = with_errors(&[("a.exr", 1.0), ("a.png", 0.0)]);
    scratch.aalab(&format!("{RANK} a.exr a.png")).exits(0).says("by FLIP").says("as white");
    assert_eq!(column(&scratch, "name"), json!(["a.exr", "a.png"]));
    scratch
        .aalab(&format!("{RANK} a.exr a.png --rank-by rmse"))
        .exits(2)
        .says("cannot rank by RMSE");
}

#[test]
fn alpha_is_treated_as_compare_does() {
    let scratch = Scratch::new();
    save(&scratch, "ref.exr", [16, 12], [0.5; 4]);
    save(&scratch, "straight.png", [16, 12], [1.0, 1.0, 1.0, 0.5]);
    flat(&scratch, "opaque.png", 0.5);
    scratch.aalab(&format!("{RANK} straight.png")).exits(0).says("alpha is not compared");
    assert_eq!(column(&scratch, "rmse"), json!([0.0]));
    scratch.aalab(&format!("{RANK} straight.png opaque.png")).exits(2).says("rank them apart");
}

#[test]
fn inputs_in_the_output_folder_are_kept() {
    let scratch = with_errors(&[("out/a.exr", 1.0)]);
    for _ in 0..2 {
        scratch.aalab(&format!("{RANK} out/a.exr --spp 4")).exits(0);
    }
    let own = format!("out/{}", column(&scratch, "image")[0].as_str().unwrap());
    scratch.aalab(&format!("{RANK} {own}")).exits(2).says("is an input");
    scratch.aalab(&format!("{RANK} out/a.exr --table out/cells.csv")).exits(2).says("is an input");
    assert!(scratch.path(own).exists() && scratch.path("out/a.exr").exists());
}

#[cfg(unix)]
#[test]
fn names_stay_text() {
    let names = ["=cmd|x`.exr", "<script>alert(1).exr", "new\nline\u{1b}[2J.exr"];
    let scratch = with_errors(&names.map(|name| (name, 1.0)));
    let printed = scratch.aalab(&format!("{RANK} .")).exits(0).stdout;
    assert!(!printed.contains('\u{1b}') && printed.contains("new line"));
    let read = |name: &str| fs::read_to_string(scratch.path("out").join(name)).unwrap();
    assert!(!read("index.html").contains("<script>alert"));
    assert!(read("cells.csv").contains(",'=cmd|x`,"));
    assert!(read("summary.md").contains("| `` =cmd\\|x` `` |"));
}

#[test]
fn the_report_is_rebuilt_without_the_inputs() {
    let scratch = with_errors(&SWEEP);
    scratch.aalab(&format!("{RANK} a.exr b.exr c.exr --spp 1,4,16")).exits(0);
    SWEEP.iter().for_each(|(name, _)| fs::remove_file(scratch.path(name)).unwrap());
    scratch.aalab("report out --out copy").exits(0).says("slope -0.50");
    for name in ["index.html", "results.json", "cells.csv"] {
        let [first, copy] =
            ["out", "copy"].map(|it| fs::read(scratch.path(it).join(name)).unwrap());
        assert!(first == copy, "{name}");
    }
    scratch.aalab("report copy --rank-by flip").exits(0).says("by FLIP");
    scratch.aalab("report copy --single one.html").exits(0);
    assert!(fs::read_to_string(scratch.path("one.html")).unwrap().contains("a_floats_"));
}
