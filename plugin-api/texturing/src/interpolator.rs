//! What filters with a separable kernel share: the choice of levels and the sum over the taps.

use aalab_plugin_api::{Arguments, Needs, Parameter, Result, Texture};
use fearless_simd::prelude::*;

use crate::parameters::MipSettings;
use crate::{Atlas, Colour, Lanes, Level, Pair};

/// A one-dimensional kernel of up to `TAPS` texels.
pub trait Interpolator<const TAPS: usize> {
    /// Half the number of taps in use.
    fn radius(&self) -> u16;

    /// The weights of the taps from left to right, for a position that lies `share` of the way
    /// between the middle two. They sum to 1. Mark it `#[inline(always)]`.
    fn weights<S: Simd>(&self, share: S::f32s) -> [S::f32s; TAPS];

    /// The texture of one level, reconstructed at `uv`.
    #[inline(always)]
    fn interpolate<S: Simd>(&self, level: Level<S>, uv: Pair<S>) -> Colour<S> {
        let position = level.texel_xy(uv) - 0.5;
        let corner = position.floor();
        let columns = self.weights::<S>(position.x - corner.x);
        let rows = self.weights::<S>(position.y - corner.y);
        let radius = usize::from(self.radius());
        let mut first = corner - (radius - 1) as f32;
        let mut sum = Colour::zero(uv.x.token());
        for &row in &rows[..2 * radius] {
            let mut tap = first;
            for &[left, right] in &columns.as_chunks().0[..radius] {
                let texels = level.run::<2>(tap);
                sum = sum.plus(texels[0], left * row).plus(texels[1], right * row);
                tap.x += 2.0;
            }
            first.y += 1.0;
        }
        sum
    }
}

/// Which mip levels an [`Interpolator`] reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LevelUse {
    /// The two on either side of the footprint's size.
    Blend,
    /// The nearer of those.
    Nearest,
    /// Level 0, whatever the footprint.
    None,
}

impl LevelUse {
    pub const PARAMETER: Parameter = Parameter::choice(
        "mipmap",
        "Whether to blend two mip levels, read the nearest, or read the original alone",
        &["blend", "nearest", "none"],
    );

    pub fn new(arguments: &Arguments) -> Self {
        match arguments.text("mipmap") {
            "nearest" => Self::Nearest,
            "none" => Self::None,
            _ => Self::Blend,
        }
    }

    pub fn needs(self) -> Needs {
        Needs { footprint: self != Self::None, random: false }
    }

    /// The levels that will be read, packed by [`Atlas::of`].
    pub fn atlas(self, mips: &MipSettings, texture: &Texture, radius: u16) -> Result<Atlas> {
        match self {
            Self::None => Atlas::of(texture, Vec::new(), radius),
            _ => mips.atlas(texture, radius),
        }
    }

    /// Interpolates in the levels for the footprint's size plus `bias`.
    #[inline(always)]
    pub fn shade<S: Simd, const TAPS: usize>(
        self,
        interpolator: &impl Interpolator<TAPS>,
        atlas: &Atlas,
        lanes: Lanes<S>,
        bias: f32,
    ) -> Colour<S> {
        let lod = atlas.clamp_lod::<S>(lanes.footprint.lod() + bias);
        let lod = if self == Self::Nearest { (lod + 0.5).floor() } else { lod };
        let mut sum = Colour::zero(lanes.simd);
        for (number, weight) in crate::levels_around::<S>(lod) {
            sum = sum.plus(interpolator.interpolate(atlas.level(number), lanes.uv), weight);
        }
        sum
    }
}
