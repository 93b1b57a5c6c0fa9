//! Texels that stay as compact as they are stored, and become floats a few rows at a time.

use std::array::from_fn;
use std::borrow::Cow;

use crate::{ColourSpace, Image, linear_from_srgb};

/// The texels of an [`Image`], which need not exist as one.
pub struct Rows<'a> {
    pub width: u32,
    pub height: u32,
    numbers: Numbers<'a>,
}

enum Numbers<'a> {
    Floats(Cow<'a, Image>),
    Bytes(&'a [u8], Box<ByteFormat>),
}

/// What interleaved bytes stand for: grey or RGB, each with or without alpha.
pub(crate) struct ByteFormat {
    channels: usize,
    colours: [f32; 256],
    alphas: [f32; 256],
}

impl ByteFormat {
    pub fn new(channels: usize, space: ColourSpace) -> Self {
        let stored = from_fn(|byte| byte as f32 / 255.0);
        let colours = match space {
            ColourSpace::Stored => stored,
            ColourSpace::Linear => stored.map(linear_from_srgb),
        };
        Self { channels, colours, alphas: stored }
    }

    /// Fills `texels` from the start of `bytes`.
    #[inline(always)]
    pub fn expand(&self, bytes: &[u8], texels: &mut [[f32; 4]]) {
        #[inline(always)]
        fn fill<const N: usize>(
            texels: &mut [[f32; 4]],
            bytes: &[u8],
            texel_of: impl Fn([u8; N]) -> [f32; 4],
        ) {
            let stored = &bytes.as_chunks().0[..texels.len()];
            texels.iter_mut().zip(stored).for_each(|(texel, &bytes)| *texel = texel_of(bytes));
        }
        let colour = |byte: u8| self.colours[usize::from(byte)];
        let alpha = |byte: u8| self.alphas[usize::from(byte)];
        match self.channels {
            1 => fill(texels, bytes, |[y]| [colour(y), colour(y), colour(y), 1.0]),
            2 => fill(texels, bytes, |[y, a]| [colour(y), colour(y), colour(y), alpha(a)]),
            3 => fill(texels, bytes, |[r, g, b]| [colour(r), colour(g), colour(b), 1.0]),
            _ => fill(texels, bytes, |[r, g, b, a]| [colour(r), colour(g), colour(b), alpha(a)]),
        }
    }
}

impl<'a> From<Cow<'a, Image>> for Rows<'a> {
    fn from(image: Cow<'a, Image>) -> Self {
        assert_eq!(image.texels.len(), image.width as usize * image.height as usize);
        Self { width: image.width, height: image.height, numbers: Numbers::Floats(image) }
    }
}

impl<'a> From<&'a Image> for Rows<'a> {
    fn from(image: &'a Image) -> Self {
        Cow::Borrowed(image).into()
    }
}

impl<'a> Rows<'a> {
    pub(crate) fn of_bytes(
        (width, height): (u32, u32),
        bytes: &'a [u8],
        space: ColourSpace,
    ) -> Self {
        let format = ByteFormat::new(bytes.len() / (width as usize * height as usize), space);
        Self { width, height, numbers: Numbers::Bytes(bytes, Box::new(format)) }
    }

    /// Fills `texels` from the start of row `top` onwards.
    pub fn read(&self, top: usize, texels: &mut [[f32; 4]]) {
        self.read_from(top * self.width as usize, texels);
    }

    #[inline(always)]
    pub fn texel(&self, x: usize, y: usize) -> [f32; 4] {
        let mut texel = [[0.0; 4]];
        self.read_from(y * self.width as usize + x, &mut texel);
        texel[0]
    }

    #[inline(always)]
    fn read_from(&self, first: usize, texels: &mut [[f32; 4]]) {
        match &self.numbers {
            Numbers::Floats(image) => {
                texels.copy_from_slice(&image.texels[first..][..texels.len()])
            }
            Numbers::Bytes(bytes, format) => {
                format.expand(&bytes[first * format.channels..], texels)
            }
        }
    }

    /// Visits the rows from the top, `rows` at a time. The last band may have fewer.
    pub fn for_each_band(&self, rows: usize, mut visit: impl FnMut(&[[f32; 4]])) {
        let (width, height) = (self.width as usize, self.height as usize);
        if let Numbers::Floats(image) = &self.numbers {
            return image.texels.chunks(rows * width).for_each(visit);
        }
        let mut band = Vec::new();
        for top in (0..height).step_by(rows) {
            band.resize(rows.min(height - top) * width, [0.0; 4]);
            self.read(top, &mut band);
            visit(&band);
        }
    }

    /// The larger of 1 and the magnitude of every value.
    pub fn peak(&self) -> f32 {
        let Numbers::Floats(image) = &self.numbers else { return 1.0 };
        // The bits of floats without their signs order as their sizes do, and integers vectorise.
        let values = image.texels.as_flattened().iter();
        let magnitudes = values.map(|value| value.abs().to_bits() as i32);
        f32::from_bits(magnitudes.max().unwrap_or_default() as u32).max(1.0)
    }

    /// All the texels at once, at 16 bytes each.
    pub fn into_image(self) -> Cow<'a, Image> {
        if let Numbers::Floats(image) = self.numbers {
            return image;
        }
        let Self { width, height, .. } = self;
        let mut texels = vec![[0.0; 4]; width as usize * height as usize];
        self.read(0, &mut texels);
        Cow::Owned(Image { width, height, texels })
    }
}
