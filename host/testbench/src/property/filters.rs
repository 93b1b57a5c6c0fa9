//! Properties of a texture filter, judged by its response to stripes and to speckles.

use std::f32::consts::TAU;

use aalab_grade::{Cause, Finding, Judgement};
use aalab_render::methods::Fault;
use aalab_scene::Image;

use crate::bench::{Bench, Lookup, image_of, rms};
use crate::{PluginUnderTest, noise};

pub fn fail(message: impl Into<String>) -> Result<Judgement, Fault> {
    Ok(Judgement::fail(Finding::new(Cause::WrongFilter, message)))
}

/// The R2 sequence, which spreads places over every phase of a texture and of any table.
fn place(index: u32, side: u32) -> [f32; 2] {
    [0.754_877_7, 0.569_840_3].map(|step| (index as f32 * step).fract() * side as f32)
}

/// The footprints that a filter is meant to follow.
#[derive(Clone, Copy, PartialEq)]
pub enum Directions {
    AlongAxes,
    Any,
}

/// The side of the striped textures, and the sides of the long footprint, in texels.
const SIDE: u32 = 96;
const LONG: f32 = 32.0;
const SHORT: f32 = 4.0;

/// How much of the stripes' contrast is left, and how far the mean is from theirs.
/// `waves` is the number of stripes along each side of the texture.
fn contrast(
    plugin: PluginUnderTest,
    waves: [i32; 2],
    footprint: [[f32; 2]; 2],
) -> Result<(f32, f32), Fault> {
    let phase = |[x, y]: [f32; 2]| TAU * (waves[0] as f32 * x + waves[1] as f32 * y) / SIDE as f32;
    let bench = Bench::new(
        plugin,
        &image_of([SIDE; 2], |x, y| 0.5 + 0.4 * phase([x as f32 + 0.5, y as f32 + 0.5]).cos()),
    )?;
    let lookups: Vec<_> =
        (0..96).map(|index| Lookup { at: place(index, SIDE), footprint }).collect();
    let shades = bench.shades(&lookups)?;
    let mean = shades.iter().sum::<f32>() / shades.len() as f32;
    let amplitude = rms(shades.iter().map(|shade| shade - mean)) * 2_f32.sqrt();
    Ok((amplitude / 0.4, mean - 0.5))
}

/// A footprint eight times as long as wide must erase stripes across it and keep stripes along it.
/// Trilinear filtering erases both, and bilinear keeps both.
pub fn anisotropy(plugin: PluginUnderTest, directions: Directions) -> Result<Judgement, Fault> {
    let axes: &[[i32; 2]] = if directions == Directions::Any {
        &[[1, 0], [0, 1], [1, 1], [-1, 1]]
    } else {
        &[[1, 0], [0, 1]]
    };
    let (mut least_kept, mut most_left) = (f32::MAX, 0.0_f32);
    for (index, &[x, y]) in axes.iter().enumerate() {
        let length = ((x * x + y * y) as f32).sqrt();
        let mut footprint = [
            [x, y].map(|part| part as f32 * LONG / length),
            [-y, x].map(|part| part as f32 * SHORT / length),
        ];
        // The long side is the step across for some, and the step down for others.
        footprint.rotate_left(index % 2);
        let waves = |period: f32| (SIDE as f32 / period / length).round() as i32;
        let (kept, drift) = contrast(plugin, [-y, x].map(|part| part * waves(LONG)), footprint)?;
        let (left, _) = contrast(plugin, [x, y].map(|part| part * waves(LONG / 2.0)), footprint)?;
        let direction = format!("a {LONG} by {SHORT} footprint along ({x}, {y})");
        if drift.abs() > 0.05 {
            return fail(format!("{direction} changes the mean of a texture by {drift:+.2}"));
        }
        if kept < 0.55 {
            return fail(format!(
                "{direction} keeps only {:.0}% of stripes that run with it: too blurred",
                100.0 * kept
            ));
        }
        if left > 0.3 {
            return fail(format!(
                "{direction} leaves {:.0}% of stripes that cross it twice: it aliases",
                100.0 * left
            ));
        }
        (least_kept, most_left) = (least_kept.min(kept), most_left.max(left));
    }
    let [kept, left] = [least_kept, most_left].map(|share| 100.0 * share);
    Ok(Judgement::pass(format!(
        "a long footprint keeps {kept:.0}% of stripes along it and {left:.0}% of those across it"
    )))
}

/// Stripes are given by their number along each side of the texture.
struct Cutoff {
    footprint: [[f32; 2]; 2],
    coarse: [i32; 2],
    fine: [i32; 2],
}

/// Demands that the coarse stripes keep at least one share of their contrast, and the fine ones at
/// most the other.
fn cuts_off(
    plugin: PluginUnderTest,
    cases: &[Cutoff],
    [least_kept, most_left]: [f32; 2],
) -> Result<Judgement, Fault> {
    let (mut worst_kept, mut worst_left) = (f32::MAX, 0.0_f32);
    for &Cutoff { footprint, coarse, fine } in cases {
        let describe = |verb: &str, share: f32, [x, y]: [i32; 2]| {
            let [across, down] = footprint.map(|step| step[0] * x as f32 + step[1] * y as f32);
            format!(
                "a footprint of {:?} by {:?} texels {verb} {:.0}% of stripes at {:.2} cycles a pixel",
                footprint[0],
                footprint[1],
                100.0 * share,
                across.hypot(down) / SIDE as f32
            )
        };
        let (kept, _) = contrast(plugin, coarse, footprint)?;
        if kept < least_kept {
            return fail(describe("keeps only", kept, coarse) + ": too blurred");
        }
        let (left, _) = contrast(plugin, fine, footprint)?;
        if left > most_left {
            return fail(describe("leaves", left, fine) + ": it aliases");
        }
        (worst_kept, worst_left) = (worst_kept.min(kept), worst_left.max(left));
    }
    let [kept, left] = [worst_kept, worst_left].map(|share| 100.0 * share);
    Ok(Judgement::pass(format!(
        "it keeps {kept:.0}% of coarse stripes and {left:.0}% of fine ones"
    )))
}

/// The fine stripes are at 1.5 cycles a pixel, where a box leaves the most: 21%.
pub fn prefiltering(plugin: PluginUnderTest) -> Result<Judgement, Fault> {
    let square = |side: f32| [[side, 0.0], [0.0, side]];
    let cases = [
        Cutoff { footprint: square(6.0), coarse: [2, 0], fine: [24, 0] },
        Cutoff { footprint: square(9.6), coarse: [0, 1], fine: [0, 15] },
        Cutoff { footprint: square(16.0), coarse: [1, 0], fine: [9, 0] },
    ];
    cuts_off(plugin, &cases, [0.6, 0.35])
}

/// Stripes at half and at one and a half times the Nyquist limit, along each of the screen's axes. A
/// box keeps 90% and 30% of them, and Lanczos-3 keeps 101% and 2%.
pub fn sharp_cutoff(plugin: PluginUnderTest) -> Result<Judgement, Fault> {
    let (square, oblique) = ([[8.0, 0.0], [0.0, 8.0]], [[6.0, 6.0], [-12.0, 12.0]]);
    let cases = [
        Cutoff { footprint: square, coarse: [3, 0], fine: [0, 9] },
        Cutoff { footprint: oblique, coarse: [2, 2], fine: [6, 6] },
        Cutoff { footprint: oblique, coarse: [-1, 1], fine: [-3, 3] },
    ];
    cuts_off(plugin, &cases, [0.9, 0.15])
}

/// The two shades of the speckles. They are whole bytes, and leave room for overshoot.
const DARK: f32 = 0.2;
const LIGHT: f32 = 0.8;
/// What a filter that works in 8 bits may be off by.
const TOLERANCE: f32 = 2.0 / 255.0;

/// Squares of `grain` texels, each dark or light at random.
fn speckles(side: u32, grain: u32) -> Image {
    let is_light = |x: u32, y: u32| noise((y / grain * side + x / grain) as usize, 0) < 0.5;
    image_of([side; 2], |x, y| if is_light(x, y) { LIGHT } else { DARK })
}

/// Walks a row and a column in small steps, with no footprint.
pub fn interpolation(plugin: PluginUnderTest) -> Result<Judgement, Fault> {
    const SIDE: u32 = 16;
    const STEPS: u32 = 32;
    let image = speckles(SIDE, 1);
    let bench = Bench::new(plugin, &image)?;
    for axis in [0, 1] {
        let lookup = |step: u32| {
            let mut at = [5.5; 2];
            at[axis] = 0.5 + step as f32 / STEPS as f32;
            Lookup::point(at)
        };
        let lookups: Vec<_> = (0..SIDE * STEPS).map(lookup).collect();
        let shades = bench.shades(&lookups)?;
        for (lookup, shade) in lookups.iter().zip(&shades).step_by(STEPS as usize) {
            let [x, y] = lookup.at.map(|along| along as u32);
            let texel = image.texels[(y * SIDE + x) as usize][1];
            if (shade - texel).abs() > TOLERANCE {
                return fail(format!(
                    "at the centre of texel ({x}, {y}), which is {texel}, it gives {shade:.3}"
                ));
            }
        }
        for (lookup, pair) in lookups.iter().zip(shades.windows(2)) {
            if (pair[1] - pair[0]).abs() > 0.3 * (LIGHT - DARK) {
                let ([x, y], [from, to]) = (lookup.at, [pair[0], pair[1]]);
                return fail(format!(
                    "at ({x}, {y}) it jumps from {from:.3} to {to:.3} within 1/{STEPS} of a texel"
                ));
            }
        }
    }
    Ok(Judgement::pass("it gives each texel at its centre, and makes no jump between them"))
}

/// A slightly oblong and tilted footprint, of a size from half a texel up.
fn growing(at: [f32; 2], octaves: f32) -> Lookup {
    let size = 0.5 * octaves.exp2();
    Lookup { at, footprint: [[size, 0.2 * size], [-0.15 * size, 0.75 * size]] }
}

/// Grows the footprint in steps of 3%. A switch from one mip level to the next changes the picture by
/// about as much as its whole contrast.
pub fn seamless(plugin: PluginUnderTest) -> Result<Judgement, Fault> {
    const PLACES: u32 = 48;
    const STEPS_PER_OCTAVE: u32 = 24;
    let bench = Bench::new(plugin, &speckles(SIDE, 1))?;
    let lookup = |index: u32| {
        growing(place(index % PLACES, SIDE), (index / PLACES) as f32 / STEPS_PER_OCTAVE as f32)
    };
    let lookups: Vec<_> = (0..5 * STEPS_PER_OCTAVE * PLACES).map(lookup).collect();
    let shades = bench.shades(&lookups)?;
    let pictures: Vec<_> = shades.chunks(PLACES as usize).collect();
    let jump = |pair: &[&[f32]]| {
        let mean = pair[0].iter().sum::<f32>() / PLACES as f32;
        let contrast = rms(pair[0].iter().map(|shade| shade - mean)).max(TOLERANCE);
        rms(pair[0].iter().zip(pair[1]).map(|(before, after)| after - before)) / contrast
    };
    let jumps = pictures.windows(2).map(jump).zip(lookups.iter().step_by(PLACES as usize));
    let (largest, lookup) = jumps.max_by(|a, b| a.0.total_cmp(&b.0)).expect("there are steps");
    let measured = format!(
        "a footprint that grows by 3% changes the picture by up to {:.0}% of its contrast, at {:.1} \
         texels",
        100.0 * largest,
        lookup.footprint[0][0]
    );
    if largest <= 0.4 { Ok(Judgement::pass(measured)) } else { fail(measured) }
}

/// Negative lobes show beside hard edges that are a few footprints apart.
pub fn no_overshoot(plugin: PluginUnderTest) -> Result<Judgement, Fault> {
    let bench = Bench::new(plugin, &speckles(SIDE, 16))?;
    let lookup = |index: u32| growing(place(index, SIDE), (index % 7) as f32 - 2.3);
    let shades = bench.draw(&(0..2048).map(lookup).collect::<Vec<_>>())?;
    match shades.iter().find(|shade| !(DARK - TOLERANCE..=LIGHT + TOLERANCE).contains(shade)) {
        Some(shade) => fail(format!("it gives {shade:.3} on texels from {DARK} to {LIGHT}")),
        None => Ok(Judgement::pass("it stays within the range of the texels")),
    }
}
