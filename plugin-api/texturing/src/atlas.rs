//! A filter's images, packed into one buffer so that each lane can read a different one.

use aalab_plugin_api::{Error, Image, Result, Texture, Wrap};
use fearless_simd::prelude::*;

use crate::Pair;
use crate::encoding::{Encoding, Survey};

/// A fetch reads whole groups of four words, which may end past the last texel.
const SPARE_WORDS: usize = 4;

/// How one axis wraps. A mirrored image is stored with its reflection, and then simply repeats.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Axis {
    /// The copies of the image that are stored.
    pub period: f32,
    /// `1 / period`, or 0 where the axis does not repeat.
    pub frequency: f32,
    /// How far outside the image a position may lie, in texels. Further out nothing changes.
    pub reach: f32,
    /// The wrapped texels stored on either side, so that neighbouring taps need no wrapping.
    border: i64,
}

impl Axis {
    fn new(wrap: Wrap, radius: u16) -> Self {
        let (period, frequency, reach) = match wrap {
            Wrap::Repeat => (1.0, 1.0, 0),
            Wrap::Mirror => (2.0, 0.5, 0),
            Wrap::Clamp => (1.0, 0.0, radius),
        };
        Self { period, frequency, reach: reach.into(), border: i64::from(radius + reach + 1) }
    }

    /// The indices of the texels stored for an image of this size.
    fn stored(&self, size: u32) -> std::ops::Range<i64> {
        -self.border..i64::from(size) * self.period as i64 + self.border
    }
}

/// The levels of a texture, without alpha, in the smallest format that holds them.
#[derive(Debug)]
pub struct Atlas {
    pub(crate) words: Vec<u32>,
    pub(crate) encoding: Encoding,
    pub(crate) axes: [Axis; 2],
    /// For each level: the bits of its width and height as floats, the number of its texel (0, 0),
    /// and its texels from row to row.
    pub(crate) directory: Vec<[u32; 4]>,
}

impl Atlas {
    /// Packs level 0 of `texture` and the `coarser` levels, for a filter that reads up to `radius`
    /// texels from a position. It only reads rows of level 0, so the filter may set `READS_ROWS`.
    pub fn of(texture: &Texture, coarser: Vec<Image>, radius: u16) -> Result<Self> {
        let finest = &texture.image;
        let mut survey = Survey::of(&coarser);
        texture.for_each_row(|row| survey.add(row))?;
        let sizes = coarser.iter().chain([finest]).map(|image| [image.width, image.height]);
        let mut atlas = Self::reserve(Encoding::choose(&survey), finest.wrap, sizes, radius)?;
        // Level 0 is stored last, so the floats of the others are gone before it takes its memory.
        coarser.into_iter().for_each(|image| atlas.push(&image));
        let mut row = vec![[0.0; 4]; finest.width as usize];
        let (rows, outside) = atlas.begin_level(finest);
        for y in rows {
            texture.read_rows(y as u32, &mut row)?;
            atlas.push_row(&row, &outside);
        }
        atlas.words.extend([0; SPARE_WORDS]);
        atlas.directory.rotate_right(1);
        Ok(atlas)
    }

    /// Room for images of these sizes that are averages of the texels of `original`. The caller
    /// can then [`push`](Self::push) them one by one, and need not hold them all as floats.
    pub fn for_averages_of(
        original: &Image,
        sizes: impl Iterator<Item = [u32; 2]>,
        radius: u16,
    ) -> Result<Self> {
        Self::reserve(Encoding::for_averages_of(original), original.wrap, sizes, radius)
    }

    fn reserve(
        encoding: Encoding,
        wrap: [Wrap; 2],
        sizes: impl Iterator<Item = [u32; 2]>,
        radius: u16,
    ) -> Result<Self> {
        let axes = wrap.map(|wrap| Axis::new(wrap, radius));
        let texels = sizes.map(|[x, y]| axes[0].stored(x).count() * axes[1].stored(y).count());
        let length = texels.sum::<usize>() * encoding.format as usize + SPARE_WORDS;
        if i32::try_from(length).is_err() {
            return Err(Error::Unsupported("the texture's levels need more than 8 GiB".into()));
        }
        Ok(Self {
            words: crate::table_with_capacity(length),
            encoding,
            axes,
            directory: Vec::new(),
        })
    }

    /// Adds the next level.
    pub fn push(&mut self, image: &Image) {
        let ((rows, outside), width) = (self.begin_level(image), image.width as usize);
        rows.for_each(|y| self.push_row(&image.texels[y * width..][..width], &outside));
        self.words.extend([0; SPARE_WORDS]);
    }

    /// Lists a level in the directory. Gives the image's rows in the order in which they are
    /// stored, and its columns that make up the margins.
    fn begin_level(&mut self, image: &Image) -> (impl Iterator<Item = usize> + use<>, Vec<usize>) {
        self.words.truncate(self.words.len().saturating_sub(SPARE_WORDS));
        let (columns, rows) = (self.axes[0].stored(image.width), self.axes[1].stored(image.height));
        let stride = columns.end - columns.start;
        let corner = (self.words.len() / self.encoding.format as usize) as i64;
        let origin = corner - rows.start * stride - columns.start;
        let [width, height] = [image.width, image.height].map(|size| (size as f32).to_bits());
        self.directory.push([width, height, origin as u32, stride as u32]);

        let outside = (columns.start..0).chain(image.width.into()..columns.end);
        let (wrap, height) = (image.wrap, image.height);
        let outside = outside.map(|x| wrap[0].apply(x, image.width)).collect();
        (rows.map(move |y| wrap[1].apply(y, height)), outside)
    }

    fn push_row(&mut self, row: &[[f32; 4]], outside: &[usize]) {
        let margins: Vec<_> = outside.iter().map(|&x| row[x]).collect();
        let (left, right) = margins.split_at(self.axes[0].border as usize);
        for part in [left, row, right] {
            self.encoding.encode(part, &mut self.words);
        }
    }

    /// The memory that the texels take.
    pub fn memory_bytes(&self) -> usize {
        size_of_val(self.words.as_slice())
    }

    /// The width and height of level 0.
    #[inline(always)]
    pub fn size(&self) -> [f32; 2] {
        [f32::from_bits(self.directory[0][0]), f32::from_bits(self.directory[0][1])]
    }

    /// The step in uv for a step in texels of level 0.
    #[inline(always)]
    pub fn to_uv<S: Simd>(&self, step: Pair<S>) -> Pair<S> {
        let [width, height] = self.size();
        Pair { x: step.x * width.recip(), y: step.y * height.recip() }
    }

    /// Limits a level of detail to the levels that exist.
    #[inline(always)]
    pub fn clamp_lod<S: Simd>(&self, lod: S::f32s) -> S::f32s {
        lod.max(0.0).min((self.directory.len() - 1) as f32)
    }
}
