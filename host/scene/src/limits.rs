//! The largest inputs that are accepted. Each is checked before the work or memory is spent.

/// The longest side of a render, in pixels.
pub const IMAGE_SIDE: u32 = 16_384;
/// The pixels of a render.
pub const IMAGE_PIXELS: u64 = 1 << 26;
/// Samples per pixel.
pub const SPP: u32 = 65_536;
/// Bounces after the eye ray.
pub const DEPTH: u32 = 256;

/// The longest side of a texture or other image file.
pub const TEXTURE_SIDE: u32 = 65_536;
/// The texels of one texture, and of all a scene's textures together.
pub const TEXELS: u64 = 1 << 27;
/// The side of a baked pattern, in texels.
pub const PATTERN_SIDE: u32 = 4096;

/// The bytes of a scene, config or other text file.
pub const TEXT_BYTES: u64 = 64 << 20;
/// The bytes of a mesh or image file.
pub const ASSET_BYTES: u64 = 1 << 30;
/// The triangles of all a scene's mesh files together.
pub const TRIANGLES: usize = 20_000_000;
/// The corners of one face of a mesh.
pub const FACE_CORNERS: usize = 1024;
/// The values in a glTF file's JSON, each of which takes far more memory than text.
pub const GLTF_VALUES: usize = 4_000_000;
/// The primitives that a glTF file's nodes place, with their instances.
pub const GLTF_PLACEMENTS: u64 = 2_000_000;
/// The keyframes of a glTF file's nodes.
pub const GLTF_KEYFRAMES: usize = 10_000_000;

/// Groups inside groups, counted through templates.
pub const NESTING: u32 = 200;
/// Primitives once templates are expanded. It fits in 32 bits.
pub const PRIMITIVES: u64 = 4_000_000_000;
/// Directional, point and spot lights once templates are expanded.
pub const LIGHTS: u64 = 10_000;
/// Emissive primitives once templates are expanded; each triangle of a mesh counts.
pub const EMITTERS: u64 = 1_000_000;

/// The shapes that the average line through a group meets. No search structure can skip shapes that
/// lie in one place, so a template that is copied and never moved would take for ever.
pub const OVERLAP: f64 = 2000.0;

/// The magnitude of a texel.
pub const NUMBER: f64 = 1e12;
/// The magnitude of a coordinate, or any other number in a scene or mesh that has no lower limit.
pub const COORDINATE: f64 = 1e15;
/// Texels across a shadow map.
pub const SHADOW_RESOLUTIONS: std::ops::RangeInclusive<u32> = 16..=8192;
/// The lamps times the square of that. With every cascade, their maps then take 1.3 GiB.
pub const SHADOW_TEXELS: u64 = 1 << 26;
/// The magnitude of a colour or coefficient, so that their products stay finite in `f32`.
pub const COLOUR: f64 = 1e6;
/// How far composed transforms may carry a point, so that squared lengths stay finite in `f32`.
/// It leaves room for a shape that is moved by the largest number.
pub const REACH: f64 = 2e15;
/// The size of a mesh, and of a scene with its camera, so that areas do not underflow in `f32`.
pub const LEAST_SIZE: f64 = 1e-10;
/// The distance of either from its origin, in its own sizes. Beyond it `f64` is too coarse.
pub const REMOTENESS: f64 = 1e9;

/// Checks the size of a render. The error is a cause, ready for a message.
pub fn check_image_size(width: u32, height: u32) -> Result<(), String> {
    check_size(width, height, IMAGE_SIDE, IMAGE_PIXELS)
}

pub(crate) fn check_size(width: u32, height: u32, side: u32, area: u64) -> Result<(), String> {
    if width == 0 || height == 0 {
        Err(format!("{width}x{height} has no pixels"))
    } else if width.max(height) > side || u64::from(width) * u64::from(height) > area {
        Err(format!("{width}x{height} is past the limit of {side} pixels a side and {area} in all"))
    } else {
        Ok(())
    }
}
