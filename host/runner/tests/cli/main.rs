//! The program as its users run it, with real plugin libraries. `cargo xtask test` builds those first.

#[cfg(unix)]
mod bad_plugins;
mod boards;
#[cfg(unix)]
mod contract;
mod faulty;
mod fixtures;
mod frames;
mod grading;
mod image_files;
#[cfg(target_os = "linux")]
mod isolation;
mod kept_means;
mod light_2d;
mod limits;
#[cfg(target_os = "linux")]
mod memory;
mod methods;
mod models;
#[cfg(target_os = "linux")]
mod other_machines;
mod own_input;
mod point_files;
mod properties;
mod rank;
mod rankings;
mod real_time;
mod recovery;
mod released;
mod rendering;
mod resampling;
mod running;
mod scaffold;
mod sequences;
mod shadow_maps;
mod shards;
mod simd;
mod single_file;
mod support;
mod sweeps;
mod terminal;
mod user_files;
mod views;
mod without_python;
