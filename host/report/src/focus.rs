//! Where pictures of a scene differ most.

use aalab_results::Run;
use aalab_results::images::{TILES, read_error_tiles};

/// A pixel of a run's pictures, from the top left.
pub type Focus = [u32; 2];

/// The centre of the tile whose error varies most between pictures, given their `error_tiles`.
pub fn focus<'a>(run: &Run, error_tiles: impl Iterator<Item = &'a str>) -> Focus {
    let errors: Vec<Vec<f64>> = error_tiles.filter_map(read_error_tiles).collect();
    if errors.is_empty() {
        return [run.width / 2, run.height / 2];
    }
    // With one image nothing varies, and its worst tile is the one to see.
    let variance_and_mean = |tile: usize| {
        let count = errors.len() as f64;
        let offsets = || errors.iter().map(|picture| picture[tile] - errors[0][tile]);
        let mean = offsets().sum::<f64>() / count;
        let variance = offsets().map(|offset| (offset - mean).powi(2)).sum::<f64>() / count;
        (variance, errors[0][tile] + mean)
    };
    let tiles = (0..TILES[0] * TILES[1]).map(|tile| (variance_and_mean(tile), tile));
    let (_, tile) =
        tiles.fold(((0.0, 0.0), 0), |best, next| if next.0 > best.0 { next } else { best });
    let centre = |index: usize, count: usize, size: u32| {
        ((index as f64 + 0.5) / count as f64 * f64::from(size)) as u32
    };
    [centre(tile % TILES[0], TILES[0], run.width), centre(tile / TILES[0], TILES[1], run.height)]
}
