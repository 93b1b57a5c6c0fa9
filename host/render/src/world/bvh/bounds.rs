//! Boxes along the axes.

use glam::{DAffine3, Vec3};

#[derive(Clone, Copy, Debug)]
pub struct Bounds {
    pub min: Vec3,
    pub max: Vec3,
}

impl Default for Bounds {
    fn default() -> Self {
        Self::EMPTY
    }
}

impl Bounds {
    pub const EMPTY: Self = Self { min: Vec3::INFINITY, max: Vec3::NEG_INFINITY };
    pub const UNIT: Self = Self { min: Vec3::splat(-0.5), max: Vec3::splat(0.5) };

    pub fn including(self, point: Vec3) -> Self {
        Self { min: self.min.min(point), max: self.max.max(point) }
    }

    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub fn grown(self, margin: f32) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    /// The longest side.
    pub fn size(&self) -> f32 {
        (self.max - self.min).max_element()
    }

    /// The greatest magnitude of a coordinate, on each axis.
    pub fn reach(&self) -> Vec3 {
        self.min.abs().max(self.max.abs())
    }

    pub fn transformed(self, transform: &DAffine3) -> Self {
        let (min, max) = (self.min.as_dvec3(), self.max.as_dvec3());
        let centre = transform.transform_point3((min + max) / 2.0);
        let half = transform.matrix3.abs() * (max - min) / 2.0;
        Self { min: (centre - half).as_vec3(), max: (centre + half).as_vec3() }
    }
}
