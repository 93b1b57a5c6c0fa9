//! The board of methods in motion.

use std::collections::{BTreeMap, BTreeSet};

use aalab_results::{
    Board, BoardId, Cost, Entry, Method, Motion, MovingScene, RAY_SLACK, RankBy, Reference,
    Results, Sequence, Unranked,
};

use super::board::{self, Contender};
use super::ties;
use crate::text::{count, duration, figure};

/// The board at one count of the run. It holds the sequences at that count and at every lower one,
/// since what a game must choose between costs one ray a pixel or several.
pub(super) fn board(results: &Results, spp: u32) -> Option<Board> {
    let motion = results.motion.as_ref()?;
    // A path tracer's noise would drown what the other scenes show.
    let has_ideal = motion.scenes.iter().any(|scene| scene.reference == Reference::Ideal);
    let reference = if has_ideal { Reference::Ideal } else { Reference::Truth };
    let scenes: Vec<_> = motion.scenes.iter().filter(|own| own.reference == reference).collect();
    // A textured scene names every method in full.
    let fullest = scenes.iter().max_by_key(|scene| scene.textured)?;
    let keys = motion.sequences.iter().map(|sequence| &sequence.key);
    let keys: Vec<_> = keys.filter(|key| key.scene == fullest.name && key.spp <= spp).collect();
    let is_mixed = keys.iter().map(|key| key.spp).collect::<BTreeSet<_>>().len() > 1;
    let name = |method: &Method, spp: u32| match is_mixed {
        true => format!("{method} at {spp} spp"),
        false => method.to_string(),
    };

    let (sequences, mut contenders, mut unranked) = (by_key(motion), Vec::new(), Vec::new());
    for key in keys {
        let on_scene = |scene: &&MovingScene| {
            let filter = key.method.filter.clone().filter(|_| scene.textured);
            sequences
                .get(&(&*scene.name, Method { filter, ..key.method.clone() }, key.spp))
                .copied()
        };
        let (method, own) = (&key.method, scenes.iter().map(on_scene).collect::<Vec<_>>());
        let measured = own.iter().flatten().filter_map(|sequence| sequence.measured.as_ref());
        let readings: Vec<_> = measured.map(|measured| &measured.reading).collect();
        if readings.len() == scenes.len() {
            contenders.push(Contender {
                method,
                is_fixed: ties::is_fixed(&readings) == Some(true),
                readings,
            });
            continue;
        }
        let failed = own.iter().flatten().find(|sequence| sequence.measured.is_none());
        let cause = failed.map_or("not run", |sequence| sequence.status.as_str());
        let reason = super::entrants::lacking(cause, scenes.len() - readings.len(), scenes.len());
        unranked.push(Unranked { name: name(method, key.spp), method: method.clone(), reason });
    }
    let mut board = Board {
        id: BoardId::Motion,
        spp,
        reference,
        rank_by: results.run.rank_by,
        cost: Cost::Rays,
        budget: None,
        scenes: scenes.iter().map(|scene| scene.name.clone()).collect(),
        entries: Vec::new(),
        over_budget: Vec::new(),
        unranked,
        equal_time: None,
    };
    board::fill(&mut board, &contenders, &[], results);
    for entry in &mut board.entries {
        entry.name = name(&entry.method, entry.scenes[0].spp);
    }
    Some(board)
}

fn by_key(motion: &Motion) -> BTreeMap<(&str, Method, u32), &Sequence> {
    let all = motion.sequences.iter();
    all.map(|own| ((&*own.key.scene, own.key.method.clone(), own.key.spp), own)).collect()
}

/// What the leader costs and, if others trace fewer rays, the best of those that trace fewest.
pub(super) fn costs(board: &Board, rank_by: RankBy) -> Option<String> {
    let loss = |entry: &Entry| rank_by.loss(entry.figures.get(rank_by).unwrap_or_default());
    let best = |most_rays: f64| {
        let within = board.entries.iter().filter(|entry| entry.rays_per_pixel <= most_rays);
        within.min_by(|a, b| loss(a).total_cmp(&loss(b)))
    };
    let rays = |entry: &Entry| match entry.rays_per_pixel.round() as usize {
        // In two dimensions, many pixels share a path.
        0 => format!("{} rays", figure(entry.rays_per_pixel)),
        whole => count(whole, "ray"),
    };
    let fewest = board.entries.iter().map(|entry| entry.rays_per_pixel).reduce(f64::min)?;
    let (leader, cheap) = (best(f64::INFINITY)?, best(RAY_SLACK * fewest)?);
    let own = format!(
        " The leader takes {} a pixel and {} a frame.",
        rays(leader),
        duration(leader.render_s)
    );
    Some(match rays(cheap) == rays(leader) {
        true => own,
        false => format!(
            "{own} With {} a pixel, {} is best, in {}.",
            rays(cheap),
            cheap.name,
            duration(cheap.render_s)
        ),
    })
}
