//! Colours as one vector each, and how bright they look.

use std::array::from_fn;
use std::ops::{Add, Mul, Sub};

use aalab_plugin_api::Frame;

use crate::Grid;

/// One instruction, where `f32::max` takes several in order to treat NaN.
#[inline(always)]
pub fn larger(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

/// See [`larger`].
#[inline(always)]
pub fn smaller(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

/// Clamps to the range from 0 to 1.
#[inline(always)]
pub fn saturate(value: f32) -> f32 {
    smaller(larger(value, 0.0), 1.0)
}

/// A frame's width and height.
pub fn frame_size(frame: &Frame) -> [usize; 2] {
    [frame.width as usize, frame.height as usize]
}

/// One channel of the first plane, in which equal steps look about equal. A square root stands for
/// the sRGB curve, and is within 0.06 of it.
#[inline(always)]
pub fn perceived(frame: &Frame, channel: usize, pixel: usize) -> f32 {
    let value = saturate(frame.planes[0][channel][pixel]);
    if frame.is_linear { value.sqrt() } else { value }
}

/// The luma of the first plane, with the weights of Rec. 709.
pub fn luma(frame: &Frame, border: usize) -> Grid<f32> {
    let mut sums = vec![0.0; frame.planes[0][0].len()];
    for (channel, weight) in [0.2126, 0.7152, 0.0722].into_iter().enumerate() {
        for (pixel, sum) in sums.iter_mut().enumerate() {
            *sum += weight * perceived(frame, channel, pixel);
        }
    }
    Grid::new(frame_size(frame), border, |pixel| sums[pixel])
}

/// Three channels and a spare lane.
#[derive(Clone, Copy, Default)]
#[repr(align(16))]
pub struct Colour(pub [f32; 4]);

impl Colour {
    /// One pixel of the first three channels of a plane.
    #[inline(always)]
    pub fn read(plane: &[&[f32]], pixel: usize) -> Self {
        Self([plane[0][pixel], plane[1][pixel], plane[2][pixel], 0.0])
    }

    /// Sets one pixel of the first three channels of a plane.
    #[inline(always)]
    pub fn write(self, plane: &mut [&mut [f32]], pixel: usize) {
        (0..3).for_each(|channel| plane[channel][pixel] = self.0[channel]);
    }

    /// Works on each lane with its like.
    #[inline(always)]
    pub fn zip(self, other: Self, operation: impl Fn(f32, f32) -> f32) -> Self {
        Self(from_fn(|lane| operation(self.0[lane], other.0[lane])))
    }

    /// Goes a share of the way to another colour.
    #[inline(always)]
    pub fn towards(self, other: Self, share: f32) -> Self {
        self + (other - self) * share
    }
}

impl Add for Colour {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        self.zip(other, f32::add)
    }
}

impl Sub for Colour {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        self.zip(other, f32::sub)
    }
}

impl Mul<f32> for Colour {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: f32) -> Self {
        self.zip(Self([factor; 4]), f32::mul)
    }
}
