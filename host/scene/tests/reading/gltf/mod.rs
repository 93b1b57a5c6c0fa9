//! glTF files, built here value by value. The expected results follow from the specification.

mod files;
mod geometry;
mod materials;
mod nodes;

use aalab_scene::{Child, Group, LoadOptions, Mesh, Scene, SceneError, Shape};
use glam::{DAffine3, DVec3};
use serde_json::{Value, json};

use crate::{Folder, images};

const SQUARE: [[f32; 3]; 4] = [[0., 0., 0.], [1., 0., 0.], [0., 1., 0.], [1., 1., 0.]];
const PRIMITIVE: &str = "/meshes/0/primitives/0";

#[derive(Clone)]
pub struct File {
    json: Value,
    pub bytes: Vec<u8>,
}

impl File {
    /// One node with the unit square, which faces +z and shows its textures upright.
    fn square() -> Self {
        let json = json!({"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}]});
        let mut file = Self { json, bytes: Vec::new() };
        let attributes = json!({
            "POSITION": file.floats(&SQUARE),
            "NORMAL": file.floats(&[[0., 0., 1.]; 4]),
            "TEXCOORD_0": file.floats(&SQUARE.map(|[x, y, _]| [x, 1.0 - y])),
        });
        let indices = file.accessor(&[0, 1, 2, 1, 3, 2], 5121, 1, 6);
        file.push(
            "meshes",
            json!({"primitives": [{"attributes": attributes, "indices": indices}]}),
        );
        file
    }

    /// The square with a material, and a texture of two texels of which the second is clear.
    fn with_material(material: Value) -> Self {
        let mut file = Self::square();
        let view = file.view(&images::png(2, 1, &[128, 0, 255, 255, 0, 128, 255, 51]));
        file.push("images", json!({"bufferView": view, "mimeType": "image/png"}));
        file.push("textures", json!({"source": 0}));
        file.push("materials", material);
        file.set(PRIMITIVE, "material", 0);
        file
    }

    fn push(&mut self, list: &str, value: Value) -> usize {
        let list = self.json.as_object_mut().unwrap().entry(list).or_insert(json!([]));
        list.as_array_mut().unwrap().push(value);
        list.as_array().unwrap().len() - 1
    }

    fn set(&mut self, object: &str, key: &str, value: impl Into<Value>) -> &mut Self {
        self.json.pointer_mut(object).unwrap()[key] = value.into();
        self
    }

    fn attribute(&mut self, name: &str, accessor: impl Into<Value>) -> &mut Self {
        self.set(&format!("{PRIMITIVE}/attributes"), name, accessor)
    }

    fn view(&mut self, bytes: &[u8]) -> usize {
        let view = json!({"buffer": 0, "byteOffset": self.bytes.len(), "byteLength": bytes.len()});
        self.bytes.extend(bytes);
        self.bytes.resize(self.bytes.len().next_multiple_of(4), 0);
        self.push("bufferViews", view)
    }

    fn accessor(&mut self, bytes: &[u8], component: u32, width: usize, count: usize) -> usize {
        let kind = match width {
            1 => "SCALAR".to_owned(),
            16 => "MAT4".to_owned(),
            _ => format!("VEC{width}"),
        };
        let view = self.view(bytes);
        self.push(
            "accessors",
            json!({"bufferView": view, "componentType": component, "type": kind, "count": count}),
        )
    }

    fn floats<const N: usize>(&mut self, elements: &[[f32; N]]) -> usize {
        self.accessor(&bytes_of(elements), 5126, N, elements.len())
    }

    pub fn with_buffer_at(&self, uri: impl Into<Value>) -> Value {
        let mut json = self.json.clone();
        json["buffers"] = json!([{"byteLength": self.bytes.len(), "uri": uri.into()}]);
        json
    }

    pub fn glb(&self) -> Vec<u8> {
        let mut json = self.json.clone();
        json["buffers"] = json!([{"byteLength": self.bytes.len()}]);
        let mut text = json.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let word = |number: usize| (number as u32).to_le_bytes();
        let length = word(28 + text.len() + self.bytes.len());
        [
            &b"glTF"[..],
            &word(2),
            &length,
            &word(text.len()),
            b"JSON",
            &text,
            &word(self.bytes.len()),
            b"BIN\0",
            &self.bytes,
        ]
        .concat()
    }

    fn try_load(&self, folder: &Folder) -> Result<Scene, SceneError> {
        Scene::load(&folder.write("model.glb", self.glb()), &LoadOptions::default())
    }

    fn load(&self) -> Scene {
        self.try_load(&Folder::new()).unwrap()
    }

    fn mesh(&self) -> Mesh {
        Mesh::clone(&self.load().meshes[0])
    }
}

fn bytes_of<const N: usize>(elements: &[[f32; N]]) -> Vec<u8> {
    elements.as_flattened().iter().flat_map(|number| number.to_le_bytes()).collect()
}

/// The corners of every triangle in the scene's space, at a time or in the still picture.
fn triangles(scene: &Scene, seconds: Option<f64>) -> Vec<[DVec3; 3]> {
    let mut triangles = Vec::new();
    let mut pending: Vec<(&Group, _)> = vec![(&scene.root, DAffine3::IDENTITY)];
    while let Some((group, parent)) = pending.pop() {
        let placement = parent * group.transform_at(seconds);
        for primitive in &group.primitives {
            let Shape::Mesh(mesh) = primitive.shape else { continue };
            let mesh = &scene.meshes[mesh];
            let place = |at: u32| {
                placement.transform_point3(mesh.origin + mesh.positions[at as usize].as_dvec3())
            };
            triangles.extend(mesh.triangles.iter().map(|corners| corners.map(place)));
        }
        pending.extend(group.children.iter().rev().map(|child| match child {
            Child::Group(group) => (group, placement),
            Child::Template(index) => (&scene.templates[*index], placement),
        }));
    }
    triangles
}

#[track_caller]
fn assert_near(found: impl Into<DVec3>, expected: [f64; 3]) {
    let found = found.into();
    assert!(found.abs_diff_eq(expected.into(), 1e-6), "{found} is not {expected:?}");
}

/// A file that reaches every part of the reader.
pub fn everything() -> File {
    let transform = json!({"KHR_texture_transform": {"offset": [0.5, 0], "rotation": 1, "scale": [2, 2], "texCoord": 0}});
    let mut file = File::with_material(json!({
        "pbrMetallicRoughness": {"baseColorFactor": [1, 1, 1, 1], "baseColorTexture": {"index": 0, "extensions": transform},
            "metallicFactor": 1, "roughnessFactor": 1, "metallicRoughnessTexture": {"index": 0, "texCoord": 1}},
        "normalTexture": {"index": 0, "scale": 1, "extensions": transform}, "occlusionTexture": {"index": 0, "strength": 1},
        "emissiveTexture": {"index": 0}, "emissiveFactor": [1, 0, 0], "alphaMode": "MASK", "alphaCutoff": 0.5,
        "extensions": {"KHR_materials_emissive_strength": {"emissiveStrength": 2}}
    }));
    let (colours, joints) = (file.floats(&[[0.5; 4]; 4]), file.accessor(&[0; 16], 5121, 4, 4));
    file.attribute("COLOR_0", colours)
        .attribute("WEIGHTS_0", colours)
        .attribute("JOINTS_0", joints);
    let sparse = json!({"count": 1, "indices": {"bufferView": 3, "componentType": 5121}, "values": {"bufferView": 1}});
    let offsets = file.push(
        "accessors",
        json!({"componentType": 5126, "type": "VEC3", "count": 4, "sparse": sparse}),
    );
    let binds = file.floats(&[glam::Mat4::IDENTITY.to_cols_array()]);
    let times = file.floats(&[[0.], [1.], [2.], [3.]]);
    file.set(PRIMITIVE, "targets", json!([{"POSITION": offsets, "NORMAL": offsets}]))
        .set(PRIMITIVE, "mode", 4);
    file.set("/meshes/0", "weights", json!([0.5])).set("/textures/0", "sampler", 0).set(
        "/bufferViews/0",
        "byteStride",
        12,
    );
    file.push("samplers", json!({"wrapS": 33071, "wrapT": 33648}));
    file.push("skins", json!({"joints": [1], "inverseBindMatrices": binds}));
    file.push("cameras", json!({"type": "perspective", "perspective": {"yfov": 1, "znear": 1}}));
    file.push("animations", json!({"channels": [{"sampler": 0, "target": {"node": 1, "path": "translation"}}], "samplers": [{"input": times, "output": 0}]}));
    let spot = json!({"type": "spot", "intensity": 900, "range": 9, "color": [1, 1, 1], "spot": {"innerConeAngle": 0.1, "outerConeAngle": 1}});
    file.set("", "extensions", json!({"KHR_lights_punctual": {"lights": [spot]}}))
        .set("", "scene", 0);
    file.json["nodes"] = json!([
        {"mesh": 0, "skin": 0, "children": [1, 2]},
        {"camera": 0, "translation": [0, 0, 3], "rotation": [0, 0, 0, 1], "scale": [1, 1, 1], "extensions": {"KHR_lights_punctual": {"light": 0}}},
        {"mesh": 0, "matrix": glam::Mat4::IDENTITY.to_cols_array(), "extensions": {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 0, "ROTATION": colours}}}}
    ]);
    file
}
