//! Which of a file's extensions are read, refused or left out.

use serde_json::Value;

use super::source::Source;
use crate::SceneError;
use crate::error::excerpt;
use crate::reader::assets::Assets;

const READ: [&str; 7] = [
    "KHR_lights_punctual",
    "KHR_materials_emissive_strength",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_texture_transform",
    "EXT_mesh_gpu_instancing",
    "EXT_texture_webp",
];

/// The command of glTF Transform that writes a file without an extension.
fn conversion(extension: &str) -> Option<&'static str> {
    match extension {
        "KHR_draco_mesh_compression" | "EXT_meshopt_compression" | "KHR_meshopt_compression" => {
            Some("copy IN OUT.glb")
        }
        "KHR_texture_basisu" => Some("ktxdecompress IN OUT.glb"),
        "EXT_texture_avif" => Some("png --formats \"*\" IN OUT.glb"),
        "KHR_materials_pbrSpecularGlossiness" => Some("metalrough IN OUT.glb"),
        _ => None,
    }
}

pub(super) fn check(source: &Source, root: &Value, assets: &mut Assets) -> Result<(), SceneError> {
    let unread = |key: &str| -> Vec<&str> {
        let names = root[key].as_array().into_iter().flatten().filter_map(Value::as_str);
        names.filter(|name| !READ.contains(name)).collect()
    };
    let command =
        |name| conversion(name).map(|command| format!("`npx @gltf-transform/cli {command}`"));
    if let Some(&name) = unread("extensionsRequired").first() {
        let hint = command(name).map_or_else(
            || "export it again without that, or take the name out of this list".to_owned(),
            |command| format!("convert it with {command}"),
        );
        let cause = format!("the file needs {}, which is unsupported; {hint}", excerpt(name));
        return Err(source.error("extensionsRequired", cause));
    }
    for name in unread("extensionsUsed") {
        // The other conversions only lead to what the file already has in reserve.
        let hint = (command(name).filter(|_| name.starts_with("KHR_materials")))
            .map_or_else(String::new, |command| format!("; {command} converts it"));
        let text = format!("leaving out the extension {}{hint}", excerpt(name));
        source.notice(assets, "extensionsUsed", text);
    }
    Ok(())
}
