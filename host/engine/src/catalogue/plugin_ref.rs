//! One plugin with its settings, in the form that travels to a worker.

use std::cell::RefCell;
use std::collections::HashMap;
use std::fmt;

use aalab_loader::{Library, PluginKind, Plugins, Spec};
use aalab_render::methods::{Fault, FaultKind};
use aalab_store::{Cache, Digest};
use serde::{Deserialize, Serialize};

use super::discovery::copy_of;

/// It holds all that the plugin's results depend on, and no path, so it serves in cache keys.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PluginRef {
    pub kind: PluginKind,
    pub spec: Spec,
    /// The hash of the plugin's own library, then those of its kernels' libraries.
    pub libraries: Vec<Digest>,
}

impl PluginRef {
    /// Loads its libraries into this process, so only a job may call it.
    pub fn load(&self) -> Result<Plugins, Fault> {
        thread_local! {
            static LOADED: RefCell<HashMap<Digest, Library>> = RefCell::default();
        }
        let failed =
            |message| Fault { plugin: self.spec.id.clone(), kind: FaultKind::Failed, message };
        let cache = Cache::shared().map_err(|error| failed(format!("{error:#}")))?;
        let mut plugins = Plugins::default();
        // The library added last wins, and that must be the plugin's own.
        for digest in self.libraries.iter().rev() {
            let library = match LOADED.with_borrow(|loaded| loaded.get(digest).cloned()) {
                Some(library) => library,
                None => Library::load(&copy_of(cache, *digest))
                    .map_err(|error| failed(error.to_string()))?,
            };
            LOADED.with_borrow_mut(|loaded| loaded.insert(*digest, library.clone()));
            plugins.add(library);
        }
        Ok(plugins)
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
