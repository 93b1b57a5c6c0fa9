//! Post-processes, on frames given by a formula.

use aalab_loader::{Interface, PluginKind};
use aalab_render::{Frame, Guides, Picture, Timing};
use aalab_scene::ColourSpace;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use crate::plugins::{PLUGINS, ids, spec};

/// A grey frame of one flat surface.
fn frame(
    [width, height]: [u32; 2],
    spp: u64,
    variance: f32,
    mut grey: impl FnMut(f32, f32) -> f32,
) -> Frame {
    let count = (width * height) as usize;
    let pixel = |n: u32| [grey((n % width) as f32 + 0.5, (n / width) as f32 + 0.5); 3];
    let pixels = (0..width * height).map(pixel).collect();
    Frame {
        picture: Picture { width, height, space: ColourSpace::Stored, pixels },
        rays: spp * count as u64,
        lookups: 0,
        timing: Timing::default(),
        guides: Some(Guides {
            variance: vec![[variance; 3]; count],
            albedo: vec![[0.5; 3]; count],
            normal: vec![[0.0, 0.0, 1.0]; count],
            depth: vec![3.0; count],
        }),
        ray_counts: None,
    }
}

fn apply(name: &str, frame: &Frame) -> Picture {
    PLUGINS.post(&spec(name, PluginKind::Post)).unwrap().apply(frame).unwrap()
}

fn rmse(a: &Picture, b: &Picture) -> f32 {
    let squares = a.pixels.iter().zip(&b.pixels).map(|(a, b)| (a[0] - b[0]).powi(2));
    (squares.sum::<f32>() / a.pixels.len() as f32).sqrt()
}

#[test]
fn a_flat_frame_of_any_size_stays_flat() {
    for name in ids(Interface::Post) {
        for (size, spp) in [([1, 1], 1), ([1, 9], 4), ([9, 1], 1), ([2, 2], 4), ([37, 5], 1)] {
            let flat = frame(size, spp, 0.0, |_, _| 0.3);
            assert!(rmse(&apply(&name, &flat), &flat.picture) < 1e-6, "{name} at {size:?}");
        }
    }
}

#[test]
fn edge_blend_recovers_the_coverage_of_a_straight_edge() {
    for (slope, steep) in [(0.125, false), (-0.25, false), (0.25, true), (-0.125, true)] {
        let height = move |x: f32, y: f32| {
            if steep { 24.0 + slope * (y - 24.0) - x } else { 24.0 + slope * (x - 24.0) - y }
        };
        let jagged = frame([48, 48], 1, 0.0, |x, y| f32::from(height(x, y) > 0.0));
        // The edge crosses each row's border at a pixel's corner, so coverage is linear.
        let exact = frame([48, 48], 1, 0.0, |x, y| (height(x, y) + 0.5).clamp(0.0, 1.0)).picture;
        let ratio = rmse(&apply("edge-blend", &jagged), &exact) / rmse(&jagged.picture, &exact);
        assert!(ratio < 0.3, "slope {slope}: {ratio}");
    }
}

#[test]
fn edge_blend_leaves_an_edge_along_an_axis_alone() {
    let halves = frame([16, 16], 1, 0.0, |x, _| f32::from(x < 8.0));
    assert_eq!(apply("edge-blend", &halves), halves.picture);
}

#[test]
fn nl_means_removes_noise_and_keeps_a_shadow_with_or_without_variance() {
    let shadow = |x: f32, _| if x < 24.0 { 0.1 } else { 0.8 };
    let exact = frame([48, 48], 1, 0.0, shadow).picture;
    for (spp, variance) in [(16, 0.01 / 12.0), (1, 0.0)] {
        let mut generator = Xoshiro256PlusPlus::seed_from_u64(1);
        let noisy = frame([48, 48], spp, variance, |x, y| {
            shadow(x, y) + 0.1 * (generator.random::<f32>() - 0.5)
        });
        let ratio = rmse(&apply("nl-means", &noisy), &exact) / rmse(&noisy.picture, &exact);
        assert!(ratio < 0.5, "{spp} spp: {ratio}");
    }
}

#[test]
fn nl_means_keeps_what_is_known_to_be_detail() {
    let stripes = |x: f32, _| 0.4 + 0.2 * (x % 2.0).floor();
    let converged = frame([24, 24], 64, 0.0, stripes);
    assert!(rmse(&apply("nl-means", &converged), &converged.picture) < 1e-5);
    // The same stripes would pass for noise here, were they not in the albedo.
    let mut textured = frame([24, 24], 4, 0.1, |x, y| stripes(x / 3.0, y));
    textured.guides.as_mut().unwrap().albedo = textured.picture.pixels.clone();
    assert!(rmse(&apply("nl-means", &textured), &textured.picture) < 1e-3);
    assert!(rmse(&apply("nl-means:guides=0", &textured), &textured.picture) > 0.05);
}
