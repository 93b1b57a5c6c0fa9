//! A cubic through the sixteen nearest texels, in the mip levels that fit the footprint.

use aalab_texturing::prelude::*;
use aalab_texturing::{Cubic, Interpolator, LevelUse};

struct Bicubic {
    mips: MipSettings,
    level_use: LevelUse,
    bias: f32,
    cubic: Cubic,
}

impl Shader for Bicubic {
    #[inline(always)]
    fn shade<S: Simd>(&self, atlas: &Atlas, lanes: Lanes<S>) -> Colour<S> {
        self.level_use.shade(&self.cubic, atlas, lanes, self.bias)
    }
}

impl TextureFilter for Bicubic {
    const DESCRIPTION: Description = Description {
        technique: "bicubic",
        properties: &[Property::Interpolation, Property::Prefiltering, Property::Seamless],
        source: "Keys, Cubic Convolution Interpolation for Digital Image Processing, 1981",
        weakness: "Leaves a halo at hard edges, and blurs surfaces seen at an angle",
        parameters: &[
            Parameter::number("b", "Mitchell and Netravali's B; more blurs", 0.0, [0.0, 1.0]),
            Parameter::number("c", "Mitchell and Netravali's C; more rings", 0.5, [0.0, 1.0]),
            LevelUse::PARAMETER,
            parameters::kernel("catmull-rom"),
            parameters::EDGES,
            parameters::PRECISION,
            parameters::BIAS,
        ],
        ..Description::new("bicubic", "A cubic through 4x4 texels in each of two mip levels")
    };
    const READS_ROWS: bool = true;
    type Prepared = Atlas;

    fn new(arguments: &Arguments) -> Result<Self> {
        Ok(Self {
            mips: MipSettings::new(arguments),
            level_use: LevelUse::new(arguments),
            bias: arguments.number("bias"),
            cubic: Cubic::new(arguments.number("b"), arguments.number("c")),
        })
    }

    fn needs(&self) -> Needs {
        self.level_use.needs()
    }

    fn prepare(&self, texture: Texture) -> Result<Atlas> {
        self.level_use.atlas(&self.mips, &texture, self.cubic.radius())
    }

    fn memory_bytes(atlas: &Atlas) -> usize {
        atlas.memory_bytes()
    }

    fn lookup(&self, atlas: &Atlas, lookups: &Lookups, rgb: [&mut [f32]; 3]) {
        atlas.shade(self, lookups, rgb);
    }
}

export!(filter: Bicubic);
