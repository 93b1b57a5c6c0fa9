//! A mip map whose width and height halve independently, so that it holds rectangles as well as
//! squares. A look-up blends the four images around the footprint's bounding rectangle.

mod halving;

use aalab_texturing::prelude::*;
use halving::{Direction, for_each_halving, halvings};

struct Ripmap {
    bias: f32,
}

impl Prober for Ripmap {
    #[inline(always)]
    fn probe<S: Simd>(&self, atlas: &Atlas, lanes: Lanes<S>, probes: &mut Probes<S>) {
        let [last_x, last_y] = atlas.size().map(|size| (size as u32).ilog2() as f32);
        // Each axis has its own level: log2 of the footprint's extent along it.
        let bounds = lanes.footprint.bounds();
        let lod_x = (maths::log2::<S>(bounds.x) + self.bias).max(0.0).min(last_x);
        let lod_y = (maths::log2::<S>(bounds.y) + self.bias).max(0.0).min(last_y);
        for (y, share_y) in levels_around::<S>(lod_y) {
            for (x, share_x) in levels_around::<S>(lod_x) {
                let level = atlas.level(y.mul_add(last_x + 1.0, x));
                probes.add(level, lanes.uv, share_x * share_y);
            }
        }
    }
}

impl TextureFilter for Ripmap {
    const DESCRIPTION: Description = Description {
        technique: "ripmap",
        properties: &[
            Property::Interpolation,
            Property::Prefiltering,
            Property::AxialAnisotropy,
            Property::Seamless,
            Property::NoOvershoot,
        ],
        source: "Larson and Shah, Method for Generating Addresses to Textured Graphics Primitives \
                 Stored in RIP Maps, US patent 5,222,205, 1993",
        weakness: "Blurs footprints that lie diagonally, and takes four times the texture's memory",
        parameters: &[parameters::BIAS],
        ..Description::new("ripmap", "Blends four images whose width and height halve separately")
    };
    type Prepared = Atlas;

    fn new(arguments: &Arguments) -> Result<Self> {
        Ok(Self { bias: arguments.number("bias") })
    }

    /// The host would filter each of some hundred images from the original, so they are built here.
    fn prepare(&self, Texture { image, .. }: Texture) -> Result<Atlas> {
        let sizes = halvings(image.height)
            .flat_map(|height| halvings(image.width).map(move |width| [width, height]));
        let mut atlas = Atlas::for_averages_of(&image, sizes, 1)?;
        for_each_halving(&image, Direction::Vertical, |flattened| {
            for_each_halving(flattened, Direction::Horizontal, |level| atlas.push(level));
        });
        Ok(atlas)
    }

    fn memory_bytes(atlas: &Atlas) -> usize {
        atlas.memory_bytes()
    }

    fn lookup(&self, atlas: &Atlas, lookups: &Lookups, rgb: [&mut [f32]; 3]) {
        atlas.probe(self, lookups, rgb);
    }
}

export!(filter: Ripmap);
