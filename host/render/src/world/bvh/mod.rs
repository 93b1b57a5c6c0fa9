//! A bounding volume hierarchy with eight children to a node, whose boxes one ray tests at once.

mod bounds;
mod splits;

pub use bounds::Bounds;
use glam::Vec3;
pub use splits::Item;
use splits::{Branch, Splits};

/// The children of a node, and the triangles of a leaf.
pub const WIDTH: usize = 8;

/// What a node's box holds: a kind in the top two bits, and an index.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Child(pub u32);

impl Child {
    pub const NODE: u32 = 0;
    pub const TRIANGLES: u32 = 1;
    pub const OBJECT: u32 = 2;
    /// No node holds this. It marks the bottom of a walk's stack.
    pub const END: u32 = 3;

    #[inline(always)]
    pub const fn new(kind: u32, index: u32) -> Self {
        Self(kind << 30 | index)
    }

    #[inline(always)]
    pub fn kind(self) -> u32 {
        self.0 >> 30
    }

    #[inline(always)]
    pub fn index(self) -> usize {
        (self.0 << 2 >> 2) as usize
    }
}

/// Four cache lines.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(64))]
pub struct Node {
    /// By axis, then by child.
    pub centre: [[f32; WIDTH]; 3],
    /// Half of each side. Where there is no child it is minus infinity, which no ray passes.
    pub half: [[f32; WIDTH]; 3],
    /// Each is a [`Child`].
    pub children: [u32; WIDTH],
    /// [`Node::order`] for the octants that head up the z axis.
    orders: [u64; 4],
}

impl Node {
    /// Each box is a centre and half of each side.
    pub fn new(boxes: &[(Vec3, Vec3)], children: [u32; WIDTH]) -> Self {
        let (centre, half) = ([[0.0; WIDTH]; 3], [[f32::NEG_INFINITY; WIDTH]; 3]);
        let mut node = Self { centre, half, children, orders: [0; 4] };
        for (slot, &(centre, half)) in boxes.iter().enumerate() {
            for axis in 0..3 {
                (node.centre[axis][slot], node.half[axis][slot]) = (centre[axis], half[axis]);
            }
        }
        for (order, [x, y]) in node.orders.iter_mut().zip([[1, 1], [-1, 1], [1, -1], [-1, -1]]) {
            let key = |slot: usize| (boxes[slot].0.dot(Vec3::new(x as f32, y as f32, 1.0)), slot);
            for slot in 0..boxes.len() {
                let rank = (0..boxes.len()).filter(|&other| key(other) < key(slot)).count();
                *order |= 1 << (8 * rank + slot);
            }
        }
        node
    }

    /// One child's centre, and half of each side.
    #[inline(always)]
    pub fn child_box(&self, slot: usize) -> (Vec3, Vec3) {
        let of = |[x, y, z]: &[[f32; WIDTH]; 3]| Vec3::new(x[slot], y[slot], z[slot]);
        (of(&self.centre), of(&self.half))
    }

    /// A bit for each slot that has a child.
    #[inline]
    pub fn slots(&self) -> u8 {
        self.orders[0].to_ne_bytes().into_iter().fold(0, |all, one| all | one)
    }

    /// The children from near to far, for rays that run backwards along the axes whose bits are set
    /// in `octant`. Each byte, from the lowest, has the bit of one child or none.
    #[inline(always)]
    pub fn order(&self, octant: usize) -> u64 {
        if octant < 4 { self.orders[octant & 3] } else { self.orders[!octant & 3].swap_bytes() }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Bvh {
    /// The root comes first.
    pub nodes: Vec<Node>,
    /// Of the items, with no margin.
    pub bounds: Bounds,
    /// The most nodes on a way from the root to a leaf.
    pub depth: usize,
}

impl Bvh {
    /// Each leaf is one object. Boxes pass their objects by rounding alone, so a ray that leaves a
    /// flat face starts outside that shape's box, and often outside all the boxes above it.
    pub fn of_objects(mut items: Vec<Item>) -> Self {
        let margin = |bounds: &Bounds| bounds.reach() * (4.0 * f32::EPSILON);
        Self::new(&mut items, 1, margin, &mut |leaf| Child::new(Child::OBJECT, leaf[0].id))
    }

    /// Also gives the ids in each leaf, filled up with `u32::MAX`.
    pub fn of_triangles(mut items: Vec<Item>) -> (Self, Vec<[u32; WIDTH]>) {
        let mut leaves = Vec::new();
        let margin = |bounds: &Bounds| Vec3::splat(Self::triangle_margin(bounds));
        let bvh = Self::new(&mut items, WIDTH, margin, &mut |leaf| {
            leaves.push(std::array::from_fn(|at| leaf.get(at).map_or(u32::MAX, |item| item.id)));
            Child::new(Child::TRIANGLES, leaves.len() as u32 - 1)
        });
        (bvh, leaves)
    }

    /// More than the error of a box test and a triangle test, which has errors in every direction.
    #[inline]
    pub fn triangle_margin(bounds: &Bounds) -> f32 {
        4e-6 * bounds.reach().max_element()
    }

    fn new(
        items: &mut [Item],
        leaf_size: usize,
        margin: fn(&Bounds) -> Vec3,
        leaf: &mut dyn FnMut(&[Item]) -> Child,
    ) -> Self {
        if items.is_empty() {
            return Self::default();
        }
        let (splits, root) = Splits::new(items, leaf_size);
        let bvh = Self { bounds: splits.bounds(root), ..Self::default() };
        let mut writer = Writer { splits, margin, leaf, bvh };
        writer.node(root, 1);
        writer.bvh
    }
}

/// Turns binary splits into nodes, depth first.
struct Writer<'a> {
    splits: Splits<'a>,
    margin: fn(&Bounds) -> Vec3,
    leaf: &'a mut dyn FnMut(&[Item]) -> Child,
    bvh: Bvh,
}

impl Writer<'_> {
    fn node(&mut self, branch: Branch, depth: usize) -> Child {
        let index = self.bvh.nodes.len();
        self.bvh.nodes.push(Node::new(&[], [0; WIDTH]));
        self.bvh.depth = self.bvh.depth.max(depth);
        let (mut boxes, mut children) = (Vec::with_capacity(WIDTH), [0; WIDTH]);
        for (branch, child) in self.splits.children(branch).into_iter().zip(&mut children) {
            let bounds = self.splits.bounds(branch);
            let half = (bounds.max - bounds.min) / 2.0 + (self.margin)(&bounds);
            boxes.push((bounds.min.midpoint(bounds.max), half));
            Child(*child) = match self.splits.leaf(branch) {
                Some(items) => (self.leaf)(items),
                None => self.node(branch, depth + 1),
            };
        }
        self.bvh.nodes[index] = Node::new(&boxes, children);
        Child::new(Child::NODE, index as u32)
    }
}

#[test]
fn equal_boxes_make_a_shallow_tree() {
    let items = (0..5000).map(|id| Item::new(Bounds::UNIT, id));
    let depth = Bvh::of_objects(items.collect()).depth;
    assert!(depth < 10, "{depth}");
}
