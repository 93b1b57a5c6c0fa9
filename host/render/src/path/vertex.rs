//! A point where a path scatters, on a surface or in fog, and the light that reaches it directly.

use super::fog::Medium;
use super::material::Bsdf;
use super::{BRIGHTEST, Scattered, power_heuristic};
use crate::Lights;
use crate::lanes::*;
use crate::shading::{LightRay, PointRecord, Receiver, Shadows};
use crate::trace::*;
use crate::world::LightSample;

pub struct Vertex<'a, S: Simd> {
    /// On the side of the surface that the path came from.
    pub receiver: Receiver<S>,
    pub incoming: Vector<S>,
    /// The share of light from here that reaches the eye.
    pub throughput: Vector<S>,
    /// The wave's points and this packet's row, if the world has details.
    pub points: Option<(&'a Columns<PointRecord>, usize)>,
    /// Absent if no lane is on a surface.
    pub bsdf: Option<Bsdf<S>>,
    pub medium: Option<&'a Medium>,
    pub in_fog: Mask<S>,
}

impl<S: Simd> Vertex<'_, S> {
    /// The share of light from a direction that goes on to the viewer, and the density of sampling it.
    #[inline(always)]
    fn evaluate(&self, direction: Vector<S>) -> (Vector<S>, Real<S>) {
        let simd = direction.simd();
        let (mut value, mut density) = (Vector::zero(simd), Real::splat(simd, 0.0));
        if let Some(bsdf) = &self.bsdf {
            (value, density) = outlined!(simd, bsdf.evaluate(direction));
        }
        if let Some(medium) = self.medium {
            let phase = medium.phase(direction.dot(self.incoming));
            value = self.in_fog.select(vector(phase, phase, phase), value);
            density = self.in_fog.select(phase, density);
        }
        (value, density)
    }

    #[inline(always)]
    pub fn scatter(
        &self,
        square: [Real<S>; 2],
        leaving: Mask<S>,
        wavelength: Real<S>,
    ) -> Scattered<S> {
        let mut scattered = match &self.bsdf {
            Some(bsdf) => bsdf.sample(square, leaving, wavelength),
            None => Scattered::diffusely(self.incoming, Real::splat(wavelength.simd(), 0.0)),
        };
        if let Some(medium) = self.medium {
            let direction = medium.scatter(self.incoming, square);
            let density = medium.phase(direction.dot(self.incoming));
            scattered = self.in_fog.select(Scattered::diffusely(direction, density), scattered);
        }
        scattered
    }

    /// The light from every lamp, and from one point on one emitter. With `queue`, what needs
    /// a shadow ray waits there, and is not returned.
    #[inline(always)]
    pub fn direct_light(
        &self,
        setup: &Setup,
        stacks: &mut Stacks,
        mut queue: Option<&mut Shadows>,
        square: [Real<S>; 2],
        active: Mask<S>,
    ) -> Vector<S> {
        let (world, simd) = (setup.world, self.incoming.simd());
        let Receiver { origin, time, .. } = self.receiver;
        let mut total = Vector::zero(simd);
        let active = match &self.bsdf {
            Some(bsdf) => active & (self.in_fog | bsdf.is_rough()),
            None => active,
        };
        if !active.any() {
            return total;
        }
        for (index, lamp) in world.lamps.iter().enumerate() {
            if lamp.shines(setup.settings.lights) {
                let incidence = lamp.incidence(origin, time);
                let mut way = self.receiver.towards(incidence.direction, incidence.distance);
                let mut faces = active;
                if let Some((points, row)) = self.points {
                    let (rounded, is_above) = way.rounded(&points.load(simd, row));
                    way.ray = self.in_fog.select(way.ray, rounded.ray);
                    way.distance = self.in_fog.select(way.distance, rounded.distance);
                    faces = active & (is_above | self.in_fog);
                }
                let light = lamp.irradiance(&incidence).times(self.evaluate(incidence.direction).0);
                let mut light = light.only(faces);
                if setup.has_shadow_maps() {
                    let (through, left) =
                        way.through_map(setup, index, (self.normal(), square), light);
                    (total, light) = (total + self.dimmed(through, &way), left);
                }
                let nowhere = HitRecord::default().broadcast(simd);
                let nowhere = nowhere.cut_short(Mask::splat(simd, true), way.distance);
                total += self.arriving(setup, stacks, &mut queue, light, way, nowhere);
            }
        }
        if !world.emitters.is_empty() && setup.settings.lights == Lights::All {
            let sample = world.emitters.sample(origin, time, square, active);
            let (value, density) = self.evaluate(sample.direction);
            // Without shadows a scattered ray would find other light than this, so it gets no share.
            let share = power_heuristic(
                sample.weighting_density,
                density.only(Mask::splat(simd, setup.settings.shadows)),
            );
            let mut faces = active;
            if let Some((points, row)) = self.points {
                let height = sample.direction.dot(points.load(simd, row).geometric_normal);
                faces = active & (height.gt(0.0) | self.in_fog);
            }
            let light = (sample.light.times(value) * share).only(faces);
            // The ray may graze the emitter itself, which magnifies the error of its distance.
            let way = self.receiver.towards(sample.direction, sample.distance * (1.0 - 2e-4));
            total += self.arriving(setup, stacks, &mut queue, light, way, hit_on(&sample));
        }
        total
    }

    /// The geometric normal, or zero in fog.
    #[inline(always)]
    fn normal(&self) -> Vector<S> {
        let simd = self.incoming.simd();
        let normal = match (self.points, &self.bsdf) {
            (Some((points, row)), _) => points.load(simd, row).geometric_normal,
            (None, Some(bsdf)) => bsdf.normal,
            (None, None) => Vector::zero(simd),
        };
        normal.only(!self.in_fog)
    }

    /// What fog leaves of some light.
    #[inline(always)]
    fn dimmed(&self, light: Vector<S>, way: &LightRay<S>) -> Vector<S> {
        match self.medium {
            Some(medium) => light * medium.transmittance(&way.ray, way.distance),
            None => light,
        }
    }

    /// What is left of some light after fog and shadows. Light that adds nothing costs no ray.
    #[inline(always)]
    fn arriving(
        &self,
        setup: &Setup,
        stacks: &mut Stacks,
        queue: &mut Option<&mut Shadows>,
        light: Vector<S>,
        way: LightRay<S>,
        emitter: Hit<S>,
    ) -> Vector<S> {
        let (LightRay { ray, distance }, light) = (way, self.dimmed(light, &way));
        if let Some(queue) = queue {
            let light = light.times(self.throughput).clamp(0.0, BRIGHTEST);
            let emitter = setup.world.emitters.has_maps.then_some(emitter);
            outlined!(light.simd(), queue.push(setup, &self.receiver, way, light, emitter));
            return Vector::zero(light.simd());
        }
        let mut lit = light.abs().max_element().gt(0.0);
        if setup.settings.shadows && lit.any() {
            lit = setup.world.geometry.unblocked(stacks, &ray, distance, lit);
        }
        light.only(lit)
    }
}

/// A point on an emitter, as the hit of the ray towards it.
#[inline(always)]
fn hit_on<S: Simd>(sample: &LightSample<S>) -> Hit<S> {
    let LightSample { distance, object, part, on_face: [on_y, on_z], is_exit, .. } = *sample;
    let side = Int::splat(distance.simd(), FACE_X_OR_SIDE);
    let face = on_y.select(FACE_Y, on_z.select(FACE_Z, side));
    Hit { distance, object, part, face: is_exit.select(face | FACE_EXIT, face) }
}
