//! What the literature says of the techniques shows on the bundled scenes.

use serde_json::Value;

use crate::support::Scratch;

/// The cells of a run, which must pass.
fn cells(scratch: &Scratch, arguments: &str) -> Vec<Value> {
    scratch.aalab(&format!("run {arguments} --no-analysis --out out")).exits(0);
    scratch.json("out/results.json")["cells"].as_array().unwrap().clone()
}

fn rmse(cells: &[Value], field: &str, name: &str, spp: u32) -> f64 {
    let cell = cells.iter().find(|cell| cell[field] == name && cell["spp"] == spp);
    cell.unwrap()["rmse"].as_f64().unwrap()
}

#[test]
fn the_stored_truth_is_of_todays_scenes_and_renderer() {
    Scratch::new().aalab("bless --only truth --check").exits(0);
}

#[test]
fn better_filters_have_less_error_on_the_checker_floor() {
    let arguments = "checker-floor --sampler grid --filter nearest,trilinear,ewa --spp 1";
    let cells = cells(&Scratch::new(), arguments);
    let errors = ["nearest", "trilinear", "ewa"].map(|filter| rmse(&cells, "filter", filter, 1));
    assert!(errors[0] > errors[1] && errors[1] > errors[2], "{errors:?}");
}

#[test]
fn sobol_beats_three_times_as_many_random_samples_on_soft_shadows() {
    let arguments = "soft-shadows --sampler sobol,random --filter nearest,ewa --spp 16,48";
    let cells = cells(&Scratch::new(), arguments);
    let (sobol, random) =
        (rmse(&cells, "sampler", "sobol", 16), rmse(&cells, "sampler", "random", 48));
    assert!(sobol < random, "{sobol} against {random}");

    // The scene has no texture, so its filters share each render.
    let mut images: Vec<_> = cells.iter().map(|cell| cell["image"].as_str().unwrap()).collect();
    images.sort_unstable();
    images.dedup();
    assert_eq!((cells.len(), images.len()), (8, 4));
}

/// Sixteen times the samples leave a quarter of the error at the least, unless part of it is bias.
#[test]
fn every_point_sampler_converges_to_the_same_picture() {
    let arguments = "lens-and-motion lit-box fog-shafts prism --filter nearest --size 24x18 \
                     --spp 64,1024 --truth-spp 16384";
    let cells = cells(&Scratch::new(), arguments);
    let mut checked = 0;
    // A sampler that stops at a lower count, as graphics hardware does, cannot converge.
    let is_fine = |cell: &&Value| cell["spp"] == 1024 && cell["real_spp"].as_u64() > Some(64);
    for fine in cells.iter().filter(is_fine).filter(|cell| cell["own_weights"] != true) {
        let is_twin = |cell: &&Value| {
            cell["spp"] == 64
                && cell["scene"] == fine["scene"]
                && cell["sampler"] == fine["sampler"]
        };
        let coarse = cells.iter().find(is_twin).unwrap();
        let [coarse_error, fine_error] = [coarse, fine].map(|cell| cell["rmse"].as_f64().unwrap());
        assert!(
            fine_error < 0.4 * coarse_error,
            "{} on {}: {coarse_error} falls to {fine_error}",
            fine["sampler"],
            fine["scene"]
        );
        checked += 1;
    }
    assert!(checked >= 4 * 13, "{checked}");
}
