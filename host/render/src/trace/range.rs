//! The box around the vectors of many packets.

use glam::Vec3;

use crate::lanes::{Mask, Simd, Vector};
use crate::world::Bounds;

pub struct Range<S: Simd> {
    min: Vector<S>,
    max: Vector<S>,
}

impl<S: Simd> Range<S> {
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        Self::of(simd, Bounds::EMPTY)
    }

    #[inline(always)]
    pub fn of(simd: S, bounds: Bounds) -> Self {
        Self { min: Vector::splat(simd, bounds.min), max: Vector::splat(simd, bounds.max) }
    }

    #[inline(always)]
    pub fn include(&mut self, point: Vector<S>, active: Mask<S>) {
        let Self { min, max } = self;
        let axes = [(&mut min.x, &mut max.x), (&mut min.y, &mut max.y), (&mut min.z, &mut max.z)];
        for ((min, max), value) in axes.into_iter().zip(point.to_array()) {
            *min = active.select(value, *min).min(*min);
            *max = active.select(value, *max).max(*max);
        }
    }

    #[inline(always)]
    pub fn holds(&self, point: Vector<S>) -> Mask<S> {
        (self.min - point).max_element().max((point - self.max).max_element()).le(0.0)
    }

    #[inline(always)]
    pub fn bounds(&self) -> Bounds {
        let (min, max) = (-self.min, self.max);
        Bounds {
            min: -Vec3::new(min.x.greatest(), min.y.greatest(), min.z.greatest()),
            max: Vec3::new(max.x.greatest(), max.y.greatest(), max.z.greatest()),
        }
    }
}
