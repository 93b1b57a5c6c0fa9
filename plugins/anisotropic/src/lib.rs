//! Trilinear probes along the footprint's major axis, as graphics hardware takes them.

use aalab_texturing::prelude::*;

/// Rounding error in a ratio of axes must not cost another probe.
const RATIO_TOLERANCE: f32 = 1e-3;

struct Anisotropic {
    mips: MipSettings,
    max_anisotropy: f32,
    bias: f32,
}

/// Probes of equal weight, evenly spaced in uv.
struct Line<S: Simd> {
    first: Pair<S>,
    step: Pair<S>,
    count: S::f32s,
    lod: S::f32s,
}

impl Planner for Anisotropic {
    type Plan<S: Simd> = Line<S>;

    #[inline(always)]
    fn plan<S: Simd>(&self, atlas: &Atlas, lanes: Lanes<S>) -> Line<S> {
        let Ellipse { major, minor, direction } =
            lanes.footprint.ellipse().limited(self.max_anisotropy);
        // Each probe is as wide as the minor axis, so the level never jumps with their number.
        let lod = atlas.clamp_lod::<S>(maths::log2::<S>(minor) + self.bias);
        let width = minor.max(1.0);
        let count = (major / width - RATIO_TOLERANCE).ceil().max(1.0);
        // The outer probes end where the ellipse does.
        let spacing = (major - width).max(0.0) / (count - 1.0).max(1.0);
        let step = atlas.to_uv(direction.times(spacing));
        Line { first: lanes.near_uv.plus(step, (count - 1.0) * -0.5), step, count, lod }
    }

    #[inline(always)]
    fn follow<S: Simd>(&self, atlas: &Atlas, _: Lanes<S>, line: &Line<S>, probes: &mut Probes<S>) {
        let &Line { first, step, count, lod } = line;
        let (zero, most) = (S::f32s::splat(lod.token(), 0.0), count.reduce_max() as u32);
        probes.make_room(2 * most);
        for (number, share) in levels_around::<S>(lod) {
            let (level, weight) = (atlas.level(number), share / count);
            let mut index = zero;
            for _ in 0..most {
                let weight = index.simd_lt(count).select(weight, zero);
                probes.add(level, first.plus(step, index), weight);
                index += 1.0;
            }
        }
    }
}

impl TextureFilter for Anisotropic {
    const DESCRIPTION: Description = Description {
        technique: "anisotropic",
        properties: &[
            Property::Interpolation,
            Property::Prefiltering,
            Property::Anisotropy,
            Property::Seamless,
            Property::NoOvershoot,
        ],
        source: "McCormack, Perry, Farkas and Jouppi, Feline: Fast Elliptical Lines for \
                 Anisotropic Texture Mapping, 1999, with the equal weights of hardware",
        weakness: "Each probe is wider than the footprint, so it stays soft; blurs past its limit",
        parameters: &[
            parameters::max_anisotropy(16),
            parameters::KERNEL,
            parameters::EDGES,
            parameters::PRECISION,
            parameters::BIAS,
        ],
        ..Description::new("anisotropic", "Trilinear probes along the major axis, as in hardware")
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

export!(filter: Anisotropic);
