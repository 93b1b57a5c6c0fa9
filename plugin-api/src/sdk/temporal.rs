//! Temporal methods gather samples over the frames of a sequence.

use crate::{Arguments, Description, Frame, Result, Stage};

/// A jittered frame, and what the method kept of those before it.
#[derive(Clone, Debug)]
pub struct TemporalFrame<'a> {
    /// Its place in the sequence.
    pub number: u32,
    /// What [`TemporalMethod::jitter`] gave for it.
    pub jitter: [f32; 2],
    /// The frames since the start or the last cut, at both of which it is 0.
    pub age: u32,
    /// The planes that were asked for.
    pub current: Frame<'a>,
    /// One row-major slice for each channel; `None` if `age` is 0.
    pub history: Option<Vec<&'a [f32]>>,
}

/// A pure function from a frame and a history to a picture and the next history.
pub trait TemporalMethod: Sized + Send + Sync + 'static {
    /// The plugin's id and parameters.
    const DESCRIPTION: Description;
    /// See [`Stage`].
    const STAGE: Stage;
    /// As [`PostProcess::PLANES`](crate::PostProcess::PLANES).
    const PLANES: &'static str;
    /// Reads the arguments.
    fn new(arguments: &Arguments) -> Result<Self>;
    /// The floats that the host keeps for each pixel, from 0 to 64.
    fn history_channels(&self) -> u32;
    /// Texture footprints are scaled by 2 to this power, from -8 to 8.
    fn mip_bias(&self) -> f32 {
        0.0
    }
    /// How far each pixel's centre is moved in a frame, right and down, from -0.5 to 0.5.
    fn jitter(&self, frame: u32) -> [f32; 2];
    /// Writes the red, green and blue planes without jitter, and every channel of the next history.
    fn resolve(
        &self,
        frame: &TemporalFrame,
        rgb: [&mut [f32]; 3],
        next_history: &mut [&mut [f32]],
    ) -> Result<()>;
}
