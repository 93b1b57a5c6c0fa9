//! The aalab plugin ABI, and a safe SDK over it.
//!
//! A plugin is one trait impl ([`PointSampler`], [`RegionSampler`], [`TextureFilter`], [`Kernel`],
//! [`PostProcess`] or [`TemporalMethod`]) and one call of [`export!`] in a `cdylib`. Calls work on
//! batches with one array per field, so crossing the boundary costs nothing per sample. [`abi`] holds
//! the raw types, which mirror `include/aalab.h`.
//!
//! ```
//! use aalab_plugin_api::{Arguments, Description, Kernel, Result, export};
//!
//! struct Parabola;
//!
//! impl Kernel for Parabola {
//!     const DESCRIPTION: Description = Description::new("parabola", "The Epanechnikov kernel");
//!
//!     fn new(_: &Arguments) -> Result<Self> {
//!         Ok(Self)
//!     }
//!
//!     fn radius(&self) -> f32 {
//!         1.0
//!     }
//!
//!     fn weight(&self, x: f32) -> f32 {
//!         (1.0 - x * x).max(0.0)
//!     }
//! }
//!
//! export!(kernel: Parabola);
//! ```
#![deny(missing_docs, unsafe_op_in_unsafe_fn)]
#![warn(clippy::undocumented_unsafe_blocks)]

pub mod abi;
mod sdk;
#[doc(hidden)]
pub mod shim;

pub use sdk::*;
