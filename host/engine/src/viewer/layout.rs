//! The divider and the magnifier, and what a drag of the mouse takes hold of.

use std::ops::Range;

use glam::DVec2;

use super::input::{Drag, Input};
use super::screen::Magnifier;

/// A press within this many pixels of the divider takes it.
const REACH: f64 = 10.0;
const MOST_MAGNIFICATION: f64 = 16.0;

pub struct Layout {
    /// The share of the width that lies left of the divider, if there is one.
    pub divider: Option<f64>,
    pub magnifier: Magnifier,
    /// The button that is down, and whether it holds the divider.
    held: Option<(Drag, bool)>,
    pointer: DVec2,
}

impl Layout {
    pub fn new(is_divided: bool) -> Self {
        let divider = is_divided.then_some(0.5);
        Self { divider, magnifier: Magnifier::OFF, held: None, pointer: DVec2::ZERO }
    }

    /// Each side's columns.
    pub fn columns(&self, width: usize) -> Vec<Range<usize>> {
        let divider = self.divider.map(|share| (share * width as f64).round() as usize);
        let edges: Vec<_> = [0].into_iter().chain(divider).chain([width]).collect();
        edges.array_windows().map(|&[left, right]| left..right).collect()
    }

    /// Whether the pointer has the divider, or would take it.
    pub fn is_on_divider(&self, input: &Input) -> bool {
        let is_near =
            |share: f64| (input.pointer[0] - share * f64::from(input.size.0)).abs() <= REACH;
        self.divider.is_some_and(|share| self.held.map_or_else(|| is_near(share), |held| held.1))
    }

    /// Moves the divider, or else gives a drag of the camera, in heights of the picture.
    pub fn follow_pointer(&mut self, input: &Input) -> Option<(Drag, DVec2)> {
        let (pointer, (width, height)) = (DVec2::from(input.pointer), input.size);
        let moved = pointer - std::mem::replace(&mut self.pointer, pointer);
        let Some((drag, has_divider)) = self.held.take().filter(|held| input.drag == Some(held.0))
        else {
            self.held =
                input.drag.map(|drag| (drag, drag == Drag::Orbit && self.is_on_divider(input)));
            return None;
        };
        self.held = Some((drag, has_divider));
        if has_divider {
            self.divider = self.divider.and(Some((pointer.x / f64::from(width)).clamp(0.0, 1.0)));
            return None;
        }
        Some((drag, moved / f64::from(height) / self.magnifier.factor as f64))
    }

    /// Past the most it goes back to none. It starts about the pointer, or the middle without one.
    pub fn magnify(&mut self, doublings: i32, input: &Input) {
        if self.magnifier.factor == 1 {
            let (pointer, size) =
                (DVec2::from(input.pointer), glam::UVec2::from(input.size).as_dvec2());
            let is_inside = pointer.min_element() >= 0.0 && pointer.cmplt(size).all();
            let anchor = if is_inside { pointer } else { size / 2.0 };
            self.magnifier.anchor = anchor.to_array().map(|place| place as usize);
        }
        let factor = self.magnifier.factor as f64 * f64::from(doublings).exp2();
        self.magnifier.factor =
            if factor > MOST_MAGNIFICATION { 1 } else { factor.max(1.0) as usize };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn mouse(x: f64, drag: Option<Drag>) -> Input {
        Input { size: (800, 400), pointer: [x, 100.0], drag, ..Input::default() }
    }

    #[test]
    fn a_drag_keeps_what_it_was_pressed_on() {
        let (mut layout, held) = (Layout::new(true), Some(Drag::Orbit));
        for input in [mouse(405.0, held), mouse(-50.0, held), mouse(200.0, held), mouse(9.0, None)]
        {
            assert_eq!(layout.follow_pointer(&input), None);
        }
        assert_eq!(layout.columns(800), [0..200, 200..800]);
        assert_eq!(layout.follow_pointer(&mouse(100.0, held)), None);
        for x in [200.0, 300.0] {
            let drag = layout.follow_pointer(&mouse(x, held));
            assert_eq!(drag, Some((Drag::Orbit, DVec2::new(0.25, 0.0))));
        }
        assert_eq!(layout.columns(800), [0..200, 200..800]);
    }

    #[test]
    fn the_magnifier_stays_where_it_began() {
        let mut layout = Layout::new(false);
        let mut magnify = |doublings, x| {
            layout.magnify(doublings, &mouse(x, None));
            (layout.magnifier.factor, layout.magnifier.anchor)
        };
        assert_eq!(magnify(1, 30.0), (2, [30, 100]));
        assert_eq!(magnify(3, 500.0), (16, [30, 100]));
        assert_eq!(magnify(1, 500.0).0, 1);
        assert_eq!(magnify(1, 900.0), (2, [400, 200]));
    }
}
