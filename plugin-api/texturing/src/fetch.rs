//! From stored words to colours.

use fearless_simd::prelude::*;

use crate::encoding::Format;
use crate::{Colour, gather};

impl Format {
    /// Takes a texel's number to that of its first word.
    #[inline(always)]
    pub fn shift(self) -> u32 {
        self as u32 >> 1
    }

    /// `N` texels of a row, starting in each lane at the texel numbered `first`.
    #[inline(always)]
    pub fn fetch<S: Simd, const N: usize>(self, words: &[u32], first: S::u32s) -> [Colour<S>; N] {
        match self {
            Self::Bytes => Self::Bytes.unpack(words, first, None),
            Self::Shorts => Self::Shorts.unpack(words, first << 1, None),
            Self::Floats => Self::Floats.unpack(words, first << 2, None),
        }
    }

    /// `N` texels from the word `start` on. The caller may have loaded the first four words.
    #[inline(always)]
    pub fn unpack<S: Simd, const N: usize>(
        self,
        words: &[u32],
        start: S::u32s,
        mut loaded: Option<[S::u32s; 4]>,
    ) -> [Colour<S>; N] {
        let (mut run, texels_per_load) = ([Colour::zero(start.token()); N], 4 / self as usize);
        for load in 0..N.div_ceil(texels_per_load) {
            let four = match loaded.take() {
                Some(four) => four,
                None => gather::four_words::<S>(words, start + 4 * load as u32),
            };
            for index in texels_per_load * load..N.min(texels_per_load * (load + 1)) {
                let texel = &four[index % texels_per_load * self as usize..];
                run[index] = match self {
                    Self::Bytes => {
                        integers(texel[0] & 0xff, (texel[0] >> 8) & 0xff, texel[0] >> 16)
                    }
                    Self::Shorts => integers(texel[0] & 0xffff, texel[0] >> 16, texel[1]),
                    Self::Floats => {
                        Colour([texel[0].bitcast(), texel[1].bitcast(), texel[2].bitcast()])
                    }
                };
            }
        }
        run
    }
}

#[inline(always)]
fn integers<S: Simd>(red: S::u32s, green: S::u32s, blue: S::u32s) -> Colour<S> {
    // Only AVX-512 converts unsigned integers in one instruction.
    Colour([
        red.cast_signed().to_float(),
        green.cast_signed().to_float(),
        blue.cast_signed().to_float(),
    ])
}
