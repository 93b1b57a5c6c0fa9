//! What the summaries and the pages say of shadow maps.

use aalab_results::{Run, ShadowComparison};
use serde::Serialize;

use crate::focus::{Focus, focus};
use crate::text::{duration, figure};

/// A comparison as the pages read it.
#[derive(Serialize)]
pub struct ShadowContents<'a> {
    #[serde(flatten)]
    pub comparison: &'a ShadowComparison,
    pub sentence: String,
    /// Where the run's own maps are most wrong.
    pub focus: Focus,
}

impl<'a> ShadowContents<'a> {
    pub fn new(run: &Run, comparison: &'a ShadowComparison) -> Self {
        let tiles = comparison.maps.last().map(|own| own.error_tiles.as_str());
        Self { comparison, sentence: sentence(comparison), focus: focus(run, tiles.into_iter()) }
    }
}

pub fn sentence(comparison: &ShadowComparison) -> String {
    let ShadowComparison { scene, spp, rays, none, maps, .. } = comparison;
    let Some(own) = maps.last() else { return String::new() };
    let against_none = match own.error / none.error {
        share if share.is_finite() => format!("which is {share:.2} of that of no shadows"),
        _ => "where no lamp's shadow is in view".to_owned(),
    };
    format!(
        "On {scene} at {spp} spp, shadow maps of {} texels have an error of {}, {against_none}. \
         The picture takes {}, and {} with shadow rays.",
        own.resolution.unwrap_or_default(),
        figure(own.error),
        duration(own.render_s),
        duration(rays.render_s),
    )
}
