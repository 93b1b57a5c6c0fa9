//! Elementary functions, as truncated series on a reduced argument. Each is good to about 1e-6.

use std::f32::consts::{FRAC_1_SQRT_2, FRAC_PI_2, FRAC_PI_4, LN_2, LOG2_E, PI, SQRT_2, TAU};

use super::{Mask, Real, Simd};

impl<S: Simd> Real<S> {
    /// Horner's rule, with the constant term first.
    #[inline(always)]
    fn polynomial<const N: usize>(self, coefficients: [f32; N]) -> Self {
        let mut sum = Self::splat(self.simd(), coefficients[N - 1]);
        for power in (0..N - 1).rev() {
            sum = sum.mul_add(self, coefficients[power]);
        }
        sum
    }

    /// The natural logarithm of a positive normal number.
    #[inline(always)]
    pub fn ln(self) -> Self {
        let exponent = (self * SQRT_2).bits().shifted_right(23).to_real() - 127.0;
        let fraction = ((self * SQRT_2).bits() & 0x007f_ffff | 0x3f80_0000).as_bits();
        let mantissa = fraction * FRAC_1_SQRT_2;
        // ln m = 2 artanh((m - 1) / (m + 1))
        let s = (mantissa - 1.0) / (mantissa + 1.0);
        let series = s.square().polynomial([2.0, 2.0 / 3.0, 2.0 / 5.0, 2.0 / 7.0]);
        exponent.mul_add(LN_2, s * series)
    }

    /// The exponential. It is zero below e^-60, which keeps slow subnormal numbers away.
    #[inline(always)]
    pub fn exp(self) -> Self {
        let x = self.clamp(-61.0, 80.0);
        let exponent = (x * LOG2_E).round_ties_even();
        let rest = exponent.mul_add(-LN_2, x);
        let series =
            rest.polynomial([1.0, 1.0, 0.5, 1.0 / 6.0, 1.0 / 24.0, 1.0 / 120.0, 1.0 / 720.0]);
        // Adding 2^23 leaves the biased exponent in the low bits.
        let scale = (exponent + (8_388_608.0 + 127.0)).bits().shifted_left(23).as_bits();
        (series * scale).only(x.gt(-60.0))
    }

    /// A power of a number that is not negative, with 0^0 = 1.
    #[inline(always)]
    pub fn pow(self, exponent: Self) -> Self {
        let power = (exponent * self.max(1e-30).ln()).exp();
        power.only(self.gt(0.0) | exponent.eq(0.0))
    }

    /// The angle of the point (x, self), from -pi to pi.
    #[inline(always)]
    pub fn atan2(self, x: Self) -> Self {
        let (low, high) = (self.abs().min(x.abs()), self.abs().max(x.abs()).max(1e-30));
        // atan t = pi/4 + atan((t - 1) / (t + 1)) brings the argument under tan(pi/8).
        let far = low.gt(high * (SQRT_2 - 1.0));
        let t = far.select(low - high, low) / far.select(low + high, high);
        let terms = [1.0, -1.0 / 3.0, 0.2, -1.0 / 7.0, 1.0 / 9.0, -1.0 / 11.0, 1.0 / 13.0];
        let mut angle = t * t.square().polynomial(terms);
        angle = far.select(angle + FRAC_PI_4, angle);
        angle = self.abs().gt(x.abs()).select(FRAC_PI_2 - angle, angle);
        x.lt(0.0).select(PI - angle, angle).copysign(self)
    }

    /// The sine and cosine of an angle given in whole turns.
    #[inline(always)]
    pub fn sin_cos_turns(self) -> (Self, Self) {
        let turns = self - self.round_ties_even();
        let back = turns.abs().gt(0.25);
        let x = back.select((0.5 - turns.abs()).copysign(turns), turns) * TAU;
        let odd =
            [1.0, -1.0 / 6.0, 1.0 / 120.0, -1.0 / 5040.0, 1.0 / 362_880.0, -1.0 / 39_916_800.0];
        let even = [1.0, -0.5, 1.0 / 24.0, -1.0 / 720.0, 1.0 / 40_320.0, -1.0 / 3_628_800.0];
        let cosine = x.square().polynomial(even);
        (x * x.square().polynomial(odd), back.select(-cosine, cosine))
    }

    /// The concentric map from the unit square to the unit disc (Shirley and Chiu 1997).
    #[inline(always)]
    pub fn square_to_disc([x, y]: [Self; 2]) -> [Self; 2] {
        let (a, b) = (x.mul_add(2.0, -1.0), y.mul_add(2.0, -1.0));
        let wide = a.abs().gt(b.abs());
        let radius = wide.select(a, b);
        let turns = wide.select(b, a) * radius.safe_recip() * 0.125;
        let (sine, cosine) = wide.select(turns, 0.25 - turns).sin_cos_turns();
        [radius * cosine, radius * sine]
    }
}

pub const BELOW_ONE: f32 = 1.0 - f32::EPSILON / 2.0;

/// Makes a choice with a uniform number, and stretches what is left of it back over [0, 1).
#[inline(always)]
pub fn split<S: Simd>(x: Real<S>, chance: Real<S>) -> (Mask<S>, Real<S>) {
    let chosen = x.lt(chance);
    let rest = chosen.select(x, x - chance) / chosen.select(chance, 1.0 - chance);
    (chosen, rest.clamp(0.0, BELOW_ONE))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lanes::dispatch;

    fn check<S: Simd>(simd: S) {
        let at = |value: f64| Real::splat(simd, value as f32);
        let near = |got: Real<S>, want: f64, what: &str| {
            let error = (f64::from(got.lane(0)) - want).abs();
            assert!(error <= 3e-6 * want.abs().max(1.0), "{what}: {} is not {want}", got.lane(0));
        };
        for step in 0..=2000 {
            let x = f64::from(step) / 2000.0;
            let (sine, cosine) = (x * std::f64::consts::TAU).sin_cos();
            near(at(x).sin_cos_turns().0, sine, "sin");
            near(at(x).sin_cos_turns().1, cosine, "cos");
            near(at(sine).atan2(at(cosine)), sine.atan2(cosine), "atan2");
            near(at(40.0 * x + 1e-6).ln(), (40.0 * x + 1e-6).ln(), "ln");
            near(at(20.0 * x - 15.0).exp(), (20.0 * x - 15.0).exp(), "exp");
            near(at(x).pow(at(7.5)), x.powf(7.5), "pow");
        }
        near(at(0.0).pow(at(0.0)), 1.0, "0^0");
    }

    #[test]
    fn series_match_the_standard_library() {
        dispatch!(simd => check(simd));
    }
}
