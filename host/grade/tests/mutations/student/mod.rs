//! A small ray tracer of the kind that a student writes, with a switch for each slip.
//!
//! It shares only the scene reader with aalab. Its camera, shapes, shading, derivatives, mip levels
//! and random numbers are its own, so its images are those of another person's renderer.

mod shapes;
mod texture;

use aalab_scene::{Child, ColourSpace, Config, Group, LightKind, Material, Scene};
use glam::{Affine3A, DAffine3, Vec2, Vec3, vec2};
use image::{Rgb, RgbImage};
use rayon::prelude::*;
use shapes::{Ray, Solid};
use texture::Texture;

/// One departure from the plain solution, right or wrong.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Edit {
    Rounds,
    OtherGenerator,
    Seed(u64),
    FloatLevels,
    WrappingLevels,
    ClampedLevels,
    LevelsFromPrevious,
    NearestLevel,
    NoHalfTexel,
    OffsetAlongNormal,
    LargeOffset,
    ClampsEachSampleOnly,
    ClampsEachPixelOnly,
    TruncatesEachSample,

    FlipsWithHeightLessOne,
    AddsOneToColumn,
    AimsAtCorner,
    RowsFromBottom,
    LeftHanded,
    Gamma,
    SquareRoot,
    BlueFirst,
    SwapsWidthAndHeight,
    NeverHits,
    NeverSaves,
    DividesByOneMore,

    IgnoresSupersampling,
    OffsetsLeftOut,
    GridAtCellCorners,
    NoJitter,
    IgnoresStrata,
    AlwaysStratified,
    OneVerticalJitter,
    OneJitterForAllCells,
    ReseedsEachPixel,
    OneNumberForBothAxes,
    JitterInFirstCell,
    CountTakenForSide,
    TruncatesPositions,

    NoInterpolation,
    SwappedTexelWeights,
    InterpolatesAcrossOnly,
    NoMipmapping,
    DoubledFootprint,
    HalvedFootprint,
    NaturalLogarithm,
    ShorterDerivative,
    RepeatsLeftOut,
    ConeFootprintDoubled,
    SampleCountLeftOut,
    FinerLevel,
    NoBlend,
    SwappedLevelWeights,
    ShortChain,
    SkipsTexels,
    KernelDoesNotWiden,
    KernelOffCentre,

    WidthAngleTimesAspect,
    FlippedConeNormals,
    HalfVector,
    NoSpecular,
    DirectionalAsPoint,
    NoAttenuation,
    LinearSpot,
    ShortShadowRays,
    UnweightedReflection,
    DimTexture,
    RepeatsLostOnCylinder,
    Vignette,
}

pub struct Student<'a> {
    edits: &'a [Edit],
    config: &'a Config,
    scene: &'a Scene,
    solids: Vec<Solid>,
    /// Each light's colour, kind and place in the world.
    lights: Vec<(Vec3, LightKind, Affine3A)>,
    textures: Vec<Texture>,
}

impl<'a> Student<'a> {
    pub fn new(edits: &'a [Edit], config: &'a Config, scene: &'a Scene) -> Self {
        let texture = |texture: &aalab_scene::Texture| {
            Texture::new(&texture.image(ColourSpace::Stored), config.mipmapping, edits)
        };
        let textures = scene.textures.iter().map(texture).collect();
        let mut student =
            Self { edits, config, scene, solids: Vec::new(), lights: Vec::new(), textures };
        student.flatten(&scene.root, DAffine3::IDENTITY);
        student
    }

    fn has(&self, edit: Edit) -> bool {
        self.edits.contains(&edit)
    }

    fn flatten(&mut self, group: &Group, parent: DAffine3) {
        let exact = parent * group.transform;
        let to_world = Affine3A::from_cols_array(&exact.to_cols_array().map(|value| value as f32));
        self.lights.extend(group.lights.iter().map(|light| (light.colour, light.kind, to_world)));
        self.solids
            .extend(group.primitives.iter().map(|primitive| Solid::new(primitive, to_world)));
        for child in &group.children {
            match child {
                Child::Group(child) => self.flatten(child, exact),
                Child::Template(index) => self.flatten(&self.scene.templates[*index], exact),
            }
        }
    }

    pub fn render(&self) -> Option<RgbImage> {
        let (mut width, mut height) = self.config.size.unwrap();
        if self.has(Edit::SwapsWidthAndHeight) {
            (width, height) = (height, width);
        }
        let seed = self.edits.iter().find_map(|edit| match edit {
            Edit::Seed(seed) => Some(*seed),
            _ => None,
        });
        let seed = seed.unwrap_or_default();
        let mut image = RgbImage::new(width, height);
        image.par_chunks_mut(3 * width as usize).enumerate().for_each(|(y, row)| {
            let mut random = Random::new(seed << 16 | y as u64, self.has(Edit::OtherGenerator));
            for (x, pixel) in row.chunks_mut(3).enumerate() {
                if self.has(Edit::ReseedsEachPixel) {
                    random = Random::new(42, false);
                }
                let offsets = self.offsets(&mut random);
                let trace = |offset: &Vec2| {
                    let size = vec2(width as f32, height as f32);
                    let mut film = vec2(x as f32, y as f32) + *offset;
                    if self.has(Edit::TruncatesPositions) {
                        film = (film - 0.5).floor() + 0.5;
                    }
                    let fading = f32::from(self.has(Edit::Vignette)) * (film / size - 0.5).length();
                    (1.0 - fading) * self.trace(&self.eye_ray(film, size, offsets.len()), 0)
                };
                let count = offsets.len() + usize::from(self.has(Edit::DividesByOneMore));
                pixel.copy_from_slice(
                    &self.store(offsets.iter().map(trace).sum::<Vec3>() / count as f32).0,
                );
            }
        });
        Some(image).filter(|_| !self.has(Edit::NeverSaves))
    }

    fn store(&self, colour: Vec3) -> Rgb<u8> {
        let mut channels = colour.to_array().map(|value| match () {
            () if self.has(Edit::Gamma) => value.powf(1.0 / 2.2),
            () if self.has(Edit::SquareRoot) => value.sqrt(),
            () => value,
        });
        if self.has(Edit::BlueFirst) {
            channels.reverse();
        }
        let half = if self.has(Edit::Rounds) { 0.5 } else { 0.0 };
        Rgb(channels.map(|value| (255.0 * value + half) as u8))
    }

    /// Where a pixel's samples lie in it.
    fn offsets(&self, random: &mut Random) -> Vec<Vec2> {
        if !self.config.super_sample || self.has(Edit::IgnoresSupersampling) {
            return vec![Vec2::splat(0.5)];
        }
        let spp = self.config.samples_per_pixel;
        let side =
            if self.has(Edit::CountTakenForSide) { spp } else { (spp as f32).sqrt().ceil() as u32 };
        let pattern = match self.config.super_sampler_pattern.as_str() {
            "stratified" if self.has(Edit::NoJitter) => "grid",
            "stratified" if self.has(Edit::IgnoresStrata) => "random",
            _ if self.has(Edit::AlwaysStratified) => "stratified",
            pattern => pattern,
        };
        let shared = vec2(random.unit(), random.unit());
        let offset = |index: u32| {
            let cell = vec2((index % side) as f32, (index / side) as f32);
            let mut jitter = vec2(random.unit(), random.unit());
            if self.has(Edit::OneNumberForBothAxes) {
                jitter.y = jitter.x;
            }
            let offset = match pattern {
                _ if self.has(Edit::OffsetsLeftOut) => Vec2::splat(0.5),
                "grid" if self.has(Edit::GridAtCellCorners) => cell / side as f32,
                "grid" => (cell + 0.5) / side as f32,
                "random" => jitter,
                _ if self.has(Edit::OneJitterForAllCells) => (cell + shared) / side as f32,
                _ if self.has(Edit::JitterInFirstCell) => jitter / side as f32,
                _ => (cell + jitter) / side as f32,
            };
            if self.has(Edit::OneVerticalJitter) { offset.with_y(shared.y) } else { offset }
        };
        (0..side * side).map(offset).collect()
    }

    fn eye_ray(&self, mut film: Vec2, size: Vec2, samples: usize) -> Ray {
        let camera = &self.scene.camera;
        film.x += f32::from(self.has(Edit::AddsOneToColumn));
        film -= if self.has(Edit::AimsAtCorner) { 0.5 } else { 0.0 };
        let upwards = match () {
            () if self.has(Edit::FlipsWithHeightLessOne) => size.y - 1.0 - film.y,
            () if self.has(Edit::RowsFromBottom) => film.y,
            () => size.y - film.y,
        };
        let pitch = 2.0 * (camera.height_angle as f32 / 2.0).tan() / size.y;
        let mut hand = if self.has(Edit::LeftHanded) { -1.0 } else { 1.0 };
        if self.has(Edit::WidthAngleTimesAspect) {
            hand *=
                2.0 * (camera.height_angle as f32 * size.x / size.y / 2.0).tan() / size.x / pitch;
        }
        let (right, up) = (hand * pitch * camera.right.as_vec3(), pitch * camera.up.as_vec3());
        let through = camera.forward.as_vec3()
            + (film.x - size.x / 2.0) * right
            + (upwards - size.y / 2.0) * up;
        let direction = through.normalize();
        let side = if self.has(Edit::SampleCountLeftOut) { 1.0 } else { (samples as f32).sqrt() };
        let turn = |step: Vec3| step.reject_from_normalized(direction) / (through.length() * side);
        let origin = camera.position.as_vec3();
        Ray { origin, direction, slides: [Vec3::ZERO; 2], turns: [turn(right), turn(-up)] }
    }

    fn first_hit(&self, origin: Vec3, direction: Vec3) -> Option<(&Solid, f32, usize)> {
        let hits = self.solids.iter().filter_map(|solid| {
            solid.intersect(origin, direction).map(|(distance, face)| (solid, distance, face))
        });
        hits.min_by(|a, b| a.1.total_cmp(&b.1)).filter(|_| !self.has(Edit::NeverHits))
    }

    /// Where a secondary ray starts.
    fn lifted(&self, point: Vec3, normal: Vec3, direction: Vec3) -> Vec3 {
        let offset =
            if self.has(Edit::OffsetAlongNormal) { 1e-3 * normal } else { 2e-3 * direction };
        point + if self.has(Edit::LargeOffset) { 10.0 * offset } else { offset }
    }

    fn trace(&self, ray: &Ray, depth: u32) -> Vec3 {
        let Some((solid, distance, face)) = self.first_hit(ray.origin, ray.direction) else {
            return Vec3::ZERO;
        };
        let mut hit = solid.surface(ray, distance, face);
        if self.has(Edit::FlippedConeNormals) && solid.shape == aalab_scene::Shape::Cone {
            hit.normal = -hit.normal;
        }
        let (material, weights) = (&self.scene.materials[solid.material], self.scene.coefficients);
        let mut diffuse = weights.diffuse * material.diffuse;
        if let Some(used) = material.texture {
            let (uv, mut steps) = solid.uv_with_steps(&hit, face);
            if !self.has(Edit::RepeatsLeftOut) {
                steps = steps.map(|step| step * used.repeats);
            }
            if self.has(Edit::ConeFootprintDoubled) && solid.shape == aalab_scene::Shape::Cone {
                steps = steps.map(|step| 2.0 * step);
            }
            let is_lost = self.has(Edit::RepeatsLostOnCylinder)
                && solid.shape == aalab_scene::Shape::Cylinder;
            let place = vec2(uv.x, 1.0 - uv.y) * if is_lost { Vec2::ONE } else { used.repeats };
            let filter = &self.config.texture_filter;
            let texel = self.textures[used.index].filtered(filter, place, steps, self.edits);
            let dimming = if self.has(Edit::DimTexture) { weights.diffuse } else { 1.0 };
            diffuse = diffuse.lerp(dimming * texel, material.blend);
        }
        let mirrored = ray.direction.reflect(hit.normal);
        let mut colour = weights.ambient * material.ambient
            + self.direct_light(hit.point, hit.normal, mirrored, material, diffuse);
        if self.config.reflect
            && depth < self.config.maximum_recursive_depth
            && material.reflective != Vec3::ZERO
        {
            let origin = self.lifted(hit.point, hit.normal, mirrored);
            let turns = solid.mirrored_turns(ray, &hit, face);
            let bounce = Ray { origin, direction: mirrored, slides: hit.slides, turns };
            let tint =
                if self.has(Edit::UnweightedReflection) { Vec3::ONE } else { material.reflective };
            colour += weights.specular * tint * self.trace(&bounce, depth + 1);
        }
        match depth {
            _ if self.has(Edit::ClampsEachPixelOnly) => colour,
            1.. if self.has(Edit::ClampsEachSampleOnly) => colour,
            0 if self.has(Edit::TruncatesEachSample) => {
                (255.0 * colour.min(Vec3::ONE)).floor() / 255.0
            }
            _ => colour.min(Vec3::ONE),
        }
    }

    fn direct_light(
        &self,
        point: Vec3,
        normal: Vec3,
        mirrored: Vec3,
        material: &Material,
        diffuse: Vec3,
    ) -> Vec3 {
        let shine = |&(colour, kind, to_world): &(Vec3, LightKind, Affine3A)| {
            let aim = |direction: glam::DVec3| {
                to_world.transform_vector3(direction.as_vec3()).normalize()
            };
            let (towards, distance) =
                (Vec3::from(to_world.translation) - point).normalize_and_length();
            let fade = |terms: Vec3| {
                let fading = terms.dot(Vec3::new(1.0, distance, distance * distance)).recip();
                if self.has(Edit::NoAttenuation) { 1.0 } else { fading.min(1.0) }
            };
            let (towards, distance, strength) = match kind {
                LightKind::Directional { .. } if self.has(Edit::DirectionalAsPoint) => {
                    (towards, distance, 1.0)
                }
                LightKind::Directional { direction } => (-aim(direction), f32::MAX, 1.0),
                LightKind::Point { attenuation } => (towards, distance, fade(attenuation)),
                LightKind::Spot { direction, attenuation, angle, penumbra } => {
                    let off_axis = aim(direction).angle_between(-towards);
                    let s = ((off_axis - angle + penumbra) / penumbra).clamp(0.0, 1.0);
                    let falloff =
                        if self.has(Edit::LinearSpot) { s } else { s * s * (3.0 - 2.0 * s) };
                    (towards, distance, fade(attenuation) * (1.0 - falloff))
                }
            };
            let is_blocked = || {
                let origin = self.lifted(point, normal, towards);
                let reach = if self.has(Edit::ShortShadowRays) { 0.5 } else { distance };
                self.first_hit(origin, towards).is_some_and(|hit| hit.1 < reach)
            };
            if normal.dot(towards) <= 0.0 || strength == 0.0 || self.config.shadows && is_blocked()
            {
                return Vec3::ZERO;
            }
            let alignment = match () {
                () if self.has(Edit::NoSpecular) => 0.0,
                () if self.has(Edit::HalfVector) => {
                    (towards - mirrored.reflect(normal)).normalize().dot(normal)
                }
                () => mirrored.dot(towards),
            };
            let gloss = alignment.max(0.0).powf(material.shininess);
            let specular = self.scene.coefficients.specular * gloss * material.specular;
            strength * colour * (normal.dot(towards) * diffuse + specular)
        };
        self.lights.iter().map(shine).sum()
    }
}

/// Knuth's linear congruential generator, or else Marsaglia's xorshift.
struct Random {
    state: u64,
    shifts: bool,
}

impl Random {
    fn new(seed: u64, shifts: bool) -> Self {
        let mixed = (seed + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        Self { state: (mixed ^ mixed >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9), shifts }
    }

    fn unit(&mut self) -> f32 {
        let state = &mut self.state;
        if self.shifts {
            *state ^= *state << 13;
            *state ^= *state >> 7;
            *state ^= *state << 17;
        } else {
            *state = state
                .wrapping_mul(6_364_136_223_846_793_005)
                .wrapping_add(1_442_695_040_888_963_407);
        }
        (*state >> 40) as f32 / (1 << 24) as f32
    }
}
