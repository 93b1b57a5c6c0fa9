//! A uniform medium that fills the world's bounds, so that sun and sky can still reach into it.

use std::f32::consts::FRAC_1_PI;

use aalab_scene::Fog;
use glam::Vec3;

use crate::lanes::{Mask, Real, Simd, Vector};
use crate::trace::Ray;
use crate::world::Bounds;

pub struct Medium {
    bounds: Bounds,
    extinction: f32,
    /// The scattering coefficient of the strongest channel, by which distances are sampled.
    /// The rest of the extinction is applied exactly, so pure absorption has no noise.
    scattering: f32,
    tint: Vec3,
    anisotropy: f32,
}

/// How far a ray gets through the medium.
pub struct Flight<S: Simd> {
    pub scatters: Mask<S>,
    /// To the point of scattering, where there is one.
    pub distance: Real<S>,
    pub weight: Vector<S>,
}

impl Medium {
    pub fn new(fog: &Fog, bounds: Bounds) -> Self {
        let albedo = fog.albedo.max_element();
        let tint = if albedo > 0.0 { fog.albedo / albedo } else { Vec3::ZERO };
        let (extinction, anisotropy) = (fog.density, fog.anisotropy);
        Self { bounds, extinction, scattering: extinction * albedo, tint, anisotropy }
    }

    /// The part of a stretch of a ray that lies in the medium.
    #[inline(always)]
    fn length<S: Simd>(&self, ray: &Ray<S>, distance: Real<S>) -> Real<S> {
        let (simd, inverse) = (distance.simd(), ray.direction.safe_recip());
        let low = (Vector::splat(simd, self.bounds.min) - ray.origin).times(inverse);
        let high = (Vector::splat(simd, self.bounds.max) - ray.origin).times(inverse);
        let exit = low.x.max(high.x).min(low.y.max(high.y)).min(low.z.max(high.z));
        exit.min(distance).max(0.0)
    }

    /// The Beer-Lambert law.
    #[inline(always)]
    pub fn transmittance<S: Simd>(&self, ray: &Ray<S>, distance: Real<S>) -> Real<S> {
        (self.length(ray, distance) * -self.extinction).exp()
    }

    #[inline(always)]
    pub fn fly<S: Simd>(&self, ray: &Ray<S>, to_surface: Real<S>, random: Real<S>) -> Flight<S> {
        let (simd, length) = (random.simd(), self.length(ray, to_surface));
        let optical_depth = (-(1.0 - random).ln()).max(0.0);
        let scatters = optical_depth.lt(length * self.scattering);
        // Rounding must not carry the point of scattering through the surface ahead.
        let farthest = ray.short_of(length).max(0.0);
        let distance = scatters.select((optical_depth / self.scattering).min(farthest), length);
        let survives = (distance * (self.scattering - self.extinction)).exp();
        let tint = scatters.select(Vector::splat(simd, self.tint), Vector::splat(simd, Vec3::ONE));
        Flight { scatters, distance, weight: tint * survives }
    }

    /// The Henyey-Greenstein phase function, which is also the density of [`Medium::scatter`].
    #[inline(always)]
    pub fn phase<S: Simd>(&self, cosine: Real<S>) -> Real<S> {
        let g = self.anisotropy;
        let base = cosine.mul_add(-2.0 * g, 1.0 + g * g).max(1e-12);
        (1.0 - g * g) * FRAC_1_PI / 4.0 / (base * base.sqrt())
    }

    #[inline(always)]
    pub fn scatter<S: Simd>(&self, incoming: Vector<S>, [x, y]: [Real<S>; 2]) -> Vector<S> {
        // The inverse distribution, arranged so that it does not divide by the anisotropy.
        let (g, s) = (self.anisotropy, x.mul_add(2.0, -1.0));
        let shifted = (s + g) / s.mul_add(g, 1.0);
        let cosine = (shifted + (1.0 - shifted.square()) * (g / 2.0)).clamp(-1.0, 1.0);
        let ring = (1.0 - cosine.square()).max(0.0).sqrt();
        let ((sine_around, cosine_around), [first, second]) =
            (y.sin_cos_turns(), incoming.tangents());
        (incoming * cosine).along(first, ring * cosine_around).along(second, ring * sine_around)
    }
}
