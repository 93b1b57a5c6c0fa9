//! A picture depends neither on its scene's units and place, nor on rounding at a surface.

use std::f64::consts::{PI, TAU};
use std::fmt::Write;

use aalab_render::{RenderError, World};
use aalab_scene::{LoadOptions, Scene};
use glam::DVec3;
use serde_json::{Value, json};

use crate::support::*;

/// Units, and distances from the origin in those units.
const PLACES: [(f64, f64); 5] = [(1e-6, 0.0), (1e6, 0.0), (1.0, 1e7), (1.3e-6, 1e7), (1e6, 1e7)];

fn offset(unit: f64, distance: f64) -> DVec3 {
    DVec3::new(1.0, -0.7, 0.3) * unit * distance
}

/// A convex mesh about one unit across, with each vertex put through `place`.
fn ball(rings: usize, place: impl Fn(DVec3) -> DVec3) -> String {
    let mut text = String::new();
    for ring in 0..=rings {
        let (radius, height) = (PI * ring as f64 / rings as f64).sin_cos();
        let radius = if ring == rings { 0.0 } else { radius };
        for step in 0..rings {
            let (sine, cosine) = (TAU * step as f64 / rings as f64).sin_cos();
            let DVec3 { x, y, z } = place(DVec3::new(radius * cosine, height, radius * sine) / 2.0);
            writeln!(text, "v {x} {y} {z}").unwrap();
        }
    }
    for first in 0..rings * rings {
        let [a, b] = [first + 1, first - first % rings + (first + 1) % rings + 1];
        writeln!(text, "f {a} {b} {} {}", b + rings, a + rings).unwrap();
    }
    text
}

fn mesh(material: Value) -> Value {
    let mut mesh = shape("mesh", material);
    mesh["meshFile"] = json!("mesh.obj");
    mesh
}

fn sun(direction: [f64; 3]) -> Value {
    json!({"lights": [{"type": "directional", "color": [0.6, 0.6, 0.6], "direction": direction}]})
}

fn looking(mut scene: Value, position: DVec3, look: DVec3, angle: f64) -> Value {
    scene["cameraData"] = json!({
        "position": position.to_array(), "look": look.to_array(), "up": [0, 1, 0], "heightAngle": angle,
    });
    scene
}

fn different(first: &[[f32; 3]], second: &[[f32; 3]]) -> usize {
    let differ = |(a, b): &(&[f32; 3], &[f32; 3])| (0..3).any(|at| (a[at] - b[at]).abs() > 0.01);
    first.iter().zip(second).filter(differ).count()
}

/// Everything that has a length. The mesh's own vertices carry the unit and the place.
fn showcase(integrator: &str, unit: f64, place: DVec3) -> Vec<[f32; 3]> {
    let falloff = [0.5, 0.1 / unit, 0.2 / unit / unit];
    let shapes = json!([
        sun([-1.0, -1.2, -0.5]),
        {"translate": [1, 2, 1], "lights": [
            {"type": "point", "color": [1, 0.5, 0], "attenuationCoeff": falloff},
            {"type": "spot", "color": [0, 0.5, 1], "attenuationCoeff": falloff,
             "direction": [-1, -2, -1], "angle": 30, "penumbra": 10},
        ]},
        {"translate": [0, -1, 0], "scale": [9, 1, 9], "primitives": [{"type": "cube", "textureFile": "texture.png", "blend": 0.5}]},
        {"translate": [-1.1, 0, 0], "primitives": [{"type": "sphere", "transparent": [0.9, 0.9, 0.9], "ior": 1.5}]},
        {"translate": [1.1, 0, 0], "motion": [0.2, 0, 0], "primitives": [{"type": "cylinder", "reflective": [0.7, 0.7, 0.7]}]},
        {"translate": [0, 1, -1], "primitives": [shape("cone", glowing(2.0))]},
    ]);
    let placed = json!({"translate": place.to_array(), "scale": ([unit; 3]), "groups": shapes});
    let groups = json!([placed, {"primitives": [mesh(json!({"emissive": [0.1, 0, 0]}))]}]);
    let eye = DVec3::new(0.3, 2.0, 5.0);
    let mut scene = looking(scene(groups), place + eye * unit, -eye, 30.0);
    scene["integrator"] = json!(integrator);
    scene["globalData"]["fog"] = json!({"density": 0.05 / unit});
    scene["cameraData"]["aperture"] = json!(0.05 * unit);
    scene["cameraData"]["focalLength"] = json!(5.0 * unit);
    scene["cameraData"]["motion"] = json!([0, 0.05 * unit, 0]);
    let mesh = ball(12, |point| place + point * unit);
    let mut setup = Setup::with_assets(&scene, [64, 48], &[("mesh.obj", &mesh)]);
    setup.settings.depth_of_field = true;
    setup.pixels(2)
}

#[test]
fn a_scene_looks_the_same_in_any_units_and_place() {
    for integrator in ["whitted", "path"] {
        let plain = showcase(integrator, 1.0, DVec3::ZERO);
        assert!(mean(&plain).x > 0.1, "the shapes should be in view");
        for (unit, distance) in PLACES {
            let count = different(&plain, &showcase(integrator, unit, offset(unit, distance)));
            assert!(count <= 6, "{integrator}, {unit} at {distance}: {count} pixels differ");
        }
    }
}

#[test]
fn an_instanced_template_may_lie_far_from_its_own_origin() {
    let picture = |far: f64| {
        let bead = |at: u32| json!({"translate": [far + f64::from(at) * 0.03 - 1.0, 0, 0], "scale": [0.04, 0.04, 0.04], "primitives": [{"type": "sphere"}]});
        let row = |at: u32| json!({"translate": [-far, f64::from(at) * 0.03 - 1.0, 0], "groups": [{"name": "row"}]});
        let mut scene = scene((0..70).map(row).chain([sun([1.0, -1.0, -1.0])]).collect());
        scene["templateGroups"] =
            json!([{"name": "row", "groups": (0..70).map(bead).collect::<Value>()}]);
        Setup::new(&scene, [64, 64]).pixels(1)
    };
    assert!(different(&picture(0.0), &picture(1e6)) <= 4);
}

#[test]
fn a_convex_mesh_casts_no_shadow_on_itself_from_any_distance() {
    let text = ball(48, |point| point);
    for distance in [2.0, 100.0, 5000.0] {
        let eye = DVec3::new(0.3, 0.5, 0.81) * distance;
        let groups = json!([sun((-eye).to_array()), {"primitives": [mesh(json!({}))]}]);
        // The view stays within the outline, so a dark pixel is a speck or a crack.
        let scene = looking(scene(groups), eye, -eye, (0.5 / distance).to_degrees());
        let pixels = Setup::with_assets(&scene, [256, 256], &[("mesh.obj", &text)]).pixels(1);
        assert_eq!(pixels.iter().filter(|pixel| pixel[0] < 0.3).count(), 0, "from {distance}");
    }
}

#[test]
fn no_light_enters_a_closed_shape() {
    let solids = ["cube", "sphere", "cylinder", "cone"].map(|kind| shape(kind, json!({})));
    // Four rings make a mesh with sharp corners.
    let text = ball(4, |point| point);
    for primitive in solids.into_iter().chain([mesh(json!({}))]) {
        let groups =
            json!([sun([1.0, -2.0, 1.0]), {"rotate": [1, 2, 3, 40], "primitives": [primitive]}]);
        let mut scene = looking(path_scene(groups), DVec3::ZERO, DVec3::new(-1.0, 0.5, -1.0), 90.0);
        scene["globalData"]["sky"] = json!({"zenith": [1, 1, 1]});
        scene["globalData"]["fog"] = json!({"density": 0.5});
        let pixels = Setup::with_assets(&scene, [128, 128], &[("mesh.obj", &text)]).pixels(3);
        assert_eq!(mean(&pixels), DVec3::ZERO, "{primitive}");
    }
}

#[test]
fn of_two_flush_faces_the_first_is_seen_and_lit() {
    let slab = |depth: f64, colour: [f64; 3]| json!({"translate": [0, 0, -depth / 2.0], "scale": [9.0 + depth, 9, depth], "primitives": [{"type": "cube", "diffuse": colour}]});
    let groups =
        json!([sun([0.0, 0.6, -0.8]), slab(0.3, [1.0, 0.0, 0.0]), slab(1.7, [0.0, 1.0, 0.0])]);
    let eye = DVec3::new(1.1, 0.7, 4.3);
    for [red, green, _] in Setup::new(&looking(scene(groups), eye, -eye, 30.0), [64, 64]).pixels(1)
    {
        assert_near(red, 0.6 * 0.8, 1e-5);
        assert_eq!(green, 0.0);
    }
}

#[test]
fn a_lamp_that_lies_on_a_surface_is_not_shadowed_by_it() {
    let lamp = json!({"translate": [0.1, 0.2, 6.3], "lights": [{"type": "point", "color": [1, 1, 1], "attenuationCoeff": [1, 0, 0]}]});
    let groups = json!([lamp, wall(0.0, json!({})), wall(6.4, json!({}))]);
    assert!(Setup::new(&scene(groups), [32, 32]).pixels(1).iter().all(|pixel| pixel[0] > 0.9));
}

#[test]
fn a_vast_floor_keeps_its_coordinates_near_the_eye() {
    // One repeat to the unit, on a solid and on a mesh. The picture spans 0.02 units.
    let quad = "v -5e4 -5e4 0\nv 5e4 -5e4 0\nv 5e4 5e4 0\nv -5e4 5e4 0\n\
        vt 0 0\nvt 1e5 0\nvt 1e5 1e5\nvt 0 1e5\nf 1/1 2/2 3/3 4/4\n";
    let cube = json!({"type": "cube", "textureFile": "texture.png", "blend": 1, "textureU": 1e5, "textureV": 1e5});
    for floor in [
        json!({"translate": [0, 0, -0.5], "scale": [1e5, 1e5, 1], "primitives": [cube]}),
        json!({"primitives": [mesh(json!({"textureFile": "texture.png", "blend": 1}))]}),
    ] {
        let mut scene = scene(json!([floor]));
        scene["cameraData"]["position"] = json!([31_234.25, -20_000.25, 0.05]);
        let setup = Setup::with_assets(&scene, [10, 10], &[("mesh.obj", quad)]);
        for pixel in 0..10 {
            let [u, v] =
                setup.explain([pixel, pixel], [0.5, 0.5]).hits[0].lookup.as_ref().unwrap().uv;
            let expected = 0.25 + (f64::from(pixel) - 4.5) * 0.002;
            assert_near(u.rem_euclid(1.0), expected, 1e-5);
            assert_near(v.rem_euclid(1.0), expected, 1e-5);
        }
    }
}

#[test]
fn a_scene_past_what_can_be_held_is_refused() {
    let refusal = |unit: f64, place: f64| {
        let ball = json!({"translate": [place, 0, 0], "scale": ([unit; 3]), "primitives": [{"type": "sphere"}]});
        let scene =
            looking(scene(json!([ball])), DVec3::new(place, 0.0, 3.0 * unit), -DVec3::Z, 30.0);
        let scene = Scene::parse(&scene.to_string(), "a.json".as_ref(), &LoadOptions::default());
        World::new(&scene.unwrap()).err()
    };
    assert_eq!(refusal(1e-9, 1.0), None);
    assert_eq!(refusal(1e-12, 0.0), Some(RenderError::TooSmall));
    assert_eq!(refusal(1.0, 1e11), Some(RenderError::TooRemote));
}

#[test]
fn a_floor_is_seen_through_glass_that_rests_on_it_in_any_units() {
    for kind in ["cube", "cylinder"] {
        let picture = |unit: f64, sunk: f64| {
            let shapes = json!([
                {"translate": [0, -0.05, 0], "scale": [30, 0.1, 30], "primitives": [{"type": "cube", "ambient": [0.5, 0.5, 0.5]}]},
                {"translate": [0, 0.5 - sunk, 0], "primitives": [{"type": kind, "transparent": [1, 1, 1], "ior": 1.5}]},
            ]);
            let groups = json!([{"scale": ([unit; 3]), "groups": shapes}]);
            let (eye, look) = (DVec3::new(0.0, 2.0, 2.0) * unit, DVec3::new(0.0, -1.6, -2.0));
            Setup::new(&looking(scene(groups), eye, look, 35.0), [64, 48]).pixels(1)
        };
        // With the glass a little sunk, no two faces are flush.
        let expected = picture(1.0, 1e-3);
        for unit in [1.0, 3.0, 1e-3, 10.0, 1e3] {
            let count = different(&expected, &picture(unit, 0.0));
            assert_eq!(count, 0, "pixels differ under a {kind} at {unit}");
        }
    }
}
