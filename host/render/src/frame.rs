//! What a render returns.

use aalab_scene::ColourSpace;

use crate::display::{encode, truncate};

/// Pixels are encoded this many at a time, which stay in the cache.
const BLOCK: usize = 256;

use crate::MotionPlanes;

/// Floating-point pixels, row 0 on top.
#[derive(Clone, Debug, PartialEq)]
pub struct Picture {
    pub width: u32,
    pub height: u32,
    pub space: ColourSpace,
    pub pixels: Vec<[f32; 3]>,
}

impl Picture {
    /// The picture as a screen shows it, from 0 to 1 and not yet quantised.
    pub fn display(&self) -> Vec<[f32; 3]> {
        let mut pixels = self.pixels.clone();
        encode(self.space, pixels.as_flattened_mut());
        pixels
    }

    /// The derivative of each display value by the stored one. It is zero where the screen clamps.
    pub fn display_slopes(&self) -> Vec<[f32; 3]> {
        let slope = |value: f32| match self.space {
            _ if value >= 1.0 => 0.0,
            ColourSpace::Stored => 1.0,
            ColourSpace::Linear if value <= 0.003_130_8 => 12.92,
            ColourSpace::Linear => 1.055 / 2.4 * value.powf(1.0 / 2.4 - 1.0),
        };
        self.pixels.iter().map(|pixel| pixel.map(slope)).collect()
    }

    /// Interleaved RGB bytes: truncated as the course does, or rounded sRGB for linear light.
    pub fn to_bytes(&self) -> Vec<u8> {
        let offset = match self.space {
            // Keeps a mean of equal samples from falling a level through rounding error.
            ColourSpace::Stored => 1e-3,
            ColourSpace::Linear => 0.5,
        };
        let mut bytes = Vec::with_capacity(3 * self.pixels.len());
        for pixels in self.pixels.chunks(BLOCK) {
            let values = &mut [0.0; 3 * BLOCK][..3 * pixels.len()];
            values.copy_from_slice(pixels.as_flattened());
            encode(self.space, values);
            bytes.extend(values.iter().map(|value| truncate(255.0 * value + offset)));
        }
        bytes
    }
}

/// Which optional outputs a render gathers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Extras {
    /// Fills [`Frame::guides`].
    pub guides: bool,
    /// Fills [`Frame::ray_counts`].
    pub ray_counts: bool,
}

/// Per-pixel planes that guide a post-process. Those of the first surface are zero on a miss.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Guides {
    /// The estimated variance of the pixel's mean; zero with a single sample.
    pub variance: Vec<[f32; 3]>,
    pub albedo: Vec<[f32; 3]>,
    pub normal: Vec<[f32; 3]>,
    /// The distance along the eye ray.
    pub depth: Vec<f32>,
}

/// CPU seconds, summed over threads.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Timing {
    pub sampler: f64,
    /// Everything that is not a call to the sampler or the texture filter.
    pub tracing: f64,
    pub filter: f64,
}

impl Timing {
    pub fn total(&self) -> f64 {
        self.sampler + self.tracing + self.filter
    }
}

impl std::ops::AddAssign for Timing {
    fn add_assign(&mut self, other: Self) {
        self.sampler += other.sampler;
        self.tracing += other.tracing;
        self.filter += other.filter;
    }
}

/// A finished render.
#[derive(Clone, Debug)]
pub struct Frame {
    pub picture: Picture,
    /// Camera rays really traced. Under multisampling, those that find coverage. In two
    /// dimensions, the paths that leave the lights.
    pub rays: u64,
    /// Texture look-ups made.
    pub lookups: u64,
    pub timing: Timing,
    pub guides: Option<Guides>,
    /// Camera rays by the pixel that they went through.
    pub ray_counts: Option<Vec<f32>>,
}

/// A frame, with what only some renders have.
#[derive(Clone, Debug)]
pub struct Traced {
    pub frame: Frame,
    /// The camera rays that were shaded. Under multisampling they are fewer than [`Frame::rays`].
    pub shaded: u64,
    pub planes: Option<MotionPlanes>,
}

/// The converged picture, to within its noise.
#[derive(Clone, Debug)]
pub struct Truth {
    pub picture: Picture,
    pub spp: u32,
    /// The RMS error of the displayed picture, from the difference of two independent halves.
    pub noise: f64,
}

/// The footprint of each pixel's centre ray on the first texture that it meets.
#[derive(Clone, Debug)]
pub struct FootprintMap {
    /// log2 of the longer derivative in texels, not clamped; `None` where no texture is met.
    pub level: Vec<Option<f32>>,
    /// The ratio of the footprint's axes; 1 where no texture is met.
    pub anisotropy: Vec<f32>,
    /// The shape that bears the texture.
    pub shape: Vec<Option<ShapeKind>>,
    /// An index into the scene's textures.
    pub texture: Vec<Option<usize>>,
}

/// A kind of surface.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ShapeKind {
    Cube,
    Sphere,
    Cylinder,
    Cone,
    Mesh,
}
