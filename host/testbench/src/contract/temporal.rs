//! The checks of `temporal/1`.

use aalab_loader::{History, Temporal};
use aalab_render::Picture;
use aalab_render::methods::Fault;
use aalab_scene::ColourSpace;

use super::post::{ODD_CONTENTS, ODD_SIZES, compare, size_label};
use super::{Check, each_case, noise, purity};
use crate::PluginUnderTest;
use crate::frames::Input;

pub(super) const CHECKS: &[Check] = &[
    ("writes every value of the picture and the history, finite", usual_frames),
    ("keeps its jitter within the pixel, and the same for a frame each time", jitters),
    ("keeps a flat picture flat, still or moving", flat_frames),
    ("handles 1x1 and odd frames, misses, huge motions and very bright pixels", odd_frames),
    ("leaves the last history as it was", history_untouched),
    (purity::REPEATABLE, repeatable),
    ("forgets everything at a cut", cut),
    (purity::ANY_THREAD, any_thread),
];

fn create(plugin: PluginUnderTest) -> Result<Temporal, Fault> {
    plugin.plugins.temporal(plugin.spec)
}

/// Four frames of noise, which differ with `stream`.
fn speckled(stream: usize) -> Vec<Input> {
    let frame = |number: usize| {
        let start = 1000 * (4 * stream + number);
        Input::new((19, 13), ColourSpace::Linear, |pixel, stream| noise(start + pixel, stream))
    };
    (0..4).map(frame).collect()
}

fn resolve(
    temporal: &Temporal,
    number: u32,
    input: &Input,
    history: Option<&History>,
) -> Result<(Picture, History), Fault> {
    temporal.resolve(number, &input.frame, Some(&input.motion), history).map_err(|fault| Fault {
        message: format!("{}, at age {}", fault.message, history.map_or(0, |history| history.age)),
        ..fault
    })
}

/// The pictures of a sequence whose frames are numbered from `first`, with no history before it.
fn play<'a>(
    temporal: &Temporal,
    first: u32,
    inputs: impl IntoIterator<Item = &'a Input>,
) -> Result<Vec<Picture>, Fault> {
    let mut history = None;
    let step = |(input, number)| {
        let (picture, next) = resolve(temporal, number, input, history.as_ref())?;
        history = Some(next);
        Ok(picture)
    };
    inputs.into_iter().zip(first..).map(step).collect()
}

fn expect_same(
    plugin: PluginUnderTest,
    actual: &[Picture],
    expected: &[Picture],
    how: &str,
) -> Result<(), Fault> {
    let mut pairs = actual.iter().zip(expected);
    pairs.try_for_each(|pair| compare((plugin, "resolve"), pair.into(), 0.0, how))
}

fn usual_frames(plugin: PluginUnderTest) -> Result<(), Fault> {
    play(&create(plugin)?, 0, &speckled(0)).map(drop)
}

fn jitters(plugin: PluginUnderTest) -> Result<(), Fault> {
    let temporal = create(plugin)?;
    let frames: Vec<u32> = (0..1100).chain([65_536, 1 << 24, 1 << 31, u32::MAX]).collect();
    let offsets: Vec<_> =
        frames.iter().map(|&frame| temporal.jitter(frame)).collect::<Result<_, _>>()?;
    for (&frame, before) in frames.iter().zip(offsets).rev() {
        let now = temporal.jitter(frame)?;
        if now != before {
            let message = format!("`jitter` gave {now:?} for frame {frame}, but {before:?} before");
            return Err(plugin.broken(message));
        }
    }
    Ok(())
}

fn flat_frames(plugin: PluginUnderTest) -> Result<(), Fault> {
    let temporal = create(plugin)?;
    each_case([(16, 16), (1, 1), (5, 3)], size_label, |&size| {
        for space in [ColourSpace::Stored, ColourSpace::Linear] {
            for motion in [[0.0; 2], [1.3, -0.6]] {
                let mut flat = Input::new(size, space, |_, stream| noise(0, stream.min(13)));
                flat.motion.motion.fill(motion);
                for (age, picture) in play(&temporal, 0, [&flat; 12])?.iter().enumerate() {
                    let how = format!("at age {age}, moving by {motion:?}, where every pixel has");
                    compare((plugin, "resolve"), [picture, &flat.frame.picture], 1e-3, &how)?;
                }
            }
        }
        Ok(())
    })
}

fn odd_frames(plugin: PluginUnderTest) -> Result<(), Fault> {
    let temporal = create(plugin)?;
    each_case(ODD_SIZES, size_label, |&size| {
        let inputs = ODD_CONTENTS.map(|content| Input::new(size, ColourSpace::Linear, content));
        play(&temporal, 0, inputs.iter().chain(inputs.iter().rev()))?;
        inputs.iter().try_for_each(|input| play(&temporal, 0, [input; 3]).map(drop))
    })
}

fn history_untouched(plugin: PluginUnderTest) -> Result<(), Fault> {
    let (temporal, inputs) = (create(plugin)?, speckled(0));
    let (_, history) = resolve(&temporal, 0, &inputs[0], None)?;
    let call = |history: &History| resolve(&temporal, 1, &inputs[1], Some(history)).map(drop);
    if purity::leaves_alone(history, call)? {
        return Ok(());
    }
    Err(plugin.broken("`resolve` wrote to `history`, which is the host's".to_owned()))
}

/// A sequence that was stopped goes on in a new instance, from the history alone.
fn repeatable(plugin: PluginUnderTest) -> Result<(), Fault> {
    let (temporal, inputs) = (create(plugin)?, speckled(0));
    let expected = play(&temporal, 0, &inputs)?;
    let mut history = None;
    for ((input, expected), number) in inputs.iter().zip(&expected).zip(0..) {
        let (picture, next) = resolve(&create(plugin)?, number, input, history.as_ref())?;
        let how = "in a new instance with the same history, but before it was";
        compare((plugin, "resolve"), [&picture, expected], 0.0, how)?;
        history = Some(next);
    }
    let again = play(&temporal, 0, &inputs)?;
    expect_same(plugin, &again, &expected, "in a second pass, but before it was")
}

/// A cut comes at any frame number, so a method that waits for frame 0 reads a null history.
fn cut(plugin: PluginUnderTest) -> Result<(), Fault> {
    let (temporal, after) = (create(plugin)?, speckled(1));
    let expected = play(&create(plugin)?, 4, &after)?;
    play(&temporal, 0, &speckled(0))?;
    let actual = play(&temporal, 4, &after)?;
    expect_same(plugin, &actual, &expected, "after a cut, but with no frames before it")?;
    // Nor may it go by the number for the share of a history that is not there.
    let flat = Input::new((5, 3), ColourSpace::Linear, |_, stream| noise(0, stream.min(13)));
    let (picture, _) = resolve(&temporal, 4, &flat, None)?;
    let how = "just after a cut, where every pixel has";
    compare((plugin, "resolve"), [&picture, &flat.frame.picture], 1e-3, how)
}

fn any_thread(plugin: PluginUnderTest) -> Result<(), Fault> {
    let (temporal, sequences) = (create(plugin)?, [0, 1, 2, 3].map(speckled));
    let expected: Vec<_> =
        sequences.iter().map(|inputs| play(&temporal, 0, inputs)).collect::<Result<_, _>>()?;
    purity::on_threads(|number| {
        let how = "while other threads called it, but before it was";
        (0..4).try_for_each(|_| {
            expect_same(plugin, &play(&temporal, 0, &sequences[number])?, &expected[number], how)
        })
    })
}
