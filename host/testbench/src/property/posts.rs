//! Properties of a post-process, judged on frames whose true pictures are known.

use aalab_grade::{Cause, Finding, Judgement};
use aalab_render::Lens;
use aalab_render::methods::Fault;
use aalab_scene::ColourSpace;

use crate::bench::rms;
use crate::cards::{Card, Cards, error};
use crate::frames::{frame, motion_planes};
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
    // One still surface.
    let still = motion_planes(&given, |_, _| 0.5);
    let still = aalab_render::MotionPlanes { lens: Lens::default(), ..still };
    let result = plugin.plugins.post(plugin.spec)?.apply_with(&given, Some(&still))?;
    let error = |pixels: &[[f32; 3]]| {
        rms(pixels
            .iter()
            .enumerate()
            .flat_map(|(pixel, rgb)| rgb.map(|value| value - truth(pixel))))
    };
    Ok(leaves_at_most(error(&result.pixels) / error(&given.picture.pixels), most))
}

/// Judges the share of an error that is left.
pub(super) fn leaves_at_most(share: f32, most: f32) -> Judgement {
    let measured =
        format!("it leaves {:.0}% of the error, and may leave {:.0}%", 100.0 * share, 100.0 * most);
    if share <= most {
        Judgement::pass(measured)
    } else {
        Judgement::fail(Finding::new(Cause::NoAntialiasing, measured))
    }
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

/// Smooth enough that one ray a pixel shows it well, so the error is that of the missing effect.
fn waves(x: f32, y: f32) -> f32 {
    0.5 + 0.2 * (0.7 * x + 0.3 * y).sin() + 0.2 * (0.75 * y - 0.4 * x).sin()
}

/// A card that must stay sharp covers the left half of the `blurred` one, so an even blur fails.
fn blurs_only(plugin: PluginUnderTest, blurred: Card, lens: Lens) -> Result<Judgement, Fault> {
    let shade = |x, y| (x < 32.0).then(|| waves(y, x));
    let sharp = Card { depth: 2.0, velocity: [0.0; 2], shade };
    let cards = Cards { lens, ..Cards::new((64, 40), &[sharp, blurred]) };
    let [plain, result] = cards.post_processed(&plugin.plugins.post(plugin.spec)?)?;
    let truth = cards.truth(0.0, 1.0);
    Ok(leaves_at_most(error(&result, &truth) / error(&plain, &truth), 0.5))
}

/// The far card's circle of confusion has a radius of 3 pixels.
pub fn depth_of_field(plugin: PluginUnderTest) -> Result<Judgement, Fault> {
    let far = Card { depth: 8.0, velocity: [0.0; 2], shade: |x, y| Some(waves(x, y)) };
    blurs_only(plugin, far, Lens { focal_pixels: 80.0, radius: 0.1, focus_distance: 2.0 })
}

pub fn motion_blur(plugin: PluginUnderTest) -> Result<Judgement, Fault> {
    let far = Card { depth: 8.0, velocity: [6.0, 3.0], shade: |x, y| Some(waves(x, y)) };
    blurs_only(plugin, far, Lens::default())
}
