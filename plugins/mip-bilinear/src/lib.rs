//! One bilinear look-up in the one mip level that best fits the footprint.

use aalab_texturing::prelude::*;

enum Rounding {
    Nearest,
    Coarser,
    Finer,
}

struct MipBilinear {
    mips: MipSettings,
    rounding: Rounding,
    bias: f32,
    offset: f32,
}

impl Prober for MipBilinear {
    #[inline(always)]
    fn probe<S: Simd>(&self, atlas: &Atlas, lanes: Lanes<S>, probes: &mut Probes<S>) {
        // The level is log2 of the longer derivative, in texels.
        let lod = atlas.clamp_lod::<S>(lanes.footprint.lod() + self.bias);
        let level = atlas.level::<S>(match self.rounding {
            Rounding::Nearest => (lod + 0.5).floor(),
            Rounding::Coarser => lod.ceil(),
            Rounding::Finer => lod.floor(),
        });
        let position = level.probe_xy(lanes.uv) - self.offset;
        probes.add_at(level, position, S::f32s::splat(lanes.simd, 1.0));
    }
}

impl TextureFilter for MipBilinear {
    const DESCRIPTION: Description = Description {
        technique: "mip-bilinear",
        properties: &[Property::Interpolation, Property::Prefiltering, Property::NoOvershoot],
        source: "Williams, Pyramidal Parametrics, 1983",
        weakness: "Shows a seam where the level changes, and blurs surfaces seen at an angle",
        parameters: &[
            Parameter::choice(
                "level",
                "Which level serves a footprint between two: the nearer, the coarser or the finer",
                &["round", "ceil", "floor"],
            ),
            parameters::KERNEL,
            parameters::EDGES,
            parameters::PRECISION,
            parameters::BIAS,
            parameters::OFFSET,
        ],
        ..Description::new("mip-bilinear", "Bilinear in the one mip level that fits the footprint")
    };
    const READS_ROWS: bool = true;
    type Prepared = Atlas;

    fn new(arguments: &Arguments) -> Result<Self> {
        Ok(Self {
            mips: MipSettings::new(arguments),
            rounding: match arguments.text("level") {
                "ceil" => Rounding::Coarser,
                "floor" => Rounding::Finer,
                _ => Rounding::Nearest,
            },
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

export!(filter: MipBilinear);
