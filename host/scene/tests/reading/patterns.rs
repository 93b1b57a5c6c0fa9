use std::f64::consts::{PI, TAU};

use aalab_scene::ColourSpace::{Linear, Stored};
use aalab_scene::Texture;

use crate::{lines, parse, scene_with_primitive};

const TYPES: [&str; 9] =
    ["checker", "stripes", "grid", "bricks", "dots", "arcs", "star", "zone-plate", "waves"];

fn texture(name: &str, keys: &str) -> Texture {
    let keys = format!(r#""type": "cube", "texturePattern": {{"type": "{name}", {keys}}}"#);
    parse(&scene_with_primitive(&keys)).unwrap().textures.remove(0)
}

#[test]
fn a_texel_is_the_mean_over_its_square() {
    const SIZE: u32 = 25;
    const FINE: u32 = 48;
    let colours = "[[0, 0, 1], [0.5, 0.2, 0.6], [1, 0.9, 0]]";
    for (name, width) in TYPES.into_iter().flat_map(|name| [(name, 0.04), (name, 0.6)]) {
        let texture = texture(
            name,
            &format!(r#""size": {SIZE}, "count": 3, "width": {width}, "colors": {colours}"#),
        );
        let (pattern, space) =
            (texture.pattern().unwrap(), if width < 0.5 { Stored } else { Linear });
        let mut squares = 0.0;
        for (index, texel) in (0..).zip(&texture.image(space).texels) {
            // Each point has a row and a column of its own, so that straight edges are resolved.
            let at = |cell: u32, coarse: u32, fine: u32| {
                (cell as f32 + ((coarse * FINE + fine) as f32 + 0.5) / (FINE * FINE) as f32)
                    / SIZE as f32
            };
            let points = (0..FINE * FINE).map(|point| (point % FINE, point / FINE));
            let reds = points.map(|(a, b)| {
                pattern.evaluate(at(index % SIZE, a, b), at(index / SIZE, b, a), space)[0]
            });
            let error = texel[0] - reds.sum::<f32>() / (FINE * FINE) as f32;
            assert!(error.abs() < 0.08, "{name}, width {width}, texel {index}: {error}");
            squares += error * error;
        }
        let rmse = (squares / (SIZE * SIZE) as f32).sqrt();
        assert!(rmse < 0.012, "{name}, width {width}: {rmse}");
    }
}

#[test]
fn figures_cover_their_areas() {
    let width = 0.3;
    for (name, area) in [
        ("checker", 0.5),
        ("stripes", width),
        ("grid", 1.0 - (1.0 - width) * (1.0 - width)),
        ("dots", PI * width * width / 4.0),
        ("arcs", PI * width / 2.0),
    ] {
        let texture = texture(name, &format!(r#""size": 101, "count": 4, "width": {width}"#));
        let sum: f64 = texture.image(Stored).texels.iter().map(|texel| f64::from(texel[0])).sum();
        assert!((sum / 10201.0 - area).abs() < 1e-3, "{name}: {}", sum / 10201.0);
    }
}

#[test]
fn the_zone_plate_and_the_star_follow_their_formulas() {
    let (plate, star) =
        (texture("zone-plate", r#""count": 32"#), texture("star", r#""count": 36"#));
    for index in 0..10_000 {
        let (u, v) = ((index % 100) as f32 / 100.0 + 0.003, (index / 100) as f32 / 100.0 + 0.001);
        let (x, y) = (f64::from(u) - 0.5, f64::from(v) - 0.5);
        let shade =
            |texture: &Texture| f64::from(texture.pattern().unwrap().evaluate(u, v, Stored)[0]);
        assert!((shade(&plate) - (0.5 + 0.5 * (TAU * 128.0 * (x * x + y * y)).cos())).abs() < 1e-4);
        let wave = (36.0 * y.atan2(x)).cos();
        assert!(wave.abs() < 1e-3 || shade(&star) == f64::from(wave < 0.0));
    }
}

#[test]
fn patterns_repeat_and_take_any_finite_point() {
    for name in TYPES {
        let texture = texture(name, r#""count": 5"#);
        let at = |u, v| texture.pattern().unwrap().evaluate(u, v, Linear);
        for step in 0..64 {
            let (u, v) = (step as f32 / 64.0, (step * 27 % 64) as f32 / 64.0);
            assert_eq!(at(u, v), at(u - 3.0, v + 17.0), "{name}");
        }
        for extreme in [f32::MAX, f32::MIN, -1e-30, -0.0, 0.5, 1.0, 3e9] {
            assert!(at(extreme, extreme).iter().all(|value| (0.0..=1.0).contains(value)), "{name}");
        }
    }
}

/// Stored ground truth depends on the figures, and a scene's hash would not show a change in one.
#[test]
fn figures_are_stable() {
    insta::assert_snapshot!(lines(TYPES.map(|name| {
        let texture = texture(name, r#""count": 5"#);
        let shades = (0..80).map(|step| {
            let shade = texture.pattern().unwrap().evaluate(
                step as f32 * 0.0171,
                step as f32 * 0.0413,
                Stored,
            )[0];
            char::from(b'0' + (shade * 9.0) as u8)
        });
        format!("{name:10} {}", shades.collect::<String>())
    })));
}

/// Baking skips a texel that a figure calls clear of any edge, so a wrong clearance would show here.
#[test]
fn leaves_and_text_bake_to_their_means_and_are_stable() {
    let means = [("leaves", 1), ("text", 5)].map(|(name, count)| {
        let texture = texture(name, &format!(r#""size": 100, "count": {count}"#));
        let (pattern, image) = (texture.pattern().unwrap(), texture.image(Stored));
        for (index, texel) in (0..).zip(&image.texels) {
            let at = |cell: u32, step: u32| (cell as f32 + (step as f32 + 0.5) / 144.0) / 100.0;
            let shade = |step| {
                pattern.evaluate(at(index % 100, step), at(index / 100, step * 89 % 144), Stored)[0]
            };
            let error = texel[0] - (0..144).map(shade).sum::<f32>() / 144.0;
            assert!(error.abs() < 0.08, "{name}, texel {index}: {error}");
        }
        let row = image.texels[5000..5080]
            .iter()
            .map(|texel| char::from(b'0' + (texel[0] * 9.0 + 0.01) as u8));
        format!("{name:10} {}", row.collect::<String>())
    });
    insta::assert_snapshot!(lines(means));
}
