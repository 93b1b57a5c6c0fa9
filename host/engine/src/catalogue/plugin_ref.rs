//! One plugin with its settings, in the form that travels to a worker.

use std::cell::RefCell;
use std::collections::HashMap;
use std::fmt;

use aalab_loader::{Library, LoadError, PluginKind, Plugins, Spec};
use aalab_render::methods::{Fault, FaultKind};
use aalab_store::{Cache, Digest};
use serde::{Deserialize, Serialize};

use super::discovery::copy_of;
use super::in_place::InPlace;

/// It holds all that the plugin's results depend on, and no path, so it serves in cache keys.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PluginRef {
    pub kind: PluginKind,
    pub spec: Spec,
    /// The hash of the plugin's own library, then those of its kernels' libraries.
    pub libraries: Vec<Digest>,
}

impl PluginRef {
    /// Loads its libraries into this process, so only a job may call it. From here on the job is
    /// in a process that no job without this plugin will use; see [`aalab_worker::branch()`].
    pub fn load(&self) -> Result<Plugins, Fault> {
        thread_local! {
            static LOADED: RefCell<HashMap<Digest, Library>> = RefCell::default();
        }
        aalab_worker::branch(Digest::of(self).0);
        let mut plugins = Plugins::default();
        // The library added last wins, and that must be the plugin's own.
        for digest in self.libraries.iter().rev() {
            let library = match LOADED.with_borrow(|loaded| loaded.get(digest).cloned()) {
                Some(library) => library,
                None => self.load_library(*digest)?,
            };
            LOADED.with_borrow_mut(|loaded| loaded.insert(*digest, library.clone()));
            plugins.add(library);
        }
        Ok(plugins)
    }

    fn load_library(&self, digest: Digest) -> Result<Library, Fault> {
        let fault = |kind, message| Fault { plugin: self.spec.id.clone(), kind, message };
        let not_its_fault = |message: String| {
            aalab_worker::give_up(&message);
            fault(FaultKind::Failed, message)
        };
        let cache = Cache::shared().map_err(|error| not_its_fault(format!("{error:#}")))?;
        let loaded = match cache.get::<InPlace>(InPlace::KIND, digest) {
            None => Library::load(&copy_of(cache, digest)),
            Some(in_place) => {
                if let Some(other) = in_place.namesake() {
                    let other = other.display();
                    let message = format!("its helper library has the same name as {other}");
                    return Err(fault(FaultKind::Unsupported, message));
                }
                let loaded = Library::load(&in_place.library.path);
                if let Some(path) = in_place.changed_file() {
                    let path = path.display();
                    return Err(not_its_fault(format!("{path} changed during the run; run again")));
                }
                loaded
            }
        };
        loaded.map_err(|error| match error {
            LoadError::Unreadable(_) => {
                not_its_fault(format!("the cache's copy of `{}` {error}; run again", self.spec.id))
            }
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
