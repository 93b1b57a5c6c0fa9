//! What the integrators share: rays, hits, surfaces, footprints and texture look-ups.

mod camera;
mod cascade;
mod context;
mod departure;
mod differentials;
mod dimensions;
mod hull;
mod light_view;
mod optics;
mod range;
mod ray;
mod setup;
mod shadow_map;
mod solids;
mod stopwatch;
mod surface;
mod swept;
mod textures;
mod traversal;
mod vast;
mod vertices;

pub use camera::CameraRays;
pub use cascade::Cascade;
pub use context::{Context, FirstHitRecord, Guide, GuideRecord, HitPacket};
pub use departure::{Departure, DepartureRecord};
pub use differentials::{Differentials, DifferentialsRecord, Patch, PatchRecord};
pub use dimensions::{Purpose, Samples, mix, unit_float};
pub use hull::Hull;
pub use light_view::LightView;
pub use optics::{Crossing, refractive_index};
pub use range::Range;
pub use ray::{Hit, HitRecord, Ray, RayRecord, Source};
pub use setup::Setup;
pub use shadow_map::{LampShadows, ShadowMap};
pub use solids::{FACE_EXIT, FACE_X_OR_SIDE, FACE_Y, FACE_Z};
pub use stopwatch::Stopwatch;
pub use surface::{Coordinates, KINDS, Surface, Surfaces};
pub use swept::Swept;
pub use textures::{
    LARGEST, Lookup, LookupRecord, TextureMapping, TextureMappingRecord, TextureQueues,
    without_periods,
};
pub use traversal::{Roots, Stacks};
pub use vertices::xyz;
