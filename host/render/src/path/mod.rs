//! A path tracer in linear light, with light and material sampling combined by MIS.
//!
//! Each bounce of a wave runs in stages: find the hits, filter their textures, draw the sampler's
//! numbers, then shade. Paths that go on are packed into the next wave.

mod fog;
mod material;
pub mod spectrum;
mod tracer;
mod vertex;

use glam::Vec3;
pub use material::{Bsdf, DIELECTRIC, MaterialRecord, material_record, schlick};
pub use tracer::PathTracer;

use crate::lanes::{Mask, Real, Selectable, Simd, Vector};

/// Radiance is kept finite, and far enough from overflow to be squared and summed.
pub const BRIGHTEST: f32 = 1e15;

/// The share of the strategy with density `own` (Veach and Guibas 1995).
#[inline(always)]
fn power_heuristic<S: Simd>(own: Real<S>, other: Real<S>) -> Real<S> {
    (1.0 / (1.0 + (other / own).square())).clamp(0.0, 1.0)
}

/// The next direction of a path.
#[derive(Clone, Copy)]
struct Scattered<S: Simd> {
    direction: Vector<S>,
    /// The scattering function times the cosine, over the density.
    weight: Vector<S>,
    /// Per solid angle, unless `sharp`.
    density: Real<S>,
    /// By a mirror or glass, which no light sample could have found.
    sharp: Mask<S>,
    through: Mask<S>,
    /// Whether the direction holds for one wavelength only.
    dispersed: Mask<S>,
    /// The index before the surface over the index after it; 1 unless `through`.
    ratio: Real<S>,
    /// The lobe's width in radians, unless `sharp`.
    blur: Real<S>,
}

impl<S: Simd> Scattered<S> {
    /// A lossless turn into a wide lobe.
    #[inline(always)]
    fn diffusely(direction: Vector<S>, density: Real<S>) -> Self {
        let simd = density.simd();
        let (never, one) = (Mask::splat(simd, false), Real::splat(simd, 1.0));
        let weight = Vector::splat(simd, Vec3::ONE);
        Self {
            direction,
            weight,
            density,
            sharp: never,
            through: never,
            dispersed: never,
            ratio: one,
            blur: one,
        }
    }
}

impl<S: Simd> Selectable<S> for Scattered<S> {
    #[inline(always)]
    fn select(mask: Mask<S>, a: Self, b: Self) -> Self {
        Self {
            direction: mask.select(a.direction, b.direction),
            weight: mask.select(a.weight, b.weight),
            density: mask.select(a.density, b.density),
            sharp: mask.select(a.sharp, b.sharp),
            through: mask.select(a.through, b.through),
            dispersed: mask.select(a.dispersed, b.dispersed),
            ratio: mask.select(a.ratio, b.ratio),
            blur: mask.select(a.blur, b.blur),
        }
    }
}
