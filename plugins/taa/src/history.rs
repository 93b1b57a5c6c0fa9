//! What is kept of earlier frames, and how it is read between pixels.

use aalab_imaging::{Colour, Grid, larger};

/// Red, green and blue, the frames in that mean, and the depth and motion of the surface followed.
pub const CHANNELS: u32 = 7;
const FRAMES: usize = 3;
const DEPTH: usize = 4;
const MOTION: usize = 5;

/// A surface hides another if it has less than this share of its depth,
const HIDING_DEPTH: f32 = 0.9;
/// and they part by more than this many pixels a frame. Without that, jitter alone would pass for
/// disocclusion at every thin object.
const PARTING_SPEED: f32 = 1.0;

#[derive(Clone, Copy)]
pub enum Resampling {
    /// Keys's cubic, by the slope with which it passes through zero.
    Cubic(f32),
    Bilinear,
}

#[derive(Clone, Copy)]
pub struct Surface {
    pub depth: f32,
    pub motion: [f32; 2],
}

/// Positions are in pixels, with whole numbers at their centres.
pub struct History<'a> {
    size: [usize; 2],
    channels: &'a [&'a [f32]],
    colours: Grid<Colour>,
}

#[inline(always)]
pub fn write(next: &mut [&mut [f32]], pixel: usize, mean: Colour, frames: f32, surface: Surface) {
    mean.write(next, pixel);
    next[FRAMES][pixel] = frames;
    next[DEPTH][pixel] = surface.depth;
    [next[MOTION][pixel], next[MOTION + 1][pixel]] = surface.motion;
}

impl<'a> History<'a> {
    pub fn new(size: [usize; 2], channels: &'a [&'a [f32]]) -> Self {
        Self { size, channels, colours: Grid::new(size, 3, |pixel| Colour::read(channels, pixel)) }
    }

    /// Whether a position was in the picture. The other methods take only those that were.
    #[inline(always)]
    pub fn holds(&self, position: [f32; 2]) -> bool {
        (0..2).all(|axis| (0.0..self.size[axis] as f32).contains(&(position[axis] + 0.5)))
    }

    #[inline(always)]
    fn nearest_pixel(&self, [x, y]: [f32; 2]) -> usize {
        (y + 0.5) as u32 as usize * self.size[0] + (x + 0.5) as u32 as usize
    }

    /// Whether another surface lay in front of this one.
    #[inline(always)]
    pub fn hid(&self, position: [f32; 2], surface: Surface) -> bool {
        let pixel = self.nearest_pixel(position);
        let [x, y] = [0, 1].map(|axis| self.channels[MOTION + axis][pixel] - surface.motion[axis]);
        self.channels[DEPTH][pixel] < HIDING_DEPTH * surface.depth
            && x * x + y * y > PARTING_SPEED * PARTING_SPEED
    }

    /// The 4x4 pixels around a position, and how far it is past the second column and row.
    #[inline(always)]
    fn taps(&self, position: [f32; 2]) -> ([&[Colour]; 4], [f32; 2]) {
        // The pixel after the position. Truncation is quicker than `floor`.
        let after = position.map(|along| (along + 1.0) as u32);
        let stride = self.colours.stride;
        let corner = self.colours.place(after[0] as usize, after[1] as usize) - 2 * stride - 2;
        let row = |row: usize| &self.colours.values[corner + row * stride..][..4];
        let rows = [row(0), row(1), row(2), row(3)];
        (rows, [0, 1].map(|axis| position[axis] + 1.0 - after[axis] as f32))
    }

    /// The colour at a position, and the frames that went into it.
    #[inline(always)]
    pub fn read(&self, position: [f32; 2], resampling: Resampling) -> (Colour, f32) {
        let (rows, [x, y]) = self.taps(position);
        let (across, down) = (resampling.weights(x), resampling.weights(y));
        let mut colour = Colour::default();
        for (taps, weight) in rows.into_iter().zip(down) {
            let outer = taps[0] * across[0] + taps[3] * across[3];
            colour = colour + (outer + taps[1] * across[1] + taps[2] * across[2]) * weight;
        }
        (colour, self.channels[FRAMES][self.nearest_pixel(position)])
    }

    /// The largest value of each channel among the pixels that are read.
    pub fn brightest(&self, position: [f32; 2]) -> Colour {
        let rows = self.taps(position).0;
        rows.into_iter().flatten().fold(rows[0][0], |most, &tap| most.zip(tap, larger))
    }
}

impl Resampling {
    /// Of four pixels in a row, for a position `t` of the way from the second to the third.
    #[inline(always)]
    fn weights(self, t: f32) -> [f32; 4] {
        let rest = 1.0 - t;
        match self {
            Self::Bilinear => [0.0, rest, t, 0.0],
            Self::Cubic(slope) => {
                let inner = |t: f32| 1.0 + t * t * ((2.0 - slope) * t + slope - 3.0);
                [-slope * t * rest * rest, inner(t), inner(rest), -slope * t * t * rest]
            }
        }
    }
}
