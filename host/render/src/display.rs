//! From a picture's values to what a screen shows. Every cell passes here, so the loops use vectors.

use aalab_scene::ColourSpace;

use crate::lanes::dispatch;

/// Clamps the values, and gives linear light the sRGB curve of IEC 61966-2-1.
pub fn encode(space: ColourSpace, values: &mut [f32]) {
    values.iter_mut().for_each(|value| *value = value.clamp(0.0, 1.0));
    if space == ColourSpace::Linear {
        dispatch!(_ => for value in values.iter_mut() {
            let curved = 1.055f32 * five_twelfths(value.max(0.003)) - 0.055;
            *value = if *value <= 0.003_130_8 { 12.92 * *value } else { curved.min(1.0) };
        });
    }
}

/// The power 1 / 2.4, as the fourth root of x^2 / cbrt(x).
#[inline(always)]
fn five_twelfths(x: f32) -> f32 {
    // A float's bits go with its logarithm, which gives the inverse cube root to within 4%.
    let mut inverse = f32::from_bits(0x54a2_1d2a - x.to_bits() / 3);
    for _ in 0..3 {
        inverse += inverse * (1.0 - x * inverse * inverse * inverse) * (1.0 / 3.0);
    }
    (x * x * inverse).sqrt().sqrt()
}

/// `value as u8` for a value from 0 to under 256, without the checks that keep a cast from vectors.
#[inline(always)]
pub fn truncate(value: f32) -> u8 {
    let nearest = aalab_simd::nearest(value);
    (nearest - i32::from(nearest as f32 > value)) as u8
}

#[test]
fn the_curve_and_the_bytes_are_those_of_the_plain_formulas() {
    let linear: Vec<f32> = (0..=100_000).map(|step| (step as f32 / 1e5).powi(2)).collect();
    let mut encoded = linear.clone();
    encode(ColourSpace::Linear, &mut encoded);
    for (linear, encoded) in linear.into_iter().map(f64::from).zip(encoded) {
        let exact = if linear <= 0.003_130_8 {
            12.92 * linear
        } else {
            1.055 * linear.powf(1.0 / 2.4) - 0.055
        };
        assert!((f64::from(encoded) - exact).abs() < 3e-7, "{linear}: {encoded}, not {exact}");
    }
    for value in (0..256 * 8).map(|step| step as f32 / 8.0) {
        for value in [value, value.next_up(), value.next_down().max(0.0)] {
            assert_eq!(truncate(value), value as u8, "{value}");
        }
    }
}
