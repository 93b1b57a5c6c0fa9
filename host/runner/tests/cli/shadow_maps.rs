//! `--shadows map`, in a picture and in a run.

use serde_json::{Value, json};

use crate::support::Scratch;

fn write_scene(scratch: &Scratch, lamps: usize) {
    let lamp = json!({"lights": [{"type": "directional", "color": [1, 1, 1], "direction": [-1, -0.6, -1]}]});
    let solid = |kind: &str, place: [f64; 3], size: [f64; 3]| json!({"translate": place, "scale": size, "primitives": [{"type": kind, "diffuse": [1, 1, 1]}]});
    let mut groups = vec![
        solid("cube", [0.0, 0.0, -0.5], [9.0, 9.0, 1.0]),
        solid("sphere", [0.3, 0.2, 0.4], [0.8; 3]),
    ];
    groups.extend(vec![lamp; lamps]);
    let scene = json!({
        "globalData": {"ambientCoeff": 1, "diffuseCoeff": 1, "specularCoeff": 1},
        "cameraData": {"position": [0, 0, 5], "focus": [0, 0, 0], "up": [0, 1, 0], "heightAngle": 25},
        "groups": groups,
    });
    scratch.write("ball.json", scene.to_string());
}

const RUN: &str = "run ball.json --size 48x48 --sampler grid,stratified --filter nearest --spp 4 --draft --no-analysis";

#[test]
fn a_run_scores_maps_against_the_references_of_rays() {
    let scratch = Scratch::new();
    write_scene(&scratch, 1);
    scratch.aalab(&format!("{RUN} --out rays")).exits(0);
    let maps = format!("{RUN} --shadows map --shadow-resolution 64 --shadow-bias 0");
    scratch
        .aalab(&format!("{maps} --out maps"))
        .exits(0)
        .says("On ball at 4 spp, shadow maps of 64 texels");
    let [rays, mapped] = ["rays", "maps"].map(|out| scratch.json(&format!("{out}/results.json")));
    assert_eq!(rays["scenes"], mapped["scenes"]);
    assert!(rays.get("shadow_maps").is_none());
    let number = |value: &Value| value.as_f64().unwrap();
    assert!(number(&mapped["cells"][0]["rmse"]) > 3.0 * number(&rays["cells"][0]["rmse"]));

    let comparison = &mapped["shadow_maps"][0];
    let sides = comparison["maps"].as_array().unwrap().iter().map(|map| &map["resolution"]);
    assert_eq!(Vec::from_iter(sides), [16, 32, 64]);
    assert_eq!(
        (&comparison["rays"]["error"], &comparison["none"]["too_dark"]),
        (&json!(0.0), &json!(0.0))
    );
    // With no bias, the error is acne.
    let own = &comparison["maps"][2];
    assert!(number(&own["too_dark"]) > 3.0 * number(&own["too_light"]), "{own}");

    for shard in 1..=2 {
        scratch.aalab(&format!("{maps} --shard {shard}/2 --out part{shard}")).exits(0);
    }
    scratch.aalab("merge part1 part2 --out merged").exits(0);
    assert_eq!(scratch.json("merged/results.json")["shadow_maps"], mapped["shadow_maps"]);
    assert!(scratch.path(format!("merged/{}", own["image"].as_str().unwrap())).is_file());
}

#[test]
fn maps_that_cannot_be_made_are_explained() {
    let scratch = Scratch::new();
    let render = "render ball.json --size 8x8 --out ball.png";
    write_scene(&scratch, 0);
    scratch.aalab(&format!("{render} --shadows map")).exits(0).says("ball.json gets no shadow map");
    write_scene(&scratch, 256);
    scratch
        .aalab(&format!("{render} --shadows map"))
        .exits(2)
        .says("--shadow-resolution 512 or less");
    scratch.aalab(&format!("{render} --shadow-bias 2")).exits(2).says("--shadows map");
    scratch
        .aalab(&format!("{render} --shadows rays --shadow-bias 2"))
        .exits(2)
        .says("--shadows map");
    scratch
        .aalab(&format!("{render} --shadows map --shadow-jitter -1"))
        .exits(2)
        .says("from 0 to 8");
}
