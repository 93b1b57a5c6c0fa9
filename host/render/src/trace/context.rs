//! One thread's working state.

use glam::Vec3;

use super::{
    Hit, HitRecord, Lookup, LookupRecord, Purpose, Ray, Samples, Setup, Stacks, Stopwatch, Surface,
    TextureMapping, TextureQueues,
};
use crate::lanes::{Columns, Int, Mask, Real, Record, Simd, lane_count, record};
use crate::methods::Fault;
use crate::{ExplainedHit, ExplainedLookup};

record! {
    /// What a sample's first surface tells a post-process. All is zero on a miss.
    pub struct Guide, GuideRecord {
        pub albedo: Vec3,
        pub normal: Vec3,
        pub depth: f32,
    }
}

record! {
    /// The first surface that a sample's camera ray sees, and a ray that reaches it.
    pub struct FirstHit, FirstHitRecord {
        pub hit: HitRecord,
        pub origin: Vec3,
        pub direction: Vec3,
        pub time: f32,
    }
}

/// The surfaces that a packet of rays met.
pub struct HitPacket<'a, S: Simd> {
    /// The packet's first row in its wave.
    pub row: usize,
    pub bounce: u32,
    pub found: Mask<S>,
    pub sample: Int<S>,
    pub distance: Real<S>,
    pub surface: &'a Surface<S>,
    pub mapping: &'a TextureMapping<S>,
    pub lookup: Lookup<S>,
}

/// One thread's inputs, outputs and scratch for a wave.
#[derive(Default)]
pub struct Context {
    pub samples: Samples,
    /// Each sample's position within its pixel.
    pub film: Columns<[f32; 2]>,
    pub colours: Columns<Vec3>,
    /// Filled only if the setup wants guides.
    pub guides: Columns<GuideRecord>,
    /// Filled only if the setup wants them.
    pub first_hits: Columns<FirstHitRecord>,
    /// If present, gathers each hit with the row of its sample.
    pub explained_hits: Option<Vec<(usize, ExplainedHit)>>,
    pub stopwatch: Stopwatch,
    pub stacks: Stacks,
    pub textures: TextureQueues,
    /// For each ray of the wave being shaded, the point that jitters its reads of shadow maps.
    pub shadow_jitter: Columns<[f32; 2]>,
    /// The samples of those rays.
    jittered: Samples,
    lens: Columns<[f32; 2]>,
    time_and_wavelength: Columns<[f32; 2]>,
}

impl Context {
    /// Draws the camera's dimensions that the setup uses, beyond the film.
    pub fn draw_camera(&mut self, setup: &Setup, wants_wavelength: bool) -> Result<(), Fault> {
        if setup.camera.has_aperture() {
            self.samples.draw(setup, Purpose::Lens, &mut self.stopwatch, &mut self.lens)?;
        }
        if setup.world.moves || setup.camera.moves() || wants_wavelength {
            let points = &mut self.time_and_wavelength;
            self.samples.draw(setup, Purpose::TimeAndWavelength, &mut self.stopwatch, points)?;
            if setup.settings.instantaneous {
                points.slices_mut(self.samples.len)[0].fill(0.5);
            }
        }
        Ok(())
    }

    /// Fills [`Context::shadow_jitter`] for rays of the samples at `rows`, or for the camera's rays.
    pub fn draw_shadow_jitter(
        &mut self,
        setup: &Setup,
        bounce: u32,
        rows: Option<&[u32]>,
    ) -> Result<(), Fault> {
        if !setup.jitters_shadows() {
            return Ok(());
        }
        let mut samples = &self.samples;
        if let Some(rows) = rows {
            self.jittered.select(samples, rows);
            samples = &self.jittered;
        }
        samples.draw(setup, Purpose::Light { bounce }, &mut self.stopwatch, &mut self.shadow_jitter)
    }

    /// The camera rays of the packet at `row`, and the number that chooses each one's wavelength.
    #[inline(always)]
    pub fn camera_ray<S: Simd>(&self, simd: S, setup: &Setup, row: usize) -> (Ray<S>, Real<S>) {
        let mut film = self.film.load(simd, row);
        let pixels = [&self.samples.pixel_x, &self.samples.pixel_y];
        let size = [setup.settings.width, setup.settings.height];
        for axis in 0..2 {
            let pixel = Real::load_integers(simd, &pixels[axis][row..]);
            film[axis] += pixel - (size[axis] as f32 / 2.0 - setup.settings.shift.0[axis]);
        }
        let [time, wavelength] = self.time_and_wavelength.load(simd, row);
        (setup.camera.ray(film, self.lens.load(simd, row), time), wavelength)
    }

    /// Every integrator calls this with what the camera rays of the packet at `row` first see.
    #[inline(always)]
    pub fn note_first_hits<S: Simd>(
        &mut self,
        setup: &Setup,
        row: usize,
        ray: &Ray<S>,
        hit: &Hit<S>,
    ) {
        if setup.first_hits {
            let Ray { origin, direction, time, .. } = *ray;
            self.first_hits.store(
                time.simd(),
                row,
                FirstHit { hit: *hit, origin, direction, time },
            );
        }
    }

    /// Queues the texture look-ups of the hits where `wanted` holds, and explains the hits if asked to.
    #[inline(always)]
    pub fn queue_lookups<S: Simd>(&mut self, setup: &Setup, hits: &HitPacket<S>, wanted: Mask<S>) {
        self.textures.push(hits.mapping.texture, wanted, hits.lookup, hits.row, hits.sample);
        if self.explained_hits.is_some() {
            self.explain(setup, hits);
        }
    }

    /// Makes the queued look-ups, and adds each colour to the row of its ray in `texels`.
    #[inline(always)]
    pub fn filter_textures<S: Simd>(
        &mut self,
        simd: S,
        setup: &Setup,
        bounce: u32,
        texels: &mut Columns<Vec3>,
    ) -> Result<(), Fault> {
        let purpose = Purpose::Texture { bounce };
        self.textures.filter(simd, setup, &self.samples, &mut self.stopwatch, purpose, texels)
    }

    /// Only the inspection tools ask for this, so it need not be fast.
    #[cold]
    fn explain<S: Simd>(&mut self, setup: &Setup, hits: &HitPacket<S>) {
        let Some(explained_hits) = &mut self.explained_hits else { return };
        for lane in (0..lane_count::<S>()).filter(|&lane| hits.found.holds(lane)) {
            let material = &setup.world.materials[hits.surface.material.lane(lane) as usize];
            let texture = material.texture.filter(|_| material.blend != 0.0);
            let lookup = texture.map(|texture| {
                let LookupRecord { uv, duv_dx, duv_dy } = LookupRecord::lane(&hits.lookup, lane);
                let size = setup.world.textures[texture.index].size();
                ExplainedLookup::new(texture.index, size, uv, [duv_dx, duv_dy])
            });
            let position = setup.world.origin + hits.surface.position.lane(lane).as_dvec3();
            let hit = ExplainedHit {
                bounce: hits.bounce,
                shape: hits.surface.kind(lane),
                distance: hits.distance.lane(lane),
                position: position.as_vec3().to_array(),
                normal: hits.surface.normal.lane(lane).to_array(),
                lookup,
                details: None,
            };
            explained_hits.push((hits.sample.lane(lane) as usize, hit));
        }
    }
}
