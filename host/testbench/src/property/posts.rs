//! Properties of a post-process, judged on a frame with one slanted edge.

use aalab_grade::{Cause, Finding, Judgement};
use aalab_render::methods::Fault;
use aalab_scene::ColourSpace;

use crate::bench::rms;
use crate::frames::frame;
use crate::{PluginUnderTest, noise};

const WIDTH: usize = 48;
const HEIGHT: usize = 24;

/// The shade at a place within a pixel.
fn shade(pixel: usize, [x, y]: [f32; 2]) -> f32 {
    let (x, y) = ((pixel % WIDTH) as f32 + x, (pixel / WIDTH) as f32 + y);
    if y > 7.3 + 0.19 * x { 0.8 } else { 0.2 }
}

fn at_centre(pixel: usize) -> f32 {
    shade(pixel, [0.5; 2])
}

/// Demands that the post-process leaves at most a share of the error of `colour` against `truth`.
fn lowers_error(
    plugin: PluginUnderTest,
    (colour, variance): (impl Fn(usize, usize) -> f32, f32),
    truth: impl Fn(usize) -> f32,
    most: f32,
) -> Result<Judgement, Fault> {
    let value = |pixel, stream| match stream {
        0..3 => colour(pixel, stream),
        3..6 => variance,
        6..9 => at_centre(pixel),
        9 | 10 => 0.0,
        _ => 1.0,
    };
    let given = frame((WIDTH as u32, HEIGHT as u32), ColourSpace::Stored, value);
    let result = plugin.plugins.post(plugin.spec)?.apply(&given)?;
    let error = |pixels: &[[f32; 3]]| {
        rms(pixels
            .iter()
            .enumerate()
            .flat_map(|(pixel, rgb)| rgb.map(|value| value - truth(pixel))))
    };
    let share = error(&result.pixels) / error(&given.picture.pixels);
    let measured =
        format!("it leaves {:.0}% of the error, and may leave {:.0}%", 100.0 * share, 100.0 * most);
    Ok(if share <= most {
        Judgement::pass(measured)
    } else {
        Judgement::fail(Finding::new(Cause::NoAntialiasing, measured))
    })
}

/// The noise is faint beside the edge, so a plain blur raises the error.
pub fn denoising(plugin: PluginUnderTest) -> Result<Judgement, Fault> {
    const SPAN: f32 = 0.15;
    let noisy = |pixel, channel| at_centre(pixel) + SPAN * (noise(pixel, channel) - 0.5);
    lowers_error(plugin, (noisy, SPAN * SPAN / 12.0), at_centre, 0.7)
}

/// One ray a pixel, against the mean over the pixel.
pub fn edge_smoothing(plugin: PluginUnderTest) -> Result<Judgement, Fault> {
    let within = |index: u16| [index % 16, index / 16].map(|step| (f32::from(step) + 0.5) / 16.0);
    let mean = |pixel| (0..256).map(|index| shade(pixel, within(index))).sum::<f32>() / 256.0;
    let means: Vec<_> = (0..WIDTH * HEIGHT).map(mean).collect();
    lowers_error(plugin, (|pixel, _| at_centre(pixel), 0.0), |pixel| means[pixel], 0.8)
}
