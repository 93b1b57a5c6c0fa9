//! Texel grids, and the image files that they come from.

use std::path::Path;

use image::metadata::Orientation;
use image::{ColorType, DynamicImage, Rgba32FImage};

use crate::decode::{self, Decoded};
use crate::{SceneError, limits};

/// Interleaved RGBA texels, row 0 on top.
#[derive(Clone, Debug, PartialEq)]
pub struct Image {
    pub width: u32,
    pub height: u32,
    pub texels: Vec<[f32; 4]>,
}

/// An image and how its file stores it.
#[derive(Clone, Debug, PartialEq)]
pub struct ImageFile {
    pub image: Image,
    /// 8 or 16 for whole numbers, whose alpha is straight. 32 for floating point, where the colours
    /// are already multiplied by alpha, and one at alpha 0 is light that covers nothing.
    pub bits: u8,
    pub has_alpha: bool,
    /// True of floating point, unless it is marked as [`Self::DISPLAY_VALUES`]. The rest is sRGB.
    pub is_linear: bool,
    /// How a viewer would turn the pixels.
    pub orientation: Orientation,
    /// An embedded RGB profile. It is not applied.
    pub icc_profile: Option<Vec<u8>>,
    /// The CIE x and y of an EXR's red, green, blue and white. They are not applied.
    pub chromaticities: Option<[[f32; 2]; 4]>,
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
}

impl ImageFile {
    /// The header attribute of an EXR whose values go to the screen as they are.
    pub const DISPLAY_VALUES: &str = decode::DISPLAY_VALUES;

    /// As [`Image::load`], and tells how the file stores its pixels.
    pub fn load(path: &Path) -> Result<Self, SceneError> {
        let Decoded { pixels, orientation, is_linear, icc_profile, chromaticities } =
            decode::load(path)?;
        let colour = pixels.color();
        // Grey and CMYK pixels have become RGB, which their profiles do not describe.
        let is_of_rgb = |profile: &Vec<u8>| profile.get(16..20) == Some(b"RGB ");
        Ok(Self {
            image: floats_of(pixels, path)?,
            bits: bits_of(colour),
            has_alpha: colour.has_alpha(),
            is_linear,
            orientation,
            icc_profile: icc_profile.filter(is_of_rgb),
            chromaticities,
        })
    }

    /// As [`Self::load`], with the pixels as a viewer shows them.
    pub fn load_upright(path: &Path) -> Result<Self, SceneError> {
        let mut file = Self::load(path)?;
        file.turn_upright();
        Ok(file)
    }

    /// Applies the orientation to the pixels, and clears it.
    pub fn turn_upright(&mut self) {
        let orientation = std::mem::replace(&mut self.orientation, Orientation::NoTransforms);
        if orientation == Orientation::NoTransforms {
            return;
        }
        let Image { width, height, texels } = &mut self.image;
        let stored =
            Rgba32FImage::from_raw(*width, *height, std::mem::take(texels).into_flattened());
        let mut pixels = DynamicImage::from(stored.expect("a texel for each pixel"));
        pixels.apply_orientation(orientation);
        (*width, *height) = (pixels.width(), pixels.height());
        *texels = pixels.into_rgba32f().as_chunks().0.to_vec();
    }

    /// The stored width and height, if the file's header can be read.
    pub fn size(path: &Path) -> Option<(u32, u32)> {
        decode::size(path)
    }

    pub fn is_float(&self) -> bool {
        self.bits == 32
    }
}

pub(crate) fn bits_of(colour: ColorType) -> u8 {
    colour.bytes_per_pixel() / colour.channel_count() * 8
}

pub(crate) fn floats_of(decoded: DynamicImage, path: &Path) -> Result<Image, SceneError> {
    let (width, height) = (decoded.width(), decoded.height());
    let texels: Vec<[f32; 4]> = match bits_of(decoded.color()) {
        8 => decoded.into_rgba8().pixels().map(|p| p.0.map(|c| f32::from(c) / 255.0)).collect(),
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
