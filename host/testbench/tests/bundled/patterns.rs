//! What each point sampler promises of its pattern.

use aalab_testbench::analysis::Integrand;

use crate::plugins::{pixels, points, sampler};

fn one_in_each_cell(points: &[[f32; 2]], cells: [u32; 2]) -> bool {
    let cell = |point: &[f32; 2]| {
        [0, 1].map(|axis| (f64::from(point[axis]) * f64::from(cells[axis])) as u32)
    };
    let mut taken: Vec<_> = points.iter().map(cell).collect();
    taken.sort_unstable();
    taken.dedup();
    taken.len() == points.len() && points.len() as u32 == cells[0] * cells[1]
}

/// One point in every elementary interval of base 2.
fn is_net(points: &[[f32; 2]]) -> bool {
    let bits = points.len().ilog2();
    (0..=bits).all(|across| one_in_each_cell(points, [1 << across, 1 << (bits - across)]))
}

/// Checks the film, and a later pair, in a few pixels.
fn assert_always(name: &str, spp: u32, holds: impl Fn(&[[f32; 2]]) -> bool) {
    let sampler = sampler(name, spp, 5);
    for (pixel, pair) in pixels(2).flat_map(|pixel| [(pixel, 0), (pixel, 6)]) {
        assert!(holds(&points(&sampler, pair, pixel)), "{name}, {spp} spp, pair {pair}, {pixel:?}");
    }
}

#[test]
fn grid_is_row_major_and_rounds_up() {
    let expected = [[0.25, 0.25], [0.75, 0.25], [0.25, 0.75], [0.75, 0.75]];
    assert_eq!(points(&sampler("grid", 3, 0), 0, [0, 0]), expected);
    assert_eq!(points(&sampler("grid", 1, 0), 0, [0, 0]), [[0.5, 0.5]]);
    for side in 1..=256 {
        assert!(one_in_each_cell(&points(&sampler("grid", side * side, 0), 0, [0, 0]), [side; 2]));
    }
}

#[test]
fn stratified_fills_each_cell_once() {
    for side in [1, 2, 3, 5, 41, 255, 256] {
        assert_always("stratified", side * side, |points| one_in_each_cell(points, [side; 2]));
    }
}

#[test]
fn rotated_grid_is_the_hardware_pattern_and_its_extension() {
    let eighths = [[1.0, 3.0], [5.0, 1.0], [3.0, 7.0], [7.0, 5.0]];
    assert_eq!(
        points(&sampler("rotated-grid", 4, 0), 0, [0, 0]),
        eighths.map(|p| p.map(|n| n / 8.0))
    );
    for side in [1, 3, 8, 255] {
        let points = points(&sampler("rotated-grid", side * side, 0), 0, [0, 0]);
        for cells in [[side, side], [side * side, 1], [1, side * side]] {
            assert!(one_in_each_cell(&points, cells));
        }
    }
}

#[test]
fn jitter_tables_are_centred_rooks_that_vary_between_neighbours() {
    for spp in [2, 4, 8] {
        let sampler = sampler("jitter-table", spp, 0);
        let patterns: Vec<_> = pixels(2).map(|pixel| points(&sampler, 0, pixel)).collect();
        for (position, pattern) in patterns.iter().enumerate() {
            assert!(one_in_each_cell(pattern, [spp, 1]) && one_in_each_cell(pattern, [1, spp]));
            let sums = [0, 1].map(|axis| pattern.iter().map(|point| point[axis]).sum::<f32>());
            assert_eq!(sums, [0.5 * spp as f32; 2]);
            assert!(!patterns[..position].contains(pattern));
        }
    }
    let counts = [1, 3, 9, 16, 64, 65_536].map(|spp| sampler("jitter-table", spp, 0).spp());
    assert_eq!(counts, [2, 4, 16, 16, 64, 65_536]);
}

#[test]
fn multi_jitter_is_stratified_on_the_grid_and_on_each_axis() {
    for name in ["multi-jitter", "multi-jitter:shuffle=independent"] {
        for [columns, rows] in [[1, 2], [2, 2], [2, 4], [3, 4], [7, 7], [256, 256]] {
            let count = columns * rows;
            let grids = [[columns, rows], [count, 1], [1, count]];
            assert_always(name, count, |points| {
                grids.iter().all(|&cells| one_in_each_cell(points, cells))
            });
        }
        assert_always(name, 17, |points| one_in_each_cell(points, [1, 17]));
    }
}

#[test]
fn powers_of_two_are_nets() {
    for name in ["sobol", "sobol:scramble=xor", "zsobol", "pmj02", "hammersley"] {
        for bits in [0, 1, 2, 3, 4, 7, 10, 13] {
            assert_always(name, 1 << bits, is_net);
        }
    }
    assert!(is_net(&points(&sampler("pmj02", 65_536, 0), 0, [0, 0])));
}

#[test]
fn sequences_are_progressive() {
    for name in ["sobol", "zsobol", "pmj02"] {
        assert_always(name, 200, |points| {
            (0..8).all(|bits| points.chunks_exact(1 << bits).all(is_net))
        });
    }
}

#[test]
fn bare_sequences_start_at_the_origin() {
    let bare = |name| points(&sampler(name, 4, 9), 0, [2, -3]);
    assert_eq!(bare("sobol:scramble=none"), [[0.0, 0.0], [0.5, 0.5], [0.25, 0.75], [0.75, 0.25]]);
    assert_eq!(
        bare("hammersley:scramble=none"),
        [[0.0, 0.0], [0.25, 0.5], [0.5, 0.25], [0.75, 0.75]]
    );
    let halton = [[0.0, 0.0], [0.5, 1.0 / 3.0], [0.25, 2.0 / 3.0], [0.75, 1.0 / 9.0]];
    assert_eq!(bare("halton:scramble=none"), halton);
}

#[test]
fn halton_stratifies_in_its_bases() {
    for (pair, cells) in
        [(0, [8, 9]), (0, [256, 243]), (1, [25, 7]), (2, [11, 13]), (153, [2027, 1])]
    {
        let sampler = sampler("halton", cells[0] * cells[1], 2);
        assert!(one_in_each_cell(&points(&sampler, pair, [-4, 9]), cells), "{cells:?}");
    }
}

#[test]
fn r2_takes_the_published_steps() {
    for step in points(&sampler("r2", 1000, 0), 0, [1, 1]).windows(2) {
        for (axis, expected) in [0.754_877_7, 0.569_840_3].into_iter().enumerate() {
            assert!(((step[1][axis] - step[0][axis]).rem_euclid(1.0) - expected).abs() < 1e-6);
        }
    }
}

#[test]
fn poisson_keeps_its_distance_across_pixels_and_tiles() {
    for distance in [0.3, 0.7, 0.78] {
        for (spp, side) in [(1, 70), (2, 40), (4, 36), (7, 20), (64, 10), (1500, 3), (5000, 2)] {
            let sampler = sampler(&format!("poisson:distance={distance}"), spp, 4);
            let placed = |pixel: [i32; 2]| {
                let place = move |point: [f32; 2]| {
                    [0, 1].map(|axis| f64::from(pixel[axis]) + f64::from(point[axis]))
                };
                points(&sampler, 0, pixel).into_iter().map(place)
            };
            let mut all: Vec<[f64; 2]> = pixels(side).flat_map(placed).collect();
            all.sort_by(|a, b| a[0].total_cmp(&b[0]));
            let mut least = f64::INFINITY;
            for (position, a) in all.iter().enumerate() {
                for b in &all[position + 1..] {
                    if b[0] - a[0] > least {
                        break;
                    }
                    least = least.min((b[0] - a[0]).hypot(b[1] - a[1]));
                }
            }
            let ratio = least * f64::from(spp).sqrt() / distance;
            assert!((1.0..1.02).contains(&ratio), "{spp} spp at {distance}: {ratio}");
        }
    }
}

#[test]
fn zsobol_blocks_of_pixels_hold_nets() {
    for (spp, pair) in [(1, 0), (2, 4), (16, 1)] {
        let sampler = sampler("zsobol", spp, 7);
        let block = pixels(8).flat_map(|[x, y]| points(&sampler, pair, [x - 4, y + 12]));
        assert!(is_net(&block.collect::<Vec<_>>()));
    }
}

/// White noise has power 1 at every frequency. The paper's construction, done with tables of truly
/// random permutations, has 0.22 in this band, with a standard deviation of 0.04 between seeds.
#[test]
fn zsobol_error_is_blue_noise() {
    const SIDE: i32 = 128;
    let low_frequency_power = |name: &str, pair: u32| {
        let (sampler, disc) = (sampler(name, 4, 0), Integrand::QuarterDisc);
        let error = |pixel| {
            points(&sampler, pair, pixel)
                .iter()
                .map(|&p| disc.value(p) - disc.integral())
                .sum::<f64>()
        };
        let errors: Vec<f64> = pixels(SIDE).map(error).collect();
        let power = |cycles: [i32; 2]| {
            let (mut real, mut imaginary) = (0.0, 0.0);
            for ([x, y], error) in pixels(SIDE).zip(&errors) {
                let turns = f64::from(x * cycles[0] + y * cycles[1]) / f64::from(SIDE);
                let (sine, cosine) = (std::f64::consts::TAU * turns).sin_cos();
                (real, imaginary) = (real + error * cosine, imaginary + error * sine);
            }
            real * real + imaginary * imaginary
        };
        pixels(13).map(power).sum::<f64>() / 169.0 / errors.iter().map(|e| e * e).sum::<f64>()
    };
    for pair in [0, 4] {
        let [white, blue] = ["sobol", "zsobol"].map(|name| low_frequency_power(name, pair));

        assert!(
            (0.7..1.3).contains(&white) && (blue - 0.22).abs() < 3.0 * 0.04,
            "{white} and {blue}"
        );
    }
}
