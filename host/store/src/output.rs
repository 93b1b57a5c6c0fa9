//! Folders of results, which may hold other people's files too.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};

use crate::digest::Digest;
use crate::files::{rename, replace_file, stays_inside, write_to_disk};
use crate::nodes;

/// Holds the lock, the list of our files, and new files until they are all complete.
const PRIVATE: &str = ".aalab";
const STAGING: &str = "staging";
const MANIFEST: &str = "files.json";
const MANIFEST_FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Manifest {
    format: u32,
    /// A path is listed twice while it passes from its old content to its new.
    files: BTreeSet<Written>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Written {
    path: String,
    blake3: Digest,
    product: String,
}

/// What is at a path in the folder.
#[derive(PartialEq)]
enum Occupant {
    Nothing,
    File(Digest),
    Other,
}

/// A folder being filled. Nothing that a reader sees changes before [`Self::commit`].
///
/// A file is ours if the folder's manifest lists its path with its present content. No other file
/// is ever replaced or removed.
pub struct OutputFolder {
    folder: PathBuf,
    product: String,
    previous: BTreeSet<Written>,
    ours: BTreeSet<(String, Digest)>,
    /// Each file of the new output, and whether it waits in the staging folder.
    files: Mutex<BTreeMap<String, (Digest, bool)>>,
    keeps_previous: bool,
    _lock: File,
}

impl OutputFolder {
    /// `product` names what is written, such as `report` or `grades`. A commit removes the files
    /// that only an earlier output of the same product had.
    pub fn open(folder: &Path, product: &str) -> Result<Self> {
        let cannot_write = || format!("cannot write to the folder {}", folder.display());
        let private = folder.join(PRIVATE);
        fs::create_dir_all(&private).with_context(cannot_write)?;
        let lock = File::options().read(true).append(true).create(true).open(private.join("lock"));
        let lock = lock.with_context(cannot_write)?;
        if let Err(fs::TryLockError::WouldBlock) = lock.try_lock() {
            log::warn!("waiting for another aalab to finish {}", folder.display());
            lock.lock().with_context(cannot_write)?;
        }
        let previous = fs::read(private.join(MANIFEST))
            .ok()
            .and_then(|bytes| serde_json::from_slice::<Manifest>(&bytes).ok())
            .map(|manifest| manifest.files)
            .unwrap_or_default();
        let output = Self {
            folder: folder.to_owned(),
            product: product.to_owned(),
            ours: previous.iter().map(|file| (file.path.clone(), file.blake3)).collect(),
            previous,
            files: Mutex::default(),
            keeps_previous: false,
            _lock: lock,
        };
        for path in fs::read_dir(&private).into_iter().flatten().flatten().map(|file| file.path()) {
            let is_left_over =
                path == output.staging() || nodes::age(&path) > Some(nodes::ABANDONED);
            if is_left_over && path.file_stem().is_some_and(|stem| stem == STAGING) {
                let _ = fs::remove_dir_all(path);
            }
        }
        fs::create_dir(output.staging()).with_context(cannot_write)?;
        Ok(output)
    }

    /// Makes the commit remove nothing, for a command that rewrites only some of a product's files.
    pub fn keep_previous(&mut self) {
        self.keeps_previous = true;
    }

    /// Refuses now, before any long work, if writing `path` would be refused.
    pub fn check(&self, path: &str) -> Result<()> {
        self.check_occupant(path, &self.occupant(path))
    }

    /// Adds a file. `path` is relative, with forward slashes.
    pub fn write(&self, path: &str, bytes: &[u8]) -> Result<()> {
        self.write_hashed(path, bytes, Digest::of_bytes(bytes))
    }

    /// As [`Self::write`], for a caller that has the hash of `bytes` already.
    pub fn write_hashed(&self, path: &str, bytes: &[u8], digest: Digest) -> Result<()> {
        ensure!(stays_inside(path), "{path:?} is not a path inside the output folder");
        if self.adopt(path, digest) {
            return Ok(());
        }
        self.check(path)?;
        // The lock is held so that two threads never fill one staged file.
        let mut files = self.files.lock().expect("no writer panics");
        // Images are many, and the next run mends them. The pages at the top are written last.
        let fill = |mut file: File| match path.contains('/') {
            true => file.write_all(bytes),
            false => write_to_disk(&mut file, bytes),
        };
        (File::create(self.staged(path)).and_then(fill))
            .with_context(|| format!("cannot write {}", self.folder.join(path).display()))?;
        files.insert(path.to_owned(), (digest, true));
        Ok(())
    }

    /// Takes the file at `path` into the new output if it has this content already.
    pub fn adopt(&self, path: &str, digest: Digest) -> bool {
        let files = || self.files.lock().expect("no writer panics");
        if files().get(path).is_some_and(|(listed, _)| *listed == digest) {
            return true;
        }
        let is_there = self.occupant(path) == Occupant::File(digest);
        if is_there {
            files().insert(path.to_owned(), (digest, false));
        }
        is_there
    }

    /// The content of a file of the new output.
    pub fn read(&self, path: &str) -> Option<Vec<u8>> {
        let (_, is_staged) = *self.files.lock().expect("no writer panics").get(path)?;
        fs::read(if is_staged { self.staged(path) } else { self.folder.join(path) }).ok()
    }

    /// Moves the new files into place, then removes those that only the previous output had.
    pub fn commit(self) -> Result<()> {
        let files = std::mem::take(&mut *self.files.lock().expect("no writer panics"));
        let mut staged: Vec<&String> =
            files.iter().filter(|(_, (_, is_staged))| *is_staged).map(|(path, _)| path).collect();
        for path in &staged {
            self.check(path)?;
        }
        // A file that merely had the right content already does not become ours.
        let mut current: BTreeSet<Written> = (files.iter())
            .filter(|(path, (digest, is_staged))| *is_staged || self.is_ours(path, *digest))
            .map(|(path, (digest, _))| Written {
                path: path.clone(),
                blake3: *digest,
                product: self.product.clone(),
            })
            .collect();
        self.write_manifest(&current | &self.previous)?;

        let folders: BTreeSet<_> =
            staged.iter().filter_map(|path| Path::new(path).parent()).collect();
        for folder in folders.into_iter().map(|folder| self.folder.join(folder)) {
            fs::create_dir_all(&folder)
                .with_context(|| format!("cannot create the folder {}", folder.display()))?;
        }
        // What others point at comes first, so that the entry pages never lack a file.
        staged.sort_by_key(|path| (!path.contains('/'), *path == "index.html"));
        self.move_into_place(&staged)?;

        for old in self.previous.iter().filter(|old| !files.contains_key(&old.path)) {
            if old.product != self.product || self.keeps_previous {
                current.insert(old.clone());
            } else if stays_inside(&old.path)
                && self.occupant(&old.path) == Occupant::File(old.blake3)
            {
                let _ = fs::remove_file(self.folder.join(&old.path));
                let parents = Path::new(&old.path).ancestors().skip(1);
                for parent in parents.filter(|parent| !parent.as_os_str().is_empty()) {
                    // This fails, as it should, unless the folder is empty.
                    let _ = fs::remove_dir(self.folder.join(parent));
                }
            }
        }
        self.write_manifest(current)
    }

    /// If one file cannot be replaced, as on Windows while a spreadsheet has it open, those before
    /// it are put back. So the folder never holds half of each output.
    fn move_into_place(&self, paths: &[&String]) -> Result<()> {
        let mut replaced = Vec::<(PathBuf, Vec<u8>)>::new();
        for path in paths {
            let target = self.folder.join(path);
            let earlier = fs::read(&target);
            if let Err(error) = rename(&self.staged(path), &target) {
                for (path, bytes) in replaced {
                    let _ = replace_file(&path, &[&bytes]);
                }
                return Err(error).with_context(|| format!("cannot write {}", target.display()));
            }
            replaced.extend(earlier.map(|bytes| (target, bytes)));
        }
        Ok(())
    }

    fn write_manifest(&self, files: BTreeSet<Written>) -> Result<()> {
        let manifest = serde_json::to_vec(&Manifest { format: MANIFEST_FORMAT, files })?;
        // It starts among the staged files, which the next run clears if this one is killed.
        let [staged, path] =
            [self.staging(), self.folder.join(PRIVATE)].map(|at| at.join(MANIFEST));
        File::create(&staged)
            .and_then(|mut file| write_to_disk(&mut file, &manifest))
            .and_then(|()| rename(&staged, &path))
            .with_context(|| format!("cannot write {}", path.display()))
    }

    fn is_ours(&self, path: &str, digest: Digest) -> bool {
        self.ours.contains(&(path.to_owned(), digest))
    }

    fn occupant(&self, path: &str) -> Occupant {
        let path = self.folder.join(path);
        match fs::symlink_metadata(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Occupant::Nothing,
            Ok(metadata) if metadata.is_file() => fs::read(path)
                .map_or(Occupant::Other, |bytes| Occupant::File(Digest::of_bytes(&bytes))),
            _ => Occupant::Other,
        }
    }

    fn check_occupant(&self, path: &str, occupant: &Occupant) -> Result<()> {
        let cause = match occupant {
            Occupant::Nothing => return Ok(()),
            Occupant::File(digest) if self.is_ours(path, *digest) => return Ok(()),
            _ if self.previous.iter().any(|file| file.path == path) => {
                "it was changed after aalab wrote it"
            }
            _ => "aalab did not write it",
        };
        let path = self.folder.join(path);
        bail!("{} is in the way, and {cause}; move it, or choose another --out", path.display())
    }

    /// Each node has its own, since the lock may not keep the others out.
    fn staging(&self) -> PathBuf {
        self.folder.join(PRIVATE).join(STAGING).with_extension(nodes::this_node())
    }

    fn staged(&self, path: &str) -> PathBuf {
        self.staging().join(Digest::of_bytes(path.as_bytes()).to_string())
    }
}

impl Drop for OutputFolder {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(self.staging());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn publish(folder: &Path, product: &str, files: &[(&str, &str)]) -> Result<()> {
        let output = OutputFolder::open(folder, product)?;
        for (path, text) in files {
            output.write(path, text.as_bytes())?;
        }
        output.commit()
    }

    fn read(folder: &Path, path: &str) -> Option<String> {
        fs::read_to_string(folder.join(path)).ok()
    }

    #[test]
    fn a_new_output_replaces_the_old_and_nothing_else() {
        let root = tempfile::tempdir().unwrap();
        let folder = root.path();
        fs::write(folder.join("same.txt"), "same").unwrap();
        let first = [("index.html", "1"), ("a/old", "1"), ("b/edited", "1"), ("same.txt", "same")];
        publish(folder, "report", &first).unwrap();
        publish(folder, "grades", &[("grades.json", "1")]).unwrap();
        fs::write(folder.join("b/edited"), "mine now").unwrap();
        publish(folder, "report", &[("index.html", "2")]).unwrap();
        assert_eq!(read(folder, "index.html").unwrap(), "2");
        assert!(!folder.join("a").exists());
        assert_eq!(read(folder, "b/edited").unwrap(), "mine now");
        assert_eq!(read(folder, "same.txt").unwrap(), "same");
        assert_eq!(read(folder, "grades.json").unwrap(), "1");
    }

    #[test]
    fn a_file_in_the_way_stops_the_whole_output() {
        let root = tempfile::tempdir().unwrap();
        let folder = root.path();
        publish(folder, "report", &[("index.html", "1")]).unwrap();
        fs::write(folder.join("results.json"), "mine").unwrap();
        let error = publish(folder, "report", &[("index.html", "2"), ("results.json", "2")]);
        assert!(error.unwrap_err().to_string().contains("aalab did not write it"));
        assert_eq!(read(folder, "index.html").unwrap(), "1");
        assert_eq!(read(folder, "results.json").unwrap(), "mine");
    }

    #[test]
    fn paths_cannot_leave_the_folder() {
        let root = tempfile::tempdir().unwrap();
        let folder = root.path().join("out");
        assert!(publish(&folder, "report", &[("../escaped", "1")]).is_err());
        fs::write(root.path().join("victim"), "1").unwrap();
        let forged = Written {
            path: "../victim".into(),
            blake3: Digest::of_bytes(b"1"),
            product: "report".into(),
        };
        OutputFolder::open(&folder, "report").unwrap().write_manifest([forged].into()).unwrap();
        publish(&folder, "report", &[]).unwrap();
        assert!(root.path().join("victim").exists());
    }
}
