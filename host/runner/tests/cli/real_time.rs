//! What games use in place of more rays, on rendered frames against dense ones.

use crate::faulty;
use crate::support::Scratch;

/// The bytes of frames 16 to 19, by when a temporal method has settled.
fn frames(scratch: &Scratch, line: &str) -> Vec<u8> {
    let flags = "--filter bilinear --first-frame 16 --frames 4 --size 160x120 --out frames";
    scratch.aalab(&format!("render {line} {flags}")).exits(0);
    let read = |number| image::open(scratch.path(format!("frames/frame_{number:04}.png")));
    (16..20).flat_map(|number| read(number).unwrap().into_bytes()).collect()
}

fn distance(a: &[u8], b: &[u8]) -> f64 {
    let squares = a.iter().zip(b).map(|(&a, &b)| f64::from(a.abs_diff(b)).powi(2));
    (squares.sum::<f64>() / a.len() as f64).sqrt()
}

#[test]
fn each_method_lowers_the_error_of_a_moving_fence() {
    let scratch = Scratch::new();
    let dense = frames(&scratch, "@fence --sampler sobol --spp 64");
    let error = |flags| {
        distance(&frames(&scratch, &format!("@fence --sampler grid --spp 1 {flags}")), &dense)
    };
    let plain = error("");
    for (flags, most) in [("--temporal taa", 0.6), ("--post fxaa", 1.0), ("--post smaa", 1.0)] {
        let share = error(flags) / plain;
        assert!(share < most, "{flags}: {share}");
    }
}

/// Each scene has one of the two effects, on a ball in front of a row of bars.
#[test]
fn each_blur_halves_the_error_of_leaving_its_effect_out() {
    let scene = |lens: &str, motion: &str| {
        let bar = |x| {
            format!(
                r#"{{"translate": [{x}, 0, 0], "scale": [0.4, 9, 0.1],
                    "primitives": [{{"type": "cube", "ambient": [0.1, 0.3, 0.5]}}]}}"#
            )
        };
        format!(
            r#"{{"integrator": "path", "depth": 1,
                "globalData": {{"ambientCoeff": 0, "diffuseCoeff": 1, "specularCoeff": 0,
                    "sky": {{"zenith": [0.4, 0.5, 0.7], "horizon": [0.4, 0.5, 0.7]}}}},
                "cameraData": {{"position": [0, 0, 6], "focus": [0, 0, 0], "up": [0, 1, 0],
                    "heightAngle": 30 {lens}}},
                "groups": [{}, {{"translate": [0.2, 0.1, 3] {motion},
                    "primitives": [{{"type": "sphere", "diffuse": [0.9, 0.4, 0.1]}}]}}]}}"#,
            [-2, -1, 0, 1, 2].map(bar).join(",")
        )
    };
    let scratch = Scratch::new();
    let picture = |text: &str, flags: &str| {
        scratch.write("scene.json", text);
        let common = "--sampler sobol --spp 64 --size 96x72 --out a.png";
        scratch.aalab(&format!("render scene.json {common} {flags}")).exits(0);
        image::open(scratch.path("a.png")).unwrap().into_bytes()
    };
    // The ball is in the same place in the middle of the shutter.
    let sharp = picture(&scene("", ""), "");
    let moving = scene("", r#", "motion": [0.4, 0.2, 0]"#).replace("[0.2, 0.1, 3]", "[0, 0, 3]");
    let defocused = scene(r#", "aperture": 0.2, "focalLength": 6"#, "");
    for (text, post) in [(defocused, "lens-blur"), (moving, "motion-blur")] {
        let real = picture(&text, "");
        let blurred = picture(&text, &format!("--post {post}"));
        let share = distance(&blurred, &real) / distance(&sharp, &real);
        assert!(share < 0.5, "{post}: {share}");
    }
}

#[test]
fn the_post_and_temporal_templates_pass_their_checks_and_agree_in_both_languages() {
    let scratch = Scratch::new();
    let folders = "--plugins plugins --plugins target/debug";
    for kind in ["post", "temporal"] {
        let [c, rust] = ["c", "rust"].map(|language| {
            let id = format!("my-{language}-{kind}");
            scratch.run(["new-plugin", &id, "--kind", kind, "--lang", language]).exits(0);
            id
        });
        faulty::compile(&scratch, &c, scratch.path(format!("{c}/{c}.c")), &[]);
        faulty::cargo(&scratch, &rust, "build");
        scratch.aalab(&format!("check {folders} {c} {rust}")).exits(0);
        let [plain, c, rust] = [String::new(), format!("--{kind} {c}"), format!("--{kind} {rust}")]
            .map(|flag| {
                frames(&scratch, &format!("@fence {folders} --sampler grid --spp 1 {flag}"))
            });
        assert!(distance(&c, &rust) < 0.1 && distance(&c, &plain) > 1.0, "{kind}");
    }
}
