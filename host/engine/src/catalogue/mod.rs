//! The plugins that there are, as the main process knows them: by description, never loaded.

mod discovery;
mod file_arguments;
mod in_place;
mod plugin_ref;
mod script;
mod watched;

use std::path::{Path, PathBuf};

use aalab_loader::{PluginInfo, PluginKind, Spec, SpecError};
use aalab_results::BrokenLibrary;
use aalab_scene::nearest_name;
use aalab_worker::Pool;
use anyhow::{Context, Result, anyhow, bail, ensure};
pub use discovery::{Describe, LibraryFile, describe_in, files_to_load, is_library, is_script};
pub use file_arguments::with_full_paths;
pub use plugin_ref::PluginRef;
pub use script::{DescribeScript, is_plugin_script};
pub use watched::{changed_watched_files, forget_watched_files, plugins_state, wait_for_change};

use crate::bundle;
use crate::failure::PluginFailure;

/// The libraries that loaded, and those that did not build or load.
#[derive(Clone, Default)]
pub struct Catalogue {
    /// Where ids clash, the first wins.
    libraries: Vec<LibraryFile>,
    pub broken: Vec<BrokenLibrary>,
    /// The plugins that did not compile, each with the name of its entry in `broken`.
    pub unbuilt: Vec<(bundle::Unbuilt, String)>,
}

impl Catalogue {
    /// Finds the bundled plugins and those in `extra`. Two plugins with one id are an error.
    pub fn discover(extra: &[PathBuf], pool: &Pool) -> Result<Self> {
        let mut catalogue = Self::default();
        let bundle::BundledPlugins { libraries: mut paths, failures } = bundle::plugins()?;
        for failure in failures {
            let name = format!("plugins/{}", failure.name);
            catalogue.unbuilt.extend(failure.plugins.into_iter().map(|lost| (lost, name.clone())));
            catalogue.broken.push(BrokenLibrary {
                name,
                reason: "did not compile".into(),
                log: failure.log,
                command: "cargo xtask build".into(),
            });
        }
        for folder in extra {
            let found = libraries_in(folder)?;
            if found.is_empty() {
                let extension = std::env::consts::DLL_EXTENSION;
                log::warn!(
                    "{} holds no .{extension} file, and no .py file that imports aalab and has a class",
                    folder.display()
                );
            }
            paths.extend(found);
        }
        for described in describe(&paths, pool)? {
            match described {
                Ok(library) => catalogue.add(library)?,
                Err(broken) => catalogue.broken.push(broken),
            }
        }
        // A helper that lies beside its plugin was never meant to hold one.
        let Self { libraries, broken, .. } = &mut catalogue;
        broken.retain(|broken| {
            !libraries.iter().any(|library| library.has_helper(Path::new(&broken.name)))
        });
        Ok(catalogue)
    }

    fn add(&mut self, library: LibraryFile) -> Result<()> {
        if self.libraries.iter().any(|known| known.digest == library.digest) {
            return Ok(());
        }
        for PluginInfo { id, .. } in &library.info.plugins {
            if let Some((_, known)) = self.find(id) {
                bail!(
                    "two plugins have the id `{id}`, in {} and in {}; give one of them another id",
                    known.path.display(),
                    library.path.display()
                );
            }
        }
        for text in &library.info.notices {
            log::warn!("{}: {text}", library.path.display());
        }
        self.libraries.push(library);
        Ok(())
    }

    /// This catalogue with `library` added, whose plugins take the place of any with their ids.
    pub fn overridden_by(&self, library: LibraryFile) -> Self {
        let mut catalogue = self.clone();
        catalogue.libraries.insert(0, library);
        catalogue
    }

    /// Every plugin with its library, by kind and then by id.
    pub fn plugins(&self) -> Vec<(&PluginInfo, &LibraryFile)> {
        let mut plugins: Vec<_> = self.each().collect();
        plugins.sort_by_key(|(info, _)| &info.id);
        plugins.dedup_by_key(|(info, _)| &info.id);
        plugins.sort_by_key(|(info, _)| info.kind());
        plugins
    }

    pub fn find(&self, id: &str) -> Option<(&PluginInfo, &LibraryFile)> {
        self.each().find(|(info, _)| info.id == id)
    }

    fn each(&self) -> impl Iterator<Item = (&PluginInfo, &LibraryFile)> {
        (self.libraries.iter())
            .flat_map(|library| library.info.plugins.iter().map(move |info| (info, library)))
    }

    /// The broken library that, going by its name, would have held this missing plugin.
    pub fn broken_library_of(&self, text: &str) -> Option<&BrokenLibrary> {
        let id = Spec::id_of(text);
        let is_named = |broken: &&BrokenLibrary| {
            if self.unbuilt.iter().any(|(lost, name)| lost.id == id && *name == broken.name) {
                return true;
            }
            let stem = Path::new(&broken.name).file_stem().unwrap_or_default().to_string_lossy();
            let stem = stem.replace('_', "-");
            ["", "lib", "aalab-plugin-", "libaalab-plugin-"]
                .iter()
                .any(|prefix| stem.strip_prefix(prefix) == Some(&id))
        };
        self.broken.iter().find(is_named).filter(|_| self.find(&id).is_none())
    }

    /// Reads `id[:key=value]...`, and makes sure that the cache has whole copies of its libraries
    /// and files.
    pub fn resolve(&self, kind: PluginKind, text: &str) -> Result<PluginRef> {
        self.refuse_broken(text)?;
        let infos: Vec<_> = self.plugins().into_iter().map(|(info, _)| info.clone()).collect();
        let spec = Spec::parse(text, kind, &infos).map_err(|error| {
            let broken =
                self.broken.iter().map(|broken| format!("\n{} {}", broken.name, broken.reason));
            SpecError(format!("{error}{}", broken.collect::<String>()))
        })?;
        let mut libraries = Vec::new();
        for (_, library) in spec.plugin_ids().filter_map(|id| self.find(id)) {
            library.ensure_copy()?;
            libraries.push(library.digest);
        }
        let files = file_arguments::store(&spec, text)?;
        let is_python = self.find(&spec.id).is_some_and(|(_, library)| library.is_script());
        Ok(PluginRef { kind, spec, libraries, files, is_python })
    }

    /// The plugin of any kind that has this id, or an error for the user.
    pub fn require(&self, id: &str) -> Result<&PluginInfo> {
        self.refuse_broken(id)?;
        self.find(&id.to_ascii_lowercase()).map(|(info, _)| info).ok_or_else(|| {
            let ids = self.plugins().into_iter().map(|(info, _)| info.id.as_str());
            let hint = nearest_name(id, ids).map(|name| format!("; did you mean `{name}`?"));
            anyhow!("there is no plugin `{id}`{}", hint.unwrap_or_default())
        })
    }

    fn refuse_broken(&self, text: &str) -> Result<(), PluginFailure> {
        self.broken_library_of(text).map_or(Ok(()), |broken| Err(broken.into()))
    }

    /// The description of a plugin that this catalogue resolved.
    pub fn info(&self, plugin_ref: &PluginRef) -> &PluginInfo {
        self.find(&plugin_ref.spec.id).expect("the plugin is of this catalogue").0
    }
}

/// What each library or script holds, or why it is of no use.
pub fn describe(paths: &[PathBuf], pool: &Pool) -> Result<Vec<Result<LibraryFile, BrokenLibrary>>> {
    let mut worker = pool.worker_with(1);
    let describe = |path: &PathBuf| match is_script(path) {
        true => script::describe(&mut worker, path, pool),
        false => describe_in(&mut worker, path, pool),
    };
    paths.iter().map(describe).collect()
}

/// The libraries and scripts directly inside a folder, in order of name. A file stands for itself.
pub(crate) fn libraries_in(folder: &Path) -> Result<Vec<PathBuf>> {
    if folder.is_file() {
        return Ok(vec![folder.to_owned()]);
    }
    ensure!(folder.exists() || !is_script(folder), "there is no file {}", folder.display());
    let entries = std::fs::read_dir(folder)
        .with_context(|| format!("cannot read the plugin folder {}", folder.display()))?;
    let mut paths: Vec<_> = entries.flatten().map(|entry| entry.path()).collect();
    paths.retain(|path| is_library(path) || is_plugin_script(path));
    paths.sort();
    Ok(paths)
}
