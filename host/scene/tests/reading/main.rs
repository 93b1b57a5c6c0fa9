//! The readers, tried through files as users would give them.

mod configs;
mod course;
mod gltf;
mod hints;
mod image_kinds;
mod images;
mod keyframes;
mod lenses;
mod limits;
mod maps;
mod meshes;
mod mtl;
mod mutations;
mod patterns;
mod scenes;
mod spellings;

use std::fmt::Display;
use std::fs;
use std::path::PathBuf;

use aalab_scene::{LoadOptions, Scene, SceneError};

const SETTING: &str = r#"{
"globalData": {"ambientCoeff": 0.5, "diffuseCoeff": 0.5, "specularCoeff": 0.5},
"cameraData": {"position": [0, 0, 5], "look": [0, 0, -1], "up": [0, 1, 0], "heightAngle": 30},
"#;

/// A scene's text, with `rest` from line 4.
fn scene_with(rest: &str) -> String {
    format!("{SETTING}{rest}\n}}")
}

fn scene_with_group(keys: &str) -> String {
    scene_with(&format!(r#""groups": [{{{keys}}}]"#))
}

fn scene_with_primitive(keys: &str) -> String {
    scene_with_group(&format!(r#""primitives": [{{{keys}}}]"#))
}

fn parse(text: &str) -> Result<Scene, SceneError> {
    Scene::parse(text, "scenes/scene.json".as_ref(), &LoadOptions::default())
}

/// One line for each message, for a snapshot.
fn lines(messages: impl IntoIterator<Item = impl Display>) -> String {
    messages.into_iter().map(|message| format!("{message}\n")).collect()
}

/// A temporary folder of files.
struct Folder(tempfile::TempDir);

impl Folder {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, contents).unwrap();
        path
    }

    fn load(&self, text: impl AsRef<[u8]>) -> Result<Scene, SceneError> {
        Scene::load(&self.write("scenes/scene.json", text), &LoadOptions::default())
    }

    /// A message without the folder's own name.
    fn shown(&self, message: impl Display) -> String {
        let folder = format!("{}{}", self.0.path().display(), std::path::MAIN_SEPARATOR);
        message.to_string().replace(&folder, "").replace('\\', "/")
    }
}

/// The same text as editors save it.
fn saved_forms(text: &str) -> Vec<Vec<u8>> {
    let marked = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    vec![
        marked.clone().into_bytes(),
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        text.replace('\n', "\r").into_bytes(),
        format!("\n\n{}\n\n", text.replace('\n', " \t\n")).into_bytes(),
    ]
}
