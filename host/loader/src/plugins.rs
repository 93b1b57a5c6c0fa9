//! The libraries of one process, and the instances made from them.

use std::collections::BTreeMap;
use std::sync::Arc;

use aalab_plugin_api::SamplerSettings;
use aalab_render::methods::{Fault, FaultKind};

use crate::adapter::{PointSampler, RegionSampler, first_release};
use crate::read::Functions;
use crate::{Filter, Kernel, Library, PluginInfo, Post, Sampler, Spec, Temporal};

/// Loaded libraries. For a spec, add the library of each of its [`Spec::plugin_ids`].
#[derive(Clone, Default)]
pub struct Plugins {
    libraries: Vec<Library>,
    /// By the text of the argument that names each.
    files: BTreeMap<String, Arc<[u8]>>,
}

impl Plugins {
    /// Where ids clash, the library added last wins.
    pub fn add(&mut self, library: Library) {
        self.libraries.retain(|earlier| earlier.hash != library.hash);
        self.libraries.insert(0, library);
    }

    /// Gives the content of one of a spec's [`Spec::files`].
    pub fn add_file(&mut self, path: &str, content: Arc<[u8]>) {
        self.files.insert(path.to_owned(), content);
    }

    /// The descriptors, as [`Spec::parse`] takes them.
    pub fn infos(&self) -> Vec<PluginInfo> {
        self.libraries.iter().flat_map(|library| library.info().plugins.clone()).collect()
    }

    pub fn info(&self, id: &str) -> Option<&PluginInfo> {
        self.libraries.iter().flat_map(|library| &library.info().plugins).find(|info| info.id == id)
    }

    /// Whether a call to this plugin costs a trip to another process.
    pub fn is_python(&self, spec: &Spec) -> bool {
        self.find(spec).is_ok_and(|(_, _, spec)| spec.python_class.is_some())
    }

    pub fn sampler(&self, spec: &Spec, settings: SamplerSettings) -> Result<Sampler, Fault> {
        let (functions, _, spec) = &self.find(spec)?;
        match *functions {
            Functions::PointSampler(table) => {
                PointSampler::new(table, spec, settings).map(Sampler::Point)
            }
            Functions::RegionSampler(table) => {
                RegionSampler::new(table, spec, settings).map(Sampler::Region)
            }
            _ => Err(failure(spec, "is not a sampler")),
        }
    }

    pub fn filter(&self, spec: &Spec) -> Result<Filter, Fault> {
        let (Functions::Filter(table), _, ref spec) = self.find(spec)? else {
            return Err(failure(spec, "is not a filter"));
        };
        let kernels = spec.kernels().map(|kernel| self.kernel(kernel));
        Filter::new(table, spec, kernels.collect::<Result<_, _>>()?)
    }

    pub fn kernel(&self, spec: &Spec) -> Result<Kernel, Fault> {
        match self.find(spec)? {
            (Functions::Kernel(table), library, spec) => Kernel::new(table, &spec, library),
            _ => Err(failure(spec, "is not a kernel")),
        }
    }

    pub fn post(&self, spec: &Spec) -> Result<Post, Fault> {
        let (functions, _, spec) = &self.find(spec)?;
        match *functions {
            Functions::Post(table) => Post::new(table, spec),
            _ => Err(failure(spec, "is not a post-process")),
        }
    }

    pub fn temporal(&self, spec: &Spec) -> Result<Temporal, Fault> {
        let (functions, _, spec) = &self.find(spec)?;
        match *functions {
            Functions::Temporal(table) => Temporal::new(table, spec),
            _ => Err(failure(spec, "is not a temporal method")),
        }
    }

    /// Fails if the plugin would reach past the end of a struct of aalab 0.1.0.
    pub fn fits_first_release(&self, spec: &Spec) -> Result<(), Fault> {
        let (functions, _, spec) = &self.find(spec)?;
        match *functions {
            Functions::PointSampler(table) => first_release::point_sampler(table, spec),
            Functions::Post(table) => first_release::post(table, spec),
            _ => Ok(()),
        }
    }

    /// The plugin's functions, its library's hash, and the spec with all that `create` is given.
    fn find(&self, spec: &Spec) -> Result<(Functions, blake3::Hash, Spec), Fault> {
        let mut filled = spec.clone();
        for argument in filled.files_mut() {
            let unread = || failure(spec, &format!("was not given the file {}", argument.text));
            argument.content = Some(self.files.get(&argument.text).ok_or_else(unread)?.clone());
        }
        // The plugin reads one argument for each parameter, so a spec of another build won't do.
        let fits = |plugin: &PluginInfo| {
            let names = plugin.parameters.iter().map(|parameter| &parameter.name);
            plugin.id == spec.id && names.eq(spec.arguments.iter().map(|argument| &argument.name))
        };
        let found = self.libraries.iter().find_map(|library| {
            let index = library.info().plugins.iter().position(fits)?;
            Some((library, index))
        });
        let (library, index) =
            found.ok_or_else(|| failure(spec, "is in none of the loaded libraries"))?;
        filled.python_class = library.classes.get(index).copied();
        Ok((library.functions[index], library.hash, filled))
    }
}

fn failure(spec: &Spec, message: &str) -> Fault {
    Fault { plugin: spec.id.clone(), kind: FaultKind::Failed, message: message.to_owned() }
}
