//! What boards are made from. Only a shard stores it, for the merge to rank.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{BoardId, EntryOnScene, Method, RankBy};

/// A picture's pixels are dealt into this many interleaved batches. Two methods are compared batch
/// by batch, so that what they have in common cancels.
pub const BATCHES: usize = 16;

/// Rays may pass their budget by this factor, since tiles trace their shared borders twice.
pub const RAY_SLACK: f64 = 1.03;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Measurements {
    pub entrants: Vec<Measurement>,
    pub yardsticks: Vec<Yardstick>,
}

/// One method on one scene, under the conditions of one board.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Measurement {
    pub board: BoardId,
    pub scene: String,
    pub method: Method,
    /// The count of the run; `None` where the board does not depend on it.
    pub spp: Option<u32>,
    /// Or why there is none, such as `crashed`.
    pub reading: Result<Reading, String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Reading {
    pub on_scene: EntryOnScene,
    /// The rays per pixel that count against a budget: all but a wide kernel's margin.
    pub spent: f64,
    pub interpolated: bool,
    /// Whether a second seed gave the same picture.
    pub is_fixed: bool,
    /// Each batch's share of the loss: of the squared errors, of 1 - SSIM and of FLIP. Where batches
    /// share their noise, the shares are scaled up to vary as much as seeds do.
    pub batches: BTreeMap<RankBy, [f32; BATCHES]>,
    /// The [`crate::Machine::id`] on which the time was taken.
    pub machine: String,
}

/// The time of a plain render, from which the budget of time is taken.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Yardstick {
    pub scene: String,
    pub spp: u32,
    pub render_s: f64,
    pub machine: String,
}

impl Reading {
    /// What a render spends. A point sampler's count leaves out the margin of a wide kernel.
    pub fn spending(has_own_weights: bool, real_spp: u32, rays_per_pixel: f64) -> f64 {
        if has_own_weights { rays_per_pixel } else { real_spp.into() }
    }

    /// The batches from their shares by each of [`RankBy::ALL`], each scaled by its correlation.
    pub fn batches_of(
        shares: [[f32; BATCHES]; 4],
        correlations: [f32; 4],
    ) -> BTreeMap<RankBy, [f32; BATCHES]> {
        let scaled = shares.into_iter().zip(correlations);
        let scaled = scaled.map(|(own, correlation)| own.map(|share| share * correlation));
        RankBy::ALL.into_iter().zip(scaled).collect()
    }

    /// The variance of the logarithm of the ratio of two losses, from how their batches differ.
    pub fn paired_variance(&self, other: &Self, rank_by: RankBy) -> Option<f64> {
        let shares = self.batches.get(&rank_by)?.iter().zip(other.batches.get(&rank_by)?);
        let squares: f64 = shares.map(|(own, other)| f64::from(own - other).powi(2)).sum();
        Some(squares * BATCHES as f64 / (BATCHES - 1) as f64)
    }

    pub fn is_within(&self, rays_per_pixel: u32) -> bool {
        self.spent <= RAY_SLACK * f64::from(rays_per_pixel)
    }
}

impl RankBy {
    /// A figure as a loss, which is 0 for a perfect picture, or that loss as a figure again.
    pub fn loss(self, value: f64) -> f64 {
        if self == Self::Ssim { 1.0 - value } else { value }
    }
}
