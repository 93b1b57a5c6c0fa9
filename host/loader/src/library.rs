//! Opens a dynamic library and finds its entry point.

use std::error::Error;
use std::path::Path;

use aalab_plugin_api::abi;

use crate::read::{self, Functions};
use crate::{LibraryInfo, LoadError, float_mode};

/// A loaded library. It is never unloaded, since its thread-local destructors may outlive any use.
#[derive(Clone)]
pub struct Library {
    info: LibraryInfo,
    /// One for each plugin of `info`.
    pub(crate) functions: Vec<Functions>,
    pub(crate) hash: blake3::Hash,
    /// The number of each plugin's class in a Python script, and otherwise empty.
    pub(crate) classes: Vec<usize>,
}

impl Library {
    /// Loads a library, which runs its code in this process.
    pub fn load(path: &Path) -> Result<Self, LoadError> {
        let unreadable = |error: std::io::Error| LoadError::Unreadable(error.to_string());
        // A bare file name would be looked for in the system's folders.
        let path = std::path::absolute(path).map_err(unreadable)?;
        let file = std::fs::File::open(&path).map_err(unreadable)?;
        let hash = blake3::Hasher::new().update_reader(file).map_err(unreadable)?.finalize();
        let library = float_mode::preserving(|| open(&path)).map_err(|error| {
            let cause = error.source().map_or(error.to_string(), ToString::to_string);
            LoadError::NotALibrary(cause.replace(&format!("{}: ", path.display()), ""))
        })?;
        let library = Box::leak(Box::new(library));
        // SAFETY: the ABI fixes the symbol's type and what it returns, and the library stays loaded.
        unsafe {
            let entry = library.get::<abi::Entry>(abi::ENTRY_SYMBOL);
            Self::from_entry(*entry.map_err(|_| LoadError::MissingSymbol)?, hash)
        }
    }

    /// Reads plugins that are already in this process. `hash` stands for their code in cache keys.
    ///
    /// # Safety
    /// `entry` keeps the contract of `aalab_entry`.
    pub unsafe fn from_entry(entry: abi::Entry, hash: blake3::Hash) -> Result<Self, LoadError> {
        // SAFETY: the caller vouches for the function and for the descriptor that it returns.
        unsafe { Self::from_descriptor(float_mode::preserving(|| entry()), hash) }
    }

    /// # Safety
    /// `descriptor` is what `aalab_entry` may return, though it need last only for this call.
    pub(crate) unsafe fn from_descriptor(
        descriptor: *const abi::Library,
        hash: blake3::Hash,
    ) -> Result<Self, LoadError> {
        // SAFETY: the caller vouches for it.
        let (info, functions) = unsafe { read::library(descriptor)? };
        Ok(Self { info, functions, hash, classes: Vec::new() })
    }

    pub fn info(&self) -> &LibraryInfo {
        &self.info
    }
}

/// Binds every symbol now, so that a missing one is an error here and not an exit in mid-render.
#[cfg(unix)]
fn open(path: &Path) -> Result<libloading::Library, libloading::Error> {
    use libloading::os::unix::{Library, RTLD_LOCAL, RTLD_NOW};
    // SAFETY: running the library's start-up code is the purpose; a worker process contains it.
    unsafe { Library::open(Some(path), RTLD_NOW | RTLD_LOCAL) }.map(Into::into)
}

/// Looks for the libraries that it needs in its own folder first, and not in the program's.
#[cfg(windows)]
fn open(path: &Path) -> Result<libloading::Library, libloading::Error> {
    use libloading::os::windows::{LOAD_WITH_ALTERED_SEARCH_PATH, Library};
    // SAFETY: running the library's start-up code is the purpose; a worker process contains it.
    unsafe { Library::load_with_flags(path, LOAD_WITH_ALTERED_SEARCH_PATH) }.map(Into::into)
}
