//! Where a packet starts its walk.
//!
//! The rays of a coherent wave pass few of a scene's boxes. Those are found once and made into a
//! root for all the wave's packets (as in Reshetov, Soupikov and Hurley, "Multi-Level Ray Tracing
//! Algorithm", 2005).

use super::boxes::Beam;
use crate::lanes::{Simd, bits};
use crate::world::{Bvh, Child, Node, WIDTH};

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
    pub fn new<S: Simd>(simd: S, bvh: &Bvh, beam: Option<&Beam>) -> Self {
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
