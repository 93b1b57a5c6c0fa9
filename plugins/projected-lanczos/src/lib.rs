//! A sharp pixel kernel, projected onto the texture: each texel is weighed by where it lies on the
//! screen. The other filters aim at a box or a Gaussian. This one aims at the ideal picture, which
//! keeps all that the pixel grid can show and nothing that it cannot.

mod kernel;
mod projection;

use aalab_texturing::prelude::*;
use aalab_texturing::{Cubic, Interpolator};
use kernel::Kernel;
use projection::Projection;

/// Each level is smaller than the last by a factor of √2. A look-up reads texels in proportion to the
/// square of how much finer its level is than it needs.
const LEVELS_PER_OCTAVE: f32 = 2.0;
/// A footprint up to this many texels long is interpolated. From there to twice the length, the
/// projected kernel fades in.
const MAGNIFIED: f32 = 0.5;

struct ProjectedLanczos {
    mips: MipSettings,
    detail: f32,
    max_anisotropy: f32,
    interpolator: Cubic,
}

impl Averager for ProjectedLanczos {
    #[inline(always)]
    fn shade<S: Simd>(&self, atlas: &Atlas, lanes: Lanes<S>, texels: &mut Texels<S>) -> Colour<S> {
        let ellipse = lanes.footprint.ellipse();
        let share = (ellipse.major * MAGNIFIED.recip() - 1.0).max(0.0).min(1.0);
        // A part that no lane needs is left out. It would have added zero.
        let mut sum = Colour::zero(lanes.simd);
        if share.simd_gt(0.0).any_true() {
            let projection = Projection::new(lanes.footprint, ellipse, self.max_anisotropy);
            sum = self.minified(atlas, lanes.near_uv, projection, texels).times(share);
        }
        if share.simd_lt(1.0).any_true() {
            let interpolated = self.interpolator.interpolate(atlas.finest(lanes.simd), lanes.uv);
            sum = sum.plus(interpolated, -share + 1.0);
        }
        sum
    }
}

impl ProjectedLanczos {
    #[inline(always)]
    fn minified<S: Simd>(
        &self,
        atlas: &Atlas,
        uv: Pair<S>,
        projection: Projection<S>,
        texels: &mut Texels<S>,
    ) -> Colour<S> {
        // The coarsest level that holds all that the screen can show. Its prefilter is sharp, so a
        // finer one would give nearly the same colour, and levels need no blending. What aliasing the
        // prefilter leaves shows most in a square footprint, which can also best afford more texels.
        let pixels_per_texel = projection.x.cross(projection.y).abs().sqrt();
        let margin = (self.detail / 2.0).max(1.0);
        let octaves = -maths::log2::<S>(
            (projection.bandwidth() * margin).max(pixels_per_texel * self.detail),
        );
        let number = (octaves * LEVELS_PER_OCTAVE).floor().max(0.0);
        let level = atlas.level::<S>(number);
        // A side that is down to one texel stops shrinking, but the kernel must not, or the work
        // would have no bound.
        let whole_octaves = maths::power_of_two::<S>((number * LEVELS_PER_OCTAVE.recip()).floor());
        let size = Pair::<S>::splat(uv.x.token(), atlas.size());
        let texel = Pair {
            x: level.size.x.simd_gt(1.0).select(size.x / level.size.x, whole_octaves),
            y: level.size.y.simd_gt(1.0).select(size.y / level.size.y, whole_octaves),
        };
        let kernels = [
            Kernel::new(projection.x.dot(projection.x)),
            Kernel::new(projection.y.dot(projection.y)),
        ];
        weighted_average(
            atlas.rows(level, uv),
            projection.scaled(texel, kernel::RADIUS.recip()),
            kernels,
            texels,
        )
    }
}

/// The average of the texels around a position. `projection` takes them to the screen, in kernel radii.
#[inline(always)]
fn weighted_average<S: Simd>(
    rows: Rows<S>,
    projection: Projection<S>,
    [horizontal, vertical]: [Kernel<S>; 2],
    texels: &mut Texels<S>,
) -> Colour<S> {
    let (centre, simd) = (rows.centre, rows.centre.x.token());
    // Other lanes may lengthen the loops. What they add lies outside this lane's kernel, and weighs 0.
    let support = projection.support();
    let mut y = (centre.y - support.half_height).ceil();
    for _ in 0..((centre.y + support.half_height).ceil() - y).reduce_max() as u32 {
        let (left, right) = support.chord(y - centre.y);
        let x = (centre.x + left).ceil();
        let columns = ((centre.x + right).ceil() - x).reduce_max() as i32;
        let mut cursor = rows.start(Pair { x, y });
        let mut screen = projection.apply(Pair { x, y } - centre);
        let runs = (columns.max(0) as usize).div_ceil(RUN);
        texels.make_room(runs);
        for _ in 0..runs {
            let mut weights = [x; RUN];
            for weight in &mut weights {
                *weight = horizontal.weight(screen.x) * vertical.weight(screen.y);
                screen = Pair { x: screen.x + projection.x.x, y: screen.y + projection.y.x };
            }
            texels.add(&rows, &mut cursor, weights);
        }
        y += 1.0;
    }
    texels.average(simd)
}

impl TextureFilter for ProjectedLanczos {
    const DESCRIPTION: Description = Description {
        properties: &[
            Property::Interpolation,
            Property::Prefiltering,
            Property::Anisotropy,
            Property::SharpCutoff,
            Property::Seamless,
        ],
        source: "aalab's own method, after the resampling filter of Heckbert, Fundamentals of \
                 Texture Mapping and Image Warping, 1989",
        weakness: "Rings at hard edges, as the ideal picture does, and reads hundreds of texels",
        parameters: &[
            Parameter::number(
                "detail",
                "The fewest texels across a square footprint; more is slower and closer",
                2.0,
                [1.0, 4.0],
            ),
            parameters::max_anisotropy(32),
            parameters::kernel("lanczos3"),
            parameters::EDGES,
            parameters::PRECISION,
        ],
        ..Description::new(
            "projected-lanczos",
            "A windowed sinc on the screen, laid over the texels",
        )
    };
    const READS_ROWS: bool = true;
    type Prepared = Atlas;

    fn new(arguments: &Arguments) -> Result<Self> {
        Ok(Self {
            mips: MipSettings::new(arguments),
            detail: arguments.number("detail"),
            max_anisotropy: arguments.integer("max-anisotropy") as f32,
            interpolator: Cubic::new(0.0, 0.5),
        })
    }

    fn prepare(&self, texture: Texture) -> Result<Atlas> {
        let (width, height) = (texture.image.width, texture.image.height);
        let (mut levels, mut size) = (Vec::new(), [width, height]);
        while size != [1, 1] {
            let scale = (-((levels.len() + 1) as f32) / LEVELS_PER_OCTAVE).exp2();
            size = [width, height].map(|side| ((side as f32 * scale).round() as u32).max(1));
            levels.push(texture.resample(size[0], size[1], &self.mips.prefilter())?);
        }
        Atlas::of(&texture, levels, self.interpolator.radius().max(RUN as u16))
    }

    fn memory_bytes(atlas: &Atlas) -> usize {
        atlas.memory_bytes()
    }

    fn lookup(&self, atlas: &Atlas, lookups: &Lookups, rgb: [&mut [f32]; 3]) {
        atlas.average(self, lookups, rgb);
    }
}

export!(filter: ProjectedLanczos);
