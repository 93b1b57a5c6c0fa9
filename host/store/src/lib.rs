//! Content hashes, the disk cache, and output that is written whole or not at all.

mod cache;
mod digest;
mod files;
mod nodes;
mod output;

pub use cache::{Cache, MEGABYTE};
pub use digest::Digest;
pub use files::{has_extension, stays_inside, write_file, write_to_disk};
pub use output::OutputFolder;
