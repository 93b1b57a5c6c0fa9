//! What holds for every point sampler.

use aalab_loader::Interface;
use aalab_plugin_api::abi;
use aalab_testbench::analysis::Integrand;

use crate::plugins::{ids, pixels, point_sampler, points, sampler};

const VARIANTS: [&str; 2] = ["sobol:scramble=xor", "multi-jitter:shuffle=independent"];

fn every_sampler() -> impl Iterator<Item = String> {
    ids(Interface::PointSampler).into_iter().chain(VARIANTS.map(String::from))
}

fn serving_all_pairs() -> Vec<String> {
    let serves = |name: &String| point_sampler(&sampler(name, 4, 0)).pairs() == abi::ALL_PAIRS;
    let names: Vec<_> = every_sampler().filter(serves).collect();
    assert!(names.len() >= 11, "{names:?}");
    names
}

fn mean(values: impl Iterator<Item = f64>) -> f64 {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / count
}

#[test]
fn any_count_is_served_anywhere_and_the_largest_converges() {
    // The standard patterns end at 16 samples.
    for name in every_sampler().filter(|name| name != "msaa") {
        for spp in (1..=20).chain([63, 100, 1000, 4097, 65_535, 65_536]) {
            let sampler = sampler(&name, spp, u64::MAX);
            assert!((spp..=2 * spp + 2).contains(&sampler.spp()), "{name} at {spp}");
            let last = point_sampler(&sampler).pairs().max(1) - 1;
            for (pair, pixel) in
                [(0, [-1, -70_000]), (last.min(5), [3, -2]), (last, [i32::MIN, i32::MAX])]
            {
                let points = points(&sampler, pair, pixel);
                for integrand in Integrand::ALL.into_iter().filter(|_| spp >= 65_535) {
                    let error =
                        mean(points.iter().map(|&p| integrand.value(p))) - integrand.integral();
                    // Four standard deviations of independent samples on the disc.
                    assert!(error.abs() < 4.0 * 0.42 / 256.0, "{name}, pair {pair}: {error}");
                }
            }
        }
    }
}

/// If a pixel's samples shared one vertical offset, a horizontal edge would cover none or all.
#[test]
fn an_edge_through_the_centre_covers_half_on_either_axis() {
    for name in
        every_sampler().filter(|name| !["random", "poisson", "r2", "halton"].contains(&&**name))
    {
        let sampler = sampler(&name, 16, 3);
        for pixel in pixels(8) {
            let points = points(&sampler, 0, pixel);
            let covered =
                [0, 1].map(|axis| points.iter().filter(|point| point[axis] < 0.5).count());
            assert_eq!(covered, [8, 8], "{name} in pixel {pixel:?}");
        }
    }
}

/// Each sample alone must be uniform over all its dimensions together, or renders are biased.
#[test]
fn pairs_are_jointly_uniform() {
    for name in serving_all_pairs() {
        for spp in [1, 3, 4, 7] {
            for pairs in [[0, 1], [4, 8], [1, 155]] {
                let mut cells = [0.0f64; 256];
                // One seed for each block, since some samplers tie a block's pixels together.
                for seed in 0..8 {
                    let sampler = sampler(&name, spp, seed);
                    for pixel in pixels(16) {
                        let [a, b] = pairs.map(|pair| points(&sampler, pair, pixel));
                        for (a, b) in a.iter().zip(&b) {
                            let digits =
                                [a[0], a[1], b[0], b[1]].map(|value| (4.0 * value) as usize);
                            cells[digits.into_iter().fold(0, |cell, digit| 4 * cell + digit)] +=
                                1.0;
                        }
                    }
                }
                let expected = mean(cells.into_iter());
                let chi_squared: f64 =
                    cells.iter().map(|n| (n - expected).powi(2) / expected).sum();
                // 255 degrees of freedom, and six standard deviations. A pixel's own samples are
                // not independent, which widens the spread a little.
                assert!(
                    chi_squared < 255.0 + 6.0 * 22.6,
                    "{name}, {spp} spp, {pairs:?}: {chi_squared}"
                );
            }
        }
    }
}

/// Uniform pairs can still move together within a pixel, and then more samples would not help.
#[test]
fn a_product_of_two_pairs_converges_as_fast_as_independent_samples() {
    for name in serving_all_pairs() {
        for (spp, pairs, axes) in
            [(256, [0, 1], [0, 0]), (300, [0, 4], [1, 1]), (1024, [4, 5], [0, 1])]
        {
            let sampler = sampler(&name, spp, 1);
            let squared_error = |pixel| {
                let [a, b] = pairs.map(|pair| points(&sampler, pair, pixel));
                let signs = a.iter().zip(&b).map(|(a, b)| (a[axes[0]] < 0.5) == (b[axes[1]] < 0.5));
                mean(signs.map(|same| if same { 1.0 } else { -1.0 })).powi(2)
            };
            // Independent signs give 1. Nested shuffles keep neighbours in pairs, which gives 2.
            let variance = mean(pixels(24).map(squared_error)) * f64::from(sampler.spp());
            assert!(variance < 3.0, "{name}, {spp} spp, {pairs:?}: {variance}");
        }
    }
}

#[test]
fn pixels_and_seeds_differ() {
    for name in serving_all_pairs() {
        let mut firsts = Vec::new();
        for seed in [0, 1, 1 << 32] {
            let sampler = sampler(&name, 4, seed);
            firsts.extend(pixels(8).map(|pixel| points(&sampler, 0, pixel)[0].map(f32::to_bits)));
        }
        firsts.sort_unstable();
        firsts.dedup();
        assert_eq!(firsts.len(), 3 * 64, "{name}");
    }
}
