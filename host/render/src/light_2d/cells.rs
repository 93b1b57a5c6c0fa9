//! From a sampler's pixels and indices to paths.
//!
//! The light takes the place of the camera. All the ways in which a path can start make up a unit
//! square, which is cut into cells as a film is cut into pixels. A sampler is told of a cell as a
//! pixel, and its film point is the place within the cell. So its points refine the cells' strata,
//! and neighbouring pixels hold neighbouring paths.

use glam::DVec2;

use crate::Settings;
use crate::trace::{Samples, mix, unit_float};

#[derive(Clone, Copy)]
pub struct Cells {
    columns: u32,
    rows: u32,
    spp: u32,
    /// Otherwise nothing depends on the square's second side, and all cells lie along the first.
    is_two_dimensional: bool,
    /// Moves the cells on the torus, so that a fixed pattern too is right on average over seeds.
    offset: DVec2,
}

impl Cells {
    pub fn new(settings: &Settings, spp: u32, is_two_dimensional: bool) -> Self {
        let [columns, rows] = settings.sampled_pixels();
        let key = mix(mix(settings.seed as u32 ^ 0x6365_6c6c) ^ (settings.seed >> 32) as u32);
        let offset = DVec2::from([key, mix(key)].map(|bits| unit_float(bits).into()));
        Self { columns, rows, spp, is_two_dimensional, offset }
    }

    pub fn paths(&self) -> u64 {
        u64::from(self.columns) * u64::from(self.rows) * u64::from(self.spp)
    }

    /// Names some paths to the sampler. They go column by column, so that a wave's paths run together.
    pub fn name(&self, paths: std::ops::Range<u64>, samples: &mut Samples) {
        samples.len = (paths.end - paths.start) as usize;
        let cell = (paths.start / u64::from(self.spp)) as u32;
        let (mut column, mut row) = (cell / self.rows, cell % self.rows);
        let mut index = (paths.start % u64::from(self.spp)) as u32;
        for slot in 0..samples.len {
            (samples.pixel_x[slot], samples.pixel_y[slot]) = (column as i32, row as i32);
            samples.index[slot] = index;
            index += 1;
            if index == self.spp {
                (index, row) = (0, row + 1);
                if row == self.rows {
                    (row, column) = (0, column + 1);
                }
            }
        }
    }

    /// The point of the unit square for a place within a cell.
    #[inline(always)]
    pub fn point(&self, column: i32, row: i32, within: [f32; 2]) -> DVec2 {
        let (cell, [x, y]) = (DVec2::new(column.into(), row.into()), within.map(f64::from));
        let (columns, rows) = (f64::from(self.columns), f64::from(self.rows));
        let point = match self.is_two_dimensional {
            true => DVec2::new((cell.x + x) / columns, (cell.y + y) / rows),
            false => DVec2::new((cell.x * rows + cell.y + x) / (columns * rows), y),
        };
        (point + self.offset).fract()
    }
}
