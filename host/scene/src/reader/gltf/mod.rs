//! glTF 2.0 files, as groups of meshes and lights.
//!
//! The `gltf` crate parses the JSON and checks its indices. Its readers of binary data are not used,
//! since they panic on what a damaged file holds.

mod accessor;
mod animation;
mod buffers;
mod camera;
mod document;
mod extensions;
mod geometry;
mod images;
mod lights;
mod materials;
mod nodes;
mod skin;
mod source;
mod tree;

use std::path::Path;

use document::Document;
use tree::Tree;

use super::assets::Assets;
use super::extent::Extent;
use crate::{Camera, CameraAnimation, Group, Material, SceneError, files, limits};

#[derive(Clone, Copy)]
pub(super) struct Options {
    pub textures: bool,
    /// Takes the place of all the file's own.
    pub material: Option<Material>,
    /// Whether the file's camera is wanted.
    pub camera: bool,
}

/// The scene that a file shows.
pub(super) struct Model {
    pub root: Group,
    pub extent: Extent,
    pub camera: Option<(Camera, Option<CameraAnimation>)>,
}

pub(super) fn is_named_so(path: &Path) -> bool {
    files::has_extension(path, "gltf") || files::has_extension(path, "glb")
}

/// Reads a file, whose meshes, materials and textures go to `assets`.
pub(super) fn load(
    path: &Path,
    assets: &mut Assets,
    options: Options,
) -> Result<Model, SceneError> {
    let bytes = files::read_bytes(path, limits::ASSET_BYTES)?;
    let document = Document::read(&bytes, path, assets)?;
    let tree = Tree::new(&document, assets)?;
    let animations = animation::read(&document, &tree, assets);
    let camera = match options.camera {
        true => camera::first(&document, &tree, &animations, assets)?,
        false => None,
    };
    let (root, extent) = nodes::build(&document, &tree, &animations, assets, options)?;
    Ok(Model { root, extent, camera })
}
