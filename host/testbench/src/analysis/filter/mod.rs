//! A texture filter's effective footprint, frequency response and cost.

mod batch;
mod cost;
mod impulse;

use aalab_render::methods::Fault;
use aalab_results::FilterAnalysis;

use crate::PluginUnderTest;

/// Leaves the cost's `machine` for the caller to fill.
pub fn analyse_filter(plugin: PluginUnderTest) -> Result<FilterAnalysis, Fault> {
    let filter = &plugin.filter()?;
    let impulses = impulse::Impulses::prepare(filter)?;
    Ok(FilterAnalysis {
        footprints: impulses.footprints()?,
        frequency_response: impulses.frequency_response()?,
        cost: Some(cost::measure(filter)?),
        note: "Measured from look-ups around one bright texel and across one bright line, \
               averaged over 16 places in the mip pyramid's grid. A single look-up is blockier \
               than this mean."
            .to_owned(),
    })
}
