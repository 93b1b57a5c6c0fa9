//! Error against time, as measured.

use std::collections::BTreeMap;

use serde::Serialize;

use super::group_cells::{GroupCells, Pixels, Point};
use super::{Method, MethodKey, geometric_mean};

/// One pair at one sample count. Its figures are geometric means over the scenes.
#[derive(Clone, Debug, Serialize)]
pub struct ParetoPoint {
    #[serde(flatten)]
    pub method: Method,
    pub spp: u32,
    pub render_s: f64,
    pub error: f64,
    /// Whether nothing else is both as fast and as accurate.
    pub on_front: bool,
}

pub(super) fn points(group_cells: &GroupCells) -> Vec<ParetoPoint> {
    let scenes = group_cells.informative(Pixels::All);
    let textured = scenes.iter().any(|scene| scene.record.textured);
    let mut by_method = BTreeMap::<(MethodKey, u32), BTreeMap<usize, Point>>::new();
    for (index, scene) in scenes.iter().enumerate() {
        for cell in &scene.cells {
            let key = [
                Some(&*cell.key.sampler),
                textured.then_some(&*cell.key.filter),
                cell.key.post.as_deref(),
            ];
            let point = scene.point(cell, Pixels::All).map(|point| (index, point));
            by_method.entry((key, cell.key.spp)).or_default().extend(point);
        }
    }
    let complete = by_method.into_iter().filter(|(_, cells)| cells.len() == scenes.len());
    let mut points: Vec<_> = complete
        .map(|((key, spp), cells)| ParetoPoint {
            method: key.into(),
            spp,
            render_s: geometric_mean(cells.values().map(|cell| cell.seconds)),
            error: geometric_mean(cells.values().map(|cell| cell.error)),
            on_front: false,
        })
        .collect();
    points.sort_by(|a, b| a.render_s.total_cmp(&b.render_s).then(a.error.total_cmp(&b.error)));
    let mut least_error = f64::INFINITY;
    for point in &mut points {
        point.on_front = point.error < least_error;
        least_error = least_error.min(point.error);
    }
    points
}
