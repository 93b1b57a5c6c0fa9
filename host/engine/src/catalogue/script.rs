//! Python files as libraries. A worker imports one to describe it, and the cache keeps what it found.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use aalab_loader::python::{self, Script};
use aalab_loader::{Library, LibraryInfo, LoadError};
use aalab_results::BrokenLibrary;
use aalab_store::{Cache, Digest};
use aalab_worker::{Job, Pool, Worker};
use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::discovery::{LibraryFile, broken_library, is_script};
use super::in_place::FileVersion;
use super::watched;
use crate::failure::{self, JobResult};
use crate::host;

const SCRIPTS: &str = "scripts";

/// Whether a script in a folder has a class and imports `aalab`. Describing one runs it, which the
/// user's other scripts must be spared.
pub fn is_plugin_script(path: &Path) -> bool {
    let text = (is_script(path) && path.is_file()).then(|| std::fs::read(path).ok()).flatten();
    // Without its zeros, UTF-16 is near enough to UTF-8.
    let text = String::from_utf8_lossy(&text.unwrap_or_default()).replace('\0', "");
    let statements = || {
        let code = text.split(['\n', '\r']).filter_map(|line| line.split('#').next());
        code.flat_map(|line| line.split(';')).map(|statement| {
            let words = statement.split([' ', '\t', ',', '\u{feff}', '\u{fffd}']);
            words.filter(|word| !word.is_empty()).collect::<Vec<_>>()
        })
    };
    let imports_aalab = |words: Vec<&str>| match words[..] {
        ["import", ref modules @ ..] => modules.contains(&"aalab"),
        ["from", "aalab", "import", ..] => true,
        _ => false,
    };
    statements().any(imports_aalab) && statements().any(|words| words.first() == Some(&"class"))
}

/// A script, with the versions of the files that it reads where they lie.
#[derive(Serialize, Deserialize)]
pub struct StoredScript {
    script: Script,
    files: Vec<FileVersion>,
}

impl StoredScript {
    pub(super) fn get(cache: &Cache, digest: Digest) -> Option<Self> {
        cache.get(SCRIPTS, Self::key(digest))
    }

    /// Runs that share a cache may have the same packages in different places.
    fn key(digest: Digest) -> Digest {
        Digest::of(&(digest, python::environment()))
    }

    /// It holds no path, so that shards agree on it.
    fn digest(&self) -> Digest {
        let Script { modules, versions, .. } = &self.script;
        let texts: Vec<_> = modules.iter().map(|(name, module)| (name, &module.text)).collect();
        let files: Vec<_> = self.files.iter().map(|file| file.digest).collect();
        Digest::of(&(texts, files, versions))
    }

    /// A file that is no longer what the digest stands for.
    pub(super) fn changed_file(&self) -> Option<&Path> {
        self.files.iter().find(|file| !file.is_at(&file.path)).map(|file| &*file.path)
    }

    pub(super) fn load(self, digest: Digest) -> Result<Library, LoadError> {
        aalab_worker::end_helpers_with(python::end_interpreters);
        python::load(self.script, digest.0.into(), aalab_worker::call_helper)
    }
}

/// Imports one script and returns its description.
#[derive(Serialize, Deserialize)]
pub struct DescribeScript(PathBuf);

#[derive(Serialize, Deserialize)]
pub struct ScriptDescription {
    /// The files that it read or looked for.
    sought: Vec<PathBuf>,
    /// Or else why it is of no use.
    found: Result<(StoredScript, LibraryInfo), String>,
}

impl Job for DescribeScript {
    type Output = JobResult<ScriptDescription>;

    fn run(self) -> Self::Output {
        let mut sought = Vec::new();
        let described = Script::describe(&self.0, &mut sought, aalab_worker::call_helper);
        let loaded = described.and_then(|script| {
            let library = python::load(script.clone(), [0; 32].into(), aalab_worker::call_helper)?;
            Ok((script, library.info().clone()))
        });
        let found = match loaded {
            Ok((script, info)) => {
                let version = |path: &PathBuf| {
                    FileVersion::now(path)
                        .with_context(|| format!("cannot read {}", path.display()))
                };
                let files = script.files.iter().map(version).collect::<Result<_>>()?;
                Ok((StoredScript { script, files }, info))
            }
            Err(error) => Err(error.to_string()),
        };
        Ok(ScriptDescription { sought, found })
    }
}

/// Only Python knows what a script would import now, so it is asked each time.
pub(super) fn describe(
    worker: &mut Worker,
    path: &Path,
    pool: &Pool,
) -> Result<Result<LibraryFile, BrokenLibrary>> {
    host::note_pool(pool);
    let (full_path, start) = (std::path::absolute(path)?, SystemTime::now());
    let broken = |reason, log| Ok(Err(broken_library(path, reason, log)));
    if full_path.to_str().is_none() {
        return broken("cannot be read: its path is not Unicode".into(), String::new());
    }
    let ScriptDescription { sought, found } =
        match failure::attempt_twice(worker, &DescribeScript(full_path), pool.limits(0))? {
            Ok(description) => description,
            Err(failure) => {
                return broken(format!("{} while loading", failure.reason), failure.log);
            }
        };
    for file in &sought {
        let stamp = watched::stamp(file);
        // Python may have read it before it was saved.
        let modified = file.metadata().and_then(|metadata| metadata.modified());
        let is_newer = modified.is_ok_and(|time| (start..SystemTime::now()).contains(&time));
        watched::add(file, stamp.filter(|_| !is_newer));
    }
    let (stored, info) = match found {
        Ok(found) => found,
        Err(reason) => return broken(reason, worker.log().to_owned()),
    };
    let digest = stored.digest();
    Cache::shared()?.put(SCRIPTS, StoredScript::key(digest), &stored)?;
    let modules = stored.script.modules.into_values().map(|module| module.path).collect();
    Ok(Ok(LibraryFile::of_script(path, digest, info, modules)))
}
