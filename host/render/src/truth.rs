//! Ground truth: many samples, no prefiltering, and no sampler or filter under test.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use aalab_scene::{Camera, Scene};

use crate::lanes::dispatch;
use crate::methods::*;
use crate::trace::{mix, unit_float};
use crate::{Extras, Picture, Settings, Truth, World, render, truth_filter};

static SAMPLES: AtomicU64 = AtomicU64::new(0);

/// How many samples this process has drawn for references. Another thread may read it for progress.
pub fn reference_samples() -> u64 {
    SAMPLES.load(Relaxed)
}

/// Renders the converged picture as two independent halves, whose difference measures its noise.
pub fn truth(
    world: &World,
    camera: &Camera,
    scene: &Scene,
    settings: &Settings,
    pixel_kernel: Option<&dyn Kernel>,
    spp: u32,
) -> Result<Truth, Fault> {
    let half = |key| converge(world, camera, scene, settings, pixel_kernel, spp.div_ceil(2), key);
    Ok(Truth::of_halves([half(0x7472_7574)?, half(0x6821_3221)?], 2 * spp.div_ceil(2)))
}

impl Truth {
    /// The mean of two independent renders, which took `spp` between them.
    pub fn of_halves([mut picture, other]: [Picture; 2], spp: u32) -> Self {
        let (first, second) = (picture.display(), other.display());
        let pairs = first.as_flattened().iter().zip(second.as_flattened());
        let squares: f64 = pairs.map(|(a, b)| f64::from(a - b).powi(2)).sum();
        let noise = (squares / (3 * first.len()) as f64).sqrt() / 2.0;
        for (mean, value) in
            picture.pixels.as_flattened_mut().iter_mut().zip(other.pixels.as_flattened())
        {
            *mean = (*mean + value) / 2.0;
        }
        Self { picture, spp, noise }
    }
}

/// One render with the host's own points, which `key` scrambles.
pub(crate) fn converge(
    world: &World,
    camera: &Camera,
    scene: &Scene,
    settings: &Settings,
    pixel_kernel: Option<&dyn Kernel>,
    spp: u32,
    key: u32,
) -> Result<Picture, Fault> {
    let space = settings.colour_space();
    let textures: Vec<_> = scene.textures.iter().map(|it| truth_filter(it, space)).collect();
    let textures: Vec<&dyn PreparedTexture> = textures.iter().map(|texture| &**texture).collect();
    let (sampler, needs) = (Sampler::Point(&OwenSobol { spp, key }), Needs::NONE);
    let methods = Methods { sampler, textures: &textures, needs, pixel_kernel };
    render(world, camera, settings, &methods, Extras::default()).map(|frame| frame.picture)
}

/// The first two Sobol dimensions, shuffled and scrambled anew for each pixel and pair
/// (Burley, "Practical Hash-based Owen Scrambling", 2020).
struct OwenSobol {
    spp: u32,
    key: u32,
}

impl PointSampler for OwenSobol {
    fn spp(&self) -> u32 {
        self.spp
    }

    fn pairs(&self) -> u32 {
        u32::MAX
    }

    fn sample(&self, pair: u32, ids: SampleIds, x: &mut [f32], y: &mut [f32]) -> Result<(), Fault> {
        if pair == 0 {
            SAMPLES.fetch_add(x.len() as u64, Relaxed);
        }
        dispatch!(_ => owen_sobol(mix(self.key ^ mix(pair)), ids, x, y));
        Ok(())
    }
}

#[inline(always)]
fn owen_sobol(key: u32, ids: SampleIds, x: &mut [f32], y: &mut [f32]) {
    let samples = ids.pixel_x.iter().zip(ids.pixel_y).zip(ids.index);
    for (((&pixel_x, &pixel_y), &index), (x, y)) in samples.zip(x.iter_mut().zip(y)) {
        let seed = mix(mix(key ^ pixel_x as u32).wrapping_add(pixel_y as u32));
        let first = scramble(index.reverse_bits(), seed).reverse_bits();
        // The second dimension's matrix is Pascal's triangle modulo 2, which factors into shears.
        let mut second = first ^ (first >> 1 & 0x5555_5555);
        second ^= second >> 2 & 0x3333_3333;
        second ^= second >> 4 & 0x0f0f_0f0f;
        second ^= second >> 8 & 0x00ff_00ff;
        second ^= second >> 16;
        *x = unit_float(scramble(first, mix(seed ^ 0x9e37_79b9)).reverse_bits());
        *y = unit_float(scramble(second, mix(seed ^ 0x7f4a_7c15)).reverse_bits());
    }
}

/// A permutation in which each bit depends on the lower ones alone, with Burley's constants.
#[inline(always)]
fn scramble(bits: u32, seed: u32) -> u32 {
    let mut bits = bits.wrapping_add(seed);
    bits ^= bits.wrapping_mul(0x6c50_b47c);
    bits ^= bits.wrapping_mul(0xb82f_1e52);
    bits ^= bits.wrapping_mul(0xc7af_e638);
    bits ^ bits.wrapping_mul(0x8d22_f6e6)
}
