//! The directions that shading uses in place of the geometry's own: the interpolated normal, and
//! the two axes of a normal map.

use crate::lanes::*;
use crate::trace::*;
use crate::world::Geometry;

/// A mesh's normal between its vertices. Where there are none, it is the geometric one.
pub struct SmoothNormal<S: Simd> {
    /// Of unit length, and on the side of the surface that the ray met.
    pub normal: Vector<S>,
    /// Its change along each edge of the footprint.
    pub tilts: [Vector<S>; 2],
    /// How far the curved surface that the normals stand for lies above the triangle (Hanika,
    /// "Hacking the Shadow Terminator", 2021).
    pub bulge: Real<S>,
}

impl<S: Simd> SmoothNormal<S> {
    #[inline(always)]
    pub fn geometric(surface: &Surface<S>, steps: [Vector<S>; 2]) -> Self {
        let bulge = Real::splat(surface.normal.simd(), 0.0);
        Self { normal: surface.normal, tilts: Patch::new(surface, steps).tilts, bulge }
    }

    /// Takes up the vertices' normals. Where `wound` holds, they belong to the triangle's front.
    /// Other files often disagree with their own winding, so the normals themselves tell the side.
    #[inline(always)]
    pub fn interpolate(
        &mut self,
        geometry: &Geometry,
        hit: &Hit<S>,
        surface: &Surface<S>,
        local_steps: [Vector<S>; 2],
        wound: Mask<S>,
    ) {
        let corners = geometry.attribute(hit, hit.found(), |mesh| &mesh.normals, [[0.0; 3]; 3]);
        let (weights, to_local) = (surface.weights(), &surface.to_local);
        let long = to_local.apply_transposed(xyz(corners.at(weights.uv)));
        let length = long.length();
        let is_smooth = length.gt(0.0);

        let [a, b, c] = [xyz(corners.0[0]), xyz(corners.0[1]), xyz(corners.0[2])];
        let opposed = to_local.apply_transposed(a + b + c).dot(surface.normal).lt(0.0);
        let scale = wound.select(hit.is_exit(), opposed).select(-length, length).safe_recip();
        self.normal = is_smooth.select(long * scale, self.normal);
        for (tilt, step) in self.tilts.iter_mut().zip(local_steps) {
            let change =
                corners.change([weights.gradients[0].dot(step), weights.gradients[1].dot(step)]);
            let change = to_local.apply_transposed(xyz(change)).across(self.normal) * scale;
            *tilt = is_smooth.select(change, *tilt);
        }

        // The weighted depth of the hit below the tangent plane of each vertex.
        let ([second, third], from_first) = (weights.uv, surface.local);
        let corners = [
            (1.0 - second - third, a.dot(from_first)),
            (second, b.dot(from_first - surface.edges[0])),
            (third, c.dot(from_first - surface.edges[1])),
        ];
        for (weight, height) in corners {
            self.bulge += (weight * (-height * scale).max(0.0)).max(0.0).only(is_smooth);
        }
    }
}

/// The x and y of a normal map whose z is `normal`. On a surface's back all three are reversed.
///
/// Without tangents at the vertices they follow `coordinates`.
#[inline(always)]
pub fn tangent_axes<S: Simd>(
    geometry: &Geometry,
    hit: &Hit<S>,
    surface: &Surface<S>,
    coordinates: &[Vector<S>; 2],
    normal: Vector<S>,
) -> [Vector<S>; 2] {
    let one = Real::splat(normal.simd(), 1.0);
    let side = hit.is_exit().select(-one, one);
    let given = geometry.attribute(hit, hit.found(), |mesh| &mesh.tangents, [[0.0; 4]; 3]);
    let sign = given.0[0][3];

    // The cofactors are the inverse, but for a factor. They are scaled so that no product overflows.
    let [x, y, z] = surface.to_local.columns;
    let shrink = (x.abs() + y.abs() + z.abs()).max_element().safe_recip();
    let (x, y, z) = (x * shrink, y * shrink, z * shrink);
    let cofactors = Matrix { columns: [y.cross(z), z.cross(x), x.cross(y)] };
    let mirror = one.copysign(x.dot(cofactors.columns[0]));
    let mut tangent = cofactors.apply_transposed(xyz(given.at(surface.weights().uv))) * mirror;
    let mut handedness = sign * mirror;

    let derived = sign.eq(0.0);
    if (derived & hit.found()).any() {
        let along_u = surface.to_local.apply_transposed(coordinates[0]);
        // v stays the same along this.
        let level = surface.to_local.apply_transposed(coordinates[1]).cross(surface.normal);
        let turn = one.copysign(level.dot(along_u));
        tangent = derived.select(level * turn, tangent);
        handedness = derived.select(turn * side, handedness);
    }
    let tangent = tangent.across(normal).normalised();
    [tangent * side, normal.cross(tangent) * handedness]
}
