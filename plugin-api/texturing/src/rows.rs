//! Reads rows of texels from left to right, for filters that weigh every texel under a footprint.
//!
//! Wrapping each fetch's position anew takes a long chain of instructions, for which its loads wait.
//! Here only a row's start is wrapped that way, and each step after it takes one comparison.

use fearless_simd::prelude::*;

use crate::atlas::Axis;
use crate::level::reduce;
use crate::{Atlas, Level, Pair};

/// The texels that one fetch brings. An atlas needs at least this radius.
pub const RUN: usize = 2;

/// The texels of one level around a position.
#[derive(Clone, Copy, Debug)]
pub struct Rows<'a, S: Simd> {
    /// The position, in texels from the centre of the texel up and left of it. Counting from that
    /// texel keeps the numbers small.
    pub centre: Pair<S>,
    level: Level<'a, S>,
    horizontal: Axis,
    corner_uv: Pair<S>,
    texel_size: Pair<S>,
    /// The columns after which a row repeats, and what is left of [`RUN`] by that.
    period: S::f32s,
    step: S::f32s,
    last_column: S::f32s,
}

/// A place in a row.
#[derive(Clone, Copy, Debug)]
pub struct Cursor<S: Simd> {
    /// The number of the row's texel 0.
    row: S::u32s,
    column: S::f32s,
}

impl Atlas {
    /// The texels around `uv`.
    #[inline(always)]
    pub fn rows<'a, S: Simd>(&'a self, level: Level<'a, S>, uv: Pair<S>) -> Rows<'a, S> {
        let position = uv * level.size - 0.5;
        let corner = position.floor();
        let texel_size = Pair::<S> { x: level.size.x.recip(), y: level.size.y.recip() };
        let horizontal = self.axes[0];
        let stored = level.size.x * horizontal.period;
        let period = if horizontal.frequency == 0.0 { stored * f32::INFINITY } else { stored };
        let zero = S::f32s::splat(uv.x.token(), 0.0);
        Rows {
            centre: position - corner,
            level,
            horizontal,
            corner_uv: (corner + 0.5) * texel_size,
            texel_size,
            period,
            // A period of one or two columns divides the run.
            step: period.simd_gt(RUN as f32).select(zero + RUN as f32, zero),
            last_column: stored + (horizontal.reach - 1.0),
        }
    }
}

impl<S: Simd> Rows<'_, S> {
    /// Starts at a texel, which is counted as [`centre`](Self::centre) is.
    #[inline(always)]
    pub fn start(&self, texel: Pair<S>) -> Cursor<S> {
        let uv = Pair::<S> {
            x: texel.x.mul_add(self.texel_size.x, self.corner_uv.x),
            y: texel.y.mul_add(self.texel_size.y, self.corner_uv.y),
        };
        let zero = S::f32s::splat(uv.x.token(), 0.0);
        Cursor {
            row: self.level.number(Pair { x: zero, y: self.level.texel_xy(uv).y.floor() }),
            column: (reduce::<S>(&self.horizontal, uv.x) * self.level.size.x).floor(),
        }
    }

    /// The number of the texel at the cursor, which moves on by a run.
    #[inline(always)]
    pub(crate) fn advance(&self, cursor: &mut Cursor<S>) -> S::u32s {
        let column = cursor.column.max(-self.horizontal.reach).min(self.last_column);
        let next = cursor.column + self.step;
        cursor.column = next.simd_ge(self.period).select(next - self.period, next);
        cursor.row + column.to_int::<S::i32s>().cast_unsigned()
    }
}
