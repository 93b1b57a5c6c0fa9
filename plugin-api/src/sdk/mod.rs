//! The safe traits and the values that they work on.

mod description;
mod filter;
mod image;
mod kernel;
mod post;
mod property;
mod sampler;
mod temporal;

pub use description::*;
pub use filter::*;
pub use image::*;
pub use kernel::*;
pub use post::*;
pub use property::*;
pub use sampler::*;
pub use temporal::*;

/// Why a call gave no result.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Error {
    /// The plugin does not handle these settings. Its cell is skipped, not failed.
    Unsupported(String),
    /// Something went wrong.
    Failed(String),
}

impl std::fmt::Display for Error {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let (Self::Unsupported(reason) | Self::Failed(reason)) = self;
        formatter.write_str(reason)
    }
}

impl std::error::Error for Error {}

/// The result of a plugin call.
pub type Result<T> = std::result::Result<T, Error>;
