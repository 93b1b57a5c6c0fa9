//! The shapes in their own space: intersections, normals and texture coordinates.

use std::f64::consts::{FRAC_1_PI, TAU};

use aalab_render::ShapeKind;
use glam::{DVec2, DVec3, dvec2, dvec3};

/// Twice a flat face's axis, and one more on the positive side; or [`SIDE`].
pub type Face = u8;
/// The curved face.
pub const SIDE: Face = 6;
pub const SHAPES: usize = 5;

/// How a program intersects one kind of shape.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Flaw {
    #[default]
    None,
    Absent,
    NoCaps,
    FarSide,
    /// The curved face goes on past the caps.
    Endless,
}

/// How a program intersects every shape.
#[derive(Clone, Copy, Debug)]
pub struct Outline {
    pub flaws: [Flaw; SHAPES],
    /// 1 for a shape that fills the unit cube.
    pub sizes: [f32; SHAPES],
    /// The epsilon by which a face may overrun its bounds.
    pub margin: f32,
    /// Whether the last shape that a ray meets wins, and not the nearest.
    pub takes_last_hit: bool,
}

impl Outline {
    pub const RIGHT: Self = Self {
        flaws: [Flaw::None; SHAPES],
        sizes: [1.0; SHAPES],
        margin: 0.0,
        takes_last_hit: false,
    };

    /// The distance to the face that a ray meets, in lengths of its direction.
    pub fn intersect(&self, kind: ShapeKind, [p, d]: [DVec3; 2]) -> Option<(f64, Face)> {
        let (flaw, size) = (self.flaws[kind as usize], f64::from(self.sizes[kind as usize]));
        let (p, d) = if size == 1.0 { (p, d) } else { (p / size, d / size) };
        // Most rays pass far from the sphere around the shape, or leave it behind.
        let (along, outside) = (p.dot(d), p.length_squared() - 1.1);
        let is_far = outside > 0.0 && (along > 0.0 || along * along < outside * d.length_squared());
        if flaw == Flaw::Absent || is_far && flaw != Flaw::Endless {
            return None;
        }
        let reach = 0.5 + 1e-9 + f64::from(self.margin);
        let mut best: Option<(f64, Face)> = None;
        let mut offer = |t: f64, face: Face, is_inside: bool| {
            let wins = |(other, _): (f64, Face)| (t < other) != (flaw == Flaw::FarSide);
            if is_inside && t > 0.0 && best.is_none_or(wins) {
                best = Some((t, face));
            }
        };
        let round = |a: DVec3, b: DVec3| a.x * b.x + a.z * b.z;
        let below_apex = 0.5 - p.y;
        let (flats, quadric) = match kind {
            ShapeKind::Cube => (0..6, None),
            ShapeKind::Sphere => (0..0, Some([d.dot(d), along, p.dot(p) - 0.25])),
            ShapeKind::Cylinder => (2..4, Some([round(d, d), round(p, d), round(p, p) - 0.25])),
            ShapeKind::Cone => {
                let (a, b) = (round(d, d) - d.y * d.y / 4.0, round(p, d) + below_apex * d.y / 4.0);
                (2..3, Some([a, b, round(p, p) - below_apex * below_apex / 4.0]))
            }
            ShapeKind::Mesh => {
                let t = -p.z / d.z;
                let at = p + t * d;
                offer(t, 5, at.x.min(at.y).min(1.0 - at.x - at.y) >= -1e-9);
                (0..0, None)
            }
        };
        for face in flats.filter(|_| flaw != Flaw::NoCaps) {
            let axis = usize::from(face / 2);
            let t = (f64::from(face % 2) - 0.5 - p[axis]) / d[axis];
            let at = p + t * d;
            let is_inside = match kind {
                ShapeKind::Cube => at.abs().max_element() <= reach,
                _ => round(at, at) <= reach * reach,
            };
            offer(t, face, is_inside);
        }
        if let Some([a, b, c]) = quadric.filter(|[a, b, c]| b * b >= a * c) {
            let root = (b * b - a * c).sqrt();
            for t in [(-b - root) / a, (-b + root) / a] {
                offer(t, SIDE, flaw == Flaw::Endless || (p.y + t * d.y).abs() <= reach);
            }
        }
        best
    }
}

/// Outwards, of any length.
pub fn normal(kind: ShapeKind, face: Face, at: DVec3) -> DVec3 {
    match kind {
        _ if face != SIDE => {
            DVec3::AXES[usize::from(face / 2)] * f64::from(2 * (face % 2) as i8 - 1)
        }
        ShapeKind::Sphere => at,
        ShapeKind::Cylinder => at.with_y(0.0),
        _ => at.with_y(((0.5 - at.y) / 4.0).abs().max(1e-9)),
    }
}

/// An analytic shape's texture coordinates, with v upwards, and their gradients.
pub fn coordinates(kind: ShapeKind, face: Face, at: DVec3) -> (DVec2, [DVec3; 2]) {
    if face != SIDE {
        let n = normal(kind, face, at);
        let gradients = [dvec3(n.y.abs() + n.z, 0.0, -n.x), dvec3(0.0, 1.0 - n.y.abs(), -n.y)];
        return (0.5 + dvec2(gradients[0].dot(at), gradients[1].dot(at)), gradients);
    }
    let ring_squared = (at.x * at.x + at.z * at.z).max(1e-14);
    let turns = -at.z.atan2(at.x) / TAU;
    let (u, along_u) = (turns - turns.floor(), dvec3(at.z, 0.0, -at.x) / (ring_squared * TAU));
    if kind == ShapeKind::Sphere {
        let ring = ring_squared.sqrt();
        let v = 0.5 + at.y.atan2(ring) * FRAC_1_PI;
        (dvec2(u, v), [along_u, DVec3::Y * FRAC_1_PI / ring])
    } else {
        (dvec2(u, 0.5 + at.y), [along_u, DVec3::Y])
    }
}
