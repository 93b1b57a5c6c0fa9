//! Corners and centre; where they differ, the same again in each quarter.
//!
//! Squares share their samples. When a square splits, the neighbour that gains a sample on its side
//! is judged again, so a thin line is followed from wherever it was first hit.

mod squares;

use aalab_plugin_api::{
    Arguments, Description, Parameter, Property, Region, RegionSampler, Result, SamplerSettings,
    Weight, export,
};
use aalab_sampling::Effort;
use squares::Squares;

/// Each round follows a thin line one square further.
const MOST_ROUNDS: u32 = 24;
/// Four centres and up to four midpoints.
const RAYS_PER_SPLIT: usize = 8;

struct AdaptiveRecursive {
    effort: Effort,
    /// Levels that split whatever the colours, so that the image converges as the count grows.
    forced_depth: u32,
    depth: u32,
    threshold: f32,
}

struct Progress {
    squares: Squares,
    /// The squares to judge when the colours asked for have arrived.
    pending: Vec<u32>,
    budget: usize,
    rounds: u32,
}

impl RegionSampler for AdaptiveRecursive {
    const DESCRIPTION: Description = Description {
        technique: "adaptive-recursive",
        properties: &[Property::Sharing, Property::Adaptivity],
        source: "Whitted, An Improved Illumination Model for Shaded Display, 1980",
        weakness: "Its samples lie on a lattice: detail that falls between them is lost, and fine \
                   regular textures turn into moire while using up the budget.",
        parameters: &[
            Parameter::number(
                "threshold",
                "The contrast at which a whole pixel splits; it doubles with each level",
                0.04,
                [0.0, 1.0],
            ),
            Parameter::integer("depth", "How many times a square may split", 3, [0, 6]),
            Effort::BUDGET,
        ],
        ..Description::new(
            "adaptive-recursive",
            "Corners and centre, subdividing where they differ",
        )
    };

    type State = Progress;

    fn new(settings: &SamplerSettings, arguments: &Arguments) -> Result<Self> {
        let effort = Effort::new(settings, arguments);
        let forced_depth = (effort.ambition() as u32).ilog2() / 2;
        Ok(Self {
            effort,
            forced_depth,
            depth: forced_depth + arguments.integer("depth") as u32,
            threshold: arguments.number("threshold") / effort.ambition(),
        })
    }

    fn spp(&self) -> u32 {
        self.effort.spp
    }

    fn begin(&self, region: Region) -> Progress {
        let mut squares = Squares::new(region.width, region.height);
        let mut pending: Vec<u32> = (0..region.width * region.height).collect();
        for _ in 0..self.forced_depth {
            pending =
                pending.into_iter().flat_map(|square| squares.split(square, |_| ())).collect();
        }
        Progress { squares, pending, budget: self.effort.rays(region), rounds: 0 }
    }

    fn plan(&self, progress: &mut Progress, colours: &[[f32; 3]], positions: &mut Vec<[f32; 2]>) {
        if !colours.is_empty() && progress.rounds < MOST_ROUNDS {
            self.refine(progress, colours);
            progress.rounds += 1;
        }
        positions.extend(&progress.squares.positions()[colours.len()..]);
    }

    fn weights(&self, progress: &mut Progress) -> Vec<Weight> {
        progress.squares.weights()
    }
}

impl AdaptiveRecursive {
    fn refine(&self, progress: &mut Progress, colours: &[[f32; 3]]) {
        let Progress { squares, pending, budget, .. } = progress;
        // An edge's share of the error is its contrast times the side of the square that it crosses.
        let mut wanting = Vec::with_capacity(pending.len());
        for square in pending.drain(..).filter(|&square| squares.depth(square) < self.depth) {
            let stake = squares.contrast(square, colours) / (1 << squares.depth(square)) as f32;
            if stake > self.threshold {
                wanting.push((square, stake));
            }
        }
        if colours.len() + wanting.len() * RAYS_PER_SPLIT > *budget {
            wanting.sort_by(|a, b| b.1.total_cmp(&a.1));
        }
        for (square, _) in wanting {
            if squares.positions().len() + RAYS_PER_SPLIT > *budget {
                break;
            }
            if squares.is_whole(square) {
                let quarters = squares.split(square, |neighbour| pending.push(neighbour));
                pending.extend(quarters);
            }
        }
        pending.retain(|&square| squares.is_whole(square));
    }
}

export!(region_sampler: AdaptiveRecursive);
