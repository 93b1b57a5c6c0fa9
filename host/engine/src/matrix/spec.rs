//! What a run is asked to do.

use std::path::PathBuf;

use aalab_results::{BoardId, CellKey, RankBy, Shard};
use aalab_worker::Pool;

use crate::Overrides;

pub struct RunSpec {
    /// Scene files, folders of them, or names of bundled scenes. None means every bundled scene.
    pub scenes: Vec<PathBuf>,
    /// Each is `id[:key=value]...` or part of a sweep. None means all of the kind.
    pub samplers: Vec<String>,
    pub filters: Vec<String>,
    /// Each adds its cells to those with no post-process.
    pub posts: Vec<String>,
    /// For the board of pixel kernels. None means all.
    pub kernels: Vec<String>,
    pub spp: Vec<u32>,
    pub seeds: u32,
    /// Set by [`Self::in_motion`].
    pub motion: Option<MotionSpec>,
    pub rank_by: RankBy,
    /// The boards to measure beside that of pairs. None means all.
    pub boards: Vec<BoardId>,
    /// Errors are split on at most this many of each board's scenes.
    pub split_scenes: usize,
    pub size: (u32, u32),
    /// The least samples per pixel of ground truth.
    pub truth_spp: Option<u32>,
    /// Whether references that are not stored take far fewer samples.
    pub is_draft: bool,
    pub overrides: Overrides,
    pub plugin_folders: Vec<PathBuf>,
    pub out: PathBuf,
    pub baseline: Option<PathBuf>,
    pub shard: Option<Shard>,
    /// Renders cells again even if they are cached.
    pub fresh: bool,
    pub analyses_plugins: bool,
    pub pool: Pool,
    /// The command that makes this run, for the report.
    pub command: String,
    /// Gives the command that renders one cell alone. The second argument names its scene from any
    /// working directory.
    pub cell_command: Box<CellCommand>,
}

/// The sequences that a run is asked for, beside its cells.
pub struct MotionSpec {
    pub(super) frames: u32,
    /// Each adds its sequences to those with no temporal method.
    pub(super) temporals: Vec<String>,
    /// Whether the usual combinations of plugins stand in for all of them.
    pub(super) is_lineup: bool,
}

type CellCommand = dyn Fn(&CellKey, &str) -> String + Sync;
