//! The attributes of a triangle's three vertices, and their values between them.

use aalab_scene::Mesh;

use super::Hit;
use crate::lanes::{Mask, Real, Simd, Vector, gather, vector};
use crate::world::{Form, Geometry};

/// An attribute of `N` numbers at each corner of each lane's triangle.
#[derive(Clone, Copy)]
pub struct Corners<S: Simd, const N: usize>(pub [[Real<S>; N]; 3]);

impl Geometry {
    /// An attribute for the active lanes, of which there must be one. Solids, and meshes that lack
    /// the attribute, get `absent`.
    #[inline(always)]
    pub(crate) fn attribute<S: Simd, T: Copy + Into<[f32; N]>, const N: usize>(
        &self,
        hit: &Hit<S>,
        active: Mask<S>,
        values: impl Fn(&Mesh) -> &[T],
        absent: [[f32; N]; 3],
    ) -> Corners<S, N> {
        Corners(gather(
            active,
            [hit.object, hit.part],
            #[inline(always)]
            |object, part| {
                let Form::Mesh(mesh) = self.top.objects[object].form else { return absent };
                let mesh = &*self.meshes[mesh as usize].source;
                let values = values(mesh);
                if values.is_empty() {
                    return absent;
                }
                let [a, b, c] = mesh.triangles[part];
                [values[a as usize].into(), values[b as usize].into(), values[c as usize].into()]
            },
        ))
    }
}

impl<S: Simd, const N: usize> Corners<S, N> {
    /// The value where the second and third corners have these weights.
    #[inline(always)]
    pub fn at(&self, weights: [Real<S>; 2]) -> [Real<S>; N] {
        let mut value = self.change(weights);
        for (value, first) in value.iter_mut().zip(self.0[0]) {
            *value += first;
        }
        value
    }

    /// The change of the value as those weights change.
    #[inline(always)]
    pub fn change(&self, [second, third]: [Real<S>; 2]) -> [Real<S>; N] {
        let [a, mut b, c] = self.0;
        for index in 0..N {
            b[index] = (b[index] - a[index]).mul_add(second, (c[index] - a[index]) * third);
        }
        b
    }
}

/// The first three numbers of an attribute.
#[inline(always)]
pub fn xyz<S: Simd, const N: usize>(values: [Real<S>; N]) -> Vector<S> {
    vector(values[0], values[1], values[2])
}
