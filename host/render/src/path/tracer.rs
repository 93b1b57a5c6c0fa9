//! Carries a wave of paths from bounce to bounce.

use glam::Vec3;

use super::fog::Medium;
use super::material::{Material, MaterialRecord, material_record};
use super::vertex::Vertex;
use super::{BRIGHTEST, Scattered, power_heuristic, spectrum};
use crate::lanes::*;
use crate::methods::Fault;
use crate::shading::{Blending, Rays, Receiver, Shader, Shadows, Step};
use crate::trace::*;
use crate::world::sampled_radiance;
use crate::{Footprints, Lights};

/// Russian roulette starts at this bounce.
const ROULETTE_BOUNCE: u32 = 3;

record! {
    /// What a path carries besides its ray.
    struct PathState, PathStateRecord {
        sample: u32,
        throughput: Vec3,
        /// The density of the last scattering; zero if light sampling could not have made it.
        density: f32,
        /// From 0 to 1 over the spectrum. Once dispersion has narrowed the path to this wavelength,
        /// 1 is subtracted, so that the sign tells.
        wavelength: f32,
    }
}

#[derive(Default)]
struct Wave {
    rays: Columns<RayRecord>,
    states: Columns<PathStateRecord>,
    differentials: Columns<DifferentialsRecord>,
}

/// What the stages of one bounce pass on.
#[derive(Default)]
struct Stages {
    hits: Columns<HitRecord>,
    texels: Columns<Vec3>,
    samples: Samples,
    light: Columns<[f32; 2]>,
    scattering: Columns<[f32; 2]>,
    distance_and_roulette: Columns<[f32; 2]>,
}

/// One thread's path tracer.
pub struct PathTracer<'a> {
    setup: &'a Setup<'a>,
    materials: Vec<MaterialRecord>,
    medium: Option<Medium>,
    disperses: bool,
    wave: Wave,
    next: Wave,
    stages: Stages,
    /// Present if rays are traced as whole waves, for the world's details or for speed.
    shader: Option<Box<Shader>>,
    shadows: Option<Box<Shadows>>,
    colours: Columns<Vec3>,
}

impl<'a> PathTracer<'a> {
    pub fn new(setup: &'a Setup<'a>) -> Self {
        let world = setup.world;
        let record = |material: &aalab_scene::Material| {
            let density = world.emitters.weighting_density(sampled_radiance(material));
            material_record(material, &world.coefficients, setup.settings, density)
        };
        let in_waves = world.has_details || world.geometry.prefers_waves(false);
        Self {
            setup,
            materials: world.materials.iter().map(record).collect(),
            medium: world.fog.map(|fog| Medium::new(&fog, world.bounds)),
            disperses: world.materials.iter().any(|material| material.abbe.is_some()),
            wave: Wave::default(),
            next: Wave::default(),
            stages: Stages::default(),
            shader: in_waves.then(|| Box::new(Shader::new(setup))),
            shadows: in_waves.then(Box::default),
            colours: Columns::default(),
        }
    }

    /// Finds the radiance of each of the context's samples.
    ///
    /// The last vertex is lit as fully as the others, so one more ray leaves it, to look for
    /// emitters and sky alone.
    pub fn trace(&mut self, context: &mut Context) -> Result<(), Fault> {
        context.draw_camera(self.setup, self.disperses)?;
        dispatch!(simd => self.start(simd, context));
        for bounce in 0..=self.setup.settings.depth + 1 {
            let step = Step { bounce, blending: Blending::Random, coherent: bounce == 0 };
            if let Some(shader) = &mut self.shader {
                let (Wave { rays, states, differentials }, setup) = (&self.wave, self.setup);
                let rays = Rays { rays, differentials, samples: &states.fields.sample };
                shader.find_hits(setup, context, rays, step, &mut self.stages.hits)?;
                if setup.world.has_details {
                    shader.find_points(setup, context, rays, bounce, &self.stages.hits)?;
                }
            } else {
                let (geometry, stacks) = (&self.setup.world.geometry, &mut context.stacks);
                let (rays, hits) = (&self.wave.rays, &mut self.stages.hits);
                dispatch!(simd => geometry.nearest_in_wave(simd, stacks, rays, step.coherent, hits));
            }
            dispatch!(simd => self.find_hits(simd, context, bounce))?;
            self.draw(context, bounce)?;
            (self.next.rays.len, self.next.states.len, self.next.differentials.len) = (0, 0, 0);
            dispatch!(simd => self.shade_wave(simd, context, bounce))?;
            self.trace_shadows(context, bounce)?;
            std::mem::swap(&mut self.wave, &mut self.next);
            if self.wave.rays.len == 0 {
                break;
            }
        }
        std::mem::swap(&mut self.colours, &mut context.colours);
        Ok(())
    }

    /// Adds the light that waits for its shadow rays.
    fn trace_shadows(&mut self, context: &mut Context, bounce: u32) -> Result<(), Fault> {
        let (Some(shader), Some(shadows)) = (&mut self.shader, &mut self.shadows) else {
            return Ok(());
        };
        let coherent = bounce == 0 && self.setup.world.emitters.is_empty();
        let step = Step { bounce, blending: Blending::Random, coherent };
        shadows.trace(self.setup, context, shader, step, &mut self.colours)
    }

    #[inline(always)]
    fn start<S: Simd>(&mut self, simd: S, context: &mut Context) {
        self.wave.rays.len = context.samples.len;
        for row in packets::<S>(context.samples.len) {
            let (ray, wavelength) = context.camera_ray(simd, self.setup, row);
            let (throughput, density) = (Vector::splat(simd, Vec3::ONE), Real::splat(simd, 0.0));
            let state =
                PathState { sample: Int::counting(simd, row), throughput, density, wavelength };
            self.wave.rays.store(simd, row, ray);
            self.wave.states.store(simd, row, state);
            if self.setup.footprints {
                self.wave.differentials.store(
                    simd,
                    row,
                    self.setup.camera.differentials(ray.direction),
                );
            }
            self.colours.store(simd, row, Vector::zero(simd));
            if self.setup.guides {
                context.guides.store(simd, row, GuideRecord::default().broadcast(simd));
            }
        }
    }

    #[inline(always)]
    fn find_hits<S: Simd>(
        &mut self,
        simd: S,
        context: &mut Context,
        bounce: u32,
    ) -> Result<(), Fault> {
        let (setup, count) = (self.setup, self.wave.rays.len);
        let textured = !setup.methods.textures.is_empty() && bounce <= setup.settings.depth;
        let mut surfaces = Surfaces::new(simd, &setup.world.geometry);
        for row in packets::<S>(count) {
            let ray = self.wave.rays.load(simd, row);
            let hit = self.stages.hits.load(simd, row);
            if bounce == 0 {
                context.note_first_hits(setup, row, &ray, &hit);
            }
            self.stages.texels.store(simd, row, Vector::zero(simd));
            let found = hit.found();
            let looks_up = textured || context.explained_hits.is_some();
            if !found.any() || !looks_up || setup.world.has_details {
                continue;
            }
            let surface = surfaces.at(&ray, &hit, found);
            let mapping = &gather_from(&self.materials, surface.material, found).mapping;
            let mut steps = None;
            if setup.footprints {
                let differentials = self.wave.differentials.load(simd, row);
                steps = Some(differentials.meet(ray.direction, hit.distance, surface.normal));
            }
            let hits = HitPacket {
                row,
                bounce,
                found,
                sample: self.wave.states.load(simd, row).sample,
                distance: hit.distance,
                surface: &surface,
                mapping,
                lookup: mapping.lookup(&setup.world.geometry, &ray, &hit, &surface, steps),
            };
            let wanted = found & mapping.is_textured() & Mask::splat(simd, textured);
            context.queue_lookups(setup, &hits, wanted);
        }
        context.filter_textures(simd, setup, bounce, &mut self.stages.texels)
    }

    /// Draws the pairs that this bounce uses.
    fn draw(&mut self, context: &mut Context, bounce: u32) -> Result<(), Fault> {
        let (setup, stages, stopwatch) = (self.setup, &mut self.stages, &mut context.stopwatch);
        let scatters = bounce <= setup.settings.depth;
        if !scatters {
            return Ok(());
        }
        stages
            .samples
            .select(&context.samples, &self.wave.states.fields.sample.0[..self.wave.rays.len]);
        let samples = &stages.samples;
        if !setup.world.emitters.is_empty() || setup.jitters_shadows() {
            samples.draw(setup, Purpose::Light { bounce }, stopwatch, &mut stages.light)?;
        }
        if self.medium.is_some() || bounce >= ROULETTE_BOUNCE {
            let points = &mut stages.distance_and_roulette;
            samples.draw(setup, Purpose::DistanceAndRoulette { bounce }, stopwatch, points)?;
        }
        samples.draw(setup, Purpose::Scattering { bounce }, stopwatch, &mut stages.scattering)
    }

    #[inline(always)]
    fn shade_wave<S: Simd>(
        &mut self,
        simd: S,
        context: &mut Context,
        bounce: u32,
    ) -> Result<(), Fault> {
        let count = self.wave.rays.len;
        for row in packets::<S>(count) {
            let state = self.wave.states.load(simd, row);
            let radiance = self.shade(context, state, row, bounce).clamp(0.0, BRIGHTEST);
            self.colours.scatter_add(state.sample, count - row, radiance);
            if self.shadows.as_ref().is_some_and(|shadows| shadows.is_due()) {
                self.trace_shadows(context, bounce)?;
            }
        }
        Ok(())
    }

    /// The radiance that a packet's paths gain at this bounce. Those that go on join the next wave.
    #[inline(always)]
    fn shade<S: Simd>(
        &mut self,
        context: &mut Context,
        mut state: PathState<S>,
        row: usize,
        bounce: u32,
    ) -> Vector<S> {
        let (setup, world, simd) = (self.setup, self.setup.world, state.density.simd());
        let ray = self.wave.rays.load(simd, row);
        let mut hit = self.stages.hits.load(simd, row);
        let [flight_number, roulette] = self.stages.distance_and_roulette.load(simd, row);
        let scatters = bounce <= setup.settings.depth;

        let mut in_fog = Mask::splat(simd, false);
        match &self.medium {
            Some(medium) if scatters => {
                let flight = medium.fly(&ray, hit.distance, flight_number);
                in_fog = flight.scatters & Mask::first(simd, self.wave.rays.len - row);
                state.throughput = state.throughput.times(flight.weight);
                hit = hit.cut_short(in_fog, flight.distance);
            }
            Some(medium) => {
                state.throughput = state.throughput * medium.transmittance(&ray, hit.distance)
            }
            None => {}
        }
        let found = hit.found();
        let mut light = world.background(ray.direction).only(!found & !in_fog);
        let points = self.shader.as_ref().filter(|_| world.has_details).map(|it| it.points());
        let (mut surface, mut bsdf) = (None, None);
        if found.any() {
            let met = Surfaces::new(simd, &world.geometry).at(&ray, &hit, found);
            let (mut material, mut normal) =
                (gather_from(&self.materials, met.material, found), met.normal);
            if let Some(points) = points {
                let point = points.load(simd, row);
                (material, normal) = (material.at(&point), point.reflecting_normal(ray.direction));
            }
            light += (material.emission
                * emission_share(setup, &state, &ray, &hit, &met, &material))
            .only(found);
            if scatters {
                let scattering =
                    material.bsdf(self.stages.texels.load(simd, row), ray.direction, normal);
                if setup.guides && bounce == 0 {
                    let (albedo, normal) = (scattering.albedo().only(found), normal.only(found));
                    let guide = Guide { albedo, normal, depth: hit.distance.only(found) };
                    context.guides.store(simd, row, guide);
                }
                (surface, bsdf) = (Some(met), Some(scattering));
            }
        }
        let active = found | in_fog;
        if !scatters || !active.any() {
            return light.times(state.throughput);
        }

        let mut position = ray.origin.along(ray.direction, hit.distance.only(in_fog));
        if let Some(surface) = &surface {
            position = found.select(surface.departure.origin, position);
        }
        let patch = points.map(|points| &points.fields.patch);
        let mut steps = [Vector::zero(simd); 2];
        if let Some(patch) = patch {
            steps = found.select(PatchRecord::load(simd, patch, row).steps, steps);
        }
        let (source, sample) = (hit.source(Mask::splat(simd, false)), state.sample);
        let vertex = Vertex {
            receiver: Receiver {
                origin: position,
                time: ray.time,
                source,
                steps,
                sample,
                target: sample,
            },
            incoming: ray.direction,
            throughput: state.throughput,
            points: points.map(|points| (points, row)),
            bsdf,
            medium: self.medium.as_ref(),
            in_fog,
        };
        light += vertex.direct_light(
            setup,
            &mut context.stacks,
            self.shadows.as_deref_mut(),
            self.stages.light.load(simd, row),
            active,
        );
        let radiance = light.times(state.throughput);

        let narrowed = state.wavelength.lt(0.0);
        let wavelength = narrowed.select(state.wavelength + 1.0, state.wavelength);
        let scattered =
            vertex.scatter(self.stages.scattering.load(simd, row), hit.is_exit(), wavelength);
        let narrows = scattered.dispersed & !narrowed;
        state.throughput = state.throughput.times(scattered.weight);
        state.throughput =
            narrows.select(state.throughput.times(spectrum::colour(wavelength)), state.throughput);
        state.wavelength = narrows.select(wavelength - 1.0, state.wavelength);
        state.density = scattered.density.only(!scattered.sharp);
        let mut goes_on = active & state.throughput.max_element().gt(0.0);
        if bounce >= ROULETTE_BOUNCE {
            let chance = state.throughput.max_element().min(1.0);
            goes_on = goes_on & roulette.lt(chance);
            state.throughput = state.throughput * chance.safe_recip();
        }
        let (direction, source) = (scattered.direction.normalised(), hit.source(scattered.through));
        if let Some(Surface { departure, normal, .. }) = &surface {
            position = found.select(departure.origin_for(*normal, scattered.through), position);
            if points.is_some() {
                // A shading normal can send a ray to the wrong side of the surface.
                goes_on = goes_on & (in_fog | (direction.dot(*normal).gt(0.0) ^ scattered.through));
            }
        }
        self.next.rays.push(goes_on, Ray { origin: position, direction, time: ray.time, source });
        self.next.states.push(goes_on, state);
        if setup.footprints {
            let arriving = self.wave.differentials.load(simd, row);
            let mut met = None;
            if let (Some(surface), Some(bsdf)) = (&surface, &vertex.bsdf) {
                let patch = match patch {
                    Some(patch) => PatchRecord::load(simd, patch, row),
                    None => Patch::new(
                        surface,
                        arriving.meet(ray.direction, hit.distance, surface.normal),
                    ),
                };
                met = Some((patch, bsdf.normal));
            }
            let leaving = leaving_differentials(setup, arriving, &ray, &hit, met, &scattered);
            self.next.differentials.push(goes_on, leaving);
        }
        radiance
    }
}

/// The share of an emitter's light that a scattered ray counts, since light sampling has the rest.
#[inline(always)]
fn emission_share<S: Simd>(
    setup: &Setup,
    state: &PathState<S>,
    ray: &Ray<S>,
    hit: &Hit<S>,
    surface: &Surface<S>,
    material: &Material<S>,
) -> Real<S> {
    let slant = ray.direction.dot(surface.normal).abs();
    let as_light = material.weighting_density * hit.distance.square() / slant;
    let shines = Mask::splat(slant.simd(), setup.settings.lights == Lights::All);
    let counts = Mask::splat(slant.simd(), setup.settings.shadows) | as_light.eq(0.0);
    let share = power_heuristic(state.density, as_light).only(shines & counts);
    state.density.eq(0.0).select(1.0, share)
}

/// Differentials pass exactly through mirrors and glass. After a rough bounce they are a cone.
#[inline(always)]
fn leaving_differentials<S: Simd>(
    setup: &Setup,
    arriving: Differentials<S>,
    ray: &Ray<S>,
    hit: &Hit<S>,
    patch_and_normal: Option<(Patch<S>, Vector<S>)>,
    scattered: &Scattered<S>,
) -> Differentials<S> {
    /// The share of a lobe that one ray stands for. The whole lobe would blur bounced light's colour.
    const LOBE_SHARE: f32 = 0.125;
    let (width, spread) = arriving.advanced(hit.distance).as_cone(ray.direction);
    let cone = Differentials::cone(
        scattered.direction,
        width,
        scattered.blur.mul_add(LOBE_SHARE, spread.abs()),
    );
    let Some((patch, normal)) = patch_and_normal else { return cone };
    let directions = [ray.direction, scattered.direction];
    let mut exact = patch.leave(&arriving, directions, normal, scattered.ratio);
    if setup.settings.footprints == Footprints::Cones {
        exact = exact.rounded(scattered.direction);
    }
    scattered.sharp.select(exact, cone)
}
