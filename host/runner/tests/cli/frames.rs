//! `render --frames`, and the methods that need more of the renderer than colours.

use image::RgbImage;

use crate::support::{Scratch, bundled_scene};

const SMALL: &str = "--size 96x72";

fn frames(scratch: &Scratch, folder: &str, arguments: &str) -> Vec<RgbImage> {
    scratch.aalab(&format!("render {arguments} --out {folder}")).exits(0);
    let mut files: Vec<_> =
        scratch.path(folder).read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    files.sort();
    files.iter().map(|file| image::open(file).unwrap().into_rgb8()).collect()
}

fn rmse(frames: &[RgbImage], references: &[RgbImage]) -> f64 {
    let pairs = frames.iter().zip(references).flat_map(|(a, b)| a.iter().zip(b.iter()));
    let squares: Vec<_> = pairs.map(|(&a, &b)| f64::from(a.abs_diff(b)).powi(2)).collect();
    (squares.iter().sum::<f64>() / squares.len() as f64).sqrt()
}

/// A bundled scene's text, with something put first in its camera.
fn with_camera(name: &str, keys: &str) -> String {
    let text = std::fs::read_to_string(bundled_scene(name)).unwrap();
    text.replace(r#""cameraData": {"#, &format!(r#""cameraData": {{{keys},"#))
}

#[test]
fn a_sequence_starts_with_the_still_picture_and_moves() {
    let scratch = Scratch::new();
    // A camera's keyframes, those of groups, and the default move.
    for name in ["checker-floor", "fence", "soft-shadows"] {
        let frames = frames(&scratch, name, &format!("@{name} {SMALL} --frames 3"));
        assert!(scratch.path(name).join("frame_0002.png").exists() && frames.len() == 3);
        scratch.aalab(&format!("render @{name} {SMALL} --out still.png")).exits(0);
        assert!(frames[0] == image::open(scratch.path("still.png")).unwrap().into_rgb8(), "{name}");
        assert!(frames[0] != frames[1] && frames[1] != frames[2], "{name} does not move");
    }
}

#[test]
fn the_ideal_frames_follow_the_move() {
    let scratch = Scratch::new();
    let arguments = "@fence --size 24x18 --view ideal";
    let frames = frames(&scratch, "ideal", &format!("{arguments} --frames 2"));
    scratch.aalab(&format!("render {arguments} --out still.png")).exits(0);
    assert!(frames[0] == image::open(scratch.path("still.png")).unwrap().into_rgb8());
    assert!(frames[0] != frames[1]);
}

#[test]
fn a_still_scene_repeats_under_every_kind_of_sampler() {
    let scratch = Scratch::new();
    scratch.write("held.json", with_camera("fog-shafts", r#""keyframes": []"#));
    for sampler in ["random", "adaptive-variance", "msaa"] {
        let arguments = format!("held.json --size 32x24 --sampler {sampler} --frames 2");
        let frames = frames(&scratch, sampler, &arguments);
        assert!(frames[0] == frames[1], "{sampler} flickers");
    }
}

#[test]
fn a_frame_does_not_depend_on_the_range_or_the_threads() {
    let scratch = Scratch::new();
    let arguments = format!("@gravel-and-print {SMALL} --temporal taa --post fxaa");
    let all = frames(&scratch, "all", &format!("{arguments} --frames 5 --threads 1"));
    let some =
        frames(&scratch, "some", &format!("{arguments} --first-frame 3 --frames 1 --threads 3"));
    assert!(some == all[3..4] && scratch.path("some/frame_0003.png").exists());
}

#[test]
fn a_temporal_method_gets_new_noise_in_each_frame() {
    let scratch = Scratch::new();
    scratch.write("held.json", with_camera("soft-shadows", r#""keyframes": []"#));
    let render =
        |folder, flags| frames(&scratch, folder, &format!("held.json --size 48x36 {flags}"));
    let dense = render("dense", "--frames 1 --sampler sobol --spp 256");
    let gathered = render("taa", "--frames 16 --temporal taa");
    assert!(rmse(&gathered[15..], &dense) < 0.6 * rmse(&gathered[..1], &dense));
}

#[test]
fn msaa_has_the_standard_patterns_and_says_what_it_costs() {
    let scratch = Scratch::new();
    for (flags, rays) in [("--spp 1", 4), ("--spp 2", 2), ("--spp 5", 8), ("--spp 64", 16)] {
        let line = format!("render @magnified --size 16x12 --sampler msaa {flags}");
        scratch.aalab(&line).exits(0).says(&format!("({rays}.00 rays per pixel, 1."));
    }
    let explained =
        scratch.aalab("render @fence --sampler msaa --explain 0,0 --json").exits(0).json();
    let samples = explained["samples"].as_array().unwrap().iter();
    let places: serde_json::Value = samples.map(|sample| sample["film_xy"].clone()).collect();
    assert_eq!(
        places,
        serde_json::json!([[0.375, 0.125], [0.875, 0.375], [0.125, 0.625], [0.625, 0.875]])
    );
}

#[test]
fn the_renderer_leaves_out_what_a_post_process_stands_in_for() {
    let scratch = Scratch::new();
    let blurs_nothing = |post: &str, scene: &str, without: &str| {
        scratch.write("with.json", scene);
        scratch.write("without.json", without);
        let render = |name: &str, flags: &str| {
            let arguments =
                format!("{name}.json {SMALL} --sampler grid --spp 1 --frames 1 {flags}");
            frames(&scratch, name, &arguments).remove(0)
        };
        // Either way the post-process sees a sharp frame, so its result has no sampling noise.
        let [first, second] = [0, 1]
            .map(|seed| render("with", &format!("--post {post} --depth-of-field --seed {seed}")));
        assert!(first == second, "{post} was given a frame with the effect in it");
        assert!(first != render("without", ""), "{post} was given nothing to blur by");
        assert!(render("with", "--depth-of-field") != render("with", "--depth-of-field --seed 1"));
    };
    let plain = with_camera("fence", r#""aperture": 0"#);
    blurs_nothing(
        "lens-blur",
        &with_camera("fence", r#""aperture": 0.3, "focalLength": 8"#),
        &plain,
    );
    blurs_nothing("motion-blur", &with_camera("fence", r#""motion": [0.2, 0, 0]"#), &plain);
}

#[test]
fn bad_requests_are_refused_and_stale_frames_are_pointed_out() {
    let scratch = Scratch::new();
    for (flags, message) in [
        ("--temporal taa", "--frames"),
        ("--frames 0", "1..=10000"),
        ("--frames 2 --first-frame 9999", "ends at frame 9999"),
        ("--frames 2 --out a.png", "a.png names a file"),
        ("--frames 2 --temporal fxaa", "fxaa"),
        ("--frames 2 --view rays", "only the ideal picture"),
        ("--mip-bias nan", "from -16 to 16"),
    ] {
        scratch.aalab(&format!("render @fence {SMALL} {flags}")).exits(2).says(message);
    }
    scratch
        .aalab(&format!("render @fence {SMALL} --frames 3"))
        .exits(0)
        .says("fence-frames (3 frames");
    scratch
        .aalab(&format!("render @fence {SMALL} --frames 2"))
        .exits(0)
        .says("frame_0002.png and any after");
}
