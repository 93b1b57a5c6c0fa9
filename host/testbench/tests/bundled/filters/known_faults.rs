//! Faults that other renderers have shipped.

use super::support::*;

/// Enough for a stochastic filter's mean to settle within 0.01.
fn mean(filtered: &Filtered, at: At) -> f64 {
    filtered.mean_red(&at.with_all_randoms(1000))
}

#[test]
fn four_texels_a_pixel_is_level_two_not_three() {
    // Level 2 keeps stripes four texels wide, and level 3 has lost them.
    let stripes = grey(64, 64, |x, _| (x / 4 % 2) as f32);
    let at = At::square([6.0, 6.0], 4.0);
    for filter in ["mip-bilinear", "mip-bilinear:level=ceil", "trilinear", "anisotropic", "ripmap"]
    {
        assert_near(filter, Filtered::new(filter, &stripes).red(at), 1.0, STORAGE_ERROR);
    }
    // Smoother kernels lose some contrast. At twice the footprint each must lose most of it.
    for filter in PREFILTERING {
        let filtered = Filtered::new(filter, &stripes);
        let [right, doubled] = [at, At::square(at.xy, 8.0)].map(|at| mean(&filtered, at) - 0.5);
        assert!(right > 0.1 && doubled.abs() < right / 3.0, "{filter}: {right} and {doubled}");
    }
}

#[test]
fn the_pyramid_goes_on_to_one_texel() {
    let everything = At::square([1.0, 0.5], 64.0);
    let row = grey(3, 1, |x, _| [0.0, 0.0, 1.0][x as usize]);
    let wide = grey(8, 2, |x, _| f32::from(x == 7));
    let odd = grey(5, 3, |x, y| f32::from(x == 4 && y == 2));
    for filter in ["mip-bilinear", "trilinear", "anisotropic", "ewa", "ripmap", "footprint"] {
        for (image, expected) in [(&row, 85.0 / 255.0), (&wide, 1.0 / 8.0), (&odd, 1.0 / 15.0)] {
            assert_near(filter, Filtered::new(filter, image).red(everything), expected, 1e-4);
        }
    }
    // 8x2 has a level of 2x1, and so has 5x3.
    let right_half = Filtered::new("trilinear", &wide).red(At::square([6.0, 1.0], 4.0));
    assert_near("8x2", right_half, 1.0 / 4.0, STORAGE_ERROR);
    let right_half = Filtered::new("trilinear", &odd).red(At::square([3.75, 1.5], 2.0));
    assert_near("5x3", right_half, 1.0 / 7.5, STORAGE_ERROR);
}

#[test]
fn nearly_parallel_derivatives_make_a_thin_footprint() {
    // The axes are 11.34 and 0.71 texels, so level 0, whose rows no other level shows. The lengths
    // of the derivatives suggest a circle at level 3.
    let rows = grey(64, 64, |_, y| (y % 2) as f32);
    let at = At::new([20.0, 21.5], [8.0, 0.0], [8.0, 1.0]);
    for filter in ["anisotropic", "ewa", "stochastic", "footprint"] {
        let value = mean(&Filtered::new(filter, &rows), at);
        assert!(value > 0.65, "{filter} gives {value}");
    }
}

#[test]
fn zero_and_equal_derivatives_keep_a_constant() {
    let lookups = [At::square([3.0, 5.0], 0.0), At::new([3.0, 5.0], [8.0, 8.0], [8.0, 8.0])];
    for filter in FILTERS {
        Filtered::new(filter, &grey(16, 16, |_, _| 0.5))
            .assert_is(filter, &lookups, 1e-6, |_| [0.5; 3]);
    }
}

#[test]
fn the_level_does_not_jump_as_a_footprint_shrinks() {
    // A level's blur shows at the bottom of a bowl as its variance, which quadruples from one to
    // the next. Steps of 1% in size may change it by a few percent only.
    let bowl = grey(256, 256, |x, y| (x as f32 - 127.5).powi(2) + (y as f32 - 127.5).powi(2));
    let blending = ["trilinear", "anisotropic", "ewa", "ripmap", "summed-area", "footprint"];
    for filter in blending {
        let filtered = Filtered::new(filter, &bowl);
        let places: Vec<_> = At::scattered(400, 16.0, 1.0).iter().map(|at| at.xy).collect();
        let variance = |step: i32| {
            let size = 8.0 * 0.99f32.powi(step);
            let at = |&[x, y]: &[f32; 2]| {
                At::new([x + 128.0, y + 128.0], [size, 0.2 * size], [-0.5 * size, 2.0 * size])
            };
            let centres: f32 = places.iter().map(|[x, y]| x * x + y * y).sum();
            filtered.mean_red(&places.iter().map(at).collect::<Vec<_>>())
                - f64::from(centres) / 400.0
        };
        let variances: Vec<_> = (0..600).map(variance).collect();
        for (step, pair) in variances.windows(2).enumerate() {
            assert_near(&format!("{filter} at step {step}"), pair[1], pair[0], 0.15 * pair[0]);
        }
    }
}

#[test]
fn magnifying_two_texels_gives_a_rising_ramp() {
    let image = grey(2, 1, |x, _| x as f32);
    let sweep: Vec<_> =
        (0..=64).map(|step| At::square([0.5 + step as f32 / 64.0, 0.5], 0.01)).collect();
    for filter in FILTERS {
        let filtered = Filtered::new(filter, &image);
        let values: Vec<_> = sweep.iter().map(|&at| mean(&filtered, at)).collect();
        assert!(values.windows(2).all(|pair| pair[1] >= pair[0]), "{filter}: {values:?}");
        assert!(values[0] < 0.01 && values[64] > 0.99, "{filter}: {values:?}");
        if filter != "nearest" {
            assert_near(filter, values[32], 0.5, 0.005);
        }
    }
}
