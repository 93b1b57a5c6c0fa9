//! Each filter against its definition, evaluated texel by texel in double precision.

use std::f64::consts::PI;

use super::support::*;

/// Odd and unequal sides, each wrap mode on each axis, and each storage format.
fn for_each_texture(test: impl Fn(&Image, [Wrap; 2], f64)) {
    for (index, peak) in [1.0, 1.0, 40.0].into_iter().enumerate() {
        let mut image = noise(11, 6, peak);
        if index == 0 {
            let values = image.texels.as_flattened_mut().iter_mut();
            values.for_each(|value| *value = (*value * 255.0).round() / 255.0);
        }
        for first in 0..3 {
            let wrap = [WRAPS[first], WRAPS[(first + index) % 3]];
            test(&image, wrap, STORAGE_ERROR * f64::from(peak));
        }
    }
}

fn points() -> Vec<At> {
    At::scattered(200, 25.0, 1.0).into_iter().map(|at| At::square(at.xy, 0.0)).collect()
}

fn length([x, y]: [f32; 2]) -> f64 {
    f64::from(x.hypot(y))
}

/// The two levels around `lod` on an axis of this size, as sizes with their shares.
fn sizes_around(lod: f64, size: u32) -> [(u32, f64); 2] {
    let finer = lod.floor() as u32;
    [((size >> finer).max(1), 1.0 - lod.fract()), ((size >> (finer + 1)).max(1), lod.fract())]
}

fn sum(terms: impl IntoIterator<Item = ([f64; 3], f64)>) -> [f64; 3] {
    let add = |sum: [f64; 3], (colour, weight): ([f64; 3], f64)| {
        [0, 1, 2].map(|channel| sum[channel] + weight * colour[channel])
    };
    terms.into_iter().fold([0.0; 3], add)
}

fn trilinear(image: &Image, wrap: [Wrap; 2], xy: [f32; 2], lod: f64) -> [f64; 3] {
    let lod = lod.clamp(0.0, image.width.max(image.height).ilog2().into());
    let levels = sizes_around(lod, image.width).into_iter().zip(sizes_around(lod, image.height));
    sum(levels.map(|((x, share), (y, _))| (bilinear_at_size(image, wrap, [x, y], xy), share)))
}

fn lod(at: At) -> f64 {
    length(at.across).max(length(at.down)).log2()
}

#[test]
fn nearest_is_the_texel_under_the_point() {
    for_each_texture(|image, wrap, tolerance| {
        Filtered::wrapping("nearest", image, wrap).assert_is(
            "nearest",
            &points(),
            tolerance,
            |at| {
                weighted_mean(image, wrap, at.xy, 1.0, |x, y| f64::from(x.abs().max(y.abs()) < 0.5))
            },
        );
    });
    let ramp = Filtered::new("nearest", &grey(256, 1, |x, _| x as f32 / 255.0));
    assert_eq!(ramp.red(At::square([-1e-9, 0.5], 0.0)), 1.0, "just left of 0 is the last texel");
    for byte in 0..256 {
        let expected = f64::from(byte as f32 / 255.0);
        assert_near("a byte", ramp.red(At::square([byte as f32, 0.5], 0.0)), expected, 6e-8);
    }
}

#[test]
fn without_a_footprint_most_filters_are_bilinear() {
    let filters = [
        "bilinear",
        "mip-bilinear",
        "trilinear",
        "anisotropic",
        "ripmap",
        "summed-area",
        "footprint",
    ];
    for_each_texture(|image, wrap, tolerance| {
        for filter in filters {
            Filtered::wrapping(filter, image, wrap)
                .assert_is(filter, &points(), tolerance, |at| bilinear(image, wrap, at.xy));
        }
    });
}

#[test]
fn offset_zero_moves_the_picture_by_half_a_texel() {
    for_each_texture(|image, wrap, tolerance| {
        // A mirrored texture is reflected about its edge, and only then shifted.
        for filter in ["bilinear:offset=0", "mip-bilinear:offset=0", "trilinear:offset=0"] {
            Filtered::wrapping(filter, image, wrap).assert_is(filter, &points(), tolerance, |at| {
                bilinear(image, wrap, at.xy.map(|coordinate| coordinate + 0.5))
            });
        }
    });
}

#[test]
fn mip_filters_take_their_level_from_the_longer_derivative() {
    type Rule = fn(f64) -> f64;
    let rules: [(&str, Rule); 5] = [
        ("trilinear", |lod| lod),
        ("trilinear:bias=1.5", |lod| lod + 1.5),
        ("mip-bilinear", f64::round),
        ("mip-bilinear:level=ceil", f64::ceil),
        ("mip-bilinear:level=floor", f64::floor),
    ];
    let lookups = At::scattered(100, 25.0, 20.0);
    for_each_texture(|image, wrap, tolerance| {
        for (filter, rule) in rules {
            Filtered::wrapping(filter, image, wrap).assert_is(filter, &lookups, tolerance, |at| {
                trilinear(image, wrap, at.xy, rule(lod(at)))
            });
        }
    });
}

#[test]
fn the_course_settings_drop_edge_taps_and_truncate() {
    // Level 1's first texel weights the row by 3, 3 and 1, and by another 1 if the edge wraps.
    let image = grey(4, 1, |x, _| [100.0, 0.0, 0.0, 255.0][x as usize] / 255.0);
    let first = |filter| Filtered::new(filter, &image).red(At::square([1.0, 0.5], 2.0)) * 255.0;
    assert_near("wrap", first("trilinear:kernel=triangle"), 555.0 / 8.0, 0.01);
    assert_near("drop", first("trilinear:kernel=triangle:edges=drop"), 300.0 / 7.0, 0.01);
    let bytes = first("trilinear:kernel=triangle:edges=drop:precision=bytes");
    assert_near("bytes", bytes, 42.0, 1e-4);
}

fn keys_cubic(x: f64) -> f64 {
    match x.abs() {
        x if x < 1.0 => 1.5 * x.powi(3) - 2.5 * x * x + 1.0,
        x if x < 2.0 => -0.5 * x.powi(3) + 2.5 * x * x - 4.0 * x + 2.0,
        _ => 0.0,
    }
}

fn b_spline(x: f64) -> f64 {
    ((2.0 - x.abs()).max(0.0).powi(3) - 4.0 * tent(x).powi(3)) / 6.0
}

pub fn lanczos(x: f64, lobes: f64) -> f64 {
    let sinc = |x: f64| if x == 0.0 { 1.0 } else { (PI * x).sin() / (PI * x) };
    if x.abs() < lobes { sinc(x) * sinc(x / lobes) } else { 0.0 }
}

#[test]
fn interpolators_have_their_published_kernels() {
    type Kernel = fn(f64) -> f64;
    let kernels: [(&str, Kernel); 5] = [
        ("bicubic:mipmap=none", keys_cubic),
        ("bicubic:b=1:c=0:mipmap=none", b_spline),
        ("lanczos:mipmap=none", |x| lanczos(x, 3.0)),
        ("lanczos:lobes=2:mipmap=none", |x| lanczos(x, 2.0)),
        ("lanczos:lobes=4:mipmap=none", |x| lanczos(x, 4.0)),
    ];
    let lookups = [points(), vec![At::square([2.5, 3.5], 0.0)]].concat();
    for_each_texture(|image, wrap, tolerance| {
        let values = image.texels.iter().flat_map(|texel| &texel[..3]);
        let peak = f64::from(values.copied().fold(1.0, f32::max));
        for (filter, kernel) in kernels {
            Filtered::wrapping(filter, image, wrap).assert_is(filter, &lookups, tolerance, |at| {
                let ringing = weighted_mean(image, wrap, at.xy, 4.0, |x, y| kernel(x) * kernel(y));
                ringing.map(|value| value.clamp(0.0, peak))
            });
        }
    });
}

#[test]
fn interpolators_blend_the_levels_around_the_footprint() {
    // Level 0 has stripes and level 1 is flat.
    let stripes = grey(16, 16, |x, _| (x % 2) as f32);
    for filter in ["bicubic", "lanczos"] {
        let value = |settings: &str, lod: f32| {
            Filtered::new(&format!("{filter}:{settings}"), &stripes)
                .red(At::square([1.5, 1.5], lod.exp2()))
        };
        assert_near(filter, value("mipmap=blend", 0.25), 0.875, 1e-4);
        assert_near(filter, value("bias=0.5", 0.25), 0.625, 1e-4);
        assert_near(filter, value("mipmap=nearest", 0.4), 1.0, 1e-4);
        assert_near(filter, value("mipmap=nearest", 0.6), 0.5, 1e-4);
    }
}

#[test]
fn anisotropic_tiles_the_major_axis_with_trilinear_probes() {
    // Three probes of level log2(1.5) along (0.6, 0.8); with a limit of 2, two wider ones.
    let lookups: Vec<_> =
        points().iter().take(50).map(|at| At::new(at.xy, [-1.2, 0.9], [2.7, 3.6])).collect();
    let cases: [(&str, f64, &[f32]); 2] = [
        ("anisotropic", 1.5, &[-1.5, 0.0, 1.5]),
        ("anisotropic:max-anisotropy=2", 2.25, &[-1.125, 1.125]),
    ];
    for_each_texture(|image, wrap, tolerance| {
        for (filter, width, steps) in cases {
            Filtered::wrapping(filter, image, wrap).assert_is(filter, &lookups, tolerance, |at| {
                sum(steps.iter().map(|step| {
                    let xy = [at.xy[0] + 0.6 * step, at.xy[1] + 0.8 * step];
                    (trilinear(image, wrap, xy, width.log2()), 1.0 / steps.len() as f64)
                }))
            });
        }
    });
}

fn bounds(at: At) -> [f64; 2] {
    [0, 1].map(|axis| f64::from(at.across[axis].abs() + at.down[axis].abs()).max(1.0))
}

#[test]
fn ripmap_gives_each_axis_its_own_level() {
    let lookups = At::scattered(100, 25.0, 20.0);
    for_each_texture(|image, wrap, tolerance| {
        Filtered::wrapping("ripmap", image, wrap).assert_is("ripmap", &lookups, tolerance, |at| {
            let [width, height] = bounds(at);
            let rows = sizes_around(height.log2(), image.height);
            sum(sizes_around(width.log2(), image.width).into_iter().flat_map(|(x, across)| {
                rows.map(|(y, down)| (bilinear_at_size(image, wrap, [x, y], at.xy), across * down))
            }))
        });
    });
}

#[test]
fn summed_area_is_the_mean_over_the_bounding_rectangle() {
    let lookups = At::scattered(100, 25.0, 40.0);
    for_each_texture(|image, wrap, tolerance| {
        let filtered = Filtered::wrapping("summed-area", image, wrap);
        filtered.assert_is("summed-area", &lookups, tolerance, |at| {
            let [width, height] = bounds(at);
            let weight = |x, y| overlap(x, width) * overlap(y, height);
            weighted_mean(image, wrap, at.xy, width.max(height) / 2.0, weight)
        });
    });
}

#[test]
fn summed_area_keeps_single_texels_in_the_far_corner_of_a_large_table() {
    let image = noise(1024, 1024, 1.0);
    let corner: Vec<_> = (1000..1024).map(|x| At::square([x as f32 + 0.5, 1022.5], 1.0)).collect();
    Filtered::new("summed-area", &image)
        .assert_is("summed-area", &corner, 1e-6, |at| bilinear(&image, [Wrap::Repeat; 2], at.xy));
}

#[test]
fn ewa_is_a_gaussian_over_the_ellipse() {
    // The ellipses that level 0 serves alone, with no widening.
    let mut lookups = At::scattered(400, 25.0, 8.0);
    lookups.retain(|at| {
        let area = f64::from(at.across[0] * at.down[1] - at.across[1] * at.down[0]).abs();
        let (short, long) = (length(at.across).min(length(at.down)), lod(*at).exp2());
        short < 1.0 && area > long * long / 50.0
    });
    assert!(lookups.len() > 200);
    for_each_texture(|image, wrap, tolerance| {
        let filtered = Filtered::wrapping("ewa:max-anisotropy=128", image, wrap);
        // The filter's Gaussian is a polynomial.
        filtered.assert_is("ewa", &lookups, 20.0 * tolerance, |at| {
            let ([ax, ay], [bx, by]) = (at.across.map(f64::from), at.down.map(f64::from));
            let (xx, xy, yy) =
                (ax * ax + bx * bx + 1.0, ax * ay + bx * by, ay * ay + by * by + 1.0);
            weighted_mean(image, wrap, at.xy, 10.0, |x, y| {
                let r_squared = (yy * x * x - 2.0 * xy * x * y + xx * y * y) / (xx * yy - xy * xy);
                ((-2.0 * r_squared).exp() - (-2f64).exp()).max(0.0)
            })
        });
    });
}

#[test]
fn stochastic_returns_one_texel_and_is_trilinear_on_average() {
    for_each_texture(|image, wrap, tolerance| {
        let filtered = Filtered::wrapping("stochastic", image, wrap);
        for at in At::square([3.7, 2.2], 0.0).with_all_randoms(20) {
            let red = filtered.red(at);
            assert!(image.texels.iter().any(|texel| (f64::from(texel[0]) - red).abs() < tolerance));
        }
        for (at, side) in points().iter().zip([0.0, 1.0, 1.3, 2.0, 3.0, 6.0]) {
            let mean = filtered.mean_red(&At::square(at.xy, side).with_all_randoms(20_000));
            let expected = trilinear(image, wrap, at.xy, f64::from(side).log2())[0];
            assert_near("stochastic", mean, expected, 200.0 * tolerance);
        }
    });
}

#[test]
fn footprint_has_the_covariance_of_the_parallelogram() {
    // The mean of (n . offset)² over a parallelogram is ((n . across)² + (n . down)²) / 12, and the
    // tent of level 0 adds 1/6. One look-up sees it through a level's lattice, so take many.
    let mut random = generator(3);
    let sides = [
        ([1.0, 0.0], [0.0, 1.0]),
        ([6.0, 2.0], [-1.0, 4.0]),
        ([20.0, 5.0], [9.0, 14.0]),
        ([9.0, 9.0], [8.0, 9.0]),
        ([2.0, 1.0], [-15.0, 22.0]),
    ];
    for normal in [[1.0, 0.0], [0.0, 1.0], [0.6, 0.8]] {
        let along = |[x, y]: [f32; 2]| normal[0] * x + normal[1] * y;
        let bowl = |[x, y]: [f32; 2]| along([x - 64.0, y - 64.0]).powi(2);
        let image = grey(128, 128, |x, y| bowl([x as f32 + 0.5, y as f32 + 0.5]));
        let filtered = Filtered::new("footprint", &image);
        for (across, down) in sides {
            let place = |_| [(); 2].map(|()| random.random_range(56.0..72.0));
            let lookups: Vec<_> =
                (0..4000).map(place).map(|xy| At::new(xy, across, down)).collect();
            let centres = lookups.iter().map(|at| f64::from(bowl(at.xy))).sum::<f64>() / 4000.0;
            let expected = f64::from(along(across).powi(2) + along(down).powi(2) + 2.0) / 12.0;
            let variance = filtered.mean_red(&lookups) - centres;
            assert_near(&format!("{across:?} {down:?}"), variance, expected, 0.02 * expected);
        }
    }
}
