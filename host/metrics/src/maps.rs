//! Per-pixel errors as pictures. The scales are fixed, so any two maps of a kind can be compared.

use aalab_simd::dispatch;
use serde::Serialize;

use crate::convolution::Plane;

/// More steps than this cannot be told apart, and only make the files larger.
const STEPS: usize = 32;

/// Which error a map shows.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum MapKind {
    /// The largest difference in any channel, on a square-root scale so that one level shows.
    Error,
    /// 1 - SSIM; negative SSIM takes the last colour.
    Ssim,
    Flip,
    HdrFlip,
}

/// What a page needs to draw a map's colour bar.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Legend {
    pub title: &'static str,
    /// Evenly spaced, from no error to the most.
    pub colours: Vec<[u8; 3]>,
    /// Evenly spaced along the same bar.
    pub labels: [&'static str; 5],
}

impl MapKind {
    /// The scale that maps of this kind are drawn on.
    pub fn legend(self) -> Legend {
        let (title, labels) = match self {
            Self::Error => ("Largest channel error", ["0", "0.06", "0.25", "0.56", "1"]),
            Self::Ssim => ("SSIM", ["1", "0.75", "0.5", "0.25", "0"]),
            Self::Flip => ("FLIP", ["0", "0.25", "0.5", "0.75", "1"]),
            Self::HdrFlip => return Legend { title: "HDR-FLIP", ..Self::Flip.legend() },
        };
        Legend { title, colours: palette(), labels }
    }
}

/// Magma, whose lightness rises evenly and so reads the same with any colour vision.
pub fn palette() -> Vec<[u8; 3]> {
    (0..STEPS)
        .map(|step| colorous::MAGMA.eval_continuous(step as f64 / (STEPS - 1) as f64).into_array())
        .collect()
}

/// A PNG whose pixels are `indices` into `colours`.
///
/// # Panics
/// If the image is empty or there is not one index a pixel.
pub fn palette_png(width: u32, height: u32, indices: &[u8], colours: &[[u8; 3]]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width, height);
    encoder.set_color(png::ColorType::Indexed);
    encoder.set_palette(colours.as_flattened());
    encoder.set_compression(png::Compression::Fast);
    encoder.set_filter(png::Filter::Sub);
    let mut writer = encoder.write_header().expect("a size above zero");
    writer.write_image_data(indices).expect("one index a pixel");
    writer.finish().expect("writing to memory");
    bytes
}

pub(crate) fn encode(map: &Plane, kind: MapKind) -> Vec<u8> {
    let level = aalab_simd::level();
    let mut indices = vec![0; map.width * map.height];
    for (values, indices) in map.rows().zip(indices.chunks_exact_mut(map.width)) {
        dispatch!(level, _ => quantise(values, kind == MapKind::Error, indices));
    }
    palette_png(map.width as u32, map.height as u32, &indices, &palette())
}

#[inline(always)]
fn quantise(values: &[f32], square_root: bool, indices: &mut [u8]) {
    for (&value, index) in values.iter().zip(indices) {
        let position = if square_root { value.sqrt() } else { value }.clamp(0.0, 1.0);
        *index = aalab_simd::nearest(position * (STEPS - 1) as f32) as u8;
    }
}
