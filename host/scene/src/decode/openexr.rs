//! OpenEXR files. The picture is the display window of one layer, and is zero where it has no data.

mod layers;

use std::io::{Cursor, Read};

use exr::block::UncompressedBlock;
use exr::block::reader::ChunksReader;
use exr::meta::attribute::{Chromaticities, SampleType};
use exr::meta::header::Header;
use exr::prelude::{Error, MetaData, Text, Vec2, f16};
use image::metadata::Orientation;
use image::{DynamicImage, ImageBuffer};
use layers::Selection;

use super::{Decoded, damaged, unsupported};
use crate::limits;

/// An EXR is linear by convention. This header attribute marks one that holds the Whitted
/// tracer's values, which go to the screen as they are.
pub const DISPLAY_VALUES: &str = "aalabDisplayValues";

const FULL_RESOLUTION: Vec2<usize> = Vec2(0, 0);

pub fn size(file: impl Read) -> Option<(u32, u32)> {
    let metadata = MetaData::read_from_buffered(file, false).ok()?;
    Some(sides(metadata.headers.first()?.shared_attributes.display_window.size))
}

pub fn decode(bytes: &[u8]) -> Result<Decoded, String> {
    let reader = exr::block::read(Cursor::new(bytes), false).map_err(refusal)?;
    for header in reader.headers() {
        // The stored pixels may reach far beyond the picture, so their size needs its own check.
        for size in [header.shared_attributes.display_window.size, header.layer_size] {
            let (width, height) = sides(size);
            limits::check_size(width, height, limits::TEXTURE_SIDE, limits::TEXELS)?;
        }
    }
    let selection = layers::select(reader.headers()).map_err(|kind| unsupported("EXR", kind))?;
    let header = reader.headers()[selection.part].clone();
    let window = header.shared_attributes.display_window.size;
    let mut values = vec![0.0; window.area() * selection.channels.len()];
    let wanted = (selection.part, FULL_RESOLUTION);
    let chunks = reader.filter_chunks(false, |_, _, block| (block.layer, block.level) == wanted);
    let mut pixels_read = 0;
    let copy = |_: &MetaData, block: UncompressedBlock| {
        if (block.index.layer, block.index.level) == wanted {
            pixels_read += block.index.pixel_size.area();
            copy_block(&block, &header, &selection, &mut values);
        }
        Ok(())
    };
    chunks.and_then(|chunks| chunks.decompress_sequential(false, copy)).map_err(refusal)?;
    if pixels_read != header.layer_size.area() {
        return Err(damaged("EXR", "some of its pixels are missing"));
    }

    let (width, height) = sides(window);
    let pixels = match selection.channels.len() {
        4 => ImageBuffer::from_raw(width, height, values).map(DynamicImage::ImageRgba32F),
        _ => ImageBuffer::from_raw(width, height, values).map(DynamicImage::ImageRgb32F),
    };
    let coordinates = |Chromaticities { red, green, blue, white }| {
        [red, green, blue, white].map(|Vec2(x, y)| [x, y])
    };
    Ok(Decoded {
        pixels: pixels.expect("a value for each channel of each pixel"),
        orientation: Orientation::NoTransforms,
        is_linear: !header.own_attributes.other.contains_key(&Text::from(DISPLAY_VALUES)),
        icc_profile: None,
        chromaticities: header.shared_attributes.chromaticities.map(coordinates),
    })
}

/// Copies the part of a block that is inside the display window into the interleaved `values`.
fn copy_block(block: &UncompressedBlock, header: &Header, from: &Selection, values: &mut [f32]) {
    let (window, stride) = (header.shared_attributes.display_window, from.channels.len());
    let (width, height) = (window.size.0 as i64, window.size.1 as i64);
    let data = header.own_attributes.layer_position;
    for line in block.lines(&header.channels) {
        let place = line.location;
        let left = place.position.0 as i64 + i64::from(data.0) - i64::from(window.position.0);
        let y = place.position.1 as i64 + i64::from(data.1) - i64::from(window.position.1);
        if !(0..height).contains(&y) || left >= width {
            continue;
        }
        let row = (y * width + left.max(0)) as usize..((y + 1) * width) as usize;
        let sample_type = header.channels.list[place.channel].sample_type;
        let skipped = (-left).max(0) as usize * sample_type.bytes_per_sample();
        let samples = line.value.get(skipped..).unwrap_or_default();
        for slot in (0..stride).filter(|slot| from.channels[*slot] == Some(place.channel)) {
            let targets = values[row.start * stride + slot..row.end * stride].iter_mut();
            let targets = targets.step_by(stride);
            match sample_type {
                SampleType::F16 => fill(targets, samples, |half| f16::from_ne_bytes(half).into()),
                SampleType::F32 => fill(targets, samples, f32::from_ne_bytes),
                SampleType::U32 => fill(targets, samples, |whole| u32::from_ne_bytes(whole) as f32),
            }
        }
    }
}

fn fill<'a, const BYTES: usize>(
    targets: impl Iterator<Item = &'a mut f32>,
    samples: &[u8],
    read: impl Fn([u8; BYTES]) -> f32,
) {
    targets.zip(samples.as_chunks().0).for_each(|(target, sample)| *target = read(*sample));
}

fn sides(Vec2(width, height): Vec2<usize>) -> (u32, u32) {
    (width.try_into().unwrap_or(u32::MAX), height.try_into().unwrap_or(u32::MAX))
}

fn refusal(error: Error) -> String {
    match error {
        Error::NotSupported(feature) => {
            let feature = feature.trim_start_matches("yet unimplemented ");
            unsupported("EXR", feature.trim_end_matches(" not supported yet"))
        }
        error => damaged("EXR", error),
    }
}
