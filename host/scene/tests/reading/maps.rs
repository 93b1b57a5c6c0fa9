//! The maps and alpha of a scene file's materials.

use aalab_scene::{Alpha, ColourSpace, Integrator, Principled, Scene, SceneError, Wrap};
use glam::{Vec2, Vec3};

use crate::{Folder, images, lines, scene_with_primitive};

fn load(folder: &Folder, keys: &str) -> Result<Scene, SceneError> {
    folder.write("leaf.png", images::png(1, 1, &[128, 0, 0, 51]));
    folder.write("mask.png", images::png(1, 1, &[102, 102, 102, 255]));
    folder.load(scene_with_primitive(&format!(r#""type": "cube", {keys}"#)))
}

#[test]
fn a_map_is_taken_as_it_is_under_direct_lighting() {
    let keys = r#""emissiveMap": "leaf.png", "metallicRoughnessMap": "leaf.png", "normalMap":
        {"file": "leaf.png", "repeats": [2, 3], "offset": [0.5, 0], "wrap": "mirror", "strength": 2}"#;
    let scene = load(&Folder::new(), keys).unwrap();
    let material = scene.materials[0];
    assert_eq!((scene.integrator, material.emissive), (Integrator::Direct, Vec3::ONE));
    assert_eq!(
        material.principled,
        Some(Principled { base_colour: Vec3::ONE, metallic: 1.0, roughness: 1.0 })
    );
    let normal = material.maps.normal.unwrap();
    assert_eq!(
        (normal.transform.transform_point2(Vec2::ONE), normal.strength),
        (Vec2::new(2.5, 3.0), 2.0)
    );
    let texture = &scene.textures[normal.texture];
    assert_eq!(
        (texture.wrap(), texture.image(ColourSpace::Linear).texels[0][0]),
        ([Wrap::Mirror; 2], 128.0 / 255.0)
    );
}

#[test]
fn alpha_comes_from_its_map_or_on_request_from_the_base_colours() {
    let mask = |cutoff| Alpha::Mask { factor: 1.0, cutoff };
    let cases = [
        (r#""baseColorMap": "leaf.png""#, Alpha::Opaque, None),
        (r#""baseColorMap": "leaf.png", "alphaMode": "mask""#, mask(0.5), Some(0.2)),
        (r#""baseColorMap": "mask.png", "alphaMode": "mask""#, Alpha::Opaque, None),
        (r#""alphaMap": "leaf.png", "alphaCutoff": 0.25"#, mask(0.25), Some(0.2)),
        (r#""alphaMap": "mask.png""#, mask(0.5), Some(0.4)),
        (r#""alpha": 0.5"#, Alpha::Blend { factor: 0.5 }, None),
        (
            r#""alphaMap": {"pattern": {"type": "dots", "colors": [[0.5, 0.5, 0.5], [0.5, 0.5, 0.5]]}}"#,
            mask(0.5),
            Some(0.5),
        ),
    ];
    for (keys, alpha, texel) in cases {
        let scene = load(&Folder::new(), keys).unwrap();
        let texture = scene.materials[0].maps.alpha.map(|map| &scene.textures[map.texture]);
        let found = texture.map(|texture| texture.image(ColourSpace::Linear).texels[0][0]);
        assert_eq!((scene.materials[0].alpha, found), (alpha, texel), "{keys}");
    }
}

#[test]
fn errors() {
    let folder = Folder::new();
    let keys = [
        r#""normalMap": "absent.png""#,
        r#""normalMap": 3"#,
        r#""normalMap": {}"#,
        r#""normalMap": {"file": "leaf.png", "repeat": [1, 1]}"#,
        r#""normalMap": {"pattern": {"type": "dots"}, "wrap": "clamp"}"#,
        r#""emissiveMap": {"file": "leaf.png", "strength": 2}"#,
        r#""baseColorMap": "leaf.png", "textureFile": "leaf.png""#,
        r#""alphaMode": "cutout""#,
        r#""unlit": 1"#,
    ];
    insta::assert_snapshot!(folder.shown(lines(keys.map(|keys| load(&folder, keys).unwrap_err()))));
}
