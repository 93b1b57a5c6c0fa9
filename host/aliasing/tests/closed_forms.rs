//! Pictures whose blur, aliasing and noise are known exactly.

use std::f64::consts::{PI, TAU};

use aalab_aliasing::{
    BiasMeter, Errors, Mask, Pixel, SHIFTS, SUPERSAMPLING, SplitMeter, Taps, Transform, band_limit,
    shifted,
};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

const SIDE: usize = 120;
const AMPLITUDE: f64 = 0.4;

/// A grey picture of `side` pixels each way, from a function of each pixel's centre.
fn picture(side: usize, mut value: impl FnMut(f64, f64) -> f64) -> Vec<Pixel> {
    let centre = |index: usize| index as f64 + 0.5;
    (0..side * side).map(|at| [value(centre(at % side), centre(at / side)) as f32; 3]).collect()
}

fn wave([across, down]: [f64; 2], gain: f64, [right, lower]: [f32; 2]) -> Vec<Pixel> {
    let phase = |x: f64, y: f64| across * (x + f64::from(right)) + down * (y + f64::from(lower));
    picture(SIDE, |x, y| 0.5 + gain * AMPLITUDE * (TAU * phase(x, y)).cos())
}

fn sinc(x: f64) -> f64 {
    if x == 0.0 { 1.0 } else { (PI * x).sin() / (PI * x) }
}

fn gaussian(frequency: f64, sigma: f64) -> f64 {
    (-2.0 * (PI * sigma * frequency).powi(2)).exp()
}

fn everywhere() -> Mask {
    Mask::new([SIDE; 2], std::iter::repeat_n(true, SIDE * SIDE))
}

/// Blur, aliasing and noise. `render` takes a shift and a seed.
fn split(
    render: impl Fn([f32; 2], u64) -> Vec<Pixel>,
    ideal: impl Fn([f32; 2]) -> Vec<Pixel>,
) -> [f64; 3] {
    let (mask, transform) = (everywhere(), Transform::new([SIDE; 2]));
    let mut meter = SplitMeter::new(&mask, &transform);
    meter.add_twins(&render(SHIFTS[0], 0), &render(SHIFTS[0], 99));
    for (seed, shift) in (0..).zip(SHIFTS) {
        meter.add(&render(shift, seed), &ideal(shift), shift);
    }
    meter.squares(1.0 / SHIFTS.len() as f64).map(f64::sqrt)
}

#[track_caller]
fn assert_near<const N: usize>(found: [f64; N], expected: [f64; N], tolerance: f64) {
    let is_near =
        found.iter().zip(expected).all(|(found, expected)| (found - expected).abs() <= tolerance);
    assert!(is_near, "{found:?} is not {expected:?}");
}

fn largest_difference(first: &[Pixel], second: &[Pixel], border: usize) -> f64 {
    let inner = border..SIDE - border;
    let pixels =
        (0..SIDE * SIDE).filter(|at| inner.contains(&(at % SIDE)) && inner.contains(&(at / SIDE)));
    pixels.map(|at| f64::from(first[at][2] - second[at][2]).abs()).fold(0.0, f64::max)
}

#[test]
fn what_a_kernel_takes_from_a_slow_wave_is_blur_and_what_it_leaves_of_a_fast_one_is_aliasing() {
    let rms = AMPLITUDE / 2_f64.sqrt();
    for response in [sinc, |frequency| gaussian(frequency, 0.4)] {
        for frequency in [[0.3, 0.0], [0.1, 0.45], [0.7, 0.0], [0.2, -1.3], [0.8, 0.6], [2.2, 0.1]]
        {
            let gain = response(frequency[0]) * response(frequency[1]);
            let is_kept = frequency.iter().all(|cycles| cycles.abs() < 0.5);
            let found = split(
                |shift, _| wave(frequency, gain, shift),
                |shift| wave(frequency, f64::from(is_kept), shift),
            );
            let expected =
                if is_kept { [rms * (1.0 - gain), 0.0, 0.0] } else { [0.0, rms * gain.abs(), 0.0] };
            assert_near(found, expected, 1e-3);
        }
    }
}

#[test]
fn blur_aliasing_and_noise_are_told_apart_in_one_picture() {
    let render = |shift, seed| {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let waves = wave([0.25, 0.1], 0.8, shift).into_iter().zip(wave([0.7, 0.2], 0.3, shift));
        let mut noise = || 0.07 * 12_f32.sqrt() * (random.random::<f32>() - 0.5);
        waves.map(|(slow, fast)| [0, 1, 2].map(|at| slow[at] + fast[at] - 0.5 + noise())).collect()
    };
    let rms = AMPLITUDE / 2_f64.sqrt();
    assert_near(
        split(render, |shift| wave([0.25, 0.1], 1.0, shift)),
        [0.2 * rms, 0.3 * rms, 0.07],
        1e-3,
    );
}

#[test]
fn the_cut_keeps_a_slow_wave_whole_and_removes_a_fast_one() {
    let cut = |frequency: f64| {
        let fine = picture(3 * SIDE, |x, _| {
            0.5 + sinc(frequency / 3.0) * AMPLITUDE * (TAU * frequency * x / 3.0).cos()
        });
        band_limit(&fine, [3 * SIDE; 2], 3, sinc)
    };
    assert!(largest_difference(&cut(0.475), &wave([0.475, 0.0], 1.0, [0.0; 2]), 0) < 1e-4);
    assert!(largest_difference(&cut(0.525), &wave([0.0; 2], 0.0, [0.0; 2]), 0) < 1e-4);
}

#[test]
fn a_band_limited_picture_shifts_as_its_scene_does() {
    let (frequency, shift) = ([0.31, -0.17], [0.4, -0.3]);
    let moved = shifted(&wave(frequency, 1.0, [0.0; 2]), [SIDE; 2], shift);
    assert!(largest_difference(&moved, &wave(frequency, 1.0, shift), 16) < 0.01);
}

#[test]
fn taps_on_fine_pixels_have_the_response_of_their_kernel() {
    let factor = SUPERSAMPLING as f64;
    for frequency in [0.3, 0.7] {
        let fine = picture(SUPERSAMPLING * SIDE, |x, _| {
            0.5 + sinc(frequency / factor) * AMPLITUDE * (TAU * frequency * x / factor).cos()
        });
        let check = |radius, kernel: fn(f32) -> f32, gain| {
            let weights: Vec<_> = Taps::distances(radius).into_iter().map(kernel).collect();
            let found = Taps::new(&weights).unwrap().apply(&fine, [SIDE; 2], [2, -1]);
            assert!(
                largest_difference(&found, &wave([frequency, 0.0], gain, [0.4, -0.2]), 4) < 1e-3
            );
        };
        check(0.5, |x| f32::from(x.abs() < 0.5), sinc(frequency));
        check(2.0, |x| (-x * x / (2.0 * 0.4 * 0.4)).exp(), gaussian(frequency, 0.4));
    }
}

#[test]
fn only_the_masked_pixels_count() {
    let mask = Mask::new([SIDE; 2], (0..SIDE * SIDE).map(|at| at % SIDE < 30));
    let mut errors = Errors::new(&mask);
    errors.add(&picture(SIDE, |x, _| if x < 30.0 { 0.1 } else { 1.0 }), &picture(SIDE, |_, _| 0.0));
    assert_near([errors.plain().total().sqrt()], [0.1], 1e-6);
}

/// The visible error of `reference` plus `error`.
fn visible(reference: &[Pixel], error: &[Pixel]) -> f64 {
    let side = reference.len().isqrt();
    let mask = Mask::new([side; 2], std::iter::repeat_n(true, side * side));
    let sum = |(a, b): (&Pixel, &Pixel)| [a[0] + b[0], a[1] + b[1], a[2] + b[2]];
    let mut errors = Errors::new(&mask);
    errors.add(&reference.iter().zip(error).map(sum).collect::<Vec<_>>(), reference);
    errors.visible().total().sqrt()
}

const SEMISATURATION: f64 = 0.012;

/// What is seen of an octave's weighed error, from its mean square.
fn response(square: f64) -> f64 {
    SEMISATURATION * square / (square + SEMISATURATION * SEMISATURATION)
}

/// From 1 in the middle of a picture of `4 * SIDE` to 0 at its border, where the pyramid would see an edge.
fn fade(x: f64, y: f64) -> f64 {
    [x, y].map(|place| (PI * place / (4 * SIDE) as f64).sin()).iter().product()
}

fn faded_wave([across, down]: [f64; 2], mean: f64, amplitude: f64) -> Vec<Pixel> {
    picture(4 * SIDE, |x, y| mean + amplitude * fade(x, y) * (TAU * (across * x + down * y)).cos())
}

/// The visible error of a faded wave. `square` turns an octave's number and its weighed mean square in a
/// wave of that height into what is left after masking.
fn expected_of_wave(frequency: [f64; 2], amplitude: f64, square: impl Fn(i32, f64) -> f64) -> f64 {
    let (mut gains, mut left) = (Vec::new(), 1.0);
    for (level, sensitivity) in (0..).zip([0.125, 1.0, 2.0, 2.0, 0.5]) {
        // The transform of a binomial filter of five taps, on pixels twice as large each time.
        let along = |f: f64| (PI * f * 2_f64.powi(level)).cos().powi(4);
        let kept = along(frequency[0]) * along(frequency[1]);
        gains.push((level, sensitivity * left * (1.0 - kept)));
        left *= kept;
    }
    let block_mean: f64 = frequency.map(|f| sinc(8.0 * f) / sinc(f)).iter().product();
    let squares = picture(4 * SIDE, |x, y| {
        let height = amplitude * fade(x, y);
        let seen =
            |&(level, gain): &(i32, f64)| response(square(level, (gain * height).powi(2) / 2.0));
        let of_mean = 0.01 * (block_mean * height).powi(2) / SEMISATURATION;
        // The mean of a cosine's fourth power is 3/8.
        gains.iter().map(|gain| seen(gain).powi(2)).sum::<f64>() + 0.375 * of_mean * of_mean
    });
    (squares.iter().map(|pixel| f64::from(pixel[0])).sum::<f64>() / squares.len() as f64).sqrt()
}

fn visible_wave(frequency: [f64; 2], amplitude: f64) -> f64 {
    visible(&faded_wave(frequency, 0.5, 0.0), &faded_wave(frequency, 0.0, amplitude))
}

#[test]
fn a_faint_or_a_strong_wave_is_as_visible_as_the_octaves_that_pass_it() {
    let along = [0.02, 0.05, 0.1, 0.2, 0.45].map(|frequency| [frequency, 0.0]);
    for frequency in along.into_iter().chain([[0.0, 0.1], [0.1, 0.3], [0.4, 0.4]]) {
        for amplitude in [0.002, 0.03, 0.3] {
            let expected = expected_of_wave(frequency, amplitude, |_, square| square);
            assert_near([visible_wave(frequency, amplitude) / expected], [1.0], 0.04);
        }
    }
}

#[test]
fn moire_is_more_visible_than_fine_grain_and_than_a_smooth_change_in_any_direction() {
    for [across, down] in [[1.0, 0.0], [0.0, 1.0], [0.6, 0.8]] {
        let [smooth, moire, grain] =
            [0.005, 0.08, 0.45].map(|cycles| visible_wave([across * cycles, down * cycles], 0.02));
        assert!(moire > 4.0 * smooth.max(grain), "{smooth}, {moire}, {grain}");
    }
}

#[test]
fn contrast_masks_an_error_only_where_both_pictures_have_it_and_lost_detail_counts_twice() {
    let masked = |square: f64, both: f64| square / (1.0 + both / 0.035_f64.powi(2)).powf(1.5);
    let twice = |level: i32| if level > 0 { 2.0 } else { 1.0 };
    for (frequency, amplitude) in [([0.1, 0.0], 0.1), ([0.4, 0.4], 0.3)] {
        let reference = faded_wave(frequency, 0.5, amplitude);
        // The picture has 1 + `change` times the reference's wave.
        for change in [0.2, -0.2, -1.0_f64] {
            let expected = expected_of_wave(frequency, change * amplitude, |level, square| {
                let both = square * ((1.0 + change).min(1.0) / change).powi(2);
                masked(if change < 0.0 { twice(level) * square } else { square }, both)
            });
            let error = faded_wave(frequency, 0.0, change * amplitude);
            assert_near([visible(&reference, &error) / expected], [1.0], 0.04);
        }
    }
}

#[test]
fn a_wrong_hue_of_the_right_brightness_is_visible() {
    let redder = vec![[0.07152, -0.02126, 0.0]; SIDE * SIDE];
    let expected = 0.02 * 0.07152_f64.powi(2) / SEMISATURATION;
    assert_near([visible(&picture(SIDE, |_, _| 0.5), &redder)], [expected], 1e-6);
}

#[test]
fn a_black_picture_is_worse_than_the_strongest_noise() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let noise = picture(SIDE, |_, _| if random.random() { 0.5 } else { -0.5 });
    let [black, noisy] = [picture(SIDE, |_, _| -0.5), noise]
        .map(|error| visible(&picture(SIDE, |_, _| 0.5), &error));
    assert!(black > 5.0 * noisy, "{black}, {noisy}");
}

#[test]
fn the_batches_of_the_visible_error_vary_as_much_as_its_seeds_do() {
    let (side, batches) = (256, aalab_results::BATCHES as f64);
    let mask = Mask::new([side; 2], std::iter::repeat_n(true, side * side));
    let (grey, mut random) = (picture(side, |_, _| 0.5), Xoshiro256PlusPlus::seed_from_u64(1));
    let of_noise = |_| {
        let mut errors = Errors::new(&mask);
        errors.add(&picture(side, |_, _| random.random_range(0.4..0.6)), &grey);
        errors.visible()
    };
    let (seeds, mut seen, mut said): (Vec<_>, _, _) = ((0..400).map(of_noise).collect(), 0.0, 0.0);
    for [first, second] in seeds.array_windows() {
        seen += (first.total() / second.total()).ln().powi(2);
        let offs = first.shares().into_iter().zip(second.shares()).map(|(a, b)| f64::from(a - b));
        said += offs.map(|off| off * off).sum::<f64>() * batches / (batches - 1.0);
    }
    // The two coarsest octaves span several squares, so the batches say about a tenth too little.
    assert_near([(seen / said).sqrt()], [1.0], 0.15);
}

#[test]
fn fireflies_that_a_screen_would_clamp_are_no_bias() {
    let render = |seed, offset: f64| {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        picture(SIDE, |_, _| offset + if random.random::<f64>() < 0.25 { 2.0 } else { 0.0 })
    };
    let (truth, slopes) = (picture(SIDE, |_, _| 0.5), picture(SIDE, |_, _| 1.0));
    let meter = BiasMeter { width: SIDE, truth: &truth, slopes: &slopes, truth_noise: 0.0 };
    let bias = |offset| meter.squared([&render(1, offset), &render(2, offset)]).sqrt();
    assert_eq!(bias(0.0), 0.0);
    assert_near([bias(0.4)], [0.4], 0.03);
}
