//! The bundled plugins, through the commands that name them.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::{Value, json};

use crate::faulty::WALL;
use crate::support::{Scratch, bundled_scene};

/// The public ids of each kind.
pub const IDS: [(&str, &str); 5] = [
    (
        "sampler",
        "grid random stratified rotated-grid jitter-table multi-jitter poisson halton hammersley \
         r2 sobol zsobol pmj02 msaa quincunx adaptive-variance adaptive-recursive",
    ),
    (
        "filter",
        "nearest bilinear mip-bilinear trilinear bicubic lanczos anisotropic ewa ripmap \
         summed-area stochastic footprint projected-lanczos",
    ),
    ("kernel", "box triangle gaussian mitchell catmull-rom lanczos3 blackman-harris"),
    ("post", "nl-means edge-blend fxaa smaa lens-blur motion-blur"),
    ("temporal", "taa"),
];

fn ids(kind: &str) -> std::str::SplitWhitespace<'static> {
    IDS.iter().find(|(own, _)| *own == kind).unwrap().1.split_whitespace()
}

fn scratch() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("wall.json", WALL);
    scratch
}

fn picture(scratch: &Scratch, line: &str) -> Vec<u8> {
    scratch.aalab(&format!("render {line} --size 24x16 --out a.png")).exits(0);
    image::open(scratch.path("a.png")).unwrap().into_bytes()
}

/// The cells of a run with these arguments.
fn cells(line: &str) -> Vec<Value> {
    let scratch = Scratch::new();
    scratch.aalab(&format!("run {line} --filter bilinear --no-analysis --out out")).exits(0);
    scratch.json("out/results.json")["cells"].as_array().unwrap().clone()
}

fn figure(cells: &[Value], (key, value): (&str, Value), name: &str) -> f64 {
    cells.iter().find(|cell| cell[key] == value).unwrap()[name].as_f64().unwrap()
}

#[test]
fn every_id_is_listed_with_its_source_and_weakness_and_is_in_the_docs() {
    let listed = Scratch::new().aalab("plugins --json").exits(0).json();
    let docs = ["samplers", "filters", "post-processes"].map(|page| {
        std::fs::read_to_string(crate::support::checkout().join(format!("docs/{page}.md")))
    });
    let docs = docs.map(Result::unwrap_or_default).concat();
    for (kind, id) in IDS.iter().flat_map(|(kind, _)| ids(kind).map(move |id| (*kind, id))) {
        let entry = listed.as_array().unwrap().iter().find(|entry| entry["id"] == id).unwrap();
        assert_eq!(entry["kind"], kind);
        assert!(Path::new(entry["path"].as_str().unwrap()).is_file());
        assert!(entry["source"].is_string() && entry["weakness"].is_string(), "{entry}");
        assert!(docs.contains(&format!("`{id}`")), "{id}");
        for parameter in entry["parameters"].as_array().unwrap() {
            let [name, default] = ["name", "default"].map(|key| parameter[key].as_str().unwrap());
            assert!(docs.contains(&format!("`{name}={default}`")), "{id}:{name}={default}");
        }
    }
}

#[test]
fn points_are_one_pixels_film_positions() {
    let scratch = Scratch::new();
    let points = |line: &str| scratch.aalab(&format!("points {line} --json")).exits(0).json();
    let grid = json!([[0.25, 0.25], [0.75, 0.25], [0.25, 0.75], [0.75, 0.75]]);
    assert_eq!(points("grid --spp 4"), grid);
    assert_eq!(points("random --spp 3 --seed 5"), points("random --spp 3 --seed 5"));
    assert_ne!(points("random --spp 3 --seed 5"), points("random --spp 3 --seed 6"));
    for id in ids("sampler") {
        let points: Vec<[f64; 2]> = serde_json::from_value(points(id)).unwrap();
        let is_inside = points.as_flattened().iter().all(|value| (0.0..1.0).contains(value));
        assert!(!points.is_empty() && is_inside, "{id}");
    }
    scratch.aalab("points ewa").exits(2).says("not a sampler");
}

#[test]
fn each_kernel_is_a_prefilter_and_a_pixel_kernel_of_its_own() {
    let scratch = scratch();
    for flag in ["--filter trilinear:kernel=", "--sampler sobol --spp 16 --pixel-kernel "] {
        let render = |kernel| picture(&scratch, &format!("wall.json {flag}{kernel}"));
        let pictures: BTreeSet<_> = ids("kernel").map(render).collect();
        assert_eq!(pictures.len(), ids("kernel").count(), "{flag}");
        // The checker is half black and half white, and no kernel may change that.
        for picture in pictures {
            let total: f64 = picture.iter().map(|&value| f64::from(value)).sum();
            assert!((total / picture.len() as f64 - 127.5).abs() < 2.0, "{flag}");
        }
    }
}

#[test]
fn a_pyramid_is_cached_by_the_textures_content() {
    let scratch = scratch();
    let levels = || {
        let entries = walkdir::WalkDir::new(scratch.path("cache/aalab-1/levels")).into_iter();
        entries.flatten().filter(|entry| entry.file_type().is_file()).count()
    };
    let cold = picture(&scratch, "wall.json --filter trilinear:kernel=lanczos3");
    assert_eq!(levels(), 5);
    scratch.write("copy.json", WALL);
    assert_eq!(picture(&scratch, "copy.json --filter trilinear:kernel=lanczos3"), cold);
    assert_eq!(levels(), 5);
    // A filter could damage the levels that are made for it, so no other is given them.
    picture(&scratch, "wall.json --filter ewa:kernel=lanczos3");
    assert_eq!(levels(), 10);
    scratch.write("copy.json", WALL.replace(r#""count": 4"#, r#""count": 2"#));
    assert_ne!(picture(&scratch, "copy.json --filter trilinear:kernel=lanczos3"), cold);
    assert_eq!(levels(), 15);
}

fn config(scene: &str, features: &str, settings: &str) -> String {
    format!("[IO]\nscene = {scene}\n[Feature]\n{features}\n[Settings]\n{settings}\n")
}

#[test]
fn a_config_takes_any_id() {
    let scratch = scratch();
    for (sampler, filter) in ids("sampler").zip(ids("filter").cycle()) {
        let mipmapping = filter == "trilinear";
        let features = format!(
            "texture = true\nsuper-sample = true\nmipmapping = {mipmapping}\n\
             texture-filter = \"{filter}\""
        );
        let settings = format!("super-sampler-pattern = \"{sampler}\"\nsamples-per-pixel = 4");
        scratch.write("a.ini", config("wall.json", &features, &settings));
        let habits = if mipmapping { ":kernel=triangle:edges=drop:precision=bytes" } else { "" };
        let flags = format!("wall.json --sampler {sampler} --filter {filter}{habits} --spp 4");
        assert_eq!(picture(&scratch, "a.ini"), picture(&scratch, &flags), "{flags}");
    }
}

#[test]
fn a_configs_post_process_is_edge_blend() {
    let scratch = Scratch::new();
    let scene = bundled_scene("thin-edges");
    scratch.write("on.ini", config(&scene, "post-process = true", ""));
    scratch.write("off.ini", config(&scene, "post-process = false", ""));
    assert_eq!(picture(&scratch, "on.ini"), picture(&scratch, "off.ini --post edge-blend"));
    assert_ne!(picture(&scratch, "on.ini"), picture(&scratch, "off.ini"));
}

#[test]
fn adaptive_samplers_match_stratified_with_half_the_rays() {
    let cells =
        cells("@thin-edges --spp 16 --sampler stratified,adaptive-variance,adaptive-recursive");
    let of = |sampler: &str, name| figure(&cells, ("sampler", json!(sampler)), name);
    for id in ["adaptive-variance", "adaptive-recursive"] {
        let (error, rays) = (of(id, "rmse") / of("stratified", "rmse"), of(id, "rays_per_pixel"));
        assert!(error <= 1.0 && rays <= 8.0, "{id}: {error} times the error with {rays} rays");
    }
}

/// The error with the post-process over the error without.
fn gain(line: &str, post: &str) -> f64 {
    let cells = cells(&format!("{line} --post {post}"));
    figure(&cells, ("post", json!(post)), "rmse") / figure(&cells, ("post", Value::Null), "rmse")
}

#[test]
fn nl_means_cuts_the_lit_boxs_error_by_a_third() {
    let ratio = gain("@lit-box --sampler sobol --spp 16", "nl-means");
    assert!(ratio <= 2.0 / 3.0, "{ratio}");
}

#[test]
fn edge_blend_lowers_the_error_of_one_ray_a_pixel() {
    let ratio = gain("@thin-edges --sampler grid --spp 1", "edge-blend");
    assert!(ratio < 1.0, "{ratio}");
}
