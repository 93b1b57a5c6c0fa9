//! The bundled plugins, as built libraries through the loader.

mod filter_analysis;
mod filters;
mod kernels;
mod patterns;
mod plugins;
mod posts;
mod properties;
mod rates;
mod regions;
