//! Band-limited pictures, visible error, and the split of an error into blur, aliasing and noise.
//!
//! Aliasing is the part of a picture that does not move with the scene. So a method is rendered
//! under several shifts of the pixel grid, and each error is shifted back: what they then share is
//! blur. `docs/ranking.md` states the method, and `docs/motion.md` that for sequences. The crate knows
//! only pixels, and nothing of scenes.

mod band_limit;
mod batches;
mod bias;
mod channels;
mod fit;
mod flicker;
mod meter;
mod spectrum;
mod supersampled;
mod visible;

pub use band_limit::{band_limit, shifted};
pub use batches::{BLOCK, Batches};
pub use bias::BiasMeter;
pub use flicker::{FrameErrors, SequenceErrors, SequenceMeter};
pub use meter::{Errors, Mask, SHIFTS, SplitMeter};
pub use spectrum::Transform;
pub use supersampled::{SUPERSAMPLING, Taps, WHOLE_SHIFTS};
pub use visible::batch_side;

/// Red, green and blue.
pub type Pixel = [f32; 3];

/// A width and a height.
pub type Size = [usize; 2];
