//! Texture filters turn a position and a footprint into a colour.

use crate::{Arguments, Description, Image, Result};

/// What a prefilter does with taps beyond the texture's edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edges {
    /// They wrap as look-ups do.
    Wrap,
    /// They are left out and the rest renormalised.
    Drop,
}

/// How a prefilter keeps its results.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Precision {
    /// As floats.
    Float,
    /// Truncated to 8 bits after each of the two passes.
    TruncatedBytes,
}

/// How the host resamples level 0.
#[derive(Clone, Copy, Debug)]
pub struct Prefilter<'a> {
    /// The id of a kernel plugin, from a [`Parameter::kernel`](crate::Parameter::kernel).
    pub kernel: &'a str,
    /// See [`Edges`].
    pub edges: Edges,
    /// See [`Precision`].
    pub precision: Precision,
}

impl<'a> Prefilter<'a> {
    /// The textbook prefilter with this kernel: wrapping, in floats.
    pub fn new(kernel: &'a str) -> Self {
        Self { kernel, edges: Edges::Wrap, precision: Precision::Float }
    }
}

/// Fills the texels of an image that comes with its size.
pub type Resampler<'a> = dyn Fn(&Prefilter, &mut Image) -> Result<()> + 'a;

/// A texture on its way to a filter.
pub struct Texture<'a> {
    /// Level 0, which the filter may keep.
    pub image: Image,
    resampler: &'a Resampler<'a>,
}

impl<'a> Texture<'a> {
    /// The host builds these; a plugin's own tests may too.
    pub fn new(image: Image, resampler: &'a Resampler<'a>) -> Self {
        Self { image, resampler }
    }

    /// Level 0 at another size. The host caches the result on disk.
    pub fn resample(&self, width: u32, height: u32, prefilter: &Prefilter) -> Result<Image> {
        let texels = vec![[0.0; 4]; width as usize * height as usize];
        let mut image = Image { width, height, wrap: self.image.wrap, texels };
        (self.resampler)(prefilter, &mut image)?;
        Ok(image)
    }

    /// Every mip level from level 0 down to 1x1, each filtered from level 0. Odd sizes round down.
    pub fn into_pyramid(self, prefilter: &Prefilter) -> Result<Vec<Image>> {
        let (mut width, mut height) = (self.image.width, self.image.height);
        let mut levels = Vec::new();
        while width > 1 || height > 1 {
            (width, height) = ((width / 2).max(1), (height / 2).max(1));
            levels.push(self.resample(width, height, prefilter)?);
        }
        levels.insert(0, self.image);
        Ok(levels)
    }
}

/// One look-up. One period of the texture spans 0 to 1, and v grows downwards.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lookup {
    /// Finite, but not limited to one period.
    pub uv: [f32; 2],
    /// The step in uv to the next sample on the right. Finite; zero in a point look-up.
    pub duv_dx: [f32; 2],
    /// The step in uv to the next sample below.
    pub duv_dy: [f32; 2],
    /// In [0, 1), if the filter has [`Needs::random`].
    pub random: [f32; 2],
}

/// A batch of look-ups, one slice for each number of a [`Lookup`].
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs, reason = "`Lookup` explains the fields")]
pub struct Lookups<'a> {
    pub u: &'a [f32],
    pub v: &'a [f32],
    pub du_dx: &'a [f32],
    pub dv_dx: &'a [f32],
    pub du_dy: &'a [f32],
    pub dv_dy: &'a [f32],
    pub random: Option<[&'a [f32]; 2]>,
}

impl Lookups<'_> {
    /// Writes the colour of each look-up, for filters that think one look-up at a time.
    #[inline(always)]
    pub fn fill(&self, [red, green, blue]: [&mut [f32]; 3], colour: impl Fn(Lookup) -> [f32; 3]) {
        for i in 0..self.u.len() {
            [red[i], green[i], blue[i]] = colour(Lookup {
                uv: [self.u[i], self.v[i]],
                duv_dx: [self.du_dx[i], self.dv_dx[i]],
                duv_dy: [self.du_dy[i], self.dv_dy[i]],
                random: self.random.map_or([0.0; 2], |[x, y]| [x[i], y[i]]),
            });
        }
    }
}

/// What a filter wants with each look-up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Needs {
    /// Without this the derivatives may be zero, and the host saves the work of finding them.
    pub footprint: bool,
    /// Two random numbers, drawn from the sampler.
    pub random: bool,
}

impl Needs {
    /// The position alone, as a filter with no prefiltering wants.
    pub const NONE: Self = Self { footprint: false, random: false };
}

/// A way to average a texture over a footprint.
pub trait TextureFilter: Sized + Send + Sync + 'static {
    /// The plugin's id and parameters.
    const DESCRIPTION: Description;
    /// Whatever the filter builds from a texture: a pyramid, a table, or level 0 itself.
    type Prepared: Send + Sync + 'static;
    /// Reads the arguments.
    fn new(arguments: &Arguments) -> Result<Self>;
    /// The default is a footprint and no random numbers.
    fn needs(&self) -> Needs {
        Needs { footprint: true, random: false }
    }
    /// Called once for each texture, before rendering.
    fn prepare(&self, texture: Texture) -> Result<Self::Prepared>;
    /// The memory that a prepared texture holds, for the report.
    fn memory_bytes(prepared: &Self::Prepared) -> usize;
    /// Writes one colour for each look-up. Called from many threads at once.
    fn lookup(&self, prepared: &Self::Prepared, lookups: &Lookups, rgb: [&mut [f32]; 3]);
}
