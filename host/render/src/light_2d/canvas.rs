//! Lines that lose no energy: each pixel gets the share of a line's length that lies within it.
//!
//! A line steps along its *major* axis, on which it is longer. In each step it then touches at most
//! two pixels, which are neighbours along the *minor* axis. Level and upright lines have a picture
//! each, so one loop draws both. A picture is drawn in strips of a few steps, which stay in the cache
//! and which no two threads share.

use fearless_simd::f32x8;
use fearless_simd::prelude::*;
use glam::{Vec2, Vec3};
use rayon::prelude::*;

use crate::cpu_time::thread_seconds;
use crate::lanes::{Int, MAX_LANES, dispatch, lane_count};
use crate::path::BRIGHTEST;

/// The steps of a strip.
const STRIP: usize = MAX_LANES;
/// The lines whose weights are found before any of them is added.
const BLOCK: usize = 32;
/// Adding this to a smaller whole number leaves that in the low bits.
const ROUNDER: f32 = (1 << 23) as f32;

#[derive(Clone, Copy)]
struct Line {
    /// On the major axis, the lower first.
    span: [f32; 2],
    /// On the minor axis, at the start of the span.
    start: f32,
    slope: f32,
    /// For each whole step. The fourth number is 0.
    colour: [f32; 4],
}

/// Level lines, then upright ones.
#[derive(Default)]
pub struct Lines([Batch; 2]);

#[derive(Default)]
struct Batch {
    lines: Vec<Line>,
    /// The first and last strip of each. Every strip reads all of these, so they are kept small.
    strips: Vec<[u16; 2]>,
}

impl Lines {
    pub fn len(&self) -> usize {
        self.0[0].lines.len() + self.0[1].lines.len()
    }

    /// `total` is what the line's pixels get between them. The ends lie on the canvas.
    #[inline(always)]
    pub fn add(&mut self, [first, last]: [Vec2; 2], total: Vec3) {
        let major = usize::from((last.y - first.y).abs() > (last.x - first.x).abs());
        let turned = |end: Vec2| if major == 0 { end } else { Vec2::new(end.y, end.x) };
        let (first, last) = (turned(first), turned(last));
        let (first, last) = if first.x < last.x { (first, last) } else { (last, first) };
        if first.x < last.x {
            let per_step = (last.x - first.x).recip();
            let colour =
                (total * per_step).min(Vec3::splat(BRIGHTEST)).max(Vec3::splat(-BRIGHTEST));
            let Batch { lines, strips } = &mut self.0[major];
            strips.push([first.x, last.x].map(|end| (end / STRIP as f32) as u16));
            lines.push(Line {
                span: [first.x, last.x],
                start: first.y,
                slope: (last.y - first.y) * per_step,
                colour: colour.extend(0.0).to_array(),
            });
        }
    }
}

pub struct Canvas {
    size: [usize; 2],
    /// For each major axis: by strip, then along the minor axis, then by step.
    pictures: [Vec<Vec3>; 2],
}

/// What one step has given a pixel, and what it has given the next along the minor axis. So a step
/// is one aligned addition.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
struct Pair([f32; 8]);

/// Where each step of a line goes in a strip, and the weights of the two pixels.
#[derive(Clone, Copy, Default)]
struct Steps {
    places: [u32; STRIP],
    weights: [[f32; STRIP]; 2],
}

impl Canvas {
    pub fn new(size: [usize; 2]) -> Self {
        let picture =
            |major: usize| vec![Vec3::ZERO; size[major].next_multiple_of(STRIP) * size[1 - major]];
        Self { size, pictures: [picture(0), picture(1)] }
    }

    pub fn area(&self) -> usize {
        self.size[0] * self.size[1]
    }

    pub fn at(&self, x: usize, y: usize) -> Vec3 {
        let place = |major: usize, minor: usize, side: usize| {
            (major / STRIP * side + minor) * STRIP + major % STRIP
        };
        self.pictures[0][place(x, y, self.size[1])] + self.pictures[1][place(y, x, self.size[0])]
    }

    /// Adds the lines, and gives the CPU seconds that it took.
    pub fn draw(&mut self, waves: &[Lines]) -> f64 {
        let size = self.size;
        let strips = self.pictures.par_iter_mut().enumerate().flat_map(|(major, picture)| {
            let strips = picture.par_chunks_mut(STRIP * size[1 - major]).enumerate();
            strips.map(move |(number, pixels)| (major, number, pixels))
        });
        let draw = |scratch: &mut Scratch, (major, number, pixels): (usize, usize, &mut [Vec3])| {
            let start = thread_seconds();
            scratch.pairs.resize(pixels.len().next_power_of_two(), Pair::default());
            let strip = Strip { number: number as u16, side: size[1 - major] };
            for wave in waves {
                dispatch!(simd => strip.draw(simd, &wave.0[major], scratch));
            }
            scratch.move_to(pixels);
            thread_seconds() - start
        };
        strips.map_init(Scratch::default, draw).sum()
    }
}

#[derive(Default)]
struct Scratch {
    /// A power of two of them, so that a mask takes the place of a check of bounds.
    pairs: Vec<Pair>,
    /// The lines that reach into the strip.
    chosen: Vec<u32>,
    steps: [Steps; BLOCK],
}

impl Scratch {
    /// Leaves the pairs at zero.
    fn move_to(&mut self, pixels: &mut [Vec3]) {
        for place in 0..pixels.len() {
            let Pair(sums) = std::mem::take(&mut self.pairs[place]);
            pixels[place] += Vec3::from_slice(&sums);
            if let Some(next) = pixels.get_mut(place + STRIP) {
                *next += Vec3::from_slice(&sums[4..]);
            }
        }
    }
}

struct Strip {
    number: u16,
    /// Its pixels along the minor axis.
    side: usize,
}

impl Strip {
    #[inline(always)]
    fn draw<S: Simd>(&self, simd: S, Batch { lines, strips }: &Batch, scratch: &mut Scratch) {
        let Scratch { pairs, chosen, steps } = scratch;
        chosen.resize(lines.len(), 0);
        let mut count = 0;
        for (index, [first, last]) in strips.iter().enumerate() {
            chosen[count] = index as u32;
            count += usize::from((*first <= self.number) & (self.number <= *last));
        }
        let mask = pairs.len() - 1;
        let pairs = &mut pairs[..=mask];
        for block in chosen[..count].chunks(BLOCK) {
            for (&index, steps) in block.iter().zip(&mut *steps) {
                self.weigh(simd, &lines[index as usize], steps);
            }
            for (&index, Steps { places, weights }) in block.iter().zip(&*steps) {
                let [r, g, b, _] = lines[index as usize].colour;
                let own = f32x8::from_slice(simd, &[r, g, b, 0.0, 0.0, 0.0, 0.0, 0.0]);
                let next = f32x8::from_slice(simd, &[0.0, 0.0, 0.0, 0.0, r, g, b, 0.0]);
                for step in 0..STRIP {
                    let Pair(sums) = &mut pairs[places[step] as usize & mask];
                    let sum = own.mul_add(weights[0][step], f32x8::from_slice(simd, sums));
                    next.mul_add(weights[1][step], sum).store_slice(sums);
                }
            }
        }
    }

    #[inline(always)]
    fn weigh<S: Simd>(&self, simd: S, line: &Line, steps: &mut Steps) {
        let Line { span: [from, to], start, slope, .. } = *line;
        let run_per_rise = slope.abs().max(1e-20).recip();
        for first in (0..STRIP).step_by(lane_count::<S>()) {
            let step = Int::counting(simd, first);
            let left = step.to_real() + f32::from(self.number) * STRIP as f32;
            let (enter, exit) = (left.max(from), (left + 1.0).min(to));
            let run = (exit - enter).max(0.0);
            let lowest = ((enter - from).mul_add(slope, start) + run * slope.min(0.0)).max(0.0);
            let pixel = lowest.floor().min(self.side as f32 - 1.0);
            let own = ((pixel + 1.0 - lowest) * run_per_rise).min(run).max(0.0);
            ((pixel * STRIP as f32 + ROUNDER).bits() + step).store(&mut steps.places[first..]);
            own.store(&mut steps.weights[0][first..]);
            (run - own).store(&mut steps.weights[1][first..]);
        }
    }
}

#[test]
fn each_pixel_gets_the_length_of_line_within_it() {
    const POINTS: usize = 200_000;
    let size = [37, 21];
    for step in 0..48 {
        let reach = Vec2::from_angle(std::f32::consts::TAU * step as f32 / 48.0);
        let first = Vec2::new(17.3, 10.4);
        let last = first + reach * [10.2, 0.4, 7.0][step % 3];
        let (mut lines, mut canvas) = (Lines::default(), Canvas::new(size));
        lines.add([first, last], Vec3::new(1.0, 2.0, 3.0));
        canvas.draw(&[lines]);
        let mut counts = vec![0; canvas.area()];
        for point in 0..POINTS {
            let at = first.as_dvec2().lerp(last.as_dvec2(), (point as f64 + 0.5) / POINTS as f64);
            counts[at.y as usize * size[0] + at.x as usize] += 1;
        }
        for (pixel, count) in counts.into_iter().enumerate() {
            let wanted = Vec3::new(1.0, 2.0, 3.0) * (count as f32 / POINTS as f32);
            let got = canvas.at(pixel % size[0], pixel / size[0]);
            assert!(got.abs_diff_eq(wanted, 1e-4), "line {step}, pixel {pixel}: {got}, {wanted}");
        }
    }
}
