//! Where each node stands, and which nodes are shown.

use glam::{DAffine3, DMat4, DQuat, DVec3, DVec4, Vec3, Vec4};
use gltf::json;

use super::document::Document;
use crate::reader::assets::Assets;
use crate::{SceneError, limits};

/// Each list is by node.
pub(super) struct Tree {
    pub parents: Vec<Option<usize>>,
    pub local: Vec<DAffine3>,
    pub world: Vec<DAffine3>,
    /// Whether it is in the scene that the file shows.
    is_shown: Vec<bool>,
    /// Whether a mesh, light or camera is shown at it or below it.
    pub is_needed: Vec<bool>,
}

impl Tree {
    pub fn new(document: &Document, assets: &mut Assets) -> Result<Self, SceneError> {
        let nodes = &document.root.nodes;
        let mut parents = vec![None; nodes.len()];
        for (parent, node) in nodes.iter().enumerate() {
            for child in children(node) {
                if parents[child].replace(parent).is_some() {
                    let cause = format!("node {child} is a child twice");
                    return Err(document.error(&format!("nodes[{parent}].children"), cause));
                }
            }
        }
        let local = (0..nodes.len()).map(|node| transform(document, node));
        let local = local.collect::<Result<Vec<_>, _>>()?;
        let (mut world, mut is_shown) = (local.clone(), scene_roots(document, assets));

        // Parents come before their children, and a node on a loop never comes.
        let mut order: Vec<_> = (0..nodes.len()).filter(|&node| parents[node].is_none()).collect();
        let mut done = 0;
        while let Some(&parent) = order.get(done) {
            for child in children(&nodes[parent]) {
                world[child] = world[parent] * local[child];
                is_shown[child] |= is_shown[parent];
                order.push(child);
            }
            done += 1;
        }
        if order.len() < nodes.len() {
            return Err(document.error("nodes", "a node is its own descendant"));
        }
        let mut is_needed = vec![false; nodes.len()];
        for &index in order.iter().rev() {
            let node = &nodes[index];
            let has_content = node.mesh.is_some() || node.camera.is_some() || light(node).is_some();
            is_needed[index] =
                is_shown[index] && has_content || children(node).any(|child| is_needed[child]);
        }
        Ok(Self { parents, local, world, is_shown, is_needed })
    }

    pub fn is_shown(&self, node: usize) -> bool {
        self.is_shown[node]
    }

    pub fn shown<'a>(
        &self,
        document: &'a Document,
    ) -> impl Iterator<Item = (usize, &'a json::Node)> {
        document.root.nodes.iter().enumerate().filter(|&(index, _)| self.is_shown[index])
    }
}

pub(super) fn children(node: &json::Node) -> impl Iterator<Item = usize> {
    node.children.iter().flatten().map(json::Index::value)
}

/// The index of a node's light.
pub(super) fn light(node: &json::Node) -> Option<usize> {
    Some(node.extensions.as_ref()?.khr_lights_punctual.as_ref()?.light.value())
}

/// By node, whether the file's default scene lists it. A file with no scene shows every node.
fn scene_roots(document: &Document, assets: &mut Assets) -> Vec<bool> {
    let json::Root { scene, scenes, nodes, .. } = &document.root;
    let chosen = scene.map_or(0, |scene| scene.value());
    if scenes.len() > 1 {
        let text =
            format!("showing scene {chosen} of {}; the file's \"scene\" chooses", scenes.len());
        document.notice(assets, "scenes", text);
    }
    let mut is_listed = vec![scenes.is_empty(); nodes.len()];
    for node in scenes.get(chosen).iter().flat_map(|scene| &scene.nodes) {
        is_listed[node.value()] = true;
    }
    is_listed
}

/// A node's own rotation and scale, which do not count if it has a matrix.
pub(super) fn rotation_and_scale(node: &json::Node) -> (DQuat, DVec3) {
    let rotation = unit_rotation(Vec4::from(node.rotation.unwrap_or_default().0).as_dvec4());
    (rotation, node.scale.map_or(DVec3::ONE, |scale| Vec3::from(scale).as_dvec3()))
}

/// Files round their quaternions.
pub(super) fn unit_rotation(parts: DVec4) -> DQuat {
    DQuat::from_vec4(parts.normalize_or(DVec4::W))
}

fn transform(document: &Document, index: usize) -> Result<DAffine3, SceneError> {
    let node = &document.root.nodes[index];
    let (rotation, scale) = rotation_and_scale(node);
    let linear = match node.matrix {
        Some(matrix) => DAffine3::from_mat4(DMat4::from_cols_array(&matrix.map(f64::from))),
        None => DAffine3::from_scale_rotation_translation(scale, rotation, DVec3::ZERO),
    };
    let transform = DAffine3 { translation: document.translations[index], ..linear };
    check(transform).map_err(|cause| document.error(&format!("nodes[{index}]"), cause))
}

pub(super) fn check(transform: DAffine3) -> Result<DAffine3, String> {
    match transform.to_cols_array().iter().all(|number| number.abs() <= limits::COORDINATE) {
        true => Ok(transform),
        false => {
            Err(format!("the transform has a number past the limit of {:e}", limits::COORDINATE))
        }
    }
}
