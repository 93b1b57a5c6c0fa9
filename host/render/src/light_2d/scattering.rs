//! How an edge turns light: the path tracer's materials, with their lobes in two dimensions.

use glam::{DVec2, Vec2, Vec3, Vec3Swizzles};

use super::outlines::Edge;
use crate::lanes::{Mask, Real, Simd, Vector};
use crate::path::{DIELECTRIC, material_record, schlick, spectrum};
use crate::shading::base_colour;
use crate::trace::Crossing;
use crate::{Settings, World};

/// A ray starts this far off an edge, as a share of the size of its coordinates.
const CLEARANCE: f64 = 1e-12;

pub struct Surface {
    diffuse: Vec3,
    mirror: Vec3,
    glass: Vec3,
    coat: Option<Coat>,
    index: f32,
    /// The second term of Cauchy's equation.
    dispersion: f32,
}

/// A rough, glossy layer over the diffuse colour.
struct Coat {
    /// The light that the mirror and the glass leave to it.
    share: f32,
    head_on: Vec3,
    alpha: f32,
}

/// A ray at an edge.
pub struct Arrival {
    pub direction: Vec2,
    /// Both face the ray.
    pub flat: Vec2,
    pub smooth: Vec2,
    pub is_leaving: bool,
    /// From 0 to 1.
    pub wavelength: f32,
}

#[derive(Clone, Copy)]
pub struct Scattered {
    pub direction: Vec2,
    pub weight: Vec3,
    /// Whether the outcome holds for the arrival's wavelength alone.
    pub is_dispersed: bool,
}

impl Arrival {
    #[inline(always)]
    pub fn new(edge: &Edge, along: f64, direction: Vec2, wavelength: f32) -> Self {
        let is_leaving = direction.dot(edge.outward) > 0.0;
        let flat = if is_leaving { -edge.outward } else { edge.outward };
        let smooth = edge.normals[0].lerp(edge.normals[1], along as f32).normalize_or(flat);
        let smooth = if smooth.dot(flat) < 0.0 { -smooth } else { smooth };
        let smooth = if smooth.dot(direction) < 0.0 { smooth } else { flat };
        Self { direction, flat, smooth, is_leaving, wavelength }
    }

    /// Near grazing, a smooth normal may send a ray to the wrong side. It is mirrored in the edge.
    #[inline(always)]
    fn kept_on(&self, side: f32, direction: Vec2) -> Vec2 {
        if direction.dot(self.flat) * side < 0.0 { direction.reflect(self.flat) } else { direction }
    }
}

impl Surface {
    /// One for each of the world's materials.
    pub fn all(world: &World, settings: &Settings) -> Vec<Self> {
        let surface = |material| {
            let record = material_record(material, &world.coefficients, settings, 0.0);
            let colour = base_colour(material, &world.coefficients).clamp(Vec3::ZERO, Vec3::ONE);
            let share = record.rough_share.max(0.0);
            let head_on = Vec3::splat(DIELECTRIC).lerp(colour, record.metallic);
            let coat = (record.alpha > 0.0).then_some(Coat { share, head_on, alpha: record.alpha });
            let diffuse = match coat {
                Some(_) => colour * share * (1.0 - record.metallic),
                None => colour * (share / colour.max_element().max(1e-20)).min(1.0),
            };
            let (mirror, glass) = (record.mirror, record.glass);
            Self {
                diffuse,
                mirror,
                glass,
                coat,
                index: record.index,
                dispersion: record.dispersion,
            }
        };
        world.materials.iter().map(surface).collect()
    }

    pub fn disperses(&self) -> bool {
        self.dispersion != 0.0 && self.glass != Vec3::ZERO
    }

    /// The rays that leave. The first number chooses the lobe, and the second the direction.
    #[inline(always)]
    pub fn scatter<S: Simd>(
        &self,
        simd: S,
        arrival: &Arrival,
        [choice, turn]: [f32; 2],
    ) -> [Option<Scattered>; 2] {
        let (mut diffuse, mut gloss) = (self.diffuse, Vec3::ZERO);
        if let Some(Coat { share, head_on, .. }) = self.coat {
            let cosine = Real::splat(simd, -arrival.direction.dot(arrival.smooth));
            gloss = schlick(Vector::splat(simd, head_on), cosine).lane(0) * share;
            diffuse *= 1.0 - schlick(Vector::splat(simd, Vec3::splat(DIELECTRIC)), cosine).lane(0);
        }
        let [of_glass, of_mirror, of_gloss, of_diffuse] =
            [self.glass, self.mirror, gloss, diffuse].map(Vec3::max_element);
        let total = of_glass + of_mirror + of_gloss + of_diffuse;
        let choice = choice * total;
        let reflected = |colour: Vec3, direction: Vec2| {
            let weight = colour * (total / colour.max_element());
            Scattered { direction: arrival.kept_on(1.0, direction), weight, is_dispersed: false }
        };
        let only = if choice < of_glass {
            return self.at_glass(simd, arrival, self.glass * (total / of_glass));
        } else if choice < of_glass + of_mirror {
            Some(reflected(self.mirror, arrival.direction.reflect(arrival.smooth)))
        } else if let Some(coat) =
            self.coat.as_ref().filter(|_| choice < of_glass + of_mirror + of_gloss)
        {
            let direction = arrival.direction.reflect(visible_facet(arrival, coat.alpha, turn));
            // Light that a facet sends into the surface is lost, as in the path tracer.
            (direction.dot(arrival.smooth) > 0.0).then(|| reflected(gloss, direction))
        } else {
            (of_diffuse > 0.0).then(|| reflected(diffuse, lambertian(arrival.smooth, turn)))
        };
        [only, None]
    }

    /// Both refracts and reflects, by Fresnel's equations. A choice between them would leave a few
    /// bright lines in place of each faint reflection, and no sampler could spread those.
    #[inline(always)]
    fn at_glass<S: Simd>(&self, simd: S, arrival: &Arrival, tint: Vec3) -> [Option<Scattered>; 2] {
        let factor = spectrum::cauchy_factor(Real::splat(simd, arrival.wavelength));
        let crossing = Crossing::new(
            Vector::splat(simd, arrival.direction.extend(0.0)),
            Vector::splat(simd, arrival.smooth.extend(0.0)),
            factor.mul_add(self.dispersion, self.index),
            Mask::splat(simd, arrival.is_leaving),
        );
        let (reflectance, is_dispersed) = (crossing.reflectance().lane(0), self.dispersion != 0.0);
        let ray = |side: f32, direction: Vec2, share: f32| {
            let (direction, weight) = (arrival.kept_on(side, direction), tint * share);
            (share > 0.0).then_some(Scattered { direction, weight, is_dispersed })
        };
        [
            ray(-1.0, crossing.direction.lane(0).xy(), 1.0 - reflectance),
            ray(1.0, arrival.direction.reflect(arrival.smooth), reflectance),
        ]
    }
}

/// A direction whose density goes with its cosine to the normal. In a plane, its sine is uniform.
#[inline(always)]
pub fn lambertian(normal: Vec2, turn: f32) -> Vec2 {
    let sine = 2.0 * turn - 1.0;
    normal.rotate(Vec2::new((1.0 - sine * sine).max(1e-8).sqrt(), sine))
}

/// GGX's facets are those of an ellipse. Stretched to a circle, the part of it that a ray sees is
/// met evenly across the ray (Heitz, "Sampling the GGX Distribution of Visible Normals", 2018).
#[inline(always)]
fn visible_facet(arrival: &Arrival, alpha: f32, turn: f32) -> Vec2 {
    let (normal, back) = (arrival.smooth, -arrival.direction);
    let view = Vec2::new(back.dot(normal), alpha * normal.perp_dot(back)).normalize();
    // Of the half circle, the side towards the ray is seen whole and the other up to the cosine.
    let sine = (turn * (1.0 + view.x) - 1.0) * view.y.signum();
    let on_circle = lambertian(view, (sine + 1.0) / 2.0);
    normal.rotate(Vec2::new(on_circle.x.max(0.0), alpha * on_circle.y).normalize_or(Vec2::X))
}

/// The origin and direction of a ray that leaves an edge.
#[inline(always)]
pub fn departure(edge: &Edge, along: f64, direction: Vec2) -> [DVec2; 2] {
    let [first, last] = edge.ends;
    let clearance = CLEARANCE * first.abs().max(last.abs()).max_element();
    let off = edge.outward.as_dvec2() * clearance.copysign(direction.dot(edge.outward).into());
    [first.lerp(last, along) + off, direction.as_dvec2().normalize()]
}
