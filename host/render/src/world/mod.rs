//! A scene made ready for tracing.
//!
//! Placements are composed in double precision, and rounded to single only once they are relative
//! to the scene's camera. Rounding errors then grow with distance from the eye, as pixels do, and
//! not with distance from the scene's origin. No length in the tracer is absolute.

mod bvh;
mod emitters;
mod geometry;
mod instancing;
mod lamps;
mod meshes;
mod object;
mod pose;
mod transform;

use aalab_scene::{Coefficients, Fog, Material, Scene, Sky, Texture, Wrap, limits};
pub(crate) use bvh::{Bounds, Bvh, Child, Item, Node, WIDTH};
pub(crate) use emitters::{Emitters, LightSample, sampled_radiance};
pub(crate) use geometry::{Geometry, ObjectSet, Vast};
use glam::{DAffine3, DVec3, Vec3};
pub(crate) use lamps::Lamp;
pub use lamps::lamp_count;
pub(crate) use meshes::{Leaf, PlacedGroup, PlacedGroups, TriangleMesh, long_normal};
pub(crate) use object::{Form, Object};
pub(crate) use pose::Travel;
pub(crate) use transform::Transform;

use crate::lanes::{Simd, Vector};

/// Why a scene cannot be traced.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum RenderError {
    #[error("even as instances, the scene needs {needed} objects in memory; the limit is {limit}")]
    TooManyObjects { needed: u64, limit: u64 },
    #[error("the scene has more than {limit} emissive shapes and triangles")]
    TooManyEmitters { limit: usize },
    #[error("the scene and its camera span less than the limit of {:e} units", limits::LEAST_SIZE)]
    TooSmall,
    #[error(
        "the scene lies past the limit of {:e} times its own size from the origin",
        limits::REMOTENESS
    )]
    TooRemote,
}

/// Geometry, lights and materials, for any number of renders.
pub struct World {
    /// The point of the scene from which every position here is measured.
    pub(crate) origin: DVec3,
    pub(crate) geometry: Geometry,
    pub(crate) lamps: Vec<Lamp>,
    pub(crate) emitters: Emitters,
    pub(crate) coefficients: Coefficients,
    pub(crate) materials: Vec<Material>,
    pub(crate) textures: Vec<Texture>,
    /// Whether any surface has more than the course's do, such as a map, alpha or vertex normals.
    pub(crate) has_details: bool,
    pub(crate) sky: Option<Sky>,
    pub(crate) fog: Option<Fog>,
    /// The box that fog fills. It holds the geometry, the lamps and the scene's own camera, and stays
    /// the same whichever camera a render is given.
    pub(crate) bounds: Bounds,
    /// Whether any shape or lamp moves while the shutter is open.
    pub(crate) moves: bool,
}

impl World {
    /// Places every shape and light, and builds the hierarchies.
    pub fn new(scene: &Scene) -> Result<Self, RenderError> {
        let origin = scene.camera.position;
        let from_scene = DAffine3::from_translation(-origin);
        let meshes = scene.meshes.iter().map(TriangleMesh::new).collect();
        let geometry = instancing::build(scene, from_scene, meshes, None)?;
        let lamps = lamps::place(scene, from_scene, None);
        let seen = geometry.bounds().including(Vec3::ZERO);
        if !geometry.top.objects.is_empty() {
            check_precision(seen.size().into(), origin)?;
        }
        let bounds = (lamps.iter().filter_map(|lamp| lamp.position))
            .fold(seen.including(scene.camera.motion.as_vec3()), Bounds::including);
        let moves = moves(&geometry, &lamps);
        Ok(Self {
            origin,
            emitters: Emitters::new(&geometry, &scene.materials)?,
            geometry,
            lamps,
            coefficients: scene.coefficients,
            materials: scene.materials.clone(),
            textures: scene.textures.clone(),
            has_details: has_details(scene),
            sky: scene.sky,
            fog: scene.fog,
            bounds,
            moves,
        })
    }

    /// The colour of rays that leave the scene: linear in their height, from the horizon each way.
    #[inline(always)]
    pub(crate) fn background<S: Simd>(&self, direction: Vector<S>) -> Vector<S> {
        let simd = direction.simd();
        let Some(sky) = &self.sky else { return Vector::splat(simd, Vec3::ZERO) };
        Vector::splat(simd, sky.horizon)
            .along(Vector::splat(simd, sky.zenith - sky.horizon), direction.y.max(0.0))
            .along(Vector::splat(simd, sky.horizon - sky.ground), direction.y.min(0.0))
    }
}

fn has_details(scene: &Scene) -> bool {
    let is_plain =
        |it: &Material| it.maps.is_empty() && !it.has_cut_outs() && it.double_sided && !it.unlit;
    !scene.materials.iter().all(is_plain)
        || scene.meshes.iter().any(|mesh| !mesh.normals.is_empty() || !mesh.colours.is_empty())
        || scene.textures.iter().any(|texture| texture.wrap().contains(&Wrap::Clamp))
}

/// Refuses a scene whose squared lengths would underflow, or whose shapes double precision has
/// already moved by more than the tracer's own rounding.
fn check_precision(size: f64, place: DVec3) -> Result<(), RenderError> {
    if place.length() > limits::REMOTENESS * size {
        Err(RenderError::TooRemote)
    } else if size < limits::LEAST_SIZE {
        Err(RenderError::TooSmall)
    } else {
        Ok(())
    }
}

fn moves(geometry: &Geometry, lamps: &[Lamp]) -> bool {
    geometry.moves() || lamps.iter().any(Lamp::moves)
}
