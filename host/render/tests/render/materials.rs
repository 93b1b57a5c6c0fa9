//! glTF's materials, lights and vertex attributes, against the specification's formulas.

use std::f64::consts::{LN_2, PI};

use aalab_render::*;
use aalab_scene::{Falloff, Group, Integrator, Light, LightKind, Sky, linear_from_srgb};
use glam::{DAffine3, DVec3, Vec3};
use serde_json::{Value, json};

use crate::models::*;
use crate::support::*;

/// Appendix B of glTF 2.0, times the cosine and pi: the diffuse and the specular term of one channel.
pub fn reflected(colour: f64, metallic: f64, roughness: f64, [n, v, l]: [DVec3; 3]) -> [f64; 2] {
    let (h, a2) = ((v + l).normalize(), roughness.powi(4));
    let (nl, nv) = (n.dot(l), n.dot(v));
    let facets = a2 / (PI * (n.dot(h).powi(2) * (a2 - 1.0) + 1.0).powi(2));
    let root = |cosine: f64| (a2 + (1.0 - a2) * cosine * cosine).sqrt();
    let specular = facets * 0.5 / (nv * root(nl) + nl * root(nv));
    let fresnel = |f0: f64| f0 + (1.0 - f0) * (1.0 - v.dot(h)).powi(5);
    let diffuse = (1.0 - metallic) * (1.0 - fresnel(0.04)) * colour / PI;
    let specular = specular * ((1.0 - metallic) * fresnel(0.04) + metallic * fresnel(colour));
    [diffuse, specular].map(|term| term * PI * nl.max(0.0))
}

pub fn pbr(colour: f64, metallic: f64, roughness: f64) -> Value {
    json!({"pbrMetallicRoughness": {
        "baseColorFactor": [colour, colour, colour, 1], "metallicFactor": metallic, "roughnessFactor": roughness,
    }})
}

fn one_card(node: Value, material: Value) -> Model {
    let mut model = Model::new();
    model.card(node, material);
    model
}

fn turned_about_y(angle: f64) -> Value {
    json!({"rotation": [0, (angle / 2.0).sin(), 0, (angle / 2.0).cos()]})
}

#[track_caller]
fn assert_vector(got: [f32; 3], want: DVec3) {
    assert!(Vec3::from(got).as_dvec3().abs_diff_eq(want, 1e-4), "{got:?} is not {want}");
}

#[test]
fn both_linear_integrators_follow_the_brdf_of_the_specification() {
    for (metallic, roughness) in [(0.0, 0.2), (0.0, 1.0), (0.4, 0.5), (1.0, 0.3)] {
        for (angle, light) in
            [(0.0, [0.1, 0.0, 1.0]), (0.6, [1.0, 0.2, 0.4]), (1.3, [0.6, 0.1, -1.0])]
        {
            let (n, l) =
                (DVec3::new(f64::sin(angle), 0.0, f64::cos(angle)), DVec3::from(light).normalize());
            let [diffuse, specular] = reflected(0.7, metallic, roughness, [n, DVec3::Z, l]);
            let mut setup =
                one_card(turned_about_y(angle), pbr(0.7, metallic, roughness)).lit(&[sun(l)], 1);
            for integrator in [Integrator::Direct, Integrator::Path] {
                setup.settings.integrator = integrator;
                assert_near(setup.centres()[0][0], diffuse + specular, 1e-3 * (diffuse + specular));
            }
            assert_near(setup.pass(Pass::Highlights)[0][0], specular, 1e-3 * specular);
        }
    }
}

#[test]
fn each_map_is_read_in_its_own_colour_space_and_channel() {
    let mut model = Model::new();
    let mut material = pbr(0.8, 0.9, 0.7);
    material["pbrMetallicRoughness"]["baseColorTexture"] = model.texture(&[[128; 4]]);
    material["pbrMetallicRoughness"]["metallicRoughnessTexture"] =
        model.texture(&[[9, 153, 51, 255]]);
    material["emissiveTexture"] = model.texture(&[[64; 4]]);
    material["emissiveFactor"] = json!([0.5, 0.5, 0.5]);
    model.card_with(json!({}), material, &[("COLOR_0", &[0.5; 12])]);
    let l = DVec3::new(0.3, 0.2, 1.0).normalize();
    let decoded = |byte: f32| f64::from(linear_from_srgb(byte / 255.0));
    let colour = 0.8 * decoded(128.0) * 0.5;
    let [diffuse, specular] = reflected(colour, 0.9 * 0.2, 0.7 * 0.6, [DVec3::Z, DVec3::Z, l]);
    let mut setup = model.lit(&[sun(l)], 1);
    for integrator in [Integrator::Direct, Integrator::Path] {
        setup.settings.integrator = integrator;
        assert_near(setup.centres()[0][0], diffuse + specular + 0.5 * decoded(64.0), 1e-4);
    }
    assert_near(setup.pass(Pass::BaseColour)[0][0], colour, 1e-5);
}

#[test]
fn a_map_has_its_own_wrap_uv_set_and_transform() {
    // u runs from -1 to 2 in the second set, and the picture's pixels are the texels.
    let second = [-0.5, 1.0, 1.0, 1.0, 1.0, 0.0, -0.5, 0.0];
    for (wrap, want) in
        [(10497, [0, 1, 0, 1, 0, 1]), (33071, [0, 0, 0, 1, 1, 1]), (33648, [1, 0, 0, 1, 1, 0])]
    {
        let mut model = Model::new();
        let mut map = model.wrapped_texture(&[[0, 0, 0, 255], [255; 4]], wrap);
        map["texCoord"] = json!(1);
        map["extensions"] = json!({"KHR_texture_transform": {"scale": [2, 1]}});
        let material = json!({"pbrMetallicRoughness": {"baseColorTexture": map}});
        model.card_with(json!({}), material, &[("TEXCOORD_1", &second)]);
        for (got, want) in model.lit(&[], 6).pass(Pass::BaseColour).iter().zip(want) {
            assert_near(got[0], want.into(), 1e-4);
        }
    }
}

#[test]
fn a_clamped_map_on_a_vast_floor_keeps_its_whole_repeats() {
    let mut model = Model::new();
    let mut map = model.wrapped_texture(&[[0, 0, 0, 255], [255; 4]], 33071);
    map["extensions"] = json!({"KHR_texture_transform": {"scale": [4.2, 1]}});
    model.card(
        json!({"scale": [1e5, 1e5, 1]}),
        json!({"pbrMetallicRoughness": {"baseColorTexture": map}}),
    );
    assert_near(model.lit(&[], 1).pass(Pass::BaseColour)[0][0], 1.0, 1e-6);
}

#[test]
fn a_normal_map_turns_with_its_surface() {
    let [x, y, z] = [191.0, 166.0, 230.0].map(|byte: f64| byte / 127.5 - 1.0);
    let normals = [0.0, 0.0, 1.0].repeat(4);
    let tangents = [1.0, 0.0, 0.0, 1.0].repeat(4);
    let attributes = [("NORMAL", &normals[..]), ("TANGENT", &tangents[..])];
    let cases = [
        (json!({}), [1.0, 1.0]),
        (json!({"scale": [-2, 1, 3]}), [-1.0, 1.0]),
        // From behind, the front's normal is reversed whole.
        (turned_about_y(PI), [1.0, -1.0]),
        (json!({"rotation": [0, 0, 1, 0]}), [-1.0, -1.0]),
    ];
    // Tangents are given, made from the normals and uvs, or taken from a flat triangle's uvs.
    for count in [2, 1, 0] {
        for (node, [right, up]) in &cases {
            let mut model = Model::new();
            let mut map = model.texture(&[[191, 166, 230, 255]]);
            map["scale"] = json!(0.5);
            let material = json!({"normalTexture": map, "doubleSided": true});
            model.card_with(node.clone(), material, &attributes[..count]);
            let want = DVec3::new(0.5 * x * right, 0.5 * y * up, z).normalize();
            assert_vector(model.lit(&[], 1).pass(Pass::Normal)[0], want);
        }
    }
}

#[test]
fn vertex_normals_are_interpolated_and_follow_a_stretch() {
    let normals = [-0.6, 0.0, 0.8, 0.6, 0.0, 0.8, 0.6, 0.0, 0.8, -0.6, 0.0, 0.8];
    let mut model = Model::new();
    model.card_with(json!({"scale": [2, 1, 1]}), json!({}), &[("NORMAL", &normals)]);
    // The second pixel's centre is a quarter of the way from the card's middle to its edge.
    assert_vector(
        model.lit(&[], 2).pass(Pass::Normal)[1],
        DVec3::new(0.15 / 2.0, 0.0, 0.8).normalize(),
    );
}

#[test]
fn footprints_in_a_mirror_follow_its_interpolated_normals() {
    let obj = "v -2 -2 0\nv 2 -2 0\nv 0 2 0\nvn -0.3 -0.2 1\nvn 0.3 -0.1 1\nvn 0 0.3 1\nf 1//1 2//2 3//3\n";
    let mirror = json!({"primitives": [{"type": "mesh", "meshFile": "m.obj", "reflective": [1, 1, 1], "diffuse": [0, 0, 0]}]});
    let behind = wall(9.0, json!({"textureFile": "texture.png", "blend": 1}));
    for make in [scene, path_scene] {
        let setup = Setup::with_assets(&make(json!([mirror, behind])), [64, 64], &[("m.obj", obj)]);
        let lookup = |position| setup.explain([30, 36], position).hits[1].lookup.clone().unwrap();
        let (own, left, right) = (lookup([0.5; 2]), lookup([0.0, 0.5]), lookup([0.999, 0.5]));
        // A flat mirror would give 14 / 5 / 32 / 400.
        assert!(own.duv_dx[0].abs() > 3e-4);
        assert_near(own.duv_dx[0], (right.uv[0] - left.uv[0]).into(), 3e-6);
    }
}

#[test]
fn only_a_double_sided_card_is_seen_from_behind_and_unlit_needs_no_light() {
    for (is_double, want) in [(false, 0.0), (true, 0.25)] {
        let mut material = pbr(0.25, 0.0, 1.0);
        material["doubleSided"] = json!(is_double);
        material["extensions"] = json!({"KHR_materials_unlit": {}});
        let mut setup = one_card(turned_about_y(PI), material).lit(&[sun(DVec3::Z)], 1);
        for integrator in INTEGRATORS {
            setup.settings.integrator = integrator;
            assert_near(setup.centres()[0][0], want, 1e-6);
        }
    }
}

#[test]
fn punctual_lights_fall_off_as_their_extension_says() {
    let place = DVec3::new(0.3, 0.0, 0.4);
    let (angle, penumbra, attenuation) = (0.8_f32, 0.3, Vec3::X);
    let spot = LightKind::Spot { direction: -DVec3::Z, attenuation, angle, penumbra };
    let ramp = (0.8 - 0.8_f64.cos()) / (0.5_f64.cos() - 0.8_f64.cos());
    let point = LightKind::Point { attenuation };
    for (kind, range, want) in
        [(point, None, 4.0), (point, Some(1.0), 3.75), (spot, None, 4.0 * ramp * ramp)]
    {
        let light = Light { colour: Vec3::ONE, kind, falloff: Falloff::InverseSquare { range } };
        let lamp = Group {
            transform: DAffine3::from_translation(place),
            lights: vec![light],
            ..Group::default()
        };
        let setup = one_card(json!({}), pbr(0.5, 0.0, 0.6))
            .lit(&[], 1)
            .changed(|scene| scene.root.children.push(aalab_scene::Child::Group(lamp)));
        let terms = reflected(0.5, 0.0, 0.6, [DVec3::Z, DVec3::Z, place.normalize()]);
        assert_near(setup.centres()[0][0], want * (terms[0] + terms[1]), 1e-3);
    }
}

#[test]
fn ambient_light_is_the_skys_integral() {
    let sky =
        json!({"zenith": [0.9, 0.9, 0.9], "horizon": [0.5, 0.5, 0.5], "ground": [0.3, 0.3, 0.3]});
    let mut description =
        scene(json!([{"scale": [2, 2, 2], "primitives": [shape("sphere", json!({}))]}]));
    description["globalData"]["sky"] = sky;
    description["integrator"] = json!("direct");
    let mut setup = Setup::new(&description, [3, 3]);
    let (colours, normals) = (setup.centres(), setup.pass(Pass::Normal));
    for pixel in [1, 4, 7] {
        let normal = Vec3::from(normals[pixel]).as_dvec3();
        let direction = |index: i32| {
            let (y, turn) =
                ((f64::from(index) + 0.5) / 2e4 - 1.0, f64::from(index) * 2.399_963_229_7);
            DVec3::new(turn.cos(), 0.0, turn.sin()) * (1.0 - y * y).sqrt() + y * DVec3::Y
        };
        let light = |way: DVec3| {
            (0.5 + way.y * if way.y > 0.0 { 0.4 } else { 0.2 }) * way.dot(normal).max(0.0)
        };
        assert_near(
            colours[pixel][0],
            (0..40_000).map(direction).map(light).sum::<f64>() / 1e4,
            1e-3,
        );
    }
}

#[test]
fn under_a_white_sky_a_surface_shows_its_albedo_less_its_occlusion() {
    let white = Sky { zenith: Vec3::ONE, horizon: Vec3::ONE, ground: Vec3::ONE };
    // At a roughness of 1, a white metal's integral is that of mu / (1 + mu).
    for (metallic, roughness, albedo) in [(0.0, 0.5, 1.0), (1.0, 0.0, 1.0), (1.0, 1.0, 1.0 - LN_2)]
    {
        for is_packed in [false, true] {
            let (mut model, mut material) = (Model::new(), pbr(1.0, metallic, roughness));
            let mut map = model.texture(&[[51, 255, 255, 255]]);
            if is_packed {
                material["pbrMetallicRoughness"]["metallicRoughnessTexture"] = map.clone();
            }
            map["strength"] = json!(0.5);
            material["occlusionTexture"] = map;
            model.card(json!({}), material);
            let setup = model.lit(&[], 1).changed(|scene| scene.sky = Some(white));
            assert_near(setup.centres()[0][0], 0.6 * albedo, 3e-3);
        }
    }
}

#[test]
fn a_mapped_emitter_lights_by_its_texels_and_from_its_front() {
    // The lamp hangs 1 above the floor's centre, and faces down. Its back does not hide the floor.
    let lit_by = |texels: &[[u8; 4]], node: Value| {
        let mut model = Model::new();
        model.card(json!({}), pbr(1.0, 0.0, 1.0));
        let mut lamp = pbr(0.0, 0.0, 1.0);
        (lamp["emissiveTexture"], lamp["emissiveFactor"]) =
            (model.wrapped_texture(texels, 33071), json!([1, 1, 1]));
        model.card(node, lamp);
        let mut setup = model.lit(&[], 1).changed(|scene| {
            scene.materials.iter_mut().for_each(|material| material.principled = None);
            (scene.camera.position.z, scene.camera.orthographic_height) = (0.5, Some(1e-3));
        });
        setup.settings.integrator = Integrator::Path;
        setup.converged(4096)[0][0]
    };
    let form_factor = 4.0 / PI / 2.0_f64.sqrt() * 0.5_f64.sqrt().atan();
    let down = json!({"translation": [0, 0, 1], "rotation": [0, 1, 0, 0]});
    assert_near(lit_by(&[[0, 0, 0, 255], [255; 4]], down), form_factor / 2.0, 2e-3);
    let mirrored = json!({"translation": [0, 0, 1], "scale": [1, 1, -1]});
    assert_near(lit_by(&[[255; 4]], mirrored), form_factor, 2e-3);
    assert_eq!(lit_by(&[[255; 4]], json!({"translation": [0, 0, 1]})), 0.0);
}

#[test]
fn a_coarse_smooth_mesh_casts_no_facets_of_shadow_on_itself() {
    // An upright prism of twelve sides, with the normals of a cylinder.
    let mut obj = String::new();
    for side in 0..12 {
        let (z, x) = (f64::from(side) * PI / 6.0).sin_cos();
        obj += &format!("v {x} -9 {z}\nv {x} 9 {z}\nvn {x} 0 {z}\n");
    }
    for (own, next) in (1..=12).map(|side| (side, side % 12 + 1)) {
        let [a, b] = [2 * own, 2 * next];
        obj += &format!("f {}//{own} {a}//{own} {b}//{next} {}//{next}\n", a - 1, b - 1);
    }
    let sun = json!({"type": "directional", "color": [1, 1, 1], "direction": [-1, 0, -0.2]});
    let prism = json!({"lights": [sun], "primitives": [{"type": "mesh", "meshFile": "m.obj"}]});
    let mut setup = Setup::with_assets(&scene(json!([prism])), [64, 64], &[("m.obj", &obj)]);
    let normals = setup.pass(Pass::Normal);
    (setup.settings.pass, setup.settings.depth) = (Pass::Light, 0);
    for integrator in INTEGRATORS {
        setup.settings.integrator = integrator;
        for (colour, normal) in setup.centres().iter().zip(&normals).skip(32 * 64).take(64) {
            let cosine = Vec3::from(*normal).dot(Vec3::new(1.0, 0.0, 0.2).normalize());
            // Only at the outline does the path tracer turn a normal.
            if normal[2] > 0.7 {
                assert_near(colour[0], cosine.max(0.0).into(), 1e-4);
            }
        }
    }
}

#[test]
fn a_normal_that_faces_away_reflects_no_more_sky_than_its_mirror_image() {
    let white = Sky { zenith: Vec3::ONE, horizon: Vec3::ONE, ground: Vec3::ONE };
    let [towards, away] = [0.8, -0.8].map(|z| {
        let mut model = Model::new();
        model.card_with(json!({}), pbr(0.0, 0.0, 0.1), &[("NORMAL", &[0.6, 0.0, z].repeat(4))]);
        model.lit(&[], 1).changed(|scene| scene.sky = Some(white)).centres()[0][0]
    });
    // Schlick's reflectance at a cosine of 0.8.
    [towards, away].into_iter().for_each(|seen| assert_near(seen, 0.0403, 2e-3));
}
