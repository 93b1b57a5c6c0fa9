//! Loads 16 bytes for each lane.
//!
//! One load for each lane and a transposition fetch four words in the time that a hardware gather
//! takes for one, and NEON has no gather at all.

use fearless_simd::prelude::*;
use fearless_simd::u32x4;

/// The last index that has four words from it on.
#[inline(always)]
pub fn last_start(words: &[u32]) -> u32 {
    words.len().checked_sub(4).expect("there are four words to read").min(u32::MAX as usize) as u32
}

/// The four words from each lane's `start` on, one vector for each word. A start too near the end
/// of `words` is moved back, so that no input can read outside it.
#[inline(always)]
pub fn four_words<S: Simd>(words: &[u32], start: S::u32s) -> [S::u32s; 4] {
    // SAFETY: the starts are limited here.
    unsafe { four_words_unchecked::<S>(words, &start.min(last_start(words))) }
}

/// [`four_words`] for starts that were stored a while ago. The loads then wait for nothing.
///
/// # Safety
/// No start is beyond [`last_start`].
#[inline(always)]
pub unsafe fn four_words_unchecked<S: Simd>(words: &[u32], start: &S::u32s) -> [S::u32s; 4] {
    let source = Source::<S> { words, starts: start.as_slice(), simd: start.token() };
    let rows = [source.row(0), source.row(1), source.row(2), source.row(3)];
    let (first, third) = interleave::<S>(rows[0], rows[2]);
    let (second, fourth) = interleave::<S>(rows[1], rows[3]);
    let (word_0, word_1) = interleave::<S>(first, second);
    let (word_2, word_3) = interleave::<S>(third, fourth);
    [word_0, word_1, word_2, word_3]
}

/// Hints that each lane's word will be read soon.
#[inline(always)]
pub fn prefetch<S: Simd>(words: &[u32], starts: &S::u32s) {
    for start in starts.as_slice() {
        // SAFETY: the volatile read is of a reference, as in `Source::block`.
        let start = unsafe { std::ptr::read_volatile(start) };
        aalab_simd::prefetch(words.as_ptr().wrapping_add(start as usize));
    }
}

/// Every one of `starts` has four words after it.
struct Source<'a, S> {
    words: &'a [u32],
    starts: &'a [u32],
    simd: S,
}

impl<S: Simd> Source<'_, S> {
    #[inline(always)]
    fn block(&self, lane: usize) -> u32x4<S> {
        // SAFETY: the first pointer comes from a reference. The read is volatile because the
        // compiler would otherwise extract each lane from a register, which costs more than a load.
        // Each start is at least four words before the end.
        let block = unsafe {
            let start = std::ptr::read_volatile(&self.starts[lane]) as usize;
            self.words.get_unchecked(start..start + 4)
        };
        u32x4::from_slice(self.simd, block)
    }

    /// The words of every fourth lane from `lane` on.
    #[inline(always)]
    fn row(&self, lane: usize) -> S::u32s {
        let first = self.block(lane);
        if const { S::u32s::LEN == 4 } {
            return S::u32s::from_slice(self.simd, first.as_slice());
        }
        let low = first.combine(self.block(lane + 4));
        if const { S::u32s::LEN == 8 } {
            return S::u32s::from_slice(self.simd, low.as_slice());
        }
        let high = self.block(lane + 8).combine(self.block(lane + 12));
        S::u32s::from_slice(self.simd, low.combine(high).as_slice())
    }
}

/// Interleaves two vectors within each of their 128-bit blocks.
#[inline(always)]
fn interleave<S: Simd>(a: S::u32s, b: S::u32s) -> (S::u32s, S::u32s) {
    #[cfg(target_arch = "x86_64")]
    if const { S::u32s::LEN > 4 } {
        return x86::interleave::<S>(a, b);
    }
    assert_eq!(S::u32s::LEN, 4, "only x86-64 has vectors of several blocks");
    a.interleave(b)
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::{
        _mm256_unpackhi_epi32, _mm256_unpacklo_epi32, _mm512_unpackhi_epi32, _mm512_unpacklo_epi32,
    };

    use fearless_simd::prelude::*;
    use fearless_simd::{Avx2, Avx512, kernel, u32x8, u32x16};

    kernel!(
        #[inline(always)]
        fn unpack_8(avx2: Avx2, a: u32x8<Avx2>, b: u32x8<Avx2>) -> [u32x8<Avx2>; 2] {
            let (a, b) = (a.into(), b.into());
            [
                _mm256_unpacklo_epi32(a, b).simd_into(avx2),
                _mm256_unpackhi_epi32(a, b).simd_into(avx2),
            ]
        }
    );

    kernel!(
        #[inline(always)]
        fn unpack_16(avx512: Avx512, a: u32x16<Avx512>, b: u32x16<Avx512>) -> [u32x16<Avx512>; 2] {
            let (a, b) = (a.into(), b.into());
            [
                _mm512_unpacklo_epi32(a, b).simd_into(avx512),
                _mm512_unpackhi_epi32(a, b).simd_into(avx512),
            ]
        }
    );

    #[inline(always)]
    pub fn interleave<S: Simd>(a: S::u32s, b: S::u32s) -> (S::u32s, S::u32s) {
        let (simd, a, b) = (a.token(), a.as_slice(), b.as_slice());
        if const { S::u32s::LEN == 8 } {
            let avx2 = simd.level().as_avx2().expect("eight lanes mean AVX2");
            let [low, high] =
                unpack_8(avx2, u32x8::from_slice(avx2, a), u32x8::from_slice(avx2, b));
            (S::u32s::from_slice(simd, low.as_slice()), S::u32s::from_slice(simd, high.as_slice()))
        } else {
            let wide = simd.level().as_avx512().expect("sixteen lanes mean AVX-512");
            let [low, high] =
                unpack_16(wide, u32x16::from_slice(wide, a), u32x16::from_slice(wide, b));
            (S::u32s::from_slice(simd, low.as_slice()), S::u32s::from_slice(simd, high.as_slice()))
        }
    }
}
