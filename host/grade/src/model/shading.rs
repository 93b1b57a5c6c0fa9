//! The colour of one ray: Phong's terms, shadows, mirrors and glass.

use aalab_render::ShapeKind;
use aalab_scene::{Light, LightKind, Material};
use glam::{DAffine3, DVec3, Vec3};

use super::geometry::Solid;
use super::program::{Normals, Quirk, Term};
use super::solid::{self, Face, SIDE};
use super::tracer::{Path, Ray, SWITCHES, Tracer};

/// A ray that can add less than this, where 1 is white, is not traced.
const NEGLIGIBLE: f32 = 1e-3;
/// The later rays of one pixel, which bounds the work where glass also reflects.
const MOST_RAYS: u32 = 2048;
/// The share of a footprint over which the normal's change is measured.
const STEP: f64 = 1e-3;

pub struct Surface<'a> {
    pub solid: &'a Solid,
    pub material: &'a Material,
    pub face: Face,
    pub bounce: u32,
    pub distance: f64,
    pub point: DVec3,
    pub local: DVec3,
    /// The true one, on the side that the ray came from.
    pub facing: DVec3,
    /// The one that the program shades with.
    normal: DVec3,
}

impl Surface<'_> {
    /// How far the hit moves from one sample to the next, if the surface has this normal.
    pub fn slides(&self, ray: &Ray, normal: DVec3) -> [DVec3; 2] {
        [0, 1].map(|axis| {
            let spread = ray.slides[axis] + self.distance * ray.turns[axis];
            spread - ray.direction * (spread.dot(normal) / ray.direction.dot(normal))
        })
    }

    fn outwards(solid: &Solid, face: Face, local: DVec3) -> DVec3 {
        solid.to_object.matrix3.transpose() * solid::normal(solid.kind, face, local)
    }
}

/// How a light reaches a point.
struct Incidence {
    towards: DVec3,
    distance: f64,
    attenuation: f32,
    cone: f32,
}

impl Tracer<'_> {
    /// `importance` is the share of this ray's colour that reaches the pixel.
    pub(super) fn trace(&self, ray: &Ray, bounce: u32, importance: Vec3, path: &mut Path) -> Vec3 {
        let (program, scene) = (&self.program, &self.scene.scene);
        let shows_normals =
            program.has(Quirk::NormalsView) || program.has(Quirk::AbsoluteNormalsView);
        let line = [ray.origin, ray.direction];
        let Some(hit) = self.geometry.hit(line, f64::MAX, false, &program.outline) else {
            let Some(sky) = scene.sky.filter(|_| !shows_normals) else { return Vec3::ZERO };
            let height = ray.direction.y as f32;
            return sky
                .horizon
                .lerp(if height > 0.0 { sky.zenith } else { sky.ground }, height.abs());
        };
        let solid = &self.geometry.solids[hit.solid];
        let (kind, material) = (solid.kind, &scene.materials[solid.material]);
        let point = ray.origin + hit.distance * ray.direction;
        let size = f64::from(program.outline.sizes[kind as usize]);
        let local = solid.to_object.transform_point3(point) / size;
        let outwards = Surface::outwards(solid, hit.face, local).normalize();
        let is_exit = outwards.dot(ray.direction) > 0.0;
        let facing = if is_exit { -outwards } else { outwards };
        let (face, distance) = (hit.face, hit.distance);
        let mut surface = Surface {
            solid,
            material,
            face,
            bounce,
            distance,
            point,
            local,
            facing,
            normal: facing,
        };
        surface.normal = self.shading_normal(&surface, is_exit);
        match bounce {
            0 => path.seen.surface = Some((kind, face)),
            _ => path.seen.is_mirror = true,
        }
        if shows_normals {
            let normal = surface.normal.as_vec3();
            return if program.has(Quirk::NormalsView) { 0.5 * normal + 0.5 } else { normal.abs() };
        }

        let weights = &scene.coefficients;
        let transmitted = f32::from(program.refracts) * weights.transparent * material.transparent;
        let is_glass = transmitted.max_element() > 0.0;
        // On its way out of glass a ray only bends.
        let is_leaving = is_glass && is_exit;
        let mut colour = Vec3::ZERO;
        if !is_leaving {
            colour = self.phong(ray, &surface, importance, path);
            let mirrored = |direction: DVec3, normal: DVec3| direction.reflect(normal);
            colour +=
                self.follow(ray, &surface, mirrored, self.reflectance(&surface), importance, path);
        }
        if is_glass {
            let index = if material.ior > 0.0 { f64::from(material.ior) } else { 1.0 };
            let ratio = if is_exit { index } else { index.recip() };
            let bent = |direction: DVec3, normal: DVec3| match direction.refract(normal, ratio) {
                DVec3::ZERO => direction.reflect(normal),
                bent => bent,
            };
            let entering = transmitted * program.weight(Term::Refraction, kind);
            let weight = if is_leaving { Vec3::ONE } else { entering };
            colour += self.follow(ray, &surface, bent, weight, importance, path);
        }
        let is_unclamped = program.has(Quirk::UnclampedSamples)
            || program.has(Quirk::Overflows)
            || program.has(Quirk::UnclampedBounces) && bounce > 0;
        if is_unclamped { colour } else { colour.clamp(Vec3::ZERO, Vec3::ONE) }
    }

    fn shading_normal(&self, surface: &Surface, is_exit: bool) -> DVec3 {
        let Surface { solid, face, local, facing, .. } = *surface;
        let mistake = self.program.normals[solid.kind as usize];
        let is_sloped = solid.kind == ShapeKind::Cone && face == SIDE;
        if mistake == Normals::Right && !(is_sloped && self.program.cone_slope != 1.0) {
            return facing;
        }
        let mut own = solid::normal(solid.kind, face, local);
        own.y *= if is_sloped { f64::from(self.program.cone_slope) } else { 1.0 };
        let own = own.normalize_or(DVec3::Y) * if is_exit { -1.0 } else { 1.0 };
        let long = solid.to_object.matrix3.transpose() * own;
        match mistake {
            Normals::Flipped => -long.normalize(),
            Normals::Outwards if is_exit => -long.normalize(),
            Normals::CapsFlipped if face != SIDE => -long.normalize(),
            Normals::Untransformed => own,
            Normals::ByModelMatrix => (solid.to_world.matrix3 * own).normalize(),
            Normals::Unnormalised => long,
            _ => long.normalize(),
        }
    }

    fn reflectance(&self, surface: &Surface) -> Vec3 {
        let (program, mut colour) = (&self.program, surface.material.reflective);
        if !program.reflects || colour == Vec3::ZERO {
            return Vec3::ZERO;
        }
        if program.has(Quirk::UncolouredReflection) {
            colour = Vec3::ONE;
        }
        if !program.has(Quirk::ReflectionWithoutKs) {
            colour *= self.scene.scene.coefficients.specular;
        }
        if program.has(Quirk::ReflectionForEachLight) {
            colour *= self.geometry.lights.len() as f32;
        }
        colour * program.weight(Term::Reflection, surface.solid.kind)
    }

    /// The light from a later ray, whose direction `turn` makes of this one's and the normal.
    fn follow(
        &self,
        ray: &Ray,
        surface: &Surface,
        turn: impl Fn(DVec3, DVec3) -> DVec3,
        weight: Vec3,
        importance: Vec3,
        path: &mut Path,
    ) -> Vec3 {
        let importance = importance * weight;
        let is_spent = surface.bounce >= self.program.depth || path.rays >= MOST_RAYS;
        if is_spent || importance.abs().max_element() < NEGLIGIBLE {
            return Vec3::ZERO;
        }
        path.rays += 1;
        let direction = turn(ray.direction, surface.normal.normalize());
        let mut next = Ray { origin: self.lifted(surface, direction), direction, ..*ray };
        if self.program.texturing.needs_footprint() {
            let Surface { solid, face, local, facing, .. } = *surface;
            next.slides = surface.slides(ray, facing);
            next.turns = [0, 1].map(|axis| {
                let moved = local + STEP * solid.to_object.transform_vector3(next.slides[axis]);
                let normal = Surface::outwards(solid, face, moved).normalize();
                let normal = normal * normal.dot(facing).signum();
                let beside = turn(ray.direction + STEP * ray.turns[axis], normal);
                (beside - turn(ray.direction, facing)) / STEP
            });
        }
        weight * self.trace(&next, surface.bounce + 1, importance, path)
    }

    /// Where a later ray starts.
    fn lifted(&self, surface: &Surface, direction: DVec3) -> DVec3 {
        let (along_normal, distance) = self.program.offset;
        let outwards = surface.facing * surface.normal.dot(direction).signum();
        let outwards =
            if surface.normal.dot(surface.facing) < 0.0 { -surface.facing } else { outwards };
        surface.point + f64::from(distance) * if along_normal { outwards } else { direction }
    }

    fn phong(&self, ray: &Ray, surface: &Surface, importance: Vec3, path: &mut Path) -> Vec3 {
        let (program, scene) = (&self.program, &self.scene.scene);
        let (has, lights) = (|quirk| program.has(quirk), &self.geometry.lights);
        let Surface { material, normal, point, bounce, .. } = *surface;
        let weight = |term| program.weight(term, surface.solid.kind);
        let (diffuse, texture_doubt) = self.diffuse_colour(ray, surface, path);
        let specular = if has(Quirk::UncolouredSpecular) { Vec3::ONE } else { material.specular };
        let specular = specular * scene.coefficients.specular * weight(Term::Specular);
        let ambients = if has(Quirk::AmbientForEachLight) { lights.len() as f32 } else { 1.0 };
        let ambient = material.ambient * scene.coefficients.ambient * weight(Term::Ambient);
        let mut colour = material.emissive + ambients * ambient;
        let view = match () {
            () if has(Quirk::SpecularFromCamera) => (scene.camera.position - point).normalize(),
            () if has(Quirk::SpecularAlongLook) => -scene.camera.forward,
            () => -ray.direction,
        };
        let casts_shadows = program.shadows && !(bounce > 0 && has(Quirk::NoShadowsInMirrors));
        for (index, (light, to_world)) in lights.iter().enumerate() {
            let is_left_out = has(Quirk::OnlyFirstLight) && index > 0
                || has(Quirk::OnlyLastLight) && index + 1 < lights.len();
            let Some(Incidence { towards, distance, attenuation, cone }) =
                self.incidence(light, to_world, point).filter(|_| !is_left_out)
            else {
                continue;
            };
            let cosine = towards.dot(normal) as f32;
            let lambert = match () {
                () if has(Quirk::UnclampedDiffuse) => cosine,
                () if has(Quirk::TwoSidedDiffuse) => cosine.abs(),
                () => cosine.max(0.0),
            };
            let gleams = specular != Vec3::ZERO && (cosine > 0.0 || has(Quirk::SpecularBehind));
            let mut gloss =
                if gleams { self.lobe(surface, towards.normalize(), view) } else { 0.0 };
            gloss *= if has(Quirk::UnattenuatedSpecular) { 1.0 } else { attenuation };
            let own = program.light_weights.iter().find(|(light, _)| *light == index);
            let tint = if has(Quirk::UncolouredLights) { Vec3::ONE } else { light.colour };
            let tint = tint * cone * weight(Term::Lights) * own.map_or(1.0, |(_, weight)| *weight);
            let (highlight, received) = (tint * specular * gloss, tint * attenuation * lambert);
            let lit = received * diffuse + highlight;
            if lit == Vec3::ZERO && texture_doubt == 0.0 {
                continue;
            }
            let is_blocked = casts_shadows && {
                let far = if has(Quirk::ShadowsFromBeyond) { f64::MAX } else { distance };
                let line = [self.lifted(surface, towards.normalize()), towards.normalize()];
                self.geometry.hit(line, far, true, &program.outline).is_some()
            };
            path.seen.has_shadow |= is_blocked;
            if has(if is_blocked { Quirk::LeakingShadows } else { Quirk::StrayShadows }) {
                let switch = &mut path.seen.switchable[usize::from(bounce > 0)][index % SWITCHES];
                *switch += importance * if is_blocked { lit } else { -lit };
            }
            if !is_blocked {
                colour += lit;
                path.doubt += (importance * received).abs().max_element() * texture_doubt;
            } else if has(Quirk::SpecularInShadow) {
                colour += highlight;
            }
        }
        colour
    }

    fn lobe(&self, surface: &Surface, towards: DVec3, view: DVec3) -> f32 {
        let (program, normal) = (&self.program, surface.normal);
        let mut alignment = match program.has(Quirk::Blinn) {
            true => (towards + view).normalize().dot(normal),
            false => (2.0 * towards.dot(normal) * normal - towards).dot(view),
        } as f32;
        if program.has(Quirk::SpecularReversed) {
            alignment = -alignment;
        }
        if !program.has(Quirk::UnclampedSpecular) {
            alignment = alignment.max(0.0);
        }
        let exponent = surface.material.shininess * program.shininess;
        // Only a whole power of a negative number is a number.
        let lobe = alignment.powf(if alignment < 0.0 { exponent.round() } else { exponent });
        match () {
            () if lobe.is_nan() => 0.0,
            () if program.has(Quirk::SpecularTimesCosine) => lobe * towards.dot(normal) as f32,
            () => lobe,
        }
    }

    /// `None` where the light gives nothing.
    fn incidence(&self, light: &Light, to_world: &DAffine3, point: DVec3) -> Option<Incidence> {
        let has = |quirk| self.program.has(quirk);
        let aim = |direction: DVec3| to_world.transform_vector3(direction).normalize_or(direction);
        let terms = match light.kind {
            LightKind::Directional { .. } if has(Quirk::DirectionalAsPoint) => Vec3::X,
            LightKind::Directional { direction } => {
                let sign = if has(Quirk::DirectionalReversed) { 1.0 } else { -1.0 };
                let towards = sign * aim(direction);
                return Some(Incidence {
                    towards,
                    distance: f64::MAX,
                    attenuation: 1.0,
                    cone: 1.0,
                });
            }
            LightKind::Point { .. } if has(Quirk::NoPointLights) => return None,
            LightKind::Spot { .. } if has(Quirk::NoSpotLights) => return None,
            LightKind::Point { attenuation } | LightKind::Spot { attenuation, .. } => attenuation,
        };
        let position = if has(Quirk::LightsAtOrigin) { DVec3::ZERO } else { to_world.translation };
        let (towards, distance) = (position - point).normalize_and_length();
        let reach = distance.powi(if has(Quirk::AttenuationBySquare) { 2 } else { 1 }) as f32;
        let attenuation = match () {
            () if has(Quirk::NoAttenuation) || terms == Vec3::ZERO => 1.0,
            () if has(Quirk::AttenuationReversed) => {
                terms.dot(Vec3::new(reach * reach, reach, 1.0))
            }
            () => terms.dot(Vec3::new(1.0, reach, reach * reach)),
        };
        let least = if has(Quirk::UnclampedAttenuation) { 1e-6 } else { 1.0 };
        let cone = match light.kind {
            LightKind::Spot { direction, angle, penumbra, .. } if !has(Quirk::SpotAsPoint) => {
                let off_axis = (aim(direction).dot(-towards) as f32).clamp(-1.0, 1.0).acos();
                self.spot(off_axis / self.program.spot_width, angle, penumbra)
            }
            _ => 1.0,
        };
        let towards = if has(Quirk::PointReversed) { -towards } else { towards };
        let attenuation = attenuation.max(least).recip();
        (cone > 0.0).then_some(Incidence { towards, distance, attenuation, cone })
    }

    fn spot(&self, off_axis: f32, angle: f32, penumbra: f32) -> f32 {
        let has = |quirk| self.program.has(quirk);
        let (inner, outer) = match () {
            () if has(Quirk::SpotHard) => (angle, angle),
            () if has(Quirk::SpotHardInner) => (angle - penumbra, angle - penumbra),
            () if has(Quirk::SpotPenumbraOutside) => (angle, angle + penumbra),
            () if has(Quirk::SpotInnerIsPenumbra) => (penumbra, angle),
            () => (angle - penumbra, angle),
        };
        if off_axis <= inner || off_axis >= outer {
            return f32::from(off_axis <= inner);
        }
        let s = match has(Quirk::SpotInCosines) || has(Quirk::SpotLinearInCosines) {
            true => (inner.cos() - off_axis.cos()) / (inner.cos() - outer.cos()),
            false => (off_axis - inner) / (outer - inner),
        };
        let is_linear = has(Quirk::SpotLinear) || has(Quirk::SpotLinearInCosines);
        let falloff = if is_linear { s } else { s * s * (3.0 - 2.0 * s) };
        if has(Quirk::SpotInverted) { falloff } else { 1.0 - falloff }
    }
}
