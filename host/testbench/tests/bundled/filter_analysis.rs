//! The analysis of texture filters, against filters whose answers are known.

use std::f64::consts::PI;

use aalab_loader::PluginKind;
use aalab_results::{FilterAnalysis, Footprint};
use aalab_testbench::PluginUnderTest;
use aalab_testbench::analysis::analyse_filter;

use crate::plugins::{PLUGINS, spec};

fn analysis(name: &str) -> FilterAnalysis {
    analyse_filter(PluginUnderTest::new(&PLUGINS, &spec(name, PluginKind::Filter))).unwrap()
}

fn sinc(x: f64) -> f64 {
    if x == 0.0 { 1.0 } else { (PI * x).sin() / (PI * x) }
}

/// The sum of each texel's weight times a function of its offset.
fn moment(footprint: &Footprint, of: impl Fn(f32, f32) -> f32) -> f32 {
    let side = footprint.weights.side as usize;
    let offset = |along: usize| along as f32 - (side / 2) as f32;
    let cells = footprint.weights.values.iter().enumerate();
    cells.map(|(cell, weight)| weight * of(offset(cell % side), offset(cell / side))).sum()
}

#[test]
fn bilinear_is_a_tent_one_texel_wide() {
    let analysis = analysis("bilinear");
    for footprint in &analysis.footprints {
        let centre = moment(footprint, |x, y| f32::from(x == 0.0 && y == 0.0));
        assert!(
            (centre - 0.75 * 0.75).abs() < 2e-3
                && (moment(footprint, |_, _| 1.0) - 1.0).abs() < 5e-3
        );
    }
    for &[frequency, gain] in &analysis.frequency_response[0].points {
        assert!((gain - sinc(frequency / 6.0).powi(2)).abs() < 0.01, "{frequency}: {gain}");
    }
    let cost = analysis.cost.unwrap();
    assert!(cost.ns_per_lookup > 0.0 && cost.memory_bytes.unwrap() >= 3 * 512 * 512);
}

/// At a whole level, the box that made the level and the tent that reads it give three sincs.
#[test]
fn trilinear_blurs_both_axes_by_the_longer() {
    let curves = analysis("trilinear").frequency_response;
    for (curve, widths) in [(&curves[1], 4.0), (&curves[2], 1.0)] {
        for &[frequency, gain] in &curve.points {
            let texel = sinc(frequency * widths / 16.0);
            let expected = (sinc(frequency * widths).powi(3) / texel).abs();
            assert!((gain - expected).abs() < 0.01, "{}, {frequency}: {gain}", curve.label);
        }
    }
}

#[test]
fn an_anisotropic_footprint_lies_along_the_major_axis() {
    for footprint in
        analysis("ewa").footprints.iter().filter(|footprint| footprint.eccentricity > 1.0)
    {
        let skew = moment(footprint, |x, y| 2.0 * x * y);
        let angle = 0.5 * skew.atan2(moment(footprint, |x, y| x * x - y * y)).to_degrees();
        assert!((angle - footprint.angle_degrees).abs() < 2.0, "{angle}");
        assert!((moment(footprint, |_, _| 1.0) - 1.0).abs() < 0.03);
    }
}
