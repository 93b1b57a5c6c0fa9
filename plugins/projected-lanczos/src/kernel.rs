//! The kernel along one of the screen's axes.
//!
//! It has the three lobes of Lanczos-3, with the last cut to half its width, which saves 30% of the
//! texels. It is a polynomial in 1 - (x / radius)², so it needs no sine and no table.
//!
//! The coefficients are a least-squares fit of its transform to the ideal low-pass filter, held to 1
//! at frequency 0. The squared error at f cycles per pixel is weighed by 1 / (f + 0.03), as in a
//! natural image, and by 0.01 + exp(-(2π 1.03 a)²), where a is the frequency that f aliases to. That
//! stands for how well the eye sees it, and so the fit works hardest against coarse moire.

use aalab_texturing::prelude::*;

/// In pixels.
pub const RADIUS: f32 = 2.5;
/// From the first power up.
const SHARP: [f32; 5] = [1.11246, -7.3716, 21.2538, -31.52046, 17.54745];
/// What a texel's tent adds, for each square pixel of the texel's size. It is from the same fit to
/// the ideal filter times the transform of the tent of a texel 0.7 pixels wide.
const TENT: [f32; 5] = [-0.78201, 4.95943, -14.53224, 21.37478, -11.2775];

pub struct Kernel<S: Simd>([S::f32s; 5]);

impl<S: Simd> Kernel<S> {
    /// The kernel over a texture that is bilinear between its texels, given the square of the size of
    /// one in pixels.
    #[inline(always)]
    pub fn new(texel_squared: S::f32s) -> Self {
        let mut terms = [texel_squared; 5];
        for (power, term) in terms.iter_mut().enumerate() {
            *term = term.mul_add(TENT[power], SHARP[power]);
        }
        Self(terms)
    }

    /// The weight at a distance in radii. It is exactly zero from 1 on.
    #[inline(always)]
    pub fn weight(&self, x: S::f32s) -> S::f32s {
        let (t, [first, second, third, fourth, fifth]) = (x.mul_add(-x, 1.0).max(0.0), self.0);
        fifth.mul_add(t, fourth).mul_add(t, third).mul_add(t, second).mul_add(t, first) * t
    }
}
