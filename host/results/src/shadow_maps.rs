//! What shadow maps cost a scene in error, and what they save it in time.

use serde::{Deserialize, Serialize};

/// One scene and count, rendered from the same samples with each way of finding the lamps' shadows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ShadowComparison {
    pub scene: String,
    pub spp: u32,
    pub bias: f32,
    pub jitter: f32,
    /// The reference of the others.
    pub rays: ShadowRender,
    /// With lamps that cast no shadows.
    pub none: ShadowRender,
    /// By rising resolution. The last is the run's own.
    pub maps: Vec<ShadowRender>,
}

/// Errors are RMS differences of display values from the picture with shadow rays.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ShadowRender {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub resolution: Option<u32>,
    pub error: f64,
    /// The squares of these two add up to that of the error.
    pub too_dark: f64,
    pub too_light: f64,
    /// CPU seconds, with the tracing of the maps.
    pub render_s: f64,
    pub image: String,
    pub error_tiles: String,
}

impl ShadowComparison {
    pub fn renders(&self) -> impl Iterator<Item = &ShadowRender> {
        [&self.rays, &self.none].into_iter().chain(&self.maps)
    }
}
