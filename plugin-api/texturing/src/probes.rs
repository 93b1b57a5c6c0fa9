//! Filters that are a weighted sum of bilinear probes.
//!
//! Probes are queued, and fetched a few dozen vectors at a time. Fetching each at once is about
//! twice as slow: its loads fill the CPU's scheduler while they wait for their addresses.

use aalab_plugin_api::Lookups;
use fearless_simd::prelude::*;

use crate::batch::{Batch, Runner};
use crate::encoding::Format;
use crate::{Atlas, Colour, Lanes, Level, Pair, gather};

/// The queue is fetched once it holds this many vectors, which fit the first-level cache.
const QUEUE_LENGTH: usize = 48;
/// So many vectors of look-ups are planned at a time.
const PLANS: usize = 32;
/// Texels are asked of memory this many vectors before they are read.
const LOOKAHEAD: usize = 16;
/// An atlas of fewer words stays in the caches, where asking ahead only costs time.
const LARGE_ATLAS: usize = 1 << 20;

/// A texture filter's look-up, as a list of bilinear probes.
pub trait Prober {
    /// Adds probes whose weights sum to 1 in each lane. Mark it `#[inline(always)]`.
    fn probe<S: Simd>(&self, atlas: &Atlas, lanes: Lanes<S>, probes: &mut Probes<S>);
}

/// A [`Prober`] in two steps, for one that takes long to lay out its probes.
///
/// That is a chain of roots and divisions, each of which waits for the last. With no loop over probes
/// between them, the CPU works on the chains of several vectors at once.
pub trait Planner {
    /// Where the probes of one vector of look-ups lie.
    type Plan<S: Simd>;

    /// Mark it `#[inline(always)]`, and give it no branch.
    fn plan<S: Simd>(&self, atlas: &Atlas, lanes: Lanes<S>) -> Self::Plan<S>;

    /// As [`Prober::probe`].
    fn follow<S: Simd>(
        &self,
        atlas: &Atlas,
        lanes: Lanes<S>,
        plan: &Self::Plan<S>,
        probes: &mut Probes<S>,
    );
}

impl<P: Prober> Planner for P {
    type Plan<S: Simd> = ();

    #[inline(always)]
    fn plan<S: Simd>(&self, _: &Atlas, _: Lanes<S>) {}

    #[inline(always)]
    fn follow<S: Simd>(&self, atlas: &Atlas, lanes: Lanes<S>, _: &(), probes: &mut Probes<S>) {
        self.probe(atlas, lanes, probes);
    }
}

/// The probes that wait to be fetched.
#[derive(Debug)]
pub struct Probes<S: Simd> {
    queue: Vec<Probe<S>>,
    shift: u32,
    last_start: u32,
}

#[derive(Clone, Copy, Debug)]
struct Probe<S: Simd> {
    /// Where the two texels on the left start, and at most `last_start`.
    top: S::u32s,
    bottom: S::u32s,
    share: Pair<S>,
    weight: S::f32s,
}

impl<S: Simd> Probes<S> {
    /// Needed before adding more than four. Growing the queue as it fills would make the compiler
    /// save every vector register around each addition.
    #[inline(always)]
    pub fn make_room(&mut self, probes: u32) {
        self.queue.reserve(probes as usize);
    }

    /// Adds the interpolation between the four texel centres around `uv`.
    #[inline(always)]
    pub fn add(&mut self, level: Level<S>, uv: Pair<S>, weight: S::f32s) {
        self.add_at(level, level.probe_xy(uv) - 0.5, weight);
    }

    /// Adds the interpolation between texels that are taken to lie at whole coordinates.
    #[inline(always)]
    pub fn add_at(&mut self, level: Level<S>, position: Pair<S>, weight: S::f32s) {
        let corner = position.floor();
        let top = level.number(corner);
        assert!(self.queue.len() < self.queue.capacity(), "the filter made no room for a probe");
        self.queue.push(Probe {
            top: (top << self.shift).min(self.last_start),
            bottom: ((top + level.stride) << self.shift).min(self.last_start),
            share: position - corner,
            weight,
        });
    }
}

struct Probing<'a, P>(pub &'a P);

impl<P: Planner> Runner for Probing<'_, P> {
    #[inline(always)]
    fn run<S: Simd>(&self, simd: S, batch: &mut Batch) {
        let mut probes = Probes {
            queue: Vec::with_capacity(QUEUE_LENGTH + 4),
            shift: batch.atlas.encoding.format.shift(),
            last_start: gather::last_start(&batch.atlas.words),
        };
        // Where each vector's probes end in the queue.
        let mut ends = [0; PLANS];
        let (mut first, vectors) = (0, batch.vectors::<S>());
        let mut plans = Vec::with_capacity(PLANS);
        while first < vectors {
            if first % PLANS == 0 {
                plans.clear();
                for vector in first..vectors.min(first + PLANS) {
                    assert!(plans.len() < plans.capacity(), "growing would spill the registers");
                    plans.push(self.0.plan(batch.atlas, batch.lanes(simd, vector)));
                }
            }
            let mut count = 0;
            for plan in &plans[first % PLANS..] {
                self.0.follow(batch.atlas, batch.lanes(simd, first + count), plan, &mut probes);
                ends[count] = probes.queue.len();
                count += 1;
                if probes.queue.len() >= QUEUE_LENGTH {
                    break;
                }
            }
            let (queue, ends) = (probes.queue.as_slice(), &ends[..count]);
            match batch.atlas.encoding.format {
                Format::Bytes => fetch(simd, Format::Bytes, queue, ends, first, batch),
                Format::Shorts => fetch(simd, Format::Shorts, queue, ends, first, batch),
                Format::Floats => fetch(simd, Format::Floats, queue, ends, first, batch),
            }
            probes.queue.clear();
            first += count;
        }
    }
}

/// Sums the probes of the vectors from `first` on. `format` is a constant in each inlined copy.
#[inline(always)]
fn fetch<S: Simd>(
    simd: S,
    format: Format,
    queue: &[Probe<S>],
    ends: &[usize],
    first: usize,
    batch: &mut Batch,
) {
    let words = batch.atlas.words.as_slice();
    let mut start = 0;
    let mut ahead = if words.len() < LARGE_ATLAS { [].iter() } else { queue.iter() };
    // A probe's upper row is mostly another's lower one.
    for probe in ahead.by_ref().take(LOOKAHEAD) {
        gather::prefetch::<S>(words, &probe.bottom);
    }
    for (vector, &end) in ends.iter().enumerate() {
        let mut sum = Colour::zero(simd);
        for probe in &queue[start..end] {
            if let Some(later) = ahead.next() {
                gather::prefetch::<S>(words, &later.bottom);
            }
            // SAFETY: `add_at` limited both starts to this atlas.
            let [top, bottom] = unsafe {
                [
                    gather::four_words_unchecked::<S>(words, &probe.top),
                    gather::four_words_unchecked::<S>(words, &probe.bottom),
                ]
            };
            let [left, right] = format.unpack::<S, 2>(words, probe.top, Some(top));
            let top = left.blend(right, probe.share.x);
            let [left, right] = format.unpack::<S, 2>(words, probe.bottom, Some(bottom));
            let bottom = left.blend(right, probe.share.x);
            sum = sum.plus(top.blend(bottom, probe.share.y), probe.weight);
        }
        batch.store(first + vector, sum);
        start = end;
    }
}

impl Atlas {
    /// Writes the sum of the prober's probes for each look-up.
    pub fn probe(&self, prober: &impl Planner, lookups: &Lookups, rgb: [&mut [f32]; 3]) {
        self.run(&Probing(prober), lookups, rgb);
    }
}
