//! What a library says of itself, as plain data that can leave the worker.

use std::fmt;

use aalab_plugin_api::abi::is_id;
pub use aalab_results::PluginKind;
use serde::{Deserialize, Serialize};

/// The contents of one library.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LibraryInfo {
    pub plugins: Vec<PluginInfo>,
    /// What was skipped, and why.
    pub notices: Vec<String>,
}

/// One plugin's description.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PluginInfo {
    pub id: String,
    pub interface: Interface,
    pub summary: String,
    /// The known technique that it claims, and is graded as.
    pub technique: Option<String>,
    /// The names of the properties that it claims, each once. They need not be known ones.
    pub properties: Vec<String>,
    pub source: Option<String>,
    pub weakness: Option<String>,
    pub parameters: Vec<ParameterInfo>,
}

impl PluginInfo {
    /// Whether it has a file parameter, and so is left out of a run that does not name it.
    pub fn needs_file(&self) -> bool {
        self.parameters.iter().any(|parameter| parameter.domain == Domain::File)
    }

    pub fn kind(&self) -> PluginKind {
        match self.interface {
            Interface::PointSampler | Interface::RegionSampler => PluginKind::Sampler,
            Interface::Filter => PluginKind::Filter,
            Interface::Kernel => PluginKind::Kernel,
            Interface::Post => PluginKind::Post,
            Interface::Temporal => PluginKind::Temporal,
        }
    }
}

/// The table of functions through which a plugin is called.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Interface {
    PointSampler,
    RegionSampler,
    Filter,
    Kernel,
    Post,
    Temporal,
}

/// A setting that users may give, as in `id:name=value`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ParameterInfo {
    pub name: String,
    pub summary: String,
    /// As a user would type it.
    pub default: String,
    pub domain: Domain,
}

/// The values that a parameter takes. Ranges are inclusive and finite.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Domain {
    Integer {
        minimum: f64,
        maximum: f64,
    },
    Number {
        minimum: f64,
        maximum: f64,
    },
    Choice(Vec<String>),
    Kernel,
    /// A path, or nothing.
    File,
}

impl Domain {
    /// The number and the canonical text of a value, if it lies in the domain.
    pub fn read(&self, text: &str) -> Option<(f64, String)> {
        match self {
            Self::Integer { minimum, maximum } | Self::Number { minimum, maximum } => {
                // Adding zero turns -0 into 0, so that both have one spelling.
                let number = text.parse::<f64>().ok()? + 0.0;
                let whole_enough = matches!(self, Self::Number { .. }) || number.fract() == 0.0;
                let valid = whole_enough && (*minimum..=*maximum).contains(&number);
                valid.then(|| (number, number.to_string()))
            }
            Self::Choice(choices) => {
                let index = choices.iter().position(|choice| choice.eq_ignore_ascii_case(text))?;
                Some((index as f64, choices[index].clone()))
            }
            Self::Kernel => Some((0.0, text.to_ascii_lowercase())).filter(|value| is_id(&value.1)),
            Self::File => Some((0.0, text.to_owned())),
        }
    }
}

impl fmt::Display for Domain {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Integer { minimum, maximum } => {
                write!(formatter, "a whole number from {minimum} to {maximum}")
            }
            Self::Number { minimum, maximum } => {
                write!(formatter, "a number from {minimum} to {maximum}")
            }
            Self::Choice(choices) => write!(formatter, "one of {}", choices.join(", ")),
            Self::Kernel => formatter.write_str("the id of a kernel"),
            Self::File => formatter.write_str("the path of a file"),
        }
    }
}
