//! Smooth windows, and the sinc under one.

use std::f32::consts::PI;

use aalab_plugin_api::{Arguments, Description, Kernel, Parameter, Property, Result};

pub struct Gaussian {
    sigma: f32,
    radius: f32,
    /// The bell's height at the radius, taken off so that the kernel has no step there.
    floor: f32,
}

fn bell(sigmas: f32) -> f32 {
    (-0.5 * sigmas * sigmas).exp()
}

impl Kernel for Gaussian {
    const DESCRIPTION: Description = Description {
        technique: "gaussian",
        properties: &[Property::NoOvershoot],
        source: "Turkowski, Filters for Common Resampling Tasks, 1990",
        weakness: "Soft: it buys its low aliasing with blur.",
        parameters: &[
            Parameter::number("sigma", "The standard deviation, in pixels", 0.5, [0.3, 2.0]),
            Parameter::number("cutoff", "The radius, in standard deviations", 3.0, [2.0, 4.0]),
        ],
        ..Description::new("gaussian", "A bell curve, lowered to end at zero")
    };

    fn new(arguments: &Arguments) -> Result<Self> {
        let (sigma, cutoff) = (arguments.number("sigma"), arguments.number("cutoff"));
        Ok(Self { sigma, radius: sigma * cutoff, floor: bell(cutoff) })
    }

    fn radius(&self) -> f32 {
        self.radius
    }

    fn weight(&self, x: f32) -> f32 {
        if x.abs() < self.radius { (bell(x / self.sigma) - self.floor).max(0.0) } else { 0.0 }
    }
}

pub struct Lanczos3;

fn sinc(x: f32) -> f32 {
    if x.abs() < 1e-4 { 1.0 } else { (PI * x).sin() / (PI * x) }
}

impl Kernel for Lanczos3 {
    const DESCRIPTION: Description = Description {
        technique: "lanczos3",
        properties: &[Property::Interpolation],
        source: "Turkowski, Filters for Common Resampling Tasks, 1990",
        weakness: "Rings at hard edges, is the widest to apply, and with few random samples \
                   a pixel's weights can cancel.",
        ..Description::new("lanczos3", "A sinc of three lobes under a sinc window")
    };

    fn new(_: &Arguments) -> Result<Self> {
        Ok(Self)
    }

    fn radius(&self) -> f32 {
        3.0
    }

    fn weight(&self, x: f32) -> f32 {
        if x.abs() < 3.0 { sinc(x) * sinc(x / 3.0) } else { 0.0 }
    }
}

pub struct BlackmanHarris {
    radius: f32,
}

impl Kernel for BlackmanHarris {
    const DESCRIPTION: Description = Description {
        technique: "blackman-harris",
        properties: &[Property::NoOvershoot],
        source: "Harris, On the Use of Windows for Harmonic Analysis with the Discrete Fourier \
                 Transform, 1978",
        weakness: "With no negative lobe it cannot restore the contrast of fine detail.",
        parameters: &[Parameter::number("radius", "Half the width, in pixels", 1.5, [1.0, 4.0])],
        ..Description::new("blackman-harris", "The four-term cosine window")
    };

    fn new(arguments: &Arguments) -> Result<Self> {
        Ok(Self { radius: arguments.number("radius") })
    }

    fn radius(&self) -> f32 {
        self.radius
    }

    fn weight(&self, x: f32) -> f32 {
        if x.abs() >= self.radius {
            return 0.0;
        }
        let cosine = |multiple: f32| (multiple * PI * x / self.radius).cos();
        0.35875 + 0.48829 * cosine(1.0) + 0.14128 * cosine(2.0) + 0.01168 * cosine(3.0)
    }
}
