//! No command's output replaces its own input.

use std::path::{Component, Path, PathBuf};

use anyhow::{Result, ensure};

/// Refuses an `output` that is `input` under any name. `remedy` ends the message.
pub fn refuse(input: &Path, output: &Path, remedy: &str) -> Result<()> {
    ensure!(
        resolved(input) != resolved(output),
        "{} is an input, and the output would replace it; {remedy}",
        input.display()
    );
    Ok(())
}

/// Refuses an output `folder` that holds `input` under a name that the command writes or removes.
pub fn refuse_in(input: &Path, folder: &Path, is_output: impl Fn(&str) -> bool) -> Result<()> {
    match resolved(input).file_name().and_then(|name| name.to_str()) {
        Some(name) if is_output(name) => refuse(input, &folder.join(name), "choose another folder"),
        _ => Ok(()),
    }
}

pub fn is_inside(input: &Path, folder: &Path) -> bool {
    resolved(input).starts_with(resolved(folder))
}

/// Where `path` will lead once its missing folders have been made, as writers make them.
fn resolved(path: &Path) -> PathBuf {
    let mut resolved = PathBuf::new();
    for component in std::path::absolute(path).unwrap_or_else(|_| path.to_owned()).components() {
        match component {
            Component::ParentDir => drop(resolved.pop()),
            _ => resolved.push(component),
        }
        if matches!(component, Component::Normal(_)) {
            resolved = resolved.canonicalize().unwrap_or(resolved);
        }
    }
    resolved
}
