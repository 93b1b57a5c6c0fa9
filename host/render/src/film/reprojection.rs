//! Depth and motion for each pixel, from what its sample nearest to the centre sees.
//!
//! They are never averaged, since the mean of two surfaces' depths is that of neither.

use aalab_scene::Camera;
use glam::{DVec2, DVec3};

use super::regions::TracedRegion;
use super::visibility::through_centres;
use super::{PixelRuns, off_centre, whole_image};
use crate::methods::Region;
use crate::trace::{CameraRays, Context, FirstHitRecord};
use crate::world::Travel;
use crate::{Lens, MotionPlanes, Settings, World};

/// The motion, in pixels, of a point that the previous frame could not have shown.
const NOWHERE: f64 = 1e6;

/// A scene as one frame sees it.
#[derive(Clone, Copy)]
pub struct Moment<'a> {
    pub world: &'a World,
    pub camera: &'a Camera,
}

/// The planes of a frame without its colours, through the pixels' centres. Cut-outs count as solid.
/// The two worlds are poses of one scene.
pub fn motion_planes(now: Moment, previous: Moment, settings: &Settings) -> MotionPlanes {
    let (reprojection, image) = (Reprojection::new(now, previous, settings), whole_image(settings));
    let mut planes = MotionPlanes::blank(now.camera, settings);
    let mut last = None;
    through_centres(now.world, now.camera, settings, |context| {
        let samples = &context.samples;
        for row in 0..samples.len {
            let pixel = image.index_of(samples.pixel_x[row], samples.pixel_y[row]);
            let motion = reprojection.of(&context.first_hits.row(row), &mut last);
            planes.set(pixel.expect("the tiles lie within the image"), &motion);
        }
    });
    planes
}

/// One pixel of the [`MotionPlanes`].
#[derive(Default)]
pub struct PixelMotion {
    view_depth: f64,
    previous_depth: f64,
    motion: DVec2,
    shutter_motion: DVec2,
}

/// The figures from which a post-process finds a point's circle of confusion.
pub fn lens_of(camera: &Camera, settings: &Settings) -> Lens {
    let has_lens = CameraRays::has_lens(camera, settings);
    Lens {
        focal_pixels: CameraRays::pixel_side(camera, settings).recip() as f32,
        radius: if has_lens { camera.aperture as f32 } else { 0.0 },
        focus_distance: camera.focal_length as f32,
    }
}

impl MotionPlanes {
    pub(super) fn blank(camera: &Camera, settings: &Settings) -> Self {
        let count = whole_image(settings).area();
        Self {
            view_depth: vec![0.0; count],
            previous_depth: vec![0.0; count],
            motion: vec![[0.0; 2]; count],
            shutter_motion: vec![[0.0; 2]; count],
            lens: lens_of(camera, settings),
        }
    }

    pub(super) fn set(&mut self, pixel: usize, own: &PixelMotion) {
        // `max` and `min` also take the place of a NaN.
        let bounded = |motion: DVec2| {
            motion.to_array().map(|part| f64::max(part.min(NOWHERE), -NOWHERE) as f32)
        };
        self.view_depth[pixel] = own.view_depth as f32;
        self.previous_depth[pixel] = own.previous_depth.min(f32::MAX.into()) as f32;
        self.motion[pixel] = bounded(own.motion);
        self.shutter_motion[pixel] = bounded(own.shutter_motion);
    }
}

/// A camera as a pinhole at mid-shutter.
struct Projection<'a> {
    camera: &'a Camera,
    /// From the world's origin.
    eye: DVec3,
    pixels_per_unit: f64,
}

impl<'a> Projection<'a> {
    fn new(Moment { world, camera }: Moment<'a>, settings: &Settings) -> Self {
        let eye = camera.position - world.origin + camera.motion / 2.0;
        Self { camera, eye, pixels_per_unit: CameraRays::pixel_side(camera, settings).recip() }
    }

    fn depth(&self, offset: DVec3) -> f64 {
        offset.dot(self.camera.forward)
    }

    /// Where an offset from the eye, at some depth, lies on the film: in pixels from its centre.
    fn film_xy(&self, offset: DVec3, depth: f64) -> DVec2 {
        let Camera { right, up, orthographic_height, .. } = *self.camera;
        let scale = self.pixels_per_unit / if orthographic_height.is_some() { 1.0 } else { depth };
        DVec2::new(offset.dot(right), -offset.dot(up)) * scale
    }
}

/// The way from one frame to the one before.
pub struct Reprojection<'a> {
    worlds: [&'a World; 2],
    now: Projection<'a>,
    previous: Projection<'a>,
}

/// The last object and part that were met, and their travel. Neighbours mostly meet the same.
type LastShape = Option<([u32; 2], Travel)>;

impl<'a> Reprojection<'a> {
    pub fn new(now: Moment<'a>, previous: Moment<'a>, settings: &Settings) -> Self {
        Self {
            worlds: [now.world, previous.world],
            now: Projection::new(now, settings),
            previous: Projection::new(previous, settings),
        }
    }

    fn of(&self, first: &FirstHitRecord, last: &mut LastShape) -> PixelMotion {
        let (hit, direction) = (first.hit, first.direction.as_dvec3());
        if !hit.found() {
            let (motion, _) = self.since_previous(direction, Some(direction));
            return PixelMotion { motion, ..PixelMotion::default() };
        }
        let shape = self.worlds[0].moving_part(hit.object, hit.part);
        last.take_if(|(known, _)| *known != shape);
        let (_, travel) =
            last.get_or_insert_with(|| (shape, self.worlds[0].travel(self.worlds[1], shape)));
        let point = first.origin.as_dvec3()
            + direction * f64::from(hit.distance)
            + travel.shutter * (0.5 - f64::from(first.time));
        let offset = point - self.now.eye;
        let earlier = travel.to_previous.map(|way| way.transform_point3(point) - self.previous.eye);
        let (motion, previous_depth) = self.since_previous(offset, earlier);

        let view_depth = self.now.depth(offset).max(f32::MIN_POSITIVE.into());
        let half = (travel.shutter - self.now.camera.motion) / 2.0;
        // A point may pass the eye while the shutter is open.
        let at = |end: DVec3| self.now.film_xy(end, self.now.depth(end).max(view_depth / 100.0));
        let shutter_motion = at(offset + half) - at(offset - half);
        PixelMotion { view_depth, previous_depth, motion, shutter_motion }
    }

    /// The motion and the previous depth of a point, from its offsets from the eye now and then.
    fn since_previous(&self, offset: DVec3, earlier: Option<DVec3>) -> (DVec2, f64) {
        let earlier = earlier.map(|earlier| (earlier, self.previous.depth(earlier)));
        let Some((earlier, depth)) = earlier.filter(|&(_, depth)| depth > 0.0) else {
            return (DVec2::splat(NOWHERE), 0.0);
        };
        let here = self.now.film_xy(offset, self.now.depth(offset));
        (self.previous.film_xy(earlier, depth) - here, depth)
    }
}

/// For each pixel of a tile, what its sample nearest to the centre sees, and how far off that lies.
pub struct CentralHits(Vec<(f32, FirstHitRecord)>);

impl CentralHits {
    pub fn new(region: Region) -> Self {
        Self(vec![(f32::INFINITY, FirstHitRecord::default()); region.area()])
    }

    fn offer(&mut self, pixel: usize, film_xy: [f32; 2], hit: impl FnOnce() -> FirstHitRecord) {
        if off_centre(film_xy) < self.0[pixel].0 {
            self.0[pixel] = (off_centre(film_xy), hit());
        }
    }

    pub fn add_runs(&mut self, context: &Context, runs: &PixelRuns) {
        for (pixel, rows) in runs {
            for row in rows.clone() {
                self.offer(*pixel, context.film.row(row), || context.first_hits.row(row));
            }
        }
    }

    pub fn add_weighted(&mut self, region: Region, traced: &TracedRegion) {
        for &(sample, pixel, _) in &traced.weights {
            let (sample, pixel) = (sample as usize, pixel as usize);
            let (column, row) = (pixel % region.width as usize, pixel / region.width as usize);
            let [x, y] = traced.positions[sample];
            self.offer(pixel, [x - column as f32, y - row as f32], || traced.first_hits[sample]);
        }
    }

    /// The tile's pixels, row by row.
    pub fn reprojected(&self, reprojection: &Reprojection) -> Vec<PixelMotion> {
        let mut last = None;
        self.0.iter().map(|(_, first)| reprojection.of(first, &mut last)).collect()
    }
}
