//! Verdicts on plugins that claim properties and no technique.

use serde_json::Value;

use crate::faulty::{self, WALL};
use crate::support::{Scratch, checkout};

/// Builds the testbench's sampler with a flaw and a list of claims.
fn sampler(scratch: &Scratch, flaw: &str, claims: &str) -> String {
    let original = checkout().join("host/testbench/tests/bundled/claims/sampler.c");
    let text = format!("#define FLAW {flaw}\n#define CLAIMS {claims:?}\n#include {original:?}\n");
    faulty::compile(scratch, "flawed", scratch.write("flawed.c", text), &[])
}

/// The sampler's record in `results.json`, after a run that exits with `status`.
fn run(flaw: &str, claims: &str, status: i32) -> Value {
    let scratch = Scratch::new();
    scratch.write("wall.json", WALL);
    let library = sampler(&scratch, flaw, claims);
    let flags = "--size 16x12 --no-analysis --sampler flawed --filter nearest --out report";
    scratch.aalab(&format!("run wall.json --plugins {library} {flags}")).exits(status);
    let results = scratch.json("report/results.json");
    assert_eq!(results["cells"][0]["status"], "ok");
    assert_eq!(results["cells"][0]["verdict"], results["plugins"][0]["verdict"]);
    results["plugins"][0].clone()
}

/// The plugin's verdict, then each check with its own.
fn digest(plugin: &Value) -> String {
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let checks = plugin["checks"].as_array().unwrap().iter();
    let checks =
        checks.map(|check| format!(" {}={}", text(&check["name"]), text(&check["verdict"])));
    text(&plugin["verdict"]) + &checks.collect::<String>()
}

#[test]
fn a_new_technique_is_judged_on_what_it_claims() {
    let sound = run("latin", " N-Rooks, uniformity,,n-rooks", 0);
    assert_eq!(digest(&sound), "pass n-rooks=pass uniformity=pass independent-pairs=pass");
    let boastful = run("latin", "n-rooks,strata", 1);
    assert_eq!(digest(&boastful), "fail n-rooks=pass strata=fail independent-pairs=pass");
    assert!(boastful["reasons"][0].as_str().unwrap().starts_with("strata: at 16 samples a pixel"));
}

#[test]
fn nothing_passes_on_no_claim_or_on_an_unknown_one() {
    assert_eq!(digest(&run("none", "", 0)), "ungraded independent-pairs=pass");
    let unknown = run("grid", "strata,stratta,anisotropy", 0);
    assert_eq!(digest(&unknown), "ungraded strata=pass stratta=ungraded anisotropy=ungraded");
    assert!(unknown["reasons"][0].as_str().unwrap().contains("it can claim strata, n-rooks"));
}

#[test]
fn the_same_point_in_every_pair_fails_with_no_claim() {
    let plugin = run("same_pairs", "", 1);
    assert_eq!(digest(&plugin), "fail independent-pairs=fail");
    assert!(plugin["reasons"][0].as_str().unwrap().contains("pairs 0 and 1 have the same points"));
}

#[test]
fn check_tests_the_claims_of_default_settings() {
    let scratch = Scratch::new();
    let library = sampler(&scratch, "jittered_grid", "strata,spacing");
    let checked = scratch.run(["check", &library]).exits(1);
    checked.says("pass  has the property `strata`").says("FAIL  has the property `spacing`");
    scratch.aalab("check ewa:max-anisotropy=1").exits(0);
}
