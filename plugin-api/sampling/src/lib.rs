//! Hashing, shuffling and scrambling for sampler and post-process plugins.
//!
//! Whatever runs once per sample is 32 bits wide, free of branches and integer division, and always
//! inlined, so that the loop in [`fill!`] becomes SIMD code.
#![deny(missing_docs)]

mod colour;
mod effort;
mod hash;
mod shuffle;
mod sobol;
mod strata;
mod table;

use aalab_plugin_api::{SampleId, SampleIds};
#[doc(hidden)]
pub use aalab_simd::dispatch;
pub use colour::*;
pub use effort::*;
pub use hash::*;
pub use shuffle::*;
pub use sobol::*;
pub use strata::*;
pub use table::*;

/// [`SampleIds::fill`], compiled for each instruction set: `fill!(ids, x, y, |id| point)`. It is a
/// macro because a closure that is not inlined stays scalar.
#[macro_export]
macro_rules! fill {
    ($ids:expr, $x:expr, $y:expr, |$id:ident| $point:expr) => {
        $crate::fill_with(
            $ids,
            $x,
            $y,
            #[inline(always)]
            move |$id| $point,
        )
    };
}

#[doc(hidden)]
pub fn fill_with(
    ids: &SampleIds,
    x: &mut [f32],
    y: &mut [f32],
    point: impl Fn(SampleId) -> [f32; 2],
) {
    dispatch!(_ => ids.fill(x, y, point));
}

/// Runs a block whose loops are compiled for each instruction set. Mark the functions that it calls
/// as `#[inline(always)]`.
#[macro_export]
macro_rules! vectorised {
    ($work:expr) => {
        $crate::dispatch!(_ => $work)
    };
}
