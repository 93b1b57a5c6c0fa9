//! Small scenes, and techniques whose behaviour is known exactly.

use std::path::Path;

use aalab_render::methods::*;
use aalab_render::*;
use aalab_scene::{LoadOptions, Scene};
use glam::{DVec3, Vec3};
use serde_json::{Value, json};

/// A camera at z = 5 that looks at the origin, where it sees y from -1 to 1. All weights are 1.
pub fn scene(groups: Value) -> Value {
    json!({
        "globalData": {"ambientCoeff": 1, "diffuseCoeff": 1, "specularCoeff": 1, "transparentCoeff": 1},
        "cameraData": {
            "position": [0, 0, 5], "look": [0, 0, -1], "up": [0, 1, 0],
            "heightAngle": 2.0 * 0.2_f64.atan().to_degrees(),
        },
        "groups": groups,
    })
}

pub fn path_scene(groups: Value) -> Value {
    let mut scene = scene(groups);
    scene["integrator"] = json!("path");
    scene
}

/// A thin, wide slab whose front is the plane at `z`.
pub fn wall(z: f64, material: Value) -> Value {
    json!({"translate": [0, 0, z - 0.05], "scale": [400, 400, 0.1], "primitives": [shape("cube", material)]})
}

pub fn shape(kind: &str, mut material: Value) -> Value {
    material["type"] = json!(kind);
    material
}

/// The same in both integrators, whatever the lights.
pub fn glowing(level: f64) -> Value {
    json!({"emissive": [level, level, level], "diffuse": [0, 0, 0]})
}

pub struct Setup {
    pub scene: Scene,
    pub world: World,
    pub settings: Settings,
}

impl Setup {
    /// The scene may name `texture.png`, which is 64x64, and the `assets` as files.
    pub fn with_assets(description: &Value, size: [u32; 2], assets: &[(&str, &str)]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        image::RgbImage::new(64, 64).save(folder.path().join("texture.png")).unwrap();
        for (name, text) in assets {
            std::fs::write(folder.path().join(name), text).unwrap();
        }
        Self::load(description, size, &folder.path().join("scene.json"))
    }

    pub fn new(description: &Value, size: [u32; 2]) -> Self {
        Self::with_assets(description, size, &[])
    }

    fn load(description: &Value, [width, height]: [u32; 2], path: &Path) -> Self {
        let scene = Scene::parse(&description.to_string(), path, &LoadOptions::default()).unwrap();
        let (world, settings) =
            (World::new(&scene).unwrap(), Settings::for_scene(&scene, width, height));
        Self { scene, world, settings }
    }

    pub fn with_methods<T>(
        &self,
        sampler: Sampler,
        pixel_kernel: Option<&dyn Kernel>,
        run: impl FnOnce(&Methods) -> T,
    ) -> T {
        let textures = vec![&Coordinates as &dyn PreparedTexture; self.scene.textures.len()];
        let needs = Needs { footprint: true, random: false };
        run(&Methods { sampler, textures: &textures, needs, pixel_kernel })
    }

    pub fn render(
        &self,
        sampler: Sampler,
        pixel_kernel: Option<&dyn Kernel>,
        extras: Extras,
    ) -> Frame {
        self.with_methods(sampler, pixel_kernel, |methods| {
            render(&self.world, &self.scene.camera, &self.settings, methods, extras)
        })
        .unwrap()
    }

    /// With a `side` x `side` grid in each pixel.
    pub fn pixels(&self, side: u32) -> Vec<[f32; 3]> {
        self.render(Sampler::Point(&Grid(side)), None, Extras::default()).picture.pixels
    }

    /// With well-spread samples in every dimension.
    pub fn converged(&self, spp: u32) -> Vec<[f32; 3]> {
        truth(&self.world, &self.scene.camera, &self.scene, &self.settings, None, spp)
            .unwrap()
            .picture
            .pixels
    }

    /// The one sample at a position within a pixel.
    pub fn explain(&self, [x, y]: [u32; 2], position: [f32; 2]) -> ExplainedSample {
        let explain = |methods: &Methods| {
            explain_pixel(&self.world, &self.scene.camera, &self.settings, methods, x, y)
        };
        self.with_methods(Sampler::Point(&Fixed(position)), None, explain).unwrap().remove(0)
    }
}

pub fn mean(pixels: &[[f32; 3]]) -> DVec3 {
    pixels.iter().map(|&pixel| Vec3::from(pixel).as_dvec3()).sum::<DVec3>() / pixels.len() as f64
}

#[track_caller]
pub fn assert_near(got: impl Into<f64>, want: f64, tolerance: f64) {
    let got = got.into();
    assert!((got - want).abs() <= tolerance, "{got} is not within {tolerance} of {want}");
}

pub struct Grid(pub u32);

impl PointSampler for Grid {
    fn spp(&self) -> u32 {
        self.0 * self.0
    }

    fn pairs(&self) -> u32 {
        1
    }

    fn sample(&self, _: u32, ids: SampleIds, x: &mut [f32], y: &mut [f32]) -> Result<(), Fault> {
        for (row, index) in ids.index.iter().enumerate() {
            [x[row], y[row]] =
                [index % self.0, index / self.0].map(|cell| (cell as f32 + 0.5) / self.0 as f32);
        }
        Ok(())
    }
}

/// One sample, at the same point in every dimension.
pub struct Fixed(pub [f32; 2]);

impl PointSampler for Fixed {
    fn spp(&self) -> u32 {
        1
    }

    fn pairs(&self) -> u32 {
        u32::MAX
    }

    fn sample(&self, _: u32, _: SampleIds, x: &mut [f32], y: &mut [f32]) -> Result<(), Fault> {
        x.fill(self.0[0]);
        y.fill(self.0[1]);
        Ok(())
    }
}

/// A texture whose colour is (u, v, 0.5).
pub struct Coordinates;

impl PreparedTexture for Coordinates {
    fn lookup(&self, lookups: &Lookups, [red, green, blue]: [&mut [f32]; 3]) -> Result<(), Fault> {
        red.copy_from_slice(lookups.u);
        green.copy_from_slice(lookups.v);
        blue.fill(0.5);
        Ok(())
    }
}
