//! What is said of a board: its question, its conditions and its answer.

use aalab_results::{Board, BoardId, Cost, Entry, Method, RankBy, Reference};

use super::{LEAST_LOSS, TIME_BUDGET};
use crate::text::{count, duration, figure};

/// An answer names this many of those that tie for first place, and counts the rest.
const MOST_NAMES: usize = 3;

/// A scene on which the leader has this many times the least error is worth naming.
const NOTABLE_LAG: f64 = 1.15;

pub fn title_and_question(board: &Board) -> (&'static str, &'static str) {
    match (board.id, board.cost) {
        (BoardId::Filters, _) => {
            ("Texture filters", "Which filter for distant and slanted textures?")
        }
        (BoardId::Magnification, _) => ("Magnification", "Which filter for textures up close?"),
        (BoardId::EdgeSamplers, _) => {
            ("Samplers on edges", "Which sampler for the edges of shapes?")
        }
        (BoardId::TextureSamplers, _) => {
            ("Samplers on fine detail", "Which sampler for detail that is not prefiltered?")
        }
        (BoardId::PathSamplers, _) => {
            ("Samplers for path tracing", "Which sampler for a path tracer?")
        }
        (BoardId::LightSamplers, _) => {
            ("Samplers for light tracing", "Which sampler for paths that leave the lights?")
        }
        (BoardId::PixelKernels, _) => {
            ("Pixel kernels", "Which kernel for turning samples into pixels?")
        }
        (BoardId::Motion, _) => ("Methods in motion", "Which method when things move?"),
        (BoardId::Pairs, Cost::Rays) => {
            ("Pairs at equal rays", "Which sampler and filter for the same rays?")
        }
        (BoardId::Pairs, Cost::Time) => {
            ("Pairs at equal time", "Which sampler and filter for the same time?")
        }
    }
}

pub fn conditions(board: &Board) -> String {
    let rays = format!("{} a pixel", count(board.spp as usize, "ray"));
    let how = match (board.id, board.cost) {
        (BoardId::Filters, _) => {
            "One centred ray a pixel, on minified pixels away from edges".into()
        }
        (BoardId::Magnification, _) => {
            "One centred ray a pixel, on magnified pixels away from edges".into()
        }
        (BoardId::TextureSamplers, _) => {
            format!("{rays} with bilinear look-ups, on all but magnified pixels")
        }
        (BoardId::EdgeSamplers, _) => format!("{rays}, with no textures"),
        (BoardId::LightSamplers, _) => {
            format!("{} for every 64 pixels, in two dimensions", count(board.spp as usize, "path"))
        }
        (BoardId::PixelKernels, _) => "Converged pictures, with no noise".into(),
        (BoardId::Motion, _) => "Frame after frame, each method at its own cost".into(),
        (_, Cost::Rays) => rays,
        (_, Cost::Time) => format!(
            "Within {} a picture, {TIME_BUDGET} times a plain render of {rays}",
            duration(board.budget.unwrap_or_default())
        ),
    };
    let reference = match board.reference {
        Reference::Ideal => "the ideal picture",
        Reference::Truth => "the converged truth",
    };
    format!("{how}; against {reference}, on {}.", count(board.scenes.len(), "scene"))
}

pub fn measure(rank_by: RankBy) -> &'static str {
    match rank_by {
        RankBy::Visible => "visible error",
        RankBy::Rmse => "RMSE",
        RankBy::Ssim => "SSIM",
        RankBy::Flip => "FLIP",
    }
}

/// A figure by one measure. SSIM's differences lie close to 1.
pub fn value(rank_by: RankBy, value: f64) -> String {
    if rank_by == RankBy::Ssim { format!("{value:.4}") } else { figure(value) }
}

/// `3`, `=3` in a tie, or `-` over budget.
pub fn place(entry: &Entry) -> String {
    match entry.rank {
        0 => "-".to_owned(),
        rank => format!("{}{rank}", if entry.tied { "=" } else { "" }),
    }
}

/// Who leads, by how much, and where it is weak. `None` if nothing is ranked by this measure.
pub fn answer(board: &Board, rank_by: RankBy) -> Option<String> {
    let places = board.entries.iter().map(|entry| Some((entry, *entry.places.get(&rank_by)?)));
    let mut ranked: Vec<_> = places.collect::<Option<_>>()?;
    ranked.sort_by(|a, b| rank_by.loss(a.1.value).total_cmp(&rank_by.loss(b.1.value)));
    let (leader, best) = *ranked.first()?;
    let (winners, rest) = ranked.split_at(ranked.partition_point(|(_, place)| place.rank == 1));
    let name = |entry: &Entry| match entry.scenes[0].spp {
        spp if board.cost == Cost::Time && spp != board.spp => {
            format!("{} at {spp} spp", entry.name)
        }
        _ if entry.failed => format!("{} (which failed its checks)", entry.name),
        _ => entry.name.clone(),
    };
    let mut names: Vec<_> = winners.iter().take(MOST_NAMES).map(|(entry, _)| name(entry)).collect();
    if winners.len() > MOST_NAMES {
        names.push(count(winners.len() - MOST_NAMES, "other"));
    }
    let last = names.pop()?;
    let who = match (names.is_empty(), rest.is_empty()) {
        (true, true) => format!("{last} is the only one ranked"),
        (true, false) => format!("{last} is best"),
        (false, _) => format!("{} and {last} tie for first", names.join(", ")),
    };
    let lead = rest.first().map(|(next, place)| match rank_by {
        RankBy::Ssim => format!(" against {} for {}", value(rank_by, place.value), name(next)),
        _ => match 100.0 * (1.0 - best.value / place.value) {
            percent if percent < 1.0 => format!(", just below {}", name(next)),
            percent => format!(", {percent:.0}% below {}", name(next)),
        },
    });
    let (measure, value) = (measure(rank_by), value(rank_by, best.value));
    let weakness = weakest_scene(board, leader, rank_by).unwrap_or_default();
    let is_faint = rank_by == RankBy::Visible && ranked.last()?.1.value < LEAST_LOSS;
    let faint = if is_faint { " Every error here is too faint to see." } else { "" };
    Some(format!("{who}, with {measure} {value}{}{weakness}.{faint}", lead.unwrap_or_default()))
}

/// A clause on the scene where another plainly beats the leader, since a mean hides it.
fn weakest_scene(board: &Board, leader: &Entry, rank_by: RankBy) -> Option<String> {
    let loss = |entry: &Entry, scene: usize| {
        rank_by.loss(entry.scenes[scene].figures.get(rank_by).unwrap_or_default()) + LEAST_LOSS
    };
    let lags = (0..board.scenes.len()).flat_map(|scene| {
        board
            .entries
            .iter()
            .map(move |rival| (loss(leader, scene) / loss(rival, scene), rival, scene))
    });
    let notable = lags.filter(|(lag, ..)| *lag >= NOTABLE_LAG);
    let (lag, rival, scene) = notable.clone().max_by(|a, b| a.0.total_cmp(&b.0))?;
    // Where other filters give the same picture, as in a scene with no texture, none is named.
    let is_alike = |(own, other, place): (f64, &Entry, usize)| {
        (own, place) == (lag, scene)
            && other.method.sampler == rival.method.sampler
            && other.method.post == rival.method.post
            && other.method.filter != rival.method.filter
    };
    let name = match &rival.method.sampler {
        Some(_) if notable.clone().any(is_alike) => {
            Method { filter: None, ..rival.method.clone() }.to_string()
        }
        _ => rival.name.clone(),
    };
    Some(format!("; on {}, {name} does better", board.scenes[scene]))
}
