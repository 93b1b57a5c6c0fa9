//! Numbers with one value per SIMD lane, so that the tracer's formulas read like scalar ones.
//!
//! Whatever handles these must be inlined into a function that has the CPU's features, or it runs
//! many times slower. So such functions are `#[inline(always)]`, large ones go through [`outlined!`],
//! and plain loops stand in for closures.

mod columns;
mod functions;
mod real;
mod record;
mod vec3;
mod wide;

pub(crate) use aalab_simd::{dispatch, outlined, prefetch};
pub use columns::*;
pub use fearless_simd::Simd;
pub use functions::{BELOW_ONE, split};
pub use real::*;
pub use record::*;
pub use vec3::*;
pub use wide::*;
