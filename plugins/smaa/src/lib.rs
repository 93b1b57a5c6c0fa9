//! Subpixel morphological antialiasing in its 1x form: find edges, work out the line that each
//! pattern of them stands for, and blend by the area that the line cuts from each pixel.

mod edges;
mod patterns;

use aalab_imaging::{Colour, frame_size, larger};
use aalab_plugin_api::{
    Arguments, Description, Frame, Parameter, PostProcess, Property, Result, Stage, export,
};
use edges::Detector;
use patterns::Patterns;

struct Smaa {
    detector: Detector,
    patterns: Patterns,
}

impl PostProcess for Smaa {
    const DESCRIPTION: Description = Description {
        properties: &[Property::EdgeSmoothing],
        source: "Jimenez, Echevarria, Sousa and Gutierrez, SMAA: Enhanced Subpixel Morphological \
                 Antialiasing, 2012",
        weakness: "It cannot restore what no ray hit, so thin lines stay broken and flicker. An \
                   edge along an axis stays hard, and moves in whole pixels.",
        parameters: &[
            Parameter::choice("edges", "What edges are found in", &["colour", "luma"]),
            Parameter::number("threshold", "The least contrast of an edge", 0.1, [0.0, 0.5]),
            Parameter::number(
                "adaptation",
                "An edge is dropped beside one this many times as strong",
                2.0,
                [1.0, 100.0],
            ),
            Parameter::integer("search", "Pixels to follow an edge each way", 32, [1, 256]),
            Parameter::integer("diagonal", "Pixels to follow a diagonal each way", 8, [0, 32]),
            Parameter::number("rounding", "How much a sharp corner is rounded", 0.25, [0.0, 1.0]),
        ],
        ..Description::new("smaa", "Rebuilds the lines behind staircases, diagonals and corners")
    };
    // Coverage mixes the renderer's own values, so only the contrast is made perceptual.
    const STAGE: Stage = Stage::Radiance;
    const PLANES: &'static str = "colour";

    fn new(arguments: &Arguments) -> Result<Self> {
        Ok(Self {
            detector: Detector {
                by_luma: arguments.text("edges") == "luma",
                threshold: arguments.number("threshold"),
                adaptation: arguments.number("adaptation"),
            },
            patterns: Patterns {
                search: arguments.integer("search") as usize,
                diagonal_search: arguments.integer("diagonal") as usize,
                rounding: arguments.number("rounding"),
            },
        })
    }

    fn apply(&self, frame: &Frame, mut rgb: [&mut [f32]; 3]) -> Result<()> {
        let ([width, height], colour) = (frame_size(frame), &frame.planes[0]);
        rgb.iter_mut().zip(colour).for_each(|(output, input)| output.copy_from_slice(input));
        let areas = self.patterns.areas(&self.detector.edges(frame));
        for y in 0..height {
            for (x, &[above, below, left, right]) in
                areas.values[areas.place(0, y)..][..width].iter().enumerate()
            {
                if above + below + left + right == 0.0 {
                    continue;
                }
                // A pixel blends along one axis only, or a staircase's corner would count twice.
                let is_sideways = larger(left, right) > larger(above, below);
                let (before, after, step) =
                    if is_sideways { (left, right, 1) } else { (above, below, width) };
                let pixel = y * width + x;
                let own = Colour::read(colour, pixel);
                // There is no edge at the picture's border, so a neighbour with an area exists.
                let part = |area: f32, other: usize| match area > 0.0 {
                    true => {
                        own.towards(Colour::read(colour, other), area) * (area / (before + after))
                    }
                    false => Colour::default(),
                };
                let blend = part(before, pixel.wrapping_sub(step)) + part(after, pixel + step);
                blend.write(&mut rgb, pixel);
            }
        }
        Ok(())
    }
}

export!(post: Smaa);
