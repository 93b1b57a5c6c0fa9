//! The expected images in `references/expected`: which there are, how each is made, and which
//! techniques it stands for.
//!
//! A technique with one right answer has a render by the model. One that leaves its author freedom
//! has the ideal picture, which it must approach more closely than no antialiasing does.

use std::path::Path;

use aalab_grade::Filtering;
use aalab_grade::matcher::hypotheses::usual_texturing;
use aalab_grade::model::{ModelScene, Pattern, Sampling, Texturing};
use aalab_grade::{Case, Technique, course};
use aalab_loader::PluginKind;
use aalab_render::Settings;
use aalab_scene::{LoadOptions, Scene};
use image::RgbImage;
use serde::Serialize;

/// The folder under `references/`.
pub const FOLDER: &str = "expected";
pub const SIZE: (u32, u32) = (64, 48);
const IDEAL_SPP: u32 = 1024;

/// A scene's name and text.
type SceneFile = (&'static str, &'static str);
const EDGES: SceneFile = ("edges", include_str!("../../../../scenefiles/grading/edges.json"));
const FLOOR: SceneFile = ("floor", include_str!("../../../../scenefiles/grading/floor.json"));
const CLOSE_UP: SceneFile =
    ("close-up", include_str!("../../../../scenefiles/grading/close-up.json"));

/// One expected image.
pub struct Expected {
    /// The file's name without `.png`.
    pub name: &'static str,
    scene: SceneFile,
    pub(crate) kind: PluginKind,
    techniques: &'static [&'static str],
    /// The samples and the filter that go with the plugin under test, or that it stands in for.
    sampling: (Pattern, u32),
    filtering: Filtering,
    /// For an ideal picture, the largest error that passes, as a share of the error of one centre
    /// ray and the nearest texel.
    pub(crate) error_limit: Option<f64>,
}

const fn sampler(
    name: &'static str,
    techniques: &'static [&'static str],
    pattern: Pattern,
    spp: u32,
) -> Expected {
    let (kind, filtering) = (PluginKind::Sampler, Filtering::Untextured);
    Expected {
        name,
        scene: EDGES,
        kind,
        techniques,
        sampling: (pattern, spp),
        filtering,
        error_limit: None,
    }
}

const fn filter(
    name: &'static str,
    techniques: &'static [&'static str],
    scene: SceneFile,
    filtering: Filtering,
) -> Expected {
    Expected {
        name,
        scene,
        kind: PluginKind::Filter,
        techniques,
        sampling: (Pattern::Grid, 1),
        filtering,
        error_limit: None,
    }
}

const fn ideal(error_limit: f64, expected: Expected) -> Expected {
    Expected { error_limit: Some(error_limit), ..expected }
}

const EVEN_SAMPLERS: &[&str] = &[
    "rotated-grid",
    "jitter-table",
    "multi-jitter",
    "poisson",
    "halton",
    "hammersley",
    "r2",
    "sobol",
    "zsobol",
    "pmj02",
];
const SHARING_SAMPLERS: &[&str] = &["quincunx", "adaptive-variance", "adaptive-recursive"];
const ANISOTROPIC_FILTERS: &[&str] = &["anisotropic", "ewa", "footprint", "ripmap", "summed-area"];

pub const ALL: &[Expected] = &[
    sampler("grid_edges", &["grid"], Pattern::Grid, 4),
    sampler("random_edges", &["random"], Pattern::Random, 4),
    sampler("stratified_edges", &["stratified"], Pattern::Stratified, 4),
    ideal(0.4, sampler("ideal_edges", EVEN_SAMPLERS, Pattern::Grid, 16)),
    ideal(0.8, sampler("ideal_edges", SHARING_SAMPLERS, Pattern::Grid, 16)),
    filter("nearest_close-up", &["nearest"], CLOSE_UP, Filtering::Nearest),
    filter("bilinear_close-up", &["bilinear"], CLOSE_UP, Filtering::Bilinear),
    filter("mip-bilinear_floor", &["mip-bilinear"], FLOOR, Filtering::MipBilinear),
    filter("trilinear_floor", &["trilinear"], FLOOR, Filtering::Trilinear),
    ideal(1.0, filter("ideal_close-up", &["bicubic", "lanczos"], CLOSE_UP, Filtering::Bilinear)),
    ideal(0.9, filter("ideal_floor", ANISOTROPIC_FILTERS, FLOOR, Filtering::Bilinear)),
    ideal(
        0.9,
        Expected {
            sampling: (Pattern::Grid, 16),
            ..filter("ideal_floor", &["stochastic"], FLOOR, Filtering::Bilinear)
        },
    ),
];

/// How an image was made. It is stored beside the image.
#[derive(Serialize)]
struct Record {
    format: u32,
    command: &'static str,
    made_by: &'static str,
    scene: String,
    scene_hash: String,
    size: [u32; 2],
    sampling: String,
    texture_filter: String,
    techniques: Vec<&'static str>,
}

/// The expected image of a technique.
pub fn of(kind: PluginKind, technique: &str) -> Option<&'static Expected> {
    ALL.iter().find(|expected| expected.kind == kind && expected.techniques.contains(&technique))
}

/// The techniques of a kind that have an expected image.
pub fn techniques(kind: PluginKind) -> impl Iterator<Item = &'static str> {
    ALL.iter().filter(move |expected| expected.kind == kind).flat_map(|one| one.techniques).copied()
}

/// Whether two renders of one expected image differ by no more than two machines' arithmetic does.
pub fn agree(first: &RgbImage, second: &RgbImage) -> bool {
    aalab_metrics::pixel_errors(first, second).is_ok_and(|errors| errors.within2 >= 0.995)
}

impl Expected {
    /// The techniques of a rubric that passing is evidence of.
    pub(crate) fn shows(&self) -> Vec<Technique> {
        let sampler = match self.sampling.0 {
            Pattern::Grid => Technique::Grid,
            Pattern::Random => Technique::Random,
            Pattern::Stratified => Technique::Stratified,
        };
        match self.kind {
            _ if self.error_limit.is_some() => Vec::new(),
            PluginKind::Sampler => vec![sampler],
            _ => self.filtering.techniques(),
        }
    }

    /// The stored image, from the `references` folder.
    pub fn load(&self, references: &Path) -> Result<RgbImage, String> {
        let file = Path::new(FOLDER).join(self.name).with_extension("png");
        course::read_image(&references.join(&file), Some(SIZE))
            .map_err(|finding| format!("{}: {}", file.display(), finding.message))
    }

    fn scene(&self) -> Scene {
        let options = LoadOptions::default();
        Scene::parse(self.scene.1, Path::new(self.scene.0), &options)
            .expect("the grading scenes are valid")
    }

    pub fn set_up(&self) -> (ModelScene, Case) {
        let scene = self.scene();
        let settings =
            Settings { depth: 0, shadows: false, ..Settings::for_scene(&scene, SIZE.0, SIZE.1) };
        let case = Case {
            settings,
            sampling: Sampling::new(self.sampling.0, self.sampling.1),
            filtering: self.filtering,
        };
        (ModelScene::new(&scene).expect("the grading scenes are valid"), case)
    }

    fn options(&self, case: &Case) -> (Sampling, Texturing) {
        let sampling = if self.error_limit.is_some() {
            Sampling::new(Pattern::Stratified, IDEAL_SPP)
        } else {
            case.sampling
        };
        (sampling, usual_texturing(self.filtering))
    }

    /// Renders the image anew, and gives it with the text of its record.
    pub fn make(&self) -> (RgbImage, String) {
        let (model, case) = self.set_up();
        let (sampling, texturing) = self.options(&case);
        let sharers = ALL.iter().filter(|other| other.name == self.name);
        let pyramid = if self.filtering.has_mips() {
            ", triangle prefilter with no taps beyond the edges"
        } else {
            ""
        };
        let filter = match self.filtering {
            Filtering::Untextured => "none",
            Filtering::Nearest | Filtering::MipNearest => "nearest",
            Filtering::Bilinear => "bilinear",
            Filtering::MipBilinear => "bilinear in the coarser mip level",
            Filtering::Trilinear => "trilinear",
        };
        let record = Record {
            format: 1,
            command: "cargo xtask bless --only expected",
            made_by: "the grader's model of the techniques, with no plugin",
            scene: format!("scenefiles/grading/{}.json", self.scene.0),
            scene_hash: self
                .scene()
                .content_hash
                .iter()
                .map(|byte| format!("{byte:02x}"))
                .collect(),
            size: SIZE.into(),
            sampling: sampling.describe(),
            texture_filter: format!("{filter}{pyramid}"),
            techniques: sharers.flat_map(|sharer| sharer.techniques).copied().collect(),
        };
        let text = serde_json::to_string_pretty(&record).expect("a record is plain data") + "\n";
        (model.render(&case.settings, sampling, texturing), text)
    }
}

/// One entry for each file.
pub fn distinct() -> impl Iterator<Item = &'static Expected> {
    ALL.chunk_by(|a, b| a.name == b.name).map(|sharers| &sharers[0])
}
