//! Reads `id[:key=value]...` against the descriptors, with no library loaded.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::path_text::{path_from_text, starts_setting, text_of_path};
use crate::{Domain, ParameterInfo, PluginInfo, PluginKind};

/// A plugin with a checked value for each of its parameters.
///
/// It displays in canonical form: the values that differ from their defaults, in declared order.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Spec {
    pub id: String,
    pub arguments: Vec<Argument>,
    /// The number of a Python plugin's class. [`crate::Plugins`] fills it in for `create`.
    #[serde(skip)]
    pub(crate) python_class: Option<usize>,
}

/// The value of one parameter.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Argument {
    pub name: String,
    /// A number's value, or a choice's index.
    pub number: f64,
    pub text: String,
    pub is_default: bool,
    /// What a kernel parameter names. Its own settings are typed as `kernel.key=value`.
    pub kernel: Option<Spec>,
    /// Whether `text` is the path of a file.
    pub is_file: bool,
    /// That file's bytes. [`crate::Plugins`] fills them in for `create`.
    #[serde(skip)]
    pub(crate) content: Option<Arc<[u8]>>,
}

/// What is wrong with a spec, in words for the user.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct SpecError(pub String);

impl Spec {
    /// Reads a spec that must name one of `plugins` of the given kind.
    pub fn parse(text: &str, kind: PluginKind, plugins: &[PluginInfo]) -> Result<Self, SpecError> {
        let plugin = find(&Self::id_of(text), kind, plugins)?;
        // A kernel's parameters are not known yet, and any of them may be a file.
        let may_be_file = |key: &str| {
            let is_it = |it: &ParameterInfo| it.name == key && it.domain == Domain::File;
            key.contains('.') || plugin.parameters.iter().any(is_it)
        };
        let mut settings = Vec::<(String, String)>::new();
        for setting in text.split(':').skip(1) {
            if let Some((key, path)) = settings.last_mut()
                && may_be_file(key)
                && !starts_setting(setting)
            {
                path.extend([":", setting]);
                continue;
            }
            let Some((key, value)) = setting.split_once('=') else {
                return Err(SpecError(format!("in `{text}`: expected key=value, not `{setting}`")));
            };
            let key = key.trim().to_ascii_lowercase();
            if settings.iter().any(|(earlier, _)| *earlier == key) {
                return Err(SpecError(format!("in `{text}`: `{key}` is set twice")));
            }
            settings.push((key, value.to_owned()));
        }
        let settings: Vec<_> = settings.iter().map(|(key, it)| (key.clone(), it.trim())).collect();
        resolve(plugin, &settings, plugins)
    }

    /// The id in a spec that has not been checked.
    pub fn id_of(text: &str) -> String {
        text.split(':').next().unwrap_or_default().trim().to_ascii_lowercase()
    }

    /// The kernels that its parameters name, by default or not.
    pub fn kernels(&self) -> impl Iterator<Item = &Self> {
        self.arguments.iter().filter_map(|argument| argument.kernel.as_ref())
    }

    /// Its own id, then those of its kernels: every plugin whose library decides its results.
    pub fn plugin_ids(&self) -> impl Iterator<Item = &str> {
        std::iter::once(self).chain(self.kernels()).map(|spec| spec.id.as_str())
    }

    /// The arguments that name files: its own, and those of its kernels.
    pub fn files(&self) -> impl Iterator<Item = &Argument> {
        let arguments = self.arguments.iter().flat_map(|argument| match &argument.kernel {
            Some(kernel) => &kernel.arguments[..],
            None => std::slice::from_ref(argument),
        });
        arguments.filter(|argument| argument.is_file)
    }

    /// In the order of [`Self::files`].
    pub fn files_mut(&mut self) -> impl Iterator<Item = &mut Argument> {
        let arguments = self.arguments.iter_mut().flat_map(|argument| match argument {
            Argument { kernel: Some(kernel), .. } => &mut kernel.arguments[..],
            argument => std::slice::from_mut(argument),
        });
        arguments.filter(|argument| argument.is_file)
    }

    /// Whether every parameter has its default.
    pub fn is_default(&self) -> bool {
        self.arguments.iter().all(|argument| argument.is_default)
            && self.kernels().all(Self::is_default)
    }

    fn write_settings(&self, prefix: &str, formatter: &mut fmt::Formatter) -> fmt::Result {
        for Argument { name, text, is_default, kernel, is_file, .. } in &self.arguments {
            if *is_file {
                write!(formatter, ":{prefix}{name}={}", text_of_path(text))?;
            } else if !is_default {
                write!(formatter, ":{prefix}{name}={text}")?;
            }
            if let Some(kernel) = kernel {
                kernel.write_settings(&format!("{name}."), formatter)?;
            }
        }
        Ok(())
    }
}

impl fmt::Display for Spec {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.id)?;
        self.write_settings("", formatter)
    }
}

fn find<'a>(
    id: &str,
    kind: PluginKind,
    plugins: &'a [PluginInfo],
) -> Result<&'a PluginInfo, SpecError> {
    let mut ids: Vec<_> =
        plugins.iter().filter(|plugin| plugin.kind() == kind).map(|plugin| &*plugin.id).collect();
    ids.sort_unstable();
    match plugins.iter().find(|plugin| plugin.id == id) {
        Some(plugin) if plugin.kind() == kind => Ok(plugin),
        Some(plugin) => Err(SpecError(format!(
            "`{id}` is a {} plugin, not a {kind} plugin{}",
            plugin.kind(),
            hint(id, &ids)
        ))),
        None => Err(SpecError(format!("there is no {kind} plugin `{id}`{}", hint(id, &ids)))),
    }
}

fn resolve(
    plugin: &PluginInfo,
    settings: &[(String, &str)],
    plugins: &[PluginInfo],
) -> Result<Spec, SpecError> {
    let id = &plugin.id;
    for (key, _) in settings {
        let takes = |parameter: &ParameterInfo| match key.split_once('.') {
            Some((name, _)) => parameter.name == name && parameter.domain == Domain::Kernel,
            None => parameter.name == *key,
        };
        if !plugin.parameters.iter().any(takes) {
            let names: Vec<_> = plugin.parameters.iter().map(|known| &*known.name).collect();
            return Err(SpecError(format!("`{id}` has no parameter `{key}`{}", hint(key, &names))));
        }
    }
    let argument = |ParameterInfo { name, default, domain, .. }: &ParameterInfo| {
        let given = settings.iter().find(|(key, _)| key == name).map_or(&**default, |set| set.1);
        let (number, text) = domain.read(given).ok_or_else(|| {
            SpecError(format!("`{name}` of `{id}` must be {domain}, not `{given}`"))
        })?;
        let text = if *domain == Domain::File { path_from_text(&text) } else { text };
        let kernel = (*domain == Domain::Kernel).then(|| {
            let prefix = format!("{name}.");
            let inner: Vec<_> = (settings.iter())
                .filter_map(|(key, value)| Some((key.strip_prefix(&prefix)?.to_owned(), *value)))
                .collect();
            find(&text, PluginKind::Kernel, plugins)
                .and_then(|kernel| resolve(kernel, &inner, plugins))
                .map_err(|error| SpecError(format!("`{name}` of `{id}`: {error}")))
        });
        let (is_default, kernel) = (text == *default, kernel.transpose()?);
        let is_file = *domain == Domain::File && !is_default;
        Ok(Argument {
            name: name.clone(),
            number,
            text,
            is_default,
            kernel,
            is_file,
            content: None,
        })
    };
    let arguments = plugin.parameters.iter().map(argument).collect::<Result<_, _>>()?;
    Ok(Spec { id: id.clone(), arguments, python_class: None })
}

fn hint(wrong: &str, known: &[&str]) -> String {
    match (known, aalab_scene::nearest_name(wrong, known.iter().copied())) {
        ([], _) => String::new(),
        ([only], _) => format!("; the only one is `{only}`"),
        (_, Some(name)) => format!("; did you mean `{name}`? There are: {}", known.join(", ")),
        (_, None) => format!("; there are: {}", known.join(", ")),
    }
}
