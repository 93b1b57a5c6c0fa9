//! The JSON Schema of scene files, and the tests that hold it to the reader.

/// A JSON Schema (draft 2020-12) for scene files, with which editors complete and check them.
pub const SCENE_SCHEMA: &str = include_str!("../../scene.schema.json");

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use serde_json::{Value, json};

    use super::super::{keys, light, material, primitive};
    use super::SCENE_SCHEMA;
    use crate::{LoadOptions, Scene, pattern};

    /// Each kind of object: its place in the schema, its place in [`full_scene`], and its keys.
    const OBJECTS: [(&str, &str, &[&str]); 12] = [
        ("", "", keys::ROOT),
        ("/$defs/globalData", "/globalData", keys::GLOBAL_DATA),
        ("/$defs/sky", "/globalData/sky", keys::SKY),
        ("/$defs/fog", "/globalData/fog", keys::FOG),
        ("/$defs/cameraData", "/cameraData", keys::CAMERA),
        ("/$defs/group", "/groups/0", keys::GROUP),
        ("/$defs/cameraKeyframe", "/cameraData/keyframes/0", keys::CAMERA_KEYFRAME),
        ("/$defs/groupKeyframe", "/groups/0/keyframes/0", keys::GROUP_KEYFRAME),
        ("/$defs/light", "/groups/0/lights/0", keys::LIGHT),
        ("/$defs/primitive", "/groups/0/primitives/0", keys::PRIMITIVE),
        ("/$defs/texturePattern", "/groups/0/primitives/0/texturePattern", keys::PATTERN),
        ("/$defs/mapObject", "/groups/0/primitives/0/normalMap", keys::MAP),
    ];

    fn full_scene() -> Value {
        json!({
            "globalData": {"ambientCoeff": 1, "diffuseCoeff": 1, "specularCoeff": 1,
                "sky": {"zenith": [0, 0, 1]}, "fog": {"density": 1}},
            "cameraData": {"position": [0, 0, 1], "look": [1, 2, 3], "up": [0, 1, 0], "heightAngle": 30,
                "keyframes": [{"time": 1, "look": [1, 2, 3]}]},
            "groups": [{
                "keyframes": [{"time": 1}],
                "lights": [{"type": "spot", "color": [1, 1, 1], "direction": [0, -1, 0],
                    "attenuationCoeff": [1, 0, 0], "angle": 30, "penumbra": 10}],
                "primitives": [{"type": "cube", "baseColor": [1, 1, 1],
                    "normalMap": {"pattern": {"type": "dots"}},
                    "texturePattern": {"type": "dots", "size": 4096}}]
            }]
        })
    }

    fn schema() -> Value {
        serde_json::from_str(SCENE_SCHEMA).unwrap()
    }

    fn load_with(place: &str, key: &str, value: Option<Value>) -> Option<Scene> {
        let mut scene = full_scene();
        let object = scene.pointer_mut(place).unwrap().as_object_mut().unwrap();
        match value {
            Some(value) => object.insert(key.to_owned(), value),
            None => object.remove(key),
        };
        Scene::parse(&scene.to_string(), "scene.json".as_ref(), &LoadOptions::default()).ok()
    }

    fn properties<'a>(schema: &'a Value, definition: &str) -> &'a serde_json::Map<String, Value> {
        schema.pointer(definition).unwrap()["properties"].as_object().unwrap()
    }

    #[test]
    fn lists_the_readers_keys_and_types() {
        let schema = schema();
        for (definition, _, keys) in OBJECTS {
            let listed: BTreeSet<_> =
                properties(&schema, definition).keys().map(|key| &**key).collect();
            assert_eq!(listed, keys.iter().copied().collect(), "{definition}");
        }
        fn names<T>(types: &[(&str, T)]) -> Value {
            types.iter().map(|(name, _)| *name).collect()
        }
        let listed = |definition| properties(&schema, definition)["type"]["enum"].clone();
        assert_eq!(listed("/$defs/light"), names(light::TYPES));
        assert_eq!(listed("/$defs/primitive"), names(primitive::TYPES));
        assert_eq!(listed("/$defs/texturePattern"), names(pattern::FIGURES));
        let words = |definition, key: &str| properties(&schema, definition)[key]["enum"].clone();
        assert_eq!(words("/$defs/primitive", "alphaMode"), names(material::ALPHA_MODES));
        assert_eq!(words("/$defs/mapObject", "wrap"), names(material::WRAPS));
    }

    #[test]
    fn requires_what_the_reader_requires() {
        let schema = schema();
        for (definition, place, keys) in OBJECTS {
            let object = schema.pointer(definition).unwrap();
            // The full scene's camera has `look`, and its light is a spot.
            let lists = [
                &object["required"],
                &object["else"]["required"],
                &object["oneOf"][0]["required"],
                &object["allOf"][2]["then"]["required"],
            ];
            for key in keys {
                let is_required = lists
                    .iter()
                    .filter_map(|list| list.as_array())
                    .any(|list| list.contains(&json!(key)));
                assert_eq!(load_with(place, key, None).is_none(), is_required, "{place}/{key}");
            }
        }
    }

    #[test]
    fn has_the_readers_ranges_and_defaults() {
        let schema = schema();
        let mut ranges = 0;
        for (definition, place, _) in OBJECTS {
            for (key, property) in properties(&schema, definition) {
                if let Some(default) = property.get("default") {
                    let hash = |value| load_with(place, key, value).unwrap().content_hash;
                    assert_eq!(hash(Some(default.clone())), hash(None), "{place}/{key}");
                }
                let target = property["$ref"].as_str().and_then(|name| schema.pointer(&name[1..]));
                let triple = target.filter(|target| target["maxItems"] == 3);
                let number = triple.map_or(property, |triple| &triple["items"]);
                let (Some(low), Some(high)) =
                    (number["minimum"].as_f64(), number["maximum"].as_f64())
                else {
                    continue;
                };
                if key == "focus" {
                    continue;
                }
                let step = |bound: f64| {
                    number["multipleOf"].as_f64().unwrap_or(1e-9 * (1.0 + bound.abs()))
                };
                for (value, is_valid) in [
                    (low, true),
                    (high, true),
                    (low - step(low), false),
                    (high + step(high), false),
                ] {
                    let value = if triple.is_some() { json!([value, 0, 0]) } else { json!(value) };
                    let loaded = load_with(place, key, Some(value.clone()));
                    assert_eq!(loaded.is_some(), is_valid, "{place}/{key} = {value}");
                }
                ranges += 1;
            }
        }
        assert!(ranges > 40, "only {ranges} ranges were found");
    }
}
