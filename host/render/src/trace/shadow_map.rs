//! A lamp's distances to the first surfaces that it sees, which stand in for shadow rays
//! (Williams, "Casting Curved Shadows on Curved Surfaces", 1978).

use std::f32::consts::FRAC_1_SQRT_2;

use super::departure::ROUNDING;
use super::{Cascade, LightView, Ray};
use crate::ShadowMapping;
use crate::lanes::*;

/// Light grazes a surface if the cosine of its angle is below this.
const GRAZING: f32 = 0.2;

/// How one lamp's shadows are found, in a render with shadow maps.
pub enum LampShadows {
    None,
    /// For a lamp that moves.
    Rays,
    Map(ShadowMap),
}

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
        ray: &Ray<S>,
        normal: Vector<S>,
        square: [Real<S>; 2],
        active: Mask<S>,
    ) -> Mask<S> {
        let (mut left, mut shadowed) = (active, Mask::splat(normal.simd(), false));
        let place = self.view.place(ray.origin);
        for cascade in &self.cascades {
            let own = left & cascade.covers(place);
            if own.any() {
                shadowed = shadowed | (own & self.is_hidden(cascade, ray, normal, square));
                left = left & !own;
            }
        }
        active & !shadowed
    }

    /// Whether the texel that a point reads holds something nearer to the lamp.
    #[inline(always)]
    fn is_hidden<S: Simd>(
        &self,
        cascade: &Cascade,
        ray: &Ray<S>,
        normal: Vector<S>,
        square: [Real<S>; 2],
    ) -> Mask<S> {
        let point = ray.origin;
        let (distance, scale) = self.view.distance(point);
        let (width, ShadowMapping { bias, jitter, .. }) = (scale * cascade.texel, self.mapping);
        let rounding = (distance.abs() + self.view.reach()) * (2.0 * ROUNDING);

        // Where light grazes, the point's plane runs far off within one texel. A step along the
        // normal clears the plane by a bounded length, but moves the shadow, so it is taken only there.
        let (cosine, sine) = (normal.dot(ray.direction), normal.cross(ray.direction).length());
        let grazing = cosine.mul_add(-2.0 / GRAZING, 2.0).clamp(0.0, 1.0);
        let step = (width * grazing).mul_add(reach(self.mapping), rounding) * sine;
        let mut read = point.along(normal, step * bias);
        let distance = self.view.distance(read).0;
        if jitter > 0.0 {
            let ([x, y], [across, up]) = (Real::square_to_disc(square), ray.direction.tangents());
            read = read.along(across, x * width * jitter).along(up, y * width * jitter);
        }
        let (centre, nearest) = cascade.nearest(self.view.place(read));

        // The texel's own ray meets that plane this much sooner, if it meets it at all
        // (Isidoro, "Shadow Mapping: GPU-based Tips and Techniques", 2006).
        let texel_ray = self.view.ray(centre);
        let (height, slope) =
            (normal.dot(texel_ray.origin - point), -normal.dot(texel_ray.direction));
        let sooner = distance - self.view.near - (height - rounding) / slope;
        let sooner = sooner.max(0.0).only(slope.gt(0.0) & height.gt(0.0) & grazing.lt(1.0));
        // A further texel serves for creases.
        (distance - (sooner + width + rounding) * bias).gt(nearest)
    }
}

/// How far from a point the centre of the texel that it reads may be, in texels.
fn reach(mapping: ShadowMapping) -> f32 {
    mapping.jitter + FRAC_1_SQRT_2
}
