//! Makes frames for a post-process or a temporal method by hand.

use aalab_render::{Frame, Guides, Lens, MotionPlanes, Picture};
use aalab_scene::ColourSpace;

/// A frame in which every plane is made from `value(pixel, stream)`. Streams count the channels of
/// the colour, variance, albedo, normal and depth, in that order.
pub fn frame(
    (width, height): (u32, u32),
    space: ColourSpace,
    value: impl Fn(usize, usize) -> f32,
) -> Frame {
    let count = (width * height) as usize;
    let plane = |first: usize| (0..count).map(|i| [0, 1, 2].map(|c| value(i, first + c))).collect();
    let guides = Guides {
        variance: plane(3),
        albedo: plane(6),
        normal: plane(9),
        depth: (0..count).map(|i| value(i, 12)).collect(),
    };
    Frame {
        picture: Picture { width, height, space, pixels: plane(0) },
        rays: 4 * count as u64,
        lookups: 0,
        timing: Default::default(),
        guides: Some(guides),
        ray_counts: None,
    }
}

/// Motion planes made from `value(pixel, stream)`, which goes from 0 to 1 for usual ones. Streams
/// go on from those of [`frame`]: view depth, previous depth, motion and shutter motion.
pub fn motion_planes(frame: &Frame, value: impl Fn(usize, usize) -> f32) -> MotionPlanes {
    let pixels = || 0..frame.picture.pixels.len();
    let depths = |stream| pixels().map(|i| 10.0 * value(i, stream)).collect();
    let vectors =
        |first| pixels().map(|i| [first, first + 1].map(|s| 8.0 * value(i, s) - 4.0)).collect();
    MotionPlanes {
        view_depth: depths(13),
        previous_depth: depths(14),
        motion: vectors(15),
        shutter_motion: vectors(17),
        lens: Lens { focal_pixels: 100.0, radius: 0.1, focus_distance: 4.0 },
    }
}

/// A frame with all its planes.
pub struct Input {
    pub frame: Frame,
    pub motion: MotionPlanes,
}

impl Input {
    /// See [`frame`] and [`motion_planes`].
    pub fn new(size: (u32, u32), space: ColourSpace, value: impl Fn(usize, usize) -> f32) -> Self {
        let frame = frame(size, space, &value);
        Self { motion: motion_planes(&frame, value), frame }
    }
}
