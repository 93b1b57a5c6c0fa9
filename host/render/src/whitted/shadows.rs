//! What may cast a shadow on a wave's hits. It is found once for each lamp, and is often nothing.

use crate::lanes::*;
use crate::trace::*;
use crate::world::Bounds;

/// A smaller wave would not win back the time that the search takes.
const FEWEST_RAYS: usize = 128;

#[derive(Default)]
pub struct Casters {
    /// Around the hits.
    region: Bounds,
    /// For shadow rays that start in the region, by lamp.
    roots: Vec<Roots>,
}

impl Casters {
    #[inline(always)]
    pub fn find<S: Simd>(
        &mut self,
        simd: S,
        setup: &Setup,
        rays: &Columns<RayRecord>,
        hits: &Columns<HitRecord>,
    ) {
        self.roots.clear();
        if !setup.settings.shadows || setup.has_shadow_maps() || rays.len < FEWEST_RAYS {
            return;
        }
        let mut range = Range::new(simd);
        for row in packets::<S>(rays.len) {
            let (ray, hit) = (rays.load(simd, row), hits.load(simd, row));
            range.include(ray.origin.along(ray.direction, hit.distance), hit.found());
        }
        // Shadow rays start a little before the hits. `for_rays` notices if it is more than this.
        let around = range.bounds();
        self.region = around.grown(1e-3 * around.reach().max_element());
        for lamp in setup.world.lamps.iter().filter(|_| around.min.is_finite()) {
            let ways = lamp.ways_from(self.region);
            self.roots.push(Roots::new(simd, &setup.world.geometry, [self.region, ways]));
        }
    }

    /// The roots by lamp, or none if they do not hold for rays from these origins.
    #[inline(always)]
    pub fn for_rays<S: Simd>(&self, origin: Vector<S>, active: Mask<S>) -> &[Roots] {
        let within = Range::of(origin.simd(), self.region).holds(origin);
        if (within | !active).all() { &self.roots } else { &[] }
    }
}
