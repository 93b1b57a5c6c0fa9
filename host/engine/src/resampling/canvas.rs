//! Gathers the rows of a resampled image, as the numbers that its file will hold.

use aalab_scene::{Image, ImageFile};
use anyhow::{Result, ensure};
use image::ColorType;

use super::Format;
use crate::picture_file;

pub struct Canvas<'a> {
    format: Format,
    size: (u32, u32),
    original: &'a ImageFile<()>,
    is_linear: bool,
    is_weighted: bool,
    pixels: Vec<u8>,
    is_opaque: bool,
    /// The rows on their way in.
    band: Image,
}

impl<'a> Canvas<'a> {
    /// Its rows will be in linear light if `is_linear`. They hold alpha in the way that `original`
    /// does, unless `is_weighted` says that they have been through [`premultiply`].
    pub fn new(
        format: Format,
        size: (u32, u32),
        original: &'a ImageFile<()>,
        is_linear: bool,
        is_weighted: bool,
    ) -> Self {
        let pixel_bytes = usize::from(format.colour_for(original).bytes_per_pixel());
        let pixels = vec![0; pixel_bytes * size.0 as usize * size.1 as usize];
        let band = Image { width: size.0, height: 0, texels: Vec::new() };
        Self { format, size, original, is_linear, is_weighted, pixels, is_opaque: true, band }
    }

    /// Sets whole rows, from row `top` down.
    pub fn draw(&mut self, top: usize, texels: &[[f32; 4]]) {
        let (band, width) = (&mut self.band, self.size.0 as usize);
        band.height = (texels.len() / width) as u32;
        texels.clone_into(&mut band.texels);
        if self.is_weighted {
            picture_file::straighten(band);
        }
        match self.format {
            Format::Exr => to_light(band, self.is_linear, self.original),
            _ => to_shown(band, self.is_linear, self.original),
        }
        if self.original.has_alpha {
            self.is_opaque &= band.texels.iter().all(|texel| texel[3] > 0.999);
        }
        let colour = self.format.colour_for(self.original);
        let pixels = &mut self.pixels[top * width * usize::from(colour.bytes_per_pixel())..];
        let byte = |value| [nearest(value, u8::MAX.into()) as u8];
        let short = |value| (nearest(value, u16::MAX.into()) as u16).to_ne_bytes();
        match colour {
            ColorType::Rgb8 => store::<3, _>(&band.texels, pixels, byte),
            ColorType::Rgba8 => store::<4, _>(&band.texels, pixels, byte),
            ColorType::Rgb16 => store::<3, _>(&band.texels, pixels, short),
            ColorType::Rgba16 => store::<4, _>(&band.texels, pixels, short),
            _ => store::<4, _>(&band.texels, pixels, f32::to_ne_bytes),
        }
    }

    pub fn encode(self) -> Result<Vec<u8>> {
        ensure!(
            self.format != Format::Jpg || self.is_opaque,
            "JPEG holds no alpha; write a PNG, or pass --drop-alpha"
        );
        self.format.encode(&self.pixels, self.size, self.original)
    }
}

fn store<const CHANNELS: usize, const BYTES: usize>(
    texels: &[[f32; 4]],
    pixels: &mut [u8],
    encode: impl Fn(f32) -> [u8; BYTES],
) {
    let pixels = pixels.as_chunks_mut::<BYTES>().0.as_chunks_mut::<CHANNELS>().0;
    for (pixel, texel) in pixels.iter_mut().zip(texels) {
        *pixel = std::array::from_fn(|channel| encode(texel[channel]));
    }
}

/// The nearest of the levels from 0 to `top`, with halves going up. `f32::round` is a library call.
fn nearest(value: f32, top: f32) -> u32 {
    (value.clamp(0.0, 1.0) * top + 0.5_f32.next_down()) as u32
}

pub fn premultiply(texels: &mut [[f32; 4]]) {
    for [red, green, blue, alpha] in texels {
        [red, green, blue].into_iter().for_each(|value| *value *= *alpha);
    }
}

/// Colour is multiplied by alpha. It is linear light, unless the original held display values.
fn to_light(image: &mut Image, is_linear: bool, original: &ImageFile<()>) {
    if !original.is_float() {
        if !is_linear {
            image.decode_srgb();
        }
        premultiply(&mut image.texels);
    } else if is_linear && !original.is_linear {
        encode_srgb(image);
    }
    image.texels.iter_mut().for_each(|texel| texel[3] = texel[3].clamp(0.0, 1.0));
}

/// sRGB with straight alpha.
fn to_shown(image: &mut Image, is_linear: bool, original: &ImageFile<()>) {
    if original.is_float() {
        picture_file::straighten_light(image);
    }
    if is_linear {
        encode_srgb(image);
    }
    if original.is_float() && !original.is_linear {
        // Display values become bytes as in `render`, which truncates them.
        let bytes = picture_file::without_alpha(image, false).to_bytes();
        let levels = bytes.as_chunks::<3>().0.iter();
        set_colours(image, levels.map(|bytes| bytes.map(|byte| f32::from(byte) / 255.0)));
    }
}

fn encode_srgb(image: &mut Image) {
    set_colours(image, picture_file::without_alpha(image, true).display());
}

fn set_colours(image: &mut Image, colours: impl IntoIterator<Item = [f32; 3]>) {
    for (texel, colour) in image.texels.iter_mut().zip(colours) {
        texel[..3].copy_from_slice(&colour);
    }
}

#[test]
fn levels_are_those_that_rounding_gives() {
    for top in [255.0, 65535.0] {
        for tie in (0..=top as u32).map(|level| (level as f32 + 0.5) / top) {
            for value in [tie.next_down(), tie, tie.next_up(), -tie] {
                assert_eq!(nearest(value, top), (value.clamp(0.0, 1.0) * top).round() as u32);
            }
        }
    }
}
