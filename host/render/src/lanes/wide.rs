//! Help for code that tests one ray against eight things, whatever the width of a packet.

use fearless_simd::f32x8;
use fearless_simd::prelude::*;
use glam::Vec3;

/// One vector, eight times.
#[inline(always)]
pub fn eight<S: Simd>(simd: S, Vec3 { x, y, z }: Vec3) -> [f32x8<S>; 3] {
    [f32x8::splat(simd, x), f32x8::splat(simd, y), f32x8::splat(simd, z)]
}

/// Eight vectors that are stored axis by axis.
#[inline(always)]
pub fn eights<S: Simd>(simd: S, [x, y, z]: &[[f32; 8]; 3]) -> [f32x8<S>; 3] {
    [f32x8::from_slice(simd, x), f32x8::from_slice(simd, y), f32x8::from_slice(simd, z)]
}

/// The positions of the bits that are set, from the lowest.
#[inline(always)]
pub fn bits(mut set: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(
        #[inline(always)]
        move || {
            let lowest = std::num::NonZero::new(set)?.trailing_zeros();
            set &= set - 1;
            Some(lowest as usize)
        },
    )
}
