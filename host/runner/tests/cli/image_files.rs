//! Bright, transparent and tagged files through `compare`, `resize` and `mipmap`.

use std::fs;

use image::codecs::png::PngEncoder;
use image::{ImageEncoder, Rgba, Rgba32FImage, RgbaImage};
use serde_json::Value;

use crate::fixtures::{picture, room};
use crate::support::Scratch;

fn flat_exr(scratch: &Scratch, name: &str, grey: f32, alpha: f32) {
    let image = Rgba32FImage::from_pixel(16, 16, Rgba([grey, grey, grey, alpha]));
    image.save(scratch.path(name)).unwrap();
}

fn first_pixel(scratch: &Scratch, name: &str) -> [f32; 4] {
    image::open(scratch.path(name)).unwrap().into_rgba32f()[(0, 0)].0
}

fn compared(scratch: &Scratch, files: &str) -> Value {
    scratch.aalab(&format!("compare {files} --json")).exits(0).json()
}

#[track_caller]
fn assert_near(scores: &Value, key: &str, expected: f64, tolerance: f64) {
    let score = scores[key].as_f64().unwrap();
    assert!((score - expected).abs() <= tolerance, "{key} is {score}, not {expected}");
}

#[test]
fn float_files_are_compared_as_floats() {
    let scratch = Scratch::new();
    for (name, grey) in [("2.exr", 2.0), ("50.exr", 50.0), ("2.6.exr", 2.61), ("0.exr", 0.0)] {
        flat_exr(&scratch, name, grey, 1.0);
    }
    let scores = compared(&scratch, "2.exr 50.exr --maps maps");
    for (key, expected) in [
        ("rmse", 48.0),
        ("max_error", 48.0),
        ("psnr", -20.0 * 48_f64.log10()),
        ("within2", 0.0),
        ("ssim", (2.0 * 2.0 * 50.0 + 1e-4) / (2.0 * 2.0 + 50.0 * 50.0 + 1e-4)),
        ("relmse", 48.0 * 48.0 / 4.01),
    ] {
        assert_near(&scores, key, expected, 1e-6);
    }
    assert!(picture(&scratch, "maps/error.png")[(0, 0)][0] > 200);
    assert!(picture(&scratch, "maps/hdr_flip.png")[(0, 0)][0] > 30);
    // As NVIDIA's flip-evaluator 1.7 gives it.
    assert_near(&compared(&scratch, "2.exr 2.6.exr"), "hdr_flip", 0.085_169, 1e-4);
    // A black reference has no exposure of its own.
    assert!(compared(&scratch, "0.exr 2.exr")["hdr_flip"].as_f64().unwrap() > 0.9);

    let same = compared(&scratch, "50.exr 50.exr");
    assert!(same["psnr"].is_null() && same["ssim"] == 1.0 && same["hdr_flip"] == 0.0);
    flat_exr(&scratch, "near.exr", 1e-4, 1.0);
    assert_near(&compared(&scratch, "0.exr near.exr"), "rmse", 1e-4, 1e-9);
    assert!(compared(&scratch, "2.exr maps/error.png").get("relmse").is_none());
}

#[test]
fn an_exrs_light_is_kept_whatever_its_alpha() {
    let scratch = Scratch::new();
    flat_exr(&scratch, "opaque.exr", 0.25, 1.0);
    for alpha in [0.0, 1e-4, 0.5] {
        flat_exr(&scratch, "in.exr", 0.25, alpha);
        assert_eq!(compared(&scratch, "opaque.exr in.exr")["rmse"], 0.0);
        scratch.aalab("resize in.exr out.exr --size 8x8").exits(0);
        scratch.aalab("resize in.exr flat.exr --size 8x8 --drop-alpha").exits(0);
        scratch.aalab("mipmap in.exr --format exr --out levels").exits(0);
        for name in ["out.exr", "levels/level_0.exr", "levels/level_4.exr"] {
            assert_eq!(first_pixel(&scratch, name), [0.25, 0.25, 0.25, alpha], "{name}");
        }
        assert_eq!(first_pixel(&scratch, "flat.exr"), [0.25, 0.25, 0.25, 1.0]);

        // Over black, the PNG gives the same light.
        scratch.aalab("resize in.exr out.png --size 16x16").exits(0);
        let [red, _, _, coverage] = first_pixel(&scratch, "out.png");
        assert!((aalab_scene::linear_from_srgb(red) * coverage - 0.25).abs() < 0.004, "{alpha}");
        assert_eq!(compared(&scratch, "in.exr out.png")["rmse"], 0.0);
    }
}

#[test]
fn display_values_stay_display_values() {
    let scratch = room();
    for name in ["room.png", "room.exr"] {
        scratch.aalab(&format!("render room.ini --size 32x24 --out {name}")).exits(0);
    }
    scratch.aalab("mipmap room.exr --out levels").exits(0);
    scratch.aalab("mipmap room.exr --format exr --out floats").exits(0);
    let mut copies = vec!["levels/level_0.png", "floats/level_0.exr"];
    for (name, flags) in
        [("a.png", ""), ("a.exr", ""), ("b.png", "--linear"), ("b.exr", "--linear")]
    {
        scratch
            .aalab(&format!("resize room.exr {name} --size 32x24 --kernel box {flags}"))
            .exits(0);
        copies.push(name);
    }
    for name in copies {
        assert_eq!(compared(&scratch, &format!("room.png {name}"))["rmse"], 0.0, "{name}");
    }
    // The PNG, as linear light, is the same picture to within its truncation.
    scratch.aalab("resize room.png linear.exr --size 32x24 --kernel box").exits(0);
    assert_near(&compared(&scratch, "linear.exr room.exr"), "max_error", 0.0, 0.01);
}

#[test]
fn a_photograph_keeps_its_orientation() {
    let scratch = Scratch::new();
    let quarter_turn = b"MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0";
    let stored = RgbaImage::from_fn(3, 2, |x, y| Rgba([10 * (3 * y + x) as u8, 0, 0, 255]));
    let mut encoder = PngEncoder::new(fs::File::create(scratch.path("photo.png")).unwrap());
    encoder.set_exif_metadata(quarter_turn.to_vec()).unwrap();
    stored.write_with_encoder(encoder).unwrap();
    let reds = |name| picture(&scratch, name).pixels().map(|pixel| pixel[0]).collect::<Vec<_>>();

    let (as_stored, upright) = ([0, 10, 20, 30, 40, 50], [30, 0, 40, 10, 50, 20]);
    for (line, name, expected) in [
        ("resize photo.png a.png --size 3x2", "a.png", as_stored),
        ("resize photo.png b.png --size 2x3", "b.png", upright),
        ("resize photo.png c.bmp --size 2x3", "c.bmp", upright),
        ("mipmap photo.png --out d", "d/level_0.png", as_stored),
        ("mipmap photo.png --out e --format tga", "e/level_0.tga", upright),
    ] {
        scratch.aalab(&format!("{line} --kernel box")).exits(0);
        assert_eq!(reds(name), expected, "{line}");
        assert_eq!(compared(&scratch, &format!("photo.png {name}"))["rmse"], 0.0, "{line}");
    }
    scratch.aalab("resize photo.png f.bmp --size 3x2").exits(2).says("--size 2x3");
    scratch.aalab("resize photo.png f.bmp --size 3x2 --kernel box --ignore-orientation").exits(0);
    assert_eq!(reds("f.bmp"), as_stored);
}

#[test]
fn a_tga_has_no_runs_to_cross_a_row() {
    const UNCOMPRESSED_TRUE_COLOUR: u8 = 2;
    let scratch = room();
    scratch.aalab("render room.ini --size 20x15 --out render.tga").exits(0);
    scratch.aalab("resize render.tga small.tga --size 10x8").exits(0);
    for name in ["render.tga", "small.tga"] {
        assert_eq!(fs::read(scratch.path(name)).unwrap()[2], UNCOMPRESSED_TRUE_COLOUR);
    }
}

#[test]
fn sixteen_bits_are_compared_in_full_and_clipping_is_told() {
    let scratch = Scratch::new();
    for (name, grey) in [("a.png", 1000_u16), ("b.png", 1100)] {
        let image = image::ImageBuffer::from_pixel(16, 16, image::Rgb([grey; 3]));
        image.save(scratch.path(name)).unwrap();
    }
    assert_near(&compared(&scratch, "a.png b.png"), "rmse", 100.0 / 65535.0, 1e-8);
    flat_exr(&scratch, "bright.exr", 50.0, 1.0);
    scratch.aalab("compare a.png bright.exr").exits(0).says("above 1 are compared as white");
}
