//! What a group comes to once its templates are expanded, worked out without expanding them.

use std::f64::consts::PI;

use glam::DVec3;

use crate::{Group, Mesh, limits};

#[derive(Clone, Copy, Default)]
pub(super) struct Extent {
    pub primitives: u64,
    pub lights: u64,
    pub emitters: u64,
    /// The longest chain of groups.
    pub nesting: u32,
    /// A bound on the distance from the origin to any point, and on any composed scale.
    pub reach: f64,
    /// The primitives' surfaces together, roughly.
    pub area: f64,
    /// The centre and radius of a ball that holds the primitives.
    pub ball: (DVec3, f64),
}

impl Extent {
    pub fn is_empty(&self) -> bool {
        self.primitives == 0 && self.lights == 0
    }

    /// Of a cube, sphere, cylinder or cone. The cone has the least area and the cube the most reach.
    pub fn of_solid() -> Self {
        let ball = (DVec3::ZERO, 1.0);
        Self { primitives: 1, reach: 1.0, area: 2.5, ball, ..Self::default() }
    }

    pub fn of_mesh(mesh: &Mesh) -> Self {
        let radius: f64 =
            mesh.positions.iter().map(|point| point.length()).fold(0.0, f32::max).into();
        let area = |corners: &[u32; 3]| {
            let [a, b, c] = corners.map(|corner| mesh.positions[corner as usize].as_dvec3());
            (b - a).cross(c - a).length() / 2.0
        };
        let (area, ball) = (mesh.triangles.iter().map(area).sum(), (mesh.origin, radius));
        Self { primitives: 1, reach: mesh.origin.length() + radius, area, ball, ..Self::default() }
    }

    /// Adds a child. Sums cannot overflow, since each child has passed [`Self::check`].
    pub fn include(&mut self, child: &Self) {
        self.ball = match (self.primitives, child.primitives) {
            (_, 0) => self.ball,
            (0, _) => child.ball,
            _ => enclosing(self.ball, child.ball),
        };
        self.area += child.area;
        self.primitives += child.primitives;
        self.lights += child.lights;
        self.emitters += child.emitters;
        self.nesting = self.nesting.max(child.nesting);
        self.reach = self.reach.max(child.reach);
    }

    /// The extent of a group's contents, as its parent sees them.
    pub fn placed_by(self, group: &Group) -> Self {
        // Gershgorin's bound on the largest singular value is exact for a rotation after a scale,
        // so it does not creep up along a chain of rotations.
        let stretch_of = |linear: glam::DMat3| {
            ((linear.transpose() * linear).abs() * DVec3::ONE).max_element().sqrt()
        };
        let reach_by = |transform: &glam::DAffine3| {
            self.reach.max(1.0) * stretch_of(transform.matrix3) + transform.translation.length()
        };
        let (linear, stretch) = (group.transform.matrix3, stretch_of(group.transform.matrix3));
        let animated = group.animation.as_ref().map(|moves| moves.reach(reach_by(&moves.matrix)));
        Self {
            nesting: self.nesting + 1,
            reach: reach_by(&group.transform).max(animated.unwrap_or(0.0)) + group.motion.length(),
            area: self.area * linear.determinant().cbrt().powi(2),
            ball: (group.transform.transform_point3(self.ball.0), self.ball.1 * stretch),
            ..self
        }
    }

    pub fn check(&self) -> Result<(), String> {
        for (what, count, limit) in [
            ("primitives", self.primitives, limits::PRIMITIVES),
            ("lights", self.lights, limits::LIGHTS),
            ("emissive primitives and triangles", self.emitters, limits::EMITTERS),
            ("nested groups", self.nesting.into(), limits::NESTING.into()),
        ] {
            if count > limit {
                return Err(format!("this expands to {count} {what}, past the limit of {limit}"));
            }
        }
        if !self.is_empty() && self.reach > limits::REACH {
            return Err(format!(
                "the transforms from here down reach {:.1e} units, past the limit of {:e}",
                self.reach,
                limits::REACH
            ));
        }
        // Cauchy: a random line through a convex body meets one inside it by the ratio of their areas.
        let overlap = self.area / (4.0 * PI * self.ball.1.powi(2));
        if self.ball.1 > 1e-100 && overlap > limits::OVERLAP {
            return Err(format!(
                "shapes lie {overlap:.0} deep in one place here, past the limit of {}; does a copy \
                 lack its translate?",
                limits::OVERLAP
            ));
        }
        Ok(())
    }
}

/// The least ball that holds two others.
fn enclosing(first: (DVec3, f64), second: (DVec3, f64)) -> (DVec3, f64) {
    let (large, small) = if first.1 < second.1 { (second, first) } else { (first, second) };
    let distance = large.0.distance(small.0);
    let growth = (distance + small.1 - large.1) / 2.0;
    if growth > 0.0 { (large.0.lerp(small.0, growth / distance), large.1 + growth) } else { large }
}
