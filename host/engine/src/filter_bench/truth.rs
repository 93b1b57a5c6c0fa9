//! The workload's two references, both made of jittered bilinear look-ups in level 0.

use std::f64::consts::PI;

use aalab_aliasing::{Pixel, band_limit};
use aalab_scene::{Image, Texture};
use aalab_simd::dispatch;
use aalab_store::{Cache, Digest};
use anyhow::Result;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::workload::{HEIGHT, PIXELS, WIDTH, ground_plane, split_mix};

/// A pixel has this many strata each way,
const GRID: usize = 32;
/// and is cut into this many fine pixels each way, from which the ideal picture is made.
const FINE: usize = 4;
const STRATA_PER_FINE: usize = GRID / FINE;
/// Stands in the cache key for the program's hash: the workload is fixed, so that figures from
/// different builds and from other programs compare.
const DEFINITION: &str = "ground plane 2";

/// Row-major colours.
#[derive(Serialize, Deserialize)]
pub struct References {
    /// The mean over each pixel.
    pub truth: Vec<Pixel>,
    /// With everything above the pixel grid's Nyquist limit removed, and the rest kept.
    pub ideal: Vec<Pixel>,
}

/// `image` is level 0 of `texture`.
pub fn cached(texture: &Texture, image: &Image) -> Result<References> {
    let key = Digest::of(&(DEFINITION, texture.content_hash()));
    Cache::shared()?.get_or("bench-truth", key, || {
        let mut truth = vec![[0.0; 3]; PIXELS];
        let mut fine = vec![[0.0; 3]; FINE * FINE * PIXELS];
        let rows = truth.par_chunks_mut(WIDTH).zip(fine.par_chunks_mut(FINE * FINE * WIDTH));
        rows.enumerate().for_each(|(y, (truth, fine))| {
            for (x, mean) in truth.iter_mut().enumerate() {
                let means = dispatch!(_ => fine_means(image, y * WIDTH + x));
                *mean = mean_of(&means);
                for (row, means) in fine.chunks_exact_mut(FINE * WIDTH).zip(means) {
                    row[FINE * x..][..FINE].copy_from_slice(&means);
                }
            }
        });
        let ideal = band_limit(&fine, [FINE * WIDTH, FINE * HEIGHT], FINE, box_response);
        Ok(References { truth, ideal })
    })
}

fn box_response(frequency: f64) -> f64 {
    if frequency == 0.0 { 1.0 } else { (PI * frequency).sin() / (PI * frequency) }
}

fn mean_of(means: &[[Pixel; FINE]; FINE]) -> Pixel {
    let sum = |channel: usize| means.as_flattened().iter().map(|mean| mean[channel]).sum::<f32>();
    [0, 1, 2].map(|channel| sum(channel) / (FINE * FINE) as f32)
}

/// The means of one pixel's fine pixels, row by row.
#[inline(always)]
fn fine_means(image: &Image, pixel: usize) -> [[Pixel; FINE]; FINE] {
    let size = [image.width as usize, image.height as usize];
    let (left, top) = ((pixel % WIDTH) as f64, (pixel / WIDTH) as f64);
    let mut sums = [[[0.0; 4]; FINE]; FINE];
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
        for column in 0..GRID {
            let xs = neighbours(after[0][column] as u32 as usize, size[0]);
            let ys = neighbours(after[1][column] as u32 as usize, size[1]);
            let along = |y: usize| {
                let texel = |x: usize| image.texels[y * size[0] + x];
                blend(texel(xs[0]), texel(xs[1]), shares[0][column])
            };
            let colour = blend(along(ys[0]), along(ys[1]), shares[1][column]);
            let sum = &mut sums[row / STRATA_PER_FINE][column / STRATA_PER_FINE];
            *sum = std::array::from_fn(|channel| sum[channel] + colour[channel]);
        }
    }
    let count = (STRATA_PER_FINE * STRATA_PER_FINE) as f32;
    sums.map(|row| row.map(|[red, green, blue, _]| [red / count, green / count, blue / count]))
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
    let means = fine_means(&image, 600 * WIDTH + 700);
    for (means, [x, y]) in [(mean_of(&means), [700.5, 600.5]), (means[0][3], [700.875, 600.125])] {
        let ([u, v], _) = ground_plane(x, y);
        let expected = [u.rem_euclid(1.0) * 64.0 - 0.5, v.rem_euclid(1.0) * 32.0 - 0.5, 7.0];
        for (mean, expected) in means.into_iter().zip(expected) {
            assert!((f64::from(mean) - expected).abs() < 2e-4, "{mean} against {expected}");
        }
    }
}
