use aalab_scene::{LoadOptions, Scene, SceneError, limits};
use base64::Engine;
use base64::engine::general_purpose::{STANDARD, STANDARD_NO_PAD};
use serde_json::{Value, json};

use super::{File, PRIMITIVE, everything};
use crate::{Folder, images, lines, saved_forms};

fn load(folder: &Folder, name: &str, contents: impl AsRef<[u8]>) -> Result<Scene, SceneError> {
    Scene::load(&folder.write(name, contents), &LoadOptions::default())
}

#[test]
fn every_way_to_save_a_model_gives_the_same_scene() {
    let (folder, file) = (Folder::new(), everything());
    let expected = file.load().content_hash;
    folder.write("data/é 100%.bin", &file.bytes);
    folder.write("moved.bin", &file.bytes);
    let uris = [
        format!("data:application/octet-stream;base64,{}", STANDARD.encode(&file.bytes)),
        format!("data:;BASE64,{}", STANDARD_NO_PAD.encode(&file.bytes).replace('/', "%2F")),
        format!(
            "data:,{}",
            file.bytes.iter().map(|byte| format!("%{byte:02x}")).collect::<String>()
        ),
        "data/%C3%A9%20100%25.bin".to_owned(),
        ".\\Data\\é 100%.bin".to_owned(),
        "C:\\Users\\artist\\moved.bin".to_owned(),
    ];
    let texts = uris.map(|uri| format!("{:#}", file.with_buffer_at(uri)));
    let mut padded = file.glb();
    padded.extend([0; 3]);
    let forms = saved_forms(&texts[0]).into_iter().chain(texts.map(String::into_bytes));
    for (index, form) in forms.chain([padded]).enumerate() {
        assert_eq!(
            load(&folder, "MODEL.GLTF", form).unwrap().content_hash,
            expected,
            "form {index}"
        );
    }
}

#[test]
fn what_the_specification_allows_or_viewers_forgive_is_read() {
    let material = json!({"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}});
    let mut file = File::with_material(material);
    let expected = file.load().content_hash;
    file.attribute("_BATCHID", 0)
        .set("/nodes/0", "extras", "any value")
        .set("/nodes/0", "mesh", 0.0);
    file.set("/bufferViews/0", "target", 0).push("samplers", json!({"magFilter": 0}));
    file.json["textures"] =
        json!([{"sampler": 0, "extensions": {"EXT_texture_webp": {"source": 0}}}]);
    assert_eq!(file.load().content_hash, expected);
}

#[test]
fn the_files_of_a_model_are_listed() {
    let (folder, mut file) =
        (Folder::new(), File::with_material(json!({"normalTexture": {"index": 0}})));
    file.json["images"] = json!([{"uri": "bumps.png"}]);
    folder.write("model.bin", &file.bytes);
    let text = file.with_buffer_at("model.bin").to_string();
    let error = load(&folder, "model.gltf", &text).unwrap_err();
    assert!(error.assets.contains(&folder.write("bumps.png", images::png(1, 1, &[9; 4]))));
    let files = load(&folder, "model.gltf", &text).unwrap().files;
    assert_eq!(
        folder.shown(lines(files.iter().map(|file| file.display()))),
        "model.gltf\nmodel.bin\nbumps.png\n"
    );
}

#[test]
fn errors() {
    let folder = Folder::new();
    let original = File::with_material(json!({"normalTexture": {"index": 0}}));
    folder.write("model.bin", &original.bytes);
    folder.write("short.bin", &original.bytes[..40]);
    folder.write("image.ktx2", b"\xabKTX 20\xbb\r\n\x1a\n");
    let huge =
        b"GIF89a\xff\x7f\xff\x7f\x80\0\0\0\0\0\xff\xff\xff,\0\0\0\0\x01\0\x01\0\0\x02\x02D\x01\0;";
    folder.write("huge.gif", huge);
    let chain: Vec<_> = (1..=limits::NESTING)
        .map(|next| json!({"children": [next]}))
        .chain([json!({"mesh": 0})])
        .collect();
    let required = |name| ("", "extensionsRequired", json!([name]));
    let edits = [
        required("KHR_draco_mesh_compression"),
        required("EXT_meshopt_compression"),
        required("KHR_texture_basisu"),
        required("KHR_materials_pbrSpecularGlossiness"),
        required("VENDOR_thing"),
        ("/asset", "version", json!("1.0")),
        ("/asset", "minVersion", json!("2.1")),
        ("", "asset", Value::Null),
        ("/buffers/0", "uri", json!("absent.bin")),
        ("/buffers/0", "uri", json!("short.bin")),
        ("/buffers/0", "uri", json!("https://example.invalid/model.bin")),
        ("/buffers/0", "uri", json!("data:;base64,A*")),
        ("/buffers/0", "byteLength", json!(1_u64 << 40)),
        ("", "images", json!([{"uri": "image.ktx2"}])),
        ("", "images", json!([{"uri": "huge.gif"}])),
        ("/accessors/0", "count", json!(5)),
        ("/accessors/0", "count", json!(3)),
        ("/accessors/1", "count", json!(3)),
        ("/accessors/1", "type", json!("VEC2")),
        ("/accessors/3", "count", json!(1_u64 << 40)),
        ("/accessors/3", "componentType", json!(1)),
        ("/meshes/0/primitives/0/attributes", "POSITION", json!(9)),
        (PRIMITIVE, "material", json!(1)),
        ("/nodes/0", "children", json!([0])),
        ("/nodes/0", "scale", json!([1, 2])),
        ("/nodes/0", "scale", json!([1e39, 1, 1])),
        ("", "nodes", json!(chain)),
    ];
    let edited = edits.map(|(object, key, value)| {
        let mut json = original.with_buffer_at("model.bin");
        json.pointer_mut(object).unwrap()[key] = value;
        format!("{json:#}").into_bytes()
    });
    let glb = original.glb();
    let damaged: [&[u8]; 6] = [
        b"",
        b"{\"asset\":",
        b"glTF\x02\0\0\0\x04\0\0\0",
        b"glTF\x01\0\0\0",
        &glb[..glb.len() - 1],
        b"version https://git-lfs",
    ];
    let files = edited.iter().map(Vec::as_slice).chain(damaged);
    insta::assert_snapshot!(
        folder.shown(lines(files.map(|bytes| load(&folder, "model.gltf", bytes).unwrap_err())))
    );
}

#[test]
fn notices() {
    let (folder, mut file) = (Folder::new(), everything());
    let used =
        ["KHR_texture_transform", "KHR_materials_clearcoat", "KHR_materials_pbrSpecularGlossiness"];
    file.set("", "extensionsUsed", json!(used))
        .set("/nodes/2", "camera", 0)
        .push("scenes", json!({}));
    file.set("/animations/0/samplers/0", "output", 3);
    folder.write("model.bin", &file.bytes);
    let scene = load(&folder, "model.gltf", format!("{:#}", file.with_buffer_at("model.bin")));
    insta::assert_snapshot!(folder.shown(lines(scene.unwrap().notices)));
}
