//! The functions behind patterns. Each gives a shade from 0 to 1 on the unit square.

use std::f32::consts::{FRAC_1_SQRT_2, TAU};

use super::spot::{Spot, length, scramble, split};
use super::{leaves, lettering};

/// The numbers are part of a scene's hash. A figure never changes, since stored ground truth
/// depends on it: add a new one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Figure {
    Checker = 0,
    Stripes = 1,
    Grid = 2,
    Bricks = 3,
    Dots = 4,
    Arcs = 5,
    Star = 6,
    ZonePlate = 7,
    Waves = 8,
    Leaves = 9,
    Text = 10,
}

pub(crate) const FIGURES: &[(&str, Figure)] = &[
    ("checker", Figure::Checker),
    ("stripes", Figure::Stripes),
    ("grid", Figure::Grid),
    ("bricks", Figure::Bricks),
    ("dots", Figure::Dots),
    ("arcs", Figure::Arcs),
    ("star", Figure::Star),
    ("zone-plate", Figure::ZonePlate),
    ("waves", Figure::Waves),
    ("leaves", Figure::Leaves),
    ("text", Figure::Text),
];

impl Figure {
    /// The most repeats that `size` texels can hold: the Nyquist limit.
    pub(crate) fn largest_count(self, size: u32) -> u32 {
        match self {
            Self::Leaves => (size >> leaves::OCTAVES).max(1),
            Self::ZonePlate | Self::Text => size / 8,
            Self::Bricks => size / 4,
            _ => size / 2,
        }
    }

    pub(super) fn default_width(self) -> f32 {
        match self {
            Self::Grid | Self::Bricks => 0.1,
            Self::Arcs => 0.25,
            _ => 0.5,
        }
    }

    pub(super) fn is_smooth(self) -> bool {
        matches!(self, Self::ZonePlate | Self::Waves)
    }

    /// `u` and `v` lie in 0..1.
    #[inline(always)]
    pub(super) fn at(self, u: f32, v: f32, count: f32, width: f32) -> Spot {
        let (column, x) = split(u * count);
        let (row, y) = split(v * count);
        let from_middle = |at: f32| (at - 0.5).abs();
        // `depth` is how far the point lies inside the figure; outside, it is negative.
        let shape = |depth: f32| Spot { shade: f32::from(depth > 0.0), clearance: depth.abs() };
        let smooth =
            |turns: f32| Spot { shade: 0.5 + 0.5 * cosine_of_turns(turns), clearance: 0.0 };
        match self {
            Self::Checker => Spot {
                shade: ((column ^ row) & 1) as f32,
                clearance: 0.5 - from_middle(x).max(from_middle(y)),
            },
            Self::Stripes => shape(0.5 * width - from_middle(x)),
            Self::Grid => shape(from_middle(x).max(from_middle(y)) - 0.5 + 0.5 * width),
            Self::Bricks => {
                // Bricks are twice as long as high, and every other course is shifted by half.
                let (course, y) = split(2.0 * v * count);
                let (brick, x) = split(u * count + 0.5 * (course & 1) as f32);
                let brick = if brick == count as i32 { 0 } else { brick };
                let to_joint = (0.5 - from_middle(x)).min(0.25 - 0.5 * from_middle(y));
                let spot = shape(to_joint - 0.25 * width);
                let tint = 0.5 + (scramble(brick, course) & 3) as f32 / 6.0;
                Spot { shade: spot.shade * tint, ..spot }
            }
            Self::Dots => shape((0.5 * width - length(x - 0.5, y - 0.5)) * FRAC_1_SQRT_2),
            Self::Arcs => {
                // Truchet tiles after Smith (1987): two quarter circles, turned at random.
                let x = if scramble(column, row) & 4 == 0 { x } else { 1.0 - x };
                let radius = if x + y < 1.0 { length(x, y) } else { length(1.0 - x, 1.0 - y) };
                shape((0.5 * width - from_middle(radius)) * FRAC_1_SQRT_2)
            }
            Self::Star => {
                let (x, y) = (u - 0.5, v - 0.5);
                let depth = 0.5 * width - from_middle(split(turns_of(x, y) * count).1);
                // The distance to a spoke is r sin(angle), which is at least 4 r turns.
                shape(depth.clamp(-0.25, 0.25) * 4.0 * FRAC_1_SQRT_2 * length(x, y))
            }
            // `count` rings lie between the centre and the middle of an edge.
            Self::ZonePlate => smooth(4.0 * count * ((u - 0.5).powi(2) + (v - 0.5).powi(2))),
            Self::Waves => {
                let bend = 0.7 * cosine_of_turns(2.0 * u) + 0.3 * cosine_of_turns(3.0 * u + v);
                smooth(v * count + width * bend * count / 8.0 + count)
            }
            Self::Leaves => leaves::at(u, v, count),
            Self::Text => {
                let dots = lettering::DOTS as f32;
                let ((column, x), (row, y)) = (split(u * count * dots), split(v * count * dots));
                Spot {
                    shade: f32::from(lettering::is_inked(column, row)),
                    clearance: (0.5 - from_middle(x).max(from_middle(y))) / dots,
                }
            }
        }
    }
}

/// cos(2 pi turns) to within 4e-6, for turns that are not negative, by the sine's Taylor series.
#[inline(always)]
fn cosine_of_turns(turns: f32) -> f32 {
    let x = TAU * ((split(turns).1 - 0.5).abs() - 0.25);
    let series = [362_880.0, -5040.0, 120.0, -6.0]
        .iter()
        .fold(0.0, |sum, divisor| (sum + 1.0 / divisor) * (x * x));
    (x + x * series).clamp(-1.0, 1.0)
}

/// The angle of a point, from 0 to 1 turn, by Abramowitz and Stegun's formula 4.4.47.
#[inline(always)]
fn turns_of(x: f32, y: f32) -> f32 {
    let slope = x.abs().min(y.abs()) / x.abs().max(y.abs()).max(f32::MIN_POSITIVE);
    let terms = [0.020_835_1, -0.085_133, 0.180_141, -0.330_299_5, 0.999_866];
    let octant = slope / TAU * terms.iter().fold(0.0, |sum, term| sum * (slope * slope) + term);
    let quadrant = if y.abs() > x.abs() { 0.25 - octant } else { octant };
    let half = if x < 0.0 { 0.5 - quadrant } else { quadrant };
    if y < 0.0 { 1.0 - half } else { half }
}
