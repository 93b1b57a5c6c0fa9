//! The `results.json` of `aalab rank`: picture files from any renderer, scored against a reference.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::{Colouring, FORMAT, METRICS, ReadError, Scores, Shown, Source, Unit};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PictureRanking {
    pub format: u32,
    pub run: RankRun,
    /// A run's results have no such field.
    pub reference: RankedFile,
    /// Best first.
    pub cells: Vec<RankedCell>,
    pub convergence: Vec<Fit>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RankRun {
    pub version: String,
    /// The command line, quoted for a shell.
    pub command: String,
    /// Seconds since 1970.
    pub started: u64,
    pub width: u32,
    pub height: u32,
    pub rank_by: PictureMeasure,
}

/// What pictures can be ranked by. Each is named as its field.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PictureMeasure {
    Rmse,
    Relmse,
    HdrFlip,
    Ssim,
    Flip,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RankedFile {
    /// Unique among the cells.
    pub name: String,
    /// As the command named it.
    pub file: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub spp: Option<u32>,
    /// In 8 bits.
    pub image: String,
    /// For a file of more than 8 bits.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub floats: Option<Floats>,
}

/// A picture's own numbers, from [`crate::images::float_png`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Floats {
    pub image: String,
    /// Whether they are linear light, and not sRGB.
    pub is_linear: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RankedCell {
    #[serde(flatten)]
    pub picture: RankedFile,
    /// Equal figures share one. The reference itself has none.
    pub rank: Option<u32>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_reference: bool,
    /// The curve that it is on, if it has a count or a time.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub series: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seconds: Option<f64>,
    #[serde(flatten)]
    pub comparison: Comparison,
    /// One over the product of the squared RMSE and the seconds.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub efficiency: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hdr_flip_map: Option<String>,
    /// The result of [`crate::images::error_tiles`].
    pub error_tiles: String,
}

/// How far one file is from another.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Comparison {
    pub compared_as: ComparedAs,
    #[serde(flatten)]
    pub scores: Scores,
    /// The name of `image_compare` in `aalab compare --json`.
    pub block_ssim_luma: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub relmse: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hdr_flip: Option<f64>,
}

/// The numbers that SSIM and the pixel errors are taken from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ComparedAs {
    #[default]
    Bytes,
    /// Floats, in linear light.
    Linear,
    /// Floats, as they go to a screen.
    Display,
}

/// How one series' error falls with its cost.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fit {
    pub series: String,
    pub measure: PictureMeasure,
    pub against: PictureCost,
    /// `[cost, error]`, where the error of SSIM is 1 - SSIM.
    pub points: Vec<[f64; 2]>,
    /// See [`crate::fitted_slope`].
    pub slope: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum PictureCost {
    Spp,
    Seconds,
}

const RELMSE: Shown = Shown {
    key: "relmse",
    place: 3,
    label: "relMSE",
    help: "The mean of (picture - reference)² / (reference² + 0.01), so that bright pixels do not \
           decide it",
    unit: Unit::Mean,
    higher_is_better: false,
    colouring: Colouring::Logarithmic,
};

const HDR_FLIP: Shown = Shown {
    key: "hdr_flip",
    place: 4,
    label: "HDR-FLIP",
    help: "Mean perceived difference over all exposures (Andersson et al. 2021); 0 is identical",
    ..RELMSE
};

impl Comparison {
    /// Each metric that it has, keyed by its field. Only the PSNR of equal pictures has no value.
    pub fn metrics(&self) -> Vec<(Shown, Option<f64>)> {
        let of_any = METRICS.iter().filter_map(|metric| match metric.source {
            Source::Scores { json_key, read } => {
                Some((Shown { key: json_key, ..metric.shown? }, read(&self.scores)))
            }
            Source::Cell(_) => None,
        });
        let of_floats = [(RELMSE, self.relmse), (HDR_FLIP, self.hdr_flip)];
        of_any.chain(of_floats.into_iter().filter(|(_, value)| value.is_some())).collect()
    }

    /// Lower is better.
    pub fn loss(&self, measure: PictureMeasure) -> Option<f64> {
        match measure {
            PictureMeasure::Rmse => Some(self.scores.rmse),
            PictureMeasure::Relmse => self.relmse,
            PictureMeasure::HdrFlip => self.hdr_flip,
            PictureMeasure::Ssim => Some(1.0 - self.scores.ssim),
            PictureMeasure::Flip => Some(self.scores.flip),
        }
    }
}

impl PictureMeasure {
    pub fn label(self) -> &'static str {
        match self {
            Self::Rmse => "RMSE",
            Self::Relmse => RELMSE.label,
            Self::HdrFlip => HDR_FLIP.label,
            Self::Ssim => "SSIM",
            Self::Flip => "FLIP",
        }
    }
}

impl PictureRanking {
    /// Reads the text of a `results.json`. Gives `None` for that of a run.
    pub fn from_json(text: &str) -> Result<Option<Self>, ReadError> {
        #[derive(Deserialize)]
        struct Header {
            format: u32,
            reference: Option<serde::de::IgnoredAny>,
        }
        match serde_json::from_str(text)? {
            Header { reference: None, .. } => Ok(None),
            Header { format: 1..=FORMAT, .. } => Ok(Some(serde_json::from_str(text)?)),
            Header { format, .. } => Err(ReadError::Format(format)),
        }
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("results have only string keys") + "\n"
    }

    /// All cells but the reference's own.
    pub fn entrants(&self) -> impl Iterator<Item = &RankedCell> + Clone {
        self.cells.iter().filter(|cell| !cell.is_reference)
    }

    /// `None` if it differs between the pictures.
    pub fn compared_as(&self) -> Option<ComparedAs> {
        let mut all = self.entrants().map(|cell| cell.comparison.compared_as);
        let first = all.next().unwrap_or_default();
        all.all(|other| other == first).then_some(first)
    }

    /// Those that mean the same for every picture. The usual one is first.
    pub fn measures(&self) -> &'static [PictureMeasure] {
        use PictureMeasure::*;
        match self.compared_as() {
            Some(ComparedAs::Bytes) => &[Rmse, Ssim, Flip],
            Some(_) => &[Rmse, Relmse, HdrFlip, Ssim, Flip],
            None if self.entrants().all(|cell| cell.comparison.hdr_flip.is_some()) => {
                &[HdrFlip, Flip]
            }
            None => &[Flip],
        }
    }

    /// Every file that it names, each once.
    pub fn files(&self) -> BTreeSet<&str> {
        let pictures = self.cells.iter().map(|cell| &cell.picture).chain([&self.reference]);
        let floats = pictures.clone().flat_map(|file| &file.floats).map(|floats| &floats.image);
        let maps = self.cells.iter().flat_map(|cell| &cell.hdr_flip_map);
        pictures.map(|file| &file.image).chain(floats).chain(maps).map(String::as_str).collect()
    }
}
