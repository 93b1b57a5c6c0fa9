//! Shadow rays that wait to be traced as whole waves, each with the light that it would bring.

use glam::Vec3;

use super::cut_outs::{Rule, Walk};
use super::maps::Slot;
use super::points::Wanted;
use super::{Blending, Point, RayQueue, Shader, Step};
use crate::lanes::*;
use crate::methods::Fault;
use crate::trace::*;

/// A shadow ray starts on the curved surface that a mesh stands for if its cosine with the triangle's
/// normal is below this. Steeper light casts no facets, so its shadows stay where they are.
const GRAZING: f32 = 0.5;

/// A packet of points that may be lit.
#[derive(Clone, Copy)]
pub struct Receiver<S: Simd> {
    /// Clear of the surface.
    pub origin: Vector<S>,
    pub time: Real<S>,
    pub source: Source<S>,
    /// The edges of its footprint.
    pub steps: [Vector<S>; 2],
    /// The row of its sample.
    pub sample: Int<S>,
    /// The row of the colour that its light is added to.
    pub target: Int<S>,
}

/// The way from a receiver to a light.
#[derive(Clone, Copy)]
pub struct LightRay<S: Simd> {
    pub ray: Ray<S>,
    pub distance: Real<S>,
}

impl<S: Simd> Receiver<S> {
    #[inline(always)]
    pub fn at(
        point: &Point<S>,
        ray: &Ray<S>,
        hit: &Hit<S>,
        sample: Int<S>,
        target: Int<S>,
    ) -> Self {
        let (origin, source) =
            (point.departure.origin, hit.source(Mask::splat(sample.simd(), false)));
        Self { origin, time: ray.time, source, steps: point.patch.steps, sample, target }
    }

    #[inline(always)]
    pub fn towards(&self, direction: Vector<S>, distance: Real<S>) -> LightRay<S> {
        let ray = Ray { origin: self.origin, direction, time: self.time, source: self.source };
        LightRay { ray, distance }
    }
}

impl<S: Simd> LightRay<S> {
    /// What the `lamp`th lamp's shadow map lets through of its `light`, and the light for which this
    /// ray must still be traced.
    #[inline(always)]
    pub fn through_map(
        &self,
        setup: &Setup,
        lamp: usize,
        (normal, square): (Vector<S>, [Real<S>; 2]),
        light: Vector<S>,
    ) -> (Vector<S>, Vector<S>) {
        let (way, active) = ((&self.ray, self.distance), light.abs().max_element().gt(0.0));
        let [lit, traced] = setup.read_shadow_map(lamp, way, normal, square, active);
        (light.only(lit), light.only(traced))
    }

    /// The ray to a lamp as if the mesh were as round as its normals say, and the lanes in which
    /// that surface faces the lamp. From the flat triangles, shadows would end in steps.
    #[inline(always)]
    pub fn rounded(mut self, point: &Point<S>) -> (Self, Mask<S>) {
        let (direction, simd) = (self.ray.direction, self.distance.simd());
        let cosine = direction.dot(point.geometric_normal);
        let lift = point.bulge * cosine.mul_add(-2.0 / GRAZING, 2.0).clamp(0.0, 1.0);
        self.ray.origin = self.ray.origin.along(point.smooth_normal, lift);
        self.distance -= lift;
        // A ray that heads into its own triangle must be able to meet it.
        self.ray.source = cosine.lt(0.0).select(Source::nothing(simd), self.ray.source);
        (self, direction.dot(point.smooth_normal).gt(0.0))
    }
}

record! {
    struct Delivery, DeliveryRecord {
        light: Vec3,
        target: u32,
    }
}

/// Up to a wave of shadow rays.
#[derive(Default)]
struct Batch {
    queue: RayQueue,
    distances: Columns<f32>,
    deliveries: Columns<DeliveryRecord>,
    /// Where each ray ends, if that is on an emitter whose map has yet to be looked up.
    emitters: Columns<HitRecord>,
}

#[derive(Default)]
pub struct Shadows {
    batches: Vec<Batch>,
    /// The number of batches that are full.
    full: usize,
    hits: Columns<HitRecord>,
    shares: Columns<f32>,
}

impl Shadows {
    /// Queues the lanes that would bring any `light`. In a scene with emissive maps, every ray of
    /// the path tracer needs `emitter`.
    #[inline(always)]
    pub fn push<S: Simd>(
        &mut self,
        setup: &Setup,
        receiver: &Receiver<S>,
        LightRay { ray, distance }: LightRay<S>,
        light: Vector<S>,
        emitter: Option<Hit<S>>,
    ) {
        let lit = light.abs().max_element().gt(0.0);
        if !lit.any() {
            return;
        }
        let batch = self.open_batch();
        batch.queue.rays.push(lit, ray);
        batch.queue.samples.push(lit, receiver.sample);
        batch.distances.push(lit, distance);
        batch.deliveries.push(lit, Delivery { light, target: receiver.target });
        if let Some(emitter) = emitter {
            batch.emitters.push(lit, emitter);
        }
        if setup.footprints && setup.world.has_details {
            // The rays of neighbouring samples meet at the light, so a cut-out's footprint is the
            // part of it that shades this one.
            let ([x, y], closing) =
                (receiver.steps, -distance.min(1e20).safe_recip().only(distance.lt(1e20)));
            let direction = [x.across(ray.direction) * closing, y.across(ray.direction) * closing];
            batch.queue.differentials.push(lit, Differentials { origin: [x, y], direction });
        }
    }

    /// One with room for a packet.
    #[inline(never)]
    fn open_batch(&mut self) -> &mut Batch {
        let is_full = |batch: &Batch| batch.distances.len + MAX_LANES > WAVE;
        self.full += usize::from(self.batches.get(self.full).is_some_and(is_full));
        if self.batches.len() == self.full {
            self.batches.push(Batch::default());
        }
        &mut self.batches[self.full]
    }

    /// Whether it is time for [`Shadows::trace`], before the wave's end.
    #[inline(always)]
    pub fn is_due(&self) -> bool {
        self.full >= 4
    }

    /// Traces the queued rays, and adds the light that arrives to `colours`.
    #[inline(never)]
    pub fn trace(
        &mut self,
        setup: &Setup,
        context: &mut Context,
        shader: &mut Shader,
        Step { bounce, blending, coherent }: Step,
        colours: &mut Columns<Vec3>,
    ) -> Result<(), Fault> {
        let Self { batches, full, hits, shares } = self;
        let layer = if let Blending::Layered { layer } = blending { layer } else { 0 };
        let key = mix(mix(!bounce) ^ layer);
        let Shader { probes, cut_outs, .. } = shader;
        *full = 0;
        for batch in batches.iter_mut().take_while(|batch| batch.distances.len > 0) {
            let (rays, count) = (batch.queue.view(), batch.distances.len);
            if setup.settings.shadows {
                let walk = Walk { rule: Rule::Shadow(&batch.distances), bounce, key, coherent };
                cut_outs.trace(setup, context, probes, rays, walk, hits, shares)?;
            }
            let is_mapped = batch.emitters.len > 0;
            if is_mapped {
                let purpose = Purpose::Unserved { key };
                probes.find(setup, context, rays, &batch.emitters, Wanted::Emission, purpose)?;
            }
            for row in (0..count).filter(|&row| !(setup.settings.shadows && hits.row(row).found()))
            {
                let DeliveryRecord { mut light, target } = batch.deliveries.row(row);
                if setup.settings.shadows {
                    light *= shares.row(row);
                }
                if is_mapped {
                    light *= probes.maps.texel_of_row(Slot::Emissive, row).max(Vec3::ZERO);
                }
                for (column, value) in colours.fields.iter_mut().zip(light.to_array()) {
                    column.0[target as usize] += value;
                }
            }
            batch.queue.clear();
            (batch.distances.len, batch.deliveries.len, batch.emitters.len) = (0, 0, 0);
        }
        Ok(())
    }
}
