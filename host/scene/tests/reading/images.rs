use std::io::Cursor;

use aalab_scene::{ColourSpace, Image, ImageFile, Texture};
use image::{DynamicImage, ImageFormat, Rgb, Rgb32FImage, RgbImage, RgbaImage};

use crate::{Folder, lines};

pub const FORMATS: [ImageFormat; 7] = {
    use ImageFormat::*;
    [Png, Jpeg, Gif, Bmp, Tga, WebP, OpenExr]
};

fn encode(image: impl Into<DynamicImage>, format: ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    image.into().write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

pub fn png(width: u32, height: u32, rgba: &[u8]) -> Vec<u8> {
    encode(RgbaImage::from_raw(width, height, rgba.to_vec()).unwrap(), ImageFormat::Png)
}

fn ramp() -> DynamicImage {
    RgbImage::from_fn(16, 8, |x, y| Rgb([x as u8 * 8, y as u8 * 8, 51])).into()
}

pub fn ramp_as(format: ImageFormat) -> Vec<u8> {
    if format == ImageFormat::OpenExr {
        encode(ramp().into_rgb32f(), format)
    } else {
        encode(ramp(), format)
    }
}

fn largest_difference(image: &Image, expected: &DynamicImage) -> f32 {
    assert_eq!((image.width, image.height), (expected.width(), expected.height()));
    let expected = expected.to_rgba32f();
    image
        .texels
        .as_flattened()
        .iter()
        .zip(expected.iter())
        .map(|(a, b)| (a - b).abs())
        .fold(0.0, f32::max)
}

#[test]
fn formats_are_known_by_content() {
    let folder = Folder::new();
    for format in FORMATS {
        let name = if format == ImageFormat::Tga { "ramp.TGA" } else { "misnamed.tga" };
        let image = Image::load(&folder.write(name, ramp_as(format))).unwrap();
        let tolerance = if format == ImageFormat::Jpeg { 0.03 } else { 1e-6 };
        assert!(largest_difference(&image, &ramp()) < tolerance, "{format:?}");
    }
}

#[test]
fn sixteen_bits_and_grey_are_kept() {
    let grey = image::ImageBuffer::from_pixel(1, 1, image::LumaA([1000_u16, 13107]));
    let folder = Folder::new();
    let file = ImageFile::load(&folder.write("grey.png", encode(grey, ImageFormat::Png))).unwrap();
    let grey = 1000.0 / 65535.0;
    assert_eq!(
        (file.image.texels[0], file.bits, file.has_alpha),
        ([grey, grey, grey, 0.2], 16, true)
    );
}

#[test]
fn images_keep_alpha_and_textures_drop_it() {
    let folder = Folder::new();
    let path = folder.write("alpha.png", png(2, 1, &[255, 0, 0, 255, 0, 255, 0, 0]));
    assert_eq!(Image::load(&path).unwrap().texels[1], [0.0, 1.0, 0.0, 0.0]);
    let texture = Texture::load(&path).unwrap();
    assert_eq!(texture.image(ColourSpace::Stored).texels[1], [0.0, 1.0, 0.0, 1.0]);
}

#[test]
fn srgb_is_decoded_and_floats_are_not() {
    let folder = Folder::new();
    let linear = |bytes| {
        Texture::load(&folder.write("a", bytes)).unwrap().image(ColourSpace::Linear).texels[0]
    };
    let [middle, dark, ..] = linear(png(1, 1, &[188, 10, 0, 255]));
    assert!((middle - 0.502_886).abs() < 1e-5 && (dark - 0.003_035_3).abs() < 1e-6);
    let bright = Rgb32FImage::from_pixel(1, 1, Rgb([0.5, 7.0, 0.0]));
    assert_eq!(linear(encode(bright, ImageFormat::OpenExr)), [0.5, 7.0, 0.0, 1.0]);
}

#[test]
fn an_exr_may_hold_luminance_alone() {
    use exr::prelude::{SpecificChannels, Vec2, WritableImage};
    let channels =
        SpecificChannels::build().with_channel("Y").with_pixel_fn(|Vec2(x, _)| (x as f32 * 2.5,));
    let mut bytes = Cursor::new(Vec::new());
    exr::prelude::Image::from_channels((2, 1), channels).write().to_buffered(&mut bytes).unwrap();
    let image = Image::load(&Folder::new().write("grey.exr", bytes.into_inner())).unwrap();
    assert_eq!(image.texels, [[0.0, 0.0, 0.0, 1.0], [2.5, 2.5, 2.5, 1.0]]);
}

#[test]
fn a_file_cut_short_is_refused_or_has_every_pixel() {
    let folder = Folder::new();
    for format in FORMATS {
        let bytes = ramp_as(format);
        let name = format!("cut.{}", format.extensions_str()[0]);
        let whole = Image::load(&folder.write(&name, &bytes)).unwrap();
        for length in 0..bytes.len() {
            if let Ok(image) = Image::load(&folder.write(&name, &bytes[..length])) {
                let may_pass = !matches!(format, ImageFormat::Png | ImageFormat::Jpeg);
                assert!(may_pass && image == whole, "{format:?} at {length} of {}", bytes.len());
            }
        }
    }
}

pub fn segment(marker: u8, body: &[u8]) -> Vec<u8> {
    [&[0xff, marker][..], &(body.len() as u16 + 2).to_be_bytes(), body].concat()
}

#[test]
fn a_jpegs_orientation_tag_is_ignored_and_its_thumbnail_is_not_its_end() {
    let plain = ramp_as(ImageFormat::Jpeg);
    let orientation_6 = b"Exif\0\0MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0";
    let exif = segment(0xe1, &[&orientation_6[..], &plain].concat());
    let tagged = [&plain[..2], &exif, &plain[2..]].concat();
    let folder = Folder::new();
    let load = |bytes: &[u8]| Image::load(&folder.write("photo.jpg", bytes));
    assert_eq!(load(&tagged).unwrap(), load(&plain).unwrap());
    assert!(load(&tagged[..tagged.len() - 10]).is_err());
    assert_eq!(load(&[&tagged[..], b"a trailer"].concat()).unwrap(), load(&plain).unwrap());
}

/// A flat 8x8 baseline JPEG of four channels, under Adobe's colour transform 0 (CMYK) or 2 (YCCK).
fn four_channel_jpeg(transform: u8, channels: [u8; 4]) -> Vec<u8> {
    // With a quantiser of 8, a block's DC coefficient is its level less 128. Its category has a
    // 4-bit code, and the one AC code, a 0, ends the block.
    let mut bits = String::new();
    for level in channels.map(|channel| i32::from(channel) - 128) {
        let category = (32 - level.unsigned_abs().leading_zeros()) as usize;
        let value = format!("{:032b}", if level < 0 { level - 1 } else { level });
        bits += &format!("{category:04b}{}0", &value[32 - category..]);
    }
    bits += "1111111";
    let mut scan = Vec::new();
    for digits in bits.as_bytes().chunks_exact(8) {
        let byte = digits.iter().fold(0, |byte, digit| byte << 1 | (digit & 1));
        scan.extend(if byte == 0xff { vec![byte, 0] } else { vec![byte] });
    }
    [
        vec![0xff, 0xd8],
        segment(0xee, &[&b"Adobe\0\x64\0\0\0\0"[..], &[transform]].concat()),
        segment(0xdb, &[&[0][..], &[8; 64]].concat()),
        segment(0xc0, &[8, 0, 8, 0, 8, 4, 1, 17, 0, 2, 17, 0, 3, 17, 0, 4, 17, 0]),
        segment(0xc4, &[&[0, 0, 0, 0, 9][..], &[0; 12], &[0, 1, 2, 3, 4, 5, 6, 7, 8]].concat()),
        segment(0xc4, &[&[16, 1][..], &[0; 16]].concat()),
        segment(0xda, &[4, 1, 0, 2, 0, 3, 0, 4, 0, 0, 63, 0]),
        scan,
        vec![0xff, 0xd9],
    ]
    .concat()
}

/// The expected colours are what libjpeg-turbo gives, through Pillow.
#[test]
fn four_channel_jpegs_are_not_inverted() {
    let folder = Folder::new();
    for (transform, channels, expected) in [
        (0, [255, 255, 255, 255], [255, 255, 255]),
        (0, [255, 0, 0, 128], [128, 0, 0]),
        (2, [0, 128, 128, 255], [255, 255, 255]),
        (2, [0, 128, 128, 0], [0, 0, 0]),
        (2, [179, 171, 1, 255], [254, 0, 0]),
    ] {
        let bytes = four_channel_jpeg(transform, channels);
        let image = Image::load(&folder.write("print.jpg", bytes)).unwrap();
        let expected = RgbImage::from_pixel(8, 8, Rgb(expected)).into();
        assert!(
            largest_difference(&image, &expected) < 0.01,
            "{channels:?}: {:?}",
            image.texels[0]
        );
    }
}

#[test]
fn errors() {
    let jpeg = ramp_as(ImageFormat::Jpeg);
    let png = ramp_as(ImageFormat::Png);
    let mut huge_gif = ramp_as(ImageFormat::Gif);
    huge_gif[6..10].copy_from_slice(&[20_000_u16.to_le_bytes(); 2].concat());
    let not_a_number =
        Rgb32FImage::from_fn(2, 2, |x, y| Rgb([if x > y { f32::NAN } else { 0.0 }; 3]));
    let folder = Folder::new();
    let files = [
        ("empty.png", Vec::new()),
        ("page.png", b"<html>".to_vec()),
        ("pointer.png", b"version https://git-lfs.github.com/spec/v1".to_vec()),
        ("scan.tif", b"II*\0\x08\0\0\0".to_vec()),
        ("short.jpg", jpeg[..jpeg.len() - 10].to_vec()),
        ("short.png", png[..png.len() - 20].to_vec()),
        ("huge.gif", huge_gif),
        ("nan.exr", encode(not_a_number, ImageFormat::OpenExr)),
    ];
    let errors = files.map(|(name, bytes)| Image::load(&folder.write(name, bytes)).unwrap_err());
    insta::assert_snapshot!(folder.shown(lines(errors)));
}

#[test]
fn bands_hold_the_texels_of_the_whole_image() {
    let folder = Folder::new();
    // Neither a JPEG's blocks nor the bands divide these sizes.
    let noise =
        |x: u32, y: u32| image::Rgba((x + 45 * y).wrapping_mul(2_654_435_761).to_le_bytes());
    let colours = DynamicImage::from(RgbaImage::from_fn(45, 71, noise));
    let kinds: [(DynamicImage, _); 7] = [
        (colours.to_rgb8().into(), ImageFormat::Jpeg),
        (colours.to_luma8().into(), ImageFormat::Jpeg),
        (colours.to_luma8().into(), ImageFormat::Png),
        (colours.to_luma_alpha8().into(), ImageFormat::Png),
        (colours.to_rgb8().into(), ImageFormat::Png),
        (colours.to_rgba16().into(), ImageFormat::Png),
        (colours, ImageFormat::Png),
    ];
    for (pixels, format) in kinds {
        let (kind, bytes) = ((pixels.color(), format), encode(pixels, format));
        let whole = image::load_from_memory(&bytes).unwrap().into_rgba16();
        let texels = whole.pixels().map(|pixel| pixel.0.map(|level| f32::from(level) / 65535.0));
        let mut expected = Image { width: 45, height: 71, texels: texels.collect() };
        let path = folder.write("image", bytes);
        for space in [ColourSpace::Stored, ColourSpace::Linear] {
            if space == ColourSpace::Linear {
                expected.decode_srgb();
            }
            let mut bands = Vec::new();
            let stored = ImageFile::open(&path).unwrap().image;
            stored.for_each_band(4, space, |band| bands.push(band.to_vec())).unwrap();
            assert!(bands.iter().eq(expected.texels.chunks(4 * 45)), "{kind:?} {space:?}");
        }
    }
}
