//! Primitives, and the mesh files that they name.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::assets::AssetFile;
use super::extent::Extent;
use super::{Reader, gltf, keys, mtl};
use crate::json::Node;
use crate::obj::{self, Detail};
use crate::{Child, Group, Material, Primitive, SceneError, Shape, hash};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum PrimitiveType {
    Solid(Shape),
    Mesh,
    Lens,
}

pub(crate) const TYPES: &[(&str, PrimitiveType)] = &[
    ("cube", PrimitiveType::Solid(Shape::Cube)),
    ("sphere", PrimitiveType::Solid(Shape::Sphere)),
    ("cylinder", PrimitiveType::Solid(Shape::Cylinder)),
    ("cone", PrimitiveType::Solid(Shape::Cone)),
    ("mesh", PrimitiveType::Mesh),
    ("lens", PrimitiveType::Lens),
];

/// The mesh files that have been read, by their canonical paths.
#[derive(Default)]
pub(super) struct MeshFiles {
    /// Each part's shape, with its material from the MTL.
    objs: HashMap<(PathBuf, Detail), Vec<(Shape, Material)>>,
    /// Also by the material that replaces the model's own. Each is a template.
    models: HashMap<(PathBuf, Option<hash::MaterialWords>), (usize, Extent)>,
}

impl MeshFiles {
    pub fn has_gltf(&self) -> bool {
        !self.models.is_empty()
    }
}

impl Reader {
    /// Adds a primitive of the scene file to `group`, which for a mesh file may be many.
    pub(super) fn primitive(
        &mut self,
        node: &Node,
        group: &mut Group,
        extent: &mut Extent,
    ) -> Result<(), SceneError> {
        let Some(kind) = self.type_of(node, TYPES)? else { return Ok(()) };
        let is_lens = kind == PrimitiveType::Lens;
        self.check_keys(node, if is_lens { keys::PRIMITIVE } else { keys::OTHER_THAN_LENS })?;
        let primitives = match kind {
            PrimitiveType::Lens => vec![self.lens(node)?],
            PrimitiveType::Solid(shape) => {
                let material = self.material(node)?;
                vec![self.assets.primitive(shape, material)]
            }
            PrimitiveType::Mesh => {
                let name = node.require("meshFile")?;
                let file = self.assets.named(&name, "mesh", "")?;
                let has_material = node.entries()?.any(|(key, _)| keys::is_of_material(key));
                let material = has_material.then(|| self.material(node)).transpose()?;
                let at_name = |error: SceneError| name.error(error.to_string());
                if gltf::is_named_so(&file.path) {
                    let (template, model) = self.model(file, material).map_err(at_name)?;
                    if !model.is_empty() {
                        group.children.push(Child::Template(template));
                        extent.include(&model);
                    }
                    return Ok(());
                }
                self.obj(file, material).map_err(at_name)?
            }
        };
        if primitives.iter().any(|primitive| self.lacks_uvs(primitive)) {
            self.notice(node, "the mesh has a texture but no texture coordinates".to_owned());
        }
        primitives.iter().for_each(|primitive| extent.include(&self.assets.extent(primitive)));
        group.primitives.extend(primitives);
        Ok(())
    }

    fn lacks_uvs(&self, primitive: &Primitive) -> bool {
        let Material { texture, maps, .. } = self.assets.materials[primitive.material];
        let Shape::Mesh(mesh) = primitive.shape else { return false };
        (texture.is_some() || !maps.is_empty()) && self.assets.meshes[mesh].uvs.is_empty()
    }

    /// The parts of an OBJ file, with `material` or else their own.
    pub(super) fn obj(
        &mut self,
        AssetFile { path, canonical }: AssetFile,
        material: Option<Material>,
    ) -> Result<Vec<Primitive>, SceneError> {
        let detail = match material {
            _ if self.options.course_meshes => Detail::Flat,
            Some(_) => Detail::Normals,
            None => Detail::Materials,
        };
        let key = (canonical, detail);
        if !self.mesh_files.objs.contains_key(&key) {
            let parts = self.obj_parts(&path, detail)?;
            self.mesh_files.objs.insert(key.clone(), parts);
        }
        let parts = self.mesh_files.objs[&key].iter();
        Ok(parts
            .map(|&(shape, own)| self.assets.primitive(shape, material.unwrap_or(own)))
            .collect())
    }

    fn obj_parts(
        &mut self,
        path: &Path,
        detail: Detail,
    ) -> Result<Vec<(Shape, Material)>, SceneError> {
        let assets = &mut self.assets;
        let obj = obj::load(path, detail, assets.spare_triangles(), &mut assets.notices)?;
        let materials = mtl::materials(&obj, path, assets, self.options.textures);
        Ok(obj.parts.into_iter().map(|(_, mesh)| assets.add_mesh(mesh)).zip(materials).collect())
    }

    /// A glTF file as a template, with `material` or else its own.
    fn model(
        &mut self,
        AssetFile { path, canonical }: AssetFile,
        material: Option<Material>,
    ) -> Result<(usize, Extent), SceneError> {
        let key = (canonical, material.as_ref().map(hash::material_words));
        if let Some(&template) = self.mesh_files.models.get(&key) {
            return Ok(template);
        }
        let options = gltf::Options { textures: self.options.textures, material, camera: false };
        let model = gltf::load(&path, &mut self.assets, options)?;
        let template = (self.templates.groups.len(), model.extent);
        self.templates.groups.push(model.root);
        self.mesh_files.models.insert(key, template);
        Ok(template)
    }
}
