//! The ranking of a run from before there were boards, which has only its cells' errors against truth.

use aalab_results::{
    Board, BoardId, Cell, EntryOnScene, Figures, Measured, Measurement, Measurements, Reading,
    Results, SceneGroup,
};

pub(super) fn boards(results: &Results) -> Vec<Board> {
    let entrant = |cell: &Cell| Measurement {
        board: BoardId::Pairs,
        scene: cell.key.scene.clone(),
        method: cell.key.method(),
        spp: Some(cell.key.spp),
        reading: (cell.measured.as_ref().map(|measured| reading(cell.key.spp, measured)))
            .ok_or_else(|| cell.status.as_str().to_owned()),
    };
    let group = |cell: &Cell| results.scene(&cell.key.scene).map(|scene| scene.group);
    let has_whitted = results.scenes.iter().any(|scene| scene.group == SceneGroup::Texture);
    let cells = results
        .cells
        .iter()
        .filter(|cell| !has_whitted || group(cell) == Some(SceneGroup::Texture));
    let entrants = cells.map(entrant).collect();
    super::boards(results, &Measurements { entrants, yardsticks: Vec::new() })
}

fn reading(spp: u32, cell: &Measured) -> Reading {
    let (error, ssim, flip) = (cell.accuracy.rmse, cell.scores.ssim, cell.scores.flip);
    let on_scene = EntryOnScene {
        figures: Figures { visible_error: None, error, ssim, flip, split: None, in_motion: None },
        spp,
        rays_per_pixel: cell.rays_per_pixel,
        render_s: cell.render_s,
        image: Some(cell.image.clone()),
        ..EntryOnScene::default()
    };
    let spent = Reading::spending(cell.own_weights, cell.real_spp, cell.rays_per_pixel);
    Reading { on_scene, spent, machine: cell.machine.clone(), ..Reading::default() }
}
