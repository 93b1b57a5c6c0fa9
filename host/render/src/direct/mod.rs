//! The direct lighting of a game, in linear light: glTF's BRDF under the lamps, hard shadows, and
//! the sky as ambient light.
//!
//! With shadow rays it makes no random choice, so one ray through a pixel's centre has no noise. A blended surface is
//! shaded, and the rest of its ray goes on to the next layer.

mod ambient;

use ambient::Ambient;
use glam::Vec3;

use crate::Pass;
use crate::lanes::*;
use crate::methods::Fault;
use crate::path::{BRIGHTEST, MaterialRecord, material_record};
use crate::shading::{Blending, RayQueue, Receiver, Shader, Shadows, Step};
use crate::trace::*;

#[derive(Default)]
struct Wave {
    queue: RayQueue,
    /// The share of each ray that the layers before it let through.
    weights: Columns<Vec3>,
}

/// One thread's tracer of direct light.
pub struct Direct<'a> {
    setup: &'a Setup<'a>,
    materials: Vec<MaterialRecord>,
    ambient: Option<Ambient>,
    shader: Shader,
    shadows: Shadows,
    wave: Wave,
    next: Wave,
    hits: Columns<HitRecord>,
    colours: Columns<Vec3>,
}

impl<'a> Direct<'a> {
    pub fn new(setup: &'a Setup<'a>) -> Self {
        let world = setup.world;
        let record = |material| material_record(material, &world.coefficients, setup.settings, 0.0);
        Self {
            setup,
            materials: world.materials.iter().map(record).collect(),
            ambient: world.sky.filter(|_| setup.settings.pass == Pass::Light).map(Ambient::new),
            shader: Shader::new(setup),
            shadows: Shadows::default(),
            wave: Wave::default(),
            next: Wave::default(),
            hits: Columns::default(),
            colours: Columns::default(),
        }
    }

    /// Finds the radiance of each of the context's samples, or what the settings' pass asks for.
    pub fn trace(&mut self, context: &mut Context) -> Result<(), Fault> {
        let setup = self.setup;
        context.draw_camera(setup, false)?;
        dispatch!(simd => self.start(simd, context));
        let mut layer = 0;
        while self.wave.queue.rays.len > 0 {
            let step = Step { bounce: 0, blending: Blending::Layered { layer }, coherent: true };
            let rays = self.wave.queue.view();
            self.shader.find_hits(setup, context, rays, step, &mut self.hits)?;
            self.shader.find_points(setup, context, rays, 0, &self.hits)?;
            context.draw_shadow_jitter(setup, 0, Some(&rays.samples.0[..rays.rays.len]))?;
            self.next.queue.clear();
            self.next.weights.len = 0;
            dispatch!(simd => self.shade_wave(simd, context, step, layer == 0))?;
            self.shadows.trace(setup, context, &mut self.shader, step, &mut self.colours)?;
            std::mem::swap(&mut self.wave, &mut self.next);
            layer += 1;
        }
        std::mem::swap(&mut self.colours, &mut context.colours);
        Ok(())
    }

    #[inline(always)]
    fn start<S: Simd>(&mut self, simd: S, context: &Context) {
        let Wave { queue, weights } = &mut self.wave;
        queue.rays.len = context.samples.len;
        for row in packets::<S>(context.samples.len) {
            let (ray, _) = context.camera_ray(simd, self.setup, row);
            queue.rays.store(simd, row, ray);
            queue.samples.store(simd, row, Int::counting(simd, row));
            if self.setup.footprints {
                queue.differentials.store(
                    simd,
                    row,
                    self.setup.camera.differentials(ray.direction),
                );
            }
            weights.store(simd, row, Vector::splat(simd, Vec3::ONE));
            self.colours.store(simd, row, Vector::zero(simd));
        }
    }

    #[inline(always)]
    fn shade_wave<S: Simd>(
        &mut self,
        simd: S,
        context: &mut Context,
        step: Step,
        is_first: bool,
    ) -> Result<(), Fault> {
        let (setup, count) = (self.setup, self.wave.queue.rays.len);
        for row in packets::<S>(count) {
            let (ray, hit) = (self.wave.queue.rays.load(simd, row), self.hits.load(simd, row));
            let (found, weight) = (hit.found(), self.wave.weights.load(simd, row));
            let mut colour = Vector::zero(simd);
            if self.ambient.is_some() {
                colour = setup.world.background(ray.direction).times(weight);
            }
            if found.any() {
                colour = found.select(self.shade(context, row, &ray, &hit, weight), colour);
            }
            self.colours.scatter_add(self.wave.queue.samples.load(simd, row), count - row, colour);
            if is_first {
                context.note_first_hits(setup, row, &ray, &hit);
                self.shader.points().load(simd, row).guide(setup, context, row, &hit);
            }
            if self.shadows.is_due() {
                self.shadows.trace(setup, context, &mut self.shader, step, &mut self.colours)?;
            }
        }
        Ok(())
    }

    /// What a packet's surfaces add to their samples at once. Light that needs a shadow ray waits
    /// in their queue, and what passes through joins the next wave.
    #[inline(always)]
    fn shade<S: Simd>(
        &mut self,
        context: &Context,
        row: usize,
        ray: &Ray<S>,
        hit: &Hit<S>,
        weight: Vector<S>,
    ) -> Vector<S> {
        let (setup, simd, found) = (self.setup, ray.time.simd(), hit.found());
        let (point, pass) = (self.shader.points().load(simd, row), setup.settings.pass);
        let material = gather_from(&self.materials, point.material, found).at(&point);
        let (opacity, white) =
            (self.shader.opacities.load(simd, row), Vector::splat(simd, Vec3::ONE));

        let mut through = white * (1.0 - opacity);
        let mut weight_here = weight * opacity;
        if let Pass::Light | Pass::Highlights = pass {
            // Glass bends nothing here. It tints a ray on the way in, and lets it out as it is.
            let leaves_glass = hit.is_exit() & material.glass.max_element().gt(0.0);
            through = leaves_glass.select(white, through.along(material.glass, opacity));
            weight_here = weight_here.only(!leaves_glass);
        }
        let onward = weight.times(through);
        let goes_on = found & onward.max_element().gt(0.0);
        if goes_on.any() {
            self.next.queue.push(setup, goes_on, ray.past(hit), self.wave.queue.view(), row);
            self.next.weights.push(goes_on, onward);
        }

        match pass {
            Pass::Light | Pass::Highlights => {}
            Pass::BaseColour => return point.colour.times(weight_here),
            Pass::Normal => return point.normal,
            Pass::Coverage => {
                let materials = &setup.world.materials;
                let mark = |index: usize, _| f32::from(materials[index].has_cut_outs());
                return weight_here * gather(found, [point.material; 2], mark);
            }
        }
        let mut bsdf = material.bsdf(Vector::zero(simd), ray.direction, point.normal);
        if pass == Pass::Highlights {
            bsdf.diffuse = Vector::zero(simd);
        }
        let sample = self.wave.queue.samples.load(simd, row);
        let receiver = Receiver::at(&point, ray, hit, sample, sample);
        let mut through_maps = Vector::zero(simd);
        for (index, lamp) in setup.world.lamps.iter().enumerate() {
            if !lamp.shines(setup.settings.lights) {
                continue;
            }
            let incidence = lamp.incidence(receiver.origin, ray.time);
            let (shadow_ray, faces) =
                receiver.towards(incidence.direction, incidence.distance).rounded(&point);
            if (found & faces).any() {
                let reflected = bsdf.evaluate(incidence.direction).0.times(weight_here);
                let light = lamp.irradiance(&incidence).times(reflected).clamp(0.0, BRIGHTEST);
                let mut light = light.only(found & faces);
                if setup.has_shadow_maps() {
                    let read = (point.geometric_normal, context.shadow_jitter.load(simd, row));
                    let (through, left) = shadow_ray.through_map(setup, index, read, light);
                    (through_maps, light) = (through_maps + through, left);
                }
                self.shadows.push(setup, &receiver, shadow_ray, light, None);
            }
        }
        let mut light = point.emission.only(Mask::splat(simd, pass == Pass::Light));
        if let Some(ambient) = &self.ambient {
            light = light.along(ambient.reflected(setup.world, &bsdf, found), point.openness);
        }
        light.times(weight_here).clamp(0.0, BRIGHTEST) + through_maps
    }
}
