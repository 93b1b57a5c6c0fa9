//! A message guesses at a cause only where the guess is likely.

use aalab_scene::{LoadOptions, Scene, nearest_name};

use crate::{Folder, parse, scene_with, scene_with_group, scene_with_primitive};

#[test]
fn only_a_near_name_is_offered() {
    let known = ["ambientCoeff", "position", "rotate", "emissive", "baseColor", "up", "fog", "box"];
    for (typed, meant) in [
        ("ambient_coef", "ambientCoeff"),
        ("pos", "position"),
        ("rotation", "rotate"),
        ("emission", "emissive"),
        ("color", "baseColor"),
        ("UP", "up"),
        ("bxo", "box"),
    ] {
        assert_eq!(nearest_name(typed, known), Some(meant));
    }
    for typed in ["gravity", "velocity", "radius", "x", "id", "", "?"] {
        assert_eq!(nearest_name(typed, known), None, "{typed}");
    }
}

#[test]
fn with_no_near_name_the_choices_are_listed() {
    let key = parse(&scene_with_group(r#""gravity": 9.8"#)).unwrap_err().cause;
    assert!(key.contains("the keys here are name, translate") && !key.contains("nearest"), "{key}");
    let word = parse(&scene_with_primitive(r#""type": "torus""#)).unwrap_err().cause;
    assert!(word.contains("cube, sphere") && !word.contains("nearest"), "{word}");
}

#[test]
fn only_what_looks_like_utf_16_is_called_that() {
    let folder = Folder::new();
    let unmarked: Vec<_> = scene_with("").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert!(folder.load(unmarked).unwrap_err().cause.contains("UTF-16"));
    assert_eq!(folder.load(b"PK\x03\x04\0\0").unwrap_err().cause, "this is not a text file");
}

#[test]
fn a_merge_conflict_is_named() {
    let text = scene_with("<<<<<<< HEAD\n\"depth\": 1\n=======\n\"depth\": 2\n>>>>>>> main");
    let error = Folder::new().load(text).unwrap_err();
    assert!(error.cause.contains("merge conflict"));
    assert_eq!(error.place.unwrap().line, 4);
}

#[test]
fn leaving_out_the_last_light_is_noticed() {
    let says_dark = |lights: &str| {
        let group = format!(
            r#""lights": [{{"type": "area"}}{lights}], "primitives": [{{"type": "cube"}}]"#
        );
        let options = LoadOptions { ignore_unknown: true, ..LoadOptions::default() };
        let scene = Scene::parse(&scene_with_group(&group), "a.json".as_ref(), &options).unwrap();
        scene.notices.iter().any(|notice| notice.text.contains("no light is left"))
    };
    assert!(says_dark(""));
    assert!(!says_dark(
        r#", {"type": "directional", "color": [1, 1, 1], "direction": [0, -1, 0]}"#
    ));
}
