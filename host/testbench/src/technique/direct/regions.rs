//! What the known region samplers must do besides having their properties.

use aalab_grade::Judgement;
use aalab_render::methods::Fault;

use crate::PluginUnderTest;
use crate::property::regions::{Spending, run, verdict};

/// Five taps a pixel from about two rays.
pub fn quincunx(plugin: PluginUnderTest) -> Result<Judgement, Fault> {
    let wanted = "a quincunx has 5 taps from about 2 rays";
    let Some(Spending { rays_per_pixel, taps_per_pixel }) = run(plugin, 2, |_, _| 0.5)? else {
        return Ok(verdict(false, "a point sampler cannot share corners".to_owned(), wanted));
    };
    let measured = format!("{taps_per_pixel:.1} taps a pixel from {rays_per_pixel:.1} rays");
    Ok(verdict((taps_per_pixel - 5.0).abs() < 0.1 && rays_per_pixel < 2.6, measured, wanted))
}
