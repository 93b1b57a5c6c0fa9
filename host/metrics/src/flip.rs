//! LDR-FLIP: Andersson et al. 2020, "FLIP: A Difference Evaluator for Alternating Images".
//!
//! The colour pipeline blurs both images as the eye would and measures their distance in a
//! Hunt-adjusted L*a*b*; the feature pipeline amplifies that where edges or points differ.

use std::f64::consts::PI;
use std::sync::LazyLock;

use aalab_simd::dispatch;
use fearless_simd::Simd;
use image::RgbImage;

use crate::convolution::{Filters, Plane, Taps, gaussian};
use crate::elementary::{cube_root, power};
use crate::pixel_rows;

/// The default observer: 0.7 m from a screen that is 0.7 m and 3840 pixels wide.
const PIXELS_PER_DEGREE: f64 = 3840.0 * PI / 180.0;
const COLOUR_EXPONENT: f32 = 0.7;
/// The first 40% of the range of colour distances takes 95% of the range of errors.
const KNEE: (f32, f32) = (0.4, 0.95);

/// Linear sRGB to CIE XYZ divided by the D65 white point, and back.
const TO_XYZ: [[f32; 3]; 3] = [
    [0.433_895_38, 0.376_242_37, 0.189_862_24],
    [0.212_636_83, 0.715_182_96, 0.072_180_2],
    [0.017_752_424, 0.109_465_63, 0.872_781_93],
];
const FROM_XYZ: [[f32; 3]; 3] = [
    [3.080_342, -1.537_398_9, -0.542_943],
    [-0.921_178_4, 1.875_93, 0.045_248_41],
    [0.052_881_293, -0.204_011_2, 1.151_13],
];

/// A pixel's lightness, Hunt-adjusted a* and b*, edge strength and point strength.
const PERCEPTS: usize = 5;

/// Three standard deviations of the widest colour filter, and of the feature detectors.
const COLOUR_RADIUS: usize = 10;
const FEATURE_RADIUS: usize = 9;
/// The other two colour filters are narrow: their weights beyond this are under 2e-7.
const NARROW_RADIUS: usize = 5;

struct Model {
    linear: [f32; 256],
    achromatic: Filters<NARROW_RADIUS>,
    red_green: Filters<NARROW_RADIUS>,
    /// The blue-yellow sensitivity is a sum of two Gaussians.
    blue_yellow: Filters<COLOUR_RADIUS, 2>,
    /// Each of those two alone, with its share.
    lobes: [(Filters<COLOUR_RADIUS>, f32); 2],
    smooth_point_edge: Filters<FEATURE_RADIUS, 3, 1>,
    point_edge: Filters<FEATURE_RADIUS, 2, 1>,
    smooth: Filters<FEATURE_RADIUS>,
    /// The compressed distance from green to blue, the largest that there is.
    largest_distance: f32,
}

static MODEL: LazyLock<Model> = LazyLock::new(|| {
    // Contrast sensitivity is a * sqrt(pi / b) * exp(-pi^2 r^2 / b), with r in degrees.
    let sigma = |b: f64| (b / 2.0).sqrt() / PI * PIXELS_PER_DEGREE;
    let lobe = |b: f64| Taps::gaussian(COLOUR_RADIUS, sigma(b));
    let lobes = [(34.1, 0.04), (13.5, 0.025)].map(|(a, b)| {
        let offsets = (0..=2 * COLOUR_RADIUS).map(|tap| tap as f64 - COLOUR_RADIUS as f64);
        let sum: f64 = offsets.map(|offset| gaussian(offset, sigma(b))).sum();
        (b, a * (PI / b).sqrt() * sum * sum)
    });
    let total = lobes[0].1 + lobes[1].1;
    let feature_sigma = 0.5 * 0.082 * PIXELS_PER_DEGREE;
    let detector = |shape: fn(f64) -> f64| {
        Taps::normalised(FEATURE_RADIUS, |x| shape(x / feature_sigma) * gaussian(x, feature_sigma))
    };
    let smooth = || detector(|_| 1.0);
    let (point, edge) = (|| detector(|x| x * x - 1.0), || detector(|x| -x));
    let decode = |value: f64| {
        if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) }
    };
    Model {
        linear: std::array::from_fn(|byte| decode(byte as f64 / 255.0) as f32),
        achromatic: Filters([Taps::gaussian(NARROW_RADIUS, sigma(0.0047))]),
        red_green: Filters([Taps::gaussian(NARROW_RADIUS, sigma(0.0053))]),
        blue_yellow: Filters(lobes.map(|(b, _)| lobe(b))),
        lobes: lobes.map(|(b, weight)| (Filters([lobe(b)]), (weight / total) as f32)),
        smooth_point_edge: Filters([smooth(), point(), edge()]),
        point_edge: Filters([point(), edge()]),
        smooth: Filters([smooth()]),
        largest_distance: colour_distance(hunt_lab([0.0, 1.0, 0.0]), hunt_lab([0.0, 0.0, 1.0])),
    }
});

/// What the observer perceives of the reference: for each of its rows, one of each percept.
#[derive(Default)]
pub struct Prepared(Plane);

impl Prepared {
    pub fn new(image: &RgbImage) -> Self {
        let (mut prepared, mut planes) = (Self::default(), Default::default());
        opponent_planes(image, &mut planes);
        prepared.fill(&planes);
        prepared
    }

    /// Takes a new reference, as the planes that [`opponent_row`] gives.
    pub fn fill(&mut self, opponents: &[Plane; 3]) {
        self.0.resize(opponents[0].width, PERCEPTS * opponents[0].height);
        perceive(opponents, |y, rows| {
            for (percept, row) in rows.rows().enumerate() {
                self.0.row_mut(PERCEPTS * y + percept).copy_from_slice(row);
            }
        });
    }
}

/// Each pixel's FLIP against each reference, for a test image as the planes that [`opponent_row`]
/// gives.
pub fn fill_maps(references: &[&Prepared], opponents: &[Plane; 3], maps: &mut [Plane]) {
    maps.iter_mut().for_each(|map| map.resize(opponents[0].width, opponents[0].height));
    let (level, largest_distance) = (aalab_simd::level(), MODEL.largest_distance);
    perceive(opponents, |y, rows| {
        let test = std::array::from_fn(|percept| rows.row(percept));
        for (reference, map) in references.iter().zip(&mut *maps) {
            (0..PERCEPTS)
                .for_each(|percept| reference.0.prefetch_row(PERCEPTS * (y + 1) + percept));
            let reference = std::array::from_fn(|percept| reference.0.row(PERCEPTS * y + percept));
            dispatch!(level, _ => error_row(reference, test, largest_distance, map.row_mut(y)));
        }
    });
}

/// Calls `visit` for each row of an image, with a plane that has one row per percept.
fn perceive(opponents: &[Plane; 3], mut visit: impl FnMut(usize, &Plane)) {
    let (width, height) = (opponents[0].width, opponents[0].height);
    let mut scratch = [7, 8].map(|rows| Plane::new(width, rows));
    let mut percepts = Plane::new(width, PERCEPTS);
    for y in 0..height {
        perceive_row(opponents, y, &mut scratch, &mut percepts);
        visit(y, &percepts);
    }
}

fn perceive_row(opponents: &[Plane; 3], y: usize, scratch: &mut [Plane; 2], percepts: &mut Plane) {
    let (model, [columns, blurred]) = (&*MODEL, scratch);
    dispatch!(simd => blur_row(simd, model, opponents, y, columns, blurred));
    let [lightness, a, b, edges, points] = percepts.first_rows_mut();
    let rows: [&[f32]; 8] = std::array::from_fn(|row| blurred.row(row));
    let shares = [model.lobes[0].1, model.lobes[1].1];
    dispatch!(_ => {
        lab_row([rows[0], rows[1], rows[2], rows[3]], shares, lightness, a, b);
        magnitude_row(rows[4], rows[6], points);
        magnitude_row(rows[5], rows[7], edges);
    });
}

/// Fills `blurred` with the four colour filters' rows, then those of the point and edge detectors
/// across, and then down.
#[inline(always)]
fn blur_row<S: Simd>(
    simd: S,
    model: &Model,
    [luminance, red_green, blue_yellow]: &[Plane; 3],
    y: usize,
    columns: &mut Plane,
    blurred: &mut Plane,
) {
    let place = (y, luminance.height);
    for (row, (plane, filter)) in
        [(luminance, &model.achromatic), (red_green, &model.red_green)].into_iter().enumerate()
    {
        filter.down(simd, plane, place, (columns, row));
    }
    model.blue_yellow.down(simd, blue_yellow, place, (columns, 2));
    model.smooth_point_edge.down(simd, luminance, place, (columns, 4));
    for (row, filter) in [&model.achromatic, &model.red_green].into_iter().enumerate() {
        filter.across(simd, (columns, row), (blurred, row));
    }
    for (lobe, (filter, _)) in model.lobes.iter().enumerate() {
        filter.across(simd, (columns, 2 + lobe), (blurred, 2 + lobe));
    }
    model.point_edge.across(simd, (columns, 4), (blurred, 4));
    for detector in 0..2 {
        model.smooth.across(simd, (columns, 5 + detector), (blurred, 6 + detector));
    }
}

pub fn opponent_planes(image: &RgbImage, planes: &mut [Plane; 3]) {
    let (linear, level) = (&MODEL.linear, aalab_simd::level());
    for plane in planes.iter_mut() {
        plane.resize(image.width() as usize, image.height() as usize);
    }
    for (y, pixels) in pixel_rows(image).enumerate() {
        let [first, second, third] = planes.each_mut().map(|plane| plane.row_mut(y));
        for (pixel, ((red, green), blue)) in
            pixels.iter().zip(first.iter_mut().zip(&mut *second).zip(&mut *third))
        {
            [*red, *green, *blue] = pixel.map(|byte| linear[usize::from(byte)]);
        }
        dispatch!(level, _ => opponent_row(first, second, third));
    }
}

/// Turns linear RGB into Y, X - Y and Y - Z: the paper's YCxCz without its scale factors, which
/// filtering ignores.
#[inline(always)]
pub fn opponent_row(first: &mut [f32], second: &mut [f32], third: &mut [f32]) {
    for ((first, second), third) in first.iter_mut().zip(second).zip(third) {
        let [x, y, z] = transform(&TO_XYZ, [*first, *second, *third]);
        (*first, *second, *third) = (y, x - y, y - z);
    }
}

#[inline(always)]
fn lab_row(
    blurred: [&[f32]; 4],
    shares: [f32; 2],
    lightness: &mut [f32],
    a: &mut [f32],
    b: &mut [f32],
) {
    let opponents = blurred[0].iter().zip(blurred[1]).zip(blurred[2].iter().zip(blurred[3]));
    let outputs = lightness.iter_mut().zip(a).zip(b);
    for (((&y, red_green), (wide, narrow)), ((lightness, a), b)) in opponents.zip(outputs) {
        let blue_yellow = wide * shares[0] + narrow * shares[1];
        let [red, green, blue] = transform(&FROM_XYZ, [y + red_green, y, y - blue_yellow]);
        [*lightness, *a, *b] =
            hunt_lab([red.clamp(0.0, 1.0), green.clamp(0.0, 1.0), blue.clamp(0.0, 1.0)]);
    }
}

#[inline(always)]
fn magnitude_row(across: &[f32], down: &[f32], output: &mut [f32]) {
    for ((across, down), output) in across.iter().zip(down).zip(output) {
        *output = (across * across + down * down).sqrt();
    }
}

#[inline(always)]
fn error_row(
    reference: [&[f32]; PERCEPTS],
    test: [&[f32]; PERCEPTS],
    largest_distance: f32,
    output: &mut [f32],
) {
    let width = output.len();
    let (reference, test) = (cut(reference, width), cut(test, width));
    let knee = KNEE.0 * largest_distance;
    let (slope_below, slope_above) = (KNEE.1 / knee, (1.0 - KNEE.1) / (largest_distance - knee));
    for x in 0..width {
        let distance = colour_distance(
            [reference[0][x], reference[1][x], reference[2][x]],
            [test[0][x], test[1][x], test[2][x]],
        );
        output[x] = if distance < knee {
            distance * slope_below
        } else {
            KNEE.1 + (distance - knee) * slope_above
        };
    }
    // In one loop, the second power would wait for the first.
    for x in 0..width {
        let feature =
            (reference[3][x] - test[3][x]).abs().max((reference[4][x] - test[4][x]).abs());
        output[x] = power(output[x], 1.0 - (feature * std::f32::consts::FRAC_1_SQRT_2).sqrt());
    }
}

/// Shows the compiler that the rows are equally long, which removes their bounds checks.
#[inline(always)]
fn cut(rows: [&[f32]; PERCEPTS], width: usize) -> [&[f32]; PERCEPTS] {
    [&rows[0][..width], &rows[1][..width], &rows[2][..width], &rows[3][..width], &rows[4][..width]]
}

/// The HyAB distance, compressed.
#[inline(always)]
fn colour_distance(first: [f32; 3], second: [f32; 3]) -> f32 {
    let (a, b) = (first[1] - second[1], first[2] - second[2]);
    power((first[0] - second[0]).abs() + (a * a + b * b).sqrt(), COLOUR_EXPONENT)
}

/// CIE L*a*b* with the chroma scaled by lightness, for the Hunt effect.
#[inline(always)]
fn hunt_lab(linear_rgb: [f32; 3]) -> [f32; 3] {
    let [x, y, z] = transform(&TO_XYZ, linear_rgb);
    let (x, y, z) = (lab_curve(x), lab_curve(y), lab_curve(z));
    let lightness = 116.0 * y - 16.0;
    [lightness, 5.0 * lightness * (x - y), 2.0 * lightness * (y - z)]
}

#[inline(always)]
fn lab_curve(value: f32) -> f32 {
    const DELTA: f32 = 6.0 / 29.0;
    const TOE: f32 = DELTA * DELTA * DELTA;
    let root = cube_root(value.max(TOE));
    if value > TOE { root } else { value * (1.0 / (3.0 * DELTA * DELTA)) + 4.0 / 29.0 }
}

#[inline(always)]
fn transform([first, second, third]: &[[f32; 3]; 3], [x, y, z]: [f32; 3]) -> [f32; 3] {
    [
        first[0] * x + first[1] * y + first[2] * z,
        second[0] * x + second[1] * y + second[2] * z,
        third[0] * x + third[1] * y + third[2] * z,
    ]
}
