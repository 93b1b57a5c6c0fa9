//! What the bundled post-processes and temporal methods share.
//!
//! The loops are plain ones that the compiler vectorises, which keeps these plugins quick to build.
#![deny(missing_docs)]

mod colour;
mod depth;
mod grid;

pub use colour::*;
pub use depth::*;
pub use grid::Grid;
