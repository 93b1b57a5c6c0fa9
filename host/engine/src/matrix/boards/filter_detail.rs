//! Where a filter's error lies, and what it would be at another sharpness.

use std::collections::BTreeMap;

use aalab_aliasing::{Errors, Pixel};
use aalab_render::FootprintMap;
use aalab_results::{AtMipBias, ErrorBin, Figures, FilterDetail};

use crate::failure::JobResult;
use crate::matrix::target::Target;
use crate::truth::pixel_classes::Pixels;

/// Tried beside the filter as it is. Each scales every footprint by that power of two.
const MIP_BIASES: [f32; 5] = [-2.0, -1.5, -1.0, -0.5, 0.5];

/// The last bin of anisotropy starts at this power of two.
const LAST_OCTAVE: f32 = 6.0;

/// `display` is the filter's unshifted picture and `figures` its own on the board. `render` gives
/// that picture under a further mip bias.
pub fn measure(
    display: &[Pixel],
    figures: &Figures,
    target: &Target,
    footprints: &FootprintMap,
    render: impl Fn(f32) -> JobResult<Vec<Pixel>>,
) -> JobResult<FilterDetail> {
    let errors = |display: &[Pixel]| {
        let mut errors = Errors::new(target.mask(Pixels::Minified));
        errors.add(display, &target.values);
        [errors.visible(), errors.plain()].map(|squares| squares.total().max(f64::MIN_POSITIVE))
    };
    let (own, mut by_mip_bias) = (errors(display), Vec::new());
    for mip_bias in MIP_BIASES {
        let biased = render(mip_bias)?;
        if biased == display && by_mip_bias.is_empty() {
            break;
        }
        // The board's figure may be a mean over shifts, so it is the ratio that carries over.
        let [visible, plain] = errors(&biased);
        by_mip_bias.push(AtMipBias {
            mip_bias,
            visible_error: figures.visible_error.unwrap_or_default() * (visible / own[0]).sqrt(),
            error: figures.error * (plain / own[1]).sqrt(),
        });
    }
    let level = |pixel: usize| footprints.level[pixel].unwrap_or_default() as u32;
    let anisotropy =
        |pixel: usize| 1 << footprints.anisotropy[pixel].log2().min(LAST_OCTAVE) as u32;
    Ok(FilterDetail {
        by_level: bins(display, target, level),
        by_anisotropy: bins(display, target, anisotropy),
        by_mip_bias,
    })
}

fn bins(display: &[Pixel], target: &Target, bin_of: impl Fn(usize) -> u32) -> Vec<ErrorBin> {
    let mut sums = BTreeMap::<u32, (u32, f64)>::new();
    for (pixel, _) in target.mask(Pixels::Minified).pixels().enumerate().filter(|(_, is_in)| *is_in)
    {
        let (pixels, squares) = sums.entry(bin_of(pixel)).or_default();
        let errors =
            display[pixel].iter().zip(target.values[pixel]).map(|(own, ideal)| own - ideal);
        *pixels += 1;
        *squares += f64::from(errors.map(|error| error * error).sum::<f32>());
    }
    let bin = |(from, (pixels, squares)): (u32, (u32, f64))| ErrorBin {
        from,
        pixels,
        error: (squares / f64::from(3 * pixels)).sqrt() as f32,
    };
    sums.into_iter().map(bin).collect()
}
