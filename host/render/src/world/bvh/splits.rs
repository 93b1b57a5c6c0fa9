//! Splits items in two, again and again, by the surface area heuristic over bins (Wald, "On fast
//! Construction of SAH-based Bounding Volume Hierarchies", 2007). The splits are then grouped into
//! wide nodes of the least total area (Ylitie, Karras and Laine, "Efficient Incoherent Ray Traversal
//! on GPUs Through Compressed Wide BVHs", 2017, section 3.1).

use glam::{Vec3, Vec4, Vec4Swizzles};

use super::{Bounds, WIDTH};

/// Boxes are kept within this, so that a box test cannot overflow.
const FARTHEST: f32 = 1e17;
const BINS: usize = 16;
/// Below this many splits, items are halved as they lie, which bounds the depth for any input.
const DEEPEST: usize = 64;

/// Something to be bounded.
#[derive(Clone, Copy)]
pub struct Item {
    /// The fourth number is the longest side.
    min: Vec4,
    max: Vec3,
    pub id: u32,
}

impl Item {
    #[inline]
    pub fn new(bounds: Bounds, id: u32) -> Self {
        let limit = Vec3::splat(FARTHEST);
        let [min, max] = [bounds.min, bounds.max].map(|corner| corner.max(-limit).min(limit));
        Self { min: min.extend((max - min).max_element()), max, id }
    }

    fn extent(&self) -> Extent {
        Extent { min: self.min, max: self.max.extend(0.0) }
    }

    /// Twice the centre, and the size. A split by size takes a floor out from among small things.
    fn key(&self) -> Vec4 {
        self.min + self.max.extend(0.0)
    }
}

/// [`Bounds`] in SIMD registers.
#[derive(Clone, Copy)]
struct Extent {
    min: Vec4,
    max: Vec4,
}

impl Extent {
    const EMPTY: Self = Self { min: Vec4::INFINITY, max: Vec4::NEG_INFINITY };

    fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    fn of(items: &[Item]) -> Self {
        items.iter().fold(Self::EMPTY, |all, item| all.union(item.extent()))
    }

    fn half_area(self, scale: f32) -> f32 {
        let sides = (self.max - self.min) * scale;
        (sides * sides.yzxw()).xyz().element_sum()
    }

    fn bounds(self) -> Bounds {
        Bounds { min: self.min.xyz(), max: self.max.xyz() }
    }
}

/// A run of items, and its split unless it is a leaf.
#[derive(Clone, Copy)]
pub struct Branch {
    start: u32,
    end: u32,
    split: Option<u32>,
}

struct Split {
    bounds: Bounds,
    middle: u32,
    below: [Option<u32>; 2],
    costs: Costs,
}

/// The least area of the nodes in a branch, if it may fill one slot of its parent, two, and so on.
type Costs = [f32; WIDTH - 1];

pub struct Splits<'a> {
    items: &'a mut [Item],
    leaf_size: usize,
    /// Makes lengths near 1, so that areas fit a float in any units.
    scale: f32,
    splits: Vec<Split>,
}

impl<'a> Splits<'a> {
    /// Reorders the items, and gives the root too.
    pub fn new(items: &'a mut [Item], leaf_size: usize) -> (Self, Branch) {
        let (extent, end) = (Extent::of(items), items.len() as u32);
        let scale = extent.bounds().size().max(1e-30).recip();
        let mut splits = Self { items, leaf_size, scale, splits: Vec::new() };
        let split = splits.split(0, end, 0);
        (splits, Branch { start: 0, end, split })
    }

    fn split(&mut self, start: u32, end: u32, depth: usize) -> Option<u32> {
        let items = &mut self.items[start as usize..end as usize];
        if items.len() <= self.leaf_size {
            return None;
        }
        let (mut extent, mut keys) = (Extent::EMPTY, Extent::EMPTY);
        for item in &*items {
            extent = extent.union(item.extent());
            keys = keys.union(Extent { min: item.key(), max: item.key() });
        }
        let chosen = (depth < DEEPEST && items.len() > 2)
            .then(|| partition(items, Bins::over(keys), self.leaf_size, self.scale));
        let middle = start + chosen.flatten().unwrap_or(items.len() / 2) as u32;
        let below = [self.split(start, middle, depth + 1), self.split(middle, end, depth + 1)];
        let mut costs = [extent.half_area(self.scale) + self.share(below, WIDTH).0; WIDTH - 1];
        for slots in 2..WIDTH {
            costs[slots - 1] = costs[0].min(self.share(below, slots).0);
        }
        self.splits.push(Split { bounds: extent.bounds(), middle, below, costs });
        Some(self.splits.len() as u32 - 1)
    }

    fn costs(&self, split: Option<u32>) -> &Costs {
        split.map_or(&[0.0; _], |split| &self.splits[split as usize].costs)
    }

    /// The least cost of two branches that share some slots, and the first one's share.
    fn share(&self, below: [Option<u32>; 2], slots: usize) -> (f32, usize) {
        let [first, second] = below.map(|split| self.costs(split));
        let options = (1..slots).map(|share| (first[share - 1] + second[slots - share - 1], share));
        options.fold((f32::INFINITY, 1), |best, next| if next.0 < best.0 { next } else { best })
    }

    /// The children of the node that a branch becomes.
    pub fn children(&self, branch: Branch) -> Vec<Branch> {
        let mut children = Vec::with_capacity(WIDTH);
        self.spread(branch, WIDTH, &mut children);
        children
    }

    fn spread(&self, branch: Branch, slots: usize, children: &mut Vec<Branch>) {
        let costs = self.costs(branch.split);
        let opens = |_: &u32| slots == WIDTH || costs[slots - 1] < costs[0];
        let Some(split) = branch.split.filter(opens) else { return children.push(branch) };
        let Split { middle, below, .. } = self.splits[split as usize];
        let (_, share) = self.share(below, slots);
        self.spread(Branch { end: middle, split: below[0], ..branch }, share, children);
        self.spread(Branch { start: middle, split: below[1], ..branch }, slots - share, children);
    }

    pub fn leaf(&self, branch: Branch) -> Option<&[Item]> {
        branch.split.is_none().then(|| &self.items[branch.start as usize..branch.end as usize])
    }

    pub fn bounds(&self, branch: Branch) -> Bounds {
        match branch.split {
            Some(split) => self.splits[split as usize].bounds,
            None => Extent::of(&self.items[branch.start as usize..branch.end as usize]).bounds(),
        }
    }
}

/// Even steps along each of the four numbers of a key.
#[derive(Clone, Copy)]
struct Bins {
    start: Vec4,
    per_unit: Vec4,
}

impl Bins {
    fn over(keys: Extent) -> Self {
        let widths = (keys.max - keys.min).max(Vec4::splat(1e-30));
        Self { start: keys.min, per_unit: (BINS as f32 - 0.01) / widths }
    }

    fn of(&self, item: &Item) -> [usize; 4] {
        // The sum has whole numbers in its lowest bits, which is quicker than a checked conversion.
        let whole = (item.key() - self.start) * self.per_unit - 0.499 + 12_582_912.0;
        whole.to_array().map(|bin| bin.to_bits() as usize % BINS)
    }
}

/// Moves the items on one side of the best split to the front, and counts them. There is none if
/// all keys are the same.
fn partition(items: &mut [Item], bins: Bins, leaf_size: usize, scale: f32) -> Option<usize> {
    let (mut extents, mut counts) = ([[Extent::EMPTY; BINS]; 4], [[0_u32; BINS]; 4]);
    for item in &*items {
        for (axis, bin) in bins.of(item).into_iter().enumerate() {
            extents[axis][bin] = extents[axis][bin].union(item.extent());
            counts[axis][bin] += 1;
        }
    }
    // A leaf costs the same however full it is.
    let leaves_each = (leaf_size as f32).recip();
    let cost = |extent: Extent, count: u32| {
        extent.half_area(scale)
            * ((count + leaf_size as u32 - 1) as f32 * leaves_each) as i32 as f32
    };
    let (mut least, mut best) = (f32::INFINITY, None);
    for axis in 0..4 {
        // An empty side costs NaN, which is never least.
        let (mut above, mut extent, mut count) = ([0.0; BINS], Extent::EMPTY, 0);
        for bin in (1..BINS).rev() {
            (extent, count) = (extent.union(extents[axis][bin]), count + counts[axis][bin]);
            above[bin] = cost(extent, count);
        }
        (extent, count) = (Extent::EMPTY, 0);
        for bin in 0..BINS - 1 {
            (extent, count) = (extent.union(extents[axis][bin]), count + counts[axis][bin]);
            let total = cost(extent, count) + above[bin + 1];
            if total < least {
                (least, best) = (total, Some((axis, bin)));
            }
        }
    }
    let (axis, last_bin) = best?;
    let mut front = 0;
    for next in 0..items.len() {
        // Swapping every time spares a branch that cannot be predicted.
        let is_before = bins.of(&items[next])[axis] <= last_bin;
        items.swap(front, next);
        front += usize::from(is_before);
    }
    Some(front)
}
