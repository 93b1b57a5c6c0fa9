//! The analysis of samplers, against published rates and closed forms.

use aalab_loader::PluginKind;
use aalab_results::SamplerAnalysis;
use aalab_testbench::PluginUnderTest;
use aalab_testbench::analysis::analyse_sampler;

use crate::plugins::{PLUGINS, spec};

fn analysis(name: &str) -> SamplerAnalysis {
    analyse_sampler(PluginUnderTest::new(&PLUGINS, &spec(name, PluginKind::Sampler))).unwrap()
}

/// On the smooth integrand, then on the quarter disc.
fn slopes(name: &str) -> [f64; 2] {
    let curves = analysis(name).convergence;
    [0, 1].map(|integrand| curves[integrand].slope.unwrap())
}

#[test]
fn errors_fall_at_the_published_rates() {
    let published = [
        ("random", [-0.5, -0.5]),
        ("stratified", [-1.0, -0.75]),
        ("sobol:scramble=xor", [-1.0, -0.8]),
    ];
    for (name, expected) in published {
        let slopes = slopes(name);
        assert!((0..2).all(|i| (slopes[i] - expected[i]).abs() < 0.07), "{name}: {slopes:?}");
    }
    for name in ["sobol", "zsobol", "pmj02"] {
        let [smooth, edge] = slopes(name);
        assert!(smooth <= -1.3 && (edge + 0.75).abs() < 0.07, "{name}: {smooth}, {edge}");
    }
}

#[test]
fn random_points_have_their_closed_forms() {
    let analysis = analysis("random");
    for [_, power] in analysis.spectrum.unwrap().radial {
        assert!((power - 1.0).abs() < 0.12, "{power}");
    }
    // The mean square is (1/4 - 1/9) / n, and a mean of roots is a little lower.
    for [count, discrepancy] in analysis.discrepancy {
        let ratio = discrepancy / (5.0 / 36.0 / count).sqrt();
        assert!((0.7..1.2).contains(&ratio), "{count}: {ratio}");
    }
    let share = std::f64::consts::FRAC_PI_4;
    for [count, error] in &analysis.convergence[1].points {
        let ratio = error / (4.0 * (share * (1.0 - share) / count).sqrt());
        assert!((ratio - 1.0).abs() < 0.15, "{count}: {ratio}");
    }
}

#[test]
fn a_jittered_grid_has_its_known_spectrum() {
    let power = analysis("stratified").spectrum.unwrap().power;
    let centre = power.values.len() / 2;
    for frequency in 1..=12 {
        let angle = std::f32::consts::PI * frequency as f32 / 8.0;
        let expected = 1.0 - (angle.sin() / angle).powi(2);
        let measured = power.values[centre + frequency];
        assert!((measured / expected - 1.0).abs() < 0.25, "{frequency}: {measured}");
    }
}

#[test]
fn region_samplers_are_counted_by_their_rays() {
    let quincunx = analysis("quincunx");
    assert_eq!(quincunx.patterns[0].points.len(), 8 * 8 + 9 * 9);
    assert_eq!((quincunx.convergence[0].points.len(), quincunx.convergence[0].slope), (1, None));
    for name in ["adaptive-variance", "adaptive-recursive"] {
        assert!(slopes(name).iter().all(|&slope| slope < -0.6), "{name}: {:?}", slopes(name));
    }
}

#[test]
fn random_points_have_their_closed_forms_in_4_and_8_dimensions() {
    use std::f64::consts::PI;
    // The integrals of exp(-x^2) and of its square from 0 to 1.
    let gaussian = |d: i32| 0.598_144_006_7_f64.powi(d) - 0.746_824_132_8_f64.powi(2 * d);
    let ball = |share: f64| share * (1.0 - share);
    let variances = [gaussian(4), ball(PI.powi(2) / 32.0), gaussian(8), ball(PI.powi(4) / 6144.0)];
    let curves = analysis("random").convergence;
    assert_eq!(curves.len(), 6);
    for (curve, variance) in curves[2..].iter().zip(variances) {
        assert_eq!(curve.points.len(), 4);
        for [count, error] in &curve.points {
            let ratio = error / (variance / count).sqrt();
            assert!((ratio - 1.0).abs() < 0.25, "{} at {count}: {ratio}", curve.integrand);
        }
    }
}

#[test]
fn dimensions_that_are_not_served_are_random() {
    let grid = analysis("grid");
    assert_eq!(grid.dimensions.len(), 2);
    assert!(grid.convergence[2..].iter().all(|curve| (curve.slope.unwrap() + 0.5).abs() < 0.12));
    assert_eq!(grid.error_spectrum, None);
}

#[test]
fn each_pair_of_sobols_dimensions_is_a_net() {
    let dimensions = analysis("sobol").dimensions;
    assert_eq!(dimensions.len(), 12);
    for [x, y] in dimensions.as_chunks().0 {
        let cells = x.iter().zip(y).map(|(x, y)| (x / 64, y / 64));
        assert_eq!(cells.collect::<std::collections::BTreeSet<_>>().len(), 256);
    }
}

#[test]
fn independent_pixels_have_white_error_and_morton_order_makes_it_blue() {
    let radial = |name| analysis(name).error_spectrum.unwrap().radial;
    assert!(radial("random").iter().all(|[_, power]| (power - 1.0).abs() < 0.25));
    let blue = radial("zsobol");
    assert!(blue[0][1] < 0.2 && blue[15][1] > 1.0, "{blue:?}");
}
