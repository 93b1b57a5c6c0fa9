//! The cells of one group of scenes, sorted for ranking.

use std::collections::{BTreeMap, BTreeSet};

use aalab_results::{Cell, Measured, Results, SceneGroup, SceneRecord};

/// Keeps a zero error from swallowing a geometric mean. It is a fortieth of an 8-bit step.
const LEAST_ERROR: f64 = 1e-4;

/// Keeps a clock that did not tick from doing the same.
const LEAST_SECONDS: f64 = 1e-6;

/// A scene with a smaller share of minified pixels is too thin a basis for ranking filters.
const LEAST_MINIFIED_SHARE: f64 = 0.01;

pub(super) struct GroupCells<'a> {
    pub group: SceneGroup,
    /// The scenes that have a finished cell.
    pub scenes: Vec<SceneCells<'a>>,
    pub spp: BTreeSet<u32>,
}

pub(super) struct SceneCells<'a> {
    pub record: &'a SceneRecord,
    pub cells: Vec<&'a Cell>,
}

/// One finished cell.
#[derive(Clone, Copy, Debug)]
pub(super) struct Point {
    pub rays: f64,
    pub seconds: f64,
    pub error: f64,
    /// Of the error's logarithm.
    pub standard_error: f64,
    /// Whether it traced the rays that it was asked for, rounded up at most.
    pub follows_request: bool,
}

/// The pixels on which an error is taken.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Pixels {
    All,
    Minified,
}

impl<'a> GroupCells<'a> {
    pub fn new(results: &'a Results, group: SceneGroup) -> Self {
        let mut by_scene = BTreeMap::<&str, Vec<&Cell>>::new();
        for cell in &results.cells {
            by_scene.entry(&cell.key.scene).or_default().push(cell);
        }
        let scenes: Vec<_> = (results.scenes.iter().filter(|record| record.group == group))
            .filter_map(|record| {
                Some(SceneCells { record, cells: by_scene.remove(&*record.name)? })
            })
            .filter(|scene| scene.measured().next().is_some())
            .collect();
        let finished =
            scenes.iter().flat_map(|scene| &scene.cells).filter(|cell| cell.measured.is_some());
        Self { group, spp: finished.map(|cell| cell.key.spp).collect(), scenes }
    }

    pub fn is_from_one_machine(&self) -> bool {
        let cells = self.scenes.iter().flat_map(SceneCells::measured);
        cells.map(|cell| &cell.machine).collect::<BTreeSet<_>>().len() == 1
    }

    /// The scenes that can tell methods apart on these pixels.
    pub fn informative(&self, pixels: Pixels) -> Vec<&SceneCells<'a>> {
        let usable: Vec<_> = self.scenes.iter().filter(|scene| scene.has(pixels)).collect();
        // A scene that every method renders to within the truth's noise would only widen the ties.
        let informative: Vec<_> = (usable.iter().copied())
            .filter(|scene| {
                let mut points = scene.cells.iter().filter_map(|cell| scene.point(cell, pixels));
                points.any(|point| point.error > scene.error_floor())
            })
            .collect();
        if informative.is_empty() { usable } else { informative }
    }
}

impl SceneCells<'_> {
    fn measured(&self) -> impl Iterator<Item = &Measured> {
        self.cells.iter().filter_map(|cell| cell.measured.as_ref())
    }

    fn has(&self, pixels: Pixels) -> bool {
        pixels == Pixels::All
            || (self.record.textured
                && self.record.minified_share >= LEAST_MINIFIED_SHARE
                && self.measured().any(|cell| cell.minified.is_some()))
    }

    /// No error can be measured below the truth's own.
    pub fn error_floor(&self) -> f64 {
        self.record.truth_noise.max(LEAST_ERROR)
    }

    pub fn point(&self, cell: &Cell, pixels: Pixels) -> Option<Point> {
        let measured = cell.measured.as_ref()?;
        let accuracy = match pixels {
            Pixels::All => &measured.accuracy,
            Pixels::Minified => measured.minified.as_ref()?,
        };
        let error = accuracy.rmse.max(self.error_floor());
        Some(Point {
            rays: measured.rays_per_pixel.max(f64::MIN_POSITIVE),
            seconds: measured.render_s.max(LEAST_SECONDS),
            error,
            // d ln(sqrt(mse)) = d mse / (2 mse)
            standard_error: accuracy.mse_standard_error / (2.0 * error * error),
            follows_request: !measured.own_weights && measured.real_spp >= cell.key.spp,
        })
    }
}
