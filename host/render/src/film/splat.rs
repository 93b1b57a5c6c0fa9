//! Pixel reconstruction with a kernel, across pixel and tile borders.

use glam::Vec4;

use crate::methods::{Fault, Kernel, Methods, Region, Sampler};
use crate::trace::Context;

/// Under this share of the expected weight, dividing would blow up, so the plain mean stands.
const TINY_WEIGHT: f32 = 0.1;

pub struct Reconstruction<'a> {
    kernel: &'a dyn Kernel,
    /// How many pixels away a sample can still have weight.
    pub apron: u32,
    least_weight: f32,
}

/// The weighted colour and the weight of each pixel of a region.
pub struct Splats {
    region: Region,
    sums: Vec<Vec4>,
}

impl Splats {
    pub fn new(region: Region) -> Self {
        Self { region, sums: vec![Vec4::ZERO; region.area()] }
    }

    pub fn add(&mut self, other: &Self) {
        for ((x, y), sum) in other.region.pixels().zip(&other.sums) {
            if let Some(pixel) = self.region.index_of(x, y) {
                self.sums[pixel] += *sum;
            }
        }
    }
}

impl<'a> Reconstruction<'a> {
    /// `None` where pixels are plain means, or a region sampler's weights replace the kernel.
    pub fn of(methods: &Methods<'a>) -> Result<Option<Self>, Fault> {
        let (Sampler::Point(sampler), Some(kernel)) = (methods.sampler, methods.pixel_kernel)
        else {
            return Ok(None);
        };
        const STEPS: usize = 256;
        let step = 2.0 * kernel.radius() / STEPS as f32;
        let x: Vec<f32> = (0..STEPS).map(|i| (i as f32 + 0.5) * step - kernel.radius()).collect();
        let mut weights = [0.0; STEPS];
        kernel.evaluate(&x, &mut weights)?;
        let area = weights.iter().sum::<f32>() * step;
        let least_weight = TINY_WEIGHT * area * area * sampler.spp() as f32;
        Ok(Some(Self { kernel, apron: (kernel.radius() - 0.5).ceil() as u32, least_weight }))
    }

    /// The pixels that a tile's samples reach, or equally, those whose samples reach the tile.
    pub fn around(&self, Region { x, y, width, height }: Region) -> Region {
        let (shift, growth) = (self.apron as i32, 2 * self.apron);
        Region { x: x - shift, y: y - shift, width: width + growth, height: height + growth }
    }

    pub fn splats_around(&self, tile: Region) -> Splats {
        Splats::new(self.around(tile))
    }

    /// The weight of a sample at an offset from a pixel's centre.
    pub fn weight(&self, offset: [f32; 2]) -> Result<f32, Fault> {
        let mut weights = [0.0; 2];
        self.kernel.evaluate(&offset, &mut weights)?;
        Ok(weights[0] * weights[1])
    }

    pub fn splat(&self, context: &Context, splats: &mut Splats) -> Result<(), Fault> {
        let (count, taps, apron) =
            (context.samples.len, 2 * self.apron as usize + 1, self.apron as i32);
        let axis_weights = |film: &[f32]| {
            let offsets =
                |&position: &f32| (-apron..=apron).map(move |tap| position - 0.5 - tap as f32);
            let offsets: Vec<f32> = film.iter().flat_map(offsets).collect();
            let mut weights = vec![0.0; offsets.len()];
            self.kernel.evaluate(&offsets, &mut weights).map(|()| weights)
        };
        let [film_x, film_y] = context.film.slices(count);
        let (across, down) = (axis_weights(film_x)?, axis_weights(film_y)?);
        let (samples, stride) = (&context.samples, splats.region.width as usize);
        for (row, (across, down)) in across.chunks(taps).zip(down.chunks(taps)).enumerate() {
            let colour = context.colours.row(row).extend(1.0);
            let corner =
                splats.region.index_of(samples.pixel_x[row] - apron, samples.pixel_y[row] - apron);
            let corner = corner.expect("the splats hold the tile's apron");
            for (line, &down) in down.iter().enumerate() {
                for (sum, &across) in splats.sums[corner + line * stride..].iter_mut().zip(across) {
                    *sum += colour * (across * down);
                }
            }
        }
        Ok(())
    }

    /// Replaces the plain means in `pixels`.
    pub fn develop(&self, splats: &Splats, pixels: &mut [[f32; 3]]) {
        for (pixel, sum) in pixels.iter_mut().zip(&splats.sums) {
            if sum.w > self.least_weight {
                *pixel = (sum.truncate() / sum.w).to_array();
            }
        }
    }
}
