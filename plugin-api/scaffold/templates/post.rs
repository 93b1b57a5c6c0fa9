//! A post-process to start from: it blurs a little where the contrast is high.

use aalab_plugin_api::{
    Arguments, Description, Frame, Parameter, PostProcess, Property, Result, Stage, export,
};

const ID: &str = "PLUGIN-ID";

struct EdgeBlur {
    threshold: f32,
}

impl PostProcess for EdgeBlur {
    const DESCRIPTION: Description = Description {
        properties: &[Property::EdgeSmoothing],
        weakness: "It sees only four neighbours, so a long staircase stays one.",
        parameters: &[Parameter::number("threshold", "The least contrast", 0.1, [0.0, 1.0])],
        ..Description::new(ID, "Blurs edges")
    };
    const STAGE: Stage = Stage::Display;
    // aalab.h lists the others, such as depth and motion.
    const PLANES: &'static str = "colour";

    fn new(arguments: &Arguments) -> Result<Self> {
        Ok(Self { threshold: arguments.number("threshold") })
    }

    fn apply(&self, frame: &Frame, rgb: [&mut [f32]; 3]) -> Result<()> {
        let (width, height) = (frame.width as usize, frame.height as usize);
        for (output, colour) in rgb.into_iter().zip(&frame.planes[0]) {
            let at = |x: usize, y: usize| colour[y.min(height - 1) * width + x.min(width - 1)];
            for (pixel, output) in output.iter_mut().enumerate() {
                let (x, y) = (pixel % width, pixel / width);
                let (left, up) = (x.saturating_sub(1), y.saturating_sub(1));
                let own = at(x, y);
                let steps = [at(left, y), at(x + 1, y), at(x, up), at(x, y + 1)].map(|it| it - own);
                let edges = steps.iter().filter(|step| step.abs() > self.threshold);
                *output = own + 0.125 * edges.sum::<f32>();
            }
        }
        Ok(())
    }
}

export!(post: EdgeBlur);
