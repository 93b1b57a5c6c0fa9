//! Multisampling with the standard sample locations of Direct3D and Vulkan.
//!
//! The host finds what covers each sample, and shades each primitive once in a pixel.

use aalab_plugin_api::{
    Arguments, Description, Parameter, PointSampler, Result, SampleIds, SamplerSettings, Shading,
    export,
};

// In sixteenths of a pixel from its top left corner.
const TWO: &[[u8; 2]] = &[[12, 12], [4, 4]];
const FOUR: &[[u8; 2]] = &[[6, 2], [14, 6], [2, 10], [10, 14]];
const EIGHT: &[[u8; 2]] = &[[9, 5], [7, 11], [13, 9], [5, 3], [3, 13], [1, 7], [11, 15], [15, 1]];
#[rustfmt::skip]
const SIXTEEN: &[[u8; 2]] = &[
    [9, 9], [7, 5], [5, 10], [12, 7], [3, 6], [10, 13], [13, 11], [11, 3],
    [6, 14], [8, 1], [4, 2], [2, 12], [0, 8], [15, 4], [14, 15], [1, 0],
];

struct Msaa {
    /// The pattern, repeated to fill the table.
    points: [[f32; 2]; 16],
    count: u32,
}

impl PointSampler for Msaa {
    const DESCRIPTION: Description = Description {
        technique: "msaa",
        source: "Akeley, RealityEngine Graphics, 1993; the Vulkan specification's standard sample \
                 locations",
        weakness: "Smooths only the outlines of primitives. Textures, highlights, shadows, \
                   reflections and cut-outs get one sample, and small triangles lose the saving.",
        parameters: &[Parameter::choice(
            "samples",
            "Coverage samples; auto rounds the count up to 2, 4, 8 or 16, and takes 4 for a count of 1",
            &["auto", "2", "4", "8", "16"],
        )],
        ..Description::new("msaa", "Coverage for each sample, and shading once for each primitive")
    };

    fn new(settings: &SamplerSettings, arguments: &Arguments) -> Result<Self> {
        let pattern = match (arguments.text("samples"), settings.spp) {
            ("2", _) | ("auto", 2) => TWO,
            ("4", _) | ("auto", ..=4) => FOUR,
            ("8", _) | ("auto", ..=8) => EIGHT,
            _ => SIXTEEN,
        };
        let point =
            |index: usize| pattern[index % pattern.len()].map(|part| f32::from(part) / 16.0);
        Ok(Self { points: std::array::from_fn(point), count: pattern.len() as u32 })
    }

    fn spp(&self) -> u32 {
        self.count
    }

    fn shading(&self) -> Shading {
        Shading::PerPrimitive
    }

    fn sample(&self, _: u32, ids: &SampleIds, x: &mut [f32], y: &mut [f32]) {
        ids.fill(x, y, |id| self.points[id.index as usize % 16]);
    }
}

export!(sampler: Msaa);
