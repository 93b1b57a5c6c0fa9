//! How much of a scene's cut-outs and highlights each filter is shown to keep.

use serde_json::{Value, json};

use crate::support::Scratch;

/// What `nearest` and `trilinear` keep of a wall with this material, which fills the picture.
fn kept(scratch: &Scratch, mut material: Value, part: &str) -> [[f64; 2]; 2] {
    let corners = "v -2 -2 0\nv 2 -2 0\nv 2 2 0\nv -2 2 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n";
    scratch.write("wall.obj", format!("{corners}f 1/1 2/2 3/3 4/4\n"));
    (material["type"], material["meshFile"]) = ("mesh".into(), "wall.obj".into());
    let scene = json!({
        "integrator": "direct",
        "globalData": {"ambientCoeff": 1, "diffuseCoeff": 1, "specularCoeff": 1},
        "cameraData": {"position": [0, 0, 100], "focus": [0, 0, 0], "up": [0, 1, 0], "heightAngle": 1},
        "groups": [
            {"lights": [{"type": "directional", "color": [1, 1, 1], "direction": [0, 0, -1]}]},
            {"rotate": [0, 0, 1, 10], "primitives": [material]},
        ],
    });
    scratch.write("wall.json", scene.to_string());
    let run =
        "run wall.json --size 64x64 --sampler grid --filter nearest,trilinear --boards filters";
    scratch
        .aalab(&format!("{run} --draft --no-analysis --out out"))
        .exits(0)
        .says("On wall, nearest gives");
    let results = scratch.json("out/results.json");
    [0, 1].map(|filter| {
        ["mean", "truth"].map(|field| results["kept_means"][filter][part][field].as_f64().unwrap())
    })
}

#[test]
fn a_mip_level_loses_slats_that_cover_less_than_the_cutoff() {
    let scratch = Scratch::new();
    let slats =
        image::RgbaImage::from_fn(8, 8, |x, _| [255, 255, 255, if x < 2 { 255 } else { 0 }].into());
    slats.save(scratch.path("slats.png")).unwrap();
    let material = json!({"alphaMap": {"file": "slats.png", "repeats": [431, 431]}});
    let [[point, truth], [mipped, _]] = kept(&scratch, material, "coverage");
    assert!((truth - 0.25).abs() < 0.005 && (point - 0.25).abs() < 0.02, "{point}, {truth}");
    assert_eq!(mipped, 0.0);
}

/// Seen along the light, GGX reflects D / 4 times the cosines, and a flat wall has D = 1 / (pi a^2).
#[test]
fn a_mip_level_flattens_ridges_that_turn_their_highlight_away() {
    let scratch = Scratch::new();
    let ridges =
        image::RgbImage::from_fn(256, 4, |x, _| [if x < 128 { 64 } else { 191 }, 128, 238].into());
    ridges.save(scratch.path("ridges.png")).unwrap();
    let map = json!({"file": "ridges.png", "repeats": [431, 431]});
    let material =
        json!({"baseColor": [1, 1, 1], "metallic": 1, "roughness": 0.5, "normalMap": map});
    let [[point, truth], [mipped, _]] = kept(&scratch, material, "highlight");
    // The ridges lean by 30 degrees. Masking is under 1% there, and the cosines leave 1 / cos.
    let (squared, cosine) = (0.25_f64.powi(2), 30_f64.to_radians().cos());
    let leaning = (squared / (cosine * cosine * (squared - 1.0) + 1.0)).powi(2) / cosine;
    assert!((point / mipped / leaning - 1.0).abs() < 0.06, "{point}, {mipped}, {leaning}");
    assert!((point / truth - 1.0).abs() < 0.1, "{point}, {truth}");
}
