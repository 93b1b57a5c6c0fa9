//! A lamp's distances to the first surfaces that it sees, which stand in for shadow rays
//! (Williams, "Casting Curved Shadows on Curved Surfaces", 1978).

use std::f32::consts::FRAC_1_SQRT_2;

use super::departure::ROUNDING;
use super::ray::{INWARDS, NOTHING};
use super::{Cascade, LightView, Ray};
use crate::lanes::*;
use crate::{ShadowMapping, World};

pub struct ShadowMap {
    pub view: LightView,
    mapping: ShadowMapping,
    /// From the finest to the one that covers the view's whole window.
    pub cascades: Vec<Cascade>,
}

impl ShadowMap {
    /// With distances that have yet to be traced. `seen` are points that the camera sees, nearest
    /// first, each with the length there of the picture's longer side.
    pub fn new(view: LightView, mapping: ShadowMapping, seen: &[(glam::Vec3, f32)]) -> Self {
        // The border holds the reads that jitter and bias take beyond a window.
        let border = (mapping.jitter + mapping.bias * reach(mapping) + 1.0).ceil();
        let place = |&(point, picture): &(glam::Vec3, f32)| {
            dispatch!(simd => {
                let [x, y] = view.place(Vector::splat(simd, point));
                let (_, scale) = view.distance(Vector::splat(simd, point));
                (glam::vec2(x.lane(0), y.lane(0)), picture / scale.lane(0))
            })
        };
        let cascades = Cascade::fit(&view, seen.iter().map(place), mapping.resolution, border);
        Self { view, mapping, cascades }
    }

    /// The active lanes that the lamp lights. `ray` is the shadow ray that the map stands in for,
    /// `normal` that of its surface or zero in fog, and `square` the sampler's point for the jitter.
    #[inline(always)]
    pub fn lit<S: Simd>(
        &self,
        world: &World,
        ray: &Ray<S>,
        normal: Vector<S>,
        square: [Real<S>; 2],
        active: Mask<S>,
    ) -> Mask<S> {
        let mut point = ray.origin;
        let on_surface = active & !ray.source.object.eq(NOTHING);
        if world.moves && on_surface.any() {
            // The map holds mid-shutter. Anywhere else, a moving shape would lie in its own shadow.
            let shape = [ray.source.object, ray.source.part & !INWARDS];
            let motion =
                gather(on_surface, shape, |object, part| world.shutter_motion(object, part));
            point = point.along(motion.only(on_surface), 0.5 - ray.time);
        }
        let (mut left, mut shadowed) = (active, Mask::splat(normal.simd(), false));
        let place = self.view.place(point);
        for cascade in &self.cascades {
            let own = left & cascade.covers(place);
            if own.any() {
                let (place, distance) = self.read_of(point, ray, normal, square, cascade.texel);
                shadowed = shadowed | (own & distance.gt(cascade.nearest(place)));
                left = left & !own;
            }
        }
        active & !shadowed
    }

    /// Where a point reads a map with texels of this side, and the distance that it compares.
    #[inline(always)]
    fn read_of<S: Simd>(
        &self,
        mut point: Vector<S>,
        ray: &Ray<S>,
        normal: Vector<S>,
        square: [Real<S>; 2],
        texel: f32,
    ) -> ([Real<S>; 2], Real<S>) {
        let (distance, scale) = self.view.distance(point);
        let (width, ShadowMapping { bias, jitter, .. }) = (scale * texel, self.mapping);
        let rounding = (distance.abs() + self.view.reach()) * (2.0 * ROUNDING);

        // A slanted plane is nearer to the lamp at the texel's centre by up to the reach times the
        // tangent. A step along the normal of that times the cosine makes up for it, and stays
        // bounded where light grazes. A further texel towards the lamp serves for creases.
        let sine = normal.cross(ray.direction).length();
        point = point.along(normal, width.mul_add(reach(self.mapping), rounding) * sine * bias);
        let distance = self.view.distance(point).0 - (width + rounding) * bias;

        if jitter > 0.0 {
            let ([x, y], [across, up]) = (Real::square_to_disc(square), ray.direction.tangents());
            point = point.along(across, x * width * jitter).along(up, y * width * jitter);
        }
        (self.view.place(point), distance)
    }
}

/// How far from a point the centre of the texel that it reads may be, in texels.
fn reach(mapping: ShadowMapping) -> f32 {
    mapping.jitter + FRAC_1_SQRT_2
}
