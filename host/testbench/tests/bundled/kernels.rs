//! Kernels against their closed forms.

use std::f32::consts::PI;

use aalab_loader::{Interface, PluginKind};
use aalab_render::methods::Kernel;

use crate::plugins::{PLUGINS, ids, spec};

fn kernel(name: &str) -> aalab_loader::Kernel {
    PLUGINS.kernel(&spec(name, PluginKind::Kernel)).unwrap()
}

fn weight(kernel: &impl Kernel, x: f32) -> f32 {
    let mut weight = [0.0];
    kernel.evaluate(&[x], &mut weight).unwrap();
    weight[0]
}

#[test]
fn weights_match_the_formulas() {
    let floor = (-4.5f32).exp();
    let lanczos = |lobe: f32| lobe / (PI * PI);
    let cases: [(&str, f32, [f32; 4]); 8] = [
        ("box", 0.5, [1.0, 0.5, 0.0, 0.0]),
        ("triangle", 1.0, [1.0, 0.5, 0.0, 0.0]),
        ("gaussian", 1.5, [1.0 - floor, (-0.5f32).exp() - floor, (-2.0f32).exp() - floor, 0.0]),
        ("mitchell", 2.0, [8.0 / 9.0, 77.0 / 144.0, 1.0 / 18.0, -5.0 / 144.0]),
        ("mitchell:b=1:c=0", 2.0, [2.0 / 3.0, 23.0 / 48.0, 1.0 / 6.0, 1.0 / 48.0]),
        ("catmull-rom", 2.0, [1.0, 9.0 / 16.0, 0.0, -1.0 / 16.0]),
        ("lanczos3", 3.0, [1.0, lanczos(6.0), 0.0, lanczos(-4.0 / 3.0)]),
        ("blackman-harris", 1.5, [1.0, 0.520_575, 0.055_645, 0.0]),
    ];
    for (name, radius, expected) in cases {
        let kernel = kernel(name);
        assert_eq!(kernel.radius(), radius, "{name}");
        for (x, expected) in [0.0, 0.5, 1.0, 1.5].into_iter().zip(expected) {
            assert!((weight(&kernel, x) - expected).abs() < 1e-6, "{name} at {x}");
        }
    }
}

#[test]
fn kernels_are_even_and_end_at_their_radius() {
    for name in ids(Interface::Kernel) {
        let kernel = kernel(&name);
        for x in (0..400).map(|step| step as f32 / 64.0).chain([1e30]) {
            assert_eq!(weight(&kernel, x), weight(&kernel, -x), "{name} at {x}");
            assert!(x <= kernel.radius() || weight(&kernel, x) == 0.0, "{name} at {x}");
        }
    }
}

#[test]
fn polynomial_kernels_sum_to_one_at_any_phase() {
    for name in ["box", "triangle", "mitchell", "mitchell:b=0.2:c=0.9", "catmull-rom"] {
        let kernel = kernel(name);
        for phase in (0..16).map(|step| step as f32 / 16.0) {
            let sum: f32 = (-3..=3).map(|tap| weight(&kernel, tap as f32 + phase)).sum();
            assert!((sum - 1.0).abs() < 1e-6, "{name} at {phase}");
        }
    }
}
