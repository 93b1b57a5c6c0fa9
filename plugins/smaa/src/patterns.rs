//! From patterns of edges to areas. The paper looks these up in a table; here they are worked out.
//!
//! A line is given by its height over an edge, in pixels. Where it is above, the pixel before the
//! edge takes that area from the pixel after it, and where it is below, the reverse.

use aalab_imaging::{Grid, larger, saturate};

use crate::edges::{BORDER, Edges};

/// A staircase of fewer edges than this is left to the orthogonal patterns.
const SHORTEST_DIAGONAL: usize = 7;
/// A U shorter than this many pixels is rounder than two straight lines.
const ROUND_U: f32 = 32.0;

pub struct Patterns {
    pub search: usize,
    pub diagonal_search: usize,
    pub rounding: f32,
}

/// The edges seen with either axis running along, so that one routine serves both.
#[derive(Clone, Copy)]
struct View<'a> {
    edges: &'a Grid<bool>,
    crossings: &'a Grid<bool>,
    along: usize,
    across: usize,
}

/// How a run of edges ends.
#[derive(Clone, Copy)]
struct End {
    /// The edges between the one in hand and the end.
    distance: usize,
    /// Whether an edge crosses there, before the run and after it.
    crosses: [bool; 2],
    /// Whether that edge goes on for a second pixel, as at a true corner.
    is_corner: [bool; 2],
}

impl End {
    /// The line passes through the middle of a lone crossing edge.
    fn height(self) -> f32 {
        0.5 * (f32::from(self.crosses[0]) - f32::from(self.crosses[1]))
    }
}

impl Patterns {
    /// What each pixel takes from those above, below, to the left and to the right.
    pub fn areas(&self, edges: &Edges) -> Grid<[f32; 4]> {
        let Edges { size, top, left } = edges;
        let stride = top.stride;
        let rows = View { edges: top, crossings: left, along: 1, across: stride };
        let columns = View { edges: left, crossings: top, along: stride, across: 1 };
        let mut areas = Grid::filled(*size, BORDER, [0.0; 4]);
        let mut in_diagonal = Grid::filled(*size, BORDER, false);
        for place in (0..top.values.len()).filter(|&place| top[place]) {
            let mut diagonal = None;
            for rises in [true, false] {
                if let Some([before, after]) = self.diagonal(rows, place, rises) {
                    let [sum_before, sum_after] = diagonal.unwrap_or([0.0; 2]);
                    diagonal = Some([sum_before + before, sum_after + after]);
                    // The treads' areas are those of the whole staircase, so its risers add none.
                    risers(rows, place, rises).into_iter().for_each(|at| in_diagonal[at] = true);
                }
            }
            let found = diagonal.unwrap_or_else(|| self.orthogonal(rows, place));
            [areas[place - stride][1], areas[place][0]] = found;
        }
        for place in (0..left.values.len()).filter(|&place| left[place] && !in_diagonal[place]) {
            [areas[place - 1][3], areas[place][2]] = self.orthogonal(columns, place);
        }
        areas
    }

    fn end(&self, view: View, place: usize, is_ahead: bool) -> End {
        let View { edges, crossings, along, across } = view;
        let (mut place, mut distance) = (place, 0);
        loop {
            let (next, corner) =
                if is_ahead { (place + along, place + along) } else { (place - along, place) };
            let crosses = [crossings[corner - across], crossings[corner]];
            if crosses[0] || crosses[1] || !edges[next] || distance == self.search {
                let is_corner = [crossings[corner - 2 * across], crossings[corner + across]];
                return End { distance, crosses, is_corner };
            }
            (place, distance) = (next, distance + 1);
        }
    }

    /// The areas before and after one edge of an L, a U or a Z.
    fn orthogonal(&self, view: View, place: usize) -> [f32; 2] {
        let ends = [false, true].map(|is_ahead| self.end(view, place, is_ahead));
        let length = (ends[0].distance + ends[1].distance + 1) as f32;
        // An end that is crossed on both sides makes a Z with the other.
        let height = |own: End, other: End| match own.crosses {
            [true, true] => -other.height(),
            _ => own.height(),
        };
        let heights = [height(ends[0], ends[1]), height(ends[1], ends[0])];
        let mut areas = [0.0; 2];
        for (end, height) in ends.iter().zip(heights) {
            // From each end, the line comes down to the middle of the run.
            let left = |from: f32| larger(0.5 * length - from, 0.0).powi(2) / length;
            let from = end.distance as f32;
            let mut area = height.abs() * (left(from) - left(from + 1.0));
            if heights[0] == heights[1] {
                let round = (0.5 * area).sqrt();
                area = round + (area - round) * saturate(length / ROUND_U);
            }
            areas[usize::from(height < 0.0)] += area;
        }
        // The nearer end decides whether this is a corner, and both share a tie.
        let nearness = match ends[0].distance.cmp(&ends[1].distance) {
            std::cmp::Ordering::Less => [1.0, 0.0],
            std::cmp::Ordering::Equal => [0.5, 0.5],
            std::cmp::Ordering::Greater => [0.0, 1.0],
        };
        [0, 1].map(|side| {
            let corner = |end: usize| nearness[end] * f32::from(ends[end].is_corner[side]);
            areas[side] * (1.0 - (1.0 - self.rounding) * (corner(0) + corner(1)))
        })
    }

    /// The areas above and below one tread of a staircase whose steps are one pixel each way.
    ///
    /// A line at 45 degrees passes through the middle of each of its edges. Where the staircase
    /// ends in a double step, the true line passes through the middle of that, which is half a pixel
    /// higher or lower. In between it is straight.
    fn diagonal(&self, rows: View, place: usize, rises: bool) -> Option<[f32; 2]> {
        let [(back, back_lift), (ahead, ahead_lift)] =
            [false, true].map(|is_ahead| self.follow_stairs(rows, place, rises, is_ahead));
        if back + ahead + 1 < SHORTEST_DIAGONAL {
            return None;
        }
        // Every second edge is a tread, and so one pixel along.
        let (before, span) = ((back / 2) as f32, (back / 2 + ahead / 2 + 1) as f32);
        let height = |x: f32| {
            let lift = back_lift + (ahead_lift - back_lift) * (before + x) / span;
            lift + if rises { x - 0.5 } else { 0.5 - x }
        };
        let (start, end) = (height(0.0), height(1.0));
        Some([area_above(start, end), area_above(-start, -end)])
    }

    /// The edges that a staircase goes on for, and how far its end lifts the line.
    fn follow_stairs(&self, rows: View, place: usize, rises: bool, is_ahead: bool) -> (usize, f32) {
        let goes_up = rises == is_ahead;
        let sideways = |place: usize| if is_ahead { place + 1 } else { place - 1 };
        let onwards =
            |place: usize| if goes_up { place - rows.across } else { place + rows.across };
        let steeper = if goes_up { 0.5 } else { -0.5 };
        let mut tread = place;
        for step in 0..self.diagonal_search {
            let riser = risers(rows, tread, rises)[usize::from(is_ahead)];
            if !rows.crossings[riser] {
                return (2 * step, -steeper * f32::from(rows.edges[sideways(tread)]));
            }
            tread = onwards(sideways(tread));
            if !rows.edges[tread] {
                return (2 * step + 1, steeper * f32::from(rows.crossings[onwards(riser)]));
            }
        }
        (2 * self.diagonal_search, 0.0)
    }
}

/// The risers to the left and right of a tread.
fn risers(rows: View, tread: usize, rises: bool) -> [usize; 2] {
    if rises { [tread, tread + 1 - rows.across] } else { [tread - rows.across, tread + 1] }
}

/// The area between an edge and the part of a line that is above it, from its height at each end.
fn area_above(start: f32, end: f32) -> f32 {
    match (start > 0.0, end > 0.0) {
        (true, true) => 0.5 * (start + end),
        (false, false) => 0.0,
        _ => 0.5 * larger(start, end).powi(2) / (start - end).abs(),
    }
}
