//! What the film positions of each known point sampler must be like.

use super::Tested;
use crate::PluginUnderTest;
use crate::property::points::{
    Measure, Points, SIDE, STANDARD_ERRORS, at_counts, even, in_every_pixel, net, one_in_each_cell,
    one_in_each_line, spaced, uniform,
};

pub fn tests(plugin: PluginUnderTest, technique: &str) -> Vec<Tested> {
    const UNIFORM: (&str, &[u32], Measure) = ("uniformity", &[16], uniform);
    const EVEN: (&str, &[u32], Measure) = ("evenness", &[16], even);
    let properties: &[(&str, &[u32], Measure)] = match technique {
        "grid" => &[("strata", &[1, 4, 9, 16], at_cell_centres)],
        "random" => &[UNIFORM, ("independence", &[4, 16], |points| independent(points, 1))],
        "stratified" => &[
            ("strata", &[4, 9, 16], one_in_each_cell),
            UNIFORM,
            ("independence", &[4, 16], |points| independent(points, points.count)),
        ],
        "multi-jitter" => &[
            ("strata", &[16], |points| {
                one_in_each_cell(points).and_then(|_| one_in_each_line(points))
            }),
            EVEN,
        ],
        "rotated-grid" => &[("strata", &[4], one_in_each_line), EVEN],
        "sobol" | "zsobol" | "pmj02" => &[("strata", &[16], net), EVEN],
        "poisson" => &[("spacing", &[16], spaced), EVEN],
        "jitter-table" => &[("evenness", &[8], even)],
        _ => &[EVEN],
    };
    properties
        .iter()
        .map(|&(name, counts, measure)| (name, at_counts(plugin, counts, measure)))
        .collect()
}

fn at_cell_centres(points: &Points) -> Result<String, String> {
    one_in_each_cell(points)?;
    let side = points.count.isqrt() as f32;
    let is_central = |value: &f32| ((value * side).fract() - 0.5).abs() < 0.01;
    in_every_pixel(points, "its samples at the centres of a square grid's cells", |pixel| {
        pixel.as_flattened().iter().all(is_central)
    })
}

/// The centroid of independent samples has a known variance, and owes nothing to its neighbours.
fn independent(points: &Points, strata: usize) -> Result<String, String> {
    let (count, pixels) = (points.count as f32, (SIDE * SIDE) as f32);
    let deviation = (12.0 * count * strata as f32).sqrt().recip();
    let centroid = |axis: usize| -> Vec<f32> {
        points
            .pixels()
            .map(|pixel| {
                (pixel.iter().map(|point| point[axis]).sum::<f32>() / count - 0.5) / deviation
            })
            .collect()
    };
    let axes = [centroid(0), centroid(1)];
    let covariance = |first: &[f32], second: &[f32], lag: usize| {
        first.iter().zip(&second[lag..]).map(|(a, b)| a * b).sum::<f32>() / pixels
    };
    if points.pixels().all(|pixel| pixel == &points.positions[..points.count]) {
        return Err("every pixel has the same samples".to_owned());
    }
    for (name, values) in ["x", "y"].iter().zip(&axes) {
        let variance = covariance(values, values, 0);
        if variance.ln().abs() > STANDARD_ERRORS * (2.0 / pixels).sqrt() {
            let cause = if variance > 1.0 { "they move together" } else { "they are too regular" };
            return Err(format!(
                "the samples' mean {name} varies {variance:.2} times as much as it should: {cause}"
            ));
        }
        if [1, SIDE]
            .iter()
            .any(|lag| covariance(values, values, *lag).abs() > STANDARD_ERRORS / pixels.sqrt())
        {
            return Err("neighbouring pixels have related samples".to_owned());
        }
    }
    if covariance(&axes[0], &axes[1], 0).abs() > STANDARD_ERRORS / pixels.sqrt() {
        return Err("x and y are related".to_owned());
    }
    Ok("the samples vary as independent ones do".to_owned())
}
