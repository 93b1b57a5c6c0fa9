//! What one case asks for and holds, which decides the edits to try and what each means.

use aalab_render::ShapeKind;
use aalab_scene::{LightKind, Material};
use glam::{DAffine3, Vec3};
use image::RgbImage;

use crate::matcher::hypotheses::usual_texturing;
use crate::model::program::{Edit, Program, Quirk, Term};
use crate::model::solid::Flaw;
use crate::model::tracer::TracedScene;
use crate::model::{Levels, Placement, Sampling};
use crate::{Case, Policy, Technique};

/// A case shows a technique if, without it, this many of so many lit pixels would change visibly.
const SHOWING: [usize; 2] = [6, 1200];

pub struct Brief {
    pub case: Case,
    pub policy: Policy,
    /// The techniques that the scene and the config call on, whether or not they can be seen.
    present: Vec<Technique>,
    pub shapes: Vec<ShapeKind>,
    /// The technique of each light.
    pub lights: Vec<Technique>,
    pub has_mirrors: bool,
    /// Whether the scene is cheap to flatten again.
    pub is_small: bool,
    pub height_angle: f32,
    pub last_level: u32,
    pub has_odd_texture: bool,
    /// The faults that the reference itself has, in words. They cost nothing.
    pub departures: Vec<String>,
}

impl Brief {
    pub fn new(traced: &TracedScene, case: Case, policy: Policy) -> Self {
        use Technique::*;
        let (scene, settings) = (&traced.scene, &case.settings);
        let geometry = traced.geometry(Placement::Right).expect("a traced scene has geometry");
        let mut shapes: Vec<_> = geometry.solids.iter().map(|solid| solid.kind).collect();
        shapes.sort_by_key(|shape| *shape as u8);
        shapes.dedup();
        let of_light = |kind: &LightKind| match *kind {
            LightKind::Directional { .. } => (DirectionalLights, Vec3::X),
            LightKind::Point { attenuation } => (PointLights, attenuation),
            LightKind::Spot { attenuation, .. } => (SpotLights, attenuation),
        };
        let (lights, fades): (Vec<_>, Vec<_>) =
            geometry.lights.iter().map(|(light, _)| of_light(&light.kind)).unzip();
        let any = |colour: fn(&Material) -> Vec3| {
            scene.materials.iter().any(|material| colour(material) != Vec3::ZERO)
        };
        let has_mirrors = any(|material| material.reflective);
        let features = [
            (Camera, true),
            (Transforms, geometry.solids.iter().any(|solid| solid.to_world != DAffine3::IDENTITY)),
            (Ambient, any(|material| material.ambient)),
            (Diffuse, true),
            (Specular, any(|material| material.specular)),
            (Attenuation, fades.iter().any(|terms| ![Vec3::X, Vec3::ZERO].contains(terms))),
            (Shadows, settings.shadows),
            (Reflection, has_mirrors && settings.reflection && settings.depth > 0),
            (Refraction, any(|material| material.transparent) && settings.refraction),
            (TextureMapping, case.is_textured()),
            (MipLevel, case.filtering.has_mips()),
        ];
        let mut present: Vec<_> =
            features.iter().filter(|feature| feature.1).map(|feature| feature.0).collect();
        present
            .extend(shapes.iter().copied().map(Technique::of_shape).chain(lights.iter().copied()));
        let sides = || traced.images.iter().flat_map(|image| [image.width, image.height]);
        Self {
            case,
            policy,
            present,
            shapes,
            lights,
            has_mirrors,
            is_small: geometry.solids.len() <= 2000,
            height_angle: scene.camera.height_angle as f32,
            last_level: sides().max().map_or(0, u32::ilog2),
            has_odd_texture: sides().any(|side| !side.is_power_of_two()),
            departures: Vec::new(),
        }
    }

    /// The usual solution of the case, with `edits`.
    pub fn program<'a>(&self, edits: impl IntoIterator<Item = &'a Edit>) -> Program {
        let Case { settings, sampling, filtering } = self.case;
        Program::new(&settings, (sampling, usual_texturing(filtering)), edits)
    }

    pub fn has(&self, technique: Technique) -> bool {
        self.present.contains(&technique)
    }

    /// The techniques of geometry and shading that can be seen in the case's image.
    pub fn shown(&self, scene: &TracedScene, reference: &RgbImage) -> Vec<Technique> {
        let is_lit = |(_, _, pixel): &(u32, u32, &image::Rgb<u8>)| pixel.0 != [0; 3];
        // A step that is prime does not fall into one column.
        let lit: Vec<_> = reference
            .enumerate_pixels()
            .step_by(7)
            .filter(is_lit)
            .map(|(x, y, _)| [x, y])
            .collect();
        let count = SHOWING[1].min(lit.len());
        let pixels = || (0..count).map(|step| lit[step * 7919 % count * lit.len() / count]);
        let tracer = |edits: &[Edit]| {
            let plain = [Edit::Sampling(Sampling::CENTRE), Edit::Levels(Levels::Fixed(0))];
            scene.tracer(self.program(plain.iter().chain(edits)), self.case.size())
        };
        let right = tracer(&[]);
        let is_shown = |technique: &Technique| {
            let Some(edits) = self.removal(*technique) else { return true };
            let other = tracer(&edits);
            let differs = |pixel: &[u32; 2]| {
                let [a, b] = [&right, &other].map(|tracer| tracer.pixel(*pixel, Vec3::ZERO).colour);
                (a - b).abs().max_element() > 8.0
            };
            pixels().filter(differs).nth(SHOWING[0] - 1).is_some()
        };
        Technique::all()
            .filter(|technique| self.has(*technique) && !technique.is_antialiasing())
            .filter(is_shown)
            .collect()
    }

    /// The edits that take a technique away. Every image shows one that has none.
    fn removal(&self, technique: Technique) -> Option<Vec<Edit>> {
        let no = |term| Edit::Weight(term, None, 0.0);
        let edit = match technique {
            Technique::Ambient => no(Term::Ambient),
            Technique::Diffuse => no(Term::Diffuse),
            Technique::Specular => no(Term::Specular),
            Technique::Reflection => no(Term::Reflection),
            Technique::Refraction => no(Term::Refraction),
            Technique::TextureMapping => no(Term::Texture),
            Technique::Attenuation => Edit::Quirk(Quirk::NoAttenuation),
            Technique::Shadows => Edit::Quirk(Quirk::ShadowsSwitched),
            Technique::DirectionalLights | Technique::PointLights | Technique::SpotLights => {
                let lights =
                    (0..self.lights.len()).filter(|light| self.lights[*light] == technique);
                return Some(lights.map(|light| Edit::LightWeight(light, 0.0)).collect());
            }
            _ => Edit::Flaw(
                *self.shapes.iter().find(|shape| Technique::of_shape(**shape) == technique)?,
                Flaw::Absent,
            ),
        };
        Some(vec![edit])
    }
}
