//! How many workers may hold each scene at once, in the memory that there is.

use std::collections::BTreeSet;

use aalab_worker::Pool;

use super::plan::{Plan, PlannedScene};

/// What a worker and its copies take at their peak, whatever the scene.
const BASE_BYTES: u64 = 64 << 20;
/// Under `ripmap`, the largest of the bundled filters. A plugin cannot be asked beforehand.
const BYTES_PER_TEXEL: u64 = 64;
const BYTES_PER_TRIANGLE: u64 = 200;
/// For the picture, its references and the maps that score it.
const BYTES_PER_PIXEL: u64 = 500;

/// For each scene of the plan. One line says where that is fewer than the threads.
pub fn by_scene(plan: &Plan, pool: &Pool) -> Vec<usize> {
    let threads = if pool.in_process { 1 } else { pool.threads() };
    let available = aalab_worker::available_memory().unwrap_or(u64::MAX);
    let count = |scene| (available / bytes_of_worker(scene)).clamp(1, threads as u64) as usize;
    let counts: Vec<_> = plan.scenes.iter().map(count).collect();

    let scenes: BTreeSet<_> = plan.renders.iter().map(|render| render.scene).collect();
    let cuts = scenes.into_iter().filter(|&scene| counts[scene] < threads);
    let cuts: Vec<_> =
        cuts.map(|scene| format!("{} on {}", counts[scene], plan.scenes[scene].name)).collect();
    if !cuts.is_empty() {
        log::info!(
            "To fit in {:.1} GB of memory, the run uses fewer than {threads} workers: {}",
            available as f64 / 1e9,
            cuts.join(", ")
        );
    }
    counts
}

fn bytes_of_worker(PlannedScene { facts, settings, .. }: &PlannedScene) -> u64 {
    let pixels = u64::from(settings.width) * u64::from(settings.height);
    BASE_BYTES
        + BYTES_PER_TEXEL * facts.texels
        + BYTES_PER_TRIANGLE * facts.triangles
        + BYTES_PER_PIXEL * pixels
}
