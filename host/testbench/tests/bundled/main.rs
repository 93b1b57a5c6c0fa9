//! The bundled plugins, as built libraries through the loader.

mod claims;
mod filter_analysis;
mod filters;
mod image_space;
mod kernels;
mod patterns;
mod plugins;
mod posts;
mod properties;
mod rates;
mod regions;
mod taa;
