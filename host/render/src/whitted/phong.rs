//! Phong's materials, and the light that they reflect from the lamps.

use aalab_scene::{Coefficients, Material};
use glam::Vec3;

use super::shadows::Casters;
use crate::Settings;
use crate::lanes::*;
use crate::shading::base_colour;
use crate::trace::*;

/// Where a highlight's lobe is below this, the costly power is not taken.
const FAINTEST_LOBE: f32 = 1e-7;

record! {
    /// What a material asks of the light and the textures at a hit.
    pub struct Finish, FinishRecord {
        shininess: f32,
        /// The cosine at which the lobe falls to [`FAINTEST_LOBE`]. With no highlight it is over 1.
        lobe_edge: f32,
        /// The largest weight of a refraction.
        transmitted: f32,
        /// The largest weight of a reflection or refraction.
        onward: f32,
        pub mapping: TextureMappingRecord,
    }
}

record! {
    /// The weights of the rays that a material sends on.
    pub struct Optics, OpticsRecord {
        pub reflected: Vec3,
        pub transmitted: Vec3,
        pub index: f32,
    }
}

record! {
    pub struct Colours, ColoursRecord {
        pub ambient: Vec3,
        /// Without the share that the texture takes.
        pub diffuse: Vec3,
        pub specular: Vec3,
        /// The texture's share.
        pub blend: f32,
    }
}

record! {
    /// The light that each of a material's [`Colours`] reflects at a hit.
    pub struct Lighting, LightingRecord {
        pub material: u32,
        pub ambient: f32,
        pub diffuse: Vec3,
        pub specular: Vec3,
    }
}

/// The materials with the scene's coefficients applied, in the parts that each stage gathers.
#[derive(Default)]
pub struct Materials {
    pub finishes: Vec<FinishRecord>,
    pub optics: Vec<OpticsRecord>,
    pub colours: Vec<ColoursRecord>,
}

impl Materials {
    pub fn new(setup: &Setup) -> Self {
        let mut all = Self::default();
        for material in &setup.world.materials {
            // With details, each point has its own emission.
            let emissive = if setup.world.has_details { Vec3::ZERO } else { material.emissive };
            all.push(
                &Material { emissive, ..*material },
                &setup.world.coefficients,
                setup.settings,
            );
        }
        all
    }

    fn push(&mut self, material: &Material, weights: &Coefficients, settings: &Settings) {
        let mapping = TextureMappingRecord::of(material);
        let diffuse = base_colour(material, weights);
        let specular = material.specular * weights.specular;
        let switched = |on: bool, colour: Vec3| if on { colour } else { Vec3::ZERO };
        let reflected = switched(settings.reflection, material.reflective * weights.specular);
        let transmitted = switched(settings.refraction, material.transparent * weights.transparent);
        let lobe_edge = match material.shininess {
            _ if specular == Vec3::ZERO => 2.0,
            shininess if shininess > 0.0 => FAINTEST_LOBE.powf(shininess.recip()),
            _ => -2.0,
        };
        self.finishes.push(FinishRecord {
            shininess: material.shininess,
            lobe_edge,
            transmitted: transmitted.max_element(),
            onward: reflected.abs().max(transmitted).max_element(),
            mapping,
        });
        self.optics.push(OpticsRecord {
            reflected,
            transmitted,
            index: refractive_index(material),
        });
        self.colours.push(ColoursRecord {
            ambient: material.ambient * weights.ambient + material.emissive,
            diffuse: diffuse * (1.0 - mapping.blend),
            specular,
            blend: mapping.blend,
        });
    }
}

impl<S: Simd> Finish<S> {
    /// The lanes in which a ray meets a surface to shade. On its way out of glass a ray only bends.
    #[inline(always)]
    pub fn is_shaded(&self, hit: &Hit<S>) -> Mask<S> {
        hit.found() & !(self.transmitted.gt(0.0) & hit.is_exit())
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

    /// It is zero in the lanes that are not `shaded`.
    #[inline(always)]
    pub fn lighting(
        &self,
        setup: &Setup,
        (casters, context, row): (&Casters, &mut Context, usize),
        ray: &Ray<S>,
        hit: &Hit<S>,
        surface: &Surface<S>,
        shaded: Mask<S>,
    ) -> Lighting<S> {
        let (world, settings, simd) = (setup.world, setup.settings, ray.time.simd());
        let (mut light, mut highlights) = (Vector::zero(simd), Vector::zero(simd));
        let mirrored = ray.direction.reflected(surface.normal);
        let source = hit.source(Mask::splat(simd, false));
        let origin = surface.departure.origin;
        let roots = casters.for_rays(origin, shaded);
        for (index, lamp) in world.lamps.iter().enumerate() {
            if !lamp.shines(settings.lights) {
                continue;
            }
            let incidence = lamp.incidence(origin, ray.time);
            let (direction, cosine) =
                (incidence.direction, incidence.direction.dot(surface.normal));
            let mut lit = shaded & cosine.gt(0.0) & incidence.strength.gt(0.0);
            if settings.shadows && lit.any() {
                let shadow = Ray { origin, direction, time: ray.time, source };
                let mut traced = std::mem::replace(&mut lit, Mask::splat(simd, false));
                if setup.has_shadow_maps() {
                    let (way, square) =
                        ((&shadow, incidence.distance), context.shadow_jitter.load(simd, row));
                    [lit, traced] =
                        setup.read_shadow_map(index, way, surface.normal, square, traced);
                }
                if traced.any() {
                    let (roots, stacks) = (roots.get(index), &mut context.stacks);
                    let distance = incidence.distance;
                    lit = lit
                        | world.geometry.unblocked_among(roots, stacks, &shadow, distance, traced);
                }
            }
            let colour = Vector::splat(simd, lamp.colour);
            light = light.along(colour, (incidence.strength * cosine).only(lit));
            let alignment = mirrored.dot(direction);
            let gleams = lit & alignment.ge(self.lobe_edge);
            if gleams.any() {
                let lobe = self.lobe(alignment);
                highlights = highlights.along(colour, (incidence.strength * lobe).only(gleams));
            }
        }
        let ambient = Real::splat(simd, 1.0).only(shaded);
        Lighting { material: surface.material, ambient, diffuse: light, specular: highlights }
    }
}
