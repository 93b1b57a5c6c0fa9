//! How a lamp sees the scene: the projection of its shadow map, fitted to what can cast shadows.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use glam::{Vec2, Vec3};

use super::{Differentials, Hull, Ray, Source};
use crate::lanes::{Matrix, Real, Simd, Vector, vector};
use crate::world::{Bounds, Lamp, World};

/// Orthographic for the sun, and by longitude and latitude for a lamp with a position.
#[derive(Clone, Copy)]
pub struct LightView {
    is_orthographic: bool,
    /// The lamp, or a point of the plane that the sun's rays start from.
    origin: Vec3,
    /// Its columns point across, up and away from the lamp.
    frame: glam::Mat3,
    /// What the map covers, across and up, in lengths or in radians.
    pub window: [Vec2; 2],
    /// Rays start this far out, so that a surface on which the lamp lies casts no shadow.
    pub near: f32,
}

impl LightView {
    /// At mid-shutter.
    pub fn new(lamp: &Lamp, hull: &Hull, world: &World) -> Self {
        let ((axis, angle), casters) = (lamp.cone(), hull.bounds);
        let Some(origin) = lamp.position_at(0.5) else {
            return Self::of_sun(axis, hull, world.geometry.bounds());
        };
        let near = 1e-5 * (origin.abs().max_element() + casters.size());
        let view = |forward, window| Self {
            is_orthographic: false,
            origin,
            frame: frame_of(forward),
            window,
            near,
        };
        let forward = ((casters.min + casters.max) / 2.0 - origin).normalize_or(Vec3::Z);
        let to_view = frame_of(forward).transpose();
        let seen = hull.points.iter().map(|point| to_view * (point - origin));
        let mut window = [-Vec2::new(PI, FRAC_PI_2), Vec2::new(PI, FRAC_PI_2)];
        if seen.clone().all(|point| point.z > 0.0) {
            // The second angle has the latitude's sign, and is at least as large.
            window = span(seen.map(|at| at.truncate() / at.z)).map(|slopes| slopes.map(f32::atan));
        }
        let fitted = view(forward, window);
        if 2.0 * angle < fitted.extent() {
            return view(axis, [Vec2::splat(-angle), Vec2::splat(angle)]);
        }
        fitted
    }

    fn of_sun(forward: Vec3, hull: &Hull, scene: Bounds) -> Self {
        let casters = hull.bounds;
        let (frame, centre) = (frame_of(forward), (casters.min + casters.max) / 2.0);
        let seen = hull.points.iter().map(|point| frame.transpose() * (point - centre));
        // Nothing shadows the casters from further off than where their box would leave the scene.
        // Starting as far off as a vast floor reaches would cost the distances their precision.
        let room = Vec3::select(
            forward.cmplt(Vec3::ZERO),
            scene.max - casters.min,
            casters.max - scene.min,
        );
        let exit = (room / forward.abs().max(Vec3::splat(1e-9))).min_element();
        let back = seen.clone().fold(0.0, |back, point| point.z.abs().max(back)) + exit;
        let origin = centre - forward * 1.01 * back;
        Self {
            is_orthographic: true,
            origin,
            frame,
            window: span(seen.map(Vec3::truncate)),
            near: 0.0,
        }
    }

    /// What a map's resolution is counted across: its longer side, or from pole to pole.
    pub fn extent(&self) -> f32 {
        let longer = (self.window[1] - self.window[0]).max_element();
        if self.is_orthographic { longer } else { longer.min(PI) }
    }

    /// The ray to a place in the window.
    #[inline(always)]
    pub fn ray<S: Simd>(&self, [x, y]: [Real<S>; 2]) -> Ray<S> {
        let simd = x.simd();
        let (frame, mut origin) =
            (Matrix::splat(simd, &self.frame), Vector::splat(simd, self.origin));
        let mut direction = Vector::splat(simd, self.frame.z_axis);
        if self.is_orthographic {
            origin += frame.apply(vector(x, y, Real::splat(simd, 0.0)));
        } else {
            let ((across, ahead), (up, level)) =
                ((x / TAU).sin_cos_turns(), (y / TAU).sin_cos_turns());
            direction = frame.apply(vector(across * level, up, ahead * level)).normalised();
            origin = origin.along(direction, Real::splat(simd, self.near));
        }
        Ray { origin, direction, time: Real::splat(simd, 0.5), source: Source::lamp(simd) }
    }

    /// Those of a ray from [`LightView::ray`], for a step of one texel.
    #[inline(always)]
    pub fn differentials<S: Simd>(&self, direction: Vector<S>, texel: f32) -> Differentials<S> {
        let [width, spread] = if self.is_orthographic { [texel, 0.0] } else { [0.0, texel] };
        let simd = direction.simd();
        Differentials::cone(direction, Real::splat(simd, width), Real::splat(simd, spread))
    }

    /// A point's place in the window.
    #[inline(always)]
    pub fn place<S: Simd>(&self, point: Vector<S>) -> [Real<S>; 2] {
        let simd = point.simd();
        let Vector { x, y, z } = Matrix::splat(simd, &self.frame)
            .apply_transposed(point - Vector::splat(simd, self.origin));
        if self.is_orthographic {
            return [x, y];
        }
        [x.atan2(z), y.atan2(x.mul_add(x, z.square()).sqrt())]
    }

    /// A point's distance from the lamp, and the length there of one unit of the window.
    #[inline(always)]
    pub fn distance<S: Simd>(&self, point: Vector<S>) -> (Real<S>, Real<S>) {
        let simd = point.simd();
        let way = point - Vector::splat(simd, self.origin);
        if self.is_orthographic {
            return (way.dot(Vector::splat(simd, self.frame.z_axis)), Real::splat(simd, 1.0));
        }
        let distance = way.length();
        (distance, distance)
    }

    /// The greatest coordinate of its origin, which bounds the rounding of its rays.
    pub fn reach(&self) -> f32 {
        self.origin.abs().max_element()
    }
}

/// Across is level, so that a map of things on the ground is no larger than it need be.
fn frame_of(forward: Vec3) -> glam::Mat3 {
    let across = Vec3::Y.cross(forward).normalize_or(Vec3::X);
    glam::Mat3::from_cols(across, forward.cross(across), forward)
}

/// The least window that holds these places and the axis.
fn span(places: impl Iterator<Item = Vec2>) -> [Vec2; 2] {
    places.fold([Vec2::ZERO; 2], |[least, most], place| [least.min(place), most.max(place)])
}
