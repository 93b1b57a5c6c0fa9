//! Bounding boxes and their hierarchy, laid out for packets of rays.

use glam::{DAffine3, Vec3};
use obvhs::BvhBuildParams;
use obvhs::aabb::Aabb;
use obvhs::bvh2::builder::build_bvh2;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

/// Boxes are kept within this, so that their areas fit a float.
const FARTHEST: f32 = 1e17;

/// Up to this many items are tested in turn: a box test would cost as much as it saves.
const FLAT_LIST: usize = 2;

#[derive(Clone, Copy, Debug)]
pub struct Bounds {
    pub min: Vec3,
    pub max: Vec3,
}

impl Bounds {
    pub const EMPTY: Self = Self { min: Vec3::INFINITY, max: Vec3::NEG_INFINITY };
    pub const UNIT: Self = Self { min: Vec3::splat(-0.5), max: Vec3::splat(0.5) };

    pub fn including(self, point: Vec3) -> Self {
        Self { min: self.min.min(point), max: self.max.max(point) }
    }

    /// The longest side.
    pub fn size(&self) -> f32 {
        (self.max - self.min).max_element()
    }

    pub fn transformed(self, transform: &DAffine3) -> Self {
        let (min, max) = (self.min.as_dvec3(), self.max.as_dvec3());
        let centre = transform.transform_point3((min + max) / 2.0);
        let half = transform.matrix3.abs() * (max - min) / 2.0;
        Self { min: (centre - half).as_vec3(), max: (centre + half).as_vec3() }
    }

    /// Grown by more than the rounding error of a box test, so that no true hit is culled. Each
    /// side grows a little differently, since the builder takes quadratic time over equal boxes.
    fn padded(&self, random: &mut Xoshiro256PlusPlus) -> Aabb {
        let limit = Vec3::splat(FARTHEST);
        let (min, max) = (self.min.clamp(-limit, limit), self.max.clamp(-limit, limit));
        let pad = 2e-6 * min.abs().max(max.abs()).max_element() + 1e-4 * (max - min).max_element();
        let mut pads = || pad * (Vec3::from(random.random::<[f32; 3]>()) + 1.0);
        Aabb::new((min - pads()).into(), (max + pads()).into())
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Node {
    pub centre: Vec3,
    /// Half of each side.
    pub half: Vec3,
    /// A leaf's first item, or the first of two adjacent children.
    pub first: u32,
    /// Zero for an inner node.
    pub count: u16,
    /// The axis along which the children lie farthest apart.
    pub axis: u8,
    /// Whether the first child is the higher one on that axis.
    pub descending: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Bvh {
    /// The root comes first.
    pub nodes: Vec<Node>,
    /// The indices of the bounded things, leaf by leaf.
    pub items: Vec<u32>,
}

impl Bvh {
    pub fn new(bounds: &[Bounds]) -> Self {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
        let boxes: Vec<Aabb> = bounds.iter().map(|bounds| bounds.padded(&mut random)).collect();
        let unpack = |aabb: &Aabb| (Vec3::from(aabb.center()), Vec3::from(aabb.diagonal() / 2.0));
        if boxes.len() <= FLAT_LIST {
            let leaf = boxes.iter().copied().reduce(|a, b| a.union(&b)).map(|all| Node {
                centre: unpack(&all).0,
                half: unpack(&all).1,
                first: 0,
                count: boxes.len() as u16,
                axis: 0,
                descending: false,
            });
            return Self {
                nodes: leaf.into_iter().collect(),
                items: (0..).take(boxes.len()).collect(),
            };
        }
        let built = build_bvh2(&boxes, BvhBuildParams::fast_build(), &mut Default::default());
        let node = |node: &obvhs::bvh2::node::Bvh2Node| {
            let first = node.first_index;
            let centre = |child: u32| built.nodes[child as usize].aabb().center();
            let gap = if node.is_leaf() {
                Vec3::ZERO
            } else {
                (centre(first + 1) - centre(first)).into()
            };
            let axis = gap.abs().max_position();
            let ((centre, half), count) = (unpack(node.aabb()), node.prim_count as u16);
            Node { centre, half, first, count, axis: axis as u8, descending: gap[axis] < 0.0 }
        };
        Self { nodes: built.nodes.iter().map(node).collect(), items: built.primitive_indices }
    }

    /// Shrinks the boxes until they pass `bounds` by rounding alone. A ray that leaves a flat face
    /// then starts outside that shape's box, and often outside all the boxes above it. Triangles
    /// keep their wider margin, since their test has errors in every direction.
    pub fn tightened(mut self, bounds: &[Bounds]) -> Self {
        let mut order = Vec::from_iter((!self.nodes.is_empty()).then_some(0));
        let mut next = 0;
        while let Some(&index) = order.get(next) {
            let Node { first, count, .. } = self.nodes[index];
            order.extend((first as usize..).take(if count == 0 { 2 } else { 0 }));
            next += 1;
        }
        let mut exact = vec![Bounds::EMPTY; self.nodes.len()];
        for &index in order.iter().rev() {
            let node = &mut self.nodes[index];
            let first = node.first as usize;
            let join = |all: Bounds, part: Bounds| all.including(part.min).including(part.max);
            exact[index] = match usize::from(node.count) {
                0 => join(exact[first], exact[first + 1]),
                count => (self.items[first..][..count].iter())
                    .map(|&item| bounds[item as usize])
                    .fold(Bounds::EMPTY, join),
            };
            let Bounds { min, max } = exact[index];
            node.centre = min.midpoint(max);
            node.half = (max - min) / 2.0 + min.abs().max(max.abs()) * (4.0 * f32::EPSILON);
        }
        self
    }

    /// The most nodes on a way from the root to a leaf.
    pub fn depth(&self) -> usize {
        let mut pending = Vec::from_iter(self.nodes.first().map(|root| (root, 1)));
        let mut deepest = 0;
        while let Some((node, depth)) = pending.pop() {
            deepest = depth.max(deepest);
            if node.count == 0 {
                let children = &self.nodes[node.first as usize..][..2];
                pending.extend(children.iter().map(|child| (child, depth + 1)));
            }
        }
        deepest
    }

    pub fn bounds(&self) -> Bounds {
        self.nodes.first().map_or(Bounds::EMPTY, |root| Bounds {
            min: root.centre - root.half,
            max: root.centre + root.half,
        })
    }
}

#[test]
fn equal_boxes_make_a_shallow_tree() {
    let depth = Bvh::new(&[Bounds::UNIT; 5000]).depth();
    assert!(depth < 200, "{depth}");
}
