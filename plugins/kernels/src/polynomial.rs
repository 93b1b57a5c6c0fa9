//! Piecewise polynomials of degree zero, one and three.

use aalab_plugin_api::{Arguments, Description, Kernel, Parameter, Property, Result};

const CUBIC_SOURCE: &str =
    "Mitchell and Netravali, Reconstruction Filters in Computer Graphics, 1988";

pub struct BoxKernel {
    radius: f32,
}

impl Kernel for BoxKernel {
    const DESCRIPTION: Description = Description {
        technique: "box",
        properties: &[Property::NoOvershoot, Property::PartitionOfUnity],
        source: "Smith, A Pixel Is Not a Little Square, 1995",
        weakness: "Lets the most aliasing through: its response falls only as 1/f.",
        parameters: &[Parameter::number("radius", "Half the width, in pixels", 0.5, [0.5, 4.0])],
        ..Description::new("box", "The plain mean")
    };

    fn new(arguments: &Arguments) -> Result<Self> {
        Ok(Self { radius: arguments.number("radius") })
    }

    fn radius(&self) -> f32 {
        self.radius
    }

    /// A tap on the very edge is shared by the boxes on both sides.
    fn weight(&self, x: f32) -> f32 {
        0.5 * (f32::from(x.abs() < self.radius) + f32::from(x.abs() <= self.radius))
    }
}

pub struct Triangle {
    radius: f32,
}

impl Kernel for Triangle {
    const DESCRIPTION: Description = Description {
        technique: "triangle",
        properties: &[Property::Interpolation, Property::NoOvershoot, Property::PartitionOfUnity],
        source: "Turkowski, Filters for Common Resampling Tasks, 1990",
        weakness: "Blurs detail that the image could hold, and still passes some that it cannot.",
        parameters: &[Parameter::number("radius", "Half the width, in pixels", 1.0, [0.75, 4.0])],
        ..Description::new("triangle", "Weights that fall linearly; also called tent")
    };

    fn new(arguments: &Arguments) -> Result<Self> {
        Ok(Self { radius: arguments.number("radius") })
    }

    fn radius(&self) -> f32 {
        self.radius
    }

    fn weight(&self, x: f32) -> f32 {
        (1.0 - x.abs() / self.radius).max(0.0)
    }
}

pub struct Mitchell {
    b: f32,
    c: f32,
}

impl Kernel for Mitchell {
    const DESCRIPTION: Description = Description {
        technique: "mitchell",
        properties: &[Property::PartitionOfUnity],
        source: CUBIC_SOURCE,
        weakness: "A compromise: slightly soft, with a faint halo at hard edges.",
        parameters: &[
            Parameter::number("b", "More blurs", 1.0 / 3.0, [0.0, 1.0]),
            Parameter::number("c", "More rings", 1.0 / 3.0, [0.0, 1.0]),
        ],
        ..Description::new("mitchell", "The cubic that balances blur against ringing")
    };

    fn new(arguments: &Arguments) -> Result<Self> {
        Ok(Self { b: arguments.number("b"), c: arguments.number("c") })
    }

    fn radius(&self) -> f32 {
        2.0
    }

    fn weight(&self, x: f32) -> f32 {
        cubic(self.b, self.c, x)
    }
}

pub struct CatmullRom;

impl Kernel for CatmullRom {
    const DESCRIPTION: Description = Description {
        technique: "catmull-rom",
        properties: &[Property::Interpolation, Property::PartitionOfUnity],
        source: CUBIC_SOURCE,
        weakness: "Its negative lobes leave a halo at hard edges and amplify noise.",
        ..Description::new("catmull-rom", "The sharp, interpolating cubic")
    };

    fn new(_: &Arguments) -> Result<Self> {
        Ok(Self)
    }

    fn radius(&self) -> f32 {
        2.0
    }

    fn weight(&self, x: f32) -> f32 {
        cubic(0.0, 0.5, x)
    }
}

/// Mitchell and Netravali's two-parameter family, with the outer piece factored about its zero.
fn cubic(b: f32, c: f32, x: f32) -> f32 {
    let x = x.abs();
    if x < 1.0 {
        ((2.0 - 1.5 * b - c) * x + (2.0 * b + c - 3.0)) * x * x + (1.0 - b / 3.0)
    } else {
        let rest = (2.0 - x).max(0.0);
        ((b / 6.0 + c) * rest - c) * rest * rest
    }
}
