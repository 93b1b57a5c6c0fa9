//! The plugin that a test is given.

use aalab_loader::{Filter, PluginInfo, Plugins, Sampler, SamplerSettings, Spec};
use aalab_render::methods::{Fault, FaultKind};

/// A loaded plugin with its arguments.
#[derive(Clone, Copy)]
pub struct PluginUnderTest<'a> {
    pub plugins: &'a Plugins,
    pub spec: &'a Spec,
    pub info: &'a PluginInfo,
}

impl<'a> PluginUnderTest<'a> {
    /// `plugins` holds the plugin that `spec` names.
    pub fn new(plugins: &'a Plugins, spec: &'a Spec) -> Self {
        Self { plugins, spec, info: plugins.info(&spec.id).expect("the plugin is loaded") }
    }

    pub(crate) fn sampler(self, settings: SamplerSettings) -> Result<Sampler, Fault> {
        self.plugins.sampler(self.spec, settings)
    }

    pub(crate) fn filter(self) -> Result<Filter, Fault> {
        self.plugins.filter(self.spec)
    }

    /// The fault of being beyond a test's reach, which is not held against the plugin.
    pub(crate) fn declined(self, message: &str) -> Fault {
        Fault { kind: FaultKind::Unsupported, ..self.broken(message.to_owned()) }
    }

    /// The fault of having broken the contract in this way.
    pub(crate) fn broken(self, message: String) -> Fault {
        Fault { plugin: self.spec.id.clone(), kind: FaultKind::Invalid, message }
    }
}
