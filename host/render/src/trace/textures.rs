//! Gathers a wave's texture look-ups, so that each texture's filter is called once.

use aalab_scene::{Material, UvSet};
use glam::Vec3;

use super::{Hit, Purpose, Ray, Samples, Setup, Stopwatch, Surface};
use crate::lanes::{
    Column, Columns, Int, MAX_LANES, Mask, Real, Simd, Vector, lane_count, packets, record,
};
use crate::methods::{Fault, Lookups};
use crate::world::Geometry;

/// Coordinates and derivatives are kept within this. Beyond it a float cannot tell periods apart.
pub const LARGEST: f32 = 1e7;

/// Rounds a coordinate of a texture that tiles. Whole periods go first, in pairs so that a mirrored
/// tiling holds.
pub fn without_periods(coordinate: f64) -> f32 {
    ((coordinate / 2.0).fract() * 2.0) as f32
}

record! {
    /// How a material lays its texture on a surface.
    pub struct TextureMapping, TextureMappingRecord {
        /// The texture's share of the colour; zero where there is none.
        pub blend: f32,
        pub texture: u32,
        repeats: [f32; 2],
    }
}

record! {
    /// A position on a texture and its footprint, after tiling and with v downwards.
    pub struct Lookup, LookupRecord {
        pub uv: [f32; 2],
        pub duv_dx: [f32; 2],
        pub duv_dy: [f32; 2],
    }
}

impl TextureMappingRecord {
    pub fn of(material: &Material) -> Self {
        material.texture.map_or_else(Self::default, |texture| Self {
            blend: material.blend,
            texture: texture.index as u32,
            repeats: texture.repeats.to_array(),
        })
    }
}

impl<S: Simd> TextureMapping<S> {
    #[inline(always)]
    pub fn is_textured(&self) -> Mask<S> {
        !self.blend.eq(0.0)
    }

    /// `steps` are the footprint's edges on the surface. With none, it is a point.
    #[inline(always)]
    pub fn lookup(
        &self,
        geometry: &Geometry,
        ray: &Ray<S>,
        hit: &Hit<S>,
        surface: &Surface<S>,
        steps: Option<[Vector<S>; 2]>,
    ) -> Lookup<S> {
        let coordinates = surface.coordinates(geometry, hit, UvSet::First);
        let ([u, v], [along_u, along_v]) = (coordinates.uv, coordinates.gradients);
        let mut derivatives = [[Real::splat(u.simd(), 0.0); 2]; 2];
        if let Some(steps) = steps {
            for (derivative, step) in derivatives.iter_mut().zip(steps) {
                let step = surface.local_step(step);
                *derivative = self.tiled(along_u.dot(step), -along_v.dot(step));
            }
        }
        let [duv_dx, duv_dy] = derivatives;
        let mut uv = self.tiled(u, 1.0 - v);
        let nearby = surface.is_near_eye(geometry, hit);
        if nearby.any() {
            let mut columns = [[0.0; MAX_LANES]; 2];
            uv[0].store(&mut columns[0]);
            uv[1].store(&mut columns[1]);
            for lane in (0..lane_count::<S>()).filter(|&lane| nearby.holds(lane)) {
                if let Some(exact) =
                    surface.exact_uv(geometry, ray, hit, &coordinates.gradients, lane)
                {
                    for (axis, value) in [exact.x, 1.0 - exact.y].into_iter().enumerate() {
                        let repeats = f64::from(self.repeats[axis].lane(lane));
                        columns[axis][lane] = without_periods(value * repeats);
                    }
                }
            }
            uv = [Real::load(u.simd(), &columns[0]), Real::load(u.simd(), &columns[1])];
        }
        Lookup { uv, duv_dx, duv_dy }
    }

    #[inline(always)]
    fn tiled(&self, u: Real<S>, v: Real<S>) -> [Real<S>; 2] {
        let [across, down] = self.repeats;
        [(u * across).clamp(-LARGEST, LARGEST), (v * down).clamp(-LARGEST, LARGEST)]
    }
}

record! {
    struct Queued, QueuedRecord {
        lookup: LookupRecord,
        /// The row of the look-up's ray in its wave.
        ray: u32,
        /// The row of that ray's sample.
        sample: u32,
    }
}

#[derive(Default)]
pub struct TextureQueues {
    /// By texture, made when first needed.
    queues: Vec<Option<Columns<QueuedRecord>>>,
    results: Columns<Vec3>,
    samples: Samples,
    random: Columns<[f32; 2]>,
    /// Look-ups made since this was last taken.
    pub count: u64,
}

impl TextureQueues {
    /// Queues the look-ups of the packet at `row`.
    #[inline(always)]
    pub fn push<S: Simd>(
        &mut self,
        textures: Int<S>,
        mut wanted: Mask<S>,
        lookup: Lookup<S>,
        row: usize,
        sample: Int<S>,
    ) {
        let queued = Queued { lookup, ray: Int::counting(sample.simd(), row), sample };
        while wanted.any() {
            let texture = textures.lane(wanted.first_lane());
            let same = wanted & textures.eq(texture);
            self.queue(texture as usize).push(same, queued);
            wanted = wanted & !same;
        }
    }

    #[inline(always)]
    fn queue(&mut self, texture: usize) -> &mut Columns<QueuedRecord> {
        if !matches!(self.queues.get(texture), Some(Some(_))) {
            self.make_queue(texture);
        }
        self.queues[texture].as_mut().expect("it has been made")
    }

    #[cold]
    fn make_queue(&mut self, texture: usize) {
        self.queues.resize_with(self.queues.len().max(texture + 1), || None);
        self.queues[texture] = Some(Columns::default());
    }

    /// Empties the queues through the filter. `all_samples` are those of the wave, and `purpose`
    /// chooses the numbers that a stochastic filter gets.
    #[inline(always)]
    pub fn filter<S: Simd>(
        &mut self,
        simd: S,
        setup: &Setup,
        all_samples: &Samples,
        stopwatch: &mut Stopwatch,
        purpose: Purpose,
        texels: &mut Columns<Vec3>,
    ) -> Result<(), Fault> {
        let Self { queues, results, samples, random, count: total } = self;
        for (queue, texture) in queues.iter_mut().zip(setup.methods.textures) {
            let Some(queue) = queue.as_mut().filter(|queue| queue.len > 0) else { continue };
            let (count, queued) = (std::mem::take(&mut queue.len), &*queue.fields);
            *total += count as u64;
            if setup.methods.needs.random {
                samples.select(all_samples, &queued.sample.0[..count]);
                samples.draw(setup, purpose, stopwatch, random)?;
            }
            let [[u, v], [du_dx, dv_dx], [du_dy, dv_dy]] =
                [&queued.lookup.uv, &queued.lookup.duv_dx, &queued.lookup.duv_dy]
                    .map(|pair| pair.each_ref().map(|Column(column)| &column[..count]));
            let random = setup.methods.needs.random.then(|| random.slices(count));
            let lookups = Lookups { u, v, du_dx, dv_dx, du_dy, dv_dy, random };
            stopwatch.filter(|| texture.lookup(&lookups, results.slices_mut(count)))?;
            for row in packets::<S>(count) {
                let rays = Int::load(simd, &queued.ray.0[row..]);
                texels.scatter_add(rays, count - row, results.load(simd, row));
            }
        }
        Ok(())
    }
}
