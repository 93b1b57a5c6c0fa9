//! The meshes and textures that a scene names, each read once.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::extent::Extent;
use crate::error::excerpt;
use crate::json::Node;
use crate::{Mesh, Notice, Pattern, SceneError, Texture, files, limits, obj};

pub(super) struct Assets<'a> {
    pub scene: &'a Path,
    pub meshes: Vec<Arc<Mesh>>,
    pub mesh_extents: Vec<Extent>,
    pub textures: Vec<Texture>,
    /// Every asset that was read or looked for in vain.
    pub files: Vec<PathBuf>,
    /// What was passed over in the assets.
    pub notices: Vec<Notice>,
    /// By the name as written, and by the file's canonical path.
    indices: HashMap<(Kind, PathBuf), usize>,
    textures_by_content: HashMap<[u8; 32], usize>,
    texels: u64,
    triangles: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Kind {
    Mesh,
    Texture,
}

impl<'a> Assets<'a> {
    pub fn new(scene: &'a Path) -> Self {
        Self {
            scene,
            meshes: Vec::new(),
            mesh_extents: Vec::new(),
            textures: Vec::new(),
            files: Vec::new(),
            notices: Vec::new(),
            indices: HashMap::new(),
            textures_by_content: HashMap::new(),
            texels: 0,
            triangles: 0,
        }
    }

    pub fn mesh(&mut self, name: &Node) -> Result<usize, SceneError> {
        self.index_of(Kind::Mesh, name, |assets, path| {
            let mesh = obj::load(path, limits::TRIANGLES - assets.triangles, &mut assets.notices)
                .map_err(|error| name.error(error.to_string()))?;
            assets.triangles += mesh.triangles.len();
            assets.mesh_extents.push(Extent::of_mesh(&mesh));
            assets.meshes.push(Arc::new(mesh));
            Ok(assets.meshes.len() - 1)
        })
    }

    pub fn texture(&mut self, name: &Node) -> Result<usize, SceneError> {
        self.index_of(Kind::Texture, name, |assets, path| {
            let texture = Texture::load(path).map_err(|error| name.error(error.to_string()))?;
            assets.add_texture(texture, name)
        })
    }

    pub fn pattern(&mut self, pattern: Pattern, node: &Node) -> Result<usize, SceneError> {
        self.add_texture(Texture::from_pattern(pattern), node)
    }

    fn add_texture(&mut self, texture: Texture, node: &Node) -> Result<usize, SceneError> {
        if let Some(&index) = self.textures_by_content.get(&texture.content_hash()) {
            return Ok(index);
        }
        let (width, height) = texture.size();
        self.texels += u64::from(width) * u64::from(height);
        if self.texels > limits::TEXELS {
            let (texels, limit) = (self.texels, limits::TEXELS);
            return Err(node.error(format!(
                "the textures come to {texels} texels, past the limit of {limit}"
            )));
        }
        self.textures_by_content.insert(texture.content_hash(), self.textures.len());
        self.textures.push(texture);
        Ok(self.textures.len() - 1)
    }

    fn index_of(
        &mut self,
        kind: Kind,
        name: &Node,
        load: impl FnOnce(&mut Self, &Path) -> Result<usize, SceneError>,
    ) -> Result<usize, SceneError> {
        let written = name.text()?;
        let by_name = (kind, PathBuf::from(written));
        if let Some(&index) = self.indices.get(&by_name) {
            return Ok(index);
        }
        let candidates = files::asset_candidates(self.scene, written);
        let Some(path) = files::first_existing(&candidates) else {
            let (what, hint) = match kind {
                Kind::Mesh => ("mesh", ""),
                Kind::Texture => ("texture", " (--no-textures renders without it)"),
            };
            let tried: Vec<_> =
                candidates.iter().map(|path| excerpt(&path.to_string_lossy())).collect();
            let (written, tried) = (excerpt(written), tried.join(", "));
            self.files.extend(candidates);
            return Err(name
                .error(format!("cannot find the {what} \"{written}\"; looked for {tried}{hint}")));
        };
        let by_file = (kind, path.canonicalize().unwrap_or_else(|_| path.clone()));
        let index = match self.indices.get(&by_file) {
            Some(&index) => index,
            None => {
                self.files.push(path.clone());
                load(self, &path)?
            }
        };
        self.indices.extend([(by_name, index), (by_file, index)]);
        Ok(index)
    }
}
