//! Tracing, shading, the film and ground truth.
//!
//! The tracer works on waves of rays, one array per field, which suits both SIMD and the batched
//! plugin calls. It meets plugins only as the traits in [`methods`], and knows nothing of
//! libraries or processes.

pub mod cpu_time;
mod direct;
mod display;
mod explanation;
mod film;
mod frame;
mod inspect;
mod lanes;
mod light_2d;
mod light_2d_notices;
pub mod methods;
mod motion_planes;
mod orbit;
mod path;
mod probe;
mod settings;
mod shading;
mod supersampled;
mod trace;
mod truth;
mod truth_filter;
mod whitted;
mod world;

pub use explanation::*;
pub use film::{Moment, lens_of, motion_planes, render, render_moment, subject_distance};
pub use frame::*;
pub use inspect::{explain_pixel, footprint_map};
pub use light_2d_notices::light_2d_notices;
pub use motion_planes::*;
pub use orbit::orbit_distance;
pub use probe::trace_film;
pub use settings::*;
pub use supersampled::{Supersampling, supersampled};
pub use truth::{reference_samples, truth};
pub use truth_filter::truth_filter;
pub use world::{RenderError, World, lamp_count};
