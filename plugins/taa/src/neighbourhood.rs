//! Holds a pixel's history to the colours of the nine samples around it.

use aalab_imaging::{Colour, Grid, larger, smaller};

/// Keeps a channel that is flat, but for rounding, from pulling the others in.
const SLACK: f32 = 1e-4;

#[derive(Clone, Copy, PartialEq)]
pub enum Clamp {
    /// Clips to so many standard deviations about the mean, within the box: Salvi, An Excursion in
    /// Temporal Supersampling, 2016.
    Variance(f32),
    /// Moves the colour towards the centre of the samples' box, until it is inside.
    Clip,
    /// Clamps each channel to that box, which can make a hue that is in neither.
    Box,
    None,
}

impl Clamp {
    #[inline(always)]
    pub fn apply(self, old: Colour, current: &Grid<Colour>, place: usize) -> Colour {
        if self == Self::None {
            return old;
        }
        let own = current[place];
        let (mut low, mut high) = (own, own);
        // Moments are taken about the pixel's own colour, so that bright ones don't cancel.
        let (mut sum, mut squares) = (Colour::default(), Colour::default());
        for row in [place - current.stride, place, place + current.stride] {
            for &colour in &current.values[row - 1..row + 2] {
                (low, high) = (low.zip(colour, smaller), high.zip(colour, larger));
                let step = colour - own;
                (sum, squares) = (sum + step, squares + step.zip(step, |a, b| a * b));
            }
        }
        match self {
            Self::Variance(deviations) => {
                let mean = sum * (1.0 / 9.0);
                let spread = |squares, mean: f32| larger(squares / 9.0 - mean * mean, 0.0).sqrt();
                let reach = squares.zip(mean, spread) * deviations;
                let low = low.zip(own + mean - reach, larger);
                clip(old, low, high.zip(own + mean + reach, smaller))
            }
            Self::Clip => clip(old, low, high),
            _ => old.zip(low, larger).zip(high, smaller),
        }
    }
}

#[inline(always)]
fn clip(colour: Colour, low: Colour, high: Colour) -> Colour {
    let (centre, reach) = ((low + high) * 0.5, (high - low) * 0.5);
    let beyond = (colour - centre).zip(reach, |offset, reach| offset.abs() / (reach.abs() + SLACK));
    centre.towards(colour, 1.0 / beyond.0.into_iter().fold(1.0, larger))
}
