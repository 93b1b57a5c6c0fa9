//! Walks the hierarchies with a whole packet, which visits every box that one of its rays passes.

use fearless_simd::prelude::*;
use fearless_simd::u32x8;

use super::boxes::{Beam, Slabs};
use super::search::Search;
use super::triangles::View;
use crate::lanes::{Mask, Vector, bits};
use crate::trace::Ray;
use crate::world::{Bvh, Child, Form, Node, ObjectSet, PlacedGroup};

/// A node, and what is left to visit of its [`Node::order`].
#[derive(Clone, Copy, Default)]
pub struct Pending {
    node: usize,
    order: u64,
}

impl<S: Simd, const SHADOW: bool> Search<'_, S, SHADOW> {
    /// `stack` has room for two levels.
    #[inline(always)]
    pub fn walk_solids(&mut self, stack: &mut [Pending], ray: &Ray<S>) {
        let (geometry, (outer, inner)) = (self.geometry, stack.split_at_mut(self.geometry.depth));
        let bvh = &geometry.top.bvh;
        let Some(mut walk) = Walk::new(bvh, outer, ray, self.active, None) else { return };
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
        let Some(mut walk) = Walk::new(&set.bvh, stack, ray, self.active, None) else { return };
        while let Some(part) = walk.next_leaf(self) {
            let solid = &set.objects[part];
            if let Form::Solid(kind) = solid.form {
                self.solid(kind, solid, ray, index, part as u32);
            }
        }
    }

    /// `stack` has room for two levels.
    #[inline(always)]
    pub fn walk_meshes(&mut self, stack: &mut [Pending], ray: &Ray<S>) {
        let (geometry, (outer, inner)) = (self.geometry, stack.split_at_mut(self.geometry.depth));
        let bvh = &geometry.groups.bvh;
        let Some(mut walk) = Walk::new(bvh, outer, ray, self.active, None) else { return };
        while let Some(index) = walk.next_leaf(self) {
            let placed = &geometry.groups.placed[index];
            let local = ray.transformed(&geometry.top.objects[placed.first as usize].transform);
            self.group(placed, inner, &local);
        }
    }

    #[inline(always)]
    fn group(&mut self, placed: &PlacedGroup, stack: &mut [Pending], ray: &Ray<S>) {
        let (simd, bvh, leaves) = (ray.time.simd(), &placed.group.bvh, &placed.group.leaves);
        let margin = (leaves.len() > 1).then(|| Bvh::triangle_margin(&bvh.bounds));
        let Some(mut walk) = Walk::new(bvh, stack, ray, self.active, margin) else { return };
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
    current: Pending,
    stack: &'a mut [Pending],
    height: usize,
    slabs: Slabs<S>,
    beam: Option<Beam>,
    octant: usize,
}

impl<'a, S: Simd> Walk<'a, S> {
    /// A hierarchy of one node gets no beam, unless `margin` asks for one to test triangles with.
    #[inline(always)]
    fn new(
        bvh: &'a Bvh,
        stack: &'a mut [Pending],
        ray: &Ray<S>,
        active: Mask<S>,
        margin: Option<f32>,
    ) -> Option<Self> {
        if bvh.nodes.is_empty() || !active.any() {
            return None;
        }
        let (Vector { x, y, z }, leader) = (ray.direction, active.first_lane());
        let octant = usize::from(x.lt(0.0).holds(leader))
            | usize::from(y.lt(0.0).holds(leader)) << 1
            | usize::from(z.lt(0.0).holds(leader)) << 2;
        let mut beam = None;
        if bvh.nodes.len() > 1 || margin.is_some() {
            beam = Beam::new(ray, active, leader, margin.unwrap_or(0.0));
        }
        let (nodes, current, slabs) = (&bvh.nodes[..], Pending::default(), Slabs::new(ray));
        let mut walk = Self { nodes, current, stack, height: 0, slabs, beam, octant };
        walk.open(ray.time.simd(), 0);
        Some(walk)
    }

    #[inline(always)]
    fn open(&mut self, simd: S, index: usize) {
        let node = &self.nodes[index];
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
        let far = search.far();
        loop {
            if self.current.order == 0 {
                self.height = self.height.checked_sub(1)?;
                self.current = self.stack[self.height];
            }
            let Pending { node, order } = &mut self.current;
            let (node, slot) = (&self.nodes[*node], order.trailing_zeros() as usize % 8);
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
            self.open(far.simd(), child.index());
        }
    }
}
