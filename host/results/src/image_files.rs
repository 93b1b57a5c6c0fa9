//! The files of one picture.

use serde::{Deserialize, Serialize};

/// A picture that the report can both show and read.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ImageFiles {
    pub image: String,
    /// A script of its pixel values, which only release 0.1.0 wrote. The report now makes its own.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub pixels: String,
}
