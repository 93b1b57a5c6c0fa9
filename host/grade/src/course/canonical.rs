//! The config that a program gets.
//!
//! Students' programs read it with Qt's `QSettings`, to which `off` is true, `4.0` is 0, single
//! quotes belong to the value, and a comma makes a list. So each value is written again, in the one
//! spelling that Qt and aalab read alike.

use std::fmt;
use std::path::Path;
use std::str::FromStr;

use aalab_scene::{Config, SceneError, ini, nearest_name, read_text};

use super::CourseCase;

/// A key's value for every config, as in `parallel=false` or `Feature/blur=true`.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Setting {
    section: String,
    key: String,
    value: String,
}

/// Each key that aalab knows, with its section and its value as it is to be written.
fn known(config: &Config) -> Vec<(&'static str, &'static str, Option<String>)> {
    let path = |path: &Path| written_text(&path.to_string_lossy().replace('\\', "/"));
    let plain = |value: &dyn ToString| Some(value.to_string());
    vec![
        ("IO", "scene", Some(path(&config.scene))),
        ("IO", "output", config.output.as_deref().map(path)),
        ("Canvas", "width", config.size.map(|size| size.0.to_string())),
        ("Canvas", "height", config.size.map(|size| size.1.to_string())),
        ("Feature", "shadows", plain(&config.shadows)),
        ("Feature", "reflect", plain(&config.reflect)),
        ("Feature", "refract", plain(&config.refract)),
        ("Feature", "texture", plain(&config.texture)),
        ("Feature", "texture-filter", Some(quoted(&config.texture_filter))),
        ("Feature", "mipmapping", plain(&config.mipmapping)),
        ("Feature", "super-sample", plain(&config.super_sample)),
        ("Feature", "depthoffield", plain(&config.depth_of_field)),
        ("Feature", "post-process", plain(&config.post_process)),
        ("Feature", "parallel", plain(&config.parallel)),
        ("Feature", "acceleration", plain(&config.acceleration)),
        ("Settings", "samples-per-pixel", plain(&config.samples_per_pixel)),
        ("Settings", "super-sampler-pattern", Some(quoted(&config.super_sampler_pattern))),
        ("Settings", "maximum-recursive-depth", plain(&config.maximum_recursive_depth)),
        ("Settings", "only-render-normals", plain(&config.only_render_normals)),
    ]
}

impl FromStr for Setting {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, value) =
            text.split_once('=').ok_or("expected KEY=VALUE, as in parallel=false")?;
        if text.contains(char::is_control) || name.contains(['[', ']', ';', '#']) {
            return Err("a config cannot hold this".to_owned());
        }
        let (section, key) = name.trim().rsplit_once('/').unwrap_or(("", name.trim()));
        let blank = Config::parse("[IO]\nscene = a", Path::new("")).expect("it is valid");
        let keys = known(&blank);
        let (section, key) = match keys.iter().find(|known| known.1.eq_ignore_ascii_case(key)) {
            Some(("IO", key, _)) => return Err(format!("{key} differs from case to case")),
            Some(&(home, key, _)) if section.is_empty() || section.eq_ignore_ascii_case(home) => {
                (home, key)
            }
            Some((home, key, _)) => return Err(format!("{key} belongs under [{home}]")),
            None if section.is_empty() || key.is_empty() => {
                let hint = nearest_name(key, keys.iter().map(|known| known.1))
                    .map_or_else(String::new, |near| format!("the nearest known key is {near}; "));
                return Err(format!(
                    "{hint}give a key that aalab does not know with its section, as in Feature/{key}"
                ));
            }
            None => (section, key),
        };
        Ok(Self { section: section.into(), key: key.into(), value: value.trim().into() })
    }
}

impl fmt::Display for Setting {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}/{}={}", self.section, self.key, self.value)
    }
}

pub(super) fn load(path: &Path) -> Result<(Config, String), SceneError> {
    let text = read_text(path)?;
    Ok((Config::parse(&text, path)?, text))
}

/// The last value of a key wins, so the settings go at the end.
pub(super) fn change(
    (config, mut text): (Config, String),
    settings: &[Setting],
) -> Result<(Config, String), String> {
    for Setting { section, key, value } in settings {
        text += &format!("\n[{section}]\n{key} = {value}");
    }
    let changed = Config::parse(&text, &config.file).map_err(|error| {
        format!("--set does not fit {}: {}", config.file.display(), error.cause)
    })?;
    Ok((changed, text))
}

impl CourseCase {
    /// The config's text for a program, which is to find the scene and put its image at these paths.
    pub fn canonical_config(&self, scene: &Path, output: &Path, size: (u32, u32)) -> String {
        let mut config = self.config.clone();
        (config.scene, config.output, config.size) =
            (scene.into(), Some(output.into()), Some(size));
        let known = known(&config);
        let mut lines: Vec<(&str, &str, String)> = (known.iter())
            .map(|(section, key, value)| (*section, *key, value.clone().unwrap_or_default()))
            .collect();
        for ini::Entry { section, key, value } in ini::entries(&self.text).flatten() {
            if known.iter().any(|known| known.1.eq_ignore_ascii_case(key)) {
                continue;
            }
            let is_section = |line: &&(&str, &str, String)| line.0.eq_ignore_ascii_case(section);
            let section = lines.iter().find(is_section).map_or(section, |line| line.0);
            // Its type is unknown, so a bare value stays bare: the program may expect a list.
            let before = &self.text[..value.as_ptr().addr() - self.text.as_ptr().addr()];
            let is_bare = value.is_empty() || before.trim_end().ends_with('=');
            let value = match value.to_lowercase().as_str() {
                "on" | "yes" if is_bare => "true".to_owned(),
                "off" | "no" if is_bare => "false".to_owned(),
                _ if is_bare => value.to_owned(),
                _ => quoted(value),
            };
            lines.retain(|line| (line.0, line.1) != (section, key));
            let after = lines.iter().rposition(|line| line.0 == section).map(|last| last + 1);
            let first_or_last = if section.is_empty() { 0 } else { lines.len() };
            lines.insert(after.unwrap_or(first_or_last), (section, key, value));
        }
        let block = |lines: &[(&str, &str, String)]| {
            let heading = Some(lines[0].0).filter(|name| !name.is_empty());
            let heading = heading.map(|name| format!("[{name}]\n")).unwrap_or_default();
            lines
                .iter()
                .fold(heading, |text, (_, key, value)| text + &format!("    {key} = {value}\n"))
        };
        lines.chunk_by(|a, b| a.0 == b.0).map(block).collect::<Vec<_>>().join("\n")
    }
}

fn written_text(text: &str) -> String {
    let is_plain = |letter: char| letter.is_alphanumeric() || "_-./".contains(letter);
    if text.chars().all(is_plain) { text.to_owned() } else { quoted(text) }
}

/// To Qt, a value that starts with one `@` is of another type.
fn quoted(text: &str) -> String {
    let mark = if text.starts_with('@') { "@" } else { "" };
    format!("\"{mark}{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}
