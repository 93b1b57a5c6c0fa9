//! Judges a plugin as the technique that it claims: against an expected image, and by direct tests
//! with no renderer in between.

mod direct;
pub mod expected;
mod trial;

pub use trial::{Trial, render_case};
