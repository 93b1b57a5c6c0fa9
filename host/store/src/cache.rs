//! The disk cache, shared by every aalab process of a user.
//!
//! An entry is named by the hash of all that it depends on, appears by an atomic rename, and is
//! checked whenever it is read, so a damaged one is merely missing. Each process holds a shared
//! lock, and entries are removed only under the exclusive one: none vanishes under a running job.
//! Where a lock holds only within a node, what other nodes may be using is spared too.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, bail};
use etcetera::BaseStrategy;
use serde::Serialize;
use serde::de::DeserializeOwned;
use walkdir::WalkDir;

use crate::digest::Digest;
use crate::files::{TEMPORARY_PREFIX, replace_file, touch};
use crate::nodes::{self, Presence};

pub const MEGABYTE: u64 = 1 << 20;
const DEFAULT_LIMIT: u64 = 4096 * MEGABYTE;
/// `AALAB_CACHE` may name a folder that holds other things, so everything of ours is under this.
const ENTRIES: &str = "aalab-1";
/// Holds the bound of the last trim until an entry is added, which spares most commands a scan.
const TRIMMED: &str = "trimmed";
/// The kind whose entries are folders. In each, the file `USED` tells the time of the last use.
const TREES: &str = "bundle";
const USED: &str = "used";
/// The folder of the nodes that are using the cache.
const NODES: &str = "nodes";
/// How far an entry's time of use may lag, with the difference between two nodes' clocks.
const TIME_SLACK: Duration = Duration::from_secs(600);

static SHARED: OnceLock<Cache> = OnceLock::new();

/// An open cache folder. A `kind` is a short lower-case word that groups entries.
pub struct Cache {
    folder: PathBuf,
    limit: u64,
    lock: File,
    presence: Presence,
}

struct Entry {
    kind: String,
    path: PathBuf,
    bytes: u64,
    used: SystemTime,
}

impl Entry {
    fn of(kind: &str, file: &fs::DirEntry) -> Option<Self> {
        let (path, metadata) = (file.path(), file.metadata().ok()?);
        let (bytes, used) = if kind == TREES && metadata.is_dir() {
            let files = WalkDir::new(&path).into_iter().flatten().flat_map(|file| file.metadata());
            let bytes = files.filter(fs::Metadata::is_file).map(|file| file.len()).sum();
            (bytes, path.join(USED).metadata().unwrap_or(metadata).modified())
        } else {
            metadata.is_file().then(|| (metadata.len(), metadata.modified()))?
        };
        Some(Self { kind: kind.to_owned(), path, bytes, used: used.ok()? })
    }

    fn remove(&self) -> std::io::Result<()> {
        if self.path.is_dir() {
            fs::remove_dir_all(&self.path)
        } else {
            fs::remove_file(&self.path)
        }
    }
}

impl Cache {
    /// The cache that the environment names, opened on first use.
    pub fn shared() -> Result<&'static Self> {
        if let Some(cache) = SHARED.get() {
            return Ok(cache);
        }
        let variable = |name| std::env::var_os(name).filter(|value| !value.is_empty());
        let root = match variable("AALAB_CACHE") {
            Some(folder) => std::path::absolute(folder)?,
            None => etcetera::base_strategy::choose_native_strategy()
                .context("there is no home folder for the cache; set AALAB_CACHE")?
                .cache_dir()
                .join("aalab"),
        };
        let limit = match variable("AALAB_CACHE_LIMIT") {
            Some(text) => (text.to_string_lossy().trim().parse::<u64>())
                .with_context(|| {
                    format!("AALAB_CACHE_LIMIT is {text:?}, not a number of megabytes")
                })?
                .saturating_mul(MEGABYTE),
            None => DEFAULT_LIMIT,
        };
        let cache = Self::open(&root, limit).with_context(|| {
            format!("cannot use {} as the cache (AALAB_CACHE names another)", root.display())
        })?;
        Ok(SHARED.get_or_init(|| cache))
    }

    /// Brings the shared cache back within its bound, if this process used it and is the last to.
    pub fn trim_shared() {
        if let Some(cache) = SHARED.get() {
            cache.trim();
        }
    }

    fn open(root: &Path, limit: u64) -> Result<Self> {
        let folder = root.join(ENTRIES);
        fs::create_dir_all(&folder)?;
        let lock =
            File::options().read(true).append(true).create(true).open(folder.join("lock"))?;
        // Some cluster file systems have no locks. There the cache works, and is never trimmed.
        let _ = lock.lock_shared();
        let presence = Presence::new(&folder.join(NODES), nodes::this_node());
        presence.renew();
        Ok(Self { folder, limit, lock, presence })
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn limit(&self) -> u64 {
        self.limit
    }

    /// The bytes stored under `key`, unless they are missing or damaged.
    pub fn get_bytes(&self, kind: &str, key: Digest) -> Option<Vec<u8>> {
        let mut bytes = read_and_touch(&self.path(kind, key, "entry"))?;
        let (content, stored) = bytes.split_last_chunk::<32>()?;
        let (length, is_whole) = (content.len(), checksum(key, content) == *stored);
        bytes.truncate(length);
        is_whole.then_some(bytes)
    }

    pub fn put_bytes(&self, kind: &str, key: Digest, bytes: &[u8]) -> Result<()> {
        self.write(&self.path(kind, key, "entry"), &[bytes, &checksum(key, bytes)])
    }

    /// The value stored under `key`, unless it is missing or damaged.
    pub fn get<T: DeserializeOwned>(&self, kind: &str, key: Digest) -> Option<T> {
        rmp_serde::from_slice(&self.get_bytes(kind, key)?).ok()
    }

    pub fn put(&self, kind: &str, key: Digest, value: &impl Serialize) -> Result<()> {
        self.put_bytes(kind, key, &rmp_serde::to_vec_named(value)?)
    }

    /// The value stored under `key`, made and stored first if need be.
    pub fn get_or<T: Serialize + DeserializeOwned>(
        &self,
        kind: &str,
        key: Digest,
        make: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        if let Some(value) = self.get(kind, key) {
            return Ok(value);
        }
        let value = make()?;
        self.put(kind, key, &value)?;
        Ok(value)
    }

    /// Stores a plain file at [`Self::path`], named by the hash of its content, which is returned.
    pub fn put_file(&self, kind: &str, extension: &str, bytes: &[u8]) -> Result<Digest> {
        let digest = Digest::of_bytes(bytes);
        let path = self.path(kind, digest, extension);
        // A whole copy stays, since Windows cannot replace a library that is loaded.
        if read_and_touch(&path).is_none_or(|present| present != bytes) {
            self.write(&path, &[bytes])?;
        }
        Ok(digest)
    }

    /// The content of a file from [`Self::put_file`], unless it is missing or damaged.
    pub fn get_file(&self, kind: &str, extension: &str, digest: Digest) -> Option<Vec<u8>> {
        read_and_touch(&self.path(kind, digest, extension))
            .filter(|bytes| Digest::of_bytes(bytes) == digest)
    }

    pub fn path(&self, kind: &str, name: Digest, extension: &str) -> PathBuf {
        self.folder.join(kind).join(format!("{name}.{extension}"))
    }

    /// Makes a folder hold these files, writing those that are missing or damaged, and returns it.
    /// `name` is the hash of them all. Other processes may be doing the same.
    pub fn put_tree(&self, name: &str, files: &[(&str, &[u8])]) -> Result<PathBuf> {
        let folder = self.folder.join(TREES).join(name);
        if read_and_touch(&folder.join(USED)).is_none() {
            self.write(&folder.join(USED), &[])?;
        }
        for (relative, content) in files {
            let path = folder.join(relative);
            if fs::read(&path).ok().as_deref() != Some(content) {
                self.write(&path, &[content])?;
            }
        }
        Ok(folder)
    }

    fn write(&self, path: &Path, parts: &[&[u8]]) -> Result<()> {
        let _ = fs::remove_file(self.folder.join(TRIMMED));
        self.presence.renew();
        match replace_file(path, parts) {
            // Another process is reading an entry under the same key, which serves as well.
            Err(error) if error.kind() == ErrorKind::ResourceBusy && path.is_file() => Ok(()),
            written => written
                .with_context(|| format!("cannot write to the cache in {}", self.folder.display())),
        }
    }

    /// The number of entries of each kind, and their bytes.
    pub fn usage(&self) -> BTreeMap<String, (usize, u64)> {
        let mut usage = BTreeMap::<_, (usize, u64)>::new();
        for entry in self.entries() {
            let (count, bytes) = usage.entry(entry.kind).or_default();
            *count += 1;
            *bytes += entry.bytes;
        }
        usage
    }

    /// Removes every entry, and returns the bytes freed.
    pub fn clear(&self) -> Result<u64> {
        let _ = self.lock.unlock();
        if matches!(self.lock.try_lock(), Err(fs::TryLockError::WouldBlock))
            || self.presence.others_since(TIME_SLACK).is_some()
        {
            bail!("another aalab is using the cache in {}", self.folder.display());
        }
        let mut freed = 0;
        for entry in self.entries() {
            entry.remove().with_context(|| format!("cannot remove {}", entry.path.display()))?;
            freed += entry.bytes;
        }
        Ok(freed)
    }

    /// If this is the node's last process, signs the node off and brings the cache within its bound.
    fn trim(&self) {
        let _ = self.lock.unlock();
        if self.lock.try_lock().is_ok() {
            self.presence.leave();
            let (trimmed, bound) = (self.folder.join(TRIMMED), self.limit.to_string());
            if !fs::read_to_string(&trimmed).is_ok_and(|earlier| earlier == bound)
                && self.remove_excess()
            {
                let _ = fs::write(trimmed, bound);
            }
            let _ = self.lock.unlock();
        }
        let _ = self.lock.lock_shared();
    }

    /// Removes the entries that were used longest ago, and what killed processes left half written.
    /// It says whether it could do so without regard for other nodes.
    fn remove_excess(&self) -> bool {
        let mut entries = self.entries();
        entries.sort_by_key(|entry| std::cmp::Reverse(entry.used));
        let others_since = self.presence.others_since(nodes::ABANDONED);
        let mut total = 0;
        for entry in entries {
            total += entry.bytes;
            // A client of a network file system may see a new node's file late.
            let is_excess = match is_temporary(&entry.path) {
                true => entry.used.elapsed().is_ok_and(|age| age > TIME_SLACK),
                false => total > self.limit,
            };
            if is_excess && others_since.is_none_or(|since| entry.used + TIME_SLACK < since) {
                let _ = entry.remove();
            }
        }
        others_since.is_none()
    }

    /// The files that are ours, known by their names. Links are not followed.
    fn entries(&self) -> Vec<Entry> {
        let children = |folder: &Path| fs::read_dir(folder).into_iter().flatten().flatten();
        let is_ours = |path: &Path| {
            let stem = path.file_stem().unwrap_or_default().as_encoded_bytes();
            is_temporary(path) || blake3::Hash::from_hex(stem).is_ok()
        };
        children(&self.folder)
            .filter(|kind| kind.file_type().is_ok_and(|found| found.is_dir()))
            .flat_map(|kind| {
                let files = children(&kind.path()).filter(|file| is_ours(&file.path()));
                files.filter_map(move |file| Entry::of(&kind.file_name().to_string_lossy(), &file))
            })
            .collect()
    }
}

fn is_temporary(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(TEMPORARY_PREFIX))
}

/// Covers the key as well, so that an entry under the wrong name counts as damaged.
fn checksum(key: Digest, content: &[u8]) -> [u8; 32] {
    blake3::keyed_hash(&key.0, content).into()
}

/// Reads a file and notes the use in its time of change, since access times are often off.
fn read_and_touch(path: &Path) -> Option<Vec<u8>> {
    let mut file = File::open(path).ok()?;
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes).ok()?;
    let age = file.metadata().ok()?.modified().ok()?.elapsed().unwrap_or_default();
    if age > Duration::from_secs(60) {
        touch(path);
    }
    Some(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn key(number: u32) -> Digest {
        Digest::of(&number)
    }

    #[test]
    fn any_damage_makes_an_entry_missing() {
        let root = tempfile::tempdir().unwrap();
        let cache = Cache::open(root.path(), DEFAULT_LIMIT).unwrap();
        cache.put("numbers", key(1), &[0.5, 2.0]).unwrap();
        assert_eq!(cache.get("numbers", key(1)), Some([0.5, 2.0]));
        let path = cache.path("numbers", key(1), "entry");
        let whole = fs::read(&path).unwrap();
        fs::write(cache.path("numbers", key(2), "entry"), &whole).unwrap();
        assert_eq!(cache.get_bytes("numbers", key(2)), None);
        for index in 0..whole.len() {
            let mut flipped = whole.clone();
            flipped[index] ^= 1;
            for damaged in [&flipped[..], &whole[..index]] {
                fs::write(&path, damaged).unwrap();
                assert_eq!(cache.get_bytes("numbers", key(1)), None);
            }
        }
    }

    #[test]
    fn a_damaged_file_is_replaced() {
        let root = tempfile::tempdir().unwrap();
        let cache = Cache::open(root.path(), DEFAULT_LIMIT).unwrap();
        let digest = cache.put_file("images", "png", b"whole").unwrap();
        fs::write(cache.path("images", digest, "png"), b"whale").unwrap();
        assert_eq!(cache.get_file("images", "png", digest), None);
        cache.put_file("images", "png", b"whole").unwrap();
        assert_eq!(cache.get_file("images", "png", digest).unwrap(), b"whole");
    }

    #[test]
    fn a_tree_is_mended_counted_and_cleared() {
        let root = tempfile::tempdir().unwrap();
        let cache = Cache::open(root.path(), DEFAULT_LIMIT).unwrap();
        let put = || cache.put_tree(&key(0).to_string(), &[("a/b", b"whole"), ("c", b"")]).unwrap();
        let folder = put();
        fs::write(folder.join("a/b"), "whale").unwrap();
        fs::remove_file(folder.join("c")).unwrap();
        put();
        assert_eq!(fs::read(folder.join("a/b")).unwrap(), b"whole");
        assert!(folder.join("c").exists());
        assert_eq!(cache.clear().unwrap(), 5);
        assert!(!folder.exists());
    }

    #[test]
    fn trimming_drops_the_least_recently_used_once_nobody_else_is_there() {
        let root = tempfile::tempdir().unwrap();
        let cache = Cache::open(root.path(), 2500).unwrap();
        for number in 0..4 {
            cache.put_bytes("blocks", key(number), &[0; 1000]).unwrap();
            let file = File::options().write(true).open(cache.path("blocks", key(number), "entry"));
            let time = SystemTime::UNIX_EPOCH + Duration::from_secs(number.into());
            file.unwrap().set_modified(time).unwrap();
        }
        assert!(cache.get_bytes("blocks", key(0)).is_some());
        let other = Cache::open(root.path(), 2500).unwrap();
        cache.trim();
        assert_eq!(cache.usage()["blocks"].0, 4);
        assert!(cache.clear().is_err());
        drop(other);
        cache.trim();
        let kept = [0, 1, 2, 3].map(|number| cache.get_bytes("blocks", key(number)).is_some());
        assert_eq!(kept, [true, false, false, true]);
    }

    /// The other node's lock is not seen here, so all that stands for it is its file.
    #[test]
    fn trimming_spares_what_another_node_may_be_using() {
        let root = tempfile::tempdir().unwrap();
        let cache = Cache::open(root.path(), 0).unwrap();
        let other = Presence::new(&cache.folder().join(NODES), "other");
        other.renew();
        let blocks = [0, 1].map(|number| {
            cache.put_bytes("blocks", key(number), &[0; 1000]).unwrap();
            cache.path("blocks", key(number), "entry")
        });
        let halves = ["old", "new"]
            .map(|name| cache.folder().join(format!("blocks/{TEMPORARY_PREFIX}{name}")));
        halves.iter().for_each(|path| fs::write(path, "half").unwrap());
        for old in [&blocks[0], &halves[0]] {
            let time = SystemTime::now() - 2 * nodes::ABANDONED;
            File::options().write(true).open(old).unwrap().set_modified(time).unwrap();
        }
        let left = || [&blocks[0], &blocks[1], &halves[0], &halves[1]].map(|path| path.exists());
        cache.trim();
        assert_eq!(left(), [false, true, false, true]);
        assert!(cache.clear().is_err());
        other.leave();
        cache.trim();
        assert_eq!(left(), [false, false, false, true]);
    }

    #[test]
    fn clearing_leaves_foreign_files() {
        let root = tempfile::tempdir().unwrap();
        let cache = Cache::open(root.path(), DEFAULT_LIMIT).unwrap();
        cache.put_bytes("blocks", key(0), &[0; 68]).unwrap();
        let foreign = [root.path().join("thesis.tex"), cache.folder().join("blocks/notes.entry")];
        foreign.iter().for_each(|path| fs::write(path, "mine").unwrap());
        assert_eq!(cache.clear().unwrap(), 100);
        assert!(cache.usage().is_empty());
        assert!(foreign.iter().all(|path| path.exists()));
    }
}
