//! Grids of texels in floating point.

use std::path::Path;

use image::{ColorType, DynamicImage};

use crate::{ImageFile, Rows, SceneError, limits};

/// Interleaved RGBA texels, row 0 on top.
#[derive(Clone, Debug, PartialEq)]
pub struct Image {
    pub width: u32,
    pub height: u32,
    pub texels: Vec<[f32; 4]>,
}

/// The space in which a renderer wants its texels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ColourSpace {
    /// The file's own numbers, as the course reads them.
    Stored,
    /// Linear light: sRGB is decoded, and floating-point files stay as they are.
    Linear,
}

impl Image {
    /// Reads an image file's own numbers, with its alpha. Whole numbers are scaled to 0..=1.
    pub fn load(path: &Path) -> Result<Self, SceneError> {
        ImageFile::load(path).map(|file| file.image)
    }

    /// Takes the colours from sRGB to linear light.
    pub fn decode_srgb(&mut self) {
        let colours = self.texels.iter_mut().flat_map(|texel| &mut texel[..3]);
        colours.for_each(|value| *value = linear_from_srgb(*value));
    }
}

pub(crate) fn bits_of(colour: ColorType) -> u8 {
    colour.bytes_per_pixel() / colour.channel_count() * 8
}

pub(crate) fn floats_of(decoded: DynamicImage, path: &Path) -> Result<Image, SceneError> {
    let (width, height) = (decoded.width(), decoded.height());
    let texels: Vec<[f32; 4]> = match bits_of(decoded.color()) {
        8 => {
            let rows = Rows::of_bytes((width, height), decoded.as_bytes(), ColourSpace::Stored);
            return Ok(rows.into_image().into_owned());
        }
        16 => decoded.into_rgba16().pixels().map(|p| p.0.map(|c| f32::from(c) / 65535.0)).collect(),
        _ => {
            let pixels = decoded.into_rgba32f();
            let is_usable = |value: &f32| f64::from(value.abs()) <= limits::NUMBER;
            for (x, y, pixel) in pixels.enumerate_pixels() {
                if let Some(value) = pixel.0.iter().find(|value| !is_usable(value)) {
                    let cause = format!(
                        "pixel ({x}, {y}) is {value:e}, not a number within {:e} of zero",
                        limits::NUMBER
                    );
                    return Err(SceneError::new(path, None, cause));
                }
            }
            pixels.pixels().map(|pixel| pixel.0).collect()
        }
    };
    Ok(Image { width, height, texels })
}

/// IEC 61966-2-1.
pub fn linear_from_srgb(value: f32) -> f32 {
    if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) }
}
