//! How surfaces scatter light: a diffuse base, a GGX coat, a mirror and glass.

use std::f32::consts::FRAC_1_PI;

use aalab_scene::{Coefficients, Integrator};
use glam::Vec3;

use super::{Scattered, spectrum};
use crate::Settings;
use crate::lanes::*;
use crate::shading::{Point, base_colour};
use crate::trace::{Crossing, TextureMappingRecord, refractive_index};

/// The reflectance of a dielectric of index 1.5, head-on.
pub const DIELECTRIC: f32 = 0.04;
/// Narrower highlights than this are beyond single precision.
const LEAST_ALPHA: f32 = 2e-3;

record! {
    /// A material with the scene's coefficients applied, before its texel is known.
    pub struct Material, MaterialRecord {
        /// Without the share that the texture takes.
        colour: Vec3,
        pub mirror: Vec3,
        pub glass: Vec3,
        /// The share of light that the mirror and the glass leave to the rough lobes.
        pub rough_share: f32,
        pub metallic: f32,
        /// The width of the GGX lobe; zero where there is no coat.
        pub alpha: f32,
        /// 1 if the base gets what the coat's facets do not reflect, as in glTF's BRDF. That makes
        /// a little light at grazing angles, so the path tracer keeps it for glTF's own materials.
        mixes_by_facet: u32,
        pub index: f32,
        /// The second term of Cauchy's equation for the index.
        pub dispersion: f32,
        pub emission: Vec3,
        pub weighting_density: f32,
        pub mapping: TextureMappingRecord,
    }
}

/// `weighting_density` is that of the material as an emitter.
pub fn material_record(
    material: &aalab_scene::Material,
    weights: &Coefficients,
    settings: &Settings,
    weighting_density: f32,
) -> MaterialRecord {
    let mapping = TextureMappingRecord::of(material);
    let colour = base_colour(material, weights);
    let switched = |on: bool, colour: Vec3| if on { colour.max(Vec3::ZERO) } else { Vec3::ZERO };
    let mirror = switched(settings.reflection, material.reflective * weights.specular);
    let glass = switched(settings.refraction, material.transparent * weights.transparent);
    // The course's weights may add up to more light than arrives.
    let excess = (mirror.max_element() + glass.max_element()).max(1.0);
    let (metallic, alpha) = material
        .principled
        .map_or((0.0, 0.0), |p| (p.metallic, p.roughness.powi(2).max(LEAST_ALPHA)));
    let rough_share = 1.0 - (mirror.max_element() + glass.max_element()) / excess;
    let is_direct = settings.integrator_of_pass() == Integrator::Direct;
    let index = refractive_index(material);
    MaterialRecord {
        colour: colour * (1.0 - mapping.blend),
        mirror: mirror / excess,
        glass: glass / excess,
        rough_share: if material.unlit { 0.0 } else { rough_share },
        metallic,
        alpha,
        mixes_by_facet: (material.from_gltf || is_direct).into(),
        index,
        dispersion: material.abbe.map_or(0.0, |abbe| spectrum::cauchy_term(index, abbe)),
        emission: material.emissive,
        weighting_density,
        mapping,
    }
}

impl MaterialRecord {
    pub fn metal(colour: Vec3, roughness: f32) -> Self {
        let alpha = roughness.powi(2).max(LEAST_ALPHA);
        Self { colour, rough_share: 1.0, metallic: 1.0, alpha, ..Self::default() }
    }
}

impl<S: Simd> Material<S> {
    /// With the values that its maps give it at a point. It then needs no texel.
    #[inline(always)]
    pub fn at(mut self, point: &Point<S>) -> Self {
        (self.colour, self.metallic, self.emission) =
            (point.colour, point.metallic, point.emission);
        self.alpha = point.roughness.square().max(LEAST_ALPHA).only(self.alpha.gt(0.0));
        self.mapping.blend = Real::splat(self.alpha.simd(), 0.0);
        self
    }

    /// The scattering at a point. The normal is that of the side which the ray meets.
    #[inline(always)]
    pub fn bsdf(&self, texel: Vector<S>, incoming: Vector<S>, normal: Vector<S>) -> Bsdf<S> {
        let Self { mirror, glass, metallic, alpha, index, dispersion, .. } = *self;
        let room = self.rough_share.max(0.0);
        let colour = self.colour.along(texel, self.mapping.blend).clamp(0.0, 1.0);
        let coated = alpha.gt(0.0);
        // Foliage often has normals that face away. As in glTF's BRDF, that is no grazing view.
        let cosine = incoming.dot(normal).abs().max(1e-6);
        // Mirror and glass come first; the rest gets what light they leave.
        let coat = room.only(coated);
        let bare = (room * colour.max_element().safe_recip()).min(1.0);
        let mixes_by_facet = self.mixes_by_facet.eq(1);
        let under_coat =
            coat * (1.0 - metallic) * mixes_by_facet.select(1.0, through_coat(cosine, alpha));
        let diffuse = colour * coated.select(under_coat, bare);
        let head_on = (Vector::splat(cosine.simd(), Vec3::splat(DIELECTRIC)) * (1.0 - metallic))
            .along(colour, metallic);
        // A dielectric's highlight is faint but sharp, so it gets more samples than its energy.
        let gloss = coat * schlick(head_on, cosine).max_element().max(0.15);
        let weights = [diffuse.max_element(), gloss, mirror.max_element(), glass.max_element()];
        let scale = (weights[0] + weights[1] + weights[2] + weights[3]).safe_recip();
        Bsdf {
            incoming,
            normal,
            cosine,
            colour,
            diffuse,
            coat,
            head_on,
            alpha: alpha.max(LEAST_ALPHA),
            mixes_by_facet,
            mirror,
            glass,
            index,
            dispersion,
            chances: [
                weights[0] * scale,
                weights[1] * scale,
                weights[2] * scale,
                weights[3] * scale,
            ],
        }
    }
}

pub struct Bsdf<S: Simd> {
    pub incoming: Vector<S>,
    pub normal: Vector<S>,
    /// Between the normal and the way back to the viewer.
    pub cosine: Real<S>,
    colour: Vector<S>,
    pub diffuse: Vector<S>,
    /// The GGX lobe's weight, its reflectance head-on, and its width.
    pub coat: Real<S>,
    pub head_on: Vector<S>,
    pub alpha: Real<S>,
    mixes_by_facet: Mask<S>,
    pub mirror: Vector<S>,
    glass: Vector<S>,
    index: Real<S>,
    dispersion: Real<S>,
    /// Of sampling the diffuse base, the coat, the mirror and the glass.
    chances: [Real<S>; 4],
}

#[inline(always)]
fn grazing<S: Simd>(cosine: Real<S>) -> Real<S> {
    let rest = (1.0 - cosine).clamp(0.0, 1.0);
    rest.square().square() * rest
}

/// The share of light that passes a dielectric coat. A rough coat reflects less at grazing angles
/// than a smooth one; the divisor stays below that fall, so that no energy is made.
#[inline(always)]
fn through_coat<S: Simd>(cosine: Real<S>, alpha: Real<S>) -> Real<S> {
    (1.0 - DIELECTRIC) * (1.0 - grazing(cosine) / alpha.mul_add(5.0, 1.0))
}

/// Schlick's approximation of the Fresnel reflectance.
#[inline(always)]
pub fn schlick<S: Simd>(head_on: Vector<S>, cosine: Real<S>) -> Vector<S> {
    head_on.along(Vector::splat(cosine.simd(), Vec3::ONE) - head_on, grazing(cosine))
}

impl<S: Simd> Bsdf<S> {
    /// The surface's colour, to guide a denoiser.
    #[inline(always)]
    pub fn albedo(&self) -> Vector<S> {
        (self.coat.gt(0.0).select(self.colour * self.coat, self.diffuse) + self.mirror + self.glass)
            .clamp(0.0, 1.0)
    }

    /// Whether a light's direction can have any weight.
    #[inline(always)]
    pub fn is_rough(&self) -> Mask<S> {
        (self.chances[0] + self.chances[1]).gt(0.0)
    }

    /// The BSDF times the cosine, and the density of [`Bsdf::sample`], both without the sharp lobes.
    #[inline(always)]
    pub fn evaluate(&self, outgoing: Vector<S>) -> (Vector<S>, Real<S>) {
        let cosine = outgoing.dot(self.normal);
        let lambert = cosine * FRAC_1_PI;
        let (mut value, mut density) = (self.diffuse * lambert, self.chances[0] * lambert);
        let coated = self.coat.gt(0.0);
        if coated.any() {
            // GGX with height-correlated masking (Heitz 2014).
            let half = (outgoing - self.incoming).normalised();
            let (tilt, alpha_squared) = (half.cross(self.normal), self.alpha.square());
            let spread = half.dot(self.normal).square().mul_add(alpha_squared, tilt.dot(tilt));
            let facets = alpha_squared * FRAC_1_PI / spread.square();
            let seen = self.cosine.square().mul_add(1.0 - alpha_squared, alpha_squared).sqrt();
            let lit = cosine.square().mul_add(1.0 - alpha_squared, alpha_squared).sqrt();
            let gloss = self.coat * facets * cosine * 0.5 / (cosine * seen + self.cosine * lit);
            // The base gets only what the coat lets through, on the way in as on the way out.
            let by_facet = (1.0 - DIELECTRIC) * (1.0 - grazing(half.dot(outgoing)));
            let base =
                value * self.mixes_by_facet.select(by_facet, through_coat(cosine, self.alpha));
            value =
                coated.select(base.along(schlick(self.head_on, half.dot(outgoing)), gloss), value);
            density += (self.chances[1] * facets * 0.5 / (self.cosine + seen)).only(coated);
        }
        (value.only(cosine.gt(0.0)), density.only(cosine.gt(0.0)))
    }

    /// Chooses a lobe and a direction. `wavelength` is from 0 to 1 over the spectrum.
    #[inline(always)]
    pub(super) fn sample(
        &self,
        [x, y]: [Real<S>; 2],
        leaving: Mask<S>,
        wavelength: Real<S>,
    ) -> Scattered<S> {
        let [diffuse_chance, coat_chance, mirror_chance, glass_chance] = self.chances;
        let simd = x.simd();
        let (rough_chance, sharp_chance) =
            (diffuse_chance + coat_chance, mirror_chance + glass_chance);
        let (sharp, x) = split(x, sharp_chance);
        let (on_coat, square_x) = split(x, coat_chance * rough_chance.safe_recip());
        let [first, second] = self.normal.tangents();
        let [a, b] = Real::square_to_disc([square_x, y]);
        let height = (1.0 - a.square() - b.square()).max(0.0).sqrt();
        let mut direction = (self.normal * height).along(first, a).along(second, b);
        if on_coat.any() {
            direction = on_coat.select(
                self.incoming.reflected(self.visible_facet([square_x, y], [first, second])),
                direction,
            );
        }
        let (value, density) = self.evaluate(direction);
        let (never, one) = (Mask::splat(simd, false), Real::splat(simd, 1.0));
        let mut scattered = Scattered {
            direction,
            weight: (value * (1.0 / density)).only(density.gt(0.0)),
            density,
            sharp,
            through: never,
            dispersed: never,
            ratio: one,
            blur: on_coat.select(self.alpha, one),
        };
        if !sharp.any() {
            return scattered;
        }
        let on_glass = sharp & x.lt(glass_chance * sharp_chance.safe_recip());
        let index = self.index + self.dispersion * spectrum::cauchy_factor(wavelength);
        let crossing = Crossing::new(self.incoming, self.normal, index, leaving);
        let through = on_glass & y.ge(crossing.reflectance());
        let mirrored = self.incoming.reflected(self.normal);
        // Glass tints what enters it. Radiance goes as the square of the index.
        let clear = Vector::splat(simd, Vec3::ONE) * self.glass.max_element();
        let glass =
            through.select(leaving.select(clear, self.glass) * crossing.ratio.square(), clear);
        let weight = on_glass
            .select(glass * glass_chance.safe_recip(), self.mirror * mirror_chance.safe_recip());
        scattered.direction = sharp.select(through.select(crossing.direction, mirrored), direction);
        scattered.weight = sharp.select(weight, scattered.weight);
        scattered.through = through;
        scattered.dispersed = on_glass & !self.dispersion.eq(0.0);
        scattered.ratio = through.select(crossing.ratio, one);
        scattered
    }

    /// The weight of one direction from the coat, for a surface that has nothing else.
    #[inline(always)]
    pub fn sample_coat(&self, square: [Real<S>; 2]) -> Vector<S> {
        let facet = self.visible_facet(square, self.normal.tangents());
        let (value, density) = self.evaluate(self.incoming.reflected(facet));
        (value * (1.0 / density)).only(density.gt(0.0))
    }

    /// A facet normal, in proportion to its visible area (Dupuy and Benyoub, "Sampling Visible GGX
    /// Normals with Spherical Caps", 2023).
    #[inline(always)]
    fn visible_facet(&self, [x, y]: [Real<S>; 2], [first, second]: [Vector<S>; 2]) -> Vector<S> {
        let (across, along) = (-self.incoming.dot(first), -self.incoming.dot(second));
        let view = vector(across * self.alpha, along * self.alpha, self.cosine).normalised();
        let height = (1.0 - y) * (1.0 + view.z) - view.z;
        let ring = (1.0 - height.square()).max(0.0).sqrt();
        let (sine, cosine) = x.sin_cos_turns();
        let facet = vector(ring * cosine, ring * sine, height) + view;
        (self.normal * facet.z)
            .along(first, facet.x * self.alpha)
            .along(second, facet.y * self.alpha)
            .normalised()
    }
}

#[cfg(test)]
#[path = "material_tests.rs"]
mod tests;
