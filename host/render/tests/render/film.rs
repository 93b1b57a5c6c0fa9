//! Coverage, reconstruction, guides and determinism.

use aalab_render::methods::*;
use aalab_render::{Extras, truth};
use serde_json::{Value, json};

use crate::support::*;

/// White where the coordinate along `axis` is below `edge`, in the plane z = 0.
fn half_plane(axis: usize, edge: f64) -> Value {
    let mut translate = [0.0; 3];
    translate[axis] = edge - 50.0;
    scene(
        json!([{"translate": translate, "scale": [100, 100, 0], "primitives": [shape("cube", glowing(1.0))]}]),
    )
}

struct Tent;

impl Kernel for Tent {
    fn radius(&self) -> f32 {
        1.0
    }

    fn evaluate(&self, x: &[f32], weight: &mut [f32]) -> Result<(), Fault> {
        weight.iter_mut().zip(x).for_each(|(weight, x)| *weight = (1.0 - x.abs()).max(0.0));
        Ok(())
    }
}

#[test]
fn a_half_covered_pixel_is_half_lit_on_either_axis() {
    for axis in 0..2 {
        assert_eq!(Setup::new(&half_plane(axis, 0.0), [1, 1]).pixels(4), [[0.5; 3]]);
    }
}

#[test]
fn the_top_row_of_four_is_centred_three_eighths_above_the_axis() {
    let setup = Setup::new(&scene(json!([wall(0.0, glowing(1.0))])), [4, 4]);
    let [x, y, _] = setup.explain([0, 0], [0.5, 0.5]).hits[0].position;
    assert_near(y, 0.375 * 2.0, 1e-5);
    assert_near(x, -0.375 * 2.0, 1e-5);
}

#[test]
fn a_kernel_reaches_across_pixels_tiles_and_the_border() {
    // The edge falls between columns 30 and 31, which is where the first tile ends.
    let setup = Setup::new(&half_plane(0, -1.0), [64, 2]);
    let frame = setup.render(Sampler::Point(&Grid(16)), Some(&Tent), Extras::default());
    for (column, want) in [(0, 1.0), (29, 1.0), (30, 0.875), (31, 0.125), (32, 0.0)] {
        assert_near(frame.picture.pixels[column][0], want, 1e-4);
    }
    assert_eq!(frame.rays, 66 * 4 * 256);
}

#[test]
fn guides_describe_the_first_surface() {
    let mut description = half_plane(0, 0.0);
    description["groups"][0]["primitives"][0]["diffuse"] = json!([0.8, 0.4, 0.2]);
    description["cameraData"]["heightAngle"] = json!(0.5);
    for integrator in ["whitted", "path"] {
        description["integrator"] = json!(integrator);
        let extras = Extras { guides: true, ray_counts: true };
        let frame = Setup::new(&description, [1, 1]).render(Sampler::Point(&Grid(4)), None, extras);
        let guides = frame.guides.unwrap();
        assert_near(guides.albedo[0][0], 0.4, 1e-6);
        assert_near(guides.normal[0][2], 0.5, 1e-6);
        assert_near(guides.depth[0], 2.5, 1e-3);
        // Eight ones and eight zeros: the sample variance is 4/15, and the mean's a sixteenth of it.
        assert_near(guides.variance[0][0], 1.0 / 60.0, 1e-6);
        assert_eq!(frame.ray_counts.unwrap(), [16.0]);
    }
}

#[test]
fn any_number_of_threads_gives_the_same_bits() {
    let textured =
        json!({"textureFile": "texture.png", "blend": 0.5, "reflective": [0.4, 0.4, 0.4]});
    let mut description = scene(json!([
        {"lights": [{"type": "directional", "color": [1, 1, 1], "direction": [1, -1, -1]}]},
        {"primitives": [shape("cone", textured.clone())]},
        {"translate": [1, 0, 0], "primitives": [shape("sphere", glowing(0.7))]},
        wall(-1.0, textured),
    ]));
    for integrator in ["whitted", "path"] {
        description["integrator"] = json!(integrator);
        let setup = Setup::new(&description, [100, 70]);
        let on = |threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| {
                setup.render(Sampler::Point(&Grid(3)), Some(&Tent), Extras::default()).picture
            })
        };
        assert!(on(1) == on(5), "{integrator} differs");
    }
}

#[test]
fn truth_measures_its_own_noise() {
    // A cube's edge crosses every row at a known place, so each pixel's exact value is known.
    let mut description = half_plane(0, 0.0);
    description["groups"] = json!([{"rotate": [0, 0, 1, 0.1], "groups": description["groups"]}]);
    let setup = Setup::new(&description, [1, 400]);
    let truth =
        truth(&setup.world, &setup.scene.camera, &setup.scene, &setup.settings, None, 64).unwrap();
    let exact = |row: usize| 0.5 + (row as f64 + 0.5 - 200.0) * 0.1_f64.to_radians().tan();
    let squares = truth
        .picture
        .pixels
        .iter()
        .enumerate()
        .map(|(row, pixel)| (f64::from(pixel[0]) - exact(row)).powi(2));
    let error = (squares.sum::<f64>() / 400.0).sqrt();
    assert_near(truth.noise / error, 1.0, 0.15);
    assert!(error < 0.012, "64 stratified samples should resolve an edge far better than {error}");
}
