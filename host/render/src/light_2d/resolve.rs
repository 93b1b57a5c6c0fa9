//! From the canvas to the picture. Lines are drawn under a box, so any other kernel takes a finer canvas.

use aalab_scene::limits;
use glam::Vec3;

use super::unsupported;
use crate::Settings;
use crate::methods::{Fault, Kernel};

/// The canvas's boxes then add 0.009 pixels squared to a kernel's variance. A triangle's is 0.167.
const FINE: u32 = 3;

/// The canvas of a picture.
pub struct Grid {
    /// The canvas's pixels to one of the picture's, each way.
    pub factor: u32,
    /// The picture's pixels that are added on each side.
    pub apron: u32,
    pub size: [usize; 2],
    picture: [usize; 2],
    /// Of the canvas's pixels from a pixel's apron on. They add up to 1.
    weights: Vec<f32>,
}

impl Grid {
    pub fn new(settings: &Settings, kernel: Option<&dyn Kernel>) -> Result<Self, Fault> {
        let picture = [settings.width, settings.height].map(|side| side as usize);
        let Some(kernel) = kernel else {
            return Ok(Self { factor: 1, apron: 0, size: picture, picture, weights: vec![1.0] });
        };
        let apron = (kernel.radius() - 0.5).ceil() as u32;
        let size = picture.map(|side| (side + 2 * apron as usize) * FINE as usize);
        if (size[0] * size[1]) as u64 > limits::IMAGE_PIXELS {
            return Err(unsupported(format!(
                "a pixel kernel takes {FINE}x{FINE} times the pixels, which is past the limit of {}",
                limits::IMAGE_PIXELS
            )));
        }
        let offset = |tap: u32| (tap as f32 + 0.5) / FINE as f32 - 0.5 - apron as f32;
        let offsets: Vec<f32> = (0..(2 * apron + 1) * FINE).map(offset).collect();
        let mut weights = vec![0.0; offsets.len()];
        kernel.evaluate(&offsets, &mut weights)?;
        let total: f32 = weights.iter().sum();
        if !total.is_normal() {
            return Err(unsupported("the pixel kernel has no weight at any third of a pixel"));
        }
        weights.iter_mut().for_each(|weight| *weight /= total);
        Ok(Self { factor: FINE, apron, size, picture, weights })
    }

    /// The picture's pixels, from the canvas's at each x and y.
    pub fn resolve(&self, canvas: impl Fn(usize, usize) -> Vec3) -> Vec<[f32; 3]> {
        let [width, height] = self.picture;
        let taps = |pixel: usize| (pixel * self.factor as usize..).zip(&self.weights);
        let mut narrowed = Vec::with_capacity(width * self.size[1]);
        for y in 0..self.size[1] {
            let across = |pixel| taps(pixel).map(|(x, weight)| canvas(x, y) * weight).sum::<Vec3>();
            narrowed.extend((0..width).map(|pixel| across(pixel).to_array()));
        }
        if self.factor == 1 {
            return narrowed;
        }
        let down = |pixel: usize| {
            let at = |y: usize| Vec3::from(narrowed[y * width + pixel % width]);
            taps(pixel / width).map(|(y, weight)| at(y) * weight).sum::<Vec3>().to_array()
        };
        (0..width * height).map(down).collect()
    }
}
