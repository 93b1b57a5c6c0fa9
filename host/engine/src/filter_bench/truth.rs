//! The workload's ground truth: for each pixel, the mean of jittered bilinear look-ups in level 0.

use aalab_scene::{Image, Texture};
use aalab_simd::dispatch;
use aalab_store::{Cache, Digest};
use anyhow::Result;
use rayon::prelude::*;

use super::workload::{PIXELS, WIDTH, ground_plane, split_mix};

/// A pixel has this many strata each way.
const GRID: usize = 32;
/// Stands in the cache key for the program's hash: the workload is fixed, so that figures from
/// different builds and from other programs compare.
const DEFINITION: &str = "ground plane 1";

/// Row-major colours. `image` is level 0 of `texture`.
pub fn cached(texture: &Texture, image: &Image) -> Result<Vec<[f32; 3]>> {
    let key = Digest::of(&(DEFINITION, texture.content_hash()));
    Cache::shared()?.get_or("bench-truth", key, || {
        let pixels = (0..PIXELS).into_par_iter();
        Ok(pixels.map(|pixel| dispatch!(_ => pixel_mean(image, pixel))).collect())
    })
}

#[inline(always)]
fn pixel_mean(image: &Image, pixel: usize) -> [f32; 3] {
    let size = [image.width as usize, image.height as usize];
    let (left, top) = ((pixel % WIDTH) as f64, (pixel / WIDTH) as f64);
    let mut sum = [0.0; 3];
    for row in 0..GRID {
        // A row's positions come first, in a loop that vectorises.
        let (mut after, mut shares) = ([[0.0; GRID]; 2], [[0.0; GRID]; 2]);
        for column in 0..GRID {
            let draw = 2 * (row * GRID + column) as u64;
            let x = left + (column as f64 + split_mix(pixel as u64, draw)) / GRID as f64;
            let y = top + (row as f64 + split_mix(pixel as u64, draw + 1)) / GRID as f64;
            let (uv, _) = ground_plane(x, y);
            for axis in 0..2 {
                let position = (uv[axis] - uv[axis].floor()) * size[axis] as f64 + 0.5;
                after[axis][column] = position.floor() as f32;
                shares[axis][column] = (position - position.floor()) as f32;
            }
        }
        let mut row_sum = [0.0; 4];
        for column in 0..GRID {
            let xs = neighbours(after[0][column] as u32 as usize, size[0]);
            let ys = neighbours(after[1][column] as u32 as usize, size[1]);
            let along = |y: usize| {
                let texel = |x: usize| image.texels[y * size[0] + x];
                blend(texel(xs[0]), texel(xs[1]), shares[0][column])
            };
            let colour = blend(along(ys[0]), along(ys[1]), shares[1][column]);
            row_sum = std::array::from_fn(|channel| row_sum[channel] + colour[channel]);
        }
        sum = std::array::from_fn(|channel| sum[channel] + f64::from(row_sum[channel]));
    }
    sum.map(|total| (total / (GRID * GRID) as f64) as f32)
}

/// The texel before `after` and `after` itself, wrapped. `after` is from 0 to `size`.
#[inline(always)]
fn neighbours(after: usize, size: usize) -> [usize; 2] {
    if after == 0 || after == size { [size - 1, 0] } else { [after - 1, after] }
}

#[inline(always)]
fn blend(from: [f32; 4], to: [f32; 4], share: f32) -> [f32; 4] {
    std::array::from_fn(|channel| from[channel] + share * (to[channel] - from[channel]))
}

#[test]
fn the_mean_of_a_ramp_is_its_value_at_the_centre() {
    let ramp = |index: u32| [(index % 64) as f32, (index / 64) as f32, 7.0, 1.0];
    let image = Image { width: 64, height: 32, texels: (0..64 * 32).map(ramp).collect() };
    let ([u, v], _) = ground_plane(700.5, 600.5);
    let expected = [u.rem_euclid(1.0) * 64.0 - 0.5, v.rem_euclid(1.0) * 32.0 - 0.5, 7.0];
    for (mean, expected) in pixel_mean(&image, 600 * WIDTH + 700).into_iter().zip(expected) {
        assert!((f64::from(mean) - expected).abs() < 2e-4, "{mean} against {expected}");
    }
}
