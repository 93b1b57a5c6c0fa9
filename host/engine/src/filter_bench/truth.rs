//! The workload's two references, both made of jittered bilinear look-ups in level 0.

use std::f64::consts::PI;
use std::path::PathBuf;

use aalab_aliasing::{Pixel, band_limit};
use aalab_scene::{ColourSpace, Rows, Texture};
use aalab_simd::dispatch;
use aalab_store::{Cache, Digest};
use aalab_worker::Job;
use anyhow::Result;
use fearless_simd::{f32x4, f32x8, prelude::*};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::workload::{HEIGHT, PIXELS, WIDTH, ground_plane, split_mix};
use crate::failure::JobResult;

/// A pixel has this many strata each way,
const GRID: usize = 32;
/// and is cut into this many fine pixels each way, from which the ideal picture is made.
const FINE: usize = 4;
const STRATA_PER_FINE: usize = GRID / FINE;
/// Stands in the cache key for the program's hash: the workload is fixed, so that figures from
/// different builds and from other programs compare.
const DEFINITION: &str = "ground plane 3";
const KIND: &str = "bench-truth";

/// Row-major colours.
pub struct References {
    /// The mean over each pixel.
    pub truth: Vec<Pixel>,
    /// With everything above the pixel grid's Nyquist limit removed, and the rest kept.
    pub ideal: Vec<Pixel>,
}

/// Puts the references of a texture file into the cache.
#[derive(Serialize, Deserialize)]
pub(crate) struct PrepareReferences(pub PathBuf);

impl Job for PrepareReferences {
    type Output = JobResult<()>;

    fn run(self) -> Self::Output {
        cached(&Texture::load(&self.0).map_err(anyhow::Error::from)?)?;
        Ok(())
    }
}

pub fn cached(texture: &Texture) -> Result<References> {
    let (cache, key) = (Cache::shared()?, Digest::of(&(DEFINITION, texture.content_hash())));
    if let Some(bytes) = cache.get_bytes(KIND, key) {
        let (truth, ideal) = bytes.split_at(bytes.len() / 2);
        let [truth, ideal] = [truth, ideal].map(bytemuck::pod_collect_to_vec);
        return Ok(References { truth, ideal });
    }
    let references = make(&Bordered::new(&texture.rows(ColourSpace::Stored)));
    let both = [&references.truth[..], &references.ideal[..]].concat();
    cache.put_bytes(KIND, key, bytemuck::cast_slice(&both))?;
    Ok(references)
}

fn make(level: &Bordered) -> References {
    let mut truth = vec![[0.0; 3]; PIXELS];
    let mut fine = vec![[0.0; 3]; FINE * FINE * PIXELS];
    let rows = truth.par_chunks_mut(WIDTH).zip(fine.par_chunks_mut(FINE * FINE * WIDTH));
    rows.enumerate().for_each(|(y, (truth, fine))| {
        for (x, mean) in truth.iter_mut().enumerate() {
            let means = dispatch!(simd => fine_means(simd, level, y * WIDTH + x));
            *mean = mean_of(&means);
            for (row, means) in fine.chunks_exact_mut(FINE * WIDTH).zip(means) {
                row[FINE * x..][..FINE].copy_from_slice(&means);
            }
        }
    });
    let ideal = band_limit(&fine, [FINE * WIDTH, FINE * HEIGHT], FINE, box_response);
    References { truth, ideal }
}

/// Level 0 with one more texel all round, so that no look-up need wrap.
struct Bordered {
    /// Without the border.
    size: [usize; 2],
    texels: Vec<[f32; 4]>,
}

impl Bordered {
    fn new(rows: &Rows) -> Self {
        let [width, height] = [rows.width, rows.height].map(|side| side as usize);
        let wrapped = |side: usize| (side - 1..=2 * side).map(move |place| place % side);
        let row = |y| wrapped(width).map(move |x| rows.texel(x, y));
        Self { size: [width, height], texels: wrapped(height).flat_map(row).collect() }
    }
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
fn fine_means<S: Simd>(simd: S, level: &Bordered, pixel: usize) -> [[Pixel; FINE]; FINE] {
    let (size, stride) = (level.size.map(|side| side as f64), level.size[0] + 2);
    let (left, top) = ((pixel % WIDTH) as f64, (pixel / WIDTH) as f64);
    // Each step is a short loop over the whole pixel, so that it vectorises and no chain is long.
    let mut jitters = [[0; GRID * GRID]; 2];
    for (axis, jitters) in jitters.iter_mut().enumerate() {
        for (stratum, jitter) in jitters.iter_mut().enumerate() {
            *jitter = (split_mix(pixel as u64, (2 * stratum + axis) as u64) >> 33) as i32;
        }
    }
    let (mut firsts, mut shares) = ([0; GRID * GRID], [[0.0; GRID * GRID]; 2]);
    for stratum in 0..GRID * GRID {
        let within = |place: usize, jitter: i32| {
            (f64::from(place as i32) + f64::from(jitter) / f64::from(1_u32 << 31)) / GRID as f64
        };
        let x = left + within(stratum % GRID, jitters[0][stratum]);
        let (uv, _) = ground_plane(x, top + within(stratum / GRID, jitters[1][stratum]));
        let mut corner = [0.0; 2];
        for axis in 0..2 {
            let position = (uv[axis] - uv[axis].floor()) * size[axis] + 0.5;
            corner[axis] = position.floor();
            shares[axis][stratum] = (position - corner[axis]) as f32;
        }
        // Adding 2^52 leaves a whole number in the low bits, which is quicker than a cast.
        let first = corner[1] * stride as f64 + corner[0] + (1_u64 << 52) as f64;
        firsts[stratum] = first.to_bits() as u32;
    }
    let mut means = [[[0.0; 3]; FINE]; FINE];
    for (fine, mean) in means.as_flattened_mut().iter_mut().enumerate() {
        // Over both columns of texels, and the same times each look-up's share of the right one.
        let [mut plain, mut weighted] = [f32x8::splat(simd, 0.0); 2];
        for row in 0..STRATA_PER_FINE {
            let start =
                ((fine / FINE * STRATA_PER_FINE + row) * FINE + fine % FINE) * STRATA_PER_FINE;
            for stratum in start..start + STRATA_PER_FINE {
                let texels = &level.texels[firsts[stratum] as usize..][..stride + 2];
                let upper = f32x8::from_slice(simd, texels[..2].as_flattened());
                let lower = f32x8::from_slice(simd, texels[stride..].as_flattened());
                let columns = (lower - upper).mul_add(shares[1][stratum], upper);
                plain += columns;
                weighted = columns.mul_add(shares[0][stratum], weighted);
            }
        }
        let ((left, _), (weighted_left, weighted_right)) = (plain.split(), weighted.split());
        let sum: f32x4<S> = left + (weighted_right - weighted_left);
        *mean = [0, 1, 2].map(|channel| sum[channel] / STRATA_PER_FINE.pow(2) as f32);
    }
    means
}

#[test]
fn the_mean_of_a_ramp_is_its_value_at_the_centre() {
    let ramp = |index: u32| [(index % 64) as f32, (index / 64) as f32, 7.0, 1.0];
    let image =
        aalab_scene::Image { width: 64, height: 32, texels: (0..64 * 32).map(ramp).collect() };
    let level = Bordered::new(&(&image).into());
    let means = dispatch!(simd => fine_means(simd, &level, 600 * WIDTH + 700));
    for (means, [x, y]) in [(mean_of(&means), [700.5, 600.5]), (means[0][3], [700.875, 600.125])] {
        let ([u, v], _) = ground_plane(x, y);
        let expected = [u.rem_euclid(1.0) * 64.0 - 0.5, v.rem_euclid(1.0) * 32.0 - 0.5, 7.0];
        for (mean, expected) in means.into_iter().zip(expected) {
            assert!((f64::from(mean) - expected).abs() < 2e-4, "{mean} against {expected}");
        }
    }
}
