//! The plugins of a run, with their verdicts.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{FilterAnalysis, ImageFiles, SamplerAnalysis, Verdict};

/// The place that a plugin takes in a render.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[serde(rename_all = "lowercase")]
pub enum PluginKind {
    #[default]
    Sampler,
    Filter,
    Kernel,
    Post,
    Temporal,
}

impl fmt::Display for PluginKind {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(match self {
            Self::Sampler => "sampler",
            Self::Filter => "filter",
            Self::Kernel => "kernel",
            Self::Post => "post",
            Self::Temporal => "temporal",
        })
    }
}

/// One plugin with one choice of parameters.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Plugin {
    /// As cells name it: `id[:key=value]...`.
    pub name: String,
    pub id: String,
    pub kind: PluginKind,
    pub summary: String,
    /// The paper or book that describes the method.
    pub source: String,
    /// What the method is bad at.
    pub weakness: String,
    /// The technique by which the plugin is graded.
    pub technique: Option<String>,
    pub parameters: Vec<Parameter>,
    pub verdict: Verdict,
    /// Why it failed or went ungraded, likeliest cause first.
    pub reasons: Vec<String>,
    pub checks: Vec<Check>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sampler_analysis: Option<SamplerAnalysis>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub filter_analysis: Option<FilterAnalysis>,
    /// Why there is no analysis.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub analysis_failure: Option<String>,
}

/// One parameter, with its values as a user would type them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Parameter {
    pub name: String,
    pub summary: String,
    /// The value in this run.
    pub value: String,
    pub default: String,
    /// The values allowed, in words: `1 to 64`.
    pub range: String,
}

/// One test behind a plugin's verdict.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Check {
    pub name: String,
    pub verdict: Verdict,
    /// What was measured, or what went wrong.
    pub detail: String,
    /// The technique's expected image.
    pub expected: Option<ImageFiles>,
    /// The plugin's render of the same case.
    pub actual: Option<ImageFiles>,
    /// A PNG that shows the fault.
    pub evidence: Option<String>,
}

/// A library that did not build or did not load.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct BrokenLibrary {
    /// Its folder or file.
    pub name: String,
    pub reason: String,
    pub log: String,
    /// Reproduces the failure.
    pub command: String,
}
