//! What importing a Python file finds, as plain data.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::interpreter::{Interpreter, OnCall};
use super::program::Program;
use crate::LoadError;

/// A Python file with all that running it takes.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Script {
    pub(super) python: PathBuf,
    pub(super) path: PathBuf,
    /// The file and the user's modules that it imports, by name. These texts are what runs.
    pub modules: BTreeMap<String, Module>,
    /// The data and the compiled modules that it reads as it is imported.
    pub files: Vec<PathBuf>,
    /// Of Python, and of the installed packages that it imports.
    pub versions: Vec<String>,
    pub(super) plugins: Vec<ClassDescription>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Module {
    pub path: PathBuf,
    pub text: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct ClassDescription {
    pub id: String,
    pub interface: String,
    pub summary: String,
    pub technique: String,
    pub properties: String,
    pub source: String,
    pub weakness: String,
    pub parameters: Vec<ParameterDescription>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct ParameterDescription {
    pub name: String,
    pub summary: String,
    pub kind: u32,
    /// The default, the minimum and the maximum.
    pub numbers: [f64; 3],
    pub default_text: String,
    pub choices: String,
}

impl Script {
    /// Imports the file at an absolute path, which runs its code. Whether or not that works,
    /// `sought` gets the files that it read or looked for.
    pub fn describe(
        path: &Path,
        sought: &mut Vec<PathBuf>,
        on_call: OnCall,
    ) -> Result<Self, LoadError> {
        let not_unicode = || LoadError::Unreadable("its path is not Unicode".into());
        let request = json!({"call": "describe", "handle": 0, "path": path.to_str().ok_or_else(not_unicode)?});
        let program = Program::find().map_err(LoadError::NoPython)?;
        let mut interpreter = Interpreter::start(&program, on_call).map_err(LoadError::NoPython)?;
        let mut reply = interpreter.exchange(&request, &[]).header;
        *sought = serde_json::from_value(reply["sought"].take()).unwrap_or_default();
        if let Some(reason) = reply["reason"].as_str() {
            return Err(LoadError::NotImported(reason.to_owned()));
        }
        let mut script: Self = serde_json::from_value(reply["script"].take())
            .map_err(|error| LoadError::Malformed(error.to_string()))?;
        // What the user named may be a wrapper that Python needs. One on PATH may be a slow shim.
        if program.variable.is_some() {
            script.python = program.path;
        }
        Ok(script)
    }
}
