//! A wave of rays, and how its hits send on the rays of the next.

use glam::Vec3;

use super::phong::Optics;
use crate::Footprints;
use crate::lanes::*;
use crate::trace::*;

/// A ray that can change its sample by less than this, a sixteenth of an 8-bit level, is not traced.
const NEGLIGIBLE: f32 = 1.0 / 4096.0;

/// Mirroring glass doubles a sample's rays at each hit. After this many doublings only the stronger
/// ray goes on, or a deep render would never end.
const MOST_FORKS: f32 = 10.0;

record! {
    /// What a ray carries from the hits that led to it.
    pub struct RayState, RayStateRecord {
        /// The row of the ray's sample.
        pub sample: u32,
        /// The most that the ray can change that sample by.
        pub importance: f32,
        /// The number of hits on the way that both reflected and refracted.
        pub forks: f32,
    }
}

record! {
    /// The ray that a reflection or refraction came from.
    struct Parent, ParentRecord {
        row: u32,
        /// The weight of the child's colour in the parent's.
        weight: Vec3,
    }
}

#[derive(Default)]
pub struct Wave {
    pub rays: Columns<RayRecord>,
    /// These and the states are not kept for camera rays, as they cost less to work out than to store.
    pub differentials: Columns<DifferentialsRecord>,
    pub states: Columns<RayStateRecord>,
    parents: Columns<ParentRecord>,
    pub colours: Columns<Vec3>,
}

impl Wave {
    pub fn clear(&mut self) {
        (self.rays.len, self.differentials.len, self.states.len, self.parents.len) = (0, 0, 0, 0);
    }

    /// Fills the wave with the camera rays of the context's samples.
    #[inline(always)]
    pub fn start<S: Simd>(&mut self, simd: S, setup: &Setup, context: &Context) {
        self.rays.len = context.samples.len;
        for row in packets::<S>(self.rays.len) {
            self.rays.store(simd, row, context.camera_ray(simd, setup, row).0);
        }
    }

    #[inline(always)]
    pub fn state<S: Simd>(&self, simd: S, row: usize, bounce: u32) -> RayState<S> {
        if bounce > 0 {
            return self.states.load(simd, row);
        }
        let (importance, forks) = (Real::splat(simd, 1.0), Real::splat(simd, 0.0));
        RayState { sample: Int::counting(simd, row), importance, forks }
    }

    /// The differentials of `ray`, the packet at `row`.
    #[inline(always)]
    pub fn differentials<S: Simd>(
        &self,
        setup: &Setup,
        ray: &Ray<S>,
        row: usize,
        bounce: u32,
    ) -> Differentials<S> {
        if bounce == 0 {
            setup.camera.differentials(ray.direction)
        } else {
            self.differentials.load(ray.time.simd(), row)
        }
    }

    #[inline(always)]
    pub fn add_to_parents<S: Simd>(&self, simd: S, colours: &mut Columns<Vec3>) {
        for row in packets::<S>(self.rays.len) {
            let parent = self.parents.load(simd, row);
            let weighted = self.colours.load(simd, row).times(parent.weight);
            colours.scatter_add(parent.row, self.rays.len - row, weighted);
        }
    }

    #[inline(always)]
    pub fn clamp<S: Simd>(&mut self, simd: S) {
        for row in packets::<S>(self.rays.len) {
            self.colours.store(simd, row, self.colours.load(simd, row).clamp(0.0, 1.0));
        }
    }
}

/// Sends rays on from the hits of the packet at `row` of `wave`.
pub struct Spawner<'a, S: Simd> {
    pub setup: &'a Setup<'a>,
    pub wave: &'a Wave,
    pub row: usize,
    pub bounce: u32,
    pub ray: &'a Ray<S>,
    pub hit: &'a Hit<S>,
    pub departure: Departure<S>,
    pub normal: Vector<S>,
    /// Absent if the setup needs no footprints.
    pub patch: Option<Patch<S>>,
}

/// A reflection or refraction.
struct Child<S: Simd> {
    wanted: Mask<S>,
    weight: Vector<S>,
    direction: Vector<S>,
    through: Mask<S>,
    /// The index before the surface over the index after it; 1 unless `through`.
    ratio: Real<S>,
}

impl<S: Simd> Spawner<'_, S> {
    #[inline(always)]
    pub fn spawn(
        &self,
        optics: &Optics<S>,
        shaded: Mask<S>,
        [reflections, refractions]: &mut [Wave; 2],
    ) {
        let simd = self.ray.time.simd();
        let glass = self.hit.found() & optics.transmitted.max_element().gt(0.0);
        let mut state = self.wave.state(simd, self.row, self.bounce);
        let mirrored = optics.reflected.abs().max_element();
        let fork = shaded & glass & mirrored.gt(0.0);
        state.forks = fork.select(state.forks + 1.0, state.forks);
        let spent = fork & state.forks.gt(MOST_FORKS);
        let mirror_wins = mirrored.gt(optics.transmitted.max_element());

        let (incoming, normal) = (self.ray.direction, self.normal);
        let reflection = Child {
            wanted: shaded & !(spent & !mirror_wins),
            weight: optics.reflected,
            direction: incoming.reflected(normal),
            through: Mask::splat(simd, false),
            ratio: Real::splat(simd, 1.0),
        };
        self.send(&reflection, state, reflections);

        let wanted = glass & !(spent & mirror_wins);
        if wanted.any() {
            let leaving = self.hit.is_exit();
            let crossing = Crossing::new(incoming, normal, optics.index, leaving);
            // Light that cannot cross is reflected whole.
            let refraction = Child {
                wanted,
                weight: leaving.select(Vector::splat(simd, Vec3::ONE), optics.transmitted),
                direction: crossing.possible.select(crossing.direction, reflection.direction),
                through: crossing.possible,
                ratio: crossing.possible.select(crossing.ratio, reflection.ratio),
            };
            self.send(&refraction, state, refractions);
        }
    }

    #[inline(always)]
    fn send(&self, child: &Child<S>, state: RayState<S>, next: &mut Wave) {
        let Self { setup, ray, hit, departure, normal, row, .. } = *self;
        let importance = state.importance * child.weight.abs().max_element();
        let (simd, wanted) = (importance.simd(), child.wanted & importance.ge(NEGLIGIBLE));
        if !wanted.any() {
            return;
        }
        // One step of Newton's method keeps rounding from building up in the length.
        let direction = child.direction * child.direction.dot(child.direction).mul_add(-0.5, 1.5);
        let origin = departure.origin_for(normal, child.through);
        let source = hit.source(child.through);
        next.rays.push(wanted, Ray { origin, direction, time: ray.time, source });
        next.states.push(wanted, RayState { importance, ..state });
        next.parents.push(wanted, Parent { row: Int::counting(simd, row), weight: child.weight });
        if let Some(patch) = &self.patch {
            let arriving = self.wave.differentials(setup, ray, row, self.bounce);
            let mut differentials =
                patch.leave(&arriving, [ray.direction, direction], normal, child.ratio);
            if setup.settings.footprints == Footprints::Cones {
                differentials = differentials.rounded(direction);
            }
            next.differentials.push(wanted, differentials);
        }
    }
}
