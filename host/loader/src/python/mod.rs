//! Plugins in Python, each run by an interpreter in a child process.
//!
//! A script becomes a [`Library`] like any other. Its tables of C functions pass each call on to
//! the child, so the adapters and every check serve both kinds of plugin. The child's program is in
//! `child`, and the module that plugins import is `plugin-api/python/aalab.py`.

mod class;
mod descriptors;
mod functions;
mod interpreter;
mod program;
mod script;

use std::sync::Arc;

use aalab_plugin_api::abi;
use class::Class;
pub use class::end_interpreters;
pub use interpreter::OnCall;
pub use program::environment;
pub use script::{Module, Script};

use crate::{Library, LoadError};

/// A script's plugins. Python starts only once one is needed. `hash` stands for it in cache keys.
pub fn load(script: Script, hash: blake3::Hash, on_call: OnCall) -> Result<Library, LoadError> {
    // SAFETY: the descriptor is whole during the call, and its tables keep the contract.
    let read = |raw: &abi::Library| unsafe { Library::from_descriptor(raw, hash) };
    let mut library = descriptors::with_library(&script.plugins, read)?;
    let script = Arc::new(script);
    let class = |index| Class::register(Arc::clone(&script), index, on_call);
    library.classes = (0..script.plugins.len()).map(class).collect();
    Ok(library)
}

/// Starts a plugin's interpreter before it is needed, so that copies of this process share it. A
/// failure shows again when the plugin is created.
pub fn start(library: &Library, id: &str) {
    let mut classes = library.info().plugins.iter().zip(&library.classes);
    if let Some((_, class)) = classes.find(|(plugin, _)| plugin.id == id) {
        let _ = Class::numbered(*class).object();
    }
}
