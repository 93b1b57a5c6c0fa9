//! Writes a resampled image, with as much of the original's depth, alpha and tags as a format holds.

use std::path::Path;

use aalab_scene::{Image, ImageFile, linear_from_srgb};
use anyhow::{Context, Result, ensure};
use image::codecs::{bmp::BmpEncoder, jpeg::JpegEncoder, png::PngEncoder, webp::WebPEncoder};
use image::metadata::Orientation;
use image::{DynamicImage, ImageEncoder, ImageFormat, Rgba32FImage};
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

    /// `image` is in linear light if `is_linear`, and holds alpha in the way that `original` does.
    pub(super) fn encode(
        self,
        image: Image,
        is_linear: bool,
        original: &ImageFile,
    ) -> Result<Vec<u8>> {
        if self == Self::Exr {
            return encode_exr(image, is_linear, original);
        }
        let image = shown(image, is_linear, original);
        let is_opaque = || image.texels.iter().all(|texel| texel[3] > 0.999);
        ensure!(
            self != Self::Jpg || is_opaque(),
            "JPEG holds no alpha; write a PNG, or pass --drop-alpha"
        );

        let floats =
            Rgba32FImage::from_raw(image.width, image.height, image.texels.into_flattened());
        let floats = DynamicImage::from(floats.expect("there is a texel for each pixel"));
        let pixels: DynamicImage = match (self, original.bits, original.has_alpha) {
            (Self::Png, 16, true) => floats.into_rgba16().into(),
            (Self::Png, 16, false) => floats.into_rgb16().into(),
            (Self::Jpg, _, _) | (_, _, false) => floats.into_rgb8().into(),
            (_, _, true) => floats.into_rgba8().into(),
        };
        let mut file = Vec::new();
        match self {
            Self::Png => write(&pixels, original, PngEncoder::new(&mut file)),
            Self::Jpg => write(&pixels, original, JpegEncoder::new_with_quality(&mut file, 95)),
            Self::Webp => write(&pixels, original, WebPEncoder::new_lossless(&mut file)),
            Self::Bmp => write(&pixels, original, BmpEncoder::new(&mut file)),
            Self::Tga => write(&pixels, original, picture_file::tga_encoder(&mut file)),
            Self::Exr => unreachable!("it was written above"),
        }?;
        Ok(file)
    }
}

fn write(
    pixels: &DynamicImage,
    original: &ImageFile,
    mut encoder: impl ImageEncoder,
) -> Result<()> {
    if let Some(profile) = &original.icc_profile {
        // BMP and TGA refuse it.
        let _ = encoder.set_icc_profile(profile.clone());
    }
    if let Some(exif) = exif(original.orientation) {
        encoder.set_exif_metadata(exif).map_err(image::ImageError::Unsupported)?;
    }
    Ok(pixels.write_with_encoder(encoder)?)
}

/// EXIF data that holds `orientation` alone, unless there is nothing to say.
fn exif(orientation: Orientation) -> Option<Vec<u8>> {
    // A big-endian TIFF header, then a directory of one entry: tag 274, one short.
    const START: &[u8] = b"MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0";
    (orientation != Orientation::NoTransforms)
        .then(|| [START, &[orientation.to_exif()], &[0; 6]].concat())
}

/// Colour is multiplied by alpha. It is linear light, unless the original held display values.
fn encode_exr(mut image: Image, is_linear: bool, original: &ImageFile) -> Result<Vec<u8>> {
    if !original.is_float() {
        if !is_linear {
            decode_srgb(&mut image);
        }
        premultiply(&mut image);
    } else if is_linear && !original.is_linear {
        encode_srgb(&mut image);
    }
    let header = ExrHeader {
        is_linear: original.is_linear || !original.is_float(),
        has_alpha: original.has_alpha,
        chromaticities: original.chromaticities,
    };
    header.encode((image.width, image.height), |index| {
        let [red, green, blue, alpha] = image.texels[index];
        [red, green, blue, alpha.clamp(0.0, 1.0)]
    })
}

/// sRGB with straight alpha.
fn shown(mut image: Image, is_linear: bool, original: &ImageFile) -> Image {
    if original.is_float() {
        picture_file::straighten_light(&mut image);
    }
    if is_linear {
        encode_srgb(&mut image);
    }
    if original.is_float() && !original.is_linear {
        // Display values become bytes as in `render`, which truncates them.
        let bytes = picture_file::without_alpha(&image, false).to_bytes();
        let levels = bytes.as_chunks::<3>().0.iter();
        set_colours(&mut image, levels.map(|bytes| bytes.map(|byte| f32::from(byte) / 255.0)));
    }
    image
}

pub(super) fn premultiply(image: &mut Image) {
    for [red, green, blue, alpha] in &mut image.texels {
        [red, green, blue].into_iter().for_each(|value| *value *= *alpha);
    }
}

pub(super) fn decode_srgb(image: &mut Image) {
    let colours = image.texels.iter_mut().flat_map(|texel| &mut texel[..3]);
    colours.for_each(|value| *value = linear_from_srgb(*value));
}

fn encode_srgb(image: &mut Image) {
    set_colours(image, picture_file::without_alpha(image, true).display());
}

fn set_colours(image: &mut Image, colours: impl IntoIterator<Item = [f32; 3]>) {
    for (texel, colour) in image.texels.iter_mut().zip(colours) {
        texel[..3].copy_from_slice(&colour);
    }
}
