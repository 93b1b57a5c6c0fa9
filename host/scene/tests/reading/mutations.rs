//! Seeded fuzzing: a damaged file gives a sound model or an error, never a panic.
//!
//! `AALAB_FUZZ_ROUNDS=1000000 cargo test --release -p aalab-scene mutations` runs for longer.

use std::path::Path;

use aalab_scene::{Config, Image, LoadOptions, Scene};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};

use crate::{Folder, configs, gltf, images, meshes, mtl, scenes};

const NUMBERS: &[&str] = &[
    "0",
    "-1",
    "1e12",
    "-1e12",
    "1e39",
    "1e-45",
    "1e-320",
    "4294967296",
    "\"inf\"",
    "null",
    "[]",
    "{}",
];
const MARKS: &[&str] =
    &["\"", "\\", "\n", "/", "[", "]", "{", "}", ",", "=", ";", "#", " ", "é", "“", "\u{feff}"];

/// Variants of `original`, each with a few edits. `share` divides the number of rounds.
fn mutants(original: &[u8], share: usize) -> impl Iterator<Item = Vec<u8>> {
    let rounds = std::env::var("AALAB_FUZZ_ROUNDS").map_or(10_000, |text| text.parse().unwrap());
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1230);
    (0..rounds / share).map(move |_| {
        let mut bytes = original.to_vec();
        for _ in 0..random.random_range(1..4) {
            let start = random.random_range(0..bytes.len());
            let end = (start + random.random_range(0..24)).min(bytes.len() - 1);
            let is_numeral = |byte: &u8| byte.is_ascii_digit() || *byte == b'.';
            let (range, replacement) = match random.random_range(0..8) {
                0 => (start..end, Vec::new()),
                1 => (start..start, bytes[start..end].to_vec()),
                2 => (start..start, MARKS[random.random_range(0..MARKS.len())].into()),
                3 | 4 => (start..start + 1, vec![random.random()]),
                _ => {
                    let first = start + bytes[start..].iter().position(is_numeral).unwrap_or(0);
                    let length = bytes[first..].iter().take_while(|byte| is_numeral(byte)).count();
                    (first..first + length, NUMBERS[random.random_range(0..NUMBERS.len())].into())
                }
            };
            bytes.splice(range, replacement);
        }
        bytes
    })
}

#[test]
fn scenes() {
    let mut accepted = 0;
    for (round, bytes) in mutants(scenes::FULL.as_bytes(), 1).enumerate() {
        let text = String::from_utf8_lossy(&bytes);
        let options =
            LoadOptions { textures: true, ignore_unknown: round % 2 == 0, course_meshes: false };
        match Scene::parse(&text, "scene.json".as_ref(), &options) {
            Ok(scene) => {
                let baked: Vec<_> =
                    scene.textures.iter().map(|texture| texture.pattern()).collect();
                let numbers = format!(
                    "{:?}",
                    (
                        scene.camera,
                        scene.root,
                        scene.templates,
                        scene.materials,
                        scene.sky,
                        scene.fog,
                        baked
                    )
                );
                assert!(!numbers.contains("NaN") && !numbers.contains("inf"), "{text}");
                accepted += 1;
            }
            Err(error) => assert!(error.place.is_some(), "{error}"),
        }
    }
    assert!(accepted > 100, "only {accepted} variants got past the syntax");
}

#[test]
fn configs() {
    for bytes in mutants(configs::CLEAN.as_bytes(), 1) {
        if let Ok(config) = Config::parse(&String::from_utf8_lossy(&bytes), "render.ini".as_ref()) {
            assert!(config.spp() >= 1 && config.filter().len() < bytes.len());
            assert!(config.size.is_none_or(|(width, height)| width * height > 0));
        }
    }
}

#[test]
fn meshes() {
    let folder = Folder::new();
    let original = format!("{}v 1 1 1\nf 1 2 5 3 4 5 -1\n", meshes::SQUARE);
    for mesh in
        mutants(original.as_bytes(), 10).filter_map(|bytes| meshes::load(&folder, bytes).ok())
    {
        assert!(mesh.positions.iter().all(|position| position.is_finite()));
        assert!(
            mesh.triangles.as_flattened().iter().all(|&at| (at as usize) < mesh.positions.len())
        );
        assert!(mesh.uvs.is_empty() || mesh.uvs.len() == mesh.positions.len());
    }
}

/// Checks what the renderer takes on trust.
fn assert_sound(scene: &Scene) {
    let numbers = format!("{:?}", (scene.camera, &scene.root, &scene.materials, &scene.meshes));
    assert!(!numbers.contains("NaN") && !numbers.contains("inf"), "{numbers}");
    for mesh in &scene.meshes {
        let count = mesh.positions.len();
        assert!(mesh.triangles.as_flattened().iter().all(|&at| (at as usize) < count));
        let lengths = [
            mesh.uvs.len(),
            mesh.second_uvs.len(),
            mesh.normals.len(),
            mesh.tangents.len(),
            mesh.colours.len(),
        ];
        assert!(lengths.iter().all(|length| [0, count].contains(length)));
        assert!(mesh.normals.iter().all(|normal| normal.is_normalized()));
        assert!(
            mesh.tangents
                .iter()
                .all(|tangent| tangent.truncate().is_normalized() && tangent.w.abs() == 1.0)
        );
    }
    let mut maps = scene.materials.iter().flat_map(|material| material.maps.slots()).flatten();
    assert!(maps.all(|map| map.texture < scene.textures.len()));
}

/// Loads `model` after each change to the file `name`, and returns how many were accepted.
fn sound_mutants(
    folder: &Folder,
    model: &Path,
    name: &str,
    original: &[u8],
    share: usize,
) -> usize {
    let load = |bytes| {
        folder.write(name, bytes);
        Scene::load(model, &LoadOptions::default()).ok()
    };
    let accepted = mutants(original, share).filter_map(load).inspect(assert_sound).count();
    folder.write(name, original);
    accepted
}

#[test]
fn gltf_files() {
    let (folder, file) = (Folder::new(), gltf::everything());
    let text = file.with_buffer_at("model.bin").to_string();
    let (model, binary) =
        (folder.write("model.gltf", &text), folder.write("model.glb", file.glb()));
    folder.write("model.bin", &file.bytes);
    assert_sound(&Scene::load(&model, &LoadOptions::default()).unwrap());
    assert!(sound_mutants(&folder, &model, "model.gltf", text.as_bytes(), 4) > 50);
    assert!(sound_mutants(&folder, &model, "model.bin", &file.bytes, 20) > 10);
    sound_mutants(&folder, &binary, "model.glb", &file.glb(), 20);
}

/// Changes one value at a time, so that every variant gets past the syntax.
#[test]
fn gltf_values() {
    fn pointers(value: &Value, at: String, all: &mut Vec<String>) {
        match value {
            Value::Object(entries) => {
                entries.iter().for_each(|(key, value)| pointers(value, format!("{at}/{key}"), all))
            }
            Value::Array(items) => items
                .iter()
                .enumerate()
                .for_each(|(index, value)| pointers(value, format!("{at}/{index}"), all)),
            _ => {}
        }
        all.push(at);
    }
    let (folder, file, mut all) = (Folder::new(), gltf::everything(), Vec::new());
    let original = file.with_buffer_at("model.bin");
    folder.write("model.bin", &file.bytes);
    pointers(&original, String::new(), &mut all);
    let values = [
        json!(0),
        json!(1),
        json!(2),
        json!(-1),
        json!(99),
        json!(1e39),
        json!(u64::MAX),
        json!(null),
        json!([]),
    ];
    for (pointer, value) in
        all.iter().flat_map(|pointer| values.iter().map(move |value| (pointer, value)))
    {
        let mut changed = original.clone();
        *changed.pointer_mut(pointer).unwrap() = value.clone();
        match Scene::load(&folder.write("model.gltf", changed.to_string()), &LoadOptions::default())
        {
            Ok(scene) => assert_sound(&scene),
            Err(error) => assert!(error.place.is_some(), "{pointer}: {error}"),
        }
    }
}

#[test]
fn objs_with_materials() {
    let folder = Folder::new();
    let model = mtl::write_all(&folder);
    let rounds = sound_mutants(&folder, &model, "model.mtl", mtl::LIBRARY.as_bytes(), 20);
    assert_eq!(rounds, mutants(mtl::LIBRARY.as_bytes(), 20).count(), "an MTL is never an error");
    assert!(sound_mutants(&folder, &model, "model.obj", mtl::MODEL.as_bytes(), 20) > 50);
}

#[test]
fn images() {
    let folder = Folder::new();
    for format in images::FORMATS {
        for bytes in mutants(&images::ramp_as(format), 50) {
            if let Ok(image) = Image::load(&folder.write("image.tga", bytes)) {
                assert_eq!(image.texels.len(), image.width as usize * image.height as usize);
                assert!(image.texels.as_flattened().iter().all(|value| value.is_finite()));
            }
        }
    }
}
