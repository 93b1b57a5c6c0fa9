//! Image files, known by their content, with the size checked before any pixel is decoded.

mod jpeg;
mod openexr;
mod structure;

use std::fmt::Display;
use std::io::{BufRead, Cursor, Seek};
use std::path::Path;

use image::error::UnsupportedErrorKind;
use image::metadata::Orientation;
use image::{ColorType, DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader, Limits};
use jpeg::Jpeg;
pub(crate) use openexr::DISPLAY_VALUES;

use crate::{SceneError, files, limits};

/// A file's own numbers, and its tags. No tag has been applied to them.
pub(crate) struct Decoded<P = DynamicImage> {
    pub pixels: P,
    pub orientation: Orientation,
    /// Whether the numbers are linear light, and not values for a screen.
    pub is_linear: bool,
    pub icc_profile: Option<Vec<u8>>,
    pub chromaticities: Option<[[f32; 2]; 4]>,
}

impl<P> Decoded<P> {
    fn try_map<Q>(self, map: impl FnOnce(P) -> Result<Q, String>) -> Result<Decoded<Q>, String> {
        let Self { pixels, orientation, is_linear, icc_profile, chromaticities } = self;
        Ok(Decoded { pixels: map(pixels)?, orientation, is_linear, icc_profile, chromaticities })
    }
}

pub(crate) enum Pixels {
    Decoded(DynamicImage),
    Jpeg(Jpeg),
}

pub(crate) struct Header {
    pub size: (u32, u32),
    pub colour: ColorType,
}

/// As [`load`], but a JPEG's pixels are left to be decoded.
pub(crate) fn open(path: &Path) -> Result<Decoded<Pixels>, SceneError> {
    let bytes = files::read_bytes(path, limits::ASSET_BYTES)?;
    let opened = format_of(&bytes, path).and_then(|format| {
        if format != ImageFormat::Jpeg {
            return decode(&bytes, path)?.try_map(|pixels| Ok(Pixels::Decoded(pixels)));
        }
        let header = decoder(&bytes, format)?.try_map(|decoder| {
            Ok(Header { size: decoder.dimensions(), colour: decoder.color_type() })
        });
        header?.try_map(|header| Ok(Pixels::Jpeg(Jpeg { bytes, header })))
    });
    opened.map_err(|cause| SceneError::new(path, None, cause))
}

pub(crate) fn load(path: &Path) -> Result<Decoded, SceneError> {
    let bytes = files::read_bytes(path, limits::ASSET_BYTES)?;
    decode(&bytes, path).map_err(|cause| SceneError::new(path, None, cause))
}

/// The stored width and height, from the header alone.
pub(crate) fn size(path: &Path) -> Option<(u32, u32)> {
    // A pipe could block.
    path.is_file().then_some(())?;
    size_from(ImageReader::open(path).ok()?.with_guessed_format().ok()?)
}

/// As [`size`], of a file in memory.
pub(crate) fn size_in(bytes: &[u8], path: &Path) -> Option<(u32, u32)> {
    size_from(ImageReader::with_format(Cursor::new(bytes), format_of(bytes, path).ok()?))
}

fn size_from(reader: ImageReader<impl BufRead + Seek>) -> Option<(u32, u32)> {
    match reader.format()? {
        ImageFormat::OpenExr => openexr::size(reader.into_inner()),
        _ => reader.into_dimensions().ok(),
    }
}

/// `path` only tells a TGA, which has no signature.
pub(crate) fn decode(bytes: &[u8], path: &Path) -> Result<Decoded, String> {
    let format = format_of(bytes, path)?;
    if format == ImageFormat::OpenExr {
        return openexr::decode(bytes);
    }
    decoder(bytes, format)?.try_map(|decoder| {
        DynamicImage::from_decoder(decoder).map_err(|error| refusal(format, bytes, error))
    })
}

/// Makes every check that needs no pixel.
fn decoder(bytes: &[u8], format: ImageFormat) -> Result<Decoded<impl ImageDecoder>, String> {
    let name = name_of(format);
    if let Some(kind) = structure::unsupported_kind(format, bytes) {
        return Err(unsupported(&name, kind));
    }
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    let mut allowance = Limits::no_limits();
    allowance.max_alloc = Some(16 * limits::TEXELS);
    reader.limits(allowance);
    let mut decoder = reader.into_decoder().map_err(|error| refusal(format, bytes, error))?;
    let (width, height) = decoder.dimensions();
    limits::check_size(width, height, limits::TEXTURE_SIDE, limits::TEXELS)?;
    if structure::is_cut_short(format, bytes) {
        return Err(format!("the {name} is cut short"));
    }
    // Viewers show a picture whose tags they cannot read, so a bad tag is no error.
    let orientation = decoder.orientation().unwrap_or(Orientation::NoTransforms);
    let icc_profile = decoder.icc_profile().ok().flatten();
    Ok(Decoded {
        pixels: decoder,
        orientation,
        is_linear: false,
        icc_profile,
        chromaticities: None,
    })
}

fn refusal(format: ImageFormat, bytes: &[u8], error: ImageError) -> String {
    let name = name_of(format);
    match (error, structure::rare_kind(format, bytes)) {
        (ImageError::Limits(_), _) => {
            format!("the {name} is past the limit of {} pixels", limits::TEXELS)
        }
        (_, Some(kind)) => unsupported(&name, kind),
        (ImageError::Unsupported(error), _) => match error.kind() {
            UnsupportedErrorKind::GenericFeature(feature) => unsupported(&name, feature),
            _ => unsupported(&name, error),
        },
        (error, _) => damaged(&name, error),
    }
}

fn unsupported(name: &str, kind: impl Display) -> String {
    format!("this kind of {name} is unsupported ({kind})")
}

fn damaged(name: &str, error: impl Display) -> String {
    format!("the {name} is damaged or cut short ({})", error.to_string().trim())
}

fn name_of(format: ImageFormat) -> String {
    match format {
        ImageFormat::WebP => "WebP".to_owned(),
        ImageFormat::Hdr => "Radiance HDR".to_owned(),
        _ => format!("{format:?}").to_uppercase(),
    }
}

/// Formats that `image` does not know by name: each one's signature, and where it starts.
const OTHER_FORMATS: [(&str, usize, &[u8]); 12] = [
    ("HEIF", 4, b"ftyphei"),
    ("HEIF", 4, b"ftypmif1"),
    ("JPEG XL", 0, b"\xff\x0a"),
    ("JPEG XL", 4, b"JXL \r\n"),
    ("JPEG 2000", 0, b"\xff\x4f\xff\x51"),
    ("JPEG 2000", 4, b"jP  \r\n"),
    ("KTX", 0, b"\xabKTX "),
    ("PFM", 0, b"PF\n"),
    ("PFM", 0, b"Pf\n"),
    ("Photoshop", 0, b"8BPS"),
    ("Radiance HDR", 0, b"#?RGBE"),
    ("TIFF", 0, b"II+\0"),
];

fn format_of(bytes: &[u8], path: &Path) -> Result<ImageFormat, String> {
    const READABLE: &str = "PNG, JPEG, GIF, BMP, TGA, WebP or EXR";
    let refuse = |name: &str| Err(format!("{name} images are unsupported; use {READABLE}"));
    // TGA has no signature at its start, and its header can pass for an icon's.
    let is_named_tga = ImageFormat::from_path(path).is_ok_and(|format| format == ImageFormat::Tga);
    let is_tga = (is_named_tga || bytes.ends_with(b"TRUEVISION-XFILE.\0"))
        && structure::starts_as_tga(bytes);
    let other = OTHER_FORMATS.iter().find(|(_, start, signature)| {
        bytes.get(*start..).is_some_and(|rest| rest.starts_with(signature))
    });
    match (image::guess_format(bytes), other) {
        _ if bytes.is_empty() => Err("the file is empty".to_owned()),
        (Ok(format), _) if format.reading_enabled() => Ok(format),
        _ if is_tga => Ok(ImageFormat::Tga),
        (Ok(format), _) => refuse(&name_of(format)),
        (_, Some((name, ..))) => refuse(name),
        _ if bytes.starts_with(b"version https://git-lfs") => {
            Err("this is a Git LFS pointer, not the image; run git lfs pull".to_owned())
        }
        _ => Err(format!("this is not a {READABLE} image")),
    }
}
