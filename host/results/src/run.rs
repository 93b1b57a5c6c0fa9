//! The file as a whole, and what its cells have in common.

use serde::{Deserialize, Serialize};

use crate::{
    Board, BrokenLibrary, Cell, ImageFiles, KeptMeans, Measurements, Motion, Plugin, PluginKind,
    RankBy, ShadowComparison, Status, Sweep, Verdict,
};

/// The revision of `results.json` that this release writes, and the newest that it reads.
pub const FORMAT: u32 = 1;

/// The contents of `results.json`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Results {
    pub format: u32,
    pub run: Run,
    pub scenes: Vec<SceneRecord>,
    pub plugins: Vec<Plugin>,
    pub broken_libraries: Vec<BrokenLibrary>,
    /// What got worse since the baseline, one sentence each.
    pub regressions: Vec<String>,
    pub cells: Vec<Cell>,
    /// By count, then by id. A shard has none, since it holds only part of each.
    #[serde(default)]
    pub boards: Vec<Board>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub sweeps: Vec<Sweep>,
    /// For each filter, on each scene with cut-outs or normal maps.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub kept_means: Vec<KeptMeans>,
    /// For each count, on each scene that was rendered with shadow maps.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub shadow_maps: Vec<ShadowComparison>,
    /// A shard's part of the boards.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub measurements: Option<Measurements>,
    /// The sequences of a run with `--frames`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub motion: Option<Motion>,
}

/// The settings of a run.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Run {
    /// The release of aalab that made the run.
    pub version: String,
    /// A hash of the whole plan. The shards of one run share it.
    pub id: String,
    pub shard: Option<Shard>,
    /// The command line, quoted for a shell.
    pub command: String,
    /// Seconds since 1970.
    pub started: u64,
    /// The address of the CI job that made the run.
    pub ci_url: Option<String>,
    pub width: u32,
    pub height: u32,
    /// The requested sample counts.
    pub spp: Vec<u32>,
    pub seeds: u32,
    pub pixel_kernel: String,
    /// How footprints are found: `differentials` or `cones`.
    pub footprints: String,
    /// How footprints shrink with the sample count, such as `1/sqrt(spp)`.
    pub footprint_rule: String,
    pub machines: Vec<Machine>,
    #[serde(default)]
    pub rank_by: RankBy,
}

/// Part `index` of `count`, counting from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shard {
    pub index: u32,
    pub count: u32,
}

/// A kind of computer. Times are comparable only under one `id`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Machine {
    pub id: String,
    /// The processor and the operating system.
    pub description: String,
}

/// Scenes are ranked only with others of their group.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum SceneGroup {
    /// Rendered by the Whitted tracer, whether or not it has textures.
    #[default]
    Texture,
    Path,
}

impl SceneGroup {
    pub const ALL: [Self; 2] = [Self::Texture, Self::Path];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Texture => "texture",
            Self::Path => "path",
        }
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Texture => "Texture scenes",
            Self::Path => "Path-traced scenes",
        }
    }
}

/// One scene of the run.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SceneRecord {
    /// Unique in the run.
    pub name: String,
    pub description: String,
    /// Of the scene's content and its settings. Cells of two runs compare only if it is the same.
    pub hash: String,
    pub group: SceneGroup,
    /// Without textures, the cells of one sampler share an image and say nothing about filters.
    pub textured: bool,
    /// The share of pixels that show a minified texture.
    pub minified_share: f64,
    pub truth: ImageFiles,
    pub truth_spp: u32,
    /// The RMS error of the ground truth itself.
    pub truth_noise: f64,
    /// The band-limited picture. A path-traced scene has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ideal: Option<ImageFiles>,
    /// The share of pixels that show a magnified texture.
    #[serde(default)]
    pub magnified_share: f64,
}

/// A truth with fewer samples per pixel is a draft.
pub const CONVERGED_SPP: u32 = 1024;

/// A scene with a greater share of magnified pixels is a test of magnification and of little else.
pub const MOSTLY_MAGNIFIED: f64 = 0.5;

/// Why a file is not a usable `results.json`.
#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error(transparent)]
    Json(#[from] serde_json::Error),
    #[error("it has format {0}, and this aalab reads formats 1 to {FORMAT}")]
    Format(u32),
    #[error(
        "cells[{0}] has status \"ok\", but a measurement or an image path is missing or malformed"
    )]
    Unmeasured(usize),
}

impl Default for Results {
    fn default() -> Self {
        Self {
            format: FORMAT,
            run: Run::default(),
            scenes: Vec::new(),
            plugins: Vec::new(),
            broken_libraries: Vec::new(),
            regressions: Vec::new(),
            cells: Vec::new(),
            boards: Vec::new(),
            sweeps: Vec::new(),
            kept_means: Vec::new(),
            shadow_maps: Vec::new(),
            measurements: None,
            motion: None,
        }
    }
}

impl Results {
    /// Reads the text of a `results.json`.
    pub fn from_json(text: &str) -> Result<Self, ReadError> {
        #[derive(Deserialize)]
        struct Header {
            format: u32,
        }
        let Header { format } = serde_json::from_str(text)?;
        if !(1..=FORMAT).contains(&format) {
            return Err(ReadError::Format(format));
        }
        let results: Self = serde_json::from_str(text)?;
        let unmeasured = |cell: &Cell| cell.status == Status::Ok && cell.measured.is_none();
        match results.cells.iter().position(unmeasured) {
            Some(index) => Err(ReadError::Unmeasured(index)),
            None => Ok(results),
        }
    }

    /// The text of `results.json`.
    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("results have only string keys") + "\n"
    }

    /// Whether a verdict failed, a library was broken, a sequence failed or something regressed.
    pub fn has_failed(&self) -> bool {
        self.cells.iter().any(|cell| cell.verdict == Verdict::Fail)
            || self.plugins.iter().any(|plugin| plugin.verdict == Verdict::Fail)
            || self.sequences().iter().any(|sequence| sequence.status.is_fault())
            || !self.broken_libraries.is_empty()
            || !self.regressions.is_empty()
    }

    pub fn sequences(&self) -> &[crate::Sequence] {
        self.motion.as_ref().map_or(&[], |motion| &motion.sequences)
    }

    pub fn scene(&self, name: &str) -> Option<&SceneRecord> {
        self.scenes.iter().find(|scene| scene.name == name)
    }

    pub fn plugin(&self, kind: PluginKind, name: &str) -> Option<&Plugin> {
        self.plugins.iter().find(|plugin| plugin.kind == kind && plugin.name == name)
    }

    /// Every file that the results name, each once.
    pub fn files(&self) -> std::collections::BTreeSet<&str> {
        let scenes = self.scenes.iter().flat_map(|scene| scene.ideal.iter().chain([&scene.truth]));
        let checks = self.plugins.iter().flat_map(|plugin| &plugin.checks);
        let pictures = checks
            .clone()
            .flat_map(|check| check.expected.iter().chain(&check.actual))
            .chain(scenes)
            .flat_map(|files| [&files.image, &files.pixels]);
        let cells = self.cells.iter().filter_map(|cell| cell.measured.as_ref()).flat_map(|cell| {
            let rays = cell.ray_map.iter().map(|map| &map.image);
            [&cell.image, &cell.diff, &cell.truth, &cell.pixels].into_iter().chain(rays)
        });
        let evidence = checks.flat_map(|check| &check.evidence);
        let boards = self
            .boards
            .iter()
            .flat_map(|board| board.equal_time.as_deref().into_iter().chain([board]));
        let entries = boards.flat_map(|board| board.entries.iter().chain(&board.over_budget));
        let entrants = self.measurements.iter().flat_map(|all| &all.entrants);
        let readings =
            entrants.flat_map(|entrant| &entrant.reading).map(|reading| &reading.on_scene);
        let renders = entries.flat_map(|entry| &entry.scenes).chain(readings);
        let paths =
            pictures.chain(cells).chain(evidence).chain(renders.flat_map(|render| &render.image));
        let paths = paths.chain(self.motion.iter().flat_map(Motion::files));
        let shadows = self.shadow_maps.iter().flat_map(ShadowComparison::renders);
        let paths = paths.chain(shadows.map(|render| &render.image));
        paths.map(String::as_str).filter(|path| !path.is_empty()).collect()
    }
}
