//! The boards of real runs: closed forms, budgets, shards and the cache.

use std::f64::consts::PI;

use serde_json::{Value, json};

use crate::support::Scratch;

/// The RMS of the wave in [`write_wave`].
pub const WAVE: f64 = 0.3 / std::f64::consts::SQRT_2;

/// A wall that fills a 96x96 picture with one cosine of this many cycles a pixel.
pub fn write_wave(scratch: &Scratch, frequency: f64) {
    let pattern = json!({"type": "waves", "count": 1, "width": 0.01, "size": 64, "colors": [[0.2, 0.2, 0.2], [0.8, 0.8, 0.8]]});
    let wall = json!({"type": "cube", "texturePattern": pattern, "textureU": 0.001, "textureV": 4.0 * 48.0 * frequency});
    let scene = json!({
        "globalData": {"ambientCoeff": 1, "diffuseCoeff": 1, "specularCoeff": 1},
        "cameraData": {"position": [0, 0, 1], "focus": [0, 0, 0], "up": [0, 1, 0], "heightAngle": 90},
        "groups": [
            {"lights": [{"type": "directional", "color": [1, 1, 1], "direction": [0, 0, -1]}]},
            {"translate": [0, 0, -0.5], "scale": [4, 4, 1], "primitives": [wall]},
        ],
    });
    scratch.write("wave.json", scene.to_string());
}

pub fn run(scratch: &Scratch, arguments: &str) -> Value {
    scratch.aalab(&format!("run {arguments} --no-analysis --out out")).exits(0);
    scratch.json("out/results.json")
}

pub fn board<'a>(results: &'a Value, id: &str) -> &'a Value {
    results["boards"].as_array().unwrap().iter().find(|board| board["id"] == id).expect(id)
}

pub fn entries(board: &Value) -> &[Value] {
    board["entries"].as_array().unwrap()
}

pub fn entry<'a>(board: &'a Value, name: &str) -> &'a Value {
    entries(board).iter().find(|entry| entry["name"] == name).expect(name)
}

fn split(entry: &Value) -> [f64; 3] {
    ["blur", "aliasing", "noise"].map(|part| entry[part].as_f64().unwrap())
}

pub fn sinc(x: f64) -> f64 {
    (PI * x).sin() / (PI * x)
}

#[test]
fn a_wave_passes_and_folds_by_each_kernels_transform() {
    let scratch = Scratch::new();
    for frequency in [0.3, 0.7] {
        write_wave(&scratch, frequency);
        let kernel = "gaussian:sigma=0.4:cutoff=4";
        let results = run(
            &scratch,
            &format!(
                "wave.json --size 96x96 --sampler grid --filter bilinear --pixel-kernel {kernel}"
            ),
        );
        let kernels = board(&results, "pixel-kernels");
        let name = &results["run"]["pixel_kernel"];
        let cases = [
            (entry(kernels, "box"), sinc(frequency)),
            (entry(kernels, "triangle"), sinc(frequency).powi(2)),
            (entry(kernels, name.as_str().unwrap()), (-2.0 * (PI * 0.4 * frequency).powi(2)).exp()),
            (entry(board(&results, "filters"), "bilinear"), 1.0),
        ];
        for (entry, gain) in cases {
            let (part, expected) =
                if frequency < 0.5 { (0, WAVE * (1.0 - gain)) } else { (1, WAVE * gain) };
            let found = split(entry);
            assert!(
                (found[part] - expected).abs() < 0.002,
                "{}: {found:?}, not {expected}",
                entry["name"]
            );
            assert!(
                found[1 - part] < 0.003 + 0.1 * expected && found[2] == 0.0,
                "{}: {found:?}",
                entry["name"]
            );
        }
    }
}

/// Of the wave's variance, n random samples in a box leave (1 - sinc^2) / n as noise.
#[test]
fn random_samples_have_the_noise_of_their_count_and_a_fixed_pattern_has_none() {
    let scratch = Scratch::new();
    write_wave(&scratch, 0.7);
    let results = run(
        &scratch,
        "wave.json --size 96x96 --sampler grid,random --filter nearest --boards texture-samplers",
    );
    let [grid, random] =
        ["grid", "random"].map(|name| split(entry(board(&results, "texture-samplers"), name)));
    assert_eq!(grid[2], 0.0);
    assert!((grid[1] - WAVE * (PI * 0.7 / 2.0).cos()).abs() < 0.002, "{grid:?}");
    assert!(
        (random[2] - WAVE * ((1.0 - sinc(0.7).powi(2)) / 4.0).sqrt()).abs() < 0.003,
        "{random:?}"
    );
    assert!((random[1] - WAVE * sinc(0.7)).abs() < 0.004, "{random:?}");
}

#[test]
fn a_shift_moves_the_grid_right_and_down_for_a_render_and_for_the_ideal_picture() {
    let scratch = Scratch::new();
    for (view, tolerance) in [("--sampler grid --filter bilinear", 1), ("--view ideal", 8)] {
        let [still, moved] = ["0,0", "3,-2"].map(|shift| {
            scratch
                .aalab(&format!(
                    "render curved-shapes --size 48x36 {view} --shift {shift} --out a.png"
                ))
                .exits(0);
            image::open(scratch.path("a.png")).unwrap().into_rgb8()
        });
        for (x, y) in (0..45).flat_map(|x| (2..36).map(move |y| (x, y))) {
            assert!(
                moved[(x, y)][1].abs_diff(still[(x + 3, y - 2)][1]) <= tolerance,
                "{view} at {x},{y}"
            );
        }
    }
    for shift in ["1", "nan,0", "0,1e9"] {
        scratch.aalab(&format!("render fence --shift {shift}")).exits(2).says("expected X,Y");
    }
}

const MIXED: &str = "checker-floor fence lit-box --size 48x36 \
                     --sampler grid,sobol,adaptive-variance --filter nearest,ewa";

#[test]
fn every_board_is_in_order_and_its_parts_add_up() {
    let scratch = Scratch::new();
    for (measure, field, sign) in [("visible", "visible_error", 1.0), ("ssim", "ssim", -1.0)] {
        let results = run(&scratch, &format!("{MIXED} --rank-by {measure}"));
        assert_eq!(results["cells"].as_array().unwrap().len(), 3 * 3 * 2);
        for board in results["boards"].as_array().unwrap() {
            assert!(entries(board).is_sorted_by_key(|entry| sign * entry[field].as_f64().unwrap()));
            assert!(board["over_budget"] == json!([]) && board["unranked"] == json!([]), "{board}");
            for entry in entries(board)
                .iter()
                .filter(|entry| board["id"] != "pairs" || **entry == board["entries"][0])
            {
                let total = split(entry).into_iter().fold(0.0, f64::hypot);
                assert!((total / entry["error"].as_f64().unwrap() - 1.0).abs() < 1e-9);
            }
        }
        for id in ["edge-samplers", "texture-samplers", "path-samplers"] {
            let rays = &entry(board(&results, id), "adaptive-variance")["rays_per_pixel"];
            assert!((rays.as_f64().unwrap() - 4.0).abs() <= 0.12, "{id}: {rays}");
        }
    }
}

#[test]
fn a_pair_whose_count_was_lowered_has_its_picture() {
    let scratch = Scratch::new();
    let run = "run checker-floor --size 48x36 --sampler adaptive-variance --filter nearest \
               --boards pairs --no-analysis --out lowered";
    scratch.aalab(run).exits(0);
    let results = scratch.json("lowered/results.json");
    let on_scene = &board(&results, "pairs")["entries"][0]["scenes"][0];
    let spp = on_scene["spp"].as_u64().unwrap();
    assert!(spp < 4, "{on_scene}");
    let render = "render checker-floor --size 48x36 --sampler adaptive-variance --filter nearest";
    scratch.aalab(&format!("{render} --spp {spp} --out alone.png")).exits(0);
    let open = |path: &str| image::open(scratch.path(path)).unwrap().into_rgb8();
    assert!(open("alone.png") == open(&format!("lowered/{}", on_scene["image"].as_str().unwrap())));
}

#[test]
fn a_close_up_counts_for_magnification_and_dilutes_no_other_board() {
    let scratch = Scratch::new();
    write_wave(&scratch, 0.005);
    let results = run(&scratch, "wave.json fence --size 96x96 --sampler grid --filter bilinear");
    assert_eq!(board(&results, "magnification")["scenes"], json!(["wave"]));
    assert_eq!(board(&results, "pairs")["scenes"], json!(["fence"]));
    assert!(results["boards"].as_array().unwrap().iter().all(|board| board["id"] != "filters"));
}

#[test]
fn magnified_pixels_do_not_dilute_the_samplers_of_a_close_up() {
    let (scratch, cell) =
        (Scratch::new(), "magnified --size 160x120 --sampler grid --filter bilinear");
    let [picture, ideal, pixels] = ["", "--view ideal", "--view board-pixels"].map(|view| {
        scratch.aalab(&format!("render {cell} {view} --out a.exr")).exits(0);
        image::open(scratch.path("a.exr")).unwrap().into_rgb32f()
    });
    let counted = pixels.enumerate_pixels().filter(|(.., pixel)| pixel[2] > 0.0);
    let offs =
        counted.flat_map(|(x, y, _)| [0, 1, 2].map(|at| picture[(x, y)][at] - ideal[(x, y)][at]));
    let squares: Vec<f64> = offs.map(|off| f64::from(off * off)).collect();
    assert!(squares.len() < 3 * 160 * 120 / 2);
    // The other scene takes the split, so this one is scored by the one render.
    let results = run(&scratch, &format!("checker-floor {cell} --split-scenes 1"));
    let error =
        entries(board(&results, "texture-samplers"))[0]["scenes"][1]["error"].as_f64().unwrap();
    let expected = (squares.iter().sum::<f64>() / squares.len() as f64).sqrt();
    assert!((error / expected - 1.0).abs() < 0.01, "{error} is not {expected}");
}

#[test]
fn close_pairs_with_no_randomness_do_not_tie() {
    let plugins = "--sampler grid --spp 1 --filter ewa,footprint";
    let results =
        run(&Scratch::new(), &format!("checker-floor --size 240x180 {plugins} --boards filters"));
    let ranks: Vec<_> = entries(board(&results, "pairs")).iter().map(|own| &own["rank"]).collect();
    assert_eq!(ranks, [1, 2]);
}

#[test]
fn a_new_entrant_changes_neither_the_others_figures_nor_the_budget_of_time() {
    let scratch = Scratch::new();
    let [few, more] = ["nearest", "nearest,ewa,footprint"].map(|filters| {
        run(&scratch, &format!("checker-floor --size 48x36 --sampler sobol --filter {filters}"))
    });
    let budget = |results| board(results, "pairs")["equal_time"]["budget"].as_f64().unwrap();
    assert_eq!(budget(&few), budget(&more));
    // The times are the same only if nothing was rendered again.
    for (id, name) in [("filters", "nearest"), ("texture-samplers", "sobol")] {
        assert_eq!(entry(board(&few, id), name)["scenes"], entry(board(&more, id), name)["scenes"]);
    }
}

#[test]
fn shards_merge_into_the_boards_of_the_whole_run() {
    let scratch = Scratch::new();
    let whole = run(&scratch, MIXED);
    for index in 1..=3 {
        scratch
            .aalab(&format!("run {MIXED} --no-analysis --shard {index}/3 --out part{index}"))
            .exits(0);
    }
    scratch.aalab("merge part1 part2 part3 --out merged").exits(0);
    let merged = scratch.json("merged/results.json");
    for own in whole["boards"].as_array().unwrap() {
        let other = board(&merged, own["id"].as_str().unwrap());
        let places = |board| {
            entries(board)
                .iter()
                .map(|entry| [&entry["name"], &entry["places"]])
                .collect::<Vec<_>>()
        };
        assert_eq!(places(own), places(other));
        assert!(own["id"] == "pairs" || own == other, "{}", own["id"]);
        let image = other["entries"][0]["scenes"][0]["image"].as_str();
        assert!(image.is_none_or(|image| scratch.path("merged").join(image).is_file()));
    }
}

#[test]
fn a_view_shows_the_pixels_that_each_board_counts() {
    let scratch = Scratch::new();
    let view = |scene: &str, shares: &str| {
        let command = format!("render {scene} --size 96x96 --view board-pixels --out a.png");
        scratch.aalab(&command).exits(0).says(shares);
        image::open(scratch.path("a.png")).unwrap().into_rgb8()
    };
    // The wave has 64 texels a cycle, so these give 0.32 and 12.8 texels a pixel.
    for (frequency, inside, shares) in [
        (0.005, [0, 255, 0], "0.0% of the pixels count for filters (red), 100.0% for magn"),
        (0.2, [255, 0, 255], "100.0% of the pixels count for filters (red), 0.0% for magn"),
    ] {
        write_wave(&scratch, frequency);
        for (x, y, pixel) in view("wave.json", shares).enumerate_pixels() {
            let is_inside = (8..88).contains(&x) && (8..88).contains(&y);
            assert_eq!(pixel.0, if is_inside { inside } else { [0; 3] }, "{frequency} at {x},{y}");
        }
    }
    let path_traced = view("tiled-room", "100.0% for samplers (blue)");
    assert!(path_traced.pixels().all(|pixel| pixel.0 == [0, 0, 255]));
}
