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

/// With nothing in the texture to filter, a wall that is half rough leaves no filter any error.
#[test]
fn facets_finer_than_a_pixel_are_not_charged_to_filters() {
    let scratch = Scratch::new();
    image::RgbImage::from_pixel(64, 64, [200; 3].into()).save(scratch.path("plain.png")).unwrap();
    let (side, mut obj) = (101, String::new());
    for index in 0..side * side {
        let [x, y] = [index % side, index / side].map(|step| f64::from(step) / 50.0 - 1.0);
        let height = if x > 0.0 { 0.004 * f64::from(index * index % 7) / 7.0 } else { 0.0 };
        obj += &format!("v {x} {y} {height}\nvt {x} {y}\n");
    }
    for a in (1..side * (side - 1)).filter(|index| index % side != 0) {
        let (b, c, d) = (a + 1, a + side + 1, a + side);
        obj += &format!("f {a}/{a} {b}/{b} {c}/{c} {d}/{d}\n");
    }
    scratch.write("wall.obj", obj);
    let wall =
        json!({"type": "mesh", "meshFile": "wall.obj", "textureFile": "plain.png", "blend": 1});
    let scene = json!({
        "integrator": "direct",
        "globalData": {"ambientCoeff": 1, "diffuseCoeff": 1, "specularCoeff": 1},
        "cameraData": {"position": [0, 0, 100], "focus": [0, 0, 0], "up": [0, 1, 0], "heightAngle": 1},
        "groups": [
            {"lights": [{"type": "directional", "color": [1, 1, 1], "direction": [1, 0, -1]}]},
            {"primitives": [wall]},
        ],
    });
    scratch.write("wall.json", scene.to_string());
    let run = "run wall.json --size 48x48 --sampler grid --filter nearest,ewa --boards filters";
    scratch.aalab(&format!("{run} --no-analysis --out out")).exits(0);
    let board = &scratch.json("out/results.json")["boards"][0];
    let error = board["entries"][0]["error"].as_f64().unwrap();
    assert!(board["id"] == "filters" && error < 0.008, "{error}");
}
