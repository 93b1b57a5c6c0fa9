//! A lamp's distances to the first surfaces that it sees, which stand in for shadow rays
//! (Williams, "Casting Curved Shadows on Curved Surfaces", 1978).

use std::f32::consts::FRAC_1_SQRT_2;

use glam::Vec2;

use super::departure::ROUNDING;
use super::ray::{INWARDS, NOTHING};
use super::{LightView, Ray};
use crate::lanes::*;
use crate::{ShadowMapping, World};

/// The side of a tile, whose rays make one wave.
const TILE: u32 = 32;
const _: () = assert!((TILE * TILE) as usize == WAVE);

pub struct ShadowMap {
    pub view: LightView,
    mapping: ShadowMapping,
    /// A texel's side, in the units of the view's window.
    pub texel: f32,
    corner: Vec2,
    /// Across and up.
    tiles: [u32; 2],
    /// Tile by tile, each in blocks of 4x4, so that a packet's rays stay together.
    pub distances: Vec<f32>,
}

impl ShadowMap {
    /// With distances that have yet to be traced.
    pub fn new(view: LightView, mapping: ShadowMapping) -> Self {
        let texel = view.extent() / mapping.resolution as f32;
        // The border holds the reads that jitter and bias take beyond the window.
        let border = (mapping.jitter + mapping.bias * Self::reach(mapping) + 1.0).min(TILE as f32);
        let [least, most] = view.window;
        let tiles = (((most - least) / texel + 2.0 * border) / TILE as f32).ceil().as_uvec2();
        let distances = vec![0.0; tiles.element_product() as usize * WAVE];
        Self {
            view,
            mapping,
            texel,
            corner: least - border * texel,
            tiles: tiles.into(),
            distances,
        }
    }

    /// How far from a point the centre of the texel that it reads may be, in texels.
    fn reach(mapping: ShadowMapping) -> f32 {
        mapping.jitter + FRAC_1_SQRT_2
    }

    /// The rays to the centres of a tile's texels, from its `row`th on.
    #[inline(always)]
    pub fn rays<S: Simd>(&self, simd: S, tile: usize, row: usize) -> Ray<S> {
        let (place, tile) = (Int::counting(simd, row), tile as u32);
        let x = (place & 3) | (place.shifted_right(2) & 28) | tile % self.tiles[0] * TILE;
        let y = (place.shifted_right(2) & 3)
            | (place.shifted_right(5) & 28)
            | tile / self.tiles[0] * TILE;
        let first = self.corner + self.texel / 2.0;
        self.view.ray([
            x.to_real().mul_add(self.texel, first.x),
            y.to_real().mul_add(self.texel, first.y),
        ])
    }

    /// The active lanes that the lamp lights. `ray` is the shadow ray that the map stands in for,
    /// `normal` that of its surface or zero in fog, and `square` the sampler's point for the jitter.
    #[inline(always)]
    pub fn lit<S: Simd>(
        &self,
        world: &World,
        ray: &Ray<S>,
        normal: Vector<S>,
        square: [Real<S>; 2],
        active: Mask<S>,
    ) -> Mask<S> {
        let simd = ray.time.simd();
        let mut point = ray.origin;
        let on_surface = active & !ray.source.object.eq(NOTHING);
        if world.moves && on_surface.any() {
            // The map holds mid-shutter. Anywhere else, a moving shape would lie in its own shadow.
            let shape = [ray.source.object, ray.source.part & !INWARDS];
            let motion =
                gather(on_surface, shape, |object, part| world.shutter_motion(object, part));
            point = point.along(motion.only(on_surface), 0.5 - ray.time);
        }
        let (distance, scale) = self.view.distance(point);
        let (width, ShadowMapping { bias, jitter, .. }) = (scale * self.texel, self.mapping);
        let rounding = (distance.abs() + self.view.reach()) * (2.0 * ROUNDING);

        // A slanted plane is nearer to the lamp at the texel's centre by up to its reach times the
        // tangent. A step along the normal of that times the cosine makes up for it, and stays
        // bounded where light grazes. A further texel towards the lamp serves for creases.
        let sine = normal.cross(ray.direction).length();
        point =
            point.along(normal, width.mul_add(Self::reach(self.mapping), rounding) * sine * bias);
        let distance = self.view.distance(point).0 - (width + rounding) * bias;

        if jitter > 0.0 {
            let ([x, y], [across, up]) = (Real::square_to_disc(square), ray.direction.tangents());
            point = point.along(across, x * width * jitter).along(up, y * width * jitter);
        }
        let [x, y] = self.view.place(point);
        let (x, y) = ((x - self.corner.x) / self.texel, (y - self.corner.y) / self.texel);
        let [across, up] = self.tiles.map(|tiles| (tiles * TILE) as f32);
        let is_inside = active & x.ge(0.0) & x.lt(across) & y.ge(0.0) & y.lt(up);
        if !is_inside.any() {
            return active;
        }
        let (x, y) = (whole(x.only(is_inside)), whole(y.only(is_inside)));
        let tile = y.shifted_right(5) * self.tiles[0] + x.shifted_right(5);
        let block = (y & 28).shifted_left(5) | (x & 28).shifted_left(2);
        let index = tile.shifted_left(10) | block | (y & 3).shifted_left(2) | (x & 3);
        let (mut indices, mut nearest) = ([0; MAX_LANES], [0.0; MAX_LANES]);
        index.store(&mut indices);
        for lane in 0..lane_count::<S>() {
            nearest[lane] = self.distances[indices[lane] as usize];
        }
        active & !(is_inside & distance.gt(Real::load(simd, &nearest)))
    }
}

/// The whole part of a number from 0 to 2^23. Adding 2^23 leaves it in the low bits.
#[inline(always)]
fn whole<S: Simd>(number: Real<S>) -> Int<S> {
    (number.floor() + 8_388_608.0).bits() & 0x007f_ffff
}
