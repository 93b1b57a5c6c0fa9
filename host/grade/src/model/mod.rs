//! The textbook ray tracer, samplers and texture filters, written plainly, with a dial for each way in which
//! solutions differ. The grader's comparison renders come from here.

mod geometry;
mod mapping;
pub(crate) mod program;
mod pyramid;
mod sampling;
mod scene;
mod shading;
pub(crate) mod solid;
mod texturing;
pub(crate) mod tracer;

pub(crate) use geometry::Placement;
pub use pyramid::{Edges, Prefilter, Pyramid, PyramidOptions, cubic};
pub use sampling::{Pattern, Sampling, random_stream};
pub use scene::ModelScene;
pub use texturing::{Levels, Measure, ModelTexture, Texturing, Weights};

/// A colour from 0 to 255, not yet quantised.
pub type Colour = [f32; 3];
