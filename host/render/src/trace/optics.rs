//! Light at a smooth boundary between two clear media.

use aalab_scene::Material;

use crate::lanes::{Mask, Real, Simd, Vector};

/// A material's index of refraction. Glass that gives none bends nothing.
pub fn refractive_index(material: &Material) -> f32 {
    if material.ior > 0.0 { material.ior } else { 1.0 }
}

/// Snell's law for one ray.
pub struct Crossing<S: Simd> {
    /// The index before the surface over the index after it.
    pub ratio: Real<S>,
    /// False under total internal reflection.
    pub possible: Mask<S>,
    pub direction: Vector<S>,
    cosines: [Real<S>; 2],
}

impl<S: Simd> Crossing<S> {
    /// Crosses between air and a medium. The normal faces the incoming ray.
    #[inline(always)]
    pub fn new(incoming: Vector<S>, normal: Vector<S>, index: Real<S>, leaving: Mask<S>) -> Self {
        let ratio = leaving.select(index, 1.0 / index);
        let before = -incoming.dot(normal);
        let after_squared = 1.0 - ratio.square() * (1.0 - before.square());
        let after = after_squared.max(0.0).sqrt();
        let direction = (incoming * ratio).along(normal, ratio * before - after);
        Self { ratio, possible: after_squared.gt(0.0), direction, cosines: [before, after] }
    }

    /// The share of unpolarised light that is reflected, by Fresnel's equations.
    #[inline(always)]
    pub fn reflectance(&self) -> Real<S> {
        let (ratio, [before, after]) = (self.ratio, self.cosines);
        let across = (ratio * before - after) / (ratio * before + after);
        let along = (before - ratio * after) / (before + ratio * after);
        self.possible
            .select((across.square() + along.square()) * 0.5, Real::splat(ratio.simd(), 1.0))
    }
}
