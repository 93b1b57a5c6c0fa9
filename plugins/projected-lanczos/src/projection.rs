//! The linear map from steps on the texture to steps on the screen.

use aalab_texturing::prelude::*;

/// A slope or length that counts as none, and can still be divided by.
const TINY: f32 = 1e-6;
/// The support is taken a little too large, so that rounding leaves out no texel that has weight.
const BOUND: f32 = 1.002;

/// The gradients of the screen's x and y over the texture.
#[derive(Clone, Copy)]
pub struct Projection<S: Simd> {
    pub x: Pair<S>,
    pub y: Pair<S>,
}

impl<S: Simd> Projection<S> {
    /// The inverse of a footprint with this ellipse, in pixels per texel. The footprint is first
    /// widened to the limit on anisotropy, and to one texel: a kernel any narrower would fall between
    /// the texels.
    #[inline(always)]
    pub fn new(footprint: Footprint<S>, ellipse: Ellipse<S>, max_anisotropy: f32) -> Self {
        let Ellipse { major, minor, direction } = ellipse.limited(max_anisotropy);
        let Footprint { across, down } = footprint;
        // The major axis points this way on the screen. A footprint of no size has no such direction.
        let has_size = major.simd_gt(TINY);
        let on_screen = Pair { x: direction.dot(across), y: direction.dot(down) };
        let on_screen: Pair<S> = Pair::select(has_size, on_screen.times(major.recip()), direction);
        let along = direction.times(major.max(1.0).recip());
        // A mirrored footprint has its minor axis on the other side.
        let sideways = Pair::<S> { x: -direction.y, y: direction.x }
            .times(minor.max(1.0).recip().copysign(across.cross(down)));
        Self {
            x: along.times(on_screen.x).plus(sideways, -on_screen.y),
            y: along.times(on_screen.y).plus(sideways, on_screen.x),
        }
    }

    /// The highest frequency along either of the texture's axes that the screen can show, as a share of
    /// the highest that the texels can hold.
    #[inline(always)]
    pub fn bandwidth(&self) -> S::f32s {
        let Self { x, y } = *self;
        (x.x.abs() + y.x.abs()).max(x.y.abs() + y.y.abs())
    }

    /// The same map for texels of this size, with the screen scaled by `zoom`.
    #[inline(always)]
    pub fn scaled(self, texel: Pair<S>, zoom: f32) -> Self {
        let texel = Pair { x: texel.x * zoom, y: texel.y * zoom };
        Self { x: never_level(self.x * texel), y: never_level(self.y * texel) }
    }

    #[inline(always)]
    pub fn apply(&self, step: Pair<S>) -> Pair<S> {
        Pair { x: self.x.dot(step), y: self.y.dot(step) }
    }

    /// The parallelogram that lands within 1 of the origin along both of the screen's axes.
    #[inline(always)]
    pub fn support(&self) -> Support<S> {
        let Self { x, y } = *self;
        let per_column = Pair::<S> { x: x.x.recip(), y: y.x.recip() };
        Support {
            half_height: (x.x.abs() + y.x.abs()) * BOUND / x.cross(y).abs(),
            slants: Pair { x: -x.y, y: -y.y } * per_column,
            half_widths: Pair { x: per_column.x.abs() * BOUND, y: per_column.y.abs() * BOUND },
        }
    }
}

/// Tilts a gradient that is constant along a row, so that each row meets both ends of its band.
#[inline(always)]
fn never_level<S: Simd>(gradient: Pair<S>) -> Pair<S> {
    Pair { x: gradient.x.abs().max(TINY).copysign(gradient.x), y: gradient.y }
}

/// The crossing of two bands on the texture, one for each of the screen's axes.
pub struct Support<S: Simd> {
    pub half_height: S::f32s,
    /// How far each band's middle moves to the right from one row to the next.
    slants: Pair<S>,
    half_widths: Pair<S>,
}

impl<S: Simd> Support<S> {
    /// The left and right end of the row at this height. They are swapped if it misses.
    #[inline(always)]
    pub fn chord(&self, y: S::f32s) -> (S::f32s, S::f32s) {
        let (middles, half) = (self.slants.times(y), self.half_widths);
        ((middles.x - half.x).max(middles.y - half.y), (middles.x + half.x).min(middles.y + half.y))
    }
}
