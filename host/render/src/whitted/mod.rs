//! The course's model: Phong shading, hard shadows, mirrors and glass, clamped at every bounce.
//!
//! A wave runs in the path tracer's stages: find the hits, filter their textures, then shade. Shadow
//! rays go before the look-ups, since a texel in shadow adds nothing. The clamp makes colour
//! non-linear in what a ray finds, so a wave's reflections and refractions are traced to the end, as
//! waves of their own, before its colours are final.

mod mapped;
mod phong;
mod shadows;
mod wave;

use glam::Vec3;
use phong::{ColoursRecord, LightingRecord, Materials};
use shadows::Casters;
use wave::{Spawner, Wave};

use crate::lanes::*;
use crate::methods::Fault;
use crate::shading::{Shader, Shadows};
use crate::trace::*;

/// What the stages of one wave pass on. Each stage is a short loop, so that the processor can work on
/// several packets at once.
#[derive(Default)]
struct Stages {
    hits: Columns<HitRecord>,
    casters: Casters,
    lighting: Columns<LightingRecord>,
    /// Only for guides and the normals view.
    normals: Columns<Vec3>,
    texels: Columns<Vec3>,
}

/// One thread's Whitted tracer.
pub struct Whitted<'a> {
    setup: &'a Setup<'a>,
    materials: Materials,
    spare_waves: Vec<Wave>,
    stages: Stages,
    /// Present if the world has details.
    mapped: Option<Box<(Shader, Shadows)>>,
}

impl<'a> Whitted<'a> {
    pub fn new(setup: &'a Setup<'a>) -> Self {
        let materials = Materials::new(setup);
        let mapped =
            (setup.world.has_details).then(|| Box::new((Shader::new(setup), Shadows::default())));
        Self { setup, materials, spare_waves: Vec::new(), stages: Stages::default(), mapped }
    }

    /// Finds the colour of each of the context's samples.
    pub fn trace(&mut self, context: &mut Context) -> Result<(), Fault> {
        context.draw_camera(self.setup, false)?;
        let mut wave = self.spare_waves.pop().unwrap_or_default();
        dispatch!(simd => wave.start(simd, self.setup, context));
        self.trace_wave(context, &mut wave, 0)?;
        std::mem::swap(&mut wave.colours, &mut context.colours);
        self.spare_waves.push(wave);
        Ok(())
    }

    fn trace_wave(
        &mut self,
        context: &mut Context,
        wave: &mut Wave,
        bounce: u32,
    ) -> Result<(), Fault> {
        let mut children = [(); 2].map(|()| self.spare_waves.pop().unwrap_or_default());
        children.iter_mut().for_each(Wave::clear);
        let rows = (bounce > 0).then(|| &wave.states.fields.sample.0[..wave.rays.len]);
        context.draw_shadow_jitter(self.setup, bounce, rows)?;
        let mut is_final = false;
        if let Some(mut mapped) = self.mapped.take() {
            let shaded = self.shade_mapped(context, &mut mapped, wave, &mut children, bounce);
            self.mapped = Some(mapped);
            shaded?;
        } else {
            let (geometry, stacks, hits) =
                (&self.setup.world.geometry, &mut context.stacks, &mut self.stages.hits);
            dispatch!(simd => geometry.nearest_in_wave(simd, stacks, &wave.rays, bounce == 0, hits));
            dispatch!(simd => self.stages.casters.find(simd, self.setup, &wave.rays, hits));
            dispatch!(simd => self.light_hits(simd, context, wave, &mut children, bounce))?;
            is_final = children.iter().all(|child| child.rays.len == 0);
            dispatch!(simd => self.shade_wave(simd, context, wave, bounce, is_final));
        }
        for mut child in children {
            if child.rays.len > 0 {
                self.trace_wave(context, &mut child, bounce + 1)?;
                dispatch!(simd => child.add_to_parents(simd, &mut wave.colours));
            }
            self.spare_waves.push(child);
        }
        if !is_final {
            dispatch!(simd => wave.clamp(simd));
        }
        Ok(())
    }

    /// Finds the light and the texel at each hit. Its reflection and refraction join `children`.
    #[inline(always)]
    fn light_hits<S: Simd>(
        &mut self,
        simd: S,
        context: &mut Context,
        wave: &Wave,
        children: &mut [Wave; 2],
        bounce: u32,
    ) -> Result<(), Fault> {
        let (setup, geometry) = (self.setup, &self.setup.world.geometry);
        let (is_explained, guides) =
            (context.explained_hits.is_some(), setup.guides && bounce == 0);
        let (mut surfaces, mut finishes) = (Surfaces::new(simd, geometry), Gatherer::new(simd));
        for row in packets::<S>(wave.rays.len) {
            let ray = wave.rays.load(simd, row);
            let hit = self.stages.hits.load(simd, row);
            if bounce == 0 {
                context.note_first_hits(setup, row, &ray, &hit);
            }
            let found = hit.found();
            if !found.any() {
                continue;
            }
            let surface = surfaces.at(&ray, &hit, found);
            let finish = finishes.gather_from(&self.materials.finishes, surface.material, found);
            let shaded = finish.is_shaded(&hit) & Mask::splat(simd, !setup.settings.normals_only);
            let shadows = (&self.stages.casters, &mut *context, row);
            let lighting = finish.lighting(setup, shadows, &ray, &hit, &surface, shaded);
            self.stages.lighting.store(simd, row, lighting);
            self.stages.texels.store(simd, row, Vector::zero(simd));
            if guides || setup.settings.normals_only {
                self.stages.normals.store(simd, row, surface.normal);
            }
            if setup.settings.normals_only {
                continue;
            }
            let shows = lighting.diffuse.abs().max_element().gt(0.0) | Mask::splat(simd, guides);
            let wanted = shaded & shows & finish.mapping.is_textured();
            let looks_up = wanted.any() || is_explained;
            let goes_on = bounce < setup.settings.depth && finish.sends_rays(&hit).any();
            let mut steps = None;
            if setup.footprints && (looks_up || goes_on) {
                let differentials = wave.differentials(setup, &ray, row, bounce);
                steps = Some(differentials.meet(ray.direction, hit.distance, surface.normal));
            }
            if looks_up {
                let hits = HitPacket {
                    row,
                    bounce,
                    found,
                    sample: wave.state(simd, row, bounce).sample,
                    distance: hit.distance,
                    surface: &surface,
                    mapping: &finish.mapping,
                    lookup: finish.mapping.lookup(geometry, &ray, &hit, &surface, steps),
                };
                context.queue_lookups(setup, &hits, wanted);
            }
            if goes_on {
                let mut patch = None;
                if let Some(steps) = steps {
                    patch = Some(Patch::new(&surface, steps));
                }
                let optics = gather_from(&self.materials.optics, surface.material, found);
                let (ray, hit, Surface { departure, normal, .. }) = (&ray, &hit, surface);
                Spawner { setup, wave, row, bounce, ray, hit, departure, normal, patch }
                    .spawn(&optics, shaded, children);
            }
        }
        context.filter_textures(simd, setup, bounce, &mut self.stages.texels)
    }

    /// Colours the wave, without its reflections and refractions. With none, the colours are final.
    #[inline(always)]
    fn shade_wave<S: Simd>(
        &self,
        simd: S,
        context: &mut Context,
        wave: &mut Wave,
        bounce: u32,
        is_final: bool,
    ) {
        let mut colours = Gatherer::new(simd);
        for row in packets::<S>(wave.rays.len) {
            let colour = self.shade(simd, context, &mut colours, wave, row, bounce);
            wave.colours.store(simd, row, if is_final { colour.clamp(0.0, 1.0) } else { colour });
        }
    }

    #[inline(always)]
    fn shade<S: Simd>(
        &self,
        simd: S,
        context: &mut Context,
        colours: &mut Gatherer<S, ColoursRecord>,
        wave: &Wave,
        row: usize,
        bounce: u32,
    ) -> Vector<S> {
        let (setup, hit) = (self.setup, self.stages.hits.load(simd, row));
        let (found, guides) = (hit.found(), setup.guides && bounce == 0);
        let mut background = Vector::zero(simd);
        if !found.all() && !setup.settings.normals_only {
            background = setup.world.background(wave.rays.load(simd, row).direction);
        }
        if !found.any() {
            if guides {
                context.guides.store(simd, row, GuideRecord::default().broadcast(simd));
            }
            return background;
        }
        let lighting = self.stages.lighting.load(simd, row);
        let phong = colours.gather_from(&self.materials.colours, lighting.material, found);
        let albedo = phong.diffuse.along(self.stages.texels.load(simd, row), phong.blend);
        if guides {
            let normal = self.stages.normals.load(simd, row).only(found);
            let (albedo, depth) = (albedo.only(found), hit.distance.only(found));
            context.guides.store(simd, row, Guide { albedo, normal, depth });
        }
        if setup.settings.normals_only {
            let normal = self.stages.normals.load(simd, row);
            return ((normal + Vector::splat(simd, Vec3::ONE)) * 0.5).only(found);
        }
        let lit = albedo.times(lighting.diffuse) + phong.specular.times(lighting.specular);
        found.select(lit.along(phong.ambient, lighting.ambient), background)
    }
}
