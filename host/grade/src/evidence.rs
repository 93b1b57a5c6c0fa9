//! The picture of a fault: where it is, and the worst of it beside the reference.

use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{Rgb, RgbImage};

const CROP: [u32; 2] = [64, 48];
const ZOOM: u32 = 3;
const PANEL: [u32; 2] = [CROP[0] * ZOOM, CROP[1] * ZOOM];
const GUTTER: u32 = 4;
const MISS: Rgb<u8> = Rgb([255, 140, 40]);

/// The levels between two colours, in the channel where they differ most.
pub(crate) fn gap(Rgb(a): Rgb<u8>, Rgb(b): Rgb<u8>) -> u8 {
    a[0].abs_diff(b[0]).max(a[1].abs_diff(b[1])).max(a[2].abs_diff(b[2]))
}

/// The crop in which `probes` are most wrong: left, top, width and height.
pub(crate) fn focus(
    image: &RgbImage,
    reference: &RgbImage,
    probes: &[[u16; 2]],
    gaps: &[u8],
) -> [u32; 4] {
    let (width, height) = image.dimensions();
    let columns = width.div_ceil(CROP[0]);
    let mut weights = vec![0_u32; (columns * height.div_ceil(CROP[1])) as usize];
    for (&[x, y], &miss) in probes.iter().zip(gaps) {
        let (x, y) = (u32::from(x), u32::from(y));
        // Wrong noise misses no probe, so the plain difference counts too.
        weights[(y / CROP[1] * columns + x / CROP[0]) as usize] +=
            20 * u32::from(miss.min(32)) + u32::from(gap(image[(x, y)], reference[(x, y)]).min(32));
    }
    let worst = (0..weights.len()).max_by_key(|crop| weights[*crop]).unwrap_or_default() as u32;
    let left = (worst % columns * CROP[0]).min(width.saturating_sub(CROP[0]));
    let top = (worst / columns * CROP[1]).min(height.saturating_sub(CROP[1]));
    [left, top, CROP[0].min(width), CROP[1].min(height)]
}

/// Four panels: the whole image with its wrong probes and the crop marked; then the crop from the
/// image, from the reference, and their difference. `gaps` say how wrong each of `probes` is.
pub fn picture(
    image: &RgbImage,
    reference: &RgbImage,
    probes: &[[u16; 2]],
    gaps: &[u8],
) -> Vec<u8> {
    let (width, height) = image.dimensions();
    let error = |x: u32, y: u32| gap(image[(x, y)], reference[(x, y)]);
    let [left, top, ..] = focus(image, reference, probes, gaps);

    let heat = aalab_metrics::palette();
    let scale = (width as f32 / PANEL[0] as f32).max(height as f32 / PANEL[1] as f32);
    let mut strip = RgbImage::from_fn(4 * PANEL[0] + 3 * GUTTER, PANEL[1], |x, y| {
        let (panel, x) = (x / (PANEL[0] + GUTTER), x % (PANEL[0] + GUTTER));
        let (source_x, source_y) = match panel {
            0 => ((x as f32 * scale) as u32, (y as f32 * scale) as u32),
            _ => (left + x / ZOOM, top + y / ZOOM),
        };
        match panel {
            _ if x >= PANEL[0] || source_x >= width || source_y >= height => Rgb([128; 3]),
            0 => Rgb([(image[(source_x, source_y)][1] / 2) & 0xf0; 3]),
            1 => image[(source_x, source_y)],
            2 => reference[(source_x, source_y)],
            _ => {
                let position = (f32::from(error(source_x, source_y)) / 255.0).sqrt();
                Rgb(heat[(position * (heat.len() - 1) as f32).round() as usize])
            }
        }
    });
    let mut mark = |x: u32, y: u32, colour| {
        let [x, y] = [(x, PANEL[0]), (y, PANEL[1])]
            .map(|(at, size)| ((at as f32 / scale) as u32).min(size - 1));
        strip[(x, y)] = colour;
    };
    for (&[x, y], _) in probes.iter().zip(gaps).filter(|(_, gap)| **gap > 0) {
        mark(x.into(), y.into(), MISS);
    }
    for step in 0..CROP[0] {
        let down = step.min(CROP[1]);
        for (x, y) in [(step, 0), (step, CROP[1]), (0, down), (CROP[0], down)] {
            mark(left + x, top + y, Rgb([255; 3]));
        }
    }
    let mut bytes = Vec::new();
    let encoder =
        PngEncoder::new_with_quality(&mut bytes, CompressionType::Level(1), FilterType::Up);
    strip.write_with_encoder(encoder).expect("memory can be written");
    bytes
}
