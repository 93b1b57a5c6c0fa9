//! Loads plugin libraries and adapts them to the renderer's traits.
//!
//! Loading a library runs its code, so [`Library`] and [`Plugins`] belong in a worker process. The
//! descriptors and [`Spec`] are plain data, with which the main process plans a run. Every value
//! that a plugin writes is checked before the renderer sees it.

mod adapter;
mod descriptor;
pub mod float_mode;
mod library;
mod load_error;
mod path_text;
mod plugins;
pub mod python;
mod read;
mod region_run;
pub mod resample;
mod spec;

pub use adapter::*;
pub use descriptor::*;
pub use library::Library;
pub use load_error::LoadError;
pub use path_text::starts_setting;
pub use plugins::Plugins;
pub use region_run::RegionRun;
pub use spec::{Argument, Spec, SpecError};
