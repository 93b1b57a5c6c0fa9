//! Asking libraries what they hold. Loading runs code, so a worker does it, and the answer is cached.

use std::collections::BTreeSet;
use std::env::consts::DLL_EXTENSION;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, SystemTime};

use aalab_loader::{Library, LibraryInfo};
use aalab_render::methods::{Fault, FaultKind};
use aalab_results::BrokenLibrary;
use aalab_store::{Cache, Digest, has_extension};
use aalab_worker::{Job, Pool, Worker, platform};
use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use crate::failure::{FailureKind, JobResult, PluginFailure};
use crate::{failure, host};

const COPIES: &str = "libraries";
/// A file younger than this could change again without a change in its stamp.
const SETTLED: Duration = Duration::from_secs(2);
/// For this long, a library that hung while loading is not waited for again.
const HANG_MEMORY: Duration = Duration::from_secs(600);

/// A library that loads.
#[derive(Clone, Debug)]
pub struct LibraryFile {
    /// Where it was found. Workers load a copy, so a rebuild in mid-run is harmless.
    pub path: PathBuf,
    pub digest: Digest,
    pub info: LibraryInfo,
}

impl LibraryFile {
    /// Restores the copy in the cache if it is missing or damaged.
    pub(super) fn ensure_copy(&self) -> Result<()> {
        static WHOLE: Mutex<BTreeSet<Digest>> = Mutex::new(BTreeSet::new());
        let mut whole = WHOLE.lock().expect("nothing panics under this lock");
        let cache = Cache::shared()?;
        let is_known = whole.contains(&self.digest) && copy_of(cache, self.digest).exists();
        if !is_known && cache.get_file(COPIES, DLL_EXTENSION, self.digest).is_none() {
            let path = self.path.display();
            let bytes = std::fs::read(&self.path).with_context(|| format!("cannot read {path}"))?;
            let digest = cache.put_file(COPIES, DLL_EXTENSION, &bytes)?;
            ensure!(digest == self.digest, "{path} changed while aalab was starting; run it again");
        }
        whole.insert(self.digest);
        Ok(())
    }
}

pub(super) fn copy_of(cache: &Cache, library: Digest) -> PathBuf {
    cache.path(COPIES, library, DLL_EXTENSION)
}

/// Whether a name is that of a dynamic library on this system. Hidden files, such as the `._` ones
/// in an archive from macOS, are not.
pub fn is_library(path: &Path) -> bool {
    let is_hidden = path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    !is_hidden && (has_extension(path, DLL_EXTENSION) || (cfg!(unix) && has_extension(path, "so")))
}

/// Loads one library and returns its description.
#[derive(Serialize, Deserialize)]
pub struct Describe(PathBuf);

impl Job for Describe {
    type Output = JobResult<LibraryInfo>;

    fn run(self) -> Self::Output {
        let library = Library::load(&self.0).map_err(|error| Fault {
            plugin: String::new(),
            kind: FaultKind::Invalid,
            message: error.to_string(),
        })?;
        Ok(library.info().clone())
    }
}

/// What each library holds, or why it is of no use.
pub fn describe(paths: &[PathBuf], pool: &Pool) -> Result<Vec<Result<LibraryFile, BrokenLibrary>>> {
    let mut worker = pool.worker_with(1);
    paths.iter().map(|path| describe_in(&mut worker, path, pool)).collect()
}

/// All that a worker opens to load this library. It makes the cache's copy if need be.
pub fn files_to_load(path: &Path) -> Result<Vec<PathBuf>> {
    let cache = Cache::shared()?;
    let mut files = vec![cache.folder().join("lock")];
    // Describing it says why it cannot be read.
    if let Some(Ok(bytes)) = path.is_file().then(|| std::fs::read(path)) {
        files.push(copy_of(cache, cache.put_file(COPIES, DLL_EXTENSION, &bytes)?));
    }
    Ok(files)
}

/// As [`describe`], for one library and in this worker.
pub fn describe_in(
    worker: &mut Worker,
    path: &Path,
    pool: &Pool,
) -> Result<Result<LibraryFile, BrokenLibrary>> {
    let (cache, host) = (Cache::shared()?, host::digest()?);
    let found = |digest, info| Ok(Ok(LibraryFile { path: path.to_owned(), digest, info }));
    let broken = |reason: String, log: String| {
        let name = path.display().to_string();
        let command = platform::command_line(["check", &name]);
        Ok(Err(BrokenLibrary { name, reason, log, command }))
    };
    let unreadable =
        |error: std::io::Error| broken(format!("cannot be read: {error}"), String::new());

    let metadata = match path.metadata() {
        Ok(metadata) if metadata.is_file() => metadata,
        Ok(_) => return broken("is not a file".into(), String::new()),
        Err(error) => return unreadable(error),
    };
    let stamp = Digest::of(&(host, path.to_string_lossy(), platform::file_stamp(&metadata)));
    if let Some((digest, info)) = cache.get("stamps", stamp) {
        return found(digest, info);
    }
    let digest = match std::fs::read(path) {
        Ok(bytes) => cache.put_file(COPIES, DLL_EXTENSION, &bytes)?,
        Err(error) => return unreadable(error),
    };
    let key = Digest::of(&(host, digest));
    let info = match cache.get("descriptors", key) {
        Some(info) => info,
        None => match ask(worker, pool, digest)? {
            Ok(info) => cache.put("descriptors", key, &info).map(|()| info)?,
            Err(failure) if failure.ended_worker() => {
                return broken(format!("{} while loading", failure.reason), failure.log);
            }
            Err(failure) => return broken(failure.reason, failure.log),
        },
    };
    if !metadata.modified()?.elapsed().is_ok_and(|age| age < SETTLED) {
        cache.put("stamps", stamp, &(digest, &info))?;
    }
    found(digest, info)
}

fn ask(
    worker: &mut Worker,
    pool: &Pool,
    library: Digest,
) -> Result<Result<LibraryInfo, PluginFailure>> {
    let (cache, limits) = (Cache::shared()?, pool.limits(0));
    let hang_key = Digest::of(&("hang", library, limits.time));
    if let Some((when, failure)) = cache.get::<(SystemTime, PluginFailure)>("descriptors", hang_key)
        && when.elapsed().is_ok_and(|age| age < HANG_MEMORY)
        && !pool.in_process
    {
        return Ok(Err(failure));
    }
    let answer = failure::attempt_twice(worker, &Describe(copy_of(cache, library)), limits)?;
    if let Err(failure @ PluginFailure { kind: FailureKind::Timeout, .. }) = &answer {
        cache.put("descriptors", hang_key, &(SystemTime::now(), failure))?;
    }
    Ok(answer)
}
