//! Tests of one plugin on its own. They run its code, so they belong in a worker.
//!
//! - [`contract`]: does it keep the promises of `aalab.h`?
//! - [`property`]: does it keep the promises that it makes itself?
//! - [`technique`]: is it the technique that it claims to be?
//! - [`analysis`]: what are its spectrum, convergence, footprint and cost?

pub mod analysis;
mod bench;
pub mod cards;
pub mod contract;
mod frames;
mod noise;
pub mod property;
pub mod technique;
mod under_test;

use noise::noise;
pub use under_test::PluginUnderTest;
