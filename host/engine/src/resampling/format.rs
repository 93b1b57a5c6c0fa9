//! Writes a resampled image, keeping as much of the original's depth and alpha as a format can.

use std::io::Cursor;
use std::path::Path;

use aalab_render::Picture;
use aalab_scene::{ColourSpace, Image, linear_from_srgb};
use anyhow::{Context, Result, ensure};
use image::codecs::jpeg::JpegEncoder;
use image::{DynamicImage, ImageFormat, Rgba32FImage};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Format {
    Png,
    Exr,
    Jpg,
    Webp,
    Bmp,
    Tga,
}

/// What the original file had, and what the texels now are.
#[derive(Clone, Copy)]
pub(super) struct Layout {
    pub bits: u8,
    pub has_alpha: bool,
    pub is_linear: bool,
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

    /// EXR holds linear light multiplied by alpha; the others hold sRGB with straight alpha.
    pub(super) fn encode(self, mut image: Image, layout: Layout) -> Result<Vec<u8>> {
        let Image { width, height, .. } = image;
        if self == Self::Exr {
            if !layout.is_linear {
                let colours = image.texels.iter_mut().flat_map(|texel| &mut texel[..3]);
                colours.for_each(|value| *value = linear_from_srgb(*value));
            }
            super::premultiply(&mut image);
        } else if layout.is_linear {
            let pixels =
                image.texels.iter().map(|&[red, green, blue, _]| [red, green, blue]).collect();
            let shown = Picture { width, height, space: ColourSpace::Linear, pixels }.display();
            image
                .texels
                .iter_mut()
                .zip(shown)
                .for_each(|(texel, rgb)| texel[..3].copy_from_slice(&rgb));
        }
        let is_opaque = || image.texels.iter().all(|texel| texel[3] > 0.999);
        ensure!(
            self != Self::Jpg || is_opaque(),
            "JPEG holds no alpha; write a PNG, or pass --drop-alpha"
        );

        let floats = Rgba32FImage::from_raw(width, height, image.texels.into_flattened());
        let floats = DynamicImage::from(floats.expect("there is a texel for each pixel"));
        let converted: DynamicImage = match (self, layout.bits, layout.has_alpha) {
            (Self::Exr, _, true) => floats,
            (Self::Exr, _, false) => floats.into_rgb32f().into(),
            (Self::Png, 16, true) => floats.into_rgba16().into(),
            (Self::Png, 16, false) => floats.into_rgb16().into(),
            (Self::Jpg, _, _) | (_, _, false) => floats.into_rgb8().into(),
            (_, _, true) => floats.into_rgba8().into(),
        };
        let mut bytes = Cursor::new(Vec::new());
        match self {
            Self::Jpg => {
                converted.write_with_encoder(JpegEncoder::new_with_quality(&mut bytes, 95))?
            }
            _ => converted.write_to(&mut bytes, self.codec())?,
        }
        Ok(bytes.into_inner())
    }
}
