//! Samplers that have each primitive shaded once in a pixel.

use aalab_render::methods::*;
use aalab_render::*;
use serde_json::{Value, json};

use crate::motion::QUAD;
use crate::support::*;

/// A square grid of coverage samples.
struct Multisampled(Grid);

impl PointSampler for Multisampled {
    fn spp(&self) -> u32 {
        self.0.spp()
    }

    fn pairs(&self) -> u32 {
        1
    }

    fn shading(&self) -> Shading {
        Shading::PerPrimitive
    }

    fn sample(&self, pair: u32, ids: SampleIds, x: &mut [f32], y: &mut [f32]) -> Result<(), Fault> {
        self.0.sample(pair, ids, x, y)
    }
}

fn multisampled(setup: &Setup, side: u32) -> Traced {
    let now = Moment { world: &setup.world, camera: &setup.scene.camera };
    let extras = Extras { guides: true, ..Extras::default() };
    let render =
        |methods: &Methods| render_moment(now, Some(now), &setup.settings, methods, extras);
    setup.with_methods(Sampler::Point(&Multisampled(Grid(side))), None, render).unwrap()
}

fn lit_texture() -> Value {
    let light = json!({"type": "directional", "color": [1, 1, 1], "direction": [0, 0, -1]});
    scene(
        json!([{"lights": [light]}, wall(0.0, json!({"textureFile": "texture.png", "blend": 1, "textureU": 300}))]),
    )
}

#[test]
fn flat_colours_get_the_edges_of_supersampling_in_every_integrator() {
    let tilted = json!({"rotate": [0, 0, 1, 17], "primitives": [shape("cube", glowing(0.75))]});
    let ball = json!({"translate": [0.5, 0.3, 0], "primitives": [shape("sphere", glowing(0.25))]});
    for integrator in ["whitted", "path", "direct"] {
        let mut description = scene(json!([tilted, ball]));
        description["integrator"] = json!(integrator);
        let setup = Setup::new(&description, [40, 36]);
        let Traced { frame, shaded, .. } = multisampled(&setup, 3);
        assert_eq!(frame.picture.pixels, setup.pixels(3), "{integrator}");
        assert_eq!(frame.rays, 9 * 40 * 36);
        assert!((40 * 36 + 40..40 * 36 + 160).contains(&shaded), "{shaded} were shaded");
    }
}

#[test]
fn a_surface_that_fills_the_pixel_is_shaded_once_at_its_centre() {
    let setup = Setup::new(&lit_texture(), [40, 36]);
    let plain =
        setup.render(Sampler::Point(&Grid(1)), None, Extras { guides: true, ..Extras::default() });
    // Nine samples do not divide a wave.
    for side in [2, 3] {
        let Traced { frame, shaded, planes } = multisampled(&setup, side);
        assert_eq!((shaded, frame.lookups), (40 * 36, 40 * 36));
        let pairs = frame.picture.pixels.iter().zip(&plain.picture.pixels);
        pairs.for_each(|(got, want)| assert_near(got[0], want[0].into(), 1e-6));
        let pairs =
            frame.guides.unwrap().depth.into_iter().zip(&plain.guides.as_ref().unwrap().depth);
        pairs.for_each(|(got, &want)| assert_near(got, want.into(), 1e-5));
        planes.unwrap().view_depth.into_iter().for_each(|depth| assert_near(depth, 5.0, 1e-5));
    }
}

#[test]
fn its_footprint_is_a_whole_pixel() {
    let setup = Setup::new(&lit_texture(), [8, 8]);
    let explain = |methods: &Methods| {
        explain_pixel(&setup.world, &setup.scene.camera, &setup.settings, methods, 3, 3)
    };
    let samples =
        setup.with_methods(Sampler::Point(&Multisampled(Grid(2))), None, explain).unwrap();
    let level = |sample: &ExplainedSample| sample.hits[0].lookup.as_ref().unwrap().level;
    let plain = level(&setup.explain([3, 3], [0.5; 2]));
    assert_eq!(samples.iter().map(level).collect::<Vec<_>>(), [plain; 4]);
}

#[test]
fn a_wire_that_misses_every_sample_does_not_show() {
    // It passes through the centres of the middle column.
    let wire = json!({"translate": [0, 0, 1], "scale": [0.01, 9, 0.01], "primitives": [shape("cube", glowing(1.0))]});
    for (groups, behind) in [(json!([wire]), 0.0), (json!([wire, wall(0.0, glowing(0.5))]), 0.5)] {
        let setup = Setup::new(&scene(groups), [3, 3]);
        assert_eq!(setup.pixels(1)[4], [1.0; 3]);
        assert_eq!(multisampled(&setup, 2).frame.picture.pixels, [[behind; 3]; 9]);
    }
}

#[test]
fn edges_are_smoothed_behind_a_cut_out_and_its_own_outline_is_not() {
    let card = |mut material: Value| {
        material["alphaMode"] = json!("mask");
        material["meshFile"] = json!("quad.obj");
        json!({"translate": [0, 0, 2], "rotate": [0, 0, 1, 20], "scale": [3, 3, 1], "primitives": [shape("mesh", material)]})
    };
    let tilted = json!({"rotate": [0, 0, 1, 17], "primitives": [shape("cube", glowing(0.75))]});
    for integrator in ["whitted", "path", "direct"] {
        let pixels = |groups: Value| {
            let mut description = scene(groups);
            description["integrator"] = json!(integrator);
            multisampled(&Setup::with_assets(&description, [24, 24], &[("quad.obj", QUAD)]), 2)
                .frame
                .picture
                .pixels
        };
        let clear = card(json!({"alpha": 0}));
        assert_eq!(pixels(json!([tilted, clear])), pixels(json!([tilted])), "{integrator}");

        // Its alpha is u, so half of it shows.
        let mut halved = glowing(1.0);
        halved["alphaMap"] = json!("texture.png");
        let pixels = pixels(json!([card(halved)]));
        let count = |level: f32| pixels.iter().filter(|pixel| pixel[0] == level).count();
        assert!(count(0.0) > 200 && count(1.0) > 200, "{integrator}");
        assert_eq!(count(0.0) + count(1.0), pixels.len(), "{integrator}");
    }
}
