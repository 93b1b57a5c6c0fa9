//! Edge detection, with local contrast adaptation.

use aalab_imaging::{Grid, frame_size, larger, luma, perceived};
use aalab_plugin_api::Frame;

/// Holds every edge that a pattern looks at beyond the picture.
pub const BORDER: usize = 3;

/// Whether an edge lies along each pixel's top, and along its left side.
pub struct Edges {
    pub size: [usize; 2],
    pub top: Grid<bool>,
    pub left: Grid<bool>,
}

pub struct Detector {
    pub by_luma: bool,
    pub threshold: f32,
    pub adaptation: f32,
}

impl Detector {
    pub fn edges(&self, frame: &Frame) -> Edges {
        let size = frame_size(frame);
        let mut steps = [(); 2].map(|()| Grid::filled(size, BORDER, 0.0));
        let stride = steps[0].stride;
        for channel in 0..if self.by_luma { 1 } else { 3 } {
            let shades = match self.by_luma {
                true => luma(frame, BORDER),
                false => Grid::new(size, BORDER, |pixel| perceived(frame, channel, pixel)),
            };
            for (steps, across) in steps.iter_mut().zip([stride, 1]) {
                let pairs = shades.values.iter().zip(&shades.values[across..]);
                for (step, (before, own)) in steps.values[across..].iter_mut().zip(pairs) {
                    *step = larger(*step, (own - before).abs());
                }
            }
        }
        let [top, left] = &steps;
        Edges {
            size,
            top: self.adapt(size, top, left, [1, stride]),
            left: self.adapt(size, left, top, [stride, 1]),
        }
    }

    /// A step is an edge unless a much stronger one bounds the same pixel, or lies just before it.
    /// The eye does not see the weaker, and it would break the stronger one's pattern.
    fn adapt(
        &self,
        [width, height]: [usize; 2],
        steps: &Grid<f32>,
        crossing: &Grid<f32>,
        [along, across]: [usize; 2],
    ) -> Grid<bool> {
        let mut edges = Grid::filled([width, height], BORDER, false);
        for start in (0..height).map(|y| steps.place(0, y)) {
            let [own, before, after] =
                [start, start - across, start + across].map(|at| &steps.values[at..][..width]);
            let [side, other_side] =
                [start, start + along].map(|at| &crossing.values[at..][..width]);
            for (x, edge) in edges.values[start..][..width].iter_mut().enumerate() {
                let rival = larger(larger(before[x], after[x]), larger(side[x], other_side[x]));
                *edge = (own[x] > self.threshold) & (self.adaptation * own[x] >= rival);
            }
        }
        edges
    }
}
