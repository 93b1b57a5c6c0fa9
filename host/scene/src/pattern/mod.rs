//! Textures that are continuous functions.
//!
//! Filters see the baked texels, and ground truth evaluates the function itself. A truth made from
//! texels would favour whichever filter interpolates them as it does.

mod bake;
mod figure;
mod leaves;
mod lettering;
mod spot;

pub(crate) use figure::{FIGURES, Figure};
use glam::Vec3;

use crate::ColourSpace;
use crate::digest::Digest;
use crate::texels::linear_from_srgb;

pub(crate) const MOST_COLOURS: usize = 8;

/// A figure, shaded along a ramp of colours.
#[derive(Clone, Debug, PartialEq)]
pub struct Pattern {
    figure: Figure,
    /// The ramp in each colour space.
    ramps: [Vec<Vec3>; 2],
    size: u32,
    count: f32,
    width: f32,
}

impl Pattern {
    pub(crate) fn new(
        figure: Figure,
        colours: Vec<Vec3>,
        size: u32,
        count: u32,
        width: Option<f32>,
    ) -> Self {
        let linear = colours.iter().map(|colour| colour.map(linear_from_srgb)).collect();
        let width = width.unwrap_or(figure.default_width());
        Self { figure, ramps: [colours, linear], size, count: count as f32, width }
    }

    /// The same pattern with its own numbers in every colour space.
    pub(crate) fn as_data(&self) -> Self {
        let ramp = &self.ramps[ColourSpace::Stored as usize];
        Self { ramps: [ramp.clone(), ramp.clone()], ..*self }
    }

    /// The side of the baked texture, in texels.
    pub fn size(&self) -> u32 {
        self.size
    }

    /// The colour at any finite point. The period is 1, and v runs downwards.
    #[inline]
    pub fn evaluate(&self, u: f32, v: f32, space: ColourSpace) -> [f32; 3] {
        let shade = self.figure.at(wrapped(u), wrapped(v), self.count, self.width).shade;
        along(&self.ramps[space as usize], shade).into()
    }

    pub(crate) fn content_hash(&self) -> [u8; 32] {
        let mut digest = Digest::new("pattern");
        digest.words(&[self.figure as u32, self.size]);
        digest.floats(&[self.count, self.width]);
        digest.colours(&self.ramps[ColourSpace::Stored as usize]);
        digest.finish()
    }
}

/// The fractional part, in 0..1.
#[inline(always)]
fn wrapped(value: f32) -> f32 {
    const BELOW_ONE: f32 = 1.0 - f32::EPSILON / 2.0;
    // Past 2^23 every f32 is whole.
    let value = if value.abs() < 8_388_608.0 { value } else { 0.0 };
    let fraction = value - (value as i32) as f32;
    (fraction + f32::from(fraction < 0.0)).min(BELOW_ONE)
}

#[inline(always)]
fn along(ramp: &[Vec3], shade: f32) -> Vec3 {
    let position = shade * (ramp.len() - 1) as f32;
    let index = (position as u32 as usize).min(ramp.len() - 2);
    ramp[index].lerp(ramp[index + 1], position - index as f32)
}
