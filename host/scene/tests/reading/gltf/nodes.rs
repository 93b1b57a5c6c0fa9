use std::f32::consts::PI;

use aalab_scene::{Child, Falloff, Integrator, Light, LightKind, Scene};
use glam::{DVec3, Vec3};
use serde_json::{Value, json};

use super::{File, assert_near, triangles};
use crate::{Folder, scene_with_primitive};

#[test]
fn nodes_compose_and_share_their_mesh() {
    let mut file = File::square();
    file.json["nodes"] = json!([
        {"translation": [10, 0, 0], "rotation": [0, 0, 1, 1], "scale": [-2, 1, 1], "children": [1, 2]},
        {"mesh": 0},
        {"mesh": 0, "matrix": [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 6_378_137.125, 1]},
        {"mesh": 0, "name": "in no scene"}
    ]);
    let scene = file.load();
    let triangles = triangles(&scene, None);
    assert_eq!((scene.meshes.len(), triangles.len()), (1, 4));
    assert_near(triangles[0][1], [10.0, -2.0, 0.0]);
    assert_near(triangles[2][2], [9.0, 0.0, 6_378_137.125]);
}

#[test]
fn the_default_scene_is_shown_or_with_no_scene_every_node() {
    let mut file = File::square();
    file.push("nodes", json!({"mesh": 0, "translation": [0, 0, 1]}));
    file.set("", "scenes", json!([{"nodes": [0]}, {"nodes": [1]}, {}]));
    let depths = |file: &File| {
        triangles(&file.load(), None)
            .iter()
            .step_by(2)
            .map(|corners| corners[0].z)
            .collect::<Vec<_>>()
    };
    assert_eq!(depths(&file), [0.0]);
    assert_eq!(depths(file.set("", "scene", 1)), [1.0]);
    assert_eq!(
        depths(file.set("", "scene", Value::Null).set("", "scenes", Value::Null)),
        [0.0, 1.0]
    );
}

#[test]
fn instances_come_under_their_node() {
    let mut file = File::square();
    let attributes = json!({"TRANSLATION": file.floats(&[[0., 0., 1.], [0., 0., 2.]]), "SCALE": file.floats(&[[1.; 3], [3.; 3]])});
    file.set(
        "/nodes/0",
        "extensions",
        json!({"EXT_mesh_gpu_instancing": {"attributes": attributes}}),
    );
    let triangles = triangles(&file.set("/nodes/0", "scale", json!([2, 2, 2])).load(), None);
    assert_eq!(triangles.len(), 4);
    assert_near(triangles[2][1], [6.0, 0.0, 4.0]);
}

#[test]
fn a_camera_looks_along_its_nodes_negative_z() {
    let mut file = File::square();
    file.push(
        "cameras",
        json!({"type": "perspective", "perspective": {"yfov": 0.5, "znear": 0.1}}),
    );
    file.push("nodes", json!({"camera": 0, "translation": [1, 0, 0], "rotation": [0, 1, 0, 1]}));
    file.set("/nodes/0", "children", json!([1])).set("/nodes/0", "scale", json!([3, 3, 3]));
    let camera = file.load().camera;
    assert_near(camera.position, [3.0, 0.0, 0.0]);
    assert_near(camera.forward, [-1.0, 0.0, 0.0]);
    assert_near(camera.right, [0.0, 0.0, -1.0]);
    assert_eq!((camera.height_angle, camera.orthographic_height), (0.5, None));
    file.json["cameras"] = json!([{"type": "orthographic", "orthographic": {"xmag": 1, "ymag": 2, "znear": 0, "zfar": 9}}]);
    assert_eq!(file.load().camera.orthographic_height, Some(4.0));
}

#[test]
fn a_bare_model_fills_the_view_under_a_sun_in_any_units_and_place() {
    for (size, place) in [(1.0, 0.0), (1e-5, 0.0), (1e6, -1e7), (1.0, 1e6)] {
        for rotation in [[0, 0, 0, 1], [0, 1, 0, 1], [-1, 0, 0, 1]] {
            let mut file = File::square();
            file.json["nodes"] = json!([{"mesh": 0, "scale": [size, size, size], "translation": [place, place, place], "rotation": rotation}]);
            let scene = file.load();
            let (camera, triangles) = (scene.camera, triangles(&scene, None));
            let on_screen = |point: &DVec3| {
                let offset = point - camera.position;
                let half_height = offset.dot(camera.forward) * (camera.height_angle / 2.0).tan();
                assert!(half_height > 0.0);
                (offset.dot(camera.right).abs() * 0.75).max(offset.dot(camera.up).abs())
                    / half_height
            };
            let farthest = triangles.as_flattened().iter().map(on_screen).fold(0.0, f64::max);
            assert!((0.8..0.95).contains(&farthest), "{farthest}");
            let [a, b, c] = triangles[0];
            let front = (b - a).cross(c - a).normalize();
            let LightKind::Directional { direction } = scene.root.lights[0].kind else {
                panic!("no sun")
            };
            assert!(
                front.dot(camera.forward) < -0.5 && front.dot(direction) < -0.2,
                "{rotation:?}"
            );
            assert!(scene.sky.is_some() && scene.integrator == Integrator::Direct);
        }
    }
}

/// The light, at a height over the square.
fn lit_by(light: Value, height: f64) -> (Light, Scene) {
    let mut file = File::square();
    file.set("", "extensions", json!({"KHR_lights_punctual": {"lights": [light]}}));
    file.push("nodes", json!({"translation": [0.5, 0.5, height], "extensions": {"KHR_lights_punctual": {"light": 0}}}));
    let scene = file.set("/scenes/0", "nodes", json!([0, 1])).load();
    assert_eq!(scene.root.lights, [], "it gets no sun");
    let Child::Group(group) = &scene.root.children[1] else { panic!("expected a group") };
    (group.lights[0], scene)
}

#[test]
fn lights_keep_their_units_unless_the_picture_would_be_black_or_white() {
    let (sun, scene) =
        lit_by(json!({"type": "directional", "intensity": PI, "color": [1, 0.5, 0]}), 1.0);
    assert_near(sun.colour, [1.0, 0.5, 0.0]);
    assert_eq!(
        (sun.kind, scene.notices),
        (LightKind::Directional { direction: DVec3::NEG_Z }, vec![])
    );

    let cone = json!({"innerConeAngle": 0.25, "outerConeAngle": 0.75});
    let (spot, _) =
        lit_by(json!({"type": "spot", "intensity": 4.0 * PI, "range": 50, "spot": cone}), 2.0);
    assert_near(spot.colour, [4.0; 3]);
    assert_eq!(spot.falloff, Falloff::InverseSquare { range: Some(50.0) });
    assert!(matches!(spot.kind, LightKind::Spot { angle: 0.75, penumbra: 0.5, .. }));

    for intensity in [0.01, 54_351.0] {
        let (lamp, scene) = lit_by(json!({"type": "point", "intensity": intensity}), 10.0);
        assert!(lamp.colour.abs_diff_eq(Vec3::splat(100.0), 6.0), "{lamp:?}");
        assert!(scene.notices[0].text.contains("exposure"));
    }
}

#[test]
fn keyframes_move_nodes_and_the_camera_below_them() {
    // Over two seconds x goes from 0 to 4. The spline leaves at a slope of 8, and arrives level.
    let plain = [[0., 0., 0.], [4., 0., 0.]];
    let spline = [[0.; 3], [0.; 3], [8., 0., 0.], [0.; 3], [4., 0., 0.], [0.; 3]];
    for (interpolation, values, halfway) in
        [("STEP", &plain[..], 0.0), ("LINEAR", &plain, 2.0), ("CUBICSPLINE", &spline, 4.0)]
    {
        let mut file = File::square();
        let sampler = json!({"input": file.floats(&[[0.], [2.]]), "output": file.floats(values), "interpolation": interpolation});
        let pointer = json!({"sampler": 0, "target": {"path": "pointer"}});
        let channel = json!({"sampler": 0, "target": {"node": 0, "path": "translation"}});
        file.push("animations", json!({"samplers": [sampler], "channels": [pointer, channel]}));
        file.push("animations", json!({"samplers": [sampler], "channels": [{"sampler": 0, "target": {"node": 0, "path": "scale"}}]}));
        file.push(
            "cameras",
            json!({"type": "perspective", "perspective": {"yfov": 0.5, "znear": 0.1}}),
        );
        file.push("nodes", json!({"camera": 0, "translation": [0, 0, 5]}));
        let scene = file
            .set("/nodes/0", "children", json!([1]))
            .set("/nodes/0", "scale", json!([2, 2, 2]))
            .load();
        assert_near(triangles(&scene, None)[0][1], [2.0, 0.0, 0.0]);
        assert_near(triangles(&scene, Some(1.0))[0][1], [2.0 + halfway, 0.0, 0.0]);
        assert_near(scene.camera_at(1.0, || 1.0).position, [halfway, 0.0, 10.0]);
    }
}

#[test]
fn a_scene_file_places_a_model_with_its_materials_or_another() {
    let folder = Folder::new();
    folder.write(
        "model.glb",
        File::with_material(json!({"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}))
            .glb(),
    );
    let model = json!([{"type": "mesh", "meshFile": "model.glb"}]);
    let groups = json!([{"primitives": model}, {"translate": [0, 0, 2], "primitives": model}]);
    let scene = folder.load(json!({"groups": groups}).to_string()).unwrap();
    assert_eq!((scene.meshes.len(), scene.textures.len(), scene.root.lights.len()), (1, 1, 1));
    assert_near(triangles(&scene, None)[2][1], [1.0, 0.0, 2.0]);

    let red = folder
        .load(scene_with_primitive(
            r#""type": "mesh", "meshFile": "model.glb", "diffuse": [1, 0, 0]"#,
        ))
        .unwrap();
    assert_eq!(
        (red.materials.len(), red.materials[0].diffuse, red.textures.len()),
        (1, Vec3::X, 0)
    );
    assert_eq!((red.integrator, red.sky, red.camera.position.z), (Integrator::Direct, None, 5.0));
}
