//! A file's JSON, parsed and checked, with its buffers.

use std::borrow::Cow;
use std::path::Path;

use glam::DVec3;
use gltf::json::mesh::{Primitive, Semantic};
use gltf::json::validation::{Checked, Error, Validate};
use gltf::json::{Accessor, Index, Root, buffer};
use serde_json::Value;

use super::buffers::{self, Buffer};
use super::extensions;
use super::source::Source;
use crate::error::excerpt;
use crate::reader::assets::Assets;
use crate::{SceneError, files, json, limits};

const OLD: &str = "glTF 1.0 is unsupported; convert it with `npx gltf-pipeline -i IN -o OUT.glb`";

/// Every index in `root` is in range, apart from those in animations and extensions.
pub(super) struct Document<'a> {
    pub source: Source<'a>,
    pub root: Root,
    /// By node. The crate rounds them to single precision, which moves far nodes apart.
    pub translations: Vec<DVec3>,
    pub buffers: Vec<Buffer<'a>>,
}

impl<'a> Document<'a> {
    pub fn read(bytes: &'a [u8], path: &'a Path, assets: &mut Assets) -> Result<Self, SceneError> {
        let refuse = |cause: String| SceneError::new(path, None, cause);
        let (json_bytes, binary) = chunks(bytes).map_err(refuse)?;
        if json_bytes.iter().filter(|byte| matches!(byte, b',' | b'{' | b'[')).count()
            > limits::GLTF_VALUES
        {
            return Err(refuse(format!(
                "the JSON is past the limit of {} values",
                limits::GLTF_VALUES
            )));
        }
        let text = files::decode_text(json_bytes, path)?;
        let mut value: Value = serde_json::from_str(&text).map_err(|error| {
            json::parse(&text, path)
                .err()
                .unwrap_or_else(|| refuse(format!("not valid JSON: {error}")))
        })?;
        let translations = translations(&value);
        let mut document = Self {
            source: Source { path, text },
            root: Root::default(),
            translations,
            buffers: Vec::new(),
        };
        document.check_version(&value)?;
        extensions::check(&document.source, &value, assets)?;
        suit_to_crate(&mut value);
        document.root = serde_path_to_error::deserialize(value).map_err(|error| {
            document.error(&error.path().to_string(), excerpt(&error.inner().to_string()))
        })?;
        document.validate()?;
        document.buffers = buffers::load(&document.source, &document.root.buffers, binary, assets)?;
        Ok(document)
    }

    pub fn error(&self, key: &str, cause: impl Into<String>) -> SceneError {
        self.source.error(key, cause)
    }

    pub fn notice(&self, assets: &mut Assets, key: &str, text: impl Into<String>) {
        self.source.notice(assets, key, text);
    }

    pub fn view(&self, index: Index<buffer::View>) -> Result<&[u8], SceneError> {
        let view = &self.root.buffer_views[index.value()];
        let buffer = (self.buffers[view.buffer.value()].as_ref())
            .map_err(|cause| self.error(&format!("buffers[{}].uri", view.buffer), cause))?;
        let (start, length) = (view.byte_offset.unwrap_or_default().0, view.byte_length.0);
        let bytes = buffer.get(start as usize..).and_then(|rest| rest.get(..length as usize));
        bytes.ok_or_else(|| {
            let (end, size) = (start.saturating_add(length), buffer.len());
            let cause =
                format!("this ends at byte {end} of a buffer of {size}; is the file cut short?");
            self.error(&format!("bufferViews[{index}]"), cause)
        })
    }

    fn check_version(&self, value: &Value) -> Result<(), SceneError> {
        let (asset, is_old) = (&value["asset"], value["meshes"].is_object());
        match (asset["version"].as_str(), asset["minVersion"].as_str()) {
            (Some(version), None | Some("2.0")) if version.split('.').next() == Some("2") => Ok(()),
            (version, _) if is_old || version.is_some_and(|version| version.starts_with('1')) => {
                Err(self.error("asset.version", OLD))
            }
            (Some(version), least) => {
                let version = excerpt(least.unwrap_or(version));
                Err(self.error("asset", format!("glTF {version} is unsupported; 2.0 is read")))
            }
            (None, _) => Err(self.error("", "this is not a glTF file: it has no asset.version")),
        }
    }

    fn validate(&self) -> Result<(), SceneError> {
        const ABSENT: &str = "the file has nothing with this index";
        // The crate follows this one index before it checks it.
        for (index, mesh) in self.root.meshes.iter().enumerate() {
            for (part, primitive) in mesh.primitives.iter().enumerate() {
                let positions = attribute(primitive, Semantic::Positions);
                if positions.is_some_and(|at| self.root.get(at).is_none()) {
                    let key = format!("meshes[{index}].primitives[{part}].attributes.POSITION");
                    return Err(self.error(&key, ABSENT));
                }
            }
        }
        // What is not read here, or is read although the crate refuses it.
        let is_harmless = |key: &str, error| match error {
            Error::Unsupported => true,
            Error::Missing => key.contains("POSITION") || key.ends_with("].bufferView"),
            Error::Invalid => {
                [".min", ".max", "Filter", ".target", "name>"].iter().any(|end| key.ends_with(end))
            }
            Error::IndexOutOfBounds | Error::Oversize => false,
        };
        let mut first = None;
        self.root.validate(&self.root, gltf::json::Path::new, &mut |path, error| {
            let key = path().0.replace("[\"", ".").replace("\"]", "");
            if first.is_none() && !is_harmless(&key, error) {
                first = Some((key.replace("khrLightsPunctual", "KHR_lights_punctual"), error));
            }
        });
        match first {
            None => Ok(()),
            Some((key, Error::IndexOutOfBounds)) => Err(self.error(&key, ABSENT)),
            Some((key, Error::Missing)) => Err(self.error(&key, "something is missing here")),
            Some((key, _)) => Err(self.error(&key, "glTF does not allow this value")),
        }
    }
}

pub(super) fn attribute(primitive: &Primitive, semantic: Semantic) -> Option<Index<Accessor>> {
    primitive.attributes.get(&Checked::Valid(semantic)).copied()
}

/// The JSON, and a GLB's binary chunk.
type Chunks<'a> = (&'a [u8], Option<Cow<'a, [u8]>>);

fn chunks(bytes: &[u8]) -> Result<Chunks<'_>, String> {
    const HEADER: usize = 12;
    if bytes.starts_with(b"version https://git-lfs") {
        return Err("this is a Git LFS pointer, not the model; run git lfs pull".to_owned());
    } else if !bytes.starts_with(b"glTF") {
        return Ok((bytes, None));
    }
    let word = |at| bytes.get(at..)?.first_chunk().map(|&word| u32::from_le_bytes(word) as usize);
    if word(4) == Some(1) {
        return Err(OLD.to_owned());
    }
    // The crate takes the header's length on trust.
    let whole = word(8).filter(|&length| length >= HEADER).and_then(|length| bytes.get(..length));
    let glb = gltf::Glb::from_slice(whole.ok_or("the GLB is cut short")?)
        .map_err(|error| format!("the GLB is damaged ({error})"))?;
    // It follows its own header of 8 bytes. Some writers pad it with zeros, in place of spaces.
    let text = &bytes[HEADER + 8..][..glb.json.len()];
    let end = text.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
    Ok((&text[..end], glb.bin))
}

fn translations(root: &Value) -> Vec<DVec3> {
    let translation = |node: &Value| {
        let (list, start) = node.get("matrix").map_or((&node["translation"], 0), |list| (list, 12));
        DVec3::from([0, 1, 2].map(|axis| list[start + axis].as_f64().unwrap_or(0.0)))
    };
    root["nodes"].as_array().into_iter().flatten().map(translation).collect()
}

/// Rewrites what glTF allows and the crate does not.
fn suit_to_crate(root: &mut Value) {
    fn drop_extras_and_fractions(value: &mut Value) {
        match value {
            Value::Object(entries) => {
                entries.retain(|key, value| key != "extras" && !value.is_null());
                entries.values_mut().for_each(drop_extras_and_fractions);
            }
            Value::Array(items) => items.iter_mut().for_each(drop_extras_and_fractions),
            // An index may be written as 1.0.
            Value::Number(number) if number.is_f64() => {
                let whole = |number: &f64| *number == f64::from(*number as u32);
                if let Some(number) = number.as_f64().filter(whole) {
                    *value = (number as u32).into();
                }
            }
            _ => {}
        }
    }
    fn items<'a>(value: &'a mut Value, key: &str) -> impl Iterator<Item = &'a mut Value> + use<'a> {
        value.get_mut(key).and_then(Value::as_array_mut).into_iter().flatten()
    }
    drop_extras_and_fractions(root);
    for scene in items(root, "scenes").filter_map(Value::as_object_mut) {
        scene.entry("nodes").or_insert(Value::Array(Vec::new()));
    }
    // An extension's channel may aim at no node, and is given one that no file has.
    for channel in items(root, "animations").flat_map(|animation| items(animation, "channels")) {
        if let Some(target) = channel.get_mut("target").and_then(Value::as_object_mut) {
            target.entry("node").or_insert(u32::MAX.into());
        }
    }
}
