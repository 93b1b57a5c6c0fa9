//! From a scene file's JSON to the model.

mod assets;
mod extent;
mod gltf;
mod group;
mod keyframes;
mod keys;
mod lens;
mod light;
mod material;
mod mtl;
mod primitive;
mod root;
mod schema;
mod setting;
mod staging;

use std::ops::RangeInclusive;
use std::path::Path;

use assets::Assets;
use glam::{DVec3, Vec3};
use group::Templates;
use primitive::MeshFiles;
pub use schema::SCENE_SCHEMA;

use crate::error::excerpt;
use crate::json::{self, Node};
use crate::{Notice, Scene, SceneError, files, key_hint, limits};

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
    /// Reads a scene file and its assets, or a glTF or OBJ file as a scene by itself.
    pub fn load(path: &Path, options: &LoadOptions) -> Result<Self, SceneError> {
        if !gltf::is_named_so(path) && !files::has_extension(path, "obj") {
            return Self::parse(&crate::read_text(path)?, path, options);
        }
        let mut reader = Reader::new(path, options);
        let result = reader.model_alone();
        reader.finish(result)
    }

    /// Reads `text` as if it were the scene file at `path`, which need not exist.
    pub fn parse(text: &str, path: &Path, options: &LoadOptions) -> Result<Self, SceneError> {
        let tree = json::parse(text, path)?;
        let mut reader = Reader::new(path, options);
        let result = reader.scene_file(&Node::root(&tree, path, text));
        reader.finish(result)
    }
}

#[derive(Default)]
struct Reader {
    options: LoadOptions,
    assets: Assets,
    mesh_files: MeshFiles,
    templates: Templates,
    notices: Vec<Notice>,
    left_out_light: bool,
}

const IGNORE_HINT: &str = "--ignore-unknown renders without it";

impl Reader {
    fn new(path: &Path, options: &LoadOptions) -> Self {
        Self { options: *options, assets: Assets::new(path), ..Self::default() }
    }

    /// Checks that `node` is an object with known keys only.
    fn check_keys(&mut self, node: &Node, known: &[&str]) -> Result<(), SceneError> {
        let mut seen = 0_u64;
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
