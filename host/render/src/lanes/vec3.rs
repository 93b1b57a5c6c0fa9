//! Three floats per lane: a point, a direction or a colour.

use std::ops::{Add, AddAssign, Mul, Neg, Sub};

use glam::Vec3;

use super::{Mask, Real, Selectable, Simd, Spread};

#[derive(Clone, Copy)]
pub struct Vector<S: Simd> {
    pub x: Real<S>,
    pub y: Real<S>,
    pub z: Real<S>,
}

#[inline(always)]
pub fn vector<S: Simd>(x: Real<S>, y: Real<S>, z: Real<S>) -> Vector<S> {
    Vector { x, y, z }
}

impl<S: Simd> Vector<S> {
    #[inline(always)]
    pub fn splat(simd: S, value: Vec3) -> Self {
        vector(Real::splat(simd, value.x), Real::splat(simd, value.y), Real::splat(simd, value.z))
    }

    #[inline(always)]
    pub fn zero(simd: S) -> Self {
        Self::splat(simd, Vec3::ZERO)
    }

    #[inline(always)]
    pub fn to_array(self) -> [Real<S>; 3] {
        [self.x, self.y, self.z]
    }

    /// For code that is written for vectors of any width.
    #[inline(always)]
    pub fn raw(self) -> [S::f32s; 3] {
        [self.x.0, self.y.0, self.z.0]
    }

    #[inline(always)]
    pub fn simd(self) -> S {
        self.x.simd()
    }

    #[inline(always)]
    pub fn lane(&self, lane: usize) -> Vec3 {
        Vec3::new(self.x.lane(lane), self.y.lane(lane), self.z.lane(lane))
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> Real<S> {
        self.x.mul_add(other.x, self.y.mul_add(other.y, self.z * other.z))
    }

    #[inline(always)]
    pub fn cross(self, other: Self) -> Self {
        vector(
            self.y * other.z - self.z * other.y,
            self.z * other.x - self.x * other.z,
            self.x * other.y - self.y * other.x,
        )
    }

    #[inline(always)]
    pub fn length(self) -> Real<S> {
        self.dot(self).sqrt()
    }

    #[inline(always)]
    pub fn normalised(self) -> Self {
        self * self.length().safe_recip()
    }

    /// `self + direction * distance`
    #[inline(always)]
    pub fn along(self, direction: Self, distance: Real<S>) -> Self {
        vector(
            direction.x.mul_add(distance, self.x),
            direction.y.mul_add(distance, self.y),
            direction.z.mul_add(distance, self.z),
        )
    }

    /// The part at right angles to a unit vector.
    #[inline(always)]
    pub fn across(self, unit: Self) -> Self {
        self.along(unit, -self.dot(unit))
    }

    /// This direction after a mirror with a unit normal.
    #[inline(always)]
    pub fn reflected(self, normal: Self) -> Self {
        self.along(normal, self.dot(normal) * -2.0)
    }

    /// The product, channel by channel.
    #[inline(always)]
    pub fn times(self, other: Self) -> Self {
        vector(self.x * other.x, self.y * other.y, self.z * other.z)
    }

    #[inline(always)]
    pub fn abs(self) -> Self {
        vector(self.x.abs(), self.y.abs(), self.z.abs())
    }

    #[inline(always)]
    pub fn safe_recip(self) -> Self {
        vector(self.x.safe_recip(), self.y.safe_recip(), self.z.safe_recip())
    }

    #[inline(always)]
    pub fn max_element(self) -> Real<S> {
        self.x.max(self.y).max(self.z)
    }

    /// Clamps, and turns NaN into `low`.
    #[inline(always)]
    pub fn clamp(self, low: f32, high: f32) -> Self {
        vector(self.x.clamp(low, high), self.y.clamp(low, high), self.z.clamp(low, high))
    }

    /// Zero wherever the mask does not hold.
    #[inline(always)]
    pub fn only(self, mask: Mask<S>) -> Self {
        vector(self.x.only(mask), self.y.only(mask), self.z.only(mask))
    }

    /// Two unit vectors that complete this one to a frame (Duff et al. 2017).
    #[inline(always)]
    pub fn tangents(self) -> [Self; 2] {
        let sign = Real::splat(self.simd(), 1.0).copysign(self.z);
        let a = -1.0 / (sign + self.z);
        let b = self.x * self.y * a;
        [
            vector(1.0 + sign * self.x.square() * a, sign * b, -sign * self.x),
            vector(b, sign + self.y.square() * a, -self.y),
        ]
    }
}

impl<S: Simd> Selectable<S> for Vector<S> {
    #[inline(always)]
    fn select(mask: Mask<S>, a: Self, b: Self) -> Self {
        vector(mask.select(a.x, b.x), mask.select(a.y, b.y), mask.select(a.z, b.z))
    }
}

impl<S: Simd> Add for Vector<S> {
    type Output = Self;
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        vector(self.x + other.x, self.y + other.y, self.z + other.z)
    }
}

impl<S: Simd> AddAssign for Vector<S> {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl<S: Simd> Sub for Vector<S> {
    type Output = Self;
    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        vector(self.x - other.x, self.y - other.y, self.z - other.z)
    }
}

impl<S: Simd> Neg for Vector<S> {
    type Output = Self;
    #[inline(always)]
    fn neg(self) -> Self {
        vector(-self.x, -self.y, -self.z)
    }
}

impl<S: Simd, T: Spread<S, Real<S>>> Mul<T> for Vector<S> {
    type Output = Self;
    #[inline(always)]
    fn mul(self, factor: T) -> Self {
        let factor = factor.spread(self.simd());
        vector(self.x * factor, self.y * factor, self.z * factor)
    }
}

/// A 3x3 matrix per lane.
#[derive(Clone, Copy)]
pub struct Matrix<S: Simd> {
    pub columns: [Vector<S>; 3],
}

impl<S: Simd> Matrix<S> {
    #[inline(always)]
    pub fn splat(simd: S, matrix: &glam::Mat3) -> Self {
        let (x, y) = (Vector::splat(simd, matrix.x_axis), Vector::splat(simd, matrix.y_axis));
        Self { columns: [x, y, Vector::splat(simd, matrix.z_axis)] }
    }

    #[inline(always)]
    pub fn apply(&self, v: Vector<S>) -> Vector<S> {
        (self.columns[0] * v.x).along(self.columns[1], v.y).along(self.columns[2], v.z)
    }

    #[inline(always)]
    pub fn apply_transposed(&self, v: Vector<S>) -> Vector<S> {
        vector(self.columns[0].dot(v), self.columns[1].dot(v), self.columns[2].dot(v))
    }
}

impl<S: Simd> Selectable<S> for Matrix<S> {
    #[inline(always)]
    fn select(mask: Mask<S>, a: Self, b: Self) -> Self {
        Self { columns: mask.select(a.columns, b.columns) }
    }
}
