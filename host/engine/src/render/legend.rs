//! Draws a map of values in colour, with its scale in a strip below.

use aalab_render::Picture;
use aalab_scene::ColourSpace;

use crate::font::{self, GLYPH};

/// The strip's layout is in units of one font pixel.
const MARGIN: usize = 8;
const STRIP_HEIGHT: usize = 44;
/// A narrower map is padded, so that the words fit.
const LEAST_WIDTH: usize = 256;
const NO_VALUE: [f32; 3] = [0.5; 3];
const PAPER: [f32; 3] = [1.0; 3];
const INK: [f32; 3] = [0.0; 3];

pub struct Scale {
    pub title: &'static str,
    top: f32,
    is_logarithmic: bool,
    ticks: Vec<f32>,
}

impl Scale {
    /// From 0 to `top`, with ticks on whole numbers.
    pub fn whole(title: &'static str, top: u32) -> Self {
        let top = top.max(1);
        let most_ticks = if top < 100 { 8 } else { 4 };
        let step = top.div_ceil(most_ticks).next_power_of_two() as usize;
        let ticks = (0..=top).step_by(step).map(|tick| tick as f32).collect();
        Self { title, top: top as f32, is_logarithmic: false, ticks }
    }

    /// From 1 to `top`, with a tick at each power of two.
    pub fn doubling(title: &'static str, top: f32) -> Self {
        let ticks =
            std::iter::successors(Some(1.0), |tick| Some(2.0 * tick).filter(|next| *next <= top));
        Self { title, top, is_logarithmic: true, ticks: ticks.collect() }
    }

    /// From 0 at the start of the bar to 1 at its end.
    fn position(&self, value: f32) -> f32 {
        let position = if self.is_logarithmic { value.log(self.top) } else { value / self.top };
        position.clamp(0.0, 1.0)
    }
}

struct Strip {
    pixels: Vec<[f32; 3]>,
    /// In pixels.
    width: usize,
    /// Pixels to a unit.
    zoom: usize,
}

impl Strip {
    fn fill(&mut self, [x, y]: [usize; 2], [width, height]: [usize; 2], colour: [f32; 3]) {
        for row in self.pixels.chunks_mut(self.width).skip(y * self.zoom).take(height * self.zoom) {
            row.iter_mut()
                .skip(x * self.zoom)
                .take(width * self.zoom)
                .for_each(|pixel| *pixel = colour);
        }
    }

    fn write(&mut self, [x, y]: [usize; 2], text: &str) {
        font::dots(text).for_each(|[right, down]| self.fill([x + right, y + down], [1, 1], INK));
    }
}

/// The map keeps its pixel coordinates, so a place on it can be given to `--explain`.
pub fn draw(width: u32, values: &[Option<f32>], scale: &Scale) -> Picture {
    let palette = aalab_metrics::palette();
    let colour = |position: f32| {
        palette[(position * (palette.len() - 1) as f32).round() as usize]
            .map(|byte| f32::from(byte) / 255.0)
    };
    let full_width = LEAST_WIDTH.max(width as usize);
    let mut pixels = Vec::new();
    for row in values.chunks(width as usize) {
        pixels.extend(
            row.iter().map(|value| value.map_or(NO_VALUE, |value| colour(scale.position(value)))),
        );
        pixels.resize(pixels.len() + full_width - row.len(), PAPER);
    }

    let zoom = (full_width / 512).max(1);
    let mut strip =
        Strip { pixels: vec![PAPER; full_width * STRIP_HEIGHT * zoom], width: full_width, zoom };
    let (right, bar) = (full_width / zoom - MARGIN, full_width / zoom - 2 * MARGIN);
    strip.write([MARGIN, 4], scale.title);
    if values.contains(&None) {
        let label = "no texture";
        strip.write([right - GLYPH * label.len(), 4], label);
        strip.fill([right - GLYPH * label.len() - 12, 4], [GLYPH, GLYPH], NO_VALUE);
    }
    for x in 0..bar {
        strip.fill([MARGIN + x, 16], [1, 12], colour(x as f32 / (bar - 1) as f32));
    }
    for tick in &scale.ticks {
        let (x, label) =
            (MARGIN + (scale.position(*tick) * (bar - 1) as f32) as usize, tick.to_string());
        let length = GLYPH * label.len();
        strip.fill([x, 28], [1, 3], INK);
        strip.write([x.saturating_sub(length / 2).min(right + MARGIN - length), 33], &label);
    }
    pixels.extend(strip.pixels);
    let height = (pixels.len() / full_width) as u32;
    Picture { width: full_width as u32, height, space: ColourSpace::Stored, pixels }
}
