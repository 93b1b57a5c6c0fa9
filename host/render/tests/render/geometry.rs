//! Shapes, transforms, instances and meshes.

use aalab_render::ShapeKind;
use glam::{DQuat, DVec3, Vec3};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};

use crate::support::*;

/// Negative inside the unit shape, zero on it.
fn level(kind: &str, point: DVec3) -> f64 {
    let (ring, cap) = (point.x.hypot(point.z), point.y.abs() - 0.5);
    match kind {
        "cube" => point.abs().max_element() - 0.5,
        "sphere" => point.length() - 0.5,
        "cylinder" => cap.max(ring - 0.5),
        _ => cap.max(ring - (0.5 - point.y) / 2.0),
    }
}

#[test]
fn hits_and_normals_agree_with_each_shapes_equation() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    for kind in ["cube", "sphere", "cylinder", "cone"].repeat(12) {
        let mut triple = |low: f64, high: f64| {
            DVec3::from_array([(); 3].map(|()| random.random_range(low..high)))
        };
        let (axis, scale, angle) = (
            triple(-1.0, 1.0),
            triple(0.5, 2.0) * triple(-1.0, 1.0).signum(),
            triple(0.0, 360.0).x,
        );
        let group = json!({"rotate": [axis.x, axis.y, axis.z, angle], "scale": scale.to_array(), "primitives": [{"type": kind}]});
        let setup = Setup::new(&scene(json!([group])), [8, 8]);
        let undo = DQuat::from_axis_angle(axis.normalize(), -angle.to_radians());
        let field = |point: DVec3| level(kind, undo * point / scale);
        for pixel in 0..64 {
            let (x, y) = (pixel % 8, pixel / 8);
            let eye = DVec3::new(0.0, 0.0, 5.0);
            let direction =
                (DVec3::new((f64::from(x) - 3.5) / 4.0, (3.5 - f64::from(y)) / 4.0, 0.0) - eye)
                    .normalize();
            let entered = (0..4000)
                .map(|step| 3.0 + f64::from(step) / 1000.0)
                .find(|&t| field(eye + direction * t) < -1e-5);
            let sample = setup.explain([x, y], [0.5, 0.5]);
            let Some(hit) = sample.hits.first() else {
                assert_eq!(entered, None, "a ray slipped through a {kind}");
                continue;
            };
            let point = Vec3::from(hit.position).as_dvec3();
            assert_near(field(point), 0.0, 1e-5);
            assert!(
                entered.is_none_or(|t| f64::from(hit.distance) < t),
                "not the {kind}'s near side"
            );
            let gradient =
                DVec3::AXES.map(|axis| field(point + axis * 1e-7) - field(point - axis * 1e-7));
            assert_near(
                DVec3::from_array(gradient).normalize().dot(Vec3::from(hit.normal).as_dvec3()),
                1.0,
                1e-4,
            );
        }
    }
}

#[test]
fn rays_along_an_axis_meet_caps_and_the_apex() {
    for (kind, turn, z) in
        [("cylinder", 90, 0.5), ("cone", 90, 0.5), ("cone", -90, 0.5), ("cube", 0, 0.5)]
    {
        let setup = Setup::new(
            &scene(json!([{"rotate": [1, 0, 0, turn], "primitives": [{"type": kind}]}])),
            [1, 1],
        );
        assert_near(setup.explain([0, 0], [0.5, 0.5]).hits[0].position[2], z, 1e-3);
    }
}

#[test]
fn from_inside_a_shape_its_far_side_faces_the_camera() {
    let setup = Setup::new(
        &scene(json!([{"scale": [20, 20, 20], "primitives": [{"type": "sphere"}]}])),
        [1, 1],
    );
    let hit = &setup.explain([0, 0], [0.5, 0.5]).hits[0];
    assert_near(hit.distance, 15.0, 1e-4);
    assert_near(hit.normal[2], 1.0, 1e-6);
}

#[test]
fn a_zero_scale_leaves_a_flat_shape_or_nothing() {
    let coverage = |scale: [f64; 3]| {
        let group = json!({"scale": scale, "primitives": [shape("sphere", glowing(1.0))]});
        mean(&Setup::new(&scene(json!([group])), [32, 32]).pixels(8)).x
    };
    assert_near(coverage([2.0, 2.0, 0.0]), std::f64::consts::FRAC_PI_4, 1e-3);
    assert_eq!(coverage([2.0, 0.0, 0.0]), 0.0);
    assert_eq!(coverage([0.0, 0.0, 0.0]), 0.0);
}

#[test]
fn an_empty_scene_is_black() {
    assert_eq!(Setup::new(&scene(json!([])), [2, 1]).pixels(1), [[0.0; 3]; 2]);
    assert_eq!(Setup::new(&path_scene(json!([])), [2, 1]).pixels(1), [[0.0; 3]; 2]);
}

#[test]
fn of_many_coincident_shapes_the_first_is_seen() {
    let mut groups = vec![json!({"primitives": [shape("cube", glowing(0.25))]})];
    groups.extend(vec![json!({"primitives": [shape("cube", glowing(1.0))]}); 3000]);
    assert_eq!(Setup::new(&scene(json!(groups)), [1, 1]).pixels(1), [[0.25; 3]]);
}

#[test]
fn instances_look_like_the_shapes_written_out() {
    // Nine copies a level, four levels deep: too many shapes to be expanded whole.
    let level = |child: Value| {
        let place = |cell: i32| {
            let translate = [
                f64::from(cell % 3 - 1) * 0.66,
                f64::from(cell / 3 - 1) * 0.66,
                0.02 * f64::from(cell),
            ];
            json!({"translate": translate, "rotate": [1, 2, 3, 5 * cell], "scale": [0.33, 0.33, 0.33], "groups": [child]})
        };
        json!({"groups": (0..9).map(place).collect::<Vec<_>>()})
    };
    let named = |mut group: Value, depth: u32| {
        group["name"] = json!(format!("level {depth}"));
        group
    };
    let leaf = json!({"scale": [1.5, 1.5, 1.5], "motion": [1, 0, 0], "primitives": [{"type": "cone", "reflective": [0.5, 0.5, 0.5]}]});
    let light =
        json!({"lights": [{"type": "directional", "color": [1, 1, 1], "direction": [1, -1, -2]}]});
    let written_out = scene(json!([light, (0..4).fold(leaf.clone(), |child, _| level(child))]));
    let mut instanced = scene(json!([light, named(json!({}), 4)]));
    let templates = (1..=4).map(|depth| named(level(named(json!({}), depth - 1)), depth));
    instanced["templateGroups"] = [named(leaf, 0)].into_iter().chain(templates).collect();

    let [first, second] =
        [written_out, instanced].map(|scene| Setup::new(&scene, [96, 96]).pixels(1));
    assert!(mean(&first).x > 0.05, "the shapes should be in view");
    let different = first.iter().zip(&second).filter(|(a, b)| (a[0] - b[0]).abs() > 0.01).count();
    assert!(different < 20, "{different} pixels differ, more than rounding at edges explains");
}

#[test]
fn a_mesh_has_no_cracks_and_keeps_its_coordinates() {
    let square = "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nf 1/1 2/2 3/3\nf 1/1 3/3 4/4\n";
    let mesh =
        json!({"type": "mesh", "meshFile": "square.obj", "textureFile": "texture.png", "blend": 1});
    let light =
        json!({"lights": [{"type": "directional", "color": [1, 1, 1], "direction": [0, 0, -1]}]});
    let setup = Setup::with_assets(
        &scene(json!([light, {"primitives": [mesh]}])),
        [50, 50],
        &[("square.obj", square)],
    );
    // The shared edge runs through the centres of the diagonal's pixels.
    for (pixel, [u, v, _]) in setup.pixels(1).into_iter().enumerate() {
        assert_near(u, ((pixel % 50) as f64 + 0.5) / 50.0, 1e-5);
        assert_near(v, ((pixel / 50) as f64 + 0.5) / 50.0, 1e-5);
    }
    assert_eq!(setup.explain([3, 3], [0.5, 0.5]).hits[0].shape, ShapeKind::Mesh);
}

#[test]
fn the_normals_view_maps_each_axis_to_a_channel() {
    let mut setup = Setup::new(
        &scene(json!([{"rotate": [0, 1, 0, 30], "primitives": [{"type": "cube"}]}])),
        [1, 1],
    );
    setup.settings.normals_only = true;
    let [red, green, blue] = setup.pixels(1)[0];
    assert_near(red, 0.75, 1e-6);
    assert_near(green, 0.5, 1e-6);
    assert_near(blue, 0.5 + 0.75_f64.sqrt() / 2.0, 1e-6);
}
