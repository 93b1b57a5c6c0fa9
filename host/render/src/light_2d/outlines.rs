//! Where the world's shapes cut the plane, as straight edges with the normals of the true surfaces.

use std::f64::consts::TAU;

use glam::{DAffine3, DMat3, DVec2, DVec3, Vec2, Vec3Swizzles};

use super::unsupported;
use crate::methods::Fault;
use crate::world::{Form, Object, long_normal};
use crate::{ShapeKind, World};

/// A circle has this many edges, which stray from it by 2e-5 of its radius.
const SIDES: usize = 512;
const MOST_EDGES: usize = 4_000_000;
/// Glass shrinks by this share, so that a face which is flush with another shape has air behind it.
const GAP: f64 = 1e-5;

#[derive(Clone, Copy)]
pub struct Edge {
    pub ends: [DVec2; 2],
    /// Across the edge, out of the shape, and of unit length.
    pub outward: Vec2,
    /// The smooth normals at the ends, of any length.
    pub normals: [Vec2; 2],
    pub material: usize,
}

/// The plane's z in the world. It is rounded as placements are, so shapes at z = 0 are centred on it.
pub fn plane_height(world: &World) -> f64 {
    f64::from(-world.origin.z as f32)
}

pub fn edges(world: &World) -> Result<Vec<Edge>, Fault> {
    let mut cutter = Cutter { world, edges: Vec::new(), solids: Default::default() };
    let to_plane = DAffine3::from_translation(DVec3::NEG_Z * plane_height(world));
    cutter.cut_all(&world.geometry.top.objects, &to_plane)?;
    Ok(cutter.edges)
}

/// A triangle's corners, its normal, and the normals at its corners.
type Facet = ([DVec3; 3], DVec3, [DVec3; 3]);

struct Cutter<'a> {
    world: &'a World,
    edges: Vec<Edge>,
    /// The facets of the cube, the cylinder and the cone, made when they are first needed.
    solids: [Vec<Facet>; 3],
}

impl Cutter<'_> {
    fn cut_all(&mut self, objects: &[Object], parent: &DAffine3) -> Result<(), Fault> {
        let geometry = &self.world.geometry;
        for object in objects {
            let mut placement = *parent * object.transform.placement();
            let placed = geometry.bounds_of(object.form).transformed(&placement);
            if placed.min.z > 0.0 || placed.max.z < 0.0 {
                continue;
            }
            if let Form::Instance(set) = object.form {
                self.cut_all(&geometry.prototypes[set as usize].objects, &placement)?;
                continue;
            }
            let material = object.material as usize;
            if self.world.materials[material].transparent.max_element() > 0.0 {
                // Only within the plane, which may hold a mesh's vertices.
                let centre = placed.min.midpoint(placed.max).as_dvec3().with_z(0.0);
                let shrink = DMat3::from_diagonal(DVec3::new(1.0 - GAP, 1.0 - GAP, 1.0));
                placement = DAffine3::from_mat3_translation(shrink, centre * GAP) * placement;
            }
            self.cut(object.form, &Placed::new(placement, material));
            if self.edges.len() > MOST_EDGES {
                return Err(unsupported(format!(
                    "the shapes cut the plane z = 0 in more than the limit of {MOST_EDGES} edges; \
                     a round one takes {SIDES} or twice that"
                )));
            }
        }
        Ok(())
    }

    fn cut(&mut self, form: Form, placed: &Placed) {
        let (slot, make): (usize, fn() -> Vec<Facet>) = match form {
            Form::Solid(ShapeKind::Sphere) => return self.edges.extend(placed.sphere()),
            Form::Solid(ShapeKind::Cube) => (0, cube),
            Form::Solid(ShapeKind::Cylinder) => (1, || round(0.5)),
            Form::Solid(ShapeKind::Cone) => (2, || round(0.0)),
            Form::Mesh(mesh) => return self.cut_mesh(mesh as usize, placed),
            Form::Solid(ShapeKind::Mesh) | Form::Instance(_) => unreachable!("it is no one shape"),
        };
        if self.solids[slot].is_empty() {
            self.solids[slot] = make();
        }
        self.edges.extend(self.solids[slot].iter().filter_map(|facet| placed.edge(facet)));
    }

    fn cut_mesh(&mut self, mesh: usize, placed: &Placed) {
        let mesh = &self.world.geometry.meshes[mesh];
        let (source, is_above) = (&*mesh.source, |point| placed.height(point) > 0.0);
        let above: Vec<bool> = source.positions.iter().map(|at| is_above(at.as_dvec3())).collect();
        for (part, indices) in source.triangles.iter().enumerate() {
            let [a, b, c] = indices.map(|index| above[index as usize]);
            if a == b && b == c {
                continue;
            }
            let corners = mesh.corners(part);
            let flat = long_normal(corners);
            let smooth = |index| source.normals.get(index as usize).map_or(flat, |n| n.as_dvec3());
            let facet = (corners.map(DVec3::from), flat, indices.map(smooth));
            self.edges.extend(placed.edge(&facet));
        }
    }
}

/// One shape's way into a space whose z is the height over the plane.
struct Placed {
    placement: DAffine3,
    for_normals: DMat3,
    material: usize,
}

impl Placed {
    fn new(placement: DAffine3, material: usize) -> Self {
        Self { placement, for_normals: placement.matrix3.inverse().transpose(), material }
    }

    fn height(&self, point: DVec3) -> f64 {
        self.placement.transform_point3(point).z
    }

    fn edge(&self, (corners, flat, normals): &Facet) -> Option<Edge> {
        let heights = corners.map(|corner| self.height(corner));
        // From the lower corner to the upper, so that two triangles agree on a shared side to the bit.
        let mut crossings = [[0, 1], [1, 2], [2, 0]].into_iter().filter_map(|[a, b]| {
            let [low, high] = if heights[a] > 0.0 { [b, a] } else { [a, b] };
            (heights[low] <= 0.0 && heights[high] > 0.0).then(|| {
                let share = heights[low] / (heights[low] - heights[high]);
                let between = |of: &[DVec3; 3]| of[low] + (of[high] - of[low]) * share;
                (between(corners), between(normals))
            })
        });
        let (first, second) = (crossings.next()?, crossings.next()?);
        self.between([first.0, second.0], *flat, [first.1, second.1])
    }

    /// An edge, from points and normals in the shape's own space.
    fn between(&self, ends: [DVec3; 2], flat: DVec3, normals: [DVec3; 2]) -> Option<Edge> {
        let ends = ends.map(|end| self.placement.transform_point3(end).xy());
        let outward = (self.for_normals * flat).xy().try_normalize()?.as_vec2();
        // Both get one scale, since normals that are linear along the edge are exact for a conic.
        let normals = normals.map(|normal| (self.for_normals * normal).xy());
        let scale = normals[0].length().max(f64::MIN_POSITIVE).recip();
        let normals = normals.map(|normal| (normal * scale).as_vec2());
        (ends[0] != ends[1]).then_some(Edge { ends, outward, normals, material: self.material })
    }

    /// In a sphere's own space, the plane cuts a circle.
    fn sphere(&self) -> impl Iterator<Item = Edge> {
        let gradient = self.placement.matrix3.row(2);
        let centre = -gradient * (self.placement.translation.z / gradient.length_squared());
        let radius = (0.25 - centre.length_squared()).max(0.0).sqrt();
        let (across, along) = gradient.normalize().any_orthonormal_pair();
        let point = move |side: usize| {
            let turned = corner(side) * radius;
            centre + across * turned.x + along * turned.y
        };
        (0..SIDES).filter_map(move |side| {
            let ends = [point(side), point(side + 1)];
            self.between(ends, ends[0] + ends[1], ends)
        })
    }
}

/// A corner of the polygon that stands for the unit circle.
fn corner(side: usize) -> DVec2 {
    DVec2::from_angle(TAU * (side % SIDES) as f64 / SIDES as f64)
}

fn cube() -> Vec<Facet> {
    let faces = (0..3).flat_map(|axis| [-1.0, 1.0].map(|sign| (axis, sign)));
    let halves = |(axis, sign): (usize, f64)| {
        let [normal, u, v] = [0, 1, 2].map(|step| DVec3::AXES[(axis + step) % 3] * sign);
        [u - v, v - u]
            .map(|apex| ([u + v, apex, -u - v].map(|at| (normal + at) / 2.0), normal, [normal; 3]))
    };
    faces.flat_map(halves).collect()
}

/// A cylinder or cone about y, by the radius of its top.
fn round(top_radius: f64) -> Vec<Facet> {
    let sector = |side: usize| {
        let [first, second] = [side, side + 1].map(corner).map(|at| DVec3::new(at.x, 0.0, at.y));
        let [a, b] = [first, second].map(|out| out * 0.5 - DVec3::Y * 0.5);
        let [d, c] = [first, second].map(|out| out * top_radius + DVec3::Y * 0.5);
        let rise = DVec3::Y * (0.5 - top_radius);
        let flat = (d - a).cross(b - a);
        // The gradient of the surface's equation, which is linear and vanishes at a cone's apex.
        let low = [first + rise, second + rise];
        let high = low.map(|normal| normal * (2.0 * top_radius).max(1e-9));
        let cap = |normal: DVec3, from, to| ([normal * 0.5, from, to], normal, [normal; 3]);
        [
            ([a, b, c], flat, [low[0], low[1], high[1]]),
            ([a, c, d], flat, [low[0], high[1], high[0]]),
            cap(DVec3::NEG_Y, a, b),
            cap(DVec3::Y, c, d),
        ]
    };
    (0..SIDES).flat_map(sector).collect()
}
