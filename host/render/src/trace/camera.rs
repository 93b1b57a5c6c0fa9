//! Camera rays, through a pinhole or a thin lens, or in parallel.

use aalab_scene::Camera;
use glam::{DVec3, Vec3};

use super::{Differentials, Ray, Source};
use crate::lanes::{Real, Simd, Vector};
use crate::{Footprints, Settings};

pub struct CameraRays {
    pub position: Vec3,
    motion: Vec3,
    forward: Vec3,
    /// One pixel to the right and one down, on the plane at distance 1.
    pixel_steps: [Vec3; 2],
    is_orthographic: bool,
    /// The lens's two radii; `None` for a pinhole.
    aperture: Option<[Vec3; 2]>,
    focal_length: f32,
    /// The side of a sample's footprint, in pixels.
    footprint_side: f32,
    footprints: Footprints,
}

impl CameraRays {
    /// `origin` is that of the world, in the scene.
    pub fn new(camera: &Camera, origin: DVec3, settings: &Settings, spp: u32) -> Self {
        let pixel = Self::pixel_side(camera, settings);
        let axes = |length: f64| [camera.right, -camera.up].map(|axis| (axis * length).as_vec3());
        let sample_spacing =
            if settings.pixel_footprints { 1.0 } else { (spp as f32).sqrt().recip() };
        Self {
            position: (camera.position - origin).as_vec3(),
            motion: camera.motion.as_vec3(),
            forward: camera.forward.as_vec3(),
            pixel_steps: axes(pixel),
            is_orthographic: camera.orthographic_height.is_some(),
            aperture: Self::has_lens(camera, settings).then(|| axes(camera.aperture)),
            focal_length: camera.focal_length as f32,
            footprint_side: sample_spacing * settings.mip_bias.exp2(),
            footprints: settings.footprints,
        }
    }

    /// The side of a pixel on the plane at distance 1.
    pub fn pixel_side(camera: &Camera, settings: &Settings) -> f64 {
        let height = camera.orthographic_height.unwrap_or(2.0 * (camera.height_angle / 2.0).tan());
        height / f64::from(settings.height)
    }

    pub fn has_lens(camera: &Camera, settings: &Settings) -> bool {
        let can_focus = camera.focal_length > 0.0 && camera.orthographic_height.is_none();
        settings.depth_of_field && camera.aperture > 0.0 && can_focus
    }

    pub fn moves(&self) -> bool {
        self.motion != Vec3::ZERO
    }

    pub fn has_aperture(&self) -> bool {
        self.aperture.is_some()
    }

    /// The ray through a film position, in pixels from the image's centre.
    #[inline(always)]
    pub fn ray<S: Simd>(&self, film: [Real<S>; 2], lens: [Real<S>; 2], time: Real<S>) -> Ray<S> {
        let simd = time.simd();
        let mut origin =
            Vector::splat(simd, self.position).along(Vector::splat(simd, self.motion), time);
        let forward = Vector::splat(simd, self.forward);
        let right = Vector::splat(simd, self.pixel_steps[0]);
        let down = Vector::splat(simd, self.pixel_steps[1]);
        if self.is_orthographic {
            let origin = origin.along(right, film[0]).along(down, film[1]);
            return Ray { origin, direction: forward, time, source: Source::nothing(simd) };
        }
        let mut direction = forward.along(right, film[0]).along(down, film[1]);
        if let Some([right, down]) = self.aperture {
            let [x, y] = Real::square_to_disc(lens);
            let offset = (Vector::splat(simd, right) * x).along(Vector::splat(simd, down), y);
            origin += offset;
            direction = direction - offset * self.focal_length.recip();
        }
        Ray { origin, direction: direction.normalised(), time, source: Source::nothing(simd) }
    }

    /// The differentials of a ray from [`CameraRays::ray`], for a step to the next sample.
    #[inline(always)]
    pub fn differentials<S: Simd>(&self, direction: Vector<S>) -> Differentials<S> {
        let simd = direction.simd();
        if self.is_orthographic {
            let right = Vector::splat(simd, self.pixel_steps[0] * self.footprint_side);
            let down = Vector::splat(simd, self.pixel_steps[1] * self.footprint_side);
            return Differentials { origin: [right, down], direction: [Vector::zero(simd); 2] };
        }
        if self.footprints == Footprints::Cones {
            let spread = Real::splat(simd, self.pixel_steps[0].length() * self.footprint_side);
            return Differentials::cone(direction, Real::splat(simd, 0.0), spread);
        }
        // Before it was normalised, the direction reached the plane at distance 1.
        let scale = direction.dot(Vector::splat(simd, self.forward)) * self.footprint_side;
        let right = Vector::splat(simd, self.pixel_steps[0]).across(direction) * scale;
        let down = Vector::splat(simd, self.pixel_steps[1]).across(direction) * scale;
        Differentials { origin: [Vector::zero(simd); 2], direction: [right, down] }
    }
}
