//! The plugins of a run that differ in one parameter.

use serde::{Deserialize, Serialize};

use crate::PluginKind;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sweep {
    pub kind: PluginKind,
    /// The plugin's id.
    pub id: String,
    pub parameter: String,
    /// One for each choice of the other parameters.
    pub lines: Vec<SweepLine>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SweepLine {
    /// The other settings that are not defaults, as `key=value[:key=value]...`.
    pub others: String,
    /// Numbers rise. Words are in the order in which they were given.
    pub points: Vec<SweepPoint>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SweepPoint {
    pub value: String,
    /// As cells and boards name the plugin with this value.
    pub name: String,
    pub is_default: bool,
}
