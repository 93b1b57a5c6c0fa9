//! Looks a wave's hits up in their materials' maps, one kind of map after another.

use std::ops::Range;

use aalab_scene::{Map, Material, UvSet, Wrap};
use glam::{Affine2, DVec2, Vec2, Vec3};

use super::Rays;
use crate::World;
use crate::lanes::*;
use crate::methods::Fault;
use crate::trace::*;

/// In place of a material or a texture.
pub const NONE: u32 = u32::MAX;

/// A kind of map.
#[derive(Clone, Copy, PartialEq)]
pub enum Slot {
    BaseColour,
    MetallicRoughness,
    Normal,
    Emissive,
    Occlusion,
    Alpha,
}

impl Slot {
    pub const ALL: [Self; 6] = [
        Self::BaseColour,
        Self::MetallicRoughness,
        Self::Normal,
        Self::Emissive,
        Self::Occlusion,
        Self::Alpha,
    ];

    pub fn name(self) -> &'static str {
        ["base colour", "metallic-roughness", "normal", "emissive", "occlusion", "alpha"]
            [self as usize]
    }

    /// The map to look up. The course's texture counts as one of base colour.
    fn of(self, material: &Material) -> Option<Map> {
        let maps = &material.maps;
        match self {
            Self::BaseColour => maps.base_colour.or_else(|| {
                let texture = material.texture.filter(|_| material.blend != 0.0)?;
                // Its repeats start from the top.
                let top = Vec2::new(0.0, 1.0 - texture.repeats.y);
                let transform = Affine2::from_scale_angle_translation(texture.repeats, 0.0, top);
                Some(Map { texture: texture.index, uv_set: UvSet::First, transform, strength: 1.0 })
            }),
            Self::MetallicRoughness => maps.metallic_roughness,
            Self::Normal => maps.normal,
            Self::Emissive => maps.emissive,
            Self::Occlusion => maps.occlusion.filter(|_| !packs_occlusion(material)),
            Self::Alpha => maps.alpha,
        }
    }
}

/// Whether the look-up of metalness and roughness gives the occlusion too.
pub fn packs_occlusion(material: &Material) -> bool {
    let place = |map: Option<Map>| map.map(|map| (map.texture, map.uv_set, map.transform));
    let maps = &material.maps;
    maps.occlusion.is_some() && place(maps.occlusion) == place(maps.metallic_roughness)
}

record! {
    /// How one material lays one of its maps.
    struct Placement, PlacementRecord {
        texture: u32,
        uv_set: u32,
        /// The texture's u and downward v, each as factors of the surface's u, upward v, and 1.
        rows: [[f32; 3]; 2],
    }
}

impl PlacementRecord {
    fn of(map: Option<Map>) -> Self {
        let Some(map) = map else { return Self { texture: NONE, ..Self::default() } };
        let [u, v, offset] = map.transform.to_cols_array_2d().map(Vec2::from);
        let rows = [[u.x, v.x, offset.x], [-u.y, -v.y, 1.0 - offset.y]];
        Self { texture: map.texture as u32, uv_set: map.uv_set as u32, rows }
    }

    /// The texture's coordinates, from a surface's that single precision cannot hold.
    fn exact(&self, world: &World, uv: DVec2) -> [f32; 2] {
        let wrap = world.textures[self.texture as usize].wrap();
        [0, 1].map(|axis| {
            let coordinate = Vec3::from(self.rows[axis]).as_dvec3().dot(uv.extend(1.0));
            match wrap[axis] {
                Wrap::Clamp => (coordinate as f32).clamp(-LARGEST, LARGEST),
                Wrap::Repeat | Wrap::Mirror => without_periods(coordinate),
            }
        })
    }
}

impl<S: Simd> Placement<S> {
    /// For a position `w` is 1, and for a step 0.
    #[inline(always)]
    fn apply(&self, [u, v]: [Real<S>; 2], w: f32) -> [Real<S>; 2] {
        let mut result = [u, v];
        for (result, [a, b, c]) in result.iter_mut().zip(self.rows) {
            *result = u.mul_add(a, v.mul_add(b, c * w)).clamp(-LARGEST, LARGEST);
        }
        result
    }
}

pub struct Maps {
    /// By slot and material. A slot that no material fills is empty.
    placements: [Vec<PlacementRecord>; 6],
    /// Those that some map reads, or that come before one.
    pub uv_sets: &'static [UvSet],
    /// Of each hit; [`NONE`] for a miss.
    pub materials: Columns<u32>,
    /// Where each hit lies in each uv set, with v upwards.
    places: [Columns<LookupRecord>; 2],
    /// The first set again, for the few hits that need it in double precision. Empty if none does.
    exact: Vec<Option<DVec2>>,
    /// By slot. They are 1 where a material has no such map.
    texels: [Columns<Vec3>; 6],
    /// The row and slot of each look-up since [`Maps::start`], if hits are explained.
    pub explained: Vec<(usize, Slot, usize, LookupRecord)>,
}

impl Maps {
    pub fn new(world: &World) -> Self {
        let maps = |slot: Slot| world.materials.iter().map(move |material| slot.of(material));
        let placements = Slot::ALL.map(|slot| match maps(slot).any(|map| map.is_some()) {
            true => maps(slot).map(PlacementRecord::of).collect(),
            false => Vec::new(),
        });
        let sets =
            Slot::ALL.into_iter().flat_map(maps).flatten().map(|map| map.uv_set as usize + 1);
        Self {
            placements,
            uv_sets: &[UvSet::First, UvSet::Second][..sets.max().unwrap_or(0)],
            materials: Columns::default(),
            places: Default::default(),
            exact: Vec::new(),
            texels: Default::default(),
            explained: Vec::new(),
        }
    }

    pub fn has(&self, slot: Slot) -> bool {
        !self.placements[slot as usize].is_empty()
    }

    /// Forgets the last wave.
    pub fn start(&mut self) {
        self.exact.clear();
        self.explained.clear();
    }

    /// Notes where a packet lies in one uv set. `steps` are its footprint's edges in the shape's space.
    #[inline(always)]
    pub fn place<S: Simd>(
        &mut self,
        row: usize,
        set: UvSet,
        at: &Coordinates<S>,
        steps: [Vector<S>; 2],
    ) {
        let ([along_u, along_v], [x, y]) = (at.gradients, steps);
        let (duv_dx, duv_dy) = ([along_u.dot(x), along_v.dot(x)], [along_u.dot(y), along_v.dot(y)]);
        self.places[set as usize].store(x.simd(), row, Lookup { uv: at.uv, duv_dx, duv_dy });
    }

    pub fn place_exactly(&mut self, row: usize, uv: Option<DVec2>) {
        self.exact.resize(WAVE + MAX_LANES, None);
        self.exact[row] = uv;
    }

    /// What [`Maps::look_up`] found for a packet.
    #[inline(always)]
    pub fn texel<S: Simd>(&self, simd: S, slot: Slot, row: usize) -> Vector<S> {
        if self.has(slot) {
            self.texels[slot as usize].load(simd, row)
        } else {
            Vector::splat(simd, Vec3::ONE)
        }
    }

    pub fn texel_of_row(&self, slot: Slot, row: usize) -> Vec3 {
        let is_found = self.has(slot) && self.materials.row(row) != NONE;
        if is_found { self.texels[slot as usize].row(row) } else { Vec3::ONE }
    }

    /// Sends the hits that have a map in this slot through the filter.
    pub fn look_up(
        &mut self,
        setup: &Setup,
        context: &mut Context,
        rays: Rays,
        slot: Slot,
        purpose: Purpose,
    ) -> Result<(), Fault> {
        if !self.has(slot) {
            return Ok(());
        }
        dispatch!(simd => {
            self.queue(simd, setup, context, rays, slot);
            let Context { textures, samples, stopwatch, .. } = context;
            textures.filter(simd, setup, samples, stopwatch, purpose, &mut self.texels[slot as usize])
        })
    }

    #[inline(always)]
    fn queue<S: Simd>(
        &mut self,
        simd: S,
        setup: &Setup,
        context: &mut Context,
        rays: Rays,
        slot: Slot,
    ) {
        for row in packets::<S>(rays.rays.len) {
            let materials = self.materials.load(simd, row);
            let found = !materials.eq(NONE);
            if !found.any() {
                continue;
            }
            let placement = gather_from(&self.placements[slot as usize], materials, found);
            let wanted = found & !placement.texture.eq(NONE);
            self.texels[slot as usize].store(
                simd,
                row,
                Vector::splat(simd, Vec3::ONE).only(!wanted),
            );
            if !wanted.any() {
                continue;
            }
            let mut place = self.places[0].load(simd, row);
            if self.uv_sets.len() > 1 {
                place = placement.uv_set.eq(0).select(place, self.places[1].load(simd, row));
            }
            let mut lookup = Lookup {
                uv: placement.apply(place.uv, 1.0),
                duv_dx: placement.apply(place.duv_dx, 0.0),
                duv_dy: placement.apply(place.duv_dy, 0.0),
            };
            if !self.exact.is_empty() {
                let mut columns = [[0.0; MAX_LANES]; 2];
                lookup.uv[0].store(&mut columns[0]);
                lookup.uv[1].store(&mut columns[1]);
                self.refine(setup.world, slot, row..row + lane_count::<S>(), &mut columns);
                lookup.uv = [Real::load(simd, &columns[0]), Real::load(simd, &columns[1])];
            }
            let samples = u32::load(simd, rays.samples, row);
            context.textures.push(placement.texture, wanted, lookup, row, samples);
            if context.explained_hits.is_some() {
                for lane in (0..lane_count::<S>()).filter(|&lane| wanted.holds(lane)) {
                    let texture = placement.texture.lane(lane) as usize;
                    self.explained.push((
                        row + lane,
                        slot,
                        texture,
                        LookupRecord::lane(&lookup, lane),
                    ));
                }
            }
        }
    }

    /// Replaces the coordinates of those of a packet's hits that are placed exactly.
    #[inline(never)]
    fn refine(
        &self,
        world: &World,
        slot: Slot,
        rows: Range<usize>,
        uv: &mut [[f32; MAX_LANES]; 2],
    ) {
        for (lane, row) in rows.enumerate() {
            let Some(exact) = self.exact[row] else { continue };
            let placement = &self.placements[slot as usize][self.materials.row(row) as usize];
            if placement.texture != NONE && placement.uv_set == 0 {
                [uv[0][lane], uv[1][lane]] = placement.exact(world, exact);
            }
        }
    }
}
