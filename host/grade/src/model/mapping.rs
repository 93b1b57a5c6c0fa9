//! The diffuse colour at a hit: texture coordinates, the footprint, the look-up and the blend.

use aalab_render::ShapeKind;
use aalab_scene::TextureUse;
use glam::{DVec2, DVec3, Vec2, Vec3};

use super::program::{Quirk, Term, place};
use super::shading::Surface;
use super::solid::{self, SIDE};
use super::tracer::{Path, Ray, Tracer};
use super::{ModelTexture, Pyramid};

impl Tracer<'_> {
    /// The colour, and by how much another right mip level would change it.
    pub(super) fn diffuse_colour(
        &self,
        ray: &Ray,
        surface: &Surface,
        path: &mut Path,
    ) -> (Vec3, f32) {
        let (material, kd) = (surface.material, self.scene.scene.coefficients.diffuse);
        let has = |quirk| self.program.has(quirk);
        let weight = |term| self.program.weight(term, surface.solid.kind);
        let own = material.principled.map_or(kd * material.diffuse, |surface| surface.base_colour);
        let plain = own * weight(Term::Diffuse);
        let Some(used) = material.texture.filter(|_| material.blend != 0.0) else {
            return (plain, 0.0);
        };
        path.seen.has_texture = true;
        path.seen.is_textured |= surface.bounce == 0;
        let blend = match () {
            () if has(Quirk::BlendReversed) => 1.0 - material.blend,
            () if has(Quirk::BlendIgnored) => 1.0,
            () => material.blend,
        };
        let (mut texel, doubt) = self.texel(ray, surface, used, path.film);
        if has(Quirk::TextureTimesDiffuse) {
            texel *= own;
        }
        let under = if has(Quirk::BlendWithoutKd) { material.diffuse } else { plain };
        let kept = if has(Quirk::DiffuseKept) { 1.0 } else { 1.0 - blend };
        let (kept, share) =
            (kept + weight(Term::UnderTexture) - 1.0, blend * weight(Term::Texture));
        (kept * under + share * texel, share * doubt)
    }

    fn texel(&self, ray: &Ray, surface: &Surface, used: TextureUse, film: Vec2) -> (Vec3, f32) {
        static NO_LEVELS: Pyramid = Pyramid(Vec::new());
        let (program, kind) = (&self.program, surface.solid.kind as usize);
        let (uv, gradients) = self.coordinates(surface);
        let mut repeats = used.repeats;
        if program.has(Quirk::RepeatsExchanged) {
            repeats = Vec2::new(repeats.y, repeats.x);
        }
        if program.repeat_powers[kind] != 1.0 {
            repeats = repeats.abs().powf(program.repeat_powers[kind]);
        }
        let repeats = (repeats * program.uv_scales[kind]).as_dvec2();
        let at = DVec2::new(uv.x, 1.0 - uv.y) * repeats;
        let at = (at - at.floor()).as_vec2().to_array();
        let image = &self.scene.images[used.index];
        let pyramid = self.pyramids.as_ref().map_or(&NO_LEVELS, |pyramids| {
            pyramids[used.index].get_or_init(|| Pyramid::new(image, program.texturing.pyramid))
        });
        let texture = ModelTexture { image, pyramid, texturing: program.texturing };
        let look_up = |level| Vec3::from(texture.colour(at, level));
        if !program.texturing.needs_footprint() {
            return (look_up(0.0), 0.0);
        }
        let tiles = if program.has(Quirk::FootprintWithoutRepeats) { DVec2::ONE } else { repeats };
        let texels = tiles * DVec2::new(image.width.into(), image.height.into());
        let level = self.level(ray, surface, [gradients[0] * texels.x, gradients[1] * texels.y]);
        let mut level = level * program.level_scale + program.biases[kind];
        if let Some(biases) = program.bias_by_place.as_ref().filter(|_| surface.bounce == 0) {
            level += biases[place(surface.solid.kind, film.as_uvec2().into(), self.size)];
        }
        let texel = look_up(level);
        // A course need not ask for differentials through mirrors, so any level is right there.
        let change = |other| (look_up(other) - texel).abs().max_element();
        let doubt = if surface.bounce == 0 { 0.0 } else { change(0.0).max(change(level + 2.0)) };
        (texel, 0.5 * doubt)
    }

    /// With v upwards and before any repeats, and their gradients in the shape's own space.
    fn coordinates(&self, surface: &Surface) -> (DVec2, [DVec3; 2]) {
        let Surface { solid, face, local, .. } = *surface;
        let (mut uv, mut gradients) = if solid.kind == ShapeKind::Mesh {
            let [a, b, c] = solid.corner_uvs.map(|uv| uv.as_dvec2());
            let gradient = |axis: usize| DVec3::new((b - a)[axis], (c - a)[axis], 0.0);
            (a + local.x * (b - a) + local.y * (c - a), [gradient(0), gradient(1)])
        } else {
            solid::coordinates(solid.kind, face, local)
        };
        let [exchanges, mirrors @ ..] =
            self.program.symmetries[solid.kind as usize][usize::from(face)];
        if exchanges {
            (uv, gradients) = (DVec2::new(uv.y, uv.x), [gradients[1], gradients[0]]);
        }
        uv = DVec2::select(mirrors.into(), 1.0 - uv, uv);
        if face == SIDE {
            uv.x += f64::from(self.program.turns[solid.kind as usize]);
        }
        (uv, gradients)
    }

    /// The mip level, where `gradients` are those of the coordinates in texels.
    fn level(&self, ray: &Ray, surface: &Surface, gradients: [DVec3; 2]) -> f32 {
        let (has, solid) = (|quirk| self.program.has(quirk), surface.solid);
        let normal = match has(Quirk::FootprintByObjectNormal) {
            true => solid::normal(solid.kind, surface.face, surface.local),
            false => surface.facing,
        };
        let [across, down] = surface.slides(ray, normal).map(|slide| {
            let is_left = has(Quirk::FootprintInWorldSpace);
            let step = if is_left { slide } else { solid.to_object.transform_vector3(slide) };
            DVec2::new(gradients[0].dot(step), gradients[1].dot(step)).as_vec2()
        });
        let (first, second) = (across.length_squared(), down.length_squared());
        let squared = match () {
            () if has(Quirk::MajorAxis) => {
                0.5 * (first + second + (first - second).hypot(2.0 * across.dot(down)))
            }
            () if has(Quirk::LongestComponent) => {
                across.abs().max(down.abs()).max_element().powi(2)
            }
            () if has(Quirk::ShorterDerivative) => first.min(second),
            () if has(Quirk::FootprintArea) => across.perp_dot(down).abs(),
            () if has(Quirk::AcrossDerivativeOnly) => first,
            () => first.max(second),
        };
        0.5 * squared.log2()
    }
}
