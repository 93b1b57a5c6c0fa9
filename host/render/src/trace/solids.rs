//! Where a line enters and leaves each unit shape. All four are convex, so that is one interval.

use crate::ShapeKind;
use crate::lanes::{Int, Mask, Real, Simd, Vector};

/// The face that a ray crosses: a curved side, or the pair of planes across an axis.
pub const FACE_X_OR_SIDE: u32 = 0;
pub const FACE_Y: u32 = 1;
pub const FACE_Z: u32 = 2;
/// Marks the face by which a ray leaves.
pub const FACE_EXIT: u32 = 4;

/// A stretch of a line. It is empty unless `enter <= exit`, so NaN is empty too.
#[derive(Clone, Copy)]
pub struct Span<S: Simd> {
    pub enter: Real<S>,
    pub exit: Real<S>,
    pub enter_face: Int<S>,
    pub exit_face: Int<S>,
}

impl<S: Simd> Span<S> {
    #[inline(always)]
    fn new(enter: Real<S>, exit: Real<S>, face: u32) -> Self {
        let face = Int::splat(enter.simd(), face);
        Self { enter, exit, enter_face: face, exit_face: face | FACE_EXIT }
    }

    #[inline(always)]
    fn within(self, other: Self) -> Self {
        let (later, sooner) = (other.enter.gt(self.enter), other.exit.lt(self.exit));
        Self {
            enter: later.select(other.enter, self.enter),
            exit: sooner.select(other.exit, self.exit),
            enter_face: later.select(other.enter_face, self.enter_face),
            exit_face: sooner.select(other.exit_face, self.exit_face),
        }
    }

    #[inline(always)]
    fn shifted(self, distance: Real<S>) -> Self {
        Self { enter: self.enter + distance, exit: self.exit + distance, ..self }
    }
}

/// The span of a line in the shape's own space, and the lanes in which there is one.
#[inline(always)]
pub fn span<S: Simd>(
    kind: ShapeKind,
    origin: Vector<S>,
    direction: Vector<S>,
) -> (Span<S>, Mask<S>) {
    if kind == ShapeKind::Cube {
        let span = slab(origin.x, direction.x, FACE_X_OR_SIDE)
            .within(slab(origin.y, direction.y, FACE_Y))
            .within(slab(origin.z, direction.z, FACE_Z));
        return (span, span.enter.le(span.exit));
    }
    // Solving from the point nearest the centre keeps small, far shapes exact in single precision
    // (Haines et al., "Precision Improvements for Ray/Sphere Intersection", 2019).
    let inverse_square = 1.0 / direction.dot(direction);
    let to_nearest = -origin.dot(direction) * inverse_square;
    let nearest = origin.along(direction, to_nearest);
    let (span, real) = if kind == ShapeKind::Sphere {
        let room = 0.25 - nearest.dot(nearest);
        let half = (room.max(0.0) * inverse_square).sqrt();
        (Span::new(-half, half, FACE_X_OR_SIDE), room.ge(0.0))
    } else {
        let (side, real) = round_side(kind, nearest, direction);
        (side.within(slab(nearest.y, direction.y, FACE_Y)), real)
    };
    (span.shifted(to_nearest), real & span.enter.le(span.exit))
}

#[inline(always)]
fn slab<S: Simd>(origin: Real<S>, direction: Real<S>, face: u32) -> Span<S> {
    let inverse = direction.safe_recip();
    let ahead = Real::splat(origin.simd(), 0.5).copysign(inverse);
    Span::new((-ahead - origin) * inverse, (ahead - origin) * inverse, face)
}

/// The span inside x^2 + z^2 = radius^2, where the radius is constant or falls to zero at the apex.
#[inline(always)]
fn round_side<S: Simd>(
    kind: ShapeKind,
    origin: Vector<S>,
    direction: Vector<S>,
) -> (Span<S>, Mask<S>) {
    let (slope, base) = if kind == ShapeKind::Cone { (-0.5, 0.25) } else { (0.0, 0.5) };
    let (radius, growth) = (origin.y.mul_add(slope, base), direction.y * slope);
    let a = direction.x.square() + direction.z.square() - growth.square();
    let a = a.abs().lt(1e-30).select(1e-30, a);
    let half_b = origin.x * direction.x + origin.z * direction.z - radius * growth;
    let c = origin.x.square() + origin.z.square() - radius.square();
    let discriminant = half_b.square() - a * c;
    let q = -(half_b + discriminant.max(0.0).sqrt().copysign(half_b));
    let (first, second) = (q / a, c * q.safe_recip());
    let (low, high) = (first.min(second), first.max(second));
    // A line steeper than the cone's side is inside it on one half-line, and in its mirror image
    // on the other.
    let (steep, widening) = (a.lt(0.0), growth.gt(0.0));
    let far = Real::splat(a.simd(), f32::MAX);
    let enter = steep.select(widening.select(high, -far), low);
    let exit = steep.select(widening.select(far, low), high);
    (Span::new(enter, exit, FACE_X_OR_SIDE), steep | discriminant.ge(0.0))
}
