//! One grid of a shadow map's texels. In a deep scene, finer ones cover what is near the camera.

use glam::Vec2;

use super::LightView;
use crate::lanes::*;

/// The side of a tile, whose rays make one wave.
const TILE: u32 = 32;
const _: () = assert!((TILE * TILE) as usize == WAVE);

/// The sides that finer cascades may have, as shares of the whole map's.
/// A finer one's texels would be lost in rounding.
const SIDES: [f32; 5] = [1.0 / 1024.0, 1.0 / 256.0, 1.0 / 64.0, 1.0 / 16.0, 1.0 / 4.0];
const MOST_FINER: usize = 3;
/// One is made if it serves this share of what the camera sees of the map.
const LEAST_SHARE: f32 = 0.15;

pub struct Cascade {
    /// The part of the view's window that it serves.
    window: [Vec2; 2],
    /// A texel's side, in the window's units.
    pub texel: f32,
    corner: Vec2,
    /// Across and up.
    tiles: [u32; 2],
    /// Tile by tile, each in blocks of 4x4, so that a packet's rays stay together.
    pub distances: Vec<f32>,
}

impl Cascade {
    /// Those of a map, from the finest. `seen` are places that the camera sees, nearest first, each
    /// with the side of the picture there.
    pub fn fit(
        view: &LightView,
        seen: impl Iterator<Item = (Vec2, f32)>,
        resolution: u32,
        border: f32,
    ) -> Vec<Self> {
        let [least, most] = view.window;
        let seen: Vec<_> = seen.filter(|(place, _)| place.clamp(least, most) == *place).collect();
        let (mut cascades, mut served) = (Vec::new(), 0);
        for side in SIDES.map(|share| share * view.extent()) {
            let (mut around, mut count) = ([Vec2::INFINITY, Vec2::NEG_INFINITY], 0_usize);
            for &(place, picture) in &seen {
                let grown = [around[0].min(place), around[1].max(place)];
                // The rest of the side is for what lies between these few places. Where the next
                // coarser cascade would fit in the picture, that one is fine enough.
                if (grown[1] - grown[0]).max_element() > 0.8 * side || 4.0 * side < picture {
                    break;
                }
                (around, count) = (grown, count + 1);
            }
            if cascades.len() < MOST_FINER
                && count.saturating_sub(served) as f32 > LEAST_SHARE * seen.len() as f32
            {
                let texel = side / resolution as f32;
                // In whole texels, so that a moving camera does not make shadows crawl.
                let start =
                    (((around[0] + around[1] - side) / 2.0 - least) / texel).round() * texel;
                let window = [least + start.max(Vec2::ZERO), most.min(least + start + side)];
                cascades.push(Self::new(window, texel, border));
                served = count;
            }
        }
        let whole = Self::new(view.window, view.extent() / resolution as f32, border);
        // Its border serves too, or a shadow could not spread past the window's edge.
        let size = glam::UVec2::from(whole.tiles).as_vec2() * TILE as f32 * whole.texel;
        cascades.push(Self { window: [whole.corner, whole.corner + size], ..whole });
        cascades
    }

    fn new(window: [Vec2; 2], texel: f32, border: f32) -> Self {
        let [least, most] = window;
        let tiles = (((most - least) / texel + 2.0 * border) / TILE as f32).ceil().as_uvec2();
        let distances = vec![0.0; tiles.element_product() as usize * WAVE];
        Self { window, texel, corner: least - border * texel, tiles: tiles.into(), distances }
    }

    /// The centres of a tile's texels in the window, from its `row`th on.
    #[inline(always)]
    pub fn centres<S: Simd>(&self, simd: S, tile: usize, row: usize) -> [Real<S>; 2] {
        let (index, [across, _], tile) = (Int::counting(simd, row), self.tiles, tile as u32);
        let x = (index & 3) | (index.shifted_right(2) & 28) | (tile % across * TILE);
        let y =
            (index.shifted_right(2) & 3) | (index.shifted_right(5) & 28) | (tile / across * TILE);
        self.centre(x, y)
    }

    #[inline(always)]
    fn centre<S: Simd>(&self, x: Int<S>, y: Int<S>) -> [Real<S>; 2] {
        let first = self.corner + self.texel / 2.0;
        [x.to_real().mul_add(self.texel, first.x), y.to_real().mul_add(self.texel, first.y)]
    }

    #[inline(always)]
    pub fn covers<S: Simd>(&self, [x, y]: [Real<S>; 2]) -> Mask<S> {
        let [least, most] = self.window;
        x.ge(least.x) & x.le(most.x) & y.ge(least.y) & y.le(most.y)
    }

    /// The centre of the texel at a place, or of the nearest one that there is, and its distance.
    #[inline(always)]
    pub fn nearest<S: Simd>(&self, [x, y]: [Real<S>; 2]) -> ([Real<S>; 2], Real<S>) {
        let [across, up] = self.tiles;
        let x = whole(((x - self.corner.x) / self.texel).clamp(0.0, (across * TILE - 1) as f32));
        let y = whole(((y - self.corner.y) / self.texel).clamp(0.0, (up * TILE - 1) as f32));
        let tile = y.shifted_right(5) * across + x.shifted_right(5);
        let block = (y & 28).shifted_left(5) | (x & 28).shifted_left(2);
        let index = tile.shifted_left(10) | block | (y & 3).shifted_left(2) | (x & 3);
        let (mut indices, mut distances) = ([0; MAX_LANES], [0.0; MAX_LANES]);
        index.store(&mut indices);
        for lane in 0..lane_count::<S>() {
            distances[lane] = self.distances[indices[lane] as usize];
        }
        (self.centre(x, y), Real::load(index.simd(), &distances))
    }
}

/// The whole part of a number from 0 to 2^23. Adding 2^23 leaves it in the low bits.
#[inline(always)]
fn whole<S: Simd>(number: Real<S>) -> Int<S> {
    (number.floor() + 8_388_608.0).bits() & 0x007f_ffff
}
