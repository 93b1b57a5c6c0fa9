//! The way from a container's space into an object's own.

use glam::{DAffine3, DMat3, DVec3, Mat3, Vec3};

/// A flattened shape keeps this share of its size as thickness.
const SLIVER: f64 = 1e-5;

/// `local = linear * (point - origin - time * motion)`
///
/// Subtracting first keeps the precision of small objects far from the container's origin.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transform {
    pub linear: Mat3,
    pub origin: Vec3,
    pub motion: Vec3,
}

impl Transform {
    /// Inverts a placement. A shape squashed to a line or a point has no area, and gives `None`.
    pub fn undoing(placement: &DAffine3, motion: DVec3) -> Option<Self> {
        let linear = with_thickness(placement.matrix3)?.inverse().as_mat3();
        let (origin, motion) = (placement.translation.as_vec3(), motion.as_vec3());
        let usable = linear.is_finite() && origin.is_finite() && motion.is_finite();
        usable.then_some(Self { linear, origin, motion })
    }

    /// The way into the object's space at the start of the shutter, before it is rounded.
    pub fn exact_inverse(placement: &DAffine3) -> Option<DAffine3> {
        Some(DAffine3 { matrix3: with_thickness(placement.matrix3)?, ..*placement }.inverse())
    }

    pub fn moves(&self) -> bool {
        self.motion != Vec3::ZERO
    }

    /// The placement at the start of the shutter.
    pub fn placement(&self) -> DAffine3 {
        DAffine3::from_mat3_translation(self.linear.as_dmat3().inverse(), self.origin.as_dvec3())
    }
}

/// Gives a matrix that flattens space onto a plane a sliver of thickness, so that it has an inverse.
fn with_thickness(matrix: DMat3) -> Option<DMat3> {
    let [x, y, z] = [matrix.x_axis, matrix.y_axis, matrix.z_axis];
    let faces = [y.cross(z), z.cross(x), x.cross(y)];
    let largest = faces.into_iter().max_by(|a, b| a.length().total_cmp(&b.length()))?;
    let (area, normal) = (largest.length(), largest.try_normalize()?);
    if matrix.determinant().abs() / area > 1e-9 * area.sqrt() {
        return Some(matrix);
    }
    // The cofactors along the plane's normal point down the direction that is lost.
    let lost = DVec3::from_array(faces.map(|face| face.dot(normal))).normalize();
    let lift = normal * SLIVER * area.sqrt();
    Some(DMat3::from_cols(x + lift * lost.x, y + lift * lost.y, z + lift * lost.z))
}
