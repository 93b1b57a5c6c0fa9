//! Finds what rays meet.
//!
//! Rays that stay together walk the hierarchies as a [`packet`]. Rays that scatter among many
//! triangles walk them one by one, many at a time, as a [`stream`]. Both make the same tests, and
//! find the same hits.

mod boxes;
mod packet;
mod search;
mod start;
mod stream;
#[cfg(test)]
mod tests;
mod triangles;

use search::Search;
pub use start::Roots;
use start::Starts;

use super::{Hit, HitRecord, Ray, RayRecord};
use crate::lanes::{Columns, Mask, Real, Simd, outlined, packets};
use crate::world::Geometry;

/// With more leaves than this, scattered rays are faster in a stream than in packets.
const FEW_LEAVES: usize = 4;

/// Room for the nodes still to visit.
#[derive(Default)]
pub struct Stacks {
    packet: Vec<packet::Pending>,
    stream: Vec<stream::Pending>,
}

/// A stack that could grow during a walk would put a call in its loop, and so push the rays out of
/// their registers.
#[inline(always)]
fn with_room<T: Clone + Default>(stack: &mut Vec<T>, len: usize) -> &mut [T] {
    #[cold]
    #[inline(never)]
    fn grow<T: Clone + Default>(stack: &mut Vec<T>, len: usize) {
        stack.resize(len, T::default());
    }
    if stack.len() < len {
        grow(stack, len);
    }
    stack
}

impl Geometry {
    /// The first surface along each ray.
    #[inline(always)]
    pub(crate) fn nearest<S: Simd>(
        &self,
        stacks: &mut Stacks,
        ray: &Ray<S>,
        active: Mask<S>,
    ) -> Hit<S> {
        let far = Real::splat(ray.time.simd(), f32::MAX);
        self.search::<S, false>(stacks, ray, far, active, Starts::new(self))
    }

    /// The active lanes with nothing in the way of a light at `distance`.
    #[inline(always)]
    pub(crate) fn unblocked<S: Simd>(
        &self,
        stacks: &mut Stacks,
        ray: &Ray<S>,
        distance: Real<S>,
        active: Mask<S>,
    ) -> Mask<S> {
        self.unblocked_among(None, stacks, ray, distance, active)
    }

    /// [`Geometry::unblocked`], which is quicker with the `roots` of these rays.
    #[inline(always)]
    pub(crate) fn unblocked_among<S: Simd>(
        &self,
        roots: Option<&Roots>,
        stacks: &mut Stacks,
        ray: &Ray<S>,
        distance: Real<S>,
        active: Mask<S>,
    ) -> Mask<S> {
        if roots.is_some_and(|roots| roots.are_clear_for(self, ray, active)) {
            return active;
        }
        let starts = roots.map_or(Starts::new(self), Roots::starts);
        active
            & !self.search::<S, true>(stacks, ray, ray.short_of(distance), active, starts).found()
    }

    /// Whether the calls for a whole wave are faster than those for its packets. Rays are `coherent`
    /// if neighbours in the wave stay near each other, as a camera's do.
    pub(crate) fn prefers_waves(&self, coherent: bool) -> bool {
        !coherent && self.groups.leaves > FEW_LEAVES
    }

    /// [`Geometry::nearest`] for a whole wave.
    #[inline(always)]
    pub(crate) fn nearest_in_wave<S: Simd>(
        &self,
        simd: S,
        stacks: &mut Stacks,
        rays: &Columns<RayRecord>,
        coherent: bool,
        hits: &mut Columns<HitRecord>,
    ) {
        outlined!(simd, self.search_wave::<S, false>(simd, stacks, rays, None, coherent, hits));
    }

    /// What is in the way of each ray's light: the nearest surface with cut-outs, or else any surface
    /// without. Of the second kind, only the object is known.
    #[inline(always)]
    pub(crate) fn blockers_in_wave<S: Simd>(
        &self,
        simd: S,
        stacks: &mut Stacks,
        rays: &Columns<RayRecord>,
        distances: &Columns<f32>,
        coherent: bool,
        hits: &mut Columns<HitRecord>,
    ) {
        let distances = Some(distances);
        outlined!(simd, self.search_wave::<S, true>(simd, stacks, rays, distances, coherent, hits));
    }

    #[inline(always)]
    fn search_wave<S: Simd, const SHADOW: bool>(
        &self,
        simd: S,
        stacks: &mut Stacks,
        rays: &Columns<RayRecord>,
        distances: Option<&Columns<f32>>,
        coherent: bool,
        hits: &mut Columns<HitRecord>,
    ) {
        let roots = Roots::of_wave(simd, self, rays);
        let (mut starts, lone_solid) = (roots.starts(), roots.lone_solid(self));
        let streams = self.prefers_waves(coherent) && starts.groups.node.take().is_some();
        for row in packets::<S>(rays.len) {
            let ray = rays.load(simd, row);
            let active = Mask::first(simd, rays.len - row);
            let far = match distances {
                Some(distances) => ray.short_of(distances.load(simd, row)),
                None => Real::splat(simd, f32::MAX),
            };
            // Many waves see only a floor or a wall, where a walk would cost more than the test.
            let hit = if let Some((kind, index)) = lone_solid {
                let mut search = Search::<S, SHADOW>::new(self, &ray, Hit::nothing(far), active);
                search.solid(kind, &self.top.objects[index as usize], &ray, index, 0);
                search.hit
            } else {
                self.search::<S, SHADOW>(stacks, &ray, far, active, starts)
            };
            hits.store(simd, row, hit);
        }
        if streams {
            stream::search::<S, SHADOW>(simd, self, &mut stacks.stream, rays, hits);
        }
    }

    #[inline(always)]
    fn search<S: Simd, const SHADOW: bool>(
        &self,
        stacks: &mut Stacks,
        ray: &Ray<S>,
        far: Real<S>,
        active: Mask<S>,
        starts: Starts,
    ) -> Hit<S> {
        outlined!(far.simd(), {
            let mut search = Search::<S, SHADOW>::new(self, ray, Hit::nothing(far), active);
            let stack = with_room(&mut stacks.packet, 2 * self.depth);
            search.walk_solids(starts.solids, stack, ray);
            search.walk_meshes(starts, stack, ray);
            search.hit
        })
    }
}
