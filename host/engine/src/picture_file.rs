//! Pictures as files.

use std::io::Cursor;
use std::path::Path;

use aalab_render::Picture;
use aalab_scene::{ColourSpace, Image, ImageFile};
use anyhow::{Result, bail};
use exr::meta::attribute::Chromaticities;
use exr::prelude as openexr;
use exr::prelude::{AnyChannel, AnyChannels, FlatSamples, Vec2, WritableImage};
use image::codecs::bmp::BmpEncoder;
use image::codecs::tga::TgaEncoder;
use image::{ImageEncoder, RgbImage};
use serde::{Deserialize, Serialize};

/// The formats that renders are written in. All are lossless, as a test of aliasing needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Format {
    Png,
    Exr,
    Bmp,
    Tga,
}

impl Format {
    /// The format that a file's name asks for. One with no extension, such as a device, gets PNG.
    pub fn of(path: &Path) -> Result<Self> {
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        Ok(match extension.as_str() {
            "png" | "" => Self::Png,
            "exr" => Self::Exr,
            "bmp" => Self::Bmp,
            "tga" => Self::Tga,
            _ => bail!(
                "cannot write {}: the name must end in .png, .exr, .bmp or .tga",
                path.display()
            ),
        })
    }

    pub fn encode(self, picture: &Picture) -> Result<Vec<u8>> {
        let mut file = Vec::new();
        match self {
            Self::Png => file = png(&to_rgb(picture)),
            Self::Exr => {
                let is_linear = picture.space == ColourSpace::Linear;
                let header = ExrHeader { is_linear, ..ExrHeader::default() };
                file = header.encode((picture.width, picture.height), |index| {
                    let [red, green, blue] = picture.pixels[index];
                    [red, green, blue, 1.0]
                })?;
            }
            Self::Bmp => to_rgb(picture).write_with_encoder(BmpEncoder::new(&mut file))?,
            Self::Tga => to_rgb(picture).write_with_encoder(tga_encoder(&mut file))?,
        }
        Ok(file)
    }
}

/// It does not compress: `image` lets runs cross rows, which TGA 2.0 forbids and Pillow refuses.
pub fn tga_encoder(file: &mut Vec<u8>) -> impl ImageEncoder {
    TgaEncoder::new(file).disable_rle()
}

pub fn to_rgb(picture: &Picture) -> RgbImage {
    RgbImage::from_raw(picture.width, picture.height, picture.to_bytes())
        .expect("three bytes a pixel")
}

pub fn png(image: &RgbImage) -> Vec<u8> {
    aalab_results::images::render_png(image.width(), image.height(), image)
}

/// What an EXR says about its pixels. The fields are those of [`ImageFile`].
#[derive(Clone, Copy, Default)]
pub struct ExrHeader {
    pub is_linear: bool,
    pub has_alpha: bool,
    pub chromaticities: Option<[[f32; 2]; 4]>,
}

impl ExrHeader {
    /// `pixel` gives the RGBA at an index, counted row by row.
    pub fn encode(
        self,
        (width, height): (u32, u32),
        pixel: impl Fn(usize) -> [f32; 4],
    ) -> Result<Vec<u8>> {
        let size = (width as usize, height as usize);
        let names = &["R", "G", "B", "A"][..if self.has_alpha { 4 } else { 3 }];
        let channel = |(channel, name): (usize, &&str)| {
            let samples = (0..size.0 * size.1).map(|index| pixel(index)[channel]);
            AnyChannel::new(*name, FlatSamples::F32(samples.collect()))
        };
        let channels = AnyChannels::sort(names.iter().enumerate().map(channel).collect());
        let mut image = openexr::Image::from_encoded_channels(
            size,
            openexr::Encoding::SMALL_LOSSLESS,
            channels,
        );
        if !self.is_linear {
            let attributes = &mut image.layer_data.attributes.other;
            attributes.insert(ImageFile::DISPLAY_VALUES.into(), openexr::AttributeValue::I32(1));
        }
        image.attributes.chromaticities = self.chromaticities.map(|coordinates| {
            let [red, green, blue, white] = coordinates.map(|[x, y]| Vec2(x, y));
            Chromaticities { red, green, blue, white }
        });
        let mut file = Cursor::new(Vec::new());
        image.write().non_parallel().to_buffered(&mut file)?;
        Ok(file.into_inner())
    }
}

/// Reads any image that a texture could be, upright, and ignores its alpha.
pub fn load(path: &Path) -> Result<Picture> {
    Ok(picture_of(&ImageFile::load_upright(path)?))
}

pub fn picture_of(ImageFile { image, bits, is_linear, .. }: &ImageFile) -> Picture {
    // Bytes are taken by truncation, so 16-bit values are put on the nearest byte first.
    let convert = |value: f32| if *bits == 16 { (255.0 * value).round() / 255.0 } else { value };
    let mut picture = without_alpha(image, *is_linear);
    picture.pixels.as_flattened_mut().iter_mut().for_each(|value| *value = convert(*value));
    picture
}

pub fn without_alpha(image: &Image, is_linear: bool) -> Picture {
    Picture {
        width: image.width,
        height: image.height,
        space: if is_linear { ColourSpace::Linear } else { ColourSpace::Stored },
        pixels: image.texels.iter().map(|&[red, green, blue, _]| [red, green, blue]).collect(),
    }
}

/// Divides colours by alpha. Negative lobes can take alpha outside 0 to 1, so it is then clamped.
pub fn straighten(image: &mut Image) {
    for [red, green, blue, alpha] in &mut image.texels {
        let is_visible = *alpha > 1e-6;
        for value in [red, green, blue] {
            *value = if is_visible { *value / *alpha } else { 0.0 };
        }
        *alpha = alpha.clamp(0.0, 1.0);
    }
}

/// As [`straighten`], for an EXR's pixels on their way to whole numbers. Those hold no colour
/// brighter than its alpha, so a flame or a glow gets just the alpha that carries its light.
pub fn straighten_light(image: &mut Image) {
    for [red, green, blue, alpha] in &mut image.texels {
        *alpha = alpha.max(red.max(*green).max(*blue).min(1.0));
    }
    straighten(image);
}

#[test]
fn files_give_back_what_was_written() {
    let folder = tempfile::tempdir().unwrap();
    for space in [ColourSpace::Stored, ColourSpace::Linear] {
        let pixels = (0..256).map(|level| [level as f32 / 255.0, 0.3, 1.5]).collect();
        let picture = Picture { width: 32, height: 8, space, pixels };
        for name in ["a.png", "a.EXR", "a.bmp", "a.tga"] {
            let path = folder.path().join(name);
            std::fs::write(&path, Format::of(&path).unwrap().encode(&picture).unwrap()).unwrap();
            assert_eq!(load(&path).unwrap().to_bytes(), picture.to_bytes(), "{name}");
        }
        assert_eq!(load(&folder.path().join("a.EXR")).unwrap(), picture);
    }
}
