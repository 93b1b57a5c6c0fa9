//! Discs of random shades that hide one another. Each size covers about the same area, which gives
//! the 1/f spectrum and the sharp outlines of a photograph: the "dead leaves" model of natural images.

use std::f32::consts::FRAC_1_SQRT_2;

use super::spot::{Spot, length, scramble, split};

/// The sizes of leaf, each half the last.
pub(super) const OCTAVES: i32 = 5;
/// From the top down, with small and large leaves in turn.
const LAYERS: i32 = 2 * OCTAVES;
const GROUND: f32 = 0.4;

#[inline(always)]
pub(super) fn at(u: f32, v: f32, count: f32) -> Spot {
    let mut clearance = f32::MAX;
    for number in 0..LAYERS {
        let layer = Layer::new(number, count);
        let (cell, point) = layer.locate(u, v);
        let leaf = layer.leaf(cell);
        clearance = clearance.min(layer.clearance(&leaf, point));
        if leaf.depth(point) > 0.0 {
            return Spot { shade: leaf.shade, clearance };
        }
    }
    Spot { shade: GROUND, clearance }
}

/// The shades of [`at`] for points within `reach` repeats of a centre. Few layers have an edge there,
/// and only those are looked at point by point.
pub(super) fn around(
    [u, v]: [f32; 2],
    reach: f32,
    count: f32,
    [across, down]: [&[f32]; 2],
    shades: &mut [f32],
) {
    const UNCOVERED: f32 = -1.0;
    shades.fill(UNCOVERED);
    let mut beneath = GROUND;
    for number in 0..LAYERS {
        let layer = Layer::new(number, count);
        let (mut cell, centre) = layer.locate(u, v);
        let mut leaf = layer.leaf(cell);
        if layer.clearance(&leaf, centre) < reach {
            for ((shade, across), down) in shades.iter_mut().zip(across).zip(down) {
                let (own, point) = layer.locate(u + across, v + down);
                if own != cell {
                    (cell, leaf) = (own, layer.leaf(own));
                }
                let shows = (*shade == UNCOVERED) & (leaf.depth(point) > 0.0);
                *shade = std::hint::select_unpredictable(shows, leaf.shade, *shade);
            }
        } else if leaf.depth(centre) > 0.0 {
            beneath = leaf.shade;
            break;
        }
    }
    shades.iter_mut().for_each(|shade| *shade = if *shade == UNCOVERED { beneath } else { *shade });
}

/// A grid with one leaf in each cell.
struct Layer {
    number: i32,
    /// Cells across one repeat, and across the texture.
    scale: f32,
    cells: f32,
}

/// In a cell's own units, from its centre.
struct Leaf {
    centre: [f32; 2],
    radius: f32,
    shade: f32,
}

impl Layer {
    #[inline(always)]
    fn new(number: i32, count: f32) -> Self {
        let scale = (1 << (OCTAVES - 1 - 2 * number % OCTAVES)) as f32;
        Self { number, scale, cells: count * scale }
    }

    /// A point's cell, and its place in that.
    #[inline(always)]
    fn locate(&self, u: f32, v: f32) -> ([i32; 2], [f32; 2]) {
        let along = |at: f32, step: f32| {
            let (index, within) = split(at * self.cells + split(step * self.number as f32).1);
            (if index == self.cells as i32 { 0 } else { index }, within - 0.5)
        };
        let ((column, x), (row, y)) = (along(u, 0.755), along(v, 0.57));
        ([column, row], [x, y])
    }

    #[inline(always)]
    fn leaf(&self, [column, row]: [i32; 2]) -> Leaf {
        let random =
            |which: i32| scramble(column + 4099 * self.number, row + 8209 * which) as f32 / 255.0;
        let radius = 0.2 + 0.2 * random(0);
        let room = 1.0 - 2.0 * radius;
        let centre = [room * (random(1) - 0.5), room * (random(2) - 0.5)];
        Leaf { centre, radius, shade: random(3) }
    }

    /// As [`Spot::clearance`], for this layer alone.
    #[inline(always)]
    fn clearance(&self, leaf: &Leaf, point @ [x, y]: [f32; 2]) -> f32 {
        let to_next_cell = 0.5 - x.abs().max(y.abs());
        (leaf.depth(point).abs() * FRAC_1_SQRT_2).min(to_next_cell) / self.scale
    }
}

impl Leaf {
    /// How far a point lies inside it.
    #[inline(always)]
    fn depth(&self, [x, y]: [f32; 2]) -> f32 {
        self.radius - length(x - self.centre[0], y - self.centre[1])
    }
}
