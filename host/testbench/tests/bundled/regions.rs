//! Shared and adaptive schemes, on pictures given by a formula.

use aalab_loader::Interface;
use aalab_render::methods::{Region, Sampler};
use aalab_testbench::analysis::{Resolved, resolve_region};

use crate::plugins::{ids, sampler};

const ADAPTIVE: [&str; 2] = ["adaptive-variance", "adaptive-recursive"];

fn resolve(name: &str, spp: u32, size: [u32; 2], picture: impl Fn([f32; 2]) -> f64) -> Resolved {
    let sampler = sampler(name, spp, 0);
    let Sampler::Region(sampler) = sampler.as_method() else { panic!("a point sampler") };
    resolve_region(sampler, Region { x: -32, y: 64, width: size[0], height: size[1] }, picture)
        .unwrap()
}

fn rays_per_pixel(resolved: &Resolved) -> f64 {
    resolved.positions.len() as f64 / resolved.pixels.len() as f64
}

fn noise([x, y]: [f32; 2]) -> f64 {
    (f64::from(x) * 12_345.678 + f64::from(y) * 98_765.432).sin().powi(2)
}

#[test]
fn a_ramp_resolves_to_its_value_at_each_centre() {
    for name in ids(Interface::RegionSampler) {
        for (spp, size) in
            [(1, [1, 1]), (4, [5, 3]), (16, [32, 32]), (300, [2, 7]), (65_536, [1, 2])]
        {
            let ramp = |[x, y]: [f32; 2]| 0.1 + f64::from(x) / 400.0 + f64::from(y) / 100.0;
            for (value, pixel) in resolve(&name, spp, size, ramp).pixels.into_iter().zip(0u32..) {
                let expected = ramp([pixel % size[0], pixel / size[0]].map(|n| n as f32 + 0.5));
                // No sample of the pixel can be further off than this.
                let tolerance = if spp == 1 { 0.006_25 } else { 0.002 };
                assert!((value - expected).abs() < tolerance, "{name}, {spp} spp, pixel {pixel}");
            }
        }
    }
}

#[test]
fn quincunx_shares_its_corners() {
    let rays = |name| resolve(name, 4, [32, 32], noise).positions.len();
    assert_eq!(rays("quincunx"), 32 * 32 + 33 * 33);
    assert_eq!(rays("quincunx:centre=0"), 33 * 33);
    assert_eq!(rays("quincunx:spread=0.5"), 5 * 32 * 32);
    assert_eq!(rays("quincunx:spread=0:centre=0"), 32 * 32);
    let one_corner = |position| f64::from(position == [1.0, 1.0]);
    assert_eq!(resolve("quincunx", 4, [2, 2], one_corner).pixels, [0.125; 4]);
    let grid = resolve("quincunx:centre=0:spread=0.5", 4, [1, 1], noise).positions;
    assert_eq!(grid, [[0.25, 0.25], [0.75, 0.25], [0.25, 0.75], [0.75, 0.75]]);
}

#[test]
fn adaptive_schemes_rest_on_flat_colour_and_keep_their_budget_on_noise() {
    for name in ADAPTIVE {
        assert!(rays_per_pixel(&resolve(name, 16, [32, 32], |_| 0.5)) <= 4.0, "{name}");
        for spp in [1, 4, 16] {
            let spent = rays_per_pixel(&resolve(name, spp, [32, 32], noise)) / f64::from(spp);
            assert!((2.0..=4.0).contains(&spent), "{name} at {spp}: {spent}");
        }
    }
}

#[test]
fn recursion_traces_no_position_twice_and_weighs_by_area() {
    let mut positions = resolve("adaptive-recursive", 16, [8, 8], noise).positions;
    let count = positions.len();
    positions.sort_by(|a, b| a.partial_cmp(b).unwrap());
    positions.dedup();
    assert_eq!(positions.len(), count);
    // Only the smallest square at a lit corner sees it, with an eighth of that square's area.
    let corner = |position| f64::from(position == [0.0, 0.0]);
    let resolved = resolve("adaptive-recursive:depth=2:budget=16", 4, [1, 1], corner);
    assert_eq!((resolved.positions.len(), resolved.pixels[0]), (5 + 8 + 8, 1.0 / 128.0));
}

/// The line passes between the corners and centres of most pixels that it crosses.
#[test]
fn recursion_follows_a_thin_line() {
    let line = |[x, y]: [f32; 2]| f64::from((y - 0.2 * x - 2.03).abs() < 0.125);
    let pixels = resolve("adaptive-recursive", 16, [32, 12], line).pixels;
    for column in 0..32 {
        let thickness: f64 = pixels.iter().skip(column).step_by(32).sum();
        assert!((thickness - 0.25).abs() < 0.08, "column {column}: {thickness}");
    }
}
