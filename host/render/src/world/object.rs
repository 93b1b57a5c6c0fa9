//! One shape or instance, in its place.

use super::Transform;
use crate::ShapeKind;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    /// A convex analytic shape.
    Solid(ShapeKind),
    Mesh(u32),
    /// A copy of a prototype, which holds solids only.
    Instance(u32),
}

#[derive(Clone, Copy, Debug)]
pub struct Object {
    pub transform: Transform,
    pub form: Form,
    pub material: u32,
    /// Whether the camera sees through the backs of its triangles.
    pub single_sided: bool,
    pub has_cut_outs: bool,
    /// Objects with the same number hang under the same keyframes, and so move as one.
    pub rig: u32,
}
