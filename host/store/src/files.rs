//! Single files: writing one whole or not at all, and questions about a path.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Component, Path};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};

pub const TEMPORARY_PREFIX: &str = ".aalab-partial-";

/// Writes a file that the user named, whole or not at all, and creates its folder if need be.
pub fn write_file(path: &Path, bytes: &[u8]) -> Result<()> {
    let fill = |file: &mut File| write_to_disk(file, bytes);
    // A link is written through, and a device or a pipe cannot be renamed over.
    let written = match fs::metadata(path) {
        Ok(metadata) if !metadata.is_file() => fs::write(path, bytes),
        Ok(_) => fs::canonicalize(path).and_then(|target| replace(&target, fill)),
        Err(_) => replace(path, fill),
    };
    written.with_context(|| format!("cannot write {}", path.display()))
}

/// A network file system tells of a full disk only once it is made to store the bytes.
pub fn write_to_disk(file: &mut File, bytes: &[u8]) -> io::Result<()> {
    file.write_all(bytes)?;
    // Other errors here mostly mean that the file system cannot sync.
    file.sync_data().or_else(|error| match error.kind() {
        io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => Err(error),
        _ => Ok(()),
    })
}

/// Puts the parts, joined, at `path` by an atomic rename. It does not wait for the disk, so it is
/// for files that are checked when they are read.
pub fn replace_file(path: &Path, parts: &[&[u8]]) -> io::Result<()> {
    replace(path, |file| parts.iter().try_for_each(|part| file.write_all(part)))
}

fn replace(path: &Path, fill: impl FnOnce(&mut File) -> io::Result<()>) -> io::Result<()> {
    let folder = path.parent().unwrap_or(Path::new(""));
    fs::create_dir_all(folder)?;
    // `File::create_new` gives the usual permissions, where a temporary file's are private.
    let mut file = tempfile::Builder::new()
        .prefix(TEMPORARY_PREFIX)
        .make_in(folder, |name| File::create_new(name))?;
    fill(file.as_file_mut())?;
    let mut temporary = file.into_temp_path();
    rename(&temporary, path)?;
    temporary.disable_cleanup(true);
    Ok(())
}

/// Windows refuses to replace a file that another program has open. A virus scanner or an indexer
/// soon lets go, so this tries for two seconds.
pub fn rename(from: &Path, to: &Path) -> io::Result<()> {
    let mut pauses = (0..11).map(|power| Duration::from_millis(1 << power));
    loop {
        match fs::rename(from, to) {
            Err(error) if is_in_use(&error) => match pauses.next() {
                Some(pause) => std::thread::sleep(pause),
                None => {
                    let message =
                        format!("{error}; if another program has it open, close it there");
                    return Err(io::Error::new(io::ErrorKind::ResourceBusy, message));
                }
            },
            outcome => return outcome,
        }
    }
}

fn is_in_use(error: &io::Error) -> bool {
    const SHARING_VIOLATION: i32 = 32;
    matches!(error.kind(), io::ErrorKind::PermissionDenied | io::ErrorKind::ResourceBusy)
        || (cfg!(windows) && error.raw_os_error() == Some(SHARING_VIOLATION))
}

/// Sets a file's time of change to now, if it can.
pub fn touch(path: &Path) {
    let _ = File::options()
        .write(true)
        .open(path)
        .and_then(|file| file.set_modified(SystemTime::now()));
}

/// Whether a path from a file names something under the folder that it is relative to.
pub fn stays_inside(path: &str) -> bool {
    !path.is_empty()
        && Path::new(path).components().all(|part| matches!(part, Component::Normal(_)))
}

/// Whether the name ends in this extension, in either letter case.
pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}
