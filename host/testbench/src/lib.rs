//! Tests of one plugin on its own. They run its code, so they belong in a worker.
//!
//! - [`contract`]: does it keep the promises of `aalab.h`?
//! - [`technique`]: is it the technique that it claims to be?
//! - [`analysis`]: what are its spectrum, convergence, footprint and cost?

pub mod analysis;
pub mod contract;
pub mod technique;
mod under_test;

pub use under_test::PluginUnderTest;
