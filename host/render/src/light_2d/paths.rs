//! A wave of paths, from the lights to the lines that they leave.

use std::f64::consts::TAU;

use glam::{DVec2, Vec3};

use super::canvas::Lines;
use super::cells::Cells;
use super::projection::Projection;
use super::scattering::{Arrival, Scattered, Surface, departure};
use super::section::{Section, Stack};
use super::sources::{Emission, Sources};
use crate::Timing;
use crate::lanes::{BELOW_ONE, Columns, Real, Simd, dispatch};
use crate::methods::Fault;
use crate::path::spectrum;
use crate::trace::{Purpose, Samples, Setup, Stopwatch};

pub const PATHS_PER_WAVE: u64 = 256;

/// A path that keeps less than this share of its light plays Russian roulette to get back to it.
/// It is under the 0.04 that glass reflects, and on average a path has at most its inverse of branches.
const LEAST_THROUGHPUT: f32 = 1.0 / 32.0;
/// How far a ray goes that meets nothing.
const ENDLESS: f64 = 1e30;

/// What every wave of a render shares.
pub struct Stage<'a> {
    pub setup: Setup<'a>,
    pub cells: Cells,
    pub sources: Sources,
    pub section: Section,
    pub surfaces: Vec<Surface>,
    pub projection: Projection,
}

/// One branch of a path.
#[derive(Clone, Copy)]
struct Path {
    /// Among the wave's samples. Branches share their numbers.
    row: usize,
    ray: [DVec2; 2],
    near: f64,
    /// As it left the light.
    power: Vec3,
    throughput: Vec3,
    wavelength: f32,
    /// A path keeps all three channels until it meets glass that needs one wavelength.
    is_dispersed: bool,
}

/// One thread's working state.
#[derive(Default)]
pub struct Wave {
    samples: Samples,
    /// Those of this bounce, and of the next.
    paths: Vec<Path>,
    next: Vec<Path>,
    points: [Columns<[f32; 2]>; 2],
    stack: Stack,
    stopwatch: Stopwatch,
}

impl Wave {
    pub fn trace(&mut self, stage: &Stage, number: u64) -> Result<(Lines, Timing), Fault> {
        self.stopwatch.start();
        let first = number * PATHS_PER_WAVE;
        stage.cells.name(first..stage.cells.paths().min(first + PATHS_PER_WAVE), &mut self.samples);
        self.draw(stage, [Purpose::Film, Purpose::TimeAndWavelength])?;
        dispatch!(simd => self.emit(simd, stage));
        let (mut lines, depth) = (Lines::default(), stage.setup.settings.depth);
        for bounce in 0..=depth {
            if self.paths.is_empty() {
                break;
            }
            if bounce < depth {
                let roulette = Purpose::DistanceAndRoulette { bounce };
                self.draw(stage, [Purpose::Scattering { bounce }, roulette])?;
            }
            dispatch!(simd => self.advance(simd, stage, bounce < depth, &mut lines));
        }
        Ok((lines, self.stopwatch.lap()))
    }

    fn draw(&mut self, stage: &Stage, purposes: [Purpose; 2]) -> Result<(), Fault> {
        for (purpose, points) in purposes.into_iter().zip(&mut self.points) {
            self.samples.draw(&stage.setup, purpose, &mut self.stopwatch, points)?;
        }
        Ok(())
    }

    #[inline(always)]
    fn emit<S: Simd>(&mut self, simd: S, stage: &Stage) {
        let share = (TAU * stage.cells.paths() as f64).recip() as f32;
        self.paths.clear();
        for row in 0..self.samples.len {
            let (x, y) = (self.samples.pixel_x[row], self.samples.pixel_y[row]);
            let point = stage.cells.point(x, y, self.points[0].row(row));
            let Emission { ray, near, power, wavelength } =
                stage.sources.emit(simd, &stage.section, point);
            self.paths.push(Path {
                row,
                ray,
                near,
                power: power * share,
                throughput: Vec3::ONE,
                wavelength: wavelength.unwrap_or(self.points[1].row(row)[1]),
                is_dispersed: false,
            });
        }
    }

    /// Draws each path to its next edge, and keeps the branches that go on from there.
    #[inline(always)]
    fn advance<S: Simd>(&mut self, simd: S, stage: &Stage, goes_on: bool, lines: &mut Lines) {
        for path in self.paths.drain(..) {
            let hit = stage.section.hit(simd, path.ray, path.near, &mut self.stack);
            let far = hit.map_or(ENDLESS, |hit| hit.distance);
            stage.projection.add(path.ray, far, path.power * path.throughput, lines);
            let Some(hit) = hit.filter(|_| goes_on) else { continue };

            let edge = &stage.section.edges[hit.edge];
            let arrival = Arrival::new(edge, hit.along, path.ray[1].as_vec2(), path.wavelength);
            let (numbers, roulette) = (self.points[0].row(path.row), self.points[1].row(path.row));
            let branches = stage.surfaces[edge.material].scatter(simd, &arrival, numbers);
            // They play roulette from opposite ends, so that a faint path never doubles.
            for (scattered, luck) in
                branches.into_iter().zip([roulette[1], BELOW_ONE - roulette[1]])
            {
                let Some(Scattered { direction, weight, is_dispersed }) = scattered else {
                    continue;
                };
                let throughput = path.throughput * weight;
                let survival = (throughput.max_element() / LEAST_THROUGHPUT).min(1.0);
                if luck >= survival {
                    continue;
                }
                let mut power = path.power;
                if is_dispersed && !path.is_dispersed {
                    power *= spectrum::colour(Real::splat(simd, path.wavelength)).lane(0);
                }
                self.next.push(Path {
                    ray: departure(edge, hit.along, direction),
                    near: 0.0,
                    power,
                    throughput: throughput / survival,
                    is_dispersed: is_dispersed || path.is_dispersed,
                    ..path
                });
            }
        }
        std::mem::swap(&mut self.paths, &mut self.next);
    }
}
