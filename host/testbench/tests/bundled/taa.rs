//! `taa`, on sequences of cards whose true pictures are known.

use aalab_loader::{PluginKind, Temporal};
use aalab_scene::ColourSpace;
use aalab_testbench::cards::{Card, Cards, error};

use crate::plugins::{PLUGINS, spec};

fn taa(settings: &str) -> Temporal {
    PLUGINS.temporal(&spec(&format!("taa{settings}"), PluginKind::Temporal)).unwrap()
}

fn card(velocity: [f32; 2], shade: fn(f32, f32) -> Option<f32>) -> Card {
    Card { depth: 8.0, velocity, shade }
}

#[test]
fn the_jitter_is_halton_about_the_pixels_centre() {
    let halton = [[1.0 / 2.0, 1.0 / 3.0], [1.0 / 4.0, 2.0 / 3.0], [3.0 / 4.0, 1.0 / 9.0]];
    let taa = taa(":phases=3");
    for frame in 0..7 {
        let ([x, y], point) = (taa.jitter(frame).unwrap(), halton[frame as usize % 3]);
        assert!((x - (point[0] - 0.5)).abs() + (y - (point[1] - 10.0 / 27.0)).abs() < 1e-6);
    }
}

/// Light adds up, so a bright edge's pixel holds the mean of its samples and no tone-mapped one.
#[test]
fn a_still_edge_comes_to_its_coverage_in_either_space() {
    let edge = card([0.0; 2], |x, _| Some(if x < 4.25 { 20.0 } else { 0.0 }));
    for space in [ColourSpace::Stored, ColourSpace::Linear] {
        let cards = Cards { space, ..Cards::new((8, 3), &[edge]) };
        let last = |settings| cards.play(&taa(settings), 64).unwrap()[63].pixels[12][0] / 20.0;
        let even = last(":phases=64:blend=0.01");
        assert!((even - 0.25).abs() < 0.02, "{even}");
        let weighted = last(":phases=64:blend=0.01:weighting=luma");
        assert_eq!(weighted < 0.2, space == ColourSpace::Linear, "{weighted}");
    }
}

/// Catmull-Rom reproduces a parabola. Bilinear adds t (1 - t) to x^2 in each frame that it is kept.
#[test]
fn the_history_is_read_where_the_surface_was() {
    let parabola = card([0.5, 0.0], |x, _| Some(x * x));
    let excess = |history: &str| {
        let taa = taa(&format!(":phases=1:blend=0.5:response=0:clamp=none:{history}"));
        let pictures = Cards::new((48, 1), &[parabola]).play(&taa, 17).unwrap();
        pictures[16].pixels[30][0] - 22.5 * 22.5
    };
    assert!(excess("sharpness=0.5").abs() < 2e-3, "{}", excess("sharpness=0.5"));
    assert!((excess("history=bilinear") - 0.25).abs() < 2e-3, "{}", excess("history=bilinear"));
    // With a share s of each frame, the excess settles at (1 - s) / s times that of one read.
    let taa = taa(":phases=1:blend=0.3:response=0.8:clamp=none:history=bilinear");
    let pictures = Cards::new((48, 1), &[parabola]).play(&taa, 17).unwrap();
    assert!((pictures[16].pixels[30][0] - 22.5 * 22.5 - 0.25).abs() < 2e-3, "s is 0.5");
}

/// What a bar that moves 4 pixels a frame leaves on each of the pixels behind it.
fn trail(settings: &str) -> Vec<f32> {
    let bar =
        Card { depth: 2.0, ..card([4.0, 0.0], |x, _| (-40.0..0.0).contains(&x).then_some(1.0)) };
    let cards = Cards::new((96, 3), &[bar, card([0.0; 2], |_, _| Some(0.0))]);
    let pictures = cards.play(&taa(&format!(":phases=1:blend=0.25{settings}")), 25).unwrap();
    pictures[24].pixels[96..][..55].iter().rev().map(|pixel| pixel[0]).collect()
}

#[test]
fn with_no_clamping_a_trail_fades_by_the_blend_in_each_frame() {
    let ghost = trail(":clamp=none");
    for frames in 1..5 {
        let (left, expected) = (ghost[4 * frames - 3], 0.75_f32.powi(frames as i32));
        assert!((left - expected).abs() < 0.02, "{left} after {frames} frames");
    }
}

#[test]
fn each_clamp_and_the_depth_test_alone_remove_the_trail() {
    let clamps = ["variance", "clip", "box"].map(|it| format!(":disocclusion=off:clamp={it}"));
    for settings in clamps.iter().map(String::as_str).chain([":clamp=none:disocclusion=on"]) {
        assert!(trail(settings).iter().all(|&left| left < 1e-3), "{settings}");
    }
}

/// A silhouette's pixels must follow the object, even when their sample meets the ground.
#[test]
fn dilated_motion_keeps_a_moving_silhouette_smooth() {
    let disc = |x: f32, y: f32| ((x - 12.0).hypot(y - 12.0) < 8.0).then_some(0.9);
    let disc = Card { depth: 2.0, ..card([2.0, 0.0], disc) };
    let cards = Cards::new((72, 24), &[disc, card([0.0; 2], |_, _| Some(0.1))]);
    let truth = cards.truth(23.0, 0.0);
    let last = |settings| error(&cards.play(&taa(settings), 24).unwrap()[23], &truth);
    assert!(last("") < 0.5 * last(":motion=own"), "{} against {}", last(""), last(":motion=own"));
}

/// The sharpest cubic amplifies a wave of six pixels by 8% in each frame.
#[test]
fn a_sharp_history_that_nothing_clamps_stays_bounded() {
    let cards = Cards::new((160, 1), &[card([0.5, 0.0], |x, _| Some(0.5 + 0.5 * x.sin()))]);
    let pictures = cards.play(&taa(":clamp=none:sharpness=1:blend=0.01:response=0"), 250).unwrap();
    assert!(pictures[249].pixels.iter().all(|pixel| (0.0..=1.001).contains(&pixel[0])));
}
