//! Each material conserves energy, and samples directions with the density that it claims.

use std::f32::consts::TAU;

use aalab_scene::{Integrator, Principled};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::*;
use crate::path::fog::Medium;
use crate::world::Bounds;
use crate::{Footprints, Lights};

const BINS: usize = 12;
const SAMPLES: usize = 96_000;

fn white(principled: Option<(f32, f32)>, reflective: f32) -> MaterialRecord {
    let principled = principled.map(|(metallic, roughness)| Principled {
        base_colour: Vec3::ONE,
        metallic,
        roughness,
    });
    let material = aalab_scene::Material {
        ambient: Vec3::ZERO,
        diffuse: Vec3::ONE,
        specular: Vec3::ZERO,
        reflective: Vec3::splat(reflective),
        transparent: Vec3::ZERO,
        shininess: 0.0,
        ior: 0.0,
        blend: 0.0,
        texture: None,
        emissive: Vec3::ZERO,
        principled,
        ..Default::default()
    };
    let settings = Settings {
        width: 1,
        height: 1,
        integrator: Integrator::Path,
        depth: 1,
        shadows: true,
        reflection: true,
        refraction: true,
        depth_of_field: false,
        lights: Lights::All,
        normals_only: false,
        footprints: Footprints::Differentials,
        seed: 0,
        shift: crate::Shift::default(),
        mip_bias: 0.0,
        shadow_maps: None,
        pixel_footprints: false,
        instantaneous: false,
        pass: crate::Pass::Light,
    };
    let weights = Coefficients { ambient: 1.0, diffuse: 1.0, specular: 1.0, transparent: 1.0 };
    material_record(&material, &weights, &settings, 0.0)
}

/// The material on the plane z = 0, seen at an angle with this cosine.
#[inline(always)]
fn seen<S: Simd>(simd: S, record: MaterialRecord, cosine: f32) -> Bsdf<S> {
    let incoming = Vector::splat(simd, Vec3::new((1.0 - cosine * cosine).sqrt(), 0.0, -cosine));
    record.broadcast(simd).bsdf(Vector::zero(simd), incoming, Vector::splat(simd, Vec3::Z))
}

#[inline(always)]
fn random_square<S: Simd>(simd: S, random: &mut Xoshiro256PlusPlus) -> [Real<S>; 2] {
    let numbers: [f32; 2 * MAX_LANES] = std::array::from_fn(|_| random.random());
    [Real::load(simd, &numbers), Real::load(simd, &numbers[MAX_LANES..])]
}

/// A way to choose directions, with the density that it claims.
trait Lobe<S: Simd> {
    /// Directions, and the lanes in which they count.
    fn draw(&self, square: [Real<S>; 2]) -> (Vector<S>, Mask<S>);
    fn density(&self, direction: Vector<S>) -> Real<S>;
}

impl<S: Simd> Lobe<S> for Bsdf<S> {
    #[inline(always)]
    fn draw(&self, square: [Real<S>; 2]) -> (Vector<S>, Mask<S>) {
        let scattered = self.sample(square, Mask::splat(square[0].simd(), false), square[0]);
        (scattered.direction, !scattered.sharp & scattered.direction.z.gt(0.0))
    }

    #[inline(always)]
    fn density(&self, direction: Vector<S>) -> Real<S> {
        self.evaluate(direction).1
    }
}

impl<S: Simd> Lobe<S> for Medium {
    #[inline(always)]
    fn draw(&self, square: [Real<S>; 2]) -> (Vector<S>, Mask<S>) {
        let simd = square[0].simd();
        (self.scatter(Vector::splat(simd, Vec3::X), square), Mask::splat(simd, true))
    }

    #[inline(always)]
    fn density(&self, direction: Vector<S>) -> Real<S> {
        self.phase(direction.x)
    }
}

/// Pearson's statistic over bins of height and azimuth, in standard deviations above its mean
/// (Wilson and Hilferty 1931).
#[inline(always)]
fn chi_squared_excess<S: Simd>(simd: S, lobe: &impl Lobe<S>) -> f64 {
    const STEPS: usize = 48;
    let mut random = Xoshiro256PlusPlus::seed_from_u64(3);
    let (mut observed, mut expected) = ([0.0; 2 * BINS * BINS], [0.0; 2 * BINS * BINS]);
    for _ in packets::<S>(SAMPLES) {
        let (directions, counts) = lobe.draw(random_square(simd, &mut random));
        for lane in (0..lane_count::<S>()).filter(|&lane| counts.holds(lane)) {
            let Vec3 { x, y, z } = directions.lane(lane);
            let band = (((z + 1.0) * BINS as f32) as usize).min(2 * BINS - 1);
            observed[band * BINS + ((y.atan2(x) / TAU + 1.0) * BINS as f32) as usize % BINS] += 1.0;
        }
    }
    let side = BINS * STEPS;
    for row in 0..2 * side {
        let height = Real::splat(simd, (row as f32 + 0.5) / side as f32 - 1.0);
        for first in packets::<S>(side) {
            let (sine, cosine) =
                ((Int::counting(simd, first).to_real() + 0.5) / side as f32).sin_cos_turns();
            let ring = (1.0 - height.square()).sqrt();
            let density = lobe.density(vector(ring * cosine, ring * sine, height));
            let sum: f32 = (0..lane_count::<S>()).map(|lane| density.lane(lane)).sum();
            expected[row / STEPS * BINS + first / STEPS] +=
                f64::from(sum * TAU) * SAMPLES as f64 / (side * side) as f64;
        }
    }
    // Thin bins are pooled with the samples that did not count, as the test needs five in each.
    let (mut statistic, mut freedom, mut rest) = (0.0, 0.0, [SAMPLES as f64; 2]);
    for (observed, expected) in observed.into_iter().zip(expected).filter(|bin| bin.1 >= 5.0) {
        statistic += (observed - expected).powi(2) / expected;
        freedom += 1.0;
        rest = [rest[0] - observed, rest[1] - expected];
    }
    statistic += (rest[0] - rest[1]).powi(2) / rest[1].max(5.0);
    let variance: f64 = 2.0 / (9.0 * freedom);
    ((statistic / freedom).cbrt() - 1.0 + variance) / variance.sqrt()
}

#[test]
fn sampling_matches_the_density() {
    let coats = [None, Some((0.0, 0.4)), Some((0.5, 0.7)), Some((1.0, 0.4)), Some((1.0, 1.0))];
    for (coat, reflective) in coats.into_iter().flat_map(|coat| [(coat, 0.0), (coat, 0.3)]) {
        for cosine in [0.9, 0.5, 0.2] {
            let excess = dispatch!(simd => chi_squared_excess(simd, &seen(simd, white(coat, reflective), cosine)));
            assert!(
                excess < 4.0,
                "{excess} sigma for {coat:?}, mirror {reflective}, at cosine {cosine}"
            );
        }
    }
}

#[test]
fn fog_scatters_by_its_phase_function() {
    for anisotropy in [-0.5, 0.0, 0.7] {
        let medium = Medium::new(
            &aalab_scene::Fog { density: 1.0, albedo: Vec3::ONE, anisotropy },
            Bounds::UNIT,
        );
        let excess = dispatch!(simd => chi_squared_excess(simd, &medium));
        assert!(excess < 4.0, "{excess} sigma at anisotropy {anisotropy}");
    }
}

#[inline(always)]
fn albedo<S: Simd>(simd: S, record: MaterialRecord, cosine: f32) -> f64 {
    let (bsdf, mut random) = (seen(simd, record, cosine), Xoshiro256PlusPlus::seed_from_u64(5));
    let mut sum = 0.0;
    for _ in packets::<S>(SAMPLES) {
        let square = random_square(simd, &mut random);
        let weight = bsdf.sample(square, Mask::splat(simd, false), square[0]).weight;
        sum += (0..lane_count::<S>()).map(|lane| f64::from(weight.x.lane(lane))).sum::<f64>();
    }
    sum / SAMPLES as f64
}

#[test]
fn no_white_surface_returns_more_light_than_it_gets() {
    for metallic in [0.0, 0.5, 1.0] {
        for roughness in [0.0, 0.1, 0.3, 0.6, 1.0] {
            for cosine in [1.0, 0.6, 0.3, 0.1, 0.01] {
                let albedo = dispatch!(simd => albedo(simd, white(Some((metallic, roughness)), 0.0), cosine));
                assert!(
                    (0.25..1.003).contains(&albedo),
                    "{albedo} for {metallic}, {roughness} at {cosine}"
                );
            }
        }
    }
}

#[test]
fn a_white_metal_returns_what_ggx_predicts() {
    let head_on =
        |roughness| dispatch!(simd => albedo(simd, white(Some((1.0, roughness)), 0.0), 1.0));
    assert!((head_on(0.0) - 1.0).abs() < 1e-3);
    // At alpha = 1 the integral is that of mu / (1 + mu), which is 1 - ln 2.
    assert!((head_on(1.0) - (1.0 - std::f64::consts::LN_2)).abs() < 4e-3);
}
