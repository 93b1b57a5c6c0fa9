//! Post-processes work on a finished frame.

use crate::{Arguments, Description, Result};

/// Where in the pipeline a post-process runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// On the renderer's own values, before clamping and encoding.
    Radiance,
    /// On the values that a screen shows, from 0 to 1.
    Display,
}

/// The effects that the renderer leaves to a post-process, which is scored against the real ones.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct StandsIn {
    /// The frame is seen through a pinhole.
    pub depth_of_field: bool,
    /// The frame is one instant, the middle of the shutter.
    pub motion_blur: bool,
}

impl StandsIn {
    /// The renderer leaves nothing out.
    pub const NONE: Self = Self { depth_of_field: false, motion_blur: false };
}

/// The real camera's thin lens.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Lens {
    /// The distance from the lens to the film, in pixels.
    pub focal_pixels: f32,
    /// In the units of depth; 0 for a pinhole.
    pub radius: f32,
    /// The view depth that is in focus. A pinhole has none.
    pub focus_distance: f32,
}

impl Lens {
    /// The radius in pixels of the disc that a point spreads over, negative in front of the focus.
    /// A view depth of 0 is a miss, at infinity.
    #[inline]
    pub fn circle_of_confusion(&self, view_depth: f32) -> f32 {
        if self.radius == 0.0 {
            return 0.0;
        }
        let nearness = if view_depth > 0.0 { view_depth.recip() } else { 0.0 };
        self.focal_pixels * self.radius * (self.focus_distance.recip() - nearness)
    }
}

/// A finished frame, as the planes that were asked for.
#[derive(Clone, Debug)]
pub struct Frame<'a> {
    /// In pixels.
    pub width: u32,
    /// In pixels.
    pub height: u32,
    /// Camera rays per pixel.
    pub spp: f32,
    /// In the order of [`PostProcess::PLANES`]; each holds one row-major slice per channel.
    pub planes: Vec<Vec<&'a [f32]>>,
    /// Whether the colours are light, and not values for a screen. Blend them as they are in either
    /// case, and use this only to judge contrast.
    pub is_linear: bool,
    /// Zeros unless a motion plane was asked for.
    pub lens: Lens,
}

/// A denoiser or an image-space antialiaser.
pub trait PostProcess: Sized + Send + Sync + 'static {
    /// The plugin's id and parameters.
    const DESCRIPTION: Description;
    /// See [`Stage`].
    const STAGE: Stage;
    /// Any of `colour`, `variance`, `albedo` and `normal` (three channels) and `depth` (one),
    /// and of the motion planes `view-depth` and `previous-depth` (one) and `motion` and
    /// `shutter-motion` (two), separated by commas. `aalab.h` defines them.
    const PLANES: &'static str;
    /// See [`StandsIn`].
    const STANDS_IN: StandsIn = StandsIn::NONE;
    /// Reads the arguments.
    fn new(arguments: &Arguments) -> Result<Self>;
    /// Writes the new red, green and blue planes.
    fn apply(&self, frame: &Frame, rgb: [&mut [f32]; 3]) -> Result<()>;
}
