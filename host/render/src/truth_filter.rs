//! How the truth reads a texture: with no footprint, and so with no prefiltering.

use aalab_scene::{ColourSpace, Pattern, Rows, Texture, Wrap};

use crate::lanes::{BELOW_ONE, dispatch};
use crate::methods::*;

/// Reads a baked texture from its continuous pattern, and an image file bilinearly.
pub fn truth_filter(texture: &Texture, space: ColourSpace) -> Box<dyn PreparedTexture + '_> {
    match texture.pattern() {
        Some(pattern) => Box::new(Continuous(pattern, space, texture.wrap())),
        None => Box::new(Interpolated(texture.rows(space), texture.wrap())),
    }
}

/// The coordinate from 0 to 1 that shows the same.
#[inline(always)]
fn folded(coordinate: f32, wrap: Wrap) -> f32 {
    match wrap {
        Wrap::Repeat => coordinate - coordinate.floor(),
        Wrap::Clamp => coordinate.clamp(0.0, BELOW_ONE),
        Wrap::Mirror => {
            (coordinate - 2.0 * (coordinate / 2.0).round_ties_even()).abs().min(BELOW_ONE)
        }
    }
}

#[inline(always)]
fn fill(
    lookups: &Lookups,
    [red, green, blue]: [&mut [f32]; 3],
    colour: impl Fn(f32, f32) -> [f32; 3],
) {
    for (row, (&u, &v)) in lookups.u.iter().zip(lookups.v).enumerate() {
        [red[row], green[row], blue[row]] = colour(u, v);
    }
}

struct Continuous<'a>(&'a Pattern, ColourSpace, [Wrap; 2]);

impl PreparedTexture for Continuous<'_> {
    fn lookup(&self, lookups: &Lookups, rgb: [&mut [f32]; 3]) -> Result<(), Fault> {
        let Self(pattern, space, [across, down]) = *self;
        // A pattern repeats by itself.
        let fold = |at, wrap| if wrap == Wrap::Repeat { at } else { folded(at, wrap) };
        fill(lookups, rgb, |u, v| pattern.evaluate(fold(u, across), fold(v, down), space));
        Ok(())
    }
}

struct Interpolated<'a>(Rows<'a>, [Wrap; 2]);

impl PreparedTexture for Interpolated<'_> {
    fn lookup(&self, lookups: &Lookups, rgb: [&mut [f32]; 3]) -> Result<(), Fault> {
        dispatch!(_ => interpolate(&self.0, self.1, lookups, rgb));
        Ok(())
    }
}

#[inline(always)]
fn interpolate(image: &Rows, wrap: [Wrap; 2], lookups: &Lookups, rgb: [&mut [f32]; 3]) {
    /// The texels on each side of a coordinate, and the share of the second.
    #[inline(always)]
    fn neighbours(coordinate: f32, size: u32, wrap: Wrap) -> (usize, usize, f32) {
        let position = folded(coordinate, wrap) * size as f32 + 0.5;
        let after = position as u32;
        let [below, above] = if wrap == Wrap::Repeat { [size - 1, 0] } else { [0, size - 1] };
        let before = if after == 0 { below } else { after - 1 };
        (
            before as usize,
            if after == size { above } else { after } as usize,
            position - after as f32,
        )
    }
    fill(
        lookups,
        rgb,
        #[inline(always)]
        |u, v| {
            let (left, right, across) = neighbours(u, image.width, wrap[0]);
            let (top, bottom, down) = neighbours(v, image.height, wrap[1]);
            let texel = |x, y| glam::Vec4::from(image.texel(x, y));
            let line = |y| texel(left, y).lerp(texel(right, y), across);
            line(top).lerp(line(bottom), down).truncate().to_array()
        },
    );
}
