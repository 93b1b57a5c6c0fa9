//! Ways to read an image that undo a slip over the whole of it.

use image::RgbImage;

use super::candidate::TOLERANCE;
use super::ranges::Ranges;
use crate::{Cause, Finding};

const FARTHEST_SHIFT: i32 = 20;
/// Every shift is tried on this many probes, and the best few go on.
const SHIFT_PROBES: usize = 384;
const SHIFTS_KEPT: usize = 6;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ImageCorrection {
    Plain,
    /// The picture lies this far to the right of and below its place.
    Shifted([i32; 2]),
    /// Along x, along y.
    Flipped([bool; 2]),
    /// Values were raised to this power.
    Gamma(f32),
    SrgbEncoded,
    SrgbDecoded,
    /// Values were multiplied by this.
    Scaled(f32),
    RedAndBlueSwapped,
}

impl ImageCorrection {
    /// The shifts that bring `image` nearest to the `expected` values at `pixels`, best first, and
    /// then those of one pixel.
    pub fn shifts(image: &RgbImage, pixels: &[[u16; 2]], expected: &Ranges) -> Vec<Self> {
        let probes: Vec<_> = (pixels.iter().take(SHIFT_PROBES).enumerate())
            .map(|(probe, at)| (at, [0, 1, 2].map(|channel| expected.middle(probe, channel) as u8)))
            .collect();
        let mean_error = |[right, down]: [i32; 2]| {
            let (mut sum, mut count) = (0, 1);
            for &(&[x, y], ref colour) in &probes {
                let (x, y) = (u32::from(x), u32::from(y));
                let found = image
                    .get_pixel_checked(x.wrapping_add_signed(right), y.wrapping_add_signed(down));
                if let Some(found) = found {
                    let errors = found.0.iter().zip(colour).map(|(a, b)| u32::from(a.abs_diff(*b)));
                    (sum, count) = (sum + errors.sum::<u32>(), count + 1);
                }
            }
            256 * sum / count
        };
        // Most of a small image must stay in view.
        let farthest = FARTHEST_SHIFT.min(image.width().min(image.height()) as i32 / 8).max(1);
        let reach = || -farthest..=farthest;
        let mut shifts: Vec<_> = reach().flat_map(|y| reach().map(move |x| [x, y])).collect();
        shifts.retain(|shift| *shift != [0, 0]);
        shifts.sort_by_cached_key(|&[x, y]| (mean_error([x, y]), x * x + y * y));
        let is_kept =
            |(rank, [x, y]): &(usize, [i32; 2])| *rank < SHIFTS_KEPT || x * x + y * y <= 2;
        shifts.into_iter().enumerate().filter(is_kept).map(|(_, by)| Self::Shifted(by)).collect()
    }

    /// Every other slip worth trying on `observed`, whose right values are about `expected`.
    pub fn slips(observed: &Ranges, expected: &Ranges) -> Vec<Self> {
        let mut corrections =
            Vec::from([[false, true], [true, false], [true, true]].map(Self::Flipped));
        corrections.extend([
            Self::Gamma(1.0 / 2.2),
            Self::Gamma(2.2),
            Self::SrgbEncoded,
            Self::SrgbDecoded,
        ]);
        corrections.push(Self::RedAndBlueSwapped);
        let differs = |factor: &f32| (0.1..10.0).contains(factor) && (factor - 1.0).abs() > 0.02;
        corrections.extend(
            typical(observed, expected, |found, right| found.ln() / right.ln())
                .filter(differs)
                .map(Self::Gamma),
        );
        corrections.extend(
            typical(observed, expected, |found, right| found / right)
                .filter(differs)
                .map(Self::Scaled),
        );
        corrections
    }

    /// What the image would hold at `pixels` without the slip.
    pub fn read(self, image: &RgbImage, pixels: &[[u16; 2]]) -> Ranges {
        let (width, height) = image.dimensions();
        let source = |&[x, y]: &[u16; 2]| {
            let (x, y) = (u32::from(x), u32::from(y));
            let (x, y) = match self {
                Self::Shifted([right, down]) => {
                    (x.wrapping_add_signed(right), y.wrapping_add_signed(down))
                }
                Self::Flipped([across, down]) => {
                    (if across { width - 1 - x } else { x }, if down { height - 1 - y } else { y })
                }
                _ => (x, y),
            };
            image.get_pixel_checked(x, y).map(|pixel| pixel.0)
        };
        let colours: Vec<_> = pixels.iter().map(source).collect();
        let originals = self.originals();
        Ranges::from_fn(pixels.len(), |probe, channel| {
            let channel = if self == Self::RedAndBlueSwapped { 2 - channel } else { channel };
            colours[probe].map_or([0, 255], |colour| originals[usize::from(colour[channel])])
        })
    }

    /// For each byte, the range of bytes that it may have been.
    fn originals(self) -> [[u8; 2]; 256] {
        let undo = |value: f32| match self {
            Self::Gamma(exponent) => Some(value.powf(exponent.recip())),
            Self::Scaled(factor) => Some(value / factor),
            // IEC 61966-2-1.
            Self::SrgbEncoded if value <= 0.04045 => Some(value / 12.92),
            Self::SrgbEncoded => Some(((value + 0.055) / 1.055).powf(2.4)),
            Self::SrgbDecoded if value <= 0.003_130_8 => Some(value * 12.92),
            Self::SrgbDecoded => Some(1.055 * value.powf(1.0 / 2.4) - 0.055),
            _ => None,
        };
        std::array::from_fn(|byte| {
            let ends =
                [(byte as f32 - 0.5).max(0.0), byte as f32 + 1.0].map(|end| undo(end / 255.0));
            match ends {
                [Some(low), Some(high)] => {
                    [(255.0 * low) as u8, if byte == 255 { 255 } else { (255.0 * high) as u8 }]
                }
                _ => [byte as u8; 2],
            }
        })
    }

    pub fn finding(self) -> Option<Finding> {
        let (cause, message) = match self {
            Self::Plain => return None,
            Self::Shifted([right, down]) => {
                let parts = [
                    distance(down, "row", ["high", "low"]),
                    distance(right, "column", ["far left", "far right"]),
                ];
                (Cause::Shift, parts.into_iter().flatten().collect::<Vec<_>>().join(" and "))
            }
            Self::Flipped([false, _]) => (Cause::Flip, "upside down".to_owned()),
            Self::Flipped([true, false]) => (Cause::Flip, "mirrored left to right".to_owned()),
            Self::Flipped([true, true]) => (Cause::Flip, "turned by 180 degrees".to_owned()),
            Self::Gamma(exponent) => {
                let look = if exponent < 1.0 { "bright" } else { "dark" };
                (
                    Cause::Gamma,
                    format!(
                        "too {look}: values are raised to the power {exponent:.2}, and should have no gamma"
                    ),
                )
            }
            Self::SrgbEncoded => (
                Cause::Gamma,
                "too bright: values are sRGB-encoded, and should have no gamma".to_owned(),
            ),
            Self::SrgbDecoded => (
                Cause::Gamma,
                "too dark: values are sRGB-decoded, and should have no gamma".to_owned(),
            ),
            Self::Scaled(factor) => {
                (Cause::Brightness, format!("every value is {factor:.2} times what it should be"))
            }
            Self::RedAndBlueSwapped => (Cause::ChannelOrder, "red and blue are swapped".to_owned()),
        };
        Some(Finding::new(cause, message))
    }
}

fn distance(steps: i32, unit: &str, [before, after]: [&str; 2]) -> Option<String> {
    let side = if steps < 0 { before } else { after };
    match steps.abs() {
        0 => None,
        1 => Some(format!("one {unit} too {side}")),
        count => Some(format!("{count} {unit}s too {side}")),
    }
}

/// The median of `relation` over the mid-tones whose right value is known closely.
fn typical(
    observed: &Ranges,
    expected: &Ranges,
    relation: impl Fn(f32, f32) -> f32,
) -> Option<f32> {
    let probes = 0..observed.len().min(expected.len()).min(4096);
    let mut values: Vec<f32> = (probes.flat_map(|probe| [0, 1, 2].map(|channel| (probe, channel))))
        .filter_map(|(probe, channel)| {
            let [low, high] = expected.get(probe, channel);
            let [found, right] =
                [observed, expected].map(|ranges| ranges.middle(probe, channel) + 0.5);
            let is_useful = high - low <= 2 * TOLERANCE + 2
                && (30.0..220.0).contains(&right)
                && (5.0..250.0).contains(&found);
            is_useful.then(|| relation(found / 255.0, right / 255.0))
        })
        .collect();
    values.sort_by(f32::total_cmp);
    values.get(values.len() / 2).copied()
}
