//! Bilinear look-ups in the two mip levels on either side of the footprint's size, blended.

use aalab_texturing::prelude::*;

struct Trilinear {
    mips: MipSettings,
    bias: f32,
    offset: f32,
}

impl Planner for Trilinear {
    /// The position and the level of detail.
    type Plan<S: Simd> = (Pair<S>, S::f32s);

    #[inline(always)]
    fn plan<S: Simd>(&self, atlas: &Atlas, lanes: Lanes<S>) -> Self::Plan<S> {
        // The level is log2 of the longer derivative, in texels.
        let lod = lanes.footprint.lod() + self.bias;
        (lanes.uv, atlas.clamp_lod::<S>(lod))
    }

    #[inline(always)]
    fn follow<S: Simd>(
        &self,
        atlas: &Atlas,
        _: Lanes<S>,
        &(uv, lod): &Self::Plan<S>,
        probes: &mut Probes<S>,
    ) {
        for (number, share) in levels_around::<S>(lod) {
            let level = atlas.level(number);
            probes.add_at(level, level.probe_xy(uv) - self.offset, share);
        }
    }
}

impl TextureFilter for Trilinear {
    const DESCRIPTION: Description = Description {
        technique: "trilinear",
        properties: &[
            Property::Interpolation,
            Property::Prefiltering,
            Property::Seamless,
            Property::NoOvershoot,
        ],
        source: "Williams, Pyramidal Parametrics, 1983",
        weakness: "Takes every footprint for a square, so it blurs surfaces seen at an angle",
        parameters: &[
            parameters::KERNEL,
            parameters::EDGES,
            parameters::PRECISION,
            parameters::BIAS,
            parameters::OFFSET,
        ],
        ..Description::new("trilinear", "Blends bilinear look-ups in two mip levels")
    };
    const READS_ROWS: bool = true;
    type Prepared = Atlas;

    fn new(arguments: &Arguments) -> Result<Self> {
        Ok(Self {
            mips: MipSettings::new(arguments),
            bias: arguments.number("bias"),
            offset: arguments.number("offset"),
        })
    }

    fn prepare(&self, texture: Texture) -> Result<Atlas> {
        self.mips.atlas(&texture, 1)
    }

    fn memory_bytes(atlas: &Atlas) -> usize {
        atlas.memory_bytes()
    }

    fn lookup(&self, atlas: &Atlas, lookups: &Lookups, rgb: [&mut [f32]; 3]) {
        atlas.probe(self, lookups, rgb);
    }
}

export!(filter: Trilinear);
