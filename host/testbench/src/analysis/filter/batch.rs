//! Look-ups as the renderer would make them.

use aalab_render::methods::{Fault, Lookups, Needs, PreparedTexture};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

/// About the size of the renderer's batches.
const CHUNK: usize = 2048;

/// The two sides of a pixel's parallelogram, in texels.
pub type Axes = [[f32; 2]; 2];

pub struct Batch {
    needs: Needs,
    texture_side: f32,
    /// u, v, the four derivatives, and two random numbers.
    inputs: [Vec<f32>; 8],
    rgb: [Vec<f32>; 3],
    generator: Xoshiro256PlusPlus,
}

impl Batch {
    pub fn new(needs: Needs, texture_side: u32) -> Self {
        Self {
            needs,
            texture_side: texture_side as f32,
            inputs: Default::default(),
            rgb: Default::default(),
            generator: Xoshiro256PlusPlus::seed_from_u64(0),
        }
    }

    /// Replaces the look-ups. Places are in texels, and the random numbers carry on.
    pub fn set(&mut self, lookups: impl Iterator<Item = ([f32; 2], Axes)>) {
        self.inputs.iter_mut().for_each(Vec::clear);
        for (place, axes) in lookups {
            let [along_x, along_y] = if self.needs.footprint { axes } else { Axes::default() };
            let [uv, along_x, along_y] =
                [place, along_x, along_y].map(|v| v.map(|t| t / self.texture_side));
            let random = [self.generator.random(), self.generator.random()];
            for (input, &value) in
                self.inputs.iter_mut().zip([uv, along_x, along_y, random].as_flattened())
            {
                input.push(value);
            }
        }
        self.rgb.iter_mut().for_each(|channel| channel.resize(self.inputs[0].len(), 0.0));
    }

    pub fn look_up(&mut self, texture: &dyn PreparedTexture) -> Result<&[Vec<f32>; 3], Fault> {
        let count = self.inputs[0].len();
        for start in (0..count).step_by(CHUNK) {
            let span = start..count.min(start + CHUNK);
            let [u, v, du_dx, dv_dx, du_dy, dv_dy, random_x, random_y] =
                self.inputs.each_ref().map(|input| &input[span.clone()]);
            let random = self.needs.random.then_some([random_x, random_y]);
            let rgb = self.rgb.each_mut().map(|channel| &mut channel[span.clone()]);
            texture.lookup(&Lookups { u, v, du_dx, dv_dx, du_dy, dv_dy, random }, rgb)?;
        }
        Ok(&self.rgb)
    }
}
