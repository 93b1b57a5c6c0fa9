//! Sweeps of a parameter, and what the board of filters says of sharpness and footprints.

use serde_json::{Value, json};

use crate::boards::{WAVE, board, entries, entry, run, sinc, write_wave};
use crate::support::Scratch;

const ON_WAVE: &str =
    "wave.json --size 96x96 --sampler grid --boards filters,pixel-kernels --draft";

fn names(results: &Value) -> Vec<&str> {
    let filters =
        results["plugins"].as_array().unwrap().iter().filter(|plugin| plugin["kind"] == "filter");
    filters.map(|plugin| plugin["name"].as_str().unwrap()).collect()
}

/// A box of `scale` pixels folds a wave of 0.7 cycles a pixel by sinc(0.7 scale), which is 0 at 1.43.
#[test]
fn a_sweep_follows_the_closed_form_and_names_its_best_value() {
    let scratch = Scratch::new();
    write_wave(&scratch, 0.7);
    let line = format!(
        "run {ON_WAVE} --filter summed-area:scale=1..2/5 --kernel box --no-analysis --out out"
    );
    scratch
        .aalab(&line)
        .exits(0)
        .says("summed-area is best at scale=1.5, with visible error")
        .says("at the default of 1");
    let results = scratch.json("out/results.json");
    let points = results["sweeps"][0]["lines"][0]["points"].as_array().unwrap();
    assert_eq!(points.len(), 5);
    for (point, scale) in points.iter().zip([1.0, 1.25, 1.5, 1.75, 2.0]) {
        let error = &entry(board(&results, "filters"), point["name"].as_str().unwrap())["error"];
        assert!(
            (error.as_f64().unwrap() - WAVE * sinc(0.7 * scale).abs()).abs() < 0.002,
            "{point}: {error}"
        );
    }
    let summary = std::fs::read_to_string(scratch.path("out/summary.md")).unwrap();
    assert!(summary.contains("is best at scale=1.5"), "{summary}");
}

#[test]
fn values_and_plugins_share_one_list() {
    let scratch = Scratch::new();
    let filters = "ripmap:bias=-1,0,nearest,bicubic:mipmap=none,nearest,blend,bilinear:offset=0,\
                   mip-bilinear:level=ceil,floor:kernel=box,triangle,lanczos:mipmap=none,nearest";
    let line = format!("fence --size 16x12 --sampler grid --boards pairs --filter {filters}");
    let results = run(&scratch, &line);
    let expected = [
        "ripmap:bias=-1",
        "ripmap",
        "nearest",
        "bicubic:mipmap=none",
        "bicubic:mipmap=nearest",
        "bicubic",
        "bilinear:offset=0",
        "mip-bilinear:level=ceil",
        "mip-bilinear:level=ceil:kernel=triangle",
        "mip-bilinear:level=floor",
        "mip-bilinear:level=floor:kernel=triangle",
        "lanczos:mipmap=none",
    ];
    assert_eq!(names(&results), expected);
    let swept = results["sweeps"].as_array().unwrap().iter();
    let swept: Vec<_> = swept
        .map(|sweep| json!([sweep["parameter"], sweep["lines"].as_array().unwrap().len()]))
        .collect();
    assert_eq!(json!(swept), json!([["bias", 1], ["mipmap", 1], ["level", 2], ["kernel", 2]]));
}

#[test]
fn a_bad_sweep_is_refused_by_name() {
    let scratch = Scratch::new();
    for (filter, message) in [
        ("ewa:radius=1..2/1", "expected a range such as"),
        ("ewa:radius=1..", "`radius` of `ewa`"),
        ("ewa:radius=1,9", "must be a number from 0.25 to 4, not `9`"),
        ("ewa:radius=1,trilinar", "did you mean `trilinear`"),
        ("ewa:radius=1..2/100:max-anisotropy=1..100", "more than 1000 settings"),
    ] {
        scratch.aalab(&format!("run fence --filter {filter}")).exits(2).says(message);
    }
}

#[test]
fn a_filters_error_is_found_by_footprint_and_at_each_sharpness() {
    let scratch = Scratch::new();
    write_wave(&scratch, 0.7);
    let results = run(
        &scratch,
        &format!("{ON_WAVE} --filter summed-area,nearest --kernel gaussian:sigma=0.3,0.5"),
    );
    let filters = board(&results, "filters");
    let (boxed, point) = (entry(filters, "summed-area"), entry(filters, "nearest"));
    let detail = &boxed["scenes"][0]["filter_detail"];
    assert_eq!(detail["by_mip_bias"].as_array().unwrap().len(), 5);
    for biased in detail["by_mip_bias"].as_array().unwrap() {
        let expected = WAVE * sinc(0.7 * biased["mip_bias"].as_f64().unwrap().exp2()).abs();
        assert!(
            (biased["error"].as_f64().unwrap() - expected).abs() < 0.003,
            "{biased}, not {expected}"
        );
    }
    assert_eq!(boxed["best_sharpness"]["rmse"]["mip_bias"], 0.5);
    assert_eq!(
        point["best_sharpness"]["rmse"],
        json!({"mip_bias": 0.0, "value": point["error"], "rank": 2})
    );
    // A pixel spans 0.7 of the 64 texels along the wave, which is level 5.5, and next to none across it.
    for (field, from) in [("by_level", 5), ("by_anisotropy", 64)] {
        let [bin] = &detail[field].as_array().unwrap()[..] else { panic!("{detail}") };
        assert_eq!((&bin["from"], &bin["pixels"]), (&json!(from), &json!(80 * 80)));
        assert!((bin["error"].as_f64().unwrap() - WAVE * sinc(0.7)).abs() < 0.003, "{bin}");
    }
    assert_eq!(entries(board(&results, "pixel-kernels")).len(), 2);
}

#[test]
fn a_draft_says_so_and_is_no_baseline() {
    let scratch = Scratch::new();
    let line =
        "run fence --size 32x24 --sampler grid --filter nearest --boards pairs --no-analysis";
    let draft = scratch.aalab(&format!("{line} --draft --out draft")).exits(0);
    draft.says("64/64 samples a pixel of ground truth").says("The references are drafts");
    assert_eq!(scratch.json("draft/results.json")["scenes"][0]["truth_spp"], 64);
    scratch.aalab(&format!("{line} --baseline draft --out full")).exits(2).says("is a draft");
    let full = scratch.aalab(&format!("{line} --out full")).exits(0);
    assert!(!full.says("576/576 samples a pixel of the ideal picture").stdout.contains("draft"));
}
