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

/// Starts to load the cache line at an address, which need not be valid.
#[inline(always)]
pub fn prefetch<T>(address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 has SSE, and a prefetch never faults.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(address.cast());
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: a prefetch never faults, and changes no register or memory.
    unsafe {
        let address = address.addr();
        std::arch::asm!("prfm pldl1keep, [{}]", in(reg) address, options(nomem, nostack, preserves_flags));
    }
    #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
    let _ = address;
}
