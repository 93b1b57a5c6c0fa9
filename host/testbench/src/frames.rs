//! Makes frames for a post-process by hand.

use aalab_render::{Frame, Guides, Picture};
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
