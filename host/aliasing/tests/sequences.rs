//! Flicker, blur and ghosting of sequences whose answers are known.

use std::f64::consts::{FRAC_1_SQRT_2, TAU};

use aalab_aliasing::{Pixel, SequenceErrors, SequenceMeter};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

const SIZE: [usize; 2] = [80, 64];
const RATE: f64 = 30.0;

/// A grey value at a column, a row and a frame.
trait Video: Fn(f64, f64, f64) -> f64 {}
impl<T: Fn(f64, f64, f64) -> f64> Video for T {}

fn measure(frames: usize, shown: impl Video, ideal: impl Video) -> SequenceErrors {
    fn frame(video: &impl Video, time: usize) -> Vec<Pixel> {
        let value = |at: usize| video((at % SIZE[0]) as f64, (at / SIZE[0]) as f64, time as f64);
        (0..SIZE[0] * SIZE[1]).map(|at| [value(at) as f32; 3]).collect()
    }
    let mut meter = SequenceMeter::new(SIZE, [8, 8], frames, RATE, true);
    for time in 0..frames {
        meter.add(&frame(&shown, time), &frame(&ideal, time));
    }
    meter.finish()
}

/// Stripes of `frequency` cycles a pixel that move right by half a pixel a frame.
fn stripes(frequency: f64, amplitude: f64) -> impl Video + Copy {
    move |x: f64, _, time: f64| 0.5 + amplitude * (TAU * frequency * (x - 0.5 * time)).sin()
}

fn grey(_: f64, _: f64, _: f64) -> f64 {
    0.5
}

/// White noise from -1 to 1, anew in each frame.
fn noise(seed: u64) -> impl Video {
    move |x: f64, y: f64, time: f64| {
        let place = (time as u64) << 32 | (y as u64) << 16 | x as u64;
        Xoshiro256PlusPlus::seed_from_u64(seed << 48 | place).random_range(-1.0..1.0)
    }
}

/// The response of the transient channel's Gaussian.
fn seen(frequency: f64) -> f64 {
    (-0.5 * (TAU * frequency * 1.03).powi(2)).exp()
}

#[track_caller]
fn assert_near(found: f64, wanted: f64, share: f64) {
    assert!((found / wanted - 1.0).abs() <= share, "{found} is not within {share} of {wanted}");
}

#[test]
fn a_still_scene_under_a_fixed_pattern_has_no_flicker_however_wrong_it_is() {
    let (ideal, grain) = (stripes(0.125, 0.3), noise(1));
    let errors =
        measure(5, |x, y, _| ideal(x, y, 0.0) + 0.2 * grain(x, y, 0.0), |x, y, _| ideal(x, y, 0.0));
    assert_near(errors.plain.total(), 0.04 / 3.0, 0.05);
    assert_eq!((errors.flicker, errors.ghosting), (0.0, 0.0));
    assert!(errors.flicker_map.iter().all(|flicker| *flicker == 0.0));
}

#[test]
fn flicker_is_weighed_most_near_five_hertz() {
    let flicker = |hertz: f64| {
        let flashing = |_, _, time: f64| 0.5 + 0.1 * (TAU * hertz * time / RATE).cos();
        measure(61, flashing, grey).flicker.sqrt() / (0.1 * FRAC_1_SQRT_2)
    };
    assert_near(flicker(5.0), 1.0, 0.02);
    // The difference of two fading means is a first difference that passes through both.
    let response = |hertz: f64| {
        let pole =
            |keeps: f64| (1.0 - 2.0 * keeps * (TAU * hertz / RATE).cos() + keeps * keeps).sqrt();
        let fading = |seconds: f64| pole((-1.0 / (RATE * seconds)).exp());
        pole(1.0) / (fading(0.015) * fading(0.065))
    };
    for hertz in [0.5, 14.0] {
        assert_near(flicker(hertz), response(hertz) / response(5.0), 0.03);
    }
}

#[test]
fn fine_flicker_is_weighed_by_a_gaussian() {
    let flicker = |frequency: f64| {
        let flashing =
            |x: f64, _, time: f64| 0.5 + 0.1 * (TAU * frequency * x).cos() * (time % 2.0);
        measure(8, flashing, grey).flicker.sqrt()
    };
    assert_near(flicker(0.25) / flicker(0.0), FRAC_1_SQRT_2 * seen(0.25), 0.02);
}

#[test]
fn an_even_error_is_hardly_seen_unless_it_flashes() {
    let steady = measure(8, |_, _, _| 0.6, grey);
    assert_near(steady.visible.total().sqrt(), 0.1 * (1.0 - 0.95), 0.1);
    let flashing = measure(61, |_, _, time: f64| 0.5 + 0.1 * (TAU * 5.0 * time / RATE).cos(), grey);
    assert_near(flashing.visible.total().sqrt(), 2.0 * 0.1 * FRAC_1_SQRT_2, 0.02);
}

#[test]
fn moire_is_all_flicker_and_no_blur() {
    // Nothing of these stripes is below the Nyquist limit.
    let errors = measure(16, stripes(0.875, 0.2), grey);
    assert_near(errors.remainder, 0.02, 1e-3);
    assert!(errors.flicker.sqrt() > 0.05 && errors.ghosting == 0.0);
    let squares = errors.flicker_map.iter().map(|flicker| f64::from(flicker * flicker));
    assert_near(squares.sum::<f64>() / (64.0 * 48.0), errors.flicker, 1e-3);
}

#[test]
fn blur_is_steady_and_is_no_ghost_but_is_visible() {
    let mixed = |gains: [f64; 2]| {
        let (coarse, fine) = (stripes(0.0625, 0.2 * gains[0]), stripes(0.25, 0.2 * gains[1]));
        move |x, y, time| coarse(x, y, time) + fine(x + y, y, time) - 0.5
    };
    let errors = measure(16, mixed([0.9, 0.2]), mixed([1.0, 1.0]));
    let lost = 0.02 * (0.1_f64.powi(2) + 0.8_f64.powi(2));
    assert_near(errors.plain.total(), lost, 1e-3);
    assert!(errors.remainder < 1e-4 * lost && errors.ghosting < 1e-4 * lost);
    assert!(errors.flicker < 1e-3 * errors.visible.total(), "{}", errors.flicker);
    assert!(errors.visible.total() > 0.01 * lost);
}

#[test]
fn a_sequence_that_lags_ghosts_and_one_that_leads_does_not() {
    let ideal = stripes(0.125, 0.2);
    let [late, early] = [-1.0, 1.0]
        .map(|by| measure(17, |x, y, time: f64| ideal(x, y, (time + by).max(0.0)), ideal));
    // Of a turn by this angle, the sine is a shift and the rest a loss of contrast.
    let angle = TAU * 0.125 * 0.5;
    assert_near(late.ghosting, 0.02 * (seen(0.125) * angle.sin()).powi(2) * 16.0 / 17.0, 0.01);
    assert!(late.flicker < 1e-3 * late.visible.total(), "{}", late.flicker);
    assert_eq!(early.ghosting, 0.0);
}

#[test]
fn a_fading_trail_behind_an_object_is_ghosting() {
    let ideal = |x: f64, _, time: f64| f64::from((0.0..10.0).contains(&(x - 10.0 - 3.0 * time)));
    let faded = |x, y, time: f64| {
        let frames = (1..=time as u32).map(|frame| ideal(x, y, frame.into()));
        frames.fold(ideal(x, y, 0.0), |history, now| 0.9 * history + 0.1 * now)
    };
    let errors = measure(16, faded, ideal);
    assert!(errors.ghosting > 0.3 * errors.plain.total(), "{}", errors.ghosting);
    assert!(errors.remainder < 1e-3 * errors.plain.total(), "{}", errors.remainder);
}

#[test]
fn noise_on_a_moving_scene_is_neither_blur_nor_a_ghost_in_any_length() {
    let (ideal, grain) = (stripes(0.125, 0.2), noise(2));
    let shown = |x, y, time| ideal(x, y, time) + 0.1 * grain(x, y, time);
    let [short, long] = [8, 41].map(|frames| measure(frames, shown, ideal));
    for errors in [&short, &long] {
        assert_near(errors.remainder, 0.01 / 3.0, 0.03);
        assert!(errors.ghosting < 1e-3 * errors.remainder);
    }
    assert_near(short.flicker.sqrt(), long.flicker.sqrt(), 0.1);
}

#[test]
fn a_picture_smaller_than_a_block_is_measured() {
    let mut meter = SequenceMeter::new([3, 1], [0, 0], 2, RATE, true);
    meter.add(&[[0.5; 3]; 3], &[[0.5; 3]; 3]);
    assert_near(meter.add(&[[0.75; 3]; 3], &[[0.5; 3]; 3]).plain, 0.25, 1e-6);
    assert!(meter.finish().flicker > 0.0);
}
