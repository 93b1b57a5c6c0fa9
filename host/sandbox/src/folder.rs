//! The folder of one run: its files, its size and its disk.

use std::fs;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

/// A folder for one build or run.
pub struct Folder(pub(crate) PathBuf);

impl Folder {
    pub fn path(&self) -> &Path {
        &self.0
    }

    /// The file at `relative`, unless a link leads out of the folder to a file that is not its own.
    pub fn own_file(&self, relative: &Path) -> Option<PathBuf> {
        let (file, folder) =
            (self.0.join(relative).canonicalize().ok()?, self.0.canonicalize().ok()?);
        (file.starts_with(folder) && file.is_file()).then_some(file)
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        #[cfg(unix)]
        crate::interruption::stop_if_interrupted();
        remove(&self.0);
    }
}

/// Removes a folder, even where a program has taken away the permission to.
pub(crate) fn remove(folder: &Path) {
    if fs::remove_dir_all(folder).is_ok() {
        return;
    }
    let mut folders = vec![folder.to_owned()];
    while let Some(folder) = folders.pop() {
        #[cfg(unix)]
        let _ = fs::set_permissions(&folder, std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let entries = fs::read_dir(folder).into_iter().flatten().flatten();
        let inner = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
        folders.extend(inner.map(|entry| entry.path()));
    }
    let _ = fs::remove_dir_all(folder);
}

/// The length of all the files in a folder.
pub(crate) fn bytes_in(folder: &Path) -> u64 {
    let entries = WalkDir::new(folder).into_iter().flatten();
    entries.flat_map(|entry| entry.metadata()).map(|metadata| metadata.len()).sum()
}

/// The room left on a folder's disk, where the system tells.
pub(crate) fn free_bytes(folder: &Path) -> Option<u64> {
    #[cfg(unix)]
    {
        let path = std::ffi::CString::new(folder.as_os_str().as_encoded_bytes()).ok()?;
        // SAFETY: the struct is plain numbers, and the path ends in a zero.
        let (status, disk) = unsafe {
            let mut disk: libc::statvfs = std::mem::zeroed();
            (libc::statvfs(path.as_ptr(), &mut disk), disk)
        };
        let bytes = u128::from(disk.f_bavail) * u128::from(disk.f_frsize);
        (status == 0 && disk.f_blocks > 0).then_some(bytes as u64)
    }
    #[cfg(not(unix))]
    {
        let _ = folder;
        None
    }
}
