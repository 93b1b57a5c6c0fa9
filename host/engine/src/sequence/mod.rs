//! The jobs of a run with `--frames`: a reference for each frame, and a method's frames against them.
//!
//! Frames go to the cache one by one, so memory does not grow with their number.

mod measure;
mod reference;

pub use measure::{MeasureSequence, SequenceRecord, WARM_UP};
pub use reference::{ReferenceRecord, References, RenderReference};
