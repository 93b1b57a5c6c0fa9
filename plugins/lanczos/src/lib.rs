//! A windowed sinc over the nearest texels, in the mip levels that fit the footprint.

use aalab_texturing::prelude::*;
use aalab_texturing::{Interpolator, LevelUse};

const MOST_LOBES: usize = 4;

/// sin(πx) / (πx) as a series in x², within 3e-7 up to x = 1.
const SINC: [f32; 8] = {
    let mut terms = [1.0; 8];
    let mut power = 1;
    while power < terms.len() {
        let divisor = (2 * power * (2 * power + 1)) as f32;
        terms[power] = -terms[power - 1] * std::f32::consts::PI * std::f32::consts::PI / divisor;
        power += 1;
    }
    terms
};

struct Lanczos {
    mips: MipSettings,
    level_use: LevelUse,
    bias: f32,
    lobes: u16,
}

impl Interpolator<{ 2 * MOST_LOBES }> for Lanczos {
    fn radius(&self) -> u16 {
        self.lobes
    }

    /// The kernel is sinc(x) sinc(x / lobes). The taps are whole texels apart, so sin(πx) is the
    /// same for all of them but for its sign, and normalising cancels it.
    #[inline(always)]
    fn weights<S: Simd>(&self, share: S::f32s) -> [S::f32s; 2 * MOST_LOBES] {
        let lobes = f32::from(self.lobes);
        // Just beside a texel's centre its weight is huge and not infinite, so it becomes 1.
        let share = share.max(f32::EPSILON).min(1.0 - f32::EPSILON);
        let zero = S::f32s::splat(share.token(), 0.0);
        let (mut weights, mut total) = ([zero; 2 * MOST_LOBES], zero);
        let taps = &mut weights[..2 * usize::from(self.lobes)];
        for (tap, weight) in taps.iter_mut().enumerate() {
            let x = share + (lobes - 1.0 - tap as f32);
            let window = maths::polynomial::<S>(x * x * (lobes * lobes).recip(), &SINC);
            *weight = if tap % 2 == 0 { window } else { -window } / x;
            total += *weight;
        }
        let scale = total.recip();
        for weight in taps {
            *weight *= scale;
        }
        weights
    }
}

impl Shader for Lanczos {
    #[inline(always)]
    fn shade<S: Simd>(&self, atlas: &Atlas, lanes: Lanes<S>) -> Colour<S> {
        self.level_use.shade(self, atlas, lanes, self.bias)
    }
}

impl TextureFilter for Lanczos {
    const DESCRIPTION: Description = Description {
        technique: "lanczos",
        properties: &[Property::Interpolation, Property::Prefiltering, Property::Seamless],
        source: "Duchon, Lanczos Filtering in One and Two Dimensions, 1979",
        weakness: "Rings at hard edges, blurs surfaces seen at an angle, and reads 72 texels",
        parameters: &[
            Parameter::integer("lobes", "The kernel's radius in texels", 3, [2, MOST_LOBES as i32]),
            LevelUse::PARAMETER,
            parameters::kernel("lanczos3"),
            parameters::EDGES,
            parameters::PRECISION,
            parameters::BIAS,
        ],
        ..Description::new("lanczos", "A windowed sinc over 6x6 texels in each of two mip levels")
    };
    const READS_ROWS: bool = true;
    type Prepared = Atlas;

    fn new(arguments: &Arguments) -> Result<Self> {
        Ok(Self {
            mips: MipSettings::new(arguments),
            level_use: LevelUse::new(arguments),
            bias: arguments.number("bias"),
            lobes: arguments.integer("lobes") as u16,
        })
    }

    fn needs(&self) -> Needs {
        self.level_use.needs()
    }

    fn prepare(&self, texture: Texture) -> Result<Atlas> {
        self.level_use.atlas(&self.mips, &texture, self.radius())
    }

    fn memory_bytes(atlas: &Atlas) -> usize {
        atlas.memory_bytes()
    }

    fn lookup(&self, atlas: &Atlas, lookups: &Lookups, rgb: [&mut [f32]; 3]) {
        atlas.shade(self, lookups, rgb);
    }
}

export!(filter: Lanczos);
