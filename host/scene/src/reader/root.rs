//! The top level of a scene: that of a scene file, or what a model that is opened by itself lacks.

use std::mem::take;

use super::assets::AssetFile;
use super::extent::Extent;
use super::{Reader, gltf, keys, staging};
use crate::json::Node;
use crate::{
    Animation, Camera, Group, Integrator, Material, Notice, Scene, SceneError, hash, limits,
};

const INTEGRATORS: [(&str, Integrator); 4] = [
    ("whitted", Integrator::Whitted),
    ("path", Integrator::Path),
    ("direct", Integrator::Direct),
    ("light-2d", Integrator::Light2d),
];

impl Reader {
    pub(super) fn scene_file(&mut self, node: &Node) -> Result<Scene, SceneError> {
        let has = |key| node.get(key).is_some();
        if node.entries().is_ok() && !["globalData", "cameraData", "groups"].into_iter().any(has) {
            let hint = if has("asset") { "; a glTF file must be named .gltf" } else { "" };
            let cause =
                format!("this is not a scene: it has no globalData and no cameraData{hint}");
            return Err(node.error(cause));
        }
        self.check_keys(node, keys::ROOT)?;
        let setting = node.optional("globalData", |value| self.global_data(value))?;
        let camera = node.optional("cameraData", |value| self.camera(value))?;
        let integrator = node.optional("integrator", |value| value.choice(&INTEGRATORS))?;
        let depth = node.optional("depth", |value| value.whole_number(0..=limits::DEPTH))?;
        node.optional("templateGroups", |list| self.template_groups(list))?;
        let (root, extent) = self.root_group(node)?;
        if !self.mesh_files.has_gltf() {
            node.require("globalData")?;
            node.require("cameraData")?;
        }
        let camera = camera.unwrap_or_else(|| self.view_of(&root));
        let animation = self.animation(node, &camera)?;
        let mut scene = self.assemble(root, camera, animation);
        match setting {
            Some(setting) => (scene.coefficients, scene.sky, scene.fog) = setting,
            None => staging::light(&mut scene, extent.lights > 0),
        }
        let is_of_course = !self.mesh_files.has_gltf() && scene.materials.iter().all(suits_whitted);
        let default = if is_of_course { Integrator::Whitted } else { Integrator::Direct };
        (scene.integrator, scene.depth) = (integrator.unwrap_or(default), depth);
        scene.description =
            node.optional("description", Node::text)?.unwrap_or_default().to_owned();
        Ok(scene)
    }

    /// The scene of a glTF or OBJ file.
    pub(super) fn model_alone(&mut self) -> Result<Scene, SceneError> {
        let path = self.assets.scene.clone();
        let (root, has_lights, camera) = if gltf::is_named_so(&path) {
            let options =
                gltf::Options { textures: self.options.textures, material: None, camera: true };
            let gltf::Model { root, extent, camera } =
                gltf::load(&path, &mut self.assets, options)?;
            if extent.primitives == 0 {
                let text = "the model has no triangles to show".to_owned();
                self.notices.push(Notice { file: path, place: None, text });
            }
            (root, extent.lights > 0, camera)
        } else {
            let primitives =
                self.obj(AssetFile { path: path.clone(), canonical: path.clone() }, None)?;
            let mut extent = Extent::default();
            primitives.iter().for_each(|primitive| extent.include(&self.assets.extent(primitive)));
            extent.check().map_err(|cause| SceneError::new(&path, None, cause))?;
            (Group { primitives, ..Group::default() }, false, None)
        };
        let (camera, moves) = camera.unwrap_or_else(|| (self.view_of(&root), None));
        let mut scene =
            self.assemble(root, camera, Animation { camera: moves, ..Animation::default() });
        staging::light(&mut scene, has_lights);
        Ok(scene)
    }

    fn view_of(&self, root: &Group) -> Camera {
        staging::camera(root, &self.templates.groups, &self.assets.meshes)
    }

    fn assemble(&mut self, root: Group, camera: Camera, animation: Animation) -> Scene {
        Scene {
            description: String::new(),
            coefficients: staging::COEFFICIENTS,
            camera,
            root,
            templates: take(&mut self.templates.groups),
            materials: take(&mut self.assets.materials),
            meshes: take(&mut self.assets.meshes),
            textures: take(&mut self.assets.textures),
            integrator: Integrator::Direct,
            depth: None,
            sky: None,
            fog: None,
            animation,
            content_hash: [0; 32],
            files: Vec::new(),
            notices: Vec::new(),
        }
    }

    /// Adds what the reader has gathered to its result.
    pub(super) fn finish(self, result: Result<Scene, SceneError>) -> Result<Scene, SceneError> {
        let Self { assets, notices, .. } = self;
        match result {
            Ok(scene) => Ok(Scene {
                content_hash: hash::of_scene(&scene),
                files: [vec![assets.scene], assets.files].concat(),
                notices: [notices, assets.notices].concat(),
                ..scene
            }),
            Err(error) => Err(SceneError { assets: assets.files, ..error }),
        }
    }
}

/// Whether the course's model shows all of a material.
fn suits_whitted(material: &Material) -> bool {
    material.maps.is_empty() && !material.has_cut_outs() && !material.unlit
}
