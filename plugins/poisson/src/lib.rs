//! Poisson-disc points: random, but never closer than a set distance, across pixel borders too.
//!
//! The film repeats one seamless tile in which every pixel holds the same number of points.

mod tile;

use aalab_plugin_api::{
    Arguments, Description, Parameter, PointSampler, Property, Result, SampleIds, SamplerSettings,
    abi, export,
};
use aalab_sampling::{Key, Shuffle, Table, fill};

/// The tile is the largest whose side is a power of two and which holds no more points than this.
const TILE_POINTS: u32 = 4096;

struct Poisson {
    settings: SamplerSettings,
    side: u32,
    /// Pixel by pixel in row-major order, each relative to its own pixel.
    points: Vec<[f32; 2]>,
}

impl PointSampler for Poisson {
    const DESCRIPTION: Description = Description {
        technique: "poisson",
        properties: &[Property::Spacing, Property::Evenness],
        source: "Cook, Stochastic Sampling in Computer Graphics, 1986",
        weakness: "Needs a table, which repeats. Spacing is not stratification: it converges \
                   at the rate of random, from a lower start.",
        parameters: &[Parameter::number(
            "distance",
            "The least distance between points, in units of 1/sqrt(spp) pixels",
            0.7,
            [0.3, 0.78],
        )],
        ..Description::new("poisson", "Random points with a minimum distance")
    };

    fn new(settings: &SamplerSettings, arguments: &Arguments) -> Result<Self> {
        let side = 1 << ((TILE_POINTS / settings.spp).max(1).ilog2() / 2);
        let distance = arguments.number("distance") / (settings.spp as f32).sqrt();
        let key = Key::new(settings.seed, abi::PAIR_FILM);
        let points = tile::throw_darts(side, settings.spp, distance, key);
        Ok(Self { settings: *settings, side, points })
    }

    fn spp(&self) -> u32 {
        self.settings.spp
    }

    fn pairs(&self) -> u32 {
        abi::ALL_PAIRS
    }

    fn sample(&self, pair: u32, ids: &SampleIds, x: &mut [f32], y: &mut [f32]) {
        let (side, spp, points) = (self.side, self.settings.spp, Table::new(&self.points));
        if pair == abi::PAIR_FILM {
            fill!(ids, x, y, |id| {
                let (column, row) =
                    (id.pixel_x as u32 & (side - 1), id.pixel_y as u32 & (side - 1));
                points.get((row * side + column) * spp + id.index)
            });
            return;
        }
        // Other pairs borrow a random pixel's points. A random shift makes each of them uniform.
        let (key, shuffle) = (Key::new(self.settings.seed, pair), Shuffle::new(spp));

        fill!(ids, x, y, |id| {
            let pixel = key.pixel(id);
            let first = (pixel.bits(0) & (side * side - 1)) * spp;
            let entry = first + shuffle.apply(id.index, pixel.child(1));
            let (point, shift) = (points.get(entry), pixel.point(2));
            [(point[0] + shift[0]).fract(), (point[1] + shift[1]).fract()]
        });
    }
}

export!(sampler: Poisson);
