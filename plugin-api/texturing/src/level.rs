//! Fetches from one image of an atlas in each lane.

use fearless_simd::prelude::*;

use crate::atlas::Axis;
use crate::{Atlas, Colour, Pair, gather};

/// The image that each lane reads.
#[derive(Clone, Copy, Debug)]
pub struct Level<'a, S: Simd> {
    /// Width and height in texels.
    pub size: Pair<S>,
    atlas: &'a Atlas,
    /// A copy, which the compiler can keep in registers while probes are stored.
    axes: [Axis; 2],
    origin: S::u32s,
    pub(crate) stride: S::u32s,
}

impl Atlas {
    /// Level 0 in every lane.
    #[inline(always)]
    pub fn finest<S: Simd>(&self, simd: S) -> Level<'_, S> {
        Level::new(self, self.entry(simd, 0))
    }

    /// In each lane the level with that whole number, or the last if there are fewer.
    #[inline(always)]
    pub fn level<S: Simd>(&self, number: S::f32s) -> Level<'_, S> {
        let index = number.to_int::<S::i32s>().cast_unsigned();
        // Neighbouring look-ups mostly share a level.
        let entry = if index.simd_eq(index[0]).all_true() {
            self.entry(number.token(), (index[0] as usize).min(self.directory.len() - 1))
        } else {
            gather::four_words::<S>(self.directory.as_flattened(), index << 2)
        };
        Level::new(self, entry)
    }

    #[inline(always)]
    fn entry<S: Simd>(&self, simd: S, index: usize) -> [S::u32s; 4] {
        let [width, height, origin, stride] = self.directory[index];
        [
            width.simd_into(simd),
            height.simd_into(simd),
            origin.simd_into(simd),
            stride.simd_into(simd),
        ]
    }
}

impl<'a, S: Simd> Level<'a, S> {
    #[inline(always)]
    fn new(atlas: &'a Atlas, [width, height, origin, stride]: [S::u32s; 4]) -> Self {
        let size = Pair { x: width.bitcast(), y: height.bitcast() };
        Self { size, atlas, axes: atlas.axes, origin, stride }
    }

    /// The wrapped position of `uv` in texels. Texel (0, 0) spans 0 to 1.
    #[inline(always)]
    pub fn texel_xy(&self, uv: Pair<S>) -> Pair<S> {
        let [horizontal, vertical] = &self.axes;
        Pair {
            x: wrap::<S>(horizontal, uv.x, self.size.x),
            y: wrap::<S>(vertical, uv.y, self.size.y),
        }
    }

    /// [`Self::texel_xy`], quicker, for a caller that interpolates. Rounding may put it at the very
    /// end of a period, which interpolates as the start does.
    #[inline(always)]
    pub fn probe_xy(&self, uv: Pair<S>) -> Pair<S> {
        if self.axes[0].frequency == 1.0 && self.axes[1].frequency == 1.0 {
            return (uv - uv.floor()) * self.size;
        }
        self.texel_xy(uv)
    }

    /// `N` texels from `first` rightwards. They lie within the atlas's radius of a wrapped position.
    #[inline(always)]
    pub fn run<const N: usize>(&self, first: Pair<S>) -> [Colour<S>; N] {
        self.atlas.encoding.format.fetch(&self.atlas.words, self.number(first))
    }

    /// The place of a texel in the atlas.
    #[inline(always)]
    pub(crate) fn number(&self, texel: Pair<S>) -> S::u32s {
        // Negative coordinates lie in the border, which wrapping arithmetic reaches.
        let column = texel.x.to_int::<S::i32s>().cast_unsigned();
        let row = texel.y.to_int::<S::i32s>().cast_unsigned();
        self.origin + row * self.stride + column
    }
}

/// Drops whole periods, which loses no precision.
#[inline(always)]
pub(crate) fn reduce<S: Simd>(axis: &Axis, coordinate: S::f32s) -> S::f32s {
    (coordinate * axis.frequency).floor().mul_add(-axis.period, coordinate)
}

#[inline(always)]
fn wrap<S: Simd>(axis: &Axis, coordinate: S::f32s, size: S::f32s) -> S::f32s {
    // A coordinate just below 0 reduces to a whole period by rounding, yet is in the last texel.
    let end = size.mul_add(axis.period * 1f32.next_down(), axis.reach);
    (reduce::<S>(axis, coordinate) * size).max(-axis.reach).min(end)
}

/// The whole levels on either side of `lod`, each with its share of a linear blend. The coarser is
/// left out when no lane has a share in it.
#[inline(always)]
pub fn levels_around<S: Simd>(lod: S::f32s) -> LevelsAround<S> {
    let finer = lod.floor();
    LevelsAround { finer, share: lod - finer, taken: 0 }
}

/// See [`levels_around`].
#[derive(Debug)]
pub struct LevelsAround<S: Simd> {
    finer: S::f32s,
    share: S::f32s,
    taken: u8,
}

impl<S: Simd> Iterator for LevelsAround<S> {
    type Item = (S::f32s, S::f32s);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        self.taken = self.taken.saturating_add(1);
        match self.taken {
            1 => Some((self.finer, -self.share + 1.0)),
            2 if self.share.simd_gt(0.0).any_true() => Some((self.finer + 1.0, self.share)),
            _ => None,
        }
    }
}
