//! Marks output buffers before a call, and checks them after it.

use std::fmt;

use aalab_simd::dispatch;

/// A NaN whose payload no arithmetic produces, so that it tells "never written" from "NaN".
pub(super) const UNWRITTEN: f32 = f32::from_bits(0x7fca_a1ab);

/// The values allowed in an output: from `low`, up to but without `high`.
#[derive(Clone, Copy)]
pub(super) struct Bounds {
    pub low: f32,
    pub high: f32,
}

/// The first value of an output that breaks the contract. It displays as "wrote NaN to x[3]".
pub(super) struct Offence {
    pub index: usize,
    array: &'static str,
    value: f32,
    bounds: Bounds,
}

impl Bounds {
    pub const UNIT: Self = Self { low: 0.0, high: 1.0 };
    pub const FINITE: Self = Self { low: f32::MIN, high: f32::INFINITY };

    pub fn check(self, array: &'static str, values: &[f32]) -> Result<(), Offence> {
        let inside = |value: f32| (value >= self.low) & (value < self.high);
        // No early exit, so that the common case vectorises.
        let outside = dispatch!(_ => {
            values.iter().fold(0, |outside, &value| outside | u32::from(!inside(value)))
        });
        if outside == 0 {
            return Ok(());
        }
        let index = values.iter().position(|&value| !inside(value)).unwrap_or_default();
        Err(Offence { index, array, value: values[index], bounds: self })
    }
}

impl fmt::Display for Offence {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Self { index, array, value, bounds: Bounds { low, high } } = self;
        if value.to_bits() == UNWRITTEN.to_bits() {
            write!(formatter, "left {array}[{index}] unwritten")
        } else if value.is_finite() {
            write!(formatter, "wrote {value} to {array}[{index}], outside [{low}, {high})")
        } else {
            write!(formatter, "wrote {value} to {array}[{index}]")
        }
    }
}
