//! A wave of paths, from the lights to the lines that they leave.

use glam::{DVec2, Vec3};

use super::canvas::Lines;
use super::cells::Cells;
use super::projection::Projection;
use super::scattering::{Arrival, Surface, departure};
use super::section::{Section, Stack};
use super::sources::{Emission, Sources};
use crate::Timing;
use crate::lanes::{Columns, Real, Simd, dispatch};
use crate::methods::Fault;
use crate::path::spectrum;
use crate::trace::{Purpose, Samples, Setup, Stopwatch};

pub const PATHS_PER_WAVE: u64 = 512;

/// A path that keeps less than this share of its light plays Russian roulette to get back to it.
const LEAST_THROUGHPUT: f32 = 0.25;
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

struct Path {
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
    /// Of all the wave's paths, and of those that go on.
    all: Samples,
    living: Samples,
    /// The rows of the living among all.
    rows: Vec<u32>,
    paths: Vec<Path>,
    points: [Columns<[f32; 2]>; 2],
    stack: Stack,
    stopwatch: Stopwatch,
}

impl Wave {
    pub fn trace(&mut self, stage: &Stage, number: u64) -> Result<(Lines, Timing), Fault> {
        self.stopwatch.start();
        let first = number * PATHS_PER_WAVE;
        stage.cells.name(first..stage.cells.paths().min(first + PATHS_PER_WAVE), &mut self.all);
        self.rows.clear();
        self.rows.extend(0..self.all.len as u32);
        self.draw(stage, &[Purpose::Film])?;
        if stage.sources.has_emitters() {
            let Self { living, stopwatch, points, .. } = self;
            living.draw(&stage.setup, Purpose::TimeAndWavelength, stopwatch, &mut points[1])?;
        }
        dispatch!(simd => self.emit(simd, stage));
        let (mut lines, depth) = (Lines::default(), stage.setup.settings.depth);
        for bounce in 0..=depth {
            if self.paths.is_empty() {
                break;
            }
            if bounce < depth {
                let purposes =
                    [Purpose::Scattering { bounce }, Purpose::DistanceAndRoulette { bounce }];
                self.draw(stage, &purposes)?;
            }
            dispatch!(simd => self.advance(simd, stage, bounce < depth, &mut lines));
        }
        Ok((lines, self.stopwatch.lap()))
    }

    /// Fills the first of `points` for the living paths.
    fn draw(&mut self, stage: &Stage, purposes: &[Purpose]) -> Result<(), Fault> {
        self.living.select(&self.all, &self.rows);
        for (&purpose, points) in purposes.iter().zip(&mut self.points) {
            self.living.draw(&stage.setup, purpose, &mut self.stopwatch, points)?;
        }
        Ok(())
    }

    #[inline(always)]
    fn emit<S: Simd>(&mut self, simd: S, stage: &Stage) {
        let share = (stage.cells.paths() as f64).recip() as f32;
        self.paths.clear();
        for row in 0..self.all.len {
            let (x, y) = (self.all.pixel_x[row], self.all.pixel_y[row]);
            let point = stage.cells.point(x, y, self.points[0].row(row));
            let Emission { ray, near, power, wavelength } =
                stage.sources.emit(simd, &stage.section, point);
            self.paths.push(Path {
                ray,
                near,
                power: power * share,
                throughput: Vec3::ONE,
                wavelength: wavelength.unwrap_or(self.points[1].row(row)[1]),
                is_dispersed: false,
            });
        }
    }

    /// Draws each path to its next edge, and keeps those that go on from there.
    #[inline(always)]
    fn advance<S: Simd>(&mut self, simd: S, stage: &Stage, goes_on: bool, lines: &mut Lines) {
        let mut kept = 0;
        for row in 0..self.paths.len() {
            let Path { ray, near, mut power, throughput, wavelength, is_dispersed } =
                self.paths[row];
            let hit = stage.section.hit(simd, ray, near, &mut self.stack);
            let far = hit.map_or(ENDLESS, |hit| hit.distance);
            stage.projection.add(ray, far, power * throughput, lines);
            let Some(hit) = hit.filter(|_| goes_on) else { continue };

            let edge = &stage.section.edges[hit.edge];
            let arrival = Arrival::new(edge, hit.along, ray[1].as_vec2(), wavelength);
            let surface = &stage.surfaces[edge.material];
            let Some(scattered) = surface.scatter(simd, &arrival, self.points[0].row(row)) else {
                continue;
            };
            let throughput = throughput * scattered.weight;
            let survival = (throughput.max_element() / LEAST_THROUGHPUT).min(1.0);
            if self.points[1].row(row)[1] >= survival {
                continue;
            }
            if scattered.is_dispersed && !is_dispersed {
                power *= spectrum::colour(Real::splat(simd, wavelength)).lane(0);
            }
            self.paths[kept] = Path {
                ray: departure(edge, hit.along, scattered.direction),
                near: 0.0,
                power,
                throughput: throughput / survival,
                wavelength,
                is_dispersed: is_dispersed || scattered.is_dispersed,
            };
            self.rows[kept] = self.rows[row];
            kept += 1;
        }
        self.paths.truncate(kept);
        self.rows.truncate(kept);
    }
}
