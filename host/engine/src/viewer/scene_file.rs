//! Writes the scene again with another camera, as a new file that `aalab render` reads.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use aalab_scene::json::{self, Json};
use aalab_scene::{Coefficients, Falloff, LightKind, Scene, ini, read_text};
use aalab_store::{has_extension, write_to_disk};
use anyhow::{Context, Result, anyhow, ensure};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::viewpoint::Viewpoint;

/// What the reader makes up for a scene with no `globalData`. Its sun goes by the camera, so a copy
/// with another camera must state them to be lit the same.
#[derive(Default, Serialize, Deserialize)]
pub struct Staging {
    global_data: Value,
    sun: Option<Value>,
}

impl Staging {
    pub fn of(scene: &Scene) -> Self {
        let Coefficients { ambient, diffuse, specular, transparent } = scene.coefficients;
        let mut global_data = json!({"ambientCoeff": ambient, "diffuseCoeff": diffuse,
            "specularCoeff": specular, "transparentCoeff": transparent});
        if let Some(sky) = scene.sky {
            global_data["sky"] = json!({"zenith": sky.zenith.to_array(),
                "horizon": sky.horizon.to_array(), "ground": sky.ground.to_array()});
        }
        // A file's own lights are all in groups below the root.
        let sun = scene.root.lights.last().and_then(|light| match (light.kind, light.falloff) {
            (LightKind::Directional { direction }, Falloff::Course) => Some(json!({
                "type": "directional", "color": light.colour.to_array(),
                "direction": direction.to_array()})),
            _ => None,
        });
        Self { global_data, sun }
    }
}

/// The scene as it was opened. Its files may change while the window is up.
pub struct SceneFile {
    document: Value,
    /// The config's text.
    config: Option<String>,
}

impl SceneFile {
    /// `files` are the scene's own, then the assets that its reader found.
    pub fn read(files: &[PathBuf], staging: Staging, config: Option<&Path>) -> Result<Self> {
        let (path, assets) = files.split_first().context("the scene has no file")?;
        let mut document = if ["gltf", "glb", "obj"].iter().any(|end| has_extension(path, end)) {
            let model = json!({"type": "mesh", "meshFile": full_name(path)?});
            json!({"integrator": "direct", "groups": [{"primitives": [model]}]})
        } else {
            value_of(&json::parse(&read_text(path)?, path)?, "", assets)?
        };
        if document.get("globalData").is_none() {
            document["globalData"] = staging.global_data;
            if let Some((groups, sun)) = document["groups"].as_array_mut().zip(staging.sun) {
                groups.push(json!({"name": "sun", "lights": [sun]}));
            }
        }
        Ok(Self { document, config: config.map(read_text).transpose()? })
    }

    /// Writes `STEM-1.json`, or the first such name that is free, with a config beside it if the scene
    /// came with one. Gives the file to render. One keyframe makes a still camera.
    pub fn save(
        &self,
        keyframes: &[(f64, Viewpoint)],
        folder: &Path,
        stem: &str,
    ) -> Result<PathBuf> {
        let scene = serde_json::to_string_pretty(&self.with_camera(keyframes)?)? + "\n";
        fs::create_dir_all(folder).with_context(|| format!("cannot make {}", folder.display()))?;
        for number in 1.. {
            let [scene_path, config_path] =
                ["json", "ini"].map(|end| folder.join(format!("{stem}-{number}.{end}")));
            if config_path.symlink_metadata().is_ok() || !write_new(&scene_path, &scene)? {
                continue;
            }
            let Some(config) = &self.config else { return Ok(scene_path) };
            if write_new(&config_path, &config_for(config, &full_name(&scene_path)?)?)? {
                return Ok(config_path);
            }
        }
        unreachable!("some name is free")
    }

    fn with_camera(&self, keyframes: &[(f64, Viewpoint)]) -> Result<Value> {
        let (_, first) = keyframes.first().context("the camera has not been flown yet")?;
        ensure!(first.orthographic_height.is_none(), "a scene file has no orthographic camera");
        let mut document = self.document.clone();
        let mut camera = bearings(first);
        camera["heightAngle"] = first.height_angle.to_degrees().into();
        if first.focal_length > 0.0 {
            camera["focalLength"] = first.focal_length.into();
        }
        for key in ["aperture", "motion"] {
            if let Some(value) = document["cameraData"].get(key) {
                camera[key] = value.clone();
            }
        }
        if keyframes.len() > 1 {
            let timed = |(time, viewpoint): &(f64, Viewpoint)| {
                let mut keyframe = bearings(viewpoint);
                keyframe["time"] = (*time).into();
                keyframe
            };
            camera["keyframes"] = keyframes.iter().map(timed).collect();
        }
        document["cameraData"] = camera;
        Ok(document)
    }
}

fn bearings(Viewpoint { position, forward, up, .. }: &Viewpoint) -> Value {
    json!({"position": position.to_array(), "look": forward.to_array(), "up": up.to_array()})
}

/// The value under `key`, with each asset's full path, so that the copy can lie anywhere.
fn value_of(json: &Json, key: &str, assets: &[PathBuf]) -> Result<Value> {
    Ok(match json {
        Json::Null => Value::Null,
        Json::Boolean(value) => (*value).into(),
        Json::Number(number) if *number == f64::from(*number as i32) => (*number as i32).into(),
        Json::Number(number) => (*number).into(),
        Json::Text(text) => {
            let names_file = key == "file" || key.ends_with("File") || key.ends_with("Map");
            let asset = names_file.then(|| asset_named(text, assets)).flatten();
            asset.map_or_else(|| Ok(text.to_string()), |path| full_name(path))?.into()
        }
        Json::List(items) => {
            items.iter().map(|item| value_of(item, "", assets)).collect::<Result<_>>()?
        }
        Json::Object(entries) => (entries.iter())
            .map(|(key, value)| Ok((key.as_ref(), value_of(value, key, assets)?)))
            .collect::<Result<_>>()?,
    })
}

/// Of the files that were read, the shortest of those whose end agrees most with what is written.
fn asset_named<'a>(written: &str, assets: &'a [PathBuf]) -> Option<&'a PathBuf> {
    let parts = |text: &str| {
        let parts = text.trim().rsplit(['/', '\\']).filter(|part| !matches!(*part, "" | "."));
        parts.map(str::to_lowercase).collect::<Vec<_>>()
    };
    let written = parts(written);
    let scored = assets.iter().filter_map(|path| {
        let own = parts(&path.to_string_lossy());
        let shared = own.iter().zip(&written).take_while(|(own, other)| own == other).count();
        (shared > 0).then_some((std::cmp::Reverse(shared), own.len(), path))
    });
    scored.min().map(|(.., path)| path)
}

fn full_name(path: &Path) -> Result<String> {
    let name = std::path::absolute(path)?.into_os_string().into_string();
    name.map_err(|_| anyhow!("the path of {} is not Unicode", path.display()))
}

/// The config with another scene. It names no output, so it cannot replace the original's picture.
fn config_for(text: &str, scene: &str) -> Result<String> {
    let quote = ['"', '\''].into_iter().find(|quote| !scene.contains([*quote, '\n', '\r']));
    let quote = quote.with_context(|| format!("a config cannot name {scene}"))?;
    let mut config = String::new();
    for line in text.lines() {
        let key = ini::entries(line).flatten().next().map(|entry| entry.key);
        match key.map(|key| key.rsplit(['/', '\\']).next().unwrap_or(key).to_lowercase()).as_deref()
        {
            Some("scene") => {
                config += &format!("{} = {quote}{scene}{quote}\n", key.unwrap_or_default())
            }
            Some("output") => {}
            _ => config += &format!("{line}\n"),
        }
    }
    Ok(config)
}

/// Says whether the name was free.
fn write_new(path: &Path, text: &str) -> Result<bool> {
    let written = File::create_new(path).and_then(|mut file| {
        write_to_disk(&mut file, text.as_bytes()).inspect_err(|_| drop(fs::remove_file(path)))
    });
    match written {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => Ok(false),
        other => other.map(|()| true).with_context(|| format!("cannot write {}", path.display())),
    }
}

#[cfg(test)]
mod tests {
    use aalab_scene::Config;
    use glam::DVec3;

    use super::*;

    fn load(path: &Path) -> Scene {
        Scene::load(path, &Default::default()).unwrap()
    }

    fn opened(path: &Path, config: Option<&Path>) -> (Scene, SceneFile) {
        let scene = load(path);
        let file = SceneFile::read(&scene.files, Staging::of(&scene), config).unwrap();
        (scene, file)
    }

    /// A course's folder, in which two meshes have one name.
    fn course() -> tempfile::TempDir {
        let folder = tempfile::tempdir().unwrap();
        let scene = r#"{"globalData": {"ambientCoeff": .5, "diffuseCoeff": 1, "specularCoeff": 1},
            "cameraData": {"position": [0, 0, 5], "focus": [0, 0, 0], "up": [0, 1, 0],
                "heightAngle": 90, "aperture": 0.5, "focalLength": 3},
            "depth": 2, "groups": [{"primitives": [{"type": "mesh", "meshFile": "old\\A.obj"},
                {"type": "mesh", "meshFile": "a.obj"}]}]}"#;
        for (name, text) in [
            ("scenes/a.json", scene),
            ("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"),
            ("old/a.obj", "v 0 0 1\nv 2 0 1\nv 0 1 1\nf 1 2 3\n"),
            (
                "a.ini",
                "[IO]\n scene = scenes/a.json\n output = a.png\n[Feature]\n shadows = true\n",
            ),
        ] {
            aalab_store::write_file(&folder.path().join(name), text.as_bytes()).unwrap();
        }
        folder
    }

    #[test]
    fn a_copy_with_the_same_camera_is_the_same_scene_and_replaces_nothing() {
        let (course, out) = (course(), tempfile::tempdir().unwrap());
        let config = course.path().join("a.ini");
        let (scene, file) = opened(&course.path().join("scenes/a.json"), Some(&config));
        for name in ["mine-1.json", "mine-2.ini"] {
            fs::write(out.path().join(name), "the user's").unwrap();
        }
        let saved = file.save(&[(0.0, Viewpoint::of(&scene.camera))], out.path(), "mine").unwrap();
        assert_eq!(saved, out.path().join("mine-3.ini"));
        for name in ["mine-1.json", "mine-2.ini"] {
            assert_eq!(fs::read_to_string(out.path().join(name)).unwrap(), "the user's");
        }
        let config = Config::load(&saved).unwrap();
        assert!(config.shadows && config.output.is_none());
        assert_eq!(config.scene, out.path().join("mine-3.json"));
        assert_eq!(load(&config.scene).content_hash, scene.content_hash);
    }

    #[test]
    fn a_models_flight_is_followed_under_the_light_that_it_was_flown_in() {
        let course = course();
        let (scene, file) = opened(&course.path().join("a.obj"), None);
        let keyframes = [(0.0, Viewpoint::at(DVec3::Z)), (2.0, Viewpoint::at(DVec3::X))];
        let saved = load(&file.save(&keyframes, course.path(), "flight").unwrap());
        assert_eq!(saved.camera_at(1.0, || 1.0).position, DVec3::new(0.5, 0.0, 0.5));
        assert_eq!((saved.sky, saved.integrator), (scene.sky, scene.integrator));
        let Some(aalab_scene::Child::Group(group)) = saved.root.children.last() else { panic!() };
        let [before, after] = [scene.root.lights[0], group.lights[0]].map(|sun| match sun.kind {
            LightKind::Directional { direction } => direction * sun.colour.as_dvec3(),
            _ => panic!("{sun:?}"),
        });
        assert!(before.abs_diff_eq(after, 1e-12), "{before} became {after}");
    }
}
