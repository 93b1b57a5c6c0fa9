//! The plugins of a render, as the renderer sees them.
//!
//! An implementation checks its own output: the renderer trusts that values are finite and in range.

pub use aalab_plugin_api::{Lookups, Needs, Region, SampleIds, Shading};
use serde::{Deserialize, Serialize};

/// Why a call to a plugin gave no result.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("{plugin}: {message}")]
pub struct Fault {
    pub plugin: String,
    pub kind: FaultKind,
    pub message: String,
}

/// The ways in which a call can go wrong without ending the process.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum FaultKind {
    /// The plugin declines these settings, which is no failure.
    Unsupported,
    /// It reported an error, or panicked.
    Failed,
    /// Its output breaks the contract.
    Invalid,
}

/// A pure function from pixel, index and dimension pair to a point of the unit square.
pub trait PointSampler: Sync {
    /// The number of samples that each pixel really gets.
    fn spp(&self) -> u32;
    /// How many leading pairs it serves; the renderer pads the rest.
    fn pairs(&self) -> u32;
    fn shading(&self) -> Shading {
        Shading::PerSample
    }
    fn sample(&self, pair: u32, ids: SampleIds, x: &mut [f32], y: &mut [f32]) -> Result<(), Fault>;
}

/// A scheme that shares samples between pixels or adapts to their colours.
pub trait RegionSampler: Sync {
    /// The nominal number of samples per pixel, by which footprints shrink.
    fn spp(&self) -> u32;
    fn begin(&self, region: Region) -> Result<Box<dyn RegionState + '_>, Fault>;
}

/// The progress of a [`RegionSampler`] in one region. It enforces the caps on rays and rounds.
pub trait RegionState {
    /// Writes film positions, in pixels from the region's corner. Returns how many; 0 ends the rounds.
    fn request(&mut self, x: &mut [f32], y: &mut [f32]) -> Result<usize, Fault>;
    /// Hands over the colours of the last request.
    fn deliver(&mut self, rgb: [&[f32]; 3]) -> Result<(), Fault>;
    /// Writes the next triples, with row-major pixel indices. Returns how many; 0 after the last.
    fn weights(
        &mut self,
        sample: &mut [u32],
        pixel: &mut [u32],
        weight: &mut [f32],
    ) -> Result<usize, Fault>;
}

/// Either kind of sampler.
#[derive(Clone, Copy)]
pub enum Sampler<'a> {
    Point(&'a dyn PointSampler),
    Region(&'a dyn RegionSampler),
}

impl Sampler<'_> {
    /// How often a pixel that one surface fills is shaded. Footprints shrink by its square root.
    pub fn shading_spp(&self) -> u32 {
        match self {
            Self::Point(sampler) if sampler.shading() == Shading::PerPrimitive => 1,
            Self::Point(sampler) => sampler.spp(),
            Self::Region(sampler) => sampler.spp(),
        }
    }
}

/// One texture, made ready by one filter.
pub trait PreparedTexture: Sync {
    fn lookup(&self, lookups: &Lookups, rgb: [&mut [f32]; 3]) -> Result<(), Fault>;
}

/// A one-dimensional weight function, which need not be normalised.
pub trait Kernel: Sync {
    /// The weight is zero beyond this distance.
    fn radius(&self) -> f32;
    fn evaluate(&self, x: &[f32], weight: &mut [f32]) -> Result<(), Fault>;
}

/// The sampler, texture filter and pixel kernel of one render.
#[derive(Clone, Copy)]
pub struct Methods<'a> {
    pub sampler: Sampler<'a>,
    /// One for each of the scene's textures, in its order.
    pub textures: &'a [&'a dyn PreparedTexture],
    pub needs: Needs,
    /// `None` is the plain mean of each pixel's samples. A region sampler's weights replace it.
    pub pixel_kernel: Option<&'a dyn Kernel>,
}
