//! The checks of `post/1`.

use aalab_loader::Post;
use aalab_render::Picture;
use aalab_render::methods::Fault;
use aalab_scene::ColourSpace;

use super::{Check, FIRST_RELEASE, each_case, fits_first_release, noise, purity};
use crate::PluginUnderTest;
use crate::frames::Input;

pub(super) const CHECKS: &[Check] = &[
    ("writes every value, finite", usual_frame),
    ("keeps a flat picture flat", flat_frames),
    ("handles 1x1 and odd frames, misses, single samples and very bright pixels", odd_frames),
    (purity::REPEATABLE, repeatable),
    (purity::ANY_THREAD, any_thread),
    (FIRST_RELEASE, fits_first_release),
];

/// The value of a pixel in a stream, as [`Input::new`] takes it.
type Content = fn(usize, usize) -> f32;

pub(super) const ODD_SIZES: [(u32, u32); 5] = [(1, 1), (1, 9), (2, 1), (5, 3), (33, 17)];
pub(super) const ODD_CONTENTS: [Content; 5] = [
    noise,
    |_, _| 0.0,
    |pixel, stream| if stream < 3 { noise(pixel, stream) } else { 0.0 },
    |pixel, stream| noise(pixel, stream) * if pixel % 7 == 0 && stream < 6 { 1e6 } else { 1.0 },
    // Depths and motions from tiny to huge, with motions of either sign.
    |pixel, stream| match stream {
        0..13 => noise(pixel, stream),
        13..15 => 10_f32.powf(30.0 * noise(pixel, stream) - 15.0),
        _ => (noise(pixel, stream) - 0.5) * 10_f32.powf(12.0 * noise(pixel, stream + 8)),
    },
];

fn speckled() -> Input {
    Input::new((19, 13), ColourSpace::Linear, noise)
}

pub(super) fn size_label(&(width, height): &(u32, u32)) -> String {
    format!("on a {width}x{height} frame")
}

/// Demands that what the function `call` made is the picture expected.
pub(super) fn compare(
    (plugin, call): (PluginUnderTest, &str),
    pictures: [&Picture; 2],
    tolerance: f32,
    how: &str,
) -> Result<(), Fault> {
    let [actual, expected] = pictures.map(|picture| picture.pixels.as_flattened());
    let Some(place) = (0..actual.len()).find(|&i| (actual[i] - expected[i]).abs() > tolerance)
    else {
        return Ok(());
    };
    let (pixel, width) = ((place / 3) as u32, pictures[0].width);
    Err(plugin.broken(format!(
        "`{call}` made channel {} of pixel ({}, {}) {} {how} {}",
        place % 3,
        pixel % width,
        pixel / width,
        actual[place],
        expected[place]
    )))
}

fn apply(post: &Post, input: &Input) -> Result<Picture, Fault> {
    post.apply_with(&input.frame, Some(&input.motion))
}

fn usual_frame(plugin: PluginUnderTest) -> Result<(), Fault> {
    apply(&plugin.plugins.post(plugin.spec)?, &speckled()).map(drop)
}

fn flat_frames(plugin: PluginUnderTest) -> Result<(), Fault> {
    let post = plugin.plugins.post(plugin.spec)?;
    each_case([(16, 16), (1, 1), (5, 3)], size_label, |&size| {
        [ColourSpace::Stored, ColourSpace::Linear].into_iter().try_for_each(|space| {
            let flat = Input::new(size, space, |_, stream| noise(0, stream));
            let pictures = [&apply(&post, &flat)?, &flat.frame.picture];
            compare((plugin, "apply"), pictures, 1e-3, "where every pixel has")
        })
    })
}

fn odd_frames(plugin: PluginUnderTest) -> Result<(), Fault> {
    let post = plugin.plugins.post(plugin.spec)?;
    each_case(ODD_SIZES, size_label, |&size| {
        ODD_CONTENTS.iter().try_for_each(|content| {
            apply(&post, &Input::new(size, ColourSpace::Linear, content)).map(drop)
        })
    })
}

fn repeatable(plugin: PluginUnderTest) -> Result<(), Fault> {
    let (post, input) = (plugin.plugins.post(plugin.spec)?, speckled());
    let expected = apply(&post, &input)?;
    let expect =
        |post: &Post, how| compare((plugin, "apply"), [&apply(post, &input)?, &expected], 0.0, how);
    expect(&post, "in a second call, but before it was")?;
    expect(&plugin.plugins.post(plugin.spec)?, "in a second instance, but before it was")
}

fn any_thread(plugin: PluginUnderTest) -> Result<(), Fault> {
    let post = plugin.plugins.post(plugin.spec)?;
    let inputs = [24, 25, 26, 27].map(|width| Input::new((width, 16), ColourSpace::Linear, noise));
    let expected = inputs.iter().map(|input| apply(&post, input)).collect::<Result<Vec<_>, _>>()?;
    purity::on_threads(|number| {
        let how = "while other threads called it, but before it was";
        (0..4).try_for_each(|_| {
            let pictures = [&apply(&post, &inputs[number])?, &expected[number]];
            compare((plugin, "apply"), pictures, 0.0, how)
        })
    })
}
