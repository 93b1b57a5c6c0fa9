//! Sweeps: `ewa:radius=0.5,0.75,1` and `ewa:radius=0.5..1.5/5`, written out as one plugin for each value.

use aalab_loader::{Domain, PluginKind, Spec, starts_setting};
use aalab_plugin_api::abi::is_id;
use aalab_results::{Sweep, SweepLine, SweepPoint};
use anyhow::{Context, Result, ensure};

use crate::catalogue::Catalogue;

const MOST_PLUGINS: usize = 1000;

/// The steps of a range of numbers that gives none.
const DEFAULT_STEPS: usize = 5;

/// A plugin as it was typed, with every value given for each setting.
struct Typed<'a> {
    id: String,
    settings: Vec<(String, Vec<&'a str>)>,
}

/// One `id[:key=value]...` for each plugin that a list names. `items` is that list, split at its commas.
pub fn expand(items: &[String], kind: PluginKind, catalogue: &Catalogue) -> Result<Vec<String>> {
    let items: Vec<&str> = items.iter().map(|item| item.trim()).collect();
    let (mut rest, mut names) = (&items[..], Vec::new());
    while let [first, others @ ..] = rest {
        let (id, settings) = split(first);
        let mut typed = Typed { id: id.to_owned(), settings };
        rest = others;
        while let count @ 1.. = typed.further_values(rest, kind, catalogue) {
            for (value, settings) in rest[..count].iter().map(|item| split(item)) {
                typed.settings.last_mut().expect("a value follows a setting").1.push(value);
                typed.settings.extend(settings);
            }
            rest = &rest[count..];
        }
        names.extend(typed.written_out(catalogue)?);
    }
    Ok(names)
}

/// What stands before the first setting, and the settings. A colon that no `key=` follows, as in a
/// path, is part of a value.
fn split(item: &str) -> (&str, Vec<(String, Vec<&str>)>) {
    let colons = item.match_indices(':').map(|(at, _)| at);
    let mut cuts: Vec<usize> = colons.filter(|at| starts_setting(&item[at + 1..])).collect();
    cuts.push(item.len());
    let settings =
        cuts.array_windows().filter_map(|[from, to]| item[from + 1..*to].split_once('='));
    let settings =
        settings.map(|(key, value)| (key.trim().to_ascii_lowercase(), vec![value.trim()]));
    (item[..cuts[0]].trim(), settings.collect())
}

impl Typed<'_> {
    /// `None` for a setting of a kernel parameter, such as `kernel.sigma`, and for an unknown one.
    fn domain<'c>(&self, key: &str, catalogue: &'c Catalogue) -> Option<&'c Domain> {
        let parameters = &catalogue.find(&Spec::id_of(&self.id))?.0.parameters;
        Some(&parameters.iter().find(|parameter| parameter.name == key)?.domain)
    }

    /// How many of the next items are values of the last setting. A word that could be a value or a
    /// plugin, such as `nearest`, is a plugin unless a plain value follows it.
    fn further_values(&self, items: &[&str], kind: PluginKind, catalogue: &Catalogue) -> usize {
        let Some((key, _)) = self.settings.last() else { return 0 };
        let is_plugin = |word: &str, kind| {
            catalogue.find(&Spec::id_of(word)).is_some_and(|(info, _)| info.kind() == kind)
        };
        let is_value = |word: &str| match self.domain(key, catalogue) {
            Some(choice @ Domain::Choice(_)) => choice.read(word).is_some(),
            Some(Domain::Kernel) => is_plugin(word, PluginKind::Kernel),
            _ => word.parse::<f64>().is_ok() || !(word.is_empty() || is_id(&Spec::id_of(word))),
        };
        for (index, (word, settings)) in items.iter().map(|item| split(item)).enumerate() {
            match (is_value(word), is_plugin(word, kind)) {
                (true, false) => return index + 1,
                (true, true) if settings.is_empty() => {}
                _ => break,
            }
        }
        0
    }

    fn written_out(&self, catalogue: &Catalogue) -> Result<Vec<String>> {
        let mut names = vec![self.id.clone()];
        for (key, typed) in &self.settings {
            let (domain, mut values) = (self.domain(key, catalogue), Vec::new());
            for text in typed {
                // A kernel's setting may be a path, such as `../weights.npy`.
                let is_number = |text: &str| text.trim().parse::<f64>().is_ok();
                match (domain, text.split_once("..")) {
                    (
                        None | Some(Domain::Integer { .. } | Domain::Number { .. }),
                        Some((from, _)),
                    ) if is_number(from) => {
                        let is_whole = matches!(domain, Some(Domain::Integer { .. }));
                        let steps = steps(text, is_whole).with_context(|| {
                            format!(
                                "`{key}` of `{}`: expected a range such as 0.5..1.5/5, with 2 to {MOST_PLUGINS} steps, not `{text}`",
                                self.id
                            )
                        })?;
                        values.extend(steps.iter().map(f64::to_string));
                    }
                    _ => values.push((*text).to_owned()),
                }
            }
            ensure!(
                names.len() * values.len() <= MOST_PLUGINS,
                "the sweep of `{}` has more than {MOST_PLUGINS} settings",
                self.id
            );
            let with_each = |name| values.iter().map(move |value| format!("{name}:{key}={value}"));
            names = names.iter().flat_map(with_each).collect();
        }
        Ok(names)
    }
}

/// The values of `FROM..TO[/STEPS]`, both ends among them. Whole numbers step by 1 unless told otherwise.
fn steps(text: &str, is_whole: bool) -> Option<Vec<f64>> {
    let (range, count) =
        text.split_once('/').map_or((text, None), |(range, count)| (range, Some(count)));
    let number = |text: &str| text.trim().parse().ok().filter(|number: &f64| number.is_finite());
    // `1...5` could be read in two ways.
    let (from, to) = range.split_once("..").filter(|_| !range.contains("..."))?;
    let (from, to) = (number(from)?, number(to)?);
    let count = match count {
        Some(count) => count.trim().parse().ok()?,
        None if is_whole => ((to - from).abs() as usize).saturating_add(1),
        None => DEFAULT_STEPS,
    };
    // Names read `0.3`, not `0.30000000000000004`.
    let decimals =
        (5.0 - ((to - from).abs() / count as f64).log10().floor()).clamp(0.0, 300.0) as usize;
    let decimals = if is_whole { 0 } else { decimals };
    let value = |step: usize| {
        let exact = from + (to - from) * step as f64 / (count - 1) as f64;
        number(&format!("{exact:.decimals$}")).map(|value| value + 0.0)
    };
    (2..=MOST_PLUGINS).contains(&count).then(|| (0..count).map(value).collect())?
}

/// The sweeps among a run's plugins, however they were typed: those that differ in one setting alone.
pub fn among<'a>(plugins: impl Iterator<Item = (PluginKind, &'a Spec)>) -> Vec<Sweep> {
    let mut sweeps: Vec<Sweep> = Vec::new();
    for (kind, spec) in plugins {
        let settings = settings_of(spec, "");
        for (parameter, value, is_default) in &settings {
            let others =
                settings.iter().filter(|(key, _, is_default)| key != parameter && !is_default);
            let others: Vec<_> = others.map(|(key, value, _)| format!("{key}={value}")).collect();
            let others = others.join(":");
            let sweep = found_or_added(
                &mut sweeps,
                |sweep| sweep.id == spec.id && sweep.parameter == *parameter,
                Sweep {
                    kind,
                    id: spec.id.clone(),
                    parameter: parameter.clone(),
                    lines: Vec::new(),
                },
            );
            let line = SweepLine { others: others.clone(), points: Vec::new() };
            found_or_added(&mut sweep.lines, |line| line.others == others, line).points.push(
                SweepPoint {
                    value: (*value).to_owned(),
                    name: spec.to_string(),
                    is_default: *is_default,
                },
            );
        }
    }
    for sweep in &mut sweeps {
        sweep.lines.retain(|line| line.points.len() > 1);
        let number = |point: &SweepPoint| point.value.parse().unwrap_or(0.0_f64);
        for line in &mut sweep.lines {
            line.points.sort_by(|a, b| number(a).total_cmp(&number(b)));
        }
    }
    sweeps.retain(|sweep| !sweep.lines.is_empty());
    sweeps
}

/// Each setting's key and value, and whether that is its default. Those of its kernels are among them.
fn settings_of<'a>(spec: &'a Spec, prefix: &str) -> Vec<(String, &'a str, bool)> {
    let mut settings = Vec::new();
    for argument in &spec.arguments {
        let key = format!("{prefix}{}", argument.name);
        settings.extend(
            argument.kernel.iter().flat_map(|kernel| settings_of(kernel, &format!("{key}."))),
        );
        settings.push((key, &*argument.text, argument.is_default));
    }
    settings
}

fn found_or_added<T>(items: &mut Vec<T>, is_it: impl Fn(&T) -> bool, new: T) -> &mut T {
    match items.iter().position(is_it) {
        Some(index) => &mut items[index],
        None => items.push_mut(new),
    }
}

#[test]
fn a_range_has_even_steps_with_plain_names() {
    assert_eq!(steps("0.5..1.5/5", false).unwrap(), [0.5, 0.75, 1.0, 1.25, 1.5]);
    assert_eq!(steps("0..0.4", false).unwrap(), [0.0, 0.1, 0.2, 0.3, 0.4]);
    assert_eq!(steps("-0.3 .. 0.3 / 3", false).unwrap(), [-0.3, 0.0, 0.3]);
    assert_eq!(steps("4..2", true).unwrap(), [4.0, 3.0, 2.0]);
    assert_eq!(steps("1..11/4", true).unwrap(), [1.0, 4.0, 8.0, 11.0]);
    for bad in
        ["1..", "..2", "1...5", "1..2/1", "1..2/0", "1..2/x", "0..inf", "1..2/1001", "1..1e300"]
    {
        assert_eq!(steps(bad, true), None, "{bad}");
    }
}
