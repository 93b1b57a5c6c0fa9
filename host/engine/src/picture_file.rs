//! Pictures as files.

use std::io::Cursor;
use std::path::Path;

use aalab_render::Picture;
use aalab_scene::{ColourSpace, ImageFile};
use anyhow::{Result, bail};
use exr::prelude as openexr;
use exr::prelude::WritableImage;
use image::{ImageFormat, RgbImage};
use serde::{Deserialize, Serialize};

/// An EXR is linear by convention. This header attribute marks one that holds the Whitted
/// tracer's values, which go to the screen as they are.
const DISPLAY_VALUES: &str = "aalabDisplayValues";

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
        let format = match self {
            Self::Png => return Ok(png(&to_rgb(picture))),
            Self::Exr => return encode_exr(picture),
            Self::Bmp => ImageFormat::Bmp,
            Self::Tga => ImageFormat::Tga,
        };
        let mut file = Cursor::new(Vec::new());
        to_rgb(picture).write_to(&mut file, format)?;
        Ok(file.into_inner())
    }
}

pub fn to_rgb(picture: &Picture) -> RgbImage {
    RgbImage::from_raw(picture.width, picture.height, picture.to_bytes())
        .expect("three bytes a pixel")
}

pub fn png(image: &RgbImage) -> Vec<u8> {
    aalab_results::images::render_png(image.width(), image.height(), image)
}

fn encode_exr(picture: &Picture) -> Result<Vec<u8>> {
    let size = (picture.width as usize, picture.height as usize);
    let channels = openexr::SpecificChannels::rgb(|openexr::Vec2(x, y)| {
        <(f32, f32, f32)>::from(picture.pixels[y * size.0 + x])
    });
    let mut image =
        openexr::Image::from_encoded_channels(size, openexr::Encoding::SMALL_LOSSLESS, channels);
    if picture.space == ColourSpace::Stored {
        let attributes = &mut image.layer_data.attributes.other;
        attributes.insert(DISPLAY_VALUES.into(), openexr::AttributeValue::I32(1));
    }
    let mut file = Cursor::new(Vec::new());
    image.write().non_parallel().to_buffered(&mut file)?;
    Ok(file.into_inner())
}

/// Reads any image that a texture could be, and drops its alpha.
pub fn load(path: &Path) -> Result<Picture> {
    let ImageFile { image, bits, .. } = ImageFile::load(path)?;
    let holds_display_values = || {
        let headers = openexr::MetaData::read_from_file(path, false).map(|file| file.headers);
        let name = openexr::Text::from(DISPLAY_VALUES);
        headers.iter().flatten().any(|header| header.own_attributes.other.contains_key(&name))
    };
    let is_linear = bits == 32 && !holds_display_values();
    // Bytes are taken by truncation, so 16-bit values are put on the nearest byte first.
    let convert = |value: f32| if bits == 16 { (255.0 * value).round() / 255.0 } else { value };
    Ok(Picture {
        width: image.width,
        height: image.height,
        space: if is_linear { ColourSpace::Linear } else { ColourSpace::Stored },
        pixels: image
            .texels
            .iter()
            .map(|&[red, green, blue, _]| [red, green, blue].map(convert))
            .collect(),
    })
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
