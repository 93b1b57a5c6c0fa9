//! A surface's look at each hit of a wave: its material after maps and vertex attributes.

use aalab_scene::{Alpha, Coefficients, Material, UvSet};
use glam::Vec3;

use super::Rays;
use super::frame::{SmoothNormal, tangent_axes};
use super::maps::{Maps, NONE, Slot, packs_occlusion};
use crate::lanes::*;
use crate::methods::Fault;
use crate::trace::*;
use crate::{Pass, World};

/// An alpha this near 0 or 1 is that, so that a filter's rounding costs no further layer.
const FAINTEST: f32 = 1.0 / 65_536.0;

record! {
    /// All that shading needs of a hit. Normals are on the side that the ray met.
    pub struct Point, PointRecord {
        pub material: u32,
        pub departure: DepartureRecord,
        pub geometric_normal: Vec3,
        /// Interpolated between the vertices.
        pub smooth_normal: Vec3,
        /// That, tilted by the normal map.
        pub normal: Vec3,
        /// See [`SmoothNormal::bulge`].
        pub bulge: f32,
        /// The footprint, which follows the smooth normal.
        pub patch: PatchRecord,
        pub colour: Vec3,
        pub metallic: f32,
        pub roughness: f32,
        /// Towards the ray. It is the base colour of an unlit surface.
        pub emission: Vec3,
        /// The share of ambient light that arrives.
        pub openness: f32,
    }
}

impl<S: Simd> Point<S> {
    /// Records the first surfaces of the packet at `row`, if the setup wants guides.
    #[inline(always)]
    pub fn guide(&self, setup: &Setup, context: &mut Context, row: usize, hit: &Hit<S>) {
        if setup.guides {
            let found = hit.found();
            let (albedo, normal) =
                (self.colour.clamp(0.0, 1.0).only(found), self.normal.only(found));
            let guide = Guide { albedo, normal, depth: hit.distance.only(found) };
            context.guides.store(normal.simd(), row, guide);
        }
    }

    /// The shading normal, turned just so far that a ray's mirror image stays above the surface
    /// (Keller et al., "The Iray Light Transport Simulation and Rendering System", 2017).
    #[inline(always)]
    pub fn reflecting_normal(&self, incoming: Vector<S>) -> Vector<S> {
        let mirrored = incoming.reflected(self.normal);
        let least = (-incoming.dot(self.geometric_normal)).min(0.01);
        let lack = least - mirrored.dot(self.geometric_normal);
        let raised = mirrored.along(self.geometric_normal, lack.max(0.0)).normalised();
        // The small slack keeps the rounding of a grazing ray from turning a flat surface's normal.
        let fails = lack.gt(1e-5) | incoming.dot(self.normal).gt(0.0);
        fails.select((raised - incoming).normalised(), self.normal)
    }
}

/// A material's colour before any texture.
pub fn base_colour(material: &Material, weights: &Coefficients) -> Vec3 {
    material.principled.map_or(material.diffuse * weights.diffuse, |p| p.base_colour)
}

const UNLIT: u32 = 1;
const SINGLE_SIDED: u32 = 2;
const FROM_GLTF: u32 = 4;
const NORMAL_MAPPED: u32 = 8;
const NORMALS_ON_SECOND_SET: u32 = 16;
const PACKED_OCCLUSION: u32 = 32;

record! {
    /// The values that a material's maps multiply.
    struct Factors, FactorsRecord {
        flags: u32,
        /// The base colour is `plain + textured * texel`.
        plain: Vec3,
        textured: Vec3,
        metallic: f32,
        roughness: f32,
        emission: Vec3,
        normal_strength: f32,
        occlusion_strength: f32,
        alpha: f32,
        /// Negative for a blended surface.
        cutoff: f32,
    }
}

impl FactorsRecord {
    fn of(material: &Material, weights: &Coefficients) -> Self {
        let (maps, colour) = (&material.maps, base_colour(material, weights));
        let flags = [
            (UNLIT, material.unlit),
            (SINGLE_SIDED, !material.double_sided),
            (FROM_GLTF, material.from_gltf),
            (NORMAL_MAPPED, maps.normal.is_some()),
            (NORMALS_ON_SECOND_SET, maps.normal.is_some_and(|map| map.uv_set == UvSet::Second)),
            (PACKED_OCCLUSION, packs_occlusion(material)),
        ];
        let (plain, textured) = match material.texture {
            Some(_) => (colour * (1.0 - material.blend), Vec3::splat(material.blend)),
            None => (Vec3::ZERO, colour),
        };
        let (alpha, cutoff) = match material.alpha {
            Alpha::Opaque => (1.0, 0.0),
            Alpha::Mask { factor, cutoff } => (factor, cutoff.max(0.0)),
            Alpha::Blend { factor } => (factor, -1.0),
        };
        Self {
            flags: flags.into_iter().filter_map(|(flag, holds)| holds.then_some(flag)).sum(),
            plain,
            textured,
            metallic: material.principled.map_or(0.0, |principled| principled.metallic),
            roughness: material.principled.map_or(1.0, |principled| principled.roughness),
            emission: material.emissive,
            normal_strength: maps.normal.map_or(0.0, |map| map.strength),
            occlusion_strength: maps.occlusion.map_or(0.0, |map| map.strength),
            alpha,
            cutoff,
        }
    }
}

/// How much of its look a hit is asked for, from least to most.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Wanted {
    /// [`Points::opacity`].
    Opacity,
    /// The texel of the emissive map.
    Emission,
    /// [`Points::points`], with only the maps that a path's last ray can see: those that glow.
    Glow,
    /// [`Points::points`].
    All,
}

/// The vertex attributes that some mesh has.
#[derive(Clone, Copy)]
struct Attributes {
    normals: bool,
    colours: bool,
}

pub struct Points {
    factors: Vec<FactorsRecord>,
    has_unlit: bool,
    attributes: Attributes,
    pub maps: Maps,
    /// Each hit's vertex colour and alpha, if any mesh has them.
    tints: Columns<[f32; 4]>,
    /// The x and y of each hit's normal map.
    axes: Columns<[Vec3; 2]>,
    /// Indices into [`KINDS`].
    pub kinds: Columns<u32>,
    pub points: Columns<PointRecord>,
}

impl Points {
    pub fn new(setup: &Setup) -> Self {
        let World { materials, coefficients, geometry, .. } = setup.world;
        let meshes = || geometry.meshes.iter().map(|mesh| &mesh.source);
        Self {
            factors: materials.iter().map(|it| FactorsRecord::of(it, coefficients)).collect(),
            has_unlit: materials.iter().any(|material| material.unlit),
            attributes: Attributes {
                normals: meshes().any(|mesh| !mesh.normals.is_empty()),
                colours: meshes().any(|mesh| !mesh.colours.is_empty()),
            },
            maps: Maps::new(setup.world),
            tints: Columns::default(),
            axes: Columns::default(),
            kinds: Columns::default(),
            points: Columns::default(),
        }
    }

    /// `purpose` chooses the numbers that a stochastic filter gets.
    pub fn find(
        &mut self,
        setup: &Setup,
        context: &mut Context,
        rays: Rays,
        hits: &Columns<HitRecord>,
        wanted: Wanted,
        purpose: Purpose,
    ) -> Result<(), Fault> {
        self.maps.start();
        dispatch!(simd => self.locate_wave(simd, setup, rays, hits, wanted));
        let slots: &[Slot] = match (wanted, setup.settings.pass) {
            (Wanted::Opacity, _) => &[Slot::Alpha],
            (Wanted::Emission, _) => &[Slot::Emissive],
            _ if context.explained_hits.is_some() => &Slot::ALL,
            (Wanted::Glow, _) if self.has_unlit => &[Slot::Emissive, Slot::BaseColour],
            (Wanted::Glow, _) => &[Slot::Emissive],
            (_, Pass::Coverage) => &[],
            (_, Pass::BaseColour) => &[Slot::BaseColour],
            (_, Pass::Normal) => &[Slot::Normal],
            (_, Pass::Highlights) => &Slot::ALL[..=Slot::Normal as usize],
            (_, Pass::Light) => &Slot::ALL[..Slot::Alpha as usize],
        };
        for &slot in slots {
            self.maps.look_up(setup, context, rays, slot, purpose)?;
        }
        if wanted >= Wanted::Glow {
            dispatch!(simd => self.apply_maps(simd, hits, rays.rays.len));
        }
        Ok(())
    }

    /// Finds all that does not hang on a texel.
    #[inline(always)]
    fn locate_wave<S: Simd>(
        &mut self,
        simd: S,
        setup: &Setup,
        rays: Rays,
        hits: &Columns<HitRecord>,
        wanted: Wanted,
    ) {
        let geometry = &setup.world.geometry;
        let mut surfaces = Surfaces::new(simd, geometry);
        for row in packets::<S>(rays.rays.len) {
            let mut hit = hits.load(simd, row);
            hit = hit.cut_short(!Mask::first(simd, rays.rays.len - row), hit.distance);
            let found = hit.found();
            if !found.any() {
                self.maps.materials.store(simd, row, Int::splat(simd, NONE));
                continue;
            }
            let ray = rays.rays.load(simd, row);
            let surface = surfaces.at(&ray, &hit, found);
            self.maps.materials.store(simd, row, (!found).select(NONE, surface.material));
            self.kinds.store(simd, row, surface.kind);
            let mut steps = [Vector::zero(simd); 2];
            if setup.footprints {
                let differentials = rays.differentials.load(simd, row);
                steps = differentials.meet(ray.direction, hit.distance.only(found), surface.normal);
            }
            let local_steps = [surface.local_step(steps[0]), surface.local_step(steps[1])];
            let flags = gather(found, [surface.material; 2], |index, _| self.factors[index].flags);

            let mut normal_gradients = [Vector::zero(simd); 2];
            for &set in self.maps.uv_sets {
                let coordinates = surface.coordinates(geometry, &hit, set);
                self.maps.place(row, set, &coordinates, local_steps);
                if set == UvSet::Second {
                    let is_read = flags.has(NORMALS_ON_SECOND_SET);
                    normal_gradients = is_read.select(coordinates.gradients, normal_gradients);
                    continue;
                }
                normal_gradients = coordinates.gradients;
                let nearby = surface.is_near_eye(geometry, &hit);
                if nearby.any() {
                    for lane in (0..lane_count::<S>()).filter(|&lane| nearby.holds(lane)) {
                        let uv =
                            surface.exact_uv(geometry, &ray, &hit, &coordinates.gradients, lane);
                        self.maps.place_exactly(row + lane, uv);
                    }
                }
            }
            if self.attributes.colours {
                let colours = geometry.attribute(&hit, found, |mesh| &mesh.colours, [[1.0; 4]; 3]);
                self.tints.store(simd, row, colours.at(surface.weights().uv));
            }
            let fields = &mut *self.points.fields;
            Vec3::store(&surface.normal, &mut fields.geometric_normal, row);
            if wanted < Wanted::Glow {
                continue;
            }

            let mut smooth = SmoothNormal::geometric(&surface, steps);
            if self.attributes.normals {
                smooth.interpolate(geometry, &hit, &surface, local_steps, flags.has(FROM_GLTF));
            }
            if (found & flags.has(NORMAL_MAPPED)).any() {
                let axes = tangent_axes(geometry, &hit, &surface, &normal_gradients, smooth.normal);
                self.axes.store(simd, row, axes);
            }
            u32::store(&surface.material, &mut fields.material, row);
            DepartureRecord::store(&surface.departure, &mut fields.departure, row);
            Vec3::store(&smooth.normal, &mut fields.smooth_normal, row);
            f32::store(&smooth.bulge, &mut fields.bulge, row);
            PatchRecord::store(&Patch { steps, tilts: smooth.tilts }, &mut fields.patch, row);
        }
    }

    #[inline(always)]
    fn tint<S: Simd>(&self, simd: S, row: usize) -> [Real<S>; 4] {
        if self.attributes.colours {
            self.tints.load(simd, row)
        } else {
            [Real::splat(simd, 1.0); 4]
        }
    }

    /// The share of a ray that each hit of a packet stops. The packet must have a hit.
    #[inline(always)]
    pub fn opacity<S: Simd>(&self, simd: S, row: usize) -> Real<S> {
        let materials = self.maps.materials.load(simd, row);
        let factors = gather_from(&self.factors, materials, !materials.eq(NONE));
        let texel = self.maps.texel(simd, Slot::Alpha, row).x;
        let alpha = (factors.alpha * texel * self.tint(simd, row)[3]).clamp(0.0, 1.0);
        let blended = alpha.gt(1.0 - FAINTEST).select(1.0, alpha.only(alpha.gt(FAINTEST)));
        factors
            .cutoff
            .lt(0.0)
            .select(blended, Real::splat(simd, 1.0).only(alpha.ge(factors.cutoff)))
    }

    /// Completes the points. A filter with negative lobes may overshoot, so texels are clamped.
    #[inline(always)]
    fn apply_maps<S: Simd>(&mut self, simd: S, hits: &Columns<HitRecord>, count: usize) {
        for row in packets::<S>(count) {
            let materials = self.maps.materials.load(simd, row);
            let found = !materials.eq(NONE);
            if !found.any() {
                continue;
            }
            let factors = gather_from(&self.factors, materials, found);
            let (flags, maps) = (factors.flags, &self.maps);
            let textured = factors.textured.times(maps.texel(simd, Slot::BaseColour, row));
            let colour = (factors.plain + textured).times(xyz(self.tint(simd, row)));
            let packed = maps.texel(simd, Slot::MetallicRoughness, row).clamp(0.0, 1.0);
            let occlusion = maps.texel(simd, Slot::Occlusion, row).x.clamp(0.0, 1.0);
            let occlusion = flags.has(PACKED_OCCLUSION).select(packed.x, occlusion);
            let glow = maps.texel(simd, Slot::Emissive, row).clamp(0.0, f32::MAX);
            let is_hidden = flags.has(SINGLE_SIDED) & hits.load(simd, row).is_exit();
            let emission = factors.emission.times(glow).only(!is_hidden);

            let mut normal = self.points.load(simd, row).smooth_normal;
            let is_mapped = found & flags.has(NORMAL_MAPPED);
            if is_mapped.any() {
                let tilt =
                    maps.texel(simd, Slot::Normal, row) * 2.0 - Vector::splat(simd, Vec3::ONE);
                let ([x, y], strength) = (self.axes.load(simd, row), factors.normal_strength);
                let long =
                    (normal * tilt.z).along(x, tilt.x * strength).along(y, tilt.y * strength);
                let length = long.length();
                normal = (is_mapped & length.gt(1e-6)).select(long * (1.0 / length), normal);
            }

            let fields = &mut *self.points.fields;
            Vec3::store(&normal, &mut fields.normal, row);
            Vec3::store(&colour, &mut fields.colour, row);
            f32::store(&(factors.metallic * packed.z), &mut fields.metallic, row);
            f32::store(&(factors.roughness * packed.y), &mut fields.roughness, row);
            Vec3::store(&flags.has(UNLIT).select(colour, emission), &mut fields.emission, row);
            let openness = (occlusion - 1.0).mul_add(factors.occlusion_strength, 1.0);
            f32::store(&openness, &mut fields.openness, row);
        }
    }
}
