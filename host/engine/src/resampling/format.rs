//! The formats that resampled images are written in, and the tags that each keeps.

use std::path::Path;

use aalab_scene::ImageFile;
use anyhow::{Context, Result};
use image::codecs::{bmp::BmpEncoder, jpeg::JpegEncoder, png::PngEncoder, webp::WebPEncoder};
use image::metadata::Orientation;
use image::{ColorType, ImageEncoder, ImageFormat};
use serde::{Deserialize, Serialize};

use crate::picture_file::{self, ExrHeader};

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Format {
    Png,
    Exr,
    Jpg,
    Webp,
    Bmp,
    Tga,
}

impl Format {
    pub fn of(path: &Path) -> Result<Self> {
        let extension = path.extension().unwrap_or_default().to_string_lossy();
        let has_it =
            |format: &Self| Some(format.codec()) == ImageFormat::from_extension(&*extension);
        [Self::Png, Self::Exr, Self::Jpg, Self::Webp, Self::Bmp, Self::Tga]
            .into_iter()
            .find(has_it)
            .with_context(|| {
                let endings = ".png, .exr, .jpg, .webp, .bmp or .tga";
                format!("cannot write {}: the name must end in {endings}", path.display())
            })
    }

    pub fn extension(self) -> &'static str {
        self.codec().extensions_str()[0]
    }

    fn codec(self) -> ImageFormat {
        match self {
            Self::Png => ImageFormat::Png,
            Self::Exr => ImageFormat::OpenExr,
            Self::Jpg => ImageFormat::Jpeg,
            Self::Webp => ImageFormat::WebP,
            Self::Bmp => ImageFormat::Bmp,
            Self::Tga => ImageFormat::Tga,
        }
    }

    /// As much of the original's depth and alpha as this format holds.
    pub(super) fn colour_for(self, original: &ImageFile<()>) -> ColorType {
        match (self, original.bits, original.has_alpha) {
            (Self::Exr, _, _) => ColorType::Rgba32F,
            (Self::Png, 16, true) => ColorType::Rgba16,
            (Self::Png, 16, false) => ColorType::Rgb16,
            (Self::Jpg, _, _) | (_, _, false) => ColorType::Rgb8,
            (_, _, true) => ColorType::Rgba8,
        }
    }

    /// `pixels` are of the type that [`Self::colour_for`] gives, in the machine's byte order.
    pub(super) fn encode(
        self,
        pixels: &[u8],
        size: (u32, u32),
        original: &ImageFile<()>,
    ) -> Result<Vec<u8>> {
        let (image, mut file) = ((pixels, size, self.colour_for(original)), Vec::new());
        match self {
            Self::Png => write(image, original, PngEncoder::new(&mut file)),
            Self::Jpg => write(image, original, JpegEncoder::new_with_quality(&mut file, 95)),
            Self::Webp => write(image, original, WebPEncoder::new_lossless(&mut file)),
            Self::Bmp => write(image, original, BmpEncoder::new(&mut file)),
            Self::Tga => write(image, original, picture_file::tga_encoder(&mut file)),
            Self::Exr => return encode_exr(pixels, size, original),
        }?;
        Ok(file)
    }
}

fn write(
    (pixels, (width, height), colour): (&[u8], (u32, u32), ColorType),
    original: &ImageFile<()>,
    mut encoder: impl ImageEncoder,
) -> Result<()> {
    if let Some(profile) = &original.icc_profile {
        // BMP and TGA refuse it.
        let _ = encoder.set_icc_profile(profile.clone());
    }
    if let Some(exif) = exif(original.orientation) {
        encoder.set_exif_metadata(exif).map_err(image::ImageError::Unsupported)?;
    }
    Ok(encoder.write_image(pixels, width, height, colour.into())?)
}

/// EXIF data that holds `orientation` alone, unless there is nothing to say.
fn exif(orientation: Orientation) -> Option<Vec<u8>> {
    // A big-endian TIFF header, then a directory of one entry: tag 274, one short.
    const START: &[u8] = b"MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0";
    (orientation != Orientation::NoTransforms)
        .then(|| [START, &[orientation.to_exif()], &[0; 6]].concat())
}

fn encode_exr(pixels: &[u8], size: (u32, u32), original: &ImageFile<()>) -> Result<Vec<u8>> {
    let header = ExrHeader {
        is_linear: original.is_linear || !original.is_float(),
        has_alpha: original.has_alpha,
        chromaticities: original.chromaticities,
    };
    let texels: &[[[u8; 4]; 4]] = pixels.as_chunks().0.as_chunks().0;
    header.encode(size, |index| texels[index].map(f32::from_ne_bytes))
}
