//! Walks the meshes with single rays, each tested against eight boxes or triangles at once.
//!
//! A lone ray waits for memory, and for branches that cannot be predicted. So many rays are in
//! flight, and they go in rounds: all that are at a node take a step, then all that are at a leaf.
//! Those loops have no branch on the data, and what a ray needs next is prefetched a round ahead.

use fearless_simd::prelude::*;
use fearless_simd::u32x8;
use glam::Vec3;

use super::boxes::{LATE, Slabs, SlabsRecord};
use super::search::Search;
use super::triangles::{View, ViewRecord};
use super::with_room;
use crate::lanes::{Columns, Mask, Record, Vector, bits, prefetch};
use crate::trace::ray::{FROM_EYE, INWARDS, NOTHING};
use crate::trace::{HitRecord, Ray, RayRecord};
use crate::world::{Child, Form, Geometry, Leaf, Node};

/// The rays in flight. A set of them is the bits of a `u64`.
const FLIGHTS: usize = 64;
const MISSED: u32 = u32::MAX;

/// The children of one node that a ray has yet to visit.
#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
pub struct Pending {
    /// The bits of the distance to each box, with its slot in the lowest three; or [`MISSED`].
    keys: [u32; 8],
    children: [u32; 8],
}

impl Pending {
    /// Lies under a ray's walk of each level.
    const END: Self = Self {
        keys: [0, MISSED, MISSED, MISSED, MISSED, MISSED, MISSED, MISSED],
        children: [Child::new(Child::END, 0).0; 8],
    };
}

/// One ray's walk. The fields that a node's test needs fill the first cache line.
#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
struct Flight<'a> {
    /// Of the level that the ray is on, as `slabs` is in that level's space.
    nodes: &'a [Node],
    slabs: SlabsRecord,
    far: f32,
    at: Child,
    /// The entries on its stack.
    height: u32,
    leaves: &'a [Leaf],
    view: ViewRecord,
    /// The number of the triangle that the ray starts on, if it is in this group.
    own: u32,
    /// A bit for each triangle of the last leaf within whose edges the ray passes.
    within: u32,
    /// In the group's space.
    direction: Vec3,
    placed: u32,
    row: u32,
}

struct Stream<'a, S: Simd, const SHADOW: bool> {
    simd: S,
    geometry: &'a Geometry,
    rays: &'a Columns<RayRecord>,
    hits: &'a mut Columns<HitRecord>,
    /// The first row that has not started.
    next_row: usize,
    flights: [Flight<'a>; FLIGHTS],
    /// By height, then by flight.
    stacks: &'a mut [[Pending; FLIGHTS]],
}

/// Improves on `hits` with what the rays meet among the meshes.
#[inline(always)]
pub fn search<S: Simd, const SHADOW: bool>(
    simd: S,
    geometry: &Geometry,
    stacks: &mut Vec<Pending>,
    rays: &Columns<RayRecord>,
    hits: &mut Columns<HitRecord>,
) {
    let (stacks, _) = with_room(stacks, (2 * geometry.depth + 3) * FLIGHTS).as_chunks_mut();
    let flights = [Flight::default(); FLIGHTS];
    Stream::<S, SHADOW> { simd, geometry, rays, hits, next_row: 0, flights, stacks }.run();
    if !SHADOW {
        prefetch_corners(geometry, hits, rays.len);
    }
}

/// Shading reads them next, and would wait for one after the other.
fn prefetch_corners(geometry: &Geometry, hits: &Columns<HitRecord>, count: usize) {
    for (&object, &part) in hits.fields.object.0[..count].iter().zip(&hits.fields.part.0) {
        let object = geometry.top.objects.get(object as usize);
        if let Some(Form::Mesh(mesh)) = object.map(|object| object.form) {
            let mesh = &geometry.meshes[mesh as usize].source;
            for index in mesh.triangles[part as usize] {
                prefetch(mesh.positions.as_ptr().wrapping_add(index as usize));
            }
        }
    }
}

impl<S: Simd, const SHADOW: bool> Stream<'_, S, SHADOW> {
    #[inline(always)]
    fn run(&mut self) {
        let [mut at_node, mut at_leaf, mut at_group, mut at_end] = [0, 0, 0, u64::MAX];
        while at_node | at_leaf | at_group | at_end != 0 {
            let mut live = at_node | at_leaf | at_group;
            for flight in bits(at_end) {
                if self.flights[flight].height == 0 && !self.start(flight) {
                    continue;
                }
                live |= 1 << flight;
                if self.geometry.groups.placed.len() == 1 {
                    // With one group there is no top level to walk.
                    self.flights[flight].at = Child::new(Child::OBJECT, 0);
                    at_group |= 1 << flight;
                } else {
                    at_node |= u64::from(self.rise(flight)) << flight;
                }
            }
            for flight in bits(at_group) {
                at_node |= u64::from(self.enter(flight)) << flight;
            }
            for flight in bits(at_node) {
                self.test_node(flight);
            }
            let mut at_triangle = 0;
            for flight in bits(at_leaf) {
                at_triangle |= u64::from(self.test_leaf(flight)) << flight;
            }
            for flight in bits(at_triangle) {
                self.meet_triangles(flight);
            }
            let [mut odd, mut high] = [0, 0];
            for flight in bits(live) {
                let kind = u64::from(self.pop(flight).kind());
                (odd, high) = (odd | (kind & 1) << flight, high | (kind >> 1) << flight);
            }
            [at_node, at_leaf, at_group, at_end] =
                [live & !odd & !high, odd & !high, high & !odd, odd & high];
        }
    }

    /// Gives a flight the next ray, if there is one.
    #[inline(always)]
    fn start(&mut self, index: usize) -> bool {
        while self.next_row < self.rays.len {
            let (row, hit) = (self.next_row, self.hits.row(self.next_row));
            self.next_row += 1;
            if SHADOW && hit.found() && !self.geometry.shape_at(hit.object, hit.part).has_cut_outs {
                continue;
            }
            let (ray, hit) = (self.ray(row as u32), hit.broadcast(self.simd));
            let all = Mask::splat(self.simd, true);
            let far = Search::<S, SHADOW>::new(self.geometry, &ray, hit, all).far().lane(0);
            let flight = &mut self.flights[index];
            (flight.row, flight.far, flight.height) = (row as u32, far, 1);
            flight.at = Child::new(Child::NODE, 0);
            self.stacks[0][index] = Pending::END;
            return true;
        }
        false
    }

    /// One ray in every lane, so that it can use a packet's code at the cost of scalar code.
    #[inline(always)]
    fn ray(&self, row: u32) -> Ray<S> {
        self.rays.row(row as usize).broadcast(self.simd)
    }

    /// Puts a flight on the top level, and says whether it is at the root.
    #[inline(always)]
    fn rise(&mut self, index: usize) -> bool {
        let ray = self.ray(self.flights[index].row);
        let flight = &mut self.flights[index];
        flight.nodes = &self.geometry.groups.bvh.nodes;
        flight.aim(&ray) && flight.at.kind() == Child::NODE
    }

    /// Puts a flight at the root of the group that it has come to, unless it cannot meet the group.
    #[inline(always)]
    fn enter(&mut self, index: usize) -> bool {
        let ray = self.ray(self.flights[index].row);
        let flight = &mut self.flights[index];
        let placed = &self.geometry.groups.placed[flight.at.index()];
        let local = ray.transformed(&self.geometry.top.objects[placed.first as usize].transform);
        // With nothing left to do on the top level, there is no need to go back to it.
        self.stacks[flight.height as usize][index] = Pending::END;
        flight.height += u32::from(flight.height > 1);
        let member = ray.source.object.lane(0).wrapping_sub(placed.first);
        let part = ray.source.part.lane(0) & !(INWARDS | FROM_EYE);
        flight.own = placed.group.starts.get(member as usize).map_or(NOTHING, |start| start + part);
        (flight.placed, flight.at) = (flight.at.index() as u32, Child::new(Child::NODE, 0));
        (flight.nodes, flight.leaves) = (&placed.group.bvh.nodes, &placed.group.leaves);
        flight.view = ViewRecord::lane(&View::new(&local), 0);
        flight.direction = local.direction.lane(0);
        flight.aim(&local)
    }

    #[inline(always)]
    fn test_node(&mut self, index: usize) {
        let (simd, flight) = (self.simd, &mut self.flights[index]);
        let node = &flight.nodes[flight.at.0 as usize];
        let (enter, exit) = flight.slabs.intervals(simd, node, flight.far);
        let passes = enter.simd_le(exit * LATE);
        let slots = u32x8::from_slice(simd, &[0, 1, 2, 3, 4, 5, 6, 7]);
        let keys = (enter.bitcast::<u32x8<S>>() & 0x7fff_fff8) | slots;
        let keys = passes.select(keys, u32x8::splat(simd, MISSED)).to_array();
        self.stacks[flight.height as usize][index] = Pending { keys, children: node.children };
        flight.height += u32::from(passes.any_true());
    }

    #[inline(always)]
    fn test_leaf(&mut self, index: usize) -> bool {
        let (simd, flight) = (self.simd, &mut self.flights[index]);
        let leaf = &flight.leaves[flight.at.index()];
        let own = u32x8::from_slice(simd, &leaf.numbers).simd_eq(flight.own);
        flight.within = (flight.view.within(simd, leaf) & !own).to_bitmask() as u32;
        flight.within != 0
    }

    #[inline(always)]
    fn meet_triangles(&mut self, index: usize) {
        let (simd, ray) = (self.simd, self.ray(self.flights[index].row));
        let (flight, all) = (&mut self.flights[index], Mask::splat(simd, true));
        let hit = self.hits.row(flight.row as usize).broadcast(simd);
        let mut search = Search::<S, SHADOW>::new(self.geometry, &ray, hit, all);
        let (origin, direction) = (flight.view.origin, Vector::splat(simd, flight.direction));
        let local = Ray { origin: Vector::splat(simd, origin), direction, ..ray };
        let placed = &self.geometry.groups.placed[flight.placed as usize];
        let leaf = &flight.leaves[flight.at.index()];
        for slot in bits(flight.within.into()) {
            search.triangle(search.active, placed, leaf, slot % 8, &local);
        }
        self.hits.set_row(flight.row as usize, HitRecord::lane(&search.hit, 0));
        flight.far = search.far().lane(0);
        if SHADOW && !self.geometry.has_cut_outs {
            flight.height = if search.active.any() { flight.height } else { 1 };
            return;
        }
        // Boxes beyond the hit go now, so that `pop` need not look for them.
        let beyond = ((flight.far * LATE).to_bits() & !7) + 8;
        let mut kept = 1;
        for height in 1..if search.active.any() { flight.height as usize } else { 1 } {
            let Pending { keys, children } = self.stacks[height][index];
            let keys = u32x8::from_slice(simd, &keys);
            let near = keys.simd_lt(beyond);
            let keys = near.select(keys, u32x8::splat(simd, MISSED)).to_array();
            self.stacks[kept][index] = Pending { keys, children };
            kept += usize::from(near.any_true());
        }
        flight.height = kept as u32;
    }

    /// Moves a flight to the nearest child of the top entry of its stack.
    #[inline(always)]
    fn pop(&mut self, index: usize) -> Child {
        let (simd, flight) = (self.simd, &mut self.flights[index]);
        let pending = &mut self.stacks[flight.height as usize - 1][index];
        let keys = u32x8::from_slice(simd, &pending.keys);
        let nearest = keys.reduce_min();
        let left = keys.simd_eq(nearest).select(u32x8::splat(simd, MISSED), keys);
        pending.keys = left.to_array();
        flight.height -= u32::from(left.simd_eq(MISSED).all_true());
        let child = Child(pending.children[nearest as usize % 8]);
        flight.at = child;
        let node = flight.nodes.as_ptr().wrapping_add(child.index()).cast::<[u8; 64]>();
        let leaf = flight.leaves.as_ptr().wrapping_add(child.index()).cast();
        let next = std::hint::select_unpredictable(child.kind() == Child::TRIANGLES, leaf, node);
        for line in 0..4 {
            prefetch(next.wrapping_add(line));
        }
        prefetch(next.wrapping_add(3 + child.kind() as usize));
        child
    }
}

impl Flight<'_> {
    /// Fails for a ray that is not finite, which could pass the empty boxes of a node.
    #[inline(always)]
    fn aim<S: Simd>(&mut self, ray: &Ray<S>) -> bool {
        let slabs = Slabs::new(ray);
        self.slabs = SlabsRecord::lane(&slabs, 0);
        let (to_zero, direction) = (slabs.to_zero.abs(), ray.direction.abs());
        let sum = to_zero + direction;
        (sum.x + sum.y + sum.z).lt(1e38).any()
    }
}
