//! `projected-lanczos` against the ideal low-pass filter of the screen.

use std::f64::consts::{PI, TAU};

use super::support::*;

const SIDE: u32 = 240;

fn sinc(x: f64) -> f64 {
    if x == 0.0 { 1.0 } else { (PI * x).sin() / (PI * x) }
}

/// The ideal filter passes a wave whole if it is under half a cycle a pixel along both of the screen's
/// axes, and else erases it. The wave has first passed the tent of the texels.
///
/// With the default `detail`, a wave at a level's own Nyquist limit can fold into a corner of the
/// screen's band. A level twice as fine rules that out, which leaves the projection to be tested.
#[test]
fn a_wave_passes_only_if_the_screen_can_show_it() {
    let (mut passed, mut erased) = (0, 0);
    for waves in [[5.0, 0.0], [-7.0, 11.0], [3.0, 31.0], [40.0, 26.0]] {
        let frequency = waves.map(|waves: f64| waves / f64::from(SIDE));
        let phase = |[x, y]: [f32; 2]| frequency[0] * f64::from(x) + frequency[1] * f64::from(y);
        let wave = |xy: [f32; 2]| 0.4 * (TAU * phase(xy)).cos();
        let image = grey(SIDE, SIDE, |x, y| 0.5 + wave([x as f32 + 0.5, y as f32 + 0.5]) as f32);
        let highest = |at: &At| phase(at.across).abs().max(phase(at.down).abs());
        // Sheared and mirrored footprints are among these. The kernel's transition band is left out,
        // and so are footprints that the filter widens.
        let mut lookups = At::scattered(6000, 500.0, 60.0);
        lookups.retain(|at @ At { across, down, .. }| {
            let longer = across[0].hypot(across[1]).max(down[0].hypot(down[1]));
            let thickness = (across[0] * down[1] - across[1] * down[0]).abs() / longer;
            thickness > (longer / 20.0).max(1.5) && !(0.25..0.8).contains(&highest(at))
        });
        let passes = |at: &At| highest(at) < 0.5;
        let tent = (sinc(frequency[0]) * sinc(frequency[1])).powi(2);
        // The kernel's side lobes reach 2%, and the texel grid lays two copies of the wave and two of the
        // mean on them. So 8% of the amplitude is allowed, where a box is off by 30%.
        Filtered::new("projected-lanczos:detail=4", &image).assert_is(
            "a wave",
            &lookups,
            0.032,
            |at| [0.5 + if passes(&at) { tent * wave(at.xy) } else { 0.0 }; 3],
        );
        passed += lookups.iter().filter(|at| passes(at)).count();
        erased += lookups.iter().filter(|at| !passes(at)).count();
    }
    assert!(passed > 500 && erased > 500, "{passed} and {erased}");
}

#[test]
fn magnified_it_is_the_catmull_rom_spline() {
    let image = noise(9, 7, 1.0);
    let spline = |x: f64| match x.abs() {
        x @ ..1.0 => 1.5 * x.powi(3) - 2.5 * x * x + 1.0,
        x @ ..2.0 => -0.5 * x.powi(3) + 2.5 * x * x - 4.0 * x + 2.0,
        _ => 0.0,
    };
    // Paler texels leave room for the overshoot.
    let texels = image.texels.iter().map(|texel| texel.map(|value| 0.3 + 0.4 * value)).collect();
    let image = Image { texels, ..image };
    for wrap in WRAPS {
        let lookups = At::scattered(200, 20.0, 0.35);
        Filtered::wrapping("projected-lanczos", &image, [wrap; 2]).assert_is(
            "magnified",
            &lookups,
            3.0 * STORAGE_ERROR,
            |at| weighted_mean(&image, [wrap; 2], at.xy, 2.0, |x, y| spline(x) * spline(y)),
        );
    }
}

/// A repeating texture that holds the clamped or mirrored one, with its surroundings, must look the same.
#[test]
fn a_minified_kernel_wraps_beyond_the_edges() {
    let image = noise(12, 12, 1.0);
    // These footprints read level 0, so the sizes of the coarser levels play no part.
    let lookups: Vec<_> = (At::scattered(300, 16.0, 1.0).iter())
        .map(|at| At::new(at.xy, [1.5, 0.7], [-0.9, 2.6]))
        .collect();
    for wrap in [Wrap::Clamp, Wrap::Mirror] {
        let source = |index: u32| wrap.apply(i64::from((index + 32) % 64) - 32, 12);
        let unfolded = grey(64, 64, |x, y| image.texels[12 * source(y) + source(x)][0]);
        let expected = Filtered::new("projected-lanczos", &unfolded);
        let filtered = Filtered::wrapping("projected-lanczos", &image, [wrap; 2]);
        for &at in &lookups {
            // The range to which a result is clamped differs.
            let [own, wanted] = [&filtered, &expected].map(|it| it.red(at).clamp(0.0, 1.0));
            assert_near(&format!("{wrap:?} at {at:?}"), own, wanted, 1e-4);
        }
    }
}
