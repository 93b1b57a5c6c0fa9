//! The space that shapes pass through while the shutter is open. A shadow map holds one moment, so it
//! cannot stand in for a ray that crosses this.

use super::Ray;
use crate::lanes::{Mask, Real, Simd};
use crate::world::{Bounds, Form, Geometry, Object};

/// More moving shapes than this share one box.
const MOST_BOXES: usize = 16;

#[derive(Default)]
pub struct Swept(Vec<Bounds>);

impl Swept {
    pub fn of(geometry: &Geometry) -> Self {
        let moves = |object: &Object| object.transform.moves();
        let moves_within: Vec<bool> =
            geometry.prototypes.iter().map(|set| set.objects.iter().any(moves)).collect();
        let moving = geometry.top.objects.iter().filter(|object| {
            moves(object)
                || matches!(object.form, Form::Instance(set) if moves_within[set as usize])
        });
        let around = |object: &Object| {
            let start = geometry.bounds_of(object.form).transformed(&object.transform.placement());
            let motion = object.transform.motion;
            let all = start.including(start.min + motion).including(start.max + motion);
            // Rays start a little off their surface.
            all.grown(1e-3 * all.size())
        };
        let boxes: Vec<Bounds> = moving.map(around).collect();
        match boxes.len() {
            ..=MOST_BOXES => Self(boxes),
            _ => Self(vec![boxes.into_iter().fold(Bounds::EMPTY, Bounds::union)]),
        }
    }

    /// The lanes that pass through it within `distance`.
    #[inline(always)]
    pub fn is_crossed<S: Simd>(&self, ray: &Ray<S>, distance: Real<S>) -> Mask<S> {
        let (origin, direction) = (ray.origin.to_array(), ray.direction.to_array());
        let mut crossed = Mask::splat(distance.simd(), false);
        for Bounds { min, max } in &self.0 {
            let (mut enter, mut exit) = (Real::splat(distance.simd(), 0.0), distance);
            for axis in 0..3 {
                let inverse = direction[axis].safe_recip();
                let (a, b) =
                    ((min[axis] - origin[axis]) * inverse, (max[axis] - origin[axis]) * inverse);
                (enter, exit) = (enter.max(a.min(b)), exit.min(a.max(b)));
            }
            crossed = crossed | enter.le(exit);
        }
        crossed
    }
}
