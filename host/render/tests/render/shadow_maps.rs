//! Shadow maps, against closed forms and against shadow rays.

use aalab_render::*;
use serde_json::{Value, json};

use crate::support::*;

const WHITE: [f64; 3] = [1.0; 3];

fn sun(direction: [f64; 3]) -> Value {
    json!({"lights": [{"type": "directional", "color": WHITE, "direction": direction}]})
}

fn bulb(place: [f64; 3]) -> Value {
    json!({"translate": place, "lights": [{"type": "point", "color": WHITE, "attenuationCoeff": [1, 0, 0]}]})
}

fn spot(place: [f64; 3], angle: f64) -> Value {
    json!({"translate": place, "lights": [{
        "type": "spot", "color": WHITE, "attenuationCoeff": [1, 0, 0],
        "direction": place.map(|it| -it), "angle": angle, "penumbra": 2,
    }]})
}

fn solid(kind: &str, place: [f64; 3], size: f64) -> Value {
    json!({"translate": place, "scale": [size, size, size], "primitives": [shape(kind, json!({"diffuse": WHITE}))]})
}

fn white_wall() -> Value {
    wall(0.0, json!({"diffuse": WHITE}))
}

fn with_maps(setup: &mut Setup, mapping: Option<ShadowMapping>, spp: u32) -> Vec<[f32; 3]> {
    setup.settings.shadow_maps = mapping;
    setup.converged(spp)
}

fn at(resolution: u32) -> Option<ShadowMapping> {
    Some(ShadowMapping { resolution, ..ShadowMapping::default() })
}

fn rms(a: &[[f32; 3]], b: &[[f32; 3]]) -> f64 {
    let squares = a.iter().zip(b).map(|(a, b)| f64::from(a[0] - b[0]).powi(2));
    (squares.sum::<f64>() / a.len() as f64).sqrt()
}

#[test]
fn error_falls_with_resolution_for_every_lamp_and_integrator() {
    let lamps = [
        sun([-1.0, -0.6, -1.0]),
        bulb([2.0, 1.5, 3.0]),
        // Among the shapes, so that its map covers the sphere.
        bulb([0.0, 0.05, 0.5]),
        spot([1.0, 2.0, 4.0], 10.0),
    ];
    for (lamp, integrator) in
        lamps.iter().flat_map(|lamp| ["whitted", "direct", "path"].map(|it| (lamp, it)))
    {
        let shapes = [solid("sphere", [0.4, 0.3, 0.3], 0.5), solid("cube", [-0.4, -0.3, 0.4], 0.4)];
        let mut description = scene(json!([white_wall(), shapes[0], shapes[1], lamp]));
        (description["integrator"], description["depth"]) = (integrator.into(), 0.into());
        let mut setup = Setup::new(&description, [48, 48]);
        let rays = with_maps(&mut setup, None, 16);
        let errors = [0, 16, 64, 256].map(|side| rms(&with_maps(&mut setup, at(side), 16), &rays));
        let falls = errors.windows(2).all(|pair| pair[1] < 0.75 * pair[0]);
        assert!(falls && errors[3] < 0.15 * errors[0], "{integrator}, {lamp}: {errors:?}");
    }
}

/// Half of a texel lies behind its centre, so with no bias half of a slanted plane is in shadow.
#[test]
fn a_plane_has_acne_without_bias_and_none_with_the_least() {
    for slope in [0.3, 1.0, 8.0] {
        for lamp in [sun([-slope, -0.37 * slope, -1.0]), bulb([9.0 * slope, 3.3 * slope, 9.0])] {
            // These are out of sight behind the wall, and stretch the map over the picture.
            let pegs = [-2.0, 2.0].map(|place| solid("cube", [place, place, -0.06], 0.01));
            let mut setup =
                Setup::new(&scene(json!([white_wall(), pegs[0], pegs[1], lamp])), [32, 32]);
            let lit = mean(&with_maps(&mut setup, None, 64)).x;
            for jitter in [0.0, 1.0, 3.0] {
                let mut share = |bias| {
                    let mapping = ShadowMapping { resolution: 256, bias, jitter };
                    mean(&with_maps(&mut setup, Some(mapping), 64)).x / lit
                };
                assert_near(share(0.0), 0.5, 0.02);
                assert_eq!(share(1.0), 1.0, "{lamp}, jitter {jitter}");
            }
        }
    }
}

/// A straight edge, read over a disc of radius r, is lit at x by the area of a circular segment.
#[test]
fn jitter_spreads_an_edge_over_its_disc() {
    // The slab is 4 wide and behind the camera, so the map's texels are 1/32 of the picture's height.
    let slab = json!({"translate": [-2, 0, 6], "scale": [4, 4, 0.01], "primitives": [shape("cube", json!({}))]});
    let mut setup =
        Setup::new(&scene(json!([white_wall(), slab, sun([0.0, 0.0, -1.0])])), [32, 32]);
    let mapping = ShadowMapping { resolution: 64, bias: 1.0, jitter: 8.0 };
    let pixels = with_maps(&mut setup, Some(mapping), 256);
    let lit = |x: f64| {
        let x = (x / 8.0).clamp(-1.0, 1.0);
        0.5 + (x.asin() + x * (1.0 - x * x).sqrt()) / std::f64::consts::PI
    };
    for column in 0..32 {
        let got = (0..32).map(|row| f64::from(pixels[32 * row + column][0])).sum::<f64>() / 32.0;
        // The edge is known to half a texel, over which the share changes by up to 1 / (8 pi).
        assert_near(got, lit(column as f64 - 15.5), 0.045);
    }
}

#[test]
fn the_sampler_under_test_places_the_reads() {
    let slab = json!({"translate": [-2, 0, 6], "scale": [4, 4, 0.01], "primitives": [shape("cube", json!({}))]});
    for integrator in ["whitted", "direct", "path"] {
        let mut description = scene(json!([white_wall(), slab, sun([0.0, 0.0, -1.0])]));
        (description["integrator"], description["depth"]) = (integrator.into(), 0.into());
        let mut setup = Setup::new(&description, [32, 32]);
        setup.settings.shadow_maps = Some(ShadowMapping { resolution: 64, bias: 1.0, jitter: 8.0 });
        let lit_columns = |point| {
            let frame =
                setup.render(methods::Sampler::Point(&Fixed(point)), None, Extras::default());
            frame.picture.pixels[..32].iter().filter(|pixel| pixel[0] > 0.5).count()
        };
        // Opposite ends of the disc move the edge by its diameter.
        let [a, b] = [[0.001, 0.5], [0.999, 0.5]].map(lit_columns);
        assert!((15..=17).contains(&a.abs_diff(b)), "{integrator}: {a} and {b}");
    }
}

#[test]
fn a_moving_shape_does_not_lie_in_its_own_shadow() {
    let mut ball = solid("sphere", [0.0, 0.0, 1.0], 1.0);
    ball["motion"] = json!([0, 0, -1]);
    let speck = solid("cube", [0.0, 0.0, -9.0], 2.0);
    let mut setup = Setup::new(&scene(json!([ball, speck, sun([0.0, 0.0, -1.0])])), [9, 9]);
    let [rays, maps] = [None, at(256)].map(|mapping| with_maps(&mut setup, mapping, 64)[40][0]);
    assert!(rays > 0.9);
    assert_near(maps, rays.into(), 1e-6);
}

/// The pole goes 25 times its width, so a map of one moment would be worse than no shadow.
#[test]
fn a_moving_shape_or_lamp_blurs_its_shadow() {
    let (mut pole, mut lamp) = (solid("cylinder", [-0.6, 0.0, 0.5], 1.0), bulb([-3.0, 1.0, 2.0]));
    pole["scale"] = json!([0.05, 1.5, 0.05]);
    let (still_pole, still_lamp) = (pole.clone(), lamp.clone());
    (pole["motion"], lamp["motion"]) = (json!([1.25, 0, 0]), json!([4, 0, 0]));
    let ball = solid("sphere", [-0.7, -0.9, 0.1], 0.1);
    for (pole, lamp) in [(pole, still_lamp), (still_pole, lamp)] {
        for integrator in ["whitted", "direct", "path"] {
            let mut description = scene(json!([white_wall(), pole, ball, lamp]));
            (description["integrator"], description["depth"]) = (integrator.into(), 0.into());
            let mut setup = Setup::new(&description, [32, 32]);
            let rays = with_maps(&mut setup, None, 16);
            let [none, maps] =
                [0, 512].map(|side| rms(&with_maps(&mut setup, at(side), 16), &rays));
            assert!(maps < 0.1 * none, "{integrator}, {pole}, {lamp}: {maps} against {none}");
        }
    }
}

#[test]
fn a_lamp_that_alone_moves_lights_from_all_along_its_way() {
    let mut lamp = bulb([-2.0, 0.0, 1.0]);
    lamp["motion"] = json!([4, 0, 0]);
    let mut setup = Setup::new(&scene(json!([white_wall(), lamp])), [3, 3]);
    // Under the middle of its way, the mean of the cosine 1 / sqrt(1 + x^2) is asinh(2) / 2.
    assert_near(with_maps(&mut setup, None, 1024)[4][0], 2_f64.asinh() / 2.0, 0.01);
}

/// Two balls in line with the sun need no more of a map than one, however large the box around both.
#[test]
fn a_map_is_fitted_to_each_shape() {
    let error = |beads: &[f64]| {
        let mut groups = vec![white_wall(), sun([-1.0, -1.0, -1.0])];
        groups.extend(beads.iter().map(|&along| solid("sphere", [along; 3], 0.5)));
        let mut setup = Setup::new(&scene(groups.into()), [48, 48]);
        rms(&with_maps(&mut setup, at(32), 16), &with_maps(&mut setup, None, 16))
    };
    assert!(error(&[0.4, 3.0]) < 1.2 * error(&[0.4]));
}

/// The floor takes no texels, and its size takes no precision.
#[test]
fn a_vast_floor_leaves_the_map_as_sharp() {
    let error = |size: f64| {
        let mut floor = white_wall();
        floor["scale"] = json!([size, size, 0.1]);
        let groups = json!([floor, solid("sphere", [0.4, 0.3, 0.3], 0.5), sun([-1.0, -0.6, -0.7])]);
        let mut setup = Setup::new(&scene(groups), [48, 48]);
        rms(&with_maps(&mut setup, at(64), 16), &with_maps(&mut setup, None, 16))
    };
    assert_near(error(1e5) / error(10.0), 1.0, 0.1);
}

/// A second ball lies up to 1,000 times as far off as the picture is wide, and stretches the map that far.
#[test]
fn a_cascade_keeps_what_is_near_the_camera_sharp() {
    let errors = |distance: f64| {
        let balls = [0.4, distance].map(|x| solid("sphere", [x, 0.3, 0.3], 0.5));
        let groups = json!([white_wall(), balls[0], balls[1], sun([-0.2, -0.6, -0.7])]);
        let mut setup = Setup::new(&scene(groups), [48, 48]);
        rms(&with_maps(&mut setup, at(128), 16), &with_maps(&mut setup, None, 16))
    };
    let [near, far, farthest] = [3.0, 100.0, 2000.0].map(errors);
    assert!(far.max(farthest) < 2.0 * near, "{near} became {far} and {farthest}");
}

#[test]
fn a_room_keeps_the_sun_out_and_a_lamp_on_its_ceiling_shines() {
    let room = solid("cube", [0.0, 0.0, 0.0], 20.0);
    let lit = |lamp| {
        let mut setup = Setup::new(&scene(json!([room, lamp])), [8, 8]);
        [None, at(128)].map(|mapping| mean(&with_maps(&mut setup, mapping, 4)).x)
    };
    assert_eq!(lit(sun([0.1, -0.2, -1.0])), [0.0; 2]);
    let [rays, maps] = lit(bulb([0.0, 10.0, 0.0]));
    assert!(rays > 0.5);
    assert_near(maps, rays, 1e-6);
}
