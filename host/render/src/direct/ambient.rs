//! The sky as ambient light, which nothing but an occlusion map shadows.
//!
//! The diffuse part is exact. The glossy part is split, as games do, into the sky that a lobe sees
//! and the share of light that it reflects (Karis, "Real Shading in Unreal Engine 4", 2013).

use std::f32::consts::PI;
use std::sync::LazyLock;

use aalab_scene::Sky;
use glam::Vec3;

use crate::World;
use crate::lanes::*;
use crate::path::{Bsdf, DIELECTRIC, MaterialRecord};

/// The table's cells along the root of the cosine, and along roughness.
const CELLS: usize = 16;

/// At each corner of a cell, the share of light that a GGX lobe reflects if its reflectance head-on
/// is 1, and if it is 0. Between those it is linear.
type Cell = [[f32; 2]; 4];

static ALBEDOS: LazyLock<Vec<Cell>> = LazyLock::new(|| {
    let step = |index: usize| index as f32 / CELLS as f32;
    let corner = |index| (step(index % (CELLS + 1)).powi(2), step(index / (CELLS + 1)));
    let corners: Vec<_> = (0..(CELLS + 1).pow(2))
        .map(corner)
        .map(|(cosine, roughness)| dispatch!(simd => albedo(simd, cosine.max(1e-3), roughness)))
        .collect();
    let cell =
        |index: usize| [0, 1, CELLS + 1, CELLS + 2].map(|to| corners[index + index / CELLS + to]);
    (0..CELLS * CELLS).map(cell).collect()
});

/// Integrates the lobe over a Fibonacci lattice. A red metal gives both shares at once.
#[inline(always)]
fn albedo<S: Simd>(simd: S, cosine: f32, roughness: f32) -> [f32; 2] {
    const POINTS: usize = 128;
    let incoming = Vector::splat(simd, Vec3::new((1.0 - cosine * cosine).sqrt(), 0.0, -cosine));
    let metal = MaterialRecord::metal(Vec3::X, roughness).broadcast(simd);
    let bsdf = metal.bsdf(Vector::zero(simd), incoming, Vector::splat(simd, Vec3::Z));
    let mut sum = Vec3::ZERO;
    for first in packets::<S>(POINTS) {
        let index = Int::counting(simd, first).to_real() + 0.5;
        let turns = index * 0.618_034;
        let weight = bsdf.sample_coat([turns - turns.floor(), index / POINTS as f32]);
        sum += (0..lane_count::<S>()).map(|lane| weight.lane(lane)).sum::<Vec3>();
    }
    (sum / POINTS as f32).truncate().to_array()
}

pub struct Ambient {
    sky: Sky,
    albedos: &'static [Cell],
}

impl Ambient {
    pub fn new(sky: Sky) -> Self {
        Self { sky, albedos: &ALBEDOS }
    }

    /// The sky's light that a surface sends to the viewer. There must be an active lane.
    #[inline(always)]
    pub fn reflected<S: Simd>(&self, world: &World, bsdf: &Bsdf<S>, active: Mask<S>) -> Vector<S> {
        let (mirrored, roughness) = (bsdf.incoming.reflected(bsdf.normal), bsdf.alpha.sqrt());
        let mut diffuse = bsdf.diffuse.times(self.mean_around(bsdf.normal));
        let mut glossy = bsdf.mirror.times(world.background(mirrored));
        let coated = active & bsdf.coat.gt(0.0);
        if coated.any() {
            let [white, black] = self.albedos(bsdf.cosine, roughness, coated);
            diffuse = diffuse * (1.0 - (white - black).mul_add(DIELECTRIC, black).only(coated));
            // A rough lobe leans towards the normal, and is as wide as a diffuse one.
            let axis = mirrored.along(bsdf.normal - mirrored, bsdf.alpha).normalised();
            let sharp = world.background(axis);
            let seen = sharp.along(self.mean_around(axis) - sharp, roughness);
            let share = vector(black, black, black).along(bsdf.head_on, white - black);
            glossy = glossy.along(share.times(seen), bsdf.coat);
        }
        diffuse + glossy
    }

    /// The sky's mean radiance around a unit vector, weighted by the cosine.
    #[inline(always)]
    fn mean_around<S: Simd>(&self, axis: Vector<S>) -> Vector<S> {
        let (Sky { zenith, horizon, ground }, simd) = (self.sky, axis.simd());
        // Two clamped cosines at an angle g have the integral 2/3 (sin g + (pi - g) cos g).
        let sine = (1.0 - axis.y.square()).max(0.0).sqrt();
        let above = sine.atan2(-axis.y).mul_add(axis.y, sine) * (2.0 / (3.0 * PI));
        Vector::splat(simd, horizon)
            .along(Vector::splat(simd, zenith - horizon), above)
            .along(Vector::splat(simd, ground - horizon), axis.y.mul_add(-2.0 / 3.0, above))
    }

    #[inline(always)]
    fn albedos<S: Simd>(
        &self,
        cosine: Real<S>,
        roughness: Real<S>,
        active: Mask<S>,
    ) -> [Real<S>; 2] {
        let x = cosine.sqrt().clamp(0.0, BELOW_ONE) * CELLS as f32;
        let y = roughness.clamp(0.0, BELOW_ONE) * CELLS as f32;
        // Adding 2^23 leaves a whole number in the low bits.
        let index = (y.floor().mul_add(CELLS as f32, x.floor()) + 8_388_608.0).bits() & 0xffff;
        let (across, down) = (x - x.floor(), y - y.floor());
        let [mut a, b, c, d] = gather_from(self.albedos, index, active);
        for part in 0..2 {
            let top = (b[part] - a[part]).mul_add(across, a[part]);
            let bottom = (d[part] - c[part]).mul_add(across, c[part]);
            a[part] = (bottom - top).mul_add(down, top);
        }
        a
    }
}
