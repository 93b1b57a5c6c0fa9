//! Ray differentials against finite differences, and ray cones against differentials.

use aalab_render::{ExplainedHit, ExplainedLookup, ExplainedSample, Footprints, footprint_map};
use glam::Vec2;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};

use crate::support::*;

const KINDS: [&str; 4] = ["cube", "sphere", "cylinder", "cone"];

fn textured() -> Value {
    json!({"textureFile": "texture.png", "blend": 1, "textureU": 3, "textureV": 2})
}

fn last_lookup(sample: &ExplainedSample) -> Option<&ExplainedLookup> {
    sample.hits.last()?.lookup.as_ref()
}

/// Compares each derivative with the change of uv across the pixel, for a shape in random poses
/// inside a textured sphere.
fn check_differentials(material: Value, bounces: usize, integrator: &str) {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(7);
    for kind in KINDS {
        let (mut compared, mut wrong) = (0, 0);
        for _ in 0..8 {
            let mut numbers =
                |low: f64, high: f64| [(); 3].map(|()| random.random_range(low..high));
            let (axis, scale) = (numbers(-1.0, 1.0), numbers(1.2, 2.2));
            let mut description = scene(json!([
                {"rotate": [axis[0], axis[1], axis[2], numbers(0.0, 360.0)[0]], "scale": scale, "primitives": [shape(kind, material.clone())]},
                {"scale": [30, 30, 30], "primitives": [shape("sphere", textured())]},
            ]));
            description["integrator"] = json!(integrator);
            let mut setup = Setup::new(&description, [200, 200]);
            setup.settings.depth = bounces as u32;
            for _ in 0..12 {
                let pixel = [(); 2].map(|()| random.random_range(60..140));
                let centre = setup.explain(pixel, [0.5, 0.5]);
                let uv_at = |at: Vec2| {
                    let sample = setup.explain(pixel, at.into());
                    let alike = |(a, b): (&ExplainedHit, &ExplainedHit)| {
                        glam::Vec3::from(a.normal).dot(b.normal.into()) > 0.999
                    };
                    let is_same_way = sample.hits.len() > bounces
                        && sample.hits.iter().zip(&centre.hits).take(bounces + 1).all(alike);
                    let lookup = is_same_way.then(|| sample.hits[bounces].lookup.as_ref())??;
                    Some(Vec2::from(lookup.uv))
                };
                // Near a focus one step is only a few roundings of uv, so several are averaged.
                let slope = |axis: Vec2| {
                    let (mut steps, mut widths) = (Vec2::ZERO, 0.0);
                    for reach in [0.2, 0.195, 0.19, 0.185, 0.18, 0.175, 0.17, 0.165] {
                        let step = uv_at(0.5 + axis * reach)? - uv_at(0.5 - axis * reach)?;
                        steps += Vec2::new(step.x - 3.0 * (step.x / 3.0).round(), step.y);
                        widths += 2.0 * reach;
                    }
                    Some(steps / widths)
                };
                let lookup = centre.hits.get(bounces).and_then(|hit| hit.lookup.as_ref());
                let (Some(lookup), Some(across), Some(down)) =
                    (lookup, slope(Vec2::X), slope(Vec2::Y))
                else {
                    continue;
                };
                for (exact, measured) in [(lookup.duv_dx, across), (lookup.duv_dy, down)] {
                    let exact = Vec2::from(exact);
                    compared += 1;
                    wrong += i32::from(measured.distance(exact) > 0.02 * exact.length());
                }
            }
        }
        assert!(compared >= 20, "only {compared} rays took the way through the {kind}");
        assert_eq!(wrong, 0, "of {compared} derivatives by way of a {kind}");
    }
}

#[test]
fn differentials_are_exact_on_every_shape() {
    check_differentials(textured(), 0, "whitted");
}

#[test]
fn differentials_are_exact_after_a_mirror() {
    for integrator in ["whitted", "path"] {
        check_differentials(json!({"reflective": [1, 1, 1], "diffuse": [0, 0, 0]}), 1, integrator);
    }
}

#[test]
fn differentials_are_exact_through_glass() {
    for integrator in ["whitted", "path"] {
        check_differentials(
            json!({"transparent": [1, 1, 1], "ior": 1.15, "diffuse": [0, 0, 0]}),
            2,
            integrator,
        );
    }
}

/// A head-on plane that fills the view with one period of a 64x64 texture.
fn card() -> Value {
    json!({"scale": [2, 2, 0], "primitives": [shape("cube", json!({"textureFile": "texture.png", "blend": 1}))]})
}

#[test]
fn four_texels_a_pixel_is_level_two_and_more_samples_lower_it() {
    let setup = Setup::new(&scene(json!([card()])), [16, 16]);
    for (spp, want) in [(1, 2.0), (4, 1.0), (16, 0.0)] {
        let map = footprint_map(&setup.world, &setup.scene.camera, &setup.settings, spp);
        map.level.iter().for_each(|level| assert_near(level.unwrap(), want, 1e-4));
        map.anisotropy.iter().for_each(|&ratio| assert_near(ratio, 1.0, 1e-2));
    }
}

#[test]
fn flat_glass_narrows_a_tilt_by_its_index() {
    // Three units of air, then two of glass, act as 3 + 2/1.5 of air.
    let glass = json!({"translate": [0, 0, 0.5], "scale": [9, 9, 3], "primitives": [{"type": "cube", "transparent": [1, 1, 1], "ior": 1.5}]});
    let setup = Setup::new(&scene(json!([glass, card()])), [1, 1]);
    let sample = setup.explain([0, 0], [0.5, 0.5]);
    assert_near(last_lookup(&sample).unwrap().duv_dx[0], (3.0 + 2.0 / 1.5) / 5.0, 1e-4);
}

#[test]
fn the_footprint_is_smooth_over_the_seam() {
    let ball = json!({"rotate": [0, 1, 0, -90], "scale": [2, 2, 2], "primitives": [shape("sphere", textured())]});
    let setup = Setup::new(&scene(json!([ball])), [64, 64]);
    let [left, right] =
        [31, 32].map(|x| last_lookup(&setup.explain([x, 32], [0.5, 0.5])).unwrap().clone());
    assert!((left.uv[0] - right.uv[0]).abs() > 2.9, "the seam should lie between the two");
    assert_near(left.level, right.level.into(), 1e-3);
    // A pixel spans 0.025 radians of the ball, which is this many texels from pole to pole.
    assert_near(left.level, (0.025 / std::f64::consts::PI * 128.0).log2(), 0.01);
}

#[test]
fn the_footprint_grows_towards_a_pole_and_is_finite_on_it() {
    let du_at = |latitude: f64| {
        let ball =
            json!({"rotate": [1, 0, 0, latitude], "primitives": [shape("sphere", textured())]});
        let sample = Setup::new(&scene(json!([ball])), [1, 1]).explain([0, 0], [0.5, 0.5]);
        f64::from(last_lookup(&sample).unwrap().duv_dx[0])
    };
    assert_near(du_at(89.0) / du_at(0.0), 1.0 / 89_f64.to_radians().cos(), 0.05);
    assert!(du_at(90.0).is_finite());
}

#[test]
fn cones_are_within_half_a_level_of_differentials_head_on() {
    let behind = json!({"translate": [0, 0, 6], "scale": [20, 20, 20], "groups": [card()]});
    let mirror =
        json!({"scale": [3, 3, 3], "primitives": [{"type": "sphere", "reflective": [1, 1, 1]}]});
    let lens = json!({"translate": [0, 0, 2], "primitives": [{"type": "sphere", "transparent": [1, 1, 1], "ior": 1.5}]});
    for groups in [json!([card()]), json!([mirror, behind]), json!([lens, card()])] {
        let mut setup = Setup::new(&scene(groups), [64, 64]);
        let mut level = |footprints| {
            setup.settings.footprints = footprints;
            last_lookup(&setup.explain([33, 34], [0.5, 0.5])).unwrap().level
        };
        assert_near(level(Footprints::Cones), level(Footprints::Differentials).into(), 0.5);
    }
}
