//! A model with no other file is a scene.

use crate::fixtures::rendered;
use crate::support::Scratch;

/// An unlit red triangle over the upper right quarter of its orthographic view, and beyond.
const MODEL: &str = r#"{
"asset": {"version": "2.0"}, "extensionsUsed": ["KHR_materials_unlit", "KHR_materials_sheen"],
"nodes": [{"mesh": 0, "scale": [9, 9, 9]}, {"camera": 0, "translation": [0, 0, 1]}],
"cameras": [{"type": "orthographic", "orthographic": {"xmag": 1, "ymag": 1, "znear": 0, "zfar": 2}}],
"meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 0}]}],
"materials": [{"pbrMetallicRoughness": {"baseColorFactor": [1, 0, 0, 1]}, "extensions": {"KHR_materials_unlit": {}}}],
"accessors": [{"bufferView": 0, "componentType": 5121, "type": "VEC3", "count": 3}],
"bufferViews": [{"buffer": 0, "byteLength": 9}],
"buffers": [{"byteLength": 9, "uri": "data:;base64,AAAAAQAAAAEA"}]
}"#;

#[test]
fn a_gltf_file_is_seen_through_its_own_camera() {
    let scratch = Scratch::new();
    scratch.write("sail.gltf", MODEL);
    for integrator in ["direct", "path"] {
        let picture =
            rendered(&scratch, &format!("sail.gltf --size 8x8 --integrator {integrator}"));
        for (x, y, pixel) in picture.enumerate_pixels() {
            assert_eq!(pixel.0 == [255, 0, 0], x >= 4 && y < 4, "{integrator} at {x}, {y}");
        }
    }
    scratch
        .aalab("sail.gltf --size 8x8")
        .exits(0)
        .says("leaving out the extension KHR_materials_sheen");
}

#[test]
fn a_folder_gives_its_models_unless_it_has_scene_files() {
    let scratch = Scratch::new();
    let scenes = || {
        let flags =
            "--size 16x16 --sampler grid --filter nearest --spp 1 --no-analysis --out report";
        scratch.aalab(&format!("run models {flags}")).exits(0);
        scratch.json("report/results.json")["scenes"]
            .as_array()
            .unwrap()
            .iter()
            .map(|scene| scene["name"].clone())
            .collect::<Vec<_>>()
    };
    scratch.write("models/sail.gltf", MODEL);
    assert_eq!(scenes(), ["sail"]);
    let scene = r#"{"groups": [{"primitives": [{"type": "mesh", "meshFile": "sail.gltf"}]}]}"#;
    scratch.write("models/boat.json", scene);
    assert_eq!(scenes(), ["boat"]);
}
