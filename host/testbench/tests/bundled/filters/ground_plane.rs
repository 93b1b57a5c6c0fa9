//! Error on a checker floor at one sample a pixel, against the box-filtered checker.

use super::support::*;

const WIDTH: usize = 96;
const HEIGHT: usize = 64;
const SQUARE: u32 = 16;

/// The position in texels that a point of the film sees.
fn floor(x: f32, y: f32) -> [f32; 2] {
    let (depth, side) = (130.0 / (y + 6.0), x - 48.0);
    [(0.8 * side - 57.6) * depth, (0.6 * side + 76.8) * depth]
}

fn checker([x, y]: [f32; 2]) -> f32 {
    ((x / SQUARE as f32).floor() + (y / SQUARE as f32).floor()).rem_euclid(2.0)
}

#[test]
fn error_falls_from_nearest_to_trilinear_to_the_anisotropic_filters() {
    let image = grey(128, 128, |x, y| checker([x as f32, y as f32]));
    let pixels = (0..WIDTH * HEIGHT).map(|index| ((index % WIDTH) as f32, (index / WIDTH) as f32));
    let mut random = generator(4);
    let (mut lookups, mut truth) = (Vec::new(), Vec::new());
    for (x, y) in pixels {
        let step = |to: [f32; 2], from: [f32; 2]| [to[0] - from[0], to[1] - from[1]];
        let across = step(floor(x + 1.0, y + 0.5), floor(x, y + 0.5));
        let down = step(floor(x + 0.5, y + 1.0), floor(x + 0.5, y));
        lookups.push(At::new(floor(x + 0.5, y + 0.5), across, down));
        let sample = |stratum: u16| {
            let [dx, dy] =
                [stratum % 32, stratum / 32].map(|n| f32::from(n) + random.random::<f32>());
            checker(floor(x + dx / 32.0, y + dy / 32.0))
        };
        truth.push((0..1024).map(sample).sum::<f32>() / 1024.0);
    }
    let rmse = |filter: &str| {
        let colours = Filtered::new(filter, &image).colours(&lookups);
        let squares = colours.iter().zip(&truth).map(|(colour, truth)| (colour[0] - truth).powi(2));
        (squares.sum::<f32>() / truth.len() as f32).sqrt()
    };
    let (nearest, trilinear) = (rmse("nearest"), rmse("trilinear"));
    assert!(nearest > trilinear, "{nearest} against {trilinear}");
    for filter in ["anisotropic", "ewa", "footprint"] {
        assert!(rmse(filter) < trilinear, "{filter}: {} against {trilinear}", rmse(filter));
    }
}
