//! Reads `id[:key=value]...` against the descriptors, with no library loaded.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Domain, ParameterInfo, PluginInfo, PluginKind};

/// A plugin with a checked value for each of its parameters.
///
/// It displays in canonical form: the values that differ from their defaults, in declared order.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Spec {
    pub id: String,
    pub arguments: Vec<Argument>,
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
}

/// What is wrong with a spec, in words for the user.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct SpecError(pub String);

impl Spec {
    /// Reads a spec that must name one of `plugins` of the given kind.
    pub fn parse(text: &str, kind: PluginKind, plugins: &[PluginInfo]) -> Result<Self, SpecError> {
        let mut settings = Vec::new();
        for setting in text.split(':').skip(1) {
            let Some((key, value)) = setting.split_once('=') else {
                return Err(SpecError(format!("in `{text}`: expected key=value, not `{setting}`")));
            };
            let key = key.trim().to_ascii_lowercase();
            if settings.iter().any(|(earlier, _)| *earlier == key) {
                return Err(SpecError(format!("in `{text}`: `{key}` is set twice")));
            }
            settings.push((key, value.trim()));
        }
        resolve(find(&Self::id_of(text), kind, plugins)?, &settings, plugins)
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

    /// Whether every parameter has its default.
    pub fn is_default(&self) -> bool {
        self.arguments.iter().all(|argument| argument.is_default)
            && self.kernels().all(Self::is_default)
    }

    fn write_settings(&self, prefix: &str, formatter: &mut fmt::Formatter) -> fmt::Result {
        for Argument { name, text, is_default, kernel, .. } in &self.arguments {
            if !is_default {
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
        Ok(Argument { name: name.clone(), number, text, is_default, kernel })
    };
    let arguments = plugin.parameters.iter().map(argument).collect::<Result<_, _>>()?;
    Ok(Spec { id: id.clone(), arguments })
}

fn hint(wrong: &str, known: &[&str]) -> String {
    match (known, aalab_scene::nearest_name(wrong, known.iter().copied())) {
        ([], _) => String::new(),
        ([only], _) => format!("; the only one is `{only}`"),
        (_, Some(name)) => format!("; did you mean `{name}`? There are: {}", known.join(", ")),
        (_, None) => format!("; there are: {}", known.join(", ")),
    }
}
