//! A point where a path scatters, on a surface or in fog, and the light that reaches it directly.

use std::f32::consts::PI;

use super::fog::Medium;
use super::material::Bsdf;
use super::{Scattered, power_heuristic};
use crate::Lights;
use crate::lanes::*;
use crate::trace::{Ray, Setup, Source, Stacks};

pub struct Vertex<'a, S: Simd> {
    /// Clear of the surface, on the side that the path came from.
    pub position: Vector<S>,
    pub incoming: Vector<S>,
    pub time: Real<S>,
    /// The source of rays that leave on the side that the path came from.
    pub source: Source<S>,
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

    /// The light from every lamp, and from one point on one emitter.
    #[inline(always)]
    pub fn direct_light(
        &self,
        setup: &Setup,
        stacks: &mut Stacks,
        square: [Real<S>; 2],
        active: Mask<S>,
    ) -> Vector<S> {
        let (world, simd) = (setup.world, self.time.simd());
        let mut total = Vector::zero(simd);
        let active = match &self.bsdf {
            Some(bsdf) => active & (self.in_fog | bsdf.is_rough()),
            None => active,
        };
        if !active.any() {
            return total;
        }
        for lamp in &world.lamps {
            if lamp.shines(setup.settings.lights) {
                let incidence = lamp.incidence(self.position, self.time);
                // A lamp's colour is what it makes of a white surface, as in the course's model.
                let light = Vector::splat(simd, lamp.colour * PI) * incidence.strength;
                let light = light.times(self.evaluate(incidence.direction).0).only(active);
                total +=
                    self.arriving(setup, stacks, light, incidence.direction, incidence.distance);
            }
        }
        if !world.emitters.is_empty() && setup.settings.lights == Lights::All {
            let sample = world.emitters.sample(self.position, self.time, square, active);
            let (value, density) = self.evaluate(sample.direction);
            // Without shadows a scattered ray would find other light than this, so it gets no share.
            let share = power_heuristic(
                sample.weighting_density,
                density.only(Mask::splat(simd, setup.settings.shadows)),
            );
            let light = (sample.light.times(value) * share).only(active);
            // The ray may graze the emitter itself, which magnifies the error of its distance.
            let short_of_emitter = sample.distance * (1.0 - 2e-4);
            total += self.arriving(setup, stacks, light, sample.direction, short_of_emitter);
        }
        total
    }

    /// What is left of some light after fog and shadows. Light that adds nothing costs no ray.
    #[inline(always)]
    fn arriving(
        &self,
        setup: &Setup,
        stacks: &mut Stacks,
        mut light: Vector<S>,
        direction: Vector<S>,
        distance: Real<S>,
    ) -> Vector<S> {
        let ray = Ray { origin: self.position, direction, time: self.time, source: self.source };
        if let Some(medium) = self.medium {
            light = light * medium.transmittance(&ray, distance);
        }
        let mut lit = light.abs().max_element().gt(0.0);
        if setup.settings.shadows && lit.any() {
            lit = setup.world.geometry.unblocked(stacks, &ray, distance, lit);
        }
        light.only(lit)
    }
}
