//! One plugin with its settings, in the form that travels to a worker.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};
use std::fmt;
use std::path::Path;

use aalab_loader::{Library, LoadError, PluginKind, Plugins, Spec};
use aalab_render::methods::{Fault, FaultKind};
use aalab_store::{Cache, Digest};
use serde::{Deserialize, Serialize};

use super::discovery::copy_of;
use super::file_arguments;
use super::in_place::InPlace;
use super::script::StoredScript;

/// Each holds Python, and perhaps PyTorch, for as long as its worker lives.
const MOST_EARLY_INTERPRETERS: usize = 4;

/// It holds all that the plugin's results depend on, and no path but those that the user typed, so it serves in cache keys.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PluginRef {
    pub kind: PluginKind,
    pub spec: Spec,
    /// The hash of the plugin's own library, then those of its kernels' libraries.
    pub libraries: Vec<Digest>,
    /// The hash of each of [`Spec::files`].
    pub files: Vec<Digest>,
    pub is_python: bool,
}

impl PluginRef {
    /// Loads its libraries into this process, so only a job may call it. From here on the job is
    /// in a process that no job without this plugin will use; see [`aalab_worker::branch()`].
    pub fn load(&self) -> Result<Plugins, Fault> {
        aalab_worker::branch(Digest::of(self).0);
        let mut plugins = Plugins::default();
        // The library added last wins, and that must be the plugin's own.
        for digest in self.libraries.iter().rev() {
            plugins.add(self.library(*digest)?);
        }
        for (argument, digest) in self.spec.files().zip(&self.files) {
            let path = &argument.text;
            let lost = || self.not_its_fault(format!("the cache has lost {path}; run again"));
            plugins.add_file(path, file_arguments::load(self.cache()?, *digest).ok_or_else(lost)?);
        }
        Ok(plugins)
    }

    /// Starts a Python plugin's interpreter before the job loads any plugin. It then serves every
    /// copy of this worker, where each would otherwise start its own. No code of the plugin's runs
    /// in the worker, so the worker stays fit for any other.
    pub fn start_early(&self) {
        thread_local! {
            static STARTED: RefCell<BTreeSet<Digest>> = RefCell::default();
        }
        let is_new = |started: &mut BTreeSet<Digest>| {
            started.len() < MOST_EARLY_INTERPRETERS && started.insert(Digest::of(self))
        };
        if self.is_python
            && STARTED.with_borrow_mut(is_new)
            && let Ok(library) = self.library(self.libraries[0])
        {
            aalab_loader::python::start(&library, &self.spec.id);
        }
    }

    fn library(&self, digest: Digest) -> Result<Library, Fault> {
        thread_local! {
            static LOADED: RefCell<HashMap<[Digest; 2], Library>> = RefCell::default();
        }
        // A Python plugin with other settings gets an interpreter of its own.
        let key = [Digest::of(self), digest];
        if let Some(library) = LOADED.with_borrow(|loaded| loaded.get(&key).cloned()) {
            return Ok(library);
        }
        let library = self.load_library(digest)?;
        LOADED.with_borrow_mut(|loaded| loaded.insert(key, library.clone()));
        Ok(library)
    }

    fn fault(&self, kind: FaultKind, message: String) -> Fault {
        Fault { plugin: self.spec.id.clone(), kind, message }
    }

    fn not_its_fault(&self, message: String) -> Fault {
        aalab_worker::give_up(&message);
        self.fault(FaultKind::Failed, message)
    }

    fn cache(&self) -> Result<&'static Cache, Fault> {
        Cache::shared().map_err(|error| self.not_its_fault(format!("{error:#}")))
    }

    fn load_library(&self, digest: Digest) -> Result<Library, Fault> {
        let (fault, cache) = (|kind, message| self.fault(kind, message), self.cache()?);
        let changed = |path: &Path| {
            self.not_its_fault(format!("{} changed during the run; run again", path.display()))
        };
        let loaded = match cache.get::<InPlace>(InPlace::KIND, digest) {
            None if let Some(script) = StoredScript::get(cache, digest) => {
                script.changed_file().map_or(Ok(()), |path| Err(changed(path)))?;
                script.load(digest)
            }
            None => Library::load(&copy_of(cache, digest)),
            Some(in_place) => {
                if let Some(other) = in_place.namesake() {
                    let other = other.display();
                    let message = format!("its helper library has the same name as {other}");
                    return Err(fault(FaultKind::Unsupported, message));
                }
                let loaded = Library::load(&in_place.library.path);
                if let Some(path) = in_place.changed_file() {
                    return Err(changed(path));
                }
                loaded
            }
        };
        loaded.map_err(|error| match error {
            LoadError::Unreadable(_) => self.not_its_fault(format!(
                "the cache's copy of `{}` {error}; run again",
                self.spec.id
            )),
            _ => fault(FaultKind::Failed, error.to_string()),
        })
    }

    /// Such as "the filter `ewa`".
    pub fn subject(&self) -> String {
        format!("the {} `{}`", self.kind, self.spec)
    }
}

impl fmt::Display for PluginRef {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.spec.fmt(formatter)
    }
}
