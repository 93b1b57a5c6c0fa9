//! The elliptical weighted average: every texel under the footprint's ellipse, weighted by a
//! Gaussian, in the two mip levels that fit the minor axis.

use aalab_texturing::prelude::*;

/// The Gaussian is exp(-2 r²), lowered to reach zero at the ellipse's edge, where r is 1. That is
/// proportional to exp(2 t) - 1 for t = 1 - r², and within 0.012% to t times this polynomial.
const GAUSSIAN: [f32; 5] = [3.249_775_6, 3.227_578_4, 2.354_576, 0.547_140_24, 1.0];

/// Taken off t, so that rounding gives no weight to a texel beyond the ellipse.
const MARGIN: f32 = 1e-5;

struct Ewa {
    mips: MipSettings,
    max_anisotropy: f32,
    radius: f32,
}

impl Averager for Ewa {
    #[inline(always)]
    fn shade<S: Simd>(&self, atlas: &Atlas, lanes: Lanes<S>, texels: &mut Texels<S>) -> Colour<S> {
        let Ellipse { major, minor, direction } =
            lanes.footprint.ellipse().limited(self.max_anisotropy);
        let long = direction.times(major * self.radius);
        let short = Pair::<S> { x: -direction.y, y: direction.x }.times(minor * self.radius);
        // The level follows the minor axis. It may run past the last one, which is a single texel,
        // so that the ellipse shrinks with it and the work stays bounded.
        let lod = maths::log2::<S>(minor * self.radius).max(0.0);
        let mut sum = Colour::zero(lanes.simd);
        for (number, share) in levels_around::<S>(lod) {
            let level = atlas.level::<S>(number);
            // A side that is down to one texel stops halving, but the ellipse must not.
            let (ratio, halved) = (atlas.to_uv::<S>(level.size), maths::power_of_two::<S>(-number));
            let scale = Pair { x: ratio.x.min(halved), y: ratio.y.min(halved) };
            sum = sum.plus(
                weighted_average(
                    atlas.rows(level, lanes.near_uv),
                    long * scale,
                    short * scale,
                    texels,
                ),
                share,
            );
        }
        sum
    }
}

/// The average over the ellipse around a position, with two conjugate radii in texels.
#[inline(always)]
fn weighted_average<S: Simd>(
    rows: Rows<S>,
    a: Pair<S>,
    b: Pair<S>,
    texels: &mut Texels<S>,
) -> Colour<S> {
    // Adding the identity convolves with a reconstruction filter, so that even a tiny ellipse
    // holds a texel (Heckbert, "Fundamentals of Texture Mapping and Image Warping", 1989).
    let height_squared = a.y * a.y + b.y * b.y + 1.0;
    let determinant = a.cross(b) * a.cross(b) + a.dot(a) + b.dot(b) + 1.0;
    // Completing the square: r² = (x - slant y)² / width² + y² / height².
    let slant = (a.x * a.y + b.x * b.y) / height_squared;
    let width_squared = determinant / height_squared;
    let (per_width_squared, per_height_squared) = (width_squared.recip(), height_squared.recip());

    let centre = rows.centre;
    let (width, height) = (width_squared.sqrt(), height_squared.sqrt());
    let mut y = (centre.y - height).ceil();
    // Every row is as long as the longest, which costs less than branches that are hard to predict.
    // Other lanes may lengthen the loops too. What is added lies outside the ellipse, and weighs 0.
    let runs = (width * (2.0 / RUN as f32)).ceil().reduce_max() as u32;
    let row_count = ((centre.y + height).ceil() - y).reduce_max() as u32;
    texels.make_room(row_count as usize * runs as usize);
    for _ in 0..row_count {
        let down = y - centre.y;
        let room = (down * down).mul_add(-per_height_squared, 1.0 - MARGIN);
        let middle = slant.mul_add(down, centre.x);
        let left = (middle - width).ceil();
        let (mut cursor, mut across) = (rows.start(Pair { x: left, y }), left - middle);
        for _ in 0..runs {
            let mut weights = [across; RUN];
            for weight in &mut weights {
                let depth = (across * across).mul_add(-per_width_squared, room).max(0.0);
                *weight = maths::polynomial::<S>(depth, &GAUSSIAN) * depth;
                across += 1.0;
            }
            texels.add(&rows, &mut cursor, weights);
        }
        y += 1.0;
    }
    texels.average(y.token())
}

impl TextureFilter for Ewa {
    const DESCRIPTION: Description = Description {
        technique: "ewa",
        properties: &[
            Property::Interpolation,
            Property::Prefiltering,
            Property::Anisotropy,
            Property::Seamless,
            Property::NoOvershoot,
        ],
        source: "Greene and Heckbert, Creating Raster Omnimax Images from Multiple Perspective \
                 Views Using the Elliptical Weighted Average Filter, 1986",
        weakness: "The Gaussian is softer than a pixel's box, and long footprints read many texels",
        parameters: &[
            parameters::max_anisotropy(16),
            Parameter::number("radius", "The Gaussian's reach in pixels", 1.0, [0.25, 4.0]),
            parameters::KERNEL,
            parameters::EDGES,
            parameters::PRECISION,
        ],
        ..Description::new("ewa", "A Gaussian over every texel in the footprint's ellipse")
    };
    const READS_ROWS: bool = true;
    type Prepared = Atlas;

    fn new(arguments: &Arguments) -> Result<Self> {
        Ok(Self {
            mips: MipSettings::new(arguments),
            max_anisotropy: arguments.integer("max-anisotropy") as f32,
            radius: arguments.number("radius"),
        })
    }

    fn prepare(&self, texture: Texture) -> Result<Atlas> {
        self.mips.atlas(&texture, RUN as u16)
    }

    fn memory_bytes(atlas: &Atlas) -> usize {
        atlas.memory_bytes()
    }

    fn lookup(&self, atlas: &Atlas, lookups: &Lookups, rgb: [&mut [f32]; 3]) {
        atlas.average(self, lookups, rgb);
    }
}

export!(filter: Ewa);
