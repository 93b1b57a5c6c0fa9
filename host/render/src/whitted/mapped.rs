//! The same model on surfaces with maps, cut-outs or vertex attributes.

use super::Whitted;
use super::wave::{Spawner, Wave};
use crate::lanes::*;
use crate::methods::Fault;
use crate::shading::{Blending, Rays, Receiver, Shader, Shadows, Step};
use crate::trace::*;

impl Whitted<'_> {
    /// Finds a wave's colours without its reflections and refractions, which join `children`.
    pub(super) fn shade_mapped(
        &mut self,
        context: &mut Context,
        (shader, shadows): &mut (Shader, Shadows),
        wave: &mut Wave,
        children: &mut [Wave; 2],
        bounce: u32,
    ) -> Result<(), Fault> {
        let (setup, step) =
            (self.setup, Step { bounce, blending: Blending::Random, coherent: true });
        if bounce == 0 {
            dispatch!(simd => start(simd, setup, wave));
        }
        let samples = &wave.states.fields.sample;
        let rays = Rays { rays: &wave.rays, differentials: &wave.differentials, samples };
        shader.find_hits(setup, context, rays, step, &mut self.stages.hits)?;
        shader.find_points(setup, context, rays, bounce, &self.stages.hits)?;
        dispatch!(simd => {
            for row in packets_of(simd, wave.rays.len) {
                let packet = Packet { wave, shader, row, bounce };
                let colour = self.shade_packet(simd, context, packet, shadows, children);
                wave.colours.store(simd, row, colour);
                if shadows.is_due() {
                    shadows.trace(setup, context, shader, step, &mut wave.colours)?;
                }
            }
            shadows.trace(setup, context, shader, step, &mut wave.colours)
        })
    }

    /// A packet's colour without the light that waits for its rays in `shadows`.
    #[inline(always)]
    fn shade_packet<S: Simd>(
        &self,
        simd: S,
        context: &mut Context,
        Packet { wave, shader, row, bounce }: Packet,
        shadows: &mut Shadows,
        children: &mut [Wave; 2],
    ) -> Vector<S> {
        let (setup, world) = (self.setup, self.setup.world);
        let (ray, hit) = (wave.rays.load(simd, row), self.stages.hits.load(simd, row));
        let (point, found) = (shader.points().load(simd, row), hit.found());
        if bounce == 0 {
            context.note_first_hits(setup, row, &ray, &hit);
            point.guide(setup, context, row, &hit);
        }
        if setup.settings.normals_only {
            return ((point.normal + Vector::splat(simd, glam::Vec3::ONE)) * 0.5).only(found);
        }
        let background = world.background(ray.direction);
        if !found.any() {
            return background;
        }
        let finish = gather_from(&self.materials.finishes, point.material, found);
        let phong = gather_from(&self.materials.colours, point.material, found);
        let shaded = finish.is_shaded(&hit);
        let is_lit = |index: usize, _| u32::from(!world.materials[index].unlit);
        let is_lit = shaded & gather(found, [point.material; 2], is_lit).eq(1);
        let (sample, target) = (wave.states.load(simd, row).sample, Int::counting(simd, row));
        let receiver = Receiver::at(&point, &ray, &hit, sample, target);
        let mirrored = ray.direction.reflected(point.normal);
        let mut colour = (phong.ambient + point.emission).only(shaded);
        for (index, lamp) in world.lamps.iter().enumerate() {
            if !lamp.shines(setup.settings.lights) {
                continue;
            }
            let incidence = lamp.incidence(receiver.origin, ray.time);
            let (shadow_ray, faces) =
                receiver.towards(incidence.direction, incidence.distance).rounded(&point);
            let cosine = incidence.direction.dot(point.normal);
            let lobe = finish.lobe(mirrored.dot(incidence.direction));
            let reflected = (point.colour * cosine).along(phong.specular, lobe);
            let light = reflected.times(Vector::splat(simd, lamp.colour)) * incidence.strength;
            let mut light = light.only(is_lit & faces & cosine.gt(0.0));
            if setup.has_shadow_maps() {
                let read = (point.geometric_normal, context.shadow_jitter.load(simd, row));
                let (through, left) = shadow_ray.through_map(setup, index, read, light);
                (colour, light) = (colour + through, left);
            }
            shadows.push(setup, &receiver, shadow_ray, light, None);
        }
        if bounce < setup.settings.depth && finish.sends_rays(&hit).any() {
            let optics = gather_from(&self.materials.optics, point.material, found);
            let (departure, normal) = (point.departure, point.reflecting_normal(ray.direction));
            let patch = setup.footprints.then_some(point.patch);
            Spawner { setup, wave, row, bounce, ray: &ray, hit: &hit, departure, normal, patch }
                .spawn(&optics, shaded, children);
        }
        found.select(colour, background)
    }
}

#[derive(Clone, Copy)]
struct Packet<'a> {
    wave: &'a Wave,
    shader: &'a Shader,
    row: usize,
    bounce: u32,
}

#[inline(always)]
fn packets_of<S: Simd>(_: S, count: usize) -> impl Iterator<Item = usize> {
    packets::<S>(count)
}

/// Gives the camera rays what other waves carry.
#[inline(always)]
fn start<S: Simd>(simd: S, setup: &Setup, wave: &mut Wave) {
    for row in packets::<S>(wave.rays.len) {
        let ray = wave.rays.load(simd, row);
        wave.states.store(simd, row, wave.state(simd, row, 0));
        wave.differentials.store(simd, row, setup.camera.differentials(ray.direction));
    }
}
