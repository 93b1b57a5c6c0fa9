//! Folders that do not outlive aalab.

use std::io;
use std::path::{Path, PathBuf};
use std::process::Child;

use crate::folder::Folder;
use crate::supervisor::{self, Report, Request, Run};

/// The folder for all of one command's [`Folder`]s. A supervisor removes it however aalab ends.
pub struct Scratch {
    root: PathBuf,
    keeper: Child,
}

impl Scratch {
    pub fn new() -> io::Result<Self> {
        let folder = tempfile::Builder::new().prefix("aalab-grade-").tempdir()?;
        let root = std::path::absolute(folder.path())?;
        // Another user may pass through it to a folder of its own, and list nothing.
        #[cfg(unix)]
        std::fs::set_permissions(&root, std::os::unix::fs::PermissionsExt::from_mode(0o711))?;
        let keeper = supervisor::start(&Request { root: root.clone().into(), run: None })?;
        let _ = folder.keep();
        #[cfg(unix)]
        crate::interruption::wait_for(Some(&keeper));
        Ok(Self { root, keeper })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// An error is the machine's trouble. Whatever the program does is in the report.
    pub fn execute(&self, run: Run) -> io::Result<Report> {
        run.execute(&self.root)
    }

    pub fn folder(&self) -> io::Result<Folder> {
        Ok(Folder(tempfile::Builder::new().prefix("").tempdir_in(&self.root)?.keep()))
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        #[cfg(unix)]
        {
            crate::interruption::stop_if_interrupted();
            crate::interruption::wait_for(None);
        }
        // This closes its input, which is its sign to remove the folder.
        let _ = self.keeper.wait();
    }
}
