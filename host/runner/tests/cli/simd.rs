//! `AALAB_SIMD`: every instruction set that this machine has gives the same pictures.

use serde_json::Value;

use crate::fixtures::picture;
use crate::support::{Finished, Scratch};

/// Those of this machine, narrowest first.
fn levels() -> Vec<&'static str> {
    let all = ["sse2", "avx2", "avx512"];
    let widest = all.iter().position(|level| *level == aalab_simd::name());
    widest.map_or(vec!["avx512"], |widest| all[..=widest].to_vec())
}

fn capped(scratch: &Scratch, level: &str, line: &str) -> Finished {
    Finished::of(scratch.command(line.split_whitespace()).env("AALAB_SIMD", level))
}

/// Runs at each level, and asserts that every cell is rendered anew and looks as at the narrowest.
fn assert_levels_agree(arguments: &str) {
    let scratch = Scratch::new();
    let mut runs: Vec<(&str, Value)> = Vec::new();
    for level in levels() {
        let line = format!("run {arguments} --size 40x30 --no-analysis --out {level}");
        capped(&scratch, level, &line).exits(0).says(" 0 cached");
        let results = scratch.json(&format!("{level}/results.json"));
        let machine = results["run"]["machines"][0]["description"].as_str().unwrap();
        assert!(machine.contains(level) || !cfg!(target_arch = "x86_64"), "{machine}");
        runs.push((level, results));
    }
    let image = |(level, results): &(&str, Value), index: usize| {
        picture(
            &scratch,
            &format!("{level}/{}", results["cells"][index]["image"].as_str().unwrap()),
        )
    };
    for run in &runs[1..] {
        for (index, cell) in run.1["cells"].as_array().unwrap().iter().enumerate() {
            let (narrow, wide) = (image(&runs[0], index), image(run, index));
            // Without fused multiplication a ray rounds differently, and one on an edge may cross it.
            let errors = aalab_metrics::pixel_errors(&narrow, &wide).unwrap();
            assert!(errors.within2 > 0.98, "{} at {}: {errors:?}", cell["command"], run.0);
        }
    }
}

#[test]
fn both_tracers_agree_on_every_scene() {
    assert_levels_agree("--sampler sobol --filter trilinear");
}

#[test]
fn every_filter_agrees_and_passes_its_verdict() {
    assert_levels_agree("curved-shapes --sampler stratified");
}

#[test]
fn every_sampler_and_post_process_agrees() {
    assert_levels_agree("soft-shadows --filter nearest --post nl-means,edge-blend");
}

#[test]
fn the_metrics_give_the_same_bits() {
    let scratch = Scratch::new();
    for filter in ["nearest", "ewa"] {
        let line = format!("render zone-plate --filter {filter} --size 67x45 --out {filter}.png");
        scratch.aalab(&line).exits(0);
    }
    let scores =
        |level| capped(&scratch, level, "compare nearest.png ewa.png --json").exits(0).json();
    levels().into_iter().for_each(|level| assert_eq!(scores(level), scores("")));
}

#[test]
fn an_unknown_level_is_refused() {
    capped(&Scratch::new(), "avx", "plugins").exits(2).says("it must be sse2, avx2 or avx512");
}
