//! The course's model: Phong shading, hard shadows, mirrors and glass, clamped at every bounce.
//!
//! A wave runs in the path tracer's stages: find the hits, filter their textures, then shade. The
//! clamp makes colour non-linear in what a ray finds, so a wave's reflections and refractions are
//! traced to the end, as waves of their own, before its colours are final.

mod mapped;
mod phong;
mod wave;

use aalab_scene::Material;
use glam::Vec3;
use phong::{PhongRecord, ShadingPoint, ShadingPointRecord};
use wave::{Spawner, Wave};

use crate::lanes::*;
use crate::methods::Fault;
use crate::shading::{Shader, Shadows};
use crate::trace::*;

/// What the stages of one wave pass on.
#[derive(Default)]
struct Stages {
    hits: Columns<HitRecord>,
    points: Columns<ShadingPointRecord>,
    /// Only where rays with differentials may go on.
    patches: Columns<PatchRecord>,
    texels: Columns<Vec3>,
}

/// One thread's Whitted tracer.
pub struct Whitted<'a> {
    setup: &'a Setup<'a>,
    materials: Vec<PhongRecord>,
    spare_waves: Vec<Wave>,
    stages: Stages,
    /// Present if the world has details.
    mapped: Option<Box<(Shader, Shadows)>>,
}

impl<'a> Whitted<'a> {
    pub fn new(setup: &'a Setup<'a>) -> Self {
        let world = setup.world;
        let record = |material| PhongRecord::new(&material, &world.coefficients, setup.settings);
        // With details, each point has its own emission.
        let emission = if world.has_details { 0.0 } else { 1.0 };
        let dimmed = |it: &Material| Material { emissive: it.emissive * emission, ..*it };
        let materials = world.materials.iter().map(dimmed).map(record).collect();
        let mapped = world.has_details.then(|| Box::new((Shader::new(setup), Shadows::default())));
        Self { setup, materials, spare_waves: Vec::new(), stages: Stages::default(), mapped }
    }

    /// Finds the colour of each of the context's samples.
    pub fn trace(&mut self, context: &mut Context) -> Result<(), Fault> {
        context.draw_camera(self.setup, false)?;
        let mut wave = self.spare_waves.pop().unwrap_or_default();
        wave.rays.len = context.samples.len;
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
        if let Some(mut mapped) = self.mapped.take() {
            let shaded = self.shade_mapped(context, &mut mapped, wave, &mut children, bounce);
            self.mapped = Some(mapped);
            shaded?;
        } else {
            dispatch!(simd => self.find_hits(simd, context, wave, bounce))?;
            dispatch!(simd => self.shade_wave(simd, context, wave, &mut children, bounce));
        }
        let has_children = children.iter().any(|child| child.rays.len > 0);
        for mut child in children {
            if child.rays.len > 0 {
                self.trace_wave(context, &mut child, bounce + 1)?;
                dispatch!(simd => child.add_to_parents(simd, &mut wave.colours));
            }
            self.spare_waves.push(child);
        }
        if has_children || self.mapped.is_some() {
            dispatch!(simd => wave.clamp(simd));
        }
        Ok(())
    }

    /// Finds what each ray meets, and the texel there. Camera rays are made as they are needed.
    #[inline(always)]
    fn find_hits<S: Simd>(
        &mut self,
        simd: S,
        context: &mut Context,
        wave: &mut Wave,
        bounce: u32,
    ) -> Result<(), Fault> {
        let (setup, geometry) = (self.setup, &self.setup.world.geometry);
        let is_explained = context.explained_hits.is_some();
        let looks_up =
            (is_explained || !setup.methods.textures.is_empty()) && !setup.settings.normals_only;
        for row in packets::<S>(wave.rays.len) {
            let ray = if bounce == 0 {
                let (ray, _) = context.camera_ray(simd, setup, row);
                wave.rays.store(simd, row, ray);
                ray
            } else {
                wave.rays.load(simd, row)
            };
            let active = Mask::first(simd, wave.rays.len - row);
            let hit = geometry.nearest(&mut context.stacks, &ray, active);
            self.stages.hits.store(simd, row, hit);
            if bounce == 0 {
                context.note_first_hits(setup, row, &ray, &hit);
            }
            let found = hit.found();
            if !found.any() {
                continue;
            }
            let surface = Surface::new(geometry, &ray, &hit, found);
            let Surface { departure, normal, material, .. } = surface;
            self.stages.points.store(simd, row, ShadingPoint { departure, normal, material });
            if !looks_up {
                continue;
            }
            self.stages.texels.store(simd, row, Vector::zero(simd));
            let phong = gather_from(&self.materials, material, found);
            let wanted = phong.glass_and_shaded(&hit).1 & phong.mapping.is_textured();
            let goes_on = bounce < setup.settings.depth && phong.sends_rays(&hit).any();
            let is_wanted = wanted.any() || is_explained;
            let mut steps = None;
            if setup.footprints && (is_wanted || goes_on) {
                let differentials = wave.differentials(setup, &ray, row, bounce);
                let edges = differentials.meet(ray.direction, hit.distance, normal);
                if goes_on {
                    self.stages.patches.store(simd, row, Patch::new(&surface, edges));
                }
                steps = Some(edges);
            }
            if !is_wanted {
                continue;
            }
            let hits = HitPacket {
                row,
                bounce,
                found,
                sample: wave.state(simd, row, bounce).sample,
                distance: hit.distance,
                surface: &surface,
                mapping: &phong.mapping,
                lookup: phong.mapping.lookup(geometry, &ray, &hit, &surface, steps),
            };
            context.queue_lookups(setup, &hits, wanted);
        }
        context.filter_textures(simd, setup, bounce, &mut self.stages.texels)
    }

    #[inline(always)]
    fn shade_wave<S: Simd>(
        &self,
        simd: S,
        context: &mut Context,
        wave: &mut Wave,
        children: &mut [Wave; 2],
        bounce: u32,
    ) {
        for row in packets::<S>(wave.rays.len) {
            let sent = children[0].rays.len + children[1].rays.len;
            let mut colour = self.shade(simd, context, wave, children, row, bounce);
            // With nothing to wait for, the colour is final, which often spares the wave a pass.
            if children[0].rays.len + children[1].rays.len == sent {
                colour = colour.clamp(0.0, 1.0);
            }
            wave.colours.store(simd, row, colour);
        }
    }

    /// A packet's colour without its reflections and refractions, which join `children`.
    #[inline(always)]
    fn shade<S: Simd>(
        &self,
        simd: S,
        context: &mut Context,
        wave: &Wave,
        children: &mut [Wave; 2],
        row: usize,
        bounce: u32,
    ) -> Vector<S> {
        let (setup, world) = (self.setup, self.setup.world);
        let (ray, hit) = (wave.rays.load(simd, row), self.stages.hits.load(simd, row));
        let (found, guides) = (hit.found(), setup.guides && bounce == 0);
        if !found.any() {
            if guides {
                context.guides.store(simd, row, GuideRecord::default().broadcast(simd));
            }
            let is_shown = Mask::splat(simd, !setup.settings.normals_only);
            return world.background(ray.direction).only(is_shown);
        }
        let point = self.stages.points.load(simd, row);
        let phong = gather_from(&self.materials, point.material, found);
        let (texel, blend) = (self.stages.texels.load(simd, row), phong.mapping.blend);
        if guides {
            let albedo = phong.diffuse.along(texel, blend).only(found);
            let (normal, depth) = (point.normal.only(found), hit.distance.only(found));
            context.guides.store(simd, row, Guide { albedo, normal, depth });
        }
        if setup.settings.normals_only {
            return ((point.normal + Vector::splat(simd, Vec3::ONE)) * 0.5).only(found);
        }

        let (_, shaded) = phong.glass_and_shaded(&hit);
        let (light, highlights) =
            phong.direct_light(setup, &mut context.stacks, &ray, &hit, &point, shaded);
        if bounce < setup.settings.depth && phong.sends_rays(&hit).any() {
            let patches = &self.stages.patches;
            Spawner { setup, wave, patches, row, bounce, ray: &ray, hit: &hit, point: &point }
                .spawn(&phong, children);
        }
        let colour = phong.ambient + phong.diffuse.times(light) + phong.specular.times(highlights);
        let colour = colour + texel.times(light * blend);
        found.select(colour.only(shaded), world.background(ray.direction))
    }
}
