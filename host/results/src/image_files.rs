//! The files of one picture.

use serde::{Deserialize, Serialize};

/// A picture that the report can both show and read.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ImageFiles {
    pub image: String,
    /// The script from [`crate::images::pixel_script`], with no base. It may be left out.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub pixels: String,
}
