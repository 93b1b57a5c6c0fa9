//! What a file's structure says and its decoder does not: whether it is whole, and of what kind.
//!
//! The decoders report many sound files that they cannot read as they report damaged ones.

use image::ImageFormat;

/// A kind that is refused unread, since its decoder would fail or give wrong pixels.
pub fn unsupported_kind(format: ImageFormat, bytes: &[u8]) -> Option<String> {
    let kind = match format {
        ImageFormat::Jpeg => {
            let bits = *jpeg_frame(bytes)?.1.first()?;
            return (bits != 8 && (2..=16).contains(&bits)).then(|| format!("{bits}-bit samples"));
        }
        ImageFormat::Png if bytes.get(12..16)? == b"CgBI" => "Apple's CgBI variant",
        // The image type, and the descriptor's top two bits (Truevision TGA 2.0, fields 3 and 5.6).
        ImageFormat::Tga => match (bytes.get(2)?, bytes.get(17)? >> 6) {
            (0, _) => "no image data",
            (32 | 33, _) => "Huffman coding",
            (_, 1 | 2) => "interleaved rows",
            _ => return None,
        },
        _ => return None,
    };
    Some(kind.to_owned())
}

/// A feature that the format allows and few files use. It explains why a decoder failed.
pub fn rare_kind(format: ImageFormat, bytes: &[u8]) -> Option<&'static str> {
    match format {
        ImageFormat::Jpeg if !is_cut_short(format, bytes) => rare_jpeg(bytes),
        ImageFormat::Bmp => rare_bmp(bytes),
        _ => None,
    }
}

/// The JPEG decoder pads a short file with grey, and the PNG decoder stops at the last pixel.
pub fn is_cut_short(format: ImageFormat, bytes: &[u8]) -> bool {
    match format {
        ImageFormat::Jpeg => jpeg_segments(bytes).all(|(marker, _)| marker != END_OF_JPEG),
        ImageFormat::Png => !png_reaches_its_end(bytes),
        _ => false,
    }
}

/// Whether the third byte is one of TGA's image types. A file too short to have one may be a TGA.
pub fn starts_as_tga(bytes: &[u8]) -> bool {
    matches!(bytes, [_, 0 | 1, 0..=3 | 9..=11 | 32 | 33, ..] | [_] | [_, _])
}

const END_OF_JPEG: u8 = 0xd9;

/// Each marker with the bytes after its length, up to the end marker (ITU-T T.81, B.1.1).
/// Segments are stepped over by their length, since a thumbnail inside one has markers of its own.
fn jpeg_segments(mut rest: &[u8]) -> impl Iterator<Item = (u8, &[u8])> {
    std::iter::from_fn(move || {
        loop {
            rest = &rest[rest.iter().position(|&byte| byte == 0xff)? + 1..];
            match *rest {
                [END_OF_JPEG, ..] => return Some((END_OF_JPEG, std::mem::take(&mut rest))),
                [0x00 | 0x01 | 0xd0..=0xd8 | 0xff, ..] => {}
                [marker, high, low, ..] => {
                    let end = 1 + usize::from(u16::from_be_bytes([high, low]));
                    let body = rest.get(3..end).unwrap_or_default();
                    rest = rest.get(end..).unwrap_or_default();
                    return Some((marker, body));
                }
                _ => return None,
            }
        }
    })
}

/// The first frame header: precision, height, width and components (T.81, table B.1 and B.2.2).
fn jpeg_frame(bytes: &[u8]) -> Option<(u8, &[u8])> {
    jpeg_segments(bytes).find(|(marker, _)| {
        matches!(marker, 0xc0..=0xc3 | 0xc5..=0xc7 | 0xc9..=0xcb | 0xcd..=0xcf | 0xde | 0xf7)
    })
}

fn rare_jpeg(bytes: &[u8]) -> Option<&'static str> {
    let is_rare_sampling = |components: &[u8]| {
        let factors = || components.iter().skip(1).step_by(3);
        let first = factors().next().copied().unwrap_or_default();
        factors().any(|&both| {
            [(both >> 4, first >> 4), (both & 15, first & 15)]
                .iter()
                .any(|&(own, first)| own == 3 || (own <= 4 && own > first))
        })
    };
    Some(match jpeg_frame(bytes)? {
        (0xc3, _) => "lossless coding",
        (0xc9..=0xcb, _) => "arithmetic coding",
        (0xc5..=0xc7 | 0xcd..=0xcf | 0xde, _) => "hierarchical coding",
        (0xf7, _) => "JPEG-LS",
        (_, [_, 0, 0, ..]) => "a height that follows the pixels",
        (_, [_, _, _, _, _, 2 | 5.., ..]) => "not 1, 3 or 4 channels",
        (_, [_, _, _, _, _, _, components @ ..]) if is_rare_sampling(components) => {
            "these sampling factors"
        }
        _ => return None,
    })
}

/// By the bit count and the compression in the header, if the file is as long as it says.
fn rare_bmp(bytes: &[u8]) -> Option<&'static str> {
    let word = |start: usize| Some(u32::from_le_bytes(*bytes.get(start..)?.first_chunk()?));
    if word(2)? as usize > bytes.len() || word(14)? < 40 {
        return None;
    }
    match (word(26)? >> 16, word(30)?) {
        (64, 0) => Some("64 bits a pixel"),
        (1, 3) => Some("Huffman coding"),
        (24, 4) => Some("24-bit run-length coding"),
        (16 | 32, 6) => Some("Windows CE's alpha bit fields"),
        _ => None,
    }
}

/// Steps from chunk to chunk: a length, a type, the data and a checksum.
fn png_reaches_its_end(bytes: &[u8]) -> bool {
    let mut rest = bytes.get(8..).unwrap_or_default();
    while let Some(&[a, b, c, d, ref kind @ .., _, _, _, _]) = rest.first_chunk::<12>() {
        if kind == b"IEND" {
            return true;
        }
        rest = rest[12..].get(u32::from_be_bytes([a, b, c, d]) as usize..).unwrap_or_default();
    }
    false
}
