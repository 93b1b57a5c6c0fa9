//! Texture look-ups.

use aalab_render::methods::{Fault, Lookups, PreparedTexture};
use aalab_scene::Image;

use super::{Edges, Prefilter, Pyramid, PyramidOptions};

/// How a fractional mip level becomes a colour.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Levels {
    /// This level whatever the footprint; 0 is no mipmapping.
    Fixed(u32),
    Nearer,
    Coarser,
    Finer,
    Blend,
    /// Each of the two levels gets the other's weight.
    BackwardsBlend,
}

/// Which length of a footprint picks the level.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Measure {
    LongerDerivative,
    MajorAxis,
}

/// How the four texels around a look-up are weighted.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Weights {
    /// The top left one is taken as it is.
    None,
    Bilinear,
    /// Each gets its neighbour's weight.
    Swapped,
    /// The share across serves for down, and the reverse.
    Transposed,
    AcrossOnly,
    DownOnly,
}

/// One way to filter a texture.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Texturing {
    pub weights: Weights,
    /// Taken from texel coordinates before they are used; 0.5 puts texel centres at half-integers.
    pub offset: [f32; 2],
    pub levels: Levels,
    pub pyramid: PyramidOptions,
    pub measure: Measure,
    pub bias: f32,
    pub coarsest: u32,
    /// Added to u and v in proportion to their size, as single precision does.
    pub rounding_error: [f32; 2],
    /// Gives this grey in place of the texture.
    pub flat: Option<f32>,
    /// Whether a look-up at the border repeats its texel, where it should wrap.
    pub clamps: bool,
    /// Whether coordinates are scaled by one less than the size.
    pub spans_one_less: bool,
}

impl Texturing {
    pub const BILINEAR: Self = Self {
        weights: Weights::Bilinear,
        offset: [0.5; 2],
        levels: Levels::Fixed(0),
        pyramid: PyramidOptions::new(Prefilter::Triangle, Edges::Drop),
        measure: Measure::LongerDerivative,
        bias: 0.0,
        coarsest: u32::MAX,
        rounding_error: [0.0; 2],
        flat: None,
        clamps: false,
        spans_one_less: false,
    };
    pub const NEAREST: Self = Self { weights: Weights::None, offset: [0.0; 2], ..Self::BILINEAR };

    pub fn needs_pyramid(&self) -> bool {
        self.levels != Levels::Fixed(0)
    }

    pub fn needs_footprint(&self) -> bool {
        !matches!(self.levels, Levels::Fixed(_))
    }

    /// With the half-texel offset and without.
    pub fn with_either_offset(self) -> [Self; 2] {
        [self, Self { offset: [0.0; 2], ..self }]
    }
}

/// A texture under one [`Texturing`].
pub struct ModelTexture<'a> {
    pub image: &'a Image,
    pub pyramid: &'a Pyramid,
    pub texturing: Texturing,
}

impl ModelTexture<'_> {
    /// The colour at `uv`, where the footprint asks for level `lod`.
    pub fn colour(&self, uv: [f32; 2], lod: f32) -> [f32; 3] {
        let Texturing { levels, bias, coarsest, .. } = self.texturing;
        let last = coarsest.min(self.pyramid.0.len() as u32);
        let lod = (lod + bias).max(0.0).min(last as f32);
        let finer = lod as u32;
        let share = lod - finer as f32;
        let (level, share) = match levels {
            Levels::Fixed(level) => (level.min(last), 0.0),
            Levels::Nearer => (finer + u32::from(share >= 0.5), 0.0),
            Levels::Finer => (finer, 0.0),
            Levels::Coarser => (finer + u32::from(share > 0.0), 0.0),
            Levels::BackwardsBlend if share > 0.0 => (finer, 1.0 - share),
            Levels::Blend | Levels::BackwardsBlend => (finer, share),
        };
        let mut colour = self.in_level(level, uv);
        if share > 0.0 {
            colour = mix(colour, self.in_level(level + 1, uv), share);
        }
        [colour[0], colour[1], colour[2]]
    }

    fn in_level(&self, level: u32, uv: [f32; 2]) -> [f32; 4] {
        let image = if level == 0 { self.image } else { &self.pyramid.0[level as usize - 1] };
        let Texturing { offset, rounding_error, weights, clamps, spans_one_less, .. } =
            self.texturing;
        let magnitude = uv[0].abs().max(uv[1].abs()).max(1.0);
        let axis = |axis: usize, size: u32| {
            let at = f64::from(uv[axis]) + f64::from(rounding_error[axis] * magnitude);
            let within = at - at as i64 as f64;
            let within = within + f64::from(within < 0.0);
            let span = f64::from(size - u32::from(spans_one_less));
            let mut texel = within * span - f64::from(offset[axis]);
            if clamps {
                texel = texel.clamp(0.0, f64::from(size - 1));
            }
            // The added periods keep the value positive, so that a cast rounds it down.
            texel += 3.0 * f64::from(size);
            let first = texel as u32 % size;
            let second = if first + 1 == size { 0 } else { first + 1 };
            (first as usize, second as usize, (texel - f64::from(texel as u32)) as f32)
        };
        let ((left, right, across), (top, bottom, down)) =
            (axis(0, image.width), axis(1, image.height));
        let texel = |x: usize, y: usize| image.texels[y * image.width as usize + x];
        let (across, down) = match weights {
            Weights::None => return texel(left, top),
            Weights::Bilinear => (across, down),
            Weights::Swapped => (1.0 - across, 1.0 - down),
            Weights::Transposed => (down, across),
            Weights::AcrossOnly => (across, 0.0),
            Weights::DownOnly => (0.0, down),
        };
        let row = |y: usize| mix(texel(left, y), texel(right, y), across);
        mix(row(top), row(bottom), down)
    }

    fn lod(&self, lookups: &Lookups, lane: usize) -> f32 {
        let (width, height) = (self.image.width as f32, self.image.height as f32);
        let across = [lookups.du_dx[lane] * width, lookups.dv_dx[lane] * height];
        let down = [lookups.du_dy[lane] * width, lookups.dv_dy[lane] * height];
        let dot = |a: [f32; 2], b: [f32; 2]| a[0] * b[0] + a[1] * b[1];
        let (first, second) = (dot(across, across), dot(down, down));
        let squared = match self.texturing.measure {
            Measure::LongerDerivative => first.max(second),
            // The larger eigenvalue of the derivatives' Gram matrix.
            Measure::MajorAxis => {
                0.5 * (first + second + (first - second).hypot(2.0 * dot(across, down)))
            }
        };
        0.5 * squared.log2()
    }
}

fn mix(from: [f32; 4], to: [f32; 4], share: f32) -> [f32; 4] {
    std::array::from_fn(|channel| from[channel] + (to[channel] - from[channel]) * share)
}

impl PreparedTexture for ModelTexture<'_> {
    fn lookup(&self, lookups: &Lookups, [red, green, blue]: [&mut [f32]; 3]) -> Result<(), Fault> {
        for lane in 0..lookups.u.len() {
            let lod = if self.texturing.needs_footprint() { self.lod(lookups, lane) } else { 0.0 };
            [red[lane], green[lane], blue[lane]] = match self.texturing.flat {
                Some(grey) => [grey; 3],
                None => self.colour([lookups.u[lane], lookups.v[lane]], lod),
            };
        }
        Ok(())
    }
}
