//! Grids of texels in floating point.

/// Interleaved RGBA texels, row 0 on top.
#[derive(Clone, Debug, PartialEq)]
pub struct Image {
    pub width: u32,
    pub height: u32,
    pub texels: Vec<[f32; 4]>,
}

/// The space in which a renderer wants its texels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ColourSpace {
    /// The file's own numbers, as the course reads them.
    Stored,
    /// Linear light: sRGB is decoded, and floating-point files stay as they are.
    Linear,
}

impl Image {
    /// Takes the colours from sRGB to linear light.
    pub fn decode_srgb(&mut self) {
        let colours = self.texels.iter_mut().flat_map(|texel| &mut texel[..3]);
        colours.for_each(|value| *value = linear_from_srgb(*value));
    }
}

/// IEC 61966-2-1.
pub fn linear_from_srgb(value: f32) -> f32 {
    if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) }
}
