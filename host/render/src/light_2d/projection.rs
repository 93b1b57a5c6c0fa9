//! From the plane to the canvas, through the camera.
//!
//! A pixel shows the mean fluence over the part of the plane that it sees. The map is projective, so
//! a unit of the plane's area covers det / w^3 pixels, where w goes with the depth. Along a line that
//! comes to a constant for each step on the canvas, times 1 / w. Lines are drawn with the constant,
//! and each pixel takes its own 1 / w at the end.

use aalab_scene::Camera;
use glam::{DMat3, DVec2, DVec3, Vec3, Vec3Swizzles};

use super::canvas::Lines;
use super::outlines::plane_height;
use super::resolve::Grid;
use crate::trace::CameraRays;
use crate::{Settings, World};

/// Where the horizon is in view, a directional light covers the plane to this many times the
/// camera's height over it.
const FARTHEST_VIEW: f64 = 100.0;

pub struct Projection {
    to_canvas: DMat3,
    to_plane: DMat3,
    determinant: f64,
    size: DVec2,
}

impl Projection {
    pub fn new(world: &World, camera: &Camera, settings: &Settings, grid: &Grid) -> Self {
        // From the eye to the plane's point (x, y, 1).
        let origin = DVec3::Z * plane_height(world) - (camera.position - world.origin);
        let along = |axis: DVec3| DVec3::new(axis.x, axis.y, axis.dot(origin));
        let (w, unit) = match camera.orthographic_height {
            Some(_) => (DVec3::Z, 1.0),
            None => (along(camera.forward), origin.z.abs()),
        };
        let picture = DVec2::new(settings.width.into(), settings.height.into());
        let centre = picture / 2.0 - DVec2::from(settings.shift.0.map(f64::from));
        let side = CameraRays::pixel_side(camera, settings);
        let row = |axis: DVec3, centre: f64| {
            (along(axis) / side + w * (centre + f64::from(grid.apron))) * f64::from(grid.factor)
        };
        let rows = DMat3::from_cols(row(camera.right, centre.x), row(-camera.up, centre.y), w);
        let to_canvas = rows.transpose() / unit;
        let size = DVec2::from(grid.size.map(|side| side as f64));
        match to_canvas.determinant().abs() {
            determinant if determinant.is_normal() => {
                Self { to_canvas, to_plane: to_canvas.inverse(), determinant, size }
            }
            // The plane is seen edge on.
            _ => Self { to_canvas: DMat3::ZERO, to_plane: DMat3::ZERO, determinant: 0.0, size },
        }
    }

    /// 1 / w at a pixel's centre, or 0 beyond the horizon.
    pub fn nearness(&self, x: usize, y: usize) -> f32 {
        self.to_plane.row(2).dot(DVec3::new(x as f64 + 0.5, y as f64 + 0.5, 1.0)).max(0.0) as f32
    }

    /// The corners of the part of the plane that is in view.
    pub fn view(&self) -> Vec<DVec2> {
        let DVec2 { x, y } = self.size;
        let corners = [[0.0, 0.0], [x, 0.0], [x, y], [0.0, y]]
            .map(|[x, y]| self.to_plane * DVec3::new(x, y, 1.0));
        let least = corners.iter().fold(0.0, |most, corner| corner.z.max(most)).min(1.0);
        let margin = |corner: DVec3| corner.z - least / FARTHEST_VIEW;
        let mut view = Vec::new();
        for (index, &corner) in corners.iter().enumerate() {
            let next = corners[(index + 1) % corners.len()];
            view.extend((margin(corner) > 0.0).then_some(corner));
            if (margin(corner) > 0.0) != (margin(next) > 0.0) {
                view.push(corner.lerp(next, margin(corner) / (margin(corner) - margin(next))));
            }
        }
        view.into_iter().map(|point| point.xy() / point.z).filter(|it| it.is_finite()).collect()
    }

    /// Adds what is in view of a ray, up to a distance. The direction has unit length.
    #[inline(always)]
    pub fn add(&self, [origin, direction]: [DVec2; 2], far: f64, power: Vec3, lines: &mut Lines) {
        let (start, step) =
            (self.to_canvas * origin.extend(1.0), self.to_canvas * direction.extend(0.0));
        let inside = |at: DVec3| [at.x, at.y, self.size.x * at.z - at.x, self.size.y * at.z - at.y];
        let (mut enter, mut exit) = (0.0, far);
        for (depth, rate) in inside(start).into_iter().zip(inside(step)) {
            let crossing = -depth / rate;
            enter = if rate > 0.0 && crossing > enter { crossing } else { enter };
            exit = if rate < 0.0 && crossing < exit { crossing } else { exit };
            exit = if rate == 0.0 && depth < 0.0 { 0.0 } else { exit };
        }
        let (first, last) = (start + step * enter, start + step * exit);
        if enter < exit && first.z > 0.0 && last.z > 0.0 {
            let [near, far] = [first.z.recip(), last.z.recip()];
            let ends = [(first.xy() * near).as_vec2(), (last.xy() * far).as_vec2()];
            lines.add(ends, power * (self.determinant * (exit - enter) * near * far) as f32);
        }
    }
}
