//! The meshes, materials and textures of a scene, each kept once, and the files that they are in.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::{Affine2, Vec3};

use super::extent::Extent;
use crate::error::excerpt;
use crate::json::Node;
use crate::texture::Layers;
use crate::{
    Material, Mesh, Notice, Primitive, SceneError, Shape, Texture, UvSet, files, hash, limits,
};

#[derive(Default)]
pub(super) struct Assets {
    /// The scene file.
    pub scene: PathBuf,
    pub meshes: Vec<Arc<Mesh>>,
    pub materials: Vec<Material>,
    pub textures: Vec<Texture>,
    /// Every asset that was read or looked for in vain.
    pub files: Vec<PathBuf>,
    /// What was passed over in the assets.
    pub notices: Vec<Notice>,
    mesh_extents: Vec<Extent>,
    material_indices: HashMap<hash::MaterialWords, usize>,
    textures_by_content: HashMap<[u8; 32], usize>,
    /// By the name as the scene writes it.
    found: HashMap<String, AssetFile>,
    /// The canonical paths of `files`.
    known: HashSet<PathBuf>,
    images: HashMap<PathBuf, Layers>,
    texels: u64,
    triangles: usize,
}

#[derive(Clone)]
pub(super) struct AssetFile {
    /// For reading, and for messages.
    pub path: PathBuf,
    /// The same under any of the file's names.
    pub canonical: PathBuf,
}

impl Assets {
    pub fn new(scene: &Path) -> Self {
        Self { scene: scene.to_owned(), ..Self::default() }
    }

    /// The first candidate that exists. The error lists them, for a message.
    pub fn find(&mut self, mut candidates: Vec<PathBuf>) -> Result<AssetFile, String> {
        let mut seen = HashSet::new();
        candidates.retain(|path| seen.insert(path.clone()));
        let Some(path) = files::first_existing(&candidates) else {
            let tried: Vec<_> =
                candidates.iter().map(|path| excerpt(&path.to_string_lossy())).collect();
            self.files.extend(candidates);
            return Err(format!("looked for {}", tried.join(", ")));
        };
        let canonical = path.canonicalize().unwrap_or_else(|_| path.clone());
        if self.known.insert(canonical.clone()) {
            self.files.push(path.clone());
        }
        Ok(AssetFile { path, canonical })
    }

    /// The file that the scene names. `what` and `hint` are for the error.
    pub fn named(&mut self, name: &Node, what: &str, hint: &str) -> Result<AssetFile, SceneError> {
        let written = name.text()?;
        if let Some(file) = self.found.get(written) {
            return Ok(file.clone());
        }
        let file = self.find(files::asset_candidates(&self.scene, written)).map_err(|tried| {
            name.error(format!("cannot find the {what} \"{}\"; {tried}{hint}", excerpt(written)))
        })?;
        self.found.insert(written.to_owned(), file.clone());
        Ok(file)
    }

    pub fn image(&mut self, file: AssetFile) -> Result<Layers, SceneError> {
        if let Some(layers) = self.images.get(&file.canonical) {
            return Ok(layers.clone());
        }
        let layers = Layers::load(&file.path)?;
        self.images.insert(file.canonical, layers.clone());
        Ok(layers)
    }

    pub fn named_image(&mut self, name: &Node) -> Result<Layers, SceneError> {
        let file = self.named(name, "texture", NO_TEXTURES_HINT)?;
        self.image(file).map_err(|error| name.error(error.to_string()))
    }

    /// Checks that there is room for more texels.
    pub fn check_texels(&self, more: u64) -> Result<(), String> {
        match (self.texels.saturating_add(more), limits::TEXELS) {
            (texels, limit) if texels > limit => {
                Err(format!("the textures come to {texels} texels, past the limit of {limit}"))
            }
            _ => Ok(()),
        }
    }

    pub fn add_texture(&mut self, texture: Texture) -> Result<usize, String> {
        if let Some(&index) = self.textures_by_content.get(&texture.content_hash()) {
            return Ok(index);
        }
        let (width, height) = texture.size();
        let texels = u64::from(width) * u64::from(height);
        self.check_texels(texels)?;
        self.texels += texels;
        self.textures_by_content.insert(texture.content_hash(), self.textures.len());
        self.textures.push(texture);
        Ok(self.textures.len() - 1)
    }

    /// How many more triangles the limit allows.
    pub fn spare_triangles(&self) -> usize {
        limits::TRIANGLES - self.triangles
    }

    pub fn add_mesh(&mut self, mesh: Mesh) -> Shape {
        self.triangles += mesh.triangles.len();
        self.mesh_extents.push(Extent::of_mesh(&mesh));
        self.meshes.push(Arc::new(mesh));
        Shape::Mesh(self.meshes.len() - 1)
    }

    /// Gives a shape a material, and a mesh the tangents that its normal map needs.
    pub fn primitive(&mut self, shape: Shape, material: Material) -> Primitive {
        if let (Shape::Mesh(mesh), Some(_)) = (shape, material.maps.normal)
            && self.meshes[mesh].lacks_tangents()
        {
            Arc::make_mut(&mut self.meshes[mesh]).add_tangents(UvSet::First, Affine2::IDENTITY);
        }
        let index = self.material_indices.entry(hash::material_words(&material));
        let material = *index.or_insert_with(|| {
            self.materials.push(material);
            self.materials.len() - 1
        });
        Primitive { shape, material }
    }

    pub fn extent(&self, primitive: &Primitive) -> Extent {
        let (parts, extent) = match primitive.shape {
            Shape::Mesh(index) => {
                (self.meshes[index].triangles.len() as u64, self.mesh_extents[index])
            }
            _ => (1, Extent::of_solid()),
        };
        let emits = self.materials[primitive.material].emissive != Vec3::ZERO;
        Extent { emitters: if emits { parts } else { 0 }, ..extent }
    }
}

pub(super) const NO_TEXTURES_HINT: &str = " (--no-textures renders without it)";
