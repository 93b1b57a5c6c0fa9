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

/// Fills whole rows of level 0, from the one with that number down.
pub(crate) type RowReader<'a> = dyn Fn(u32, &mut [[f32; 4]]) -> Result<()> + 'a;

/// A texture on its way to a filter.
pub struct Texture<'a> {
    /// Level 0, which the filter may keep. Under [`TextureFilter::READS_ROWS`] it has no texels.
    pub image: Image,
    resampler: &'a Resampler<'a>,
    /// Stands in for the image's texels.
    reader: Option<&'a RowReader<'a>>,
}

impl<'a> Texture<'a> {
    /// The host builds these; a plugin's own tests may too.
    pub fn new(image: Image, resampler: &'a Resampler<'a>) -> Self {
        Self { image, resampler, reader: None }
    }

    /// `image` has no texels.
    pub(crate) fn unread(
        image: Image,
        resampler: &'a Resampler<'a>,
        reader: &'a RowReader<'a>,
    ) -> Self {
        Self { image, resampler, reader: Some(reader) }
    }

    /// Fills `texels` with whole rows of level 0, from row `first` down.
    pub fn read_rows(&self, first: u32, texels: &mut [[f32; 4]]) -> Result<()> {
        let (width, height) = (self.image.width as usize, self.image.height as usize);
        let range = first as usize * width..first as usize * width + texels.len();
        assert!(texels.len().is_multiple_of(width) && range.end <= width * height, "no such rows");
        match self.reader {
            Some(reader) => return reader(first, texels),
            None => texels.copy_from_slice(&self.image.texels[range]),
        }
        Ok(())
    }

    /// Visits each row of level 0, from the top.
    pub fn for_each_row(&self, mut visit: impl FnMut(&[[f32; 4]])) -> Result<()> {
        let mut row = vec![[0.0; 4]; self.image.width as usize];
        (0..self.image.height).try_for_each(|y| self.read_rows(y, &mut row).map(|()| visit(&row)))
    }

    /// The same texture, with the texels of its image in place.
    pub(crate) fn read(mut self) -> Result<Self> {
        if let Some(reader) = self.reader.take() {
            let Image { width, height, texels, .. } = &mut self.image;
            *texels = vec![[0.0; 4]; *width as usize * *height as usize];
            reader(0, texels)?;
        }
        Ok(self)
    }

    /// Level 0 at another size. The host caches the result on disk.
    pub fn resample(&self, width: u32, height: u32, prefilter: &Prefilter) -> Result<Image> {
        let texels = vec![[0.0; 4]; width as usize * height as usize];
        let mut image = Image { width, height, wrap: self.image.wrap, texels };
        (self.resampler)(prefilter, &mut image)?;
        Ok(image)
    }

    /// The mip levels after level 0, down to 1x1, each filtered from level 0. Odd sizes round down.
    pub fn coarser_levels(&self, prefilter: &Prefilter) -> Result<Vec<Image>> {
        let (mut width, mut height) = (self.image.width, self.image.height);
        let mut levels = Vec::new();
        while width > 1 || height > 1 {
            (width, height) = ((width / 2).max(1), (height / 2).max(1));
            levels.push(self.resample(width, height, prefilter)?);
        }
        Ok(levels)
    }

    /// Level 0, and then the [coarser levels](Self::coarser_levels).
    pub fn into_pyramid(self, prefilter: &Prefilter) -> Result<Vec<Image>> {
        let mut levels = self.coarser_levels(prefilter)?;
        levels.insert(0, self.read()?.image);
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
    /// Set it if `prepare` never touches the texels of [`Texture::image`], and reads rows instead.
    /// Level 0 then need not be in memory as floats, at 16 bytes a texel.
    const READS_ROWS: bool = false;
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
