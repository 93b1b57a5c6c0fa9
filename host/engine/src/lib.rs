//! Does what each of aalab's commands asks, from a plain spec.
//!
//! The calling process plans, collects and writes. Plugin code runs only in the jobs of workers,
//! so that a plugin's accident costs its own cells and nothing else. Nothing here reads a flag or
//! prints: notices go to the `log` crate, and counts to a [`Progress`].

mod animation;
pub mod bless;
pub mod bundle;
pub mod catalogue;
pub mod check;
mod claim;
pub mod class;
pub mod compare;
mod failure;
pub mod filter_bench;
mod font;
mod host;
mod jobs;
mod light_2d;
mod loaded_scene;
pub mod matrix;
mod overrides;
pub mod own_input;
mod picture_file;
mod plugin_set;
mod plugin_trials;
pub mod points;
mod progress;
pub mod rank;
pub mod render;
pub mod resampling;
mod scene_input;
mod scene_list;
mod sequence;
mod shard;
pub mod single_file;
mod sweep;
pub mod truth;
pub mod viewer;
mod watchdog;

pub use failure::{FailureKind, PluginFailure};
pub use jobs::serve;
pub use overrides::{Overrides, ShadowMapOverrides};
pub use progress::Progress;
