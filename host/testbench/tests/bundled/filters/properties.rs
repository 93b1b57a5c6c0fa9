//! What holds for every filter.

use super::support::*;

/// Zero, tiny, parallel, thin and huge footprints, near and far.
fn extremes() -> Vec<At> {
    let mut lookups = Vec::new();
    for size in [0.0, 1e-40, 1e-20, 1e-4, 8.0, 1e4, 1e19, f32::MAX] {
        for xy in [[0.0, -0.0], [-1e-9, 1e-30], [2.3, -7.9], [1e9, -3e7], [f32::MAX, f32::MIN]] {
            for (across, down) in [
                ([size, 0.0], [0.0, size]),
                ([size, size], [size, size]),
                ([-size, 0.0], [0.0, 0.0]),
                ([0.5, 0.0], [size, -size]),
            ] {
                for random in [[0.0; 2], [1f32.next_down(); 2]] {
                    lookups.push(At { xy, across, down, random });
                }
            }
        }
    }
    lookups
}

#[test]
fn a_constant_stays_constant() {
    let lookups = [extremes(), At::scattered(100, 100.0, 300.0)].concat();
    let sizes = [(1, 1), (5, 3), (64, 1), (2, 33), (16, 16)];
    for filter in FILTERS {
        for (index, (width, height)) in sizes.into_iter().enumerate() {
            // Each storage format, since the channels differ.
            let colour =
                [[0.2, 1.0, 0.0, 1.0], [0.3, 0.55, 0.9, 1.0], [0.5, 2.0, 7.0, 1.0]][index % 3];
            let image = Image { width, height, texels: vec![colour; (width * height) as usize] };
            for first in 0..3 {
                Filtered::wrapping(filter, &image, [WRAPS[first], WRAPS[(first + index) % 3]])
                    .assert_is(filter, &lookups, 3.0 * STORAGE_ERROR, |_| {
                        [colour[0], colour[1], colour[2]].map(f64::from)
                    });
            }
        }
    }
}

#[test]
fn results_do_not_depend_on_the_batch() {
    let lookups = [At::scattered(300, 100.0, 100.0), extremes()].concat();
    let bits = |colours: Vec<[f32; 3]>| -> Vec<_> {
        colours.into_iter().map(|colour| colour.map(f32::to_bits)).collect()
    };
    for filter in FILTERS {
        for (peak, wrap) in [1.0, 9.0, 1.0].into_iter().zip(WRAPS) {
            let filtered = Filtered::wrapping(filter, &noise(37, 20, peak), [wrap; 2]);
            let whole = bits(filtered.colours(&lookups));
            for size in [1, 7, 33] {
                let parts = lookups.chunks(size).flat_map(|part| filtered.colours(part));
                assert!(bits(parts.collect()) == whole, "{filter} in batches of {size}");
            }
            let reversed: Vec<_> = lookups.iter().rev().copied().collect();
            let backwards = filtered.colours(&reversed).into_iter().rev().collect();
            assert!(bits(backwards) == whole, "{filter} in reverse");
        }
    }
}

#[test]
fn whole_periods_change_nothing() {
    let image = noise(16, 8, 1.0);
    // Sixteenths of a texel are exact even a thousand periods away.
    let snap = |at: At| At { xy: at.xy.map(|value| (value * 16.0).round() / 16.0), ..at };
    let near: Vec<_> = At::scattered(100, 16.0, 10.0).into_iter().map(snap).collect();
    let shift = |at: &At| At { xy: [at.xy[0] + 16_000.0, at.xy[1] - 8_000.0], ..*at };
    let far: Vec<_> = near.iter().map(shift).collect();
    for filter in FILTERS {
        for wrap in [Wrap::Repeat, Wrap::Mirror] {
            let filtered = Filtered::wrapping(filter, &image, [wrap; 2]);
            assert!(filtered.colours(&near) == filtered.colours(&far), "{filter}, {wrap:?}");
        }
    }
}

#[test]
fn a_huge_footprint_gives_the_mean() {
    let image = noise(16, 8, 1.0);
    let mean = image.texels.iter().map(|texel| f64::from(texel[0])).sum::<f64>() / 128.0;
    // The shifted copies of a Lanczos kernel don't sum to 1, so its last level is not quite the mean.
    let evenly = |&filter| match filter {
        "lanczos" => "lanczos:kernel=box",
        "projected-lanczos" => "projected-lanczos:kernel=box",
        _ => filter,
    };
    for filter in PREFILTERING.iter().map(evenly) {
        for side in [1024.0, 1e30] {
            let value = Filtered::new(filter, &image).red(At::square([3.0, -9.0], side));
            assert_near(filter, value, mean, 1e-4);
        }
    }
}

#[test]
fn a_ramp_is_not_shifted_in_any_level() {
    let image = grey(256, 256, |x, y| (x + y) as f32 / 510.0);
    let centred = |at: At| At { xy: at.xy.map(|value| value + 128.0), ..at };
    let lookups: Vec<_> = At::scattered(300, 16.0, 10.0).into_iter().map(centred).collect();
    for filter in FILTERS {
        let colours = Filtered::new(filter, &image).colours(&lookups);
        let shift = |(at, colour): (&At, [f32; 3])| colour[0] * 510.0 + 1.0 - at.xy[0] - at.xy[1];
        let mean = lookups.iter().zip(colours).map(shift).sum::<f32>() / 300.0;
        // Filters that return one texel are right on average only.
        let texels = if ["nearest", "stochastic"].contains(&filter) { 0.25 } else { 0.02 };
        assert_near(filter, mean.into(), 0.0, texels);
    }
}
