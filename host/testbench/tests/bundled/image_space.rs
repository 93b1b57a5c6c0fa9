//! `fxaa`, `smaa`, `lens-blur` and `motion-blur`, on cards whose true pictures are known.

use aalab_loader::PluginKind;
use aalab_render::{Lens, Picture};
use aalab_scene::ColourSpace;
use aalab_testbench::cards::{Card, Cards, error};

use crate::plugins::{PLUGINS, spec};

type Shade = fn(f32, f32) -> Option<f32>;

const SIDE: usize = 48;
const SIZE: (u32, u32) = (SIDE as u32, SIDE as u32);
/// The circle of confusion is `8 / 2 - 8 / depth`.
const LENS: Lens = Lens { focal_pixels: 80.0, radius: 0.1, focus_distance: 2.0 };

fn still(depth: f32, shade: Shade) -> Card {
    Card { depth, velocity: [0.0; 2], shade }
}

fn flat(shade: Shade) -> Cards {
    Cards::new(SIZE, &[still(2.0, shade)])
}

fn white_if(inside: bool) -> Option<f32> {
    Some(f32::from(inside))
}

fn apply(name: &str, cards: &Cards) -> [Picture; 2] {
    cards.post_processed(&PLUGINS.post(&spec(name, PluginKind::Post)).unwrap()).unwrap()
}

fn at(picture: &Picture, x: usize, y: usize) -> f32 {
    picture.pixels[y * SIDE + x][0]
}

/// The share of the plain frame's error that is left.
fn share(name: &str, cards: &Cards) -> f32 {
    let ([plain, result], truth) = (apply(name, cards), cards.truth(0.0, 1.0));
    error(&result, &truth) / error(&plain, &truth)
}

#[track_caller]
fn assert_near(actual: f32, expected: f32, tolerance: f32) {
    assert!((actual - expected).abs() <= tolerance, "{actual}, not {expected}");
}

/// Each passes through pixels' corners and the middles of their sides, as its staircase implies.
#[test]
fn smaa_gives_the_exact_coverage_of_a_straight_edge() {
    let edges: [(Shade, f32, bool); 4] = [
        (|x, y| white_if(y < 20.0 + x / 8.0), 0.125, false),
        (|x, y| white_if(y < 20.0 - x / 4.0), -0.25, false),
        (|x, y| white_if(x < 20.0 + y / 4.0), 0.25, true),
        (|x, y| white_if(x < 20.0 - y / 8.0), -0.125, true),
    ];
    for (shade, slope, is_steep) in edges {
        for space in [ColourSpace::Stored, ColourSpace::Linear] {
            let [_, result] = apply("smaa", &Cards { space, ..flat(shade) });
            for (along, across) in (8..40).flat_map(|along| (0..SIDE).map(move |it| (along, it))) {
                let exact = (20.0 + slope * (along as f32 + 0.5) - across as f32).clamp(0.0, 1.0);
                let (x, y) = if is_steep { (across, along) } else { (along, across) };
                assert_near(at(&result, x, y), exact, 1e-5);
            }
        }
    }
}

/// A line through the middles of a pixel's two sides cuts off an eighth of it.
#[test]
fn smaa_cuts_an_eighth_from_each_side_of_a_diagonal() {
    let [_, falling] = apply("smaa", &flat(|x, y| white_if(y < x + 0.5)));
    let [_, rising] = apply("smaa", &flat(|x, y| white_if(y + x < 48.5)));
    for i in 12..36 {
        assert_eq!([i - 1, i, i + 1, i + 2].map(|y| at(&falling, i, y)), [1.0, 0.875, 0.125, 0.0]);
        let column = [46 - i, 47 - i, 48 - i, 49 - i].map(|y| at(&rising, i, y));
        assert_eq!(column, [1.0, 0.875, 0.125, 0.0]);
    }
}

/// A double step places the line to within half of 1 - 0.87, and the truth is good to about 0.02.
#[test]
fn smaa_follows_a_line_that_is_nearly_diagonal() {
    let edges: [Shade; 4] = [
        |x, y| white_if(y < 3.1 + 0.87 * x),
        |x, y| white_if(y < 45.2 - 0.87 * x),
        |x, y| white_if(x < 3.1 + 0.87 * y),
        |x, y| white_if(x < 45.2 - 0.87 * y),
    ];
    for cards in edges.map(flat) {
        let truth = cards.truth(0.0, 0.0);
        let worst = |name| {
            let [_, result] = apply(name, &cards);
            let inner = (10..38).flat_map(|y| y * SIDE + 10..y * SIDE + 38);
            inner.map(|pixel| (result.pixels[pixel][0] - truth[pixel]).abs()).fold(0.0, f32::max)
        };
        let (with, without) = (worst("smaa"), worst("smaa:diagonal=0"));
        assert!(with < 0.1 && without > 0.2, "{with} against {without}");
    }
}

/// Without its corners, a side of 16 is a U, whose line starts half a pixel in.
#[test]
fn smaa_rounds_a_corner_by_the_share_asked_for() {
    let square = flat(|x, y| white_if((x - 24.0).abs().max((y - 24.0).abs()) < 8.0));
    let loss = |name| 1.0 - at(&apply(name, &square)[1], 16, 16);
    let straight = 0.5 * (1.0 - 0.5 / 8.0_f32);
    assert_near(loss("smaa:rounding=1"), 0.5 * (straight + (0.5 * straight).sqrt()), 1e-5);
    assert_near(loss("smaa"), 0.25 * loss("smaa:rounding=1"), 1e-5);
    assert_eq!(loss("smaa:rounding=0"), 0.0);
}

/// Faint stripes end on the strong edge, and would cut each of its treads short.
#[test]
fn smaa_ignores_a_faint_edge_beside_a_strong_one() {
    let cards =
        flat(|x, y| Some(if y < 20.0 + x / 8.0 { 1.0 } else { 0.12 * (x / 3.0 % 2.0).floor() }));
    let (with, without) = (share("smaa", &cards), share("smaa:adaptation=100", &cards));
    assert!(with < 0.6 * without, "{with} against {without}");
}

/// On a tread of 8, the ends are 9 apart, so the shares are 1/2 - 1/9, 1/2 - 2/9 and so on.
#[test]
fn fxaa_ramps_from_each_end_of_a_tread() {
    let [_, across] = apply("fxaa:subpixel=0", &flat(|x, y| white_if(y < 20.0 + x / 8.0)));
    let [_, down] = apply("fxaa:subpixel=0", &flat(|x, y| white_if(x < 20.0 + y / 8.0)));
    // The corner pixel itself has edges both ways, and may take either.
    for step in 1..4 {
        let ramp = 0.5 - (step + 1) as f32 / 9.0;
        assert_near(at(&across, 12 + step, 21), 1.0 - ramp, 1e-5);
        assert_near(at(&across, 19 - step, 22), ramp, 1e-5);
        assert_near(at(&down, 21, 12 + step), 1.0 - ramp, 1e-5);
    }
}

#[test]
fn fxaa_dims_a_lone_pixel_by_its_subpixel_share() {
    let dot = flat(|x, y| white_if(x.floor() == 9.0 && y.floor() == 9.0));
    assert_near(at(&apply("fxaa:subpixel=0.6", &dot)[1], 9, 9), 0.4, 1e-5);
}

/// A step from 0.01 to 0.06 is faint on a screen, but as light it is shown as 0.10 to 0.27.
#[test]
fn contrast_is_judged_as_the_screen_shows_it() {
    let dim = || flat(|x, y| Some(if y < 20.0 + x / 8.0 { 0.06 } else { 0.01 }));
    for name in ["fxaa", "smaa", "smaa:edges=luma"] {
        assert_eq!(share(name, &dim()), 1.0, "{name}");
        assert!(share(name, &Cards { space: ColourSpace::Linear, ..dim() }) < 0.5, "{name}");
    }
}

/// A disc of radius r has a variance of r^2 / 4 along each axis, and a path of l one of l^2 / 12.
#[test]
fn a_line_of_light_keeps_its_energy_and_spreads_as_far_as_it_should() {
    let line: Shade = |x, _| Some(if x.floor() == 24.0 { 50.0 } else { 0.0 });
    let moments = |name, card| {
        let cards = Cards { lens: LENS, space: ColourSpace::Linear, ..Cards::new(SIZE, &[card]) };
        let [_, result] = apply(name, &cards);
        let term = |x: usize, power| at(&result, x, 24) / 50.0 * (x as f32 - 24.0).powi(power);
        [0, 1, 2].map(|power| (0..SIDE).map(|x| term(x, power)).sum::<f32>())
    };
    for radius in [0.5_f32, 1.0, 3.0, -2.0, -7.0, -18.0] {
        let [energy, centre, variance] = moments("lens-blur", still(8.0 / (4.0 - radius), line));
        assert_near(energy, 1.0, 1e-3);
        assert_near(centre, 0.0, 1e-3);
        assert_near(variance / (radius * radius / 4.0), 1.0, 0.05);
    }
    for length in [6.0, -11.0, 16.0] {
        let card = Card { velocity: [length, 0.0], ..still(2.0, line) };
        let [energy, centre, variance] = moments("motion-blur", card);
        assert_near(energy, 1.0, 1e-3);
        assert_near(centre, 0.0, 1e-3);
        assert_near(variance / (length * length / 12.0), 1.0, 0.06);
    }
}

const BLOCK: Shade = |x, y| ((x - 24.0).abs().max((y - 24.0).abs()) < 10.0).then_some(0.9);
const GROUND: Shade = |x, y| Some(0.2 + 0.1 * (0.6 * x).sin() * (0.5 * y).cos());

/// A plain blur by each pixel's own size would stop at the block's outline.
#[test]
fn a_blurred_foreground_spreads_over_a_sharp_background_and_shows_it_through() {
    let near = Cards { lens: LENS, ..Cards::new(SIZE, &[still(1.0, BLOCK), still(2.0, GROUND)]) };
    assert!(share("lens-blur", &near) < 0.25, "{}", share("lens-blur", &near));
    let block = Card { velocity: [9.0, 4.0], ..still(1.0, BLOCK) };
    let moving = Cards::new(SIZE, &[block, still(2.0, GROUND)]);
    assert!(share("motion-blur", &moving) < 0.25, "{}", share("motion-blur", &moving));
}

#[test]
fn a_sharp_foreground_neither_takes_from_a_blurred_background_nor_bleeds_into_it() {
    let ground = Card { velocity: [9.0, 4.0], ..still(100.0, |_, _| Some(0.2)) };
    let cards = Cards { lens: LENS, ..Cards::new(SIZE, &[still(2.0, BLOCK), ground]) };
    for name in ["lens-blur", "motion-blur"] {
        let [_, result] = apply(name, &cards);
        assert!(error(&result, &cards.truth(0.0, 1.0)) < 1e-5, "{name}");
    }
}

/// Only two columns of it are in the frame, and it comes in by eight more.
#[test]
fn an_object_that_the_frame_cuts_goes_on_beyond_it() {
    let wall = Card { velocity: [16.0, 0.0], ..still(1.0, |x, _| (x < 2.0).then_some(1.0)) };
    let cards = Cards::new(SIZE, &[wall, still(2.0, |_, _| Some(0.0))]);
    let [_, result] = apply("motion-blur", &cards);
    for x in 0..10 {
        assert_near(at(&result, x, 24), 0.5 - (x as f32 - 1.5) / 16.0, 0.02);
    }
}
