//! The one table of a cell's figures, which `cells.csv`, the pages and `aalab compare` all read.

use serde::Serialize;

use crate::{Measured, Scores};

/// One figure of a cell.
#[derive(Clone, Copy, Serialize)]
pub struct Metric {
    /// Its heading in `cells.csv`.
    pub column: &'static str,
    /// Where a cell of `results.json` holds it, with dots between the levels.
    pub field: &'static str,
    #[serde(skip)]
    pub source: Source,
    /// `None` for a figure that only `cells.csv` lists.
    #[serde(flatten)]
    pub shown: Option<Shown>,
}

/// What a metric is read from.
#[derive(Clone, Copy)]
pub enum Source {
    /// Any pair of images has it. `json_key` names it in `aalab compare --json`.
    Scores {
        json_key: &'static str,
        read: fn(&Scores) -> Option<f64>,
    },
    Cell(fn(&Measured) -> Option<f64>),
}

/// How a metric is shown to a reader.
#[derive(Clone, Copy, Serialize)]
pub struct Shown {
    /// Its name in a page's address.
    pub key: &'static str,
    /// Its place among the metrics on a page.
    pub place: u8,
    pub label: &'static str,
    pub help: &'static str,
    pub unit: Unit,
    pub higher_is_better: bool,
    pub colouring: Colouring,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Unit {
    /// A mean over pixels, from 0 to 1.
    Mean,
    /// One 8-bit value, from 0 to 1.
    Level,
    /// A share of the pixels.
    Share,
    /// Infinite where the value is missing.
    Decibels,
    Count,
    Seconds,
}

/// The scale on which a page colours cells by a metric.
#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Colouring {
    Linear,
    Logarithmic,
    /// It is listed beside the others, and nothing is coloured by it.
    Never,
}

impl Metric {
    pub fn of(&self, cell: &Measured) -> Option<f64> {
        match self.source {
            Source::Scores { read, .. } => read(&cell.scores),
            Source::Cell(read) => read(cell),
        }
    }
}

const fn of_cell(
    column: &'static str,
    field: &'static str,
    read: fn(&Measured) -> Option<f64>,
) -> Metric {
    Metric { column, field, source: Source::Cell(read), shown: None }
}

const fn of_images(shown: Shown, read: fn(&Scores) -> Option<f64>) -> Metric {
    let source = Source::Scores { json_key: shown.key, read };
    Metric { column: shown.key, field: shown.key, source, shown: Some(shown) }
}

/// Less is better, on a logarithmic scale.
const fn shown(
    key: &'static str,
    place: u8,
    label: &'static str,
    unit: Unit,
    help: &'static str,
) -> Shown {
    Shown {
        key,
        place,
        label,
        help,
        unit,
        higher_is_better: false,
        colouring: Colouring::Logarithmic,
    }
}

impl Metric {
    const fn shown(self, shown: Shown) -> Self {
        Self { shown: Some(shown), ..self }
    }
}

impl Shown {
    const fn higher_is_better(self) -> Self {
        Self { higher_is_better: true, ..self }
    }

    const fn coloured(self, colouring: Colouring) -> Self {
        Self { colouring, ..self }
    }
}

/// In the order of `cells.csv`, so a new one goes last.
#[rustfmt::skip]
pub const METRICS: &[Metric] = &[
    of_cell("real_spp", "real_spp", |cell| Some(cell.real_spp.into())),
    of_cell("rays_per_pixel", "rays_per_pixel", |cell| Some(cell.rays_per_pixel))
        .shown(shown("rays", 10, "Rays", Unit::Count, "Camera rays traced per pixel")),
    of_cell("render_s", "render_s", |cell| Some(cell.render_s))
        .shown(shown("time", 11, "Time", Unit::Seconds,
            "CPU time for the image, without preparing textures")),
    of_cell("sampler_s", "time.sampler_s", |cell| Some(cell.time.sampler_s)),
    of_cell("tracing_s", "time.tracing_s", |cell| Some(cell.time.tracing_s)),
    of_cell("filter_s", "time.filter_s", |cell| Some(cell.time.filter_s)),
    of_cell("post_s", "time.post_s", |cell| Some(cell.time.post_s)),
    of_cell("prepare_s", "time.prepare_s", |cell| Some(cell.time.prepare_s))
        .shown(shown("prepare", 12, "Prepare", Unit::Seconds,
            "CPU time spent once on pyramids and tables").coloured(Colouring::Never)),
    of_cell("memory_bytes", "memory_bytes", |cell| Some(cell.memory_bytes? as f64)),
    of_images(
        shown("ssim", 5, "SSIM", Unit::Mean,
            "Structural similarity (Wang et al. 2004); 1 is identical")
            .higher_is_better().coloured(Colouring::Linear),
        |scores| Some(scores.ssim),
    ),
    of_images(
        shown("psnr", 6, "PSNR", Unit::Decibels, "Peak signal-to-noise ratio, in decibels")
            .higher_is_better().coloured(Colouring::Linear),
        |scores| scores.psnr,
    ),
    of_images(
        shown("rmse", 2, "RMSE", Unit::Mean,
            "Root mean squared error of the 8-bit image, from 0 to 1"),
        |scores| Some(scores.rmse),
    ),
    of_images(
        shown("flip", 7, "FLIP", Unit::Mean,
            "Mean perceived difference (Andersson et al. 2020); 0 is identical"),
        |scores| Some(scores.flip),
    ),
    of_images(
        shown("max_error", 8, "Max error", Unit::Level,
            "The largest error of any channel of any pixel").coloured(Colouring::Linear),
        |scores| Some(scores.max_error),
    ),
    of_images(
        shown("within2", 9, "Within 2", Unit::Share,
            "The share of pixels with every channel within 2/255")
            .higher_is_better().coloured(Colouring::Linear),
        |scores| Some(scores.within2),
    ),
    Metric {
        column: "image_compare",
        field: "image_compare",
        source: Source::Scores {
            json_key: "block_ssim_luma",
            read: |scores| Some(scores.image_compare),
        },
        shown: Some(shown("image_compare", 13, "image-compare", Unit::Mean,
            "The image-compare crate's score on 8×8 blocks of luma. It is not standard SSIM, \
             and nothing is ranked by it").higher_is_better().coloured(Colouring::Never)),
    },
    of_cell("unquantised_rmse", "accuracy.rmse", |cell| Some(cell.accuracy.rmse))
        .shown(shown("unquantised", 3, "Float RMSE", Unit::Mean,
            "RMSE before rounding to 8 bits, over all seeds")),
    of_cell("mse_standard_error", "accuracy.mse_standard_error",
        |cell| Some(cell.accuracy.mse_standard_error)),
    of_cell("bias_squared", "accuracy.bias_squared", |cell| cell.accuracy.bias_squared),
    of_cell("variance", "accuracy.variance", |cell| cell.accuracy.variance),
    of_cell("minified_rmse", "minified.rmse", |cell| Some(cell.minified.as_ref()?.rmse))
        .shown(shown("minified", 4, "Minified RMSE", Unit::Mean,
            "Float RMSE where a texture is minified")),
    of_cell("visible_error", "against_ideal.visible_error", |cell| cell.against_ideal?.visible_error)
        .shown(shown("visible", 0, "Visible error", Unit::Mean,
            "The error against the ideal picture, as the eye weighs it")),
    of_cell("ideal_error", "against_ideal.error", |cell| Some(cell.against_ideal?.error))
        .shown(shown("error", 1, "Error", Unit::Mean,
            "RMS error against the ideal picture, which has no aliasing and no blur")),
];
