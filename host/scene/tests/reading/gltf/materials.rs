use aalab_scene::{Alpha, ColourSpace, LoadOptions, Map, Principled, Scene, UvSet, Wrap};
use glam::{Vec2, Vec3};
use serde_json::json;

use super::{File, assert_near};
use crate::Folder;

fn texels(scene: &Scene, map: Option<Map>) -> Vec<Vec3> {
    let image = scene.textures[map.unwrap().texture].image(ColourSpace::Linear);
    image.texels.iter().map(|texel| Vec3::from_slice(texel)).collect()
}

#[test]
fn the_default_material_is_a_rough_white_metal_with_one_side() {
    let material = File::square().load().materials[0];
    assert_eq!(
        material.principled,
        Some(Principled { base_colour: Vec3::ONE, metallic: 1.0, roughness: 1.0 })
    );
    assert!(!material.double_sided && material.alpha == Alpha::Opaque);
}

#[test]
fn each_map_has_its_colour_space_and_equal_ones_are_shared() {
    let used = json!({"index": 0});
    let scene = File::with_material(json!({
        "pbrMetallicRoughness": {"baseColorTexture": used, "metallicRoughnessTexture": used, "baseColorFactor": [1, 1, 1, 0.5]},
        "normalTexture": {"index": 0, "scale": 2}, "occlusionTexture": {"index": 0, "strength": 0.25},
        "emissiveTexture": used, "emissiveFactor": [1, 0.5, 0], "alphaMode": "MASK", "doubleSided": true,
        "extensions": {"KHR_materials_emissive_strength": {"emissiveStrength": 4}}
    }))
    .load();
    let (material, maps) = (scene.materials[0], scene.materials[0].maps);
    assert_eq!(scene.textures.len(), 3);
    for colour in [maps.base_colour, maps.emissive] {
        assert_near(texels(&scene, colour)[0], [0.215_860_5, 0.0, 1.0]);
    }
    for data in [maps.metallic_roughness, maps.normal, maps.occlusion] {
        assert_near(texels(&scene, data)[0], [128.0 / 255.0, 0.0, 1.0]);
    }
    assert_eq!(texels(&scene, maps.alpha), [Vec3::ONE, Vec3::splat(0.2)]);
    assert_eq!([maps.normal, maps.occlusion].map(|map| map.unwrap().strength), [2.0, 0.25]);
    assert_eq!(material.alpha, Alpha::Mask { factor: 0.5, cutoff: 0.5 });
    assert_eq!((material.emissive, material.double_sided), (Vec3::new(4.0, 2.0, 0.0), true));
}

#[test]
fn alpha_counts_only_where_it_can_let_a_ray_through() {
    let alpha = |material, vertex_alpha| {
        let mut file = File::with_material(material);
        let colours = file.floats(&[[1., 1., 1., vertex_alpha]; 4]);
        let material = file.attribute("COLOR_0", colours).load().materials[0];
        (material.alpha, material.maps.alpha.is_some())
    };
    let textured = json!({"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}});
    assert_eq!(alpha(textured, 0.5), (Alpha::Opaque, false));
    assert_eq!(alpha(json!({"alphaMode": "BLEND"}), 1.0), (Alpha::Opaque, false));
    assert_eq!(alpha(json!({"alphaMode": "BLEND"}), 0.5), (Alpha::Blend { factor: 1.0 }, false));
    let unseen = json!({"alphaMode": "MASK", "alphaCutoff": 1.5});
    assert_eq!(alpha(unseen, 1.0), (Alpha::Mask { factor: 1.0, cutoff: 1.5 }, false));
}

#[test]
fn a_texture_transform_scales_then_turns_then_moves() {
    let transform =
        json!({"scale": [2, 3], "rotation": std::f64::consts::FRAC_PI_2, "offset": [0.5, 0.25]});
    let used = json!({"index": 0, "extensions": {"KHR_texture_transform": transform}});
    let material = json!({"pbrMetallicRoughness": {"baseColorTexture": used}, "normalTexture": used, "occlusionTexture": used});
    let maps = File::with_material(material).load().materials[0].maps;
    for map in [maps.base_colour, maps.normal, maps.occlusion] {
        // With v downwards, (1, 1) goes to (2, 3), (3, -2) and (3.5, -1.75).
        let moved = map.unwrap().transform.transform_point2(Vec2::new(1.0, 0.0));
        assert!(moved.abs_diff_eq(Vec2::new(3.5, 2.75), 1e-5), "{moved}");
    }
}

#[test]
fn maps_keep_their_uv_sets_and_wraps() {
    let mut file = File::with_material(json!({
        "pbrMetallicRoughness": {"baseColorTexture": {"index": 0, "texCoord": 2}},
        "emissiveTexture": {"index": 1}, "emissiveFactor": [1, 1, 1]
    }));
    let uvs = file.floats(&[[0.25, 0.25]; 4]);
    file.push("samplers", json!({"wrapS": 33071, "wrapT": 33648}));
    file.push("textures", json!({"source": 0, "sampler": 0}));
    let scene = file.attribute("TEXCOORD_2", uvs).load();
    let [base, emissive] =
        [scene.materials[0].maps.base_colour, scene.materials[0].maps.emissive].map(Option::unwrap);
    assert_eq!((base.uv_set, emissive.uv_set), (UvSet::First, UvSet::Second));
    assert_eq!(
        (scene.meshes[0].uvs[2], scene.meshes[0].second_uvs[2]),
        (Vec2::new(0.25, 0.75), Vec2::Y)
    );
    assert_eq!(
        [base, emissive].map(|map| scene.textures[map.texture].wrap()),
        [[Wrap::Repeat; 2], [Wrap::Clamp, Wrap::Mirror]]
    );
}

#[test]
fn images_that_cannot_show_are_not_read() {
    let mut file = File::with_material(
        json!({"normalTexture": {"index": 0}, "extensions": {"KHR_materials_unlit": {}}}),
    );
    file.json["images"] = json!([{"uri": "absent.png"}]);
    assert!(file.load().materials[0].unlit);
    file.set("/materials/0", "extensions", json!({}));
    let (folder, options) =
        (Folder::new(), LoadOptions { textures: false, ..LoadOptions::default() });
    assert!(file.try_load(&folder).is_err());
    assert!(
        Scene::load(&folder.write("model.glb", file.glb()), &options).unwrap().textures.is_empty()
    );
}
