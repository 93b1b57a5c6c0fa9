//! How texels are stored. Minified look-ups miss the cache, so the smallest faithful format wins.

use aalab_plugin_api::Image;
use aalab_simd::dispatch;
use fearless_simd::prelude::*;

/// Adding this to a smaller positive float leaves the nearest integer in the low bits.
const ROUNDER: f32 = (1 << 23) as f32;
/// Texels that span more than this keep their floats, so 16 bits are never off by more than 1.2e-5.
const WIDEST_SPAN_FOR_SHORTS: f32 = 1.5;

/// The size of a channel. The discriminant counts the 32-bit words of a texel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Bytes = 1,
    Shorts = 2,
    Floats = 4,
}

/// A stored number `n` stands for `zero + n / steps_per_unit`.
#[derive(Clone, Copy, Debug)]
pub struct Encoding {
    pub format: Format,
    zero: f32,
    steps_per_unit: f32,
    /// Its reciprocal, and what rounding left out of that.
    step: [f32; 2],
    /// From 0 to 1, or as far as the texels reach beyond. Negative lobes overshoot no further.
    limits: [f32; 2],
}

/// What decides the format of some texels. Each number is kept for four texels at a time.
pub struct Survey {
    lowest: [f32; 16],
    highest: [f32; 16],
    off_byte: [f32; 16],
}

impl Survey {
    pub fn of(images: &[Image]) -> Self {
        let mut survey =
            Self { lowest: [f32::MAX; 16], highest: [f32::MIN; 16], off_byte: [0.0; 16] };
        images.iter().for_each(|image| survey.add(&image.texels));
        survey
    }

    pub fn add(&mut self, texels: &[[f32; 4]]) {
        let Self { mut lowest, mut highest, mut off_byte } = *self;
        // These comparisons are single instructions, unlike `f32::max`.
        let larger = |a: f32, b: f32| if a > b { a } else { b };
        let mut visit = |values: &[f32]| {
            for (index, &value) in values.iter().enumerate() {
                lowest[index] = if lowest[index] < value { lowest[index] } else { value };
                highest[index] = larger(highest[index], value);
                let byte = value * 255.0;
                off_byte[index] = larger(off_byte[index], (byte + ROUNDER - ROUNDER - byte).abs());
            }
        };
        let (groups, rest) = texels.as_flattened().as_chunks::<16>();
        groups.iter().for_each(|group| visit(group));
        visit(rest);
        *self = Self { lowest, highest, off_byte };
    }
}

impl Encoding {
    /// The smallest format that holds all the texels of the survey.
    pub fn choose(survey: &Survey) -> Self {
        Self::new(survey, true)
    }

    /// The smallest format that holds any average of the texels of `image`.
    pub fn for_averages_of(image: &Image) -> Self {
        Self::new(&Survey::of(std::slice::from_ref(image)), false)
    }

    fn new(survey: &Survey, may_be_bytes: bool) -> Self {
        let rgb = |values: [f32; 16]| (0..16).filter(|i| i % 4 != 3).map(move |i| values[i]);
        let lowest = rgb(survey.lowest).fold(f32::MAX, f32::min);
        let highest = rgb(survey.highest).fold(f32::MIN, f32::max);
        let all_bytes = may_be_bytes
            && lowest >= 0.0
            && highest <= 1.0
            && rgb(survey.off_byte).all(|error| error < 1e-4);
        let span = highest - lowest;
        let (format, zero, steps_per_unit) = if all_bytes {
            (Format::Bytes, 0.0, 255.0)
        } else if span <= WIDEST_SPAN_FOR_SHORTS {
            (Format::Shorts, lowest, 65535.0 / span.max(1e-6))
        } else {
            (Format::Floats, 0.0, 1.0)
        };
        let exact_step = f64::from(steps_per_unit).recip();
        let step = [exact_step as f32, (exact_step - f64::from(exact_step as f32)) as f32];
        Self { format, zero, steps_per_unit, step, limits: [lowest.min(0.0), highest.max(1.0)] }
    }

    /// Appends the stored form of `texels` to `words`.
    pub fn encode(&self, texels: &[[f32; 4]], words: &mut Vec<u32>) {
        if self.format == Format::Floats {
            return words.extend(texels.as_flattened().iter().map(|value| value.to_bits()));
        }
        let start = words.len();
        words.resize(start + texels.len() * self.format as usize, 0);
        let words = &mut words[start..];
        dispatch!(_ => {
            if self.format == Format::Bytes {
                for (word, &[red, green, blue, _]) in words.iter_mut().zip(texels) {
                    *word = self.steps(red) | self.steps(green) << 8 | self.steps(blue) << 16;
                }
            } else {
                for (pair, &[red, green, blue, _]) in words.as_chunks_mut().0.iter_mut().zip(texels) {
                    *pair = [self.steps(red) | self.steps(green) << 16, self.steps(blue)];
                }
            }
        });
    }

    #[inline(always)]
    fn steps(&self, value: f32) -> u32 {
        let rounded = (value - self.zero) * self.steps_per_unit + ROUNDER;
        // Rounding may have moved an average just outside the span of its texels.
        let steps = rounded.to_bits().cast_signed().wrapping_sub(ROUNDER.to_bits().cast_signed());
        steps.clamp(0, 0xffff).cast_unsigned()
    }

    /// The value of a stored number. The step's two parts bring a byte back to the very float that
    /// it came from, as a slower division would. That takes a single rounding, on SSE2 too.
    #[inline(always)]
    pub fn decode<S: Simd>(&self, stored: S::f32s) -> S::f32s {
        let value = stored.mul_add_precise(self.step[0], stored.mul_add(self.step[1], self.zero));
        value.max(self.limits[0]).min(self.limits[1])
    }
}
