//! The path tracer against closed forms.

use std::f64::consts::PI;

use glam::Vec3;
use serde_json::{Value, json};

use crate::support::*;

const BOX_MESH: &str = "v -.5 -.5 -.5\nv .5 -.5 -.5\nv .5 .5 -.5\nv -.5 .5 -.5\nv -.5 -.5 .5\nv .5 -.5 .5\nv .5 .5 .5\nv -.5 .5 .5\n\
    f 1 4 3 2\nf 5 6 7 8\nf 1 2 6 5\nf 3 4 8 7\nf 2 3 7 6\nf 1 5 8 4\n";

fn any_shape(kind: &str, material: Value) -> Value {
    let mut primitive = shape(kind, material);
    if kind == "mesh" {
        primitive["meshFile"] = json!("box.obj");
    }
    primitive
}

fn radiance(description: &Value, depth: u32, spp: u32) -> glam::DVec3 {
    let mut setup = Setup::with_assets(description, [4, 4], &[("box.obj", BOX_MESH)]);
    setup.settings.depth = depth;
    mean(&setup.converged(spp))
}

fn narrow(mut description: Value) -> Value {
    description["cameraData"]["heightAngle"] = json!(0.05);
    description
}

fn white_sky(mut description: Value) -> Value {
    description["globalData"]["sky"] =
        json!({"zenith": [1, 1, 1], "horizon": [1, 1, 1], "ground": [1, 1, 1]});
    description
}

/// Radiance L obeys L = 0.25 + 0.5 L in any closed room of this material.
#[test]
fn the_furnace_holds_in_every_shape() {
    let material = json!({"diffuse": [0.5, 0.5, 0.5], "emissive": [0.25, 0.25, 0.25]});
    for kind in ["cube", "sphere", "cylinder", "cone", "mesh"] {
        let room = json!({"rotate": [1, 2, 3, 20], "scale": [40, 30, 50], "primitives": [any_shape(kind, material.clone())]});
        let got = radiance(&path_scene(json!([room])), 32, 4096).x;
        assert!((got - 0.5).abs() < 0.002, "{got} in a {kind}");
    }
}

#[test]
fn depth_counts_the_bounces_between_lit_surfaces() {
    let material = json!({"diffuse": [0.5, 0.5, 0.5], "emissive": [0.25, 0.25, 0.25]});
    let room =
        path_scene(json!([{"scale": [20, 20, 20], "primitives": [shape("cube", material)]}]));
    assert_near(radiance(&room, 0, 2048).x, 0.25 + 0.125, 1e-3);
    assert_near(radiance(&room, 1, 2048).x, 0.25 + 0.125 + 0.0625, 1e-3);
}

#[test]
fn area_lights_give_their_form_factors() {
    // Each light is at height 8 over a white floor, behind the camera.
    let rectangle = |a: f64, b: f64| {
        let (x, y) = (a / 8.0, b / 8.0);
        let term = |x: f64, y: f64| x / x.hypot(1.0) * (y / x.hypot(1.0)).atan();
        2.0 / PI * (term(x, y) + term(y, x))
    };
    let disc = 4.0 / (4.0 + 64.0);
    let cases = [
        ("sphere", 8.0, [4, 4, 4], 0, 4.0 / 64.0),
        ("cube", 9.0, [4, 6, 2], 0, rectangle(2.0, 3.0)),
        ("cube", 8.0, [4, 6, 0], 0, rectangle(2.0, 3.0)),
        ("mesh", 9.0, [4, 6, 2], 0, rectangle(2.0, 3.0)),
        ("cylinder", 9.0, [4, 2, 4], 90, disc),
        ("cone", 9.0, [4, 2, 4], 90, disc),
        ("cone", 7.0, [4, 2, 4], -90, disc),
    ];
    for (kind, z, scale, turn, want) in cases {
        let light = json!({"translate": [0, 0, z], "rotate": [1, 0, 0, turn], "scale": scale, "primitives": [any_shape(kind, glowing(1.0))]});
        let got = radiance(&narrow(path_scene(json!([light, wall(0.0, json!({}))]))), 0, 4096).x;
        assert!((got / want - 1.0).abs() < 0.005, "{got} under a {kind}, not {want}");
    }
}

#[test]
fn lights_of_unequal_power_add_up() {
    let ball = |x: f64, level| json!({"translate": [x, 0, 8], "scale": [2, 2, 2], "primitives": [shape("sphere", glowing(level))]});
    let description =
        narrow(path_scene(json!([ball(0.0, 1.0), ball(6.0, 10.0), wall(0.0, json!({}))])));
    assert_near(radiance(&description, 0, 4096).x, 1.0 / 64.0 + 10.0 * 0.8 / 100.0, 3e-4);
}

#[test]
fn a_lamp_lights_a_surface_as_in_the_course() {
    let lamp =
        json!({"lights": [{"type": "directional", "color": [1, 1, 1], "direction": [-3, 0, -4]}]});
    let mut description = path_scene(json!([lamp, wall(0.0, json!({"diffuse": [0.5, 0.5, 0.5]}))]));
    description["globalData"]["diffuseCoeff"] = json!(0.5);
    assert_near(radiance(&description, 4, 2).x, 0.25 * 0.8, 1e-5);
}

#[test]
fn lossless_things_vanish_under_a_white_sky() {
    let lossless = [
        json!({}),
        json!({"reflective": [1, 1, 1]}),
        json!({"reflective": [0.7, 0.7, 0.7], "transparent": [0.8, 0.8, 0.8], "ior": 1.2}),
        json!({"transparent": [1, 1, 1], "ior": 1.5}),
        json!({"transparent": [1, 1, 1], "ior": 1.5, "abbe": 20}),
    ];
    for material in lossless {
        let ball =
            json!({"scale": [2.5, 2.5, 2.5], "primitives": [shape("sphere", material.clone())]});
        let got = radiance(&white_sky(path_scene(json!([ball]))), 32, 4096);
        assert!((got - 1.0).abs().max_element() < 0.01, "{got} from {material}");
    }
    let mut foggy =
        white_sky(path_scene(json!([{"scale": [3, 3, 3], "primitives": [{"type": "cube"}]}])));
    foggy["globalData"]["fog"] = json!({"density": 0.4, "albedo": [1, 1, 1], "anisotropy": 0.5});
    assert_near(radiance(&foggy, 32, 1024).x, 1.0, 0.003);
}

#[test]
fn a_pane_reflects_what_fresnel_says() {
    // Each face reflects R = 0.04 head-on, and all the passes between them add up to 2R / (1 + R).
    let pane = wall(0.0, json!({"transparent": [1, 1, 1], "ior": 1.5}));
    let description = narrow(path_scene(json!([pane, wall(7.0, glowing(1.0))])));
    assert_near(radiance(&description, 16, 4096).x, 0.08 / 1.04, 1e-3);
}

#[test]
fn fog_follows_beer_lambert() {
    for (density, z) in [(0.1, 0.0), (0.1, -5.0), (0.5, 2.0)] {
        let mut description = narrow(path_scene(json!([wall(z, glowing(1.0))])));
        description["globalData"]["fog"] = json!({"density": density, "albedo": [0, 0, 0]});
        assert_near(radiance(&description, 4, 2).x, (-density * (5.0 - z)).exp(), 1e-5);
    }
}

#[test]
fn thin_fog_scatters_a_lamp_by_its_phase_function() {
    // Over 5 units, with so little loss that single scattering is all.
    let lamp = json!({"lights": [{"type": "directional", "color": [100, 100, 100], "direction": [3, 0, 4]}]});
    let speck = json!({"scale": [0.01, 0.01, 0], "primitives": [shape("cube", glowing(0.0))]});
    let mut description = narrow(path_scene(json!([lamp, speck])));
    description["globalData"]["fog"] =
        json!({"density": 0.02, "albedo": [1, 1, 1], "anisotropy": 0.6});
    let phase = (1.0 - 0.36) / (4.0 * PI * (1.36 - 1.2 * 0.8_f64).powf(1.5));
    let want = 100.0 * PI * phase * (1.0 - (-0.02 * 5.0_f64).exp());
    assert_near(radiance(&description, 0, 8192).x / want, 1.0, 0.01);
}

/// One row across an edge at x = 0, in pixels 0.02 wide at the origin.
fn edge_profile(change: impl Fn(&mut Value)) -> Vec<f64> {
    let edge = json!({"translate": [-50, 0, 0], "scale": [100, 100, 0], "primitives": [shape("cube", glowing(1.0))]});
    let mut description = path_scene(json!([edge]));
    description["cameraData"]["heightAngle"] = json!(2.0 * 0.002_f64.atan().to_degrees());
    change(&mut description);
    Setup::new(&description, [100, 1]).converged(4096).iter().map(|pixel| pixel[0].into()).collect()
}

fn position(column: usize) -> f64 {
    (column as f64 + 0.5 - 50.0) * 0.02
}

#[test]
fn a_lens_blurs_an_edge_over_its_circle_of_confusion() {
    // An aperture of radius 0.5 focused at half the distance spreads a point over radius 0.5.
    let profile = edge_profile(|scene| {
        scene["cameraData"]["aperture"] = json!(0.5);
        scene["cameraData"]["focalLength"] = json!(2.5);
    });
    for (column, got) in profile.into_iter().enumerate() {
        let x = (position(column) / 0.5).clamp(-1.0, 1.0);
        assert_near(got, (x.acos() - x * (1.0 - x * x).sqrt()) / PI, 0.008);
    }
}

#[test]
fn motion_blurs_an_edge_over_the_distance_moved() {
    let object = edge_profile(|scene| scene["groups"][0]["motion"] = json!([0.6, 0, 0]));
    let camera = edge_profile(|scene| scene["cameraData"]["motion"] = json!([-0.6, 0, 0]));
    for profile in [object, camera] {
        for (column, got) in profile.into_iter().enumerate() {
            assert_near(got, (1.0 - position(column) / 0.6).clamp(0.0, 1.0), 0.005);
        }
    }
}

#[test]
fn a_prism_turns_each_wavelength_by_snells_law() {
    // A cube turned by 60 degrees is a right-angled prism for a ray that cuts its corner.
    let glass = json!({"transparent": [1, 1, 1], "ior": 1.2, "abbe": 10});
    let prism = json!({"translate": [-0.55, 0, 0], "rotate": [0, 1, 0, 60], "primitives": [shape("cube", glass)]});
    let room = json!({"scale": [40, 40, 40], "primitives": [shape("sphere", glowing(1.0))]});
    let setup = Setup::new(&narrow(path_scene(json!([prism, room]))), [1, 1]);
    let cauchy = 0.2 / (10.0 * (0.48613_f64.powi(-2) - 0.65627_f64.powi(-2)));
    for wavelength in [0.48613, 0.58756, 0.65627_f64] {
        let index = 1.2 + cauchy * (wavelength.powi(-2) - 0.58756_f64.powi(-2));
        let inside = (60_f64.to_radians().sin() / index).asin();
        let want = 60.0 + (index * inside.cos()).asin().to_degrees() - 90.0;
        let sample = setup.explain([0, 0], [0.5, ((wavelength - 0.4) / 0.3) as f32]);
        let leaving = Vec3::from(sample.hits[2].position) - Vec3::from(sample.hits[1].position);
        assert_near(leaving.angle_between(Vec3::NEG_Z).to_degrees(), want, 0.02);
    }
}
