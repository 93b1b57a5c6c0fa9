//! Properties of a temporal method, judged on sequences of flat cards at one ray a pixel.

use aalab_grade::{Cause, Finding, Judgement};
use aalab_render::Picture;
use aalab_render::methods::Fault;

use super::posts::leaves_at_most;
use crate::PluginUnderTest;
use crate::bench::rms;
use crate::cards::{Card, Cards};

const FRAMES: u32 = 32;
/// The frames that a method has to settle in.
const LEAD_IN: u32 = 28;

/// Rings have edges in every direction.
fn rings(x: f32, y: f32) -> Option<f32> {
    Some(if (x - 9.3).hypot(y - 7.6) % 13.0 < 6.5 { 0.8 } else { 0.2 })
}

fn smooths(plugin: PluginUnderTest, velocity: [f32; 2]) -> Result<Judgement, Fault> {
    const WIDTH: usize = 48;
    let cards = Cards::new((WIDTH as u32, 32), &[Card { depth: 4.0, velocity, shade: rings }]);
    let pictures = cards.play(&plugin.plugins.temporal(plugin.spec)?, FRAMES)?;
    // What has been in the picture for a dozen frames, when it comes from the left and from below.
    let window = || (0..20).flat_map(|y| y * WIDTH + 24..(y + 1) * WIDTH);
    let (mut left, mut plain) = (Vec::new(), Vec::new());
    for number in LEAD_IN..FRAMES {
        let truth = cards.truth(number as f32, 0.0);
        let errors = |picture: &Picture| {
            rms(window().flat_map(|pixel| picture.pixels[pixel].map(|value| value - truth[pixel])))
        };
        left.push(errors(&pictures[number as usize]));
        plain.push(errors(&cards.render(number as f32, [0.0; 2]).0.picture));
    }
    Ok(leaves_at_most(rms(left) / rms(plain), 0.5))
}

pub fn accumulation(plugin: PluginUnderTest) -> Result<Judgement, Fault> {
    smooths(plugin, [0.0; 2])
}

/// The steps are whole pixels. Resampling between them blurs every method, which is no broken promise.
pub fn reprojection(plugin: PluginUnderTest) -> Result<Judgement, Fault> {
    smooths(plugin, [2.0, -1.0])
}

/// A bright bar crosses a dark ground. Its trail is looked for from two pixels behind it.
pub fn no_ghosting(plugin: PluginUnderTest) -> Result<Judgement, Fault> {
    const WIDTH: usize = 64;
    const SPEED: f32 = 3.0;
    const MOST: f32 = 0.05;
    let shade = |x: f32, _| (0.0..8.0).contains(&x).then_some(0.9);
    let bar = Card { depth: 2.0, velocity: [SPEED, 0.0], shade };
    let ground = Card { depth: 8.0, velocity: [0.0; 2], shade: |_, _| Some(0.1) };
    let cards = Cards::new((WIDTH as u32, 8), &[bar, ground]);
    let pictures = cards.play(&plugin.plugins.temporal(plugin.spec)?, 16)?;
    let behind = (15.0 * SPEED) as usize - 2;
    let trail = pictures[15].pixels.chunks(WIDTH).flat_map(|row| row[..behind].as_flattened());
    let share = trail.fold(0.0_f32, |worst, value| worst.max((value - 0.1).abs())) / 0.8;
    let measured = format!(
        "its trail has {:.0}% of the object's contrast, and may have {:.0}%",
        100.0 * share,
        100.0 * MOST
    );
    Ok(if share <= MOST {
        Judgement::pass(measured)
    } else {
        Judgement::fail(Finding::new(Cause::NoAntialiasing, measured))
    })
}
