//! The stored form of a run: `results.json` and the images that it names.
//!
//! The report is rebuilt from these alone, and users keep them, so a field is only ever added. One
//! that a release did not write has a default. Every number is finite. Paths are relative to `results.json` and use `/`.

mod accuracy;
mod analysis;
mod board;
mod cell;
mod filter_detail;
mod grades;
mod image_files;
pub mod images;
mod measurement;
mod metric;
mod motion;
mod picture_ranking;
mod pixel_deflate;
mod plugin;
mod run;
mod shadow_maps;
mod sweep;
mod verdict;

pub use accuracy::*;
pub use analysis::*;
pub use board::*;
pub use cell::*;
pub use filter_detail::*;
pub use grades::*;
pub use image_files::*;
pub use measurement::*;
pub use metric::*;
pub use motion::*;
pub use picture_ranking::*;
pub use plugin::*;
pub use run::*;
pub use shadow_maps::*;
pub use sweep::*;
pub use verdict::*;
