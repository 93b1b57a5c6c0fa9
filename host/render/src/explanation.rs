//! What `--explain` tells of a pixel's samples.

use glam::{DVec2, Vec2};

use crate::ShapeKind;

/// One camera sample, with all that it met.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub struct ExplainedSample {
    /// In pixels from the image's top left corner.
    pub film_xy: [f32; 2],
    /// The sample's share of the pixel.
    pub weight: f32,
    pub colour: [f32; 3],
    pub hits: Vec<ExplainedHit>,
}

/// One surface that a sample's rays met.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub struct ExplainedHit {
    /// 0 for the eye ray.
    pub bounce: u32,
    pub shape: ShapeKind,
    pub distance: f32,
    pub position: [f32; 3],
    /// The geometric normal.
    pub normal: [f32; 3],
    /// That of the base colour, or else of the first map that the surface has.
    pub lookup: Option<ExplainedLookup>,
    /// Absent unless the scene has maps, cut-outs or vertex attributes, or is lit directly.
    #[serde(default)]
    pub details: Option<ExplainedDetails>,
}

/// What maps and vertex attributes made of a surface.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub struct ExplainedDetails {
    /// The share of the ray that the surface stopped.
    pub opacity: f32,
    /// Absent where the ray went through a cut-out, and nothing was shaded.
    pub shading_normal: Option<[f32; 3]>,
    /// Each look-up, after the name of its map.
    pub maps: Vec<(String, ExplainedLookup)>,
}

/// One texture look-up, as the filter received it.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub struct ExplainedLookup {
    /// An index into the scene's textures.
    pub texture: usize,
    pub uv: [f32; 2],
    pub duv_dx: [f32; 2],
    pub duv_dy: [f32; 2],
    /// log2 of the longer derivative in texels, not clamped to the levels that exist.
    pub level: f32,
    pub anisotropy: f32,
}

impl ExplainedLookup {
    pub(crate) fn new(
        texture: usize,
        (width, height): (u32, u32),
        uv: [f32; 2],
        [duv_dx, duv_dy]: [[f32; 2]; 2],
    ) -> Self {
        let size = DVec2::new(width.into(), height.into());
        let [across, down] = [duv_dx, duv_dy].map(|step| Vec2::from(step).as_dvec2() * size);
        // The footprint's axes are the singular values of the two derivatives.
        let (squares, area) =
            (across.length_squared() + down.length_squared(), across.perp_dot(down).abs());
        let major_squared =
            (squares + (squares * squares - 4.0 * area * area).max(0.0).sqrt()) / 2.0;
        Self {
            texture,
            uv,
            duv_dx,
            duv_dy,
            level: across.length().max(down.length()).max(1e-30).log2() as f32,
            anisotropy: (major_squared / area.max(1e-60)).clamp(1.0, 1e9) as f32,
        }
    }
}
