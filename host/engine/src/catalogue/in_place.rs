//! Libraries that link to helper libraries of their own.
//!
//! The system finds a helper by the place of the library that needs it, so a copy in the cache will
//! not do. Such a library is loaded where it is, and is known by the hash of it and its helpers.

use std::path::{Path, PathBuf};
use std::time::Duration;

use aalab_store::Digest;
use aalab_worker::platform;
use serde::{Deserialize, Serialize};

/// A file younger than this could change again without a change in its stamp.
const SETTLED: Duration = Duration::from_secs(2);

/// Stands for a file's content, unless the file is too young for that.
pub(super) fn settled_stamp(path: &Path) -> Option<Digest> {
    let metadata = path.metadata().ok()?;
    let is_young = metadata.modified().ok()?.elapsed().is_ok_and(|age| age < SETTLED);
    (!is_young).then(|| Digest::of(&platform::file_stamp(&metadata)))
}

/// A file with the content that it once had.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct FileVersion {
    pub path: PathBuf,
    pub digest: Digest,
    stamp: Option<Digest>,
}

impl FileVersion {
    pub fn now(path: &Path) -> std::io::Result<Self> {
        let stamp = settled_stamp(path);
        let hash = blake3::Hasher::new().update_reader(std::fs::File::open(path)?)?.finalize();
        Ok(Self { path: path.to_owned(), digest: Digest(hash.into()), stamp })
    }

    pub fn is_at(&self, path: &Path) -> bool {
        (self.stamp.is_some() && self.stamp == settled_stamp(path))
            || Self::now(path).is_ok_and(|found| found.digest == self.digest)
    }
}

/// A library with all that it loads, the system's own libraries aside.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct InPlace {
    pub library: FileVersion,
    pub helpers: Vec<FileVersion>,
}

impl InPlace {
    /// The cache's kind under which a worker finds it by its digest.
    pub const KIND: &str = "places";

    fn files(&self) -> impl Iterator<Item = &FileVersion> {
        std::iter::once(&self.library).chain(&self.helpers)
    }

    pub fn digest(&self) -> Digest {
        Digest::of(&self.files().map(|file| file.digest).collect::<Vec<_>>())
    }

    /// A file that is no longer what the digest stands for.
    pub fn changed_file(&self) -> Option<&Path> {
        self.files().find(|file| !file.is_at(&file.path)).map(|file| &*file.path)
    }

    /// A library in this process that the system would take for a helper, since it has its name.
    pub fn namesake(&self) -> Option<PathBuf> {
        platform::loaded_libraries().into_iter().find(|loaded| {
            let is_namesake = |helper: &FileVersion| {
                helper.path != *loaded
                    && helper.path.file_name() == loaded.file_name()
                    && !helper.is_at(loaded)
            };
            self.helpers.iter().any(is_namesake)
        })
    }
}
