//! HDR-FLIP: Andersson et al. 2021, "Visualizing Errors in Rendered High Dynamic Range Images".
//!
//! Both images are tone mapped at a series of exposures, and each pixel takes its largest LDR-FLIP.

use aalab_simd::dispatch;
use image::Rgb32FImage;

use crate::convolution::Plane;
use crate::{flip, float_pixels};

/// Narkowicz's fit to the ACES curve, after an exposure of 0.6: the factors of x², x and 1.
const NUMERATOR: [f32; 3] = [0.6 * 0.6 * 2.51, 0.6 * 0.03, 0.0];
const DENOMINATOR: [f32; 3] = [0.6 * 0.6 * 2.43, 0.6 * 0.59, 0.14];
/// The first exposure takes the reference's brightest pixel to this, and the last its median.
const SHOWN: f32 = 0.85;

/// Mean HDR-FLIP of two images in linear light. `map` receives it for each pixel.
pub fn compare(
    reference: &Rgb32FImage,
    test: &Rgb32FImage,
    planes: &mut [Plane; 3],
    map: &mut Plane,
) -> f64 {
    *map = Plane::new(test.width() as usize, test.height() as usize);
    let (mut prepared, mut errors) = (flip::Prepared::default(), Plane::default());
    for gain in gains(reference) {
        expose(reference, gain, planes);
        prepared.fill(planes);
        expose(test, gain, planes);
        flip::fill_maps(&[&prepared], planes, std::slice::from_mut(&mut errors));
        for (y, errors) in errors.rows().enumerate() {
            for (largest, error) in map.row_mut(y).iter_mut().zip(errors) {
                *largest = largest.max(*error);
            }
        }
    }
    map.mean()
}

/// The factor of each exposure: about one to a stop, and at least two.
fn gains(reference: &Rgb32FImage) -> impl Iterator<Item = f32> + use<> {
    let luminance = |&[red, green, blue]: &[f32; 3]| 0.2126 * red + 0.7152 * green + 0.0722 * blue;
    let mut luminances: Vec<f32> = float_pixels(reference).iter().map(luminance).collect();
    let middle = luminances.len() / 2;
    let (_, median, brighter) = luminances.select_nth_unstable_by(middle, f32::total_cmp);
    // The median of a picture on a black background is 0. This floor is that of the authors' tool.
    let median = median.max(f32::EPSILON);
    let peak = brighter.iter().copied().fold(median, f32::max);
    let [a, b, c] = std::array::from_fn(|power| NUMERATOR[power] - SHOWN * DENOMINATOR[power]);
    let exposed = (-b + (b * b - 4.0 * a * c).sqrt()) / (2.0 * a);
    let (start, stop) = ((exposed / peak).log2(), (exposed / median).log2());
    let count = ((stop - start).ceil() as usize).max(2);
    (0..count).map(move |step| (start + (stop - start) * step as f32 / (count - 1) as f32).exp2())
}

/// Fills `planes` with the opponent channels of `image` as a screen would show it.
fn expose(image: &Rgb32FImage, gain: f32, planes: &mut [Plane; 3]) {
    let (level, width) = (aalab_simd::level(), image.width() as usize);
    planes.iter_mut().for_each(|plane| plane.resize(width, image.height() as usize));
    for (y, pixels) in float_pixels(image).chunks_exact(width).enumerate() {
        let [red, green, blue] = planes.each_mut().map(|plane| plane.row_mut(y));
        dispatch!(level, _ => {
            expose_row(pixels, gain, red, green, blue);
            flip::opponent_row(red, green, blue);
        });
    }
}

#[inline(always)]
fn expose_row(
    pixels: &[[f32; 3]],
    gain: f32,
    red: &mut [f32],
    green: &mut [f32],
    blue: &mut [f32],
) {
    for (pixel, ((red, green), blue)) in pixels.iter().zip(red.iter_mut().zip(green).zip(blue)) {
        *red = tone_map(gain * pixel[0]);
        *green = tone_map(gain * pixel[1]);
        *blue = tone_map(gain * pixel[2]);
    }
}

#[inline(always)]
fn tone_map(value: f32) -> f32 {
    // The curve would show a negative value as bright. It is white long before the upper bound,
    // which keeps the square finite.
    let x = value.clamp(0.0, 1e4);
    let quadratic = |[a, b, c]: [f32; 3]| (a * x + b) * x + c;
    (quadratic(NUMERATOR) / quadratic(DENOMINATOR)).min(1.0)
}
