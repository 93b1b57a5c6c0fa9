//! A scene's shapes and lights in world space, and what a ray meets among them.

use aalab_render::ShapeKind;
use aalab_scene::{Child, Group, Light, Scene, Shape};
use glam::{DAffine3, DMat3, DVec3, Vec2};

use super::solid::{Face, Outline};

/// A scene with more groups, shapes and triangles than this has no model.
const MOST_NODES: usize = 300_000;
/// Up to this many solids are all tried, so that a solid may outgrow its bounds.
const LEAF: usize = 12;

/// How a program combines the scene graph's transforms.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Placement {
    Right,
    ChildFirst,
    ParentsIgnored,
    ScaleLast,
    RotationsReversed,
    RotationsIgnored,
    ScalesIgnored,
    MatricesIgnored,
}

impl Placement {
    pub const ALL: [Self; 8] = [
        Self::Right,
        Self::ChildFirst,
        Self::ParentsIgnored,
        Self::ScaleLast,
        Self::RotationsReversed,
        Self::RotationsIgnored,
        Self::ScalesIgnored,
        Self::MatricesIgnored,
    ];

    fn combine(self, parent: DAffine3, own: DAffine3) -> DAffine3 {
        if own.matrix3.determinant() == 0.0 {
            return parent * own;
        }
        let parts = || {
            let (scale, rotation, translation) = own.to_scale_rotation_translation();
            let (scale, rotation) = (DAffine3::from_scale(scale), DAffine3::from_quat(rotation));
            (DAffine3::from_translation(translation), rotation, scale)
        };
        match (self, parts()) {
            (Self::Right, _) => parent * own,
            (Self::ChildFirst, _) => own * parent,
            (Self::ParentsIgnored, _) if own == DAffine3::IDENTITY => parent,
            (Self::ParentsIgnored, _) => own,
            (Self::ScaleLast, (t, r, s)) => parent * s * r * t,
            (Self::RotationsReversed, (t, r, s)) => parent * t * r.inverse() * s,
            (Self::RotationsIgnored, (t, _, s)) => parent * t * s,
            (Self::ScalesIgnored, (t, r, _)) => parent * t * r,
            (Self::MatricesIgnored, _) => parent,
        }
    }
}

/// One shape, or one triangle, whose own space has its corners at the origin and at unit x and y.
pub struct Solid {
    pub kind: ShapeKind,
    pub material: usize,
    pub to_object: DAffine3,
    pub to_world: DAffine3,
    /// A triangle's texture coordinates at its corners.
    pub corner_uvs: [Vec2; 3],
}

#[derive(Clone, Copy)]
pub struct Hit {
    pub distance: f64,
    pub solid: usize,
    pub face: Face,
}

struct Node {
    bounds: [DVec3; 2],
    /// The range of `Geometry::order` that it holds.
    range: [usize; 2],
    children: Option<[usize; 2]>,
}

pub struct Geometry {
    pub solids: Vec<Solid>,
    pub lights: Vec<(Light, DAffine3)>,
    order: Vec<usize>,
    /// The root is the last.
    nodes: Vec<Node>,
}

impl Geometry {
    /// `None` for a scene that is too large to flatten.
    pub fn new(scene: &Scene, placement: Placement) -> Option<Self> {
        let (mut solids, mut lights, mut visited) = (Vec::new(), Vec::new(), 0);
        let mut pending: Vec<(&Group, _)> = vec![(&scene.root, DAffine3::IDENTITY)];
        while let Some((group, parent)) = pending.pop() {
            visited += 1;
            let to_world = placement.combine(parent, group.transform);
            lights.extend(group.lights.iter().map(|light| (*light, to_world)));
            for primitive in &group.primitives {
                add_solids(&mut solids, scene, primitive, to_world);
                if visited + solids.len() > MOST_NODES {
                    return None;
                }
            }
            pending.extend(group.children.iter().rev().map(|child| match child {
                Child::Group(group) => (group, to_world),
                Child::Template(index) => (&scene.templates[*index], to_world),
            }));
        }
        let bounds: Vec<_> = solids.iter().map(Solid::bounds).collect();
        let order = (0..solids.len()).collect();
        let mut geometry = Self { solids, lights, order, nodes: Vec::new() };
        geometry.split(&bounds, [0, bounds.len()]);
        Some(geometry)
    }

    fn split(&mut self, each: &[[DVec3; 2]], [start, end]: [usize; 2]) -> usize {
        let members = &mut self.order[start..end];
        let bounds = members.iter().fold([DVec3::MAX, DVec3::MIN], |[low, high], solid| {
            [low.min(each[*solid][0]), high.max(each[*solid][1])]
        });
        let children = (members.len() > LEAF).then(|| {
            let axis = (bounds[1] - bounds[0]).max_position();
            let centre = |solid: &usize| each[*solid][0][axis] + each[*solid][1][axis];
            members
                .select_nth_unstable_by((end - start) / 2, |a, b| centre(a).total_cmp(&centre(b)));
            start + (end - start) / 2
        });
        let children = children
            .map(|middle| [self.split(each, [start, middle]), self.split(each, [middle, end])]);
        self.nodes.push(Node { bounds, range: [start, end], children });
        self.nodes.len() - 1
    }

    /// The nearest hit within `far` or, if `any`, the first that is found.
    pub fn hit(&self, ray: [DVec3; 2], far: f64, any: bool, outline: &Outline) -> Option<Hit> {
        let mut nearest = Hit { distance: far, solid: usize::MAX, face: 0 };
        self.search(self.nodes.len() - 1, ray, any, outline, &mut nearest);
        (nearest.solid != usize::MAX).then_some(nearest)
    }

    fn search(&self, node: usize, ray: [DVec3; 2], any: bool, outline: &Outline, best: &mut Hit) {
        let (Node { range, children, .. }, [origin, direction]) = (&self.nodes[node], ray);
        if let Some(children) = children {
            for &child in children {
                let [a, b] = self.nodes[child].bounds.map(|corner| (corner - origin) / direction);
                let (near, far) = (a.min(b).max_element(), a.max(b).min_element());
                if near.max(0.0) <= far.min(best.distance) && !(any && best.solid != usize::MAX) {
                    self.search(child, ray, any, outline, best);
                }
            }
            return;
        }
        for &index in &self.order[range[0]..range[1]] {
            let Solid { kind, to_object, .. } = &self.solids[index];
            let local =
                [to_object.transform_point3(origin), to_object.transform_vector3(direction)];
            let Some((distance, face)) = outline.intersect(*kind, local) else { continue };
            // Of two surfaces in one place, the earlier wins.
            if distance < best.distance * (1.0 - 1e-9) || outline.takes_last_hit && !any {
                *best = Hit { distance, solid: index, face };
                if any {
                    return;
                }
            }
        }
    }
}

impl Solid {
    fn bounds(&self) -> [DVec3; 2] {
        let (centre, half) = match self.kind {
            ShapeKind::Mesh => (DVec3::new(0.5, 0.5, 0.0), DVec3::new(0.51, 0.51, 1e-6)),
            _ => (DVec3::ZERO, DVec3::splat(0.52)),
        };
        let (centre, half) =
            (self.to_world.transform_point3(centre), self.to_world.matrix3.abs() * half);
        [centre - half, centre + half]
    }
}

fn add_solids(
    solids: &mut Vec<Solid>,
    scene: &Scene,
    primitive: &aalab_scene::Primitive,
    to_world: DAffine3,
) {
    let mut add = |kind, to_world: DAffine3, corner_uvs| {
        if to_world.matrix3.determinant().is_normal() {
            let (material, to_object) = (primitive.material, to_world.inverse());
            solids.push(Solid { kind, material, to_object, to_world, corner_uvs });
        }
    };
    let plain_uvs = [Vec2::ZERO, Vec2::X, Vec2::Y];
    let kind = match primitive.shape {
        Shape::Cube => ShapeKind::Cube,
        Shape::Sphere => ShapeKind::Sphere,
        Shape::Cylinder => ShapeKind::Cylinder,
        Shape::Cone => ShapeKind::Cone,
        Shape::Mesh(mesh) => {
            let mesh = &scene.meshes[mesh];
            for corners in &mesh.triangles {
                let [a, b, c] = corners.map(|corner| mesh.positions[corner as usize].as_dvec3());
                let normal = (b - a).cross(c - a).normalize_or_zero();
                let own =
                    DAffine3::from_mat3_translation(DMat3::from_cols(b - a, c - a, normal), a);
                let uvs = match mesh.uvs.is_empty() {
                    true => plain_uvs,
                    false => corners.map(|corner| mesh.uvs[corner as usize]),
                };
                add(ShapeKind::Mesh, to_world * own, uvs);
            }
            return;
        }
    };
    add(kind, to_world, plain_uvs);
}
