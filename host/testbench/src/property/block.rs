//! Lists all the samples of a square image.

use aalab_loader::{PointSampler, Sampler, SamplerSettings};
use aalab_render::methods::{Fault, PointSampler as _, SampleIds};

use crate::PluginUnderTest;

pub struct Block {
    sampler: PointSampler,
    side: usize,
    /// The samples that each pixel gets.
    pub count: usize,
}

impl Block {
    pub fn new(plugin: PluginUnderTest, spp: u32, side: usize) -> Result<Self, Fault> {
        let settings =
            SamplerSettings { spp, width: side as u32, height: side as u32, seed: 1, frame: 0 };
        let Sampler::Point(sampler) = plugin.sampler(settings)? else {
            return Err(plugin.declined("its samples cannot be listed pixel by pixel"));
        };
        Ok(Self { count: sampler.spp() as usize, sampler, side })
    }

    /// How many pairs of dimensions the sampler serves.
    pub fn pairs(&self) -> u32 {
        self.sampler.pairs()
    }

    /// The points of one pair, pixel by pixel.
    pub fn pair(&self, pair: u32) -> Result<Vec<[f32; 2]>, Fault> {
        let (side, count) = (self.side, self.count);
        let each = |of_pixel: fn(usize, usize) -> usize| -> Vec<i32> {
            let values = (0..side * side).map(|pixel| of_pixel(pixel, side) as i32);
            values.flat_map(|value| std::iter::repeat_n(value, count)).collect()
        };
        let ids = SampleIds {
            pixel_x: &each(|pixel, side| pixel % side),
            pixel_y: &each(|pixel, side| pixel / side),
            index: &(0..count as u32).collect::<Vec<_>>().repeat(side * side),
        };
        let [mut x, mut y] = [(); 2].map(|()| vec![0.0; side * side * count]);
        self.sampler.sample(pair, ids, &mut x, &mut y)?;
        Ok(x.into_iter().zip(y).map(Into::into).collect())
    }
}
