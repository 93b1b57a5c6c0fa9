//! Camera rays, through a pinhole or a thin lens.

use aalab_scene::Camera;
use glam::{DVec3, Vec3};

use super::{Differentials, Ray, Source};
use crate::lanes::{Real, Simd, Vector};
use crate::{Footprints, Settings};

pub struct CameraRays {
    position: Vec3,
    motion: Vec3,
    forward: Vec3,
    /// One pixel to the right and one down, on the plane at distance 1.
    pixel_steps: [Vec3; 2],
    /// The lens's two radii; `None` for a pinhole.
    aperture: Option<[Vec3; 2]>,
    focal_length: f32,
    /// The distance between neighbouring samples, in pixels.
    sample_spacing: f32,
    footprints: Footprints,
}

impl CameraRays {
    /// `origin` is that of the world, in the scene.
    pub fn new(camera: &Camera, origin: DVec3, settings: &Settings, spp: u32) -> Self {
        let pixel = 2.0 * (camera.height_angle / 2.0).tan() / f64::from(settings.height);
        let axes = |length: f64| [camera.right, -camera.up].map(|axis| (axis * length).as_vec3());
        let has_lens =
            settings.depth_of_field && camera.aperture > 0.0 && camera.focal_length > 0.0;
        Self {
            position: (camera.position - origin).as_vec3(),
            motion: camera.motion.as_vec3(),
            forward: camera.forward.as_vec3(),
            pixel_steps: axes(pixel),
            aperture: has_lens.then(|| axes(camera.aperture)),
            focal_length: camera.focal_length as f32,
            sample_spacing: (spp as f32).sqrt().recip(),
            footprints: settings.footprints,
        }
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
        let mut direction = Vector::splat(simd, self.forward)
            .along(Vector::splat(simd, self.pixel_steps[0]), film[0])
            .along(Vector::splat(simd, self.pixel_steps[1]), film[1]);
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
        if self.footprints == Footprints::Cones {
            let spread = Real::splat(simd, self.pixel_steps[0].length() * self.sample_spacing);
            return Differentials::cone(direction, Real::splat(simd, 0.0), spread);
        }
        // Before it was normalised, the direction reached the plane at distance 1.
        let scale = direction.dot(Vector::splat(simd, self.forward)) * self.sample_spacing;
        let right = Vector::splat(simd, self.pixel_steps[0]).across(direction) * scale;
        let down = Vector::splat(simd, self.pixel_steps[1]).across(direction) * scale;
        Differentials { origin: [Vector::zero(simd); 2], direction: [right, down] }
    }
}
