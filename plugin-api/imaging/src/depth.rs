//! Which surface a pixel at a silhouette belongs to.

use aalab_plugin_api::Frame;

use crate::{Grid, frame_size, smaller};

/// A view depth, with a miss behind everything.
#[inline(always)]
pub fn or_far(depth: f32) -> f32 {
    if depth > 0.0 { depth } else { f32::MAX }
}

/// For each pixel, the nearest of the nine around it, or itself on a tie.
///
/// A silhouette's pixels hold part of the object even when their depth is that of what lies behind.
pub fn nearest_pixels(size @ [width, height]: [usize; 2], view_depth: &[f32]) -> Vec<u32> {
    let depths = Grid::new(size, 1, |pixel| or_far(view_depth[pixel]));
    let pixels = Grid::new(size, 1, |pixel| pixel as u32);
    let mut nearest = Vec::with_capacity(view_depth.len());
    let mut least = vec![0.0; width];
    for y in 0..height {
        let start = depths.place(0, y);
        least.copy_from_slice(&depths.values[start..][..width]);
        nearest.extend_from_slice(&pixels.values[start..][..width]);
        for row in [start - depths.stride, start, start + depths.stride] {
            for first in row - 1..=row + 1 {
                let rivals = depths.values[first..].iter().zip(&pixels.values[first..]);
                let held = least.iter_mut().zip(&mut nearest[y * width..]);
                for ((least, nearest), (&depth, &pixel)) in held.zip(rivals) {
                    *nearest = if depth < *least { pixel } else { *nearest };
                    *least = smaller(depth, *least);
                }
            }
        }
    }
    nearest
}

/// For each pixel, the one whose depth and motion its colour should go by. With a single ray that is
/// itself. With more, an object's fringe would otherwise stay behind as a sharp ring.
pub fn owners(frame: &Frame, view_depth: &[f32]) -> Vec<u32> {
    match frame.spp > 1.0 {
        true => nearest_pixels(frame_size(frame), view_depth),
        false => (0..view_depth.len() as u32).collect(),
    }
}
