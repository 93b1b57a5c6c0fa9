//! Phong's materials, and the light that they reflect from the lamps.

use aalab_scene::{Coefficients, Material};
use glam::Vec3;

use crate::Settings;
use crate::lanes::*;
use crate::shading::base_colour;
use crate::trace::*;

/// Where a highlight's lobe is below this, the costly power is not taken.
const FAINTEST_LOBE: f32 = 1e-7;

record! {
    /// A material with the scene's coefficients applied.
    pub struct Phong, PhongRecord {
        pub ambient: Vec3,
        /// Without the share that the texture takes.
        pub diffuse: Vec3,
        pub specular: Vec3,
        pub reflected: Vec3,
        pub transmitted: Vec3,
        /// The largest weight in `reflected` and `transmitted`.
        onward: f32,
        shininess: f32,
        /// The cosine at which the lobe falls to [`FAINTEST_LOBE`].
        lobe_edge: f32,
        pub index: f32,
        pub mapping: TextureMappingRecord,
    }
}

record! {
    /// What shading needs of a [`Surface`].
    pub struct ShadingPoint, ShadingPointRecord {
        pub departure: DepartureRecord,
        pub normal: Vec3,
        pub material: u32,
    }
}

impl PhongRecord {
    pub fn new(material: &Material, weights: &Coefficients, settings: &Settings) -> Self {
        let mapping = TextureMappingRecord::of(material);
        let diffuse = base_colour(material, weights);
        let switched = |on: bool, colour: Vec3| if on { colour } else { Vec3::ZERO };
        let reflected = switched(settings.reflection, material.reflective * weights.specular);
        let transmitted = switched(settings.refraction, material.transparent * weights.transparent);
        let has_lobe = material.shininess > 0.0;
        Self {
            ambient: material.ambient * weights.ambient + material.emissive,
            diffuse: diffuse * (1.0 - mapping.blend),
            specular: material.specular * weights.specular,
            reflected,
            transmitted,
            onward: reflected.abs().max(transmitted).max_element(),
            shininess: material.shininess,
            lobe_edge: if has_lobe { FAINTEST_LOBE.powf(material.shininess.recip()) } else { -2.0 },
            index: refractive_index(material),
            mapping,
        }
    }
}

impl<S: Simd> Phong<S> {
    /// The lanes in which a ray meets glass, and those in which it meets a surface to shade. On its
    /// way out of glass a ray only bends.
    #[inline(always)]
    pub fn glass_and_shaded(&self, hit: &Hit<S>) -> (Mask<S>, Mask<S>) {
        let glass = hit.found() & self.transmitted.max_element().gt(0.0);
        (glass, hit.found() & !(glass & hit.is_exit()))
    }

    /// The lanes from which a reflection or refraction may go on.
    #[inline(always)]
    pub fn sends_rays(&self, hit: &Hit<S>) -> Mask<S> {
        hit.found() & self.onward.gt(0.0)
    }

    /// A highlight's strength, from the cosine between the mirrored ray and the way to the lamp.
    #[inline(always)]
    pub fn lobe(&self, alignment: Real<S>) -> Real<S> {
        alignment.clamp(0.0, 1.0).pow(self.shininess)
    }

    /// The light that the diffuse and the specular colour each reflect.
    #[inline(always)]
    pub fn direct_light(
        &self,
        setup: &Setup,
        stacks: &mut Stacks,
        ray: &Ray<S>,
        hit: &Hit<S>,
        point: &ShadingPoint<S>,
        shaded: Mask<S>,
    ) -> (Vector<S>, Vector<S>) {
        let (world, settings, simd) = (setup.world, setup.settings, ray.time.simd());
        let (mut light, mut highlights) = (Vector::zero(simd), Vector::zero(simd));
        let mirrored = ray.direction.reflected(point.normal);
        let shiny = self.specular.abs().max_element().gt(0.0);
        let source = hit.source(Mask::splat(simd, false));
        let origin = point.departure.origin;
        for lamp in &world.lamps {
            if !lamp.shines(settings.lights) {
                continue;
            }
            let incidence = lamp.incidence(origin, ray.time);
            let (direction, cosine) = (incidence.direction, incidence.direction.dot(point.normal));
            let mut lit = shaded & cosine.gt(0.0) & incidence.strength.gt(0.0);
            if settings.shadows && lit.any() {
                let shadow = Ray { origin, direction, time: ray.time, source };
                lit = world.geometry.unblocked(stacks, &shadow, incidence.distance, lit);
            }
            let colour = Vector::splat(simd, lamp.colour);
            light = light.along(colour, (incidence.strength * cosine).only(lit));
            let alignment = mirrored.dot(direction);
            let gleams = lit & shiny & alignment.ge(self.lobe_edge);
            if gleams.any() {
                let lobe = self.lobe(alignment);
                highlights = highlights.along(colour, (incidence.strength * lobe).only(gleams));
            }
        }
        (light, highlights)
    }
}
