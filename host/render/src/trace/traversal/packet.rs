//! Walks the hierarchies with a whole packet, which visits every box that one of its rays passes.

use fearless_simd::prelude::*;
use fearless_simd::u32x8;

use super::boxes::{Beam, Slabs, SlabsRecord};
use super::search::Search;
use super::start::{Root, Start, Starts};
use super::triangles::View;
use crate::lanes::{Mask, Record, Vector, bits};
use crate::trace::Ray;
use crate::world::{Bvh, Child, Form, Node, ObjectSet, PlacedGroup};

/// A node, and what is left to visit of its [`Node::order`].
#[derive(Clone, Copy, Default)]
pub struct Pending {
    /// Past the last index, it is the walk's root.
    node: usize,
    order: u64,
}

impl<S: Simd, const SHADOW: bool> Search<'_, S, SHADOW> {
    /// `stack` has room for two levels.
    #[inline(always)]
    pub fn walk_solids(&mut self, start: Start, stack: &mut [Pending], ray: &Ray<S>) {
        let (geometry, (outer, inner)) = (self.geometry, stack.split_at_mut(self.geometry.depth));
        let bvh = &geometry.top.bvh;
        let Some(mut walk) = Walk::new(bvh, start, outer, ray, self.active, None) else { return };
        while let Some(index) = walk.next_leaf(self) {
            let object = &geometry.top.objects[index];
            match object.form {
                Form::Solid(kind) => self.solid(kind, object, ray, index as u32, 0),
                Form::Instance(set) => {
                    let local = ray.transformed(&object.transform);
                    self.instance(&geometry.prototypes[set as usize], inner, &local, index as u32);
                }
                Form::Mesh(_) => {}
            }
        }
    }

    #[inline(always)]
    fn instance(&mut self, set: &ObjectSet, stack: &mut [Pending], ray: &Ray<S>, index: u32) {
        let start = Start::root(&set.bvh);
        let Some(mut walk) = Walk::new(&set.bvh, start, stack, ray, self.active, None) else {
            return;
        };
        while let Some(part) = walk.next_leaf(self) {
            let solid = &set.objects[part];
            if let Form::Solid(kind) = solid.form {
                self.solid(kind, solid, ray, index, part as u32);
            }
        }
    }

    /// `stack` has room for two levels.
    #[inline(always)]
    pub fn walk_meshes(&mut self, starts: Starts, stack: &mut [Pending], ray: &Ray<S>) {
        let (geometry, (outer, inner)) = (self.geometry, stack.split_at_mut(self.geometry.depth));
        let (bvh, start) = (&geometry.groups.bvh, starts.groups);
        let Some(mut walk) = Walk::new(bvh, start, outer, ray, self.active, None) else { return };
        while let Some(index) = walk.next_leaf(self) {
            let placed = &geometry.groups.placed[index];
            let local = ray.transformed(&geometry.top.objects[placed.first as usize].transform);
            let start = starts.triangles.map_or(Start::root(&placed.group.bvh), Root::start);
            self.group(placed, start, inner, &local);
        }
    }

    #[inline(always)]
    fn group(&mut self, placed: &PlacedGroup, start: Start, stack: &mut [Pending], ray: &Ray<S>) {
        let (simd, bvh, leaves) = (ray.time.simd(), &placed.group.bvh, &placed.group.leaves);
        let margin = (leaves.len() > 1).then(|| Bvh::triangle_margin(&bvh.bounds));
        let Some(mut walk) = Walk::new(bvh, start, stack, ray, self.active, margin) else { return };
        let view = View::new(ray);
        while let Some(index) = walk.next_leaf(self) {
            let leaf = &leaves[index];
            let mut slots = !u32x8::from_slice(simd, &leaf.numbers).simd_eq(u32::MAX).to_bitmask();
            slots &= u64::from(match &walk.beam {
                Some(beam) => beam.triangles(simd, leaf),
                None => u8::MAX,
            });
            for slot in bits(slots) {
                let within = self.active & view.within(leaf.triangle(slot % 8));
                if within.any() {
                    self.triangle(within, placed, leaf, slot % 8, ray);
                }
            }
        }
    }
}

/// Visits the leaves that any ray of a packet passes, nearest first for its leading ray.
struct Walk<'a, S: Simd> {
    nodes: &'a [Node],
    root: &'a Node,
    /// A leaf to give with no test.
    only: Option<usize>,
    current: Pending,
    stack: &'a mut [Pending],
    height: usize,
    slabs: Slabs<S>,
    beam: Option<Beam>,
    octant: usize,
}

impl<'a, S: Simd> Walk<'a, S> {
    /// A walk of one node gets no beam, unless `margin` asks for one to test triangles with.
    #[inline(always)]
    fn new(
        bvh: &'a Bvh,
        start: Start<'a>,
        stack: &'a mut [Pending],
        ray: &Ray<S>,
        active: Mask<S>,
        margin: Option<f32>,
    ) -> Option<Self> {
        let (simd, root) = (ray.time.simd(), start.node.filter(|_| active.any())?);
        let mut walk = Self {
            nodes: &bvh.nodes,
            root,
            only: start.only,
            current: Pending::default(),
            stack,
            height: 0,
            slabs: SlabsRecord::default().broadcast(simd),
            beam: None,
            octant: 0,
        };
        if start.only.is_none() {
            let (Vector { x, y, z }, leader) = (ray.direction, active.first_lane());
            walk.octant = usize::from(x.lt(0.0).holds(leader))
                | usize::from(y.lt(0.0).holds(leader)) << 1
                | usize::from(z.lt(0.0).holds(leader)) << 2;
            walk.slabs = Slabs::new(ray);
            if start.is_deep || margin.is_some() {
                walk.beam = Beam::new(ray, active, leader, margin.unwrap_or(0.0));
            }
            walk.open(simd, usize::MAX, root);
        }
        Some(walk)
    }

    #[inline(always)]
    fn open(&mut self, simd: S, index: usize, node: &Node) {
        let mut order = node.order(self.octant);
        if let Some(beam) = &self.beam {
            order &= u64::from_ne_bytes([beam.children(simd, node); 8]);
        }
        self.current = Pending { node: index, order };
    }

    #[inline(always)]
    fn next_leaf<const SHADOW: bool>(&mut self, search: &Search<S, SHADOW>) -> Option<usize> {
        if SHADOW && !search.active.any() {
            return None;
        }
        if let Some(leaf) = self.only.take() {
            return Some(leaf);
        }
        let far = search.far();
        loop {
            if self.current.order == 0 {
                self.height = self.height.checked_sub(1)?;
                self.current = self.stack[self.height];
            }
            let Pending { node, order } = &mut self.current;
            let (node, slot) =
                (self.nodes.get(*node).unwrap_or(self.root), order.trailing_zeros() as usize % 8);
            *order &= *order - 1;
            if !(self.slabs.pass(node, slot, far) & search.active).any() {
                continue;
            }
            let child = Child(node.children[slot]);
            if child.kind() != Child::NODE {
                return Some(child.index());
            }
            self.stack[self.height] = self.current;
            self.height += usize::from(self.current.order != 0);
            self.open(far.simd(), child.index(), &self.nodes[child.index()]);
        }
    }
}
