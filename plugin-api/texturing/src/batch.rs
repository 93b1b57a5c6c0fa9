//! Runs a filter over a batch, one vector of look-ups at a time.

use aalab_plugin_api::Lookups;
use aalab_simd::dispatch;
use fearless_simd::prelude::*;

use crate::level::reduce;
use crate::{Atlas, Colour, Footprint, Pair};

/// The lanes of the widest instruction set.
const WIDEST: usize = 16;
/// Derivatives are limited to this many periods, so that their fourth powers in texels stay finite.
const LONGEST_DERIVATIVE: f32 = 4096.0;
/// Along a clamped axis, no footprint reaches the texture from further away than this.
const FARTHEST: f32 = 4.0 * LONGEST_DERIVATIVE;

/// One look-up in each lane.
#[derive(Clone, Copy, Debug)]
pub struct Lanes<S: Simd> {
    pub simd: S,
    pub uv: Pair<S>,
    /// The same point less its whole periods, so that small steps from it keep their precision.
    pub near_uv: Pair<S>,
    /// In texels of level 0.
    pub footprint: Footprint<S>,
    /// In [0, 1) if the filter needs random numbers, and meaningless otherwise.
    pub random: Pair<S>,
}

/// A texture filter's look-up.
pub trait Shader {
    /// The filtered colour in each lane. Mark it `#[inline(always)]`.
    fn shade<S: Simd>(&self, atlas: &Atlas, lanes: Lanes<S>) -> Colour<S>;
}

impl Atlas {
    /// Writes the shader's colour for each look-up.
    pub fn shade(&self, shader: &impl Shader, lookups: &Lookups, rgb: [&mut [f32]; 3]) {
        self.run(&Shading(shader), lookups, rgb);
    }

    pub(crate) fn run(
        &self,
        runner: &impl Runner,
        lookups: &Lookups,
        [red, green, blue]: [&mut [f32]; 3],
    ) {
        let &Lookups { u, v, du_dx, dv_dx, du_dy, dv_dy, random } = lookups;
        let [random_x, random_y] = random.unwrap_or([u, v]);
        let inputs = [u, v, du_dx, dv_dx, du_dy, dv_dy, random_x, random_y];
        let whole = u.len() - u.len() % WIDEST;
        self.run_whole_vectors(runner, whole, inputs, [red, green, blue]);
        if whole == u.len() {
            return;
        }
        // The rest runs through the same code, padded with its last look-up, to get the same bits.
        let padded = inputs.map(|input| -> [f32; WIDEST] {
            std::array::from_fn(|lane| input[(whole + lane).min(u.len() - 1)])
        });
        let mut results = [[0.0; WIDEST]; 3];
        let inputs = padded.each_ref().map(|input| input.as_slice());
        let outputs = results.each_mut().map(|channel| channel.as_mut_slice());
        self.run_whole_vectors(runner, WIDEST, inputs, outputs);
        for (channel, result) in [red, green, blue].into_iter().zip(results) {
            channel[whole..].copy_from_slice(&result[..u.len() - whole]);
        }
    }

    #[inline(never)]
    fn run_whole_vectors(
        &self,
        runner: &impl Runner,
        count: usize,
        inputs: [&[f32]; 8],
        rgb: [&mut [f32]; 3],
    ) {
        dispatch!(simd => {
            runner.run(simd, &mut Batch::new(self, count, inputs, rgb));
        });
    }
}

/// A way to get from a batch's look-ups to its colours.
pub(crate) trait Runner {
    fn run<S: Simd>(&self, simd: S, batch: &mut Batch);
}

struct Shading<'a, T>(&'a T);

impl<T: Shader> Runner for Shading<'_, T> {
    #[inline(always)]
    fn run<S: Simd>(&self, simd: S, batch: &mut Batch) {
        for vector in 0..batch.vectors::<S>() {
            batch.store(vector, self.0.shade(batch.atlas, batch.lanes(simd, vector)));
        }
    }
}

/// Look-ups that fill whole vectors, and the room for their colours.
pub(crate) struct Batch<'a> {
    pub atlas: &'a Atlas,
    inputs: [&'a [f32]; 8],
    rgb: [&'a mut [f32]; 3],
}

impl<'a> Batch<'a> {
    /// Cutting every slice to one length lets the compiler check their bounds once.
    #[inline(always)]
    fn new(
        atlas: &'a Atlas,
        count: usize,
        inputs: [&'a [f32]; 8],
        rgb: [&'a mut [f32]; 3],
    ) -> Self {
        let mut batch = Self { atlas, inputs, rgb };
        for input in &mut batch.inputs {
            *input = &input[..count];
        }
        for channel in &mut batch.rgb {
            *channel = &mut std::mem::take(channel)[..count];
        }
        batch
    }

    #[inline(always)]
    pub fn vectors<S: Simd>(&self) -> usize {
        self.inputs[0].len() / S::f32s::LEN
    }

    #[inline(always)]
    pub fn lanes<S: Simd>(&self, simd: S, vector: usize) -> Lanes<S> {
        let [u, v, du_dx, dv_dx, du_dy, dv_dy, random_x, random_y] = self.inputs;
        let start = vector * S::f32s::LEN;
        let (axes, size) = (&self.atlas.axes, Pair::splat(simd, self.atlas.size()));
        let uv = load(simd, u, v, start);
        let reduced = Pair { x: reduce::<S>(&axes[0], uv.x), y: reduce::<S>(&axes[1], uv.y) };
        Lanes {
            simd,
            uv,
            near_uv: limit(reduced, FARTHEST),
            footprint: Footprint {
                across: limit(load(simd, du_dx, dv_dx, start), LONGEST_DERIVATIVE) * size,
                down: limit(load(simd, du_dy, dv_dy, start), LONGEST_DERIVATIVE) * size,
            },
            random: load(simd, random_x, random_y, start),
        }
    }

    #[inline(always)]
    pub fn store<S: Simd>(&mut self, vector: usize, Colour(colour): Colour<S>) {
        let lanes = vector * S::f32s::LEN..(vector + 1) * S::f32s::LEN;
        let (encoding, [red, green, blue]) = (self.atlas.encoding, &mut self.rgb);
        encoding.decode::<S>(colour[0]).store_slice(&mut red[lanes.clone()]);
        encoding.decode::<S>(colour[1]).store_slice(&mut green[lanes.clone()]);
        encoding.decode::<S>(colour[2]).store_slice(&mut blue[lanes]);
    }
}

#[inline(always)]
fn load<S: Simd>(simd: S, x: &[f32], y: &[f32], start: usize) -> Pair<S> {
    let lanes = start..start + S::f32s::LEN;
    Pair {
        x: S::f32s::from_slice(simd, &x[lanes.clone()]),
        y: S::f32s::from_slice(simd, &y[lanes]),
    }
}

#[inline(always)]
fn limit<S: Simd>(pair: Pair<S>, most: f32) -> Pair<S> {
    Pair { x: pair.x.max(-most).min(most), y: pair.y.max(-most).min(most) }
}
