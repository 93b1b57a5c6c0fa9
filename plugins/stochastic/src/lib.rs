//! One texel, drawn with the probability that an anisotropic filter would weight it by.
//!
//! The mean over a pixel's samples is the filtered colour. Since each texel is shaded before that
//! mean is taken, this filters after shading.

use aalab_texturing::prelude::*;

/// A random number's digits below this place serve as a second one.
const SPLIT: f32 = 256.0;

struct Stochastic {
    mips: MipSettings,
    max_anisotropy: f32,
    bias: f32,
}

impl Shader for Stochastic {
    #[inline(always)]
    fn shade<S: Simd>(&self, atlas: &Atlas, lanes: Lanes<S>) -> Colour<S> {
        let Ellipse { major, minor, direction } =
            lanes.footprint.ellipse().limited(self.max_anisotropy);
        let random = lanes.random;
        let spare = Pair::<S> { x: (random.x * SPLIT).fract(), y: (random.y * SPLIT).fract() };

        // One of two levels, each as often as trilinear weights it.
        let lod = atlas.clamp_lod::<S>(maths::log2::<S>(minor) + self.bias);
        let finer = lod.floor();
        let level = atlas.level(spare.y.simd_lt(lod - finer).select(finer + 1.0, finer));

        // A point on the major axis, which adds the variance that a probe's own width leaves out.
        let width = minor.max(1.0);
        let length = (major * major - width * width).max(0.0).sqrt();
        // The sampler stratifies only the leading digits, so they go to the wider of two choices.
        let is_long = length.simd_gt(width);
        let along = is_long.select(random.x, spare.x);
        let jitter = Pair::<S> { x: is_long.select(spare.x, random.x), y: random.y };
        let uv = lanes.near_uv.plus(atlas.to_uv(direction), length * (along - 0.5));

        // One of four texels, each as often as bilinear weights it.
        let position = level.texel_xy(uv);
        let jittered = Pair::<S> { x: position.x + jitter.x, y: position.y + jitter.y } - 0.5;
        let [texel] = level.run(jittered.floor());
        texel
    }
}

impl TextureFilter for Stochastic {
    const DESCRIPTION: Description = Description {
        technique: "stochastic",
        properties: &[
            Property::Interpolation,
            Property::Prefiltering,
            Property::Anisotropy,
            Property::NoOvershoot,
        ],
        source: "Pharr, Wronski, Salvi and Fajardo, Filtering After Shading with Stochastic \
                 Texture Filtering, 2024",
        weakness: "Noisy at few samples per pixel, even where the texture is magnified",
        parameters: &[
            parameters::max_anisotropy(16),
            parameters::KERNEL,
            parameters::EDGES,
            parameters::PRECISION,
            parameters::BIAS,
        ],
        ..Description::new("stochastic", "One texel, drawn at random by its filter weight")
    };
    const READS_ROWS: bool = true;
    type Prepared = Atlas;

    fn new(arguments: &Arguments) -> Result<Self> {
        Ok(Self {
            mips: MipSettings::new(arguments),
            max_anisotropy: arguments.integer("max-anisotropy") as f32,
            bias: arguments.number("bias"),
        })
    }

    fn needs(&self) -> Needs {
        Needs { footprint: true, random: true }
    }

    fn prepare(&self, texture: Texture) -> Result<Atlas> {
        self.mips.atlas(&texture, 1)
    }

    fn memory_bytes(atlas: &Atlas) -> usize {
        atlas.memory_bytes()
    }

    fn lookup(&self, atlas: &Atlas, lookups: &Lookups, rgb: [&mut [f32]; 3]) {
        atlas.shade(self, lookups, rgb);
    }
}

export!(filter: Stochastic);
