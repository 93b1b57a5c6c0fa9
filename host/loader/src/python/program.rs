//! Finds the user's Python.

use std::env::consts::EXE_EXTENSION;
use std::ffi::OsString;
use std::fmt;
use std::path::{Path, PathBuf};

/// In order of precedence. The first names a program or an environment, and activation sets the rest.
const VARIABLES: [&str; 3] = ["AALAB_PYTHON", "VIRTUAL_ENV", "CONDA_PREFIX"];
const ON_PATH: &[&str] =
    if cfg!(windows) { &["py.exe", "python.exe"] } else { &["python3", "python"] };
/// Where an environment keeps its program.
const IN_ENVIRONMENT: &[&str] =
    if cfg!(windows) { &["Scripts/python.exe", "python.exe"] } else { &["bin/python"] };

pub(super) struct Program {
    pub path: PathBuf,
    /// The one that named it.
    pub variable: Option<&'static str>,
}

impl Program {
    pub fn find() -> Result<Self, String> {
        // An active conda environment need not hold a Python.
        for (variable, value) in VARIABLES.into_iter().filter_map(|it| Some((it, value_of(it)?))) {
            let named = Path::new(&value);
            let inside = IN_ENVIRONMENT.iter().map(|program| named.join(program));
            let found = (inside.chain([named.to_owned()]).find(|path| path.is_file()))
                .or_else(|| on_path(named).filter(|_| named.components().count() == 1));
            // Links stay, since a virtual environment's program is one.
            match found.and_then(|path| std::path::absolute(path).ok()) {
                Some(path) => return Ok(Self { path, variable: Some(variable) }),
                None if variable == "CONDA_PREFIX" => {}
                None => return Err(format!("{variable} is {}, which has none", named.display())),
            }
        }
        let path = ON_PATH.iter().find_map(|name| on_path(Path::new(name))).ok_or_else(|| {
            format!(
                "there is no {} on PATH; activate an environment, or name one in AALAB_PYTHON",
                ON_PATH.join(" or ")
            )
        })?;
        Ok(Self { path, variable: None })
    }
}

impl fmt::Display for Program {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}", self.path.display())?;
        self.variable.map_or(Ok(()), |variable| write!(formatter, " (from {variable})"))
    }
}

/// All that decides which Python is found.
pub fn environment() -> Vec<Option<OsString>> {
    VARIABLES.into_iter().chain(["PATH"]).map(value_of).collect()
}

fn value_of(variable: &str) -> Option<OsString> {
    std::env::var_os(variable).filter(|value| !value.is_empty())
}

fn on_path(name: &Path) -> Option<PathBuf> {
    let folders = value_of("PATH")?;
    let paths = std::env::split_paths(&folders).map(|folder| folder.join(name));
    let mut paths = paths.flat_map(|path| [path.with_added_extension(EXE_EXTENSION), path]);
    paths.find(|path| path.is_file())
}
