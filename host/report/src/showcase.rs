//! The crops on the first screen: what the ranking looks like in pixels.

use aalab_results::{Cell, Results};
use serde::Serialize;

use crate::focus::focus;
use crate::ranking::{Cost, Entry, GroupRanking};

/// The best, the median and the last pair on one scene.
#[derive(Serialize)]
pub struct Showcase<'a> {
    spp: u32,
    scene: &'a str,
    focus: [f64; 2],
    panels: Vec<Panel<'a>>,
}

#[derive(Serialize)]
struct Panel<'a> {
    role: &'static str,
    spp: u32,
    sampler: &'a str,
    filter: &'a str,
    post: Option<&'a str>,
    image: &'a str,
    rmse: f64,
    rays_per_pixel: f64,
}

impl<'a> Showcase<'a> {
    /// The scene is the one on which the pairs differ most, whoever wins it.
    pub fn new(results: &'a Results, group: &GroupRanking, spp: u32) -> Option<Self> {
        let board = &group.at(spp, Cost::Rays)?.pairs;
        let median = board.median()?;
        let spread = |scene: usize| {
            let logs = || board.entries.iter().map(|entry| entry.score.scene_errors[scene].ln());
            let middle = logs().sum::<f64>() / board.entries.len() as f64;
            logs().map(|log| (log - middle).powi(2)).sum::<f64>()
        };
        let widest = (0..board.scenes.len()).max_by(|a, b| spread(*a).total_cmp(&spread(*b)))?;
        let scene = &board.scenes[widest];
        let cells: Vec<&Cell> =
            results.cells.iter().filter(|cell| cell.key.scene == *scene).collect();
        let roles = [
            ("Best at equal rays", board.entries.first()),
            (
                "Best at equal time",
                group.at(spp, Cost::Time).and_then(|at| at.pairs.entries.first()),
            ),
            ("Median", Some(median)),
            ("Worst", board.entries.last()),
        ];
        let panel = |(role, entry): (&'static str, Option<&Entry>)| {
            let Entry { method, score, .. } = entry?;
            let mut own =
                cells.iter().filter(|cell| cell.key.spp == score.spp && method.made(cell));
            let cell = own.find(|cell| cell.measured.is_some())?;
            let measured = cell.measured.as_ref()?;
            Some(Panel {
                role,
                spp: cell.key.spp,
                sampler: &cell.key.sampler,
                filter: &cell.key.filter,
                post: cell.key.post.as_deref(),
                image: &measured.image,
                rmse: measured.scores.rmse,
                rays_per_pixel: measured.rays_per_pixel,
            })
        };
        let mut panels: Vec<Panel> = Vec::new();
        for panel in roles.into_iter().filter_map(panel) {
            if panels.iter().all(|earlier| earlier.image != panel.image) {
                panels.push(panel);
            }
        }
        // The worst pair is bad everywhere, so the crop goes where the others part.
        let close = &panels[..panels.len().saturating_sub(1).max(2).min(panels.len())];
        let is_close = |cell: &&Cell| {
            let image = cell.measured.as_ref().map(|measured| &*measured.image);
            close.iter().any(|panel| Some(panel.image) == image)
        };
        let focus = focus(&cells.iter().copied().filter(is_close).collect::<Vec<_>>());
        Some(Self { spp, scene: &cells.first()?.key.scene, focus, panels })
    }
}
