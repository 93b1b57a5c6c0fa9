//! LDR-FLIP: Andersson et al. 2020, "FLIP: A Difference Evaluator for Alternating Images".
//!
//! The colour pipeline blurs both images as the eye would and measures their distance in a
//! Hunt-adjusted L*a*b*; the feature pipeline amplifies that where edges or points differ.

use std::f64::consts::PI;
use std::sync::LazyLock;

use aalab_simd::dispatch;
use image::RgbImage;

use crate::convolution::{Plane, RowFilter, Taps, gaussian};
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

struct Model {
    linear: [f32; 256],
    achromatic: Taps,
    red_green: Taps,
    /// The blue-yellow sensitivity is a sum of two Gaussians; each with its share.
    blue_yellow: [(Taps, f32); 2],
    smooth: Taps,
    edge: Taps,
    point: Taps,
    /// The compressed distance from green to blue, the largest that there is.
    largest_distance: f32,
}

static MODEL: LazyLock<Model> = LazyLock::new(|| {
    // Contrast sensitivity is a * sqrt(pi / b) * exp(-pi^2 r^2 / b), with r in degrees.
    let sigma = |b: f64| (b / 2.0).sqrt() / PI * PIXELS_PER_DEGREE;
    let radius = (3.0 * sigma(0.04)).ceil() as usize;
    let lobes = [(34.1, 0.04), (13.5, 0.025)].map(|(a, b)| {
        let sum: f64 =
            (0..=2 * radius).map(|tap| gaussian(tap as f64 - radius as f64, sigma(b))).sum();
        (Taps::gaussian(radius, sigma(b)), a * (PI / b).sqrt() * sum * sum)
    });
    let total = lobes[0].1 + lobes[1].1;
    let feature_sigma = 0.5 * 0.082 * PIXELS_PER_DEGREE;
    let feature_radius = (3.0 * feature_sigma).ceil() as usize;
    let decode = |value: f64| {
        if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) }
    };
    Model {
        linear: std::array::from_fn(|byte| decode(byte as f64 / 255.0) as f32),
        // These two are narrow: their weights beyond 5 pixels are under 2e-7.
        achromatic: Taps::gaussian(5, sigma(0.0047)),
        red_green: Taps::gaussian(5, sigma(0.0053)),
        blue_yellow: lobes.map(|(taps, weight)| (taps, (weight / total) as f32)),
        smooth: Taps::gaussian(feature_radius, feature_sigma),
        edge: Taps::normalised(feature_radius, |x| -x * gaussian(x, feature_sigma)),
        point: Taps::normalised(feature_radius, |x| {
            ((x / feature_sigma).powi(2) - 1.0) * gaussian(x, feature_sigma)
        }),
        largest_distance: colour_distance(hunt_lab([0.0, 1.0, 0.0]), hunt_lab([0.0, 0.0, 1.0])),
    }
});

/// What the observer perceives of the reference.
#[derive(Default)]
pub struct Prepared([Plane; PERCEPTS]);

impl Prepared {
    pub fn new(image: &RgbImage, planes: &mut [Plane; 3]) -> Self {
        let mut prepared = Self::default();
        opponent_planes(image, planes);
        prepared.fill(planes);
        prepared
    }

    /// Takes a new reference, as the planes that [`opponent_row`] gives.
    pub fn fill(&mut self, opponents: &[Plane; 3]) {
        self.0.iter_mut().for_each(|plane| plane.resize(opponents[0].width, opponents[0].height));
        perceive(opponents, |y, rows| {
            for (plane, row) in self.0.iter_mut().zip(rows.rows()) {
                plane.row_mut(y).copy_from_slice(row);
            }
        });
    }

    /// Mean FLIP. `map` receives it for each pixel.
    pub fn compare(&self, test: &RgbImage, planes: &mut [Plane; 3], map: &mut Plane) -> f64 {
        opponent_planes(test, planes);
        self.fill_map(planes, map);
        map.mean()
    }

    /// Each pixel's FLIP, for a test image as the planes that [`opponent_row`] gives.
    pub fn fill_map(&self, opponents: &[Plane; 3], map: &mut Plane) {
        map.resize(opponents[0].width, opponents[0].height);
        let (level, largest_distance) = (aalab_simd::level(), MODEL.largest_distance);
        perceive(opponents, |y, rows| {
            let reference = self.0.each_ref().map(|plane| plane.row(y));
            let test = std::array::from_fn(|percept| rows.row(percept));
            dispatch!(level, _ => error_row(reference, test, largest_distance, map.row_mut(y)));
        });
    }
}

/// Calls `visit` for each row of an image, with a plane that has one row per percept.
fn perceive(opponents: &[Plane; 3], mut visit: impl FnMut(usize, &Plane)) {
    let (model, level) = (&*MODEL, aalab_simd::level());
    let [luminance, red_green, blue_yellow] = opponents;
    let (width, height) = (luminance.width, luminance.height);
    let mut filter = RowFilter::new(width);
    let mut colour = [(); 4].map(|()| filter.output_row());
    let mut features = [(); 4].map(|()| filter.output_row());
    let mut percepts = Plane::new(width, PERCEPTS);
    let shares = model.blue_yellow.each_ref().map(|lobe| lobe.1);
    for y in 0..height {
        let blurs = [
            (luminance, &model.achromatic),
            (red_green, &model.red_green),
            (blue_yellow, &model.blue_yellow[0].0),
            (blue_yellow, &model.blue_yellow[1].0),
        ];
        for ((plane, taps), row) in blurs.into_iter().zip(&mut colour) {
            filter.down(plane, y, taps).across(taps, row);
        }
        filter.down(luminance, y, &model.smooth).across(&model.edge, &mut features[0]);
        filter.across(&model.point, &mut features[2]);
        filter.down(luminance, y, &model.edge).across(&model.smooth, &mut features[1]);
        filter.down(luminance, y, &model.point).across(&model.smooth, &mut features[3]);
        let [lightness, a, b, edges, points] = percepts.first_rows_mut();
        dispatch!(level, _ => {
            lab_row(&colour, shares, lightness, a, b);
            magnitude_row(&features[0], &features[1], edges);
            magnitude_row(&features[2], &features[3], points);
        });
        visit(y, &percepts);
    }
}

fn opponent_planes(image: &RgbImage, planes: &mut [Plane; 3]) {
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
    blurred: &[Vec<f32>; 4],
    shares: [f32; 2],
    lightness: &mut [f32],
    a: &mut [f32],
    b: &mut [f32],
) {
    let opponents = blurred[0].iter().zip(&blurred[1]).zip(blurred[2].iter().zip(&blurred[3]));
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
        let colour = if distance < knee {
            distance * slope_below
        } else {
            KNEE.1 + (distance - knee) * slope_above
        };
        let feature =
            (reference[3][x] - test[3][x]).abs().max((reference[4][x] - test[4][x]).abs());
        output[x] = power(colour, 1.0 - (feature * std::f32::consts::FRAC_1_SQRT_2).sqrt());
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
