//! The keys of each kind of object in a scene file.

pub const ROOT: &[&str] = &[
    "$schema",
    "name",
    "description",
    "globalData",
    "cameraData",
    "templateGroups",
    "groups",
    "integrator",
    "depth",
    "frameRate",
];
pub const GLOBAL_DATA: &[&str] =
    &["ambientCoeff", "diffuseCoeff", "specularCoeff", "transparentCoeff", "sky", "fog"];
pub const SKY: &[&str] = &["zenith", "horizon", "ground"];
pub const FOG: &[&str] = &["density", "albedo", "anisotropy"];
pub const CAMERA: &[&str] = &[
    "position",
    "up",
    "heightAngle",
    "look",
    "focus",
    "aperture",
    "focalLength",
    "motion",
    "keyframes",
    "interpolation",
];
pub const GROUP: &[&str] = &[
    "name",
    "translate",
    "rotate",
    "scale",
    "matrix",
    "lights",
    "primitives",
    "groups",
    "motion",
    "keyframes",
    "interpolation",
];
pub const CAMERA_KEYFRAME: &[&str] =
    &["time", "position", "look", "focus", "up", "heightAngle", "focalLength"];
pub const GROUP_KEYFRAME: &[&str] = &["time", "translate", "rotate", "scale"];
pub const LIGHT: &[&str] =
    &["type", "color", "name", "direction", "attenuationCoeff", "angle", "penumbra"];
pub const PRIMITIVE: &[&str] = &[
    "type",
    "ambient",
    "diffuse",
    "specular",
    "shininess",
    "reflective",
    "transparent",
    "ior",
    "blend",
    "textureFile",
    "textureU",
    "textureV",
    "meshFile",
    "bumpMapFile",
    "bumpMapU",
    "bumpMapV",
    "texturePattern",
    "emissive",
    "baseColor",
    "metallic",
    "roughness",
    "abbe",
    "baseColorMap",
    "metallicRoughnessMap",
    "normalMap",
    "emissiveMap",
    "occlusionMap",
    "alphaMap",
    "alpha",
    "alphaMode",
    "alphaCutoff",
    "unlit",
    "radii",
    "thickness",
    "diameter",
];
/// The last three are a lens's alone.
pub const OTHER_THAN_LENS: &[&str] = PRIMITIVE.split_at(PRIMITIVE.len() - 3).0;
pub const MAP: &[&str] = &["file", "pattern", "repeats", "offset", "wrap", "strength"];
pub const PATTERN: &[&str] = &["type", "colors", "size", "count", "width"];

/// Whether a primitive's key is part of its material.
pub fn is_of_material(key: &str) -> bool {
    OTHER_THAN_LENS.contains(&key)
        && !["type", "meshFile"].contains(&key)
        && !key.starts_with("bumpMap")
}
