//! Builds textures and look-ups, and runs a filter on them.

use aalab_loader::{PluginKind, Plugins, Prepared, Spec};
pub use aalab_plugin_api::Wrap;
use aalab_render::methods::{Lookups, PreparedTexture};
pub use aalab_scene::Image;
pub use rand::RngExt;
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;

pub use crate::plugins::PLUGINS;

pub const FILTERS: [&str; 13] = [
    "nearest",
    "bilinear",
    "mip-bilinear",
    "trilinear",
    "bicubic",
    "lanczos",
    "anisotropic",
    "ewa",
    "ripmap",
    "summed-area",
    "stochastic",
    "footprint",
    "projected-lanczos",
];
/// Those that use the footprint.
pub const PREFILTERING: &[&str] = FILTERS.split_at(2).1;
pub const WRAPS: [Wrap; 3] = [Wrap::Repeat, Wrap::Clamp, Wrap::Mirror];
/// What storing a texel in 16 bits may cost, and rounding.
pub const STORAGE_ERROR: f64 = 2e-5;

pub fn generator(seed: u64) -> Xoshiro256PlusPlus {
    Xoshiro256PlusPlus::seed_from_u64(seed)
}

pub fn grey(width: u32, height: u32, value: impl Fn(u32, u32) -> f32) -> Image {
    let values = (0..width * height).map(|index| value(index % width, index / width));
    Image { width, height, texels: values.map(|value| [value, value, value, 1.0]).collect() }
}

/// Independent channels from 0 to `peak`.
pub fn noise(width: u32, height: u32, peak: f32) -> Image {
    let mut random = generator(1);
    let texel = |_| [(); 4].map(|()| peak * random.random::<f32>());
    Image { width, height, texels: (0..width * height).map(texel).collect() }
}

/// A look-up, in texels of level 0.
#[derive(Clone, Copy, Debug)]
pub struct At {
    pub xy: [f32; 2],
    pub across: [f32; 2],
    pub down: [f32; 2],
    pub random: [f32; 2],
}

impl At {
    pub fn new(xy: [f32; 2], across: [f32; 2], down: [f32; 2]) -> Self {
        Self { xy, across, down, random: [0.5; 2] }
    }

    pub fn square(xy: [f32; 2], side: f32) -> Self {
        Self::new(xy, [side, 0.0], [0.0, side])
    }

    /// Within `reach` of the origin, with sides of any direction and from 1/16 to `longest`.
    pub fn scattered(count: usize, reach: f32, longest: f32) -> Vec<Self> {
        let mut random = generator(2);
        let one = |_| {
            let [across, down] = [(); 2].map(|()| {
                let length = random.random_range(-4.0..longest.log2()).exp2();
                let angle = random.random_range(0.0..std::f32::consts::TAU);
                [length * angle.cos(), length * angle.sin()]
            });
            let xy = [(); 2].map(|()| random.random_range(-reach..reach));
            Self { xy, across, down, random: random.random() }
        };
        (0..count).map(one).collect()
    }

    /// Copies whose random numbers fill the unit square evenly, for a stochastic filter's mean.
    pub fn with_all_randoms(self, count: u32) -> Vec<Self> {
        // The R2 sequence, which is even in its later digits too.
        let steps = [0.754_877_666_246_692_7, 0.569_840_290_998_053_2];
        let random =
            |index| steps.map(|step| ((f64::from(index) * step).fract() as f32).min(0.999_999));
        (0..count).map(|index| Self { random: random(index), ..self }).collect()
    }
}

/// A filter with its prepared texture.
pub struct Filtered {
    prepared: Prepared,
    size: [f32; 2],
}

impl Filtered {
    pub fn new(filter: &str, image: &Image) -> Self {
        Self::wrapping(filter, image, [Wrap::Repeat; 2])
    }

    pub fn wrapping(filter: &str, image: &Image, wrap: [Wrap; 2]) -> Self {
        Self::from(&PLUGINS, filter, image, wrap)
    }

    pub fn from(plugins: &Plugins, filter: &str, image: &Image, wrap: [Wrap; 2]) -> Self {
        let spec = Spec::parse(filter, PluginKind::Filter, &plugins.infos()).unwrap();
        let prepared = plugins.filter(&spec).unwrap().prepare(image, wrap, None).unwrap();
        Self { prepared, size: [image.width as f32, image.height as f32] }
    }

    pub fn colours(&self, lookups: &[At]) -> Vec<[f32; 3]> {
        let field = |pair: fn(&At) -> [f32; 2], size: [f32; 2]| {
            [0, 1].map(|axis| {
                lookups.iter().map(|at| pair(at)[axis] / size[axis]).collect::<Vec<_>>()
            })
        };
        let ([u, v], [x, y]) = (&field(|at| at.xy, self.size), &field(|at| at.random, [1.0; 2]));
        let [du_dx, dv_dx] = &field(|at| at.across, self.size);
        let [du_dy, dv_dy] = &field(|at| at.down, self.size);
        let batch = Lookups { u, v, du_dx, dv_dx, du_dy, dv_dy, random: Some([x, y]) };
        let mut rgb = [(); 3].map(|()| vec![0.0; lookups.len()]);
        self.prepared.lookup(&batch, rgb.each_mut().map(Vec::as_mut_slice)).unwrap();
        (0..lookups.len()).map(|index| rgb.each_ref().map(|channel| channel[index])).collect()
    }

    pub fn red(&self, at: At) -> f64 {
        self.mean_red(&[at])
    }

    pub fn mean_red(&self, lookups: &[At]) -> f64 {
        let total: f64 = self.colours(lookups).iter().map(|colour| f64::from(colour[0])).sum();
        total / lookups.len() as f64
    }

    /// Compares each channel of each look-up with `expected`.
    #[track_caller]
    pub fn assert_is(
        &self,
        what: &str,
        lookups: &[At],
        tolerance: f64,
        expected: impl Fn(At) -> [f64; 3],
    ) {
        for (&at, colour) in lookups.iter().zip(self.colours(lookups)) {
            let expected = expected(at);
            let is_close = (0..3).all(|i| (f64::from(colour[i]) - expected[i]).abs() <= tolerance);
            assert!(is_close, "{what} gives {colour:?}, not {expected:?}, for {at:?}");
        }
    }
}

#[track_caller]
pub fn assert_near(what: &str, value: f64, expected: f64, tolerance: f64) {
    assert!((value - expected).abs() <= tolerance, "{what}: {value}, not {expected}");
}

/// The mean of the texels within `reach` of `xy`, weighted by the offset of their centres from it.
pub fn weighted_mean(
    image: &Image,
    wrap: [Wrap; 2],
    xy: [f32; 2],
    reach: f64,
    weight: impl Fn(f64, f64) -> f64,
) -> [f64; 3] {
    let [x, y] = xy.map(f64::from);
    let around = |centre: f64| (centre - reach - 1.0) as i64 - 1..(centre + reach) as i64 + 2;
    let (mut sum, mut total) = ([0.0; 3], 0.0);
    for (row, column) in around(y).flat_map(|row| around(x).map(move |column| (row, column))) {
        let weight = weight(column as f64 + 0.5 - x, row as f64 + 0.5 - y);
        let start = wrap[1].apply(row, image.height) * image.width as usize;
        let texel = image.texels[start + wrap[0].apply(column, image.width)];
        sum = [0, 1, 2].map(|channel| sum[channel] + weight * f64::from(texel[channel]));
        total += weight;
    }
    sum.map(|sum| sum / total)
}

pub fn tent(x: f64) -> f64 {
    (1.0 - x.abs()).max(0.0)
}

pub fn bilinear(image: &Image, wrap: [Wrap; 2], xy: [f32; 2]) -> [f64; 3] {
    weighted_mean(image, wrap, xy, 1.0, |x, y| tent(x) * tent(y))
}

/// The share of a texel, whose centre is `offset` from that of a box, that lies in the box.
pub fn overlap(offset: f64, side: f64) -> f64 {
    ((offset + 0.5).min(side / 2.0) - (offset - 0.5).max(-side / 2.0)).max(0.0)
}

/// Bilinear in a copy of `image` that is box-filtered to `size`.
pub fn bilinear_at_size(image: &Image, wrap: [Wrap; 2], size: [u32; 2], xy: [f32; 2]) -> [f64; 3] {
    let sides = [image.width as f32 / size[0] as f32, image.height as f32 / size[1] as f32];
    let texel = |index: u32| {
        let centre = [(index % size[0]) as f32 + 0.5, (index / size[0]) as f32 + 0.5];
        let centre = [centre[0] * sides[0], centre[1] * sides[1]];
        let weight = |x, y| overlap(x, sides[0].into()) * overlap(y, sides[1].into());
        let [red, green, blue] =
            weighted_mean(image, wrap, centre, f64::from(sides[0].max(sides[1])) / 2.0, weight);
        [red as f32, green as f32, blue as f32, 1.0]
    };
    let texels = (0..size[0] * size[1]).map(texel).collect();
    let level = Image { width: size[0], height: size[1], texels };
    bilinear(&level, wrap, [xy[0] / sides[0], xy[1] / sides[1]])
}
