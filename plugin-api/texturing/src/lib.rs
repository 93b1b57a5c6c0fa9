//! SIMD texel storage and fetches, shared by the bundled texture filters.
//!
//! A filter packs its images into an [`Atlas`]. It then implements [`Prober`] if it is a sum of
//! bilinear probes, [`Averager`] if it weighs many texels, or [`Shader`] if it reads a few itself.
//! All are written as for a GPU: each SIMD lane is one look-up. No lane's result depends on another,
//! and so none on the batch that it came in. The CPU's widest instruction set is picked at run time.
//!
//! Whatever takes an `S: Simd` must be `#[inline(always)]`, closures included. A function left out
//! of line is compiled without that instruction set, and runs tens of times slower.

mod atlas;
mod average;
mod batch;
mod colour;
mod cubic;
mod encoding;
mod fetch;
mod footprint;
mod gather;
mod interpolator;
mod level;
pub mod maths;
mod memory;
pub mod parameters;
mod probes;
mod rows;

pub use atlas::Atlas;
pub use average::{Averager, Texels};
pub use batch::{Lanes, Shader};
pub use colour::Colour;
pub use cubic::Cubic;
pub use footprint::{Ellipse, Footprint};
pub use interpolator::{Interpolator, LevelUse};
pub use level::{Level, LevelsAround, levels_around};
pub use maths::Pair;
pub use memory::table_with_capacity;
pub use probes::{Planner, Prober, Probes};
pub use rows::{Cursor, RUN, Rows};

/// All that a filter built on this crate imports.
pub mod prelude {
    pub use aalab_plugin_api::{
        Arguments, Description, Lookups, Needs, Parameter, Property, Result, Texture,
        TextureFilter, export,
    };
    pub use fearless_simd::prelude::*;

    pub use crate::parameters::{self, MipSettings};
    pub use crate::{
        Atlas, Averager, Colour, Ellipse, Footprint, Lanes, Level, Pair, Planner, Prober, Probes,
        RUN, Rows, Shader, Texels, levels_around, maths,
    };
}
