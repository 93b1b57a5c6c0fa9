//! A figure at one point, and the arithmetic that figures share.

pub(super) struct Spot {
    pub shade: f32,
    /// The shade is the same for this far along both axes, in units of one repeat of the figure.
    pub clearance: f32,
}

/// The whole and fractional parts of a number that is not negative. A cast is several times cheaper
/// than `floor` on baseline x86-64.
#[inline(always)]
pub(super) fn split(value: f32) -> (i32, f32) {
    let whole = value as i32;
    (whole, value - whole as f32)
}

#[inline(always)]
pub(super) fn length(x: f32, y: f32) -> f32 {
    (x * x + y * y).sqrt()
}

#[inline(always)]
pub(super) fn scramble(column: i32, row: i32) -> u32 {
    let mixed = (column as u32).wrapping_mul(0x9e37_79b1) ^ (row as u32).wrapping_mul(0x85eb_ca6b);
    (mixed ^ mixed >> 15).wrapping_mul(0x2c1b_3c6d) >> 24
}
