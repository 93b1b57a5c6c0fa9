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

use super::in_place::{FileVersion, InPlace, settled_stamp};
use crate::failure::{FailureKind, JobResult, PluginFailure};
use crate::{failure, host};

const COPIES: &str = "libraries";
/// For this long, a library that hung while loading is not waited for again.
const HANG_MEMORY: Duration = Duration::from_secs(600);

/// A library that loads.
#[derive(Clone, Debug)]
pub struct LibraryFile {
    /// Where it was found. Unless it has helpers, workers load a copy, so a rebuild in mid-run is
    /// harmless.
    pub path: PathBuf,
    /// Of its content, and of its helpers'.
    pub digest: Digest,
    pub info: LibraryInfo,
    in_place: Option<InPlace>,
    /// A Python script's own file, and those of the user's modules that it imports.
    modules: Vec<PathBuf>,
}

impl LibraryFile {
    pub(super) fn of_script(
        path: &Path,
        digest: Digest,
        info: LibraryInfo,
        modules: Vec<PathBuf>,
    ) -> Self {
        Self { path: path.to_owned(), digest, info, in_place: None, modules }
    }

    pub fn is_script(&self) -> bool {
        !self.modules.is_empty()
    }

    /// Whether this library links to the one at `path`, or imports it.
    pub fn has_helper(&self, path: &Path) -> bool {
        let is_it = |module: &PathBuf| module.canonicalize().ok() == path.canonicalize().ok();
        self.modules.iter().any(is_it)
            || self.in_place.as_ref().is_some_and(|InPlace { helpers, .. }| {
                let file = FileVersion::now(path);
                file.is_ok_and(|file| helpers.iter().any(|helper| helper.digest == file.digest))
            })
    }

    /// Restores the copy in the cache if it is missing or damaged.
    pub(super) fn ensure_copy(&self) -> Result<()> {
        if self.in_place.is_some() || self.is_script() {
            return Ok(());
        }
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

/// Whether a name is that of a dynamic library on this system.
pub fn is_library(path: &Path) -> bool {
    let is_unix_library = cfg!(unix) && has_extension(path, "so");
    !is_hidden(path) && (has_extension(path, DLL_EXTENSION) || is_unix_library)
}

pub fn is_script(path: &Path) -> bool {
    !is_hidden(path) && has_extension(path, "py")
}

/// Such as the `._` files in an archive from macOS.
fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

pub(super) fn broken_library(path: &Path, reason: String, log: String) -> BrokenLibrary {
    let name = path.display().to_string();
    let command = platform::command_line(["check", &name]);
    BrokenLibrary { name, reason, log, command }
}

/// Loads one library and returns its description.
#[derive(Serialize, Deserialize)]
pub struct Describe(PathBuf);

#[derive(Serialize, Deserialize)]
pub struct Description {
    info: LibraryInfo,
    /// Set if it has helpers.
    in_place: Option<InPlace>,
}

impl Job for Describe {
    type Output = JobResult<Description>;

    fn run(self) -> Self::Output {
        let invalid = |message| Fault { plugin: String::new(), kind: FaultKind::Invalid, message };
        // No two descriptions share a process, not even those of one file.
        aalab_worker::branch(Digest::of(&(&self.0, SystemTime::now())).0);
        let earlier = platform::loaded_libraries();
        let library = Library::load(&self.0).map_err(|error| invalid(error.to_string()))?;
        let mut helpers = platform::loaded_libraries();
        helpers.retain(|path| {
            !earlier.contains(path)
                && !platform::is_system_library(path)
                && path.canonicalize().ok() != self.0.canonicalize().ok()
        });
        let version = |path: &PathBuf| {
            FileVersion::now(path).with_context(|| format!("cannot read {}", path.display()))
        };
        let helpers = helpers.iter().map(version).collect::<Result<Vec<_>>>()?;
        let in_place = if helpers.is_empty() {
            None
        } else {
            Some(InPlace { library: version(&self.0)?, helpers })
        };
        Ok(Description { info: library.info().clone(), in_place })
    }
}

/// All that a worker opens to load this library, its helpers aside; one is a folder. It makes the
/// cache's copy if need be.
pub fn files_to_load(path: &Path) -> Result<Vec<PathBuf>> {
    let cache = Cache::shared()?;
    let mut files = vec![cache.folder().join("lock")];
    // Describing it says why it cannot be read.
    if let Some(Ok(bytes)) = path.is_file().then(|| std::fs::read(path)) {
        files.push(copy_of(cache, cache.put_file(COPIES, DLL_EXTENSION, &bytes)?));
        files.push(path.to_owned());
    }
    let places = cache.folder().join(InPlace::KIND);
    std::fs::create_dir_all(&places)?;
    files.push(places);
    Ok(files)
}

/// What one library holds, or why it is of no use. The worker may be a confined one.
///
/// It takes no script. What a script's description names is later run and read, so it is trusted.
pub fn describe_in(
    worker: &mut Worker,
    path: &Path,
    pool: &Pool,
) -> Result<Result<LibraryFile, BrokenLibrary>> {
    host::note_pool(pool);
    let (cache, host) = (Cache::shared()?, (host::digest()?, platform::library_search_path()));
    let found = |digest, info, in_place| {
        Ok(Ok(LibraryFile { path: path.to_owned(), digest, info, in_place, modules: Vec::new() }))
    };
    let broken = |reason, log| Ok(Err(broken_library(path, reason, log)));
    let unreadable =
        |error: std::io::Error| broken(format!("cannot be read: {error}"), String::new());

    match path.metadata() {
        Ok(_) if is_script(path) => {
            return broken(
                "is Python, and only compiled libraries are graded".into(),
                String::new(),
            );
        }
        Ok(metadata) if metadata.is_file() => {}
        Ok(_) => return broken("is not a file".into(), String::new()),
        Err(error) => return unreadable(error),
    }
    let stamp =
        settled_stamp(path).map(|stamp| Digest::of(&(&host, path.to_string_lossy(), stamp)));
    if let Some((digest, info)) = stamp.and_then(|stamp| cache.get("stamps", stamp)) {
        return found(digest, info, None);
    }
    let digest = match std::fs::read(path) {
        Ok(bytes) => cache.put_file(COPIES, DLL_EXTENSION, &bytes)?,
        Err(error) => return unreadable(error),
    };
    let key = Digest::of(&(host, digest));
    let info = match cache.get("descriptors", key) {
        Some(info) => info,
        None => match ask(worker, pool, path, digest)? {
            Ok(Description { info, in_place: None }) => {
                cache.put("descriptors", key, &info).map(|()| info)?
            }
            // Only the system knows which helpers it would find next time, so it is asked again.
            Ok(Description { info, in_place: Some(in_place) }) => {
                cache.put(InPlace::KIND, in_place.digest(), &in_place)?;
                return found(in_place.digest(), info, Some(in_place));
            }
            Err(failure) if failure.ended_worker() => {
                return broken(format!("{} while loading", failure.reason), failure.log);
            }
            Err(failure) => return broken(failure.reason, failure.log),
        },
    };
    if let Some(stamp) = stamp {
        cache.put("stamps", stamp, &(digest, &info))?;
    }
    found(digest, info, None)
}

fn ask(
    worker: &mut Worker,
    pool: &Pool,
    path: &Path,
    library: Digest,
) -> Result<Result<Description, PluginFailure>> {
    let (cache, limits) = (Cache::shared()?, pool.limits(0));
    let hang_key = Digest::of(&("hang", library, limits.time));
    if let Some((when, failure)) = cache.get::<(SystemTime, PluginFailure)>("descriptors", hang_key)
        && when.elapsed().is_ok_and(|age| age < HANG_MEMORY)
        && !pool.in_process
    {
        return Ok(Err(failure));
    }
    let mut load = |path| failure::attempt_twice(worker, &Describe(path), limits);
    // Only the original finds its helpers. A job cannot carry a path that is not Unicode.
    let original = std::path::absolute(path).ok().filter(|path| path.to_str().is_some());
    let is_unchanged = || FileVersion::now(path).is_ok_and(|file| file.digest == library);
    let answer = match original.map(&mut load).transpose()?.filter(|_| is_unchanged()) {
        // Its file system may forbid running code.
        Some(Err(refusal)) if !refusal.ended_worker() => {
            load(copy_of(cache, library))?.map_err(|_| refusal)
        }
        Some(answer) => answer,
        None => load(copy_of(cache, library))?,
    };
    if let Err(failure @ PluginFailure { kind: FailureKind::Timeout, .. }) = &answer {
        cache.put("descriptors", hang_key, &(SystemTime::now(), failure))?;
    }
    Ok(answer)
}
