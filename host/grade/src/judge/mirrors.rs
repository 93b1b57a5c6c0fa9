//! Tells one mip level from a blend of two where a texture is seen in a mirror.
//!
//! Any level is right there, so the search sees no miss. But the wrong filter is still wrong, and
//! it shows if the image follows it closely at the usual level, and the right one at none.

use super::probes::Probe;
use super::search::{FEWEST_TELLING, Fit, Search, with};
use crate::model::Levels;
use crate::model::program::Edit;

/// Levels by which two filters must differ at a probe, and within which the image follows one.
const APART: f32 = 3.0;
const CLOSE: f32 = 1.5;
/// The right filter is tried at each of these biases. The first gives the full-size texture.
const BIASES: [f32; 10] = [-32.0, -2.0, -1.0, -0.75, -0.5, -0.25, 0.0, 0.25, 0.5, 1.0];

/// Whether the reflections were filtered with `wrong`, where the config asks for another.
pub fn are_filtered_with(search: &Search, fit: &Fit, wrong: Levels) -> bool {
    let mut usual = fit.edits.clone();
    usual.retain(|edit| {
        !matches!(
            edit,
            Edit::Levels(_) | Edit::Bias(..) | Edit::LevelScale(_) | Edit::BiasByPlace(_)
        )
    });
    // Nor could the search settle the half-texel offset, so both are tried.
    [0.5, 0.0].into_iter().any(|offset| {
        let usual = with(&usual, &[Edit::TexelOffset([offset; 2])]);
        let tracer = |edit| search.tracer(&with(&usual, &[edit]));
        let (right, mistaken) = (search.tracer(&usual), tracer(Edit::Levels(wrong)));
        let (mut telling, mut following) = (Vec::new(), 0);
        for (probe, seen) in search.probes.iter().zip(&fit.estimates) {
            if !seen.is_mirror || !seen.has_texture {
                continue;
            }
            let [right, mistaken] =
                [&right, &mistaken].map(|tracer| tracer.pixel(probe.pixel, probe.observed));
            if (mistaken.colour - right.colour).abs().max_element() >= APART {
                telling.push(probe);
                following += usize::from(probe.error(&mistaken) <= CLOSE);
            }
        }
        let following_right = |bias| {
            let right = tracer(Edit::Bias(None, bias));
            let follows =
                |probe: &&&Probe| probe.error(&right.pixel(probe.pixel, probe.observed)) <= CLOSE;
            telling.iter().filter(follows).count()
        };
        following >= 2 * FEWEST_TELLING
            && 3 * following > 2 * telling.len()
            && BIASES.into_iter().all(|bias| 4 * following_right(bias) < 3 * following)
    })
}
