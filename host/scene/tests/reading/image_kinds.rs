//! The layouts of an EXR, and sound files of kinds that cannot be read.

use std::io::Cursor;

use aalab_scene::{ColourSpace, Image, ImageFile, Texture};
use exr::prelude::{
    AnyChannel, AnyChannels, AttributeValue, FlatSamples, IntegerBounds, Layer, Vec2, WritableImage,
};
use image::ImageFormat;

use crate::Folder;
use crate::images::{ramp_as, segment};

type Exr = exr::prelude::Image<Layer<AnyChannels<FlatSamples>>>;

/// 2x2 pixels. The nth channel named holds n, times 1 to 4 in the order of the pixels.
fn exr_of(names: &str) -> Exr {
    let channel = |(name, number): (&str, u8)| {
        let samples = (1..=4).map(|pixel| f32::from(number * pixel));
        AnyChannel::new(name, FlatSamples::F32(samples.collect()))
    };
    Exr::from_channels((2, 2), AnyChannels::sort(names.split(' ').zip(1..).map(channel).collect()))
}

fn bytes_of(image: &Exr) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    image.write().to_buffered(&mut bytes).unwrap();
    bytes.into_inner()
}

fn load(name: &str, bytes: Vec<u8>) -> Result<Image, String> {
    Image::load(&Folder::new().write(name, bytes)).map_err(|error| error.to_string())
}

#[test]
fn the_picture_is_found_among_an_exrs_layers() {
    for (names, expected) in [
        ("R G B A", [1, 2, 3, 4]),
        ("R", [1, 1, 1, 1]),
        ("Z", [1, 1, 1, 1]),
        ("A Y", [2, 2, 2, 1]),
        ("R G", [1, 2, 0, 1]),
        ("Z key.red key.green key.blue", [2, 3, 4, 1]),
        ("albedo.R albedo.G albedo.B R G B", [4, 5, 6, 1]),
        ("V.AO.R V.AO.G V.AO.B V.Combined.R V.Combined.G V.Combined.B V.Combined.A", [4, 5, 6, 7]),
    ] {
        let image = load("a.exr", bytes_of(&exr_of(names))).unwrap();
        assert_eq!(image.texels[0], expected.map(|value: u8| f32::from(value)), "{names}");
    }
    for (names, cause) in [
        ("key.R key.G key.B fill.R fill.G fill.B", r#"could be the picture: "fill", "key""#),
        ("N.X N.Y N.Z", r#"among the channels "N.X", "N.Y", "N.Z""#),
        ("Y RY BY", "is unsupported"),
    ] {
        let error = load("a.exr", bytes_of(&exr_of(names))).unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn an_exr_is_its_display_window_whatever_its_channels() {
    for names in ["R G B", "Y", "layer.R layer.G layer.B"] {
        for (position, expected) in [
            (Vec2(11, 21), [0, 0, 0, 0, 1, 2]),
            (Vec2(9, 19), [4, 0, 0, 0, 0, 0]),
            (Vec2(12, 20), [0, 0, 1, 0, 0, 3]),
            (Vec2(-50, 20), [0; 6]),
        ] {
            let mut file = exr_of(names);
            file.attributes.display_window = IntegerBounds::new((10, 20), (3, 2));
            file.layer_data.attributes.layer_position = position;
            let image = load("a.exr", bytes_of(&file)).unwrap();
            let reds: Vec<_> = image.texels.iter().map(|texel| texel[0] as u8).collect();
            assert_eq!((image.width, &reds[..]), (3, &expected[..]), "{names} at {position:?}");
        }
    }
}

#[test]
fn a_texture_of_display_values_is_srgb() {
    let folder = Folder::new();
    let mut file = exr_of("Y");
    file.layer_data.channel_data.list[0].sample_data = FlatSamples::F32(vec![0.5; 4]);
    let plain = Texture::load(&folder.write("a.exr", bytes_of(&file))).unwrap();
    let attributes = &mut file.layer_data.attributes.other;
    attributes.insert(ImageFile::DISPLAY_VALUES.into(), AttributeValue::I32(1));
    let marked = Texture::load(&folder.write("b.exr", bytes_of(&file))).unwrap();
    assert_eq!(marked.image(ColourSpace::Stored).texels[0][0], 0.5);
    assert!((marked.image(ColourSpace::Linear).texels[0][0] - 0.214_041).abs() < 1e-6);
    assert_ne!(marked.content_hash(), plain.content_hash());
}

#[test]
fn a_kind_that_cannot_be_read_is_called_unsupported() {
    // Each is a sound file whose header is made to declare the kind.
    let with = |format, after: &[u8], offset: usize, new: &[u8]| {
        let mut bytes = ramp_as(format);
        let start = (0..bytes.len()).find(|at| bytes[*at..].starts_with(after)).unwrap() + offset;
        bytes[start..][..new.len()].copy_from_slice(new);
        bytes
    };
    let jpeg = |offset, new: &[u8]| with(ImageFormat::Jpeg, &[0xff, 0xc0], offset, new);
    let bmp = |new: &[u8]| with(ImageFormat::Bmp, b"", 28, new);
    let tga = |offset, new: &[u8]| with(ImageFormat::Tga, b"", offset, new);
    let png = ramp_as(ImageFormat::Png);
    let frame = segment(0xf7, &[8, 0, 1, 0, 1, 1, 1, 17, 0]);
    for (name, bytes, kind) in [
        ("a.jpg", jpeg(1, &[0xc9]), "arithmetic coding"),
        ("a.jpg", jpeg(1, &[0xc5]), "hierarchical coding"),
        ("a.jpg", jpeg(1, &[0xc1, 0, 17, 12]), "12-bit samples"),
        ("a.jpg", [&[0xff, 0xd8], &frame[..], &[0xff, 0xd9]].concat(), "JPEG-LS"),
        (
            "a.png",
            [&png[..8], b"\0\0\0\x04CgBI\x50\0\x20\x06\x2c\xb8\x77\x66", &png[8..]].concat(),
            "CgBI",
        ),
        ("a.bmp", bmp(&[64, 0, 0]), "64 bits"),
        ("a.bmp", bmp(&[32, 0, 6]), "alpha bit fields"),
        ("a.bmp", bmp(&[0, 0, 5]), "PNG compression"),
        ("a.tga", tga(2, &[32]), "Huffman"),
        ("a.tga", tga(17, &[0x60]), "interleaved"),
        (
            "a.exr",
            with(ImageFormat::OpenExr, b"compression\0compression\0", 28, &[99]),
            "compression",
        ),
        // The first channel's sampling across.
        ("a.exr", with(ImageFormat::OpenExr, b"chlist\0", 21, &[2]), "subsampling"),
        ("a.jpg", b"\0\0\0\x18ftypheic\0\0\0\0".to_vec(), "HEIF"),
        ("a.tga", b"II*\0\x08\0\0\0".to_vec(), "TIFF"),
        ("a.pfm", b"Pf\n1 1\n-1\n\0\0\0\0".to_vec(), "PFM"),
    ] {
        let error = load(name, bytes).unwrap_err();
        assert!(error.contains("unsupported") && error.contains(kind), "{kind}: {error}");
        assert!(!error.contains("damaged"), "{error}");
    }
    let whole = ramp_as(ImageFormat::OpenExr);
    let error = load("a.exr", whole[..whole.len() - 9].to_vec()).unwrap_err();
    assert!(error.contains("damaged or cut short"), "{error}");
}
