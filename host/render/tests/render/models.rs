//! Small glTF files of flat cards, seen straight on.

use aalab_render::methods::*;
use aalab_render::*;
use aalab_scene::{Child, Falloff, Group, Integrator, Light, LightKind, LoadOptions, Scene};
use glam::{DVec3, Vec3};
use image::{Rgba, RgbaImage};
use serde_json::{Value, json};

use crate::support::{Grid, Setup};

pub const INTEGRATORS: [Integrator; 3] =
    [Integrator::Direct, Integrator::Path, Integrator::Whitted];

/// A glTF file in the making.
pub struct Model {
    pub json: Value,
    bytes: Vec<u8>,
    images: Vec<RgbaImage>,
}

impl Model {
    pub fn new() -> Self {
        let mut json = json!({"asset": {"version": "2.0"}, "scenes": [{"nodes": []}]});
        json["extensionsUsed"] = json!(["KHR_texture_transform", "KHR_materials_unlit"]);
        Self { json, bytes: Vec::new(), images: Vec::new() }
    }

    fn add(&mut self, list: &str, entry: Value) -> usize {
        if self.json[list].is_null() {
            self.json[list] = json!([]);
        }
        let entries = self.json[list].as_array_mut().unwrap();
        entries.push(entry);
        entries.len() - 1
    }

    /// A texture of one row, as a material names it. `wrap` is OpenGL's number.
    pub fn wrapped_texture(&mut self, texels: &[[u8; 4]], wrap: u32) -> Value {
        let image = RgbaImage::from_fn(texels.len() as u32, 1, |x, _| Rgba(texels[x as usize]));
        let source = self.add("images", json!({"uri": format!("{}.png", self.images.len())}));
        self.images.push(image);
        let sampler = self.add("samplers", json!({"wrapS": wrap, "wrapT": wrap}));
        json!({"index": self.add("textures", json!({"source": source, "sampler": sampler}))})
    }

    pub fn texture(&mut self, texels: &[[u8; 4]]) -> Value {
        self.wrapped_texture(texels, 10497)
    }

    /// A square from -1 to 1 that faces +z, with u to the right and v downwards, placed by `node`.
    pub fn card(&mut self, node: Value, material: Value) {
        self.card_with(node, material, &[]);
    }

    /// Each attribute has its values at the lower left, lower right, upper right and upper left.
    pub fn card_with(&mut self, mut node: Value, material: Value, more: &[(&str, &[f32])]) {
        let positions = [-1.0, -1.0, 0.0, 1.0, -1.0, 0.0, 1.0, 1.0, 0.0, -1.0, 1.0, 0.0];
        let uvs = [0.0, 1.0, 1.0, 1.0, 1.0, 0.0, 0.0, 0.0];
        let mut attributes = json!({});
        for (name, values) in
            [("POSITION", &positions[..]), ("TEXCOORD_0", &uvs)].iter().chain(more)
        {
            let view = json!({"buffer": 0, "byteOffset": self.bytes.len(), "byteLength": 4 * values.len()});
            self.bytes.extend(values.iter().flat_map(|value| value.to_le_bytes()));
            let mut accessor = json!({
                "bufferView": self.add("bufferViews", view), "componentType": 5126, "count": 4,
                "type": format!("VEC{}", values.len() / 4),
            });
            if *name == "POSITION" {
                (accessor["min"], accessor["max"]) = (json!([-1, -1, 0]), json!([1, 1, 0]));
            }
            attributes[name] = json!(self.add("accessors", accessor));
        }
        let fan = json!({"attributes": attributes, "mode": 6, "material": self.add("materials", material)});
        node["mesh"] = json!(self.add("meshes", json!({"primitives": [fan]})));
        let node = self.add("nodes", node);
        self.json["scenes"][0]["nodes"].as_array_mut().unwrap().push(json!(node));
    }

    /// With no sky, and these lights in place of its own. The view spans -1 to 1 from z = 5, in parallel.
    pub fn lit(&self, lights: &[Light], side: u32) -> Setup {
        fn darken(group: &mut Group) {
            group.lights.clear();
            for child in &mut group.children {
                if let Child::Group(group) = child {
                    darken(group);
                }
            }
        }
        let (folder, mut json) = (tempfile::tempdir().unwrap(), self.json.clone());
        json["buffers"] = json!([{"uri": "data.bin", "byteLength": self.bytes.len()}]);
        std::fs::write(folder.path().join("data.bin"), &self.bytes).unwrap();
        for (index, image) in self.images.iter().enumerate() {
            image.save(folder.path().join(format!("{index}.png"))).unwrap();
        }
        let path = folder.path().join("model.gltf");
        std::fs::write(&path, json.to_string()).unwrap();
        let mut scene = Scene::load(&path, &LoadOptions::default()).unwrap();
        darken(&mut scene.root);
        scene.root.lights.extend(lights);
        scene.sky = None;
        let camera = &mut scene.camera;
        (camera.position, camera.orthographic_height) = (5.0 * DVec3::Z, Some(2.0));
        (camera.forward, camera.right, camera.up) = (-DVec3::Z, DVec3::X, DVec3::Y);
        let settings = Settings { depth: 0, ..Settings::for_scene(&scene, side, side) };
        Setup { world: World::new(&scene).unwrap(), scene, settings }
    }
}

/// A directional light from `towards`, which makes a white Lambertian surface that faces it 1.
pub fn sun(towards: DVec3) -> Light {
    let kind = LightKind::Directional { direction: -towards.normalize() };
    Light { colour: Vec3::ONE, kind, falloff: Falloff::Course }
}

impl Setup {
    pub fn changed(mut self, change: impl FnOnce(&mut Scene)) -> Self {
        change(&mut self.scene);
        Self { world: World::new(&self.scene).unwrap(), ..self }
    }

    /// With a `side` x `side` grid in each pixel, and one filter for each texture.
    pub fn filtered(
        &self,
        side: u32,
        textures: &[&dyn PreparedTexture],
        needs: Needs,
    ) -> Vec<[f32; 3]> {
        let methods =
            Methods { sampler: Sampler::Point(&Grid(side)), textures, needs, pixel_kernel: None };
        let frame =
            render(&self.world, &self.scene.camera, &self.settings, &methods, Extras::default());
        frame.unwrap().picture.pixels
    }

    /// One ray through each pixel's centre, with textures read as the truth reads them.
    pub fn centres(&self) -> Vec<[f32; 3]> {
        let space = self.settings.colour_space();
        let filters: Vec<_> =
            self.scene.textures.iter().map(|it| truth_filter(it, space)).collect();
        self.filtered(1, &filters.iter().map(|filter| &**filter).collect::<Vec<_>>(), Needs::NONE)
    }

    pub fn pass(&mut self, pass: Pass) -> Vec<[f32; 3]> {
        self.settings.pass = pass;
        self.centres()
    }
}
