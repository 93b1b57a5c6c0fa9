//! What both integrators share: rays, hits, surfaces, footprints and texture look-ups.

mod camera;
mod context;
mod departure;
mod differentials;
mod dimensions;
mod optics;
#[allow(dead_code)]
mod ray;
mod setup;
mod solids;
mod stopwatch;
mod surface;
mod textures;
#[allow(dead_code)]
mod traversal;
mod vast;

pub use camera::CameraRays;
pub use context::{Context, FirstHitRecord, Guide, GuideRecord, HitPacket};
pub use departure::{Departure, DepartureRecord};
pub use differentials::{Differentials, DifferentialsRecord, Patch, PatchRecord};
pub use dimensions::{Purpose, Samples, mix, unit_float};
pub use optics::{Crossing, refractive_index};
pub use ray::{Hit, HitRecord, Ray, RayRecord, Source};
pub use setup::Setup;
pub use stopwatch::Stopwatch;
pub use surface::Surface;
pub use textures::{Lookup, LookupRecord, TextureMapping, TextureMappingRecord, TextureQueues};
pub use traversal::Stacks;
