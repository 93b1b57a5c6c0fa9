//! Samplers choose where in a pixel, and in every later dimension, the rays go.

use crate::{Arguments, Description, Result};

/// What a sampler is created for.
#[derive(Clone, Copy, Debug)]
pub struct SamplerSettings {
    /// The number of samples per pixel asked for.
    pub spp: u32,
    /// The image's width.
    pub width: u32,
    /// The image's height.
    pub height: u32,
    /// The only source of randomness.
    pub seed: u64,
    /// The frame of a sequence, from 0. A sampler that ignores it keeps one pattern.
    pub frame: u32,
}

/// How often the renderer shades.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Shading {
    /// Supersampling.
    #[default]
    PerSample,
    /// Multisampling: each sample finds its own primitive, but a pixel shades each primitive once.
    PerPrimitive,
}

/// One sample of one pixel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SampleId {
    /// May lie outside the image, where a wide pixel kernel needs it.
    pub pixel_x: i32,
    /// Grows downwards, and may lie outside the image too.
    pub pixel_y: i32,
    /// Below [`PointSampler::spp`].
    pub index: u32,
}

/// A batch of samples. The slices have equal lengths.
#[derive(Clone, Copy, Debug)]
pub struct SampleIds<'a> {
    /// See [`SampleId::pixel_x`].
    pub pixel_x: &'a [i32],
    /// See [`SampleId::pixel_y`].
    pub pixel_y: &'a [i32],
    /// See [`SampleId::index`].
    pub index: &'a [u32],
}

impl SampleIds<'_> {
    /// Writes the point of each sample, for samplers that think one sample at a time.
    #[inline(always)]
    pub fn fill(&self, x: &mut [f32], y: &mut [f32], point: impl Fn(SampleId) -> [f32; 2]) {
        let ids = self.pixel_x.iter().zip(self.pixel_y).zip(self.index);
        for (((&pixel_x, &pixel_y), &index), (x, y)) in ids.zip(x.iter_mut().zip(y)) {
            [*x, *y] = point(SampleId { pixel_x, pixel_y, index });
        }
    }
}

/// A pure function from pixel, index and dimension pair to a point of [0, 1) x [0, 1).
pub trait PointSampler: Sized + Send + Sync + 'static {
    /// The plugin's id and parameters.
    const DESCRIPTION: Description;
    /// Builds whatever tables the sampler needs.
    fn new(settings: &SamplerSettings, arguments: &Arguments) -> Result<Self>;
    /// The number of samples that each pixel really gets, such as the next square.
    fn spp(&self) -> u32;
    /// How many leading pairs are served, up to [`ALL_PAIRS`](crate::abi::ALL_PAIRS).
    /// The default is the film alone; the host pads the rest with random numbers.
    fn pairs(&self) -> u32 {
        1
    }
    /// See [`Shading`].
    fn shading(&self) -> Shading {
        Shading::PerSample
    }
    /// Writes one point for each id. Called from many threads at once.
    fn sample(&self, pair: u32, ids: &SampleIds, x: &mut [f32], y: &mut [f32]);
}

/// A rectangle of pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Region {
    /// The left column.
    pub x: i32,
    /// The top row.
    pub y: i32,
    /// In pixels.
    pub width: u32,
    /// In pixels.
    pub height: u32,
}

impl Region {
    /// The number of pixels.
    pub fn area(&self) -> usize {
        self.width as usize * self.height as usize
    }

    /// The row-major index of a pixel of the image, if it lies inside.
    #[inline]
    pub fn index_of(&self, x: i32, y: i32) -> Option<usize> {
        let (column, row) = (x.wrapping_sub(self.x) as u32, y.wrapping_sub(self.y) as u32);
        (column < self.width && row < self.height)
            .then(|| row as usize * self.width as usize + column as usize)
    }

    /// Every pixel, row by row.
    pub fn pixels(self) -> impl Iterator<Item = (i32, i32)> {
        let row = move |y| (self.x..self.x + self.width as i32).map(move |x| (x, y));
        (self.y..self.y + self.height as i32).flat_map(row)
    }
}

/// The share of one sample in one pixel. The host divides by each pixel's sum.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Weight {
    /// Counts all positions asked for in the region, from 0.
    pub sample: u32,
    /// Row-major within the region.
    pub pixel: u32,
    /// May be negative, as long as the pixel's sum is positive.
    pub weight: f32,
}

/// A scheme that shares samples between pixels or adapts to their colours.
pub trait RegionSampler: Sized + Send + Sync + 'static {
    /// The plugin's id and parameters.
    const DESCRIPTION: Description;
    /// What the scheme remembers between rounds.
    type State: Send;
    /// Reads the settings.
    fn new(settings: &SamplerSettings, arguments: &Arguments) -> Result<Self>;
    /// The nominal number of samples per pixel: texture footprints shrink by its square root.
    fn spp(&self) -> u32;
    /// Starts on a region. Regions run on many threads at once.
    fn begin(&self, region: Region) -> Self::State;
    /// Given the colours of all positions so far, in the order asked for and as a screen would
    /// show them, pushes the next positions, in pixels from the region's top left corner.
    /// Pushing none ends the rounds.
    fn plan(&self, state: &mut Self::State, colours: &[[f32; 3]], positions: &mut Vec<[f32; 2]>);
    /// Says how the samples make up the pixels.
    fn weights(&self, state: &mut Self::State) -> Vec<Weight>;
}
