//! The instruction set that the host and the bundled plugins run on.
//!
//! It is the processor's widest, unless `AALAB_SIMD` names a narrower one. Each library reads the
//! variable for itself, and workers inherit it.
#![deny(missing_docs)]

use std::sync::LazyLock;

pub use fearless_simd::{self, Level};

const VARIABLE: &str = "AALAB_SIMD";

static LEVEL: LazyLock<Result<Level, String>> = LazyLock::new(|| {
    capped(Level::new(), &std::env::var_os(VARIABLE).unwrap_or_default().to_string_lossy())
});

/// The instruction set to use, or why `AALAB_SIMD` is not understood.
pub fn checked_level() -> Result<Level, &'static str> {
    LEVEL.as_ref().copied().map_err(String::as_str)
}

/// The instruction set to use. A bad `AALAB_SIMD` is ignored here, since the program refuses it.
#[inline]
pub fn level() -> Level {
    checked_level().unwrap_or_else(|_| Level::new())
}

/// The name of [`level`], as `AALAB_SIMD` spells it.
pub fn name() -> &'static str {
    name_of(level())
}

/// The name of [`level`], if `AALAB_SIMD` is set.
pub fn cap() -> Option<&'static str> {
    std::env::var_os(VARIABLE).filter(|cap| !cap.is_empty()).map(|_| name())
}

/// Runs `$body` with `$simd` bound to the token of [`level`], or of the level given.
///
/// The functions that `$body` calls must be `#[inline(always)]`, or they are compiled without that
/// instruction set.
#[cfg(target_arch = "x86_64")]
#[macro_export]
macro_rules! dispatch {
    ($simd:pat => $body:expr) => {
        $crate::dispatch!($crate::level(), $simd => $body)
    };
    ($level:expr, $simd:pat => $body:expr) => {{
        let level: $crate::Level = $level;
        // SSE4.2 is left out. It gains little over SSE2, and each set is more code to compile.
        if let Some(token) = level.as_avx512() {
            $crate::outlined!(token, { let $simd = token; $body })
        } else if let Some(token) = level.as_avx2() {
            $crate::outlined!(token, { let $simd = token; $body })
        } else {
            let token = level.as_sse2().expect("x86-64 has SSE2");
            $crate::outlined!(token, { let $simd = token; $body })
        }
    }};
}

/// Runs `$body` with `$simd` bound to the token of [`level`], or of the level given.
#[cfg(not(target_arch = "x86_64"))]
#[macro_export]
macro_rules! dispatch {
    ($simd:pat => $body:expr) => {
        $crate::dispatch!($crate::level(), $simd => $body)
    };
    ($level:expr, $simd:pat => $body:expr) => {
        $crate::fearless_simd::dispatch!($level, $simd => $body)
    };
}

/// Makes `$body` a function of its own that keeps the instruction set of the token `$simd`.
#[macro_export]
macro_rules! outlined {
    ($simd:expr, $body:expr) => {
        $crate::fearless_simd::Simd::vectorize(
            $simd,
            #[inline(always)]
            || $body,
        )
    };
}

/// The integer nearest to a value within 2^22 of zero, without the checks that keep a cast from vectors.
#[inline(always)]
pub fn nearest(value: f32) -> i32 {
    // Floats near this are whole, so the sum has the integer in its low bits.
    const ROUNDER: f32 = (3 << 22) as f32;
    (value + ROUNDER).to_bits().cast_signed().wrapping_sub(ROUNDER.to_bits().cast_signed())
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

fn capped(widest: Level, cap: &str) -> Result<Level, String> {
    let narrower: Option<Level> = match cap.trim().to_ascii_lowercase().as_str() {
        #[cfg(target_arch = "x86_64")]
        "sse2" => widest.as_sse2().map(Level::Sse2),
        #[cfg(target_arch = "x86_64")]
        "avx2" => widest.as_avx2().map(Level::Avx2),
        #[cfg(not(target_arch = "x86_64"))]
        "sse2" | "avx2" => None,
        "avx512" | "" => None,
        _ => return Err(format!("{VARIABLE} is {cap:?}; it must be sse2, avx2 or avx512")),
    };
    Ok(narrower.unwrap_or(widest))
}

fn name_of(level: Level) -> &'static str {
    match level {
        #[cfg(target_arch = "x86_64")]
        Level::Avx512(_) => "avx512",
        #[cfg(target_arch = "x86_64")]
        Level::Avx2(_) => "avx2",
        _ if cfg!(target_arch = "x86_64") => "sse2",
        _ if cfg!(target_arch = "aarch64") => "neon",
        _ => "scalar",
    }
}

#[cfg(all(test, target_arch = "x86_64"))]
mod tests {
    use fearless_simd::prelude::*;

    use super::*;

    fn lanes<S: Simd>(_: S) -> usize {
        S::f32s::LEN
    }

    #[test]
    fn a_cap_narrows_the_vectors_and_never_widens_them() {
        let width = |widest, cap| dispatch!(capped(widest, cap).unwrap(), simd => lanes(simd));
        let widest = width(Level::new(), "");
        for (cap, most) in [("sse2", 4), (" AVX2 ", 8), ("avx512", 16)] {
            assert_eq!(width(Level::new(), cap), widest.min(most), "{cap}");
            assert_eq!(width(capped(Level::new(), "sse2").unwrap(), cap), 4, "{cap}");
        }
        assert!(capped(Level::new(), "avx").unwrap_err().contains("sse2, avx2 or avx512"));
    }
}
