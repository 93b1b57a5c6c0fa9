//! The checks of `post/1`.

use aalab_render::methods::Fault;
use aalab_render::{Frame, Picture};
use aalab_scene::ColourSpace;

use super::{Check, each_case, noise, purity};
use crate::PluginUnderTest;
use crate::frames::frame;

pub(super) const CHECKS: &[Check] = &[
    ("writes every value, finite", usual_frame),
    ("keeps a flat picture flat", flat_frames),
    ("handles 1x1 and odd frames, misses, single samples and very bright pixels", odd_frames),
    (purity::REPEATABLE, repeatable),
    (purity::ANY_THREAD, any_thread),
];

fn speckled() -> Frame {
    frame((19, 13), ColourSpace::Linear, noise)
}

fn size_label(&(width, height): &(u32, u32)) -> String {
    format!("on a {width}x{height} frame")
}

fn compare(
    plugin: PluginUnderTest,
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
        "`apply` made channel {} of pixel ({}, {}) {} {how} {}",
        place % 3,
        pixel % width,
        pixel / width,
        actual[place],
        expected[place]
    )))
}

fn usual_frame(plugin: PluginUnderTest) -> Result<(), Fault> {
    plugin.plugins.post(plugin.spec)?.apply(&speckled()).map(drop)
}

fn flat_frames(plugin: PluginUnderTest) -> Result<(), Fault> {
    let post = plugin.plugins.post(plugin.spec)?;
    each_case([(16, 16), (1, 1), (5, 3)], size_label, |&size| {
        [ColourSpace::Stored, ColourSpace::Linear].into_iter().try_for_each(|space| {
            let flat = frame(size, space, |_, stream| noise(0, stream));
            compare(plugin, [&post.apply(&flat)?, &flat.picture], 1e-3, "where every pixel has")
        })
    })
}

fn odd_frames(plugin: PluginUnderTest) -> Result<(), Fault> {
    let post = plugin.plugins.post(plugin.spec)?;
    let contents: [fn(usize, usize) -> f32; 4] = [
        noise,
        |_, _| 0.0,
        |pixel, stream| if stream < 3 { noise(pixel, stream) } else { 0.0 },
        |pixel, stream| noise(pixel, stream) * if pixel % 7 == 0 && stream < 6 { 1e6 } else { 1.0 },
    ];
    each_case([(1, 1), (1, 9), (2, 1), (5, 3), (33, 17)], size_label, |&size| {
        let mut frames = contents.iter().map(|content| frame(size, ColourSpace::Linear, content));
        frames.try_for_each(|frame| post.apply(&frame).map(drop))
    })
}

fn repeatable(plugin: PluginUnderTest) -> Result<(), Fault> {
    let (post, frame) = (plugin.plugins.post(plugin.spec)?, speckled());
    let expected = post.apply(&frame)?;
    compare(plugin, [&post.apply(&frame)?, &expected], 0.0, "in a second call, but before it was")?;
    let actual = plugin.plugins.post(plugin.spec)?.apply(&frame)?;
    compare(plugin, [&actual, &expected], 0.0, "in a second instance, but before it was")
}

fn any_thread(plugin: PluginUnderTest) -> Result<(), Fault> {
    let post = plugin.plugins.post(plugin.spec)?;
    let frames = [0, 1, 2, 3].map(|number| frame((24 + number, 16), ColourSpace::Linear, noise));
    let expected = frames.iter().map(|frame| post.apply(frame)).collect::<Result<Vec<_>, _>>()?;
    purity::on_threads(|number| {
        let how = "while other threads called it, but before it was";
        (0..4).try_for_each(|_| {
            compare(plugin, [&post.apply(&frames[number])?, &expected[number]], 0.0, how)
        })
    })
}
