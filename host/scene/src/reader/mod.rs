//! From a scene file's JSON to the model.

mod assets;
mod extent;
mod group;
mod keyframes;
mod keys;
mod light;
mod primitive;
mod schema;
mod setting;

use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::path::Path;

use assets::Assets;
use glam::{DVec3, Vec3};
use group::Templates;
pub use schema::SCENE_SCHEMA;

use crate::error::excerpt;
use crate::json::{self, Node};
use crate::{Integrator, Material, Notice, Scene, SceneError, hash, key_hint, limits};

/// How to read a scene.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LoadOptions {
    /// When off, no texture is looked for, and surfaces keep their diffuse colour.
    pub textures: bool,
    /// Leave out unknown keys, primitives and lights with a notice, in place of an error.
    pub ignore_unknown: bool,
    /// Pass over the normals and materials of OBJ files, as the course does.
    pub course_meshes: bool,
}

impl Default for LoadOptions {
    fn default() -> Self {
        Self { textures: true, ignore_unknown: false, course_meshes: false }
    }
}

impl Scene {
    /// Reads a scene file and its assets.
    pub fn load(path: &Path, options: &LoadOptions) -> Result<Self, SceneError> {
        Self::parse(&crate::read_text(path)?, path, options)
    }

    /// Reads `text` as if it were the file at `path`, which need not exist.
    pub fn parse(text: &str, path: &Path, options: &LoadOptions) -> Result<Self, SceneError> {
        let tree = json::parse(text, path)?;
        let mut reader = Reader {
            options: *options,
            assets: Assets::new(path),
            templates: Templates::default(),
            materials: Vec::new(),
            material_indices: HashMap::new(),
            notices: Vec::new(),
            left_out_light: false,
        };
        reader
            .scene(&Node::root(&tree, path, text))
            .map_err(|error| SceneError { assets: reader.assets.files, ..error })
    }
}

struct Reader<'a> {
    options: LoadOptions,
    assets: Assets<'a>,
    templates: Templates,
    materials: Vec<Material>,
    material_indices: HashMap<hash::MaterialWords, usize>,
    notices: Vec<Notice>,
    left_out_light: bool,
}

const IGNORE_HINT: &str = "--ignore-unknown renders without it";

impl Reader<'_> {
    fn scene(&mut self, node: &Node) -> Result<Scene, SceneError> {
        use std::mem::take;
        if node.entries().is_ok() && node.get("globalData").or(node.get("cameraData")).is_none() {
            return Err(node.error("this is not a scene: it has no globalData and no cameraData"));
        }
        self.check_keys(node, keys::ROOT)?;
        let (coefficients, sky, fog) = self.global_data(&node.require("globalData")?)?;
        let camera = self.camera(&node.require("cameraData")?)?;
        let integrators = [
            ("whitted", Integrator::Whitted),
            ("path", Integrator::Path),
            ("direct", Integrator::Direct),
        ];
        let integrator = node.optional("integrator", |value| value.choice(&integrators))?;
        let depth = node.optional("depth", |value| value.whole_number(0..=limits::DEPTH))?;
        node.optional("templateGroups", |list| self.template_groups(list))?;
        let root = self.root_group(node)?;
        let description = node.optional("description", Node::text)?;
        let mut scene = Scene {
            description: description.unwrap_or_default().to_owned(),
            coefficients,
            camera,
            root,
            templates: take(&mut self.templates.groups),
            materials: take(&mut self.materials),
            meshes: take(&mut self.assets.meshes),
            textures: take(&mut self.assets.textures),
            integrator: integrator.unwrap_or_default(),
            depth,
            sky,
            fog,
            animation: self.animation(node, &camera)?,
            content_hash: [0; 32],
            files: vec![self.assets.scene.to_owned()],
            notices: take(&mut self.notices),
        };
        scene.files.append(&mut self.assets.files);
        scene.notices.append(&mut self.assets.notices);
        scene.content_hash = hash::of_scene(&scene);
        Ok(scene)
    }

    /// Checks that `node` is an object with known keys only.
    fn check_keys(&mut self, node: &Node, known: &[&str]) -> Result<(), SceneError> {
        let mut seen = 0_u32;
        for (key, value) in node.entries()? {
            match known.iter().position(|&name| name == key) {
                Some(index) if seen & 1 << index == 0 => seen |= 1 << index,
                Some(_) => self.notice(&value, format!("\"{key}\" is given twice; the last wins")),
                None if self.options.ignore_unknown => {
                    self.notice(&value, format!("ignoring the unknown key \"{}\"", excerpt(key)));
                }
                None => {
                    let (hint, key) = (key_hint(key, known), excerpt(key));
                    return Err(
                        value.error(format!("unknown key \"{key}\"; {hint} ({IGNORE_HINT})"))
                    );
                }
            }
        }
        Ok(())
    }

    /// The meaning of an object's `type`, or `None` if it is unknown and may be left out.
    fn type_of<T: Copy>(
        &mut self,
        node: &Node,
        types: &[(&str, T)],
    ) -> Result<Option<T>, SceneError> {
        let _is_object = node.entries()?;
        let value = node.require("type")?;
        let word = value.text()?.trim();
        if self.options.ignore_unknown && !types.iter().any(|t| t.0.eq_ignore_ascii_case(word)) {
            self.notice(&value, format!("leaving out the unknown type \"{}\"", excerpt(word)));
            return Ok(None);
        }
        let with_hint = |error: SceneError| SceneError {
            cause: format!("{} ({IGNORE_HINT})", error.cause),
            ..error
        };
        value.choice(types).map(Some).map_err(with_hint)
    }

    fn notice(&mut self, node: &Node, text: String) {
        Notice::record(&mut self.notices, text, |text| node.error(text));
    }
}

const ANY: RangeInclusive<f64> = -limits::COORDINATE..=limits::COORDINATE;
const NOT_NEGATIVE: RangeInclusive<f64> = 0.0..=limits::COORDINATE;
/// The course's reader takes negative colours, with which a light darkens.
const SIGNED_COLOUR: RangeInclusive<f64> = -limits::COLOUR..=limits::COLOUR;
const RADIANCE: RangeInclusive<f64> = 0.0..=limits::COLOUR;
const SHARE: RangeInclusive<f64> = 0.0..=1.0;

impl Node<'_> {
    fn vector(&self) -> Result<DVec3, SceneError> {
        self.numbers(ANY).map(DVec3::from)
    }

    fn colour(&self, range: RangeInclusive<f64>) -> Result<Vec3, SceneError> {
        Ok(DVec3::from(self.numbers(range)?).as_vec3())
    }

    fn direction(&self) -> Result<DVec3, SceneError> {
        unit(self.vector()?).ok_or_else(|| self.error("a direction cannot be zero"))
    }

    fn number_at(&self, key: &str, range: RangeInclusive<f64>) -> Result<Option<f32>, SceneError> {
        self.optional(key, |value| Ok(value.number(range)? as f32))
    }

    fn colour_at(&self, key: &str, range: RangeInclusive<f64>) -> Result<Option<Vec3>, SceneError> {
        self.optional(key, |value| value.colour(range))
    }
}

/// Divides by the largest component first, so that a tiny vector's square does not underflow.
fn unit(vector: DVec3) -> Option<DVec3> {
    (vector / vector.abs().max_element()).try_normalize()
}
