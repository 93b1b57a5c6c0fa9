//! Feeds a texture filter look-ups by hand.

use aalab_grade::model::random_stream;
use aalab_plugin_api::Wrap;
use aalab_render::methods::{Fault, Lookups, Needs, PreparedTexture};
use aalab_scene::Image;
use rand::RngExt;

use crate::PluginUnderTest;

/// The results that are averaged for a filter that takes random numbers.
const DRAWS: usize = 256;

/// A position and the steps to the next pixels across and down, all in texels.
#[derive(Clone, Copy)]
pub struct Lookup {
    pub at: [f32; 2],
    pub footprint: [[f32; 2]; 2],
}

impl Lookup {
    pub fn point(at: [f32; 2]) -> Self {
        Self { at, footprint: [[0.0; 2]; 2] }
    }
}

/// A texture that the filter under test has prepared.
pub struct Bench {
    prepared: aalab_loader::Prepared,
    pub needs: Needs,
    size: [f32; 2],
}

/// A grey image.
pub fn image_of([width, height]: [u32; 2], shade: impl Fn(u32, u32) -> f32) -> Image {
    let shades = (0..width * height).map(|index| shade(index % width, index / width));
    Image { width, height, texels: shades.map(|shade| [shade, shade, shade, 1.0]).collect() }
}

impl Bench {
    pub fn new(plugin: PluginUnderTest, image: &Image) -> Result<Self, Fault> {
        let filter = plugin.filter()?;
        let prepared = filter.prepare(image, [Wrap::Repeat; 2], None)?;
        Ok(Self {
            prepared,
            needs: filter.needs(),
            size: [image.width as f32, image.height as f32],
        })
    }

    /// The green of each look-up, as a mean if the filter takes random numbers.
    pub fn shades(&self, lookups: &[Lookup]) -> Result<Vec<f32>, Fault> {
        let draws = if self.needs.random { DRAWS } else { 1 };
        let mean = |lookup: &Lookup| {
            Ok(self.draw(&vec![*lookup; draws])?.iter().sum::<f32>() / draws as f32)
        };
        if self.needs.random { lookups.iter().map(mean).collect() } else { self.draw(lookups) }
    }

    /// The green of each look-up, once.
    pub fn draw(&self, lookups: &[Lookup]) -> Result<Vec<f32>, Fault> {
        let column = |axis: usize, read: &dyn Fn(&Lookup) -> [f32; 2]| -> Vec<f32> {
            lookups.iter().map(|lookup| read(lookup)[axis] / self.size[axis]).collect()
        };
        let step = |step: usize| {
            move |lookup: &Lookup| {
                if self.needs.footprint { lookup.footprint[step] } else { [0.0; 2] }
            }
        };
        let mut stream = random_stream(lookups[0].at[0].to_bits().into());
        let random =
            [(); 2].map(|()| lookups.iter().map(|_| stream.random()).collect::<Vec<f32>>());
        let batch = Lookups {
            u: &column(0, &|lookup| lookup.at),
            v: &column(1, &|lookup| lookup.at),
            du_dx: &column(0, &step(0)),
            dv_dx: &column(1, &step(0)),
            du_dy: &column(0, &step(1)),
            dv_dy: &column(1, &step(1)),
            random: self.needs.random.then_some([&random[0], &random[1]]),
        };
        let [mut red, mut green, mut blue] = [(); 3].map(|()| vec![0.0; lookups.len()]);
        self.prepared.lookup(&batch, [&mut red, &mut green, &mut blue])?;
        Ok(green)
    }
}

pub fn rms(values: impl IntoIterator<Item = f32>) -> f32 {
    let (sum, count) = values
        .into_iter()
        .fold((0.0, 0.0), |(sum, count), value| (sum + value * value, count + 1.0));
    (sum / count).sqrt()
}
