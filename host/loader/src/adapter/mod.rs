//! Implements the renderer's traits over the C functions, and checks what they write.
//!
//! Every `unsafe` call here rests on the header's contract: the state came from the matching
//! `create`, arrays hold `count` elements, and the plugin keeps no pointer past the call.

mod any_sampler;
mod call;
mod filter;
pub(crate) mod first_release;
mod kernel;
mod output;
mod planes;
mod post;
mod region;
mod sampler;
mod service;
mod temporal;

pub use aalab_plugin_api::{SamplerSettings, StandsIn, Wrap};
pub use any_sampler::Sampler;
pub use filter::{Filter, Prepared};
pub use kernel::Kernel;
pub use post::Post;
pub use region::RegionSampler;
pub use sampler::PointSampler;
pub use service::{LevelCache, TextureCache};
pub use temporal::{History, Temporal};
