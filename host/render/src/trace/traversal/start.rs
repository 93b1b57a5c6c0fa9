//! Where a packet starts its walk.
//!
//! The rays of a coherent wave pass few of a scene's boxes. Those are found once and made into a
//! root for all the wave's packets (as in Reshetov, Soupikov and Hurley, "Multi-Level Ray Tracing
//! Algorithm", 2005).

use glam::{DAffine3, Vec3};

use super::boxes::Beam;
use crate::ShapeKind;
use crate::lanes::{Columns, Mask, Record, Simd, bits, packets};
use crate::trace::{Range, Ray, RayRecord};
use crate::world::{Bounds, Bvh, Child, Form, Geometry, Node, Transform, WIDTH};

/// The parts of a scene that some rays may meet.
pub struct Roots {
    solids: Root,
    groups: Root,
    /// Within the group of meshes, if the rays may meet only one.
    triangles: Option<Root>,
}

impl Roots {
    /// For rays whose origins and directions, of any length, lie within these.
    #[inline(always)]
    pub fn new<S: Simd>(simd: S, geometry: &Geometry, ranges: [Bounds; 2]) -> Self {
        let beam = Beam::between(ranges);
        let solids = Root::new(simd, &geometry.top.bvh, beam.as_ref());
        let mut groups = Root::new(simd, &geometry.groups.bvh, beam.as_ref());
        let mut triangles = None;
        if let Some(only) = groups.only {
            let placed = &geometry.groups.placed[only];
            let transform = &geometry.top.objects[placed.first as usize].transform;
            let beam = Beam::between(transformed(ranges, transform));
            let root = Root::new(simd, &placed.group.bvh, beam.as_ref());
            groups.node = root.node.and(groups.node);
            // Eight triangles cost more than a box.
            triangles = Some(Root { only: None, ..root });
        }
        Self { solids, groups, triangles }
    }

    #[inline(always)]
    pub fn of_wave<S: Simd>(simd: S, geometry: &Geometry, rays: &Columns<RayRecord>) -> Self {
        let (fields, mut ranges) = (&*rays.fields, [Bounds::EMPTY; 2]);
        for (bounds, columns) in ranges.iter_mut().zip([&fields.origin, &fields.direction]) {
            let mut range = Range::new(simd);
            for row in packets::<S>(rays.len) {
                range.include(Vec3::load(simd, columns, row), Mask::first(simd, rays.len - row));
            }
            *bounds = range.bounds();
        }
        Self::new(simd, geometry, ranges)
    }

    /// Whether the active rays have nothing to meet but a solid that they all leave, as over an
    /// open floor.
    #[inline(always)]
    pub(super) fn are_clear_for<S: Simd>(
        &self,
        geometry: &Geometry,
        ray: &Ray<S>,
        active: Mask<S>,
    ) -> bool {
        match self.lone_solid(geometry) {
            Some((_, index)) => {
                !(active & !(ray.source.object.eq(index) & ray.source.part.eq(0))).any()
            }
            None => self.groups.node.is_none() && self.solids.node.is_none(),
        }
    }

    /// Its kind and index, if one solid is all that the rays may meet.
    #[inline(always)]
    pub(super) fn lone_solid(&self, geometry: &Geometry) -> Option<(ShapeKind, u32)> {
        let only = self.solids.only.filter(|_| self.groups.node.is_none())?;
        match geometry.top.objects[only].form {
            Form::Solid(kind) => Some((kind, only as u32)),
            _ => None,
        }
    }

    #[inline(always)]
    pub(super) fn starts(&self) -> Starts<'_> {
        let triangles = self.triangles.as_ref();
        Starts { solids: self.solids.start(), groups: self.groups.start(), triangles }
    }
}

/// Bounds on origins and directions in an object's space, with room for the rounding on the way.
fn transformed(
    [Bounds { min, max }, directions]: [Bounds; 2],
    transform: &Transform,
) -> [Bounds; 2] {
    let Transform { linear, origin, motion } = *transform;
    let (min, max) = (min - origin, max - origin);
    let origins = Bounds { min, max }.including(min - motion).including(max - motion);
    let linear = DAffine3::from_mat3(linear.as_dmat3());
    [origins, directions]
        .map(|all| all.grown(2e-6 * all.reach().max_element()).transformed(&linear))
}

#[derive(Clone, Copy)]
pub struct Starts<'a> {
    pub solids: Start<'a>,
    pub groups: Start<'a>,
    pub triangles: Option<&'a Root>,
}

impl<'a> Starts<'a> {
    /// For any rays.
    #[inline(always)]
    pub fn new(geometry: &'a Geometry) -> Self {
        let (solids, groups) = (Start::root(&geometry.top.bvh), Start::root(&geometry.groups.bvh));
        Self { solids, groups, triangles: None }
    }
}

#[derive(Clone, Copy)]
pub struct Start<'a> {
    /// `None` if there is nothing to meet.
    pub node: Option<&'a Node>,
    /// The node's one child, if that is a leaf. A test of its box would cost more than it saves.
    pub only: Option<usize>,
    /// Whether there are more nodes below.
    pub is_deep: bool,
}

impl<'a> Start<'a> {
    #[inline(always)]
    pub fn root(bvh: &'a Bvh) -> Self {
        Self { node: bvh.nodes.first(), only: None, is_deep: bvh.nodes.len() > 1 }
    }
}

/// A root made for the rays within a beam.
pub struct Root {
    node: Option<Node>,
    only: Option<usize>,
    is_deep: bool,
}

impl Root {
    #[inline(always)]
    pub fn start(&self) -> Start<'_> {
        Start { node: self.node.as_ref(), only: self.only, is_deep: self.is_deep }
    }

    /// With no beam, it is the hierarchy's own.
    #[inline(always)]
    fn new<S: Simd>(simd: S, bvh: &Bvh, beam: Option<&Beam>) -> Self {
        let (Some(beam), Some(root)) = (beam, bvh.nodes.first()) else {
            let Start { node, only, is_deep } = Start::root(bvh);
            return Self { node: node.copied(), only, is_deep };
        };
        let (mut boxes, mut children) = ([root.child_box(0); WIDTH], [0; WIDTH]);
        // The list starts as the root. A node in it gives way to its children while they fit.
        let (mut count, mut next) = (1, 0);
        while next < count {
            let child = Child(children[next]);
            if child.kind() == Child::NODE {
                let node = &bvh.nodes[child.index()];
                let passed = beam.children(simd, node) & node.slots();
                if count - 1 + passed.count_ones() as usize <= WIDTH {
                    count -= 1;
                    (boxes[next], children[next]) = (boxes[count], children[count]);
                    for slot in bits(passed.into()) {
                        (boxes[count], children[count]) =
                            (node.child_box(slot), node.children[slot]);
                        count += 1;
                    }
                    continue;
                }
            }
            next += 1;
        }
        let is_deep = children[..count].iter().any(|&child| Child(child).kind() == Child::NODE);
        let node = (count > 0).then(|| Node::new(&boxes[..count], children));
        let only = (count == 1 && !is_deep).then(|| Child(children[0]).index());
        Self { node, only, is_deep }
    }
}
