//! Filters that are a weighted average of texels.
//!
//! As with probes, all the weights and addresses come first, so that no load waits for its address.

use aalab_plugin_api::Lookups;
use fearless_simd::prelude::*;

use crate::batch::{Batch, Runner};
use crate::encoding::Format;
use crate::{Atlas, Colour, Cursor, Lanes, RUN, Rows, gather};

/// A [`Shader`](crate::Shader) that takes weighted averages of texels.
pub trait Averager {
    /// The filtered colour in each lane. Mark it `#[inline(always)]`.
    fn shade<S: Simd>(&self, atlas: &Atlas, lanes: Lanes<S>, texels: &mut Texels<S>) -> Colour<S>;
}

/// The texels that wait to be fetched.
#[derive(Debug)]
pub struct Texels<'a, S: Simd> {
    queue: Vec<Run<S>>,
    words: &'a [u32],
    format: Format,
    last_start: u32,
}

#[derive(Clone, Copy, Debug)]
struct Run<S: Simd> {
    /// At most `last_start`.
    start: S::u32s,
    weights: [S::f32s; RUN],
}

impl<S: Simd> Texels<'_, S> {
    /// Needed before adding so many runs.
    #[inline(always)]
    pub fn make_room(&mut self, runs: usize) {
        self.queue.reserve(runs);
    }

    /// Adds the run of texels at the cursor, which moves on past them.
    #[inline(always)]
    pub fn add(&mut self, rows: &Rows<S>, cursor: &mut Cursor<S>, weights: [S::f32s; RUN]) {
        let start = (rows.advance(cursor) << self.format.shift()).min(self.last_start);
        assert!(self.queue.len() < self.queue.capacity(), "the filter made no room for a run");
        self.queue.push(Run { start, weights });
    }

    /// The weighted average of those added since the last one.
    #[inline(always)]
    pub fn average(&mut self, simd: S) -> Colour<S> {
        let average = match self.format {
            Format::Bytes => self.fetch(simd, Format::Bytes),
            Format::Shorts => self.fetch(simd, Format::Shorts),
            Format::Floats => self.fetch(simd, Format::Floats),
        };
        self.queue.clear();
        average
    }

    /// `format` is a constant in each inlined copy.
    #[inline(always)]
    fn fetch(&self, simd: S, format: Format) -> Colour<S> {
        let (mut sum, mut total) = (Colour::zero(simd), S::f32s::splat(simd, 0.0));
        for Run { start, weights } in &self.queue {
            // SAFETY: `add` limited the start to these words.
            let four = unsafe { gather::four_words_unchecked::<S>(self.words, start) };
            let [left, right] = format.unpack::<S, RUN>(self.words, *start, Some(four));
            sum = sum.plus(left, weights[0]).plus(right, weights[1]);
            total += weights[0] + weights[1];
        }
        sum.times(total.recip())
    }
}

struct Averaging<'a, A>(&'a A);

impl<A: Averager> Runner for Averaging<'_, A> {
    #[inline(always)]
    fn run<S: Simd>(&self, simd: S, batch: &mut Batch) {
        let (atlas, words) = (batch.atlas, batch.atlas.words.as_slice());
        let (format, last_start) = (atlas.encoding.format, gather::last_start(words));
        let mut texels = Texels { queue: Vec::new(), words, format, last_start };
        for vector in 0..batch.vectors::<S>() {
            batch.store(vector, self.0.shade(atlas, batch.lanes(simd, vector), &mut texels));
        }
    }
}

impl Atlas {
    /// Writes the averager's colour for each look-up.
    pub fn average(&self, averager: &impl Averager, lookups: &Lookups, rgb: [&mut [f32]; 3]) {
        self.run(&Averaging(averager), lookups, rgb);
    }
}
