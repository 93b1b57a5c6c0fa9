//! Seeded fuzzing: a damaged file gives a sound model or an error, never a panic.
//!
//! `AALAB_FUZZ_ROUNDS=1000000 cargo test --release -p aalab-scene mutations` runs for longer.

use aalab_scene::{Config, Image, LoadOptions, Scene};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use crate::{Folder, configs, images, meshes, scenes};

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
